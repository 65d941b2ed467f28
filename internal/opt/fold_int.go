package opt

import (
	"math/bits"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

const noWrap = ir.NoSignedWrap | ir.NoUnsignedWrap

func (s *folder) foldInt(v *ir.Value) *ir.Value {
	if len(v.Args) == 1 {
		if v.Op == ir.OpAbs && (v.Args[0].Op == ir.OpAbs || s.ranges.Of(v.Args[0]).NonNegative()) {
			return v.Args[0]
		}
		return nil
	}
	var simpler *ir.Value
	switch x, y := v.Args[0], v.Args[1]; v.Op {
	case ir.OpAdd:
		simpler = s.foldAdd(v, x, y)
	case ir.OpSub:
		simpler = s.foldSub(v, x, y)
	case ir.OpMul:
		simpler = s.foldMul(v, x, y)
	case ir.OpSDiv, ir.OpUDiv, ir.OpSRem, ir.OpURem:
		simpler = s.foldDivision(v, x, y)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		simpler = s.foldBitwise(v, x, y)
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpRotL:
		simpler = s.foldShift(v, x, y)
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		simpler = s.foldMinMax(v, x, y)
	}
	if simpler != nil || v.Type.IsBool() {
		return simpler
	}
	return s.foldByRanges(v)
}

// foldByRanges finds results that are constant or need only 32 bits, and marks arithmetic that cannot wrap.
func (s *folder) foldByRanges(v *ir.Value) *ir.Value {
	r := s.ranges.OfDraft(v)
	if r.Low == r.High {
		return s.ConstInt(v.Type, r.Low)
	}
	if narrow := s.narrowed(v, r); narrow != nil {
		return narrow
	}
	if v.Op.In(ir.ClassArithmetic) || v.Op == ir.OpShl {
		v.Flags |= s.provedNoWrap(v)
	}
	return nil
}

func (s *folder) provedNoWrap(v *ir.Value) ir.Flags {
	x, y := s.ranges.Of(v.Args[0]), s.ranges.Of(v.Args[1])
	exact, fits := analysis.Unwrapped(v.Op, v.Type, x, y)
	isUnsignedAlike := x.NonNegative() && y.NonNegative() && exact.NonNegative()
	switch {
	case fits && isUnsignedAlike:
		return noWrap
	case fits, s.form != vectorized && s.ranges.CountsWithoutWrapping(v, s.Block):
		return ir.NoSignedWrap
	}
	return 0
}

// mergeConstants turns op(op(x, a), b) into op(x, op(a, b)), for an associative op.
func (s *folder) mergeConstants(v *ir.Value) *ir.Value {
	inner, b, t := v.Args[0], v.Args[1], v.Type
	x, a, ok := withConst(inner, v.Op)
	if !ok || !b.IsConst() {
		return nil
	}
	flags := v.Flags & inner.Flags & noWrap
	if flags != 0 {
		if _, fits := analysis.Unwrapped(v.Op, t, s.ranges.Of(a), s.ranges.Of(b)); !fits {
			flags = 0
		}
	}
	return s.EmitFlags(v.Op, flags, x, s.Const(t, ir.Eval(v.Op, t, t, a.Aux, b.Aux, 0)))
}

func (s *folder) foldAdd(v, x, y *ir.Value) *ir.Value {
	switch {
	case y.IsInt(0):
		return x
	case isNegation(y):
		return s.EmitFlags(ir.OpSub, v.Flags&y.Flags&ir.NoSignedWrap, x, y.Args[1])
	case isNegation(x):
		return s.EmitFlags(ir.OpSub, v.Flags&x.Flags&ir.NoSignedWrap, y, x.Args[1])
	case x.Op == ir.OpSub && x.Args[1] == y:
		return x.Args[0]
	case y.Op == ir.OpSub && y.Args[1] == x:
		return y.Args[0]
	case y.IsConst() && x.Op == ir.OpSub && x.Args[0].IsConst():
		return s.Binary(ir.OpSub, s.Binary(ir.OpAdd, x.Args[0], y), x.Args[1])
	}
	if rotation := s.foldRotation(v, x, y); rotation != nil {
		return rotation
	}
	return s.mergeConstants(v)
}

func (s *folder) foldSub(v, x, y *ir.Value) *ir.Value {
	switch {
	case x == y:
		return s.Const(v.Type, 0)
	case y.IsConst() && y.Int() != v.Type.MinSigned():
		return s.EmitFlags(ir.OpAdd, v.Flags&ir.NoSignedWrap, x, s.ConstInt(v.Type, -y.Int()))
	case isNegation(y):
		return s.EmitFlags(ir.OpAdd, v.Flags&y.Flags&ir.NoSignedWrap, x, y.Args[1])
	case x.Op == ir.OpAdd && otherArg(x, y) != nil:
		return otherArg(x, y)
	case y.Op == ir.OpAdd && otherArg(y, x) != nil:
		return s.Negate(otherArg(y, x))
	case y.Op == ir.OpSub && y.Args[0] == x:
		return y.Args[1]
	case x.Op == ir.OpAdd && y.Op == ir.OpAdd && x.Args[0] == y.Args[0]:
		return s.Binary(ir.OpSub, x.Args[1], y.Args[1])
	}
	return nil
}

func isPowerOfTwo(n uint64) bool { return bits.OnesCount64(n) == 1 }

func lowBits(n int) uint64 { return 1<<n - 1 }

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

func log2(n uint64) int64 { return int64(bits.Len64(n) - 1) }

func (s *folder) foldMul(v, x, y *ir.Value) *ir.Value {
	switch {
	case !y.IsConst():
		return nil
	case y.IsInt(0):
		return y
	case y.IsInt(-1):
		return s.Negate(x)
	case isPowerOfTwo(y.Aux) && y.Int() > 0:
		return s.EmitFlags(ir.OpShl, v.Flags, x, s.ConstInt(v.Type, log2(y.Aux)))
	}
	return s.mergeConstants(v)
}

func (s *folder) foldDivision(v, x, y *ir.Value) *ir.Value {
	signed, quotient := v.Op == ir.OpSDiv || v.Op == ir.OpSRem, v.Op == ir.OpSDiv || v.Op == ir.OpUDiv
	dividend, divisor := s.ranges.Of(x), s.ranges.Of(y)
	switch {
	case y.IsInt(0) || y.IsInt(1):
		return pick(quotient, x, s.Const(v.Type, 0))
	case dividend.NonNegative() && dividend.High < divisor.Low:
		return pick(quotient, s.Const(v.Type, 0), x)
	case signed && dividend.NonNegative() && divisor.NonNegative():
		return s.Binary(pick(quotient, ir.OpUDiv, ir.OpURem), x, y)
	case signed || !y.IsConst() || !isPowerOfTwo(y.Aux):
		return nil
	case quotient:
		return s.BinaryInt(ir.OpLShr, x, log2(y.Aux))
	}
	return s.BinaryInt(ir.OpAnd, x, int64(y.Aux-1))
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func (s *folder) foldMinMax(v, x, y *ir.Value) *ir.Value {
	a, b := s.ranges.Of(x), s.ranges.Of(y)
	wantsLess, signed := v.Op == ir.OpSMin || v.Op == ir.OpUMin, v.Op == ir.OpSMin || v.Op == ir.OpSMax
	switch ordered := signed || a.NonNegative() && b.NonNegative(); {
	case x == y, ordered && a.High <= b.Low:
		return pick(wantsLess, x, y)
	case ordered && b.High <= a.Low, !signed && y.IsInt(0):
		return pick(wantsLess, y, x)
	}
	return s.mergeConstants(v)
}
