package conformance

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
)

// cInteger is an integer type of OpenCL C.
type cInteger struct {
	name   string
	width  int
	signed bool
}

var cIntegers = []cInteger{
	{"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
	{"int", 32, true}, {"uint", 32, false}, {"long", 64, true}, {"ulong", 64, false},
}

// wrap returns the value of type t that has the low bits of n.
func (t cInteger) wrap(n uint64) *big.Int {
	if unused := 64 - t.width; t.signed {
		return big.NewInt(int64(n<<unused) >> unused)
	}
	return new(big.Int).SetUint64(n & (math.MaxUint64 >> (64 - t.width)))
}

func lowBits(n *big.Int) uint64 {
	return new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
}

var edgeIntegers = []uint64{
	0, 1, 2, 11, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff, 1 << 32,
	math.MaxInt64, 1 << 63, 0x0123456789abcdef, math.MaxUint64 - 1, math.MaxUint64,
}

// edgeCase is an expression of the ulongs x and y, which may use the variables char_, uchar_ and so on.
type edgeCase struct {
	expression string
	want       func(x, y uint64) uint64
}

// runEdgeCases evaluates each case for every pair of edgeIntegers.
func runEdgeCases(t *testing.T, cases []edgeCase) {
	t.Helper()
	n := len(edgeIntegers)
	var source strings.Builder
	fmt.Fprintf(&source, `kernel void k(global const ulong *in, global ulong *out) {
		int i = get_global_id(0); ulong x = in[i / %d], y = in[i %% %[1]d];
		char char_; uchar uchar_; short short_; ushort ushort_; int int_; uint uint_; long long_; ulong ulong_;`, n)
	for k, c := range cases {
		fmt.Fprintf(&source, "out[%d + i] = %s;\n", k*n*n, c.expression)
	}
	program, err := clc.Build([]byte(source.String()+"}"), "")
	require.NoError(t, err)
	for _, mode := range testedModes() {
		out := make([]uint64, len(cases)*n*n)
		_, err := kerneltest.Launch{Module: program.Module(), Global: []uint64{uint64(n * n)}}.Try(mode, edgeIntegers, out)
		require.NoError(t, err)
		for i, got := range out {
			c, x, y := cases[i/(n*n)], edgeIntegers[i/n%n], edgeIntegers[i%n]
			if want := c.want(x, y); got != want {
				t.Fatalf("%v: %s is %#x for x = %#x and y = %#x, not %#x", mode, c.expression, got, x, y, want)
			}
		}
	}
}

func TestCheckedArithmeticIsExact(t *testing.T) {
	for name, operate := range map[string]func(z, x, y *big.Int) *big.Int{"add": (*big.Int).Add, "sub": (*big.Int).Sub, "mul": (*big.Int).Mul} {
		for _, result := range cIntegers {
			var cases []edgeCase
			operands := append([]cInteger{result, cIntegers[0]}, cIntegers[5:]...)
			for i, a := range operands {
				for _, b := range operands[i:] {
					exact := func(x, y uint64) *big.Int { return operate(new(big.Int), a.wrap(x), b.wrap(y)) }
					call := fmt.Sprintf("__builtin_%s_overflow((%s)x, (%s)y, &%s_)", name, a.name, b.name, result.name)
					cases = append(cases,
						edgeCase{call, func(x, y uint64) uint64 {
							return uint64(oneIf(result.wrap(lowBits(exact(x, y))).Cmp(exact(x, y)) != 0))
						}},
						edgeCase{result.name + "_", func(x, y uint64) uint64 { return lowBits(result.wrap(lowBits(exact(x, y)))) }})
				}
			}
			runEdgeCases(t, cases)
		}
	}
}

func TestCarriesAndBitsMatchGo(t *testing.T) {
	var cases []edgeCase
	add := func(want func(x, y uint64) uint64, format string, args ...any) {
		cases = append(cases, edgeCase{fmt.Sprintf(format, args...), want})
	}
	for length, u := range map[string]cInteger{"b": cIntegers[1], "s": cIntegers[3], "": cIntegers[5], "l": cIntegers[7]} {
		// With the bits at the top of a word, Go's functions for 64 bits serve every width.
		shift := 64 - u.width
		for name, operate := range map[string]func(x, y, carry uint64) (uint64, uint64){"add": bits.Add64, "sub": bits.Sub64} {
			want := func(x, y uint64) (result, carry uint64) {
				partial, first := operate(x<<shift, y<<shift, 0)
				result, second := operate(partial, x&1<<shift, 0)
				return result >> shift, first | second
			}
			add(func(x, y uint64) uint64 { result, _ := want(x, y); return result }, "__builtin_%sc%s(x, y, x & 1, &%s_)", name, length, u.name)
			add(func(x, y uint64) uint64 { _, carry := want(x, y); return carry }, "%s_", u.name)
		}
		left := func(x, y uint64) uint64 {
			x, y = x<<shift>>shift, y%uint64(u.width)
			return (x<<y | x>>(uint64(u.width)-y)) << shift >> shift
		}
		add(left, "__builtin_rotateleft%d(x, y)", u.width)
		add(func(x, y uint64) uint64 { return left(x, -y) }, "__builtin_rotateright%d(x, y)", u.width)
		add(func(x, _ uint64) uint64 { return bits.Reverse64(x) >> shift }, "__builtin_bitreverse%d(x)", u.width)
		add(func(x, _ uint64) uint64 { return uint64(min(bits.LeadingZeros64(x<<shift), u.width)) }, "__builtin_clzg((%s)x, %d)", u.name, u.width)
		add(func(x, _ uint64) uint64 { return uint64(min(bits.TrailingZeros64(x), u.width)) }, "__builtin_ctzg((%s)x, %d)", u.name, u.width)
		if u.width >= 16 {
			add(func(x, _ uint64) uint64 { return bits.ReverseBytes64(x) >> shift }, "__builtin_bswap%d(x)", u.width)
		}
		if u.width >= 32 {
			add(func(x, _ uint64) uint64 { return uint64(bits.OnesCount64(x<<shift) & 1) }, "__builtin_parity%s(x)", length)
			add(func(x, _ uint64) uint64 { return uint64(bits.Len64(x & -x << shift >> shift)) }, "__builtin_ffs%s(x)", length)
			add(func(x, _ uint64) uint64 {
				top := int64(x << shift)
				return uint64(min(bits.LeadingZeros64(uint64(top^top>>63)), u.width) - 1)
			}, "__builtin_clrsb%s(x)", length)
		}
	}
	runEdgeCases(t, cases)
}

func TestClassesOfFloatsMatchGo(t *testing.T) {
	class := func(x float64, smallestNormal float64, quiet bool) int {
		distance := 2 // from the zero of its sign, in the order of __FPCLASS_
		switch magnitude := math.Abs(x); {
		case math.IsNaN(x):
			return int(oneIf(quiet))
		case magnitude == 0:
			distance = 0
		case magnitude < smallestNormal:
			distance = 1
		case math.IsInf(x, 0):
			distance = 3
		}
		if math.Signbit(x) {
			return 5 - distance
		}
		return 6 + distance
	}
	var cases []edgeCase
	for i := range 10 {
		cases = append(cases,
			edgeCase{fmt.Sprintf("__builtin_isfpclass(as_float((uint)(x << 23 ^ y)), 1 << %d)", i), func(x, y uint64) uint64 {
				n := uint32(x<<23 ^ y)
				return uint64(oneIf(class(float64(math.Float32frombits(n)), 0x1p-126, n>>22&1 != 0) == i))
			}},
			edgeCase{fmt.Sprintf("__builtin_isfpclass(as_double(x << 52 ^ y), 1 << %d)", i), func(x, y uint64) uint64 {
				n := x<<52 ^ y
				return uint64(oneIf(class(math.Float64frombits(n), 0x1p-1022, n>>51&1 != 0) == i))
			}})
	}
	runEdgeCases(t, cases)
}

func TestVectorsOfAnyLength(t *testing.T) {
	for _, n := range []int32{5, 12, 32, 33} {
		// Lane k of v is i + k, so that the lanes of v add up to sum(i).
		sum := func(i int32) int64 { return int64(n*i + n*(n-1)/2) }
		const fill = "ints v; for (int k = 0; k < N; k++) v[k] = in[i + k];"
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			runItemCases(t, fmt.Sprintf(`#define N %d
				#define VECTOR(T) __typeof__(T __attribute__((ext_vector_type(N))))
				typedef VECTOR(int) ints; typedef VECTOR(float) floats; typedef VECTOR(char) chars; typedef VECTOR(long) longs;
				__attribute__((noinline)) ints twice(ints v) { return v + v; }`, n), []itemCase{
				{"arithmetic", fill + "v = twice(v) * 3 - 1; v[1]++; r = __builtin_reduce_add(v)", func(i int32) int64 { return 6*sum(i) - int64(n) + 1 }},
				{"index", fill + "v[i % N] = -1; r = v[i % N] + (v + 1)[(i + 1) % N]", func(i int32) int64 { return int64(i + (i+1)%n) }},
				{"choice", fill + "r = __builtin_reduce_add(v > i + 2 ? v : 0)", func(i int32) int64 { return sum(i) - int64(3*i+3) }},
				{"halves", fill + "v.even = v.lo; r = v.s2 * 1000 + v.odd[1]", func(i int32) int64 { return int64(1001*i + 1003) }},
				{
					"conversions", fill + `floats f = __builtin_elementwise_floor(__builtin_convertvector(v, floats) + 0.5f);
					r = __builtin_reduce_add(__builtin_convertvector(f, longs)) + __builtin_convertvector(v, chars)[N - 1]`,
					func(i int32) int64 { return sum(i) + int64(int8(i+n-1)) },
				},
				{
					"memory", "r = __builtin_reduce_max(((global const ints *)in)[i % 8]) + sizeof(ints)",
					func(i int32) int64 {
						room := int32(1) << bits.Len32(uint32(n-1))
						return int64(i%8*room + n - 1 + 4*room)
					},
				},
			})
		})
	}
}

func TestLongestVectorAsAnArgument(t *testing.T) {
	const source = `typedef uchar longest __attribute__((ext_vector_type(256)));
		kernel void run(global longest *p, char small, longest v) { p[get_global_id(0)] += v + (uchar)small; }`
	v, want := make([]byte, 256), make([]byte, 512)
	for i := range want {
		v[i%256], want[i] = byte(i), byte(i+3)
	}
	args := []any{make([]byte, 512), exec.ValueArg([]byte{3}), exec.ValueArg(v)}
	onBothEngines(t, source, launch{global: []int{2}, args: args}, func(engine string, buffers [][]byte) {
		assert.Equal(t, want, buffers[0], engine)
	})
}

func TestImageChosenByACondition(t *testing.T) {
	const n = 24
	for _, second := range []channelType{floatChannel, unorm8} {
		for _, choice := range []string{"(i & 1)", "(odd != 0)", "(out[i] == 0 && i % 3 == 0)"} {
			a, b := newTestImage(imageFormat{orderR, floatChannel}, n, 1, 1, 1), newTestImage(imageFormat{orderR, second}, n, 1, 1, 1)
			// The last reads must see the write, which went through another name.
			source := `kernel void run(global float *out, read_write image1d_t a, read_write image1d_t b, int odd) {
				int i = get_global_id(0), first = ` + choice + `;
				float chosen = read_imagef(first ? a : odd ? b : a, i).x, before = read_imagef(a, i).x + read_imagef(b, i).x;
				write_imagef(first ? b : a, i, (float4)1);
				atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
				vstore4((float4)(first, chosen, read_imagef(a, i).x, read_imagef(b, i).x), i, out + 24);
				out[i] = before;
			}`
			args := []any{make([]byte, 20*n), a.argument(), b.argument(), exec.ValueArg([]byte{1, 0, 0, 0})}
			onBothEngines(t, source, launch{global: []int{n}, args: args}, func(engine string, buffers [][]byte) {
				got := clFloat.reals(clFloat.unpack(buffers[0]))[n:]
				for i := range n {
					x, y := a.at(i, 0, 0)[0], b.at(i, 0, 0)[0]
					want := []float64{0, y, 1, y}
					if got[4*i] == 1 {
						want = []float64{1, x, x, 1}
					}
					assert.InDeltaSlice(t, want, got[4*i:4*i+4], 1e-6, "%s, %s", choice, engine)
				}
			})
		}
	}
}

func TestMemoryClobberIsAFence(t *testing.T) {
	for clobbers, want := range map[string]int{`"memory"`: 1, `"cc"`: 0} {
		program, err := clc.Build([]byte(`kernel void k(global int *p) { while (!*p) __asm__("" ::: `+clobbers+"); }"), "")
		require.NoError(t, err)
		assert.Equal(t, want, strings.Count(program.Module().Funcs[0].String(), ir.OpFence.String()))
	}
}

func TestAtomicBuiltinsOfGCC(t *testing.T) {
	const items = 256
	for _, version := range []string{"1.2", "2.0"} {
		program, err := clc.Build([]byte(`kernel void k(global long *p) {
			long i = get_global_id(0), old = __atomic_load_n(p + 4, __ATOMIC_RELAXED);
			local uint count;
			if (get_local_id(0) == 0) __atomic_store_n(&count, 0, __ATOMIC_RELEASE);
			barrier(CLK_LOCAL_MEM_FENCE);
			__sync_fetch_and_add(p, __sync_add_and_fetch(&count, 1));
			__atomic_fetch_sub(p + 1, i, __ATOMIC_ACQ_REL);
			__atomic_max_fetch(p + 2, 100 - i, __ATOMIC_CONSUME);
			__c11_atomic_fetch_or(p + 3, 1L << i % 40, __ATOMIC_SEQ_CST);
			while (!__atomic_compare_exchange_n(p + 4, &old, old + 3, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {}
			if (__sync_bool_compare_and_swap(p + 5, 0, 9)) __sync_fetch_and_add(p + 6, 1);
			__atomic_fetch_add(p + 7, __sync_nand_and_fetch(p + 8, -1) == -1, __ATOMIC_RELAXED);
			__sync_synchronize();
			__atomic_signal_fence(__ATOMIC_SEQ_CST);
			double half_ = 0.5, before;
			__atomic_exchange((global double *)p + 9, &half_, &before, __ATOMIC_ACQUIRE);
			if (before == 0) __sync_lock_test_and_set(p + 10, 4);
		}`), "-Werror -cl-std=CL"+version)
		require.NoError(t, err)
		for _, mode := range testedModes() {
			got := make([]int64, 11)
			_, err := kerneltest.Launch{Module: program.Module(), Global: []uint64{items}, Local: []uint64{16}}.Try(mode, got)
			require.NoError(t, err)
			assert.Equal(t, []int64{16 * 136, -items * (items - 1) / 2, 100, 1<<40 - 1, 3 * items, 9, 1, items / 2, 0, 0x3fe << 52, 4}, got, mode)
		}
	}
}

func TestTrapFailsTheLaunch(t *testing.T) {
	program, err := clc.Build([]byte("kernel void k(global int *p, int bad) { if (get_global_id(0) == bad) __builtin_trap(); *p = 1; }"), "")
	require.NoError(t, err)
	launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{64}}
	for _, mode := range testedModes() {
		_, err := launch.Try(mode, []int32{0}, int32(64))
		require.NoError(t, err, mode)
		_, err = launch.Try(mode, []int32{0}, int32(37))
		require.ErrorAs(t, err, new(*exec.Fault), mode)
	}
}

func TestAssemblyIsAnErrorJustWhereAKernelReachesIt(t *testing.T) {
	library, err := clc.Compile([]byte(`int lane(void) { int r; asm("mov.u32 %0, %%laneid;" : "=r"(r)); return r; }
		int unset(int x) { int r; asm volatile("" : "=r"(r) : "r"(x)); return r; }
		int one(void) { return 1; }`), "", nil)
	require.NoError(t, err)
	for call, position := range map[string]string{"one()": "", "lane()": ":1:25:", "unset(1)": ":2:29:"} {
		kernel, err := clc.Compile([]byte("int one(void), lane(void), unset(int); kernel void k(global int *p) { *p = "+call+"; }"), "", nil)
		require.NoError(t, err)
		if _, err = clc.Link("", library, kernel); position == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, position+" error: inline assembly is not supported, and 'k' can reach")
		}
	}
}

func TestWeakDefinitionYields(t *testing.T) {
	weak, err := clc.Compile([]byte("__attribute__((weak)) int f(void) { return 1; } kernel void k(global int *p) { *p = f(); }"), "", nil)
	require.NoError(t, err)
	strong, err := clc.Compile([]byte("int f(void) { return 2; }"), "", nil)
	require.NoError(t, err)
	program, err := clc.Link("", weak, strong)
	require.NoError(t, err)
	got := []int32{0}
	kerneltest.Launch{Module: program.Module(), Global: []uint64{1}}.Compare(t, got)
	assert.EqualValues(t, 2, got[0])
}
