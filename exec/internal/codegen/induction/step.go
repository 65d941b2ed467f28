package induction

import "github.com/weftcl/weft/internal/ir"

// step is what an integer gains in each iteration: factor, times the signed invariant symbol if there is one.
type step struct {
	factor int64
	symbol *ir.Value
}

// isSmall reports whether the step is the same number in 32 and in 64 bits.
func (s step) isSmall() bool { return s.symbol == nil && s.factor == int64(int32(s.factor)) }

// times returns the step of a product with an invariant.
func (s step) times(v *ir.Value) (step, bool) {
	if v.IsConst() {
		return step{s.factor * v.Int(), s.symbol}, true
	}
	return step{s.factor, v}, s.symbol == nil
}

// maxDepth bounds the expressions that are followed, and so the code that is repeated before the loop.
const maxDepth = 5

func (r *reducer) isInvariant(v *ir.Value) bool { return !r.nest.Contains(r.loop, v.Block) }

func neverWraps(v *ir.Value) bool { return v.Type == ir.I64 || v.Flags&ir.NoSignedWrap != 0 }

// stepOf finds the step of v. It is exact if it also holds for v extended to 64 bits.
func (r *reducer) stepOf(v *ir.Value, depth int) (s step, exact, ok bool) {
	switch {
	case r.isInvariant(v):
		return step{}, true, true
	case v.Op == ir.OpPhi && v.Block == r.loop.Header:
		next := v.Args[r.back]
		if next.Op != ir.OpAdd {
			break
		}
		for i, arg := range next.Args {
			if arg == v && r.isInvariant(next.Args[1-i]) {
				s, ok = step{factor: 1}.times(next.Args[1-i])
				return s, neverWraps(next), ok
			}
		}
	case depth == 0:
	case v.Op == ir.OpSExt && v.Args[0].Type == ir.I32:
		s, exact, ok = r.stepOf(v.Args[0], depth-1)
		return s, true, exact && ok
	case v.Op == ir.OpTrunc:
		s, _, ok = r.stepOf(v.Args[0], depth-1)
		return s, false, ok
	case v.Op == ir.OpAdd || v.Op == ir.OpSub || v.Op == ir.OpMul || v.Op == ir.OpShl && v.Args[1].IsConst():
		x, xExact, xOK := r.stepOf(v.Args[0], depth-1)
		if y, yExact, yOK := r.stepOf(v.Args[1], depth-1); xOK && yOK {
			s, ok = r.combine(v, x, y)
			return s, xExact && yExact && neverWraps(v), ok
		}
	}
	return step{}, false, false
}

func (r *reducer) combine(v *ir.Value, x, y step) (step, bool) {
	switch {
	case v.Op == ir.OpShl:
		return step{x.factor << shiftCount(v), x.symbol}, true
	case v.Op == ir.OpMul && r.isInvariant(v.Args[1]):
		return x.times(v.Args[1])
	case v.Op == ir.OpMul && r.isInvariant(v.Args[0]):
		return y.times(v.Args[0])
	case v.Op == ir.OpMul:
		return step{}, false
	case v.Op == ir.OpSub:
		y.factor = -y.factor
	}
	if x.factor == 0 {
		return y, true
	}
	return step{x.factor + y.factor, x.symbol}, y.factor == 0 || x.symbol == y.symbol
}

func shiftCount(shift *ir.Value) uint64 { return shift.Args[1].Aux % uint64(shift.Type.Bits()) }

// start computes what v, which has a step, is in the first iteration. Computing it wide keeps it right
// even if that iteration skips the access, and so may overflow.
func (r *reducer) start(v *ir.Value, wide bool) *ir.Value {
	switch {
	case r.isInvariant(v) && wide && v.IsConst():
		return r.ConstInt(ir.I64, v.Int())
	case r.isInvariant(v) && wide:
		return r.Convert(ir.OpSExt, ir.I64, v)
	case r.isInvariant(v):
		return v
	case v.Op == ir.OpPhi:
		return r.start(v.Args[1-r.back], wide)
	case v.Op == ir.OpSExt:
		return r.start(v.Args[0], true)
	case v.Op == ir.OpTrunc:
		return r.Emit(ir.OpTrunc, v.Type, r.start(v.Args[0], true))
	case v.Op == ir.OpShl:
		return r.BinaryInt(ir.OpShl, r.start(v.Args[0], wide), int64(shiftCount(v)))
	}
	x, y := r.start(v.Args[0], wide), r.start(v.Args[1], wide)
	switch {
	case x.IsConst() && y.IsConst():
		return r.Const(x.Type, ir.Eval(v.Op, x.Type, x.Type, x.Aux, y.Aux, 0))
	case x.IsInt(0) && v.Op == ir.OpAdd, y.IsInt(0) && v.Op == ir.OpMul:
		return y
	case x.IsInt(0) && v.Op == ir.OpMul, y.IsInt(0):
		return x
	}
	return r.Binary(v.Op, x, y)
}
