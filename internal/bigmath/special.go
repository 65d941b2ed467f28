package bigmath

import (
	"math/big"
	"sync"
)

// erfSeriesLimit is where erfc has lost 56 bits to cancellation, and its continued fraction is quick.
const erfSeriesLimit = 6

// Erf returns the error function of x, for |x| below 2^15.
func Erf(x Real) Real {
	if Of(erfSeriesLimit).Less(x.Abs()) {
		return Erfc(x).Neg().Plus(1)
	}
	z := x.Square()
	sum := series(x, func(n int, term Real) Real { return term.Mul(z).Scale(1).Div(ofInt(2*n + 1)) })
	return sum.Mul(Exp(z.Neg())).Scale(1).Div(Pi().Sqrt())
}

// Erfc returns 1 - Erf(x).
func Erfc(x Real) Real {
	switch {
	case x.Less(Of(-erfSeriesLimit)):
		return Erfc(x.Neg()).Neg().Plus(2)
	case !Of(erfSeriesLimit).Less(x):
		return Erf(x).Neg().Plus(1)
	}
	fraction := x
	for n := 200; n > 0; n-- {
		fraction = x.Add(ofInt(n).Scale(-1).Div(fraction))
	}
	return Exp(x.Square().Neg()).Div(fraction.Mul(Pi().Sqrt()))
}

// From stirlingStart on, stirlingTerms terms of Stirling's series give 200 bits.
const stirlingStart, stirlingTerms = 64, 25

// stirlingCoefficients are B(2n) / (2n (2n-1)), with the Bernoulli numbers of Akiyama and Tanigawa's triangle.
var stirlingCoefficients = sync.OnceValue(func() []Real {
	var coefficients []Real
	var row []*big.Rat
	for m := range int64(2*stirlingTerms + 1) {
		row = append(row, big.NewRat(1, m+1))
		for j := m; j > 0; j-- {
			row[j-1].Mul(big.NewRat(j, 1), row[j-1].Sub(row[j-1], row[j]))
		}
		if m > 0 && m%2 == 0 {
			coefficients = append(coefficients, Real{newFloat().SetRat(row[0])}.Div(ofInt(int(m*(m-1)))))
		}
	}
	return coefficients
})

// LogGamma returns the natural logarithm of |Gamma(x)|, where that is finite.
func LogGamma(x Real) Real {
	if x.Sign() < 0 {
		return Log(Pi().Div(SinPi(x).Mul(x)).Abs()).Sub(LogGamma(x.Neg()))
	}
	steps := Of(1)
	for ; x.Less(Of(stirlingStart)); x = x.Plus(1) {
		steps = steps.Mul(x)
	}
	sum := Log(x).Mul(x.Plus(-0.5)).Sub(x).Add(Log(Pi().Scale(1).Sqrt().Div(steps)))
	power, z := x, x.Square()
	for _, c := range stirlingCoefficients() {
		sum = sum.Add(c.Div(power))
		power = power.Mul(z)
	}
	return sum
}

// Gamma returns the gamma function of x, away from its poles and for |x| below 2^24.
func Gamma(x Real) Real {
	magnitude := Exp(LogGamma(x))
	if x.Sign() < 0 && SinPi(x).Sign() < 0 {
		return magnitude.Neg()
	}
	return magnitude
}
