package opt

import (
	"math/bits"
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Division. One by a constant becomes a multiplication by its reciprocal (Granlund and Montgomery 1994), one by a variable
// power of two becomes a shift or a mask, and a remainder is taken from a quotient that is needed anyway. The pass runs
// late, since a division tells more about its result than its expansion does.
//
//	%q = udiv i32 %x, 3     =>     %h = umulhi i32 %x, 0xaaaaaaab
//	                               %q = lshr i32 %h, 1

// division names the quotient of a division or of a remainder.
type division struct {
	op   ir.Op
	x, y *ir.Value
}

func divisionOf(v *ir.Value) division {
	return division{pick(v.Op == ir.OpSDiv || v.Op == ir.OpSRem, ir.OpSDiv, ir.OpUDiv), v.Args[0].Resolved(), v.Args[1].Resolved()}
}

func expandDivisions(f *function) bool {
	var blocks []*ir.Block
	quotients, byOneBit := map[division]bool{}, map[*ir.Value]bool{}
	for v := range f.Values {
		if !v.Op.In(ir.ClassDivision) {
			continue
		}
		if d := divisionOf(v); d.op == v.Op {
			quotients[d] = true
		}
		blocks, byOneBit[v] = append(blocks, v.Block), analysis.HasOneBit(v.Args[1])
	}
	if blocks == nil {
		return false
	}
	s := f.startFolding(nil)
	for _, b := range slices.Compact(blocks) {
		s.rewriteBlock(b, func(v *ir.Value) *ir.Value {
			if !v.Op.In(ir.ClassDivision) {
				return nil
			}
			switch d := divisionOf(v); {
			case d.y.IsConst() && d.y.Aux > 1:
				return s.divide(v.Op, d.x, d.y)
			case byOneBit[v] && (d.op == ir.OpUDiv || s.ranges.Of(d.x).NonNegative()):
				divisor := s.BinaryInt(ir.OpUMax, d.y, 1)
				if d.op == v.Op {
					return s.Binary(ir.OpLShr, d.x, s.Emit(ir.OpCtz, v.Type, divisor))
				}
				return s.Binary(ir.OpAnd, d.x, s.BinaryInt(ir.OpAdd, divisor, -1))
			case d.op != v.Op && quotients[d]:
				divisor := s.BinaryInt(ir.OpUMax, d.y, 1) // as the division takes it
				return s.Binary(ir.OpSub, d.x, s.Binary(ir.OpMul, s.Binary(d.op, d.x, d.y), divisor))
			}
			return nil
		})
	}
	f.sweep()
	return true
}

func (s *folder) divide(op ir.Op, x, divisor *ir.Value) *ir.Value {
	var quotient *ir.Value
	switch {
	case op == ir.OpUDiv || op == ir.OpURem:
		quotient = s.divideUnsigned(x, divisor.Aux)
	case divisor.Int() < 0:
		quotient = s.Negate(s.divideSigned(x, magnitude(divisor.Int())))
	default:
		quotient = s.divideSigned(x, divisor.Aux)
	}
	if op == ir.OpUDiv || op == ir.OpSDiv {
		return quotient
	}
	return s.Binary(ir.OpSub, x, s.Binary(ir.OpMul, quotient, divisor))
}

// reciprocal returns 2^power / d rounded up, modulo 2^64, and by how much d times that exceeds 2^power.
func reciprocal(power int, d uint64) (multiplier, excess uint64) {
	high, low := uint64(0), uint64(1)<<power
	if power >= 64 {
		high = 1 << (power - 64)
	}
	quotient, remainder := bits.Div64(high%d, low, d)
	if remainder == 0 {
		return quotient, 0
	}
	return quotient + 1, d - remainder
}

// divideUnsigned rests on this: for x below 2^n, x*multiplier >> power is x/d if the excess is at most 2^(power-n).
func (s *folder) divideUnsigned(x *ir.Value, d uint64) *ir.Value {
	t := x.Type
	width, used, digits := t.Bits(), bits.Len64(s.ranges.Of(x).Ones()), bits.Len64(d-1)
	switch {
	case isPowerOfTwo(d):
		return s.BinaryInt(ir.OpLShr, x, log2(d))
	case d > t.SignBit():
		return s.Emit(ir.OpZExt, t, s.Binary(ir.OpULe, s.Const(t, d), x))
	}
	for power := used; power < width; power++ {
		if multiplier, excess := reciprocal(power, d); excess <= 1<<(power-used) && used+bits.Len64(multiplier) <= width {
			return s.BinaryInt(ir.OpLShr, s.BinaryInt(ir.OpMul, x, int64(multiplier)), int64(power))
		}
	}
	for power := width; power < width+digits; power++ {
		if multiplier, excess := reciprocal(power, d); power-used >= 64 || excess <= 1<<(power-used) {
			return s.BinaryInt(ir.OpLShr, s.BinaryInt(ir.OpUMulHi, x, int64(multiplier)), int64(power-width))
		}
	}
	// The multiplier needs one bit more than the type has: add that part without overflowing.
	multiplier, _ := reciprocal(width+digits, d)
	high := s.BinaryInt(ir.OpUMulHi, x, int64(multiplier))
	mean := s.Binary(ir.OpAdd, s.BinaryInt(ir.OpLShr, s.Binary(ir.OpSub, x, high), 1), high)
	return s.BinaryInt(ir.OpLShr, mean, int64(digits-1))
}

func (s *folder) divideSigned(x *ir.Value, d uint64) *ir.Value {
	t := x.Type
	width := t.Bits()
	if d == 1 {
		return x
	}
	sign := s.BinaryInt(ir.OpAShr, x, int64(width-1))
	if isPowerOfTwo(d) {
		return s.BinaryInt(ir.OpAShr, s.Binary(ir.OpAdd, x, s.BinaryInt(ir.OpLShr, sign, int64(width)-log2(d))), log2(d))
	}
	for power := width; ; power++ {
		if multiplier, excess := reciprocal(power, d); excess <= 1<<(power-width+1) {
			high := s.BinaryInt(ir.OpSMulHi, x, int64(multiplier))
			if multiplier >= t.SignBit() {
				high = s.Binary(ir.OpAdd, high, x)
			}
			return s.Binary(ir.OpSub, s.BinaryInt(ir.OpAShr, high, int64(power-width)), sign)
		}
	}
}
