package analysis

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Waiting for another work-item. Work-items that step together cannot wait for each other: one that has taken a lock
// and left the loop stands still until the rest have left too. They would spin for ever or, if the loop limits its
// tries, give up. So the vectorizer and the interpreter run such work-items one at a time, and the optimizer keeps such
// a loop whole, since its tries could not be recognized once unrolled.
//
// An observation reads what another work-item may be writing. A loop may wait if an observation decides whether it
// goes on, unless the loop counts its iterations, takes no lock, and has other work to do. Two kinds of observation
// cannot be waited on, as they move on by themselves:
//
//	while (marks[at] < key) at++;                  a scan reads each address once
//	while ((job = atomic_inc(next)) < n) ...       a count that nothing else changes only grows
//
// Any loop, counted or not, waits if it awaits a signal from the kernel's own work-items; see waitsignal.go.

// Waiting says whether a loop waits. Each answer asks for more care than the one before it.
type Waiting uint8

// The answers.
const (
	NeverWaits Waiting = iota
	// Retries repeats a compare-and-swap until it succeeds. Work-items that did so together would make each other fail.
	Retries
	// MayWait cannot be told from a wait, though nothing in the kernel is seen to end one.
	MayWait
	// AwaitsSignal tries again until a word changes that the kernel itself may change.
	AwaitsSignal
)

// maxPollingSize is the most operations in a loop that is there only for its observations.
const maxPollingSize = 64

// Waits tells which loops of a kernel, and of the functions that it calls, wait. Those loops must be canonical.
type Waits struct {
	program  *Program
	disjoint bool     // no two of the kernel's buffers overlap
	kernel   *Func    // nil if unknown, and then any word may change in any way
	classes  *Classes // which stand for objects
	// latest holds when each kind of write may last happen, as a place in the kernel's BlockOrder.
	latest      map[write]int
	readsSignal map[*Func]bool
}

// Waits analyses the call tree of a kernel as it is now, given whether its buffers are sure not to overlap.
func (f *Func) Waits(disjoint bool) *Waits {
	w := &Waits{program: f.Program, disjoint: disjoint, kernel: f, latest: map[write]int{}, readsSignal: map[*Func]bool{}}
	if f.Effects().Has(Observes) {
		w.classes = f.PointerClasses()
		w.findWrites()
	}
	return w
}

// WaitsInAnyKernel returns the worst answer that a canonical loop could get, whatever else its kernel does.
func (f *Func) WaitsInAnyKernel(loop *ir.Loop) Waiting {
	if !f.Effects().Has(Observes) {
		return NeverWaits
	}
	return (&Waits{program: f.Program, readsSignal: map[*Func]bool{}}).Of(f, loop)
}

// ObservesInCycle reports whether a cycle in the call tree has an observation of some kind: Observes or ObservesGlobal.
// Nothing can wait without one, and this much can be told before optimization.
func (f *Func) ObservesInCycle(kind Effects) bool {
	return f.Effects().Has(kind) && slices.ContainsFunc(f.CallTree(), func(callee *ir.Func) bool {
		g := f.Program.Of(callee)
		return g.Effects().Has(kind) && ir.Any(g.Values, func(v *ir.Value) bool {
			return (g.Loops().Irreducible || g.Loops().Of(v.Block) != nil) && g.EffectsOf(v).Has(kind)
		})
	})
}

// Worst returns the worst answer for any cycle in the call tree.
func (w *Waits) Worst() (worst Waiting) {
	for _, f := range w.kernel.CallTree() {
		worst = max(worst, w.In(w.program.Of(f)))
	}
	return worst
}

// In returns the worst answer for the cycles of one function.
func (w *Waits) In(f *Func) (worst Waiting) {
	switch {
	case !f.Effects().Has(Observes):
		return NeverWaits
	case f.Loops().Irreducible && f.Effects().Has(Claims):
		return AwaitsSignal
	case f.Loops().Irreducible:
		return MayWait
	}
	for _, loop := range f.Loops().Loops {
		worst = max(worst, w.Of(f, loop))
	}
	return worst
}

// Of returns the answer for one loop of a reducible function.
func (w *Waits) Of(f *Func, loop *ir.Loop) Waiting {
	l := &waitingLoop{waits: w, f: f, Loop: loop}
	switch {
	case !l.has(Observes):
		return NeverWaits
	case f.OnlyRetries(loop):
		return Retries
	case l.awaitsSignal():
		return AwaitsSignal
	case f.IsCounted(loop) && !l.has(Claims) && !l.onlyPolls():
		return NeverWaits
	case l.trace(l.mayBeWaitedOn).decidesRetry:
		return MayWait
	}
	return NeverWaits
}

// waitingLoop is a loop under examination.
type waitingLoop struct {
	*ir.Loop
	waits *Waits
	f     *Func
}

func (l *waitingLoop) has(effects Effects) bool {
	return ir.Any(l.Values, func(v *ir.Value) bool { return l.f.EffectsOf(v).Has(effects) })
}

func (l *waitingLoop) onlyPolls() bool {
	size := 0
	for v := range l.Values {
		size++
		if v.Op == ir.OpCall && !l.f.EffectsOf(v).Has(Observes) {
			size += v.Callee().NumValues()
		}
	}
	return size <= maxPollingSize
}

func (l *waitingLoop) mayBeWaitedOn(v *ir.Value) bool {
	return l.f.EffectsOf(v).Has(Observes) && !l.isScan(v) && !l.onlyGrows(v)
}

// isScan reports whether v is a load whose address moves by a constant in every iteration.
func (l *waitingLoop) isScan(v *ir.Value) bool {
	if v.Op != ir.OpLoad {
		return false
	}
	step, precision := l.f.StepOf(v.Args[0], l.Loop)
	bytes, isConstant := step.Constant()
	moves := precision != NoStep && isConstant && bytes != 0
	return moves && !l.hasNarrowIndex(v.Args[0], maxStepDepth)
}

// hasNarrowIndex reports whether v comes from an integer that may wrap while the address stays in its object.
func (l *waitingLoop) hasNarrowIndex(v *ir.Value, depth int) bool {
	if depth < 0 || l.f.IsInvariant(v, l.Loop) {
		return false
	}
	return v.Type.Bits() < 32 || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return l.hasNarrowIndex(arg, depth-1) })
}

// onlyGrows reports whether v adds a constant to a count that nothing moves any other way once the loop has begun.
func (l *waitingLoop) onlyGrows(v *ir.Value) bool {
	isSteadyCount := l.f.changeBy(v).counts() && v.Args[1].IsConst()
	return isSteadyCount && !l.waits.isSignalled(v, l.start()) && !l.waits.isPlainlyWritten(v, l.start())
}

// start returns the place in the kernel's order from which writes may come after the loop has begun.
func (l *waitingLoop) start() int {
	if l.f != l.waits.kernel {
		return 0
	}
	return l.f.BlockOrder().Index(l.Header)
}
