package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

// The immediates of instructions that round.
const (
	roundToEven = iota
	roundDown
	roundUp
	roundToZero

	roundQuietly = 8
)

var floatOps = [ir.NumOps]struct {
	op  x86.Op
	imm int
}{
	ir.OpFAdd: {op: x86.VADDPS}, ir.OpFSub: {op: x86.VSUBPS}, ir.OpFMul: {op: x86.VMULPS}, ir.OpFDiv: {op: x86.VDIVPS},
	ir.OpFMin: {op: x86.VMINPS}, ir.OpFMax: {op: x86.VMAXPS}, ir.OpFMA: {op: x86.VFMAPS}, ir.OpSqrt: {op: x86.VSQRTPS},
	ir.OpFloor: {x86.VROUNDPS, roundQuietly + roundDown}, ir.OpCeil: {x86.VROUNDPS, roundQuietly + roundUp},
	ir.OpRoundToZero: {x86.VROUNDPS, roundQuietly + roundToZero}, ir.OpRoundToEven: {x86.VROUNDPS, roundQuietly + roundToEven},
	ir.OpFEq: {imm: x86.IfEqual}, ir.OpFNe: {imm: x86.IfNot | x86.IfEqual}, ir.OpFLt: {imm: x86.IfLess}, ir.OpFLe: {imm: x86.IfLessOrEqual},
}

// floatForm returns the form of a packed single-precision instruction that works on t.
func floatForm(op x86.Op, t ir.Type) x86.Op {
	if !t.IsVector() {
		op += x86.VADDSS - x86.VADDPS
	}
	return byWidth(t, op, op+x86.VADDPD-x86.VADDPS)
}

// float translates one part of a floating-point operation.
func (s *selector) float(v *ir.Value, part int, size uint8) mir.Value {
	x, laneBytes := s.Parts(v.Args[0])[part], v.Type.ElemSize()
	op, imm := floatForm(floatOps[v.Op].op, v.Type), floatOps[v.Op].imm
	switch {
	case v.Op == ir.OpFNeg:
		return s.op(x86.VXORPS, size, x, s.signBits(laneBytes))
	case v.Op == ir.OpFAbs:
		return s.op(x86.VANDPS, size, x, s.Repeated(1<<(v.Type.Bits()-1)-1, laneBytes))
	case v.Op == ir.OpFMA:
		var args [3]mir.Value
		for i, negation := range [...]int{x86.NegateProduct, x86.NegateProduct, x86.NegateAddend} {
			arg := v.Args[i]
			if arg.Op == ir.OpFNeg {
				arg, imm = arg.Args[0], imm^negation
			}
			args[i] = s.Parts(arg)[part]
		}
		return s.opImm(op, size, imm, args[:]...)
	case len(v.Args) == 2:
		return s.op(op, size, x, s.Parts(v.Args[1])[part])
	case v.Type.IsVector():
		return s.opImm(op, size, imm, x)
	}
	return s.opImm(op, size, imm, x, x)
}

// floatCompare returns one part of a comparison as a mask, even for scalars.
func (s *selector) floatCompare(v *ir.Value, part int, size uint8) mir.Value {
	x, y, op := v.Args[0], v.Args[1], x86.VCMPPS
	if s.evex {
		op = x86.VCMPPSMask
	}
	return s.opImm(floatForm(op, x.Type), size, floatOps[v.Op].imm, s.Parts(x)[part], s.Parts(y)[part])
}
