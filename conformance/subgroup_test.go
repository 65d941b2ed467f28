package conformance

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

// inEveryMode runs a kernel at every stage and width, and leaves in the arguments what all agree on.
func inEveryMode(t *testing.T, source string, global, local []int, args ...any) {
	t.Helper()
	program, err := clc.Build([]byte(source), "-cl-std=CL3.0")
	require.NoError(t, err)
	kerneltest.Launch{Module: program.Module(), Global: rangeSizes(global), Local: rangeSizes(local)}.Compare(t, args...)
}

// Sub-groups follow the linear local ID, whatever the shape of the group and whoever chooses it.
func TestSubGroupLayout(t *testing.T) {
	const source = `kernel void run(global uint* out) {
		uint item = get_local_linear_id();
		vstore16((uint16)(item, get_local_size(0) * get_local_size(1) * get_local_size(2),
			get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2),
			get_sub_group_id(), get_sub_group_local_id(), get_sub_group_size(), get_max_sub_group_size(), get_num_sub_groups(),
			get_enqueued_num_sub_groups(), sub_group_ballot(1).x, sub_group_broadcast(item, 0), sub_group_reduce_max(item), (uint4)0),
			get_global_linear_id(), out);
	}`
	for _, r := range []struct{ global, local []int }{
		{[]int{128}, []int{64}}, {[]int{32}, []int{8}}, {[]int{150}, []int{75}}, {[]int{3}, []int{1}}, {[]int{16, 6}, []int{8, 3}},
		{[]int{6, 10, 4}, []int{3, 5, 2}}, {[]int{12, 12}, []int{12, 6}}, {[]int{100}, nil},
		{[]int{45}, []int{32}}, {[]int{13, 7}, []int{8, 4}}, {[]int{5, 64, 2}, nil},
	} {
		items := 1
		for _, size := range r.global {
			items *= size
		}
		out := make([]uint32, 16*items)
		inEveryMode(t, source, r.global, r.local, out)
		for row := range slices.Chunk(out, 16) {
			item, group, enqueued := row[0], row[1], row[2]
			first, size := item&^7, min(group-item&^7, 8)
			require.Equal(t, []uint32{item / 8, item % 8, size, 8, (group + 7) / 8, (enqueued + 7) / 8, 1<<size - 1, first, first + size - 1}, row[3:12], r)
		}
	}
}

// lanesWhere returns the ballot of a predicate in the sub-group of a work-item.
func lanesWhere(item, items int, predicate func(item int) bool) (ballot uint32) {
	for other := item &^ 7; other < min(item&^7+8, items); other++ {
		if predicate(other) {
			ballot |= 1 << (other % 8)
		}
	}
	return ballot
}

// Work-items that part must meet again. Each body leaves a ballot in r; x is a scrambled number from 0 to 10.
func TestSubGroupsConverge(t *testing.T) {
	const items = 75
	x := func(item int) int { return item * 7 % 11 }
	all := func(int, int) bool { return true }
	for _, c := range []struct {
		name, body string
		together   func(item, other int) bool
	}{
		{"arms of a branch", "if (x & 1) r = ACTIVE; else r = ACTIVE;", func(i, o int) bool { return x(i)%2 == x(o)%2 }},
		{"two calls of a helper", "r = x < 4 ? active() : active();", func(i, o int) bool { return x(i) < 4 == (x(o) < 4) }},
		{"short circuit", "if (x < 3 || in[x] > 5) r = ACTIVE; else r = ACTIVE;", func(i, o int) bool { return (x(i) < 3 || x(x(i)) > 5) == (x(o) < 3 || x(x(o)) > 5) }},
		{"last iteration", "for (int k = 0; k <= x; k++) r = ACTIVE;", func(i, o int) bool { return x(o) >= x(i) }},
		{"invariant in a loop", "for (int k = 0; k < 11; k++) { r = sub_group_ballot(x >= 0).x; if (k == x) break; }", func(i, o int) bool { return x(o) >= x(i) }},
		{"one value at a time", "bool done; do { if (x % 4 == sub_group_broadcast_first(x % 4)) r = ACTIVE, done = true; else done = false; } while (!done);", func(i, o int) bool { return x(i)%4 == x(o)%4 }},
		{"after a loop", "for (int k = 0; k < x; k++) out[i] += k; r = ACTIVE;", all},
		{"second back edge", "int k = 0; r = 255; top: r &= ACTIVE; if (++k < 9) { if (x + k & 1) goto top; out[i] += k; goto top; }", all},
		{"after irreducible flow", "int s = 0; if (x & 1) goto b; a: s += 3; if (s > 30) goto c; b: s += x + 1; if (s < 40) goto a; c: out[i] = s; r = ACTIVE;", all},
		{"after retrying an atomic", "local uint n; n = 0; barrier(CLK_LOCAL_MEM_FENCE); for (int k = 0; k < 3 * x; k++) { uint old; do old = n; while (atomic_cmpxchg(&n, old, old + 1) != old); } r = ACTIVE;", all},
		{"before a bound on the ID", "r = ACTIVE; if (i < 3) out[i] = r;", all},
		{"under a bound on the ID", "if (i < 13) r = ACTIVE; barrier(CLK_LOCAL_MEM_FENCE); if (i >= 13) r = ACTIVE;", func(i, o int) bool { return i < 13 == (o < 13) }},
		{"alone between barriers", "barrier(CLK_LOCAL_MEM_FENCE); r = ACTIVE; barrier(CLK_LOCAL_MEM_FENCE);", all},
		{"loop with a conditional barrier", "r = 255; for (int k = 0; k < in[3]; k++) { r &= ACTIVE; if (in[k] & 1) barrier(CLK_LOCAL_MEM_FENCE); if (x + k & 2) continue; out[i] += k; }", all},
		{"after an early return", "if (x == 3) { out[i] = ACTIVE; return; } barrier(CLK_LOCAL_MEM_FENCE); r = ACTIVE;", func(i, o int) bool { return x(i) == 3 == (x(o) == 3) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			in, out, want := make([]int32, items), make([]uint32, items), make([]uint32, items)
			for i := range in {
				in[i], want[i] = int32(x(i)), lanesWhere(i, items, func(other int) bool { return c.together(i, other) })
			}
			inEveryMode(t, `#define ACTIVE sub_group_ballot(1).x
				__attribute__((noinline)) uint active(void) { return ACTIVE; }
				kernel void run(global const int* in, global uint* out) {
					int i = get_local_id(0), x = in[i]; uint r = 0;`+c.body+"out[i] = r; }", []int{items}, []int{items}, in, out)
			assert.Equal(t, want, out)
		})
	}
}

// Sections "Sub-Group Functions", "Ballot Functions" and "Non-Uniform Vote Functions".
func TestSubGroupVotes(t *testing.T) {
	const items = 43
	takesPart, votes := func(i int) bool { return i%5 != 0 }, func(i int) bool { return i*i%7 < 3 && i < 24 || i >= 32 }
	truth := func(b bool) uint32 { return map[bool]uint32{true: 1}[b] }
	count := func(ballot uint32) uint32 { return uint32(bits.OnesCount32(ballot)) }
	cases := func(i int) map[string]uint32 {
		active := lanesWhere(i, items, takesPart)
		ballot, own := active&lanesWhere(i, items, votes), uint32(1)<<(i%8)
		return map[string]uint32{
			"b.x": ballot, "b.y | b.z | b.w": 0, "sub_group_elect()": truth(active&-active == own),
			"sub_group_any(p)": truth(ballot != 0), "sub_group_non_uniform_any(p)": truth(ballot != 0),
			"sub_group_all(p)": truth(ballot == active), "sub_group_non_uniform_all(p)": truth(ballot == active),
			"sub_group_non_uniform_all_equal(p)":                truth(ballot == active || ballot == 0),
			"sub_group_non_uniform_all_equal(p ? 0.0f : -0.0f)": 1, "sub_group_non_uniform_all_equal(NAN)": 0,
			"sub_group_broadcast_first(i)": uint32(i&^7 + bits.TrailingZeros32(active)),
			"sub_group_inverse_ballot(b)":  truth(votes(i)), "sub_group_ballot_bit_extract(b, 3)": ballot >> 3 & 1,
			"sub_group_ballot_bit_count(b | 0x300)": count(ballot),
			"sub_group_ballot_inclusive_scan(b)":    count(ballot & (2*own - 1)), "sub_group_ballot_exclusive_scan(b)": count(ballot & (own - 1)),
			"sub_group_ballot_find_lsb(b | 0x40)":  uint32(bits.TrailingZeros32(ballot | 0x40)),
			"sub_group_ballot_find_msb(b | 0x102)": uint32(bits.Len32(ballot|2) - 1),
			"get_sub_group_eq_mask().x":            own, "get_sub_group_lt_mask().x": own - 1, "get_sub_group_le_mask().x": 2*own - 1,
			"get_sub_group_ge_mask().x": 256 - own, "get_sub_group_gt_mask().x": 256 - 2*own,
		}
	}
	var expressions []string
	source := "kernel void run(global uint* out) { int i = get_global_id(0), p = i * i % 7 < 3 && i < 24 || i >= 32 ? -4 : 0; if (i % 5) { uint4 b = sub_group_ballot(p);"
	for expression := range cases(0) {
		source += fmt.Sprintf("out[%d + i] = %s;", len(expressions)*items, expression)
		expressions = append(expressions, expression)
	}
	out := make([]uint32, len(expressions)*items)
	inEveryMode(t, source+"}}", []int{items}, []int{items}, out)
	for at, got := range out {
		if i, expression := at%items, expressions[at/items]; takesPart(i) {
			assert.Equal(t, cases(i)[expression], got, "%s in work-item %d", expression, i)
		}
	}
}

// The sections on shuffles and rotations, with steps that are constant, uniform and varying.
func TestSubGroupShuffles(t *testing.T) {
	const items, n = 64, 3
	forms := []struct {
		call   string
		source func(lane int) int // outside 0 to 7 if the result is undefined
	}{
		{"broadcast(x, 5)", func(int) int { return 5 }},
		{"non_uniform_broadcast(x, n)", func(int) int { return n }},
		{"shuffle(x, 7 - get_sub_group_local_id())", func(l int) int { return 7 - l }},
		{"shuffle(x, i * n % 8)", func(l int) int { return l * n % 8 }},
		{"shuffle_xor(x, 6)", func(l int) int { return l ^ 6 }},
		{"shuffle_up(x, 2)", func(l int) int { return l - 2 }},
		{"shuffle_down(x, n)", func(l int) int { return l + n }},
		{"rotate(x, -3)", func(l int) int { return (l + 5) % 8 }},
		{"clustered_rotate(x, n, 4)", func(l int) int { return l&4 + (l+n)%4 }},
	}
	for _, c := range []struct {
		scalar
		width int
	}{{clChar, 3}, {clHalf, 1}, {clFloat, 1}, {clUlong, 2}} {
		source := fmt.Sprintf("kernel void run(global %s* out, global %[1]s* in, int n) { size_t i = get_global_id(0); %s x = %s;",
			c.name, c.vector(c.width), loadExpression("in", c.width))
		for _, form := range forms {
			source += storeStatement("sub_group_"+form.call, "out", c.width) + fmt.Sprintf("out += %d;", items*c.width)
		}
		in := c.sequence(items * c.width)
		out := make([]byte, len(forms)*len(c.pack(in)))
		inEveryMode(t, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"+source+"}", []int{items}, []int{items}, out, c.pack(in), int32(n))
		for at, got := range slices.Collect(slices.Chunk(c.unpack(out), c.width)) {
			form, i := forms[at/items], at%items
			if lane := form.source(i % 8); lane >= 0 && lane < 8 {
				require.Equal(t, in[(i&^7+lane)*c.width:][:c.width], got, "%s of %s in work-item %d", form.call, c.name, i)
			}
		}
	}
}

func TestSubGroupBarrier(t *testing.T) {
	const source = `#define PASS(memory, sync) memory[i] = x; sync; x = memory[i ^ 5] + 1; sync
	kernel void run(global long* out) {
		local long shared[32];
		long i = get_local_id(0), x = i;
		if (get_sub_group_id() != 1) {
			PASS(shared, sub_group_barrier(CLK_LOCAL_MEM_FENCE));
			PASS(out, sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group));
			PASS(out, sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device));
		}
		out[i] = x;
	}`
	out := make([]int64, 32)
	inEveryMode(t, source, []int{32}, []int{32}, out)
	for i, got := range out {
		want := i ^ 5 + 3
		if i/8 == 1 {
			want = i
		}
		assert.EqualValues(t, want, got, i)
	}
}

// A sub-group is one vector: its operations stay in registers, and its row of a matrix is read in one piece.
func TestSubGroupsStayInVectors(t *testing.T) {
	program, err := clc.Build([]byte(`kernel void run(global const float* matrix, global float* out, int n) {
		int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
		float sum = 0;
		for (int k = 0; k < n; k += get_sub_group_size())
			sum += matrix[row * n + k + get_sub_group_local_id()];
		for (uint step = get_max_sub_group_size() / 2; step > 0; step /= 2)
			sum += sub_group_shuffle_xor(sum, step);
		sum = sub_group_reduce_max(sub_group_scan_inclusive_add(sum));
		if (sub_group_elect())
			out[row] = sum;
	}`), "-cl-std=CL3.0")
	require.NoError(t, err)
	executor := exec.New(exec.Config{})
	defer executor.Close()
	listing, err := executor.Load(program.Module()).Kernel("run").Listing(&exec.Launch{Dims: 1, Global: [3]uint64{64}, Local: [3]uint64{64}})
	require.NoError(t, err)
	assert.Equal(t, 3*3, strings.Count(listing.Vector, "= shuffle "), listing.Vector)
	for _, unwanted := range []string{"gather", "scatter", "alloca", "loadlanes"} {
		assert.NotContains(t, listing.Vector, unwanted)
	}
}
