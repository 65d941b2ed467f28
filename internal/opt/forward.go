package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// These keep the passes over memory linear: they forget what is older, or farther.
const (
	maxRemembered = 64  // locations
	maxSearched   = 256 // blocks and writes
)

// content is what a location is known to hold.
type content struct {
	location
	value *ir.Value // nil for zeros
}

// forwarder replaces a load by what an earlier access, in a dominator, put there or found there.
type forwarder struct {
	*folder
	memory  *aliases
	writes  [][]*ir.Value // by block ID
	seen    []*ir.Block   // by block ID: the last join whose search passed it
	known   []content
	changed bool
}

func forwardLoads(f *function) bool {
	w := forwarder{memory: findAliases(f), writes: make([][]*ir.Value, f.NumBlocks()), seen: make([]*ir.Block, f.NumBlocks())}
	for v := range f.Values {
		if writesMemory(v) {
			w.writes[v.Block.ID] = append(w.writes[v.Block.ID], v)
		}
	}
	w.folder = f.startFolding(nil)
	w.visit(f.Entry())
	if w.changed {
		f.sweep()
	}
	return w.changed
}

func (w *forwarder) visit(b *ir.Block) {
	if len(b.Preds) > 1 {
		w.forgetOnTheWayTo(b)
	}
	if slices.ContainsFunc(b.Values, touchesMemory) {
		w.rewriteBlock(b, w.forward)
	}
	known, children := w.known, w.Dominators().Children(b)
	for i, child := range children {
		if w.known = known; i < len(children)-1 {
			w.known = slices.Clone(known)
		}
		w.visit(child)
	}
}

// forgetOnTheWayTo applies the writes of every block between a join and its dominator.
func (w *forwarder) forgetOnTheWayTo(join *ir.Block) {
	w.seen[w.Dominators().Parent(join).ID] = join
	for work, budget := slices.Clone(join.Preds), maxSearched; len(work) > 0 && len(w.known) > 0; {
		b := work[len(work)-1]
		if work = work[:len(work)-1]; w.seen[b.ID] == join {
			continue
		}
		if budget -= len(b.Preds) + len(w.writes[b.ID]); budget < 0 {
			w.known = nil
			return
		}
		for _, v := range w.writes[b.ID] {
			w.forget(v)
		}
		w.seen[b.ID], work = join, append(work, b.Preds...)
	}
}

func (w *forwarder) forget(write *ir.Value) {
	// A value that is kept across a barrier goes to memory anyway.
	w.known = slices.DeleteFunc(w.known, func(c content) bool { return write.Op == ir.OpBarrier || w.memory.mayWrite(write, c.location) })
}

func (w *forwarder) remember(v, value *ir.Value) {
	if len(w.known) == maxRemembered {
		w.known = slices.Delete(w.known, 0, maxRemembered/4)
	}
	w.known = append(w.known, content{w.memory.target(v), value})
}

func (w *forwarder) forward(v *ir.Value) *ir.Value {
	if writesMemory(v) {
		w.forget(v)
	}
	switch {
	case !isPlainAccess(v):
	case v.Op == ir.OpStore:
		w.remember(v, v.Args[1])
	case v.Op == ir.OpMemZero:
		w.remember(v, nil)
	case v.Op == ir.OpLoad:
		l := w.memory.target(v)
		i := slices.IndexFunc(w.known, func(c content) bool { return c.covers(l) })
		if i < 0 {
			w.remember(v, v)
			break
		}
		w.changed = true
		if c := w.known[i]; c.value != nil {
			return w.extractBytes(c.value, int(l.offset-c.offset), v.Type)
		}
		return w.Const(v.Type, 0)
	}
	return nil
}

// removeDeadStores drops writes that a later one in their block covers, and those to variables that nothing reads.
func removeDeadStores(f *function) bool {
	memory, changed := findAliases(f), false
	var covered []location
	for _, b := range f.Blocks {
		covered = covered[:0]
		for _, v := range slices.Backward(b.Values) {
			if isPlainAccess(v) && v.Op != ir.OpLoad {
				l := memory.target(v)
				unread := memory.isHidden(l.object) && !memory.pointers.Uses(l.object).Has(analysis.Read)
				if unread || slices.ContainsFunc(covered, func(later location) bool { return later.covers(l) }) {
					v.Remove()
					changed = true
					continue
				}
				if len(covered) == maxRemembered {
					covered = slices.Delete(covered, 0, maxRemembered/4)
				}
				covered = append(covered, l)
			}
			if v.Op.Is(ir.Reads) || v.Flags&ir.Volatile != 0 {
				covered = slices.DeleteFunc(covered, func(l location) bool { return memory.mayRead(v, l) })
			}
		}
	}
	if changed {
		f.sweep()
	}
	return changed
}

// forwardCopies reads constant data, or a kernel's aggregate argument, in place of a private copy that is never written.
func forwardCopies(f *function) bool {
	if !f.HasAllocas() {
		return false
	}
	vars, changed := f.variables(), false
	s := f.startFolding(nil)
	s.rewriteBlock(f.Entry(), func(v *ir.Value) *ir.Value {
		if v.Op != ir.OpAlloca {
			return nil
		}
		variable := vars.placeOf(v).variable
		fill := variable.lastWrite
		if variable.uses.Has(beyondAccesses) || variable.writes != 1 {
			return nil
		}
		if fill.Op != ir.OpMemCopy || fill.Args[0] != v || fill.AccessSize() != v.Variable().Size {
			return nil
		}
		source, offset := analysis.SplitOffset(fill.Args[1])
		arg := f.kernelArg(source)
		isReadOnly := source.Type.Space == ir.SpaceConstant || arg != nil && arg.Kind == ir.ArgAggregate
		if source.Block != nil || !isReadOnly {
			return nil
		}
		fill.Remove()
		changed = true
		return s.Bitcast(v.Type, s.Offset(source, offset))
	})
	f.sweep()
	return changed
}
