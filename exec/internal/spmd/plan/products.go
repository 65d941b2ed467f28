package plan

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// sumsSmallComponents reports whether a loop adds up the bytes or halves of explicit vectors, or their products. The back
// end makes dot products of those, at a fraction of the cost that the model sees, but only where vectors are split.
func (m model) sumsSmallComponents() bool {
	hasTerm := func(v *ir.Value) bool {
		return v.Op == ir.OpAdd && v.Type.Kind == ir.KindI32 && slices.ContainsFunc(v.Args, isSmallComponent)
	}
	return ir.Any(m.shapes.Func.Values, func(v *ir.Value) bool {
		return hasTerm(v) && slices.ContainsFunc(v.Args, hasTerm) && m.shapes.Loops.Of(v.Block) != nil
	})
}

// isSmallComponent reports whether v comes, by a little arithmetic, from a component of a vector of small integers.
func isSmallComponent(v *ir.Value) bool {
	const depth = 4
	var within func(v *ir.Value, depth int, picked bool) bool
	within = func(v *ir.Value, depth int, picked bool) bool {
		isSmallVector := v.Type.IsVector() && v.Type.IsInt() && v.Type.Bits() < 32
		isArithmetic := v.Op == ir.OpMul || v.Op == ir.OpAbs || v.Op == ir.OpSub
		switch {
		case isSmallVector && picked:
			return true
		case v.Op == ir.OpExtract, v.Op == ir.OpShuffle:
			picked = true
		case !v.Op.IsExtension() && !v.Op.In(ir.ClassLaneMove) && !isArithmetic:
			return false
		}
		return depth > 0 && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return within(arg, depth-1, picked) })
	}
	return within(v, depth, false)
}
