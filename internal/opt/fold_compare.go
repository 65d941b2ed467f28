package opt

import (
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// foldCompare leaves an ordering against a constant strict, and an equality with its constant on the right.
func (s *folder) foldCompare(v *ir.Value) *ir.Value {
	op, x, y := v.Op, v.Args[0], v.Args[1]
	switch {
	case op.In(ir.ClassFloatCompare):
		return s.foldFloatCompare(v, x, y)
	case x == y:
		return s.truth(v.Type, op == ir.OpEq || op == ir.OpSLe || op == ir.OpULe)
	case x.Type.IsPtr():
		return nil
	}
	if truth, ok := analysis.Compare(op, s.ranges.Of(x), s.ranges.Of(y)); ok {
		return s.truth(v.Type, truth)
	}
	if simpler := s.compareChoice(v, x, y); simpler != nil {
		return simpler
	}
	if s.isWidened(x) && s.isWidened(y) {
		return s.Binary(op, s.low32(x), s.low32(y))
	}
	if s.isZeroWidened(x) && s.isZeroWidened(y) {
		return s.Binary(pick(op == ir.OpSLt, ir.OpULt, pick(op == ir.OpSLe, ir.OpULe, op)), s.low32(x), s.low32(y))
	}
	if simpler := s.compareOffsets(v, x, y); simpler != nil {
		return simpler
	}
	if simpler := s.compareHighDigits(op, x, y); simpler != nil {
		return simpler
	}
	switch op {
	case ir.OpEq, ir.OpNe:
		return s.foldEquality(op, x, y)
	case ir.OpULt, ir.OpULe:
		return s.foldUnsigned(v, x, y)
	case ir.OpSLe:
		return s.strict(ir.OpSLt, x, y)
	}
	return nil
}

// compareHighDigits drops a local ID from its test against a multiple of the group's size, which makes that uniform.
func (s *folder) compareHighDigits(op ir.Op, x, y *ir.Value) *ir.Value {
	switch op {
	case ir.OpSLt, ir.OpULt:
		if low, high, room := s.splitDigits(x); low != nil && room <= s.ranges.Of(y).TrailingZeros() {
			return s.Binary(op, high, y)
		}
	case ir.OpSLe, ir.OpULe:
		if low, high, room := s.splitDigits(y); low != nil && room <= s.ranges.Of(x).TrailingZeros() {
			return s.Binary(op, x, high)
		}
	}
	return nil
}

// strict rewrites x <= y when one is a constant, which must not be the extreme that makes it always true.
func (s *folder) strict(less ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case y.IsConst():
		return s.BinaryInt(less, x, y.Int()+1)
	case x.IsConst():
		return s.Binary(less, s.ConstInt(x.Type, x.Int()-1), y)
	}
	return nil
}

func (s *folder) foldUnsigned(v, x, y *ir.Value) *ir.Value {
	orEqual, neverAbove, neverBelow := v.Op == ir.OpULe, x.IsInt(0) || y.IsInt(-1), y.IsInt(0) || x.IsInt(-1)
	switch {
	case pick(orEqual, neverAbove, neverBelow):
		return s.truth(v.Type, orEqual)
	case s.ranges.Of(x).NonNegative() && s.ranges.Of(y).NonNegative():
		return s.Binary(pick(orEqual, ir.OpSLe, ir.OpSLt), x, y)
	case orEqual:
		return s.strict(ir.OpULt, x, y)
	case x.IsInt(0):
		return s.Binary(ir.OpNe, y, x)
	case y.IsInt(1):
		return s.BinaryInt(ir.OpEq, x, 0)
	}
	return nil
}

// asChoice matches a value that is one of two constants, by a condition with as many lanes.
func asChoice(v *ir.Value) (condition *ir.Value, ifTrue, ifFalse uint64) {
	switch {
	case v.Op.IsExtension() && v.Args[0].Type.IsBool():
		return v.Args[0], ir.Eval(v.Op, v.Type, ir.Bool, 1, 0, 0), 0
	case v.Op != ir.OpSelect || v.Args[0].Type.Lanes != v.Type.Lanes:
	case v.Args[1].IsConst() && v.Args[2].IsConst():
		return v.Args[0], v.Args[1].Aux, v.Args[2].Aux
	}
	return nil, 0, 0
}

// compareChoice recovers the conditions that were turned into integers only to be compared.
func (s *folder) compareChoice(v, x, y *ir.Value) *ir.Value {
	p, x1, x0 := asChoice(x)
	q, y1, y0 := asChoice(y)
	result := func(a, b uint64) *ir.Value { return s.Const(v.Type, ir.Eval(v.Op, v.Type, x.Type, a, b, 0)) }
	sameChoices := x1 == y1 && x0 == y0 && x1 != x0
	switch {
	case p != nil && y.IsConst():
		return s.Select(p, result(x1, y.Aux), result(x0, y.Aux))
	case q != nil && x.IsConst():
		return s.Select(q, result(x.Aux, y1), result(x.Aux, y0))
	case p == nil || q == nil || !sameChoices:
	case v.Op == ir.OpNe:
		return s.Binary(ir.OpXor, p, q)
	case v.Op == ir.OpEq:
		return s.Binary(ir.OpXor, p, s.Not(q))
	}
	return nil
}

// compareOffsets decides a signed comparison of one value plus two constants.
func (s *folder) compareOffsets(v, x, y *ir.Value) *ir.Value {
	split := func(v *ir.Value) (*ir.Value, uint64) {
		if base, offset, ok := withConst(v, ir.OpAdd); ok && v.Flags&ir.NoSignedWrap != 0 {
			return base, offset.Aux
		}
		return v, 0
	}
	a, m := split(x)
	b, n := split(y)
	if a != b || v.Op == ir.OpULt || v.Op == ir.OpULe {
		return nil
	}
	return s.Const(v.Type, ir.Eval(v.Op, v.Type, x.Type, m, n, 0))
}

func (s *folder) foldEquality(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case !y.IsInt(0):
	case x.Op == ir.OpSub || x.Op == ir.OpXor:
		return s.Binary(op, x.Args[0], x.Args[1])
	case x.Op == ir.OpSRem && x.Args[1].IsConst() && isPowerOfTwo(x.Args[1].Aux):
		return s.Binary(op, s.BinaryInt(ir.OpAnd, x.Args[0], x.Args[1].Int()-1), y)
	}
	return nil
}

// opposite returns the negation of a comparison that has one.
func (s *folder) opposite(compare *ir.Value) *ir.Value {
	op := [...]ir.Op{
		ir.OpEq: ir.OpNe, ir.OpNe: ir.OpEq, ir.OpFEq: ir.OpFNe, ir.OpFNe: ir.OpFEq,
		ir.OpSLt: ir.OpSLe, ir.OpSLe: ir.OpSLt, ir.OpULt: ir.OpULe, ir.OpULe: ir.OpULt,
	}[compare.Op]
	return s.Binary(op, compare.Args[1], compare.Args[0])
}

func (s *folder) foldSelect(v *ir.Value) *ir.Value {
	condition, x, y := s.decided(v.Args[0]), v.Args[1], v.Args[2]
	switch {
	case isLiteral(condition):
		return pick(condition.Aux != 0, x, y)
	case x == y || y.Op == ir.OpUndef:
		return x
	case x.Op == ir.OpUndef:
		return y
	case isNot(condition):
		return s.Select(condition.Args[0], y, x)
	case x.Op == ir.OpSelect && x.Args[0] == condition:
		return s.Select(condition, x.Args[1], y)
	case y.Op == ir.OpSelect && y.Args[0] == condition:
		return s.Select(condition, x, y.Args[2])
	case condition.Type.Lanes != v.Type.Lanes:
		return nil
	case v.Type.IsBool():
		return s.selectTruth(condition, x, y)
	case v.Type.IsInt() && y.IsInt(0) && isWidenedTrue(x):
		return s.Emit(pick(x.IsInt(1), ir.OpZExt, ir.OpSExt), v.Type, condition)
	case v.Type.IsInt() && x.IsInt(0) && isWidenedTrue(y):
		return s.Emit(pick(y.IsInt(1), ir.OpZExt, ir.OpSExt), v.Type, s.Not(condition))
	case condition.Op.IsCompare() && !v.Type.IsPtr() && condition.Args[0].Type == v.Type:
		return s.selectByOrder(condition, x, y)
	}
	return s.selectWidened(condition, x, y)
}

func isWidenedTrue(v *ir.Value) bool { return v.IsInt(1) || v.IsInt(-1) }

func (s *folder) selectTruth(condition, x, y *ir.Value) *ir.Value {
	switch {
	case x.IsInt(1) || x == condition:
		return s.Binary(ir.OpOr, condition, y)
	case y.IsInt(0) || y == condition:
		return s.Binary(ir.OpAnd, condition, x)
	case x.IsInt(0):
		return s.Binary(ir.OpAnd, s.Not(condition), y)
	case y.IsInt(1):
		return s.Binary(ir.OpOr, s.Not(condition), x)
	}
	return nil
}

// selectWidened chooses between truth values before they are widened to integers.
func (s *folder) selectWidened(condition, x, y *ir.Value) *ir.Value {
	widened := pick(x.Op.IsExtension(), x, y)
	if !widened.Op.IsExtension() || !widened.Args[0].Type.IsBool() {
		return nil
	}
	narrow := func(v *ir.Value) *ir.Value {
		switch {
		case v.Op == widened.Op && v.Args[0].Type.IsBool():
			return v.Args[0]
		case v.IsInt(0) || v.IsInt(pick[int64](widened.Op == ir.OpZExt, 1, -1)):
			return s.Const(condition.Type, v.Aux)
		}
		return nil
	}
	if p, q := narrow(x), narrow(y); p != nil && q != nil {
		return s.Emit(widened.Op, x.Type, s.Select(condition, p, q))
	}
	return nil
}

// selectByOrder recognizes minimum, maximum and absolute value.
func (s *folder) selectByOrder(test, x, y *ir.Value) *ir.Value {
	a, b := test.Args[0], test.Args[1]
	var least, greatest ir.Op
	switch test.Op {
	case ir.OpSLt, ir.OpSLe:
		least, greatest = ir.OpSMin, ir.OpSMax
	case ir.OpULt, ir.OpULe:
		least, greatest = ir.OpUMin, ir.OpUMax
	case ir.OpFLt:
		least, greatest = ir.OpFMin, ir.OpFMax
	default:
		return s.selectWidened(test, x, y)
	}
	// A strict comparison with a constant also stands for a loose one with its neighbour.
	strict := test.Op == ir.OpSLt || test.Op == ir.OpULt
	isNeighbour := func(v, of *ir.Value, step int64) bool { return strict && of.IsConst() && v.IsInt(of.Int()+step) }
	isA := func(v *ir.Value) bool { return v == a || isNeighbour(v, a, 1) }
	isB := func(v *ir.Value) bool { return v == b || isNeighbour(v, b, -1) }
	testsNegative, testsPositive := b.IsInt(0) || b.IsInt(1), a.IsInt(0) || a.IsInt(-1)
	negates := func(v, of *ir.Value) bool { return test.Op == ir.OpSLt && isNegation(v) && v.Args[1] == of }
	switch {
	case isA(x) && isB(y):
		return s.Binary(least, x, y)
	case isB(x) && isA(y):
		return s.Binary(greatest, x, y)
	case y == a && negates(x, a) && testsNegative:
		return s.Emit(ir.OpAbs, a.Type, a)
	case x == b && negates(y, b) && testsPositive:
		return s.Emit(ir.OpAbs, b.Type, b)
	}
	return s.selectWidened(test, x, y)
}
