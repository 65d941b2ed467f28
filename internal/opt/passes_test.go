package opt

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

// stagesNamed returns one pass followed by what tidies its result, or the passes of Cleanup.
func stagesNamed(t *testing.T, name string) ([]stage, form) {
	if name == "cleanup" {
		return cleanupPasses, vectorized
	}
	if name == "swaps" {
		return []stage{{1, []passID{passSwaps}}, {2, []passID{passSimplify, passDeadCode, passFlow}}}, explicitVectors
	}
	if name == "indvars" {
		return []stage{{1, []passID{passIndvars}}, {2, []passID{passDeadCode, passSimplify, passFlow}}}, explicitVectors
	}
	for p := range numPasses {
		if passes[p].name == name {
			return []stage{{1, []passID{p, passPromote, passDeadCode, passFlow}}}, pick(p == passScalarize, scalarsOnly, explicitVectors)
		}
	}
	t.Fatalf("no pass is called %s", name)
	return nil, 0
}

// canonical returns the text of f with dense names, and the blocks in a fixed order.
func canonical(f *ir.Func) string {
	f.SortBlocks()
	f.Name = ""
	for _, b := range f.Blocks {
		for _, pred := range f.Blocks {
			if i := b.PredIndex(pred); i >= 0 {
				b.Preds = append(slices.Delete(b.Preds, i, i+1), pred)
				for _, phi := range b.Phis() {
					arg := phi.Args[i]
					phi.Args = append(slices.Delete(phi.Args, i, i+1), arg)
				}
			}
		}
	}
	return f.Clone().String()
}

// Each file of testdata/passes is named after a pass. That turns a function NAME into NAME.want, or leaves it alone.
func TestPasses(t *testing.T) {
	paths, err := filepath.Glob("testdata/passes/*.ir")
	require.NoError(t, err)
	require.Len(t, paths, int(numPasses)+1)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".ir")
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		module, err := ir.Parse(string(text))
		require.NoError(t, err, path)
		for i, f := range module.Funcs {
			require.NoError(t, ir.Verify(f), path)
			if strings.HasSuffix(f.Name, ".want") {
				continue
			}
			want := f
			if next := module.Funcs[min(i+1, len(module.Funcs)-1)]; next.Name == f.Name+".want" {
				want = next
			}
			t.Run(name+"/"+f.Name, func(t *testing.T) {
				got := f.Clone()
				stages, form := stagesNamed(t, name)
				tidied(got, form, &pass.Instruments{Verify: true}).run(stages)
				assert.Equal(t, canonical(want.Clone()), canonical(got))
			})
		}
	}
}
