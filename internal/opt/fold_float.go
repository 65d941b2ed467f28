package opt

import (
	"math"

	"github.com/weftcl/weft/internal/ir"
)

// isFloat reports whether v is the constant x, telling the two zeros apart.
func isFloat(v *ir.Value, x float64) bool { return v.IsConst() && v.Aux == v.Type.FloatBits(x) }

// isFromInt reports whether v is converted from an integer, and so is whole, and neither NaN nor -0.
func isFromInt(v *ir.Value) bool { return v.Op == ir.OpSIToF || v.Op == ir.OpUIToF }

// addsNothing reports whether adding the constant y changes no result, as only -0 does.
func addsNothing(y *ir.Value) bool { return y.IsConst() && y.Aux == y.Type.SignBit() }

func (s *folder) foldFloat(v *ir.Value) *ir.Value {
	x := v.Args[0]
	switch v.Op {
	case ir.OpFAdd, ir.OpFSub:
		return s.foldFloatSum(v, x, v.Args[1])
	case ir.OpFMul:
		return s.foldFloatProduct(v, x, v.Args[1])
	case ir.OpFDiv:
		return s.foldFloatQuotient(v, x, v.Args[1])
	case ir.OpFMA:
		return s.foldFMA(x, v.Args[1], v.Args[2])
	case ir.OpFMin, ir.OpFMax:
		if x == v.Args[1] {
			return x
		}
	case ir.OpFNeg:
		if x.Op == ir.OpFNeg {
			return x.Args[0]
		}
	case ir.OpFAbs:
		if x.Op == ir.OpFNeg || x.Op == ir.OpFAbs {
			return s.EmitLike(v, v.Type, x.Args[0])
		}
	case ir.OpFloor, ir.OpCeil, ir.OpRoundToZero, ir.OpRoundToEven:
		if x.Op.In(ir.ClassRounding) || isFromInt(x) {
			return x
		}
	}
	return nil
}

func (s *folder) foldFloatSum(v, x, y *ir.Value) *ir.Value {
	adds := v.Op == ir.OpFAdd
	keepsSignOfZero := !adds || isFromInt(x) // -0 + 0 is 0
	switch {
	case adds && addsNothing(y), isFloat(y, 0) && keepsSignOfZero:
		return x
	case y.Op == ir.OpFNeg:
		return s.Binary(pick(adds, ir.OpFSub, ir.OpFAdd), x, y.Args[0])
	case adds && x.Op == ir.OpFNeg:
		return s.Binary(ir.OpFSub, y, x.Args[0])
	}
	return nil
}

func (s *folder) foldFloatProduct(v, x, y *ir.Value) *ir.Value {
	switch {
	case isFloat(y, 1):
		return x
	case isFloat(y, -1):
		return s.Emit(ir.OpFNeg, v.Type, x)
	case x.Op == ir.OpFNeg && (y.Op == ir.OpFNeg || y.IsConst()):
		return s.EmitLike(v, v.Type, x.Args[0], s.Emit(ir.OpFNeg, v.Type, y))
	}
	return nil
}

// foldFloatQuotient multiplies by the reciprocal of a constant, if that is exact.
func (s *folder) foldFloatQuotient(v, x, y *ir.Value) *ir.Value {
	reciprocal, ok := y.Reciprocal()
	if fraction, _ := math.Frexp(y.Type.Float(y.Aux)); ok && math.Abs(fraction) == 0.5 {
		return s.Binary(ir.OpFMul, x, s.ConstFloat(v.Type, reciprocal))
	}
	return nil
}

func (s *folder) foldFMA(x, y, z *ir.Value) *ir.Value {
	switch {
	case isFloat(y, 1) || isFloat(y, -1):
		return s.Binary(ir.OpFAdd, s.Binary(ir.OpFMul, x, y), z)
	case addsNothing(z):
		return s.Binary(ir.OpFMul, x, y)
	}
	return nil
}

func (s *folder) foldFloatCompare(v, x, y *ir.Value) *ir.Value {
	if a, b := s.asSingle(x), s.asSingle(y); a != nil && b != nil {
		return s.Binary(v.Op, a, b)
	}
	if x == y && (v.Op == ir.OpFLt || isFromInt(x)) {
		return s.truth(v.Type, v.Op == ir.OpFEq || v.Op == ir.OpFLe)
	}
	return nil
}

// asSingle returns the F32 that equals the F64 v, if there is one at hand.
func (s *folder) asSingle(v *ir.Value) *ir.Value {
	switch x := math.Float64frombits(v.Aux); {
	case v.Op == ir.OpFExt:
		return v.Args[0]
	case v.IsConst() && v.Type.Kind == ir.KindF64 && float64(float32(x)) == x:
		return s.ConstFloat(ir.F32.Like(v.Type), x)
	}
	return nil
}

// foldNarrowing does in single precision what a double literal made double. A double has over twice the digits,
// so one operation rounded twice gives the same result as if rounded once.
func (s *folder) foldNarrowing(x *ir.Value) *ir.Value {
	switch x.Op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv:
		if a, b := s.asSingle(x.Args[0]), s.asSingle(x.Args[1]); a != nil && b != nil {
			return s.EmitLike(x, a.Type, a, b)
		}
	case ir.OpSqrt, ir.OpFNeg, ir.OpFAbs:
		if a := s.asSingle(x.Args[0]); a != nil {
			return s.EmitLike(x, a.Type, a)
		}
	}
	return s.asSingle(x)
}
