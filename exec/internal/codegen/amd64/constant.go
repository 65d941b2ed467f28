package amd64

import (
	"math"

	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// immediate returns v if it is a constant that an instruction can hold.
func immediate(v *ir.Value) (int, bool) {
	if !backend.IsConstant(v) {
		return 0, false
	}
	if v.Type.IsBool() {
		return int(v.Aux), true
	}
	return int(v.Int()), v.Int() >= math.MinInt32 && v.Int() <= math.MaxInt32
}

func isSmall(v *ir.Value) bool {
	_, ok := immediate(v)
	return ok
}

// sizeLiterals makes each literal as wide as its widest user. Touching a whole register of AVX-512 would
// slow down code that has no other need of them.
func (s *selector) sizeLiterals() {
	fit := func(args []mir.Value, size uint8) {
		for _, arg := range args {
			if arg > mir.None && s.Insts[arg].Is(mir.Constant) && s.Insts[arg].Class == mir.Vector {
				s.Insts[arg].Size = max(s.Insts[arg].Size, size)
			}
		}
	}
	for i := range s.Insts {
		fit(s.Insts[i].Args[:], s.Insts[i].Size)
	}
	for _, b := range s.Blocks {
		for _, phi := range b.Phis {
			fit(phi.Args, s.Insts[phi.Value].Size)
		}
	}
}

func (s *selector) ones() mir.Value { return s.Repeated(math.MaxUint64, split.Wide) }

func (s *selector) signBits(laneBytes int) mir.Value {
	return s.Repeated(1<<(8*laneBytes-1), laneBytes)
}
