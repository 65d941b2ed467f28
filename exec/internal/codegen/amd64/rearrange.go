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
	startsInVector := scalar.Op == ir.OpLoad || scalar.Op == ir.OpExtract // or can as well
	if s.evex && backend.InGeneral(t) && !startsInVector {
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

// laneFromMemory stores x, and reads it at an offset. A load from the upper half of a 64-byte store would
// wait until that reaches the cache, so that half is stored by itself.
func (s *selector) laneFromMemory(op x86.Op, size uint8, x mir.Value, offset int) mir.Value {
	return s.opImm(op, size, offset%ymmBytes, s.piece(x, offset/ymmBytes, ymmBytes))
}

func (s *selector) ToScalar(words []backend.Word, t ir.Type) mir.Value {
	// Shuffles are quicker for a few lanes, but loads leave the vector ports free when all are wanted.
	const fewLanes = 3
	laneBytes, lane := len(words)*wordBytes, words[0]
	s.extracted[lane.Source]++
	many := s.extracted[lane.Source] > fewLanes && lane.Index >= blockWords
	switch at, ok := s.wordInMemory(words[0], laneBytes); {
	case ok && t.IsFloat():
		return s.loadBytes(at, laneBytes)
	case ok && t.IsInt():
		return s.opAt(x86.MOV, uint8(laneBytes), at, 0, mir.Memory)
	case many && t.IsFloat():
		return s.laneFromMemory(opFloatLane, uint8(laneBytes), lane.Source, int(lane.Index)*wordBytes)
	case many && t.IsInt():
		return s.laneFromMemory(byWidth(t, opLane32, opLane64), 8, lane.Source, int(lane.Index)*wordBytes)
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
