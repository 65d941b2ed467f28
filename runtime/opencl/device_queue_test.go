package opencl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/khr"
)

const onDevice = khr.QUEUE_ON_DEVICE | khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE

func (f *fixture) defaultQueue() *Queue {
	return must(f.context.NewQueue(f.device, onDevice|khr.QUEUE_ON_DEVICE_DEFAULT))
}

func TestKernelsSeeTheDefaultQueue(t *testing.T) {
	f := newFixture(t)
	k := f.kernelIn("-cl-std=CL3.0", `kernel void k(global int* out, queue_t q) {
		out[0] = get_default_queue() == q;
		out[1] = enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{});
	}`)
	out, other := shared[int32](f, 2), must(f.context.NewQueue(f.device, onDevice))
	expect := func(want ...int32) {
		t.Helper()
		require.NoError(t, f.run(k, 1, pointer(out), other))
		assert.Equal(t, want, out)
	}
	expect(0, -101)
	first := f.defaultQueue()
	assert.Same(t, first, f.defaultQueue())
	assert.Equal(t, uint32(2), must(first.Info(khr.QUEUE_REFERENCE_COUNT)))
	expect(0, 0)
	require.NoError(t, f.context.SetDefaultDeviceQueue(f.device, other))
	expect(1, 0)
	require.NoError(t, Release(other))
	assert.Nil(t, must(f.queue.Info(khr.QUEUE_DEVICE_DEFAULT)))
}

func TestALaunchEndsBeforeItsChildrenComplete(t *testing.T) {
	f := newFixture(t)
	f.defaultQueue()
	k := f.kernelIn("-cl-std=CL3.0", "kernel void k() { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }")
	e := must(must(f.context.NewQueue(f.device, khr.QUEUE_PROFILING_ENABLE)).Task(k, Order{Blocking: true, WantEvent: true}))
	assert.Less(t, must(e.ProfilingInfo(khr.PROFILING_COMMAND_END)), must(e.ProfilingInfo(khr.PROFILING_COMMAND_COMPLETE)))
}

func TestChildrenUseOverlappingBuffersAndImages(t *testing.T) {
	onBothEngines(t, func(t *testing.T, f *fixture) {
		f.defaultQueue()
		k := f.kernelIn("-cl-std=CL3.0", `kernel void k(global int* part, global int* whole, image1d_t image) {
			enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ part[0] = get_image_width(image), whole[63] = whole[32]; });
		}`)
		whole, got := f.buffer(0, 256), []int32{0}
		part := must(whole.SubBuffer(0, khr.BUFFER_CREATE_TYPE_REGION, &BufferRegion{128, 4}))
		image := f.image(ImageFormat{khr.R, khr.FLOAT}, ImageDesc{Type: khr.MEM_OBJECT_IMAGE1D, Width: 9})
		require.NoError(t, f.run(k, 1, part, whole, image))
		must(f.queue.ReadBuffer(whole, 252, 4, pointer(got), blocking))
		assert.Equal(t, int32(9), got[0])
	})
}

func TestCheckerSeesOnlyTheUsersFaults(t *testing.T) {
	f, session := newFixture(t), inspect.NewSession(inspect.Options{Check: true})
	f.inspect(session)
	f.defaultQueue()
	const packet = "typedef struct { char tag; int id; } packet;\n"
	pipe, out := must(f.context.NewPipe(0, 8, 64, nil)), f.buffer(khr.MEM_WRITE_ONLY, 4*16)
	require.NoError(t, f.run(f.kernelIn("-cl-std=CL3.0", packet+`kernel void k(write_only pipe packet p) {
		packet x;
		x.tag = 0, x.id = get_global_id(0);
		reserve_id_t r = work_group_reserve_write_pipe(p, get_local_size(0));
		write_pipe(p, r, get_local_id(0), &x);
		work_group_commit_write_pipe(p, r);
	}`), 16, pipe))
	require.NoError(t, f.run(f.kernelIn("-cl-std=CL3.0", packet+`kernel void k(global int* out, pipe packet p, global int* small) {
		packet x;
		clk_event_t done;
		read_pipe(p, &x);
		enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), 0, NULL, &done, ^{ out[x.id] = small[x.id]; });
		release_event(done);
	}`), 16, out, pipe, pointer(shared[int32](f, 15))))
	findings := session.Findings()
	require.Len(t, findings, 1, "%v", findings)
	assert.Contains(t, findings[0].String(), "small[15]")
}

func TestCodesOfPipesAndDeviceQueues(t *testing.T) {
	f := newFixture(t)
	c, d, device, buffer := f.context, f.device, f.defaultQueue(), f.buffer(0, 8)
	pipe, k := must(c.NewPipe(0, 2, 4, nil)), f.kernelIn("-cl-std=CL3.0", "kernel void k(pipe int p, queue_t q, global int* b) {}")
	assertCodes(t, map[int32][]error{
		khr.INVALID_PIPE_SIZE:             {errorOf(c.NewPipe(0, 0, 1, nil)), errorOf(c.NewPipe(0, 1, 0, nil)), errorOf(c.NewPipe(0, maxPacketSize+1, 1, nil))},
		khr.MEM_OBJECT_ALLOCATION_FAILURE: {errorOf(c.NewPipe(0, maxPacketSize, 1<<32-1, nil))},
		khr.INVALID_ARG_VALUE:             {k.SetObject(0, pipe)},
		khr.INVALID_DEVICE_QUEUE:          {k.SetObject(1, f.queue), k.SetObject(1, buffer)},
		khr.INVALID_MEM_OBJECT: {
			k.SetObject(0, buffer), k.SetArg(0, pointerSize, nil, nil), k.SetObject(2, pipe), errorOf(buffer.PipeInfo(khr.PIPE_MAX_PACKETS)),
			errorOf(f.queue.CopyBuffer(pipe, buffer, 0, 0, 1, blocking)),
		},
		khr.INVALID_COMMAND_QUEUE: {
			device.Flush(), errorOf(device.Marker(blocking)), errorOf(device.Task(k, blocking)), c.SetDefaultDeviceQueue(d, f.queue),
			errorOf(device.CopyBuffer(buffer, buffer, 0, 4, 1, blocking)),
		},
		khr.INVALID_VALUE: {
			errorOf(c.NewPipe(khr.MEM_READ_ONLY, 1, 1, nil)), errorOf(c.NewPipe(0, 1, 1, hostList(0))),
			errorOf(c.NewQueue(d, khr.QUEUE_ON_DEVICE)), errorOf(c.NewQueue(d, khr.QUEUE_ON_DEVICE_DEFAULT)),
			errorOf(c.NewQueueWithProperties(d, list(khr.QUEUE_PROPERTIES, onDevice, khr.QUEUE_SIZE, 1<<30, 0))),
		},
	})
}
