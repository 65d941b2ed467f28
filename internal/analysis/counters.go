package analysis

import (
	"math"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Ranges of loop counters. A counter wraps like any integer, unless the test at the top of its loop stops it first:
//
//	for (int i = 0; i < n; i++)       i is at most INT_MAX - 1 in the body, so i + 1 fits and i is never negative
//	for (int i = 0; i < n; i += 4)    i + 4 may wrap, unless more is known of n

// phiRange joins the ranges of a phi's arguments. One that moves the phi one way leaves it its other bound.
func (rs *Ranges) phiRange(phi *ir.Value, depth int) Range {
	r := Range{Low: math.MaxInt64, High: math.MinInt64, Zeros: math.MaxUint64}
	for i, arg := range phi.Args {
		sum, ok := rs.sumAlong(phi, i)
		if !ok {
			r = r.union(rs.of(arg, depth))
			continue
		}
		step, isExact := rs.stepRange(&sum, depth)
		next, fits := rs.nextCount(phi, phi.Block.Preds[i], step, depth)
		fits = isExact && (fits || sum.NoWrap()&ir.NoSignedWrap != 0)
		r.Zeros &= lowBits(step.TrailingZeros())
		switch {
		case fits && step.NonNegative():
			r.High = max(r.High, next.High)
		case fits && step.High <= 0:
			r.Low = min(r.Low, next.Low)
		default:
			r.Low, r.High = math.MinInt64, math.MaxInt64
		}
	}
	if r.Low > r.High {
		return anything(phi.Type)
	}
	return r.within(phi.Type)
}

// sumAlong returns the recurrence that adds to a phi on the way to one of its edges, if there is one.
func (rs *Ranges) sumAlong(phi *ir.Value, edge int) (Recurrence, bool) {
	next := phi.Args[edge].Resolved()
	if AddendScale(next) == 0 || !rs.dom.Dominates(phi.Block, phi.Block.Preds[edge]) {
		return Recurrence{}, false
	}
	return RecurrenceThrough(phi, next)
}

// stepRange bounds what one round of a sum adds. The bounds are exact unless they leave 64 bits; the zeros always are.
func (rs *Ranges) stepRange(sum *Recurrence, depth int) (step Range, isExact bool) {
	step, isExact = Range{Zeros: math.MaxUint64}, true
	for i, u := range sum.Updates {
		operand := rs.of(u.Operand(), depth)
		if i == 0 && u.Op == ir.OpAdd {
			step = operand
			continue
		}
		var fits bool
		step, fits = Unwrapped(u.Op, ir.I64, step, operand)
		isExact = isExact && fits
	}
	return step, isExact
}

// CountsWithoutWrapping reports whether v, in the given block, is a counter's next value that its loop's test keeps in range.
func (rs *Ranges) CountsWithoutWrapping(v *ir.Value, in *ir.Block) bool {
	phi := v.Args[0]
	isNext := func(arg *ir.Value) bool { return arg.Resolved() == v }
	addsToPhi := v.Op == ir.OpAdd && phi.Op == ir.OpPhi
	if !addsToPhi || rs.dom == nil || !slices.ContainsFunc(phi.Args, isNext) {
		return false
	}
	_, fits := rs.nextCount(phi, in, rs.Of(v.Args[1]), maxDepth)
	return fits
}

// nextCount bounds phi + step as it is computed in a block, and reports whether that is sure not to wrap.
func (rs *Ranges) nextCount(phi *ir.Value, in *ir.Block, step Range, depth int) (next Range, fits bool) {
	count, t := rs.testedCount(phi, in, depth), phi.Type
	next = Range{Low: saturatedSum(count.Low, step.Low), High: saturatedSum(count.High, step.High)}
	return next, count.High <= t.MaxSigned()-max(step.High, 0) && count.Low >= t.MinSigned()-min(step.Low, 0)
}

// testedCount returns what the test that ends a phi's block says of the phi, on the way to another block.
func (rs *Ranges) testedCount(phi *ir.Value, to *ir.Block, depth int) Range {
	count := anything(phi.Type)
	test, truth := rs.testLeadingTo(phi.Block, to)
	if test == nil || !test.Op.In(ir.ClassInequality) {
		return count
	}
	lesser, greater := test.Args[0].Resolved(), test.Args[1].Resolved()
	isSigned, isStrict := test.Op == ir.OpSLt || test.Op == ir.OpSLe, test.Op == ir.OpSLt || test.Op == ir.OpULt
	if !truth {
		lesser, greater, isStrict = greater, lesser, !isStrict
	}
	var gap int64
	if isStrict {
		gap = 1
	}
	switch {
	case lesser == phi:
		if limit := rs.of(greater, depth); isSigned || limit.NonNegative() {
			count.High = max(saturatedSum(limit.High, -gap), count.Low)
		}
	case greater == phi && isSigned:
		count.Low = min(saturatedSum(rs.of(lesser, depth).Low, gap), count.High)
	}
	return count
}

// testLeadingTo returns the condition that ends header, if only one outcome of it leads to the other block.
func (rs *Ranges) testLeadingTo(header, to *ir.Block) (test *ir.Value, truth bool) {
	end := header.Terminator()
	if end == nil {
		end = rs.OpenEnd
	}
	if end == nil || end.Op != ir.OpBranch {
		return nil, false
	}
	for i, succ := range header.Succs {
		if len(succ.Preds) == 1 && rs.dom.Dominates(succ, to) {
			return end.Args[0].Resolved(), i == 0
		}
	}
	return nil, false
}
