package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

func (w *widener) load(v *ir.Value) *ir.Value {
	pointer, s := v.Args[0], w.argShape(v, 0)
	switch {
	case w.values[v.ID] != nil: // it came with a neighbour
		return w.values[v.ID]
	case s.isUniform():
		return w.loadComponents(v)
	case !s.isVarying():
		w.prefetch(v, s.stride)
		if max(s.stride, -s.stride) < recordBytes {
			return like(v, w.loadStrided(v.Type, w.scalar(pointer), s.stride))
		}
		return w.loadRecord(v, func(t ir.Type, offset int64) *ir.Value {
			return w.loadStrided(t, w.Offset(w.scalar(pointer), offset), s.stride)
		})
	}
	a := w.address(pointer)
	if !w.followsTrend(v, a) {
		w.remark(v, "load is a gather")
		return w.loadRecord(v, func(t ir.Type, offset int64) *ir.Value {
			return w.gather(laneAddress{w.Offset(a.base, offset), a.index, a.scale}, t)
		})
	}
	w.remark(v, "load tests whether its lanes are consecutive")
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
		return w.Load(w.wideType(t), first)
	}
	return w.Emit(ir.OpLoadLanes, w.wideType(t), first, w.ConstInt(ir.I64, stride), w.explicit(w.mask))
}

// isPlain reports whether an access of t per lane is one ordinary vector access.
func (w *widener) isPlain(stride int64, t ir.Type) bool {
	return w.mask == nil && !t.IsVector() && stride == int64(t.Size())
}

// loadComponents loads a uniform value piece by piece, as each piece is likely to be broadcast.
func (w *widener) loadComponents(v *ir.Value) *ir.Value {
	components := make([]*ir.Value, v.Type.Len())
	for i := range components {
		components[i] = w.Load(v.Type.Elem(), w.Offset(w.scalar(v.Args[0]), int64(i*v.Type.ElemSize())))
		components[i].Flags = v.Flags
	}
	return w.Concat(components...)
}

func (w *widener) gather(a laneAddress, t ir.Type) *ir.Value {
	return w.EmitAux(ir.OpGather, w.wideType(t), uint64(a.scale), a.base, a.index, w.explicit(w.mask))
}

func (w *widener) store(v *ir.Value) *ir.Value {
	pointer, s, data := v.Args[0], w.argShape(v, 0), w.vector(v.Args[1])
	if !s.isVarying() && !s.isUniform() {
		w.prefetch(v, s.stride)
		return w.storeStrided(v, w.scalar(pointer), s.stride, data)
	}
	a := w.address(pointer)
	scatter := func() *ir.Value {
		like(v, w.EmitAux(ir.OpScatter, ir.Void, uint64(a.scale), a.base, a.index, w.explicit(w.mask), data))
		return nil
	}
	if !w.followsTrend(v, a) {
		w.remark(v, "store is a scatter")
		return scatter()
	}
	w.remark(v, "store tests whether its lanes are consecutive")
	return w.ifConsecutive(a, func(first *ir.Value) *ir.Value { return w.storeStrided(v, first, a.scale, data) }, scatter)
}

func (w *widener) storeStrided(v, first *ir.Value, stride int64, data *ir.Value) *ir.Value {
	storeLanes := func(mask *ir.Value) {
		like(v, w.Emit(ir.OpStoreLanes, ir.Void, first, w.ConstInt(ir.I64, stride), w.explicit(mask), data))
	}
	t := v.Args[1].Type
	dense := stride == int64(t.Size()) && !t.IsVector()
	switch {
	case w.isPlain(stride, t):
		like(v, w.Store(first, data))
	case w.mask == nil:
		storeLanes(nil)
	case dense && w.vectors.CheapMasks:
		w.remark(v, "store is masked")
		storeLanes(w.mask)
	case dense && v.Args[0].Root().Op == ir.OpAlloca && !w.argShape(v, 0).isVarying():
		// Every lane owns its part of interleaved private memory, so it can be rewritten whole.
		w.Store(first, w.Select(w.mask, data, w.Load(data.Type, first)))
	default:
		// A masked store costs ten plain ones on some processors, and masks are often full.
		w.remark(v, "store is masked")
		partial, join := w.AddBlock(), w.AddBlock()
		w.LeaveUnless(w.Emit(ir.OpAll, ir.Bool, w.mask), partial)
		storeLanes(nil)
		w.Jump(join)
		w.Block = partial
		storeLanes(w.mask)
		w.Enter(join)
	}
	return nil
}

// laneAddress puts lane i at base + index[i]*scale.
type laneAddress struct {
	base, index *ir.Value
	scale       int64
}

// addressTerm is a vector of indexes, each to be multiplied by scale.
type addressTerm struct {
	index *ir.Value
	scale int64
}

// address takes a source pointer apart, moving all that it can into the scalar base.
func (w *widener) address(pointer *ir.Value) laneAddress {
	var steps []*ir.Value
	inBounds := isInBounds(pointer)
	for w.shapeAt(pointer, w.source).isVarying() && !w.leaves(pointer, w.source) &&
		(pointer.Op == ir.OpPtrAdd || pointer.Op == ir.OpBitcast) {
		if pointer.Op == ir.OpPtrAdd {
			steps = append(steps, pointer)
		}
		pointer = pointer.Args[0]
	}
	var base *ir.Value
	var terms []addressTerm
	switch s := w.shapeAt(pointer, w.source); {
	case s.isVarying():
		base, terms = w.Const(pointer.Type, 0), []addressTerm{{w.vector(pointer), 1}}
	case s.stride == 0:
		base = w.scalar(pointer)
	case s.isIndex():
		unit := min(s.stride&-s.stride, 8)
		base, terms = w.scalar(pointer), []addressTerm{{ramp(w.Builder, ir.I32, s.stride/unit, w.width), unit}}
	default:
		base, terms = w.scalar(pointer), []addressTerm{{ramp(w.Builder, ir.I64, s.stride, w.width), 1}}
	}
	steps = slices.DeleteFunc(steps, func(step *ir.Value) bool {
		same := w.shapeAt(step.Args[1], w.source).isUniform()
		if same {
			base = w.PtrAdd(base, w.scalar(step.Args[1]), int64(step.Aux))
		}
		return same
	})
	alone := len(terms)+len(steps) == 1 // a part of an index may be too large to scale in 32 bits
	for _, step := range steps {
		if alone {
			return w.withoutUniformAddends(base, step)
		}
		terms = append(terms, addressTerm{w.vector(step.Args[1]), int64(step.Aux)})
	}
	return w.combine(base, terms, inBounds)
}

// isInBounds reports whether every step from a pointer's root stays within a small object.
func isInBounds(pointer *ir.Value) bool {
	for ; pointer.Op == ir.OpPtrAdd || pointer.Op == ir.OpBitcast; pointer = pointer.Args[0] {
		if pointer.Op == ir.OpPtrAdd && !pointer.Args[1].IsConst() && pointer.Flags&ir.InBounds == 0 {
			return false
		}
	}
	return true
}

// withoutUniformAddends moves into the base what the lanes of an index have in common. The rest is often the same
// for many accesses, or for a whole loop, and is then taken apart into lanes only once.
func (w *widener) withoutUniformAddends(base, step *ir.Value) laneAddress {
	index, scale := step.Args[1], int64(step.Aux)
	same, rest := w.uniformAddend(index)
	for ; same != nil && (index.Type == ir.I64 || index.Flags&ir.NoSignedWrap != 0); same, rest = w.uniformAddend(index) {
		base, index = w.PtrAdd(base, w.scalar(same), scale), rest
	}
	loop := w.loops.Of(w.source)
	if same == nil || step.Flags&ir.InBounds == 0 || w.mask != nil || loop == nil || w.loops.Contains(loop, rest.Block) {
		return laneAddress{base, w.vector(index), scale}
	}
	// The sum may wrap. But all lanes are in one small object, so their distances from lane 0 do not.
	lanes := w.vector(rest)
	first := w.Extract(lanes, 0, 1)
	return laneAddress{
		base:  element(w.Builder, base, w.Binary(ir.OpAdd, first, w.scalar(same)), scale),
		index: w.Binary(ir.OpSub, lanes, w.Splat(first, w.width)), scale: scale,
	}
}

// uniformAddend splits a sum into a uniform addend and the rest, or returns nil.
func (w *widener) uniformAddend(index *ir.Value) (same, rest *ir.Value) {
	if index.Op != ir.OpAdd || w.leaves(index, w.source) {
		return nil, nil
	}
	for i, arg := range index.Args {
		if w.shapeAt(arg, w.source).isUniform() {
			return arg, index.Args[1-i]
		}
	}
	return nil, nil
}

// combine sums the terms at their common scale: in 32 bits, if they are that narrow and stay in bounds.
func (w *widener) combine(base *ir.Value, terms []addressTerm, inBounds bool) laneAddress {
	switch len(terms) {
	case 0:
		return laneAddress{base, w.Const(w.wideType(ir.I32), 0), 1}
	case 1:
		return laneAddress{base, terms[0].index, terms[0].scale}
	}
	t, scale := w.wideType(ir.I32), int64(0)
	for _, term := range terms {
		scale = gcd(scale, term.scale)
		if !inBounds || term.index.Type.Kind == ir.KindI64 {
			t = w.wideType(ir.I64)
		}
	}
	sum := w.Const(t, 0)
	for _, term := range terms {
		sum = w.Binary(ir.OpAdd, sum, scaled(w.Builder, w.Convert(ir.OpSExt, t, term.index), term.scale/scale))
	}
	return laneAddress{base, sum, scale}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
