package amd64

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

// Image collects the constants and functions of one piece of code.
type Image struct {
	level      Level
	pool       *mir.Pool
	indexes    map[*ir.Func]int
	frameAlign int64 // of the stack pointer in every function
	asm        x86.Assembler
	funcs      []function
	positions  []*ir.Pos // by the tag of a line
	spills     []*ir.Pos
}

type function struct {
	name       string
	label      x86.Label
	stackBytes int64 // with its callees
}

// NewImage returns an image for funcs, which must be selected, and later emitted, in that order.
func NewImage(funcs []*ir.Func, level Level) *Image {
	im := &Image{
		level: level, pool: mir.NewPool(level.vectorBytes), indexes: map[*ir.Func]int{},
		frameAlign: int64(level.vectorBytes), positions: []*ir.Pos{nil},
	}
	for i, f := range funcs {
		im.indexes[f] = i
		im.funcs = append(im.funcs, function{name: f.Name, label: im.asm.NewLabels(1)})
	}
	return im
}

// Symbol is the start of a function.
type Symbol struct {
	Name   string
	Offset int
}

// Code is a finished image: the constants, and then the functions.
type Code struct {
	Bytes     []byte
	Relocs    []mir.Reloc
	Symbols   []Symbol
	StackSize int64 // of a call to the last function
	Lines     []x86.Line
	Positions []*ir.Pos // by the tag of a line
	Spills    []*ir.Pos // where the values come from that innermost loops store for want of registers
}

// Finish lays out and encodes the image.
func (im *Image) Finish() *Code {
	start := mir.AlignUp(int64(len(im.pool.Bytes)), 64)
	data := slices.Grow(im.pool.Bytes, 64)[:start]
	code := &Code{Bytes: im.asm.Finish(data), Relocs: im.pool.Relocs, Lines: im.asm.Lines, Positions: im.positions, Spills: im.spills}
	for _, f := range im.funcs {
		code.Symbols = append(code.Symbols, Symbol{Name: f.name, Offset: im.asm.Offset(f.label)})
		code.StackSize = f.stackBytes
	}
	return code
}
