package cl

import (
	"errors"
	"sync"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// Context holds the programs, memory and queues that may be used together.
type Context struct {
	context     reference[opencl.Context]
	device      *opencl.Device           // the first
	deviceQueue *reference[opencl.Queue] // any of the default queues, which all behave alike
	limits      Limits
	open        sync.Map // from each reference that is open to a function that closes it
}

// NewContext returns a context for a device, or for several partitions of one. With no argument it uses a
// device that the whole process shares.
func NewContext(devices ...*Device) (*Context, error) {
	if len(devices) == 0 {
		shared, err := sharedDevice()
		if err != nil {
			return nil, err
		}
		devices = []*Device{shared}
	}
	list := unwrapAll(devices, (*Device).get)
	if list[0] == nil {
		return nil, report("clCreateContext", nil, opencl.Errorf(khr.INVALID_DEVICE, "the device is nil or closed"))
	}
	context, err := devices[0].platform.NewContext(nil, list)
	if err != nil {
		return nil, report("clCreateContext", nil, err)
	}
	c := &Context{device: list[0], limits: devices[0].limits}
	c.context.Store(context)
	for _, device := range list {
		queue, err := context.NewQueue(device, khr.QUEUE_ON_DEVICE|khr.QUEUE_ON_DEVICE_DEFAULT|khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
		if err != nil {
			return nil, errors.Join(report("clCreateCommandQueueWithProperties", nil, err), c.Close())
		}
		c.deviceQueue = new(reference[opencl.Queue])
		keep(c, c.deviceQueue, queue)
	}
	return c, nil
}

// DeviceQueue is the argument for a queue_t. Every context has a default queue on the device, to which kernels
// may enqueue others. A launch ends when all that it has enqueued do.
type DeviceQueue struct{}

func (c *Context) get() *opencl.Context {
	if c == nil {
		return nil
	}
	return c.context.Load()
}

// OnError sets a function that hears of every error in the context, including those of commands that
// nobody waits for. It may be called on any goroutine, and must not wait for a command.
func (c *Context) OnError(notify func(error)) error {
	return report("clCreateContext", nil, c.get().OnError(func(e *opencl.Error) {
		if notify != nil {
			notify(publicError(e))
		}
	}))
}

// Close closes the context and all that was made from it. Commands that are enqueued still run.
func (c *Context) Close() error {
	for _, closeObject := range c.open.Range {
		closeObject.(func())()
	}
	c.open.Clear()
	return release("clReleaseContext", &c.context)
}
