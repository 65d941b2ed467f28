package arm64

import (
	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
)

// piece is some elements that are adjacent in memory and move through one register.
type piece struct {
	at           mir.Address
	first, count int // counting the elements record by record
}

// pieces visits the memory of some lanes in order, since their records may overlap.
func (s *selector) pieces(a expand.Access, firstLane, lanes int, visit func(piece)) {
	size, most, together := a.ElemSize(), 1, 1
	if size >= split.Narrow {
		most = vectorBytes / size
		if a.IsDense() {
			together = lanes
		}
	}
	for lane := firstLane; lane < firstLane+lanes; lane += together {
		at, elements := s.recordAddress(a, lane), together*a.Fields()
		for done := 0; done < elements; done += most {
			visit(piece{at.Plus(done * size), lane*a.Fields() + done, min(most, elements-done)})
		}
	}
}

// Lanes translates a per-lane access, which has no mask, in batches whose lanes fill a register.
func (s *selector) Lanes(a expand.Access) {
	if a.IsDense() && a.Fields() == 1 {
		if at := s.addressFor(a.Pointer(), a.Data()); a.IsStore() {
			s.store(a.Data(), at)
		} else {
			s.DefineParts(a.Value, s.load(a.Value, at))
		}
		return
	}
	data := s.Plan.Shape(a.Data())
	batches, perLane := s.Plan.Layout(a.Lanes(), data.LaneBytes), data.LaneBytes/backend.WordBytes
	// place returns where word w of a piece lies among the words of the data.
	place := func(p piece, w int) int {
		element := p.first + w/perLane
		return (element%a.Fields()*a.Lanes()+element/a.Fields())*perLane + w%perLane
	}
	var loaded []backend.Word
	move := func(p piece) {
		r := s.loadBytes(p.at, p.count*a.ElemSize())
		for w := range p.count * perLane {
			loaded[place(p, w)] = word(r, w)
		}
	}
	if a.IsStore() {
		move = func(p piece) {
			var words recipe
			for w := range p.count * perLane {
				words[w] = s.WordsOf(s.Parts(a.Data()), place(p, w), 1)[0]
			}
			s.storeBytes(p.at, s.Permute(words[:]), p.count*a.ElemSize())
		}
	} else {
		loaded = make([]backend.Word, data.Lanes*perLane)
	}
	for i := range batches.Parts() {
		s.SetLane(batches.First(i))
		s.pieces(a, batches.First(i), batches.Len(i), move)
		// Sorting the fields at once frees the registers of the pieces.
		for k := 0; k < a.Fields() && !a.IsStore(); k++ {
			field := loaded[(k*a.Lanes()+batches.First(i))*perLane:][:batches.Len(i)*perLane]
			copy(field, s.WordsOf([]mir.Value{s.Permute(field)}, 0, len(field)))
		}
	}
	if !a.IsStore() {
		s.DefineParts(a.Value, s.each(data, func(i int) mir.Value { return s.Permute(loaded[i*registerWords:][:data.Len(i)*perLane]) }))
	}
}

func (s *selector) recordAddress(a expand.Access, lane int) mir.Address {
	at := s.Indexable(a.Pointer())
	if stride, ok := backend.FixedStride(a, lane); ok {
		return at.Plus(lane * stride)
	}
	if a.IsIndexed() {
		shape := s.Plan.Shape(a.Where())
		op, part := either(shape.LaneBytes == split.Wide, a64.UMOV, a64.SMOV), s.Parts(a.Where())[lane/shape.PerPart]
		at.Index, at.Scale = s.Scaled(s.opImm(op, shape.LaneBytes, int64(lane%shape.PerPart), part), int64(a.Aux))
		return at
	}
	// Each lane steps on from the last, so that only the stride needs a register.
	at = mir.Address{Area: mir.Pointer, Base: s.Pointer(at)}
	for range lane {
		at.Base = s.op(a64.ADD, 8, at.Base, s.Reg(a.Where()))
	}
	return at
}
