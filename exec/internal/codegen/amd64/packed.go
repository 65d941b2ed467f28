package amd64

import (
	"math"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// Arithmetic that leads from loads of small integers to a store of them is selected a second time, in lanes
// of one or two bytes, if its ranges allow. The store then takes that form, and the other is pruned.

// packing is the lowest bytes of each lane of a value, packed into registers.
type packing struct {
	value     *ir.Value
	laneBytes int
}

func mayPack(t ir.Type) bool { return t.IsInt() && t.Bits() < 32 && t.Len() > blockWords }

// loadPacked reads v as it lies in memory, in case a store can use that.
func (s *selector) loadPacked(v *ir.Value, at mir.Address) {
	if !mayPack(v.Type) || v.Flags&ir.Volatile != 0 {
		return
	}
	shape := s.Plan.Layout(v.Type.Len(), v.Type.ElemSize())
	s.packings[packing{v, shape.LaneBytes}] = s.Each(shape, func(i int, _ uint8) mir.Value {
		return s.loadBytes(at.Plus(i*s.vectorBytes), shape.Bytes(i))
	})
}

// storePacked reports whether it could write v without ever giving it full lanes.
func (s *selector) storePacked(v *ir.Value, at mir.Address) bool {
	elemSize := v.Type.ElemSize()
	for laneBytes := elemSize; laneBytes <= 2 && mayPack(v.Type); laneBytes++ {
		parts, shape := s.packed(v, laneBytes), s.Plan.Layout(v.Type.Len(), laneBytes)
		for i, r := range parts {
			s.SetLane(shape.First(i))
			if laneBytes > elemSize {
				r = s.lowBytes(r, backend.VectorSize(shape.Bytes(i)))
			}
			s.storeBytes(at.Plus(shape.First(i)*elemSize), r, shape.Len(i)*elemSize)
		}
		if parts != nil {
			return true
		}
	}
	return false
}

// lowBytes halves lanes of two bytes.
func (s *selector) lowBytes(x mir.Value, size uint8) mir.Value {
	if s.evex {
		return s.op(x86.VPMOVWB, size, x)
	}
	var pattern mir.Literal
	for i := range pattern {
		pattern[i] = byte(2 * i % xmmBytes)
	}
	x = s.op(x86.VPSHUFB, size, x, s.Literal(pattern))
	if size == xmmBytes {
		return x
	}
	return s.opImm(x86.VPERMQ, size, 0b10_00, x)
}

// packed returns the registers of a packing, or nil if it cannot be computed as such.
func (s *selector) packed(v *ir.Value, laneBytes int) []mir.Value {
	shape := s.Plan.Layout(v.Type.Len(), laneBytes)
	switch {
	case !v.Type.IsInt() || v.Type.Bits() > 32:
		return nil
	case backend.IsConstant(v):
		return s.Repeat(s.repeatedSmall(v.Aux, laneBytes), shape)
	case v.Op == ir.OpSplat:
		op := [...]x86.Op{1: x86.VPBROADCASTB, 2: x86.VPBROADCASTW}[laneBytes]
		return s.Repeat(s.op(op, backend.VectorSize(shape.Bytes(0)), s.InVectors(v.Args[0])[0]), shape)
	case v.Block != s.Block.Source:
		return nil
	}
	parts, known := s.packings[packing{v, laneBytes}]
	if !known {
		parts = s.computePacked(v, shape)
		s.packings[packing{v, laneBytes}] = parts
	}
	return parts
}

func (s *selector) repeatedSmall(bits uint64, laneBytes int) mir.Value {
	largest := uint64(1)<<(8*laneBytes) - 1
	return s.Repeated(bits&largest*(math.MaxUint32/largest), split.Narrow)
}

// packedOps gives the instructions for lanes of one and of two bytes. Bytes shift in pairs.
var packedOps = [ir.NumOps][3]x86.Op{
	ir.OpAdd: {1: x86.VPADDB, 2: x86.VPADDW}, ir.OpSub: {1: x86.VPSUBB, 2: x86.VPSUBW}, ir.OpMul: {2: x86.VPMULLW},
	ir.OpAnd: {1: x86.VPAND, 2: x86.VPAND}, ir.OpOr: {1: x86.VPOR, 2: x86.VPOR}, ir.OpXor: {1: x86.VPXOR, 2: x86.VPXOR},
	ir.OpShl: {1: x86.VPSLLW, 2: x86.VPSLLW}, ir.OpLShr: {1: x86.VPSRLW, 2: x86.VPSRLW}, ir.OpAShr: {2: x86.VPSRAW},
	ir.OpSMin: {1: x86.VPMINSB, 2: x86.VPMINSW}, ir.OpSMax: {1: x86.VPMAXSB, 2: x86.VPMAXSW},
	ir.OpUMin: {1: x86.VPMINUB, 2: x86.VPMINUW}, ir.OpUMax: {1: x86.VPMAXUB, 2: x86.VPMAXUW},
	ir.OpAbs: {1: x86.VPABSB, 2: x86.VPABSW},
}

var unsignedOps = [ir.NumOps]ir.Op{ir.OpAShr: ir.OpLShr, ir.OpSMin: ir.OpUMin, ir.OpSMax: ir.OpUMax}

// packedOp returns the instruction that gives the low bits of v from those of its arguments, or 0.
func (s *selector) packedOp(v *ir.Value, laneBytes int) x86.Op {
	op := v.Op
	if packedOps[op][2] == 0 {
		return 0
	}
	if op.In(ir.ClassShift) && (!v.Args[1].IsConst() || v.Args[1].Aux >= uint64(8*laneBytes)) {
		return 0
	}
	if op.In(ir.ClassArithmetic|ir.ClassBitwise) || op == ir.OpShl { // high bits never reach low ones
		return packedOps[op][laneBytes]
	}
	lane, x, y := [...]ir.Type{1: ir.I8, 2: ir.I16}[laneBytes], s.Range(v.Args[0]), s.Range(v.Args[len(v.Args)-1])
	fitsSigned, fitsUnsigned := x.Fits(lane) && y.Fits(lane), x.FitsUnsigned(lane) && y.FitsUnsigned(lane)
	isSigned := unsignedOps[op] != 0 || op == ir.OpAbs
	switch {
	case unsignedOps[op] != 0 && fitsUnsigned:
		op = unsignedOps[op]
	case isSigned && !fitsSigned, !isSigned && !fitsUnsigned:
		return 0
	}
	return packedOps[op][laneBytes]
}

func (s *selector) computePacked(v *ir.Value, shape split.Shape) []mir.Value {
	switch extends := v.Op.IsExtension(); {
	case extends && v.Args[0].Type.ElemSize() < shape.LaneBytes:
		return s.extendBytes(v.Args[0], shape, v.Op == ir.OpSExt)
	case extends || v.Op == ir.OpTrunc:
		return s.packed(v.Args[0], shape.LaneBytes)
	case v.Op.Is(ir.Reads) && v.Type.ElemSize() < shape.LaneBytes && s.packed(v, 1) != nil:
		return s.extendBytes(v, shape, false)
	}
	op := s.packedOp(v, shape.LaneBytes)
	if op == 0 {
		return nil
	}
	right := v.Args[len(v.Args)-1]
	x, y := s.packed(v.Args[0], shape.LaneBytes), s.packed(right, shape.LaneBytes)
	if x == nil || y == nil {
		return nil
	}
	return s.Each(shape, func(i int, size uint8) mir.Value {
		switch {
		case v.Op == ir.OpAbs:
			return s.op(op, size, x[i])
		case !v.Op.In(ir.ClassShift):
			return s.op(op, size, x[i], y[i])
		}
		shifted, kept := s.opImm(op, size, int(right.Aux), x[i]), uint64(math.MaxUint8)>>right.Aux
		if shape.LaneBytes == 2 {
			return shifted
		}
		if v.Op == ir.OpShl {
			kept <<= right.Aux
		}
		return s.op(x86.VPAND, size, shifted, s.repeatedSmall(kept, 1))
	})
}

// extendBytes returns the bytes of v in lanes of two, or nil.
func (s *selector) extendBytes(v *ir.Value, shape split.Shape, signed bool) []mir.Value {
	if bytes := s.packed(v, 1); bytes != nil && signed {
		return s.widen(x86.VPMOVSXBW, bytes, shape)
	} else if bytes != nil {
		return s.widen(x86.VPMOVZXBW, bytes, shape)
	}
	x := s.packed(v, 2)
	if x == nil {
		return nil
	}
	return s.Each(shape, func(i int, size uint8) mir.Value {
		if signed {
			return s.opImm(x86.VPSRAW, size, 8, s.opImm(x86.VPSLLW, size, 8, x[i]))
		}
		return s.op(x86.VPAND, size, x[i], s.repeatedSmall(math.MaxUint8, 2))
	})
}
