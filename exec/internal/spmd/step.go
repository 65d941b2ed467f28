package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// farStride is a distance between accesses that hardware prefetchers do not follow.
const farStride = 1024

// loopStep is what an iteration of a loop adds to a value, as a sum of terms. It takes no heed of wrapping, so
// it may only guide what changes no result.
type loopStep []term

// term is a constant times some values that the loop does not change.
type term struct {
	factor     int64
	invariants []*ir.Value
}

func (s loopStep) scaled(factor int64, invariants ...*ir.Value) loopStep {
	product := make(loopStep, len(s))
	for i, t := range s {
		product[i] = term{t.factor * factor, slices.Concat(t.invariants, invariants)}
	}
	return product
}

func (s loopStep) times(invariant *ir.Value) loopStep {
	if invariant.IsConst() {
		return s.scaled(invariant.Int())
	}
	return s.scaled(1, invariant)
}

// isFar takes a step that is not constant, such as the length of a row, to be far.
func (s loopStep) isFar() bool {
	var sum int64
	for _, t := range s {
		if sum += t.factor; len(t.invariants) > 0 {
			return true
		}
	}
	return max(sum, -sum) >= farStride
}

// emit computes the step as an I64, from what stands for each invariant.
func (s loopStep) emit(b *ir.Builder, form func(*ir.Value) *ir.Value) *ir.Value {
	sum := b.ConstInt(ir.I64, 0)
	for _, t := range s {
		product := b.ConstInt(ir.I64, t.factor)
		for _, x := range t.invariants {
			product = b.Binary(ir.OpMul, b.Convert(ir.OpSExt, ir.I64, form(x)), product)
		}
		sum = b.Binary(ir.OpAdd, sum, product)
	}
	return sum
}

// stepOf returns the step of an integer or a pointer, if that is plain to see.
func (fl *flow) stepOf(v *ir.Value, loop *ir.Loop, depth int) (s loopStep, known bool) {
	isOutside := func(x *ir.Value) bool { return !fl.loops.Contains(loop, x.Block) }
	// Nothing is hoisted out of a loop that holds a barrier.
	isInvariant := func(x *ir.Value) bool { return isFormula(x, maxFormulaDepth, isOutside) }
	arg := func(i int) (loopStep, bool) { return fl.stepOf(v.Args[i], loop, depth-1) }
	switch {
	case isInvariant(v):
		return nil, true
	case depth == 0:
	case v.Op == ir.OpPhi && v.Block == loop.Header:
		if next := v.Args[v.Block.PredIndex(loop.Latches[0])]; addendScale(next) != 0 && next.Args[0] == v && isOutside(next.Args[1]) {
			return loopStep{{factor: addendScale(next)}}.times(next.Args[1]), true
		}
	case addendScale(v) != 0:
		x, xKnown := arg(0)
		y, yKnown := arg(1)
		return slices.Concat(x, y.scaled(addendScale(v))), xKnown && yKnown
	case v.Op == ir.OpMul && isInvariant(v.Args[0]):
		s, known = arg(1)
		return s.times(v.Args[0]), known
	case v.Op == ir.OpMul && isInvariant(v.Args[1]):
		s, known = arg(0)
		return s.times(v.Args[1]), known
	case v.Op == ir.OpShl && v.Args[1].IsConst():
		s, known = arg(0)
		return s.scaled(1 << v.Args[1].Aux), known
	case (v.Op == ir.OpLShr || v.Op == ir.OpAShr) && v.Args[1].IsConst():
		s, known = arg(0)
		for i := range s {
			known = known && s[i].factor>>v.Args[1].Aux<<v.Args[1].Aux == s[i].factor
			s[i].factor >>= v.Args[1].Aux
		}
		return s, known
	case v.Op == ir.OpSExt || v.Op == ir.OpZExt || v.Op == ir.OpTrunc:
		return arg(0)
	}
	return nil, false
}

// addendScale returns how many times a sum holds its second argument, or 0 if v is no sum.
func addendScale(v *ir.Value) int64 {
	switch v.Op {
	case ir.OpAdd:
		return 1
	case ir.OpSub:
		return -1
	case ir.OpPtrAdd:
		return int64(v.Aux)
	}
	return 0
}

// splitOffset takes off an integer or a pointer the constant addends whose magnitude is below a limit.
func splitOffset(v *ir.Value, limit int64) (base *ir.Value, offset int64) {
	for addendScale(v) != 0 && v.Args[1].IsConst() && max(v.Args[1].Int(), -v.Args[1].Int()) < limit {
		v, offset = v.Args[0], offset+v.Args[1].Int()*addendScale(v)
	}
	return v, offset
}

// farStep returns the step of an address that strides far in a loop, or else nil.
func (fl *flow) farStep(pointer *ir.Value, loop *ir.Loop) loopStep {
	if s, known := fl.stepOf(pointer, loop, maxFormulaDepth+2); known && s.isFar() {
		return s
	}
	return nil
}
