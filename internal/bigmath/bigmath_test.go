package bigmath

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFunctionsAgreeWithTheStandardLibrary(t *testing.T) {
	unit, positive := []float64{-1, -0.6, 1e-200, 0.01, 0.75}, []float64{1e-200, 0.3, 0.9, 1.5, 77, 1e200}
	moderate := []float64{-20.5, -6.25, -0.7, 1e-200, 0.4, 2.5, 5.9, 6.1, 25}
	for name, c := range map[string]struct {
		got  func(Real) Real
		want func(float64) float64
		at   []float64
	}{
		"exp":   {Exp, math.Exp, moderate},
		"expm1": {Expm1, math.Expm1, moderate},
		"sinh":  {Sinh, math.Sinh, moderate},
		"log":   {Log, math.Log, positive},
		"log1p": {Log1p, math.Log1p, positive},
		"atan":  {Atan, math.Atan, positive},
		"asin":  {Asin, math.Asin, unit},
		"sin":   {Sin, math.Sin, append(moderate, 1e300)},
		"cos":   {Cos, math.Cos, append(moderate, 1e300)},
		"erf":   {Erf, math.Erf, moderate},
		"erfc":  {Erfc, math.Erfc, moderate},
		"gamma": {Gamma, math.Gamma, moderate},
	} {
		for _, x := range c.at {
			assert.InEpsilon(t, c.want(x), c.got(Of(x)).Float64(), 1e-14, "%s(%v)", name, x)
		}
	}
}

func TestIdentitiesHoldTo180Bits(t *testing.T) {
	x, justPastSeries := Of(0.7), Of(erfSeriesLimit).Add(Of(0x1p-200))
	for name, sides := range map[string][2]Real{
		"exp undoes log":         {Exp(Log(Of(1e10))), Of(1e10)},
		"sin undoes asin":        {Sin(Asin(x)), x},
		"atan gives pi":          {Atan(Of(1)).Scale(2), Pi()},
		"Pythagoras":             {Sin(Of(1e300)).Square().Add(Cos(Of(1e300)).Square()), Of(1)},
		"cos of an eighth":       {CosPi(Of(0.25)).Square(), Of(0.5)},
		"gamma of a half":        {Gamma(Of(0.5)).Square(), Pi()},
		"factorial":              {Gamma(Of(11)), Of(3628800)},
		"both ways to find erfc": {Erfc(Of(erfSeriesLimit)), Erfc(justPastSeries)},
		"digits of 2/pi":         {Real{new(big.Float).SetInt(TwoOverPi(1200))}.Mul(Pi()).Scale(-1201), Of(1)},
	} {
		assert.Less(t, sides[0].Div(sides[1]).Plus(-1).Abs().Float64(), 0x1p-180, name)
	}
}
