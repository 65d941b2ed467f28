package plan

import (
	"math"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Iterations as lanes. Kernels written for CPUs have few work-items, each with a long stretch of memory. Lanes of
// work-items would be empty or would gather there, so the iterations of a loop become the lanes instead. This file finds the
// loops, stretch.go looks at their memory, distribute.go at what must stay in order, and iterationcost.go at the gain.

const (
	// IterationLanes is how many iterations run together.
	IterationLanes = 16
	// shortLoopLoss is how much dearer than lanes of work-items it may be to have none, if a loop proves short.
	// A long loop gains more than that.
	shortLoopLoss = 3
	// maxIterationSize and maxCarried bound the operations and the variables of a loop, and so the build time.
	maxIterationSize = 2500
	maxCarried       = 32
	// maxIterationLoops does the same for a kernel, since each vector loop is several times the size of its original.
	maxIterationLoops = 48
)

// IterationLoop is a loop whose exits all test counters against limits, and whose iterations can be lanes.
type IterationLoop struct {
	*ir.Loop
	Flow  *analysis.Iteration
	Tests []analysis.CountedExit
	// Ones are the invariants that are guessed to be 1, which is tested before the loop.
	Ones []*ir.Value
	Memory
	Distribution
	// Reversed is set if the lanes take the iterations from last to first, so as to go up in memory.
	Reversed bool

	f *analysis.Func
	// trips is the number of iterations, or 0 if that is unknown.
	trips int
}

// StepOf returns what each iteration adds to v if the guesses hold, and whether v is such a formula of the iteration's number.
func (c *IterationLoop) StepOf(v *ir.Value) (step analysis.Step, isEven bool) {
	step, precision := c.f.StepOf(v, c.Loop)
	return step.WithOnes(c.Ones), precision != analysis.NoStep
}

// IsVariable reports whether v is a phi of the header.
func (c *IterationLoop) IsVariable(v *ir.Value) bool { return v.Op == ir.OpPhi && v.Block == c.Header }

// Pos returns the place of the loop's first test in the source.
func (c *IterationLoop) Pos() *ir.Pos { return c.Tests[len(c.Tests)-1].Block.Terminator().Args[0].Pos }

func (c *IterationLoop) isInInnerLoop(v *ir.Value) bool { return c.f.Loops().Of(v.Block) != c.Loop }

func (c *IterationLoop) isLong() bool { return c.trips >= 4*IterationLanes }

// tripsOf returns the number of iterations of a loop, or 0 if that is unknown.
func tripsOf(f *analysis.Func, loop *ir.Loop) int {
	count, _ := f.TripCount(loop, math.MaxInt)
	return count.Trips
}

// mayBeLong reports whether a loop is likely to run, and may fill the lanes.
func mayBeLong(f *analysis.Func, loop *ir.Loop) bool {
	_, isShort := f.TripCount(loop, IterationLanes-1)
	return !isShort && !loop.Header.Cold
}

// asIterationLoop returns nil if the iterations of a loop cannot be lanes.
func (p *Planner) asIterationLoop(f *analysis.Func, loop *ir.Loop, ones []*ir.Value) *IterationLoop {
	size := 0
	for _, b := range loop.Blocks {
		size += len(b.Values)
	}
	isSmall := size <= maxIterationSize && len(loop.Header.Phis()) <= maxCarried
	if !isSmall || !f.IsCounted(loop) || loop.NumExits() > len(f.CountedExits(loop)) || !mayBeLong(f, loop) {
		return nil
	}
	c := &IterationLoop{Loop: loop, Tests: f.CountedExits(loop), Ones: ones, f: f, trips: tripsOf(f, loop)}
	isUncountable := func(exit analysis.CountedExit) bool { return !c.isCountable(exit) }
	if ir.Any(loop.Values, func(v *ir.Value) bool { return !p.mayRunInLanes(v) }) || slices.ContainsFunc(c.Tests, isUncountable) {
		return nil
	}
	c.Flow = analysis.IterationOf(loop)
	if c.Flow == nil {
		return nil
	}
	conflicts, isTestable := c.findConflicts(p.k)
	if !isTestable || !c.distribute(conflicts, p.k.Rules.Has(rule.GuessCarried)) {
		return nil
	}
	c.Reversed = !c.HasSerialPart() && len(c.Lasts)+len(c.Scans) == 0 && c.walksDown()
	return c
}

// isCountable reports whether the number of iterations that pass a test can be computed before the loop.
func (c *IterationLoop) isCountable(exit analysis.CountedExit) bool {
	step, isEven := c.StepOf(exit.Tested)
	_, isConstant := step.Constant()
	hasDirection := isConstant || exit.Relation != analysis.Unlike
	if exit.Reloaded || !isEven || !hasDirection || len(step) == 0 {
		return false
	}
	return exit.Extension == ir.OpInvalid || c.addWrapTest(exit.Tested, exit.Extension)
}

func (p *Planner) mayRunInLanes(v *ir.Value) bool {
	switch v.Op {
	case ir.OpLoad, ir.OpStore:
		return v.Flags&ir.Volatile == 0
	case ir.OpCall:
		return !slices.ContainsFunc(v.Callee().CallTree(), p.needsItsOwnCopy)
	}
	return v.Op == ir.OpPhi || v.Op.Is(ir.Pure|ir.Terminator|ir.Hint) && !v.Op.Is(ir.Lockstep)
}

// needsItsOwnCopy reports whether a function does more than compute a result from its arguments and constant tables.
func (p *Planner) needsItsOwnCopy(f *ir.Func) bool {
	hasVariables := slices.ContainsFunc(f.Entry().Values, func(v *ir.Value) bool { return v.Op == ir.OpAlloca })
	return hasVariables || p.k.Has(f, ^analysis.ObservesPointers) || p.k.Analyses(f).Loops().Irreducible
}

// prefersIterations reports whether that suits all the hottest loops better than lanes of work-items.
func (p *Planner) prefersIterations(e estimate) bool {
	if !p.k.Rules.Has(rule.IterationLanes) {
		return false
	}
	hottest := hottestLoops(e.shapes.Loops)
	prefers := len(hottest) > 0
	for _, loop := range hottest {
		if p.k.GroupSize() != 1 && !ir.Any(loop.Values, e.isIrregular) {
			return false
		}
		versions := p.versionsOf(e.shapes.Func, loop)
		gaining := slices.IndexFunc(versions, p.gains)
		if gaining < 0 {
			return false
		}
		p.mayPreferIterations = true
		prefers = prefers && p.suitsIterations(versions[gaining], e)
	}
	return prefers
}

// suitsIterations allows for a loop that proves short. That is unlikely where groups of one show that the kernel was written
// for a CPU. And where each work-item loads a length of its own, lanes of work-items would all wait for the longest.
func (p *Planner) suitsIterations(c *IterationLoop, e estimate) bool {
	savesGathers := slices.ContainsFunc(c.stretches, func(s Stretch) bool { return s.isDense() && e.isIrregular(s.Access) })
	limit := loadedLimit(c.f, c.Loop)
	isUneven := limit != nil && e.shapes.At(limit, c.Header).IsVarying()
	if p.k.GroupSize() == 1 || isUneven {
		return savesGathers
	}
	isPlain := !c.HasSerialPart() && !ir.Any(c.Values, c.isScattered)
	return savesGathers && isPlain && (c.isLong() || e.alone <= shortLoopLoss*e.inLanes)
}

// walksThroughBuffers reports whether groups of one spend their time on long stretches of their own, in loops that gain.
func (p *Planner) walksThroughBuffers() bool {
	f := p.k.Analyses(p.k.Func)
	if p.k.GroupSize() != 1 || f.Loops().Irreducible || !p.k.Rules.Has(rule.IterationLanes) {
		return false
	}
	isDenseBuffer := func(s Stretch) bool { return s.isDense() && s.Base.Type.Space == ir.SpaceGlobal }
	walks := func(c *IterationLoop) bool {
		return (c.trips == 0 || c.isLong()) && slices.ContainsFunc(c.stretches, isDenseBuffer) && p.gains(c)
	}
	return slices.ContainsFunc(hottestLoops(f.Loops()), func(loop *ir.Loop) bool { return slices.ContainsFunc(p.versionsOf(f, loop), walks) })
}

// findIterationLoops returns the loops of a region whose iterations gain as lanes, outer ones first. With none that
// gain, a plan that insists gets all that are legal.
func (r *regionPlanner) findIterationLoops(insists bool) []*IterationLoop {
	var legal, gaining []*IterationLoop
	f, isTaken := r.k.Analyses(r.f), map[*ir.Loop]bool{}
	for _, loop := range f.Loops().Loops {
		if !isTaken[loop] && r.iterationLoops+len(gaining) < maxIterationLoops {
			versions := r.versionsOf(f, loop)
			legal = slices.Concat(versions, legal)
			versions = slices.DeleteFunc(versions, func(c *IterationLoop) bool { return !r.gains(c) })
			gaining, isTaken[loop] = slices.Concat(versions, gaining), len(versions) > 0
		}
		isTaken[loop.Parent] = isTaken[loop.Parent] || isTaken[loop]
	}
	if len(gaining) == 0 && insists {
		gaining = legal
	}
	r.iterationLoops += len(gaining)
	return gaining
}

// chooseIterations gives lanes to the loops of a region that runs one work-item at a time.
func (r *regionPlanner) chooseIterations(b *Body, wanted Region) {
	isWanted := wanted.Iterations || r.choosesRegions() && r.k.Rules.Has(rule.IterationLanes)
	if isWanted && b.Width == 1 && !r.loops().Irreducible {
		b.Loops = r.findIterationLoops(wanted.Iterations)
		b.Iterations = len(b.Loops) > 0
	}
}
