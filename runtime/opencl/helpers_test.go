package opencl

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/khr"
)

// fixture is a platform of four compute units, with a context and an in-order queue.
type fixture struct {
	testing.TB
	platform *Platform
	device   *Device
	context  *Context
	queue    *Queue
}

func newFixture(t testing.TB) *fixture { return newFixtureOn(t, exec.JIT) }

func newFixtureOn(t testing.TB, engine exec.Engine) *fixture {
	f := &fixture{TB: t, platform: NewPlatform(Config{Config: exec.Config{Engine: engine, Threads: 4}, DeviceType: khr.DEVICE_TYPE_CPU})}
	f.device = f.platform.Device()
	f.context = must(f.platform.NewContext(nil, []*Device{f.device}))
	f.queue = must(f.context.NewQueue(f.device, 0))
	t.Cleanup(func() {
		_, _ = Release(f.queue), Release(f.context) // the test may have released them
		f.platform.Close()
	})
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func mapError(_ unsafe.Pointer, _ *Event, err error) error { return err }

func assertCode(t *testing.T, code int32, err error) {
	t.Helper()
	if e, ok := errors.AsType[*Error](err); assert.True(t, ok, "want %s, got %v", CodeName(code), err) {
		assert.Equal(t, CodeName(code), CodeName(e.Code), "%v", err)
	}
}

func pointer[T any](data []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(data)) }
func hostList(words ...uintptr) *uintptr     { return &words[0] }
func list(words ...uint64) *uint64           { return &words[0] }

var (
	blocking  = Order{Blocking: true}
	withEvent = Order{WantEvent: true}
)

func after(events ...*Event) Order { return Order{Wait: events, WantEvent: true} }

func status(e *Event) int32 { return must(e.Info(khr.EVENT_COMMAND_EXECUTION_STATUS)).(int32) }

func (f *fixture) buffer(flags, size uint64) *Mem {
	return must(f.context.NewBuffer(nil, flags, size, nil))
}

func (f *fixture) image(format ImageFormat, desc ImageDesc) *Mem {
	return must(f.context.NewImage(nil, 0, &format, &desc, nil))
}

func (f *fixture) program(source string) *Program {
	return must(f.context.NewProgram([][]byte{[]byte(source)}))
}

// kernel builds the kernel k.
func (f *fixture) kernel(source string) *Kernel { return f.kernelIn("", source) }

func (f *fixture) kernelIn(options, source string) *Kernel {
	program := f.program(source)
	require.NoError(f, program.Build(nil, options))
	k := must(program.NewKernel(new("k")))
	require.NoError(f, Release(program))
	return k
}

// call enqueues a Go function.
func call(q *Queue, o Order, f func()) *Event {
	return must(q.NativeKernel(func([]byte) { f() }, nil, nil, nil, o))
}

// testHandle stands for a handle of the C driver.
type testHandle struct {
	address uintptr
	freed   bool
}

func (h *testHandle) Address() uintptr { return h.address }
func (h *testHandle) Free()            { h.freed = true }
