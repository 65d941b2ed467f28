package checker

import (
	"fmt"
	"slices"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

// The library copies at once, and has no use for events. The checker gives them values, and treats a copy
// as running until the barrier that waits for it opens.

// copies is the state of a group's async copies.
type copies struct {
	collectives []collective // since the last barrier
	pending     []pendingCopy
	events      uint64 // the last that was handed out
}

// collective is a call that all work-items of a group must make alike, as the first of them made it.
type collective struct {
	site    *site
	localID int
	args    []uint64
	event   uint64
	at      instant
}

type pendingCopy struct {
	collective
	awaited bool
}

// isPending reports whether an instant is that of a copy, which has one to itself, and that may still run.
func (g *group) isPending(at instant) bool {
	for i := range g.pending {
		if g.pending[i].at == at {
			return true
		}
	}
	return false
}

// join returns the group's call that corresponds to a work-item's, and whether it is the first to make it.
func (g *group) join(localID int, args []uint64) (call *collective, isFirst bool) {
	s, m := g.siteOf(localID), &g.members[localID]
	m.collectives++
	if m.collectives > len(g.collectives) {
		g.collectives = append(g.collectives, collective{site: s, localID: localID, args: slices.Clone(args)})
		return &g.collectives[len(g.collectives)-1], true
	}
	call = &g.collectives[m.collectives-1]
	if call.site == s && slices.Equal(call.args, args) {
		return call, false
	}
	if r := g.report(cause{kind: inspect.AsyncCopy, site: s.id, other: call.site.id}, localID); r != nil {
		r.Message = fmt.Sprintf("the work-items of the group give this %s different arguments", s.builtIn())
		r.Related = &inspect.Related{Message: "this one disagrees", Place: g.place(call.site.id, g.item(call.localID))}
		if call.site != s {
			r.Message = fmt.Sprintf("this %s is not called by all work-items of the group in the same order", s.builtIn())
			r.Related.Message = "another makes this call instead"
		}
	}
	return call, false
}

func (g *group) startCopy(callee *ir.Func, items interp.Items) {
	args := make([]uint64, len(callee.Params))
	event := len(args) - 1
	for localID := range items.All {
		for i := range args {
			if bits, defined := g.machine.Param(localID, i, 0); defined {
				args[i] = bits
			} else {
				args[i] = 0
			}
		}
		call, isFirst := g.join(localID, args)
		if isFirst {
			call.event = args[event]
			if call.event == 0 {
				g.events++
				call.event = g.events
			}
			g.tick()
			call.at = g.tick()
			g.pending = append(g.pending, pendingCopy{collective: *call})
		}
		g.members[localID].copy = call.at
		g.machine.SetParam(localID, event, call.event)
	}
}

func (g *group) awaitCopies(items interp.Items) {
	for localID := range items.All {
		count, _ := g.machine.Param(localID, 0, 0)
		list, _ := g.machine.Param(localID, 1, 0)
		var events []uint64
		for event := range slices.Chunk(g.machine.Peek(localID, list, int64(int32(count))*eventSize), eventSize) {
			events = append(events, abi.Decode(event, eventSize))
		}
		if _, isFirst := g.join(localID, events); !isFirst {
			continue
		}
		for i := range g.pending {
			g.pending[i].awaited = g.pending[i].awaited || slices.Contains(events, g.pending[i].event)
		}
		if len(events) == int(int32(count)) && !slices.ContainsFunc(events, func(e uint64) bool { return e == 0 || e > g.events }) {
			continue
		}
		if r := g.report(cause{kind: inspect.AsyncCopy, site: g.siteOf(localID).id}, localID); r != nil {
			r.Message = "wait_group_events waits for an event that no async copy has returned"
		}
	}
}

const eventSize = 8

// checkCollectives runs when no work-item can go on, by which time all must have made the same calls.
func (g *group) checkCollectives() {
	if len(g.collectives) == 0 {
		return
	}
	if absent := slices.IndexFunc(g.members, func(m member) bool { return m.collectives < len(g.collectives) }); absent >= 0 {
		call := g.collectives[g.members[absent].collectives]
		// A wait that some miss is a barrier that they miss.
		if roleOf(call.site.stack[0].Callee()) == copiesAsync {
			g.reportMissedCopy(call, absent)
		}
	}
	g.collectives = g.collectives[:0]
	for i := range g.members {
		g.members[i].collectives = 0
	}
}

func (g *group) reportMissedCopy(call collective, absent int) {
	stop := g.members[absent].stop
	if r := g.report(cause{kind: inspect.AsyncCopy, site: call.site.id, other: stop}, call.localID); r != nil {
		r.Message = fmt.Sprintf("this %s is not called by all work-items of the group", call.site.builtIn())
		r.Related = &inspect.Related{Message: "another has come here without it", Place: g.place(stop, g.item(absent))}
	}
}

func (g *group) finishCopies() {
	g.pending = slices.DeleteFunc(g.pending, func(c pendingCopy) bool { return c.awaited })
}

func (g *group) checkCopiesEnded() {
	for _, c := range g.pending {
		if r := g.report(cause{kind: inspect.AsyncCopy, site: c.site.id}, c.localID); r != nil {
			r.Message = fmt.Sprintf("the group ends without waiting for this %s", c.site.builtIn())
			r.Hint = "pass its event to wait_group_events"
		}
	}
}
