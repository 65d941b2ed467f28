package opencl

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/weftcl/weft/internal/khr"
)

// Event is the state of a command, or a user event. A command counts as submitted from the moment that
// it is queued, since it will run with no further call.
type Event struct {
	object
	context *Context
	queue   *Queue // nil for a user event
	kind    uint32
	cancel  context.Context
	status  atomic.Int32
	// times holds the profile, from CL_PROFILING_COMMAND_QUEUED to COMPLETE.
	times [5]uint64

	// The scheduler's lock guards the rest.
	failure    *Error
	callbacks  []callback
	dependents *dependency   // the commands that wait for the event
	done       chan struct{} // closed when the event ends; nil unless a thread has slept on it
}

type callback struct {
	status int32
	call   func(status int32)
}

func (q *Queue) newEvent(kind uint32) *Event {
	q.hold()
	e := &Event{context: q.context, queue: q, kind: kind}
	e.create()
	e.status.Store(khr.SUBMITTED)
	e.stamp(khr.PROFILING_COMMAND_QUEUED)
	e.stamp(khr.PROFILING_COMMAND_SUBMIT)
	return e
}

// NewUserEvent is clCreateUserEvent.
func (c *Context) NewUserEvent() (*Event, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	c.hold()
	e := &Event{context: c, kind: khr.COMMAND_USER}
	e.create()
	e.status.Store(khr.SUBMITTED)
	return e, nil
}

// Detach lets an event that the host will never release outlive its queue and context.
func (e *Event) Detach() { e.destroy() }

func (e *Event) owner() *Context { return e.context }
func (e *Event) ended() bool     { return e.status.Load() <= khr.COMPLETE }

func (*Event) invalidCode() int32 { return khr.INVALID_EVENT }

func (e *Event) check() error {
	if e == nil || !e.alive() {
		return invalidHandle(e.invalidCode(), "event")
	}
	return nil
}

func (e *Event) destroy() {
	if e.queue == nil {
		drop(e.context)
		return
	}
	drop(e.queue)
}

// stamp notes the time of a stage, if there is an event and its queue is profiled.
func (e *Event) stamp(stage uint32) {
	if e != nil && e.queue.profiling() {
		e.times[stage-khr.PROFILING_COMMAND_QUEUED] = now()
	}
}

// stampEnd notes that the command's own work is done. Only the kernels that it enqueued may be left.
func (e *Event) stampEnd() { e.stamp(khr.PROFILING_COMMAND_END) }

// stampComplete notes that all is done.
func (e *Event) stampComplete() {
	const end, complete = khr.PROFILING_COMMAND_END - khr.PROFILING_COMMAND_QUEUED, khr.PROFILING_COMMAND_COMPLETE - khr.PROFILING_COMMAND_QUEUED
	e.stamp(khr.PROFILING_COMMAND_COMPLETE)
	if e != nil && e.times[end] == 0 {
		e.times[end] = e.times[complete]
	}
}

// begin marks the command as running, and returns the callbacks that this makes due.
func (e *Event) begin() (due []callback) {
	e.status.Store(khr.RUNNING)
	e.callbacks = slices.DeleteFunc(e.callbacks, func(c callback) bool {
		if c.status == khr.RUNNING {
			due = append(due, c)
		}
		return c.status == khr.RUNNING
	})
	return due
}

// deliver passes each callback the status that it asked for, or the event's error.
func (e *Event) deliver(due []callback) {
	for _, c := range due {
		if status := e.status.Load(); status < 0 {
			c.status = status
		}
		c.call(c.status)
	}
}

// OnStatus is clSetEventCallback. The callback runs on whichever thread changes the status.
func (e *Event) OnStatus(status int32, call func(status int32)) error {
	if err := e.check(); err != nil {
		return err
	}
	if call == nil {
		return missing("the callback")
	}
	if status < khr.COMPLETE || status > khr.SUBMITTED {
		return invalidValue("a callback is for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE, not %d", status)
	}
	s := &e.context.scheduler
	s.mu.Lock()
	reached := e.status.Load() <= status
	if !reached {
		e.callbacks = append(e.callbacks, callback{status, call})
	}
	s.mu.Unlock()
	if reached {
		e.deliver([]callback{{status, call}})
	}
	return nil
}

// SetStatus is clSetUserEventStatus.
func (e *Event) SetStatus(status int32) error {
	if status == khr.COMPLETE {
		return e.End(nil)
	}
	return e.End(&Error{Code: status, Reason: errors.New("the host set this status on a user event")})
}

// End completes a user event or, with a failure, terminates it.
func (e *Event) End(failure *Error) error {
	if e.check() != nil || e.queue != nil {
		return invalidHandle(khr.INVALID_EVENT, "user event")
	}
	if failure != nil && failure.Code >= 0 {
		return invalidValue("a user event's status is CL_COMPLETE or negative, not %d", failure.Code)
	}
	s := &e.context.scheduler
	s.mu.Lock()
	if e.ended() {
		s.mu.Unlock()
		return Errorf(khr.INVALID_OPERATION, "the user event's status is set already")
	}
	e.hold() // a callback, or a thread that this wakes, may release it
	due := s.end(e, failure)
	s.mu.Unlock()
	e.deliver(due)
	drop(e)
	return nil
}

func checkEvents(events []*Event) error {
	if len(events) == 0 {
		return invalidValue("the list of events is empty")
	}
	for _, e := range events {
		if err := e.check(); err != nil {
			return err
		}
		if e.context != events[0].context {
			return foreign("one of the events")
		}
	}
	return nil
}

// WaitForEvents is clWaitForEvents.
func WaitForEvents(events []*Event) error {
	if err := checkEvents(events); err != nil {
		return err
	}
	var first error
	for _, e := range events {
		if err := e.Wait(context.Background()); err != nil && first == nil {
			first = dependentFailure(err.(*Error))
		}
	}
	return first
}

// Wait returns the event's failure once it has ended. It stops waiting if cancel ends.
func (e *Event) Wait(cancel context.Context) error {
	if err := e.check(); err != nil {
		return err
	}
	s := &e.context.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.await(cancel, goal{queue: e.queue, event: e}); err != nil {
		return err
	}
	return e.tell()
}

// poll returns the status. A host that asks is waiting, so the queue is flushed.
func (e *Event) poll() int32 {
	status := e.status.Load()
	switch {
	case status == khr.SUBMITTED && e.queue != nil:
		e.queue.flush()
	case status < 0:
		_ = e.Wait(context.Background()) // notes that the host has heard
	}
	return status
}

// Info is clGetEventInfo.
func (e *Event) Info(name uint32) (any, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	switch name {
	case khr.EVENT_COMMAND_QUEUE:
		return optional(e.queue), nil
	case khr.EVENT_CONTEXT:
		return e.context, nil
	case khr.EVENT_COMMAND_TYPE:
		return e.kind, nil
	case khr.EVENT_COMMAND_EXECUTION_STATUS:
		return e.poll(), nil
	case khr.EVENT_REFERENCE_COUNT:
		return e.referenceCount(), nil
	}
	return nil, unknownQuery(name)
}

// ProfilingInfo is clGetEventProfilingInfo.
func (e *Event) ProfilingInfo(name uint32) (any, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	switch {
	case name < khr.PROFILING_COMMAND_QUEUED || name > khr.PROFILING_COMMAND_COMPLETE:
		return nil, unknownQuery(name)
	case e.queue == nil || !e.queue.profiling():
		return nil, Errorf(khr.PROFILING_INFO_NOT_AVAILABLE, "the event is not from a queue with profiling enabled")
	case e.status.Load() != khr.COMPLETE:
		return nil, Errorf(khr.PROFILING_INFO_NOT_AVAILABLE, "the command is not complete")
	}
	return e.times[name-khr.PROFILING_COMMAND_QUEUED], nil
}
