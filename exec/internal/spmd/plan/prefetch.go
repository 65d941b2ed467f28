package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Hardware prefetchers leave two gaps. They keep too few lines under way for a kernel that streams through
// memory, and they do not follow a loop that strides far, as a grid-stride loop or one over tiles does.
const (
	// maxStreamLines bounds the requests of one run of work-items, which soon crowd out each other.
	maxStreamLines = 32
	// longIteration is the cost, for each cache line that a load reads, from which the core no longer
	// overlaps the misses of several iterations by itself.
	longIteration = 32
)

// Prefetches are the accesses of a region that ask for memory in advance.
type Prefetches struct {
	// Streams ask for what later work-items will access.
	Streams map[*ir.Value]bool
	// Leaps are those among them that the next group does not continue, and ask for what that will access.
	Leaps map[*ir.Value]bool
	// Ahead ask for what a later iteration will, and have the step of their address.
	Ahead map[*ir.Value]analysis.Step
	// Bypasses are the stores that may go past the caches instead.
	Bypasses map[*ir.Value]bool
}

// mayHaveTiles reports whether a loop holds a barrier, or will under a strategy.
func (p *Planner) mayHaveTiles(s Strategy) bool {
	loops := p.k.Analyses(p.k.Func).Loops()
	repeats := func(v *ir.Value) bool { return v.Op == ir.OpBarrier && loops.Of(v.Block) != nil }
	return p.k.Target.Prefetches && (s.Strips || p.k.HasBarriers && ir.Any(p.k.Func.Values, repeats))
}

func (r *regionPlanner) findPrefetches(b *Body, wanted Region) {
	if !r.k.Target.Prefetches {
		return
	}
	hasTiles := ir.Any(r.f.Values, func(v *ir.Value) bool { return v.Op == ir.OpPrefetch })
	switch {
	case !wanted.Streams || hasTiles:
	case b.Mode == Lanes && b.Wide:
		b.Prefetches.Streams = r.model(b.Shapes).findStreams(b.Width, 1)
	case !r.Plan.Lanes && len(r.loops().Loops) == 0:
		b.Prefetches.Streams = r.model(r.shapes(Scalar, BaseWidth)).findStreams(1, r.k.Target.Caches.Line/4)
	}
	b.Prefetches.Leaps = r.findLeaps(b.Prefetches.Streams)
	if wanted.Ahead && b.Mode == Lanes && b.Wide {
		b.Prefetches.Ahead = r.model(b.Shapes).findFarLoads()
	}
	b.Streams, b.Ahead = len(b.Prefetches.Streams) > 0, len(b.Prefetches.Ahead) > 0
}

// findLeaps returns the streams that the next group does not continue, such as the output of a transposition.
func (r *regionPlanner) findLeaps(streams map[*ir.Value]bool) map[*ir.Value]bool {
	k := r.k
	if len(streams) == 0 || k.Walk != kernel.WalkRows || k.NumRows() <= 1 {
		return nil
	}
	groups := shape.Lanes{Width: 2, Params: slices.Repeat([]shape.Shape{shape.Uniform}, len(r.f.Params)), Guessable: shape.Steering(r.f)}
	groups.Params[k.Index(kernel.GroupID)] = shape.Consecutive
	groups.Params[k.Index(kernel.Origin)] = shape.Affine(ir.I64, int64(k.LocalSize[0]), shape.NoWrap)
	shapes := k.Program.Analyze(r.f, groups)
	leaps := map[*ir.Value]bool{}
	for v := range streams {
		address := shapes.Arg(v, 0)
		leaps[v] = address.IsVarying() || address.Stride > k.Target.Caches.StreamDistance
	}
	return leaps
}

// stream stands for all the addresses that differ only by a small constant.
type stream struct{ base, index *ir.Value }

func streamOf(pointer *ir.Value, line int64) stream {
	pointer, _ = analysis.SplitOffsetBelow(pointer, line)
	if pointer.Op != ir.OpPtrAdd {
		return stream{base: pointer}
	}
	index, _ := analysis.SplitOffsetBelow(pointer.Args[1], line)
	return stream{pointer.Args[0], index}
}

// findStreams returns the accesses outside loops that later work-items continue, one for each stream. They run so
// many at a time, and those of a lower stride are not worth a request.
func (m model) findStreams(width int, leastStride int64) map[*ir.Value]bool {
	accesses, found := map[*ir.Value]bool{}, map[stream]bool{}
	line, lines := m.target.Caches.Line, int64(0)
	for v := range m.shapes.Func.Values {
		isGlobalAccess := isLoadOrStore(v) && v.Args[0].Type.Space == ir.SpaceGlobal
		if !isGlobalAccess || v.Block.Cold || m.shapes.Loops.Of(v.Block) != nil {
			continue
		}
		address, s := m.shapes.Arg(v, 0), streamOf(v.Args[0], line)
		streams := !address.IsVarying() && leastStride <= address.Stride && address.Stride <= line
		if !streams || found[s] {
			continue
		}
		lines += max(address.Stride*int64(width)/line, 1)
		if lines > maxStreamLines {
			break
		}
		found[s], accesses[v] = true, true
	}
	return accesses
}

// findFarLoads returns the plain loads that stride far, in loops that do too much for the core to overlap their misses.
func (m model) findFarLoads() map[*ir.Value]analysis.Step {
	steps, costs := map[*ir.Value]analysis.Step{}, map[*ir.Loop]float64{}
	for v := range m.shapes.Func.Values {
		loop, size := m.shapes.Loops.Of(v.Block), int64(v.Type.Size())
		if loop == nil || v.Op != ir.OpLoad || v.Block.Cold || m.shapes.Arg(v, 0).Stride != size {
			continue
		}
		step := m.farStep(v)
		differs := func(x *ir.Value) bool { return !m.shapes.At(x, v.Block).IsUniform() }
		if step == nil || slices.ContainsFunc(step, func(t analysis.Term) bool { return slices.ContainsFunc(t.Invariants, differs) }) {
			continue
		}
		if costs[loop] == 0 {
			costs[loop] = m.iterationCost(loop)
		}
		if lines := max(size*int64(m.shapes.Width)/m.target.Caches.Line, 1); costs[loop] >= float64(longIteration*lines) {
			steps[v] = step
		}
	}
	return steps
}

func (m model) iterationCost(loop *ir.Loop) (cost float64) {
	for v := range loop.Values {
		cost += m.costInLanes(v, m.shapes.Width) * float64(m.shapes.Width) / BaseWidth
	}
	return cost
}

// StepOfGlobalLoad returns how far the address of a load from global memory moves in each iteration of the innermost
// loop around it, if that can be computed where the load stands. It returns nil for any other value.
func StepOfGlobalLoad(f *analysis.Func, v *ir.Value) analysis.Step {
	loop := f.Loops().Of(v.Block)
	if loop == nil || v.Op != ir.OpLoad || v.Args[0].Type.Space != ir.SpaceGlobal {
		return nil
	}
	comesLater := func(x *ir.Value) bool {
		if x.Block == v.Block {
			return slices.Index(v.Block.Values, x) > slices.Index(v.Block.Values, v)
		}
		return x.Block != nil && !f.Dominators().Dominates(x.Block, v.Block)
	}
	step, _ := f.StepOf(v.Args[0], loop)
	if slices.ContainsFunc(step, func(t analysis.Term) bool { return slices.ContainsFunc(t.Invariants, comesLater) }) {
		return nil
	}
	return step
}

// farStep returns that step if hardware prefetchers do not follow it. One that is not constant, such as the length of
// a row, is taken to be far.
func (m model) farStep(v *ir.Value) analysis.Step {
	step := StepOfGlobalLoad(m.shapes.Func, v)
	if bytes, isConstant := step.Constant(); isConstant && max(bytes, -bytes) < m.target.Caches.FarStride {
		return nil
	}
	return step
}
