package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
)

func buildModule(t *testing.T, source, options string) *ir.Module {
	t.Helper()
	program, err := clc.Build([]byte(source), options+" -Werror")
	require.NoError(t, err)
	return program.Module()
}

// Each work-item picks one of many objects at run time, so that no space is known to the optimizer.
func TestGenericPointersKnowTheirSpace(t *testing.T) {
	const source = `
		typedef struct { int values[2]; } Pair;
		int variable = 4;
		const int fixed[] = {5, 5};
		__attribute__((noinline)) int describe(const int* p) {
			int spaces = (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p);
			return 100 * spaces + 10 * get_fence(p) + *p;
		}
		kernel void run(global int* out, global int* buffer, local int* argument, Pair pair) {
			local int tile[16];
			const int table[] = {7, 7};
			int own[] = {6, 6}, i = get_global_id(0), l = get_local_id(0);
			tile[l] = 2, argument[l] = 3;
			BARRIER;
			const int* pointers[] = {buffer, tile + l, argument + l, &variable, fixed + 1, own + 1, table + 1, pair.values + 1};
			out[2 * i] = describe(pointers[i % 8]);
			out[2 * i + 1] = describe(buffer) + describe(tile + l) + describe(own) + (to_local(argument + 16) != NULL);
		}`
	var want []int32
	for _, described := range []int32{121, 212, 213, 124, 125, 426, 427, 428} {
		want = append(want, described, 121+212+426+1)
	}
	for _, barrier := range []string{"", "barrier(CLK_LOCAL_MEM_FENCE)"} {
		out := make([]int32, 64)
		l := kerneltest.Launch{Module: buildModule(t, source, "-cl-std=CL3.0 -DBARRIER="+barrier), Global: []uint64{32}, Local: []uint64{16}}
		l.Compare(t, out, []int32{1}, exec.LocalArg(64), [2]int32{8, 8})
		assert.Equal(t, slices.Repeat(want, 4), out)
	}
}

func TestBuiltinsTakeGenericPointers(t *testing.T) {
	const source = `
		void work(float* p, int* n) {
			vstore2(vload2(0, p) + 0.25f, 0, p);
			p[2] = fract(p[0], p + 3) + frexp(p[1], n);
			atomic_add(n, 10);
			(*(float4*)p).yx += 1;
		}
		kernel void run(global float4* out, global int* counts) {
			local float4 tile[8];
			local int shared[8];
			int i = get_global_id(0), l = get_local_id(0), own;
			float4 mine;
			float4* p = i % 3 == 0 ? (float4*)(out + i) : i % 3 == 1 ? (float4*)(tile + l) : &mine;
			int* n = i % 3 == 0 ? (int*)&own : i % 3 == 1 ? (int*)(counts + i) : shared + l;
			*p = (float4)(1, 2.75f, 0, 0);
			work((float*)p, n);
			out[i] = *p, counts[i] = *n;
		}`
	out, counts := make([]float32, 4*16), make([]int32, 16)
	kerneltest.Launch{Module: buildModule(t, source, "-cl-std=CL3.0"), Global: []uint64{16}, Local: []uint64{8}}.Compare(t, out, counts)
	assert.Equal(t, slices.Repeat([]float32{2.25, 4, 1, 1}, 16), out)
	assert.Equal(t, slices.Repeat([]int32{12}, 16), counts)
}

// A program that names no spaces is left with no generic pointer, even in loops and in functions that stay calls.
func TestSpacesAreInferred(t *testing.T) {
	const source = `
		__attribute__((noinline)) float sum(const float* p, const float* end) {
			float total = 0;
			for (; p != end; p++) total += *p;
			return total;
		}
		kernel void run(global float* data, int n) {
			local float tiles[2][64];
			float *from = tiles[0], *to = tiles[1], own[5];
			int l = get_local_id(0);
			from[l] = data[l];
			for (int round = 0; round < n; round++) {
				barrier(CLK_LOCAL_MEM_FENCE);
				own[round] = to[l] = from[63 - l] + 1;
				float* swap = from;
				from = to, to = swap;
			}
			barrier(CLK_LOCAL_MEM_FENCE);
			data[64 + l] = sum(from, from + n) + sum(data, data + n) + sum(own, own + n);
		}`
	module := buildModule(t, source, "-cl-std=CL3.0")
	executor := exec.New(exec.Config{})
	defer executor.Close()
	listing, err := executor.Load(module).Kernel("run").Listing(&exec.Launch{Dims: 1, Global: [3]uint64{64}, Local: [3]uint64{64}})
	require.NoError(t, err)
	assert.NotRegexp(t, `(phi|select|ptradd) ptr.generic|func .*ptr.generic`, listing.Optimized)

	data := make([]float32, 128)
	kerneltest.Launch{Module: module, Global: []uint64{64}, Local: []uint64{64}}.Compare(t, data, int32(3))
	assert.Equal(t, slices.Repeat([]float32{9 + 0 + 6}, 64), data[64:])
}
