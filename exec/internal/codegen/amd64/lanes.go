package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
)

// batch is the part of a per-lane access whose lanes fill one register.
type batch struct {
	expand.Access
	part, first, len int
	laneBytes        int
	size             uint8
	mask             mir.Value   // None if all lanes are on
	fields           []mir.Value // one register for each element of the records
}

// lanes translates a per-lane access batch by batch. It is masked only if native accepts it.
func (s *selector) lanes(a expand.Access) {
	if a.IsDense() && a.Fields() == 1 && !a.IsMasked() {
		if at := s.address(a.Pointer()); a.IsStore() {
			s.store(a.Data(), at)
		} else {
			s.values[a.ID] = s.load(a.Value, at)
		}
		return
	}
	data := s.plan.Shape(a.Data())
	shape, perLane := s.plan.Layout(a.Lanes(), data.LaneBytes), data.LaneBytes/wordBytes
	var masks []mir.Value
	if a.IsMasked() {
		masks = s.shaped(a.Mask(), shape)
	}
	fields := s.newParts(shape.Parts() * a.Fields())
	for i := range shape.Parts() {
		b := &batch{
			Access: a, part: i, first: shape.First(i), len: shape.Len(i), laneBytes: shape.LaneBytes,
			size: vectorSize(shape.Bytes(i)), fields: fields[i*a.Fields():][:a.Fields()],
		}
		if s.SetLane(b.first); masks != nil {
			b.mask = masks[i]
		}
		if !a.IsStore() {
			s.loadBatch(b)
			continue
		}
		for k := range b.fields {
			b.fields[k] = s.permute(s.wordsOf(s.parts(a.Data()), (k*a.Lanes()+b.first)*perLane, b.len*perLane))
		}
		s.storeBatch(b)
	}
	if a.IsStore() {
		return
	}
	s.values[a.ID] = s.each(data, func(i int, _ uint8) mir.Value {
		var words recipe
		for w := range data.Len(i) * perLane {
			lane := data.First(i) + w/perLane
			k, record := lane/a.Lanes(), lane%a.Lanes()
			words[w] = word{fields[record/shape.PerPart*a.Fields()+k], uint32(record%shape.PerPart*perLane + w%perLane)}
		}
		return s.permute(words[:])
	})
}

func (s *selector) loadBatch(b *batch) {
	switch {
	case fitsSpan(b.Access):
		s.loadSpan(b)
	case b.IsMasked():
		for k := range b.fields {
			b.fields[k] = s.gather(b, k)
		}
	default:
		s.loadRecords(b)
	}
}

func (s *selector) storeBatch(b *batch) {
	if fitsSpan(b.Access) {
		s.storeSpan(b)
	} else {
		s.storeRecords(b)
	}
}

// gather reads one element of the records whose lanes are on.
func (s *selector) gather(b *batch, field int) mir.Value {
	at, indexes := s.indexable(b.Pointer()).Plus(field*b.ElemSize()), s.parts(b.Where())
	emit := func(op x86.Op, size uint8, index, mask mir.Value) mir.Value {
		at.Index, at.Scale = index, uint8(b.Aux)
		return s.opAt(opGather, size, at, int(op), mir.Memory, mask)
	}
	// The instruction obeys the whole register, so the lanes beyond the batch must be off.
	mask, perLane := b.mask, b.laneBytes/wordBytes
	if b.len*b.laneBytes < int(b.size) {
		words := s.wordsOf([]mir.Value{mask}, 0, b.len*perLane)
		for len(words) < registerWords {
			words = append(words, constantWord(0))
		}
		mask = s.permute(words)
	}
	switch wideData, wideIndex := b.laneBytes == split.Wide, b.Where().Type.Bits() == 64; {
	case wideData && wideIndex:
		return emit(x86.VGATHERQPD, b.size, indexes[b.part], mask)
	case wideData:
		return emit(x86.VGATHERDPD, b.size, s.half(indexes[b.part/2], b.part%2), mask)
	case !wideIndex:
		return emit(x86.VGATHERDPS, b.size, indexes[b.part], mask)
	}
	low := emit(x86.VGATHERQPS, ymmBytes, indexes[2*b.part], mask)
	if b.size == xmmBytes {
		return low
	}
	return s.joinHalves(low, emit(x86.VGATHERQPS, ymmBytes, indexes[2*b.part+1], s.half(mask, 1)))
}

// recordAddress returns the address of one lane of a batch.
func (s *selector) recordAddress(b *batch, lane int) mir.Address {
	lane += b.first
	if stride, ok := b.Stride(); ok && lane < maxOffset>>20 {
		return s.address(b.Pointer()).Plus(lane * stride)
	}
	at := s.indexable(b.Pointer())
	if b.IsIndexed() {
		shape := s.plan.Shape(b.Where())
		index := s.opImm(byWidth(b.Where().Type, opLane32, opLane64), 8, lane%shape.PerPart*shape.LaneBytes, s.parts(b.Where())[lane/shape.PerPart])
		at.Index, at.Scale = s.scaled(index, int64(b.Aux))
		return at
	}
	// Four lanes share a base, so that only the stride and its triple need registers.
	const perBase = 4
	stride := s.reg(b.Where())
	for range lane / perBase {
		at.Index, at.Scale = stride, perBase
		at = mir.Address{Area: mir.Pointer, Base: s.pointer(at)}
	}
	if lane%perBase > 0 {
		at.Index, at.Scale = s.scaled(stride, int64(lane%perBase))
	}
	return at
}
