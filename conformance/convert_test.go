package conformance

import (
	"math"
	"math/big"
	"testing"
)

var roundingSuffixes = map[string]big.RoundingMode{
	"_rte": big.ToNearestEven, "_rtz": big.ToZero, "_rtp": big.ToPositiveInf, "_rtn": big.ToNegativeInf,
}

// conversionInputs returns values at and around the limits of every type, ties, and random values.
func conversionInputs(from scalar) [][]uint64 {
	rows := argumentRows([]scalar{from})
	around := func(bits uint64) {
		for step := -2; step <= 2; step++ {
			rows = append(rows, []uint64{(bits + uint64(step)) & from.mask()})
		}
	}
	landmarks := []float64{0.5, 1.5, 2.5, 127.5, 255.5, 2049, 32767.5, 65504, 65520, 65535.5, 0x1.000001p24, 0x1.000001p60}
	for _, exponent := range []int{-150, -149, -126, -25, -24, -14, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64, 128} {
		landmarks = append(landmarks, math.Ldexp(1, exponent))
	}
	for _, x := range landmarks {
		for _, x := range []float64{x, -x} {
			if from.isReal() {
				around(from.nearest(x))
			} else {
				around(from.wrap(roundToInteger(big.NewFloat(x), big.ToZero)))
			}
		}
	}
	return rows
}

// convertExactly returns the saturated conversion, and whether the value was in range.
func convertExactly(to, from scalar, bits uint64, mode big.RoundingMode) (result uint64, inRange bool) {
	var exact *big.Float
	switch {
	case !from.isReal():
		exact = new(big.Float).SetInt(from.integer(bits))
	case !math.IsNaN(from.real(bits)):
		exact = big.NewFloat(from.real(bits))
	case to.isReal():
		return to.nearest(math.NaN()), true
	default:
		return 0, false
	}
	if to.isReal() {
		return to.round(exact, mode), true
	}
	if exact.IsInf() {
		exact = big.NewFloat(math.Copysign(math.MaxFloat64, from.real(bits)))
	}
	whole := roundToInteger(exact, mode)
	result = to.saturate(whole)
	return result, to.integer(result).Cmp(whole) == 0
}

// Section "Explicit Conversions".
func TestConversions(t *testing.T) {
	for _, from := range numberTypes {
		t.Run(from.name, func(t *testing.T) {
			t.Parallel()
			inputs := conversionInputs(from)
			for _, to := range numberTypes {
				if !from.isReal() && !to.isReal() {
					checkIntegerConversions(t, to, from, inputs)
					continue
				}
				checkRoundedConversions(t, to, from, inputs, "", defaultRounding(to))
				for suffix, mode := range roundingSuffixes {
					checkRoundedConversions(t, to, from, inputs, suffix, mode)
				}
			}
		})
	}
}

func defaultRounding(to scalar) big.RoundingMode {
	if to.isReal() {
		return big.ToNearestEven
	}
	return big.ToZero
}

func checkIntegerConversions(t *testing.T, to, from scalar, inputs [][]uint64) {
	for suffix, fit := range map[string]func(*big.Int) uint64{"": to.wrap, "_sat": to.saturate} {
		elementwise{
			name: "convert_" + to.name + "%s" + suffix, result: to, params: []scalar{from}, inputs: inputs,
			want: func(a []uint64) uint64 { return fit(from.integer(a[0])) },
		}.check(t)
	}
}

func checkRoundedConversions(t *testing.T, to, from scalar, inputs [][]uint64, suffix string, mode big.RoundingMode) {
	conversion := elementwise{result: to, params: []scalar{from}, inputs: inputs, want: func(a []uint64) uint64 {
		result, _ := convertExactly(to, from, a[0], mode)
		return result
	}}
	if !to.isReal() {
		conversion.name = "convert_" + to.name + "%s_sat" + suffix
		conversion.check(t)
	}
	conversion.name = "convert_" + to.name + "%s" + suffix
	conversion.valid = func(a []uint64) bool {
		_, inRange := convertExactly(to, from, a[0], mode)
		return inRange
	}
	conversion.check(t)
}
