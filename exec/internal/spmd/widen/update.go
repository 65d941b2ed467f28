package widen

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Sums in place. Each lane in turn loads, adds and stores: for a counter that would be gathered and scattered, and for an
// atomic sum of floats in local memory, since a group runs on one thread. Atomic sums into neighbouring words, such as a
// gradient and its hessian, are one sum of short vectors:
//
//	atomic_add(p, x); atomic_add(p + 1, y);      =>      for each lane: *(float2 *)p += (float2)(x, y);

// fewestReloaded is the lanes from which it pays to load their old counts as a vector, which waits for all their stores.
const fewestReloaded = 32

// updateCounter emits a whole update at its load, and returns what that gives. It returns nil if there is none to emit.
func (w *widener) updateCounter(load *ir.Value) *ir.Value {
	u := plan.CounterUpdateAt(w.source, &w.k.Rules, load, w.rest)
	if u == nil || w.k.Lockstep {
		return nil
	}
	isUsed := w.countUses(load) > 1 || w.countUses(u.Sum) > 1
	if isUsed && w.width < fewestReloaded {
		return nil
	}
	w.k.Remark(load.Pos, "counter is updated lane by lane")
	address, addend, before := w.byLane(load.Args[0]), w.byLane(u.Addend), w.scratch(w.wideType(load.Type))
	w.eachActiveLane(func(lane *ir.Value) {
		at := address(lane)
		old := w.out.Load(load.Type, at)
		w.out.Store(at, w.out.Binary(u.Sum.Op, old, addend(lane)))
		if isUsed {
			w.out.Store(w.out.PtrAdd(before, lane, int64(load.Type.Size())), old)
		}
	})
	w.earlyStore = u.Store
	if !isUsed {
		return w.out.Undef(w.wideType(load.Type))
	}
	return w.out.Load(w.wideType(load.Type), before)
}

// isPlainFloatSum reports whether v is an atomic sum of floats or doubles in local memory, whose result is not used.
func (w *widener) isPlainFloatSum(v *ir.Value) bool {
	addsFloats := v.Op == ir.OpAtomic && ir.AtomicOp(v.Aux) == ir.AtomicFAdd && v.Type != ir.I16
	return addsFloats && v.Args[0].Type.Space == ir.SpaceLocal && !w.isUsed(v)
}

// plainFloatSum holds v back if the next effect adds to the word after it, and otherwise makes all the sums so far.
func (w *widener) plainFloatSum(v *ir.Value) {
	w.sums = append(w.sums, v)
	next := w.rest[slices.IndexFunc(w.rest, isOrdered)]
	if w.isPlainFloatSum(next) && addsToNextWord(v, next) && len(w.sums)*v.Type.Size() < recordBytes {
		return
	}
	t := ir.F32
	if v.Type == ir.I64 {
		t = ir.F64
	}
	addends := make([]*ir.Value, len(w.sums))
	for i, sum := range w.sums {
		addends[i] = w.out.Bitcast(w.wideType(t), w.vector(sum.Args[1]))
	}
	record, records := t.Vector(len(addends)), w.transpose(w.out.Concat(addends...), w.width)
	address, memory := w.byLane(w.sums[0].Args[0]), w.scratch(records.Type)
	w.out.Store(memory, records)
	w.eachActiveLane(func(lane *ir.Value) {
		at, addend := address(lane), w.out.Load(record, w.out.PtrAdd(memory, lane, int64(record.Size())))
		w.out.Store(at, w.out.Binary(ir.OpFAdd, addend, w.out.Load(record, at)))
	})
	w.sums = w.sums[:0]
}

func addsToNextWord(first, second *ir.Value) bool {
	base, offset := analysis.SplitOffset(first.Args[0])
	nextBase, nextOffset := analysis.SplitOffset(second.Args[0])
	return first.Type == second.Type && base == nextBase && nextOffset == offset+int64(first.Type.Size())
}
