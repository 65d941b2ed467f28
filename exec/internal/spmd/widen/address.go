package widen

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
)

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
	for pointer.Op.IsPointerStep() && w.source.At(pointer, w.block).IsVarying() && !w.source.Leaves(pointer, w.block) {
		if pointer.Op == ir.OpPtrAdd {
			steps = append(steps, pointer)
		}
		pointer = pointer.Args[0]
	}
	var base *ir.Value
	var terms []addressTerm
	switch s := w.source.At(pointer, w.block); {
	case s.IsVarying():
		base, terms = w.out.Const(pointer.Type, 0), []addressTerm{{w.vector(pointer), 1}}
	case s.Stride == 0:
		base = w.scalar(pointer)
	case s.IsIndex():
		unit := min(s.Stride&-s.Stride, 8)
		base, terms = w.scalar(pointer), []addressTerm{{Ramp(w.out, ir.I32, s.Stride/unit, w.width), unit}}
	default:
		base, terms = w.scalar(pointer), []addressTerm{{Ramp(w.out, ir.I64, s.Stride, w.width), 1}}
	}
	steps = slices.DeleteFunc(steps, func(step *ir.Value) bool {
		same := w.source.At(step.Args[1], w.block).IsUniform()
		if same {
			base = w.out.PtrAdd(base, w.scalar(step.Args[1]), int64(step.Aux))
		}
		return same
	})
	alone := len(terms)+len(steps) == 1 // a part of an index may be too large to scale in 32 bits
	for _, step := range steps {
		if alone && w.k.Rules.Has(rule.UniformAddends) {
			return w.withoutUniformAddends(base, step)
		}
		terms = append(terms, addressTerm{w.vector(step.Args[1]), int64(step.Aux)})
	}
	return w.combine(base, terms, inBounds)
}

// isInBounds reports whether every step from a pointer's root stays within a small object.
func isInBounds(pointer *ir.Value) bool {
	for ; pointer.Op.IsPointerStep(); pointer = pointer.Args[0] {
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
		addend := w.scalar(same)
		if index.Op == ir.OpSub {
			addend = w.out.Binary(ir.OpSub, w.out.Const(ir.I64, 0), w.out.Convert(ir.OpSExt, ir.I64, addend))
		}
		base, index = w.out.PtrAdd(base, addend, scale), rest
	}
	loop := w.source.Loops.Of(w.block)
	restIsInvariant := same != nil && loop != nil && !loop.Defines(rest)
	if !restIsInvariant || step.Flags&ir.InBounds == 0 || w.mask != nil {
		return laneAddress{base, w.vector(index), scale}
	}
	// The sum may wrap. But all lanes are in one small object, so their distances from lane 0 do not.
	lanes := w.vector(rest)
	first := w.out.Extract(lanes, 0, 1)
	return laneAddress{
		base:  kernel.Element(w.out, base, w.out.Binary(index.Op, first, w.scalar(same)), scale),
		index: w.out.Binary(ir.OpSub, lanes, w.out.Splat(first, w.width)), scale: scale,
	}
}

// uniformAddend splits a sum into a uniform addend, or a difference into a uniform subtrahend, and the rest, or returns nil.
func (w *widener) uniformAddend(index *ir.Value) (same, rest *ir.Value) {
	isSum := index.Op == ir.OpAdd || index.Op == ir.OpSub
	if !isSum || w.source.Leaves(index, w.block) {
		return nil, nil
	}
	for i, arg := range index.Args {
		if (i == 1 || index.Op == ir.OpAdd) && w.source.At(arg, w.block).IsUniform() {
			return arg, index.Args[1-i]
		}
	}
	return nil, nil
}

// combine sums the terms at their common scale: in 32 bits, if they are that narrow and stay in bounds.
func (w *widener) combine(base *ir.Value, terms []addressTerm, inBounds bool) laneAddress {
	switch len(terms) {
	case 0:
		return laneAddress{base, w.out.Const(w.wideType(ir.I32), 0), 1}
	case 1:
		return laneAddress{base, terms[0].index, terms[0].scale}
	}
	t, scale := w.wideType(ir.I32), int64(0)
	for _, term := range terms {
		scale = ir.GCD(scale, term.scale)
		if !inBounds || term.index.Type.Kind == ir.KindI64 {
			t = w.wideType(ir.I64)
		}
	}
	sum := w.out.Const(t, 0)
	for _, term := range terms {
		sum = w.out.Binary(ir.OpAdd, sum, scaled(w.out, w.out.Convert(ir.OpSExt, t, term.index), term.scale/scale))
	}
	return laneAddress{base, sum, scale}
}
