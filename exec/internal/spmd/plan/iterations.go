package plan

import (
	"math"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Kernels written for CPUs give each work-item a long stretch of memory. Lanes of work-items would all
// gather there, so the iterations of the loop become the lanes instead.

const (
	// IterationLanes is how many iterations run together.
	IterationLanes = 16
	// shortLoopLoss is how much dearer than lanes of work-items it may be to have none, if a loop proves short.
	// A long loop gains more than that.
	shortLoopLoss = 3
)

// IterationLoop is `for (; counter < limit; counter++)` with no other branch, which is the form that the optimizer
// gives a counted loop. The test may also be <=, and anywhere in the header. Its other phis are reductions.
type IterationLoop struct {
	Loop    *ir.Loop
	Counter *ir.Value
	Exit    analysis.CountedExit
	// Lead is how far ahead of the counter the value is that the exit tests.
	Lead       int64
	Reductions []*analysis.Recurrence
	Stretches  []Stretch
	WrapTests  []WrapTest
	// Reversed is set if the lanes take the iterations from last to first, so as to go up in memory.
	Reversed bool

	// Iteration is one of them, as a function of the counter, the address in each stretch, a pointer to each
	// reduction, and the Invariants.
	Iteration  *shape.Analysis
	Invariants []*ir.Value

	isLong bool
}

// findIterationLoops reports whether there are hottest loops, and all of them could have their iterations as lanes.
func (p *Planner) findIterationLoops() bool {
	if p.IterationLoops != nil {
		return true
	}
	var found []*IterationLoop
	for _, loop := range hottestLoops(p.k.Analyses(p.k.Func).Loops()) {
		c := p.asIterationLoop(loop)
		if c == nil {
			return false
		}
		found = append(found, c)
	}
	copier := ir.NewCopier(nil, p.k.Func, 1)
	for _, c := range found {
		c.outline(p.k.Program, copier)
	}
	p.IterationLoops = found
	return found != nil
}

// prefersIterations reports whether that suits all the hottest loops better than lanes of work-items.
func (p *Planner) prefersIterations(e estimate) bool {
	mayBeShort := p.k.GroupSize() == 1 || e.alone <= shortLoopLoss*e.inLanes
	isUnsuited := func(c *IterationLoop) bool {
		savesGathers := slices.ContainsFunc(c.Stretches, func(s Stretch) bool { return e.isIrregular(s.Access) })
		return !savesGathers || !c.isLong && !mayBeShort
	}
	return p.k.Rules.Has(rule.IterationLanes) && p.findIterationLoops() && !slices.ContainsFunc(p.IterationLoops, isUnsuited)
}

// Test returns the comparison of the counter with its limit.
func (c *IterationLoop) Test() *ir.Value { return c.Loop.Header.Terminator().Args[0] }

// Direction returns what the counter gains from one lane to the next.
func (c *IterationLoop) Direction() int64 {
	if c.Reversed {
		return -1
	}
	return 1
}

func (p *Planner) asIterationLoop(loop *ir.Loop) *IterationLoop {
	f := p.k.Analyses(p.k.Func)
	if len(loop.Blocks) != 2 || !f.IsCounted(loop) {
		return nil
	}
	exit := f.CountedExits(loop)[0]
	step, lead, _ := exit.ConstantStep()
	countsUp := step == 1 && exit.Relation == analysis.Below && exit.Tested.Type.IsInt() && exit.Extension == ir.OpInvalid
	if !countsUp || loop.Defines(exit.Limit) {
		return nil
	}
	c := &IterationLoop{Loop: loop, Counter: exit.Counter.Phi, Exit: exit, Lead: lead}
	for _, phi := range loop.Header.Phis() {
		if phi != c.Counter {
			c.Reductions = append(c.Reductions, f.ReductionOf(phi))
		}
	}
	if slices.Contains(c.Reductions, nil) || ir.Any(loop.Values, func(v *ir.Value) bool { return !c.admit(f, v) }) {
		return nil
	}
	count, _ := f.TripCount(loop, math.MaxInt)
	c.isLong, c.Reversed = count.Trips >= 4*IterationLanes, c.walksDown()
	return c
}

// admit reports whether v only computes on scalars, or goes through a stretch of memory.
func (c *IterationLoop) admit(f *analysis.Func, v *ir.Value) bool {
	isVector := func(v *ir.Value) bool { return v.Type.IsVector() }
	switch {
	case isVector(v) || slices.ContainsFunc(v.Args, isVector):
		return false
	case v.Op == ir.OpLoad || v.Op == ir.OpStore:
		return v.Flags&ir.Volatile == 0 && !v.DataType().IsPtr() && c.addStretch(f, v)
	}
	return v.Op == ir.OpPhi || v.Op.Is(ir.Pure|ir.Terminator)
}

// outline builds the Iteration.
func (c *IterationLoop) outline(program *shape.Program, copier *ir.Copier) {
	f := ir.NewFunc("iteration", ir.Void)
	b := ir.NewBuilder(f.NewBlock())
	var shapes []shape.Shape
	param := func(t ir.Type, stride int64) *ir.Value {
		shapes = append(shapes, shape.Affine(t, stride, 0))
		return f.AddParam(t)
	}
	direction := c.Direction()
	addresses, outside := map[*ir.Value]*ir.Value{}, map[*ir.Value]*ir.Value{}
	copier.Builder = b
	copier.Define(c.Counter, 0, param(c.Counter.Type, direction))
	for _, s := range c.Stretches {
		addresses[s.Access] = param(s.Pointer().Type, s.Stride*direction)
	}
	partials := make([]*ir.Value, len(c.Reductions))
	for i, r := range c.Reductions {
		partials[i] = param(ir.Ptr(ir.SpacePrivate), int64(r.Phi.Type.Size()))
		copier.Define(r.Phi, 0, b.Load(r.Phi.Type, partials[i]))
	}
	copier.Operand = func(v *ir.Value) *ir.Value {
		switch {
		case c.Loop.Defines(v) || outside[v] != nil:
		case v.IsConst():
			outside[v] = f.Import(v)
		default:
			outside[v], c.Invariants = param(v.Type, 0), append(c.Invariants, v)
		}
		return outside[v]
	}
	copier.Value = func(v *ir.Value, item int) *ir.Value {
		draft := copier.Duplicate(v, item)
		if address := addresses[v]; address != nil {
			draft.Args[0] = address
		}
		return b.Commit(draft)
	}
	for v := range c.Loop.Values {
		if v.Op != ir.OpPhi && !v.Op.Is(ir.Terminator) {
			copier.CopyValue(v)
		}
	}
	for i, r := range c.Reductions {
		b.Store(partials[i], copier.CopyOf(r.Next, 0))
	}
	b.Return()
	c.Iteration = program.Analyze(f, shape.Lanes{Width: IterationLanes, Params: shapes})
}
