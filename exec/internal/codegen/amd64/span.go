package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
)

// Records that lie close together move as the few whole registers that span them, and shuffles sort
// the words. A load without a mask also reads the gaps between the records.

const maxSpanRegisters = 4

type spanWords [maxSpanRegisters * maxWords]backend.Word

// fitsSpan reports whether that is possible, and quicker than moving each record.
func (l Level) fitsSpan(a expand.Access) bool {
	stride, ok := a.Stride()
	distance := max(stride, -stride)
	if !ok || a.ElemSize() < split.Narrow || stride%wordBytes != 0 {
		return false
	}
	bytes := distance*(min(a.Lanes(), l.vectorBytes/a.ElemSize())-1) + a.RecordSize()
	switch {
	case a.IsMasked() || a.IsStore() && l.evex:
		return distance >= a.RecordSize() && bytes <= maxSpanRegisters*l.vectorBytes
	case l.evex:
		return bytes <= maxSpanRegisters*zmmBytes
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
		batch: b, start: s.Address(b.Pointer()).Plus(b.first*stride + min(reach, 0)),
		words: (max(reach, -reach) + b.RecordSize()) / wordBytes, stride: stride / wordBytes, origin: max(-reach, 0) / wordBytes,
	}
}

// place returns where in the span word w of a field's register lies.
func (p *span) place(field, w int) int {
	perLane := p.laneBytes / wordBytes
	return p.origin + w/perLane*p.stride + field*perLane + w%perLane
}

// isSquare reports whether each record fills half a register of AVX2, so that a transposition sorts the words.
func (s *selector) isSquare(p *span) bool {
	return !s.evex && p.RecordSize() == xmmBytes && p.len*p.laneBytes == ymmBytes
}

// placeInRow is like place, for a row of the square.
func (p *span) placeInRow(row, w int) int {
	return p.origin + (row+w/blockWords*len(p.fields))*p.stride + w%blockWords
}

// spread lays out the words of a register for each field as they are in memory, with filler in the gaps.
func (p *span) spread(filler backend.Word, source func(field int) mir.Value) (memory spanWords) {
	for i := range memory {
		memory[i] = filler
	}
	for k := range p.fields {
		for w := range p.len * p.laneBytes / wordBytes {
			memory[p.place(k, w)] = word(source(k), uint32(w))
		}
	}
	return memory
}

// spanMask returns the mask for the register of the span that starts at a word, and its size.
func (s *selector) spanMask(p *span, first int) (mir.Value, uint8) {
	lanes := s.ones()
	if p.mask != mir.None {
		lanes = s.maskInLanes(p.mask, p.laneBytes, p.size)
	}
	memory := p.spread(backend.ConstantWord(0), func(int) mir.Value { return lanes })
	size := backend.VectorSize(min(p.words-first, s.registerWords()) * wordBytes)
	return s.LanesToMask(s.Permute(memory[first:][:size/wordBytes]), size), size
}

func (s *selector) loadSpan(b *batch) {
	p, n := s.span(b), s.registerWords()
	var memory spanWords
	for first := 0; first < p.words; first += n {
		var r mir.Value
		start := first
		if b.mask == mir.None {
			start = max(min(first, p.words-n), 0)
			r = s.loadBytes(p.start.Plus(start*wordBytes), min(p.words, n)*wordBytes)
		} else if mask, size := s.spanMask(&p, first); s.evex {
			r = s.loadUnder(mask, x86.VMOVUPS, size, p.start.Plus(first*wordBytes))
		} else {
			r = s.opAt(x86.VMASKMOVPS, size, p.start.Plus(first*wordBytes), 0, mask, mir.Memory)
		}
		for i := first; i < min(start+n, p.words); i++ {
			memory[i] = word(r, uint32(i-start))
		}
	}
	if s.isSquare(&p) {
		var rows square
		for i := range b.fields {
			var words recipe
			for w := range n {
				words[w] = memory[p.placeInRow(i, w)]
			}
			rows[i] = s.Permute(words[:])
		}
		columns := s.transpose(rows, b.laneBytes, b.size)
		copy(b.fields, columns[:])
		return
	}
	s.pairFields(&p, &memory)
	for k := range b.fields {
		var words recipe
		for w := range b.len * b.laneBytes / wordBytes {
			words[w] = memory[p.place(k, w)]
		}
		b.fields[k] = s.Permute(words[:])
	}
}

// pairFields puts each half of two fields in one register. Then the whole of a field, and each register
// of a long span, needs only two, which AVX-512 shuffles at once.
func (s *selector) pairFields(p *span, memory *spanWords) {
	const half = maxWords / 2
	if !s.evex || p.words <= 3*maxWords || p.len*p.laneBytes != zmmBytes {
		return
	}
	for k := 0; k+1 < len(p.fields); k += 2 {
		for first := 0; first < maxWords; first += half {
			var words recipe
			for w := range words {
				words[w] = memory[p.place(k+w/half, first+w%half)]
			}
			pair := s.Permute(words[:])
			for w := range words {
				memory[p.place(k+w/half, first+w%half)] = word(pair, uint32(w))
			}
		}
	}
}

func (s *selector) storeSpan(b *batch) {
	p, n := s.span(b), s.registerWords()
	memory := p.spread(backend.Word{}, func(field int) mir.Value { return b.fields[field] })
	if s.isSquare(&p) {
		var columns square
		copy(columns[:], b.fields)
		rows := s.transpose(columns, b.laneBytes, b.size)
		for i := range b.fields {
			for w := range n {
				memory[p.placeInRow(i, w)] = word(rows[i], uint32(w))
			}
		}
	}
	s.pairFields(&p, &memory)
	for first := 0; first < p.words; first += n {
		at, r := p.start.Plus(first*wordBytes), s.Permute(memory[first:][:n])
		if b.mask == mir.None && max(p.stride, -p.stride)*wordBytes == b.RecordSize() {
			s.storeBytes(at, r, min(p.words-first, n)*wordBytes)
		} else if mask, size := s.spanMask(&p, first); s.evex {
			s.storeUnder(mask, x86.VMOVUPSStore, size, at, r)
		} else {
			s.opAt(x86.VMASKMOVPSStore, size, at, 0, mir.Memory, mask, r)
		}
	}
}
