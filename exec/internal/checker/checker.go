// Package checker finds the bugs of a launch by observing the interpreter.
//
// The interpreter says when an access is invalid or a value undefined. What needs a model of OpenCL is
// here: who may touch what (access.go, image.go), which accesses are ordered (order.go, atomic.go) and
// which therefore race (race.go), and what work-items must do together (divergence.go, async.go).
//
// A race is found from that order, not from the one in which work-items happen to run.
package checker

import (
	"math/bits"
	"slices"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

// Checker watches one launch, all of whose machines run on one goroutine.
type Checker struct {
	session *inspect.Session
	kernel  *ir.Func
	header  *abi.Header
	stride  item // between the first work-items of two groups

	reports  []*report
	reported map[cause]*report
	sites    []*site // by interp.Site

	now   instant
	pages pageTable // of global memory
	atomics
}

// New returns the checker of a launch.
func New(session *inspect.Session, kernel *ir.Func, header *abi.Header) *Checker {
	size := header.LocalSize
	return &Checker{
		session: session, kernel: kernel, header: header, stride: item(size[0] * size[1] * size[2]),
		reported: map[cause]*report{}, now: 1, pages: pageTable{}, atomics: atomics{mayRetry: mayRetry(kernel)},
	}
}

// Finish hands the session what the launch did wrong, in the order in which it did so.
func (c *Checker) Finish() {
	c.deliver(func(r *report) bool { return r.excuse == nil || !r.excuse.retried })
}

// Pulse hands over what is certain so far, since a faulty kernel may never end.
func (c *Checker) Pulse() { c.deliver(func(r *report) bool { return r.excuse == nil }) }

func (c *Checker) deliver(isCertain func(*report) bool) {
	var findings inspect.Findings
	for _, r := range c.reports {
		if r.Count > 0 && isCertain(r) {
			findings.Add(r.Finding)
			r.Count = 0
		}
	}
	c.session.Add(findings.List...)
}

// item numbers the work-items of a launch, group by group.
type item uint32

// group observes one machine, and so one work-group at a time.
type group struct {
	*Checker
	machine *interp.Machine
	first   item
	members []member  // by linear local ID
	objects []*object // by interp.ObjectID

	// fenced says, by space, up to when a barrier has ordered the group's accesses.
	fenced      [numSpaces]instant
	lastBarrier struct {
		site interp.Site
		at   instant
	}
	observations []observation // by linear local ID; empty until the group's first atomic or fence
	histories    []history     // likewise, in a kernel that may retry an update
	copies
}

// member is a work-item of the running group.
type member struct {
	stop interp.Site // the barrier at which it waits, or its return
	// fenced says up to when a sub-group barrier has ordered it after its sub-group.
	fenced      [numSpaces]instant
	collectives int     // how many copies and waits it has called since the last barrier
	copy        instant // of the async copy that it called last
}

// Observe returns the observer for one of the launch's machines.
func (c *Checker) Observe(m *interp.Machine) interp.Observer { return &group{Checker: c, machine: m} }

func (g *group) Start() {
	index, items := g.machine.Group()
	g.first, g.members = item(index)*g.stride, zeroed(g.members, items)
	g.fenced = [numSpaces]instant{local: g.tick()} // what earlier groups did to this local memory is history
	g.lastBarrier.at, g.observations, g.copies = 0, g.observations[:0], copies{}
	if g.mayRetry {
		g.histories = zeroed(g.histories, items)
	}
}

func (g *group) End() {
	g.checkCollectives()
	g.checkCopiesEnded()
}

func (g *group) BuiltIn(items interp.Items) {
	call := g.machine.Value()
	callee, role := call.Callee(), roleOf(call.Callee())
	if role == noRole || g.siteOf(items.First+bits.TrailingZeros64(items.Mask)).builtInCall() != call {
		return
	}
	switch role {
	case readsImage, writesImage:
		g.checkImageCall(callee, items)
	case copiesAsync:
		g.startCopy(callee, items)
	case waitsForCopies:
		g.awaitCopies(items)
	case needsSubGroup:
		g.checkSubGroup(items)
	}
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// at returns an entry of a table that grows on demand.
func at[T any](table *[]T, i int) *T {
	if missing := i + 1 - len(*table); missing > 0 {
		*table = append(*table, make([]T, missing)...)
	}
	return &(*table)[i]
}
