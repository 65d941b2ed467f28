package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// Rivals. The cost model cannot know how often lanes part, or what the caches hold. So a plan comes with the others
// that may beat it, each one step away, and the executor times them once a kernel has run long enough. The winner has
// rivals of its own, so a race can go several steps.

// rivalries are the steps, with the likeliest gain first. Each changes a copy of the plan, and reports whether that
// is worth a compilation. A step that drops the Regions leaves them to the cost model.
var rivalries = []func(*Planner, *Plan) bool{
	(*Planner).otherWalk,
	(*Planner).otherDeferring,
	(*Planner).withoutLanes,
	(*Planner).withLanes,
	(*Planner).otherLayout,
	(*Planner).withIterations,
	(*Planner).withoutIterations,
	(*Planner).withIrregularRegionsScalar,
	(*Planner).wider,
	(*Planner).narrower,
	(*Planner).oneAtATime,
	(*Planner).otherDirection,
	(*Planner).fewerRows,
	(*Planner).rowByRow,
	(*Planner).withoutFission,
	(*Planner).otherOrder,
	(*Planner).withoutPrefetching,
}

// Rivals returns the text of the plans that may be faster than the one that was made.
func (p *Planner) Rivals() (texts []string) {
	if p.scalarOnly || p.countsOnLockstep() {
		return nil
	}
	for _, change := range rivalries {
		rival := p.Plan
		rival.Regions = slices.Clone(rival.Regions)
		if change(p, &rival) {
			texts = append(texts, rival.String())
		}
	}
	return texts
}

// countsOnLockstep reports whether work-items seem to exchange values with no barrier, as they do in a GPU's warp.
// That is a data race, whose result depends on the plan, and should at least not change while the program runs.
func (p *Planner) countsOnLockstep() bool {
	return p.anyValue(func(v *ir.Value) bool {
		_, isOrdered := v.Ordering()
		isVolatileLocal := v.Op == ir.OpStore && v.Flags&ir.Volatile != 0 && v.Args[0].Type.Space == ir.SpaceLocal
		return isVolatileLocal && !isOrdered || v.Op == ir.OpFence && v.Aux&ir.FenceLocal != 0
	})
}

func (p *Planner) anyValue(matches func(*ir.Value) bool) bool {
	return slices.ContainsFunc(p.k.Func.CallTree(), func(f *ir.Func) bool { return ir.Any(f.Values, matches) })
}

// wastesLanes reports whether a region in lanes may leave many of them idle, or takes them one by one.
func (b *Body) wastesLanes() bool {
	return b.Mode == Lanes && (b.Shapes == nil || !isPlainArithmetic(b.Shapes) || hasFarLanes(b.Shapes))
}

// hasFarLanes reports whether the lanes of an access are a constant distance apart, but not neighbours.
func hasFarLanes(shapes *shape.Analysis) bool {
	return ir.Any(shapes.Func.Values, func(v *ir.Value) bool {
		if !isLoadOrStore(v) {
			return false
		}
		stride := shapes.Arg(v, 0).Stride
		return max(stride, -stride) > int64(v.DataType().ElemSize())
	})
}

// otherWalk puts small groups in bundles, or takes them out.
func (p *Planner) otherWalk(rival *Plan) bool {
	if p.Bundle == nil {
		*rival = Plan{Walk: kernel.WalkBundles, Strategy: Strategy{Lanes: true, MaxWidth: p.k.Target.Lanes()}}
		return p.mayBundle
	}
	size := p.k.LocalSize[1]
	*rival = Plan{Walk: kernel.WalkRows, Strategy: Strategy{Lanes: size > 2, MaxWidth: min(size, 2)}}
	if rival.Lanes {
		rival.Walk, rival.MaxWidth = kernel.WalkFlat, max(size, BaseWidth)
	}
	return true
}

func (p *Planner) withoutLanes(rival *Plan) bool {
	rival.Lanes, rival.MaxWidth, rival.Regions = false, p.roomForLanes, nil
	return !p.k.Lockstep && p.Bundle == nil && slices.ContainsFunc(p.Bodies, (*Body).wastesLanes)
}

func (p *Planner) withLanes(rival *Plan) bool {
	rival.Lanes, rival.MaxWidth, rival.Regions = true, p.roomForLanes, nil
	return !p.Plan.Lanes && (p.k.GroupSize() != 1 || p.k.Walk == kernel.WalkAcross)
}

func (p *Planner) withIterations(rival *Plan) bool {
	rival.Strategy, rival.Regions = Strategy{MaxWidth: 1, Transposed: rival.Transposed}, nil
	return p.Plan.MaxWidth > 1 && p.mayPreferIterations
}

// withoutIterations suits loops that prove short, and guesses that keep failing.
func (p *Planner) withoutIterations(rival *Plan) (changed bool) {
	for i := range rival.Regions {
		changed = changed || rival.Regions[i].Iterations
		rival.Regions[i].Iterations = false
	}
	return changed
}

// withIrregularRegionsScalar keeps the lanes for the regions that fill them.
func (p *Planner) withIrregularRegionsScalar(rival *Plan) bool {
	var changed, kept bool
	for i, body := range p.Bodies {
		if body.wastesLanes() && p.hasLoops(body) {
			rival.Regions[i], changed = Region{Mode: Scalar, Width: 1, Bounded: body.Bounded}, true
		} else {
			kept = kept || body.Mode == Lanes
		}
	}
	return changed && kept && !p.k.Lockstep
}

func (p *Planner) hasLoops(b *Body) bool { return len(p.k.Analyses(b.Source.Func).Loops().Loops) > 0 }

func (p *Planner) wider(rival *Plan) (changed bool) {
	for i := range rival.Regions {
		r, limit := &rival.Regions[i], MaxMasked
		if r.Mode == Interleaved {
			limit = maxUnits
		}
		if p.Bundle == nil { // whose rows grow with the width
			limit = p.fitToRows(p.k.Traversal, limit, 1)
		}
		if r.Width > 1 && 2*r.Width <= limit {
			r.Width, changed = 2*r.Width, true
			rival.MaxWidth = max(rival.MaxWidth, r.Width)
		}
	}
	return changed
}

func (p *Planner) narrower(rival *Plan) (changed bool) {
	widest := 0
	for i := range rival.Regions {
		if r := &rival.Regions[i]; r.Width > BaseWidth || r.Mode == Interleaved && r.Width > 2 {
			r.Width, changed = r.Width/2, true
		}
		widest = max(widest, rival.Regions[i].Width)
	}
	rival.MaxWidth = widest // so that private memory is no sparser than it need be
	return changed
}

func (p *Planner) oneAtATime(rival *Plan) bool {
	rival.Strategy, rival.Regions = Strategy{MaxWidth: 1, Transposed: rival.Transposed}, nil
	return slices.ContainsFunc(p.Bodies, func(b *Body) bool { return b.Mode == Interleaved })
}

// otherDirection needs groups that suit both, since a race cannot change their shape.
func (p *Planner) otherDirection(rival *Plan) bool {
	rival.Transposed, rival.Strips, rival.Regions = !rival.Transposed, false, nil
	suitsBoth := min(p.k.LocalSize[0], p.k.LocalSize[1]) >= BaseWidth
	return suitsBoth && !p.k.Lockstep && p.Bundle == nil && slices.ContainsFunc(p.Bodies, (*Body).wastesLanes)
}

// otherOrder undoes the choices that only serve the caches.
func (p *Planner) otherOrder(rival *Plan) (changed bool) {
	for i := range rival.Regions {
		changed = changed || rival.Regions[i].Columns
		rival.Regions[i].Columns = false
	}
	if rival.Strips {
		rival.Regions = nil
	}
	changed = changed || rival.Strips || rival.ShortSpans
	rival.Strips, rival.ShortSpans = false, false
	return changed
}

func (p *Planner) withoutPrefetching(rival *Plan) (changed bool) {
	changed, rival.Tiles = rival.Tiles, false
	for i := range rival.Regions {
		r := &rival.Regions[i]
		changed = changed || r.Streams || r.Ahead
		r.Streams, r.Ahead = false, false
	}
	return changed
}
