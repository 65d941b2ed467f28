package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Bound says that work-items from some position on do nothing in a region, which therefore need not
// visit them (index-set splitting). In a tree reduction that is most of them:
//
//	if (lid < stride) tile[lid] += tile[lid + stride];      only the first `stride` work-items run
type Bound struct {
	Limit     *ir.Value // a formula over the region's parameters
	Inclusive bool      // the work-item at the limit has work too
	Signed    bool
}

// findBound looks for a first branch that compares the position with a limit, and guards every effect.
func (r *regionPlanner) findBound() *Bound {
	b := r.f.Entry()
	for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
		b = b.Succs[0]
	}
	// Where work-items can return early, those past the limit may be the ones that say how to go on.
	if len(b.Succs) != 2 || r.source.TracksAlive && len(r.source.Exports) > 0 {
		return nil
	}
	position := r.k.Input(r.f, kernel.Position)
	for side, guarded := range b.Succs {
		if found := boundFrom(b.Terminator().Args[0], side == 0, position); found != nil && r.actsOnlyUnder(guarded) {
			return found
		}
	}
	return nil
}

// boundFrom returns the bound that follows if the condition has the given truth.
func boundFrom(condition *ir.Value, truth bool, position *ir.Value) *Bound {
	op := condition.Op
	allHold, noneHolds := op == ir.OpAnd && truth, op == ir.OpOr && !truth
	if allHold || noneHolds {
		if found := boundFrom(condition.Args[0], truth, position); found != nil {
			return found
		}
		return boundFrom(condition.Args[1], truth, position)
	}
	if !op.IsCompare() || !condition.Args[0].Type.IsInt() {
		return nil
	}
	x, limit := condition.Args[0], condition.Args[1]
	found := &Bound{Inclusive: op != ir.OpSLt && op != ir.OpULt, Signed: op == ir.OpSLt || op == ir.OpSLe}
	switch {
	case op == ir.OpEq || op == ir.OpNe:
		if truth != (op == ir.OpEq) {
			return nil
		}
	case !truth:
		x, limit, found.Inclusive = limit, x, !found.Inclusive
	}
	if x.Op.IsExtension() {
		x = x.Args[0]
	}
	isInput := func(v *ir.Value) bool { return v.Block == nil && v != position }
	if x != position || !isFormula(limit, maxFormulaDepth, isInput) {
		return nil
	}
	found.Limit = limit
	return found
}

// actsOnlyUnder reports whether all that a work-item does for itself lies in the blocks below guarded.
func (r *regionPlanner) actsOnlyUnder(guarded *ir.Block) bool {
	f, cells := r.k.Analyses(r.f), r.f.Params[len(r.f.Params)-len(r.source.Exports):]
	return len(guarded.Preds) == 1 && !ir.Any(f.Values, func(v *ir.Value) bool {
		isConvergent := v.Op.Is(ir.Lockstep) && !v.Op.Is(ir.Pure)
		isExport := v.Op == ir.OpStore && slices.Contains(cells, v.Args[0])
		acts := isConvergent || f.EffectsOf(v).Has(analysis.SideEffects) && !isExport
		return acts && !f.Dominators().Dominates(guarded, v.Block)
	})
}
