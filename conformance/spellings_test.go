package conformance

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/pass"
)

// A spelling runs BODY for the n elements of in and out from first on, in which IN and OUT stand for them.
type spelling struct{ loop, in, out string }

func indexed(loop, index string) spelling {
	return spelling{loop, "in[" + index + "]", "out[" + index + "]"}
}

// spellings returns the ways to write one loop. The first is the plainest.
func spellings() (all []spelling) {
	for _, t := range []string{"int", "uint", "size_t"} {
		for _, s := range []spelling{
			indexed("for (T k = 0; k < n; k++) BODY", "first + k"),
			indexed("for (T k = 0; k != n; k++) BODY", "first + k"),
			indexed("for (T k = 0; k <= n - 1; k++) BODY", "first + k"),
			indexed("for (T k = 1; n >= k; ++k) BODY", "first + k - 1"),
			indexed("for (T k = n; k > 0; k--) BODY", "first + k - 1"),
			indexed("for (T k = n; k--;) BODY", "first + k"),
			indexed("for (T k = first; k < (T)first + n; k++) BODY", "k"),
			indexed("for (T k = first; k != (T)first + n; k++) BODY", "k"),
			indexed("for (T k = first; k <= (T)first + n - 1; k++) BODY", "k"),
			indexed("for (T k = 0; k < n; k++) BODY", "first + n - 1 - k"),
			indexed("for (T k = first, left = n; left; left--, k++) BODY", "k"),
			indexed("T k = 0; while (k++ < n) BODY", "first + k - 1"),
			indexed("T k = 0; do BODY while (++k < n);", "first + k"),
			indexed("T k = n; do BODY while (--k);", "first + k - 1"),
			indexed("for (T k = 0;; k++) { if (k == n) break; BODY }", "first + k"),
			{"for (T k = 0; k < n; k++) BODY", "(in + first)[k]", "(out + first)[k]"},
			{"for (T k = 0; k != n; k++) BODY", "(in + first)[k]", "(out + first)[k]"},
			{"POINTERS(first); for (T k = 0; k < n; k++, p++, q++) BODY", "*p", "*q"},
		} {
			all = append(all, spelling{"typedef " + t + " T; " + s.loop, s.in, s.out})
		}
	}
	return append(all,
		indexed("for (int k = n - 1; k >= 0; k--) BODY", "first + k"),
		indexed("for (int k = first + n - 1; k >= first; k--) BODY", "k"),
		spelling{"POINTERS(first); for (global const E *end = in + (first + n); p < end; p++, q++) BODY", "*p", "*q"},
		indexed("for (int k = 0; k < (size_t)n; k++) BODY", "first + k"),
		spelling{"for (int k = n - 1; k >= 0; k--) BODY", "(in + first)[k]", "(out + first)[k]"},
		spelling{"POINTERS(first); for (global const E *end = p + n; p != end; p++, q++) BODY", "*p", "*q"},
		spelling{"POINTERS(first); for (global const E *end = p + n; p < end; p++, q++) BODY", "*p", "*q"},
		spelling{"POINTERS(first); for (; p <= in + first + n - 1; p++, q++) BODY", "*p", "*q"},
		spelling{"POINTERS(first); global const E *end = p + n; do BODY while (q++, ++p != end);", "*p", "*q"},
		spelling{"POINTERS(first) ; p += n, q += n; for (; p != in + first; p--, q--) BODY", "p[-1]", "q[-1]"},
	)
}

// Each job has a place for the LOOP, and does not depend on the order of its iterations.
var spelledJobs = []struct{ name, element, code, body string }{
	{"row sum of ints", "int", "int first = i * n, sum = 0; LOOP out[i] = sum;", "sum += IN;"},
	{"row sum of floats", "float", "int first = i * n; float sum = 0; LOOP out[i] = sum;", "sum += IN;"},
	{"a stretch for each work-item", "float", "int first = i * n; LOOP", "OUT = 2 * IN + 1;"},
	{"rows of a sparse matrix", "int", "int first = in[i] * 3, sum = 0; n = in[i + 1] + 1; LOOP out[i] = sum;", "sum += IN;"},
	{"sliding window", "float", "int first = i; float sum = 0; LOOP out[i] = sum;", "sum += IN;"},
	{"one row for all", "float", "int first = 7; float most = 0; LOOP out[i] = most;", "most = fmax(most, IN * i);"},
	{
		"atomics", "int", "int first = i; LOOP",
		"{ uint h = IN; for (int r = 0; r < 40; r++) h = rotate(h * 31 + r, 5u); if (h % 8 == 0 && atomic_inc(out) < 0) out[1] = 1; }",
	},
	{
		"barriers", "int", "local int tile[16]; int l = get_local_id(0), first = get_group_id(0) * n, sum = 0; LOOP out[i] = sum;",
		"{ tile[l] = IN * l; barrier(CLK_LOCAL_MEM_FENCE); sum += tile[15 - l]; barrier(CLK_LOCAL_MEM_FENCE); }",
	},
}

func spelledSource(element, code, body string, s spelling) []byte {
	body = strings.NewReplacer("IN", s.in, "OUT", s.out).Replace(body)
	code = strings.Replace(code, "LOOP", "{ "+strings.Replace(s.loop, "BODY", body, 1)+" }", 1)
	return fmt.Appendf(nil, `typedef %s E;
		#define POINTERS(at) global const E *p = in + at; global E *q = out + at
		kernel void k(global const E *in, global E *out, int n) { int i = get_global_id(0); %s }`, element, code)
}

var remarkPosition, minorChoice = regexp.MustCompile(`^\S*:\d+(:\d+)?: `), regexp.MustCompile(` streams| ahead|region once.*\n`)

// spelledRun returns the vectorizer's plan but for prefetching and the regions that run once, its remarks without their positions, and the output.
func spelledRun[E int32 | float32](t *testing.T, source []byte, mode kerneltest.Mode) (remarks []string, out []E) {
	const items, n = 64, 53
	program, err := clc.Build(source, "")
	require.NoError(t, err)
	in, out := make([]E, items*n), make([]E, items*n)
	for i := range in {
		in[i] = E(i * 7 % 41)
	}
	mode.Listing = new(exec.Listing)
	_, err = kerneltest.Launch{Module: program.Module(), Global: []uint64{items}, Local: []uint64{16}}.Try(mode, in, out, int32(n))
	require.NoError(t, err)
	remarks = strings.Split(minorChoice.ReplaceAllString(mode.Listing.Plan, ""), "\n")
	for _, remark := range mode.Listing.Remarks {
		if !strings.Contains(remark, "spilled") { // that is no part of the plan
			remarks = append(remarks, remarkPosition.ReplaceAllString(remark, ""))
		}
	}
	slices.Sort(remarks)
	return slices.Compact(remarks), out
}

func checkSpellings[E int32 | float32](t *testing.T, all []spelling, source func(spelling) []byte) {
	// These two rules need a proof that no index wraps, or a test with <, which only some spellings give.
	compiled := kerneltest.Mode{Engine: exec.JIT, Instruments: &pass.Instruments{Verify: true, Skip: []string{"row-records", "dealt-loops"}}}
	_, want := spelledRun[E](t, source(all[0]), kerneltest.Reference)
	wantRemarks, _ := spelledRun[E](t, source(all[0]), compiled)
	require.NotEmpty(t, wantRemarks)
	for _, s := range all {
		remarks, got := spelledRun[E](t, source(s), compiled)
		assert.True(t, slices.Equal(want, got), "wrong result of %v", s)
		assert.Equal(t, wantRemarks, remarks, s)
		_, got = spelledRun[E](t, source(s), kerneltest.Mode{Engine: exec.JIT})
		assert.True(t, slices.Equal(want, got), "wrong result of %v with all rules", s)
	}
}

func TestSpellingsOfALoopGetOnePlan(t *testing.T) {
	for _, job := range spelledJobs {
		t.Run(job.name, func(t *testing.T) {
			source := func(s spelling) []byte { return spelledSource(job.element, job.code, job.body, s) }
			if job.element == "int" {
				checkSpellings[int32](t, spellings(), source)
			} else {
				checkSpellings[float32](t, spellings(), source)
			}
		})
	}
}

// These loops do not go through one stretch, and so have spellings of their own. The first is the plainest.
var spelledKernels = map[string]struct {
	code  string
	loops []string
}{
	"grid-stride loop": {"int size = get_global_size(0), all = n * size; E sum = 0; LOOP out[i] = sum;", []string{
		"for (int k = i; k < all; k += size) sum += in[k];",
		"for (uint k = i; k <= all - 1; k += size) sum += in[k];",
		"for (size_t k = get_global_id(0); k < all; k += get_global_size(0)) sum += in[k];",
		"for (int k = i; k != i + all; k += size) sum += in[k];",
		"for (int k = all - size + i; k >= 0; k -= size) sum += in[k];",
		"int k = i; do sum += in[k]; while ((k += size) < all);",
		"for (global const E *p = in + i; p < in + all; p += size) sum += *p;",
	}},
	"matrix product": {"int row = get_group_id(0), column = get_local_id(0); E sum = 0; LOOP out[i] = sum;", []string{
		"for (int k = 0; k < n; k++) sum += in[row * n + k] * in[k * n + column];",
		"for (uint k = 0; k != n; k++) sum += in[row * n + k] * in[k * n + column];",
		"for (size_t k = n; k--;) sum += in[row * n + k] * in[k * n + column];",
		"for (int a = row * n, b = column; a < (row + 1) * n; a++, b += n) sum += in[a] * in[b];",
		"for (global const E *a = in + row * n, *end = a + n, *b = in + column; a != end; a++, b += n) sum += *a * *b;",
		"global const E *a = in + row * n, *b = in + column; int k = n; do sum += *a++ * *b, b += n; while (--k);",
	}},
	"rows between two products": {"E sum = 0; LOOP out[i] = sum;", []string{
		"for (int k = 0; k < n; k++) sum += in[i * n + k];",
		"for (int k = i * n; k < (i + 1) * n; k++) sum += in[k];",
		"for (int k = i * n; k != (i + 1) * n; k++) sum += in[k];",
	}},
	"search of a row": {"E at = 0; LOOP out[i] = at;", []string{
		"for (int k = 0; k < n; k++) if (in[i * n + k] == 7) { at = 1; break; }",
		"for (int k = i * n; k < (i + 1) * n; k++) if (in[k] == 7) { at = 1; break; }",
		"for (int k = i * n; k <= i * n + n - 1; k++) if (in[k] == 7) { at = 1; break; }",
		"for (global const E *p = in + i * n; p != in + (i + 1) * n; p++) if (*p == 7) { at = 1; break; }",
	}},
	"reduction with barriers": {
		`#define STEP { barrier(CLK_LOCAL_MEM_FENCE); if (l < s) part[l] += part[l + s]; }
		local E part[16]; int l = get_local_id(0); part[l] = in[i]; LOOP if (l == 0) out[i] = part[0];`,
		[]string{
			"for (int s = 8; s > 0; s >>= 1) STEP", "for (uint s = 8; s != 0; s /= 2) STEP", "for (size_t s = 8; s >= 1; s >>= 1) STEP",
			"for (int s = 16; s >>= 1;) STEP", "for (int k = 4; k--;) { int s = 1 << k; STEP }",
		},
	},
}

func TestSpellingsOfAKernelGetOnePlan(t *testing.T) {
	for name, kernel := range spelledKernels {
		t.Run(name, func(t *testing.T) {
			var all []spelling
			for _, loop := range kernel.loops {
				all = append(all, spelling{loop: loop})
			}
			checkSpellings[float32](t, all, func(s spelling) []byte { return spelledSource("float", "\n"+kernel.code, "", s) })
		})
	}
}

// BenchmarkSpellings times each job in each spelling, on one thread.
func BenchmarkSpellings(b *testing.B) {
	const elements, n = 1 << 18, 500
	for _, job := range spelledJobs {
		for i, s := range spellings() {
			b.Run(fmt.Sprint(job.name, "/", i), func(b *testing.B) {
				program, err := clc.Build(spelledSource(job.element, job.code, job.body, s), "")
				require.NoError(b, err)
				executor := exec.New(exec.Config{Engine: exec.JIT, Threads: 1})
				defer executor.Close()
				launch := exec.Launch{Dims: 1, Global: [3]uint64{512}, Local: [3]uint64{16}}
				for range 2 {
					memory, err := exec.Allocate(4 * elements)
					require.NoError(b, err)
					defer memory.Free()
					for at := 0; job.element == "int" && at < elements; at++ { // so that sparse rows have up to n elements
						binary.LittleEndian.PutUint32(memory.Bytes()[4*at:], uint32(at*7919%n))
					}
					launch.Args = append(launch.Args, exec.BufferArg(memory))
				}
				launch.Args = append(launch.Args, exec.ValueArg(binary.LittleEndian.AppendUint32(nil, n)))
				kernel := executor.Load(program.Module()).Kernel("k")
				require.NoError(b, kernel.Run(b.Context(), &launch))
				for b.Loop() {
					require.NoError(b, kernel.Run(b.Context(), &launch))
				}
			})
		}
	}
}
