// Package ir defines Weft's one intermediate representation: typed SSA over a general control-flow
// graph. Front ends produce it, every transformation maps it to itself, and both engines run it.
package ir

import (
	"bytes"
	"fmt"
)

// Module is a program. Once a front end hands it over, nothing writes to it: engines work on clones.
type Module struct {
	Funcs   []*Func
	Globals []*Global
	// Children are the functions that kernels enqueue, once the module is linked. Each takes a generic
	// pointer to what its block has captured, and then any number of local pointers.
	Children []*Func
}

// Kernels returns the functions that the host may launch, in source order.
func (m *Module) Kernels() []*Func { return m.kernels(false) }

// Initializers returns the kernels that construct the program's variables, in the order in which they run.
func (m *Module) Initializers() []*Func { return m.kernels(true) }

func (m *Module) kernels(initializers bool) []*Func {
	var kernels []*Func
	for _, f := range m.Funcs {
		if f.Kernel != nil && f.Kernel.Initializer == initializers && len(f.Blocks) > 0 {
			kernels = append(kernels, f)
		}
	}
	return kernels
}

// Variable describes an object in memory.
type Variable struct {
	Name        string
	Size, Align int64
	ElemSize    int64 // of an array's innermost element, so that reports can give an index; else 0
	Pos         *Pos
	// Constant data may stand in for a variable that never changes. To OpInSpace it is then private, unless AsGlobal.
	AsGlobal bool
}

// Global is an object outside private memory: constant data, a variable in global memory that a program's
// kernels share, or a kernel's variable in local memory, of which every work-group has its own.
type Global struct {
	Variable
	Space  Space
	Data   []byte // the first bytes of the initial value; the rest are zero
	Relocs []Reloc
	Layout *Layout // of a variable in global memory, for reports; may be nil
	// Exported globals are matched by name when modules are linked; Declared ones await that. Of several that are
	// LinkOnce, any will do.
	Exported, Declared, LinkOnce bool
}

// IsProgramVariable reports whether the source declared g in global memory.
func (g *Global) IsProgramVariable() bool { return g.Space == SpaceGlobal || g.AsGlobal }

// Reloc places the address of Target plus Addend at Offset in a global's data.
type Reloc struct {
	Offset, Addend int64
	Target         *Global
}

// File is a source file, kept for reports.
type File struct {
	Name string
	Text []byte
}

// Pos is a place in the source, with the calls through which it was inlined.
type Pos struct {
	File   *File
	Offset uint32
	Caller *Pos
}

// LineColumn returns the line and the byte column, both counted from 1.
func (p *Pos) LineColumn() (line, column int) {
	before := p.File.Text[:p.Offset]
	return bytes.Count(before, []byte{'\n'}) + 1, len(before) - bytes.LastIndexByte(before, '\n')
}

// String returns file:line:column.
func (p *Pos) String() string {
	if p == nil {
		return "<unknown>"
	}
	line, column := p.LineColumn()
	return fmt.Sprintf("%s:%d:%d", p.File.Name, line, column)
}
