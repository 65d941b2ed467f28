package lower_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/ir"
)

// verified returns the module of a program whose every function is well formed.
func verified(t *testing.T, program *clc.Program, err error) *ir.Module {
	t.Helper()
	require.NoError(t, err)
	for _, f := range program.Module().Funcs {
		if len(f.Blocks) > 0 {
			require.NoError(t, ir.Verify(f))
		}
	}
	return program.Module()
}

func build(t *testing.T, source, options string) *ir.Module {
	t.Helper()
	program, err := clc.Build([]byte(source), options)
	return verified(t, program, err)
}

func valuesOf(f *ir.Func, op ir.Op) (values []*ir.Value) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == op {
				values = append(values, v)
			}
		}
	}
	return values
}

func only(t *testing.T, f *ir.Func, op ir.Op) *ir.Value {
	t.Helper()
	values := valuesOf(f, op)
	require.Len(t, values, 1, "%v in\n%v", op, f)
	return values[0]
}

func kernelWith(t *testing.T, body, options string) *ir.Func {
	t.Helper()
	return build(t, "kernel void k(global float *p, int i, uint u) {\n"+body+"\n}", options).Funcs[0]
}

func names(m *ir.Module) (list []string) {
	for _, f := range m.Funcs {
		list = append(list, fmt.Sprint(f.Name, map[bool]string{true: " exported"}[f.Exported], map[bool]string{true: " declared"}[f.Blocks == nil]))
	}
	for _, g := range m.Globals {
		list = append(list, g.Name)
	}
	return list
}

func TestOnlyWhatIsReachedIsLowered(t *testing.T) {
	const source = `
		constant int used[] = {1}, spare[] = {2};
		static constant int unseen[] = {3};
		int elsewhere(void);
		int unused(void) { return elsewhere(); }
		static int hidden(void) { return unseen[0]; }
		inline int helper(int i) { return used[i]; }
		kernel void k(global int *p) {
			*p = helper(*p) + sizeof(unused());
			if (0) *p = elsewhere() + spare[*p];
			return;
			*p = hidden();
		}`
	assert.Equal(t, []string{"k exported", "helper", "used"}, names(build(t, source, "")))
	object, err := clc.Compile([]byte(source), "", nil)
	assert.Equal(t, []string{"unused exported", "k exported", "elsewhere exported declared", "helper", "used", "spare"}, names(verified(t, object, err)))
}

func TestRecursionIsAnError(t *testing.T) {
	_, err := clc.Build([]byte("int b(int);\nint a(int x) { return b(x); }\nint b(int x) { return a(x); }\nkernel void k() { a(1); }"), "")
	assert.ErrorContains(t, err, "<source>:3:23: error: recursion is not allowed in OpenCL C: a -> b -> a")
}

func TestMissingResultIsAWarning(t *testing.T) {
	program, err := clc.Compile([]byte("int a(int x) { if (x) return 1; }\nint b(int x) { if (x) for (;;) {} __builtin_unreachable(); }"), "", nil)
	verified(t, program, err)
	assert.Contains(t, program.Log(), "<source>:1:33: warning: the non-void function 'a' can end without returning a value")
	assert.NotContains(t, program.Log(), "'b'")
}

func TestIndexesAndWrapping(t *testing.T) {
	signed := kernelWith(t, "p[i + 1] = 0;", "")
	assert.Zero(t, only(t, signed, ir.OpAdd).Flags)
	assert.Equal(t, only(t, signed, ir.OpAdd), only(t, signed, ir.OpPtrAdd).Args[1])
	assert.EqualValues(t, 4, only(t, signed, ir.OpPtrAdd).Aux)

	unsigned := kernelWith(t, "p[u + 1] = 0;", "")
	assert.Zero(t, only(t, unsigned, ir.OpAdd).Flags)
	assert.Equal(t, only(t, unsigned, ir.OpZExt), only(t, unsigned, ir.OpPtrAdd).Args[1])
}

func TestFastMathSparesTheLibrary(t *testing.T) {
	const source = "kernel void k(global float *p) { *p = radians(*p / 3); }"
	fast := build(t, source, "-cl-fast-relaxed-math")
	exact := build(t, source, "")
	assert.Equal(t, ir.F32.FloatBits(1.0/3), only(t, fast.Funcs[0], ir.OpFMul).Args[1].Aux)
	assert.Equal(t, ir.F32.FloatBits(3), only(t, exact.Funcs[0], ir.OpFDiv).Args[1].Aux)
	assert.Equal(t, exact.Funcs[1].String(), fast.Funcs[1].String())
	assert.Nil(t, only(t, fast.Funcs[1], ir.OpFMul).Pos)
}

func TestSinglePrecisionConstant(t *testing.T) {
	assert.Equal(t, ir.F64, only(t, kernelWith(t, "*p *= 0.1;", ""), ir.OpFMul).Type)
	assert.Equal(t, ir.F32, only(t, kernelWith(t, "*p *= 0.1;", "-cl-single-precision-constant"), ir.OpFMul).Type)
}

func TestUnrollWishes(t *testing.T) {
	for wish, want := range map[string]int32{
		"#pragma unroll": ir.UnrollFully, "#pragma unroll 2 * 2": 4, "#pragma unroll(n)": 3, "#pragma nounroll": 1,
		"__attribute__((opencl_unroll_hint))": ir.UnrollFully, "__attribute__((opencl_unroll_hint(8)))": 8, "": 0,
	} {
		f := kernelWith(t, "const int n = 3;\n"+wish+"\nwhile (i--) u++;", "")
		loops := ir.Loops(ir.Dominators(f)).Loops
		require.Len(t, loops, 1)
		assert.Equal(t, want, loops[0].Header.Unroll, wish)
	}
}

func TestUnlikelySideIsCold(t *testing.T) {
	for _, body := range []string{
		"if (__builtin_expect(i > 0, 0)) { if (u) *p /= 3; } *p += 1;",
		"if (__builtin_expect(i > 0, 1)) { *p += 1; return; } *p /= 3;",
	} {
		f := kernelWith(t, body, "")
		assert.True(t, only(t, f, ir.OpFDiv).Block.Cold, body)
		assert.False(t, only(t, f, ir.OpFAdd).Block.Cold, body)
	}
}

func TestUserCodeHasPositions(t *testing.T) {
	f := kernelWith(t, "int a[2] = {i};\nfor (; i < 9; i++) p[i] = u > 2 ? p[u] : a[i & 1];", "")
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			assert.NotNil(t, v.Pos, v.Op)
		}
	}
	assert.Equal(t, "<source>:3:46", only(t, f, ir.OpAnd).Pos.String())
	array := valuesOf(f, ir.OpAlloca)[3].Variable()
	assert.Equal(t, ir.Variable{Name: "a", Size: 8, Align: 4, ElemSize: 4, Pos: array.Pos}, *array)
}

func TestSharedVectorIsWrittenLaneByLane(t *testing.T) {
	f := kernelWith(t, "((volatile global float4 *)p)->z = 1;", "")
	stores := valuesOf(f, ir.OpStore)
	last := stores[len(stores)-1]
	assert.Equal(t, []any{ir.F32, uint64(4), ir.Volatile}, []any{last.Args[1].Type, last.Aux, last.Flags})
}

func TestConstArrayIsNotBuiltByEachWorkItem(t *testing.T) {
	f := kernelWith(t, "const float table[] = {1, 2, 3}; *p = table[i];", "")
	assert.Equal(t, ir.SpaceConstant, only(t, f, ir.OpPtrAdd).Args[0].Global().Space)
}

func TestKernelDescription(t *testing.T) {
	k := build(t, `
		typedef struct { char tag; float3 at[2]; } item;
		__attribute__((reqd_work_group_size(2 * 4, 1, 1), vec_type_hint(uint4))) kernel void k(
			const volatile global item *restrict items, local unsigned *scratch, constant void *table,
			item one, const half2 pair, write_only image2d_t image, sampler_t sampler) {}`, "").Funcs[0].Kernel
	item := &ir.Layout{Size: 48, Align: 16, Fields: []ir.Field{
		{Name: "tag", Layout: &ir.Layout{Scalar: "char", Size: 1, Align: 1, Len: 1}},
		{Name: "at", Offset: 16, Layout: &ir.Layout{Size: 32, Align: 16, Len: 2, Elem: &ir.Layout{Scalar: "float", Size: 16, Align: 16, Len: 3}}},
	}}
	assert.Equal(t, &ir.Kernel{
		RequiredLocalSize: [3]int{8, 1, 1}, Attributes: "reqd_work_group_size(8,1,1) vec_type_hint(uint4)",
		Args: []ir.Arg{
			{Name: "items", TypeName: "item*", Kind: ir.ArgBuffer, Space: ir.SpaceGlobal, Const: true, Volatile: true, Restrict: true, Layout: item},
			{Name: "scratch", TypeName: "uint*", Kind: ir.ArgLocal, Space: ir.SpaceLocal, Layout: &ir.Layout{Scalar: "uint", Size: 4, Align: 4, Len: 1}},
			{Name: "table", TypeName: "void*", Kind: ir.ArgBuffer, Space: ir.SpaceConstant, Const: true},
			{Name: "one", TypeName: "item", Kind: ir.ArgAggregate, Layout: item},
			{Name: "pair", TypeName: "half2", Layout: &ir.Layout{Scalar: "half", Size: 4, Align: 4, Len: 2}},
			{Name: "image", TypeName: "image2d_t", Kind: ir.ArgImage, Space: ir.SpaceGlobal, Access: ir.AccessWriteOnly, Image: ir.Image2D},
			{Name: "sampler", TypeName: "sampler_t", Kind: ir.ArgSampler},
		},
	}, k)
}

func TestUnusualVectorIsDescribedWithItsPadding(t *testing.T) {
	k := build(t, "typedef int five __attribute__((ext_vector_type(5))); kernel void k(global five *p) {}", "").Funcs[0].Kernel
	assert.Equal(t, &ir.Layout{Scalar: "int", Size: 32, Align: 32, Len: 8}, k.Args[0].Layout)
}

func TestPrintfPromotesScalars(t *testing.T) {
	var got []ir.Type
	for _, arg := range only(t, kernelWith(t, `printf("%c %f %v2hhd", (char)i, *p, (char2)i);`, ""), ir.OpPrintf).Args {
		got = append(got, arg.Type)
	}
	assert.Equal(t, []ir.Type{ir.Ptr(ir.SpaceConstant), ir.I32, ir.F64, ir.I8.Vector(2)}, got)
}
