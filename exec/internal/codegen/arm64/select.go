package arm64

import (
	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// selector is the backend.Machine for this target.
type selector struct{ backend.Selector }

// Select translates f, consuming it.
func (im *Image) Select(f *ir.Func) (*mir.Func, error) {
	s := &selector{}
	return s.Select(im.Image, s, f)
}

// operation takes the size that package a64 knows an instruction by.
func (s *selector) operation(op a64.Op, size int, imm int64, args ...mir.Value) mir.Operation {
	code := opcode(op, size)
	return backend.Operation(code, uint8(s.Target.SlotBytes[s.Target.Ops[code].Class]), imm, args...)
}

func (s *selector) op(op a64.Op, size int, args ...mir.Value) mir.Value {
	return s.Emit(s.operation(op, size, 0, args...))
}

func (s *selector) opImm(op a64.Op, size int, imm int64, args ...mir.Value) mir.Value {
	return s.Emit(s.operation(op, size, imm, args...))
}

// madeBy returns the instruction that makes r, if it is op with that size.
func (s *selector) madeBy(r mir.Value, op a64.Op, size int) (mir.Operation, bool) {
	return s.Insts[r].Operation, s.Insts[r].Op == opcode(op, size)
}

// each is Each for registers that have only one size.
func (s *selector) each(shape split.Shape, build func(part int) mir.Value) []mir.Value {
	return s.Each(shape, func(part int, _ uint8) mir.Value { return build(part) })
}

// laneSize returns the bytes of a lane, or of the general register that holds a scalar.
func laneSize(t ir.Type) int { return int(backend.ScalarSize(t)) }

// either chooses between two instructions.
func either(first bool, x, y a64.Op) a64.Op {
	if first {
		return x
	}
	return y
}
