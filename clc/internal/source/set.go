// Package source maps positions to files and macro expansions, and reports diagnostics at them.
//
// A position is an offset in one space of 32 bits. Each inclusion of a file takes a run of the lower
// half, one position a byte. Each expansion of a macro takes a run of the upper half, one position for
// each token of the macro's body. A macro's arguments keep the positions that they came with.
package source

import (
	"slices"
	"sort"

	"github.com/weftcl/weft/internal/ir"
)

// Pos is a position in a Set.
type Pos uint32

const (
	// NoPos is no position.
	NoPos Pos = 0

	firstExpanded Pos = 1 << 31
)

// InMacro reports whether p is a token of a macro's body, in one expansion of it.
func (p Pos) InMacro() bool { return p >= firstExpanded }

// Macro is what positions need to know of a macro.
type Macro struct {
	Name string
	Body []Pos // where each token is spelled
}

type expansion struct {
	base, site Pos
	macro      *Macro
}

// Set holds the files and expansions of one compilation. The zero value is ready to use.
// Its user keeps the bytes of all files, and the tokens of all expansions, below 2^31 each.
type Set struct {
	files      []*File
	expansions []expansion
	bytes      Pos
	tokens     Pos

	recent *File
	spare  []ir.Pos
}

// AddFile gives positions to one inclusion of a file, and one more to its end.
func (s *Set) AddFile(content *ir.File, includedAt Pos) *File {
	f := &File{File: content, Base: s.bytes + 1, IncludedAt: includedAt}
	s.bytes += Pos(len(content.Text)) + 1
	s.files = append(s.files, f)
	return f
}

// AddExpansion records a use of macro at site. Token i of the body is then at the result plus i.
func (s *Set) AddExpansion(macro *Macro, site Pos) Pos {
	base := firstExpanded + s.tokens
	s.tokens += Pos(len(macro.Body))
	s.expansions = append(s.expansions, expansion{base, site, macro})
	return base
}

func (s *Set) expansionAt(p Pos) expansion {
	after := sort.Search(len(s.expansions), func(i int) bool { return s.expansions[i].base > p })
	return s.expansions[after-1]
}

// Site returns the place in a file from which p was expanded, or p if it is in a file.
func (s *Set) Site(p Pos) Pos {
	for p.InMacro() {
		p = s.expansionAt(p).site
	}
	return p
}

// Locate returns the file and offset of the site of p. The file is nil for NoPos.
func (s *Set) Locate(p Pos) (*File, int) {
	if p = s.Site(p); p == NoPos {
		return nil, 0
	}
	if f := s.recent; f == nil || p < f.Base || int(p-f.Base) > len(f.Text) {
		s.recent = s.files[sort.Search(len(s.files), func(i int) bool { return s.files[i].Base > p })-1]
	}
	return s.recent, int(p - s.recent.Base)
}

// IR returns the site of p for the IR. It is nil for NoPos and inside the library.
func (s *Set) IR(p Pos) *ir.Pos {
	f, offset := s.Locate(p)
	if f == nil || f.Library {
		return nil
	}
	if len(s.spare) == 0 {
		s.spare = make([]ir.Pos, 64)
	}
	pos := &s.spare[0]
	s.spare = s.spare[1:]
	pos.File, pos.Offset = f.File, uint32(offset)
	return pos
}

// FromIR returns a position for a place that the IR names, even one from another compilation.
func (s *Set) FromIR(pos *ir.Pos) Pos {
	if pos == nil {
		return NoPos
	}
	i := slices.IndexFunc(s.files, func(f *File) bool { return f.File == pos.File })
	if i < 0 {
		return s.AddFile(pos.File, NoPos).Base + Pos(pos.Offset)
	}
	return s.files[i].Base + Pos(pos.Offset)
}
