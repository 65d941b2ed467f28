package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// bitField zero-extends the n lowest bits of x. In a table lookup that is mostly a byte from the middle of a word, which
// one instruction extracts, or else a rotation: unlike a shift, that needs no copy of its operand.
func (s *selector) bitField(x *ir.Value, n int) mir.Value {
	shift := x
	if x.Op == ir.OpTrunc {
		shift = x.Args[0]
	}
	isShift := shift.Op == ir.OpLShr && shift.Type.Bits() >= 32 && shift.Args[1].IsConst()
	if !isShift || n == 1 || shift.Args[1].Aux >= uint64(shift.Type.Bits()-n) || !s.IsNear(shift) {
		return s.zeroExtend(s.Reg(x), n)
	}
	word, first, size := s.Reg(shift.Args[0]), shift.Args[1].Aux, backend.ScalarSize(shift.Type)
	if s.has(target.BitFields) && n < 32 {
		return s.op(x86.BEXTR, size, word, s.Integer(uint64(n)<<8|first))
	}
	return s.zeroExtend(s.opImm(x86.RORX, size, int(first), word), n)
}
