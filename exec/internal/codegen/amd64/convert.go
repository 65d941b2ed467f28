package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

func (s *selector) vectorConvert(v *ir.Value, shape split.Shape) []mir.Value {
	from := v.Args[0].Type
	if from.IsBool() {
		return s.extendMask(v, shape)
	}
	x, fromWide, toWide := s.parts(v.Args[0]), from.Bits() == 64, v.Type.Bits() == 64
	apply := func(op x86.Op) []mir.Value {
		return s.each(shape, func(i int, size uint8) mir.Value { return s.op(op, size, x[i]) })
	}
	switch op := v.Op; {
	case op == ir.OpTrunc && fromWide:
		return s.truncate(x, shape)
	case op == ir.OpTrunc:
		return x
	case op == ir.OpZExt || op == ir.OpSExt:
		return s.extendLanes(x, from, v.Type, op == ir.OpSExt)
	case op == ir.OpFExt:
		return s.widen(x86.VCVTPS2PD, x, shape)
	case op == ir.OpFNarrow:
		return s.narrow(x86.VCVTPD2PS, x, shape)
	case op == ir.OpSIToF && toWide:
		return s.widen(x86.VCVTDQ2PD, x, shape)
	case op == ir.OpSIToF:
		return apply(x86.VCVTDQ2PS)
	case op == ir.OpFToSI && fromWide:
		return s.narrow(x86.VCVTTPD2DQ, x, shape)
	case op == ir.OpFToSI:
		return apply(x86.VCVTTPS2DQ)
	}
	return s.each(shape, func(i int, size uint8) mir.Value {
		if v.Op == ir.OpHalfToF {
			return s.op(x86.VCVTPH2PS, size, s.pack(x[i], 2, size))
		}
		return s.unpack(s.opImm(x86.VCVTPS2PH, size, roundToEven, x[i]), 2, size, false)
	})
}

func (s *selector) extendMask(v *ir.Value, shape split.Shape) []mir.Value {
	masks := s.shaped(v.Args[0], shape)
	if v.Op == ir.OpSExt {
		return masks
	}
	return s.each(shape, func(i int, size uint8) mir.Value { return s.and(masks[i], s.repeated(1, shape.LaneBytes), size) })
}

func (s *selector) extendLanes(x []mir.Value, from, to ir.Type, signed bool) []mir.Value {
	if small := x; from.Bits() < 32 {
		x = s.each(s.plan.ShapeOf(from), func(i int, size uint8) mir.Value {
			op := x86.Op(s.Insts[small[i]].Op)
			switch {
			case !signed:
				return s.lowBits(small[i], from.Bits(), split.Narrow, size)
			case op == x86.VPMOVSXBD || op == x86.VPMOVSXWD && from.Bits() == 16 || s.laneSignificantBits(small[i], split.Narrow) < from.Bits():
				return small[i]
			}
			return s.opImm(x86.VPSRAD, size, 32-from.Bits(), s.opImm(x86.VPSLLD, size, 32-from.Bits(), small[i]))
		})
	}
	switch {
	case to.Bits() < 64:
		return x
	case signed:
		return s.widen(x86.VPMOVSXDQ, x, s.plan.ShapeOf(to))
	}
	return s.widen(x86.VPMOVZXDQ, x, s.plan.ShapeOf(to))
}

// widen applies an instruction that makes wide lanes from half a register of narrow ones.
func (s *selector) widen(op x86.Op, x []mir.Value, to split.Shape) []mir.Value {
	return s.each(to, func(i int, size uint8) mir.Value { return s.op(op, size, s.half(x[i/2], i%2)) })
}

// narrow is the opposite of widen.
func (s *selector) narrow(op x86.Op, x []mir.Value, to split.Shape) []mir.Value {
	from := s.plan.Layout(to.Lanes, split.Wide)
	return s.each(to, func(i int, size uint8) mir.Value {
		low := s.op(op, vectorSize(from.Bytes(2*i)), x[2*i])
		if size == xmmBytes {
			return low
		}
		return s.joinHalves(low, s.op(op, vectorSize(from.Bytes(2*i+1)), x[2*i+1]))
	})
}

// truncate keeps the low word of each wide lane.
func (s *selector) truncate(x []mir.Value, to split.Shape) []mir.Value {
	return s.each(to, func(i int, _ uint8) mir.Value {
		words := s.wordsOf(x, 2*to.First(i), 2*to.Len(i))
		for k := range to.Len(i) {
			words[k] = words[2*k]
		}
		return s.permute(words[:to.Len(i)])
	})
}

// half returns the low or the high half of x, in the low half of a register.
func (s *selector) half(x mir.Value, which int) mir.Value {
	if o, ok := s.madeBy(x, x86.VINSERTF128); ok && o.Args[which] > mir.None {
		return o.Args[which]
	}
	if op := x86.Op(s.Insts[x].Op); which == 0 || op == x86.VBROADCASTSS || op == x86.VPBROADCASTQ {
		return x
	}
	if l := s.literalOf(x); l != nil {
		var moved mir.Literal
		copy(moved[copy(moved[:], l[xmmBytes:]):], l[xmmBytes:])
		return s.literal(moved)
	}
	return s.opImm(x86.VEXTRACTF128, ymmBytes, 1, x)
}

func (s *selector) joinHalves(low, high mir.Value) mir.Value {
	return s.opImm(x86.VINSERTF128, ymmBytes, 1, low, high)
}

var unpackOps = [...][2]x86.Op{1: {x86.VPMOVZXBD, x86.VPMOVSXBD}, 2: {x86.VPMOVZXWD, x86.VPMOVSXWD}}

// unpack gives each of the small integers at the start of x a lane.
func (s *selector) unpack(x mir.Value, elemSize int, size uint8, signed bool) mir.Value {
	if signed {
		return s.op(unpackOps[elemSize][1], size, x)
	}
	return s.op(unpackOps[elemSize][0], size, x)
}

// pack is the opposite of unpack.
func (s *selector) pack(x mir.Value, elemSize int, size uint8) mir.Value {
	if in := &s.Insts[x]; x86.Op(in.Op) == unpackOps[elemSize][0] || x86.Op(in.Op) == unpackOps[elemSize][1] {
		return in.Args[0]
	}
	var pattern mir.Literal
	for i := range pattern {
		pattern[i] = byte(i/elemSize%halfWords*wordBytes + i%elemSize)
	}
	halves := s.op(x86.VPSHUFB, size, x, s.literal(pattern))
	switch {
	case size == xmmBytes:
		return halves
	case elemSize == 1:
		return s.op(x86.VUNPCKLPS, xmmBytes, halves, s.half(halves, 1))
	}
	return s.opImm(x86.VPERMQ, ymmBytes, 0b10_00, halves)
}

// bitcast goes through the words that the value would fill in memory.
func (s *selector) bitcast(v *ir.Value) {
	x, to := v.Args[0], v.Type
	from, shape := x.Type, s.plan.Shape(v)
	if from.Lanes == to.Lanes && inGeneral(from) == inGeneral(to) || from.IsVector() && to.IsVector() && min(from.Bits(), to.Bits()) >= 32 {
		s.values[v.ID] = s.parts(x)
		return
	}
	var words []word
	for i := range s.plan.Shape(x).Parts() {
		r, bytes := s.vectorPart(x, i), s.plan.Shape(x).Len(i)*from.ElemSize()
		if from.IsVector() && from.Bits() < 32 {
			r = s.pack(r, from.ElemSize(), vectorSize(s.plan.Shape(x).Bytes(i)))
		}
		words = append(words, s.wordsOf([]mir.Value{r}, 0, (bytes+wordBytes-1)/wordBytes)...)
	}
	s.values[v.ID] = s.each(shape, func(i int, size uint8) mir.Value {
		start, end := shape.First(i)*to.ElemSize(), (shape.First(i)+shape.Len(i))*to.ElemSize()
		r := s.permute(words[start/wordBytes : (end+wordBytes-1)/wordBytes])
		switch {
		case inGeneral(to):
			return s.op(byWidth(to, x86.VMOVDOut, x86.VMOVQOut), xmmBytes, r)
		case to.Bits() < 32:
			return s.unpack(r, to.ElemSize(), size, s.signed[v.ID])
		}
		return r
	})
}
