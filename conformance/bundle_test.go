package conformance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

// TestSmallGroupsShareTheLanes runs each body in groups of several shapes, of which the last bundle has only some.
func TestSmallGroupsShareTheLanes(t *testing.T) {
	const prologue = `typedef struct { int a, b[3]; } Record;
	__attribute__((noinline)) int take(local int *p, int at) { return p[at]++; }
	kernel void k(global int *out, local int *given, int n) {
		local int tile[32]; local short halves[8]; local int4 quads[8]; local Record records[8];
		int size = get_local_size(0) * get_local_size(1), id = get_local_id(1) * get_local_size(0) + get_local_id(0), g = get_group_id(0);
		int i = (get_global_id(1) - get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0), next = (id + 1) % size;
		#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
		`
	for _, c := range []struct {
		name, body string
		isBundled  bool
	}{
		{"IDs", "tile[id] = get_global_id(0) * 1000 + get_global_id(1); SYNC out[i] = tile[next] * 7 + g + get_group_id(1) * get_num_groups(0);", true},
		{"argument", "for (int k = 0; k < n; k++) given[id * n + k] = i + k; SYNC out[i] = given[next * n + i % n];", true},
		{"two element sizes", "tile[id] = i; halves[id] = g; SYNC out[i] = tile[next] * halves[next];", true},
		{"vectors", "quads[id] = (int4)(i, g, id, n); SYNC int4 q = quads[next]; out[i] = q.x * q.y + q.z * q.w;", true},
		{"copies", "records[id] = (Record){i, {g, id}}; SYNC Record r = records[next]; out[i] = r.a + r.b[i % 3];", true},
		{"call", "tile[id] = given[id] = i; take(i & 1 ? tile : given, id); SYNC out[i] = tile[next] * 3 + given[next];", true},
		{"private array", "int a[5] = {0}; a[i % 5] = g; tile[id] = i; SYNC out[i] = a[tile[next] % 5];", true},
		{"early return", "if (g % 3 == 1) return; tile[id] = i; SYNC out[i] = tile[next];", true},
		{"last loop of its own length", "for (int k = 0; k < g % 4; k++) { tile[id] = i + k; SYNC out[i] += tile[next]; SYNC }", true},
		{"value of the group", "if (id == 0) tile[0] = g * g; SYNC int v = tile[0]; SYNC tile[id] = v + id; SYNC out[i] = v + tile[next];", true},
		{"loop of its own length", "for (int k = 0; k < g % 4; k++) { SYNC out[i]++; } tile[id] = i; SYNC out[i] += tile[next];", false},
		{"branch on local memory", "if (id == 0) tile[9] = g; SYNC if (tile[9] & 1) { SYNC out[i] = 1; } tile[id] = i; SYNC out[i] += tile[next];", false},
		{"bytes of words", "tile[id] = i * 257; SYNC out[i] = ((local uchar *)tile)[next * 4 + (i & 1)];", false},
		{"atomic", "tile[id] = 0; SYNC atomic_add(tile, i); SYNC out[i] = tile[0];", false},
	} {
		program, err := clc.Build([]byte(prologue+c.body+"}"), "")
		require.NoError(t, err, c.name)
		for _, local := range [][]uint64{{1, 1}, {3, 1}, {8, 1}, {2, 3}} {
			launch := kerneltest.Launch{Module: program.Module(), Local: local, Global: []uint64{43 * local[0], 2 * local[1]}, Offset: []uint64{5, 7}}
			run := func(mode kerneltest.Mode) []int32 {
				out := make([]int32, launch.Global[0]*launch.Global[1])
				_, err := launch.Try(mode, out, exec.LocalArg(8*5*4), int32(5))
				require.NoError(t, err, c.name)
				return out
			}
			want, listing := run(kerneltest.Reference), &exec.Listing{}
			checked := kerneltest.Mode{Engine: exec.Interpreter, Tuning: exec.Tuning{Stage: exec.Vectorized}, Listing: listing}
			for _, mode := range []kerneltest.Mode{checked, {Engine: exec.JIT}, {Engine: exec.JIT, Baseline: true}} {
				assert.Equal(t, want, run(mode), "%s in groups of %v, %v", c.name, local, mode)
			}
			if local[0] > 1 { // in a group of one, the optimizer may leave no local memory
				assert.Equal(t, c.isBundled, strings.Contains(listing.Plan, "bundles"), "%s in groups of %v", c.name, local)
			}
		}
	}
}

func TestBundlesNeedEnoughGroupsInARow(t *testing.T) {
	const source = "kernel void k(global int *p) { local int t[4]; t[get_local_id(0)] = 1; barrier(CLK_LOCAL_MEM_FENCE); p[get_global_id(0)] = t[0]; }"
	for global, want := range map[string]bool{"4 1000": false, "16 1": false, "64 1": true} {
		listing := listFor(t, corpusKernel{global, "// global: " + global + "\n// local: 4 1\n" + source}, "avx2")
		assert.Equal(t, want, strings.Contains(listing.Plan, "bundles"), global)
	}
}
