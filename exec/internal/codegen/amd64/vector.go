package amd64

import (
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

func (s *selector) Vector(v *ir.Value) []mir.Value {
	shape := s.Plan.Shape(v)
	switch op := v.Op; {
	case op == ir.OpSelect && s.evex:
		return s.selectByOpmask(v, shape)
	case op == ir.OpSelect:
		return s.vectorSelect(v, shape)
	case op.In(ir.ClassConversion):
		return s.vectorConvert(v, shape)
	case isBitwise(v) && s.InMasks(v.Type):
		return s.opmaskLogic(v, shape)
	case isBitwise(v):
		return s.logic(v, shape)
	default:
		return s.Each(shape, func(part int, size uint8) mir.Value {
			switch {
			case op.In(ir.ClassInt):
				return s.integerVector(v, part, size)
			case op.In(ir.ClassPacked):
				return s.packedArithmetic(v, part, size)
			case op.In(ir.ClassFloat):
				return s.float(v, part, size)
			case op.In(ir.ClassIntCompare) && s.evex:
				return s.compareToOpmask(v, part, size)
			case op.In(ir.ClassIntCompare):
				return s.integerCompare(v, part, size)
			}
			return s.floatCompare(v, part, size)
		})
	}
}

// vectorOps gives the instructions for narrow and wide lanes, and for shifts by a constant.
var vectorOps = [ir.NumOps]struct{ narrow, wide, narrowImm, wideImm x86.Op }{
	ir.OpAdd: {narrow: x86.VPADDD, wide: x86.VPADDQ}, ir.OpSub: {narrow: x86.VPSUBD, wide: x86.VPSUBQ},
	ir.OpSMin: {narrow: x86.VPMINSD, wide: x86.VPMINSQ}, ir.OpSMax: {narrow: x86.VPMAXSD, wide: x86.VPMAXSQ},
	ir.OpUMin: {narrow: x86.VPMINUD, wide: x86.VPMINUQ}, ir.OpUMax: {narrow: x86.VPMAXUD, wide: x86.VPMAXUQ},
	ir.OpAbs: {narrow: x86.VPABSD, wide: x86.VPABSQ}, ir.OpClz: {narrow: x86.VPLZCNTD, wide: x86.VPLZCNTQ},
	ir.OpPopCount: {narrow: x86.VPOPCNTD, wide: x86.VPOPCNTQ},
	ir.OpSMulHi:   {narrow: x86.VPMULDQ}, ir.OpUMulHi: {narrow: x86.VPMULUDQ},
	ir.OpShl:  {x86.VPSLLVD, x86.VPSLLVQ, x86.VPSLLD, x86.VPSLLQ},
	ir.OpLShr: {x86.VPSRLVD, x86.VPSRLVQ, x86.VPSRLD, x86.VPSRLQ},
	ir.OpAShr: {x86.VPSRAVD, x86.VPSRAVQ, x86.VPSRAD, x86.VPSRAQ},
	ir.OpRotL: {x86.VPROLVD, x86.VPROLVQ, x86.VPROLD, x86.VPROLQ},
}

func (s *selector) integerVector(v *ir.Value, part int, size uint8) mir.Value {
	if ops := vectorOps[v.Op]; len(v.Args) == 1 {
		return s.op(byWidth(v.Type, ops.narrow, ops.wide), size, s.Parts(v.Args[0])[part])
	}
	left, right := backend.ConstantLast(v)
	x, t, ops := s.Parts(left)[part], v.Type, vectorOps[v.Op]
	count := int(right.Aux % uint64(t.Bits()))
	switch {
	case v.Op == ir.OpRotL && !s.evex:
		return s.rotateBytes(x, count/8, t.ElemSize(), size)
	case v.Op == ir.OpShl && backend.IsConstant(right):
		return s.shiftLeft(x, count, t, size)
	case v.Op == ir.OpMul && backend.IsConstant(right) && bits.OnesCount64(right.Aux) == 1:
		return s.shiftLeft(x, bits.TrailingZeros64(right.Aux), t, size)
	case v.Op == ir.OpMul && backend.IsConstant(right) && bits.OnesCount64(right.Aux-1) == 1:
		return s.op(byWidth(t, x86.VPADDD, x86.VPADDQ), size, s.shiftLeft(x, bits.TrailingZeros64(right.Aux-1), t, size), x)
	case v.Op == ir.OpMul && backend.IsConstant(right) && bits.OnesCount64(right.Aux+1) == 1:
		return s.op(byWidth(t, x86.VPSUBD, x86.VPSUBQ), size, s.shiftLeft(x, bits.TrailingZeros64(right.Aux+1), t, size), x)
	case ops.narrowImm != 0 && backend.IsConstant(right):
		return s.opImm(byWidth(t, ops.narrowImm, ops.wideImm), size, count, x)
	}
	y := s.Parts(right)[part]
	switch {
	case v.Op == ir.OpMul && t.Bits() == 64:
		return s.multiplyWide(left, right, part, size)
	case v.Op == ir.OpMul:
		return s.multiplyNarrow(x, y, t, size)
	case v.Op == ir.OpUMulHi && t.Bits() == 64:
		return s.highProduct(left, right, part, size)
	case v.Op == ir.OpAdd || v.Op == ir.OpSub:
		return s.addOrSubtract(v, x, y, size)
	case v.Op == ir.OpSMulHi || v.Op == ir.OpUMulHi:
		even, odd := s.op(ops.narrow, size, x, y), s.op(ops.narrow, size, s.oddLanes(x, size), s.oddLanes(y, size))
		return s.blendWords(0xaaaa, s.oddLanes(even, size), odd, size)
	case ops.narrowImm != 0 && v.Op != ir.OpRotL:
		y = s.lowBits(y, bits.Len(uint(t.Bits()-1)), t.ElemSize(), size)
	}
	return s.op(byWidth(t, ops.narrow, ops.wide), size, x, y)
}

// addOrSubtract lets a term that is zero outside a mask, such as a carry, apply only to the lanes of the mask.
func (s *selector) addOrSubtract(v *ir.Value, x, y mir.Value, size uint8) mir.Value {
	op, zeroed := byWidth(v.Type, vectorOps[v.Op].narrow, vectorOps[v.Op].wide), byWidth(v.Type, x86.VMOVUPS, x86.VMOVUPD)+zeroing
	isMasked := func(r mir.Value) bool {
		o, ok := s.madeBy(r, zeroed)
		return ok && o.Area == mir.NoArea && s.Insts[r].Block == s.Block.Index && s.Insts[o.Args[0]].Is(mir.Constant)
	}
	if v.Op == ir.OpAdd && isMasked(x) {
		x, y = y, x
	}
	if !isMasked(y) {
		return s.op(op, size, x, y)
	}
	term := s.Insts[y].Args
	return s.under(term[maskArg], operation(op+merging, size, 0, []mir.Value{x, x, term[0]}))
}

func (s *selector) oddLanes(x mir.Value, size uint8) mir.Value {
	return s.Permute(s.wordsAt(x, 1, 1, 3, 3, 5, 5, 7, 7, 9, 9, 11, 11, 13, 13, 15, 15)[:size/wordBytes])
}

func (s *selector) shiftLeft(x mir.Value, count int, t ir.Type, size uint8) mir.Value {
	if count == 1 {
		return s.op(byWidth(t, x86.VPADDD, x86.VPADDQ), size, x, x)
	}
	return s.opImm(byWidth(t, x86.VPSLLD, x86.VPSLLQ), size, count, x)
}

func (s *selector) rotateBytes(x mir.Value, count, laneBytes int, size uint8) mir.Value {
	if count == wordBytes {
		return s.opImm(x86.VPSHUFD, size, 0b10_11_00_01, x)
	}
	var pattern mir.Literal
	for i := range pattern {
		pattern[i] = byte(i%xmmBytes&^(laneBytes-1) | (i-count)&(laneBytes-1))
	}
	return s.op(x86.VPSHUFB, size, x, s.Literal(pattern))
}

func (s *selector) integerCompare(v *ir.Value, part int, size uint8) mir.Value {
	left, right := v.Args[0], v.Args[1]
	x, y, t := s.Parts(left)[part], s.Parts(right)[part], left.Type
	equal, greater := byWidth(t, x86.VPCMPEQD, x86.VPCMPEQQ), byWidth(t, x86.VPCMPGTD, x86.VPCMPGTQ)
	switch {
	case v.Op == ir.OpEq:
		return s.op(equal, size, x, y)
	case v.Op == ir.OpNe:
		return s.not(s.op(equal, size, x, y), size)
	case v.Op == ir.OpULe && t.Bits() == 32:
		return s.op(equal, size, x, s.op(x86.VPMINUD, size, x, y))
	case v.Op == ir.OpULt || v.Op == ir.OpULe:
		x, y = s.flipSigns(left, part, size), s.flipSigns(right, part, size)
	}
	if v.Op == ir.OpSLt || v.Op == ir.OpULt {
		return s.op(greater, size, y, x)
	}
	return s.not(s.op(greater, size, x, y), size)
}

// flipSigns turns the unsigned order of one part of v into the signed one.
func (s *selector) flipSigns(v *ir.Value, part int, size uint8) mir.Value {
	if backend.IsConstant(v) {
		return s.Repeated(v.Aux^1<<(v.Type.Bits()-1), v.Type.ElemSize())
	}
	return s.op(x86.VPXOR, size, s.Parts(v)[part], s.signBits(v.Type.ElemSize()))
}
