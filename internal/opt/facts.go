package opt

import (
	"math"
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// maxDepth bounds how far any question about a value looks into its arguments.
const maxDepth = 6

// facts hold for every lane of an integer, wherever it is used.
type facts struct {
	lo, hi int64  // bounds on the signed reading
	zeros  uint64 // bits known to be zero, with all those above the width
	filled bool
}

func between(t ir.Type, lo, hi int64) facts { return facts{lo: lo, hi: hi}.within(t) }

func anything(t ir.Type) facts {
	return facts{lo: minSigned(t), hi: maxSigned(t), zeros: ^t.Wrap(math.MaxUint64), filled: true}
}

func minSigned(t ir.Type) int64 { return -1 << (t.Bits() - 1) }

func maxSigned(t ir.Type) int64 { return int64(t.SignBit() - 1) }

func lowBits(n int) uint64 { return 1<<n - 1 }

// within clamps k to t, and lets the bounds and the bits sharpen each other.
func (k facts) within(t ir.Type) facts {
	all := anything(t)
	k.lo, k.hi, k.zeros, k.filled = min(max(k.lo, all.lo), all.hi), max(min(k.hi, all.hi), all.lo), k.zeros|all.zeros, true
	if k.zeros&t.SignBit() != 0 {
		k.lo, k.hi = max(k.lo, 0), min(max(k.hi, 0), int64(^k.zeros))
	}
	if k.lo >= 0 {
		k.zeros |= ^lowBits(bits.Len64(uint64(k.hi)))
	}
	return k
}

func (k facts) nonNegative() bool { return k.lo >= 0 }

func (k facts) fits(t ir.Type) bool { return k.lo >= minSigned(t) && k.hi <= maxSigned(t) }

// trailingZeros returns how many of the lowest bits are known to be zero.
func (k facts) trailingZeros() int { return bits.TrailingZeros64(^k.zeros) }

func (k facts) union(other facts) facts {
	return facts{lo: min(k.lo, other.lo), hi: max(k.hi, other.hi), zeros: k.zeros & other.zeros, filled: true}
}

func (s *folder) facts(v *ir.Value) facts { return s.factsAt(v, maxDepth) }

func (s *folder) factsAt(v *ir.Value, depth int) facts {
	v = v.Resolved()
	switch {
	case v.IsConst():
		return facts{lo: v.Int(), hi: v.Int(), zeros: ^v.Aux, filled: true}
	case int(v.ID) < len(s.known) && s.known[v.ID].filled:
		return s.known[v.ID]
	case depth == 0 || !v.Type.IsInt():
		return anything(v.Type)
	}
	*ir.Entry(&s.known, v.ID) = anything(v.Type) // for the cycles through a phi
	k := s.derive(v, depth-1)
	s.known[v.ID] = k
	return k
}

// derive works out the facts of v from those of its arguments. It suits a draft, since it does not record them.
func (s *folder) derive(v *ir.Value, depth int) facts {
	t := v.Type
	switch op := v.Op; {
	case op == ir.OpPhi && s.scope != nil:
		return s.phiFacts(v, depth)
	case op >= ir.OpGlobalID && op <= ir.OpWorkDim:
		return s.queryFacts(v)
	case op == ir.OpLane:
		return between(t, 0, ir.SubGroupSize-1)
	case op == ir.OpBallot:
		return between(t, 0, 1<<ir.SubGroupSize-1)
	case op == ir.OpClz || op == ir.OpCtz || op == ir.OpPopCount:
		return between(t, 0, int64(t.Bits()))
	case op >= ir.OpAdd && op <= ir.OpUMax:
		return binaryFacts(v, s.factsAt(v.Args[0], depth), s.factsAt(v.Args[1], depth))
	case op == ir.OpSelect:
		return s.factsAt(v.Args[1], depth).union(s.factsAt(v.Args[2], depth))
	case op == ir.OpSplat || op == ir.OpExtract || op == ir.OpShuffle:
		return s.factsAt(v.Args[0], depth)
	case op == ir.OpAbs:
		if x := s.factsAt(v.Args[0], depth); x.lo > minSigned(t) {
			return between(t, 0, max(-x.lo, x.hi))
		}
	case op >= ir.OpTrunc && op <= ir.OpSExt:
		return resizedFacts(op, t, v.Args[0].Type, s.factsAt(v.Args[0], depth))
	}
	return anything(t)
}

func resizedFacts(op ir.Op, t, from ir.Type, x facts) facts {
	switch {
	case op == ir.OpTrunc && !x.fits(t), op == ir.OpZExt && !x.nonNegative():
		x.lo, x.hi = math.MinInt64, math.MaxInt64
	case op == ir.OpSExt && !x.nonNegative():
		x.zeros = from.Wrap(x.zeros)
	}
	return x.within(t)
}

func binaryFacts(v *ir.Value, x, y facts) facts {
	t := v.Type
	k := anything(t)
	count := int(y.lo) & (t.Bits() - 1)
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		exact, fits := arithmeticFacts(v.Op, t, x, y)
		if k.zeros = exact.zeros; fits || v.Flags&ir.NoSignedWrap != 0 {
			k = exact
		}
	case ir.OpAnd:
		k.zeros = x.zeros | y.zeros
	case ir.OpOr, ir.OpXor:
		k.zeros = x.zeros & y.zeros
	case ir.OpLShr, ir.OpAShr:
		switch {
		case y.lo != y.hi && x.nonNegative():
			k.lo, k.hi = 0, x.hi
		case y.lo != y.hi:
		case v.Op == ir.OpAShr || x.nonNegative():
			k = facts{lo: x.lo >> count, hi: x.hi >> count, zeros: t.Wrap(x.zeros) >> count}
		default:
			k.zeros = ^(^x.zeros >> count)
		}
	case ir.OpSDiv, ir.OpUDiv:
		if (x.nonNegative() || v.Op == ir.OpSDiv) && y.nonNegative() {
			k.lo, k.hi = min(x.lo/max(y.lo, 1), 0), max(x.hi/max(y.lo, 1), 0)
		} else if v.Op == ir.OpUDiv && y.lo > 1 {
			k.lo, k.hi = 0, int64(t.Wrap(math.MaxUint64)/uint64(y.lo))
		}
	case ir.OpSRem, ir.OpURem:
		if x.nonNegative() {
			k.lo, k.hi = 0, x.hi
		}
		if largest := max(y.hi-1, 0); y.nonNegative() {
			if k.lo, k.hi = max(k.lo, -largest), min(k.hi, largest); v.Op == ir.OpURem {
				k.lo = 0
			}
		}
	case ir.OpSMin:
		k = facts{lo: min(x.lo, y.lo), hi: min(x.hi, y.hi), zeros: x.zeros & y.zeros}
	case ir.OpSMax:
		k = facts{lo: max(x.lo, y.lo), hi: max(x.hi, y.hi), zeros: x.zeros & y.zeros}
	case ir.OpUMax:
		k = x.union(y)
	case ir.OpUMin:
		for _, bound := range [...]facts{x, y} {
			if bound.nonNegative() {
				k.lo, k.hi = 0, min(k.hi, bound.hi)
			}
		}
	}
	return k.within(t)
}

// arithmeticFacts describes the result of Add, Sub, Mul or Shl if it does not wrap, and says whether that is sure.
func arithmeticFacts(op ir.Op, t ir.Type, x, y facts) (k facts, fits bool) {
	k.zeros = lowBits(min(x.trailingZeros(), y.trailingZeros()))
	if op == ir.OpShl {
		if y.lo < 0 || y.hi >= int64(t.Bits())-1 {
			return facts{lo: math.MinInt64, hi: math.MaxInt64, zeros: lowBits(x.trailingZeros())}, false
		}
		op, y = ir.OpMul, facts{lo: 1 << y.lo, hi: 1 << y.hi, zeros: lowBits(int(y.lo))}
	}
	switch op {
	case ir.OpAdd:
		k.lo, k.hi = saturatedSum(x.lo, y.lo), saturatedSum(x.hi, y.hi)
	case ir.OpSub:
		k.lo, k.hi = saturatedDifference(x.lo, y.hi), saturatedDifference(x.hi, y.lo)
	default:
		a, b := saturatedProduct(x.lo, y.lo), saturatedProduct(x.lo, y.hi)
		c, d := saturatedProduct(x.hi, y.lo), saturatedProduct(x.hi, y.hi)
		k = facts{lo: min(a, b, c, d), hi: max(a, b, c, d), zeros: lowBits(min(x.trailingZeros()+y.trailingZeros(), 64))}
	}
	return k, k.fits(t) && k.lo > math.MinInt64 && k.hi < math.MaxInt64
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
	if high, low := bits.Mul64(magnitude(a), magnitude(b)); high == 0 && low <= math.MaxInt64 {
		return a * b
	}
	return saturated((a < 0) != (b < 0))
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }
