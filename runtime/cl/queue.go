package cl

import (
	"context"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// Queue runs commands, in the order in which they arrive unless it is [QueueOptions.OutOfOrder].
//
// When a kernel faults, the commands that are ordered after it fail too, until a call has returned
// the fault.
type Queue struct {
	queue     reference[opencl.Queue]
	observers *opencl.Observers
}

// QueueOptions configure a queue.
type QueueOptions struct {
	Device     *Device // the context's first if nil
	OutOfOrder bool    // only events and barriers order the commands
	Profiling  bool    // events have a [Profile]

	// Observers, unless nil, take the place of the device's. They are for Weft's own tools, and may change in any release.
	Observers *opencl.Observers
}

// NewQueue returns a queue. options may be nil.
func (c *Context) NewQueue(options *QueueOptions) (*Queue, error) {
	if options == nil {
		options = &QueueOptions{}
	}
	device := c.device
	if options.Device != nil {
		device = options.Device.get()
	}
	var flags uint64
	if options.OutOfOrder {
		flags |= khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	}
	if options.Profiling {
		flags |= khr.QUEUE_PROFILING_ENABLE
	}
	queue, err := c.get().NewQueue(device, flags)
	if err != nil {
		return nil, report("clCreateCommandQueueWithProperties", c.get(), err)
	}
	q := &Queue{observers: options.Observers}
	keep(c, &q.queue, queue)
	return q, nil
}

func (q *Queue) get() *opencl.Queue {
	if q == nil {
		return nil
	}
	return q.queue.Load()
}

// Command describes work for a queue. Making one does nothing, and checks nothing. It may be used any
// number of times.
type Command struct {
	call    string
	enqueue func(*opencl.Queue, opencl.Order) (*opencl.Event, error)
}

func (q *Queue) submit(command Command, order opencl.Order) (*opencl.Event, error) {
	if command.enqueue == nil {
		command = Marker()
	}
	queue := q.get()
	if queue != nil {
		order.Observers = q.observers
	}
	event, err := command.enqueue(queue, order)
	return event, report(command.call, queue, err)
}

// Run runs commands one after another, and stops at the first error. The end of ctx stops even a kernel
// that is running. Once Run returns, none of the commands touches memory.
func (q *Queue) Run(ctx context.Context, commands ...Command) error {
	for _, command := range commands {
		if _, err := q.submit(command, opencl.Order{Blocking: true, Cancel: ctx}); err != nil {
			return err
		}
	}
	return nil
}

// Enqueue has a command run in the background once some events are complete; if one of them fails, so
// does the command. The end of ctx fails it too, even a kernel that is running. Leave any slice that it reads
// or writes alone until its event has ended.
func (q *Queue) Enqueue(ctx context.Context, command Command, after ...*Event) (*Event, error) {
	event, err := q.submit(command, opencl.Order{Wait: unwrapAll(after, (*Event).get), WantEvent: true, Cancel: ctx})
	if err != nil {
		return nil, err
	}
	return newEvent(event), nil
}

// Flush starts the enqueued commands now. Otherwise they start when something waits for them, or after
// about a millisecond.
func (q *Queue) Flush() error { return report("clFlush", q.get(), q.get().Flush()) }

// Finish waits for the commands enqueued so far, and returns a fault among them that no other call has
// returned. The end of ctx stops the wait, but not the commands.
func (q *Queue) Finish(ctx context.Context) error {
	return report("clFinish", q.get(), q.get().Finish(ctx))
}

// Close gives up the queue. Its commands still run.
func (q *Queue) Close() error { return release("clReleaseCommandQueue", &q.queue) }

// Marker is a command that does nothing. If it is given no events to wait for, it waits for all earlier
// commands of its queue. The zero Command is a marker.
func Marker() Command { return Command{"clEnqueueMarkerWithWaitList", (*opencl.Queue).Marker} }

// Barrier is a [Marker] that all later commands of its queue wait for.
func Barrier() Command { return Command{"clEnqueueBarrierWithWaitList", (*opencl.Queue).Barrier} }

// Call is a command that calls a Go function. A panic in it fails the command. It must not wait for
// another command of the same queue.
func Call(f func()) Command {
	return Command{"clEnqueueNativeKernel", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		return q.NativeKernel(func([]byte) { f() }, nil, nil, nil, o)
	}}
}
