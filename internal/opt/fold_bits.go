package opt

import (
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

func (s *folder) foldBitwise(v, x, y *ir.Value) *ir.Value {
	op, t := v.Op, v.Type
	switch {
	case x == y:
		return pick(op == ir.OpXor, s.Const(t, 0), x)
	case y.IsInt(0):
		return pick(op == ir.OpAnd, y, x)
	case y.IsInt(-1) && op != ir.OpXor:
		return pick(op == ir.OpAnd, x, y)
	case y.IsInt(-1) && hasOpposite(x.Op):
		return s.opposite(x)
	case isNot(x) && x.Args[0] == y, isNot(y) && y.Args[0] == x:
		return s.ConstInt(t, pick[int64](op == ir.OpAnd, 0, -1))
	case isNot(x) && isNot(y) && op != ir.OpXor:
		return s.Not(s.Binary(pick(op == ir.OpAnd, ir.OpOr, ir.OpAnd), x.Args[0], y.Args[0]))
	}
	for i := range 2 {
		if simpler := absorb(op, v.Args[i], v.Args[1-i]); simpler != nil {
			return simpler
		}
	}
	if simpler := s.foldTruths(v, x, y); simpler != nil {
		return simpler
	}
	if op != ir.OpAnd {
		if rotation := s.foldRotation(v, x, y); rotation != nil {
			return rotation
		}
	} else if y.IsConst() && t.IsInt() {
		if masked := s.foldMask(x, y); masked != nil {
			return masked
		}
	}
	return s.mergeConstants(v)
}

// hasOpposite reports whether op is a comparison whose negation is one too. That of an ordering of floats holds for a NaN.
func hasOpposite(op ir.Op) bool { return op.In(ir.ClassIntCompare) || op == ir.OpFEq || op == ir.OpFNe }

// absorb folds a bitwise operation on x and on a bitwise operation that has x as an argument.
func absorb(op ir.Op, x, y *ir.Value) *ir.Value {
	if !y.Op.In(ir.ClassBitwise) {
		return nil
	}
	switch rest := otherArg(y, x); {
	case rest == nil:
	case op == y.Op:
		return pick(op == ir.OpXor, rest, y)
	case op != ir.OpXor && y.Op != ir.OpXor:
		return x
	}
	return nil
}

// foldTruths does logic on conditions before they are widened to integers, not after.
func (s *folder) foldTruths(v, x, y *ir.Value) *ir.Value {
	if !x.Op.IsExtension() || !x.Args[0].Type.IsBool() {
		return nil
	}
	condition := x.Args[0]
	switch {
	case y.Op == x.Op && y.Args[0].Type.IsBool():
		return s.Emit(x.Op, v.Type, s.Binary(v.Op, condition, y.Args[0]))
	case v.Op == ir.OpXor && y.IsInt(pick[int64](x.Op == ir.OpZExt, 1, -1)):
		return s.Emit(x.Op, v.Type, s.Not(condition))
	case v.Op == ir.OpAnd && y.IsInt(1):
		return s.Emit(ir.OpZExt, v.Type, condition)
	}
	return nil
}

// foldMask drops a mask that clears nothing, and the parts of x that it clears entirely.
func (s *folder) foldMask(x, mask *ir.Value) *ir.Value {
	if s.ranges.Of(x).Ones()&^mask.Aux == 0 {
		return x
	}
	if x.Op == ir.OpOr || x.Op == ir.OpXor {
		for i, part := range x.Args {
			if s.ranges.Of(part).Ones()&mask.Aux == 0 {
				return s.Binary(ir.OpAnd, x.Args[1-i], mask)
			}
		}
	}
	if low, high, room := s.splitDigits(x); low != nil && lowBits(room)&^mask.Aux == 0 {
		return s.Binary(ir.OpAdd, low, s.Binary(ir.OpAnd, high, mask))
	} else if low != nil && mask.Aux&^lowBits(room) == 0 {
		return s.Binary(ir.OpAnd, low, mask)
	}
	return nil
}

// splitDigits returns the terms of a sum such as x + 8*y, where x fits in the low bits that y leaves as room.
func (s *folder) splitDigits(sum *ir.Value) (low, high *ir.Value, room int) {
	for i := 0; i < 2 && sum.Op == ir.OpAdd && !sum.Args[1].IsConst(); i++ {
		low, high = sum.Args[i], sum.Args[1-i]
		room = bits.Len64(s.ranges.Of(low).Ones())
		if room <= s.ranges.Of(high).TrailingZeros() && room < sum.Type.Bits() {
			return low, high, room
		}
	}
	return nil, nil, 0
}

// foldRotation recognizes two shifts of one value that Or, Add or Xor joins into a rotation.
func (s *folder) foldRotation(v, left, right *ir.Value) *ir.Value {
	if left.Op == ir.OpLShr {
		left, right = right, left
	}
	if left.Op != ir.OpShl || right.Op != ir.OpLShr || left.Args[0] != right.Args[0] {
		return nil
	}
	up, down, width := left.Args[1], right.Args[1], uint64(v.Type.Bits())
	completes := func(a, b *ir.Value) bool {
		subtractsB := a.Op == ir.OpSub && a.Args[1] == b
		return subtractsB && a.Args[0].IsConst() && a.Args[0].Aux%width == 0
	}
	byConstant := up.IsConst() && down.IsConst() && up.Aux+down.Aux == width
	// A variable count may be 0, and then only Or gives the value back.
	byVariable := v.Op == ir.OpOr && (completes(up, down) || completes(down, up))
	if byConstant || byVariable {
		return s.Binary(ir.OpRotL, left.Args[0], up)
	}
	return nil
}

func (s *folder) foldShift(v, x, count *ir.Value) *ir.Value {
	last := uint64(v.Type.Bits() - 1)
	if unmasked, mask, ok := withConst(count, ir.OpAnd); ok && mask.Aux&last == last {
		return s.EmitLike(v, v.Type, x, unmasked)
	}
	switch {
	case x.IsInt(0) || count.IsInt(0):
		return x
	case v.Op == ir.OpAShr && s.ranges.Of(x).NonNegative():
		return s.Binary(ir.OpLShr, x, count)
	case !count.IsConst():
		return nil
	case count.Aux > last:
		return s.EmitLike(v, v.Type, x, s.Const(v.Type, count.Aux&last))
	case x.Op == ir.OpOr && v.Op == ir.OpLShr:
		for i, part := range x.Args {
			if s.ranges.Of(part).Ones()>>count.Aux == 0 {
				return s.Binary(ir.OpLShr, x.Args[1-i], count)
			}
		}
	case x.Op == ir.OpAdd && v.Op != ir.OpShl && v.Op != ir.OpRotL:
		if low, high, room := s.splitDigits(x); low != nil && room <= int(count.Aux) {
			return s.Binary(v.Op, high, count)
		}
	case x.Op.In(ir.ClassShift) && x.Args[1].IsConst():
		return s.foldShifts(v, x, int64(count.Aux), int64(x.Args[1].Aux&last))
	}
	return nil
}

// foldShifts joins the shift v by n to the shift inner by m.
func (s *folder) foldShifts(v, inner *ir.Value, n, m int64) *ir.Value {
	x, t := inner.Args[0], v.Type
	width := int64(t.Bits())
	switch {
	case inner.Op == v.Op && (n+m < width || v.Op == ir.OpRotL):
		return s.EmitFlags(v.Op, v.Flags&inner.Flags, x, s.ConstInt(t, n+m))
	case inner.Op == v.Op && v.Op == ir.OpAShr:
		return s.BinaryInt(ir.OpAShr, x, width-1)
	case inner.Op == v.Op:
		return s.Const(t, 0)
	case n == m && v.Op == ir.OpLShr && inner.Op == ir.OpShl:
		return s.BinaryInt(ir.OpAnd, x, int64(lowBits(int(width-n))))
	case n == m && v.Op == ir.OpShl && inner.Op != ir.OpRotL:
		return s.BinaryInt(ir.OpAnd, x, -1<<n)
	}
	return nil
}
