package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func (s scalar) reals(bits []uint64) []float64 {
	values := make([]float64, len(bits))
	for i, b := range bits {
		values[i] = s.real(b)
	}
	return values
}

func choose[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// Section "Common Functions".
func TestCommonFunctions(t *testing.T) {
	type args = []float64
	numbers := func(a args) bool { return !slices.ContainsFunc(a, math.IsNaN) }
	for _, s := range realTypes {
		for _, f := range []struct {
			name  string
			arity int
			ulps  uint64
			valid func(args) bool
			exact func(args) float64
		}{
			{"min", 2, 0, numbers, func(a args) float64 { return choose(a[1] < a[0], a[1], a[0]) }},
			{"max", 2, 0, numbers, func(a args) float64 { return choose(a[0] < a[1], a[1], a[0]) }},
			{"clamp", 3, 0, func(a args) bool { return a[1] <= a[2] && a[1] != 0 && a[2] != 0 },
				func(a args) float64 { return choose(math.IsNaN(a[0]), a[1], min(max(a[0], a[1]), a[2])) }},
			{"degrees", 1, 2, nil, func(a args) float64 { return a[0] * (180 / math.Pi) }},
			{"radians", 1, 2, nil, func(a args) float64 { return a[0] * (math.Pi / 180) }},
			{"step", 2, 0, nil, func(a args) float64 { return choose(a[1] < a[0], 0.0, 1.0) }},
			{"sign", 1, 0, nil, func(a args) float64 {
				return choose(math.IsNaN(a[0]), 0, choose(a[0] == 0, a[0], math.Copysign(1, a[0])))
			}},
		} {
			elementwise{
				name: f.name, result: s, params: slices.Repeat([]scalar{s}, f.arity), ulps: f.ulps,
				valid: func(a []uint64) bool { return f.valid == nil || f.valid(s.reals(a)) },
				want:  func(a []uint64) uint64 { return s.nearest(f.exact(s.reals(a))) },
			}.check(t)
		}
	}
}

// The inputs are eighths, for which both formulas are exact in every type.
func TestInterpolation(t *testing.T) {
	for _, s := range realTypes {
		var mixes, steps [][]uint64
		for eighths := -2.0; eighths <= 10; eighths++ {
			mixes = append(mixes, []uint64{s.nearest(eighths), s.nearest(-7), s.nearest(min(max(eighths/8, 0), 1))})
			steps = append(steps, []uint64{s.nearest(3), s.nearest(7), s.nearest(3 + eighths/2)})
		}
		elementwise{name: "mix", result: s, params: []scalar{s, s, s}, inputs: mixes, want: func(row []uint64) uint64 {
			a := s.reals(row)
			return s.nearest(a[0] + (a[1]-a[0])*a[2])
		}}.check(t)
		elementwise{name: "smoothstep", result: s, params: []scalar{s, s, s}, inputs: steps, want: func(row []uint64) uint64 {
			a := s.reals(row)
			x := min(max((a[2]-a[0])/(a[1]-a[0]), 0), 1)
			return s.nearest(x * x * (3 - 2*x))
		}}.check(t)
	}
}

func TestScalarArgumentsStandForVectors(t *testing.T) {
	const source = `kernel void run(global float4* out, global int4* whole) {
		float4 x = (float4)(-2, 1, 2, 8);
		out[0] = clamp(x, 0.0f, 4.0f), out[1] = min(x, 1.5f), out[2] = max(x, 1.5f);
		out[3] = mix(x, (float4)4, 0.5f), out[4] = step(2.0f, x), out[5] = smoothstep(0.0f, 4.0f, x);
		int4 n = convert_int4(x);
		whole[0] = clamp(n, 0, 4), whole[1] = min(n, 1), whole[2] = max(n, 1);
	}`
	onBothEngines(t, source, launch{global: []int{1}, args: []any{make([]byte, 6*16), make([]byte, 3*16)}}, func(engine string, buffers [][]byte) {
		assert.Equal(t, []float64{0, 1, 2, 4, -2, 1, 1.5, 1.5, 1.5, 1.5, 2, 8, 1, 2.5, 3, 6, 0, 0, 1, 1, 0, 0.15625, 0.5, 1},
			clFloat.reals(clFloat.unpack(buffers[0])), engine)
		assert.Equal(t, []uint64{0, 1, 2, 4, 1<<32 - 2, 1, 1, 1, 1, 1, 2, 8}, clInt.unpack(buffers[1]), engine)
	})
}
