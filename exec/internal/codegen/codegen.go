// Package codegen turns IR into machine code for amd64.
//
// Each function passes through these packages, of which only amd64 knows the machine:
//
//	induction turns the indexes of loops into pointers that advance
//	expand    rewrites the operations that have no instructions
//	split     divides vectors among registers
//	amd64     selects instructions, and in the end emits them
//	mir       removes what is unused, folds loads, schedules, and lays out the blocks
//	regalloc  assigns registers and stack slots
package codegen

import (
	"fmt"
	"sort"
	"strings"

	"github.com/weftcl/weft/exec/internal/codegen/amd64"
	"github.com/weftcl/weft/exec/internal/codegen/induction"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/regalloc"
	"github.com/weftcl/weft/internal/ir"
)

// Reloc asks the loader to write the 64-bit address of Code[Target] at Code[Offset].
type Reloc = mir.Reloc

// Symbol is the start of a function in the code.
type Symbol = amd64.Symbol

// Object is machine code with its constants. It is position independent but for its Relocs, and must
// be mapped at the start of a page. The entry takes up to four integers in RDI, RSI, RDX and RCX, gives
// one in RAX, and keeps only RSP and R15. R15 points at 32 bits that are 0, or all ones to cancel the
// call, followed at offset 8 by the address to jump to then.
type Object struct {
	Code      []byte
	Entry     int
	Relocs    []Reloc
	StackSize int64    // of the whole call tree
	Symbols   []Symbol // in order; the constants come before them

	code *amd64.Code
}

// Options are what may be assumed of a program and of the CPU.
type Options struct {
	ISA          ISA
	SmallObjects bool // every object is under 2 GB
}

// Compile translates entry and all that it calls, and consumes them.
func Compile(entry *ir.Func, options Options) (*Object, error) {
	sources := entry.CallTree()
	image := amd64.NewImage(sources, isas[options.ISA].level)
	funcs := make([]*mir.Func, len(sources))
	for i, source := range sources {
		if len(source.Blocks) == 0 {
			return nil, fmt.Errorf("%s is called but has no body", source.Name)
		}
		source.SortBlocks()
		induction.Reduce(source, options.SmallObjects)
		f, err := image.Select(source, source == entry)
		if err != nil {
			return nil, fmt.Errorf("generating code for %s: %w", source.Name, err)
		}
		f.Prune()
		f.Schedule()
		regalloc.Allocate(f)
		funcs[i] = f
	}
	// A frame's alignment depends on the variables of every function.
	for i, f := range funcs {
		image.Emit(i, f)
	}
	code := image.Finish()
	return &Object{
		Code: code.Bytes, Entry: code.Symbols[len(funcs)-1].Offset, Relocs: code.Relocs,
		StackSize: code.StackSize, Symbols: code.Symbols, code: code,
	}, nil
}

// Position returns the source position of the instruction at an offset in Code, or nil.
func (o *Object) Position(offset int) *ir.Pos {
	lines := o.code.Lines
	after := sort.Search(len(lines), func(i int) bool { return int(lines[i].Offset) > offset })
	if after == 0 || offset >= len(o.Code) {
		return nil
	}
	return o.code.Positions[lines[after-1].Tag]
}

// Spills returns, for each store that an innermost loop makes for want of registers, the position of the
// stored value, or nil.
func (o *Object) Spills() []*ir.Pos { return o.code.Spills }

// Listing returns the instructions in Intel's syntax, each after its offset, with the source lines
// that they come from.
func (o *Object) Listing() string {
	var text strings.Builder
	symbols, place := o.Symbols, ""
	places := map[*ir.Pos]string{}
	for _, line := range o.code.Lines {
		if len(symbols) > 0 && symbols[0].Offset == int(line.Offset) {
			fmt.Fprintf(&text, "%s:\n", symbols[0].Name)
			symbols = symbols[1:]
		}
		pos := o.code.Positions[line.Tag]
		if pos != nil && places[pos] == "" {
			number, _ := pos.LineColumn()
			places[pos] = fmt.Sprintf("%s:%d", pos.File.Name, number)
		}
		if pos == nil || places[pos] == place {
			fmt.Fprintf(&text, "%6x  %v\n", line.Offset, line.Inst)
			continue
		}
		place = places[pos]
		fmt.Fprintf(&text, "%6x  %-56v ; %s\n", line.Offset, line.Inst, place)
	}
	return text.String()
}
