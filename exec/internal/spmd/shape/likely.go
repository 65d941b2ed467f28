package shape

import (
	"iter"

	"github.com/weftcl/weft/internal/ir"
)

// Likely strides. An index that is clamped, wrapped or has its bits moved has lost its shape, though its lanes still
// keep together, and mostly follow each other:
//
//	%left = select %atBorder, %n, %idMinusOne       varying, but likely of stride 1, and bordered
//	%ring = and (add %id, %step), 31                likewise, and rotated
//	%at   = sub (shl %id, 1), (and %id, %low)       likewise, and permuted: a butterfly
//
// Nothing rests on this. An access with such an index tests its lanes itself, and goes lane by lane only if that fails.

// Likely describes most runs of lanes of a varying value.
type Likely struct {
	Stride int64 // between most neighbours
	Order  Order
	// Spread is how many times as far as consecutive ones the lanes may reach.
	Spread int64
	// Breaks is set if the stride is sure to break within a few lanes.
	Breaks bool
}

// Order says what keeps lanes from following each other. Each is less regular than the one before.
type Order uint8

// The orders.
const (
	Unordered Order = iota // nothing is likely
	InOrder
	Bordered // a few lanes are clamped or replaced, or a long period ends
	Rotated  // low bits wrap round, or high bits stand still
	Permuted // bits change places or flip, alike in every run of lanes
)

// longPeriod is a divisor whose remainders are consecutive in most runs of lanes.
const longPeriod = 64

// Fits reports whether an access with such an address stays among neighbouring elements.
func (l Likely) Fits(access *ir.Value) bool {
	t := access.DataType()
	repeatsElements := l.Stride == 0 && l.Order == Rotated && access.Op == ir.OpLoad
	hasWayIn := !t.IsVector() && !l.IsSparse() || !l.Breaks && l.Order > Bordered
	return l.Order > InOrder && (l.Stride == int64(t.Size()) || repeatsElements) && hasWayIn
}

// IsSparse reports whether a register's lanes may reach over more than two, and so are best moved one by one.
func (l Likely) IsSparse() bool { return l.Spread > 2 }

// likelihoods holds what is likely of each value, by ID. It starts optimistic, like the shapes themselves.
type likelihoods struct {
	*Analysis
	of      []Likely
	reached []bool
}

// LikelyAccesses yields the loads and stores whose addresses vary, with what is likely of those.
func (a *Analysis) LikelyAccesses() iter.Seq2[*ir.Value, Likely] {
	l := likelihoods{a, make([]Likely, len(a.shapes)), make([]bool, len(a.shapes))}
	for l.sweep() {
	}
	return func(yield func(*ir.Value, Likely) bool) {
		for v := range a.Func.Values {
			isAccess := v.Op == ir.OpLoad || v.Op == ir.OpStore
			if isAccess && a.Arg(v, 0).IsVarying() && !yield(v, l.get(v.Args[0])) {
				return
			}
		}
	}
}

func (l *likelihoods) sweep() (changed bool) {
	for _, b := range l.Order.Blocks {
		for _, v := range b.Values {
			if !l.Of(v).IsVarying() {
				continue
			}
			next := l.derive(v)
			if l.reached[v.ID] {
				next = next.join(l.of[v.ID])
			}
			changed = changed || !l.reached[v.ID] && v.Op == ir.OpPhi || next != l.of[v.ID]
			l.of[v.ID], l.reached[v.ID] = next, true
		}
	}
	return changed && len(l.Loops.Loops) > 0
}

func (l *likelihoods) get(v *ir.Value) Likely {
	if s := l.At(v, v.Block); !s.IsVarying() {
		return Likely{Stride: s.Stride, Order: InOrder, Spread: 1}
	}
	return l.of[v.ID]
}

func (l Likely) join(other Likely) Likely {
	if l.Stride != other.Stride {
		return Likely{}
	}
	return l.with(l.Stride, InOrder, other)
}

// with returns what is likely of a value that has a stride, and is no more regular than l, the other and the order.
func (l Likely) with(stride int64, order Order, other Likely) Likely {
	if l.Order == Unordered || other.Order == Unordered {
		return Likely{}
	}
	return Likely{Stride: stride, Order: max(l.Order, other.Order, order), Spread: max(l.Spread, other.Spread), Breaks: l.Breaks || other.Breaks}
}

// isStill reports whether most neighbours are equal.
func (l Likely) isStill() bool { return l.Order != Unordered && l.Stride == 0 }

func (l *likelihoods) derive(v *ir.Value) Likely {
	switch {
	case !v.Type.IsInt() && !v.Type.IsPtr() || v.Type.IsVector():
	case v.Op == ir.OpPhi, v.Op.In(ir.ClassMinMax):
		return l.mostly(v.Args)
	case v.Op == ir.OpSelect:
		return l.mostly(v.Args[1:])
	case v.Op.In(ir.ClassResize):
		x := l.get(v.Args[0])
		return x.with(x.Stride, Bordered, x)
	case v.Op == ir.OpPtrAdd:
		x, y := l.get(v.Args[0]), l.get(v.Args[1])
		return x.with(x.Stride+y.Stride*int64(v.Aux), Bordered, y)
	case v.Op.In(ir.ClassIntBinary):
		return l.deriveBinary(v)
	}
	return Likely{}
}

// mostly takes a choice between a moving value and a fixed one, such as a border, to be the first.
func (l *likelihoods) mostly(choices []*ir.Value) (likely Likely) {
	isFirst := true
	for _, choice := range choices {
		isAhead := l.At(choice, choice.Block).IsVarying() && !l.reached[choice.ID]
		switch x := l.get(choice); {
		case isAhead, x.isStill() && x.Order == InOrder:
		case isFirst:
			likely, isFirst = x.with(x.Stride, Bordered, x), false
		default:
			likely = likely.join(x)
		}
	}
	return likely
}

func (l *likelihoods) deriveBinary(v *ir.Value) Likely {
	moving, still := v.Args[0], v.Args[1]
	if v.Op.Is(ir.Commutative) && l.get(still).Order != Unordered && isStiller(l.get(moving), l.get(still)) {
		moving, still = still, moving
	}
	x, y := l.get(moving), l.get(still)
	y.Breaks = y.Breaks || v.Op.In(ir.ClassBitwise) && v.Op != ir.OpOr && splitsRuns(v.Op, still)
	switch {
	case v.Op == ir.OpAdd, v.Op == ir.OpOr && y.isStill():
		return x.sum(y, x.Stride+y.Stride)
	case v.Op == ir.OpSub:
		return x.sum(y, x.Stride-y.Stride)
	case !y.isStill():
	case v.Op == ir.OpXor:
		return x.with(x.Stride, Permuted, y)
	case v.Op == ir.OpAnd && keepsLowBits(still):
		return x.with(x.Stride, Rotated, y)
	case v.Op == ir.OpAnd, v.Op == ir.OpLShr, v.Op == ir.OpAShr:
		if x.Stride == 1 || x.Stride == 0 {
			return x.with(0, Rotated, y)
		}
	case v.Op == ir.OpMul, v.Op == ir.OpShl:
		return x.scaled(v.Op, moving, still)
	case v.Op == ir.OpSRem, v.Op == ir.OpURem:
		if !still.IsConst() || still.Int() >= longPeriod {
			return x.with(x.Stride, Bordered, y)
		}
	}
	return Likely{}
}

// splitsRuns reports whether a constant flips, or masks unevenly, the bits that tell a few neighbours apart.
func splitsRuns(op ir.Op, operand *ir.Value) bool {
	const lowBits = 7
	low := operand.Aux & lowBits
	return operand.IsConst() && low != 0 && (op == ir.OpXor || low != lowBits)
}

// isStiller reports whether x would rather be the second operand than y.
func isStiller(x, y Likely) bool { return x.isStill() && (!y.isStill() || x.Order < y.Order) }

// sum describes a sum or a difference. One that takes back a part of an index, as 2*i - (i & low) does, moves its bits.
func (l Likely) sum(other Likely, stride int64) Likely {
	result := l.with(stride, Bordered, other)
	if result.Order >= Rotated && l.Stride != 0 && other.Stride != 0 && stride != 0 {
		result.Order, result.Spread = Permuted, max(result.Spread, l.Stride, other.Stride)
	}
	return result
}

// scaled describes a product, or a shift to the left. The high part of a butterfly's index makes room so, for its radix.
// A factor that is not known is taken to be for a radix of 2.
func (l Likely) scaled(op ir.Op, x, by *ir.Value) Likely {
	factor := int64(2)
	switch {
	case by.IsConst() && op == ir.OpShl:
		factor = 1 << (by.Int() & 31)
	case by.IsConst():
		factor = by.Int()
	case !l.isStill():
		return Likely{}
	}
	if l.Order < Rotated {
		return l.with(l.Stride*factor, Bordered, l)
	}
	spread := max(factor, -factor)
	if (x.Op == ir.OpLShr || x.Op == ir.OpAShr) && x.Args[1].IsConst() {
		spread >>= x.Args[1].Int() & 31
	}
	return l.with(l.Stride*factor, Permuted, Likely{Order: Permuted, Spread: spread})
}

// keepsLowBits reports whether a mask is likely to, as any is that is not seen to be made for high ones.
func keepsLowBits(mask *ir.Value) bool {
	switch {
	case mask.IsConst():
		return mask.Aux&1 != 0
	case mask.Op == ir.OpXor:
		return !mask.Args[1].IsInt(-1)
	}
	return mask.Op != ir.OpSub || !mask.Args[0].IsInt(0)
}
