package spirv

import (
	"bytes"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// A position in the IR is an offset into a text, and a module has only numbers of lines and columns. So each file
// gets a blank text, with lines as long as its positions need. Positions beyond these limits are dropped.
const (
	maxColumn    = 1 << 10
	maxLineBytes = 1 << 24
)

// text is an OpString, which may name a file.
type text struct {
	value  string
	widths []uint16 // of each line
	starts []uint32
	file   *ir.File
}

func (r *reader) declareString() {
	e, t := r.entity(), &text{value: strings.ToValidUTF8(r.string(), "?")}
	r.define(e, t)
	r.strings = append(r.strings, t)
}

// readLine returns the operands of an OpLine, counted from 0.
func (r *reader) readLine() (file *text, line, column uint32) {
	return read[*text](r, "a string"), r.word() - 1, min(max(r.word(), 1), maxColumn) - 1
}

// noteLine makes room for the position of the OpLine in hand.
func (r *reader) noteLine() {
	t, line, column := r.readLine()
	if missing := int64(line) + 1 - int64(len(t.widths)); missing > int64(maxLineBytes-r.lineBytes) {
		return
	} else if missing > 0 {
		t.widths = append(t.widths, make([]uint16, missing)...)
		r.lineBytes += int(missing)
	}
	if missing := int(column) - int(t.widths[line]); missing > 0 && missing <= maxLineBytes-r.lineBytes {
		t.widths[line] = uint16(column)
		r.lineBytes += missing
	}
}

// position returns that of the OpLine in hand, once all have been noted.
func (r *reader) position() *ir.Pos {
	t, line, column := r.readLine()
	if line >= uint32(len(t.widths)) {
		return nil
	}
	if t.file == nil {
		t.file, t.starts = &ir.File{Name: t.value}, make([]uint32, len(t.widths))
		blanks := bytes.Repeat([]byte{' '}, maxColumn)
		for i, width := range t.widths {
			t.starts[i] = uint32(len(t.file.Text))
			t.file.Text = append(append(t.file.Text, blanks[:width]...), '\n')
		}
	}
	return &ir.Pos{File: t.file, Offset: t.starts[line] + min(column, uint32(t.widths[line]))}
}
