package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// toVector returns a scalar in the first lane of a vector register. A Bool fills a wide lane.
func (s *selector) toVector(v *ir.Value) mir.Value {
	switch {
	case isConstant(v):
		return s.repeated(laneBits(v), s.plan.Shape(v).LaneBytes)
	case v.Type.IsFloat():
		return s.reg(v)
	case v.Type.IsBool():
		return s.op(x86.VMOVQ, xmmBytes, s.op(x86.NEG, 8, s.reg(v)))
	}
	op := byWidth(v.Type, x86.VMOVD, x86.VMOVQ)
	if o, ok := s.madeBy(s.reg(v), byWidth(v.Type, x86.VMOVDOut, x86.VMOVQOut)); ok {
		return o.Args[0]
	}
	return s.op(op, xmmBytes, s.reg(v))
}

// vectorPart returns a part of a vector, or a scalar as toVector does.
func (s *selector) vectorPart(v *ir.Value, part int) mir.Value {
	if v.Type.IsVector() {
		return s.parts(v)[part]
	}
	return s.toVector(v)
}

func (s *selector) broadcast(scalar *ir.Value, shape split.Shape) []mir.Value {
	s.SetLane(0)
	switch t, size := scalar.Type, vectorSize(shape.Bytes(0)); {
	case s.evex && t.IsBool():
		return s.repeat(s.opmaskOf(scalar), shape)
	case isConstant(scalar):
		return s.repeat(s.toVector(scalar), shape)
	case s.evex && inGeneral(t) && scalar.Op != ir.OpLoad && scalar.Op != ir.OpExtract:
		return s.repeat(s.op(byWidth(t, x86.VPBROADCASTDIn, x86.VPBROADCASTQIn), size, s.reg(scalar)), shape)
	default:
		return s.repeat(s.op(byWidth(t, x86.VBROADCASTSS, x86.VPBROADCASTQ), size, s.toVector(scalar)), shape)
	}
}

// rearrange translates the moves between lanes. Those of whole registers take no instruction.
func (s *selector) rearrange(v *ir.Value) {
	shape := s.plan.Shape(v)
	switch {
	case v.Op == ir.OpSplat:
		s.values[v.ID] = s.broadcast(v.Args[0], shape)
	case !v.Type.IsVector():
		s.define(v, s.extract(split.Trace(split.Run{Value: v, Len: 1})))
	default:
		perLane := shape.LaneBytes / wordBytes
		var converted *ir.Value
		var parts []mir.Value
		s.values[v.ID] = s.each(shape, func(i int, size uint8) mir.Value {
			words := make([]word, 0, maxWords)
			for lane, end := shape.First(i), shape.First(i)+shape.Len(i); lane < end; {
				run := split.Trace(split.Run{Value: v, First: lane, Len: end - lane})
				lane += run.Len
				switch source := run.Value; {
				case isConstant(source):
					for k := range run.Len * perLane {
						words = append(words, constantWord(uint32(laneBits(source)>>(k%perLane*32))))
					}
					continue
				case source == converted:
				case source.Type.IsVector():
					converted, parts = source, s.masksInLanes(source, s.plan.ShapeOf(source.Type))
				default:
					converted, parts = source, s.repeat(s.toVector(source), s.plan.Shape(source))
				}
				words = append(words, s.wordsOf(parts, run.First*perLane, run.Len*perLane)...)
			}
			if v.Type.IsBool() {
				return s.maskFromWords(s.permute(words), size)
			}
			return s.permute(words)
		})
	}
}

// wordInMemory returns an address from which some bytes, starting with w, can be loaded again. That is
// quicker than moving them within a register.
func (s *selector) wordInMemory(w word, bytes int) (mir.Address, bool) {
	at, ok := s.StillAt(w.source)
	offset := int(w.index) * wordBytes
	return at.Plus(offset), ok && offset+bytes <= s.Target.MemoryBytes(&s.Insts[w.source].Operation)
}

func (s *selector) extract(lane split.Run) mir.Value {
	v, t := lane.Value, lane.Value.Type
	switch {
	case !t.IsVector():
		return s.reg(v)
	case v.Op == ir.OpSplat:
		return s.reg(v.Args[0])
	}
	shape := s.plan.Shape(v)
	if s.inOpmasks(t) {
		bits := s.op(x86.KMOVWOut, 4, s.parts(v)[lane.First/shape.PerPart])
		return s.opImm(x86.ANDI, 4, 1, s.opImm(x86.SHRI, 4, lane.First%shape.PerPart, bits))
	}
	perLane := shape.LaneBytes / wordBytes
	words := s.wordsOf(s.parts(v), lane.First*perLane, perLane)
	s.SetLane(lane.First)
	switch at, ok := s.wordInMemory(words[0], shape.LaneBytes); {
	case ok && t.IsFloat():
		return s.loadBytes(at, shape.LaneBytes)
	case ok && t.IsInt():
		return s.opAt(x86.MOV, uint8(shape.LaneBytes), at, 0, mir.Memory)
	case t.IsFloat():
		return s.permute(words)
	}
	block, index := s.block(words[0].source, int(words[0].index/blockWords)), int(words[0].index%blockWords)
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
