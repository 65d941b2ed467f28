package optimizer

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// census counts the operations of f by name, with its loops, and the accesses inside them.
func census(f *ir.Func) map[string]int {
	nest := ir.Loops(ir.Dominators(f))
	counts := map[string]int{"loop": len(nest.Loops)}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			counts[v.Op.String()]++
			if nest.Of(b) != nil {
				counts["loop."+v.Op.String()]++
			}
		}
	}
	return counts
}

// Each kernel of testdata/kernels.cl follows a line that gives counts, as census makes them, of its optimized form.
func TestKernelsTakeTheExpectedShape(t *testing.T) {
	source, err := os.ReadFile("testdata/kernels.cl")
	require.NoError(t, err)
	module, expectations := build(t, string(source)), strings.Split(string(source), "\n// want: ")[1:]
	require.Len(t, module.Kernels(), len(expectations))
	for i, kernel := range module.Kernels() {
		t.Run(kernel.Name, func(t *testing.T) {
			compare(t, kernel, module.Globals, opt.Launch{}, 1)
			f := compare(t, kernel, module.Globals, fullKnowledge, 2)
			want, _, _ := strings.Cut(expectations[i], "\n")
			var got []string
			for _, field := range strings.Fields(want) {
				name, _, _ := strings.Cut(field, "=")
				got = append(got, fmt.Sprintf("%s=%d", name, census(f)[name]))
			}
			assert.Equal(t, want, strings.Join(got, " "), f)
		})
	}
}

// Binaries of format 1 mark all signed arithmetic nsw.
func TestPromisesInTheInputAreDropped(t *testing.T) {
	module, err := ir.Parse(`kernel @k(%out ptr.global, %x i32) {
	entry:
	  %next = add.nsw i32 %x, 1
	  %wrapped = slt bool %next, %x
	  %y = zext i32 %wrapped
	  store %out, %y
	  return
	}`)
	require.NoError(t, err)
	assert.Equal(t, 1, census(opt.Kernel(module.Funcs[0], opt.Launch{}, verifying))["slt"])
}

func TestAKnownFormatAndSamplerLeaveNoBranch(t *testing.T) {
	kernel := build(t, `kernel void k(read_only image2d_t image, sampler_t sampler, global float4 *out, float2 at) {
		*out = read_imagef(image, sampler, at);
	}`).Kernels()[0]
	const rgbaUnorm8 = 0x10B5<<16 | 0x10D2
	known := []opt.KnownArg{{Index: 0, Bits: rgbaUnorm8}, {Index: 1, Bits: ir.SamplerAddressClampToEdge | ir.SamplerFilterLinear}}
	f := opt.Kernel(kernel, opt.Launch{Known: known}, verifying)
	assert.Len(t, f.Blocks, 1)
	assert.Zero(t, census(f)["call"]+census(f)["imageformat"]+census(f)["alloca"])
}

func TestInlinedValuesKnowTheirCalls(t *testing.T) {
	kernel := build(t, "float inner(float x) { return sqrt(x); }\nfloat outer(float x) { return inner(x); }\n"+
		"kernel void k(global float *p) { *p = outer(*p); }").Kernels()[0]
	root := opt.Kernel(kernel, opt.Launch{}, verifying).Entry().Values[1]
	require.Equal(t, ir.OpSqrt, root.Op)
	var lines []int
	for pos := root.Pos; pos != nil; pos = pos.Caller {
		line, _ := pos.LineColumn()
		lines = append(lines, line)
	}
	assert.Equal(t, []int{1, 2, 3}, lines)
}

// doubling returns a kernel that calls leaf 2^depth times.
func doubling(t *testing.T, leaf string, depth int) *ir.Func {
	source := "int f0(int x) { " + leaf + " }\n"
	for i := range depth {
		source += fmt.Sprintf("int f%d(int x) { return f%d(f%[2]d(x)); }\n", i+1, i)
	}
	return build(t, source+fmt.Sprintf("kernel void k(global int *p) { *p = f%d(*p); }", depth)).Kernels()[0]
}

func TestInliningStaysWithinItsLimits(t *testing.T) {
	for _, leaf := range []string{"return x * x + 1;", "return x;"} {
		size := 0
		for _, f := range opt.Kernel(doubling(t, leaf, 60), opt.Launch{}, verifying).CallTree() {
			size += f.NumValues()
		}
		assert.Less(t, size, 100000, leaf)
	}
}

func BenchmarkKernel(b *testing.B) {
	source, err := os.ReadFile("testdata/kernels.cl")
	require.NoError(b, err)
	for _, kernel := range build(b, string(source)).Kernels() {
		b.Run(kernel.Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				opt.Kernel(kernel, fullKnowledge, nil)
			}
		})
	}
}
