package bigmath

import (
	"math"
	"math/big"
	"sync"
)

// widePrecision leaves Precision bits after the largest float64 is divided by pi.
const widePrecision = 1024 + 2*Precision

// widePi iterates the arithmetic-geometric mean of Gauss and Legendre, which doubles the digits each time.
var widePi = sync.OnceValue(func() *big.Float {
	wide := func(x float64) *big.Float { return new(big.Float).SetPrec(widePrecision).SetFloat64(x) }
	a, b, t := wide(1), wide(0).Sqrt(wide(0.5)), wide(0.25)
	for step := range 12 {
		mean := wide(0).Add(a, b)
		mean.SetMantExp(mean, -1)
		b.Sqrt(b.Mul(a, b))
		gap := a.Sub(a, mean)
		t.Sub(t, gap.SetMantExp(gap.Mul(gap, gap), step))
		a = mean
	}
	return a.Quo(a.Mul(a, a), t)
})

var ln2 = sync.OnceValue(func() Real { return atanhSeries(Of(3).Inverse()).Scale(1) })

// Pi returns pi.
func Pi() Real { return Real{newFloat().Set(widePi())} }

// Ln2 returns the natural logarithm of 2.
func Ln2() Real { return ln2() }

// TwoOverPi returns 2/pi * 2^bits without its fraction, for up to 1400 bits.
func TwoOverPi(bits int) *big.Int {
	power := new(big.Float).SetMantExp(big.NewFloat(2), bits)
	digits, _ := new(big.Float).Quo(power, widePi()).Int(nil)
	return digits
}

// Exp returns e^x, for |x| below 2^30.
func Exp(x Real) Real {
	k := math.Round(x.Float64() / math.Ln2)
	return Expm1(x.Sub(Ln2().Mul(Of(k)))).Plus(1).Scale(int(k))
}

// Expm1 returns e^x - 1, for |x| below 2^30.
func Expm1(x Real) Real {
	if x.Exponent() > 0 {
		return Exp(x).Plus(-1)
	}
	return series(x, func(n int, term Real) Real { return term.Mul(x).Div(ofInt(n + 1)) })
}

// Log returns the natural logarithm of a positive x.
func Log(x Real) Real {
	k := x.Mul(Of(math.Sqrt2)).Exponent() - 1
	return Log1p(x.Scale(-k).Plus(-1)).Add(Ln2().Mul(ofInt(k)))
}

// Log1p returns the natural logarithm of 1 + x.
func Log1p(x Real) Real {
	if Of(0.5).Less(x.Abs()) {
		return Log(x.Plus(1))
	}
	return atanhSeries(x.Div(x.Plus(2))).Scale(1)
}

// Pow returns x^y for a positive x.
func Pow(x, y Real) Real { return Exp(Log(x).Mul(y)) }

// Sinh returns the hyperbolic sine of x.
func Sinh(x Real) Real { return Expm1(x).Sub(Expm1(x.Neg())).Scale(-1) }

// oddSeries returns x + x*z/3 + x*z^2/5 + ...
func oddSeries(x, z Real) Real {
	power := x
	return series(x, func(n int, _ Real) Real {
		power = power.Mul(z)
		return power.Div(ofInt(2*n + 1))
	})
}

func atanhSeries(x Real) Real { return oddSeries(x, x.Square()) }

// Atan returns the arc tangent of x.
func Atan(x Real) Real {
	const halvings = 3 // of the angle, so that the series converges quickly
	for range halvings {
		x = x.Div(x.Square().Plus(1).Sqrt().Plus(1))
	}
	return oddSeries(x, x.Square().Neg()).Scale(halvings)
}

// Asin returns the arc sine of x.
func Asin(x Real) Real {
	return Atan(x.Div(x.Square().Neg().Plus(1).Sqrt().Plus(1))).Scale(1)
}

// Sin returns the sine of x.
func Sin(x Real) Real { return sinOfHalfTurns(new(big.Float).Quo(x.f, widePi()), 0) }

// Cos returns the cosine of x.
func Cos(x Real) Real { return sinOfHalfTurns(new(big.Float).Quo(x.f, widePi()), 0.5) }

// SinPi returns sin(pi * x).
func SinPi(x Real) Real { return sinOfHalfTurns(x.f, 0) }

// CosPi returns cos(pi * x).
func CosPi(x Real) Real { return sinOfHalfTurns(x.f, 0.5) }

// sinOfHalfTurns returns sin(pi * (x + phase)).
func sinOfHalfTurns(x *big.Float, phase float64) Real {
	turns := new(big.Float).SetPrec(widePrecision).Add(x, big.NewFloat(phase))
	whole, _ := turns.Int(nil)
	angle := Real{newFloat().Sub(turns, new(big.Float).SetInt(whole))}.Mul(Pi())
	if whole.Bit(0) == 1 {
		angle = angle.Neg()
	}
	z := angle.Square().Neg()
	return series(angle, func(n int, term Real) Real { return term.Mul(z).Div(ofInt(2 * n * (2*n + 1))) })
}
