package expand

import (
	"math"

	"github.com/weftcl/weft/internal/ir"
)

// arithmetic returns the expansion of a lanewise operation, or nil if it needs none.
func (e *expander) arithmetic(v *ir.Value) *ir.Value {
	if t := v.Args[0].Type; t.IsInt() && t.Bits() < 32 {
		return e.promote(v)
	}
	switch v.Op {
	case ir.OpSDiv, ir.OpUDiv, ir.OpSRem, ir.OpURem:
		return e.divide(v)
	case ir.OpFToUI:
		return e.floatToUnsigned(v.Type, v.Args[0])
	}
	if e.native(v) {
		return nil
	}
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch v.Op {
	case ir.OpSMin:
		return e.choose(e.binary(ir.OpSLt, x, y), x, y)
	case ir.OpSMax:
		return e.choose(e.binary(ir.OpSLt, x, y), y, x)
	case ir.OpUMin:
		return e.choose(e.binary(ir.OpULt, x, y), x, y)
	case ir.OpUMax:
		return e.choose(e.binary(ir.OpULt, x, y), y, x)
	case ir.OpAbs:
		return e.choose(e.binaryInt(ir.OpSLt, x, 0), e.negate(x), x)
	case ir.OpRotL:
		return e.binary(ir.OpOr, e.binary(ir.OpShl, x, y), e.binary(ir.OpLShr, x, e.negate(y)))
	case ir.OpAShr:
		sign := e.binary(ir.OpLShr, e.signBit(x.Type), y)
		return e.binary(ir.OpSub, e.binary(ir.OpXor, e.binary(ir.OpLShr, x, y), sign), sign)
	case ir.OpPopCount:
		return e.popCount(x)
	case ir.OpClz:
		return e.leadingZeros(x)
	case ir.OpCtz:
		below := e.binary(ir.OpAnd, e.binaryInt(ir.OpAdd, x, -1), e.binaryInt(ir.OpXor, x, -1))
		return e.binary(ir.OpSub, e.ConstInt(x.Type, int64(x.Type.Bits())), e.op(ir.OpClz, x.Type, below))
	case ir.OpUMulHi:
		return e.highProduct(x, y)
	case ir.OpSMulHi:
		ifNegative := func(x, y *ir.Value) *ir.Value { return e.choose(e.binaryInt(ir.OpSLt, x, 0), y, e.Const(y.Type, 0)) }
		return e.binary(ir.OpSub, e.binary(ir.OpSub, e.binary(ir.OpUMulHi, x, y), ifNegative(x, y)), ifNegative(y, x))
	case ir.OpUIToF:
		return e.unsignedToFloat(v.Type, x)
	case ir.OpSIToF:
		if x.Op == ir.OpSExt && x.Args[0].Type.Kind == ir.KindI32 {
			return e.op(v.Op, v.Type, x.Args[0])
		}
		if v.Type.Kind == ir.KindF64 {
			return e.joinHalves(ir.OpSIToF, x)
		}
	}
	return e.laneByLane(v)
}

func (e *expander) negate(x *ir.Value) *ir.Value { return e.binary(ir.OpSub, e.Const(x.Type, 0), x) }

func (e *expander) signBit(t ir.Type) *ir.Value { return e.Const(t, 1<<(t.Bits()-1)) }

func (e *expander) laneByLane(v *ir.Value) *ir.Value {
	lanes := make([]*ir.Value, v.Type.Len())
	args := make([]*ir.Value, len(v.Args))
	for i := range lanes {
		for k, arg := range v.Args {
			if arg.IsConst() {
				args[k] = e.Const(arg.Type.Elem(), arg.Aux)
			} else {
				args[k] = e.Extract(arg, i, 1)
			}
		}
		lanes[i] = e.op(v.Op, v.Type.Elem(), args...)
	}
	return e.Concat(lanes...)
}

// promote computes in 32 bits an operation on narrower integers, if the bits above them would disturb it.
func (e *expander) promote(v *ir.Value) *ir.Value {
	bits, extension := int64(v.Args[0].Type.Bits()), ir.OpZExt
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpHalfToF:
		return nil
	case ir.OpSMulHi, ir.OpSDiv, ir.OpSRem, ir.OpAShr, ir.OpSMin, ir.OpSMax, ir.OpAbs, ir.OpSLt, ir.OpSLe:
		extension = ir.OpSExt
	}
	x := e.convert(extension, ir.I32, v.Args[0])
	y := x
	if len(v.Args) > 1 {
		y = e.convert(extension, ir.I32, v.Args[1])
	}
	var result *ir.Value
	switch v.Op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		result = e.binary(v.Op, x, e.binaryInt(ir.OpAnd, y, bits-1))
	case ir.OpRotL:
		twice := e.binary(ir.OpOr, x, e.binaryInt(ir.OpShl, x, bits))
		result = e.binaryInt(ir.OpLShr, e.binary(ir.OpShl, twice, e.binaryInt(ir.OpAnd, y, bits-1)), bits)
	case ir.OpSMulHi, ir.OpUMulHi:
		result = e.binaryInt(ir.OpLShr, e.binary(ir.OpMul, x, y), bits)
	case ir.OpClz:
		result = e.binaryInt(ir.OpSub, e.op(v.Op, x.Type, x), 32-bits)
	case ir.OpCtz:
		result = e.op(v.Op, x.Type, e.binaryInt(ir.OpOr, x, 1<<bits))
	case ir.OpAbs, ir.OpPopCount:
		result = e.op(v.Op, x.Type, x)
	case ir.OpULt:
		return e.binary(ir.OpSLt, x, y)
	case ir.OpULe:
		return e.binary(ir.OpSLe, x, y)
	default:
		result = e.binary(v.Op, x, y)
		if v.Op.IsCompare() {
			return result
		}
	}
	return e.op(ir.OpTrunc, v.Type, result)
}

func (e *expander) divide(v *ir.Value) *ir.Value {
	x, y, t := v.Args[0], v.Args[1], v.Type
	signed, remainder := v.Op == ir.OpSDiv || v.Op == ir.OpSRem, v.Op == ir.OpSRem || v.Op == ir.OpURem
	one := e.Const(t, 1)
	switch {
	case t.IsVector() && t.Bits() == 64:
		return e.laneByLane(v)
	case t.IsVector():
		small := e.ranges.Of(x).FitsUnsigned(ir.I16) && e.ranges.Of(y).FitsUnsigned(ir.I16)
		y = e.choose(e.binaryInt(ir.OpEq, y, 0), one, y)
		quotient := e.floatQuotient(signed, x, y, small, v.Args[1].Op == ir.OpSplat)
		if remainder {
			return e.binary(ir.OpSub, x, e.binary(ir.OpMul, quotient, y))
		}
		return quotient
	case !signed:
		return e.Binary(v.Op, x, e.choose(e.binaryInt(ir.OpEq, y, 0), one, y))
	}
	zeroOrMinusOne := e.binaryInt(ir.OpULe, e.binaryInt(ir.OpAdd, y, 1), 1)
	result := e.Binary(v.Op, x, e.choose(zeroOrMinusOne, one, y))
	if remainder {
		return result
	}
	return e.choose(e.binaryInt(ir.OpEq, y, -1), e.negate(x), result)
}

// floatQuotient divides 32-bit integers. The rounded quotient of two integers that a format holds
// with bits to spare never reaches the next integer, so truncating it is exact. Nor does the product with a
// reciprocal that is a few units too large, which is worth having if the lanes share it.
func (e *expander) floatQuotient(signed bool, x, y *ir.Value, small, shared bool) *ir.Value {
	format, toFloat, toInt := ir.F64, ir.OpSIToF, ir.OpFToSI
	if small {
		format = ir.F32
	} else if !signed {
		toFloat, toInt = ir.OpUIToF, ir.OpFToUI
	}
	op, dividend, divisor := ir.OpFDiv, e.convert(toFloat, format, x), e.convert(toFloat, format, y)
	if shared && !small {
		op, divisor = ir.OpFMul, e.binary(ir.OpFDiv, e.ConstFloat(divisor.Type, 1+0x1p-50), divisor)
	}
	quotient := e.binary(op, dividend, divisor)
	if wide := e.NewValue(ir.OpFToSI, ir.I64.Like(x.Type), quotient); toInt == ir.OpFToUI && e.native(wide) {
		return e.op(ir.OpTrunc, x.Type, e.keep(wide))
	}
	return e.op(toInt, x.Type, quotient)
}

func (e *expander) unsignedToFloat(t ir.Type, x *ir.Value) *ir.Value {
	wide := x.Type.Bits() == 64
	switch {
	case x.Op == ir.OpZExt && x.Args[0].Type.Bits() < 32:
		return e.op(ir.OpSIToF, t, e.convert(ir.OpZExt, ir.I32, x.Args[0]))
	case !wide && !t.IsVector():
		return e.op(ir.OpSIToF, t, e.convert(ir.OpZExt, ir.I64, x))
	case !wide && t.Kind == ir.KindF64:
		return e.binary(ir.OpFAdd, e.op(ir.OpSIToF, t, e.binary(ir.OpXor, x, e.signBit(x.Type))), e.ConstFloat(t, 1<<31))
	case !wide:
		high, low := e.binaryInt(ir.OpLShr, x, 16), e.binaryInt(ir.OpAnd, x, math.MaxUint16)
		return e.op(ir.OpFMA, t, e.op(ir.OpSIToF, t, high), e.ConstFloat(t, 1<<16), e.op(ir.OpSIToF, t, low))
	case x.Op == ir.OpZExt:
		return e.op(ir.OpUIToF, t, x.Args[0])
	case t.IsVector() && t.Kind == ir.KindF64:
		return e.joinHalves(ir.OpUIToF, x)
	}
	// Halving keeps the lost bit in the lowest, where it still breaks a tie.
	large := e.binaryInt(ir.OpSLt, x, 0)
	halved := e.binary(ir.OpOr, e.binaryInt(ir.OpLShr, x, 1), e.binaryInt(ir.OpAnd, x, 1))
	f := e.op(ir.OpSIToF, t, e.choose(large, halved, x))
	return e.choose(large, e.binary(ir.OpFAdd, f, f), f)
}

// joinHalves converts 64-bit integers to doubles from two exact halves, rounding once.
func (e *expander) joinHalves(convertHigh ir.Op, x *ir.Value) *ir.Value {
	high := e.convert(convertHigh, ir.F64, e.convert(ir.OpTrunc, ir.I32, e.binaryInt(ir.OpLShr, x, 32)))
	low := e.convert(ir.OpUIToF, ir.F64, e.convert(ir.OpTrunc, ir.I32, x))
	return e.op(ir.OpFMA, high.Type, high, e.ConstFloat(high.Type, 1<<32), low)
}

func (e *expander) floatToUnsigned(t ir.Type, x *ir.Value) *ir.Value {
	limit := e.ConstFloat(x.Type, math.Ldexp(1, t.Bits()-1))
	large := e.binary(ir.OpFLe, limit, x)
	reduced := e.op(ir.OpFToSI, t, e.choose(large, e.binary(ir.OpFSub, x, limit), x))
	return e.binary(ir.OpXor, reduced, e.choose(large, e.signBit(t), e.Const(t, 0)))
}

// popCount adds up ever wider fields.
func (e *expander) popCount(x *ir.Value) *ir.Value {
	const ones, twos, fours = 0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f
	x = e.binary(ir.OpSub, x, e.binaryInt(ir.OpAnd, e.binaryInt(ir.OpLShr, x, 1), ones))
	x = e.binary(ir.OpAdd, e.binaryInt(ir.OpAnd, x, twos), e.binaryInt(ir.OpAnd, e.binaryInt(ir.OpLShr, x, 2), twos))
	x = e.binaryInt(ir.OpAnd, e.binary(ir.OpAdd, x, e.binaryInt(ir.OpLShr, x, 4)), fours)
	for shift := 8; shift < x.Type.Bits(); shift *= 2 {
		x = e.binary(ir.OpAdd, x, e.binaryInt(ir.OpLShr, x, int64(shift)))
	}
	return e.binaryInt(ir.OpAnd, x, 127)
}

func (e *expander) leadingZeros(x *ir.Value) *ir.Value {
	if x.Type.Bits() == 64 {
		count := func(half *ir.Value) *ir.Value { return e.leadingZeros(e.convert(ir.OpTrunc, ir.I32, half)) }
		high := count(e.binaryInt(ir.OpLShr, x, 32))
		low := e.choose(e.binaryInt(ir.OpEq, high, 32), count(x), e.Const(high.Type, 0))
		return e.op(ir.OpZExt, x.Type, e.binary(ir.OpAdd, high, low))
	}
	// The exponent of the number as a float, once a cleared bit keeps it from rounding up.
	const exponentOfSignBit = 127 + 31
	sparse := e.binary(ir.OpAnd, x, e.binaryInt(ir.OpXor, e.binaryInt(ir.OpLShr, x, 8), -1))
	exponent := e.binaryInt(ir.OpLShr, e.Emit(ir.OpBitcast, x.Type, e.convert(ir.OpSIToF, ir.F32, sparse)), 23)
	count := e.binary(ir.OpSub, e.Const(x.Type, exponentOfSignBit), exponent)
	return e.binaryInt(ir.OpSMin, e.binaryInt(ir.OpSMax, count, 0), 32)
}

// highProduct multiplies unsigned 64-bit integers by their halves.
func (e *expander) highProduct(x, y *ir.Value) *ir.Value {
	low := func(x *ir.Value) *ir.Value { return e.binaryInt(ir.OpAnd, x, math.MaxUint32) }
	high := func(x *ir.Value) *ir.Value { return e.binaryInt(ir.OpLShr, x, 32) }
	mulAdd := func(x, y, z *ir.Value) *ir.Value { return e.binary(ir.OpAdd, e.binary(ir.OpMul, x, y), z) }
	first := mulAdd(high(x), low(y), high(e.binary(ir.OpMul, low(x), low(y))))
	second := mulAdd(low(x), high(y), low(first))
	return e.binary(ir.OpAdd, mulAdd(high(x), high(y), high(first)), high(second))
}
