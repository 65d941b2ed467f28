package source

import (
	"bytes"
	"sort"

	"github.com/weftcl/weft/internal/ir"
)

// File is one inclusion of a file. Byte i of its text is at Base plus i.
type File struct {
	*ir.File
	Base       Pos
	IncludedAt Pos
	// Library marks text that Weft supplies. It gets no warnings and no positions in the IR.
	Library bool

	lineStarts []int32 // found on first use
	renamings  []renaming
}

// renaming is the effect of a #line directive on the lines from first onwards.
type renaming struct {
	first, shift int
	name         string
}

// Place is a position as people read it, after #line directives.
type Place struct {
	Name         string
	Line, Column int
}

// lineIndex returns how many lines precede the one that holds offset.
func (f *File) lineIndex(offset int) int {
	if f.lineStarts == nil {
		start := 0
		f.lineStarts = append(f.lineStarts, 0)
		for line := range bytes.Lines(f.Text) {
			if start += len(line); line[len(line)-1] == '\n' {
				f.lineStarts = append(f.lineStarts, int32(start))
			}
		}
	}
	return sort.Search(len(f.lineStarts), func(i int) bool { return int(f.lineStarts[i]) > offset }) - 1
}

// Rename gives a name and a number to the line after the one that holds offset.
// Calls come in the order of their offsets.
func (f *File) Rename(offset int, name string, line int) {
	first := f.lineIndex(offset) + 1
	f.renamings = append(f.renamings, renaming{first, line - (first + 1), name})
}

// Place returns the name, line and byte column of an offset.
func (f *File) Place(offset int) Place {
	index := f.lineIndex(offset)
	place := Place{f.Name, index + 1, offset - int(f.lineStarts[index]) + 1}
	if after := sort.Search(len(f.renamings), func(i int) bool { return f.renamings[i].first > index }); after > 0 {
		place.Name = f.renamings[after-1].name
		place.Line += f.renamings[after-1].shift
	}
	return place
}

// split returns the parts of a line before and from offset, without the line's end.
func (f *File) split(offset int) (before, after []byte) {
	after, _, _ = bytes.Cut(f.Text[offset:], []byte{'\n'})
	return f.Text[f.lineStarts[f.lineIndex(offset)]:offset], bytes.TrimSuffix(after, []byte{'\r'})
}
