package backend

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

// Image collects the constants and functions of one piece of code.
type Image struct {
	Target     *Target
	Pool       *mir.Pool
	FrameAlign int64 // of the stack pointer in every function

	external   map[*ir.Global]int
	indexes    map[*ir.Func]int
	symbols    []Symbol
	stackBytes []int64   // of each function, with its callees
	positions  []*ir.Pos // by the tag of a line
	spills     []*ir.Pos
}

// NewImage returns an image for funcs, which must be selected, and later emitted, in that order.
// The last is the entry, which takes its arguments and gives its result in registers.
func NewImage(target *Target, funcs []*ir.Func) *Image {
	im := &Image{
		Target: target, Pool: mir.NewPool(target.VectorBytes), FrameAlign: int64(target.VectorBytes),
		indexes: map[*ir.Func]int{}, stackBytes: make([]int64, len(funcs)), positions: []*ir.Pos{nil},
	}
	for i, f := range funcs {
		im.indexes[f], im.symbols = i, append(im.symbols, Symbol{Name: f.Name})
	}
	return im
}

// Exclude says which globals lie outside the image.
func (im *Image) Exclude(external []*ir.Global) {
	im.external = make(map[*ir.Global]int, len(external))
	for i, g := range external {
		im.external[g] = i
	}
}

// Native is the expand.Machine of the target.
func (im *Image) Native(v *ir.Value) bool { return im.Target.Native(v) }

func (im *Image) isEntry(index int) bool { return index == len(im.symbols)-1 }

// Symbol is the start of a function.
type Symbol struct {
	Name   string
	Offset int
}

// Assembler holds the instructions of an image, one to a line.
type Assembler interface {
	// Finish appends the instructions to code, and gives them their places.
	Finish(code []byte) []byte
	Len() int
	Place(line int) (offset, tag int32)
	Text(line int) string
}

// Code is a finished image: the constants, and then the functions.
type Code struct {
	Bytes     []byte
	Relocs    []mir.Reloc
	Imports   []mir.Import
	Symbols   []Symbol
	StackSize int64 // of a call to the last function
	Lines     Assembler
	Positions []*ir.Pos // by the tag of a line
	Spills    []*ir.Pos // where the values come from that innermost loops store for want of registers
}

// Assemble lays out and encodes the image. Afterwards start must know where each function is.
func (im *Image) Assemble(asm Assembler, start func(index int) int) *Code {
	const cacheLine = 64
	data := slices.Grow(im.Pool.Bytes, cacheLine)[:ir.AlignUp(int64(len(im.Pool.Bytes)), cacheLine)]
	code := &Code{
		Bytes: asm.Finish(data), Relocs: im.Pool.Relocs, Symbols: im.symbols, StackSize: im.stackBytes[len(im.symbols)-1],
		Imports: im.Pool.Imports, Lines: asm, Positions: im.positions, Spills: im.spills,
	}
	for i := range code.Symbols {
		code.Symbols[i].Offset = start(i)
	}
	return code
}
