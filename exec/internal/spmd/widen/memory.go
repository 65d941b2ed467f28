package widen

import (
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
)

func (w *widener) load(v *ir.Value) *ir.Value {
	pointer, s := v.Args[0], w.source.Arg(v, 0)
	switch {
	case w.values[v.ID] != nil: // it came with a neighbour
		return w.values[v.ID]
	case s.IsUniform():
		return w.loadComponents(v)
	}
	if loaded := w.loadPrivate(v); loaded != nil {
		return loaded
	}
	if !s.IsVarying() {
		w.prefetch(v, s.Stride)
		if max(s.Stride, -s.Stride) < recordBytes {
			return like(v, w.loadStrided(v.Type, w.scalar(pointer), s.Stride))
		}
		return w.loadRecord(v, recordBytes, func(t ir.Type, offset int64) *ir.Value {
			return w.loadStrided(t, w.out.Offset(w.scalar(pointer), offset), s.Stride)
		})
	}
	if counts := w.updateCounter(v); counts != nil {
		return counts
	}
	a := w.address(pointer)
	if w.mayLoadWindows(v, a) {
		return w.loadWindows(v, a)
	}
	if !w.isLikelyDense(v, a) {
		w.k.Remark(v.Pos, "load is a gather")
		return w.loadRecord(v, gatheredBytes, func(t ir.Type, offset int64) *ir.Value {
			return w.gather(laneAddress{w.out.Offset(a.base, offset), a.index, a.scale}, t)
		})
	}
	w.k.Remark(v.Pos, "load tests whether its lanes are consecutive")
	return w.ifConsecutive(a,
		func(first *ir.Value) *ir.Value { return like(v, w.loadStrided(v.Type, first, a.scale)) },
		func() *ir.Value { return like(v, w.gather(a, v.Type)) })
}

// like gives an access the flags of its source.
func like(source, access *ir.Value) *ir.Value {
	access.Flags = source.Flags
	return access
}

func (w *widener) loadStrided(t ir.Type, first *ir.Value, stride int64) *ir.Value {
	if w.isPlain(stride, t) {
		return w.out.Load(w.wideType(t), first)
	}
	return w.out.Emit(ir.OpLoadLanes, w.wideType(t), first, w.out.ConstInt(ir.I64, stride), w.explicit(w.mask))
}

// isPlain reports whether an access of t per lane is one ordinary vector access.
func (w *widener) isPlain(stride int64, t ir.Type) bool {
	return w.mask == nil && !t.IsVector() && stride == int64(t.Size())
}

// loadComponents loads a uniform value piece by piece, as each piece is likely to be broadcast.
func (w *widener) loadComponents(v *ir.Value) *ir.Value {
	components := make([]*ir.Value, v.Type.Len())
	for i := range components {
		components[i] = w.out.Load(v.Type.Elem(), w.out.Offset(w.scalar(v.Args[0]), int64(i*v.Type.ElemSize())))
		components[i].Flags = v.Flags
	}
	return w.out.Concat(components...)
}

func (w *widener) gather(a laneAddress, t ir.Type) *ir.Value {
	return w.out.EmitAux(ir.OpGather, w.wideType(t), uint64(a.scale), a.base, a.index, w.explicit(w.mask))
}

func (w *widener) store(v *ir.Value) *ir.Value {
	if v == w.earlyStore || w.storePrivate(v) {
		return nil
	}
	pointer, s, data := v.Args[0], w.source.Arg(v, 0), w.byComponent(v.Args[1])
	if !s.IsVarying() && w.isPlain(s.Stride, v.DataType()) {
		w.storeRun(v, data)
		return nil
	}
	if !s.IsVarying() && !s.IsUniform() {
		w.prefetch(v, s.Stride)
		return w.storeStrided(v, w.scalar(pointer), s.Stride, data)
	}
	a := w.address(pointer)
	scatter := func() *ir.Value {
		like(v, w.out.EmitAux(ir.OpScatter, ir.Void, uint64(a.scale), a.base, a.index, w.explicit(w.mask), data))
		return nil
	}
	if w.mayStoreWindows(v, a) {
		return w.storeWindows(v, a, data, scatter)
	}
	if w.isLikelyCompaction(v, a) {
		w.compact(v, a, data)
		return nil
	}
	if !w.isLikelyDense(v, a) {
		w.k.Remark(v.Pos, "store is a scatter")
		return scatter()
	}
	w.k.Remark(v.Pos, "store tests whether its lanes are consecutive")
	return w.ifConsecutive(a, func(first *ir.Value) *ir.Value { return w.storeStrided(v, first, a.scale, data) }, scatter)
}

func (w *widener) storeStrided(v, first *ir.Value, stride int64, data *ir.Value) *ir.Value {
	storeLanes := func(mask *ir.Value) {
		like(v, w.out.Emit(ir.OpStoreLanes, ir.Void, first, w.out.ConstInt(ir.I64, stride), w.explicit(mask), data))
	}
	t := v.Args[1].Type
	dense := stride == int64(t.Size()) && !t.IsVector()
	switch {
	case w.isPlain(stride, t):
		like(v, w.out.Store(first, data))
	case w.mask == nil:
		storeLanes(nil)
	case dense && w.k.Target.CheapMasks:
		w.k.Remark(v.Pos, "store is masked")
		storeLanes(w.mask)
	case !w.k.Rules.Has(rule.FullMaskTest):
		storeLanes(w.mask)
	default:
		// A masked store costs ten plain ones on some processors, and masks are often full.
		w.k.Remark(v.Pos, "store is masked")
		partial, join := w.out.AddBlock(), w.out.AddBlock()
		w.out.LeaveUnless(w.out.Emit(ir.OpAll, ir.Bool, w.mask), partial)
		storeLanes(nil)
		w.out.Jump(join)
		w.out.Block = partial
		storeLanes(w.mask)
		w.out.Enter(join)
	}
	return nil
}
