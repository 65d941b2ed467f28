package shape

import "github.com/weftcl/weft/internal/ir"

// deriveInSubGroup returns the shape of a Lockstep operation. Much is uniform where the lanes are one sub-group.
func (a *Analysis) deriveInSubGroup(v *ir.Value) Shape {
	switch {
	case a.Width != ir.SubGroupSize:
	case v.Op == ir.OpLane:
		return Consecutive
	case v.Op == ir.OpBallot,
		v.Op == ir.OpExchange && a.Arg(v, 1).IsUniform(),
		v.Op == ir.OpCombine && ir.Combination(v.Aux).Span() == ir.SubGroupSize:
		return Uniform
	}
	return Varying
}

// LaneConstants holds a value for each place in a sub-group.
type LaneConstants [ir.SubGroupSize]uint64

const maxLaneFormulaDepth = 6

// ConstantInLanes evaluates a formula over constants and the work-item's place in its sub-group.
func ConstantInLanes(v *ir.Value) (LaneConstants, bool) {
	return constantInLanes(v, maxLaneFormulaDepth)
}

func constantInLanes(v *ir.Value, depth int) (result LaneConstants, ok bool) {
	var args [3]LaneConstants
	if v.Op != ir.OpLane && !v.IsConst() {
		if depth == 0 || !v.Op.Is(ir.Lanewise) {
			return result, false
		}
		for i, arg := range v.Args {
			args[i], ok = constantInLanes(arg, depth-1)
			if !ok {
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
	_, ok := ConstantInLanes(v)
	return ok
}
