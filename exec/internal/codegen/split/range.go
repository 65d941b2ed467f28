package split

import (
	"math"
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// Range is the integers from Low to High.
type Range struct{ Low, High int64 }

func rangeOfBits(n int, signed bool) Range {
	if signed {
		return Range{-1 << (n - 1), 1<<(n-1) - 1}
	}
	return Range{0, 1<<n - 1}
}

// Fits reports whether so many bits hold every number of the range.
func (r Range) Fits(n int, signed bool) bool {
	limits := rangeOfBits(n, signed)
	return r.Low >= limits.Low && r.High <= limits.High
}

// Ranges finds which numbers the lanes of integers of up to 32 bits can be, and so whether narrower lanes
// would do. It remembers, for each value, a range that is right but for multiples of 2^bits.
type Ranges map[*ir.Value]Range

// Of returns the range of v, read as signed or unsigned.
func (rs Ranges) Of(v *ir.Value, signed bool) Range {
	if v.IsConst() && !signed {
		return Range{int64(v.Aux), int64(v.Aux)}
	}
	if r := rs.unwrapped(v); r.Fits(v.Type.Bits(), signed) {
		return r
	}
	return rangeOfBits(v.Type.Bits(), signed)
}

func (rs Ranges) unwrapped(v *ir.Value) Range {
	r, known := rs[v]
	if !known {
		// This keeps products within 64 bits.
		r = rs.compute(v)
		if !r.Fits(32, true) {
			r = rangeOfBits(32, true)
		}
		rs[v] = r
	}
	return r
}

func (rs Ranges) compute(v *ir.Value) Range {
	unknown := Range{math.MinInt32, math.MaxInt32}
	switch {
	case v.IsConst():
		return Range{v.Int(), v.Int()}
	case v.Op != ir.OpSplat && !v.Op.Is(ir.Lanewise) || !v.Args[0].Type.IsInt() || v.Args[0].Type.Bits() > 32:
		return unknown
	}
	left, right := v.Args[0], v.Args[len(v.Args)-1]
	switch v.Op {
	case ir.OpSplat, ir.OpTrunc:
		return rs.unwrapped(left)
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		return arithmeticRange(v.Op, rs.unwrapped(left), rs.unwrapped(right))
	}
	signed := IsSigned(v.Op)
	x, y, count := rs.Of(left, signed), rs.Of(right, signed), right.Aux%uint64(v.Type.Bits())
	switch op := v.Op; {
	case op == ir.OpZExt || op == ir.OpSExt:
		return x
	case op == ir.OpAnd:
		return Range{0, min(x.High, y.High)}
	case op == ir.OpOr || op == ir.OpXor:
		return rangeOfBits(bits.Len64(uint64(x.High|y.High)), false)
	case op == ir.OpSMin || op == ir.OpUMin:
		return Range{min(x.Low, y.Low), min(x.High, y.High)}
	case op == ir.OpSMax || op == ir.OpUMax:
		return Range{max(x.Low, y.Low), max(x.High, y.High)}
	case op == ir.OpAbs:
		return Range{0, max(-x.Low, x.High)}
	case op == ir.OpShl && right.IsConst():
		return arithmeticRange(ir.OpMul, rs.unwrapped(left), Range{1 << count, 1 << count})
	case (op == ir.OpLShr || op == ir.OpAShr) && right.IsConst():
		return Range{x.Low >> count, x.High >> count}
	}
	return unknown
}

// IsSigned reports whether an operation that Ranges follows reads its arguments as signed.
func IsSigned(op ir.Op) bool {
	return op == ir.OpSExt || op == ir.OpAShr || op == ir.OpSMin || op == ir.OpSMax || op == ir.OpAbs
}

func arithmeticRange(op ir.Op, x, y Range) Range {
	switch op {
	case ir.OpAdd:
		return Range{x.Low + y.Low, x.High + y.High}
	case ir.OpSub:
		return Range{x.Low - y.High, x.High - y.Low}
	}
	a, b, c, d := x.Low*y.Low, x.Low*y.High, x.High*y.Low, x.High*y.High
	return Range{min(a, b, c, d), max(a, b, c, d)}
}
