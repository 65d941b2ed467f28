package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

// batch is the part of a per-lane access whose lanes fill one register.
type batch struct {
	expand.Access
	first, len int
	laneBytes  int
	size       uint8
	mask       mir.Value   // None if all lanes are on
	fields     []mir.Value // one register for each element of the records
}

func (s *selector) Lanes(a expand.Access) {
	switch {
	case isRun(a) && !a.IsMasked():
		if at := s.addressFor(a.Pointer(), a.Data()); a.IsStore() {
			s.store(a.Data(), at)
		} else {
			s.DefineParts(a.Value, s.load(a.Value, at))
		}
		return
	case isRun(a) && s.evex:
		s.maskedRun(a)
		return
	case a.TableBytes() > 0:
		s.DefineParts(a.Value, s.lookUp(a))
		return
	case s.fitsGather(a):
		s.DefineParts(a.Value, s.gather(a))
		return
	case fitsScatter(a):
		s.scatter(a)
		return
	}
	data := s.Plan.Shape(a.Data())
	shape, perLane := s.Plan.Layout(a.Lanes(), data.LaneBytes), data.LaneBytes/wordBytes
	var masks []mir.Value
	if a.IsMasked() {
		masks = s.Shaped(a.Mask(), shape)
	}
	fields := s.NewParts(shape.Parts() * a.Fields())
	for i := range shape.Parts() {
		b := &batch{
			Access: a, first: shape.First(i), len: shape.Len(i), laneBytes: shape.LaneBytes,
			size: backend.VectorSize(shape.Bytes(i)), fields: fields[i*a.Fields():][:a.Fields()],
		}
		s.SetLane(b.first)
		if masks != nil {
			b.mask = masks[i]
		}
		for k := 0; k < len(b.fields) && a.IsStore(); k++ {
			b.fields[k] = s.Permute(s.WordsOf(s.Parts(a.Data()), (k*a.Lanes()+b.first)*perLane, b.len*perLane))
		}
		switch span := s.fitsSpan(a); {
		case span && a.IsStore():
			s.storeSpan(b)
		case span:
			s.loadSpan(b)
		case a.IsStore():
			s.storeRecords(b)
		default:
			s.loadRecords(b)
		}
	}
	if a.IsStore() {
		return
	}
	s.DefineParts(a.Value, s.Each(data, func(i int, _ uint8) mir.Value {
		var words recipe
		for w := range data.Len(i) * perLane {
			lane := data.First(i) + w/perLane
			k, record := lane/a.Lanes(), lane%a.Lanes()
			words[w] = word(fields[record/shape.PerPart*a.Fields()+k], uint32(record%shape.PerPart*perLane+w%perLane))
		}
		return s.Permute(words[:])
	}))
}

// recordAddress returns the address of one lane of a batch.
func (s *selector) recordAddress(b *batch, lane int) mir.Address {
	lane += b.first
	if stride, ok := backend.FixedStride(b.Access, lane); ok {
		return s.addressFor(b.Pointer(), b.Data()).Plus(lane * stride)
	}
	at := s.Indexable(b.Pointer())
	if b.IsIndexed() {
		shape := s.Plan.Shape(b.Where())
		part, offset := s.Parts(b.Where())[lane/shape.PerPart], lane%shape.PerPart*shape.LaneBytes
		index := s.laneFromMemory(byWidth(b.Where().Type, opLane32, opLane64), 8, part, offset)
		at.Index, at.Scale = s.Scaled(index, int64(b.Aux))
		return at
	}
	// Four lanes share a base, so that only the stride and its triple need registers.
	const perBase = 4
	stride := s.Reg(b.Where())
	for range lane / perBase {
		at.Index, at.Scale = stride, perBase
		at = mir.Address{Area: mir.Pointer, Base: s.Pointer(at)}
	}
	if lane%perBase > 0 {
		at.Index, at.Scale = s.Scaled(stride, int64(lane%perBase))
	}
	return at
}
