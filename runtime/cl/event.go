package cl

import (
	"context"
	"sync"
	"time"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// Event is the end of a command, or of something that the program itself signals. It needs no closing.
type Event struct {
	event *opencl.Event
	once  sync.Once
	done  chan struct{}
}

func newEvent(event *opencl.Event) *Event {
	event.Detach()
	return &Event{event: event}
}

// NewEvent returns an event that ends at the first call of end: it completes with nil, and otherwise fails
// along with the commands that wait for it.
func (c *Context) NewEvent() (event *Event, end func(error), err error) {
	user, err := c.get().NewUserEvent()
	if err != nil {
		return nil, nil, report("clCreateUserEvent", nil, err)
	}
	return newEvent(user), func(cause error) {
		var failure *opencl.Error
		if cause != nil {
			failure = &opencl.Error{Code: khr.INVALID_OPERATION, Reason: cause}
		}
		_ = user.End(failure) // fails only if it has ended already
	}, nil
}

func (e *Event) get() *opencl.Event {
	if e == nil {
		return nil
	}
	return e.event
}

// Wait waits for the event to end, and returns why if it failed. The end of ctx stops the wait, but not
// the command.
func (e *Event) Wait(ctx context.Context) error {
	return report("clWaitForEvents", nil, e.get().Wait(ctx))
}

// Done returns a channel that is closed when the event has ended. [Event.Wait] then tells how.
func (e *Event) Done() <-chan struct{} {
	e.once.Do(func() {
		e.done = make(chan struct{})
		_ = e.event.OnStatus(khr.COMPLETE, func(int32) { close(e.done) }) // these arguments are valid
	})
	return e.done
}

// Profile holds the times of a command, on the clock of [Device.Now].
type Profile struct{ Queued, Start, End time.Duration }

// Profile returns the times of a complete command from a queue with [QueueOptions.Profiling].
func (e *Event) Profile() (Profile, error) {
	if _, err := e.get().ProfilingInfo(khr.PROFILING_COMMAND_END); err != nil {
		return Profile{}, report("clGetEventProfilingInfo", nil, err)
	}
	at := func(stage uint32) time.Duration { return time.Duration(answer[uint64](e.event.ProfilingInfo(stage))) }
	return Profile{at(khr.PROFILING_COMMAND_QUEUED), at(khr.PROFILING_COMMAND_START), at(khr.PROFILING_COMMAND_END)}, nil
}
