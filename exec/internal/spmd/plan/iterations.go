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
)

// IterationLoop is a loop whose only exit tests a counter against a limit, and whose iterations can be lanes.
type IterationLoop struct {
	*ir.Loop
	Flow *analysis.Iteration
	Exit analysis.CountedExit
	Memory
	Distribution
	// Reversed is set if the lanes take the iterations from last to first, so as to go up in memory.
	Reversed bool

	f *analysis.Func
	// trips is the number of iterations, or 0 if that is unknown.
	trips int
}

// StepOf returns what each iteration adds to v, and whether v is such a formula of the iteration's number.
func (c *IterationLoop) StepOf(v *ir.Value) (step analysis.Step, isEven bool) {
	step, precision := c.f.StepOf(v, c.Loop)
	return step, precision != analysis.NoStep && (v.Op.Is(ir.Pure) || c.IsVariable(v))
}

// IsVariable reports whether v is a phi of the header.
func (c *IterationLoop) IsVariable(v *ir.Value) bool { return v.Op == ir.OpPhi && v.Block == c.Header }

// Test returns the comparison of the counter with its limit.
func (c *IterationLoop) Test() *ir.Value { return c.Exit.Block.Terminator().Args[0] }

// CountsDown reports whether the counter comes to its limit from above.
func (c *IterationLoop) CountsDown() bool {
	step, _, _ := c.Exit.ConstantStep()
	return c.Exit.Relation == analysis.Above || c.Exit.Relation == analysis.Unlike && step < 0
}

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
func (p *Planner) asIterationLoop(f *analysis.Func, loop *ir.Loop) *IterationLoop {
	size := 0
	for _, b := range loop.Blocks {
		size += len(b.Values)
	}
	isSmall := size <= maxIterationSize && len(loop.Header.Phis()) <= maxCarried
	if !isSmall || loop.NumExits() != 1 || !f.IsCounted(loop) || !mayBeLong(f, loop) {
		return nil
	}
	c := &IterationLoop{Loop: loop, Exit: f.CountedExits(loop)[0], f: f, trips: tripsOf(f, loop)}
	if ir.Any(loop.Values, func(v *ir.Value) bool { return !p.mayRunInLanes(v) }) || !c.isCountable() {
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

// isCountable reports whether the number of iterations can be computed before the loop.
func (c *IterationLoop) isCountable() bool {
	exit := &c.Exit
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
		c := p.asIterationLoop(e.shapes.Func, loop)
		if c == nil || !p.gains(c) {
			return false
		}
		p.mayPreferIterations = true
		prefers = prefers && p.suitsIterations(c, e)
	}
	return prefers
}

// suitsIterations allows for a loop that proves short, unless groups of one show that the kernel was written for a CPU.
func (p *Planner) suitsIterations(c *IterationLoop, e estimate) bool {
	savesGathers := slices.ContainsFunc(c.stretches, func(s Stretch) bool { return s.isDense() && e.isIrregular(s.Access) })
	if p.k.GroupSize() == 1 {
		return savesGathers
	}
	isPlain := !c.HasSerialPart() && !ir.Any(c.Values, c.isScattered)
	return savesGathers && isPlain && (c.isLong() || e.alone <= shortLoopLoss*e.inLanes)
}

// findIterationLoops returns the loops of a region whose iterations gain as lanes, outer ones first. With none that
// gain, a plan that insists gets all that are legal.
func (r *regionPlanner) findIterationLoops(insists bool) []*IterationLoop {
	var legal, gaining []*IterationLoop
	f, isTaken := r.k.Analyses(r.f), map[*ir.Loop]bool{}
	for _, loop := range f.Loops().Loops {
		var c *IterationLoop
		if !isTaken[loop] {
			c = r.asIterationLoop(f, loop)
		}
		if c != nil {
			legal = append(legal, c)
		}
		if c != nil && r.gains(c) {
			gaining, isTaken[loop] = append(gaining, c), true
		}
		isTaken[loop.Parent] = isTaken[loop.Parent] || isTaken[loop]
	}
	if gaining == nil && insists {
		gaining = legal
	}
	slices.Reverse(gaining)
	return gaining
}

// chooseIterations gives lanes to the loops of a region that runs one work-item at a time.
func (r *regionPlanner) chooseIterations(b *Body, wanted Region) {
	isChosen := r.given == nil || len(r.given.Regions) == 0
	isWanted := wanted.Iterations || isChosen && r.k.Rules.Has(rule.IterationLanes)
	if isWanted && b.Width == 1 && !r.loops().Irreducible {
		b.Loops = r.findIterationLoops(wanted.Iterations)
		b.Iterations = b.Loops != nil
	}
}
