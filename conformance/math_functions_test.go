package conformance

import (
	"math"

	bm "github.com/weftcl/weft/internal/bigmath"
)

// mathFunction is a row of the specification's tables of relative error.
type mathFunction struct {
	// call uses x and y of the type under test, and the integer n. It may write to w, of that type, and to k.
	call string
	// The bounds in ulps. 0 asks for the correctly rounded result.
	bound, halfBound float64
	// want is accurate enough to judge floats and halves, and gives the special values.
	want func(x, y float64, n int) float64
	// precise judges doubles where want gives an ordinary number. Without it, want is exact.
	precise func(x, y bm.Real, n int) bm.Real
}

func ofX(call string, bound, halfBound float64, want func(float64) float64, precise func(bm.Real) bm.Real) mathFunction {
	f := mathFunction{call: call, bound: bound, halfBound: halfBound}
	f.want = func(x, _ float64, _ int) float64 { return want(x) }
	if precise != nil {
		f.precise = func(x, _ bm.Real, _ int) bm.Real { return precise(x) }
	}
	return f
}

func ofXY(call string, bound, halfBound float64, want func(x, y float64) float64, precise func(x, y bm.Real) bm.Real) mathFunction {
	f := mathFunction{call: call, bound: bound, halfBound: halfBound}
	f.want = func(x, y float64, _ int) float64 { return want(x, y) }
	if precise != nil {
		f.precise = func(x, y bm.Real, _ int) bm.Real { return precise(x, y) }
	}
	return f
}

// inHalfTurns derives a function such as asinpi from the one that gives radians.
func inHalfTurns(call string, bound float64, radians mathFunction) mathFunction {
	return mathFunction{call, bound, 2,
		func(x, y float64, n int) float64 { return radians.want(x, y, n) / math.Pi },
		func(x, y bm.Real, n int) bm.Real { return radians.precise(x, y, n).Div(bm.Pi()) }}
}

func roundedFunctions() []mathFunction {
	ln10 := bm.Log(bm.Of(10))
	asin := ofX("asin(x)", 4, 2, math.Asin, bm.Asin)
	acos := ofX("acos(x)", 4, 2, math.Acos, func(x bm.Real) bm.Real { return bm.Pi().Scale(-1).Sub(bm.Asin(x)) })
	atan := ofX("atan(x)", 5, 2, math.Atan, bm.Atan)
	atan2 := ofXY("atan2(x, y)", 6, 2, wantAtan2, preciseAtan2)
	return []mathFunction{
		ofX("exp(x)", 3, 2, wantExp, bm.Exp),
		ofX("exp2(x)", 3, 2, math.Exp2, func(x bm.Real) bm.Real { return bm.Exp(x.Mul(bm.Ln2())) }),
		ofX("exp10(x)", 3, 2, func(x float64) float64 { return wantExp(x * math.Ln10) },
			func(x bm.Real) bm.Real { return bm.Exp(x.Mul(ln10)) }),
		ofX("expm1(x)", 3, 2, math.Expm1, func(x bm.Real) bm.Real { return bm.Expm1(clamped(x)) }),
		ofX("sinh(x)", 4, 2, func(x float64) float64 { return 2 * math.Sinh(x/2) * math.Cosh(x/2) }, bm.Sinh),
		ofX("cosh(x)", 4, 2, func(x float64) float64 { return 2*math.Cosh(x/2)*math.Cosh(x/2) - 1 }, preciseCosh),
		ofX("tanh(x)", 5, 2, math.Tanh, func(x bm.Real) bm.Real { return bm.Sinh(clamped(x)).Div(preciseCosh(clamped(x))) }),

		ofX("log(x)", 3, 2, math.Log, bm.Log),
		ofX("log2(x)", 3, 2, math.Log2, func(x bm.Real) bm.Real { return bm.Log(x).Div(bm.Ln2()) }),
		ofX("log10(x)", 3, 2, math.Log10, func(x bm.Real) bm.Real { return bm.Log(x).Div(ln10) }),
		ofX("log1p(x)", 2, 2, math.Log1p, bm.Log1p),
		ofX("asinh(x)", 4, 2, math.Asinh, func(x bm.Real) bm.Real {
			return withSign(bm.Log1p(x.Abs().Add(x.Square().Div(x.Square().Plus(1).Sqrt().Plus(1)))), x.Sign() < 0)
		}),
		ofX("acosh(x)", 4, 2, math.Acosh, func(x bm.Real) bm.Real { return bm.Log(x.Add(x.Square().Plus(-1).Sqrt())) }),
		ofX("atanh(x)", 5, 2, math.Atanh, func(x bm.Real) bm.Real { return bm.Log1p(x).Sub(bm.Log1p(x.Neg())).Scale(-1) }),

		ofX("sin(x)", 4, 2, math.Sin, bm.Sin),
		ofX("cos(x)", 4, 2, math.Cos, bm.Cos),
		ofX("sincos(x, &w)", 4, 2, math.Sin, bm.Sin),
		ofX("sincos(x, &w), w", 4, 2, math.Cos, bm.Cos),
		ofX("tan(x)", 5, 2, math.Tan, func(x bm.Real) bm.Real { return bm.Sin(x).Div(bm.Cos(x)) }),
		ofX("sinpi(x)", 4, 2, wantSinPi, bm.SinPi),
		ofX("cospi(x)", 4, 2, wantCosPi, bm.CosPi),
		ofX("tanpi(x)", 6, 2, func(x float64) float64 { return wantSinPi(x) / wantCosPi(x) },
			func(x bm.Real) bm.Real { return bm.SinPi(x).Div(bm.CosPi(x)) }),
		asin, acos, atan, atan2,
		inHalfTurns("asinpi(x)", 5, asin), inHalfTurns("acospi(x)", 5, acos),
		inHalfTurns("atanpi(x)", 5, atan), inHalfTurns("atan2pi(x, y)", 6, atan2),

		ofXY("pow(x, y)", 16, 4, math.Pow, precisePow),
		ofXY("powr(x, y)", 16, 4, wantPowr, precisePow),
		{"pown(x, n)", 16, 4, func(x, _ float64, n int) float64 { return math.Pow(x, float64(n)) },
			func(x, _ bm.Real, n int) bm.Real { return precisePow(x, bm.Of(float64(n))) }},
		{"rootn(x, n)", 16, 4, wantRoot, func(x, _ bm.Real, n int) bm.Real { return preciseRoot(x, n) }},
		ofX("cbrt(x)", 2, 2, math.Cbrt, func(x bm.Real) bm.Real { return preciseRoot(x, 3) }),
		ofX("rsqrt(x)", 2, 1, func(x float64) float64 { return 1 / math.Sqrt(x) }, func(x bm.Real) bm.Real { return x.Sqrt().Inverse() }),
		ofXY("hypot(x, y)", 4, 2, math.Hypot, func(x, y bm.Real) bm.Real { return x.Square().Add(y.Square()).Sqrt() }),

		ofX("erf(x)", 16, 4, math.Erf, func(x bm.Real) bm.Real { return bm.Erf(clamped(x)) }),
		ofX("erfc(x)", 16, 4, math.Erfc, func(x bm.Real) bm.Real { return bm.Erfc(clamped(x)) }),
		ofX("tgamma(x)", 16, 4, math.Gamma, bm.Gamma),
		// The specification sets no bound. Ours holds where no reflection cancels.
		ofX("lgamma(fabs(x))", 16, 2, func(x float64) float64 { y, _ := math.Lgamma(math.Abs(x)); return y },
			func(x bm.Real) bm.Real { return bm.LogGamma(x.Abs()) }),
	}
}

func exactFunctions() []mathFunction {
	one := func(call string, want func(float64) float64) mathFunction { return ofX(call, 0, 0, want, nil) }
	two := func(call string, want func(x, y float64) float64) mathFunction { return ofXY(call, 0, 0, want, nil) }
	return []mathFunction{
		one("fabs(x)", math.Abs), one("sqrt(x)", math.Sqrt),
		one("floor(x)", math.Floor), one("ceil(x)", math.Ceil), one("trunc(x)", math.Trunc),
		one("rint(x)", math.RoundToEven), one("round(x)", math.Round),
		one("fract(x, &w), w", math.Floor), one("modf(x, &w), w", math.Trunc), one("modf(x, &w)", wantModf),
		one("frexp(x, &k)", func(x float64) float64 { fraction, _ := math.Frexp(x); return fraction }),
		one("frexp(x, &k), k", func(x float64) float64 { _, exponent := math.Frexp(x); return float64(exponent) }),
		one("logb(x)", math.Logb),
		one("ilogb(x)", func(x float64) float64 { return float64(math.Ilogb(x)) }),
		one("lgamma_r(x, &k), k", wantGammaSign),
		two("copysign(x, y)", math.Copysign), two("fdim(x, y)", wantFdim),
		// Adding zero hides which of two zeros was chosen; C leaves that open.
		two("fmax(x, y) + 0", func(x, y float64) float64 { return preferring(x, y, x > y) }),
		two("fmin(x, y) + 0", func(x, y float64) float64 { return preferring(x, y, x < y) }),
		two("maxmag(x, y) + 0", func(x, y float64) float64 { return preferring(x, y, math.Abs(x) > math.Abs(y) || x == math.Abs(y)) }),
		two("minmag(x, y) + 0", func(x, y float64) float64 { return preferring(x, y, math.Abs(x) < math.Abs(y) || x == -math.Abs(y)) }),
		two("fmod(x, y)", math.Mod),
		two("remainder(x, y)", func(x, y float64) float64 { r, _ := wantRemquo(x, y); return r }),
		two("remquo(x, y, &k), k", func(x, y float64) float64 { _, q := wantRemquo(x, y); return float64(q) }),
		{call: "ldexp(x, n)", want: func(x, _ float64, n int) float64 { return wantLdexp(x, n) }},
	}
}
