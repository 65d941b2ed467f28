package arm64

import (
	"math"

	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

var floatOps = [ir.NumOps]struct{ scalar, vector a64.Op }{
	ir.OpFAdd: {a64.FADD, a64.VFADD}, ir.OpFSub: {a64.FSUB, a64.VFSUB}, ir.OpFMul: {a64.FMUL, a64.VFMUL}, ir.OpFDiv: {a64.FDIV, a64.VFDIV},
	ir.OpFNeg: {a64.FNEG, a64.VFNEG}, ir.OpFAbs: {a64.FABS, a64.VFABS}, ir.OpSqrt: {a64.FSQRT, a64.VFSQRT},
	ir.OpFloor: {a64.FRINTM, a64.VFRINTM}, ir.OpCeil: {a64.FRINTP, a64.VFRINTP},
	ir.OpRoundToZero: {a64.FRINTZ, a64.VFRINTZ}, ir.OpRoundToEven: {a64.FRINTN, a64.VFRINTN},
}

// float translates one part of a floating-point operation.
func (s *selector) float(v *ir.Value, part int) mir.Value {
	op, size := either(v.Type.IsVector(), floatOps[v.Op].vector, floatOps[v.Op].scalar), v.Type.ElemSize()
	x := s.Parts(v.Args[0])[part]
	if len(v.Args) == 1 {
		return s.op(op, size, x)
	}
	// The instructions for the minimum and the maximum treat NaN and zero otherwise than the IR does.
	switch y := s.Parts(v.Args[1])[part]; v.Op {
	case ir.OpFMin:
		return s.blend(s.op(a64.FCMGT, size, y, x), x, y)
	case ir.OpFMax:
		return s.blend(s.op(a64.FCMGT, size, x, y), x, y)
	case ir.OpFMA:
		return s.fused(v, part)
	default:
		return s.op(op, size, x, y)
	}
}

// fused absorbs the negations that it can: of the factors and, in a scalar, of the addend.
func (s *selector) fused(v *ir.Value, part int) mir.Value {
	const product, addend = 1, 2
	var args [3]mir.Value
	negated := 0
	for i, term := range [...]int{product, product, addend} {
		arg := v.Args[i]
		if arg.Op == ir.OpFNeg && (term == product || !v.Type.IsVector()) {
			arg, negated = arg.Args[0], negated^term
		}
		args[i] = s.Parts(arg)[part]
	}
	op := [...]a64.Op{a64.FMADD, product: a64.FMSUB, addend: a64.FNMSUB, product | addend: a64.FNMADD}[negated]
	if v.Type.IsVector() {
		op = either(negated == product, a64.FMLS, a64.FMLA)
	}
	return s.op(op, v.Type.ElemSize(), args[:]...)
}

// inRange replaces NaN, and the floats that an integer cannot hold, with its least value. The
// conversions would give zero for the one and saturate the others.
func (s *selector) inRange(x mir.Value, float, integer ir.Type) mir.Value {
	size, least := float.ElemSize(), -math.Ldexp(1, integer.Bits()-1)
	bits := math.Float64bits(least)
	if size == 4 {
		bits = uint64(math.Float32bits(float32(least)))
	}
	limit := s.Repeated(bits, size)
	return s.blend(s.op(a64.FACGT, size, limit, x), x, limit)
}
