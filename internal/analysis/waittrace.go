package analysis

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// dependence says how a value, or whether a block runs, depends on the observations of a loop.
type dependence uint8

const (
	onThisIteration dependence = 1 << iota
	onEarlierIteration
	onAnyIteration = onThisIteration | onEarlierIteration
)

// observationTrace follows some observations of one loop through data, control and memory, to a fixed point.
type observationTrace struct {
	loop    *waitingLoop
	follows func(*ir.Value) bool
	values  map[*ir.Value]dependence
	blocks  map[*ir.Block]dependence // at their ends, so with their own branches
	// inPrivate is set if an outcome may have been stored in private memory, and inObjects lists the shared objects.
	inPrivate bool
	inObjects map[*Class]bool
	changed   bool

	steers       bool // some branch depends on them
	decidesRetry bool // an exit does, or a branch on what an earlier iteration saw
	remembers    bool // what one iteration saw reaches the next
}

func (l *waitingLoop) trace(follows func(*ir.Value) bool) *observationTrace {
	t := &observationTrace{
		loop: l, follows: follows,
		values: map[*ir.Value]dependence{}, blocks: map[*ir.Block]dependence{}, inObjects: map[*Class]bool{},
	}
	for t.changed = ir.Any(l.Values, follows); t.changed; {
		t.changed = false
		for _, b := range l.Blocks {
			t.traceBlock(b)
		}
	}
	return t
}

func (t *observationTrace) traceBlock(b *ir.Block) {
	l := t.loop
	var control dependence
	if isAlwaysPassed := l.f.Loops().Of(b) == l.Loop && l.f.Dominators().Dominates(b, l.Latch()); !isAlwaysPassed {
		control = t.arrivingAt(b)
	}
	for _, v := range b.Values {
		d := t.dependenceOf(v)
		if d != t.values[v] {
			t.values[v], t.changed = d, true
		}
		if d|control != 0 && v.HasEffects() {
			t.noteOutcome(v)
		}
	}
	branch := t.values[b.Terminator()]
	if control|branch != t.blocks[b] {
		t.blocks[b], t.changed = control|branch, true
	}
	t.steers = t.steers || branch != 0
	decidesExit := l.ExitFrom(b) != nil && t.blocks[b] != 0
	t.decidesRetry = t.decidesRetry || decidesExit || branch&onEarlierIteration != 0
}

// noteOutcome records where v may keep an outcome for a later iteration. In a counted loop, only a place that does not
// move is taken for a flag.
func (t *observationTrace) noteOutcome(v *ir.Value) {
	l := t.loop
	if !t.inPrivate && slices.ContainsFunc(v.Args, (*ir.Value).MayBePrivate) {
		t.inPrivate, t.changed = true, true
	}
	var object *Class
	switch effects := l.f.EffectsOf(v); {
	case !effects.Has(WritesShared):
		return
	case l.f.IsCounted(l.Loop) && (v.Op == ir.OpCall || !l.f.IsInvariant(v.Args[0], l.Loop)):
		return
	case v.Op != ir.OpCall:
		object = l.waits.objectOf(v.Args[0])
	}
	if !t.inObjects[object] {
		t.inObjects[object], t.changed = true, true
	}
}

func (t *observationTrace) mayReadOutcome(v *ir.Value) bool {
	switch {
	case t.inPrivate && slices.ContainsFunc(v.Args, (*ir.Value).MayBePrivate):
		return true
	case len(t.inObjects) == 0 || !t.loop.f.EffectsOf(v).Has(ReadsShared):
		return false
	case v.Op == ir.OpCall:
		return true
	case t.loop.f.EffectsOf(v).Has(Observes): // if it mattered, it would be followed
		return false
	}
	object := t.loop.waits.objectOf(v.Addresses()[len(v.Addresses())-1])
	return object == nil || t.inObjects[nil] || t.inObjects[object]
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
	case v.Op.Is(ir.Reads) && t.mayReadOutcome(v):
		return onAnyIteration
	}
	return d
}
