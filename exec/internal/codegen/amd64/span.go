package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
)

// Records that lie close together move as the few whole registers that span them, and shuffles sort
// the words. A load without a mask also reads the gaps between the records.

const maxSpanRegisters = 4

// fitsSpan reports whether that is possible, and quicker than moving each record.
func fitsSpan(a expand.Access) bool {
	stride, ok := a.Stride()
	distance := max(stride, -stride)
	if !ok || a.ElemSize() < split.Narrow || stride%wordBytes != 0 {
		return false
	}
	bytes := distance*(min(a.Lanes(), ymmBytes/a.ElemSize())-1) + a.RecordSize()
	switch {
	case a.IsMasked():
		return distance >= a.RecordSize() && bytes <= maxSpanRegisters*ymmBytes
	case a.IsStore() && distance != a.RecordSize():
		return false
	}
	return bytes <= 3*ymmBytes
}

// span is the memory from the first to the last word of a batch.
type span struct {
	*batch
	start          mir.Address
	words          int
	stride, origin int // the distance between records and the place of lane 0, in words
}

func (s *selector) span(b *batch) span {
	stride, _ := b.Stride()
	reach := stride * (b.len - 1)
	return span{
		batch: b, start: s.address(b.Pointer()).Plus(b.first*stride + min(reach, 0)),
		words: (max(reach, -reach) + b.RecordSize()) / wordBytes, stride: stride / wordBytes, origin: max(-reach, 0) / wordBytes,
	}
}

// place returns where in the span word w of a field's register lies.
func (p *span) place(field, w int) int {
	perLane := p.laneBytes / wordBytes
	return p.origin + w/perLane*p.stride + field*perLane + w%perLane
}

// isSquare reports whether each record fills half a register, so that a transposition sorts the words.
func (p *span) isSquare() bool { return p.RecordSize() == xmmBytes && p.len*p.laneBytes == ymmBytes }

// placeInRow is like place, for a row of the square.
func (p *span) placeInRow(row, w int) int {
	return p.origin + (row+w/halfWords*len(p.fields))*p.stride + w%halfWords
}

// spread lays out the words of a register for each field as they are in memory, with filler in the gaps.
func (p *span) spread(filler word, source func(field int) mir.Value) (memory [maxSpanRegisters * registerWords]word) {
	for i := range memory {
		memory[i] = filler
	}
	for k := range p.fields {
		for w := range p.len * p.laneBytes / wordBytes {
			memory[p.place(k, w)] = word{source(k), uint32(w)}
		}
	}
	return memory
}

// spanMask returns the mask for the register of the span that starts at a word, and its size.
func (s *selector) spanMask(p *span, first int) (mir.Value, uint8) {
	memory := p.spread(constantWord(0), func(int) mir.Value { return p.mask })
	size := vectorSize((p.words - first) * wordBytes)
	return s.permute(memory[first:][:size/wordBytes]), size
}

func (s *selector) loadSpan(b *batch) {
	p := s.span(b)
	var memory [maxSpanRegisters * registerWords]word
	for first := 0; first < p.words; first += registerWords {
		var r mir.Value
		start := first
		if b.mask != mir.None {
			mask, size := s.spanMask(&p, first)
			r = s.opAt(x86.VMASKMOVPS, size, p.start.Plus(first*wordBytes), 0, mask, mir.Memory)
		} else {
			start = max(min(first, p.words-registerWords), 0)
			r = s.loadBytes(p.start.Plus(start*wordBytes), min(p.words, registerWords)*wordBytes)
		}
		for i := first; i < min(start+registerWords, p.words); i++ {
			memory[i] = word{r, uint32(i - start)}
		}
	}
	if p.isSquare() {
		var rows square
		for i := range b.fields {
			var words recipe
			for w := range words {
				words[w] = memory[p.placeInRow(i, w)]
			}
			rows[i] = s.permute(words[:])
		}
		columns := s.transpose(rows, b.laneBytes, b.size)
		copy(b.fields, columns[:])
		return
	}
	for k := range b.fields {
		var words recipe
		for w := range b.len * b.laneBytes / wordBytes {
			words[w] = memory[p.place(k, w)]
		}
		b.fields[k] = s.permute(words[:])
	}
}

func (s *selector) storeSpan(b *batch) {
	p := s.span(b)
	memory := p.spread(word{}, func(field int) mir.Value { return b.fields[field] })
	if p.isSquare() {
		var columns square
		copy(columns[:], b.fields)
		rows := s.transpose(columns, b.laneBytes, b.size)
		for i := range b.fields {
			for w := range registerWords {
				memory[p.placeInRow(i, w)] = word{rows[i], uint32(w)}
			}
		}
	}
	for first := 0; first < p.words; first += registerWords {
		at, r := p.start.Plus(first*wordBytes), s.permute(memory[first:][:registerWords])
		if b.mask == mir.None {
			s.storeBytes(at, r, min(p.words-first, registerWords)*wordBytes)
		} else {
			mask, size := s.spanMask(&p, first)
			s.opAt(x86.VMASKMOVPSStore, size, at, 0, mir.Memory, mask, r)
		}
	}
}
