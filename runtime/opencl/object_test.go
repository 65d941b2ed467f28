package opencl

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
)

func TestObjectsLiveWhileACommandUsesThem(t *testing.T) {
	f := newFixture(t)
	var destroyed []string
	note := func(name string) func() { return func() { destroyed = append(destroyed, name) } }
	parent := f.buffer(0, 256)
	sub := must(parent.SubBuffer(0, khr.BUFFER_CREATE_TYPE_REGION, &BufferRegion{128, 4}))
	handle := &testHandle{}
	sub.Bind(handle)
	require.NoError(t, sub.OnDestroy(note("sub, first added")))
	require.NoError(t, sub.OnDestroy(note("sub, last added")))
	require.NoError(t, parent.OnDestroy(note("parent")))
	gone := make(chan struct{})
	require.NoError(t, f.context.OnDestroy(func() { close(gone) }))

	gate := must(f.context.NewUserEvent())
	event := must(f.queue.FillBuffer(sub, pointer([]byte{7}), 1, 0, 4, after(gate)))
	for _, o := range []Object{parent, sub, f.queue, f.context} {
		require.NoError(t, Release(o))
	}
	assert.Empty(t, destroyed)
	assert.False(t, handle.freed)

	require.NoError(t, gate.SetStatus(khr.COMPLETE))
	require.NoError(t, event.Wait(context.Background()))
	assert.Equal(t, []string{"sub, last added", "sub, first added", "parent"}, destroyed)
	assert.True(t, handle.freed)
	require.NoError(t, Release(gate))
	require.NoError(t, Release(event))
	<-gone
}

func TestHostMayRetainWhatAQueryReturns(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, Release(f.context))
	assertCode(t, khr.INVALID_CONTEXT, Release(f.context))
	again := must(f.queue.Info(khr.QUEUE_CONTEXT)).(*Context)
	require.NoError(t, Retain(again))
	assert.Equal(t, uint32(1), must(again.Info(khr.CONTEXT_REFERENCE_COUNT)))
}

func TestNullAndDestroyedObjectsGetTheirCodes(t *testing.T) {
	f := newFixture(t)
	sub := make([]*Device, 4)
	must(f.device.Partition(hostList(khr.DEVICE_PARTITION_EQUALLY, 1, 0), sub))
	for code, objects := range map[int32][2]Object{
		khr.INVALID_DEVICE:        {(*Device)(nil), sub[0]},
		khr.INVALID_CONTEXT:       {(*Context)(nil), must(f.platform.NewContextFromType(nil, khr.DEVICE_TYPE_ALL))},
		khr.INVALID_COMMAND_QUEUE: {(*Queue)(nil), must(f.context.NewQueue(f.device, 0))},
		khr.INVALID_MEM_OBJECT:    {(*Mem)(nil), f.buffer(0, 1)},
		khr.INVALID_SAMPLER:       {(*Sampler)(nil), must(f.context.NewSamplerWithProperties(nil))},
		khr.INVALID_PROGRAM:       {(*Program)(nil), f.program("")},
		khr.INVALID_KERNEL:        {(*Kernel)(nil), f.kernel("kernel void k() {}")},
		khr.INVALID_EVENT:         {(*Event)(nil), must(f.context.NewUserEvent())},
	} {
		require.NoError(t, Release(objects[1]))
		for _, o := range objects {
			assertCode(t, code, Retain(o))
			assertCode(t, code, Release(o))
			assertCode(t, code, errorOf(o.Info(0)))
			assertCode(t, code, Report("clAny", o, Absent(o, "sharing with OpenGL")))
		}
	}
}

func TestRootDeviceIsNotCounted(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, Release(f.device))
	require.NoError(t, Release(f.device))
	assert.Equal(t, uint32(1), must(f.device.Info(khr.DEVICE_REFERENCE_COUNT)))
}

func TestReportNamesTheCallAndTellsTheContext(t *testing.T) {
	f := newFixture(t)
	var heard string
	require.NoError(t, f.context.OnError(func(e *Error) { heard = e.Error() }))
	_, err := f.queue.NDRange(f.kernel("kernel void k() {}"), Range{Dims: 1, Global: list(1000), Local: list(64)}, Order{})
	const want = "clEnqueueNDRangeKernel: CL_INVALID_WORK_GROUP_SIZE: global size 1000 is not a multiple of local size 64 in dimension 0"
	assert.EqualError(t, Report("clEnqueueNDRangeKernel", f.queue, err), want)
	assert.Equal(t, want, heard)
}
