package conformance

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/pass"
)

var updatePlans = flag.Bool("update-plans", false, "write the plans that are made now to testdata/plans")

// corpusKernel is a source whose comments give its range, as those of the benchmarks do.
type corpusKernel struct{ name, source string }

func corpus(t *testing.T) (kernels []corpusKernel) {
	paths, err := filepath.Glob("testdata/*/*.cl")
	require.NoError(t, err)
	benchmarks, err := filepath.Glob("testdata/bench/*/*.cl")
	require.NoError(t, err)
	for _, path := range append(benchmarks, paths...) {
		if folder := strings.Split(filepath.ToSlash(path), "/")[1]; folder != "spirv" {
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			kernels = append(kernels, corpusKernel{folder + "/" + strings.TrimSuffix(filepath.Base(path), ".cl"), string(source)})
		}
	}
	for _, c := range vectorizerCases {
		kernels = append(kernels, caseKernel(c.name, c.body))
	}
	return kernels
}

func (k corpusKernel) header(key string) []string {
	if match := regexp.MustCompile(`// ` + key + `: (.*)`).FindStringSubmatch(k.source); match != nil {
		return strings.Fields(match[1])
	}
	return nil
}

func (k corpusKernel) sizes(t *testing.T, key string) (sizes [3]uint64) {
	for dim, text := range k.header(key) {
		size, err := strconv.ParseUint(text, 10, 64)
		require.NoError(t, err)
		sizes[dim] = size
	}
	return sizes
}

func listFor(t *testing.T, k corpusKernel, target string, skipped ...string) *exec.Listing {
	return listTuned(t, k, exec.Tuning{Stage: exec.Vectorized, Target: target}, skipped...)
}

func listTuned(t *testing.T, k corpusKernel, tuning exec.Tuning, skipped ...string) *exec.Listing {
	program, err := clc.Build([]byte(k.source), strings.Join(k.header("options"), " "))
	require.NoError(t, err, k.name)
	executor := exec.New(exec.Config{Instruments: &pass.Instruments{Skip: skipped}})
	defer executor.Close()
	kernel := program.Module().Kernels()[0]
	launch := exec.Launch{Dims: len(k.header("global")), Global: k.sizes(t, "global"), Local: k.sizes(t, "local"), Tuning: tuning}
	launch.Args = make([]exec.Arg, len(kernel.Params))
	for i, arg := range kernel.Kernel.Args {
		if arg.Kind == ir.ArgImage {
			launch.Args[i] = exec.ImageArg(&exec.Image{Memory: exec.Borrow(nil), Format: khr.RGBA<<16 | khr.UNORM_INT8})
		}
	}
	listing, err := executor.Load(program.Module()).Kernel(kernel.Name).Listing(&launch)
	require.NoError(t, err, k.name)
	return listing
}

// decisions returns the plan, and a count of the accesses and tests of masks that it came to, which shows the choices of widening.
func decisions(listing *exec.Listing) string {
	counts, indexes := map[string]int{}, map[*ir.Value]bool{}
	for _, f := range listing.Interpreted.CallTree() {
		for v := range f.Values {
			if v.Op == ir.OpGather || v.Op == ir.OpScatter {
				indexes[v.Args[1]] = true
				counts["index vectors"] = len(indexes)
			}
			isVectorAccess := v.Op.In(ir.ClassAccess) && v.DataType().IsVector()
			if v.Op.In(ir.ClassLaneAccess|ir.ClassAtomic|ir.ClassMaskReduction) || v.Op == ir.OpPrefetch || isVectorAccess {
				counts[v.Op.String()]++
			}
		}
	}
	text := listing.Plan + "code:"
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		text += fmt.Sprintf(" %d %s,", counts[name], name)
	}
	return strings.TrimSuffix(text, ",") + "\n"
}

// TestGoldenPlans makes every changed decision show in a diff.
func TestGoldenPlans(t *testing.T) {
	for _, target := range kerneltest.Targets {
		var sections []string
		for _, k := range corpus(t) {
			sections = append(sections, "# "+k.name+"\n"+decisions(listFor(t, k, target)))
		}
		path, made := filepath.Join("testdata", "plans", target+".txt"), strings.Join(sections, "\n")
		if *updatePlans {
			require.NoError(t, os.WriteFile(path, []byte(made), 0o644))
		}
		golden, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, strings.ReplaceAll(string(golden), "\r", ""), made, "if %s is meant to change, run this test with -update-plans", path)
	}
}

// TestEveryRuleShowsInTheGoldenPlans holds that no rule can be lost without failing TestGoldenPlans.
func TestEveryRuleShowsInTheGoldenPlans(t *testing.T) {
	kernels, usual := corpus(t), map[[2]string]string{}
	slices.SortStableFunc(kernels, func(a, b corpusKernel) int { return len(a.source) - len(b.source) }) // the quick ones first
	matters := func(rule string) bool {
		for _, target := range kerneltest.Targets {
			for _, k := range kernels {
				key := [2]string{target, k.name}
				if usual[key] == "" {
					usual[key] = decisions(listFor(t, k, target))
				}
				if decisions(listFor(t, k, target, rule)) != usual[key] {
					t.Logf("%s: %s on %s", rule, k.name, target)
					return true
				}
			}
		}
		return false
	}
	for _, info := range exec.Passes() {
		assert.True(t, !info.Rule || matters(info.Name), "no kernel needs the rule %s", info.Name)
	}
}

func TestAPlanThatIsGivenBackIsFollowed(t *testing.T) {
	for _, k := range corpus(t) {
		chosen := listFor(t, k, "avx512")
		given := listTuned(t, k, exec.Tuning{Stage: exec.Vectorized, Target: "avx512", Plan: chosen.Plan})
		assert.Equal(t, chosen.Plan, given.Plan, k.name)
		assert.Equal(t, chosen.Vector, given.Vector, k.name)
	}
}

func TestAGivenPlanIsCutDownToWhatIsLegal(t *testing.T) {
	const wish = "kernel across lanes width=48 strips\nregion lanes width=1000 wide bounded iterations"
	for body, want := range map[string]string{
		"out[i] = in[i];": "kernel across width=32 lanes\nregion lanes width=32 wide\n",
		"while (atomic_xchg(out, 1)) ; atomic_xchg(out, 0);": "kernel across width=1\nregion scalar width=1\n",
		"out[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); if (get_local_id(0) < n) out[i] += out[i ^ 1];": "kernel rows width=32 lanes\n" +
			"region lanes width=32 wide\nregion lanes width=32 wide bounded\n",
	} {
		assert.Equal(t, want, listTuned(t, caseKernel("given", body), exec.Tuning{Stage: exec.Vectorized, Plan: wish}).Plan, body)
	}
}
