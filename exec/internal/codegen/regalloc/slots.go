package regalloc

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

// placeStores decides for each value that needs a slot whether to store it where it is defined.
func (a *allocator) placeStores() {
	for _, b := range a.Blocks {
		if len(b.Succs) == 1 {
			for set := a.storesOnEdge(b); set != 0; set = set.Rest() {
				a.countStore(a.blocks[b.Index].exit.holds[set.First()], b)
			}
		}
	}
	for v := range a.values {
		state := &a.values[v]
		state.storeOnce = state.stores > 0 && state.stores > a.frequencyOf(mir.Value(v))
		if a.isSpilledEverywhere(mir.Value(v)) {
			state.needsSlot, state.storeOnce = true, true
		}
	}
}

// storesOnEdge returns the dirty registers at the end of b whose values its successor expects in memory.
func (a *allocator) storesOnEdge(b *mir.Block) (stores mir.RegSet) {
	from, to := &a.blocks[b.Index].exit, &a.blocks[b.Succs[0].Index].entry
	for set := from.dirty; set != 0; set = set.Rest() {
		if r := set.First(); to.holds[r] != from.holds[r] || !to.dirty.Has(r) {
			a.values[from.holds[r]].reg = r
			stores |= r.Set()
		}
	}
	if stores == 0 {
		return 0
	}
	var live mir.RegSet
	for _, u := range a.in[b.Succs[0].Index] {
		live |= a.values[u.value].reg.Set()
	}
	for set := to.dirty; set != 0; set = set.Rest() {
		live &^= a.values[to.holds[set.First()]].reg.Set()
	}
	for set := stores; set != 0; set = set.Rest() {
		a.values[from.holds[set.First()]].reg = mir.NoReg
	}
	return live
}

// span is a half-open range of places in the function, with its blocks laid end to end.
type span struct{ start, end int32 }

// web is a set of values that share a slot.
type web struct {
	spans  []span // sorted and disjoint
	class  mir.Class
	merged *web
	offset int32
}

func (w *web) root() *web {
	for w.merged != nil {
		if w.merged.merged != nil {
			w.merged = w.merged.merged
		}
		w = w.merged
	}
	return w
}

// absorb merges other into w unless they are live at once.
func (w *web) absorb(other *web) {
	const maxSpans = 256 // keeps the merging of a long chain linear
	if w == other || len(w.spans)+len(other.spans) > maxSpans {
		return
	}
	spans := append(slices.Clone(w.spans), other.spans...)
	slices.SortFunc(spans, func(x, y span) int { return cmp.Compare(x.start, y.start) })
	joined := spans[:1]
	for _, s := range spans[1:] {
		switch last := &joined[len(joined)-1]; {
		case s.start < last.end:
			return
		case s.start == last.end:
			last.end = s.end
		default:
			joined = append(joined, s)
		}
	}
	w.spans, other.merged = joined, w
}

// assignSlots gives a phi and its arguments one slot where it can, and reuses the slots of dead values.
func (a *allocator) assignSlots() {
	var webs []web
	for v := range a.values {
		if a.values[v].needsSlot {
			a.values[v].slot = int32(len(webs))
			webs = append(webs, web{class: a.Insts[v].Class})
		}
	}
	if len(webs) == 0 {
		return
	}
	a.findSpans(webs)
	for _, b := range slices.Backward(a.Blocks) {
		for _, phi := range b.Phis {
			for _, arg := range slices.Backward(phi.Args) {
				if x, y := &a.values[phi.Value], &a.values[arg]; x.needsSlot && y.needsSlot {
					webs[x.slot].root().absorb(webs[y.slot].root())
				}
			}
		}
	}
	a.packSlots(webs)
	for v := range a.values {
		if state := &a.values[v]; state.needsSlot {
			state.slot = webs[state.slot].root().offset
		}
	}
}

func (a *allocator) findSpans(webs []web) {
	storage := make([]span, len(webs))
	for i := range webs {
		webs[i].spans = storage[i : i : i+1]
	}
	open := func(v mir.Value, place int32) {
		if state := &a.values[v]; state.needsSlot && !a.isReloadable(v) {
			w := &webs[state.slot]
			if n := len(w.spans); n == 0 || w.spans[n-1].end != place {
				w.spans = append(w.spans, span{place, place + 1})
			}
		}
	}
	extend := func(v mir.Value, place int32) {
		if v > mir.None && a.values[v].needsSlot && !a.isReloadable(v) {
			spans := webs[a.values[v].slot].spans
			spans[len(spans)-1].end = place
		}
	}
	place := int32(0)
	for _, b := range a.Blocks {
		for _, u := range a.in[b.Index] {
			open(u.value, place)
		}
		for _, phi := range b.Phis {
			open(phi.Value, place)
		}
		for _, v := range b.Insts {
			place++
			for _, arg := range a.Insts[v].Args {
				extend(arg, place)
			}
			open(v, place)
		}
		place++
		for _, u := range a.liveOut(b) {
			extend(u.value, place)
		}
		a.forget()
	}
	for v := range mir.Value(len(a.values)) {
		if a.isSpilledEverywhere(v) { // the live sets no longer say where it is needed
			webs[a.values[v].slot].spans = []span{{0, place}}
		}
	}
}

// packSlots scans the webs in order, treating each as live from its first place to its last.
func (a *allocator) packSlots(webs []web) {
	var byStart []*web
	for i := range webs {
		if webs[i].merged == nil {
			byStart = append(byStart, &webs[i])
		}
	}
	end := func(w *web) int32 { return w.spans[len(w.spans)-1].end }
	byEnd := slices.Clone(byStart)
	slices.SortFunc(byStart, func(x, y *web) int { return cmp.Compare(x.spans[0].start, y.spans[0].start) })
	slices.SortFunc(byEnd, func(x, y *web) int { return cmp.Compare(end(x), end(y)) })
	var free [mir.NumClasses][]int32
	for _, w := range byStart {
		for ; end(byEnd[0]) <= w.spans[0].start; byEnd = byEnd[1:] {
			free[byEnd[0].class] = append(free[byEnd[0].class], byEnd[0].offset)
		}
		if len(free[w.class]) == 0 {
			// Taking the room of a widest slot at a time keeps every slot aligned.
			start := a.newSlot()
			for offset := a.Target.SlotBytes[mir.Vector]; offset > 0; {
				offset -= a.Target.SlotBytes[w.class]
				free[w.class] = append(free[w.class], start+offset)
			}
		}
		n := len(free[w.class]) - 1
		w.offset, free[w.class] = free[w.class][n], free[w.class][:n]
	}
}

// newSlot returns the offset of a slot that fits any value.
func (a *allocator) newSlot() int32 {
	offset := int32(a.SpillBytes)
	a.SpillBytes += int64(a.Target.SlotBytes[mir.Vector])
	return offset
}
