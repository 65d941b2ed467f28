package cl_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/runtime/cl"
)

type fixture struct {
	*testing.T
	context *cl.Context
	queue   *cl.Queue
}

// keep closes an object when the test ends.
func keep[T io.Closer](t *testing.T, object T) T {
	t.Cleanup(func() { assert.NoError(t, object.Close()) })
	return object
}

func newFixture(t *testing.T, options *cl.DeviceOptions) *fixture {
	c := keep(t, must(cl.NewContext(keep(t, must(cl.Open(options))))))
	return &fixture{t, c, keep(t, must(c.NewQueue(nil)))}
}

func onBothEngines(t *testing.T, test func(f *fixture)) {
	for _, engine := range []cl.Engine{cl.JIT, cl.Interpreter} {
		t.Run(string(engine), func(t *testing.T) { test(newFixture(t, &cl.DeviceOptions{Engine: engine})) })
	}
}

func (f *fixture) kernel(source string) *cl.Kernel {
	program, err := f.context.Build(source, "")
	require.NoError(f, err)
	return must(program.Kernel("k"))
}

func (f *fixture) try(commands ...cl.Command) error { return f.queue.Run(f.Context(), commands...) }

func (f *fixture) run(commands ...cl.Command) {
	f.Helper()
	require.NoError(f, f.try(commands...))
}

func errorOf[T any](_ T, err error) error { return err }

func TestRangeAndLocalMemory(t *testing.T) {
	onBothEngines(t, func(f *fixture) {
		k := f.kernel(`kernel void k(global int *out, local int *shared) {
			shared[get_local_id(0)] = get_global_id(0);
			barrier(CLK_LOCAL_MEM_FENCE);
			out[get_global_id(0) - 10] = shared[2 - get_local_id(0)];
		}`)
		out := make([]int32, 6)
		f.run(cl.Launch(k, cl.Global(6).Local(3).Offset(10), out, cl.Local[int32](3)))
		assert.Equal(f, []int32{12, 11, 10, 15, 14, 13}, out)

		f.run(cl.Launch(k, cl.Global(0), []int32{}, cl.Local[int32](3)))
		assert.ErrorIs(f, f.try(cl.Launch(k, cl.Global(6).Local(3, 1), out, cl.Local[int32](3))), cl.ErrInvalidWorkDimension)
		assert.ErrorIs(f, f.try(cl.Launch(k, cl.Global(-6), out, cl.Local[int32](3))), cl.ErrInvalidGlobalWorkSize)
	})
}

func TestFaultIsAnError(t *testing.T) {
	onBothEngines(t, func(f *fixture) {
		k := f.kernel("kernel void k(global int *p) {\n p[get_global_id(0)] = 1;\n}")
		heard := make(chan error, 2)
		require.NoError(f, f.context.OnError(func(err error) { heard <- err }))
		event := must(f.queue.Enqueue(t.Context(), cl.Launch(k, cl.Global(1), nil)))
		dependent := must(f.queue.Enqueue(t.Context(), cl.Marker(), event))

		assert.ErrorIs(f, dependent.Wait(f.Context()), cl.ErrExecStatusErrorForEventsInWaitList)
		err := event.Wait(f.Context())
		assert.ErrorIs(f, err, cl.ErrOutOfResources)
		assert.Equal(f, err.Error(), (<-heard).Error())
		fault, ok := errors.AsType[*exec.Fault](err)
		require.True(f, ok)
		assert.Equal(f, "k", fault.Kernel)
		assert.Contains(f, fault.Position, ":2:")

		out := []int32{0}
		f.run(cl.Launch(k, cl.Global(1), out))
		assert.Equal(f, []int32{1}, out)
	})
}

func TestCancelStopsAnEndlessKernel(t *testing.T) {
	onBothEngines(t, func(f *fixture) {
		k := f.kernel("kernel void k(global volatile int *stop) { while (!*stop) {} }")
		ctx, cancel := context.WithTimeout(f.Context(), 20*time.Millisecond)
		defer cancel()
		assert.ErrorIs(f, f.queue.Run(ctx, cl.Launch(k, cl.Global(1), []int32{0})), context.DeadlineExceeded)

		background, stop := context.WithCancelCause(f.Context())
		event := must(f.queue.Enqueue(background, cl.Launch(k, cl.Global(1), new(int32))))
		time.AfterFunc(10*time.Millisecond, func() { stop(io.EOF) })
		assert.ErrorIs(f, event.Wait(f.Context()), io.EOF)
		f.run(cl.Launch(k, cl.Global(1), []int32{1}))
	})
}

func TestCancelledCommandNeverRuns(t *testing.T) {
	f := newFixture(t, nil)
	gate, open, err := f.context.NewEvent()
	require.NoError(t, err)
	held := must(f.queue.Enqueue(t.Context(), cl.Marker(), gate))
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, f.queue.Run(ctx, cl.Call(func() { t.Error("ran") })), context.DeadlineExceeded)
	assert.ErrorIs(t, held.Wait(ctx), context.DeadlineExceeded)
	assert.ErrorIs(t, f.queue.Finish(ctx), context.DeadlineExceeded)
	open(nil)
	assert.NoError(t, f.queue.Finish(t.Context()))
}

func TestEventCarriesTheProgramsError(t *testing.T) {
	f := newFixture(t, nil)
	gate, end, err := f.context.NewEvent()
	require.NoError(t, err)
	event := must(f.queue.Enqueue(t.Context(), cl.Barrier(), gate))
	end(io.EOF)
	end(nil)
	<-event.Done()
	assert.ErrorIs(t, event.Wait(t.Context()), io.EOF)
}

func TestPartitionAndProfile(t *testing.T) {
	device := keep(t, must(cl.Open(&cl.DeviceOptions{Threads: 3})))
	parts := must(device.Partition(1, 2))
	c := keep(t, must(cl.NewContext(keep(t, parts[0]), keep(t, parts[1]))))
	assert.Equal(t, 2, parts[1].Info().ComputeUnits)
	assert.ErrorIs(t, errorOf(device.Partition(2, 2)), cl.ErrInvalidDevicePartitionCount)

	before := device.Now()
	event := must(keep(t, must(c.NewQueue(&cl.QueueOptions{Device: parts[1], Profiling: true}))).Enqueue(t.Context(), cl.Marker()))
	require.NoError(t, event.Wait(t.Context()))
	profile := must(event.Profile())
	assert.IsNonDecreasing(t, []int64{int64(before), int64(profile.Queued), int64(profile.Start), int64(profile.End), int64(device.Now())})
}

func TestPrintfGoesToTheDevicesOutput(t *testing.T) {
	var output bytes.Buffer
	f := newFixture(t, &cl.DeviceOptions{Output: &output})
	f.run(cl.Launch(f.kernel(`kernel void k(int n) { printf("n=%d\n", n); }`), cl.Global(1), 7))
	assert.Equal(t, "n=7\n", output.String())
}

func TestPrograms(t *testing.T) {
	f := newFixture(t, nil)
	_, err := f.context.Build("kernel void k() { missing; }", "")
	assert.ErrorIs(t, err, cl.ErrBuildProgramFailure)
	assert.ErrorAs(t, err, new(*clc.Error))
	assert.ErrorContains(t, err, ":1:19: error:")

	object := keep(t, must(f.context.Compile("#include <n.h>\nkernel void k(global int *out, constant float4 *in) { *out = N; }", "", map[string]string{"n.h": "#define N 5"})))
	linked := keep(t, must(f.context.Link("", keep(t, must(f.context.Load(must(object.Binary())))))))
	loaded := keep(t, must(f.context.Load(must(linked.Binary()))))
	assert.Equal(t, []string{"k"}, loaded.KernelNames())
	k := must(loaded.Kernel("k"))
	assert.Equal(t, []cl.Param{{Name: "out", Type: "int*", Space: "global"}, {Name: "in", Type: "float4*", Space: "constant", Const: true}}, k.Info().Params)
	out := []int32{0}
	f.run(cl.Launch(k, cl.Global(1), out, nil))
	assert.Equal(t, []int32{5}, out)
}

func TestBuildFSReadsItsOwnFilesAlone(t *testing.T) {
	f := newFixture(t, nil)
	files := fstest.MapFS{
		"my kernels/k.cl": {Data: []byte("#include \"../a.h\"\n#include <b.h>\n#warning old\nkernel void k(global int *n) { *n = A + B; }")},
		"a.h":             {Data: []byte("#define A 40")},
		"lib/b.h":         {Data: []byte("#define B 2")},
		"disk.cl":         {Data: []byte(`#include "cl.go"`)},
	}
	program := must(f.context.BuildFS(files, "my kernels/k.cl", "-I lib"))
	assert.Contains(t, program.Log(), "my kernels/k.cl:3:")
	var n int32
	f.run(cl.Launch(must(must(f.context.Load(must(program.Binary()))).Kernel("k")), cl.Global(1), &n))
	assert.EqualValues(t, 42, n)

	assert.ErrorContains(t, errorOf(f.context.BuildFS(files, "disk.cl", "")), "'cl.go' file not found")
	assert.ErrorIs(t, errorOf(f.context.BuildFS(files, "missing.cl", "")), fs.ErrNotExist)
}

func TestSpecializationConstantsTakeGoValues(t *testing.T) {
	f, module := newFixture(t, nil), must(os.ReadFile("testdata/scale.spv"))
	for want, constants := range map[uint32]map[uint32]any{2: nil, 1 << 31: {0: uint32(1 << 31)}, 1<<32 - 1: {0: -1}, 7: {1: false, 2: 7}} {
		data := uint32(1)
		f.run(cl.Launch(must(must(f.context.BuildSPIRV(module, "", constants)).Kernel("scale")), cl.Global(1), &data))
		assert.Equal(t, want, data)
	}
	assert.ErrorIs(t, errorOf(f.context.BuildSPIRV(module, "", map[uint32]any{9: 1})), cl.ErrInvalidSpecID)
	assert.ErrorContains(t, errorOf(f.context.BuildSPIRV(module, "", map[uint32]any{0: 1.5})), "constant 0 (int) cannot take float64")
	assert.ErrorContains(t, errorOf(f.context.BuildSPIRV([]byte("kernel void k() {}"), "", nil)), "not SPIR-V")
}

func TestLimitsImitateASmallerDevice(t *testing.T) {
	limits := cl.Limits{GroupSize: 16, LocalMemory: 64, ConstantBuffer: 8, BufferSize: 400}
	assert.Equal(t, limits, keep(t, must(cl.Open(&cl.DeviceOptions{Limits: limits}))).Info().Limits)
	f := newFixture(t, &cl.DeviceOptions{Limits: limits})
	k := f.kernel("kernel void k(global int *size, constant int *c, local int *l) { *size = get_local_size(0); }")
	var size int32
	f.run(cl.Launch(k, cl.Global(1000), &size, []int32{1, 2}, cl.Local[int32](16)))
	assert.EqualValues(t, 10, size)

	assert.ErrorIs(t, f.try(cl.Launch(k, cl.Global(8, 8).Local(8, 4), &size, nil, cl.Local[int32](1))), cl.ErrInvalidWorkGroupSize)
	assert.ErrorContains(t, f.try(cl.Launch(k, cl.Global(1), &size, nil, cl.Local[int32](17))), "68 bytes of local memory")
	assert.ErrorContains(t, f.try(cl.Launch(k, cl.Global(1), &size, []int32{1, 2, 3}, cl.Local[int32](1))), "12 bytes of constant memory")
	assert.ErrorIs(t, errorOf(cl.NewBuffer[int32](f.context, 101)), cl.ErrInvalidBufferSize)
	fixed := f.kernel("__attribute__((reqd_work_group_size(32, 1, 1))) kernel void k() {}")
	assert.ErrorIs(t, f.try(cl.Launch(fixed, cl.Global(32))), cl.ErrInvalidWorkGroupSize)
}

func TestClosingAContextClosesWhatItMade(t *testing.T) {
	device := must(cl.Open(nil))
	c := must(cl.NewContext(device))
	queue, buffer := must(c.NewQueue(nil)), must(cl.BufferOf(c, []int32{4}))
	program := must(c.Build("kernel void k() {}", ""))
	k := must(program.Kernel("k"))
	require.NoError(t, program.Close())
	assert.ErrorIs(t, queue.Run(t.Context(), cl.Launch(k, cl.Global(1))), cl.ErrInvalidKernel)
	assert.ErrorIs(t, errorOf(program.Kernel("k")), cl.ErrInvalidProgram)

	gate, open, err := c.NewEvent()
	require.NoError(t, err)
	got := []int32{0}
	read := must(queue.Enqueue(t.Context(), cl.Read(got, buffer, 0), gate))
	for _, object := range []io.Closer{device, device, c, c, queue} {
		require.NoError(t, object.Close())
	}
	open(nil)
	require.NoError(t, read.Wait(t.Context()))
	assert.Equal(t, []int32{4}, got)

	assert.ErrorIs(t, errorOf(cl.NewContext(device)), cl.ErrInvalidDevice)
	assert.ErrorIs(t, errorOf(c.Build("", "")), cl.ErrInvalidContext)
	assert.ErrorIs(t, errorOf(buffer.Slice(0, 1)), cl.ErrInvalidMemObject)
	assert.ErrorIs(t, queue.Run(t.Context(), cl.Marker()), cl.ErrInvalidCommandQueue)
}

// TestSixteenGoroutines is meant for the race detector. The goroutines share a context, a queue and a
// kernel, and each also builds and closes its own.
func TestSixteenGoroutines(t *testing.T) {
	f := newFixture(t, nil)
	shared := f.kernel("kernel void k(global int *data, int n) { data[get_global_id(0)] += n; }")
	round := func(n int) {
		program := must(f.context.Build("kernel void k(global int *data) { data[get_global_id(0)] = get_global_id(0) * N; }", fmt.Sprint("-DN=", n)))
		own := must(program.Kernel("k"))
		queue := must(f.context.NewQueue(&cl.QueueOptions{OutOfOrder: n%2 == 0}))
		buffer, got := must(cl.NewBuffer[int32](f.context, 1000)), make([]int32, 1000)

		scaled := must(queue.Enqueue(t.Context(), cl.Launch(own, cl.Global(1000), buffer)))
		added := must(f.queue.Enqueue(t.Context(), cl.Launch(shared, cl.Global(1000), buffer, n), scaled))
		read := must(queue.Enqueue(t.Context(), cl.Read(got, buffer, 0), added))
		for _, object := range []io.Closer{program, queue, buffer} {
			assert.NoError(t, object.Close())
		}
		assert.NoError(t, read.Wait(context.Background()))
		for i, value := range got {
			if int(value) != i*n+n {
				t.Errorf("with N=%d, element %d is %d", n, i, value)
				return
			}
		}
	}
	var all sync.WaitGroup
	for g := range 16 {
		all.Go(func() {
			for i := range 20 {
				round(100*g + i)
			}
		})
	}
	all.Wait()
}
