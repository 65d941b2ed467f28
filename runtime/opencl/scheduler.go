package opencl

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/weftcl/weft/internal/khr"
)

// scheduler decides which thread runs the commands of a context's queues.
//
// Waking another thread costs several times as much as a small launch. So a new command wakes nobody,
// and a host thread that blocks on it runs it itself. Whatever is left is given to a goroutine at the
// next flush, or after startDelay.
//
// The invariant: a queue with a command that is ready is starting or deferred, or a thread that has just
// run one of its commands is about to look at it again.
type scheduler struct {
	mu       sync.Mutex
	deferred []*Queue
	watching bool   // the goroutine that serves deferred is alive
	steps    uint64 // how often a command was looked at or a thread woke, which tests hold to linear growth
}

const startDelay = 200 * time.Microsecond

// add appends a command to a queue. If it is blocking, add waits for it and returns its failure.
func (s *scheduler) add(q *Queue, c *command, waits []*Event, blocking bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	q.push(c, waits)
	if !blocking {
		s.startSoon(q)
		return nil
	}
	event := c.event
	if err := s.await(c.cancel, goal{queue: q, event: event}); err != nil {
		return err
	}
	return event.tell()
}

// startSoon has a queue's commands run after startDelay, if nobody has run them by then.
func (s *scheduler) startSoon(q *Queue) {
	if q.deferred || q.first == nil {
		return
	}
	q.deferred = true
	s.deferred = append(s.deferred, q)
	if !s.watching {
		s.watching = true
		go s.watch()
	}
}

// watch ends after a period with no new work, so that an idle context costs nothing.
func (s *scheduler) watch() {
	for active := true; active; {
		time.Sleep(startDelay)
		s.mu.Lock()
		active = len(s.deferred) > 0
		s.watching = active
		s.startDeferred()
		s.mu.Unlock()
	}
}

func (s *scheduler) startDeferred() {
	for _, q := range s.deferred {
		q.deferred = false
		s.start(q)
	}
	s.deferred = emptied(s.deferred)
}

// start gives a queue's ready commands to a goroutine. A host thread may still get to them first.
func (s *scheduler) start(q *Queue) {
	if !q.starting && q.ready() != nil {
		q.starting = true
		go s.drain(q)
	}
}

func (s *scheduler) drain(q *Queue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q.starting = false
	for c := q.ready(); c != nil; c = q.ready() {
		s.run(q, c)
	}
}

func (q *Queue) flush() {
	s := &q.context.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	s.start(q)
}

// run runs a command that is ready. It is called with the lock held, and releases it meanwhile.
func (s *scheduler) run(q *Queue, c *command) {
	event, failure := c.event, c.failure
	if failure == nil {
		failure = cancelled(c.cancel)
	}
	var due []callback
	if event != nil && failure == nil {
		due = event.begin()
	}
	q.take(c)
	s.mu.Unlock()

	var fault *Error
	if failure == nil {
		event.deliver(due)
		event.stamp(khr.PROFILING_COMMAND_START)
		failure = c.perform()
		event.stampComplete()
		if failure != nil && cancelled(c.cancel) == nil {
			fault = Report(c.call(), q, failure)
			failure = fault
		}
	}
	c.dropResources()

	s.mu.Lock()
	q.retire(c, fault)
	c.recycle()
	if event == nil && q.dropUnlessLast() {
		return
	}
	if event != nil {
		due = s.end(event, failure)
		if len(due) > 0 {
			s.startSoon(q) // the host may keep this thread for long
		}
	}
	s.mu.Unlock()
	if event != nil {
		event.deliver(due)
		drop(event)
	}
	drop(q)
	s.mu.Lock()
}

// dropUnlessLast undoes a hold if that destroys nothing, which is safe under a lock.
func (o *object) dropUnlessLast() bool {
	n := o.references.Load()
	return n > 1 && o.references.CompareAndSwap(n, n-1)
}

// end gives an event its final status, and returns the callbacks to deliver once the lock is released.
func (s *scheduler) end(e *Event, failure *Error) []callback {
	e.failure = failure
	if failure == nil {
		e.status.Store(khr.COMPLETE)
	} else {
		e.status.Store(failure.Code)
	}
	s.releaseDependents(e)
	if e.done != nil {
		close(e.done)
	}
	due := e.callbacks
	e.callbacks, e.done = nil, nil
	return due
}

// A goal is what a thread waits for: an event or, if that is nil, a queue's commands up to a serial.
type goal struct {
	queue  *Queue // nil for a user event
	event  *Event
	serial uint64
}

func (g goal) reached() bool {
	if g.event != nil {
		return g.event.ended()
	}
	return g.queue.passed(g.serial)
}

// whenReached returns a channel that is closed once the goal is reached, which it is not yet.
func (g goal) whenReached() <-chan struct{} {
	if g.event == nil {
		return g.queue.whenPassed(g.serial)
	}
	if g.event.done == nil {
		g.event.done = make(chan struct{})
	}
	return g.event.done
}

// step returns a command that is ready and that the goal depends on. A thread runs no other, which
// might take minutes, and none that its own cancellation would not stop.
func (g goal) step(cancel context.Context) *command {
	if g.queue == nil {
		return nil
	}
	c := g.queue.ready()
	switch {
	case c == nil, cancel != nil && c.cancel != cancel:
		return nil
	case g.queue.inOrder(), g.event != nil && c.event == g.event, g.event == nil && c.serial <= g.serial:
		return c
	}
	return nil
}

// await works towards a goal, or sleeps while others do. It is called with the lock held.
func (s *scheduler) await(cancel context.Context, g goal) error {
	if cancel != nil && cancel.Done() == nil {
		cancel = nil
	}
	if g.queue != nil {
		defer s.startSoon(g.queue)
	}
	for !g.reached() {
		if c := g.step(cancel); c != nil {
			s.run(g.queue, c)
			continue
		}
		// A cancelled command that has begun is waited for, since it may be writing to the caller's memory.
		stopping := g.event != nil && g.event.cancel == cancel && g.event.status.Load() == khr.RUNNING
		var interrupt <-chan struct{}
		if cancel != nil && !stopping {
			if err := cancelled(cancel); err != nil {
				return err
			}
			interrupt = cancel.Done()
		}
		s.sleep(g, interrupt)
	}
	return nil
}

// sleep releases the lock until the goal is reached or interrupt is closed. Nothing else wakes the thread.
func (s *scheduler) sleep(g goal, interrupt <-chan struct{}) {
	reached := g.whenReached()
	if g.queue != nil {
		s.start(g.queue)
	}
	s.startDeferred()
	s.mu.Unlock()
	select {
	case <-reached:
	case <-interrupt:
	}
	s.mu.Lock()
	s.steps++
}

func (s *scheduler) finish(cancel context.Context, q *Queue) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.await(cancel, goal{queue: q, serial: q.serial}); err != nil {
		return err
	}
	if fault := q.fault; fault != nil {
		q.forgetFault()
		return newError(fault.Code, "an earlier command failed: %w", fault)
	}
	return nil
}

// tell returns the failure of an event that has ended, and notes that the host has heard of its cause.
// It is called with the lock held.
func (e *Event) tell() error {
	if e.failure == nil {
		return nil
	}
	if q := e.queue; q != nil && q.fault != nil && errors.Is(e.failure, q.fault) {
		q.forgetFault()
	}
	return e.failure
}
