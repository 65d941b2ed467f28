package ir

import (
	"math"
	"math/bits"
)

// Eval computes one lane of a Lanewise operation. The result has type t and the first argument type from;
// their lane counts do not matter. Arguments and result are zero-extended bits, and unused arguments are ignored.
func Eval(op Op, t, from Type, x, y, z uint64) uint64 {
	switch {
	case op.In(ClassInt):
		return t.Wrap(evalInt(op, t, x, y))
	case op.In(ClassPacked):
		return t.Wrap(evalPacked(op, x, y, z))
	case op.In(ClassFloat):
		return evalFloat(op, t, x, y, z)
	case op.IsCompare():
		if evalCompare(op, from, x, y) {
			return 1
		}
		return 0
	case op == OpSelect:
		if x != 0 {
			return y
		}
		return z
	}
	return t.Wrap(evalConversion(op, t, from, x))
}

// Float reads one lane's bits as a floating-point number.
func (t Type) Float(bits uint64) float64 {
	if t.Kind == KindF32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// FloatBits returns the bits of x rounded to t.
func (t Type) FloatBits(x float64) uint64 {
	if t.Kind == KindF32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// SignBit returns the highest bit of one lane.
func (t Type) SignBit() uint64 { return 1 << (t.Bits() - 1) }

func evalInt(op Op, t Type, x, y uint64) uint64 {
	width := uint64(t.Bits())
	sx, sy, count := t.Signed(x), t.Signed(y), y&(width-1)
	if y == 0 && op.In(ClassDivision) {
		y, sy = 1, 1
	}
	switch op {
	case OpAdd:
		return x + y
	case OpSub:
		return x - y
	case OpMul:
		return x * y
	case OpSMulHi:
		if width < 64 {
			return uint64(sx * sy >> width)
		}
		high, _ := bits.Mul64(x, y)
		return high - uint64(sx>>63)&y - uint64(sy>>63)&x
	case OpUMulHi:
		high, _ := bits.Mul64(x<<(64-width), y)
		return high
	case OpSDiv:
		return uint64(sx / sy)
	case OpUDiv:
		return x / y
	case OpSRem:
		return uint64(sx % sy)
	case OpURem:
		return x % y
	case OpAnd:
		return x & y
	case OpOr:
		return x | y
	case OpXor:
		return x ^ y
	case OpShl:
		return x << count
	case OpLShr:
		return x >> count
	case OpAShr:
		return uint64(sx >> count)
	case OpRotL:
		return x<<count | x>>(width-count)
	case OpSMin:
		return uint64(min(sx, sy))
	case OpSMax:
		return uint64(max(sx, sy))
	case OpUMin:
		return min(x, y)
	case OpUMax:
		return max(x, y)
	case OpAbs:
		return uint64(max(sx, -sx))
	case OpClz:
		return width - uint64(bits.Len64(x))
	case OpCtz:
		return min(width, uint64(bits.TrailingZeros64(x)))
	}
	return uint64(bits.OnesCount64(x))
}

func evalPacked(op Op, x, y, z uint64) (result uint64) {
	elem := I8
	if op == OpDotHalves {
		elem = I16
	}
	for shift := 0; shift < I32.Bits(); shift += elem.Bits() {
		a, b := elem.Wrap(x>>shift), elem.Wrap(y>>shift)
		switch op {
		case OpByteDistances:
			result |= (max(a, b) - min(a, b)) << shift
		case OpDotUU:
			z += a * b
		case OpDotUS:
			z += a * uint64(elem.Signed(b))
		default:
			z += uint64(elem.Signed(a) * elem.Signed(b))
		}
	}
	if op == OpByteDistances {
		return result
	}
	return z
}

// evalFloat computes in double precision, which is wide enough that rounding again to single changes nothing,
// except in a fused multiply-add.
func evalFloat(op Op, t Type, x, y, z uint64) uint64 {
	a, b := t.Float(x), t.Float(y)
	switch op {
	case OpFAdd:
		return t.FloatBits(a + b)
	case OpFSub:
		return t.FloatBits(a - b)
	case OpFMul:
		return t.FloatBits(a * b)
	case OpFDiv:
		return t.FloatBits(a / b)
	case OpFMin, OpFMax:
		if op == OpFMin && a < b || op == OpFMax && a > b {
			return x
		}
		return y
	case OpFMA:
		if t.Kind == KindF32 {
			return t.FloatBits(float64(FMA32(float32(a), float32(b), float32(t.Float(z)))))
		}
		return t.FloatBits(math.FMA(a, b, t.Float(z)))
	case OpFNeg:
		return x ^ t.SignBit()
	case OpFAbs:
		return x &^ t.SignBit()
	case OpSqrt:
		return t.FloatBits(math.Sqrt(a))
	case OpFloor:
		return t.FloatBits(math.Floor(a))
	case OpCeil:
		return t.FloatBits(math.Ceil(a))
	case OpRoundToZero:
		return t.FloatBits(math.Trunc(a))
	}
	return t.FloatBits(math.RoundToEven(a))
}

// FMA32 returns x*y + z, rounded once. The product is exact in double precision, and the sum is rounded
// to odd, so that the last rounding sees on which side of a tie the exact result lies.
func FMA32(x, y, z float32) float32 {
	product, addend := float64(float64(x)*float64(y)), float64(z)
	sum := product + addend
	part := sum - product
	lost := (product - (sum - part)) + (addend - part)
	if math.Float64bits(sum)&1 == 0 && (lost > 0 || lost < 0) {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

func evalCompare(op Op, t Type, x, y uint64) bool {
	switch op {
	case OpEq:
		return x == y
	case OpNe:
		return x != y
	case OpSLt:
		return t.Signed(x) < t.Signed(y)
	case OpSLe:
		return t.Signed(x) <= t.Signed(y)
	case OpULt:
		return x < y
	case OpULe:
		return x <= y
	case OpFEq:
		return t.Float(x) == t.Float(y)
	case OpFNe:
		return t.Float(x) != t.Float(y)
	case OpFLt:
		return t.Float(x) < t.Float(y)
	}
	return t.Float(x) <= t.Float(y)
}

func evalConversion(op Op, t, from Type, x uint64) uint64 {
	switch op {
	case OpTrunc, OpZExt:
		return x
	case OpSExt:
		return uint64(from.Signed(x))
	case OpFExt, OpFNarrow:
		return t.FloatBits(from.Float(x))
	case OpSIToF:
		return intToFloat(t, from.Signed(x))
	case OpUIToF:
		return intToFloat(t, x)
	case OpFToSI:
		return floatToInt(t, from.Float(x))
	case OpFToUI:
		if a, limit := from.Float(x), float64(t.SignBit()); a >= limit {
			return floatToInt(t, a-limit) ^ t.SignBit()
		}
		return floatToInt(t, from.Float(x))
	case OpHalfToF:
		return uint64(math.Float32bits(HalfToFloat(uint16(x))))
	case OpFToHalf:
		return uint64(FloatToHalf(math.Float32frombits(uint32(x))))
	}
	panic("ir: " + op.String() + " is not lanewise")
}

func intToFloat[T int64 | uint64](t Type, n T) uint64 {
	switch {
	case t.Kind != KindF32:
		return math.Float64bits(float64(n))
	case bits.UintSize < 64: // where Go's own conversion rounds some numbers wrongly
		return uint64(math.Float32bits(roundThroughFloat64(n)))
	}
	return uint64(math.Float32bits(float32(n)))
}

// roundThroughFloat64 rounds only once: bits that a float64 may not hold first become one sticky bit above them.
func roundThroughFloat64[T int64 | uint64](n T) float32 {
	const spare = 1<<(64-53) - 1
	if math.Abs(float64(n)) >= 1<<53 && n&spare != 0 {
		n = n&^spare | (spare + 1)
	}
	return float32(float64(n))
}

func floatToInt(t Type, x float64) uint64 {
	if math.Abs(x) < float64(t.SignBit()) {
		return uint64(int64(x))
	}
	return t.SignBit()
}

// HalfToFloat widens the bits of a half.
func HalfToFloat(half uint16) float32 {
	sign, magnitude := uint32(half&0x8000)<<16, uint32(half&0x7fff)
	switch {
	case magnitude > 0x7c00:
		magnitude = magnitude<<13 | 0x7fc00000
	case magnitude == 0x7c00:
		magnitude = 0x7f800000
	default:
		magnitude = math.Float32bits(math.Float32frombits(magnitude<<13) * 0x1p112)
	}
	return math.Float32frombits(sign | magnitude)
}

// FloatToHalf rounds x to the nearest half, with ties to even. A NaN becomes quiet and keeps its leading bits.
func FloatToHalf(x float32) uint16 {
	const infinity, overflow, smallestNormal, rebias = 0x7f800000, 0x47800000, 0x38800000, (127 - 15) << 23
	sign, magnitude := uint16(math.Float32bits(x)>>16&0x8000), math.Float32bits(x)&0x7fffffff
	switch {
	case magnitude > infinity:
		return sign | 0x7e00 | uint16(magnitude>>13&0x3ff)
	case magnitude >= overflow:
		return sign | 0x7c00
	case magnitude < smallestNormal:
		return sign | uint16(math.RoundToEven(math.Abs(float64(x))*0x1p24))
	}
	return sign | uint16((magnitude-rebias+0xfff+magnitude>>13&1)>>13)
}
