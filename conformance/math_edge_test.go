package conformance

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// No allowance for rounding applies to these: results that C99 or OpenCL prescribe, and ones that programs count on.
func TestMathResultsThatAreExact(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		call       string
		x, y, want float64
	}{
		{"exp(x) * exp2(x) * exp10(x) * cos(x) * cosh(x) * cospi(x) * erfc(x)", 0, 0, 1},
		{"fabs(log(x)) + fabs(log2(x)) + fabs(log10(x)) + fabs(acos(x)) + fabs(acosh(x))", 1, 0, 0},
		{"acospi(x)", 1, 0, 0}, {"lgamma(x)", 1, 0, 0}, {"lgamma(x)", 2, 0, 0}, {"lgamma(x)", -3, 0, inf},
		{"expm1(x)", -inf, 0, -1}, {"tanh(x)", -inf, 0, -1}, {"erf(x)", inf, 0, 1}, {"erfc(x)", -inf, 0, 2},
		{"atanpi(x)", -inf, 0, -0.5}, {"atan2pi(x, y)", 0, -1, 1}, {"atan2pi(x, y)", -1, 0, -0.5},
		{"atan2pi(x, y)", inf, inf, 0.25}, {"atan2pi(x, y)", -inf, -inf, -0.75},
		{"atan2(x, y)", inf, -inf, 3 * math.Pi / 4}, {"4 * atan(x)", 1, 0, math.Pi}, {"acos(x)", -1, 0, math.Pi},
		{"atan(x)", 0x1p25, 0, math.Pi/2 - 0x1p-25},
		{"pow(x, y)", -1, inf, 1}, {"pow(x, y)", 1, math.NaN(), 1}, {"powr(x, y)", 1, 77, 1}, {"powr(x, y)", 77, 0, 1},
		{"pow(x, y)", 10, 4, 10000}, {"pow(x, y)", -3, 3, -27}, {"pow(x, y)", 2, -20, 0x1p-20}, {"exp10(x)", 3, 0, 1000},
		{"log10(x)", 1000, 0, 3}, {"log2(x)", 0x1p-20, 0, -20}, {"cbrt(x)", -343, 0, -7}, {"hypot(x, y)", 5, 12, 13},
		{"tgamma(x)", 7, 0, 720},
	} {
		for _, s := range realTypes {
			got := evaluateMath(t, s, c.call, []mathArguments{{x: c.x, y: c.y}})[0]
			assert.True(t, sameValue(s.real(s.nearest(c.want)), got), "%s %+v: got %v", s.name, c, got)
		}
	}
}

// The specification sets no bound here, and near the zeros of lgamma only an absolute one holds.
func TestLogGammaOfNegativeNumbers(t *testing.T) {
	inputs := []mathArguments{{x: -0x1p-100}, {x: -0.25}, {x: -1.5}, {x: -2.4375}, {x: -3.125}, {x: -170.5}, {x: -100000.25}}
	for _, s := range []scalar{clFloat, clDouble} {
		for i, got := range evaluateMath(t, s, "lgamma(x)", inputs) {
			want, _ := math.Lgamma(inputs[i].x)
			assert.InDelta(t, want, got, math.Ldexp(16*max(1, math.Abs(want)), -s.mantissa), "%s %v", s.name, inputs[i].x)
		}
	}
}

// These depend on the type in more than the final rounding.
func TestMathOnTheBitsOfAType(t *testing.T) {
	for _, s := range realTypes {
		fused := func(a []uint64) uint64 {
			x := s.reals(a)
			if result := math.FMA(x[0], x[1], x[2]); result == 0 || !isFinite(result) {
				return s.nearest(result)
			}
			exact := new(big.Float).SetPrec(4400).Mul(big.NewFloat(x[0]), big.NewFloat(x[1]))
			return s.round(exact.Add(exact, big.NewFloat(x[2])), big.ToNearestEven)
		}
		elementwise{name: "fma", result: s, params: []scalar{s, s, s}, want: fused}.check(t)
		elementwise{name: "mad", result: s, params: []scalar{s, s, s}, want: fused, ulps: 1}.check(t)
		elementwise{name: "nextafter", result: s, params: []scalar{s, s}, want: s.nextAfter}.check(t)
		elementwise{
			name: "nan", result: s, params: []scalar{integerType(s.bits, false)},
			want: func([]uint64) uint64 { return s.nearest(math.NaN()) },
		}.check(t)
		ofX("fract(x, &w)", 0, 0, func(x float64) float64 {
			if x == 0 || math.IsInf(x, 0) {
				return math.Copysign(0, x)
			}
			return min(x-math.Floor(x), s.real(s.nearest(1)-1))
		}, nil).check(t, s, mathInputs(s, "fract(x)"))
	}
}

func (s scalar) nextAfter(args []uint64) uint64 {
	switch x, y := s.real(args[0]), s.real(args[1]); {
	case math.IsNaN(x) || math.IsNaN(y):
		return s.nearest(math.NaN())
	case x == y:
		return args[1]
	case x == 0:
		return args[1]&s.signBit() | 1
	case x > 0 && y > x, x < 0 && y < x:
		return args[0] + 1
	}
	return args[0] - 1
}

func TestHalfAndNativeMath(t *testing.T) {
	names := []string{"cos", "divide", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "recip", "rsqrt", "sin", "sqrt", "tan"}
	functions := append(roundedFunctions(), ofX("sqrt(x)", 0, 0, math.Sqrt, nil),
		ofX("recip(x)", 0, 0, func(x float64) float64 { return 1 / x }, nil),
		ofXY("divide(x, y)", 0, 0, func(x, y float64) float64 { return x / y }, nil))
	for _, name := range names {
		f := functions[slices.IndexFunc(functions, func(f mathFunction) bool { return strings.HasPrefix(f.call, name+"(") })]
		inputs := slices.DeleteFunc(mathInputs(clFloat, f.call), func(in mathArguments) bool {
			return isFinite(in.x) && math.Abs(in.x) > 0x1p16
		})
		mathFunction{call: "half_" + f.call, bound: 8192, want: f.want}.check(t, clFloat, inputs)

		// Our own promise: six digits for moderate arguments and results, counted from 1 for smaller results.
		inputs = slices.DeleteFunc(inputs, func(in mathArguments) bool {
			return !(math.Abs(in.x) < 1000 && math.Abs(f.want(in.x, in.y, 0)) < 100 && in.x != 0 && isFinite(in.y))
		})
		for i, got := range evaluateMath(t, clFloat, "native_"+f.call, inputs) {
			want := f.want(inputs[i].x, inputs[i].y, 0)
			assert.InDelta(t, want, got, 1e-6*max(1, math.Abs(want)), "native_%s %+v", name, inputs[i])
		}
	}
}

func TestCheapSinesOfHugeAnglesStayInRange(t *testing.T) {
	inputs := slices.DeleteFunc(mathInputs(clFloat, "sin(x)"), func(in mathArguments) bool { return !isFinite(in.x) })
	for _, call := range []string{"half_sin(x)", "half_cos(x)", "native_sin(x)", "native_cos(x)"} {
		for i, got := range evaluateMath(t, clFloat, call, inputs) {
			assert.InDelta(t, 0, got, 1+1e-6, "%s at %v", call, inputs[i].x)
		}
	}
}

// Each component of a vector gets what the scalar would, also through pointers and beside scalar arguments.
func TestMathOnVectors(t *testing.T) {
	calls := []string{"fmax(x, ys[0])", "fmin(x, ys[0])", "ldexp(x, ns[0])", "nextafter(x, y)", "fract(x, &w)"}
	for _, f := range slices.Concat(roundedFunctions(), exactFunctions()) {
		calls = append(calls, f.call)
	}
	for i, call := range calls {
		s, width := realTypes[i%len(realTypes)], vectorWidths[i%len(vectorWidths)]
		inputs := mathInputs(s, call)
		inputs = inputs[max(0, len(inputs)-480):]
		inputs = inputs[:len(inputs)/width*width]
		want := evaluateMath(t, s, call, inputs)
		source := fmt.Sprintf(`kernel void run(global double* out, global %[1]s* xs, global %[1]s* ys, global int* ns) {
			size_t i = get_global_id(0);
			%[1]s%[2]d x = vload%[2]d(i, xs), y = vload%[2]d(i, ys), w;
			int%[2]d n = vload%[2]d(i, ns), k;
			vstore%[2]d(convert_double%[2]d((%[3]s)), i, out);
		}`, s.name, width, call)
		l := launch{global: []int{len(inputs) / width}, args: mathBuffers(s, inputs)}
		onBothEngines(t, source, l, func(engine string, buffers [][]byte) {
			got := clDouble.reals(clDouble.unpack(buffers[0]))
			assert.True(t, slices.EqualFunc(want, got, sameValue), "%s, %s: %s", s.vector(width), engine, call)
		})
	}
}
