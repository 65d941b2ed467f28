package main

import (
	"math"
	"math/big"

	bm "github.com/weftcl/weft/internal/bigmath"
)

// constant is wanted in twice a format's precision, as a high and a low part.
type constant struct {
	name  string
	value number
	mode  big.RoundingMode // ToZero where the parts must agree in sign, as when they multiply an infinity
}

func constants() []constant {
	return []constant{
		{"pi", bm.Pi(), big.ToNearestEven},
		{"ln2", bm.Ln2(), big.ToZero},
		{"log2e", bm.Ln2().Inverse(), big.ToNearestEven},
		{"log10_2", bm.Ln2().Div(ln10()), big.ToZero},
		{"cubic", log2Cubic(), big.ToNearestEven},
	}
}

// period is a number whose multiples are taken from an argument, in as many parts as cancellation calls for.
type period struct {
	name  string
	value number
	parts int
}

func periods() []period {
	return []period{
		{"ln2", bm.Ln2(), 2},
		{"log10_2", bm.Ln2().Div(ln10()), 2},
		{"half_pi", bm.Pi().Scale(-1), 3},
	}
}

func ln10() number { return bm.Log(bm.Of(10)) }

// log2Cubic is the coefficient of s^3 in log2((1+s) / (1-s)).
func log2Cubic() number { return bm.Of(1.5).Mul(bm.Ln2()).Inverse() }

// polynomial is an approximation that the library needs. Pairs are for float and for double.
type polynomial struct {
	name, about string
	from        float64
	to          [2]float64
	terms       [2]int    // 0 where the format has no use for it
	given       []float64 // the lowest coefficients, where they must be exact
	// target returns the value to approximate, and the relative error that a unit of error causes in the built-in.
	target func(x number, f format) (value, weight number)
}

func both(x float64) [2]float64 { return [2]float64{x, x} }

// relative is the target of a polynomial that is a factor of the result.
func relative(function func(number) number) func(number, format) (number, number) {
	return func(x number, _ format) (number, number) {
		value := function(x)
		return value, value.Inverse()
	}
}

// oddTail is the target for an odd function that is computed as r + r^3 * p(r^2).
func oddTail(function func(number) number) func(number, format) (number, number) {
	return func(z number, _ format) (number, number) {
		ratio := overRoot(function)(z)
		return ratio.Plus(-1).Div(z), z.Div(ratio)
	}
}

// quadraticTail is the target for a function that is computed as x + x^2 * p(x).
func quadraticTail(function func(number) number) func(number, format) (number, number) {
	return func(x number, _ format) (number, number) {
		value := function(x)
		return value.Sub(x).Div(x.Square()), x.Square().Div(value)
	}
}

// overRoot turns an odd function of r into function(r) / r, a function of r^2.
func overRoot(function func(number) number) func(number) number {
	return func(z number) number { return function(z.Sqrt()).Div(z.Sqrt()) }
}

func exp2(x number) number       { return bm.Exp(x.Mul(bm.Ln2())) }
func twiceAtanh(s number) number { return bm.Log1p(s).Sub(bm.Log1p(s.Neg())) }
func cosOfRoot(z number) number  { return bm.Cos(z.Sqrt()) }

// The ends of reduced arguments, with room for the rounding of the multiple that was taken away.
const (
	halfLn2      = 0.3466
	halfLog10Of2 = 0.15053
	quarterPi    = 0.7971
	halfPi       = 1.5750
	// (m-1) / (m+1) at m = sqrt(2), squared.
	atanhSquare = 0.02944
)

// erfcCentre must be the one of the built-in erfc.
const erfcCentre = 3

func polynomials() []polynomial {
	one := []float64{1}
	return []polynomial{
		{"exp", "e^x", -halfLn2, both(halfLn2), [2]int{6, 12}, one, relative(bm.Exp)},
		// These two have a term more than the bounds need, so that powers of integers tend to be exact.
		{"exp2", "2^x", -0.5, both(0.5), [2]int{7, 12}, one, relative(exp2)},
		{"exp10", "10^x", -halfLog10Of2, both(halfLog10Of2), [2]int{7, 12}, one,
			relative(func(x number) number { return bm.Exp(x.Mul(ln10())) })},
		{"native_exp2", "2^x", -0.5, both(0.5), [2]int{6, 0}, one, relative(exp2)},
		{"expm1", "(e^x - 1 - x) / x^2", -halfLn2, both(halfLn2), [2]int{5, 10}, nil, quadraticTail(bm.Expm1)},
		{"sinh", "(sinh(r) - r) / r^3 for x = r^2", 0, both(4), [2]int{4, 8}, nil, oddTail(bm.Sinh)},

		{"log1p", "(log(1+x) - x) / x^2", math.Sqrt2/2 - 1, both(math.Sqrt2 - 1), [2]int{8, 0}, nil, quadraticTail(bm.Log1p)},
		{"atanh", "(2 atanh(s) - 2s) / s^3 for x = s^2", 0, both(atanhSquare), [2]int{0, 7}, nil,
			func(z number, _ format) (number, number) {
				ratio := overRoot(twiceAtanh)(z)
				return ratio.Plus(-2).Div(z), z.Div(ratio)
			}},
		{"log2_low", "(2 atanh(s) - 2s) / (s^3 ln 2) - cubic_high for x = s^2", 0, both(atanhSquare), [2]int{3, 8}, nil,
			func(z number, f format) (number, number) {
				ratio := overRoot(twiceAtanh)(z)
				high := log2Cubic().Round(f.bits, big.ToNearestEven)
				return ratio.Plus(-2).Div(z).Div(bm.Ln2()).Sub(high), z.Mul(bm.Ln2()).Div(ratio)
			}},

		{"sin", "sin(r) / r for x = r^2", 0, both(quarterPi * quarterPi), [2]int{4, 7}, one, relative(overRoot(bm.Sin))},
		// The tangent adds up the errors of both, and needs the eighth term for a safe margin.
		{"cos", "cos(r) for x = r^2", 0, both(quarterPi * quarterPi), [2]int{4, 8}, one, relative(cosOfRoot)},
		{"native_sin", "sin(r) / r for x = r^2", 0, both(halfPi * halfPi), [2]int{5, 0}, one, relative(overRoot(bm.Sin))},
		{"native_cos", "cos(r), relative to 1, for x = r^2", 0, both(halfPi * halfPi), [2]int{5, 0}, one,
			func(z number, _ format) (number, number) { return cosOfRoot(z), bm.Of(1) }},
		{"asin", "(asin(r) - r) / r^3 for x = r^2", 0, both(0.25), [2]int{5, 12}, nil, oddTail(bm.Asin)},
		{"atan", "(atan(r) - r) / r^3 for x = r^2", 0, both(1), [2]int{8, 19}, nil, oddTail(bm.Atan)},

		{"inverse_cbrt", "x^(-1/3)", math.Sqrt2 / 2, both(math.Sqrt2), [2]int{5, 7}, nil,
			relative(func(x number) number { return bm.Pow(x, bm.Of(-3).Inverse()) })},
		{"erf", "log(erfc(x)) / x", 0, [2]float64{4, 6}, [2]int{8, 21}, nil,
			func(x number, _ format) (number, number) {
				return bm.Log(bm.Erfc(x)).Div(x), x.Mul(bm.Erfc(x)).Div(bm.Erf(x))
			}},
		{"erfc", "erfc(a) e^(a^2) (a+3) for x = (a-3) / (a+3)", -1, [2]float64{0.55, 0.81}, [2]int{9, 22}, nil,
			relative(func(x number) number {
				a := x.Plus(1).Div(x.Neg().Plus(1)).Mul(bm.Of(erfcCentre))
				return bm.Erfc(a).Mul(bm.Exp(a.Square())).Mul(a.Plus(erfcCentre))
			})},
		{"factorial", "(1/a! - 1) / (a (1-a)) for x = a - 1", -1, both(1), [2]int{9, 18}, nil,
			relative(func(x number) number {
				return bm.Gamma(x.Plus(2)).Inverse().Plus(-1).Div(x.Plus(1).Mul(x.Neg()))
			})},
		{"stirling", "a! (e/a)^a / sqrt(a) for x = 1/a", 0, both(0.5), [2]int{6, 15}, nil,
			relative(func(x number) number {
				a := x.Inverse()
				return bm.Exp(bm.LogGamma(a).Add(a).Sub(bm.Log(a).Mul(a.Plus(-0.5))))
			})},
	}
}
