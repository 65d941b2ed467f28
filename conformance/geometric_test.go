package conformance

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"
)

// geometric describes a function of one or two points, p and q.
type geometric struct {
	call string
	ulps uint64
	want func(p, q []float64) []float64
}

func (g geometric) check(t *testing.T, s scalar, points [][]float64) {
	t.Helper()
	width := len(points[0])
	var in, wants []uint64
	for _, point := range points {
		for _, x := range point {
			in = append(in, s.nearest(x))
		}
	}
	count := len(points) - 1
	for i := range count {
		for _, x := range g.want(s.reals(in[i*width:][:width]), s.reals(in[(i+1)*width:][:width])) {
			wants = append(wants, s.nearest(x))
		}
	}
	resultWidth := len(wants) / count
	source := fmt.Sprintf(`kernel void run(global %s* out, global %[1]s* in) {
		size_t i = get_global_id(0);
		%s p = %s, q = %s;
		%s
	}`, s.name, s.vector(width), loadExpression("in", width), loadExpression(fmt.Sprintf("(in + %d)", width), width),
		storeStatement(g.call, "out", resultWidth))
	args := []any{make([]byte, len(wants)*s.bits/8), s.pack(in)}
	onBothEngines(t, source, launch{global: []int{count}, args: args}, func(engine string, buffers [][]byte) {
		for i, got := range s.unpack(buffers[0]) {
			if !s.within(g.ulps, got, wants[i]) && (s.real(got) != 0 || s.real(wants[i]) != 0) {
				t.Errorf("%s on %s, %s: p = %v gives %s, want %s",
					g.call, s.vector(width), engine, points[i/resultWidth], s.format(got), s.format(wants[i]))
				return
			}
		}
	})
}

// exactLength has an unbounded exponent, so it cannot overflow.
func exactLength(p []float64) *big.Float {
	squares := new(big.Float).SetPrec(100)
	for _, x := range p {
		squares.Add(squares, new(big.Float).SetPrec(100).Mul(big.NewFloat(x), big.NewFloat(x)))
	}
	return squares.Sqrt(squares)
}

func referenceLength(p, _ []float64) []float64 {
	if slices.ContainsFunc(p, math.IsNaN) {
		return []float64{math.NaN()}
	}
	length, _ := exactLength(p).Float64()
	return []float64{length}
}

func referenceDistance(p, q []float64) []float64 {
	for i := range p {
		p[i] -= q[i]
	}
	return referenceLength(p, nil)
}

func referenceNormalize(p, _ []float64) []float64 {
	if slices.ContainsFunc(p, math.IsNaN) {
		return slices.Repeat([]float64{math.NaN()}, len(p))
	}
	if exactLength(p).IsInf() {
		for i, x := range p {
			p[i] = math.Copysign(choose(math.IsInf(x, 0), 1.0, 0.0), x)
		}
	}
	if length := exactLength(p); length.Sign() != 0 {
		for i, x := range p {
			p[i], _ = new(big.Float).Quo(big.NewFloat(x), length).Float64()
		}
	}
	return p
}

func randomPoints(width, count int, coordinate func(point int) float64) [][]float64 {
	points := make([][]float64, count)
	for i := range points {
		for range width {
			points[i] = append(points[i], coordinate(i))
		}
	}
	return points
}

// Section "Geometric Functions". Products of these small integers are exact.
func TestDotAndCross(t *testing.T) {
	random := newRandom()
	for _, s := range realTypes {
		for width := 1; width <= 4; width++ {
			points := randomPoints(width, 40, func(int) float64 { return float64(random.IntN(41) - 20) })
			geometric{"dot(p, q)", 0, func(p, q []float64) []float64 {
				var sum float64
				for i := range p {
					sum += p[i] * q[i]
				}
				return []float64{sum}
			}}.check(t, s, points)
			if width >= 3 {
				geometric{"cross(p, q)", 0, func(p, q []float64) []float64 {
					return []float64{p[1]*q[2] - p[2]*q[1], p[2]*q[0] - p[0]*q[2], p[0]*q[1] - p[1]*q[0], 0}[:width]
				}}.check(t, s, points)
			}
		}
	}
}

func TestLengthsHoldOverTheWholeRange(t *testing.T) {
	random := newRandom()
	for _, s := range realTypes {
		for width := 1; width <= 4; width++ {
			const count = 300
			least, span := -s.bias()-s.mantissa, 2*s.bias()+s.mantissa
			points := slices.Concat(
				randomPoints(width, count, func(i int) float64 { return math.Ldexp(random.Float64()*2-1, least+span*i/count) }),
				randomPoints(width, count, func(int) float64 { return s.real(s.random(random)) }),
				randomPoints(width, count, func(int) float64 { return s.real(s.edges()[random.IntN(len(s.edges()))]) }))
			geometric{"length(p)", 2, referenceLength}.check(t, s, points)
			geometric{"distance(p, q)", 3, referenceDistance}.check(t, s, points)
			geometric{"normalize(p)", 3, referenceNormalize}.check(t, s, points)
		}
	}
}

func TestFastLengths(t *testing.T) {
	random := newRandom()
	for width := 1; width <= 4; width++ {
		points := randomPoints(width, 50, func(i int) float64 { return float64(i) * random.NormFloat64() })
		geometric{"fast_length(p)", 3, referenceLength}.check(t, clFloat, points)
		geometric{"fast_distance(p, q)", 3, referenceDistance}.check(t, clFloat, points)
		geometric{"fast_normalize(p)", 3, referenceNormalize}.check(t, clFloat, points)
	}
}
