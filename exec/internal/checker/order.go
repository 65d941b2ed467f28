package checker

import (
	"math"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/ir"
)

// Every access is stamped with the launch's one clock, which ticks whenever work-items synchronize. What a
// barrier orders is then a single number: the accesses of the group up to that instant.

type instant uint32

// tick returns the instant that ends. Should the clock run out, all that follows counts as ordered.
func (c *Checker) tick() instant {
	ended := c.now
	if c.now < math.MaxUint32 {
		c.now++
	}
	return ended
}

// space is a kind of memory that fences order separately. Images count as global.
type space uint8

const (
	global space = iota
	local
	numSpaces
)

func (s space) flag() string { return [...]string{"CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE"}[s] }

// advance moves those times to now whose spaces the flags of a fence or a barrier name.
func advance(times *[numSpaces]instant, flags uint64, now instant) {
	if flags&ir.FenceLocal != 0 {
		times[local] = now
	}
	if flags&(ir.FenceGlobal|ir.FenceImage) != 0 {
		times[global] = now
	}
}

// distance says how far apart two work-items are.
type distance uint8

const (
	sameItem distance = iota
	sameSubGroup
	sameGroup
	otherGroup
)

func (g *group) distance(localID int, other item) distance {
	switch otherID := other - g.first; {
	case otherID >= item(len(g.members)):
		return otherGroup
	case otherID == item(localID):
		return sameItem
	case otherID/ir.SubGroupSize == item(localID)/ir.SubGroupSize:
		return sameSubGroup
	}
	return sameGroup
}

// record is an access that memory remembers.
type record struct {
	site interp.Site // 0 if there is none
	item item
	at   instant
}

// viewpoint is the access in hand, from which earlier ones are judged.
type viewpoint struct {
	record
	localID int
	space   space
	// forGroup is set in an async copy, which belongs to no one work-item.
	forGroup bool
}

// follows reports whether an earlier access happens before the one in hand, in any run.
func (g *group) follows(v *viewpoint, earlier *record) bool {
	if len(g.pending) > 0 && g.isPending(earlier.at) {
		return v.forGroup && v.at == earlier.at
	}
	inGroup := earlier.item-g.first < item(len(g.members))
	switch {
	case earlier.at <= g.fenced[v.space] && (inGroup || v.space == local):
		return true
	case v.forGroup && inGroup:
		return len(g.members) == 1
	case earlier.item == v.item:
		return true
	case inGroup && earlier.at <= g.members[v.localID].fenced[v.space] && g.distance(v.localID, earlier.item) == sameSubGroup:
		return true
	}
	return len(g.observations) > 0 && g.hasSeen(v, earlier)
}

func (g *group) Release() {
	barrier := g.checkArrivals()
	g.checkCollectives()
	g.finishCopies()
	now := g.tick()
	advance(&g.fenced, barrier.stack[0].Aux, now)
	g.lastBarrier.site, g.lastBarrier.at = barrier.id, now
	g.pool(func(yield func(int) bool) {
		for localID := 0; localID < len(g.members) && yield(localID); {
			localID++
		}
	})
}

func (g *group) Fence(items interp.Items) {
	v, now := g.machine.Value(), g.tick()
	if v.Op == ir.OpLaneBarrier {
		for localID := range items.All {
			advance(&g.members[localID].fenced, v.Aux, now)
		}
		g.pool(items.All)
		return
	}
	for localID := range items.All {
		g.observation(localID).fence(g.siteOf(localID), now)
	}
}
