package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// bound says that work-items from some position on do nothing in a region, which therefore need not
// visit them (index-set splitting). In a tree reduction that is most of them.
type bound struct {
	limit     *ir.Value // a formula over the region's parameters
	inclusive bool      // the work-item at the limit has work too
	signed    bool
}

// findBound looks for a first branch that compares the position with a limit, and guards every effect.
func (p *program) findBound(k *kernel, r *region) *bound {
	b := r.Entry()
	for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
		b = b.Succs[0]
	}
	// Where work-items can return early, those past the limit may be the ones that say how to go on.
	if len(b.Succs) != 2 || r.tracksAlive && len(r.exports) > 0 {
		return nil
	}
	position := r.Params[k.numArgs+int(inputPosition)]
	for side, guarded := range b.Succs {
		if found := boundFrom(b.Terminator().Args[0], side == 0, position); found != nil && p.actsOnlyUnder(r, guarded) {
			return found
		}
	}
	return nil
}

// boundFrom returns the bound that follows if the condition has the given truth.
func boundFrom(condition *ir.Value, truth bool, position *ir.Value) *bound {
	op := condition.Op
	if op == ir.OpAnd && truth || op == ir.OpOr && !truth {
		if found := boundFrom(condition.Args[0], truth, position); found != nil {
			return found
		}
		return boundFrom(condition.Args[1], truth, position)
	}
	if !op.IsCompare() || !condition.Args[0].Type.IsInt() {
		return nil
	}
	x, limit := condition.Args[0], condition.Args[1]
	found := &bound{inclusive: op != ir.OpSLt && op != ir.OpULt, signed: op == ir.OpSLt || op == ir.OpSLe}
	switch {
	case op == ir.OpEq || op == ir.OpNe:
		if truth != (op == ir.OpEq) {
			return nil
		}
	case !truth:
		x, limit, found.inclusive = limit, x, !found.inclusive
	}
	if x.Op == ir.OpSExt || x.Op == ir.OpZExt {
		x = x.Args[0]
	}
	isInput := func(v *ir.Value) bool { return v.Block == nil && v != position }
	if found.limit = limit; x != position || !isFormula(limit, maxFormulaDepth, isInput) {
		return nil
	}
	return found
}

// actsOnlyUnder reports whether all that a work-item does for itself lies in the blocks below guarded.
func (p *program) actsOnlyUnder(r *region, guarded *ir.Block) bool {
	cells := r.Params[len(r.Params)-len(r.exports):]
	return len(guarded.Preds) == 1 && !containsValue(r.Func, func(v *ir.Value) bool {
		if !p.hasSideEffects(v) && !isConvergent(v) || v.Op == ir.OpStore && slices.Contains(cells, v.Args[0]) {
			return false
		}
		b := v.Block
		for b != nil && b != guarded {
			b = r.flow.parent[b.ID]
		}
		return b == nil
	})
}

// shorten returns where a row may stop. One work-item always runs, to hand on the shared values.
func (l *itemLoop) shorten(end *ir.Value) *ir.Value {
	b := l.region.bound
	if b == nil {
		return end
	}
	limit := evaluate(l.Builder, b.limit, l.counterpart)
	if b.signed {
		limit = l.BinaryInt(ir.OpSMax, limit, 0)
	}
	limit = l.Resize(ir.OpZExt, ir.I32, l.Binary(ir.OpUMin, limit, l.Convert(ir.OpSExt, limit.Type, end)))
	if b.inclusive {
		return l.Binary(ir.OpSMin, l.BinaryInt(ir.OpAdd, limit, 1), end)
	}
	return l.BinaryInt(ir.OpSMax, limit, 1)
}

// counterpart returns what a parameter or a constant of the region is in the group function, or else nil.
func (l *itemLoop) counterpart(v *ir.Value) *ir.Value {
	switch {
	case v.Op == ir.OpParam:
		return l.args[v.Aux]
	case v.Block == nil:
		return l.Import(v)
	}
	return nil
}
