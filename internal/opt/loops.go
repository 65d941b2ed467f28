package opt

import "github.com/weftcl/weft/internal/ir"

// canonicalLoops returns the loops, having made them canonical. That gives other passes nothing
// to work on, so it does not count as a change.
func (f *function) canonicalLoops() *ir.LoopNest {
	if f.Loops().Canonicalize() {
		f.edgesChanged()
	}
	return f.Loops()
}

// edgeInto opens the preheader of a loop, and detaches its edge so that a copy can take the loop's place.
func edgeInto(loop *ir.Loop) ir.Edge {
	preheader, header := loop.Preheader(), loop.Header
	e := ir.Edge{From: preheader, To: header}
	for _, phi := range header.Phis() {
		e.Args = append(e.Args, loop.Initial(phi))
	}
	header.RemovePred(preheader)
	preheader.Values, preheader.Succs = preheader.Values[:len(preheader.Values)-1], nil
	return e
}

// loopBody is what the passes over loops need to know of one.
type loopBody struct {
	*ir.Loop
	*function
	memory     *aliases    // nil in vectorized code, where work-items share an arena
	accesses   []*ir.Value // all that touches memory
	writes     []*ir.Value
	hasBarrier bool
}

// loopBodies yields the loops, inner ones first, but not those around a barrier: the vectorizer runs the work-items
// innermost there, so whatever left such a loop would have to be kept in memory for each of them.
func (f *function) loopBodies(yield func(*loopBody) bool) {
	if len(f.Loops().Loops) == 0 {
		return
	}
	loops := f.canonicalLoops().Loops
	body := loopBody{function: f}
	if f.form != vectorized {
		body.memory = findAliases(f)
	}
	for _, loop := range loops {
		body.Loop = loop
		body.accesses, body.writes, body.hasBarrier = body.accesses[:0], body.writes[:0], false
		for v := range loop.Values {
			body.note(v)
		}
		if !body.hasBarrier && !yield(&body) {
			return
		}
	}
}

func (l *loopBody) note(v *ir.Value) {
	if touchesMemory(v) {
		l.accesses, l.hasBarrier = append(l.accesses, v), l.hasBarrier || v.Op == ir.OpBarrier
		if writesMemory(v) {
			l.writes = append(l.writes, v)
		}
	}
}

// lastCertain returns the last block that the first iteration is sure to reach, if it does not leave at ignored.
func (l *loopBody) lastCertain(ignored *ir.Block) *ir.Block {
	last := l.Latch()
	for b := range l.Exits {
		if b != ignored {
			last = l.Dominators().Common(last, b)
		}
	}
	return last
}
