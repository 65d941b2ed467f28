package plan

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// The order in which work-items and the iterations of their loops are visited decides how well memory is
// used. Work-items do not depend on each other between barriers, so any order is right.

// transposeGain is how much cheaper lanes along dimension 1 must be, as they cannot span groups.
const transposeGain = 1.5

// weighTransposing estimates lanes along dimension 1, which are better if memory is contiguous that way.
func (p *Planner) weighTransposing(current estimate) (down estimate, isBetter bool) {
	t, column := p.k.Traversal, p.k.LocalSize[1]
	if t.AnyShape {
		column = BaseWidth
	}
	if t.Walk == kernel.WalkFlat || column < BaseWidth/2 || !p.k.Rules.Has(rule.Transpose) {
		return current, false
	}
	t.Transposed = true
	down = p.estimate(t)
	down.inLanes *= float64(BaseWidth) / float64(min(column, BaseWidth))
	return down, down.inLanes*transposeGain <= min(current.inLanes, current.alone)
}

// prefersStrips reports whether the kernel's loop walks down the columns of a matrix, and the work-items that run
// together cover at most little bytes of a row. In strips, the group uses each row while it is in the cache (Kim and
// others 2015).
func (p *Planner) prefersStrips(e estimate, together func() int, little int64) bool {
	loops := e.shapes.Loops.Loops
	if p.k.HasBarriers || len(loops) != 1 || !p.k.Rules.Has(rule.Strips) {
		return false
	}
	width := together()
	walksColumn := func(v *ir.Value) bool {
		size := int64(v.Type.Size())
		return e.farStep(v) != nil && e.shapes.Arg(v, 0).Stride == size && int64(width)*size <= little
	}
	return e.traversal.RowLength() >= 2*width && ir.Any(loops[0].Values, walksColumn)
}

// mayRunInStrips reports whether the kernel has one loop, which could hold a barrier.
func (p *Planner) mayRunInStrips() bool {
	loops := p.k.Analyses(p.k.Func).Loops().Loops
	return !p.k.HasBarriers && !p.hasPrivateMemory && len(loops) == 1 && !p.k.AnalyzeGroup().IsDivergent(loops[0])
}

// rowsShareLines reports whether a region gathers or scatters in global memory at places that the next
// row uses too, as a transposition does. The cache may not hold the lines of a whole row until then.
func (r *regionPlanner) rowsShareLines(wide *shape.Analysis) bool {
	k := r.k
	hasLongRows := k.Walk != kernel.WalkFlat && k.LocalSize[k.Axis(1)] > 1 && k.RowLength() > wide.Width
	if !hasLongRows || !k.Rules.Has(rule.Columns) {
		return false
	}
	var down *shape.Analysis
	return ir.Any(r.f.Values, func(v *ir.Value) bool {
		if v.Op == ir.OpCall || !r.model(wide).isIrregular(v) || v.Args[0].Type.Space != ir.SpaceGlobal {
			return false
		}
		if down == nil {
			lanes := k.LanesAlong(r.f, 1, BaseWidth)
			lanes.Guessable, lanes.LikelyEqual = wide.Guessable, wide.LikelyEqual
			down = k.Program.Analyze(r.f, lanes)
		}
		address := down.Arg(v, 0)
		return !address.IsVarying() && max(address.Stride, -address.Stride) < k.Target.Caches.Line
	})
}

// prefersShortSpans reports whether the rows of a group probably read the same memory, rather than stream.
// Long rows would push that out of the cache.
func (p *Planner) prefersShortSpans() bool {
	first := p.Bodies[0]
	f := first.Source.Func
	loops := p.Plan.MaxWidth > 1 && len(p.k.Analyses(f).Loops().Loops) > 0
	gathers := first.Wide && ir.Any(first.Shapes.Func.Values, p.model(first.Shapes).isIrregular)
	return (loops || gathers) && p.k.NumRows() > 1 && p.k.Rules.Has(rule.ShortSpans)
}
