package conformance

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
)

// itemCase is a kernel body that sets r in work-item i, and the same in Go, whose arithmetic wraps too.
type itemCase struct {
	name, body string
	want       func(i int32) int64
}

const caseItems = 100

// runItemCases gives each body `in`, in which element k is k, and the arguments `top` and `bottom`, which are
// the ends of int's range.
func runItemCases(t *testing.T, helpers string, cases []itemCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			program, err := clc.Build([]byte(helpers+`
				kernel void k(global const int *in, global long *out, int top, int bottom) {
					int i = get_global_id(0); long r = 0;`+c.body+"; out[i] = r; }"), "-cl-std=CL2.0 -w")
			require.NoError(t, err)
			in, got, want := make([]int32, 4096), make([]int64, caseItems), make([]int64, caseItems)
			for k := range in {
				in[k] = int32(k)
			}
			for i := range want {
				want[i] = c.want(int32(i))
			}
			launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{caseItems}, Local: []uint64{caseItems}}
			launch.Compare(t, in, got, int32(math.MaxInt32), int32(math.MinInt32))
			require.Equal(t, want, got)
		})
	}
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func TestSignedArithmeticWraps(t *testing.T) {
	const top, bottom = math.MaxInt32, math.MinInt32
	runItemCases(t, "", []itemCase{
		{"generator", "int s = i; for (int k = 0; k < 3; k++) s = s * 1103515245 + 12345; r = (s >> 16) & 32767", func(s int32) int64 {
			for range 3 {
				s = s*1103515245 + 12345
			}
			return int64(s >> 16 & 32767)
		}},
		{"generator of longs", "long s = i; for (int k = 0; k < 3; k++) s = s * 6364136223846793005L + 1; r = s >> 33", func(i int32) int64 {
			s := int64(i)
			for range 3 {
				s = s*6364136223846793005 + 1
			}
			return s >> 33
		}},
		{"remainder of a hash", "r = i * 73856093 % 1000", func(i int32) int64 { return int64(i * 73856093 % 1000) }},
		{"sign of a hash", "r = i * 506832829 < 0", func(i int32) int64 { return oneIf(i*506832829 < 0) }},
		{"absolute value", "r = abs(i * 506832829)", func(i int32) int64 { return max(int64(i*506832829), -int64(i*506832829)) }},
		{"widening", "r = i + (top - 50)", func(i int32) int64 { return int64(i + (top - 50)) }},
		{"widening of a product", "r = (i + 2140) * 1000000", func(i int32) int64 { return int64((i + 2140) * 1000000) }},
		{"test for overflow", "int x = top - i; r = x + 10 < x", func(i int32) int64 { return oneIf(i < 10) }},
		{"negation", "r = -(bottom + i)", func(i int32) int64 { return int64(-(bottom + i)) }},
		{"guard", "if (i + (top - 20) < 0) r = in[i]", func(i int32) int64 { return oneIf(i > 20) * int64(i) }},
		{"counter that wraps", "for (int k = i; k >= 0; k += 1 << 29) r++", func(int32) int64 { return 4 }},
		{"counter that steps over its limit", "for (int k = 0; k < top && r < 9; k += 1 << 30) r += k < 0 ? 2 : 1", func(int32) int64 { return 10 }},
		{"limit that wraps", "int x = top - i; for (int k = x; k < x + 4; k++) r += in[k - x] + 1", func(i int32) int64 { return oneIf(i >= 4) * 10 }},
		{"start that wraps", "int x = bottom + i; for (int k = x - 2; k <= x + 2; k++) r++", func(i int32) int64 { return oneIf(i >= 2) * 5 }},
		{"lanes that count on after their loop", "for (int k = top - 8 - i; k < top; k++) r += k", func(i int32) int64 {
			return int64(i+8) * (2*top - 9 - int64(i)) / 2
		}},
		{"index whose terms wrap", "int x = bottom + in[i] * 3; for (int k = 0; k < in[5]; k++) r += in[x + (bottom + k)]", func(i int32) int64 {
			return int64(15*i + 10)
		}},
		{"index that wraps now and then", "for (int k = 0, j = i; k < in[9]; k++, j += 1 << 30) if ((uint)j < 4096) r += in[j]", func(i int32) int64 {
			return int64(3 * i)
		}},
	})
}

func TestPointersMayLeaveTheirObjects(t *testing.T) {
	runItemCases(t, `
		__attribute__((noinline)) int passes(const int *p, const int *end) { return p > end; }
		__attribute__((noinline)) int at(const int *p, uint k) { return p[k]; }`, []itemCase{
		{"unsigned length", "uint length = i * 0x2800000u; r = in + length > in + 4096", func(i int32) int64 { return oneIf(i > 0) }},
		{"product of lengths", "r = in + (size_t)i * top * 2 > in + 4096", func(i int32) int64 { return oneIf(i > 0) }},
		{"length that wraps", "r = in + (top - 50 + i) > in", func(i int32) int64 { return oneIf(i <= 50) }},
		{"length that wraps by a constant", "r = in + (in[i] + (top - 50) + 1) > in", func(i int32) int64 { return oneIf(i < 50) }},
		{"difference", "uint length = top + i; r = (in + length) - in", func(i int32) int64 { return math.MaxInt32 + int64(i) }},
		{"comparison in a call", "uint length = top + i; r = passes(in + length, in)", func(int32) int64 { return 1 }},
		{
			"private array", "char a[16]; for (int k = 0; k < in[16]; k++) a[k] = i; r = a[i & 15] * (a + (1UL << i % 64) > a + 16)",
			func(i int32) int64 { return int64(i) * oneIf(i%64 > 4) },
		},
		{"there and back", "uint key = top - 50 + i, first = top - 50; r = *(in + key - first)", func(i int32) int64 { return int64(i) }},
		{"there by an int, and back", "uint first = top - 200; r = (in + (int)(first + i))[-(long)first]", func(i int32) int64 { return int64(i) }},
		{"there and back by ints that wrap", "int first = top - 50 + i | 1; r = (in + first + i)[-first]", func(i int32) int64 { return int64(i) }},
		{
			"there by an int that wraps, in private memory",
			"int a[8] = {0}; long first = top - 15 + i; (a + first)[(in[i] & 7) - first] = i; r = a[i & 7]", func(i int32) int64 { return int64(i) },
		},
		{"back by an int, and there", "int first = top - 15; r = (in - first)[(ulong)first + i]", func(i int32) int64 { return int64(i) }},
		{"back by an unsigned, and there", "uint first = top - 15; r = (in + i - first)[first]", func(i int32) int64 { return int64(i) }},
		{
			"there in words, and back in bytes", "uint n = top & 0x3fffffff; r = *(int *)((char *)(in + n + i) - 4UL * n)",
			func(i int32) int64 { return int64(i) },
		},
		{"back and there", "ulong first = top + 2UL; r = (in - first)[(uint)first + i]", func(i int32) int64 { return int64(i) }},
		{"back, and there in a call", "ulong first = top + 2UL; r = at(in - first, first + i)", func(i int32) int64 { return int64(i) }},
	})
}

func TestCallsThatWriteThroughPointersStay(t *testing.T) {
	runItemCases(t, `
		typedef struct { int x[5]; } five;
		#define CALL __attribute__((noinline))
		CALL void set(private int *p, int x) { *p = x; }
		CALL void pass(private int *p, int x) { set(p, x); }
		CALL five make(int x) { five f; for (int k = 0; k < 5; k++) f.x[k] = x + k; return f; }
		CALL void poke(ulong address) { union { ulong bits; private int *p; } u = {address}; *u.p = 7; }`, []itemCase{
		{"varying element", "int a[4] = {0}; set(&a[in[i] & 3], 7); r = a[i & 3]", func(int32) int64 { return 7 }},
		{"through another call", "int a[4] = {0}; pass(&a[in[i] & 3], i); r = a[i & 3]", func(i int32) int64 { return int64(i) }},
		{"across a barrier", "int a[4] = {0}; set(&a[in[i] & 3], i); barrier(0); r = a[i & 3]", func(i int32) int64 { return int64(i) }},
		{"address in a union", "int a = 0; poke((ulong)&a); r = a", func(int32) int64 { return 7 }},
		{
			"more shapes than variants",
			`int a = 0, b[2] = {0}, n = in[1]; char c[8] __attribute__((aligned(4))) = {0}; five f;
			set(&a, n); set(b, i); if (i & 1) set(b + 1, n); set((private int *)c, 1); set((private int *)c + 1, i); if (i & 2) set(&a, i);
			f = make(n); r = f.x[1]; if (i & 4) f = make(i); set(f.x, 0); r += a + b[0] + b[1] + c[0] + c[4] + f.x[4]`,
			func(i int32) int64 {
				return int64(2 + map[bool]int32{false: 1, true: i}[i&2 != 0] + i + i&1 + 1 + i + map[bool]int32{false: 5, true: i + 4}[i&4 != 0])
			},
		},
	})
}
