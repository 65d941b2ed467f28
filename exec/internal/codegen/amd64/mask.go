package amd64

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// inverseOf returns what x is the complement of, if anything.
func (s *selector) inverseOf(x mir.Value) (mir.Value, bool) {
	if o, ok := s.madeBy(x, x86.KNOTW); ok {
		return o.Args[0], true
	}
	o, ok := s.madeBy(x, x86.VPXOR)
	return o.Args[0], ok && s.IsLiteral(o.Args[1], backend.AllOnes)
}

func (s *selector) not(x mir.Value, size uint8) mir.Value {
	if inverse, ok := s.inverseOf(x); ok {
		return inverse
	}
	if s.isOpmask(x) {
		return s.op(x86.KNOTW, opmaskBytes, x)
	}
	return s.op(x86.VPXOR, size, x, s.ones())
}

// bitwise emits one of two instructions, for vectors or for mask registers.
func (s *selector) bitwise(onVectors, onOpmasks x86.Op, size uint8, x, y mir.Value) mir.Value {
	if s.isOpmask(x) {
		return s.op(onOpmasks, opmaskBytes, x, y)
	}
	return s.op(onVectors, size, x, y)
}

// isMaskedBy reports whether x is already zero wherever mask is.
func (s *selector) isMaskedBy(x, mask mir.Value) bool {
	in := &s.Insts[x]
	zeroes := x86.Op(in.Op) == x86.VPAND || x86.Op(in.Op) == x86.KANDW || x86.Op(in.Op) == x86.VMASKMOVPS
	return zeroes && slices.Contains(in.Args[:], mask)
}

func (s *selector) and(x, y mir.Value, size uint8) mir.Value {
	if s.IsLiteral(y, backend.AllOnes) {
		return x
	}
	if s.isMaskedBy(x, y) {
		return x
	}
	if s.isMaskedBy(y, x) {
		return y
	}
	if picked := s.pickBytes(x, y, size); picked != mir.None {
		return picked
	}
	notX, invertX := s.inverseOf(x)
	notY, invertY := s.inverseOf(y)
	switch {
	case invertX && invertY:
		return s.not(s.bitwise(x86.VPOR, x86.KORW, size, notX, notY), size)
	case invertX:
		return s.bitwise(x86.VPANDN, x86.KANDNW, size, notX, y)
	case invertY:
		return s.bitwise(x86.VPANDN, x86.KANDNW, size, notY, x)
	}
	return s.bitwise(x86.VPAND, x86.KANDW, size, x, y)
}

func (s *selector) or(x, y mir.Value, size uint8) mir.Value {
	_, invertX := s.inverseOf(x)
	if _, invertY := s.inverseOf(y); invertX || invertY {
		return s.not(s.and(s.not(x, size), s.not(y, size), size), size)
	}
	return s.bitwise(x86.VPOR, x86.KORW, size, x, y)
}

func (s *selector) logic(v *ir.Value, shape split.Shape) []mir.Value {
	if parts := s.shuffledBytes(v, shape); parts != nil {
		return parts
	}
	if parts := s.funnelShift(v, shape); parts != nil {
		return parts
	}
	if s.evex {
		if parts := s.ternaryLogic(v, shape); parts != nil {
			return parts
		}
	}
	left, right := backend.ConstantLast(v)
	x, y := s.Shaped(left, shape), s.Shaped(right, shape)
	return s.Each(shape, func(i int, size uint8) mir.Value {
		switch {
		case v.Op == ir.OpAnd:
			return s.and(x[i], y[i], size)
		case v.Op == ir.OpOr:
			return s.or(x[i], y[i], size)
		case s.IsLiteral(y[i], backend.AllOnes):
			return s.not(x[i], size)
		}
		return s.op(x86.VPXOR, size, x[i], y[i])
	})
}

// blend returns mask ? x : y.
func (s *selector) blend(mask, x, y mir.Value, size uint8) mir.Value {
	if inverse, ok := s.inverseOf(mask); ok {
		mask, x, y = inverse, y, x
	}
	switch {
	case s.IsLiteral(y, backend.AllZeros):
		return s.and(mask, x, size)
	case s.IsLiteral(x, backend.AllZeros):
		return s.and(s.not(mask, size), y, size)
	case s.IsLiteral(x, backend.AllOnes):
		return s.op(x86.VPOR, size, mask, y)
	}
	return s.op(x86.VBLENDVPS, size, y, x, s.signsOf(mask))
}

// signsOf returns a register whose words have the signs of those of mask.
func (s *selector) signsOf(mask mir.Value) mir.Value {
	if o, ok := s.madeBy(mask, x86.VPCMPGTD); ok && s.IsLiteral(o.Args[0], backend.AllZeros) {
		return o.Args[1]
	}
	return mask
}

func (s *selector) vectorSelect(v *ir.Value, shape split.Shape) []mir.Value {
	masks, x, y := s.Shaped(v.Args[0], shape), s.Shaped(v.Args[1], shape), s.Shaped(v.Args[2], shape)
	// A counter that steps by one where a mask is on takes the mask itself, which is -1 there.
	if sum := v.Args[1]; sum.Op == ir.OpAdd && sum.Args[0] == v.Args[2] && sum.Args[1].IsInt(1) {
		return s.Each(shape, func(i int, size uint8) mir.Value {
			return s.op(byWidth(v.Type, x86.VPSUBD, x86.VPSUBQ), size, y[i], masks[i])
		})
	}
	return s.Each(shape, func(i int, size uint8) mir.Value { return s.blend(masks[i], x[i], y[i], size) })
}

// maskBits gathers the lanes of a mask into a general register.
func (s *selector) maskBits(mask *ir.Value) mir.Value {
	if !mask.Type.IsVector() {
		return s.Reg(mask)
	}
	shape, result := s.Plan.Shape(mask), mir.None
	for i, part := range s.Parts(mask) {
		bits := s.partBits(part, shape, i)
		if i > 0 {
			bits = s.op(x86.OR, 8, result, s.opImm(x86.SHLI, 8, shape.First(i), bits))
		}
		result = bits
	}
	return result
}

// laneBitsOf returns a bit for each lane of one register of a mask.
func (s *selector) laneBitsOf(mask mir.Value, laneBytes int, size uint8) mir.Value {
	if s.evex {
		return s.op(x86.KMOVWOut, 4, mask)
	}
	return s.op(byLane(laneBytes, x86.VMOVMSKPS, x86.VMOVMSKPD), size, mask)
}

func (s *selector) partBits(mask mir.Value, shape split.Shape, part int) mir.Value {
	size := backend.VectorSize(shape.Bytes(part))
	bits, lanes := s.laneBitsOf(mask, shape.LaneBytes, size), int(size)/shape.LaneBytes
	if s.evex {
		lanes = 8 * opmaskBytes
	}
	if shape.Len(part) < lanes {
		return s.opImm(x86.ANDI, 4, 1<<shape.Len(part)-1, bits)
	}
	return bits
}

// testMask sets the flags, and returns what holds if any lane is on, or if all are.
func (s *selector) testMask(mask *ir.Value, all bool) x86.Cond {
	if !mask.Type.IsVector() {
		return s.condition(mask)
	}
	shape, parts := s.Plan.Shape(mask), slices.Clone(s.Parts(mask))
	size, last := backend.VectorSize(shape.Bytes(0)), len(parts)-1
	lanes := max(int(size)/shape.LaneBytes, wideLanes) // that an instruction on mask registers tests
	switch {
	case s.evex && shape.Len(last) < lanes:
		parts[last] = s.padOpmask(parts[last], shape.Len(last), all)
	case shape.Bytes(last) < int(size):
		words := s.WordsOf(parts[last:], 0, shape.Bytes(last)/wordBytes)
		for len(words) < int(size)/wordBytes {
			words = append(words, words[0])
		}
		parts[last] = s.Permute(words)
	}
	for step := 1; step < len(parts); step *= 2 {
		for i := 0; i+step < len(parts); i += 2 * step {
			s.SetLane(shape.First(i + step))
			if all {
				parts[i] = s.and(parts[i], parts[i+step], size)
			} else {
				parts[i] = s.or(parts[i], parts[i+step], size)
			}
		}
	}
	test := func(mask mir.Value, all bool) x86.Cond {
		if s.evex {
			return s.testOpmask(mask, all, lanes)
		}
		return s.testRegister(mask, all, size)
	}
	if inverse, ok := s.inverseOf(parts[0]); ok {
		return test(inverse, !all).Not()
	}
	return test(parts[0], all)
}

func (s *selector) testRegister(mask mir.Value, all bool, size uint8) x86.Cond {
	bits := s.op(x86.VMOVMSKPS, size, mask)
	if all {
		s.opImm(x86.CMPI, 4, 1<<(size/wordBytes)-1, bits)
		return x86.Equal
	}
	s.op(x86.TEST, 4, bits, bits)
	return x86.NotEqual
}
