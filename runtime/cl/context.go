package cl

import "github.com/weftcl/weft/internal/opencl"

// Context holds the programs, memory and queues that may be used together.
type Context struct {
	context reference[opencl.Context]
	device  *opencl.Device // the first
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
	var platform *opencl.Platform
	if devices[0] != nil {
		platform = devices[0].platform
	}
	list := unwrapAll(devices, (*Device).get)
	context, err := platform.NewContext(nil, list)
	if err != nil {
		return nil, report("clCreateContext", nil, err)
	}
	c := &Context{device: list[0]}
	c.context.Store(context)
	return c, nil
}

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

// Close gives up the context. It does not close what was made from it.
func (c *Context) Close() error { return release("clReleaseContext", &c.context) }
