package analysis

import "github.com/weftcl/weft/internal/ir"

// Distance returns to - from, for two integers or pointers that are at hand before a loop. It is a sum of products,
// and holds in the wrapping arithmetic of their type. What the two have in common drops out, and cancels reports
// whether all the values of from did:
//
//	row + 1  to  row + n          n - 1, which cancels
//	i*n      to  (i + 1)*n        n, which cancels
//	&a[i]    to  &a[j]            4*j - 4*i
func (f *Func) Distance(from, to *ir.Value, loop *ir.Loop) (distance Step, cancels bool) {
	sum := linearSum{nest: f.Loops(), before: loop.Preheader(), bits: from.Type.Bits()}
	origin := sum.of(from, maxDepth)
	distance = sum.of(to, maxDepth).plus(origin.scaled(-1))
	for _, t := range origin {
		if len(t.Invariants) > 0 && distance.has(t) {
			return distance, false
		}
	}
	return distance, true
}

// linearSum takes values apart into constant multiples of others.
type linearSum struct {
	nest   *ir.LoopNest
	before *ir.Block // where the parts are to be used
	bits   int       // of the sum
}

func (s linearSum) of(v *ir.Value, depth int) Step {
	whole := Step{{Factor: 1}}.times(v)
	mayWrapApart := v.Type.Bits() < s.bits && v.Flags&ir.NoSignedWrap == 0
	loop := s.nest.Of(v.Block)
	inEarlierLoop := loop != nil && !loop.Contains(s.before)
	if depth == 0 || mayWrapApart || inEarlierLoop {
		return whole
	}
	arg := func(i int) Step { return s.of(v.Args[i], depth-1) }
	switch {
	case AddendScale(v) != 0:
		return arg(0).plus(arg(1).scaled(AddendScale(v)))
	case v.Op == ir.OpMul:
		if x, y := arg(0), arg(1); len(x)*len(y) <= maxTerms {
			return multiply(x, y)
		}
	case v.Op == ir.OpShl && v.Args[1].IsConst():
		return arg(0).scaled(1 << shiftCount(v))
	case v.Op == ir.OpSExt && v.Args[0].Type.IsInt(), v.Op == ir.OpBitcast && v.Type.IsPtr():
		return arg(0)
	}
	return whole
}

func multiply(x, y Step) (product Step) {
	for _, t := range y {
		part := x.scaled(t.Factor)
		for _, factor := range t.Invariants {
			part = part.times(factor)
		}
		product = product.plus(part)
	}
	return product
}
