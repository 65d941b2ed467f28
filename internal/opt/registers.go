package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// isKeepable reports whether v is a store to a fixed location that nothing else in the loop touches but
// loads and stores of just the same bytes.
func (l *loopBody) isKeepable(v *ir.Value) bool {
	if v.Op != ir.OpStore || !isPlainAccess(v) || l.varies(v.Args[0]) || len(l.accesses) > maxSearched {
		return false
	}
	at := l.memory.target(v)
	return !slices.ContainsFunc(l.accesses, func(other *ir.Value) bool {
		return !l.isAccessAt(other, at) && (l.memory.mayRead(other, at) || writesMemory(other) && l.memory.mayWrite(other, at))
	})
}

func (l *loopBody) isAccessAt(v *ir.Value, at location) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && isPlainAccess(v) && l.memory.target(v) == at
}

// keepInRegisters loads a location before a loop that is sure to store to it, and stores it once, on the way out.
func keepInRegisters(f *function) bool {
	stale := map[*ir.Loop]bool{} // the loops with new blocks, which wait for the next run
	for l := range f.loopBodies {
		if stale[l.Loop] {
			continue
		}
		last := l.lastCertain(nil)
		for _, store := range l.writes {
			if f.Dominators().Dominates(store.Block, last) && l.isKeepable(store) && !l.isScratch(store.Args[0]) {
				l.keep(store)
				for loop := l.Loop; loop != nil; loop = loop.Parent {
					stale[loop] = true
				}
			}
		}
	}
	if len(stale) > 0 {
		f.edgesChanged()
	}
	return len(stale) > 0
}

// isScratch reports whether pointer is a variable that this pass made.
func (l *loopBody) isScratch(pointer *ir.Value) bool { return int(pointer.ID) >= l.memory.numValues }

func (l *loopBody) keep(store *ir.Value) {
	pointer, t, at := store.Args[0], store.Args[1].Type, l.memory.target(store)
	variable := l.newVariable(t)
	for _, v := range l.accesses {
		if l.isAccessAt(v, at) {
			v.Args[0] = variable
		}
	}
	move := func(b *ir.Block, to, from *ir.Value) {
		build := ir.Builder{Func: b.Func, Block: b, Pos: store.Pos}
		build.EmitAux(ir.OpStore, ir.Void, store.Aux, to, build.EmitAux(ir.OpLoad, t, store.Aux, from))
	}
	move(l.preheader, variable, pointer)
	for _, b := range l.Blocks {
		if exit := l.ExitFrom(b); exit != nil {
			move(b.SplitEdge(exit), pointer, variable)
		}
	}
}
