package arm64

import (
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

// scalarOps gives the instructions for an operation on registers and, where there is one, on a constant.
var scalarOps = [ir.NumOps]struct{ plain, immediate a64.Op }{
	ir.OpAdd: {plain: a64.ADD}, ir.OpSub: {plain: a64.SUB}, ir.OpMul: {plain: a64.MUL},
	ir.OpSMulHi: {plain: a64.SMULH}, ir.OpUMulHi: {plain: a64.UMULH},
	ir.OpSDiv: {plain: a64.SDIV}, ir.OpUDiv: {plain: a64.UDIV}, ir.OpSRem: {plain: a64.SDIV}, ir.OpURem: {plain: a64.UDIV},
	ir.OpAnd: {a64.AND, a64.ANDI}, ir.OpOr: {a64.ORR, a64.ORRI}, ir.OpXor: {a64.EOR, a64.EORI},
	ir.OpShl: {a64.LSL, a64.LSLI}, ir.OpLShr: {a64.LSR, a64.LSRI}, ir.OpAShr: {a64.ASR, a64.ASRI},
}

func (s *selector) Scalar(v *ir.Value) mir.Value {
	switch op, size := v.Op, laneSize(v.Type); {
	case op == ir.OpClz:
		return s.op(a64.CLZ, size, s.Reg(v.Args[0]))
	case op == ir.OpCtz:
		return s.op(a64.CLZ, size, s.op(a64.RBIT, size, s.Reg(v.Args[0])))
	case op == ir.OpPopCount:
		return s.op(a64.UMOV, size, s.popCount(s.InVectors(v.Args[0])[0], size))
	case op == ir.OpRotL:
		return s.rotate(s.Reg(v.Args[0]), v.Args[1], size)
	case op.In(ir.ClassIntBinary):
		return s.integerBinary(v, size)
	case op.In(ir.ClassFloat):
		return s.float(v, 0)
	case op.IsCompare() || op == ir.OpAny || op == ir.OpAll:
		return s.opImm(a64.CSET, 4, int64(s.compare(v)))
	case op == ir.OpMaskBits:
		return s.maskBits(v.Args[0])
	case op == ir.OpSelect:
		x, y := s.Reg(v.Args[1]), s.Reg(v.Args[2])
		return s.opImm(either(v.Type.IsFloat(), a64.FCSEL, a64.CSEL), size, int64(s.condition(v.Args[0])), x, y)
	}
	return s.scalarConvert(v)
}

// constantOf returns a constant as a signed number, and a Bool as 0 or 1.
func constantOf(v *ir.Value) int64 {
	if v.Type.IsBool() {
		return int64(v.Aux)
	}
	return v.Int()
}

func (s *selector) integerBinary(v *ir.Value, size int) mir.Value {
	left, right := backend.ConstantLast(v)
	if backend.IsConstant(right) {
		if r := s.withConstant(v.Op, s.Reg(left), constantOf(right), size); r != mir.None {
			return r
		}
	}
	op, x, y := scalarOps[v.Op].plain, s.Reg(left), s.Reg(right)
	switch {
	case v.Op == ir.OpSRem || v.Op == ir.OpURem:
		return s.op(a64.MSUB, size, s.op(op, size, x, y), y, x)
	case (v.Op == ir.OpSMulHi || v.Op == ir.OpUMulHi) && size == 4:
		return s.opImm(a64.LSRI, 8, 32, s.op(either(v.Op == ir.OpSMulHi, a64.SMULL, a64.UMULL), 8, x, y))
	case v.Op == ir.OpSub && left.IsInt(0):
		return s.op(a64.NEG, size, y)
	case v.Op == ir.OpAnd:
		for _, pair := range [...][2]mir.Value{{x, y}, {y, x}} {
			if not, ok := s.madeBy(pair[1], a64.MVN, size); ok {
				return s.op(a64.BIC, size, pair[0], not.Args[0])
			}
		}
	}
	return s.op(op, size, x, y)
}

// withConstant returns None unless the constant allows a better instruction.
func (s *selector) withConstant(op ir.Op, x mir.Value, n int64, size int) mir.Value {
	switch immediate := scalarOps[op].immediate; {
	case op == ir.OpAdd:
		return s.add(x, n, size)
	case op == ir.OpSub:
		return s.add(x, -n, size)
	case op == ir.OpMul:
		return s.multiply(x, n, size)
	case op.In(ir.ClassShift):
		return s.opImm(immediate, size, n&int64(8*size-1), x)
	case op == ir.OpXor && n == -1:
		return s.op(a64.MVN, size, x)
	case op.In(ir.ClassBitwise) && a64.IsBitmask(uint64(n), uint8(size)):
		return s.opImm(immediate, size, n, x)
	}
	return mir.None
}

func (s *selector) add(x mir.Value, n int64, size int) mir.Value {
	switch {
	case n == 0:
		return x
	case a64.IsAddend(n):
		return s.opImm(a64.ADDI, size, n, x)
	case a64.IsAddend(-n):
		return s.opImm(a64.SUBI, size, -n, x)
	}
	return s.op(a64.ADD, size, x, s.Integer(uint64(n)))
}

func log2(n int64) int64 { return int64(bits.TrailingZeros64(uint64(n))) }

func isPowerOfTwo(n int64) bool { return n > 0 && n&(n-1) == 0 }

func (s *selector) multiply(x mir.Value, n int64, size int) mir.Value {
	switch {
	case n == 1:
		return x
	case isPowerOfTwo(n):
		return s.opImm(a64.LSLI, size, log2(n), x)
	case n > 0 && isPowerOfTwo(n-1):
		return s.opImm(a64.ADD, size, log2(n-1), x, x)
	}
	return s.op(a64.MUL, size, x, s.Integer(uint64(n)))
}

func (s *selector) rotate(x mir.Value, count *ir.Value, size int) mir.Value {
	if backend.IsConstant(count) {
		return s.opImm(a64.EXTR, size, int64(-count.Aux%uint64(8*size)), x, x)
	}
	return s.op(a64.ROR, size, x, s.op(a64.NEG, size, s.Reg(count)))
}

// significantBits returns a number of bits above which a general register is known to be zero.
func (s *selector) significantBits(r mir.Value) int {
	in := &s.Insts[r]
	switch op, size := decode(in.Op); {
	case in.Op == mir.Phi || op == a64.LDRS || op == a64.SMOV:
		return 64
	case op == a64.CSET:
		return 1
	case op == opInteger || op == a64.ANDI && in.Imm >= 0:
		return bits.Len64(uint64(in.Imm))
	case op == a64.LSRI:
		return 8*int(size) - int(in.Imm)
	default:
		return 8 * int(size)
	}
}

func (s *selector) Extend(v *ir.Value, signed bool) mir.Value {
	r, from := s.Reg(v), v.Type.Bits()
	op, size := decode(s.Insts[r].Op)
	switch significant := s.significantBits(r); {
	case from == 1 && signed:
		return s.op(a64.NEG, 8, r)
	case from == 1, from == 64, significant < from, significant == from && !signed:
		return r
	case !signed:
		return s.opImm(a64.ANDI, 8, 1<<from-1, r)
	case v.IsConst():
		return s.Integer(uint64(v.Int()))
	case s.Insts[r].Op != mir.Phi && op == a64.LDRS && 8*int(size) <= from:
		return r
	}
	return s.op(a64.SXTB+a64.Op(log2(int64(from/8))), 8, r)
}

func (s *selector) scalarConvert(v *ir.Value) mir.Value {
	x, from := s.Reg(v.Args[0]), v.Args[0].Type
	switch toSingle := v.Type.Bits() == 32; v.Op {
	case ir.OpZExt, ir.OpSExt:
		return s.Extend(v.Args[0], v.Op == ir.OpSExt)
	case ir.OpFExt:
		return s.op(a64.FCVTL, 4, x)
	case ir.OpFNarrow:
		return s.op(a64.FCVTN, 4, x)
	case ir.OpSIToF:
		return s.op(either(toSingle, a64.SCVTFS, a64.SCVTFD), laneSize(from), x)
	case ir.OpUIToF:
		return s.op(either(toSingle, a64.UCVTFS, a64.UCVTFD), laneSize(from), x)
	case ir.OpFToSI:
		return s.op(either(from.Bits() == 32, a64.FCVTZSS, a64.FCVTZSD), laneSize(v.Type), s.inRange(x, from, v.Type))
	case ir.OpHalfToF:
		return s.op(a64.FCVTL, 2, s.op(a64.FMOV, 4, x))
	case ir.OpFToHalf:
		return s.op(a64.UMOV, 2, s.op(a64.FCVTN, 2, x))
	}
	return x
}

func (s *selector) Condition(v *ir.Value) int { return int(s.condition(v)) }

func (s *selector) condition(v *ir.Value) a64.Cond {
	if s.IsNear(v) {
		switch op := v.Op; {
		case op == ir.OpXor && v.Args[1].IsInt(1):
			return s.condition(v.Args[0]).Not()
		case op == ir.OpAnd:
			s.op(a64.TST, 4, s.Reg(v.Args[0]), s.Reg(v.Args[1]))
			return a64.NotEqual
		case op.IsCompare() || op == ir.OpAny || op == ir.OpAll:
			return s.compare(v)
		}
	}
	s.op(a64.CMPI, 4, s.Reg(v))
	return a64.NotEqual
}

var conditions = [...]struct{ plain, swapped a64.Cond }{
	ir.OpEq: {a64.Equal, a64.Equal}, ir.OpNe: {a64.NotEqual, a64.NotEqual},
	ir.OpSLt: {a64.Less, a64.Greater}, ir.OpSLe: {a64.LessOrEqual, a64.GreaterOrEqual},
	ir.OpULt: {a64.Lower, a64.Higher}, ir.OpULe: {a64.LowerOrSame, a64.HigherOrSame},
	ir.OpFEq: {plain: a64.Equal}, ir.OpFNe: {plain: a64.NotEqual}, ir.OpFLt: {plain: a64.Minus}, ir.OpFLe: {plain: a64.LowerOrSame},
}

// compare is condition for a comparison, an Any or an All.
func (s *selector) compare(v *ir.Value) a64.Cond {
	if v.Op == ir.OpAny || v.Op == ir.OpAll {
		return s.testMask(v.Args[0], v.Op == ir.OpAll)
	}
	x, y, cond := v.Args[0], v.Args[1], conditions[v.Op].plain
	size := laneSize(x.Type)
	if x.Type.IsFloat() {
		s.op(a64.FCMP, size, s.Reg(x), s.Reg(y))
		return cond
	}
	if backend.IsConstant(x) {
		x, y, cond = y, x, conditions[v.Op].swapped
	}
	switch n := constantOf(y); {
	case backend.IsConstant(y) && a64.IsAddend(n):
		s.opImm(a64.CMPI, size, n, s.Reg(x))
	case backend.IsConstant(y) && a64.IsAddend(-n):
		s.opImm(a64.CMNI, size, -n, s.Reg(x))
	default:
		s.op(a64.CMP, size, s.Reg(x), s.Reg(y))
	}
	return cond
}
