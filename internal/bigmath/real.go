// Package bigmath evaluates elementary and special functions far beyond double precision, by series that
// are slow and plainly right. The math library's coefficients derive from it, and its tests refer to it.
package bigmath

import "math/big"

// Precision is the number of bits in a Real. Functions are accurate to all but a few dozen of them.
const Precision = 256

// Real is an immutable finite number. Operations round to Precision bits.
type Real struct{ f *big.Float }

func newFloat() *big.Float { return new(big.Float).SetPrec(Precision) }

// Of returns x, which must be finite.
func Of(x float64) Real { return Real{newFloat().SetFloat64(x)} }

func ofInt(n int) Real { return Real{newFloat().SetInt64(int64(n))} }

// Add returns x + y.
func (x Real) Add(y Real) Real { return Real{newFloat().Add(x.f, y.f)} }

// Sub returns x - y.
func (x Real) Sub(y Real) Real { return Real{newFloat().Sub(x.f, y.f)} }

// Mul returns x * y.
func (x Real) Mul(y Real) Real { return Real{newFloat().Mul(x.f, y.f)} }

// Div returns x / y.
func (x Real) Div(y Real) Real { return Real{newFloat().Quo(x.f, y.f)} }

// Plus returns x + y.
func (x Real) Plus(y float64) Real { return x.Add(Of(y)) }

// Inverse returns 1 / x.
func (x Real) Inverse() Real { return Of(1).Div(x) }

// Square returns x * x.
func (x Real) Square() Real { return x.Mul(x) }

// Neg returns -x.
func (x Real) Neg() Real { return Real{newFloat().Neg(x.f)} }

// Abs returns |x|.
func (x Real) Abs() Real { return Real{newFloat().Abs(x.f)} }

// Sqrt returns the square root of x.
func (x Real) Sqrt() Real { return Real{newFloat().Sqrt(x.f)} }

// Scale returns x * 2^n.
func (x Real) Scale(n int) Real { return Real{newFloat().SetMantExp(x.f, n)} }

// Exponent returns the n for which |x| / 2^n is in [1/2, 1), or 0 if x is 0.
func (x Real) Exponent() int { return x.f.MantExp(nil) }

// Sign returns -1, 0 or 1.
func (x Real) Sign() int { return x.f.Sign() }

// Less reports whether x < y.
func (x Real) Less(y Real) bool { return x.f.Cmp(y.f) < 0 }

// Round returns x rounded to the given number of significant bits.
func (x Real) Round(bits int, mode big.RoundingMode) Real {
	return Real{newFloat().Set(new(big.Float).SetMode(mode).SetPrec(uint(bits)).Set(x.f))}
}

// Float64 returns the nearest float64, which may be infinite.
func (x Real) Float64() float64 {
	f, _ := x.f.Float64()
	return f
}

// series sums first and the terms that next makes, each from the one before, until they no longer count.
func series(first Real, next func(n int, previous Real) Real) Real {
	sum, term := first, first
	for n := 1; term.Sign() != 0 && term.Exponent() > sum.Exponent()-Precision; n++ {
		term = next(n, term)
		sum = sum.Add(term)
	}
	return sum
}
