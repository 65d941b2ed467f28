package conformance

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
)

// scalar is a built-in scalar type. Tests hold its values as bits, zero-extended to a uint64.
type scalar struct {
	name     string
	bits     int
	signed   bool
	mantissa int // zero for integers
}

var (
	clChar, clUchar   = scalar{"char", 8, true, 0}, scalar{"uchar", 8, false, 0}
	clShort, clUshort = scalar{"short", 16, true, 0}, scalar{"ushort", 16, false, 0}
	clInt, clUint     = scalar{"int", 32, true, 0}, scalar{"uint", 32, false, 0}
	clLong, clUlong   = scalar{"long", 64, true, 0}, scalar{"ulong", 64, false, 0}
	clHalf            = scalar{"half", 16, true, 10}
	clFloat           = scalar{"float", 32, true, 23}
	clDouble          = scalar{"double", 64, true, 52}

	integerTypes = []scalar{clChar, clUchar, clShort, clUshort, clInt, clUint, clLong, clUlong}
	realTypes    = []scalar{clHalf, clFloat, clDouble}
	numberTypes  = slices.Concat(integerTypes, realTypes)
)

func integerType(bits int, signed bool) scalar {
	return integerTypes[slices.IndexFunc(integerTypes, func(s scalar) bool { return s.bits == bits && s.signed == signed })]
}

func (s scalar) isReal() bool    { return s.mantissa > 0 }
func (s scalar) mask() uint64    { return ^uint64(0) >> (64 - s.bits) }
func (s scalar) signBit() uint64 { return 1 << (s.bits - 1) }

// vector spells the type with a width, of which 1 is the scalar.
func (s scalar) vector(width int) string { return s.name + widthSuffix(width) }

func widthSuffix(width int) string {
	if width == 1 {
		return ""
	}
	return fmt.Sprint(width)
}

func (s scalar) integer(bits uint64) *big.Int {
	if s.signed {
		return big.NewInt(int64(bits<<(64-s.bits)) >> (64 - s.bits))
	}
	return new(big.Int).SetUint64(bits)
}

func (s scalar) wrap(n *big.Int) uint64 {
	return new(big.Int).And(n, new(big.Int).SetUint64(s.mask())).Uint64()
}

func (s scalar) saturate(n *big.Int) uint64 {
	least, most := uint64(0), s.mask()
	if s.signed {
		least, most = s.signBit(), s.signBit()-1
	}
	switch {
	case n.Cmp(s.integer(least)) < 0:
		return least
	case n.Cmp(s.integer(most)) > 0:
		return most
	}
	return s.wrap(n)
}

func (s scalar) bias() int        { return 1<<(s.bits-s.mantissa-2) - 1 }
func (s scalar) infinity() uint64 { return uint64(2*s.bias()+1) << s.mantissa }

func (s scalar) real(bits uint64) float64 {
	magnitude := bits &^ s.signBit()
	exponent, fraction := int(magnitude>>s.mantissa), magnitude&(1<<s.mantissa-1)
	var x float64
	switch {
	case magnitude > s.infinity():
		return math.NaN()
	case magnitude == s.infinity():
		x = math.Inf(1)
	case exponent == 0:
		x = math.Ldexp(float64(fraction), 1-s.bias()-s.mantissa)
	default:
		x = math.Ldexp(float64(fraction|1<<s.mantissa), exponent-s.bias()-s.mantissa)
	}
	if bits != magnitude {
		return -x
	}
	return x
}

// roundToInteger rounds a finite x.
func roundToInteger(x *big.Float, mode big.RoundingMode) *big.Int {
	n, accuracy := x.Int(nil)
	away := false
	switch mode {
	case big.ToPositiveInf:
		away = accuracy == big.Below
	case big.ToNegativeInf:
		away = accuracy == big.Above
	case big.ToNearestEven:
		fraction := new(big.Float).Sub(x, new(big.Float).SetInt(n))
		tie := fraction.Abs(fraction).Cmp(big.NewFloat(0.5))
		away = tie > 0 || tie == 0 && n.Bit(0) == 1
	}
	if away {
		n.Add(n, big.NewInt(int64(x.Sign())))
	}
	return n
}

// round returns the bits of x in a floating-point type.
func (s scalar) round(x *big.Float, mode big.RoundingMode) uint64 {
	var sign uint64
	if x.Signbit() {
		sign = s.signBit()
	}
	switch exponent := max(x.MantExp(nil)-1, 1-s.bias()); {
	case x.Sign() == 0:
		return sign
	case x.IsInf():
		return sign | s.infinity()
	case exponent <= s.bias():
		units := roundToInteger(new(big.Float).SetMantExp(x, s.mantissa-exponent), mode)
		return sign | (uint64(exponent+s.bias()-1)<<s.mantissa + units.Abs(units).Uint64())
	case mode == big.ToNearestEven, mode == big.ToPositiveInf && sign == 0, mode == big.ToNegativeInf && sign != 0:
		return sign | s.infinity()
	}
	return sign | (s.infinity() - 1)
}

func (s scalar) nearest(x float64) uint64 {
	if math.IsNaN(x) {
		return s.infinity() | 1<<(s.mantissa-1)
	}
	return s.round(big.NewFloat(x), big.ToNearestEven)
}

// within reports whether two values are at most ulps apart. Only a NaN is near a NaN, and the zeros differ.
func (s scalar) within(ulps, a, b uint64) bool {
	if s.isReal() && (math.IsNaN(s.real(a)) || math.IsNaN(s.real(b))) {
		return math.IsNaN(s.real(a)) && math.IsNaN(s.real(b))
	}
	return max(a, b)-min(a, b) <= ulps
}

func (s scalar) format(bits uint64) string {
	if s.isReal() {
		return fmt.Sprintf("%v (%#x)", s.real(bits), bits)
	}
	return s.integer(bits).String()
}

// edges returns the few values that every combination of arguments should cover.
func (s scalar) edges() []uint64 {
	if !s.isReal() {
		return []uint64{0, 1, 2, s.signBit() - 1, s.signBit(), s.signBit() + 1, s.mask() - 1, s.mask()}
	}
	return []uint64{
		0, s.signBit(), 1, s.nearest(1), s.nearest(-2.5), s.infinity() - 1,
		s.infinity(), s.signBit() | s.infinity(), s.nearest(math.NaN()),
	}
}

// random returns a value whose magnitude is spread over the type's range.
func (s scalar) random(r *rand.Rand) uint64 {
	if s.isReal() {
		if r.IntN(2) == 0 {
			return s.nearest(r.NormFloat64() * 100)
		}
		return r.Uint64() & s.mask()
	}
	magnitude := r.Uint64() & s.mask() >> r.IntN(s.bits)
	return (magnitude ^ -r.Uint64N(2)) & s.mask()
}

func (s scalar) pack(values []uint64) []byte {
	var bytes []byte
	for _, v := range values {
		for shift := 0; shift < s.bits; shift += 8 {
			bytes = append(bytes, byte(v>>shift))
		}
	}
	return bytes
}

func (s scalar) unpack(bytes []byte) []uint64 {
	values := make([]uint64, len(bytes)*8/s.bits)
	for i, b := range bytes {
		values[i*8/s.bits] |= uint64(b) << (i * 8 % s.bits)
	}
	return values
}

// sequence returns n values that are all different, as far as the type allows.
func (s scalar) sequence(n int) []uint64 {
	values := make([]uint64, n)
	for i := range values {
		if values[i] = uint64(i+1) & s.mask(); s.isReal() {
			values[i] = s.nearest(float64(i + 1))
		}
	}
	return values
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }
