package opt

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// The number of times that a counted exit lets its loop go on, as an unsigned number that is computed before the loop.
// With first for what the first test sees, and d for its distance from the limit in steps:
//
//	k != limit      d, which wraps as k does
//	k <  limit      first < limit ? d : 0
//	k <= limit      first <= limit ? d + 1 : 0, or for ever if the limit is the largest number
//
// The same holds downward. A count that may not fit the counter's type has 64 bits, and the largest stands for ever.
// An integer must step by one, since a longer step may pass over its limit. A pointer's limit must lie a whole
// number of steps away, or be near.

// loopCount is a counted exit whose count can be computed.
type loopCount struct {
	*analysis.CountedExit
	step, lead int64 // in bytes for a pointer; lead is from the start to the first test
	// distance is from the start to the limit. It cancels if it does not depend on the start.
	distance analysis.Step
	cancels  bool
	// hasObject is set for a pointer that is not made from a number.
	hasObject bool
}

const (
	forever = -1
	// maxNearScale is the largest element of which any 32-bit number still leaves a pointer near its object.
	maxNearScale = 64
)

// findCount returns nil if the count of an exit cannot be computed before its loop.
func (f *function) findCount(exit *analysis.CountedExit, loop *ir.Loop) *loopCount {
	step, lead, isConstant := exit.ConstantStep()
	t := exit.Tested.Type
	if !isConstant || step == 0 || loop.Defines(exit.Limit) || t.Bits() < 32 {
		return nil
	}
	if movesAway := exit.Relation == pick(step > 0, analysis.Above, analysis.Below); movesAway {
		return nil
	}
	c := &loopCount{CountedExit: exit, step: step, lead: lead}
	if c.isExtended() {
		return pick(magnitude(step) == 1 && c.canNarrowLimit(), c, nil)
	}
	c.distance, c.cancels = f.Distance(exit.Counter.Start, exit.Limit, loop)
	if !t.IsPtr() {
		return pick(magnitude(step) == 1, c, nil)
	}
	root := f.Root(exit.Counter.Start)
	c.hasObject = root != nil && !isLiteral(root) && root.Op != ir.OpIntToPtr
	return pick(c.countsPointer(), c, nil)
}

func (c *loopCount) isExtended() bool { return c.Extension != ir.OpInvalid }

func (c *loopCount) isPointer() bool { return c.Tested.Type.IsPtr() }

func (c *loopCount) canNarrowLimit() bool {
	keepsOrder := c.Extension == ir.OpSExt || !c.Signed
	return c.Relation == analysis.Unlike || c.Relation == analysis.Below && !c.OrEqual && keepsOrder
}

func (c *loopCount) countsPointer() bool {
	isOtherPointer := func(t analysis.Term) bool { return len(t.Invariants) > 0 && t.Invariants[0].Type.IsPtr() }
	if c.Signed || magnitude(c.step) > maxSplitOffset || slices.ContainsFunc(c.distance, isOtherPointer) {
		return false
	}
	shifts := isPowerOfTwo(magnitude(c.step))
	switch {
	case c.Relation == analysis.Unlike:
		return c.isWholeSteps()
	case c.isNear():
		return c.isWholeSteps() || shifts
	}
	return c.isWholeSteps() && shifts && !c.OrEqual
}

func (c *loopCount) isWholeSteps() bool {
	return c.lead%c.step == 0 && !slices.ContainsFunc(c.distance, func(t analysis.Term) bool { return t.Factor%c.step != 0 })
}

// isNear reports whether a pointer and its limit are at 32-bit indexes from one pointer. They then compare as their
// offsets do, or else the outcome would depend on where the object happens to lie.
func (c *loopCount) isNear() bool {
	isSmall := func(t analysis.Term) bool {
		if len(t.Invariants) == 0 {
			return magnitude(t.Factor) <= math.MaxInt32
		}
		x := t.Invariants[0]
		isIndex := len(t.Invariants) == 1 && (x.Type.Bits() <= 32 || x.Op == ir.OpZExt)
		return isIndex && magnitude(t.Factor) <= maxNearScale
	}
	isFar := slices.ContainsFunc(c.distance, func(t analysis.Term) bool { return !isSmall(t) })
	return c.hasObject && !isFar && magnitude(c.lead) <= maxSplitOffset
}

// isPlain reports whether the test compares an integer that goes up, as it is, with its limit.
func (c *loopCount) isPlain() bool {
	return c.Relation == analysis.Below && c.Offset == 0 && !c.isExtended() && !c.isPointer()
}

// cancelsIfEntered reports whether the count depends on the start only through the first test.
func (c *loopCount) cancelsIfEntered() bool {
	return c.cancels && c.Relation != analysis.Unlike && !c.OrEqual && !c.isNear()
}

// emit computes the count.
func (c *loopCount) emit(b *ir.Builder) *ir.Value {
	switch {
	case c.isExtended():
		return c.emitExtended(b)
	case c.isNear() && c.Relation != analysis.Unlike:
		return c.emitNear(b)
	case c.Relation == analysis.Unlike:
		return c.emitIfEntered(b)
	case c.isPointer():
		return b.Select(c.emitFirstTest(b), c.emitIfEntered(b), b.Const(ir.I64, 0))
	case !c.OrEqual:
		return c.emitClamped(b, c.Limit, c.Signed)
	}
	trips := b.BinaryInt(ir.OpAdd, b.Convert(ir.OpZExt, ir.I64, c.emitIfEntered(b)), 1)
	trips = b.Select(c.emitFirstTest(b), trips, b.Const(ir.I64, 0))
	return b.Select(b.Binary(ir.OpEq, c.Limit, b.Const(c.Limit.Type, c.extreme())), b.ConstInt(ir.I64, forever), trips)
}

// emitPlusOne computes the number of tests, which is one more than the count.
func (c *loopCount) emitPlusOne(b *ir.Builder) *ir.Value {
	trips, start := c.emit(b), c.Counter.Start
	// Only a walk from one extreme to the other takes the largest count.
	startsInside := start.IsConst() && start.Type.Wrap(start.Aux+uint64(c.lead)) != start.Type.Wrap(^c.extreme())
	switch {
	case trips.Type == ir.I64:
		trips = b.BinaryInt(ir.OpUMin, trips, forever-1)
	case c.Relation == analysis.Unlike || c.isExtended() || !startsInside:
		trips = b.Emit(ir.OpZExt, ir.I64, trips)
	}
	return b.BinaryInt(ir.OpAdd, trips, 1)
}

// extreme returns the bits of the last number before the counter wraps.
func (c *loopCount) extreme() uint64 {
	t := c.Tested.Type
	least := pick(c.Signed, t.SignBit(), 0)
	return pick(c.step > 0, t.Wrap(^least), least)
}

func (c *loopCount) emitFirst(b *ir.Builder) *ir.Value {
	if c.isPointer() {
		return b.Offset(c.Counter.Start, c.lead)
	}
	return b.BinaryInt(ir.OpAdd, c.Counter.Start, c.lead)
}

// emitFirstTest computes whether the first test of a counter that is below or above its limit lets the loop go on.
func (c *loopCount) emitFirstTest(b *ir.Builder) *ir.Value {
	op := pick(c.Signed, pick(c.OrEqual, ir.OpSLe, ir.OpSLt), pick(c.OrEqual, ir.OpULe, ir.OpULt))
	if c.Relation == analysis.Above {
		return b.Binary(op, c.Limit, c.emitFirst(b))
	}
	return b.Binary(op, c.emitFirst(b), c.Limit)
}

// emitIfEntered computes the steps that take the counter from the first test to its limit.
func (c *loopCount) emitIfEntered(b *ir.Builder) *ir.Value {
	if !c.isPointer() {
		return c.emitDistance(b, c.Tested.Type, c.step)
	}
	// Steps of 2^n bytes go round the address space that many times sooner than the number of them wraps.
	period := uint64(math.MaxUint64) >> bits.TrailingZeros64(magnitude(c.step))
	return b.BinaryInt(ir.OpAnd, c.emitDistance(b, ir.I64, c.step), int64(period))
}

// emitDistance computes the distance from the first test to the limit, in a unit that divides all its terms.
func (c *loopCount) emitDistance(b *ir.Builder, t ir.Type, unit int64) *ir.Value {
	quotient := slices.Clone(c.distance)
	for i := range quotient {
		quotient[i].Factor /= unit
	}
	return b.BinaryInt(ir.OpAdd, quotient.Emit(b, t, func(x *ir.Value) *ir.Value { return x }), -c.lead/unit)
}

// emitClamped computes the count of an integer with a strict test, in a form that shows its range.
func (c *loopCount) emitClamped(b *ir.Builder, limit *ir.Value, signed bool) *ir.Value {
	first := c.emitFirst(b)
	if c.step > 0 {
		return b.Binary(ir.OpSub, b.Binary(pick(signed, ir.OpSMax, ir.OpUMax), limit, first), first)
	}
	return b.Binary(ir.OpSub, first, b.Binary(pick(signed, ir.OpSMin, ir.OpUMin), limit, first))
}

// emitNear computes the count of a pointer that is below or above a near limit.
func (c *loopCount) emitNear(b *ir.Builder) *ir.Value {
	size, extra := int64(magnitude(c.step)), pick[int64](c.OrEqual, 1, 0)
	if c.isWholeSteps() {
		return b.BinaryInt(ir.OpSMax, b.BinaryInt(ir.OpAdd, c.emitDistance(b, ir.I64, c.step), extra), 0)
	}
	bytes := b.BinaryInt(ir.OpAdd, c.emitDistance(b, ir.I64, c.step/size), extra+size-1)
	return b.BinaryInt(ir.OpLShr, b.BinaryInt(ir.OpSMax, bytes, 0), log2(uint64(size)))
}

// emitExtended computes the count of a 32-bit counter with a 64-bit limit, which it may never reach.
func (c *loopCount) emitExtended(b *ir.Builder) *ir.Value {
	limit := c.Limit
	if c.Relation == analysis.Below && c.Extension == ir.OpSExt {
		limit = b.BinaryInt(ir.OpSMax, limit, math.MinInt32)
		if !c.Signed {
			// An int that is compared as a size_t leaps over all the limits from 2^31 to -2^31 at once.
			return c.emitClamped(b, b.Emit(ir.OpTrunc, ir.I32, b.BinaryInt(ir.OpSMin, limit, 1<<31)), false)
		}
	}
	narrow := b.Emit(ir.OpTrunc, ir.I32, limit)
	var trips *ir.Value
	if c.Relation == analysis.Unlike {
		trips = b.BinaryInt(ir.OpMul, b.Binary(ir.OpSub, narrow, c.emitFirst(b)), c.step)
	} else {
		trips = c.emitClamped(b, narrow, c.Signed)
	}
	isReached := b.Binary(ir.OpEq, b.Emit(c.Extension, ir.I64, narrow), limit)
	return b.Select(isReached, b.Emit(ir.OpZExt, ir.I64, trips), b.ConstInt(ir.I64, forever))
}
