package regions

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// A region holds a copy of every block that it reaches, so n barriers that may each be skipped make
// n*n/2 copies. Where the whole group is sure to be together again, cutSharedTails ends the regions there.
// Where it is not, as after an early return, the regions that overlap most become one. That starts with a
// search for the barrier at which the group stopped:
//
//	if (p) { barrier(); A }          switch (nextEntry) { case 0: goto a; case 1: goto b; }
//	if (q) { barrier(); B }    =>    a: A; if (q) { nextEntry = 1; return; } goto c;
//	C                                b: B;
//	                                 c: C

// nextEntry is the shared value that says from which of its barriers a merged region starts.
var nextEntry = &ir.Value{Type: ir.I32}

func (r *Region) isMerged() bool { return len(r.starts) > 1 }

// assignRegions gives each barrier its region, and returns them all after that of the kernel's start.
func (c *cut) assignRegions() []*Region {
	regions := []*Region{{Number: 1, starts: []*barrier{{resume: c.source.Entry()}}}}
	overlaps := c.findOverlaps()
	var merged *Region
	for _, stop := range c.barriers {
		r := merged
		if r == nil || !overlaps[stop.resume.ID] {
			r = &Region{Number: len(regions) + 1}
			regions = append(regions, r)
		}
		if overlaps[stop.resume.ID] {
			merged = r
		}
		stop.region, stop.entry, r.starts = r, len(r.starts), append(r.starts, stop)
	}
	if merged != nil {
		c.reuseCells()
	}
	return regions
}

// reuseCells gives one cell to shared values that cross no barrier together. A merged region imports the cells
// of all its barriers each time it runs.
func (c *cut) reuseCells() {
	var values []*ir.Value
	crossed := map[*ir.Value][]*barrier{}
	shared := c.setOf(func(v *ir.Value) bool { return c.shared[v] })
	for _, stop := range c.barriers {
		for _, v := range c.crossing(stop, shared) {
			if crossed[v] == nil {
				values = append(values, v)
			}
			crossed[v] = append(crossed[v], stop)
		}
	}
	type booking struct {
		owner *ir.Value
		stop  *barrier
	}
	owners, booked := map[ir.Type][]*ir.Value{}, map[booking]bool{}
	c.cellOwners = map[*ir.Value]*ir.Value{}
	for _, v := range values {
		free := slices.IndexFunc(owners[v.Type], func(owner *ir.Value) bool {
			return !slices.ContainsFunc(crossed[v], func(stop *barrier) bool { return booked[booking{owner, stop}] })
		})
		if free < 0 {
			owners[v.Type] = append(owners[v.Type], v)
		} else {
			c.cellOwners[v] = owners[v.Type][free]
		}
		for _, stop := range crossed[v] {
			booked[booking{c.cellOwner(v), stop}] = true
		}
	}
}

func (c *cut) cellOwner(v *ir.Value) *ir.Value { return cmp.Or(c.cellOwners[v], v) }

// findOverlaps marks, by ID, the blocks that lead without a barrier to one that too many regions reach.
// It marks none while the copies are affordable, since separate regions each get their own width and bound.
func (c *cut) findOverlaps() []bool {
	overlaps := make([]bool, c.source.NumBlocks())
	if c.copiesAreAffordable() {
		return overlaps
	}
	copies := make([]int, c.source.NumBlocks())
	var work []*ir.Block
	c.walkRegions(func(b *ir.Block) bool {
		copies[b.ID]++
		if copies[b.ID] == maxCopies+1 {
			work = append(work, b)
		}
		return copies[b.ID] <= maxCopies
	})
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if !overlaps[b.ID] && c.resumes[b] == nil {
			work = append(work, b.Preds...)
		}
		overlaps[b.ID] = true
	}
	return overlaps
}

func (c *cut) copiesAreAffordable() bool {
	budget := maxCopies*c.source.Size() + Large
	c.walkRegions(func(b *ir.Block) bool {
		budget -= len(b.Values)
		return budget >= 0
	})
	return budget >= 0
}

// walkRegions visits, for each barrier in turn, the blocks from there to the next barriers. It does not go
// on from a block for which visit returns false.
func (c *cut) walkRegions(visit func(*ir.Block) bool) {
	seenFrom := make([]*barrier, c.source.NumBlocks())
	for _, stop := range c.barriers {
		for work := []*ir.Block{stop.resume}; len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if seenFrom[b.ID] == stop || b != stop.resume && c.resumes[b] != nil {
				continue
			}
			seenFrom[b.ID] = stop
			if visit(b) {
				work = append(work, b.Succs...)
			}
		}
	}
}

// instance is a copy of a block in a region. A merged region may start at many places in a loop, which would make
// that irreducible. So it has one copy of the loop for the rest of the first iteration, and one for all others.
type instance struct {
	*ir.Block
	entered *ir.Loop // the outermost loop around it that was entered through its header
}

// follow returns the instance to which an edge leads.
func (x *extractor) follow(from instance, to *ir.Block) instance {
	if x.nest == nil {
		return instance{Block: to}
	}
	if from.entered != nil && from.entered.Contains(to) {
		return instance{to, from.entered}
	}
	if loop := x.nest.HeadedBy(to); loop != nil {
		return instance{to, loop}
	}
	return instance{Block: to}
}

// resumeAt restores the state of the one of some barriers at which the group stopped, which it finds by halving.
// It returns an edge for each.
func (x *extractor) resumeAt(starts []*barrier) []ir.Edge {
	if len(starts) == 1 {
		x.restore(starts[0])
		return []ir.Edge{{From: x.out.Block, To: starts[0].resume}}
	}
	half := len(starts) / 2
	later := x.out.AddBlock()
	x.out.LeaveUnless(x.out.BinaryInt(ir.OpSLt, x.importOf(nextEntry), int64(starts[half].entry)), later)
	entries := x.resumeAt(starts[:half])
	x.out.Block = later
	return append(entries, x.resumeAt(starts[half:])...)
}
