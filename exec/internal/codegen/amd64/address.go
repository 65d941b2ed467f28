package amd64

import (
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

func (s *selector) Scaled(index mir.Value, scale int64) (mir.Value, uint8) {
	shift := min(bits.TrailingZeros64(uint64(scale)), 3)
	return s.multiply(index, scale>>shift, 8), 1 << shift
}

func (s *selector) Pointer(at mir.Address) mir.Value {
	o := operation(x86.LEA, 8, 0, []mir.Value{mir.Memory})
	o.SetAddress(at)
	switch {
	case at.Area == mir.Pointer && at.Scale == 1 && at.Disp == 0:
		return s.op(x86.ADD, 8, at.Base, at.Index)
	case at.Index != mir.None:
		return s.Emit(o)
	case at.Area != mir.Pointer:
		return s.Constant(o)
	case at.Disp != 0:
		return s.opImm(x86.ADDI, 8, int(at.Disp), at.Base)
	}
	return at.Base
}

// addressFor returns the address of a pointer through which a value is about to move. Many processors
// split a vector instruction with an index in two, so several of them first add it up.
func (s *selector) addressFor(p, moved *ir.Value) mir.Address {
	const shared = 3
	at := s.Address(p)
	if at.Index != mir.None && s.Plan.Shape(moved).Parts() >= shared {
		return s.WithoutIndex(at)
	}
	return at
}
