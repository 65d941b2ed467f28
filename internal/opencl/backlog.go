package opencl

import (
	"slices"

	"github.com/weftcl/weft/internal/khr"
)

// backlog is a queue's unfinished commands, oldest first. The scheduler's lock guards it.
type backlog struct {
	first, last *command
	serial      uint64 // of the newest command

	running  bool   // some thread is inside one of the commands
	starting bool   // a goroutine is on its way to run them
	deferred bool   // the queue is in the scheduler's list of that name
	wakeAt   uint64 // if not 0, a thread sleeps until the commands up to this serial have ended

	// fault is the failure of a kernel that the host has not heard of. Until it has, the commands that
	// are ordered after that kernel fail too, so that no result is silently wrong.
	fault *Error
}

func (b *backlog) push(c *command) {
	b.serial++
	c.serial, c.previous = b.serial, b.last
	if b.last == nil {
		b.first = c
	} else {
		b.last.next = c
	}
	b.last = c
}

func (b *backlog) remove(c *command) {
	if c.previous == nil {
		b.first = c.next
	} else {
		c.previous.next = c.next
	}
	if c.next == nil {
		b.last = c.previous
	} else {
		c.next.previous = c.previous
	}
}

// passed reports whether all commands up to a serial have ended.
func (b *backlog) passed(serial uint64) bool { return b.first == nil || b.first.serial > serial }

// ready returns the oldest command that may run now, or nil. A queue runs one command at a time, even
// out of order, since a command spreads over all cores by itself.
func (q *Queue) ready() *command {
	if q.running {
		return nil
	}
	for c := q.first; c != nil; c = c.next {
		if (c == q.first || !c.afterAll) && c.waitsEnded() {
			return c
		}
		if q.inOrder() || c.kind == khr.COMMAND_BARRIER {
			break
		}
	}
	return nil
}

// waitsEnded reports whether every event of the wait list is complete, or any has failed.
func (c *command) waitsEnded() bool {
	c.waits = slices.DeleteFunc(c.waits, func(e *Event) bool {
		if e.failure != nil {
			c.failAfter(e.failure)
		}
		return e.ended()
	})
	return len(c.waits) == 0 || c.failure != nil
}

// failAfter dooms a command that depends on one that failed.
func (c *command) failAfter(earlier *Error) {
	if c.failure == nil {
		c.failure = dependentFailure(earlier)
	}
}

// inheritFault dooms a command that is ordered after the queue's fault.
func (q *Queue) inheritFault(c *command) {
	if q.fault != nil && (q.inOrder() || c.afterAll) {
		c.failAfter(q.fault)
	}
}

// dependentFailure returns the failure of what waited for an event that failed. It names the first
// cause, however long the chain.
func dependentFailure(earlier *Error) *Error {
	if earlier.Code == khr.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST {
		return earlier
	}
	return newError(khr.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an earlier event failed: %w", earlier)
}
