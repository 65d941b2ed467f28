package codegen

import (
	"fmt"
	"sort"
	"strings"

	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

// Reloc asks the loader to write the 64-bit address of Code[Target] at Code[Offset].
type Reloc = mir.Reloc

// Import asks the loader to write the 64-bit address of Options.External[Global] at Code[Offset].
type Import = mir.Import

// Symbol is the start of a function in the code.
type Symbol = backend.Symbol

// Object is machine code with its constants. It is position independent but for its Relocs and Imports, and
// must be mapped at the start of a page. Package native says how its entry is called.
type Object struct {
	Code      []byte
	Entry     int
	Relocs    []Reloc
	Imports   []Import
	StackSize int64    // of the whole call tree
	Symbols   []Symbol // in order; the constants come before them

	code *backend.Code
}

// Position returns the source position of the instruction at an offset in Code, or nil.
func (o *Object) Position(offset int) *ir.Pos {
	lines := o.code.Lines
	after := sort.Search(lines.Len(), func(i int) bool {
		start, _ := lines.Place(i)
		return int(start) > offset
	})
	if after == 0 || offset >= len(o.Code) {
		return nil
	}
	_, tag := lines.Place(after - 1)
	return o.code.Positions[tag]
}

// Positions yields, in order, each offset in Code at which Position changes, and its value from there on.
func (o *Object) Positions(yield func(offset int, pos *ir.Pos) bool) {
	var last *ir.Pos
	for line := range o.code.Lines.Len() {
		offset, tag := o.code.Lines.Place(line)
		pos := o.code.Positions[tag]
		if pos != last && !yield(int(offset), pos) {
			return
		}
		last = pos
	}
}

// Spills returns, for each store that an innermost loop makes for want of registers, the position of the
// stored value, or nil.
func (o *Object) Spills() []*ir.Pos { return o.code.Spills }

// Listing returns the instructions in Intel's or Arm's syntax, each after its offset, with the source lines
// that they come from.
func (o *Object) Listing() string {
	var text strings.Builder
	symbols, place := o.Symbols, ""
	places := map[*ir.Pos]string{}
	for line := range o.code.Lines.Len() {
		offset, tag := o.code.Lines.Place(line)
		if len(symbols) > 0 && symbols[0].Offset == int(offset) {
			fmt.Fprintf(&text, "%s:\n", symbols[0].Name)
			symbols = symbols[1:]
		}
		pos := o.code.Positions[tag]
		if pos != nil && places[pos] == "" {
			number, _ := pos.LineColumn()
			places[pos] = fmt.Sprintf("%s:%d", pos.File.Name, number)
		}
		if pos == nil || places[pos] == place {
			fmt.Fprintf(&text, "%6x  %v\n", offset, o.code.Lines.Text(line))
			continue
		}
		place = places[pos]
		fmt.Fprintf(&text, "%6x  %-56v ; %s\n", offset, o.code.Lines.Text(line), place)
	}
	return text.String()
}
