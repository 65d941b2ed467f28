package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Scalar promotion. Where a loop is sure to store to one location, and reaches it in no other way, the location is
// loaded before the loop and stored once, on each way out. In between it is a variable, which promotion makes a phi:
//
//	do c[i] += a[k];                   t = c[i];
//	while (++k < n);             =>    do t += a[k]; while (++k < n);
//	                                   c[i] = t;

// isKeepable reports whether v is a store to a fixed location that nothing else in the loop touches but
// loads and stores of just the same bytes.
func (l *loopBody) isKeepable(v *ir.Value) bool {
	storesToOnePlace := v.Op == ir.OpStore && isPlainAccess(v) && !l.Defines(v.Args[0])
	if !storesToOnePlace || len(l.accesses) > maxSearched {
		return false
	}
	at := l.memory.target(v)
	return !slices.ContainsFunc(l.accesses, func(other *ir.Value) bool {
		if l.isAccessAt(other, at) {
			return false
		}
		return l.memory.mayRead(other, at) || writesMemory(other) && l.memory.mayWrite(other, at)
	})
}

func (l *loopBody) isAccessAt(v *ir.Value, at location) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && isPlainAccess(v) && l.memory.target(v) == at
}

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
	move(l.Preheader(), variable, pointer)
	for from, to := range l.Exits {
		move(from.SplitEdge(to), pointer, variable)
	}
}
