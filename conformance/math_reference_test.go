package conformance

import (
	"math"
	"math/big"

	bm "github.com/weftcl/weft/internal/bigmath"
)

// These complete Go's math package to the functions and special values of OpenCL C.

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// wantExp squares a root, because Go's Exp may overflow a little early.
func wantExp(x float64) float64 { return math.Exp(x/2) * math.Exp(x/2) }

func wantSinPi(x float64) float64 {
	if x == math.Trunc(x) {
		return 0 * x
	}
	rest := math.Remainder(x, 2)
	return math.Copysign(math.Sin(math.Pi*min(math.Abs(rest), 1-math.Abs(rest))), rest)
}

func wantCosPi(x float64) float64 { return math.Sin(math.Pi * (0.5 - math.Abs(math.Remainder(x, 2)))) }

// wantAtan2 keeps the sign that Go's Atan2 loses when the quotient underflows.
func wantAtan2(y, x float64) float64 { return math.Copysign(math.Atan2(math.Abs(y), x), y) }

func wantPowr(x, y float64) float64 {
	if x < 0 || math.IsNaN(y*math.Log(math.Abs(x))) {
		return math.NaN()
	}
	return math.Pow(math.Abs(x), y)
}

func wantRoot(x, _ float64, n int) float64 {
	root := math.Pow(math.Abs(x), 1/float64(n))
	switch {
	case n%2 != 0:
		return math.Copysign(root, x)
	case n == 0 || x < 0:
		return math.NaN()
	}
	return root
}

func wantModf(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return math.Copysign(x-math.Trunc(x), x)
}

func wantFdim(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

// preferring picks x if it wins or y is NaN, and makes a zero positive.
func preferring(x, y float64, xWins bool) float64 {
	if xWins || math.IsNaN(y) {
		y = x
	}
	if y == 0 {
		return 0
	}
	return y
}

func wantGammaSign(x float64) float64 {
	switch {
	case x <= 0 && x == math.Floor(x):
		return 0
	case x < 0:
		return math.Copysign(1, wantSinPi(x))
	}
	return 1
}

func wantLdexp(x float64, n int) float64 {
	if !isFinite(x) {
		return x
	}
	return bm.Of(x).Scale(min(max(n, -4000), 4000)).Float64()
}

func wantRemquo(x, y float64) (remainder float64, quotient int64) {
	switch {
	case !isFinite(x) || y == 0 || math.IsNaN(y):
		return math.NaN(), 0
	case math.IsInf(y, 0):
		return x, 0
	}
	a, b := new(big.Rat).SetFloat64(math.Abs(x)), new(big.Rat).SetFloat64(math.Abs(y))
	ratio := new(big.Rat).Quo(a, b)
	q, rest := new(big.Int).QuoRem(ratio.Num(), ratio.Denom(), new(big.Int))
	if side := rest.Lsh(rest, 1).Cmp(ratio.Denom()); side > 0 || side == 0 && q.Bit(0) == 1 {
		q.Add(q, big.NewInt(1))
	}
	remainder, _ = a.Sub(a, b.Mul(b, new(big.Rat).SetInt(q))).Float64()
	sign := math.Copysign(1, x)
	return sign * remainder, int64(sign*math.Copysign(1, y)) * q.And(q, big.NewInt(127)).Int64()
}

// clamped limits the argument of a function that has long been constant there.
func clamped(x bm.Real) bm.Real { return bm.Of(min(max(x.Float64(), -1000), 1000)) }

func withSign(magnitude bm.Real, negative bool) bm.Real {
	if negative {
		return magnitude.Neg()
	}
	return magnitude
}

func preciseCosh(x bm.Real) bm.Real { return bm.Exp(x).Add(bm.Exp(x.Neg())).Scale(-1) }

func preciseAtan2(y, x bm.Real) bm.Real {
	angle := bm.Atan(y.Div(x).Abs())
	if x.Sign() < 0 {
		angle = bm.Pi().Sub(angle)
	}
	return withSign(angle, y.Sign() < 0)
}

func precisePow(x, y bm.Real) bm.Real {
	return withSign(bm.Pow(x.Abs(), y), x.Sign() < 0 && math.Mod(y.Float64(), 2) != 0)
}

func preciseRoot(x bm.Real, n int) bm.Real {
	return withSign(bm.Pow(x.Abs(), bm.Of(float64(n)).Inverse()), x.Sign() < 0)
}
