package amd64

import (
	"math"
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// multiplyNarrow uses the quicker multiplication of 16-bit halves where that gives the same.
func (s *selector) multiplyNarrow(x, y mir.Value, t ir.Type, size uint8) mir.Value {
	if a, b := s.laneSignificantBits(x, split.Narrow), s.laneSignificantBits(y, split.Narrow); max(a, b) < 16 || t.Bits() < 32 && min(a, b) <= 16 {
		return s.op(x86.VPMADDWD, size, x, y)
	}
	return s.op(x86.VPMULLD, size, x, y)
}

func (s *selector) multiplyWide(left, right *ir.Value, part int, size uint8) mir.Value {
	x, y := s.Parts(left)[part], s.Parts(right)[part]
	if s.Range(left).Fits(ir.I32) && s.Range(right).Fits(ir.I32) {
		return s.op(x86.VPMULDQ, size, x, y)
	}
	if s.evex && max(s.laneSignificantBits(x, split.Wide), s.laneSignificantBits(y, split.Wide)) > 32 {
		return s.op(x86.VPMULLQ, size, x, y)
	}
	product, cross := s.op(x86.VPMULUDQ, size, s.lowHalves(x), s.lowHalves(y)), mir.None
	for _, pair := range [...][2]mir.Value{{x, y}, {y, x}} {
		if s.laneSignificantBits(pair[0], split.Wide) <= 32 {
			continue
		}
		term := s.op(x86.VPMULUDQ, size, s.oddLanes(pair[0], size), pair[1])
		if cross != mir.None {
			term = s.op(x86.VPADDQ, size, cross, term)
		}
		cross = term
	}
	if cross == mir.None {
		return product
	}
	return s.op(x86.VPADDQ, size, product, s.opImm(x86.VPSLLQ, size, 32, cross))
}

// lowHalves returns a register whose wide lanes start with the same 32 bits as those of x.
func (s *selector) lowHalves(x mir.Value) mir.Value {
	if o, ok := s.madeBy(x, x86.VPAND); ok && o.Args[1] == s.Repeated(math.MaxUint32, split.Wide) {
		return o.Args[0]
	}
	return x
}

// limbBits is how much of each lane IFMA multiplies.
const limbBits = 52

// highProduct returns the upper half of a product of 64-bit lanes, by IFMA. With x = x0 + x1<<52, and y likewise, the
// product has three columns of 52 bits. The lowest cannot carry into the result:
//
//	middle = high(x0*y0) + low(x0*y1) + low(x1*y0)
//	top    = high(x0*y1) + high(x1*y0) + low(x1*y1)
//	result = middle>>12 + top<<40
func (s *selector) highProduct(left, right *ir.Value, part int, size uint8) mir.Value {
	x, y := s.Parts(left)[part], s.Parts(right)[part]
	xBits, yBits := bits.Len64(s.Range(left).Ones()), bits.Len64(s.Range(right).Ones())
	middle, top := s.op(x86.VPMADD52HUQ, size, s.Zeros(), x, y), s.Zeros()
	addCrossProduct := func(upper, other mir.Value) {
		middle = s.op(x86.VPMADD52LUQ, size, middle, upper, other)
		if xBits+yBits > 2*limbBits {
			top = s.op(x86.VPMADD52HUQ, size, top, upper, other)
		}
	}
	if xBits > limbBits {
		addCrossProduct(s.upperLimbs(left, part, size), y)
	}
	if yBits > limbBits {
		addCrossProduct(s.upperLimbs(right, part, size), x)
	}
	if min(xBits, yBits) > limbBits {
		top = s.op(x86.VPMADD52LUQ, size, top, s.upperLimbs(left, part, size), s.upperLimbs(right, part, size))
	}
	result := s.opImm(x86.VPSRLQ, size, 64-limbBits, middle)
	if top == s.Zeros() {
		return result
	}
	return s.op(x86.VPADDQ, size, result, s.opImm(x86.VPSLLQ, size, 2*limbBits-64, top))
}

func (s *selector) upperLimbs(v *ir.Value, part int, size uint8) mir.Value {
	if backend.IsConstant(v) {
		return s.Repeated(v.Aux>>limbBits, split.Wide)
	}
	return s.opImm(x86.VPSRLQ, size, limbBits, s.Parts(v)[part])
}
