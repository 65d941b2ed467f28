package spmd

import (
	"fmt"

	"github.com/weftcl/weft/internal/ir"
)

// A kernel with sub-group operations has no choice of strategy: its work-items are lanes in order of linear
// local ID, and a region that has such an operation runs whole sub-groups at a time.

func isLockstep(v *ir.Value) bool { return v.Op.Is(ir.Lockstep) }

// isConvergent reports whether it matters to v which other work-items run it.
func isConvergent(v *ir.Value) bool { return isLockstep(v) && !v.Op.Is(ir.Pure) }

func (k *kernel) rowsAreWholeSubGroups() bool {
	return k.knowsLocalSize() && k.LocalSize[0]%ir.SubGroupSize == 0
}

// walkInOrder returns the walk whose positions are the linear local IDs.
func (k *kernel) walkInOrder() walk {
	if product(k.LocalSize[1:]) == 1 {
		return walkRows
	}
	return walkFlat
}

func (p *program) lockstepStrategy(k *kernel) strategy {
	s := strategy{lanes: true, maxWidth: MaxWidth}
	for _, f := range k.CallTree() {
		f.Converge()
	}
	mayWait, signals := false, p.findSignals(k.Func)
	for _, f := range k.CallTree() {
		s.hasPrivateMemory = s.hasPrivateMemory || containsValue(f, isAlloca)
		mayWait = mayWait || p.mayWaitForOthers(newFlow(f), signals)
	}
	switch {
	case mayWait: // one sub-group may still hold a lock against another
		s.maxWidth, k.Width = ir.SubGroupSize, ir.SubGroupSize
	case k.Width > 0:
		k.Width = max(k.Width, ir.SubGroupSize)
		s.maxWidth = k.Width
	case s.hasPrivateMemory:
		s.maxWidth = max(p.widthForPrivateMemory(k), ir.SubGroupSize)
	}
	return s
}

func (p *program) planLockstep(k *kernel, r *region, s strategy) {
	r.Converge()
	r.flow = newFlow(r.Func)
	r.loops, r.bound = len(r.flow.loops.Loops) > 0, p.findBound(k, r)
	if p.planLanes(k, r, s); r.width != ir.SubGroupSize && k.Width == 0 {
		one := p.analyze(r.flow, ir.SubGroupSize, k.paramShapes(r.Func, consecutive), p.guessCandidates(r.flow))
		switch {
		case r.wide == nil:
			r.width = ir.SubGroupSize
		case r.width < ir.SubGroupSize || r.wide.steersWorseThan(one):
			r.width, r.wide = ir.SubGroupSize, one
		}
	}
	p.remarks = append(p.remarks, Remark{regionPos(r), fmt.Sprintf("%d work-items run as SIMD lanes, in sub-groups of %d", r.width, ir.SubGroupSize)})
}

// steersWorseThan reports whether an address or a condition is varying that is not in the other analysis.
func (a *analysis) steersWorseThan(other *analysis) bool {
	return containsValue(a.f, func(v *ir.Value) bool {
		return (v.Op == ir.OpLoad || v.Op == ir.OpStore || v.Op == ir.OpBranch) &&
			a.argShape(v, 0).isVarying() && !other.argShape(v, 0).isVarying()
	})
}

// subGroupShape returns the shape of a Lockstep operation. Much is uniform where the lanes are one sub-group.
func (a *analysis) subGroupShape(v *ir.Value) shape {
	switch {
	case a.width != ir.SubGroupSize:
	case v.Op == ir.OpLane:
		return consecutive
	case v.Op == ir.OpBallot,
		v.Op == ir.OpExchange && a.argShape(v, 1).isUniform(),
		v.Op == ir.OpCombine && ir.Combination(v.Aux).Span() == ir.SubGroupSize:
		return uniform
	}
	return varying
}

// laneConstants holds a value for each place in a sub-group.
type laneConstants [ir.SubGroupSize]uint64

const maxLaneFormulaDepth = 6

// constantInLanes evaluates a formula over constants and the work-item's place in its sub-group.
func constantInLanes(v *ir.Value, depth int) (result laneConstants, ok bool) {
	var args [3]laneConstants
	if v.Op != ir.OpLane && !v.IsConst() {
		if depth == 0 || !v.Op.Is(ir.Lanewise) {
			return result, false
		}
		for i, arg := range v.Args {
			if args[i], ok = constantInLanes(arg, depth-1); !ok {
				return result, false
			}
		}
	}
	for lane := range result {
		switch v.Op {
		case ir.OpLane:
			result[lane] = uint64(lane)
		case ir.OpConst:
			result[lane] = v.Aux
		default:
			result[lane] = ir.Eval(v.Op, v.Type, v.Args[0].Type, args[0][lane], args[1][lane], args[2][lane])
		}
	}
	return result, true
}

// isSameInEverySubGroup reports whether a guess about v would fail for every sub-group if it failed for one.
func isSameInEverySubGroup(v *ir.Value) bool {
	_, ok := constantInLanes(v, maxLaneFormulaDepth)
	return ok
}
