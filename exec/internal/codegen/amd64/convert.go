package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

func (s *selector) vectorConvert(v *ir.Value, shape split.Shape) []mir.Value {
	from := v.Args[0].Type
	if from.IsBool() {
		return s.extendMask(v, shape)
	}
	x, fromWide, toWide := s.Parts(v.Args[0]), from.Bits() == 64, v.Type.Bits() == 64
	switch op := v.Op; op {
	case ir.OpTrunc:
		if fromWide {
			return s.Truncate(x, shape)
		}
		return x
	case ir.OpZExt, ir.OpSExt:
		return s.extendLanes(x, from, v.Type, op == ir.OpSExt)
	case ir.OpHalfToF:
		return s.Each(shape, func(i int, size uint8) mir.Value { return s.op(x86.VCVTPH2PS, size, s.Pack(x[i], 2, size)) })
	case ir.OpFToHalf:
		return s.Each(shape, func(i int, size uint8) mir.Value {
			return s.Unpack(s.opImm(x86.VCVTPS2PH, size, roundToEven, x[i]), 2, size, false)
		})
	}
	switch ops := conversions[v.Op]; {
	case toWide && !fromWide:
		return s.widen(ops.widening, x, shape)
	case fromWide && !toWide:
		return s.narrow(ops.narrowing, x, shape)
	default:
		return s.Each(shape, func(i int, size uint8) mir.Value { return s.op(byWidth(from, ops.narrow, ops.wide), size, x[i]) })
	}
}

// conversions gives the instructions by the widths of the lanes before and after.
var conversions = [...]struct{ narrow, wide, widening, narrowing x86.Op }{
	ir.OpFExt:    {widening: x86.VCVTPS2PD},
	ir.OpFNarrow: {narrowing: x86.VCVTPD2PS},
	ir.OpSIToF:   {x86.VCVTDQ2PS, x86.VCVTQQ2PD, x86.VCVTDQ2PD, x86.VCVTQQ2PS},
	ir.OpUIToF:   {x86.VCVTUDQ2PS, x86.VCVTUQQ2PD, x86.VCVTUDQ2PD, x86.VCVTUQQ2PS},
	ir.OpFToSI:   {x86.VCVTTPS2DQ, x86.VCVTTPD2QQ, x86.VCVTTPS2QQ, x86.VCVTTPD2DQ},
}

func (s *selector) extendMask(v *ir.Value, shape split.Shape) []mir.Value {
	if v.Op == ir.OpSExt {
		return s.MaskToLanes(v.Args[0], shape)
	}
	masks, one := s.Shaped(v.Args[0], shape), s.Repeated(1, shape.LaneBytes)
	return s.Each(shape, func(i int, size uint8) mir.Value {
		if s.evex {
			return s.blendByOpmask(masks[i], one, s.Zeros(), shape.LaneBytes, size)
		}
		return s.and(masks[i], one, size)
	})
}

func (s *selector) extendLanes(x []mir.Value, from, to ir.Type, signed bool) []mir.Value {
	if small := x; from.Bits() < 32 {
		x = s.Each(s.Plan.ShapeOf(from), func(i int, size uint8) mir.Value {
			op := s.plainOp(small[i])
			switch {
			case !signed:
				return s.lowBits(small[i], from.Bits(), split.Narrow, size)
			case op == x86.VPMOVSXBD, op == x86.VPMOVSXWD && from.Bits() == 16, s.laneSignificantBits(small[i], split.Narrow) < from.Bits():
				return small[i]
			}
			return s.opImm(x86.VPSRAD, size, 32-from.Bits(), s.opImm(x86.VPSLLD, size, 32-from.Bits(), small[i]))
		})
	}
	switch {
	case to.Bits() < 64:
		return x
	case signed:
		return s.widen(x86.VPMOVSXDQ, x, s.Plan.ShapeOf(to))
	}
	return s.widen(x86.VPMOVZXDQ, x, s.Plan.ShapeOf(to))
}

// widen applies an instruction that makes wide lanes from half a register of narrow ones.
func (s *selector) widen(op x86.Op, x []mir.Value, to split.Shape) []mir.Value {
	return s.Each(to, func(i int, size uint8) mir.Value { return s.op(op, size, s.piece(x[i/2], i%2, s.vectorBytes/2)) })
}

func (s *selector) SignExtend(x []mir.Value, to split.Shape) []mir.Value {
	return s.widen(x86.VPMOVSXDQ, x, to)
}

// narrow is the opposite of widen.
func (s *selector) narrow(op x86.Op, x []mir.Value, to split.Shape) []mir.Value {
	from := s.Plan.Layout(to.Lanes, split.Wide)
	return s.Each(to, func(i int, size uint8) mir.Value {
		low := s.op(op, backend.VectorSize(from.Bytes(2*i)), x[2*i])
		if 2*i+1 == len(x) {
			return low
		}
		return s.join(low, s.op(op, backend.VectorSize(from.Bytes(2*i+1)), x[2*i+1]), size)
	})
}

var unpackOps = [...][2]x86.Op{1: {x86.VPMOVZXBD, x86.VPMOVSXBD}, 2: {x86.VPMOVZXWD, x86.VPMOVSXWD}}

func unpackOp(elemSize int, signed bool) x86.Op {
	if signed {
		return unpackOps[elemSize][1]
	}
	return unpackOps[elemSize][0]
}

func (s *selector) Unpack(x mir.Value, elemSize int, size uint8, signed bool) mir.Value {
	return s.op(unpackOp(elemSize, signed), size, x)
}

func (s *selector) Pack(x mir.Value, elemSize int, size uint8) mir.Value {
	if in := &s.Insts[x]; x86.Op(in.Op) == unpackOps[elemSize][0] || x86.Op(in.Op) == unpackOps[elemSize][1] {
		return in.Args[0]
	}
	if s.evex && size > xmmBytes {
		return s.op([...]x86.Op{1: x86.VPMOVDB, 2: x86.VPMOVDW}[elemSize], size, x)
	}
	var pattern mir.Literal
	for i := range pattern {
		pattern[i] = byte(i/elemSize%blockWords*wordBytes + i%elemSize)
	}
	blocks := s.op(x86.VPSHUFB, size, x, s.Literal(pattern))
	switch {
	case size == xmmBytes:
		return blocks
	case elemSize == 1:
		return s.op(x86.VUNPCKLPS, xmmBytes, blocks, s.block(blocks, 1))
	}
	return s.opImm(x86.VPERMQ, ymmBytes, 0b10_00, blocks)
}
