package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/feature"
)

// combiner is the operation of a reduction or scan, on the bits of one type.
type combiner struct {
	name     string
	identity uint64
	apply    func(x, y uint64) uint64
}

func combinersOf(s scalar) []combiner {
	if s.isReal() {
		lift := func(f func(x, y float64) float64) func(x, y uint64) uint64 {
			return func(x, y uint64) uint64 { return s.nearest(f(s.real(x), s.real(y))) }
		}
		return []combiner{
			{"add", 0, lift(func(x, y float64) float64 { return x + y })},
			{"mul", s.nearest(1), lift(func(x, y float64) float64 { return x * y })},
			{"min", s.infinity(), lift(math.Min)},
			{"max", s.infinity() | s.signBit(), lift(math.Max)},
		}
	}
	var least uint64
	if s.signed {
		least = s.signBit()
	}
	combiners := []combiner{
		{"add", 0, func(x, y uint64) uint64 { return (x + y) & s.mask() }},
		{"mul", 1, func(x, y uint64) uint64 { return x * y & s.mask() }},
		{"min", s.mask() ^ least, func(x, y uint64) uint64 { return min(x^least, y^least) ^ least }},
		{"max", least, func(x, y uint64) uint64 { return max(x^least, y^least) ^ least }},
		{"and", s.mask(), func(x, y uint64) uint64 { return x & y }},
		{"or", 0, func(x, y uint64) uint64 { return x | y }},
		{"xor", 0, func(x, y uint64) uint64 { return x ^ y }},
	}
	if s == clInt {
		combiners = append(combiners,
			combiner{"logical_and", 1, func(x, y uint64) uint64 { return x & min(y, 1) }},
			combiner{"logical_or", 0, func(x, y uint64) uint64 { return x | min(y, 1) }},
			combiner{"logical_xor", 0, func(x, y uint64) uint64 { return x ^ min(y, 1) }})
	}
	return combiners
}

// collective is a family of built-ins, with the work-items whose values go into the result of each.
type collective struct {
	call     string // with "%s" for the operation
	only     []string
	includes func(item, other int) bool
}

// checkCollectives runs two groups, in which the work-items take part whose linear local ID is not idle modulo 5.
func checkCollectives(t *testing.T, s scalar, local []int, idle int, combiners []combiner, families []collective) {
	t.Helper()
	items, random := 1, newRandom()
	for _, size := range local {
		items *= size
	}
	in := make([]uint64, 2*items)
	for i := range in {
		switch {
		case s.isReal(): // every order of adding or multiplying these is exact
			in[i] = s.nearest([]float64{1, -2, 0.5, -1, 2, -0.5}[i%3+3*random.IntN(2)])
		case i%19 != 11:
			in[i] = s.random(random) | 1
		}
	}
	source := fmt.Sprintf(`kernel void run(global %s* out, global %[1]s* in) {
		size_t i = get_group_id(0) * %d + get_local_linear_id(); %[1]s x = in[i]; if (get_local_linear_id() %% 5 == %[3]d) return;`, s.name, items, idle)
	var calls []string
	var want []uint64
	for _, family := range families {
		for _, c := range combiners {
			if family.only != nil && !slices.Contains(family.only, c.name) {
				continue
			}
			calls = append(calls, fmt.Sprintf(family.call, c.name))
			source += fmt.Sprintf("out[%d + i] = %s;\n", len(want), calls[len(calls)-1])
			for group := range slices.Chunk(in, items) {
				want = append(want, family.results(c, group, idle)...)
			}
		}
	}
	global := slices.Concat([]int{2 * local[0]}, local[1:])
	l := launch{global: global, local: local, args: []any{make([]byte, len(want)*s.bits/8), s.pack(in)}}
	onBothEngines(t, source+"}", l, func(engine string, buffers [][]byte) {
		for at, got := range s.unpack(buffers[0]) {
			if got != want[at] {
				t.Fatalf("%s of %s in groups of %v, %s: work-item %d has %s, want %s",
					calls[at/len(in)], s.name, local, engine, at%len(in), s.format(got), s.format(want[at]))
			}
		}
	})
}

func (family collective) results(c combiner, group []uint64, idle int) []uint64 {
	results := make([]uint64, len(group))
	for item := range results {
		if item%5 == idle {
			continue
		}
		results[item] = c.identity
		for other, x := range group {
			if other%5 != idle && family.includes(item, other) {
				results[item] = c.apply(results[item], x)
			}
		}
	}
	return results
}

const noneIdle = 5

// wholeAndScans returns the reduction and both scans over runs of so many work-items.
func wholeAndScans(prefix string, run int, only ...string) []collective {
	return []collective{
		{prefix + "reduce_%s(x)", only, func(i, o int) bool { return i/run == o/run }},
		{prefix + "scan_inclusive_%s(x)", only, func(i, o int) bool { return i/run == o/run && o <= i }},
		{prefix + "scan_exclusive_%s(x)", only, func(i, o int) bool { return i/run == o/run && o < i }},
	}
}

// Sections "Sub-Group Functions", "Non-Uniform Scan and Reduction Functions" and "Clustered Reduction Functions".
func TestSubGroupArithmetic(t *testing.T) {
	nonUniform := wholeAndScans("sub_group_non_uniform_", 8)
	for _, size := range []int{1, 2, 4, 8} {
		nonUniform = append(nonUniform, collective{fmt.Sprintf("sub_group_clustered_reduce_%%s(x, %d)", size), nil, func(i, o int) bool { return i/size == o/size }})
	}
	for _, s := range numberTypes {
		checkCollectives(t, s, []int{21}, noneIdle, combinersOf(s), wholeAndScans("sub_group_", 8, "add", "min", "max"))
		checkCollectives(t, s, []int{40}, 1, combinersOf(s), nonUniform)
	}
}

func TestSubGroupArithmeticAtEveryWidth(t *testing.T) {
	const source = `kernel void run(global double* out, global const float* in) {
		float x = in[get_global_id(0)];
		if (x > -20)
			vstore4((double4)(sub_group_non_uniform_reduce_add(x), sub_group_non_uniform_scan_inclusive_mul((double)x),
				sub_group_non_uniform_scan_exclusive_min((char)x), sub_group_clustered_reduce_add((long)x, 4)), get_global_id(0), out);
	}`
	in, random := make([]float32, 2*77), newRandom()
	for i := range in {
		in[i] = float32(random.NormFloat64() * 30)
	}
	out := make([]float64, 4*len(in))
	inEveryMode(t, source, []int{len(in)}, []int{77}, out, in)
	require.NotEqual(t, make([]float64, len(out)), out)
}

func TestSubGroupMinimumIgnoresNaN(t *testing.T) {
	const source = `kernel void run(global float* out) {
		float x = out[get_global_id(0)];
		out[get_global_id(0)] = get_sub_group_local_id() & 1 ? sub_group_non_uniform_reduce_max(x) : sub_group_non_uniform_reduce_min(x);
	}`
	nan := float32(math.NaN())
	out := []float32{nan, -3, 2, -nan, -nan, nan, 1, -5, nan, nan}
	inEveryMode(t, source, []int{10}, []int{10}, out)
	require.Equal(t, "[1 -3 1 -3 1 -3 1 -3 NaN NaN]", fmt.Sprint(out))
}

// Sections "Work-Group Collective Functions" and "Work-Group Collective Uniform Arithmetic Functions".
func TestWorkGroupArithmetic(t *testing.T) {
	families := wholeAndScans("work_group_", feature.MaxWorkGroupSize)
	for i, s := range []scalar{clInt, clUint, clLong, clUlong, clHalf, clFloat, clDouble} {
		checkCollectives(t, s, [][]int{{3, 5, 2}, {64}, {5}, {16, 2}, {19}, {27}, {1}}[i], noneIdle, combinersOf(s), families)
	}
}

func TestWorkGroupCollectivesInALoop(t *testing.T) {
	const source = `kernel void run(global uint* out, int rounds) {
		uint x = get_local_linear_id();
		for (int k = 0; k < rounds; k++)
			x = work_group_reduce_add(x) + work_group_scan_exclusive_add(x) + work_group_broadcast(x, k + 1) + work_group_reduce_max(x);
		out[get_global_linear_id()] = x;
	}`
	for _, items := range []int{100, feature.MaxWorkGroupSize} {
		want, out := make([]uint32, items), make([]uint32, items)
		for i := range want {
			want[i] = uint32(i)
		}
		for k := range 3 {
			common, before := want[k+1]+slices.Max(want), uint32(0)
			for _, x := range want {
				common += x
			}
			for i, x := range want {
				want[i], before = common+before, before+x
			}
		}
		inEveryMode(t, source, []int{items}, []int{items}, out, int32(3))
		require.Equal(t, want, out)
	}
}

func TestWorkGroupVotesAndBroadcasts(t *testing.T) {
	expressions := []string{
		"work_group_all(i + 1)", "work_group_all(i != 22)", "work_group_any(i == 23 ? 4 : 0)", "work_group_any(i > 23)",
		"work_group_broadcast(i, 2, 1, 1)", "work_group_broadcast(i * 2.0, 1, 3)", "work_group_broadcast((long)i, 2)", "0",
	}
	out := make([]int32, 8*24)
	inEveryMode(t, "kernel void run(global int8* out) { int i = get_local_linear_id(); out[i] = (int8)("+strings.Join(expressions, ", ")+"); }",
		[]int{3, 4, 2}, []int{3, 4, 2}, out)
	require.Equal(t, slices.Repeat([]int32{1, 0, 1, 0, 17, 20, 2, 0}, 24), out)
}
