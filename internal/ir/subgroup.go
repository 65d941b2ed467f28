package ir

// SubGroupSize is the number of work-items, consecutive in linear local ID, that form a sub-group.
// The last sub-group of a work-group may have fewer.
const SubGroupSize = 8

// Span says which active work-items of a sub-group contribute to each one's result. A power of two up to
// SubGroupSize stands for the cluster of that size in which the work-item lies.
type Span uint8

// The spans of scans.
const (
	SpanInclusive Span = SubGroupSize + 1 + iota // the work-item and those before it
	SpanExclusive                                // only those before it
)

// Combination is the Aux of OpCombine.
type Combination uint64

// Combine returns the combination by a commutative operation that has an Identity.
func Combine(op Op, span Span) Combination { return Combination(op) | Combination(span)<<8 }

// Op returns the operation.
func (c Combination) Op() Op { return Op(c) }

// Span returns the span.
func (c Combination) Span() Span { return Span(c >> 8) }

// Step gives every lane of a sub-group a partner, whose value it combines with its own or takes in its place.
// The partner SubGroupSize has the identity.
type Step struct {
	Partners [SubGroupSize]uint8
	Replaces bool
}

// Steps yields the order of a combination, which decides its roundings. All lanes take part in every step,
// and the inactive ones start with the identity.
func (c Combination) Steps(yield func(Step) bool) {
	span := c.Span()
	step := func(distance uint8) (s Step) {
		for lane := range uint8(SubGroupSize) {
			if span <= SubGroupSize {
				s.Partners[lane] = lane ^ distance
			} else {
				s.Partners[lane] = min(lane-distance, SubGroupSize)
			}
		}
		return s
	}
	if span == SpanExclusive && !yield(Step{step(1).Partners, true}) {
		return
	}
	for distance := uint8(1); distance < uint8(min(span, SubGroupSize)) && yield(step(distance)); distance *= 2 {
	}
}

// Identity returns the bits of the operand with which op changes nothing in a value of type t, but that
// FAdd's is +0. It reports whether op has one.
func Identity(op Op, t Type) (bits uint64, ok bool) {
	switch op {
	case OpAdd, OpOr, OpXor, OpUMax, OpFAdd:
		return 0, true
	case OpMul:
		return 1, true
	case OpFMul:
		return floatBits(t, 1), true
	case OpAnd, OpUMin:
		return t.Wrap(^uint64(0)), true
	case OpSMax:
		return t.SignBit(), true
	case OpSMin:
		return t.SignBit() - 1, true
	}
	return 0, false
}

func validSubGroupOp(v *Value, x, y Type) bool {
	t := v.Type
	isNumber := (t.IsInt() || t.IsFloat()) && !t.IsVector()
	switch v.Op {
	case OpExchange:
		return isNumber && x == t && y == I32
	case OpBallot:
		return t == I32 && x == Bool
	case OpCombine:
		op, span := Combination(v.Aux).Op(), Combination(v.Aux).Span()
		_, ok := Identity(op, t)
		isCluster, isScan := span > 0 && span <= SubGroupSize && span&(span-1) == 0, span > SubGroupSize && span <= SpanExclusive
		suitsType := isNumber && x == t && t.IsFloat() == op.In(ClassFloat)
		return ok && suitsType && (isCluster || isScan)
	}
	return t == Void
}
