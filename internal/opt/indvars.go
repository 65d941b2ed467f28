package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Canonical induction variables. A counted loop gets a new counter that goes up by one from zero, and is tested with
// < against the number of trips. Every variable that moves evenly is then computed from that counter:
//
//	for (p = a + row*n, end = p + n; p != end; p++)          for (i = 0; i < n; i++)
//		sum += *p;                                   =>          sum += (a + row*n)[i];
//
// All work-items share the new counter, and often the count too, though each had a pointer and an end of its own. And
// the vectorizer need know only one spelling of a loop. The count is exact for every input; see indvars_count.go.
//
// A loop is left as it is unless it walks through memory and stands to gain, since its own counter carries what its
// test has proved. One that counts up with < or <= and has no other variable is canonical enough. A loop around a
// barrier is always left, since the vectorizer splits its variables itself.

// indvarLoop is the plan for one loop.
type indvarLoop struct {
	*ir.Loop
	variables []*analysis.Recurrence // to be computed from the new counter
	count     *loopCount             // nil if the loop keeps its tests
	// movesTest is set if a test at the bottom goes to the top, and isGuarded if the first test stays before the loop.
	movesTest, isGuarded bool
}

type indvars struct {
	*function
	// These are by value ID, and made when first needed.
	perWorkItem []bool // is seen to differ between work-items
	outlives    []bool // is used after its loop
	// afterLoop gives what stands for a value of a loop once that has ended.
	afterLoop map[*ir.Value]*ir.Value
}

func canonicalizeIndvars(f *function) bool {
	p := indvars{function: f}
	if !slices.ContainsFunc(f.Loops().Loops, func(loop *ir.Loop) bool { return p.plan(loop) != nil }) {
		return false
	}
	nest := f.canonicalLoops()
	p = indvars{function: f, afterLoop: map[*ir.Value]*ir.Value{}}
	var plans []*indvarLoop
	for _, loop := range nest.Loops {
		if l := p.plan(loop); l != nil {
			plans = append(plans, l)
		}
	}
	for _, l := range plans {
		p.rewrite(l)
	}
	p.mendUsesAfterLoops(nest)
	f.sweep()
	f.edgesChanged()
	return true
}

// plan returns nil for a loop that is to stay as it is.
func (p *indvars) plan(loop *ir.Loop) *indvarLoop {
	if loop.Header.Cold || !p.IsCounted(loop) {
		return nil
	}
	l := p.findVariables(loop)
	if len(l.variables) == 0 {
		return nil
	}
	l.isGuarded = p.gainsByGuard(l)
	sharesMore := l.isGuarded || p.sharesVariable(l)
	isSpelledOddly := l.count != nil && !l.isPlain()
	if !sharesMore && !isSpelledOddly && !l.testsLast() {
		return nil
	}
	walk := p.walkOf(l)
	l.movesTest = walk == streams && l.testsLast() && p.carriesOnlyReductions(l)
	gainsLanes := l.movesTest || walk == streams && isSpelledOddly
	return pick(gainsLanes || sharesMore && walk != staysPut, l, nil)
}

// findVariables finds the count of a loop, and the variables that could follow from a new counter. The counter of an
// exit that has no count is not among them.
func (p *indvars) findVariables(loop *ir.Loop) *indvarLoop {
	l, exits := &indvarLoop{Loop: loop}, p.CountedExits(loop)
	for i := 0; i < len(exits) && l.count == nil; i++ {
		l.count = p.findCount(&exits[i], loop)
	}
	for _, phi := range loop.Header.Phis() {
		r := p.RecurrenceOf(phi)
		isTested := slices.ContainsFunc(exits, func(e analysis.CountedExit) bool { return e.Counter == r })
		if movesEvenly(r, loop) && (!isTested || l.replacesTestOf(r)) {
			l.variables = append(l.variables, r)
		}
	}
	return l
}

func (l *indvarLoop) replacesTestOf(r *analysis.Recurrence) bool {
	return l.count != nil && l.count.Counter == r
}

// movesEvenly reports whether r only adds values from outside the loop.
func movesEvenly(r *analysis.Recurrence, loop *ir.Loop) bool {
	if r == nil || r.Op != ir.OpAdd || r.Phi.Type.IsVector() {
		return false
	}
	return !slices.ContainsFunc(r.Updates, func(u analysis.Update) bool { return loop.Defines(u.Operand()) })
}

// walk is how a loop goes through memory.
type walk uint8

const (
	staysPut walk = iota // or holds a barrier
	strides
	streams // element by element, with a count and no branch, so that its iterations may become lanes
)

// shortTrips is too few iterations to fill the lanes of a vector.
const shortTrips = 15

func (p *indvars) walkOf(l *indvarLoop) (w walk) {
	_, isShort := p.TripCount(l.Loop, shortTrips)
	mayStream := l.isStraight() && !isShort
	if slices.ContainsFunc(l.variables, func(r *analysis.Recurrence) bool { return r.Phi.Type.IsPtr() }) {
		w = strides
	}
	for v := range l.Values {
		if v.Op == ir.OpBarrier {
			return staysPut
		}
		isAccess := v.Op == ir.OpLoad || v.Op == ir.OpStore
		isSettled := w == streams || w == strides && !mayStream
		if !isAccess || isSettled {
			continue
		}
		step, _ := p.StepOf(v.Args[0], l.Loop)
		bytes, _ := step.Constant()
		switch {
		case mayStream && magnitude(bytes) == uint64(v.DataType().Size()):
			w = streams
		case len(step) > 0:
			w = strides
		}
	}
	return w
}

// isStraight reports whether the only branch of a loop is a test with a count, in its header.
func (l *indvarLoop) isStraight() bool {
	return l.count != nil && l.count.Block == l.Header && len(l.Blocks) <= 2 && l.NumExits() == 1
}

// testsLast reports whether a loop is straight, and does all its work before its test.
func (l *indvarLoop) testsLast() bool {
	return l.isStraight() && (l.Latch() == l.Header || len(l.Latch().Values) == 1)
}

// isPlain reports whether the counter is the only variable, and already counts up to its limit.
func (l *indvarLoop) isPlain() bool { return len(l.variables) == 1 && l.count.isPlain() }

// sharesVariable reports whether work-items have a variable of their own that could follow from a shared counter.
func (p *indvars) sharesVariable(l *indvarLoop) bool {
	return slices.ContainsFunc(l.variables, func(r *analysis.Recurrence) bool {
		isPlainCounter := l.replacesTestOf(r) && l.count.isPlain() && !p.mayShareCount(l.count)
		return !isPlainCounter && p.isPerWorkItem(r.Start)
	})
}

// mayShareCount reports whether work-items agree on a count, unless their limits wrap.
func (p *indvars) mayShareCount(c *loopCount) bool {
	return c.cancels && !slices.ContainsFunc(c.distance, p.isOwnTerm)
}

func (p *indvars) isOwnTerm(t analysis.Term) bool {
	return slices.ContainsFunc(t.Invariants, p.isPerWorkItem)
}

// carriesOnlyReductions reports whether a loop's other phis are reductions, and only next values outlive it.
func (p *indvars) carriesOnlyReductions(l *indvarLoop) bool {
	phis := l.Header.Phis()
	for _, phi := range phis {
		if !slices.Contains(l.variables, p.RecurrenceOf(phi)) && p.ReductionOf(phi) == nil {
			return false
		}
	}
	for v := range l.Values {
		if p.outlivesItsLoop(v) && !slices.ContainsFunc(phis, func(phi *ir.Value) bool { return l.Next(phi) == v }) {
			return false
		}
	}
	return true
}

// gainsByGuard reports whether work-items that differ in their start may agree on the count, once those that
// fail the first test have gone round the loop. In `for (k = first; k < first + n; k++)` the limit may wrap for some.
func (p *indvars) gainsByGuard(l *indvarLoop) bool {
	if l.count == nil || !l.count.cancelsIfEntered() || l.count.Block != l.Header || l.NumExits() > 1 {
		return false
	}
	test := l.Header.Terminator().Args[0]
	onlyTests := len(l.Header.Values) == len(l.Header.Phis())+2 && test.Block == l.Header && !p.outlivesItsLoop(test)
	isInnermost := !slices.ContainsFunc(l.Blocks, func(b *ir.Block) bool { return p.Loops().Of(b) != l.Loop })
	return onlyTests && isInnermost && p.isPerWorkItem(l.count.Counter.Start) && !slices.ContainsFunc(l.count.distance, p.isOwnTerm)
}

// isPerWorkItem is a guess, which ignores control flow and takes the parameters of a helper to differ.
func (p *indvars) isPerWorkItem(v *ir.Value) bool {
	if v.IsConst() {
		return false
	}
	if p.perWorkItem == nil {
		p.perWorkItem = make([]bool, p.NumValues())
		for _, param := range p.Params {
			p.perWorkItem[param.ID] = p.Kernel == nil
		}
		for v := range p.Values {
			tellsApart := v.Op == ir.OpGlobalID || v.Op == ir.OpLocalID || v.Op == ir.OpLane || v.Op.In(ir.ClassAtomic)
			p.perWorkItem[v.ID] = tellsApart || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return p.perWorkItem[arg.ID] })
		}
	}
	return p.perWorkItem[v.ID]
}

func (p *indvars) outlivesItsLoop(v *ir.Value) bool {
	if p.outlives == nil {
		p.outlives = make([]bool, p.NumValues())
		for user := range p.Values {
			for _, arg := range user.Args {
				p.outlives[arg.ID] = p.outlives[arg.ID] || isAfterLoopOf(p.Loops(), arg, user)
			}
		}
	}
	return p.outlives[v.ID]
}

func isAfterLoopOf(nest *ir.LoopNest, v, user *ir.Value) bool {
	loop := nest.Of(v.Block)
	return loop != nil && !loop.Defines(user)
}
