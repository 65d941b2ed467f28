package a64

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// Label is a place in the code that may be named before it is reached.
type Label int32

type line struct {
	Inst
	offset, tag int32
	to          Label // of a jump; else noLabel
	align       uint8
	long        bool // the label is too far for a conditional jump, which skips over a plain one instead
}

const noLabel Label = -1

// Assembler collects instructions, and lets each jump reach its label.
type Assembler struct {
	// Tag is kept with the instructions that follow.
	Tag int32

	lines  []line
	labels []int32 // indexes in lines
	align  uint8
}

// Grow makes room for some more instructions.
func (a *Assembler) Grow(count int) { a.lines = slices.Grow(a.lines, count) }

// NewLabels returns the first of some consecutive labels.
func (a *Assembler) NewLabels(count int) Label {
	a.labels = append(a.labels, make([]int32, count)...)
	return Label(len(a.labels) - count)
}

// Bind makes l the place of the next instruction.
func (a *Assembler) Bind(l Label) { a.labels[l] = int32(len(a.lines)) }

// Align starts the next instruction at a multiple of a power of two.
func (a *Assembler) Align(bytes uint8) { a.align = bytes }

// Add appends an instruction. The Imm of an ADRP is the offset of a page from the start of the code.
func (a *Assembler) Add(in Inst) { a.Jump(in, noLabel) }

// Jump appends a B, a BL, a CBZ, a CBNZ, or a BCOND whose Imm is its condition.
func (a *Assembler) Jump(in Inst, to Label) {
	a.lines, a.align = append(a.lines, line{Inst: in, tag: a.Tag, to: to, align: max(a.align, 1)}), 0
}

// Offset returns the place of a label after Finish.
func (a *Assembler) Offset(l Label) int { return int(a.lines[a.labels[l]].offset) }

// Finish appends the instructions to code, which must start a page when it runs.
func (a *Assembler) Finish(code []byte) []byte {
	end := a.place(len(code))
	for a.lengthenJumps() {
		end = a.place(len(code))
	}
	code = slices.Grow(code, end-len(code))
	var room [2]Inst
	for i := range a.lines {
		for len(code) < int(a.lines[i].offset) {
			code = binary.LittleEndian.AppendUint32(code, table[NOP].bits)
		}
		for _, in := range a.resolve(room[:0], &a.lines[i]) {
			code = binary.LittleEndian.AppendUint32(code, in.Encode())
		}
	}
	return code
}

// place gives every line its offset, and returns the end.
func (a *Assembler) place(offset int) int {
	for i := range a.lines {
		l := &a.lines[i]
		offset += -offset & (int(l.align) - 1)
		l.offset = int32(offset)
		offset += InstBytes
		if l.long {
			offset += InstBytes
		}
	}
	return offset
}

func (a *Assembler) distance(l *line) int64 { return int64(a.Offset(l.to) - int(l.offset)) }

func (a *Assembler) lengthenJumps() (changed bool) {
	for i := range a.lines {
		l := &a.lines[i]
		isConditional := l.Op == BCOND || l.Op == CBZ || l.Op == CBNZ
		if isConditional && !l.long && !isSigned(a.distance(l), nearBits) {
			l.long, changed = true, true
		}
	}
	return changed
}

// resolve appends the instructions of a line, with their distances.
func (a *Assembler) resolve(insts []Inst, l *line) []Inst {
	switch in := l.Inst; {
	case in.Op == ADRP:
		in.Imm -= int64(l.offset &^ (pageBytes - 1))
		return append(insts, in)
	case l.to == noLabel:
		return append(insts, in)
	case !l.long:
		return append(insts, in.reaching(a.distance(l)))
	}
	return append(insts, l.opposite().reaching(2*InstBytes), Inst{Op: B, Size: 8, Imm: a.distance(l) - InstBytes})
}

func (in Inst) reaching(distance int64) Inst {
	if in.Op == BCOND {
		distance = Pair(int(in.Imm), int(distance))
	}
	in.Imm = distance
	return in
}

func (in Inst) opposite() Inst {
	if in.Op == BCOND {
		in.Imm = int64(Cond(in.Imm).Not())
	} else {
		in.Op = CBZ + CBNZ - in.Op
	}
	return in
}

// Len returns the number of lines.
func (a *Assembler) Len() int { return len(a.lines) }

// Place returns the offset and the Tag of a line, after Finish.
func (a *Assembler) Place(i int) (offset, tag int32) { return a.lines[i].offset, a.lines[i].tag }

// Text returns a line as it reads after Finish. A jump shows the offset of its label.
func (a *Assembler) Text(i int) string {
	l := &a.lines[i]
	if l.to == noLabel {
		return l.String()
	}
	return fmt.Sprintf("%s%#x", strings.TrimSuffix(l.reaching(0).String(), "#0"), a.Offset(l.to))
}
