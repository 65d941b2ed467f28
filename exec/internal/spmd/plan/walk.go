package plan

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// ChooseWalk is the first step. It takes the kernel with its queries.
func (p *Planner) ChooseWalk() {
	var wanted kernel.Walk
	if p.given != nil {
		wanted = p.given.Walk
	}
	p.mayBundle = p.HasSmallGroups()
	if wanted == kernel.WalkBundles || wanted == 0 && p.mayBundle && p.prefersBundles() {
		p.Bundle, wanted = p.findBundle(), 0
		p.mayBundle = p.Bundle != nil
	}
	if p.Bundle != nil {
		p.Plan.Walk = kernel.WalkBundles
	} else {
		p.Plan.Walk = p.legalWalk(cmp.Or(wanted, p.bestWalk()))
	}
}

// bestWalk looks for rows that are long enough to fill the lanes.
func (p *Planner) bestWalk() kernel.Walk {
	k := p.k
	row, rows, independent := k.LocalSize[0], k.NumRows(), p.groupsMayMingle()
	short, isColumn := row > 0 && row < BaseWidth, row == 1 && rows >= BaseWidth
	hasShortRows, fillsLanesAcross := short && rows > 1, independent && (short || !p.asksForItsGroup())
	switch {
	case hasShortRows && (!independent || isColumn) && k.Rules.Has(rule.WalkFlat):
		return kernel.WalkFlat
	case fillsLanesAcross && k.Rules.Has(rule.WalkAcross):
		return kernel.WalkAcross
	}
	return kernel.WalkRows
}

func (p *Planner) legalWalk(wanted kernel.Walk) kernel.Walk {
	k := p.k
	rowsAreWholeSubGroups := k.KnowsLocalSize() && k.LocalSize[0]%ir.SubGroupSize == 0
	needsLinearOrder := k.Lockstep && !rowsAreWholeSubGroups
	switch {
	case needsLinearOrder && k.NumRows() == 1:
		return kernel.WalkRows
	case needsLinearOrder:
		return kernel.WalkFlat
	case wanted == kernel.WalkAcross && !p.mayWalkAcross():
		return kernel.WalkRows
	}
	return wanted
}

// mayWalkAcross also asks that a work-item can still be told its group.
func (p *Planner) mayWalkAcross() bool {
	return p.groupsMayMingle() && (p.k.KnowsLocalSize() || !p.asksForItsGroup())
}

// groupsMayMingle reports whether the work-items of a group share nothing that others must not see.
func (p *Planner) groupsMayMingle() bool {
	isLocal := func(arg ir.Arg) bool { return arg.Kind == ir.ArgLocal }
	return !p.k.Has(p.k.Func, analysis.WaitsAtBarrier|analysis.UsesLocalVariable) && !slices.ContainsFunc(p.k.Func.Kernel.Args, isLocal)
}

// asksForItsGroup reports whether the kernel can tell where its group ends in dimension 0.
func (p *Planner) asksForItsGroup() bool {
	return ir.Any(p.k.Func.Values, func(v *ir.Value) bool {
		isID, isOwnSize := v.Op == ir.OpLocalID || v.Op == ir.OpGroupID, v.Op == ir.OpLocalSize && !p.k.KnowsLocalSize()
		return (isID || isOwnSize) && v.Aux == 0
	})
}

// fitToRows halves a width, down to least, until it leaves few work-items of a row to the general body.
func (p *Planner) fitToRows(t kernel.Traversal, width, least int) int {
	if t.Walk == kernel.WalkAcross || !p.k.Rules.Has(rule.FitRows) {
		return width
	}
	row := cmp.Or(t.RowLength(), 2*BaseWidth)
	for width > least && row%width > row/4 {
		width /= 2
	}
	return width
}
