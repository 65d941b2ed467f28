// Package spmd turns a kernel, written for one work-item, into a function that runs whole work-groups.
//
// The kernel is cut at its barriers into regions. The group function runs a loop over the work-items for
// one region, then goes on to the next. Within that loop the work-items are SIMD lanes. Each of these packages
// imports only those before it:
//
//	rule      names the heuristics
//	shape     finds how values vary over lanes, and the masks of blocks
//	kernel    holds what the passes share
//	regions   cuts the kernel at its barriers
//	plan      makes every choice, and changes nothing
//	widen     emits one function for many work-items
//	rewrite   prepares the code of one work-item as the plan says
//	group     emits the loops around the regions
package spmd

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

// Launch is what the launches of a group function have in common.
type Launch = kernel.Launch

// Arena describes the memory that a group function needs of its worker.
type Arena = kernel.Arena

// Options say for what a group function is made, and how.
type Options struct {
	Launch Launch
	Target *target.Target
	// Plan, unless nil, takes the place of the cost model. It is followed as far as the kernel allows.
	Plan        *plan.Plan
	Instruments *pass.Instruments
}

// Group is a kernel as a group function; package abi says how to call it.
type Group struct {
	Func *ir.Func
	Plan plan.Plan // that was carried out
	// Rivals are the texts of the plans that may be faster.
	Rivals []string
	Arena  Arena
	// Width is the most work-items that any region runs together.
	Width int
	// Granule is the number of neighbouring groups that run best in one call.
	Granule int
	// WantsColumns asks, given AnyShape, for groups that are long in dimension 1.
	WantsColumns bool
	// WantsRows, unless 0, asks likewise for groups of so many rows. They need not divide the range.
	WantsRows int
	// IgnoresFew is set if the function would be the same for few work-items as for many.
	IgnoresFew bool
	Remarks    []kernel.Remark
}

// Vectorize consumes an optimized kernel, in which every barrier and query is inlined.
func Vectorize(f *ir.Func, options Options) *Group {
	k := kernel.New(f, options.Launch, options.Target, options.Instruments)
	c := &compilation{k: k, planner: plan.NewPlanner(k, options.Plan)}
	c.plan = &c.planner.Plan
	for _, p := range passes {
		c.run(p)
	}
	group := &Group{
		Func: c.group, Plan: *c.plan, Granule: c.granule, Remarks: k.Remarks,
		Rivals: c.planner.Rivals(), Arena: k.Arena, WantsColumns: k.AnyShape && k.Transposed, IgnoresFew: !c.planner.AskedIfFew,
	}
	for _, r := range group.Plan.Regions {
		group.Width = max(group.Width, r.Width)
	}
	if c.planner.MayShapeGroups() {
		group.WantsRows = group.Plan.Regions[0].Rows
	}
	return group
}
