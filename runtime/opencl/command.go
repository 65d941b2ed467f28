package opencl

import (
	"context"
	"errors"
	"sync"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/khr"
)

// Order holds the arguments that all commands share.
type Order struct {
	Wait      []*Event
	Blocking  bool
	WantEvent bool // else the event returned is nil
	// Cancel, if not nil, fails the command when it ends, even a kernel that is running.
	Cancel context.Context
	// Observers, if not nil, watch a launch in place of the platform's.
	Observers *Observers
}

// A command is a unit of work in a queue. Commands are reused with their slices, so that a launch
// allocates nothing.
type command struct {
	kind     uint32
	afterAll bool // a marker or barrier with no wait list
	cancel   context.Context
	mems     []*Mem  // held until the work is done
	launch   *launch // the work of a kernel; apart, since it is twice as large as the rest
	work     func()  // that of any other command; nil if it only orders or maps

	// The scheduler's lock guards the rest.
	queue          *Queue
	previous, next *command
	serial         uint64
	waits          []dependency
	blockers       int    // how many of those are not cut
	event          *Event // nil if nobody can ask
	failure        *Error // why the command must not run
}

var commandPool = sync.Pool{New: func() any { return new(command) }}

func newCommand(kind uint32) *command {
	c := commandPool.Get().(*command)
	c.kind = kind
	return c
}

func (c *command) recycle() {
	if c.isLaunch() {
		c.launch.reset()
	}
	*c = command{mems: emptied(c.mems), waits: emptied(c.waits), launch: c.launch}
	commandPool.Put(c)
}

// isLaunch reports whether the work is a kernel. A reused command may keep an empty launch.
func (c *command) isLaunch() bool { return c.launch != nil && c.launch.code != nil }

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

// use keeps a memory object alive for the command, unless it is destroyed already.
func (c *command) use(m *Mem) bool {
	if !m.tryHold() {
		return false
	}
	c.mems = append(c.mems, m)
	return true
}

// dropResources comes before the event ends, so that a host that waits and then releases an object sees
// it destroyed at once.
func (c *command) dropResources() {
	for _, m := range c.mems {
		drop(m)
	}
	if c.isLaunch() {
		c.launch.code.drop()
	}
}

// discard disposes of a command that was refused.
func (c *command) discard() {
	c.dropResources()
	c.recycle()
}

// enqueue submits a command other than a kernel.
func (q *Queue) enqueue(kind uint32, o Order, work func(), mems ...*Mem) (*Event, error) {
	c := newCommand(kind)
	c.work = work
	for _, m := range mems {
		if !c.use(m) {
			c.discard()
			return nil, m.check()
		}
	}
	return q.submit(c, o)
}

// submit takes over a command, and waits for it if the order says so.
func (q *Queue) submit(c *command, o Order) (*Event, error) {
	if err := q.checkWaitList(o.Wait); err != nil {
		c.discard()
		return nil, err
	}
	c.cancel = o.Cancel
	var event *Event
	if o.WantEvent || o.Blocking {
		event = q.newEvent(c.kind)
		event.cancel = o.Cancel
		event.hold()
		if c.event = event; q.profiling() && c.isLaunch() {
			c.launch.BeforeChildren = event.stampEnd
		}
	}
	q.hold()
	if err := q.context.scheduler.add(q, c, o.Wait, o.Blocking); err != nil {
		drop(event)
		return nil, err
	}
	if event != nil && !o.WantEvent {
		drop(event)
		return nil, nil
	}
	return event, nil
}

func (q *Queue) checkWaitList(events []*Event) error {
	if malformed(events) {
		return malformedList(khr.INVALID_EVENT_WAIT_LIST, "the wait list")
	}
	for _, e := range events {
		if e.check() != nil {
			return invalidHandle(khr.INVALID_EVENT_WAIT_LIST, "event to wait for")
		}
		if e.context != q.context {
			return foreign("an event in the wait list")
		}
	}
	return nil
}

// perform does the command's work.
func (c *command) perform() (failure *Error) {
	defer func() {
		if r := recover(); r != nil {
			failure = newError(khr.OUT_OF_RESOURCES, "the command panicked: %v", r)
		}
	}()
	if c.work != nil {
		c.work()
	}
	if !c.isLaunch() {
		return nil
	}
	cancel := c.cancel
	if cancel == nil {
		cancel = context.Background()
	}
	if c.launch.Inspection != nil {
		defer c.launch.Inspection.Session.Flush()
	}
	switch err := c.launch.kernel.Run(cancel, &c.launch.Launch); {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrOutOfMemory):
		return &Error{Code: khr.OUT_OF_HOST_MEMORY, Reason: err}
	default:
		return &Error{Code: khr.OUT_OF_RESOURCES, Reason: err}
	}
}

// call names the entry point of a command whose work failed.
func (c *command) call() string {
	switch c.kind {
	case khr.COMMAND_NDRANGE_KERNEL:
		return "clEnqueueNDRangeKernel"
	case khr.COMMAND_TASK:
		return "clEnqueueTask"
	case khr.COMMAND_NATIVE_KERNEL:
		return "clEnqueueNativeKernel"
	}
	return ""
}

// cancelled returns the failure of what cancel has ended, or nil.
func cancelled(cancel context.Context) *Error {
	if cancel == nil || cancel.Err() == nil {
		return nil
	}
	return &Error{Code: khr.OUT_OF_RESOURCES, Reason: context.Cause(cancel)}
}
