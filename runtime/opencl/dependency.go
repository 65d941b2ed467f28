package opencl

import (
	"slices"

	"github.com/weftcl/weft/internal/khr"
)

// A dependency is an entry of a command's wait list whose event has not ended. The command owns it, and
// the event chains all of its own, so that either side can cut one in constant time. An event that ends
// visits just its dependents, and each counts down. The scheduler's lock guards all of this.
type dependency struct {
	command *command
	next    *dependency
	link    **dependency // what points to this one; nil once it is cut
}

func (d *dependency) cut() {
	if *d.link = d.next; d.next != nil {
		d.next.link = d.link
	}
	d.next, d.link = nil, nil
	d.command.blockers--
	d.command.queue.context.scheduler.steps++
}

// dependOn makes a new command wait for events, unless it is doomed or one of them has failed.
func (c *command) dependOn(events []*Event) {
	for _, e := range events {
		if e.failure != nil && c.failure == nil {
			c.failure = dependentFailure(e.failure)
		}
	}
	if c.failure != nil {
		return
	}
	c.waits = slices.Grow(c.waits, len(events)) // they must not move once they are chained
	for _, e := range events {
		if e.ended() {
			continue
		}
		c.waits = append(c.waits, dependency{command: c, next: e.dependents, link: &e.dependents})
		d := &c.waits[len(c.waits)-1]
		if e.dependents = d; d.next != nil {
			d.next.link = &d.next
		}
	}
	c.blockers = len(c.waits)
}

// doom makes a command fail in place of running. It no longer waits for its events.
func (c *command) doom(failure *Error) {
	c.queue.context.scheduler.steps++
	if c.failure != nil {
		return
	}
	c.failure = failure
	if c.blockers == 0 {
		return
	}
	for i := range c.waits {
		if d := &c.waits[i]; d.link != nil {
			d.cut()
		}
	}
	c.queue.unblock(c)
}

// releaseDependents tells the commands that wait for an event that it has ended. A failure goes only
// one step: it goes further when the doomed commands have their turn, so a chain needs no recursion.
func (s *scheduler) releaseDependents(e *Event) {
	var failure *Error
	if e.failure != nil {
		failure = dependentFailure(e.failure)
	}
	for e.dependents != nil {
		c := e.dependents.command
		if failure != nil {
			c.doom(failure)
		} else {
			e.dependents.cut()
			if c.blockers == 0 {
				c.queue.unblock(c)
			}
		}
		if c.blockers == 0 && c.queue != e.queue { // whoever ran the command looks at its own queue again
			s.start(c.queue)
		}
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
