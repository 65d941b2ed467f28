package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

// Each work-item runs a loop between one pair of edge values. A copy with a volatile counter, which nothing rewrites,
// first finds out whether the loop ends soon. If not, only the version with a second exit runs.
const countsSource = `
	#define WALK { sum += *p ^ (uint)k; p++; }
	#define WALK_A_WHILE { sum += *p ^ (uint)k; if (*p++ == 0) break; }
	#define COUNT { if (++trips > 60) break; }
	kernel void k(global const long *edges, global const uint *in, global ulong *out, int numEdges, int n) {
		int i = get_global_id(0), trips = 0;
		T from = edges[i / numEdges];
		LIMIT limit = edges[i % numEdges];
		global const uint *p = in + i % 4;
		if (!STOPS) { volatile T k; LOOP(COUNT) }
		uint sum = 0;
		T k;
		if (STOPS) { LOOP(WALK_A_WHILE) } else if (trips <= 60) { LOOP(WALK) } else return;
		out[3 * i] = sum, out[3 * i + 1] = k, out[3 * i + 2] = p - in;
	}`

func edgeValues() (edges []int64) {
	for _, edge := range []int64{0, math.MinInt32, 1 << 31, 1 << 32, math.MinInt64} {
		edges = append(edges, edge-20, edge-1, edge, edge+1, edge+19)
	}
	return edges
}

func TestCountsOfLoopsAreExact(t *testing.T) {
	loops := []string{
		"for (k = from; k < (T)(from + n); k++) BODY", "for (k = from; k > (T)(from - n); k--) BODY", "for (k = from; k-- != limit;) BODY",
		"k = 0; do BODY while (++k < limit);", "k = from; do BODY while (--k);", "for (k = from; k + 2 < limit; k++) BODY",
	}
	for _, test := range []string{"++ <", "++ <=", "++ !=", "-- >", "-- >="} {
		step, order, _ := strings.Cut(test, " ")
		loops = append(loops,
			fmt.Sprintf("for (k = from; k %s limit; k%s) BODY", order, step),
			fmt.Sprintf("k = from; do BODY while (%sk %s limit);", step, order))
	}
	for _, types := range [][2]string{{"int", "int"}, {"uint", "uint"}, {"long", "long"}, {"ulong", "ulong"}, {"int", "long"}, {"int", "ulong"}, {"uint", "ulong"}} {
		for _, loop := range loops {
			t.Run(types[0]+"/"+types[1]+"/"+loop, func(t *testing.T) {
				for stops := range 2 {
					checkCounts(t, fmt.Sprintf("#define T %s\n#define LIMIT %s\n#define STOPS %d\n#define LOOP(BODY) %s\n", types[0], types[1], stops, loop))
				}
			})
		}
	}
}

// The ends are so placed that no comparison depends on where the buffer lies.
func TestCountsOfPointerLoopsAreExact(t *testing.T) {
	loops := []string{
		"for (k = 0; p != in + 2 + limit;) BODY", "for (k = 0; p != in + 2 + 3 * (long)limit; p += 2) BODY", "for (k = 0; p != in + 2 + limit; p++) BODY",
		"k = 0; global const uint *end = p + limit; do BODY while (p != end);",
		"for (k = 0; p < in + 2 + limit;) BODY", "for (k = 0; p <= in + 2 + limit; p++) BODY",
		"k = 0; for (global const uint *end = p + limit; p < end;) BODY", "k = 0; for (global const uint *end = p + (LIMIT)n; p < end;) BODY",
	}
	for _, limit := range []string{"int", "uint", "long"} {
		for _, loop := range loops {
			t.Run(limit+"/"+loop, func(t *testing.T) {
				checkCounts(t, fmt.Sprintf("#define T int\n#define LIMIT %s\n#define STOPS 1\n#define LOOP(BODY) %s\n", limit, loop))
			})
		}
	}
}

func checkCounts(t *testing.T, definitions string) {
	program, err := clc.Build([]byte(definitions+countsSource), "")
	require.NoError(t, err)
	edges, in := edgeValues(), make([]uint32, 200) // the zeros at its end stop a loop of any step
	for i := range 64 {
		in[i] = uint32(i*i + 1)
	}
	items := len(edges) * len(edges)
	run := func(mode kerneltest.Mode) []uint64 {
		out := make([]uint64, 3*items)
		_, err := kerneltest.Launch{Module: program.Module(), Global: []uint64{uint64(items)}}.Try(mode, edges, in, out, int32(len(edges)), int32(19))
		require.NoError(t, err)
		return out
	}
	assert.Equal(t, run(kerneltest.Reference), run(kerneltest.Mode{Engine: exec.JIT}))
}

// The iterations of these loops become lanes, unless the tests before the vector loop find an overlap or a wrap.
func TestIterationsAsLanesInEitherDirection(t *testing.T) {
	const items, length = 16, 300
	for _, loop := range []string{
		"for (int k = n; k--;) own[k] = row[k] * 3 + k;",
		"for (int k = 0; k <= n; k++) own[k] = row[n - k] + k;",
		"for (int k = n; k > 0; k--) own[k] = own[k - 1] + 1;",
		"for (int k = n; k > 0; k--) own[k - 1] = own[k] + 1;",
		"for (int k = 0; k != n; k++) own[k] += own[n - k];",
		"for (int k = i * 9; k < i * 9 + n; k++) own[(uchar)k] += k;",
		"for (int k = i * 9 + n; k > i * 9; k--) sum += (row + 128)[(char)k] * k;",
		"for (int k = INT_MAX - n; k != INT_MAX - n + 99; k++) sum -= (row - (INT_MAX - n))[(uint)k];",
		"for (int k = -1; ++k < n;) { sum += row[k]; sum -= own[k] >> 1; }",
	} {
		t.Run(loop, func(t *testing.T) {
			program, err := clc.Build(fmt.Appendf(nil, `kernel void k(global const int *in, global int *out, int n, int length) {
				int i = get_global_id(0), sum = 0;
				global const int *row = in + i * length;
				global int *own = out + i * length;
				%s
				own[length - 1] = sum;
			}`, loop), "")
			require.NoError(t, err)
			in := make([]int32, items*length)
			for i := range in {
				in[i] = int32(i * i % 1001)
			}
			launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{items}, Local: []uint64{1}}
			for _, n := range []int32{0, 15, 16, 17, 64, 150} {
				want, got, listing := slices.Clone(in), slices.Clone(in), new(exec.Listing)
				launch.Run(t, in, want, n, int32(length))
				_, err = launch.Try(kerneltest.Mode{Engine: exec.JIT, Listing: listing}, in, got, n, int32(length))
				require.NoError(t, err)
				require.Equal(t, want, got, "n = %d", n)
				require.Contains(t, strings.Join(listing.Remarks, "\n"), "iterations of this loop")
			}
		})
	}
}
