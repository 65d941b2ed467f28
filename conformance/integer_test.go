package conformance

import (
	"math/big"
	"math/bits"
	"slices"
	"testing"
)

func bigSum(x, y *big.Int) *big.Int        { return new(big.Int).Add(x, y) }
func bigDifference(x, y *big.Int) *big.Int { return new(big.Int).Sub(x, y) }
func bigProduct(x, y *big.Int) *big.Int    { return new(big.Int).Mul(x, y) }
func bigShift(x *big.Int, n int) *big.Int  { return new(big.Int).Rsh(x, uint(n)) }

// Section "Integer Functions": those whose result is a formula on unbounded integers.
func TestIntegerArithmetic(t *testing.T) {
	type args = []*big.Int
	for _, s := range integerTypes {
		unsigned := integerType(s.bits, false)
		for _, f := range []struct {
			name   string
			arity  int
			result scalar
			fit    func(*big.Int) uint64
			exact  func(args) *big.Int
		}{
			{"abs", 1, unsigned, s.wrap, func(a args) *big.Int { return a[0].Abs(a[0]) }},
			{"abs_diff", 2, unsigned, s.wrap, func(a args) *big.Int { return new(big.Int).Abs(bigDifference(a[0], a[1])) }},
			{"add_sat", 2, s, s.saturate, func(a args) *big.Int { return bigSum(a[0], a[1]) }},
			{"sub_sat", 2, s, s.saturate, func(a args) *big.Int { return bigDifference(a[0], a[1]) }},
			{"mad_sat", 3, s, s.saturate, func(a args) *big.Int { return bigSum(bigProduct(a[0], a[1]), a[2]) }},
			{"hadd", 2, s, s.wrap, func(a args) *big.Int { return bigShift(bigSum(a[0], a[1]), 1) }},
			{"rhadd", 2, s, s.wrap, func(a args) *big.Int { return bigShift(bigSum(bigSum(a[0], a[1]), big.NewInt(1)), 1) }},
			{"mul_hi", 2, s, s.wrap, func(a args) *big.Int { return bigShift(bigProduct(a[0], a[1]), s.bits) }},
			{"mad_hi", 3, s, s.wrap, func(a args) *big.Int { return bigSum(bigShift(bigProduct(a[0], a[1]), s.bits), a[2]) }},
			{"min", 2, s, s.wrap, func(a args) *big.Int { return slices.MinFunc(a, (*big.Int).Cmp) }},
			{"max", 2, s, s.wrap, func(a args) *big.Int { return slices.MaxFunc(a, (*big.Int).Cmp) }},
		} {
			elementwise{name: f.name, result: f.result, params: slices.Repeat([]scalar{s}, f.arity), want: func(row []uint64) uint64 {
				var a args
				for _, x := range row {
					a = append(a, s.integer(x))
				}
				return f.fit(f.exact(a))
			}}.check(t)
		}
	}
}

func TestIntegerClamp(t *testing.T) {
	for _, s := range integerTypes {
		compare := func(x, y uint64) int { return s.integer(x).Cmp(s.integer(y)) }
		elementwise{
			name: "clamp", result: s, params: []scalar{s, s, s},
			valid: func(a []uint64) bool { return compare(a[1], a[2]) <= 0 },
			want:  func(a []uint64) uint64 { return slices.SortedFunc(slices.Values(a), compare)[1] },
		}.check(t)
	}
}

func TestIntegerBitOperations(t *testing.T) {
	for _, s := range integerTypes {
		for name, count := range map[string]func(uint64) int{
			"clz":      func(x uint64) int { return s.bits - bits.Len64(x) },
			"ctz":      func(x uint64) int { return min(bits.TrailingZeros64(x), s.bits) },
			"popcount": bits.OnesCount64,
		} {
			elementwise{name: name, result: s, params: []scalar{s}, want: func(a []uint64) uint64 { return uint64(count(a[0])) }}.check(t)
		}
		elementwise{name: "rotate", result: s, params: []scalar{s, s}, want: func(a []uint64) uint64 {
			n := int(a[1] % uint64(s.bits))
			return (a[0]<<n | a[0]>>(s.bits-n)) & s.mask()
		}}.check(t)
		if s.bits < 64 {
			elementwise{
				name: "upsample", result: integerType(2*s.bits, s.signed), params: []scalar{s, integerType(s.bits, false)},
				want: func(a []uint64) uint64 { return a[0]<<s.bits | a[1] },
			}.check(t)
		}
	}
}

func TestInteger24BitMultiplication(t *testing.T) {
	for _, s := range []scalar{clInt, clUint} {
		fits := func(a []uint64) bool { return s.integer(a[0]).BitLen() < 24 && s.integer(a[1]).BitLen() < 24 }
		elementwise{name: "mul24", result: s, params: []scalar{s, s}, valid: fits,
			want: func(a []uint64) uint64 { return a[0] * a[1] & s.mask() }}.check(t)
		elementwise{name: "mad24", result: s, params: []scalar{s, s, s}, valid: fits,
			want: func(a []uint64) uint64 { return (a[0]*a[1] + a[2]) & s.mask() }}.check(t)
	}
}
