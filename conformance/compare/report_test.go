package compare

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/runtime/cl"
)

func TestEachKernelIsReportedOnce(t *testing.T) {
	s := open(t, `
		kernel void a(PROBE, global int* out, int from) { int i = get_global_id(0); out[i] += i >= from ? JIT - 5 : 1; }
		kernel void b(PROBE, global int* out) { out[0] = JIT; }`)
	out, r := make([]int32, 12), cl.Global(8).Local(4).Offset(4)
	assert.Equal(t, "weft: compare: kernel a: the engines agree in launch 1\n", s.run("a", r, probe(), out, 12))
	assert.Empty(t, s.run("a", r, probe(), out, 12))
	assert.Contains(t, s.run("b", cl.Global(1), probe(), out), "kernel b: the engines DIFFER in launch 3 (number 1 of this kernel)")
	assert.Equal(t, `weft: compare: kernel a: the engines DIFFER in launch 4 (number 3 of this kernel), with offset 4, global size 8 and local size 4
    argument 1 (int* out), in 3 of 12 elements: out[9] is -2 on the JIT and -3 on the interpreter
    hint: WEFT_CHECK=1 finds races, stray accesses and undefined values; if there are none, suspect Weft
`, s.run("a", r, probe(), out, 9))
	assert.Empty(t, s.run("a", r, probe(), out, 9))
	assert.Equal(t, []int32{1, 0, 0, 0, 4, 4, 4, 4, 4, -6, -6, -6}, out, "the JIT's results, once")
	require.NoError(t, s.program.Close())
	assert.Equal(t, "weft: compare: launches so far: 5 compared in 2 kernels, 3 different, 0 skipped\n", s.said())
}

func TestNothingIsSaidUnlessAsked(t *testing.T) {
	t.Setenv("WEFT_DEBUG", "")
	s := openOn(t, cl.JIT, "kernel void k(PROBE, global int* out) { *out = JIT; }")
	assert.Empty(t, s.run("k", cl.Global(1), probe(), make([]int32, 1)))
}

func TestElementsAreNamedInTheirOwnTypes(t *testing.T) {
	type body struct {
		Tag   int8
		_     [15]byte
		Track [2][4]float32
	}
	s := open(t, `
		typedef struct { char tag; float4 track[2]; } body;
		typedef union { float3 v; uint u[4]; } both;
		kernel void vector(PROBE, global uchar16* out) { out[1].sb = 200 + JIT; out[1].sc = JIT; }
		kernel void member(PROBE, global body* out) { out[2].track[1].z = 0.1f * JIT; }
		kernel void halves(PROBE, global half* out) { out[3] = JIT + 0.5f; }
		kernel void zero(PROBE, global double* out) { out[0] = JIT ? -0.0 : 0.0; }
		kernel void number(PROBE, global float* out) { out[0] = JIT ? NAN : 1; }
		kernel void negative(PROBE, global int* out) { out[0] = -1 - JIT; }
		kernel void untyped(PROBE, global void* out) { ((global int*)out)[2] = JIT; }
		typedef union { float f; int i; } either;
		kernel void punned(PROBE, global either* out) { out[1].i = -2 - JIT; }
		kernel void packed(PROBE, global float* out) { out[0] = as_float(-2 - JIT); }
		kernel void two(PROBE, global long* x, global short* y) { x[1] = y[2] = JIT; }
		struct { int n; float3 at[2]; } state;
		both table[5];
		kernel void variables(PROBE) { state.at[1].y = JIT; table[4].u[3] = JIT; }`)
	for _, c := range []struct {
		kernel string
		args   []any
		want   string
	}{
		{"vector", []any{make([][16]uint8, 2)}, "in 1 of 2 elements: out[1].sb is 201 on the JIT and 200 on"},
		{"member", []any{make([]body, 3)}, "(body* out), in 1 of 3 elements: out[2].track[1].z is 0.1 on the JIT and 0 on"},
		{"halves", []any{make([]uint16, 4)}, "out[3] is 1.5 on the JIT and 0.5 on"},
		{"zero", []any{make([]float64, 1)}, "out[0] is -0 on the JIT and 0 on"},
		{"number", []any{make([]float32, 1)}, "out[0] is NaN on the JIT and 1 on"},
		{"negative", []any{make([]int32, 1)}, "out[0] is -2 on the JIT and -1 on"},
		{"untyped", []any{make([]int32, 3)}, "((uchar*)out)[8] is 1 on the JIT and 0 on the interpreter\n    hint: if the kernel stores structs"},
		{"punned", []any{make([]int32, 2)}, "out[1].i is -3 on the JIT and -2 on"},
		{"packed", []any{make([]float32, 1)}, "out[0] is the bits of -3 on the JIT and the bits of -2 on"},
		{"two", []any{make([]int64, 2), make([]int16, 3)}, "x[1] is 1 on the JIT and 0 on the interpreter\n    argument 2 (short* y), in 1 of 3 elements: y[2] is 1"},
		{"variables", nil, "variable state, in 1 of 1 element: state.at[1].y is 1 on the JIT and 0 on the interpreter\n    variable table, in 1 of 5 elements: table[4].u[3] is 1"},
	} {
		assert.Contains(t, s.run(c.kernel, cl.Global(1), append([]any{probe()}, c.args...)...), c.want)
	}
}

func TestTexelsAreNamed(t *testing.T) {
	s := open(t, `
		kernel void flat(PROBE, write_only image2d_t out) { write_imagef(out, (int2)(3, 2), (float4)(JIT, 0, 0, 0)); }
		kernel void rows(PROBE, write_only image1d_array_t out) { write_imagei(out, (int2)(1, 2), (int4)(0, -JIT, 0, 0)); }
		kernel void solid(PROBE, write_only image3d_t out) { write_imagef(out, (int4)(1, 2, 3, 0), (float4)(0, 0, 0, JIT)); }`)
	image := func(desc cl.ImageDesc) *cl.Image { return must(s.context.NewImage(desc)) }
	assert.Contains(t, s.run("flat", cl.Global(1), probe(), image(cl.ImageDesc{Order: cl.BGRA, Type: cl.Unorm8, Width: 5, Height: 4})),
		"argument 1 (image2d_t out), in 1 of 20 texels: out[(3, 2)].r is 255 on the JIT and 0 on")
	assert.Contains(t, s.run("rows", cl.Global(1), probe(), image(cl.ImageDesc{Order: cl.RG, Type: cl.Int16, Width: 3, Layers: 3})),
		"in 1 of 9 texels: out[(1, 2)].g is -1 on the JIT")
	assert.Contains(t, s.run("solid", cl.Global(1), probe(), image(cl.ImageDesc{Order: cl.RGBA, Type: cl.Float32, Width: 2, Height: 3, Depth: 4})),
		"in 1 of 24 texels: out[(1, 2, 3)].a is 1 on the JIT")
}

func TestPaddingAndPayloadsAreNoDifferences(t *testing.T) {
	s := open(t, `
		typedef struct { char c; int i; } gap;
		gap kept;
		union { int i; float f; } number;
		union { long n; constant char* p; } address;
		constant char text[] = "text";
		kernel void k(PROBE, global float3* v, global void* unused, global float* f, global half* h, global uint* bits) {
			((global float*)v)[3] = JIT;
			((global char*)&kept)[1] = JIT;
			number.f = JIT ? -NAN : as_float(0x7fc00000);
			address.p = text;
			f[0] = as_float(0x7fc00001 + JIT);
			h[0] = as_half((ushort)(0x7e01 + JIT));
			bits[0] = JIT ? 0xffc00000 : 0x7fc00000;
		}`)
	v := make([][4]float32, 1)
	assert.Contains(t, s.run("k", cl.Global(1), probe(), v, nil, make([]float32, 1), make([]uint16, 1), make([]uint32, 1)), "agree")
	assert.EqualValues(t, 1, v[0][3])
}

func TestAnUnsetComponentIsNoDifference(t *testing.T) {
	s := open(t, `
		float4 dirty(float x) { float4 v; v.x = v.y = v.z = v.w = x; return v; }
		float4 partial(float x) { float4 v; v.x = v.y = v.z = x; return v; }
		kernel void k(global float4* out, float x) { out[0] = dirty(x); out[1] = partial(x); }`)
	assert.Contains(t, s.run("k", cl.Global(1), make([][4]float32, 2), 5), "agree")
}

func TestAtomicsGiveAHint(t *testing.T) {
	s := open(t, `kernel void k(PROBE, global int* n) {
		atomic_add(n, JIT);
	}
	kernel void own(PROBE, global int* n) { volatile int x = JIT; *n = x; }`)
	assert.Regexp(t, `hint: the kernel has atomic or volatile accesses, as at \S*:5:\d+, so the order`, s.run("k", cl.Global(9), probe(), make([]int32, 1)))
	said := s.run("own", cl.Global(1), probe(), make([]int32, 1))
	assert.Contains(t, said, "DIFFER")
	assert.NotContains(t, said, "atomic")
}

func TestAFaultOnOneEngineIsADifference(t *testing.T) {
	s := open(t, `
		kernel void overrun(global int* out) { out[4] = 1; }
		kernel void jit(PROBE, global int* out, global int* null) { (JIT ? null : out)[0] = 1; }
		kernel void both(global int* null) { *null = 1; }`)
	out := make([]int32, 5)
	assert.Regexp(t, `only the interpreter faults: \S+ kernel overrun: write of 4 bytes at offset 16 of out, which has 16`, s.run("overrun", cl.Global(1), out[:4]))
	assert.EqualValues(t, 1, out[4])
	assert.ErrorContains(t, s.queue.Run(t.Context(), s.launch("jit", cl.Global(1), probe(), out, nil)), "at address 0x0")
	assert.Contains(t, s.said(), "only the JIT faults: ")
	assert.ErrorContains(t, s.queue.Run(t.Context(), s.launch("both", cl.Global(1), nil)), "at address 0x0")
	assert.Contains(t, s.said(), "agree")
}
