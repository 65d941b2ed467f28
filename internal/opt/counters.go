package opt

import (
	"math"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Facts of loop counters. A counter wraps like any integer, unless the loop's test stops it first:
//
//	for (int i = 0; i < n; i++)       i is at most INT_MAX - 1 in the body, so i + 1 fits and i is never negative
//	for (int i = 0; i < n; i += 4)    i + 4 may wrap, unless more is known of n

// phiFacts joins the facts of a phi's arguments. An argument that moves the phi one way leaves it its other bound.
func (s *folder) phiFacts(phi *ir.Value, depth int) facts {
	t := phi.Type
	k := facts{lo: math.MaxInt64, hi: math.MinInt64, zeros: math.MaxUint64}
	for i, arg := range phi.Args {
		arg = arg.Resolved()
		if arg.Op != ir.OpAdd || arg.Args[0].Resolved() != phi {
			k = k.union(s.factsAt(arg, depth))
			continue
		}
		step := s.factsAt(arg.Args[1], depth)
		k.zeros &= lowBits(step.trailingZeros())
		next, fits := s.nextCount(phi, phi.Block.Preds[i], step, depth)
		switch fits = fits || arg.Flags&ir.NoSignedWrap != 0; {
		case fits && step.nonNegative():
			k.hi = max(k.hi, next.hi)
		case fits && step.hi <= 0:
			k.lo = min(k.lo, next.lo)
		default:
			k.lo, k.hi = math.MinInt64, math.MaxInt64
		}
	}
	if k.lo > k.hi {
		return anything(t)
	}
	return k.within(t)
}

// countsWithoutWrapping reports whether the sum v, in the open block, is a counter that its loop's test keeps in range.
func (s *folder) countsWithoutWrapping(v *ir.Value) bool {
	phi := v.Args[0]
	isNext := func(arg *ir.Value) bool { return arg.Resolved() == v }
	if v.Op != ir.OpAdd || phi.Op != ir.OpPhi || s.scope == nil || !slices.ContainsFunc(phi.Args, isNext) {
		return false
	}
	_, fits := s.nextCount(phi, s.Block, s.facts(v.Args[1]), maxDepth)
	return fits
}

// nextCount bounds phi + step as it is computed in a block, and reports whether that is sure not to wrap.
func (s *folder) nextCount(phi *ir.Value, in *ir.Block, step facts, depth int) (next facts, fits bool) {
	count := s.testedCount(phi, in, depth)
	next = facts{lo: saturatedSum(count.lo, step.lo), hi: saturatedSum(count.hi, step.hi)}
	return next, count.hi <= maxSigned(phi.Type)-max(step.hi, 0) && count.lo >= minSigned(phi.Type)-min(step.lo, 0)
}

// testedCount returns what the test that ends a phi's block says of the phi, on the way to another block.
func (s *folder) testedCount(phi *ir.Value, to *ir.Block, depth int) facts {
	count := anything(phi.Type)
	test := s.testLeadingTo(phi.Block, to)
	if test == nil || test.Op < ir.OpSLt || test.Op > ir.OpULe {
		return count
	}
	gap, signed := pick[int64](test.Op == ir.OpSLt || test.Op == ir.OpULt, 1, 0), test.Op <= ir.OpSLe
	switch x, y := test.Args[0].Resolved(), test.Args[1].Resolved(); {
	case x == phi:
		if limit := s.factsAt(y, depth); signed || limit.nonNegative() {
			count.hi = max(saturatedSum(limit.hi, -gap), count.lo)
		}
	case y == phi && signed:
		count.lo = min(saturatedSum(s.factsAt(x, depth).lo, gap), count.hi)
	}
	return count
}

// testLeadingTo returns the condition that ends header, if only its truth leads to the other block.
func (s *folder) testLeadingTo(header, to *ir.Block) *ir.Value {
	end := header.Terminator()
	if end == nil {
		end = s.scratch.queue[len(s.scratch.queue)-1] // the header is the open block
	}
	if end.Op != ir.OpBranch || len(header.Succs[0].Preds) > 1 || !s.scope.Dominates(header.Succs[0], to) {
		return nil
	}
	return end.Args[0].Resolved()
}
