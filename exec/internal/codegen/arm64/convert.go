package arm64

import (
	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

func (s *selector) vectorConvert(v *ir.Value, shape split.Shape) []mir.Value {
	from := v.Args[0].Type
	if from.IsBool() {
		masks := s.Shaped(v.Args[0], shape)
		if v.Op == ir.OpSExt {
			return masks
		}
		return s.each(shape, func(i int) mir.Value { return s.and(masks[i], s.Repeated(1, shape.LaneBytes)) })
	}
	x, fromShape := s.Parts(v.Args[0]), s.Plan.ShapeOf(from)
	switch v.Op {
	case ir.OpTrunc:
		return s.resize(a64.UXTL, x, fromShape, shape)
	case ir.OpZExt, ir.OpSExt:
		extended := s.each(fromShape, func(i int) mir.Value { return s.extendLanes(x[i], from.ElemSize(), v.Op == ir.OpSExt) })
		return s.resize(either(v.Op == ir.OpSExt, a64.SXTL, a64.UXTL), extended, fromShape, shape)
	case ir.OpFExt:
		return s.widen(a64.FCVTL, x, shape)
	case ir.OpFNarrow:
		return s.narrowFloats(x, shape)
	case ir.OpSIToF:
		return s.apply(a64.VSCVTF, s.resize(a64.SXTL, x, fromShape, shape), shape)
	case ir.OpUIToF:
		return s.apply(a64.VUCVTF, s.resize(a64.UXTL, x, fromShape, shape), shape)
	case ir.OpFToSI:
		floats := s.each(fromShape, func(i int) mir.Value { return s.inRange(x[i], from, v.Type) })
		if fromShape.LaneBytes == split.Wide {
			return s.resize(a64.SXTL, s.apply(a64.VFCVTZS, floats, fromShape), fromShape, shape)
		}
		return s.apply(a64.VFCVTZS, s.resize(a64.FCVTL, floats, fromShape, shape), shape)
	case ir.OpHalfToF:
		return s.each(shape, func(i int) mir.Value { return s.op(a64.FCVTL, 2, s.narrowed(x[i], 2)) })
	}
	return s.each(shape, func(i int) mir.Value { return s.op(a64.UXTL, 2, s.op(a64.FCVTN, 2, x[i])) })
}

func (s *selector) apply(op a64.Op, x []mir.Value, shape split.Shape) []mir.Value {
	return s.each(shape, func(i int) mir.Value { return s.op(op, shape.LaneBytes, x[i]) })
}

// resize truncates lanes, or widens them with an instruction, if the shapes differ.
func (s *selector) resize(widening a64.Op, x []mir.Value, from, to split.Shape) []mir.Value {
	switch {
	case from == to:
		return x
	case from.LaneBytes == split.Wide:
		return s.Truncate(x, to)
	}
	return s.widen(widening, x, to)
}

// widen makes wide lanes with an instruction for the low half of a register, and its twin for the high.
func (s *selector) widen(op a64.Op, x []mir.Value, to split.Shape) []mir.Value {
	return s.each(to, func(i int) mir.Value { return s.op(op+a64.Op(i%2), split.Narrow, x[i/2]) })
}

func (s *selector) SignExtend(x []mir.Value, to split.Shape) []mir.Value {
	return s.widen(a64.SXTL, x, to)
}

func (s *selector) narrowFloats(x []mir.Value, to split.Shape) []mir.Value {
	return s.each(to, func(i int) mir.Value {
		low := s.op(a64.FCVTN, split.Narrow, x[2*i])
		if 2*i+1 == len(x) {
			return low
		}
		return s.op(a64.ZIP1, split.Wide, low, s.op(a64.FCVTN, split.Narrow, x[2*i+1]))
	})
}

// extendLanes fills each narrow lane from the integer of elemSize bytes at its start.
func (s *selector) extendLanes(x mir.Value, elemSize int, signed bool) mir.Value {
	op := either(signed, a64.SXTL, a64.UXTL)
	halves, isExtended := s.madeBy(x, op, 2)
	if isExtended && elemSize == 1 {
		_, isExtended = s.madeBy(halves.Args[0], op, 1)
	}
	switch above := int64(8 * (split.Narrow - elemSize)); {
	case above == 0 || isExtended:
		return x
	case signed:
		return s.opImm(a64.SSHR, split.Narrow, above, s.opImm(a64.SHL, split.Narrow, above, x))
	}
	return s.and(x, s.Repeated(1<<(8*elemSize)-1, split.Narrow))
}

// narrowed cuts lanes of twice size in half, and puts them in the low half of a register.
func (s *selector) narrowed(x mir.Value, size int) mir.Value {
	for _, op := range [...]a64.Op{a64.SXTL, a64.UXTL} {
		if widening, ok := s.madeBy(x, op, size); ok {
			return widening.Args[0]
		}
	}
	return s.op(a64.XTN, size, x)
}

func (s *selector) Unpack(x mir.Value, elemSize int, _ uint8, signed bool) mir.Value {
	for size := elemSize; size < split.Narrow; size *= 2 {
		x = s.op(either(signed, a64.SXTL, a64.UXTL), size, x)
	}
	return x
}

func (s *selector) Pack(x mir.Value, elemSize int, _ uint8) mir.Value {
	for size := split.Narrow / 2; size >= elemSize; size /= 2 {
		x = s.narrowed(x, size)
	}
	return x
}
