package arm64

import (
	"encoding/binary"

	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// inverseOf returns what x is the complement of, if anything.
func (s *selector) inverseOf(x mir.Value) (mir.Value, bool) {
	o, ok := s.madeBy(x, a64.VNOT, 1)
	return o.Args[0], ok
}

func (s *selector) not(x mir.Value) mir.Value {
	if inverse, ok := s.inverseOf(x); ok {
		return inverse
	}
	return s.op(a64.VNOT, 1, x)
}

func (s *selector) and(x, y mir.Value) mir.Value {
	for _, pair := range [...][2]mir.Value{{x, y}, {y, x}} {
		if s.IsLiteral(pair[1], backend.AllOnes) {
			return pair[0]
		}
		if inverse, ok := s.inverseOf(pair[1]); ok {
			return s.op(a64.VBIC, 1, pair[0], inverse)
		}
	}
	return s.op(a64.VAND, 1, x, y)
}

func (s *selector) or(x, y mir.Value) mir.Value { return s.op(a64.VORR, 1, x, y) }

func (s *selector) logic(v *ir.Value, shape split.Shape) []mir.Value {
	left, right := backend.ConstantLast(v)
	x, y := s.Shaped(left, shape), s.Shaped(right, shape)
	return s.each(shape, func(i int) mir.Value {
		switch {
		case v.Op == ir.OpAnd:
			return s.and(x[i], y[i])
		case v.Op == ir.OpOr:
			return s.or(x[i], y[i])
		case s.IsLiteral(y[i], backend.AllOnes):
			return s.not(x[i])
		}
		return s.op(a64.VEOR, 1, x[i], y[i])
	})
}

// blend returns mask ? x : y.
func (s *selector) blend(mask, x, y mir.Value) mir.Value {
	if inverse, ok := s.inverseOf(mask); ok {
		mask, x, y = inverse, y, x
	}
	switch {
	case s.IsLiteral(y, backend.AllZeros):
		return s.and(x, mask)
	case s.IsLiteral(x, backend.AllZeros):
		return s.op(a64.VBIC, 1, y, mask)
	}
	return s.op(opBlend, 1, mask, x, y)
}

// fold combines some registers, which it overwrites, in a balanced tree.
func fold(parts []mir.Value, combine func(x, y mir.Value) mir.Value) mir.Value {
	for step := 1; step < len(parts); step *= 2 {
		for i := 0; i+step < len(parts); i += 2 * step {
			parts[i] = combine(parts[i], parts[i+step])
		}
	}
	return parts[0]
}

// maskBits gives each lane of a mask the value of its bit, and adds up the lanes, 32 at a time.
func (s *selector) maskBits(mask *ir.Value) mir.Value {
	const perSum = 8 * split.Narrow
	if !mask.Type.IsVector() {
		return s.Reg(mask)
	}
	shape := s.Plan.ShapeOf(mask.Type)
	parts := s.Shaped(mask, shape)
	weighted := s.each(shape, func(i int) mir.Value {
		var weights mir.Literal
		for lane := range shape.Len(i) {
			binary.LittleEndian.PutUint32(weights[lane*split.Narrow:], 1<<((shape.First(i)+lane)%perSum))
		}
		return s.and(parts[i], s.Literal(weights))
	})
	sum := func(parts []mir.Value) mir.Value {
		return s.op(a64.UMOV, split.Narrow, s.op(a64.ADDV, split.Narrow, fold(parts, s.or)))
	}
	if low := perSum / shape.PerPart; len(weighted) > low {
		return s.opImm(a64.ORR, 8, perSum, sum(weighted[:low]), sum(weighted[low:]))
	}
	return sum(weighted)
}

// testMask sets the flags, and returns what holds if any lane is on, or if all are.
func (s *selector) testMask(mask *ir.Value, all bool) a64.Cond {
	if !mask.Type.IsVector() {
		return s.condition(mask)
	}
	shape, own := s.Plan.Shape(mask), s.Parts(mask)
	parts := s.each(shape, func(i int) mir.Value {
		var filled recipe // the lanes beyond the end repeat the others
		for k := range filled {
			filled[k] = word(own[i], k%(shape.Bytes(i)/backend.WordBytes))
		}
		return s.Permute(filled[:])
	})
	across, combine := a64.UMAXV, s.or
	if all {
		across, combine = a64.UMINV, s.and
	}
	s.op(a64.CMPI, 4, s.op(a64.UMOV, split.Narrow, s.op(across, split.Narrow, fold(parts, combine))))
	return a64.NotEqual
}
