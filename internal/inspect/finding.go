package inspect

import (
	"bytes"
	"fmt"

	"github.com/weftcl/weft/internal/ir"
)

// ExitStatus is that of a program that would have succeeded but for its findings, as under Go's race detector.
const ExitStatus = 66

// Kind names a class of bug. The names, like the JSON form of a Finding, are part of the manual.
type Kind string

// The kinds.
const (
	OutOfBounds       Kind = "out-of-bounds"
	InvalidPointer    Kind = "invalid-pointer"
	Misaligned        Kind = "misaligned"
	UseAfterRelease   Kind = "use-after-release"
	ReadOnly          Kind = "read-only"
	WriteOnly         Kind = "write-only"
	DataRace          Kind = "data-race"
	BarrierDivergence Kind = "barrier-divergence"
	AsyncCopy         Kind = "async-copy"
	Uninitialized     Kind = "uninitialized"
	DivisionByZero    Kind = "division-by-zero"
)

// Finding is a bug, as it first occurred.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	Kernel  string `json:"kernel"`
	Place
	Object *Object `json:"object,omitempty"`
	// Related is the other party of a race or a divergence, or where an uninitialized value came from.
	Related *Related `json:"related,omitempty"`
	Hint    string   `json:"hint,omitempty"`
	Count   uint64   `json:"count"`
}

// Related is a second place that explains a finding.
type Related struct {
	Message string `json:"message"`
	Place
}

// Position is a place in a source file. Lines and byte columns count from 1, and are 0 if unknown.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return "<unknown>"
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// PositionOf resolves pos, which may be nil.
func PositionOf(pos *ir.Pos) Position {
	if pos == nil {
		return Position{}
	}
	line, column := pos.LineColumn()
	return Position{pos.File.Name, line, column}
}

// Place is where something happened, and to whom.
type Place struct {
	Position
	Source   string    `json:"source"`          // the line at Position
	Stack    []Frame   `json:"stack,omitempty"` // from Position out to the kernel
	WorkItem *WorkItem `json:"workItem,omitempty"`
}

// PlaceOf returns pos, which may be nil, with its line of source.
func PlaceOf(pos *ir.Pos) Place {
	place := Place{Position: PositionOf(pos)}
	if pos != nil && int(pos.Offset) < len(pos.File.Text) {
		line := pos.File.Text[int(pos.Offset)-place.Column+1:]
		line, _, _ = bytes.Cut(line, []byte{'\n'})
		place.Source = string(bytes.TrimRight(line, " \t\r"))
	}
	return place
}

// Frame is a function of the user's, and where in it a work-item stands.
type Frame struct {
	Function string `json:"function"`
	Position
}

// WorkItem holds the IDs of a work-item, with one number for each dimension of the launch.
type WorkItem struct {
	Global []uint64 `json:"global"`
	Local  []uint64 `json:"local"`
	Group  []uint64 `json:"group"`
}

// Object is the argument or variable that a finding is about, and the part of it.
type Object struct {
	Name   string `json:"name"`
	Space  string `json:"space"`
	Size   int64  `json:"size"`   // in bytes
	Offset int64  `json:"offset"` // in bytes
	// Index is that of the element at Offset, and Length counts the elements.
	Index  int64 `json:"index"`
	Length int64 `json:"length"`
}

// Findings is a list in which repeats fold into one finding. The zero value is empty.
type Findings struct {
	List  []Finding
	index map[identity]int
}

// identity is what repeats share. It has the source line, since programs often share a file name.
type identity struct {
	kind                          Kind
	kernel, source, stack, object string
	at, related                   Position
}

// Add appends f, or adds its count to that of the finding that it repeats.
func (l *Findings) Add(f Finding) (isNew bool) {
	id := identity{kind: f.Kind, kernel: f.Kernel, source: f.Source, stack: fmt.Sprint(f.Stack), at: f.Position}
	if f.Object != nil {
		id.object = f.Object.Name
	}
	if f.Related != nil {
		id.related = f.Related.Position
	}
	if i, repeats := l.index[id]; repeats {
		l.List[i].Count += f.Count
		return false
	}
	if l.index == nil {
		l.index = map[identity]int{}
	}
	l.index[id], l.List = len(l.List), append(l.List, f)
	return true
}
