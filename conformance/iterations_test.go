package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

// awkwardTerms are series whose sums tie, cross powers of two and zero, vanish or overflow, and whose maxima repeat.
var awkwardTerms = []func(r *rand.Rand, k int) float64{
	func(r *rand.Rand, _ int) float64 { return r.Float64() },
	func(r *rand.Rand, _ int) float64 { return r.NormFloat64() },
	func(r *rand.Rand, _ int) float64 { return -r.ExpFloat64() },
	func(_ *rand.Rand, k int) float64 { return float64(k) },
	func(r *rand.Rand, _ int) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(40)) },
	func(r *rand.Rand, _ int) float64 { return math.Copysign(0, r.NormFloat64()) },
	func(r *rand.Rand, _ int) float64 { return r.NormFloat64() * 0x1p-131 },
	func(r *rand.Rand, _ int) float64 { return (r.Float64() - 0.4) * 0x1p122 },
	func(r *rand.Rand, k int) float64 { return startAt(0x1p23+9, k, float64(r.IntN(17)-8)/8) },
	func(r *rand.Rand, k int) float64 { return startAt(0x1p23+2, k, r.NormFloat64()/3) },
	func(r *rand.Rand, k int) float64 { return startAt(-0x1p24+40, k, r.NormFloat64()) },
	func(r *rand.Rand, k int) float64 { return startAt(0x1p24-900, k, r.Float64()*3) },
	func(r *rand.Rand, k int) float64 { return startAt(0x1p52, k, r.NormFloat64()/3) },
	func(r *rand.Rand, k int) float64 { return startAt(math.Inf(1), k, -r.Float64()*0x1p110) },
	func(r *rand.Rand, k int) float64 { return startAt(math.NaN(), k%300, r.Float64()) },
}

func startAt(first float64, k int, term float64) float64 {
	if k == 0 {
		return first
	}
	return term
}

func TestCarriedFloatsKeepTheirBitsInLanes(t *testing.T) {
	const length, seriesEach = 1000, 4
	random, items := rand.New(rand.NewPCG(1, 2)), seriesEach*len(awkwardTerms)
	in := make([]float32, items*length+1)
	for i := range in {
		in[i] = float32(awkwardTerms[i/length%len(awkwardTerms)](random, i%length))
	}
	for _, body := range []string{
		"s += x;", "s = fma(x, 0.75f, s);", "s -= x; s += row[k + 1];", "if (k % 3 != 1) s += x; else s -= 2 * x;", "d += x;",
		"s += x; d += x * 0.1; m = fmax(m, x);", "m = fmin(x, m);", "m = m > x ? m : x;", "if (x >= m) m = x, at = k;", "if (!(x < m)) m = x, at++;",
	} {
		t.Run(body, func(t *testing.T) {
			program, err := clc.Build(fmt.Appendf(nil, `kernel void k(global const float *in, global long *out, int n) {
				int i = get_global_id(0), at = 0;
				global const float *row = in + i * n;
				float s = -0.0f, m = row[0];
				double d = 0;
				for (int k = 0; k < n; k++) { float x = row[k]; %s }
				vstore4((long4)(isnan(s) ? 1 : as_int(s), isnan(m) ? 1 : as_int(m), isnan(d) ? 1 : as_long(d), at), i, out);
			}`, body), "")
			require.NoError(t, err)
			launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{uint64(items)}, Local: []uint64{1}}
			want, got, listing := make([]int64, 4*items), make([]int64, 4*items), new(exec.Listing)
			launch.Run(t, in, want, int32(length))
			mode := kerneltest.Mode{Engine: exec.JIT, Tuning: exec.Tuning{Plan: "kernel width=1\nregion scalar iterations"}, Listing: listing}
			_, err = launch.Try(mode, in, got, int32(length))
			require.NoError(t, err)
			assert.Equal(t, want, got)
			assert.Regexp(t, "keeps its bits|guessed not to change", strings.Join(listing.Remarks, "\n"))
		})
	}
}

func TestStridesThatAreArguments(t *testing.T) {
	const items, length = 4, 700
	program, err := clc.Build([]byte(`kernel void k(global const int *x, global int *y, int incx, uint incy, int n) {
		int first = get_global_id(0) * 700 + 350, sum = 0;
		for (int s = 0, ix = first; s < 101; s++, ix += incx) {
			if (s >= n) break;
			sum += y[first + s * incy] += 3 * x[ix];
		}
		y[first - 1] = sum;
	}`), "")
	require.NoError(t, err)
	in := make([]int32, items*length)
	for i := range in {
		in[i] = int32(i * i % 1001)
	}
	launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{items}, Local: []uint64{1}}
	for _, c := range [][3]int32{{1, 1, 999}, {1, 1, 32}, {1, 1, 47}, {1, 2, 99}, {-3, 1, 99}, {0, 0, 99}, {1, -1, 99}} {
		want, got := slices.Clone(in), slices.Clone(in)
		launch.Run(t, in, want, c[0], c[1], c[2])
		mode := kerneltest.Mode{Engine: exec.JIT, Tuning: exec.Tuning{Plan: "kernel width=1\nregion scalar iterations"}}
		_, err = launch.Try(mode, in, got, c[0], c[1], c[2])
		require.NoError(t, err)
		assert.Equal(t, want, got, "%v", c)
	}
}

func TestOnlySmallGroupsAreFew(t *testing.T) {
	const source = "// global: %d\n// local: %d\nkernel void k(global uint *p, int n) { uint h = p[get_global_id(0)]; " +
		"for (int k = 0; k < n; k++) h = h * h + k; p[get_global_id(0)] = h; }"
	for _, c := range []struct {
		global, local int
		isFew         bool
	}{{4, 1, true}, {4, 4, true}, {4, 0, true}, {8, 8, false}, {1 << 20, 1, false}, {1 << 20, 0, false}} {
		plan := listFor(t, corpusKernel{"few", fmt.Sprintf(source, c.global, c.local)}, "avx2").Plan
		assert.Equal(t, c.isFew, strings.Contains(plan, "region scalar"), "%+v", c)
	}
}
