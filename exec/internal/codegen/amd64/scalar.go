package amd64

import (
	"math"
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// scalarOps gives the instructions for an operation on registers and, where there is one, on a constant.
var scalarOps = [ir.NumOps]struct{ plain, immediate x86.Op }{
	ir.OpAdd: {x86.ADD, x86.ADDI}, ir.OpSub: {x86.SUB, x86.SUBI}, ir.OpMul: {x86.IMUL, x86.IMULI},
	ir.OpAnd: {x86.AND, x86.ANDI}, ir.OpOr: {x86.OR, x86.ORI}, ir.OpXor: {x86.XOR, x86.XORI},
	ir.OpShl: {x86.SHLX, x86.SHLI}, ir.OpLShr: {x86.SHRX, x86.SHRI}, ir.OpAShr: {x86.SARX, x86.SARI},
	ir.OpSDiv: {plain: opSDiv}, ir.OpUDiv: {plain: opUDiv}, ir.OpSRem: {plain: opSRem}, ir.OpURem: {plain: opURem},
	ir.OpSMulHi: {plain: opSMulHi}, ir.OpUMulHi: {plain: opUMulHi},
	ir.OpClz: {plain: x86.LZCNT}, ir.OpCtz: {plain: x86.TZCNT}, ir.OpPopCount: {plain: x86.POPCNT},
}

func (s *selector) Scalar(v *ir.Value) mir.Value {
	switch op := v.Op; {
	case op.In(ir.ClassIntUnary):
		return s.op(scalarOps[op].plain, backend.ScalarSize(v.Type), s.Reg(v.Args[0]))
	case op.In(ir.ClassIntBinary):
		return s.integerBinary(v)
	case op.In(ir.ClassFloat):
		return s.float(v, 0, xmmBytes)
	case op == ir.OpFEq || op == ir.OpFNe:
		return s.opImm(x86.ANDI, 4, 1, s.laneBitsOf(s.floatCompare(v, 0, xmmBytes), split.Narrow, xmmBytes))
	case op.IsCompare() || op == ir.OpAny || op == ir.OpAll:
		return s.opImm(opSet, 4, int(s.compare(v)))
	case op == ir.OpMaskBits:
		return s.maskBits(v.Args[0])
	case op == ir.OpSelect:
		return s.scalarSelect(v)
	}
	return s.scalarConvert(v)
}

func (s *selector) integerBinary(v *ir.Value) mir.Value {
	x, y := backend.ConstantLast(v)
	size, ops := backend.ScalarSize(v.Type), scalarOps[v.Op]
	n, isImmediate := immediate(y)
	switch v.Op {
	case ir.OpSMulHi, ir.OpUMulHi:
		if size == 4 {
			return s.opImm(x86.SHRI, 8, 32, s.op(x86.IMUL, 8, s.Extend(x, v.Op == ir.OpSMulHi), s.Extend(y, v.Op == ir.OpSMulHi)))
		}
	case ir.OpRotL:
		return s.opImm(x86.RORX, size, int(-y.Aux%uint64(8*size)), s.Reg(x))
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		n &= int(8*size - 1)
		if isImmediate && n > 0 {
			return s.opImm(ops.immediate, size, n, s.Reg(x))
		}
		isImmediate = false
	case ir.OpMul:
		if isImmediate {
			return s.multiply(s.Reg(x), int64(n), size)
		}
	case ir.OpSub:
		if x.IsInt(0) {
			return s.op(x86.NEG, size, s.Reg(y))
		}
	case ir.OpXor:
		if isImmediate && n == -1 {
			return s.op(x86.NOT, size, s.Reg(x))
		}
	case ir.OpAnd:
		if y.IsConst() && (y.Aux == math.MaxUint8 || y.Aux == math.MaxUint16 || y.Aux == math.MaxUint32) {
			return s.bitField(x, bits.Len64(y.Aux))
		}
		for _, pair := range [...][2]*ir.Value{{x, y}, {y, x}} {
			if not := pair[0]; not.Op == ir.OpXor && not.Args[1].IsInt(-1) && !isImmediate {
				return s.op(x86.ANDN, size, s.Reg(not.Args[0]), s.Reg(pair[1]))
			}
			if less := pair[0]; less.Op == ir.OpAdd && less.Args[0] == pair[1] && less.Args[1].IsInt(-1) {
				return s.op(x86.BLSR, size, s.Reg(pair[1]))
			}
		}
	}
	if isImmediate && ops.immediate != 0 {
		return s.opImm(ops.immediate, size, n, s.Reg(x))
	}
	return s.op(ops.plain, size, s.Reg(x), s.Reg(y))
}

func (s *selector) multiply(x mir.Value, n int64, size uint8) mir.Value {
	switch {
	case n == 1:
		return x
	case n == 2:
		return s.op(x86.ADD, size, x, x)
	case n == 3 || n == 5 || n == 9:
		return s.opAt(x86.LEA, size, mir.Address{Area: mir.Pointer, Base: x, Index: x, Scale: uint8(n - 1)}, 0, mir.Memory)
	case n > 0 && n&(n-1) == 0:
		return s.opImm(x86.SHLI, size, bits.TrailingZeros64(uint64(n)), x)
	case n == int64(int32(n)):
		return s.opImm(x86.IMULI, size, int(n), x)
	}
	return s.op(x86.IMUL, size, x, s.Integer(uint64(n)))
}

// significantBits returns a number of bits above which a general register is known to be zero.
func (s *selector) significantBits(r mir.Value) int {
	in := &s.Insts[r]
	switch op := x86.Op(in.Op); {
	case op == opSet:
		return 1
	case op == x86.MOVZX8 || op == x86.VMOVMSKPS || op == x86.VMOVMSKPD:
		return 8
	case op == x86.MOVZX16 || op == x86.KMOVWOut:
		return 16
	case op == x86.MOVI || op == x86.ANDI && in.Imm >= 0:
		return bits.Len64(uint64(in.Imm))
	case op == x86.BEXTR:
		return int(s.Insts[in.Args[1]].Imm >> 8)
	case op == x86.SHRI:
		return 8*int(in.Size) - int(in.Imm)
	case in.Size == 4 || op == x86.VMOVDOut || op == x86.VPEXTRD:
		return 32
	}
	return 64
}

func (s *selector) zeroExtend(r mir.Value, from int) mir.Value {
	switch {
	case from == 1 || s.significantBits(r) <= from:
		return r
	case from == 8:
		return s.op(x86.MOVZX8, 4, r)
	case from == 16:
		return s.op(x86.MOVZX16, 4, r)
	}
	return s.op(x86.MOV, 4, r)
}

func (s *selector) signExtend(r mir.Value, from int, size uint8) mir.Value {
	switch {
	case from == 1:
		return s.op(x86.NEG, size, r)
	case from == 64 || s.significantBits(r) < from || s.isSignExtended(r, from):
		return r
	case from == 8:
		return s.op(x86.MOVSX8, size, r)
	case from == 16:
		return s.op(x86.MOVSX16, size, r)
	}
	return s.op(x86.MOVSXD, 8, r)
}

func (s *selector) isSignExtended(r mir.Value, from int) bool {
	in := &s.Insts[r]
	return in.Size == 8 && (x86.Op(in.Op) == x86.MOVSX8 || x86.Op(in.Op) == x86.MOVSX16 && from >= 16)
}

func (s *selector) Extend(v *ir.Value, signed bool) mir.Value {
	switch {
	case signed && v.IsConst():
		return s.Integer(uint64(v.Int()))
	case signed:
		return s.signExtend(s.Reg(v), v.Type.Bits(), 8)
	}
	return s.zeroExtend(s.Reg(v), v.Type.Bits())
}

func (s *selector) scalarConvert(v *ir.Value) mir.Value {
	x, from := s.Reg(v.Args[0]), v.Args[0].Type
	switch v.Op {
	case ir.OpZExt:
		return s.bitField(v.Args[0], from.Bits())
	case ir.OpSExt:
		return s.signExtend(x, from.Bits(), backend.ScalarSize(v.Type))
	case ir.OpFExt:
		return s.op(x86.VCVTSS2SD, xmmBytes, x, x)
	case ir.OpFNarrow:
		return s.op(x86.VCVTSD2SS, xmmBytes, x, x)
	case ir.OpSIToF:
		// The upper lanes come from a zero, so that the result waits for no older value.
		return s.op(byWidth(v.Type, x86.VCVTSI2SS, x86.VCVTSI2SD), backend.ScalarSize(from), s.Zeros(), x)
	case ir.OpFToSI:
		return s.op(byWidth(from, x86.VCVTTSS2SI, x86.VCVTTSD2SI), backend.ScalarSize(v.Type), x)
	case ir.OpHalfToF:
		return s.op(x86.VCVTPH2PS, xmmBytes, s.op(x86.VMOVD, xmmBytes, x))
	case ir.OpFToHalf:
		return s.op(x86.VMOVDOut, xmmBytes, s.opImm(x86.VCVTPS2PH, xmmBytes, roundToEven, x))
	}
	return x
}

// byWidth chooses the instruction for lanes of up to 32 bits, or of 64.
func byWidth(t ir.Type, narrow, wide x86.Op) x86.Op {
	if t.Bits() == 64 {
		return wide
	}
	return narrow
}

// byLane is byWidth for lanes of some bytes.
func byLane(laneBytes int, narrow, wide x86.Op) x86.Op {
	if laneBytes == split.Wide {
		return wide
	}
	return narrow
}

func (s *selector) scalarSelect(v *ir.Value) mir.Value {
	condition, x, y := v.Args[0], s.Reg(v.Args[1]), s.Reg(v.Args[2])
	if backend.InGeneral(v.Type) {
		return s.opImm(x86.CMOV, backend.ScalarSize(v.Type), int(s.condition(condition)), y, x)
	}
	switch compares := condition.Op.In(ir.ClassFloatCompare); {
	case s.evex && compares:
		return s.blendByOpmask(s.floatCompare(condition, 0, xmmBytes), x, y, v.Type.ElemSize(), xmmBytes)
	case s.evex:
		return s.blendByOpmask(s.op(x86.KMOVWIn, opmaskBytes, s.Reg(condition)), x, y, v.Type.ElemSize(), xmmBytes)
	case compares && condition.Args[0].Type.Bits() >= v.Type.Bits():
		return s.blend(s.floatCompare(condition, 0, xmmBytes), x, y, xmmBytes)
	}
	return s.blend(s.InVectors(condition)[0], x, y, xmmBytes)
}

func (s *selector) Condition(v *ir.Value) int { return int(s.condition(v)) }

// condition sets the flags from a Bool, and returns what holds if it is true.
func (s *selector) condition(v *ir.Value) x86.Cond {
	if s.IsNear(v) {
		switch op := v.Op; {
		case op == ir.OpXor && v.Args[1].IsInt(1):
			return s.condition(v.Args[0]).Not()
		case op == ir.OpAnd:
			s.op(x86.TEST, 4, s.Reg(v.Args[0]), s.Reg(v.Args[1]))
			return x86.NotEqual
		case op.In(ir.ClassIntCompare), op == ir.OpFLt, op == ir.OpFLe, op == ir.OpAny, op == ir.OpAll:
			return s.compare(v)
		}
	}
	s.op(x86.TEST, 4, s.Reg(v), s.Reg(v))
	return x86.NotEqual
}

var conditions = [...]struct{ plain, swapped x86.Cond }{
	ir.OpEq: {x86.Equal, x86.Equal}, ir.OpNe: {x86.NotEqual, x86.NotEqual},
	ir.OpSLt: {x86.Less, x86.Greater}, ir.OpSLe: {x86.LessOrEqual, x86.GreaterOrEqual},
	ir.OpULt: {x86.Below, x86.Above}, ir.OpULe: {x86.BelowOrEqual, x86.AboveOrEqual},
	ir.OpFLt: {swapped: x86.Above}, ir.OpFLe: {swapped: x86.AboveOrEqual},
}

// compare is condition for a comparison that the flags can express, an Any or an All.
func (s *selector) compare(v *ir.Value) x86.Cond {
	if v.Op == ir.OpAny || v.Op == ir.OpAll {
		return s.testMask(v.Args[0], v.Op == ir.OpAll)
	}
	x, y, cond := v.Args[0], v.Args[1], conditions[v.Op].plain
	if backend.IsConstant(x) || x.Type.IsFloat() {
		x, y, cond = y, x, conditions[v.Op].swapped
	}
	size := backend.ScalarSize(x.Type)
	switch n, isImmediate := immediate(y); {
	case x.Type.IsFloat():
		s.op(byWidth(x.Type, x86.VUCOMISS, x86.VUCOMISD), xmmBytes, s.Reg(x), s.Reg(y))
	case !isImmediate:
		s.op(x86.CMP, size, s.Reg(x), s.Reg(y))
	case n != 0:
		s.opImm(x86.CMPI, size, n, s.Reg(x))
	case x.Op == ir.OpAnd && s.IsNear(x) && isSmall(x.Args[1]):
		s.opImm(x86.TESTI, size, int(x.Args[1].Int()), s.Reg(x.Args[0]))
	default:
		s.op(x86.TEST, size, s.Reg(x), s.Reg(x))
	}
	return cond
}
