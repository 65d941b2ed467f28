package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Load forwarding. A walk down the dominator tree keeps a list of what some locations hold, from the stores and loads that
// it has passed. A write drops what it may overlap, and a join drops what any path to it may write. A load of bytes that
// are on the list becomes the value, or a part of it:
//
//	store %p, %pair                 store %p, %pair
//	%y = load f32 (%p + 4)    =>    %y = extract f32 %pair [1]

// These keep the passes over memory linear: they forget what is older, or farther.
const (
	maxRemembered = 64  // locations
	maxSearched   = 256 // blocks and writes
)

// withRoom forgets the oldest quarter of a list that has reached maxRemembered.
func withRoom[T any](list []T) []T {
	if len(list) == maxRemembered {
		return slices.Delete(list, 0, maxRemembered/4)
	}
	return list
}

// content is what a location is known to hold.
type content struct {
	location
	value *ir.Value // nil for zeros
}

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
		w.known = known
		if i < len(children)-1 {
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
		work = work[:len(work)-1]
		if w.seen[b.ID] == join {
			continue
		}
		budget -= len(b.Preds) + len(w.writes[b.ID])
		if budget < 0 {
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
	w.known = append(withRoom(w.known), content{w.memory.target(v), value})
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
