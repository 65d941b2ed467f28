package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

func (s *selector) ToVector(v *ir.Value) mir.Value {
	if v.Type.IsBool() {
		return s.op(x86.VMOVQ, xmmBytes, s.op(x86.NEG, 8, s.Reg(v)))
	}
	if o, ok := s.madeBy(s.Reg(v), byWidth(v.Type, x86.VMOVDOut, x86.VMOVQOut)); ok {
		return o.Args[0]
	}
	return s.op(byWidth(v.Type, x86.VMOVD, x86.VMOVQ), xmmBytes, s.Reg(v))
}

func (s *selector) Broadcast(scalar *ir.Value, size uint8) mir.Value {
	t := scalar.Type
	if s.evex && backend.InGeneral(t) && scalar.Op != ir.OpLoad && scalar.Op != ir.OpExtract {
		return s.op(byWidth(t, x86.VPBROADCASTDIn, x86.VPBROADCASTQIn), size, s.Reg(scalar))
	}
	return s.op(byWidth(t, x86.VBROADCASTSS, x86.VPBROADCASTQ), size, s.InVectors(scalar)[0])
}

// wordInMemory returns an address from which some bytes, starting with w, can be loaded again. That is
// quicker than moving them within a register.
func (s *selector) wordInMemory(w backend.Word, bytes int) (mir.Address, bool) {
	at, ok := s.StillAt(w.Source)
	offset := int(w.Index) * wordBytes
	return at.Plus(offset), ok && offset+bytes <= s.Target.MemoryBytes(&s.Insts[w.Source].Operation)
}

func (s *selector) ToScalar(words []backend.Word, t ir.Type) mir.Value {
	laneBytes := len(words) * wordBytes
	switch at, ok := s.wordInMemory(words[0], laneBytes); {
	case ok && t.IsFloat():
		return s.loadBytes(at, laneBytes)
	case ok && t.IsInt():
		return s.opAt(x86.MOV, uint8(laneBytes), at, 0, mir.Memory)
	case t.IsFloat():
		return s.Permute(words)
	}
	block, index := s.block(words[0].Source, int(words[0].Index/blockWords)), int(words[0].Index%blockWords)
	var r mir.Value
	switch {
	case index == 0:
		r = s.op(byWidth(t, x86.VMOVDOut, x86.VMOVQOut), xmmBytes, block)
	case t.Bits() == 64:
		r = s.opImm(x86.VPEXTRQ, xmmBytes, 1, block)
	default:
		r = s.opImm(x86.VPEXTRD, xmmBytes, index, block)
	}
	if t.IsBool() {
		return s.opImm(x86.ANDI, 4, 1, r)
	}
	return r
}
