// Package regions cuts a kernel at its barriers, so that each piece can run for all work-items before the next.
//
//	x = in[id]                    region 1:  x = in[id]; saved[id] = x; tile[id] = x
//	tile[id] = x
//	barrier               =>
//	out[id] = x + tile[0]         region 2:  x = saved[id]; out[id] = x + tile[0]
//
// A region is all that can be reached from one barrier without passing another, so barriers may stand in any control
// flow. A value that is live across a barrier is kept once if the whole group shares it, is computed again if it is a
// short formula, and otherwise takes a slot for each work-item in the arena.
package regions

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// Region is the code of one work-item from the kernel's start, or from a barrier, to the next barriers.
// It takes the kernel's parameters, then its imports, then pointers to the cells for its exports.
type Region struct {
	Func   *ir.Func // its position is where it starts
	Number int      // from 1
	// Imports and Exports name shared values of the kernel, each of which the group keeps in a cell.
	Imports, Exports []*ir.Value
	Successors       []*Region
	// MayFinish is set if the group may be done after this region.
	MayFinish bool
	// TracksAlive is set if work-items that return must be told from those that wait at a barrier.
	TracksAlive bool

	starts []*barrier // several if it is merged
}

// Next is the export in which a region that has a choice leaves the Number of its successor.
var Next = &ir.Value{Type: ir.I32}

// HasChoice reports whether only running the region shows where the group goes on.
func (r *Region) HasChoice() bool {
	return len(r.Successors) > 1 || r.MayFinish && len(r.Successors) > 0
}

// Large is the number of values past which a region is dear to copy.
const Large = 2500

// Cut consumes a normalized kernel and returns its regions, normalized too. The group starts with the first.
func Cut(k *kernel.Kernel) []*Region {
	if !k.HasBarriers {
		return []*Region{{Func: k.Func, Number: 1, MayFinish: true}}
	}
	c := findBarriers(k)
	regions := c.assignRegions()
	copier := ir.NewCopier(nil, k.Func, 1)
	for _, r := range regions {
		c.extract(r, copier)
		opt.Promote(r.Func, k.Instruments) // for its removal of the state that the region does not use
		if len(k.Program.Likely) > 0 {
			r.hoistIndexBits(k.Program.Likely)
		}
		k.Normalize(r.Func, k.Has(r.Func, analysis.NeedsLockstep))
	}
	return regions
}
