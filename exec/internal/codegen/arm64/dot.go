package arm64

import (
	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// packedArithmetic translates one part of an operation on the small integers within each word.
func (s *selector) packedArithmetic(v *ir.Value, part int) mir.Value {
	x, y := s.Parts(v.Args[0])[part], s.Parts(v.Args[1])[part]
	if v.Op == ir.OpByteDistances {
		return s.op(a64.UABD, 1, x, y)
	}
	sum := s.Parts(v.Args[2])[part]
	switch v.Op {
	case ir.OpDotHalves:
		pairs := s.op(a64.ADDP, split.Narrow, s.op(a64.VSMULL, 2, x, y), s.op(a64.VSMULL2, 2, x, y))
		return s.op(a64.VADD, split.Narrow, sum, pairs)
	case ir.OpDotSS:
		return s.op(a64.SDOT, split.Narrow, x, y, sum)
	case ir.OpDotUU:
		return s.op(a64.UDOT, split.Narrow, x, y, sum)
	}
	// Flipping the top bits of x makes it signed, and 128 less.
	tops := s.Repeated(0x80808080, split.Narrow)
	sum = s.op(a64.SDOT, split.Narrow, s.op(a64.VEOR, 1, x, tops), y, sum)
	return s.op(a64.VSUB, split.Narrow, sum, s.op(a64.SDOT, split.Narrow, tops, y, s.Zeros()))
}
