package arm64

import (
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// vectorOps gives the instruction for an operation. That of a comparison takes the greater side first.
var vectorOps = [ir.NumOps]a64.Op{
	ir.OpAdd: a64.VADD, ir.OpSub: a64.VSUB, ir.OpMul: a64.VMUL, ir.OpSMulHi: a64.VSMULL, ir.OpUMulHi: a64.VUMULL,
	ir.OpShl: a64.SHL, ir.OpLShr: a64.USHR, ir.OpAShr: a64.SSHR,
	ir.OpSMin: a64.SMIN, ir.OpSMax: a64.SMAX, ir.OpUMin: a64.UMIN, ir.OpUMax: a64.UMAX, ir.OpAbs: a64.VABS, ir.OpClz: a64.VCLZ,
	ir.OpEq: a64.CMEQ, ir.OpNe: a64.CMEQ, ir.OpSLt: a64.CMGT, ir.OpSLe: a64.CMGE, ir.OpULt: a64.CMHI, ir.OpULe: a64.CMHS,
	ir.OpFEq: a64.FCMEQ, ir.OpFNe: a64.FCMEQ, ir.OpFLt: a64.FCMGT, ir.OpFLe: a64.FCMGE,
}

func (s *selector) Vector(v *ir.Value) []mir.Value {
	op, shape := v.Op, s.Plan.Shape(v)
	switch {
	case op == ir.OpSelect:
		masks, x, y := s.Shaped(v.Args[0], shape), s.Shaped(v.Args[1], shape), s.Shaped(v.Args[2], shape)
		return s.each(shape, func(i int) mir.Value { return s.blend(masks[i], x[i], y[i]) })
	case op.In(ir.ClassConversion):
		return s.vectorConvert(v, shape)
	case op.In(ir.ClassBitwise):
		return s.logic(v, shape)
	}
	return s.each(shape, func(part int) mir.Value {
		switch {
		case op == ir.OpPopCount:
			return s.popCount(s.Parts(v.Args[0])[part], shape.LaneBytes)
		case op == ir.OpAbs || op == ir.OpClz:
			return s.op(vectorOps[op], shape.LaneBytes, s.Parts(v.Args[0])[part])
		case op.In(ir.ClassIntBinary):
			return s.integerVector(v, part, shape.LaneBytes)
		case op.In(ir.ClassPacked):
			return s.packedArithmetic(v, part)
		case op.In(ir.ClassFloat):
			return s.float(v, part)
		}
		mask := s.op(vectorOps[op], shape.LaneBytes, s.Parts(v.Args[1])[part], s.Parts(v.Args[0])[part])
		if op == ir.OpNe || op == ir.OpFNe {
			return s.not(mask)
		}
		return mask
	})
}

func (s *selector) integerVector(v *ir.Value, part, size int) mir.Value {
	left, right := backend.ConstantLast(v)
	op, x := vectorOps[v.Op], s.Parts(left)[part]
	isShift, count := v.Op.In(ir.ClassShift), int64(right.Aux%uint64(8*size))
	switch isConstant := backend.IsConstant(right); {
	case v.Op == ir.OpRotL:
		return s.rotateLanes(x, count, size)
	case isShift && isConstant:
		return s.shift(op, x, count, size)
	case v.Op == ir.OpMul && isConstant && bits.OnesCount64(right.Aux) == 1:
		return s.shift(a64.SHL, x, log2(int64(right.Aux)), size)
	}
	switch y := s.Parts(right)[part]; {
	case isShift:
		// A shift by a register goes left, or right if the count is negative.
		y = s.and(y, s.Repeated(uint64(8*size-1), size))
		if v.Op != ir.OpShl {
			y = s.op(a64.VNEG, size, y)
		}
		return s.op(either(v.Op == ir.OpAShr, a64.SSHL, a64.USHL), size, x, y)
	case v.Op == ir.OpMul && size == split.Wide:
		return s.multiplyWide(left, right, part)
	case v.Op == ir.OpSMulHi || v.Op == ir.OpUMulHi:
		return s.op(a64.UZP2, size, s.op(op, size, x, y), s.op(op+1, size, x, y))
	default:
		return s.op(op, size, x, y)
	}
}

func (s *selector) shift(op a64.Op, x mir.Value, count int64, size int) mir.Value {
	if count == 0 {
		return x
	}
	return s.opImm(op, size, count, x)
}

func (s *selector) rotateLanes(x mir.Value, count int64, size int) mir.Value {
	if width := int64(8 * size); count != width/2 {
		return s.opImm(a64.SRI, size, width-count, x, s.opImm(a64.SHL, size, count, x))
	}
	return s.op(either(size == split.Wide, a64.REV64, a64.REV32), size/2, x)
}

// multiplyWide works by halves, since no instruction multiplies wide lanes.
func (s *selector) multiplyWide(left, right *ir.Value, part int) mir.Value {
	x, y := s.Parts(left)[part], s.Parts(right)[part]
	lowX, lowY := s.narrowed(x, split.Narrow), s.narrowed(y, split.Narrow)
	if s.Range(left).Fits(ir.I32) && s.Range(right).Fits(ir.I32) {
		return s.op(a64.VSMULL, split.Narrow, lowX, lowY)
	}
	product := s.op(a64.VUMULL, split.Narrow, lowX, lowY)
	if s.Range(left).FitsUnsigned(ir.I32) && s.Range(right).FitsUnsigned(ir.I32) {
		return product
	}
	cross := s.op(a64.UADDLP, split.Narrow, s.op(a64.VMUL, split.Narrow, x, s.op(a64.REV64, split.Narrow, y)))
	return s.op(a64.VADD, split.Wide, product, s.opImm(a64.SHL, split.Wide, 32, cross))
}

func (s *selector) popCount(x mir.Value, size int) mir.Value {
	x = s.op(a64.CNT, 1, x)
	for bytes := 1; bytes < size; bytes *= 2 {
		x = s.op(a64.UADDLP, bytes, x)
	}
	return x
}
