// Package spmd turns a kernel, written for one work-item, into a function that runs whole work-groups.
//
// The kernel is cut at its barriers into regions. The group function runs a loop over the work-items for
// one region, then goes on to the next. Within that loop the work-items are SIMD lanes: each value is
// classified as affine or varying, divergent branches are linearized, and the result is widened.
package spmd

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
	"github.com/weftcl/weft/internal/pass"
)

// Options say what the launches of a group function have in common.
type Options struct {
	LocalSize [3]int // zero if unknown, and only then may the range end inside a group
	// AnyShape says that the groups can be made to suit the lanes, along dimension 0 or 1. See Group.WantsColumns.
	AnyShape bool
	// Width, a power of two up to MaxWidth, overrides the cost model where lanes are possible at all.
	Width       int
	Target      *target.Target
	Instruments *pass.Instruments
}

// Vectors describes the vector registers of the machine that the code is for.
type Vectors struct {
	Bytes, Registers int
	// CheapMasks is set if a masked load, store or operation costs no more than a plain one.
	CheapMasks bool
}

func (vs Vectors) lanes() int { return vs.Bytes / 4 }

// MaxWidth is the most work-items that run together under a mask.
const MaxWidth = 64

// Group is a kernel as a group function; package abi says how to call it.
type Group struct {
	Func *ir.Func
	// LocalBytes is the size of the kernel's local variables, which start the arena.
	LocalBytes int64
	// Width is the most work-items that any region runs together.
	Width int
	// Granule is the number of neighbouring groups that run best in one call.
	Granule int
	// WantsColumns asks, given AnyShape, for groups that are long in dimension 1.
	WantsColumns bool
	Remarks      []Remark

	itemBytes int64
}

// Remark tells a kernel's author where speed was won or lost.
type Remark struct {
	Pos  *ir.Pos
	Text string
}

// PrivateBytes returns the size of the arena's private part.
func (g *Group) PrivateBytes(localSize [3]int) int64 {
	return g.itemBytes * paddedItems(localSize)
}

// program is the state shared by a kernel and all that it calls.
type program struct {
	vectors Vectors
	callees map[*ir.Func]*callee
	// laneStrides gives the distance between the copies of a private variable in neighbouring lanes.
	laneStrides map[*ir.Variable]int64
	// probablyDense holds the accesses whose lanes mostly follow each other. See trend.go.
	probablyDense map[*ir.Value]bool
	// probablyUniform holds varying conditions in a region's entry on which lanes mostly agree.
	probablyUniform map[*ir.Value]bool
	// streams holds the accesses that ask for the memory of later work-items. See prefetch.go.
	streams map[*ir.Value]bool
	remarks []Remark
}

func (p *program) remark(v *ir.Value, text string) {
	if r := (Remark{v.Pos, text}); len(p.remarks) < maxRemarks && !slices.Contains(p.remarks, r) {
		p.remarks = append(p.remarks, r)
	}
}

const maxRemarks = 200

// Vectorize consumes an optimized kernel, in which every barrier and query is inlined.
func Vectorize(f *ir.Func, options Options) *Group {
	p := &program{
		vectors: Vectors{options.Target.VectorBytes, options.Target.VectorRegisters, options.Target.CheapMasks}, callees: map[*ir.Func]*callee{}, laneStrides: map[*ir.Variable]int64{},
		probablyDense: map[*ir.Value]bool{}, probablyUniform: map[*ir.Value]bool{}, streams: map[*ir.Value]bool{},
	}
	for _, f := range f.CallTree() {
		fenceOrderedAccesses(f)
	}
	k := bindInputs(f, options)
	for _, f := range f.CallTree() {
		p.outlineRetryLoops(f)
	}
	strategy := p.chooseStrategy(k)
	if strategy.lanes {
		for _, f := range f.CallTree() {
			opt.Scalarize(f, nil)
		}
	}
	p.layOutPrivateMemory(k, strategy)
	if strategy.lanes {
		p.findTrends(k)
	}
	if strategy.lanes && k.hasBarriers {
		prefetchTiles(k)
	}
	regions := p.cutRegions(k)
	group := &Group{LocalBytes: k.localBytes, itemBytes: k.itemBytes, WantsColumns: k.AnyShape && k.axes[0] == 1}
	for _, r := range regions {
		p.planRegion(k, r, strategy)
		p.planPrefetching(k, r, strategy)
		group.Width = max(group.Width, r.width)
	}
	group.Func, group.Granule = p.emitGroup(k, regions)
	if len(regions) > 1 {
		opt.Promote(group.Func, nil)
	}
	for _, f := range group.Func.CallTree() {
		opt.Cleanup(f, nil)
	}
	group.Remarks = p.remarks
	return group
}
