package backend

import (
	"encoding/binary"

	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// WordBytes is the unit in which every move between lanes is planned.
const WordBytes = 4

// Word is one word of a register. The zero value is a word whose contents do not matter.
type Word struct {
	Source mir.Value
	Index  uint32 // or the contents, of a ConstantWord
}

const inline mir.Value = -2

// ConstantWord returns a word that is in no register.
func ConstantWord(bits uint32) Word { return Word{inline, bits} }

// WordsOf lists some words of registers that lie end to end. The result is valid until the next call.
func (s *Selector) WordsOf(parts []mir.Value, first, n int) []Word {
	s.words = s.appendWords(s.words[:0], parts, first, n)
	return s.words
}

func (s *Selector) appendWords(words []Word, parts []mir.Value, first, n int) []Word {
	perRegister := s.Image.Target.VectorBytes / WordBytes
	for i := first; i < first+n; i++ {
		words = append(words, Word{parts[i/perRegister], uint32(i % perRegister)})
	}
	return words
}

// MergeConstants puts all the constant words in one register, each in its place.
func (s *Selector) MergeConstants(words []Word) {
	var merged mir.Literal
	places := 0
	for i, w := range words {
		if w.Source == inline {
			binary.LittleEndian.PutUint32(merged[i*WordBytes:], w.Index)
		} else if l := s.LiteralOf(w.Source); l != nil {
			copy(merged[i*WordBytes:][:WordBytes], l[w.Index*WordBytes:])
		} else {
			continue
		}
		places |= 1 << i
	}
	if places == 0 {
		return
	}
	source := s.Literal(merged)
	for i := range words {
		if places>>i&1 != 0 {
			words[i] = Word{source, uint32(i)}
		}
	}
}

// Shaped returns the registers of v in a shape, which differs from its own only for a mask or a Bool.
func (s *Selector) Shaped(v *ir.Value, shape split.Shape) []mir.Value {
	own := s.Plan.Shape(v)
	switch {
	case own == shape:
		return s.Parts(v)
	case s.masks != nil:
		return s.masks.ReshapeMask(v, shape)
	case own.Lanes == 1 || IsConstant(v):
		return s.splat(v, shape)
	case v.Op == ir.OpSplat:
		return s.splat(v.Args[0], shape)
	case shape.LaneBytes == split.Wide:
		return s.machine.SignExtend(s.Parts(v), shape)
	}
	return s.Truncate(s.Parts(v), shape)
}

// splat repeats a scalar, or a constant of any length.
func (s *Selector) splat(lane *ir.Value, shape split.Shape) []mir.Value {
	if s.masks != nil && lane.Type.IsBool() {
		return s.Repeat(s.masks.UniformMask(lane), shape)
	}
	if IsConstant(lane) {
		return s.Repeat(s.Repeated(LaneBits(lane), shape.LaneBytes), shape)
	}
	s.SetLane(0)
	return s.Repeat(s.machine.Broadcast(lane, VectorSize(shape.Bytes(0))), shape)
}

// Truncate keeps the low word of each wide lane.
func (s *Selector) Truncate(x []mir.Value, to split.Shape) []mir.Value {
	return s.Each(to, func(i int, _ uint8) mir.Value {
		words := s.WordsOf(x, 2*to.First(i), 2*to.Len(i))
		for k := range to.Len(i) {
			words[k] = words[2*k]
		}
		return s.machine.Permute(words[:to.Len(i)])
	})
}

// InVectors returns the registers of a vector in the shape of its type, or one that starts with a scalar.
func (s *Selector) InVectors(v *ir.Value) []mir.Value {
	switch shape := s.Plan.ShapeOf(v.Type); {
	case s.InMasks(v.Type):
		return s.masks.MaskToLanes(v, shape)
	case !InGeneral(v.Type):
		return s.Shaped(v, shape)
	case IsConstant(v):
		return s.only(s.Repeated(LaneBits(v), shape.LaneBytes))
	}
	return s.only(s.machine.ToVector(v))
}

// rearrange translates the moves between lanes. Those of whole registers take no instruction.
func (s *Selector) rearrange(v *ir.Value) []mir.Value {
	shape := s.Plan.Shape(v)
	switch {
	case v.Op == ir.OpSplat:
		return s.splat(v.Args[0], shape)
	case !v.Type.IsVector():
		return s.only(s.extract(split.Trace(split.Run{Value: v, Len: 1})))
	}
	perLane := shape.LaneBytes / WordBytes
	var converted *ir.Value
	var parts []mir.Value
	return s.Each(shape, func(i int, size uint8) mir.Value {
		words := s.planned[:0]
		for lane, end := shape.First(i), shape.First(i)+shape.Len(i); lane < end; {
			run := split.Trace(split.Run{Value: v, First: lane, Len: end - lane})
			lane += run.Len
			if IsConstant(run.Value) {
				for k := range run.Len * perLane {
					words = append(words, ConstantWord(uint32(LaneBits(run.Value)>>(k%perLane*32))))
				}
				continue
			}
			if run.Value != converted {
				converted, parts = run.Value, s.InVectors(run.Value)
			}
			words = s.appendWords(words, parts, run.First*perLane, run.Len*perLane)
		}
		if s.InMasks(v.Type) {
			return s.masks.LanesToMask(s.machine.Permute(words), size)
		}
		return s.machine.Permute(words)
	})
}

func (s *Selector) extract(lane split.Run) mir.Value {
	v := lane.Value
	switch {
	case !v.Type.IsVector():
		return s.Reg(v)
	case v.Op == ir.OpSplat:
		return s.Reg(v.Args[0])
	}
	shape := s.Plan.Shape(v)
	if s.InMasks(v.Type) {
		return s.masks.MaskLane(s.Parts(v)[lane.First/shape.PerPart], lane.First%shape.PerPart)
	}
	perLane := shape.LaneBytes / WordBytes
	words := s.WordsOf(s.Parts(v), lane.First*perLane, perLane)
	s.SetLane(lane.First)
	return s.machine.ToScalar(words, v.Type.Elem())
}

// bitcast goes through the words that the value would fill in memory.
func (s *Selector) bitcast(v *ir.Value) []mir.Value {
	x, to := v.Args[0], v.Type
	from, shape := x.Type, s.Plan.Shape(v)
	sameLanes := from.Lanes == to.Lanes && InGeneral(from) == InGeneral(to)
	bothDense := from.IsVector() && to.IsVector() && min(from.Bits(), to.Bits()) >= 32
	if sameLanes || bothDense {
		return s.Parts(x)
	}
	var words []Word
	for i, r := range s.InVectors(x) {
		if from.IsVector() && from.Bits() < 32 {
			r = s.machine.Pack(r, from.ElemSize(), VectorSize(s.Plan.Shape(x).Bytes(i)))
		}
		words = s.appendWords(words, []mir.Value{r}, 0, (s.Plan.Shape(x).Len(i)*from.ElemSize()+WordBytes-1)/WordBytes)
	}
	return s.Each(shape, func(i int, size uint8) mir.Value {
		start, end := shape.First(i)*to.ElemSize(), (shape.First(i)+shape.Len(i))*to.ElemSize()
		r := s.machine.Permute(words[start/WordBytes : (end+WordBytes-1)/WordBytes])
		switch {
		case InGeneral(to):
			return s.machine.ToScalar(s.WordsOf([]mir.Value{r}, 0, shape.LaneBytes/WordBytes), to)
		case to.Bits() < 32:
			return s.machine.Unpack(r, to.ElemSize(), size, s.signed[v.ID])
		}
		return r
	})
}
