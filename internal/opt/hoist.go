package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// loopBody is what the passes over loops need to know of one.
type loopBody struct {
	*ir.Loop
	*function
	memory     *aliases // nil in vectorized code, where work-items share an arena
	preheader  *ir.Block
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
		body.Loop, body.preheader = loop, loop.Preheader()
		body.accesses, body.writes, body.hasBarrier = body.accesses[:0], body.writes[:0], false
		for _, b := range loop.Blocks {
			for _, v := range b.Values {
				body.note(v)
			}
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

func (l *loopBody) contains(b *ir.Block) bool { return l.Loops().Contains(l.Loop, b) }

func (l *loopBody) varies(v *ir.Value) bool { return l.contains(v.Block) }

// lastCertain returns the last block that the first iteration is sure to reach, if it does not leave at ignored.
func (l *loopBody) lastCertain(ignored *ir.Block) *ir.Block {
	last := l.Latch()
	for _, b := range l.Blocks {
		if b != ignored && l.ExitFrom(b) != nil {
			for !l.Dominators().Dominates(last, b) {
				last = l.Dominators().Parent(last)
			}
		}
	}
	return last
}

// isInvariantLoad reports whether v is a load that gives the same in every iteration.
func (l *loopBody) isInvariantLoad(v *ir.Value) bool {
	if v.Op != ir.OpLoad && v.Op != ir.OpImageFormat || v.Flags&ir.Volatile != 0 || l.varies(v.Args[0]) {
		return false
	}
	if constant := v.Args[0].Type.Space == ir.SpaceConstant; constant || l.memory == nil {
		return constant
	}
	at := l.memory.locate(v.Args[0], int64(v.Type.Size()))
	return len(l.writes) <= maxSearched && !slices.ContainsFunc(l.writes, func(write *ir.Value) bool { return l.memory.mayWrite(write, at) })
}

// hoist moves invariant values to the preheaders, but leaves cold code where it is.
func hoist(f *function) bool {
	changed := false
	for l := range f.loopBodies {
		last := l.lastCertain(nil)
		for _, b := range l.Blocks {
			if f.Loops().Of(b) != l.Loop || isUnlikely(l.preheader, b) {
				continue
			}
			certain := f.Dominators().Dominates(b, last)
			b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
				movable := v.Op.Is(ir.Pure) && (v.Op != ir.OpConcat || f.form != scalarsOnly) && !slices.ContainsFunc(v.Args, l.varies) ||
					l.isInvariantLoad(v) && (certain || f.isSafeLoad(v))
				if movable {
					l.preheader.Append(v)
					changed = true
				}
				return movable
			})
		}
	}
	return changed
}
