package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

// selector is the backend.Machine for this target.
type selector struct {
	backend.Selector
	Level
	words []backend.Word // for wordsAt
	// transposed gives the rows that each square was made from, so that records which are only copied need no shuffles.
	transposed map[square]square
	extracted  map[mir.Value]int // how many lanes of a register have become scalars
	packings   map[packing][]mir.Value
	// nonTemporal is set while a store with that flag is selected.
	nonTemporal bool
}

// Select translates f, consuming it.
func (im *Image) Select(f *ir.Func) (*mir.Func, error) {
	s := &selector{
		Level: im.level, transposed: map[square]square{}, extracted: map[mir.Value]int{},
		packings: map[packing][]mir.Value{},
	}
	selected, err := s.Select(im.Image, s, f)
	s.sizeLiterals()
	return selected, err
}

func operation(op x86.Op, size uint8, imm int64, args []mir.Value) mir.Operation {
	return backend.Operation(mir.Opcode(op), size, imm, args...)
}

func (s *selector) op(op x86.Op, size uint8, args ...mir.Value) mir.Value {
	return s.Emit(operation(op, size, 0, args))
}

func (s *selector) opImm(op x86.Op, size uint8, imm int, args ...mir.Value) mir.Value {
	return s.Emit(operation(op, size, int64(imm), args))
}

// opAt emits an instruction that has mir.Memory among its arguments.
func (s *selector) opAt(op x86.Op, size uint8, at mir.Address, imm int, args ...mir.Value) mir.Value {
	o := operation(op, size, int64(imm), args)
	o.SetAddress(at)
	return s.Emit(o)
}

// madeBy returns the instruction that makes r, if it is op.
func (s *selector) madeBy(r mir.Value, op x86.Op) (mir.Operation, bool) {
	return s.Insts[r].Operation, s.Insts[r].Op == mir.Opcode(op)
}
