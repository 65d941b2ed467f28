package x86

import "slices"

// Label is a place in the code that may be named before it is reached.
type Label int32

// Line is an instruction in the code.
type Line struct {
	Inst
	Offset int32
	Tag    int32 // the assembler's Tag when the instruction was added

	length, align uint8
	hot           bool
}

// Assembler collects instructions, and gives each jump its shortest form.
type Assembler struct {
	Lines []Line
	Tag   int32
	// Hot marks code in which jumps are worth padding, since Intel's cores of the Skylake family do not
	// cache the decoding of one that touches the end of a 32-byte block.
	Hot bool

	labels  []int32 // indexes in Lines
	align   uint8
	scratch [32]byte
}

// NewLabels returns the first of n consecutive labels.
func (a *Assembler) NewLabels(n int) Label {
	a.labels = append(a.labels, make([]int32, n)...)
	return Label(len(a.labels) - n)
}

// Bind makes l the place of the next instruction.
func (a *Assembler) Bind(l Label) { a.labels[l] = int32(len(a.Lines)) }

// Align starts the next instruction at a multiple of a power of two.
func (a *Assembler) Align(bytes uint8) { a.align = bytes }

// Add appends an instruction.
func (a *Assembler) Add(in Inst) {
	length := uint8(len(in.Append(a.scratch[:0])))
	a.Lines = append(a.Lines, Line{Inst: in, Tag: a.Tag, length: length, align: max(a.align, 1), hot: a.Hot})
	a.align = 0
}

// Jump appends a JMP, a CALL, or a JCC with its condition.
func (a *Assembler) Jump(op Op, cond Cond, to Label) {
	size := uint8(1)
	if op == CALL {
		size = 4
	}
	a.Add(Inst{Op: op, Size: size, Variant: uint8(cond), Imm: int64(to)})
}

// Offset returns the place of a label after Finish.
func (a *Assembler) Offset(l Label) int { return int(a.Lines[a.labels[l]].Offset) }

// Len returns the number of lines.
func (a *Assembler) Len() int { return len(a.Lines) }

// Place returns the offset and the Tag of a line, after Finish.
func (a *Assembler) Place(i int) (offset, tag int32) { return a.Lines[i].Offset, a.Lines[i].Tag }

// Text returns a line as it reads after Finish.
func (a *Assembler) Text(i int) string { return a.Lines[i].String() }

// Finish appends the instructions to code.
func (a *Assembler) Finish(code []byte) []byte {
	end := a.place(len(code))
	for a.lengthenJumps() {
		end = a.place(len(code))
	}
	code = slices.Grow(code, end-len(code)+len(a.scratch))
	for i := range a.Lines {
		line := &a.Lines[i]
		if line.Op.Is(relative) {
			line.Imm = int64(a.Offset(Label(line.Imm)))
		}
		if padding := int(line.Offset) - len(code); padding > 0 {
			code = AppendNops(code, padding)
		}
		code = line.Append(code)
	}
	return code
}

// place gives every line its offset, and returns the end.
func (a *Assembler) place(offset int) int {
	const block = 32
	for i := range a.Lines {
		line := &a.Lines[i]
		offset += -offset & (int(line.align) - 1)
		if line.hot && offset%block+a.jumpBytes(i) >= block {
			offset += -offset & (block - 1)
		}
		line.Offset = int32(offset)
		offset += int(line.length)
	}
	return offset
}

// jumpBytes returns the length of the jump at line i, or of the comparison there and the jump that
// fuses with it; otherwise 0.
func (a *Assembler) jumpBytes(i int) int {
	line := &a.Lines[i]
	mayFuse := line.Op.Is(Compares) && table[line.Op].encoding&vex == 0
	switch {
	case line.Op.Is(relative):
		return int(line.length)
	case mayFuse && i+1 < len(a.Lines) && a.Lines[i+1].Op == JCC:
		return int(line.length + a.Lines[i+1].length)
	}
	return 0
}

func (a *Assembler) lengthenJumps() (changed bool) {
	for i := range a.Lines {
		line := &a.Lines[i]
		if line.Size != 1 || !line.Op.Is(relative) {
			continue
		}
		if distance := a.Offset(Label(line.Imm)) - int(line.Offset) - int(line.length); distance != int(int8(distance)) {
			line.Size, changed = 4, true
			line.length = uint8(len(line.Append(a.scratch[:0])))
		}
	}
	return changed
}
