package enqueue

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/weftcl/weft/internal/clock"
	"github.com/weftcl/weft/internal/feature"
)

// Kernel is a block that was enqueued.
type Kernel struct {
	Child                 int // in ir.Module.Children
	Dims                  int
	Offset, Global, Local [3]uint64
	LocalSizes            []uint64
	Captured              []byte
}

type command struct {
	kernel *Kernel // nil for a marker
	words  uint64
	waits  int
	status int32 // negative if it waited for an event that failed
	// scope is the event that cannot complete before this command: its own, or else that of its nearest
	// ancestor that has one, or nil. So a chain of kernels with no events takes no more memory as it grows.
	scope    *event
	hasEvent bool
}

type event struct {
	id               uint64
	isUser, released bool
	status           int32  // negative if it failed
	pending          int    // the commands and events in its scope that have not ended; 1 for a user event until it is set
	outer            *event // the scope that it is in
	waiters          []*command

	start, end time.Duration
	profile    uint64 // the address for the times, or 0
}

// Schedule orders the descendants of one launch.
type Schedule struct {
	// DropTimes keeps the schedule from writing the times that kernels ask for. DroppedTimes says that some did.
	DropTimes, DroppedTimes bool

	log     words
	events  []*event // by ID; nil if not in use
	ready   []*command
	queued  uint64 // the words of the commands that have not begun
	failure error
}

// NewSchedule begins a log of LogSize bytes, whatever it holds.
func NewSchedule(log []byte, settings Settings) *Schedule {
	settings.writeHeader(log)
	return &Schedule{log: log}
}

// Run is called when the launch's own kernel has ended. It passes every descendant to run, which must give
// it the same log, and stops at the first error.
func (s *Schedule) Run(run func(*Kernel) error) error {
	if err := s.collect(nil); err != nil {
		return err
	}
	for len(s.ready) > 0 {
		if err := s.perform(s.next(), run); err != nil {
			return err
		}
	}
	if s.failure == nil && s.queued > 0 {
		return Error{errors.New("an enqueued command waits for an event that can never complete")}
	}
	return s.failure
}

// Error is a misuse of events, or the failure that a kernel gave to a user event.
type Error struct{ error }

// next takes the oldest command, as a GPU would. When the queue fills up it takes the newest, which
// finishes the branches of a tree before it starts others.
func (s *Schedule) next() (c *command) {
	if last := len(s.ready) - 1; s.queued > commandWords/4 {
		c, s.ready = s.ready[last], s.ready[:last]
	} else {
		c, s.ready = s.ready[0], s.ready[1:]
	}
	s.queued -= c.words
	return c
}

func (s *Schedule) perform(c *command, run func(*Kernel) error) error {
	if c.hasEvent {
		c.scope.start = clock.Now()
	}
	if c.status < 0 {
		s.failure = Error{fmt.Errorf("an enqueued command did not run, as a user event was given status %d", c.status)}
	} else if c.kernel != nil {
		s.log.set(queued, s.queued)
		if err := run(c.kernel); err != nil {
			return err
		}
	}
	if c.hasEvent {
		c.scope.end = clock.Now()
	}
	if err := s.collect(c.scope); err != nil {
		return err
	}
	s.finish(c.scope, c.status)
	return nil
}

// finish notes that one thing in a scope has ended, and completes the events that this leaves with nothing.
func (s *Schedule) finish(e *event, status int32) {
	for ; e != nil; e = e.outer {
		e.status = min(e.status, status)
		e.pending--
		if e.pending > 0 {
			return
		}
		s.complete(e)
		status = e.status
	}
}

func (s *Schedule) complete(e *event) {
	if entry := s.log.event(e.id); !e.isUser {
		entry.set(eventEnd, uint64(max(e.end-e.start, 1)))
		entry.set(eventComplete, uint64(max(clock.Now()-e.start, 1)))
		entry.set(eventState, entry.get(eventState)|1<<32)
		if e.profile != 0 {
			copy(wordsAt(e.profile, 2), entry)
		}
	}
	for _, c := range e.waiters {
		c.status = min(c.status, e.status)
		c.waits--
		if c.waits == 0 {
			s.ready = append(s.ready, c)
		}
	}
	e.waiters = nil
	s.recycle(e)
}

// recycle gives an event's ID back to kernels, if none can name the event and no command will complete it.
func (s *Schedule) recycle(e *event) {
	if e.released && (e.pending == 0 || e.isUser) {
		height := s.log.get(eventsRecycled) + 1
		s.log.set(eventsRecycled, height)
		s.log.event(height).set(eventRecycled, e.id)
		s.events[e.id] = nil
	}
}

// collect reads and empties the log of a kernel that has ended.
func (s *Schedule) collect(scope *event) error {
	log := s.log
	if log.get(used) > recordWords {
		return Error{errors.New("too many calls on events are made in one launch")}
	}
	taken, recycled := log.get(eventsTaken), log.get(eventsRecycled)
	reused := min(taken, recycled)
	log.set(eventsRecycled, recycled-reused)
	log.set(eventsUsed, min(log.get(eventsUsed)+taken-reused, feature.MaxDeviceEvents))
	s.events = append(s.events, make([]*event, int(log.get(eventsUsed))+1-len(s.events))...)
	records := log[firstRecord*word:][:log.get(used)*word]
	log.set(eventsTaken, 0)
	log.set(used, 0)
	for len(records) > 0 {
		head, id := records.next(), records.next()
		if err := s.replay(byte(head), id, records.take(head>>32), scope); err != nil {
			return Error{err}
		}
	}
	return nil
}

var errReleased = errors.New("an event is used after its last release")

func (s *Schedule) replay(kind byte, id uint64, operands words, scope *event) error {
	switch e := s.events[id]; {
	case kind == recordKernel || kind == recordMarker:
		return s.add(kind, id, operands, scope)
	case kind == recordUserEvent:
		s.events[id] = &event{id: id, isUser: true, pending: 1}
	case e == nil:
		return errReleased
	case kind == recordRelease:
		e.released = true
		s.recycle(e)
	case kind == recordProfile && s.DropTimes:
		s.DroppedTimes = true
	case kind == recordProfile:
		e.profile = operands.next()
	case kind == recordStatus && e.isUser && e.pending > 0:
		s.finish(e, int32(operands.next()))
	default:
		return errors.New("set_user_event_status is given a command's event, or one whose status is set")
	}
	return nil
}

func (s *Schedule) add(kind byte, id uint64, operands words, scope *event) error {
	c := &command{words: uint64(len(operands))/word + 2, scope: scope, hasEvent: id != 0}
	s.queued += c.words
	for range operands.next() {
		switch e := s.events[operands.next()]; {
		case e == nil:
			return errReleased
		case e.pending > 0:
			c.waits++
			e.waiters = append(e.waiters, c)
		default:
			c.status = min(c.status, e.status)
		}
	}
	if scope != nil {
		scope.pending++
	}
	if c.hasEvent {
		c.scope = &event{id: id, pending: 1, outer: scope}
		s.events[id] = c.scope
	}
	if kind == recordKernel {
		c.kernel = readKernel(operands)
	}
	if c.waits == 0 {
		s.ready = append(s.ready, c)
	}
	return nil
}

func readKernel(operands words) *Kernel {
	k := &Kernel{Child: int(operands.next()), Dims: int(operands.next())}
	for d := range k.Dims {
		k.Offset[d], k.Global[d], k.Local[d] = operands.next(), operands.next(), operands.next()
	}
	for range operands.next() {
		k.LocalSizes = append(k.LocalSizes, operands.next())
	}
	k.Captured = bytes.Clone(operands)
	return k
}
