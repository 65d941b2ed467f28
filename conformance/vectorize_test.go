package conformance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
)

// Each body is run in every mode on a 32 by 16 range in groups of 16 by 8, with n = 32. Its remarks and
// vector IR must have the texts in has, and lack those in lacks.
var vectorizerCases = []struct{ name, body, has, lacks string }{
	{"range guard", "if (i < n * 15 + 3) out[i] = in[i];", "SIMD lanes", "is a gather|is masked"},
	{"clamped index", "out[i] = in[y * n + clamp(x - 1, 0, n - 1)];", "SIMD lanes", "is a gather"},
	{"index from division", "size_t g = i; out[g] = in[g % (n * 4)] + in[g / (n * 4)];", "SIMD lanes", "is a gather"},
	{"unsigned index below lane 0", "uint u = i; if (u >= 3) out[u] = in[u - 3];", "SIMD lanes", "is a gather"},
	{"records", "int4 v = vload4(i, in); out[i] = v.x * v.y + v.z * v.w * (v.x ^ v.w) + v.y / 3;", "loadlanes", "gather"},
	{"lanes along dimension 1", "int s = 0; for (int k = 0; k < n; k++) s += in[x * n + k] * in[k * n + y]; out[x * 16 + y] = s;", "dimension 1", "is a gather"},
	{"transposition", "out[x * (n / 2) + y] = in[i];", "is a scatter", "is a gather"},
	{"grid-stride loop", "for (int k = i; k < 4000; k += get_global_size(0) * 16) atomic_inc(out + in[k]);", "prefetch", "is a gather"},
	{"one atomic for all lanes", "if (in[i] & 2) atomic_inc(out);", "popcount", "lane by lane"},
	{"tickets", "out[1 + atomic_add(out, 1) % 500] = 7;", "SIMD lanes", "lane by lane"},
	{"atomic in a counted loop", "for (int k = 0; k < in[3]; k++) if (in[i] * (i + k) % 997 * k * k % 13 == 1 && atomic_inc(out) < 0) out[1] = 1;", "SIMD lanes", "may wait"},
	{
		"search that checks a flag in passing",
		`volatile global int *found = (global int *)in; uint h = i;
		for (int k = 0; k < n && !*found; k++) for (int r = 0; r < 30; r++) h = rotate(h * 31 + r, 5u);
		out[1 + i] = h;`,
		"SIMD lanes", "may wait",
	},
	{
		"search that raises its flag",
		`volatile global int *found = (global int *)in; uint h = i;
		for (int k = 0; k < n && !*found; k++) { for (int r = 0; r < 30; r++) h = rotate(h * 31 + r, 5u); if (h == 77) { *found = 1; break; } }
		out[1 + i] = h;`,
		"SIMD lanes", "may wait",
	},
	{
		"appends until there is no room",
		`uint h = i;
		for (int k = 0; k < n; k++) { for (int r = 0; r < 30; r++) h = rotate(h * 31 + r, 5u); if (h % 8 == 0 && atomic_inc(out) > 9999) break; }
		out[1 + i] = h;`,
		"SIMD lanes", "may wait",
	},
	{
		"tree walk that appends its hits",
		"for (int node = i % 7; node < 50; node += in[node] + 1) if (in[node + 1] == x % 11 && atomic_inc(out) < 0) out[1] = node;",
		"SIMD lanes", "may wait",
	},
	{
		"atomic in a loop that halves its counter",
		"float s = i; for (int k = 1 << n / 4; k > 0; k >>= 1) { s = exp(-s); if (s > 9 && atomic_inc(out) < 4) out[1] = 1; } out[2 + i] = s * 8;",
		"SIMD lanes", "may wait",
	},
	{
		"search through a volatile table",
		"volatile global const int *marks = in; int at = 0; while (marks[at] < i % 11) at++; out[i] = exp(at * 0.5f) * sin(i * 1.0f);",
		"SIMD lanes", "may wait",
	},
	{
		"queue of jobs",
		"for (int job; (job = atomic_inc((global int *)in)) < 700;) out[job] = exp(job * 0.01f) * sin(job * 1.0f);",
		"SIMD lanes", "may wait",
	},
	{
		"maximum through volatile local memory",
		`volatile local int t[16 * 8 + 8]; int me = get_local_id(1) * 16 + get_local_id(0); t[me] = 1; t[me + 8] = 1;
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int s = 8; s > 0; s >>= 1) if (t[me] < t[me + s]) t[me] = t[me + s];
		out[i] = exp(t[me] * 0.5f) * sin(i * 1.0f);`,
		"SIMD lanes", "may wait",
	},
	{"lock with a limit", "for (int k = 0; k < n; k++) if (!atomic_xchg(out + i, 1)) { out[512 + i] = k + 1; break; }", "may wait", "run as SIMD"},
	{"window around an index", "int s = 0; for (int k = i + 3; k <= i + 7; k++) s += in[k]; out[i] = s;", "SIMD lanes", "is a gather"},
	{"memory behind an integer", "out[i] = 1; out[i] += ((global int *)((ulong)in + n * 4))[i + n];", "tests whether", "is a gather"},
	{"spin lock", "while (atomic_cmpxchg(out, 0, 1)) ; ((volatile global int *)out)[1] += i; atomic_xchg(out, 0);", "may wait", "run as SIMD"},
	{"stream", "out[i] = in[i] + in[i + 1];", "prefetch", "is a gather"},
	{"product with a transposed matrix", "float s = 0; for (int k = 0; k < n - 2; k++) s += in[y * n + k] * in[x * n + k]; out[i] = s;", "several iterations", "not SIMD"},
	{"gathers that are adjacent from row to row", "out[i] = in[x * n + y];", "gather i32x64", "not SIMD"},
	{
		"more sums than registers",
		`float s[40] = {0};
		for (int k = 0; k < n; k++) for (int j = 0; j < 40; j++) s[j] += (float)in[x + k + j / 8] * as_float(in[y + k + j % 8] << 23);
		for (int j = 0; j < 40; j++) out[i] += ilogb(s[j] + FLT_MIN);`,
		"once for each part", "not SIMD",
	},
	{"stream of whole vectors", "vstore16(max(vload16(x + y, in), 3), i, out);", "store.nontemporal", "shuffle|loadlanes"},
	{"fields of a struct", "global const int *p = in + in[i] * 5; out[i] = p[1] * 100 + p[0] * p[2] * i * i * i + p[3] * 10 + i / 7;", "gather i32x32", "not SIMD"},
	{"neighbours in a row", "if (in[i] & 1) out[i] = in[i * 7 + 2] * 100 + in[i * 7 + 1] * 10 + in[i * 7 + 4] * (i / 7);", "loadlanes", "not SIMD"},
	{
		"swap that retries",
		`volatile global int *p = out + in[i] % 3; int old;
		do old = *p; while (atomic_cmpxchg(p, old, as_int(fmax(as_float(old), in[i + 1] / (n - 31.0f)))) != old);`,
		"swap loop runs lane by lane", "may wait",
	},
	{
		"swap that adds",
		`volatile global int *p = out + in[i] % 3; int old;
		do old = *p; while (atomic_cmpxchg(p, old, as_int(as_float(old) + in[i + 1])) != old);`,
		"atomic runs lane by lane", "cmpxchg",
	},
	{
		"swap that retries or gives up",
		`int old = -5, tries = 0; float last = 0;
		if (i % 3) for (int seen; old < in[i]; old = seen) {
			tries++; last = old * 0.5f;
			if ((seen = atomic_cmpxchg(out + i, old, in[i])) == old) { out[512 + i] = 7; goto done; }
		}
		out[512 + i] = 9;
		done: out[1024 + i] = tries * 100 + last;`,
		"swap loop runs lane by lane", "may wait",
	},
	{
		"swap that retries across barriers, in a loop",
		`local int sum; if (x % 16 + y % 8 == 0) sum = 0;
		for (int k = 0; k < n / 8; k++) {
			barrier(CLK_LOCAL_MEM_FENCE);
			int old = 0, expected;
			do { expected = old; old = atomic_cmpxchg(&sum, expected, (expected + in[i + k]) % 1000); } while (old != expected);
			barrier(CLK_LOCAL_MEM_FENCE);
			out[i] += sum;
		}`,
		"swap loop runs lane by lane", "may wait|cmpxchg",
	},
	{
		"swap that retries with the result of another, in a loop",
		`for (int k = 0; k < n / 8; k++) {
			int old = 1, seen = 2, expected;
			do { expected = old; old = atomic_cmpxchg(out + i, expected, expected + in[i + k]); } while (old != expected);
			do { expected = seen; seen = atomic_cmpxchg(out + 512 + i, expected, expected * 3 + old); } while (seen != expected);
			out[1024 + i] += seen - old;
		}`,
		"swap loop runs lane by lane", "may wait",
	},
	{
		"lock whose swap expects a value that it has not seen",
		`volatile global int *p = out; int old;
		do old = *p & ~1; while (atomic_cmpxchg(p, old, old | 1) != old);
		p[1] += i; atomic_and(p, ~1);`,
		"may wait", "run as SIMD",
	},
	{"irreducible loop", "int s = 0; if (in[i] & 1) goto b; a: s += 3; b: s += i + 1; if (s < 40) goto a; out[i] = s;", "several entries", "run as SIMD"},
	{"private array", "int a[40]; for (int k = 0; k < n; k++) a[k] = in[i] * k + i; int s = 0; for (int k = 0; k < n; k++) s += a[n - 1 - k] * s + k; out[i] = s;", "SIMD lanes", "is a gather|not interleaved"},
	{
		"pointer that advances across a barrier",
		`local int t[128]; global const int *p = in + i; int s = 0, me = get_local_id(1) * 16 + get_local_id(0);
		for (int k = 0; k < n; k++, p += 8) { t[me] = *p; barrier(CLK_LOCAL_MEM_FENCE); s += t[k]; barrier(CLK_LOCAL_MEM_FENCE); }
		out[i] = s;`,
		"SIMD lanes", "is a gather",
	},
	{
		"next tile",
		`local int t[128]; int s = 0, me = get_local_id(1) * 16 + get_local_id(0);
		for (uint k = 0; k < n * 4; k += 16) { t[me] = in[(k / 2 + y) * (n / 2) + x]; barrier(CLK_LOCAL_MEM_FENCE); s += t[127 - me]; barrier(CLK_LOCAL_MEM_FENCE); }
		if (s < 0) out[s] = 1; else out[in[i] + i * 11] = s;`,
		"prefetch", "[2048]|i64:2048",
	},
	{
		"pointer that advances in several steps",
		`global const int *p = in + i; int s = 0;
		for (int k = 0; k < n; k++) { s += *p; p += n / 8; barrier(CLK_LOCAL_MEM_FENCE); s = s * 3 % 1000 + *p; p -= 1; p += in[k]; }
		out[i] = s;`,
		"SIMD lanes", "is a gather",
	},
	{
		"index clamped before a barrier",
		`local int t[128]; int row = get_local_id(1) * 16, me = get_local_id(0), left = me < in[1] - 6 ? in[0] : me - 1;
		t[row + me] = in[i]; barrier(CLK_LOCAL_MEM_FENCE);
		out[i] = 1; if (me > y) out[i] = t[row + left] * 100 + t[row + min(me + 1, 15)];`,
		"tests whether", "is a gather",
	},
	{
		"border index in a loop that stores",
		"for (int k = 0, at = x == n - 1 ? 4000 + y : i; k < n / 8; k++, at += 512) out[at] = in[x ? i - 1 + k : i] + k;",
		"tests whether", "is a gather|is a scatter",
	},
	{
		"a stretch of memory for each work-item",
		"int s = 3, m = i; for (int k = -5; k < 70; k++) { s += in[i * n / 8 + k + 5]; m = max(m, in[i * n / 5 + k + 6] - in[1]); } out[i] = s ^ m;",
		"iterations of this loop", "is a gather",
	},
	{
		"stretches that may overlap",
		`global uchar *row = (global uchar *)(out + i * (n / 2)), *to = row + (y & 1 ? 1 : 32);
		for (size_t k = 0; k < x; k++) to[k] = row[k] + 1;`,
		"iterations of this loop", "is a gather",
	},
	{
		"rows with an inclusive limit",
		"float s = 0; for (int k = i * (n / 8); k <= i * (n / 8) + n - 1; k++) s += exp(in[k] * 0.125f); out[i] = as_int(s);",
		"SIMD lanes", "is masked",
	},
	{
		"counts that differ in the last run of lanes",
		"float s = 0; for (int k = 0; k < min(n / 4, 4060 - i * (n / 4)); k++) s += exp(in[i * (n / 4) + k] * 0.125f); out[i] = as_int(s);",
		"SIMD lanes", "is masked",
	},
	{
		"a sum of floats keeps its order",
		"float s = 0; for (int k = 0; k < 100; k++) s += in[i * 7 + k] * 0.37f; out[i] = as_int(s);",
		"work-items", "iterations of this loop",
	},
	{
		"return before a barrier",
		"if (i >= n * 15 + 3) return; int s = in[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = s;",
		"SIMD lanes", "is masked",
	},
	{
		"linear local ID taken apart",
		"volatile int id = get_local_id(0) + 16 * get_local_id(1); out[i] = 0; out[i] += in[id % 32 + id / 32 * n];",
		"SIMD lanes", "is a gather|tests whether",
	},
	{
		"conditional barriers in a row",
		`local int t[128]; int s = i, me = get_local_id(1) * 16 + get_local_id(0);
		#define STEP(k) if (in[k] & 1) { barrier(CLK_LOCAL_MEM_FENCE); t[me] = s; barrier(CLK_LOCAL_MEM_FENCE); s += t[127 - me]; } s = s * 3 % 1000;
		STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) out[i] = s;`,
		"SIMD lanes", "is a gather",
	},
	{
		"early return before conditional barriers",
		`int s = in[i]; barrier(CLK_LOCAL_MEM_FENCE); if (i >= 500) return;
		for (int k = 0; k < 2; k++) barrier(CLK_LOCAL_MEM_FENCE);
		if (n & 2) barrier(CLK_LOCAL_MEM_FENCE); s++; if (n & 32) barrier(CLK_LOCAL_MEM_FENCE); s *= 3; if (n & 1) barrier(CLK_LOCAL_MEM_FENCE);
		out[i] = s;`,
		"SIMD lanes", "is a gather",
	},
	{
		"column walk with wide vectors",
		`double8 s[4] = {0};
		for (int k = 0; k < n + 5; k++) for (int r = 0; r < 4; r++) s[r] += in[k + r + y] * vload8(k * (n / 8) + x, (global const double *)in);
		out[i] = as_int2(dot(s[0].lo * s[1].hi + s[2].hi * s[3].lo, s[0].hi * s[1].lo + s[2].lo * s[3].hi) + 1).y;`,
		"in strips", "run as SIMD",
	},
	{
		"wide vectors stay whole",
		"float16 v = in[i], s = 0; for (int k = 0; k < n; k++) s = s * v + in[k] + (float16)(0, 1, 2, 3, 4, 5, 6, 7, v.hi); vstore16(as_int16(s), i, out);",
		"interleaved", "run as SIMD",
	},
}

func caseKernel(name, body string) corpusKernel {
	return corpusKernel{name, `// global: 32 16
		// local: 16 8
		kernel void k(global const int *in, global int *out, int n) {
		int x = get_global_id(0), y = get_global_id(1), i = y * n + x;` + body + "}"}
}

func TestVectorizer(t *testing.T) {
	for _, c := range vectorizerCases {
		t.Run(c.name, func(t *testing.T) {
			program, err := clc.Build([]byte(caseKernel(c.name, c.body).source), "")
			require.NoError(t, err)
			in := make([]int32, 4096)
			for i := range in {
				in[i] = int32(i * 7 % 11)
			}
			launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{32, 16}, Local: []uint64{16, 8}}
			launch.Compare(t, in, make([]int32, 16*512), int32(32))

			listing := listFor(t, caseKernel(c.name, c.body), "avx2") // the decisions depend on the registers
			text := strings.Join(listing.Remarks, "\n") + "\n" + listing.Vector
			assert.Contains(t, text, c.has)
			for unwanted := range strings.SplitSeq(c.lacks, "|") {
				assert.NotContains(t, text, unwanted)
			}
		})
	}
}

func TestGroupsOfOurChoosingMayBeColumns(t *testing.T) {
	program, err := clc.Build([]byte(`kernel void k(global int *out, int n) {
		size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
		out[(z * get_global_size(0) + x) * n + y] += x * 1000 + y + 1;
	}`), "")
	require.NoError(t, err)
	for _, global := range [][]uint64{{5, 8, 1}, {7, 131, 2}, {64, 96, 1}} {
		out := make([]int32, global[0]*global[1]*global[2])
		kerneltest.Launch{Module: program.Module(), Global: global}.Compare(t, out, int32(global[1]))
		assert.EqualValues(t, (global[0]-1)*1000+global[1], out[len(out)-1])
	}
}
