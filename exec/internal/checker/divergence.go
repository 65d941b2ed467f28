package checker

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

func (g *group) Stop(items interp.Items) {
	for localID := range items.All {
		g.members[localID].stop = g.machine.Site(localID)
	}
}

// checkArrivals returns the barrier at which the first waiting work-item stands. All must be there, by way
// of the same calls.
func (g *group) checkArrivals() *site {
	waits := func(m member) bool { return g.site(m.stop).stack[0].Op == ir.OpBarrier }
	waiter := slices.IndexFunc(g.members, waits)
	barrier := g.site(g.members[waiter].stop)
	absent := slices.IndexFunc(g.members, func(m member) bool { return m.stop != barrier.id })
	if absent < 0 {
		return barrier
	}
	elsewhere := g.members[absent]
	r := g.report(cause{kind: inspect.BarrierDivergence, site: barrier.id, other: elsewhere.stop}, waiter)
	if r == nil {
		return barrier
	}
	arrived := 0
	for _, m := range g.members {
		if m.stop == barrier.id {
			arrived++
		}
	}
	name := cmp.Or(barrier.builtIn(), "barrier")
	r.Message = fmt.Sprintf("this %s is reached by only %d of the %d work-items of the group", name, arrived, len(g.members))
	r.Related = &inspect.Related{Message: "another waits here instead", Place: g.place(elsewhere.stop, g.item(absent))}
	switch {
	case !waits(elsewhere):
		r.Related.Message = "another has left the kernel here"
		r.Hint = "all work-items of a group must reach it, or none; put the condition around the work instead"
	case slices.Equal(r.Stack, r.Related.Stack):
		r.Message = fmt.Sprintf("the work-items of the group give this %s different flags", name)
		r.Related.Message = "this one disagrees"
	}
	return barrier
}

// checkSubGroup looks at a call that a whole sub-group must make. A warp is then one sub-group.
func (g *group) checkSubGroup(items interp.Items) {
	arrived, size := bits.OnesCount64(items.Mask), min(len(g.members)-items.First, ir.SubGroupSize)
	if arrived >= size {
		return
	}
	localID := items.First + bits.TrailingZeros64(items.Mask)
	s := g.siteOf(localID)
	if r := g.report(cause{kind: inspect.BarrierDivergence, site: s.id}, localID); r != nil {
		r.Message = fmt.Sprintf("this %s is reached by only %d of the %d work-items of the sub-group", s.builtIn(), arrived, size)
		r.Hint = "only the sub_group_non_uniform_ functions, ballots and shuffles allow that"
	}
}
