package token

import (
	"sort"

	"github.com/weftcl/weft/clc/internal/source"
)

// Stream is preprocessed source. Pragmas may stand between any two tokens, so they are kept aside,
// where a parser sees them only if it looks.
type Stream struct {
	Tokens  []Token // the last is EOF
	Pragmas []Pragma
}

// PragmaKind names a pragma that bears on the meaning of the program.
type PragmaKind uint8

// The pragmas. The preprocessor deals with all others.
const (
	PragmaUnroll    PragmaKind = iota // unroll, nounroll, and their clang and GCC forms
	PragmaContract                    // OPENCL FP_CONTRACT
	PragmaExtension                   // OPENCL EXTENSION
	PragmaPack                        // pack
)

// Pragma is a #pragma or _Pragma.
type Pragma struct {
	Kind  PragmaKind
	Index int // of the token that follows it
	Pos   source.Pos
	// On is false for nounroll, OFF and disable.
	On bool
	// Extension is an extension that Weft has, or "all".
	Extension string
	// Count is the unroll factor: a constant expression, with macros expanded, and then EOF.
	// It is nil if none is given.
	Count []Token
	// Pack is the greatest alignment of struct members from here on, or 0 for no bound.
	Pack int
}

// PragmasBefore returns the pragmas between the token at index and the one before it.
func (s *Stream) PragmasBefore(index int) []Pragma {
	from := func(index int) int {
		return sort.Search(len(s.Pragmas), func(i int) bool { return s.Pragmas[i].Index >= index })
	}
	return s.Pragmas[from(index):from(index+1)]
}
