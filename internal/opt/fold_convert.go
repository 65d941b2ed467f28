package opt

import (
	"encoding/binary"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

func (s *folder) foldConversion(v *ir.Value) *ir.Value {
	x, t := v.Args[0], v.Type
	switch v.Op {
	case ir.OpTrunc:
		return s.foldTrunc(t, x)
	case ir.OpZExt, ir.OpSExt:
		return s.foldExtension(v, x)
	case ir.OpFNarrow:
		return s.foldNarrowing(x)
	case ir.OpSIToF, ir.OpUIToF:
		if v.Op == ir.OpUIToF && s.ranges.Of(x).NonNegative() {
			return s.Emit(ir.OpSIToF, t, x)
		}
		if v.Op == ir.OpSIToF && s.isWidened(x) {
			return s.Emit(ir.OpSIToF, t, s.low32(x))
		}
		if x.Op == ir.OpZExt && x.Args[0].Type.Kind == ir.KindI32 {
			return s.Emit(ir.OpUIToF, t, x.Args[0])
		}
	case ir.OpBitcast:
		return s.foldBitcast(t, x)
	case ir.OpPtrToInt, ir.OpIntToPtr:
		switch {
		case isLiteral(x):
			return s.Const(t, x.Aux)
		case x.Op == ir.OpPtrToInt || x.Op == ir.OpIntToPtr:
			return s.Bitcast(t, x.Args[0])
		}
	}
	return nil
}

func (s *folder) foldTrunc(t ir.Type, x *ir.Value) *ir.Value {
	switch {
	case x.Op.IsExtension() || x.Op == ir.OpTrunc:
		return s.Resize(x.Op, t, x.Args[0])
	case x.Op == ir.OpAnd && x.Args[1].IsConst() && t.Wrap(^x.Args[1].Aux) == 0:
		return s.Emit(ir.OpTrunc, t, x.Args[0])
	case x.Op == ir.OpOr && t.Wrap(s.ranges.Of(x.Args[0]).Ones()) == 0:
		return s.Emit(ir.OpTrunc, t, x.Args[1])
	case x.Op == ir.OpOr && t.Wrap(s.ranges.Of(x.Args[1]).Ones()) == 0:
		return s.Emit(ir.OpTrunc, t, x.Args[0])
	case t.Kind != ir.KindI32:
		return nil
	}
	return s.pushTruncation(x)
}

// foldExtension makes the extension of a non-negative I32 signed, which is what an index is.
func (s *folder) foldExtension(v, x *ir.Value) *ir.Value {
	switch t := v.Type; {
	case x.Op == ir.OpZExt || x.Op == v.Op:
		return s.Emit(x.Op, t, x.Args[0])
	case x.Op == ir.OpTrunc && x.Args[0].Type == t:
		r := s.ranges.Of(x.Args[0])
		restoresSigned := v.Op == ir.OpSExt && r.Fits(x.Type) && t.Kind != ir.KindI64
		if restoresSigned || v.Op == ir.OpZExt && r.FitsUnsigned(x.Type) {
			return x.Args[0]
		}
	}
	if v.Op == ir.OpZExt && x.Type.Kind == ir.KindI32 && s.ranges.Of(x).NonNegative() {
		return s.Emit(ir.OpSExt, v.Type, x)
	}
	return nil
}

func hasLow32AtHand(v *ir.Value) bool {
	return v.Type.Kind == ir.KindI64 && (v.IsConst() || v.Op.IsExtension())
}

// isWidened reports whether the I64 v is the sign extension of 32 bits that cost nothing to get.
func (s *folder) isWidened(v *ir.Value) bool {
	return hasLow32AtHand(v) && s.ranges.Of(v).Fits(ir.I32)
}

// isZeroWidened reports whether the I64 v is the zero extension of 32 bits that cost nothing to get.
func (s *folder) isZeroWidened(v *ir.Value) bool {
	return hasLow32AtHand(v) && s.ranges.Of(v).FitsUnsigned(ir.I32)
}

// narrowed does an I64 operation in 32 bits, if its arguments come from there and its result, whose range is r, fits.
func (s *folder) narrowed(v *ir.Value, r analysis.Range) *ir.Value {
	x, y := v.Args[0], v.Args[1]
	if v.Type.Kind != ir.KindI64 || !x.Op.IsExtension() && !y.Op.IsExtension() {
		return nil
	}
	signed, unsigned := s.isWidened(x) && s.isWidened(y), s.isZeroWidened(x) && s.isZeroWidened(y)
	var flags ir.Flags
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		signed, unsigned, flags = signed && r.Fits(ir.I32), false, ir.NoSignedWrap
	case ir.OpShl:
		signed, unsigned, flags = signed && r.Fits(ir.I32) && keepsLowBits(v), false, ir.NoSignedWrap
	case ir.OpLShr:
		signed, unsigned = false, unsigned && y.IsConst() && y.Aux < 32
	case ir.OpUDiv, ir.OpURem, ir.OpUMin, ir.OpUMax:
		signed = false
	case ir.OpSMin, ir.OpSMax, ir.OpSRem:
		unsigned = false
	case ir.OpAnd, ir.OpOr, ir.OpXor:
	default:
		return nil
	}
	if !signed && !unsigned {
		return nil
	}
	return s.Emit(pick(signed, ir.OpSExt, ir.OpZExt), v.Type, s.EmitFlags(v.Op, flags, s.low32(x), s.low32(y)))
}

func (s *folder) foldBitcast(t ir.Type, x *ir.Value) *ir.Value {
	switch {
	case x.Type == t:
		return x
	case x.Op == ir.OpUndef:
		return s.Undef(t)
	case x.Op == ir.OpBitcast:
		return s.Bitcast(t, x.Args[0])
	case x.IsConst() && (x.Type.Lanes == t.Lanes || x.Aux == 0):
		return s.Const(t, x.Aux)
	case x.IsConst() || isLiteralVector(x):
		var bytes []byte
		for i := range x.Type.Len() {
			bytes = binary.LittleEndian.AppendUint64(bytes, laneBits(x, i))[:(i+1)*x.Type.ElemSize()]
		}
		return s.decode(t, bytes)
	}
	return nil
}

// decode returns the constant of type t that starts with the given bytes and continues with zeros.
func (s *folder) decode(t ir.Type, bytes []byte) *ir.Value {
	return s.literal(t, func(lane int) uint64 {
		var word [8]byte
		copy(word[:], bytes[min(lane*t.ElemSize(), len(bytes)):])
		return binary.LittleEndian.Uint64(word[:])
	})
}
