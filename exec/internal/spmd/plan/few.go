package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
)

// hasFewItems reports whether the launch has too few work-items to fill the lanes. It is asked last, and only where the
// answer changes the plan, since launches of any size share a plan that never asked.
func (p *Planner) hasFewItems() bool {
	p.AskedIfFew = true
	return p.k.Few
}

// isForCPU reports whether the launch seems to expect that each work-item has a core to itself.
func (p *Planner) isForCPU() bool { return p.k.GroupSize() == 1 || p.hasFewItems() }

// leavesLanesEmpty reports whether there are few work-items, and they may each run for long.
func (p *Planner) leavesLanesEmpty() bool {
	hasLongLoop := func(f *ir.Func) bool {
		known := p.k.Analyses(f)
		return slices.ContainsFunc(known.Loops().Loops, func(loop *ir.Loop) bool { return mayBeLong(known, loop) })
	}
	mayBeFew := p.k.GroupSize() < BaseWidth && p.k.Rules.Has(rule.FewItems)
	return mayBeFew && slices.ContainsFunc(p.k.Func.CallTree(), hasLongLoop) && p.hasFewItems()
}
