package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Lanes in lockstep cannot wait for each other: one that has taken a lock and left the loop stands still until the
// rest have left too. They would spin for ever or, if the loop limits its tries, give up. So a kernel runs one
// work-item at a time if a loop may be such a wait.
//
// An observation reads what another work-item may be writing. A loop with no bound may wait if any of its branches
// depends on one. A counted loop may wait if an observation decides whether it tries again, and it takes a lock,
// does little else, or awaits a signal from the kernel's own work-items (see signal.go).

// maxPollingSize is the most operations in a loop that is there only for its observations.
const maxPollingSize = 64

func (p *program) mayWaitForOthers(fl *flow, s *signals) bool {
	return p.anyLoopObserves(fl, func(loop *ir.Loop) bool {
		t := p.traceObservations(fl, loop, p.isObservation)
		if !fl.isCounted(loop) && t.steers {
			return true
		}
		return t.decidesRetry && (loopContains(loop, p.isClaim) || p.onlyPolls(loop)) || s.areAwaited(fl, loop)
	})
}

func (p *program) anyLoopObserves(fl *flow, match func(*ir.Loop) bool) bool {
	return !p.calleeOf(fl.f).retries && p.calleeOf(fl.f).observes && slices.ContainsFunc(fl.loops.Loops, match)
}

// TakesTurns consumes an optimized kernel, and reports whether its work-items wait for each other, as at a lock.
func TakesTurns(kernel *ir.Func) bool {
	p := &program{callees: map[*ir.Func]*callee{}}
	for _, f := range kernel.CallTree() {
		p.outlineRetryLoops(f)
	}
	s := p.findSignals(kernel)
	return slices.ContainsFunc(kernel.CallTree(), func(f *ir.Func) bool {
		fl := newFlow(f)
		if fl == nil {
			return p.calleeOf(f).claims
		}
		return p.anyLoopObserves(fl, func(loop *ir.Loop) bool { return s.areAwaited(fl, loop) })
	})
}

func (p *program) isObservation(v *ir.Value) bool {
	return p.isSynchronizing(v) || v.Op == ir.OpCall && p.calleeOf(v.Callee()).observes ||
		v.Op == ir.OpLoad && v.Flags&ir.Volatile != 0 && v.Args[0].Type.Space != ir.SpacePrivate
}

// isClaim reports whether v is an update with which locks are taken. Counters add, and adding or setting nothing reads.
func (p *program) isClaim(v *ir.Value) bool {
	if v.Op == ir.OpAtomic {
		update := ir.AtomicOp(v.Aux)
		return update != ir.AtomicAdd && (update != ir.AtomicOr || !v.Args[1].IsInt(0))
	}
	return v.Op == ir.OpCmpXchg || v.Op == ir.OpCall && p.calleeOf(v.Callee()).claims
}

func (p *program) onlyPolls(loop *ir.Loop) bool {
	size := 0
	return !loopContains(loop, func(v *ir.Value) bool {
		if size++; v.Op == ir.OpCall && !p.isObservation(v) {
			size += v.Callee().NumValues()
		}
		return size > maxPollingSize
	})
}

func loopContains(loop *ir.Loop, match func(*ir.Value) bool) bool {
	return slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, match) })
}

// dependence says how a value, or whether a block runs, depends on the observations of a loop.
type dependence uint8

const (
	onThisIteration dependence = 1 << iota
	onEarlierIteration
)

// observationTrace follows the observations of one loop through data, control and private memory.
type observationTrace struct {
	*program
	*flow
	loop    *ir.Loop
	follows func(*ir.Value) bool // says which observations
	spine   map[*ir.Block]bool   // the blocks that every whole iteration passes
	values  map[*ir.Value]dependence
	blocks  map[*ir.Block]dependence // at their ends, so with their own branches
	memory  dependence
	changed bool

	steers       bool // some branch depends on them
	decidesRetry bool // an exit does, or a branch on what an earlier iteration saw
	remembers    bool // what one iteration saw reaches the next
}

func (p *program) traceObservations(fl *flow, loop *ir.Loop, follows func(*ir.Value) bool) *observationTrace {
	t := &observationTrace{
		program: p, flow: fl, loop: loop, follows: follows,
		spine: map[*ir.Block]bool{}, values: map[*ir.Value]dependence{}, blocks: map[*ir.Block]dependence{},
	}
	for b := loop.Latches[0]; fl.loops.Contains(loop, b); b = fl.parent[b.ID] {
		t.spine[b] = true
	}
	for t.changed = loopContains(loop, follows); t.changed; {
		t.changed = false
		for _, b := range fl.order[fl.index[loop.Header.ID]:][:len(loop.Blocks)] {
			t.traceBlock(b)
		}
	}
	return t
}

func (t *observationTrace) traceBlock(b *ir.Block) {
	var control dependence
	if !t.spine[b] {
		control = t.arrivingAt(b)
	}
	for _, v := range b.Values {
		d := t.dependenceOf(v)
		if d != t.values[v] {
			t.values[v], t.changed = d, true
		}
		if d|control != 0 && t.memory == 0 && v.HasEffects() && slices.ContainsFunc(v.Args, (*ir.Value).MayBePrivate) {
			t.memory, t.changed = onThisIteration|onEarlierIteration, true
		}
	}
	branch := t.values[b.Terminator()]
	t.blocks[b] = control | branch
	leaves := slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !t.loops.Contains(t.loop, succ) })
	t.steers = t.steers || branch != 0
	t.decidesRetry = t.decidesRetry || branch&onEarlierIteration != 0 || leaves && t.blocks[b] != 0
}

func (t *observationTrace) arrivingAt(b *ir.Block) (d dependence) {
	for _, pred := range b.Preds {
		d |= t.blocks[pred]
	}
	return d
}

func (t *observationTrace) dependenceOf(v *ir.Value) (d dependence) {
	for _, arg := range v.Args {
		d |= t.values[arg]
	}
	switch {
	case t.follows(v):
		return d | onThisIteration
	case v.Op == ir.OpPhi && v.Block != t.loop.Header:
		return d | t.arrivingAt(v.Block)
	case v.Op == ir.OpPhi && d != 0:
		t.remembers = true
		return onEarlierIteration
	case v.Op.Is(ir.Reads) && slices.ContainsFunc(v.Args, (*ir.Value).MayBePrivate):
		return d | t.memory
	}
	return d
}

// isCounted reports whether every iteration compares a counter with a fixed limit, to leave the loop.
func (fl *flow) isCounted(loop *ir.Loop) bool {
	inside := func(b *ir.Block) bool { return fl.loops.Contains(loop, b) }
	isFixed := func(v *ir.Value) bool {
		if v.Op == ir.OpLoad && v.Flags&ir.Volatile == 0 { // it stayed in the loop only for fear of aliasing
			v = v.Args[0]
		}
		return !inside(v.Block)
	}
	isCounter := func(v *ir.Value) bool {
		if v.Op == ir.OpAdd && v.Args[1].IsConst() {
			v = v.Args[0]
		}
		if v.Op != ir.OpPhi || v.Block != loop.Header {
			return false
		}
		next := v.Args[loop.Header.PredIndex(loop.Latches[0])]
		return next.Op == ir.OpAdd && next.Args[0] == v && isFixed(next.Args[1])
	}
	for b := loop.Latches[0]; inside(b); b = fl.parent[b.ID] {
		if len(b.Succs) < 2 || inside(b.Succs[0]) && inside(b.Succs[1]) {
			continue
		}
		if test := b.Terminator().Args[0]; test.Op >= ir.OpSLt && test.Op <= ir.OpULe {
			x, y := test.Args[0], test.Args[1]
			if isCounter(x) && isFixed(y) || isCounter(y) && isFixed(x) {
				return true
			}
		}
	}
	return false
}
