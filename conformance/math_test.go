package conformance

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	bm "github.com/weftcl/weft/internal/bigmath"
)

var mathSamples = flag.Int("math-samples", 600, "random arguments for each math function and type")

// mathArguments are the values of x, y and n in a call.
type mathArguments struct {
	x, y float64
	n    int
}

// Sections "Math Functions", "Relative Error as ULPs" and "Edge Case Behavior". With -v it logs the worst errors.
func TestMathAccuracy(t *testing.T) {
	for _, f := range slices.Concat(roundedFunctions(), exactFunctions()) {
		t.Run(f.call, func(t *testing.T) {
			t.Parallel()
			var report []string
			for _, s := range realTypes {
				report = append(report, fmt.Sprintf("%s %.2f", s.name, f.check(t, s, mathInputs(s, f.call))))
			}
			t.Log(strings.Join(report, ", "))
		})
	}
}

// check runs the function on both engines, and returns its worst error in ulps.
func (f mathFunction) check(t *testing.T, s scalar, inputs []mathArguments) (worst float64) {
	t.Helper()
	bound := choose(s == clHalf, f.halfBound, f.bound)
	results := evaluateMath(t, s, f.call, inputs)
	for i, in := range inputs {
		want, off := f.judge(s, in, results[i])
		if !(off <= bound) {
			t.Errorf("%s %+v: got %v, want %v: off by %.2f ulps, over %v", s.name, in, results[i], want, off, bound)
			return off
		}
		worst = max(worst, off)
	}
	return worst
}

// judge returns the right result and how many ulps got is from it. Special values must be met exactly.
func (f mathFunction) judge(s scalar, in mathArguments, got float64) (want, ulps float64) {
	want = f.want(in.x, in.y, in.n)
	rounded := s.real(s.nearest(want))
	if f.bound == 0 && !f.givesInteger() {
		want = rounded
	}
	special := !isFinite(in.x) || !isFinite(in.y) || in.x == 0 || in.y == 0
	if f.bound == 0 || !isFinite(got) || !isFinite(want) || want == 0 && (special || got == 0) {
		return want, choose(sameValue(got, want) || sameValue(got, rounded), 0, math.Inf(1))
	}
	precise := bm.Of(want)
	if s == clDouble && !special && want != 0 {
		precise = f.precise(bm.Of(in.x), bm.Of(in.y), in.n)
	}
	exponent := max(choose(want == 0, math.MinInt, precise.Exponent()-1), 1-s.bias())
	return precise.Float64(), bm.Of(got).Sub(precise).Abs().Scale(s.mantissa - exponent).Float64()
}

func (f mathFunction) givesInteger() bool {
	return strings.HasSuffix(f.call, ", k") || strings.HasPrefix(f.call, "ilogb")
}

func sameValue(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// evaluateMath returns the values of a call, on which the engines must agree exactly.
func evaluateMath(t *testing.T, s scalar, call string, inputs []mathArguments) (results []float64) {
	t.Helper()
	source := fmt.Sprintf(`kernel void run(global double* out, global %[1]s* xs, global %[1]s* ys, global int* ns) {
		size_t i = get_global_id(0);
		%[1]s x = xs[i], y = ys[i], w;
		int n = ns[i], k;
		out[i] = (%[2]s);
	}`, s.name, call)
	onBothEngines(t, source, launch{global: []int{len(inputs)}, args: mathBuffers(s, inputs)}, func(engine string, buffers [][]byte) {
		got := clDouble.reals(clDouble.unpack(buffers[0]))
		for i := range results {
			if !sameValue(got[i], results[i]) {
				t.Fatalf("%s %s %+v: %s gives %v, the other engine %v", s.name, call, inputs[i], engine, got[i], results[i])
			}
		}
		results = got
	})
	return results
}

// mathBuffers returns room for results as doubles, then the values of x, y and n.
func mathBuffers(s scalar, inputs []mathArguments) []any {
	var xs, ys, ns []uint64
	for _, in := range inputs {
		xs, ys, ns = append(xs, s.nearest(in.x)), append(ys, s.nearest(in.y)), append(ns, uint64(in.n))
	}
	return []any{make([]byte, 8*len(inputs)), s.pack(xs), s.pack(ys), clInt.pack(ns)}
}

// mathInputs returns every combination of hard values for the arguments that a call uses, then random ones.
func mathInputs(s scalar, call string) []mathArguments {
	usesY, usesN := strings.Contains(call, ", y"), strings.Contains(call, ", n")
	var inputs []mathArguments
	for _, x := range hardValues(s) {
		for _, y := range choose(usesY, hardValues(s), []float64{1}) {
			for _, n := range choose(usesN, []int{0, 1, -1, 2, -2, 3, -3, 127, -150, 1<<24 + 1, math.MaxInt32, math.MinInt32}, []int{1}) {
				inputs = append(inputs, mathArguments{x, y, n})
			}
		}
	}
	random := newRandom()
	for range *mathSamples {
		in := mathArguments{randomReal(s, random), 1, int(random.Int32()) >> random.IntN(31) * (1 - 2*random.IntN(2))}
		if usesY {
			in.y = randomReal(s, random)
		}
		// Powers are hardest where they nearly leave the type's range, which random pairs seldom do.
		exponent := (2*random.Float64() - 1) * float64(s.bias()+s.mantissa) / math.Log2(math.Abs(in.x))
		if strings.Contains(call, "pow") && random.IntN(2) == 0 && isFinite(exponent) {
			in.y, in.n = choose(usesY, s.real(s.nearest(exponent)), 1), int(min(max(exponent, math.MinInt32), math.MaxInt32))
		}
		inputs = append(inputs, in)
	}
	return inputs
}

func hardValues(s scalar) []float64 {
	one := s.nearest(1)
	magnitudes := []uint64{0, 1, 1 << s.mantissa, one - 1, one, one + 1, s.nearest(0.5) - 1, s.infinity() - 1, s.infinity()}
	for _, x := range []float64{
		0.5, 1.5, 2, 2.5, 3, math.Ldexp(1, s.mantissa) + 1, math.Pi,
		252.89821, 7.729179e28, 0x1.6ac5b262ca1ffp+849, // very near to multiples of pi/2
		float64(s.bias()+1) * math.Ln2 * 0.9999, float64(s.bias()+s.mantissa-2) * math.Ln2,
	} {
		magnitudes = append(magnitudes, s.nearest(x))
	}
	values := []float64{math.NaN()}
	for _, bits := range magnitudes {
		values = append(values, s.real(bits), -s.real(bits))
	}
	return values
}

func randomReal(s scalar, random *rand.Rand) float64 {
	x := 2*random.Float64() - 1
	switch random.IntN(8) {
	case 0:
		return s.real(random.Uint64() & s.mask())
	case 1:
		x *= 4
	case 2:
		x *= 40
	case 3:
		x *= float64(s.bias()+s.mantissa) * math.Ln2
	case 4:
		x = 1 + math.Ldexp(x, -random.IntN(s.mantissa))
	case 5:
		x = math.Ldexp(x, random.IntN(70)-25)
	case 6:
		x = math.Pi / 2 * float64(random.Uint64()>>(20+random.IntN(44)))
	}
	return s.real(s.nearest(x))
}
