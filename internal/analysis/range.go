package analysis

import (
	"math"
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// Range bounds an integer, and knows some of its bits. Each of the two sharpens the other.
type Range struct {
	Low, High int64  // of the signed reading
	Zeros     uint64 // the bits that are known to be zero, with all those above the width
}

func between(t ir.Type, low, high int64) Range { return Range{Low: low, High: high}.within(t) }

func anything(t ir.Type) Range {
	return Range{Low: t.MinSigned(), High: t.MaxSigned(), Zeros: ^t.Wrap(math.MaxUint64)}
}

func lowBits(n int) uint64 { return 1<<n - 1 }

// within clamps r to t, and lets the bounds and the bits sharpen each other.
func (r Range) within(t ir.Type) Range {
	all := anything(t)
	r.Low, r.High, r.Zeros = min(max(r.Low, all.Low), all.High), max(min(r.High, all.High), all.Low), r.Zeros|all.Zeros
	if r.Zeros&t.SignBit() != 0 {
		r.Low, r.High = max(r.Low, 0), min(max(r.High, 0), int64(^r.Zeros))
	}
	if r.Low >= 0 {
		r.Zeros |= ^lowBits(bits.Len64(uint64(r.High)))
	}
	return r
}

// NonNegative reports whether the signed and the unsigned reading agree.
func (r Range) NonNegative() bool { return r.Low >= 0 }

// Fits reports whether a lane of t holds the signed reading.
func (r Range) Fits(t ir.Type) bool { return r.Low >= t.MinSigned() && r.High <= t.MaxSigned() }

// FitsUnsigned reports whether a lane of t holds the unsigned reading.
func (r Range) FitsUnsigned(t ir.Type) bool { return r.Ones()>>t.Bits() == 0 }

// Ones returns the bits that may be set.
func (r Range) Ones() uint64 { return ^r.Zeros }

// TrailingZeros returns how many of the lowest bits are known to be zero.
func (r Range) TrailingZeros() int { return bits.TrailingZeros64(r.Ones()) }

func (r Range) union(other Range) Range {
	return Range{Low: min(r.Low, other.Low), High: max(r.High, other.High), Zeros: r.Zeros & other.Zeros}
}

// Compare returns the result of an integer comparison, if the ranges of its arguments decide it.
func Compare(op ir.Op, x, y Range) (truth, ok bool) {
	isUnsigned := op == ir.OpULt || op == ir.OpULe
	switch {
	case isUnsigned && (!x.NonNegative() || !y.NonNegative()):
		return false, false
	case op.In(ir.ClassEquality):
		return op == ir.OpNe, x.High < y.Low || y.High < x.Low
	case op == ir.OpSLt || op == ir.OpULt:
		return x.High < y.Low, x.High < y.Low || x.Low >= y.High
	}
	return x.High <= y.Low, x.High <= y.Low || x.Low > y.High
}

// Unwrapped describes the result of Add, Sub, Mul or Shl in type t if it does not wrap, and says whether that is sure.
func Unwrapped(op ir.Op, t ir.Type, x, y Range) (r Range, fits bool) {
	if op == ir.OpShl {
		if y.Low < 0 || y.High >= int64(t.Bits())-1 {
			return Range{Low: math.MinInt64, High: math.MaxInt64, Zeros: lowBits(x.TrailingZeros())}, false
		}
		op, y = ir.OpMul, Range{Low: 1 << y.Low, High: 1 << y.High, Zeros: lowBits(int(y.Low))}
	}
	r.Zeros = lowBits(min(x.TrailingZeros(), y.TrailingZeros()))
	switch op {
	case ir.OpAdd:
		r.Low, r.High = saturatedSum(x.Low, y.Low), saturatedSum(x.High, y.High)
	case ir.OpSub:
		r.Low, r.High = saturatedDifference(x.Low, y.High), saturatedDifference(x.High, y.Low)
	default:
		a, b := saturatedProduct(x.Low, y.Low), saturatedProduct(x.Low, y.High)
		c, d := saturatedProduct(x.High, y.Low), saturatedProduct(x.High, y.High)
		r = Range{Low: min(a, b, c, d), High: max(a, b, c, d), Zeros: lowBits(min(x.TrailingZeros()+y.TrailingZeros(), 64))}
	}
	return r, r.Fits(t) && !r.isSaturated()
}

func (r Range) isSaturated() bool { return r.Low == math.MinInt64 || r.High == math.MaxInt64 }

func resizedRange(op ir.Op, t, from ir.Type, x Range) Range {
	switch {
	case op == ir.OpTrunc && !x.Fits(t), op == ir.OpZExt && !x.NonNegative():
		x.Low, x.High = math.MinInt64, math.MaxInt64
	case op == ir.OpSExt && !x.NonNegative():
		x.Zeros = from.Wrap(x.Zeros)
	}
	return x.within(t)
}

// binaryRange describes the result of v, an operation of ir.ClassIntBinary.
func binaryRange(v *ir.Value, x, y Range) Range {
	t := v.Type
	r := anything(t)
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		exact, fits := Unwrapped(v.Op, t, x, y)
		r.Zeros = exact.Zeros
		if fits || v.Flags&ir.NoSignedWrap != 0 {
			r = exact
		}
	case ir.OpAnd:
		r = r.belowUnsigned(x).belowUnsigned(y)
		r.Zeros = x.Zeros | y.Zeros
	case ir.OpOr, ir.OpXor:
		r.Zeros = x.Zeros & y.Zeros
	case ir.OpLShr, ir.OpAShr:
		r = rightShiftRange(v.Op, t, x, y)
	case ir.OpSDiv, ir.OpUDiv:
		r = quotientRange(v.Op, t, x, y)
	case ir.OpSRem, ir.OpURem:
		r = remainderRange(v.Op, t, x, y)
	case ir.OpSMin:
		r = Range{Low: min(x.Low, y.Low), High: min(x.High, y.High), Zeros: x.Zeros & y.Zeros}
	case ir.OpSMax:
		r = Range{Low: max(x.Low, y.Low), High: max(x.High, y.High), Zeros: x.Zeros & y.Zeros}
	case ir.OpUMax:
		r = x.union(y)
	case ir.OpUMin:
		r = r.belowUnsigned(x).belowUnsigned(y)
	}
	return r.within(t)
}

// belowUnsigned narrows r to the numbers that, read as unsigned, are at most one of the bound's.
func (r Range) belowUnsigned(bound Range) Range {
	if bound.NonNegative() {
		r.Low, r.High = 0, min(r.High, bound.High)
	}
	return r
}

func rightShiftRange(op ir.Op, t ir.Type, x, y Range) Range {
	r, count := anything(t), int(y.Low)&(t.Bits()-1)
	switch {
	case y.Low != y.High:
		return r.belowUnsigned(x)
	case op == ir.OpAShr || x.NonNegative():
		return Range{Low: x.Low >> count, High: x.High >> count, Zeros: t.Wrap(x.Zeros) >> count}
	}
	r.Zeros = ^(x.Ones() >> count)
	return r
}

func quotientRange(op ir.Op, t ir.Type, x, y Range) Range {
	r, divisor := anything(t), max(y.Low, 1)
	switch {
	case y.NonNegative() && (x.NonNegative() || op == ir.OpSDiv):
		r.Low, r.High = min(x.Low/divisor, 0), max(x.High/divisor, 0)
	case op == ir.OpUDiv && divisor > 1:
		r.Low, r.High = 0, int64(t.Wrap(math.MaxUint64)/uint64(divisor))
	}
	return r
}

func remainderRange(op ir.Op, t ir.Type, x, y Range) Range {
	r, largest := anything(t).belowUnsigned(x), max(y.High-1, 0)
	switch {
	case !y.NonNegative():
	case op == ir.OpURem:
		r.Low, r.High = 0, min(r.High, largest)
	default:
		r.Low, r.High = max(r.Low, -largest), min(r.High, largest)
	}
	return r
}

func saturated(negative bool) int64 {
	if negative {
		return math.MinInt64
	}
	return math.MaxInt64
}

func saturatedSum(a, b int64) int64 {
	if sum := a + b; (sum < a) == (b < 0) {
		return sum
	}
	return saturated(b < 0)
}

func saturatedDifference(a, b int64) int64 {
	if difference := a - b; (difference > a) == (b < 0) {
		return difference
	}
	return saturated(b > 0)
}

func saturatedProduct(a, b int64) int64 {
	if high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b))); high == 0 && low <= math.MaxInt64 {
		return a * b
	}
	return saturated((a < 0) != (b < 0))
}
