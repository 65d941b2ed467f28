package cltest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/runtime/cl"
	"github.com/weftcl/weft/runtime/cltest"
)

var openCL3 = cltest.Flags("-cl-std=CL3.0")

func TestPointersInSharedMemoryAreChecked(t *testing.T) {
	p := cltest.Build(t, `
		typedef struct { global int *data; long index; } cursor;
		kernel void k(global cursor *c) { c->data[c->index] = 7; }`, openCL3)
	target, err := cl.NewShared[int32](p.Context(), 3)
	require.NoError(t, err)
	type cursor struct{ Data, Index uint64 }
	p.Run(t, "k", cltest.Global(1), &cursor{target.Address(1), 1})
	assert.Equal(t, []int32{0, 0, 7}, target.Slice())
	assert.Error(t, p.Try(t, "k", cltest.Global(1), &cursor{target.Address(1), 2}))

	require.NoError(t, target.Close())
	require.NoError(t, target.Close())
	assert.Nil(t, target.Slice())
}

func TestPipesHaveATypeOfPacket(t *testing.T) {
	p := cltest.Build(t, `
		kernel void put(write_only pipe float p, float x) { write_pipe(p, &x); }
		kernel void get(read_only pipe float p, global float *x) { read_pipe(p, x); }`, openCL3)
	floats, err := cl.NewPipe[float32](p.Context(), 1)
	require.NoError(t, err)
	var got float32
	p.Run(t, "put", cltest.Global(1), floats, 2.5)
	p.Run(t, "get", cltest.Global(1), floats, &got)
	assert.EqualValues(t, 2.5, got)

	ints, err := cl.NewPipe[int32](p.Context(), 1)
	require.NoError(t, err)
	assert.ErrorContains(t, p.Try(t, "put", cltest.Global(1), ints, 1), "float32, not int32")
	assert.ErrorContains(t, p.Try(t, "put", cltest.Global(1), []float32{0}, 1), "takes a *cl.Pipe")
}

func TestChildKernelsAreChecked(t *testing.T) {
	child := below(4)
	p := cltest.Build(t, `
		kernel void k(global int *out, int n) {
			enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(n),
				^{ out[get_global_id(0)] = n; });
		}`, openCL3)
	out := make([]int32, 2)
	p.Run(t, "k", cltest.Global(1), out, 2)
	assert.Equal(t, []int32{2, 2}, out)
	assert.ErrorContains(t, p.Try(t, "k", cltest.Global(1), out, 3), child)
}

func TestSubGroupsOfAPartialWorkGroup(t *testing.T) {
	device, err := cl.Open(nil)
	require.NoError(t, err)
	size := device.Info().SubGroupSize
	require.NoError(t, device.Close())

	p := cltest.Build(t, "kernel void k(global int *out) { out[get_global_id(0)] = sub_group_reduce_add(1); }", openCL3)
	out := make([]int32, 2*size+3)
	p.Run(t, "k", cltest.Global(len(out)).Local(2*size), out)
	assert.Equal(t, []int32{int32(size), 3, 3, 3}, out[2*size-1:])
}
