package conformance

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

// growthShapes are kernels whose middle is repeated, with # for the number of each copy. So is
// an ending of the form EACH(text).
var growthShapes = []struct {
	name                  string
	copies                int
	before, middle, after string
}{
	{"switch", 300, "switch (in[i]) {", "case #: s = s * 1#5 + in[i + # % 50]; break;", "}"},
	{"switch that falls through", 200, "switch (in[i]) {", "case #: s = s * 1#5 + in[i + # % 50];", "}"},
	{"exits of a loop", 70, "for (int j = 0; j < in[i]; j++) {", "if (s % 1000 == #) { out[i] = s + #; return; } s = s * 3 + in[i + j + #];", "}"},
	{"atomics", 150, "", "s += atomic_add(out + 64 + i, s + #);", ""},
	{"compare-and-swap loops", 300, "", "{ uint old; do old = out[64 + i]; while (atomic_cmpxchg(out + 64 + i, old, old * 3 + s + #) != old); s += old; }", ""},
	{"wide hash", 60, "ulong h = 5381;", "h = (h << 5) + h + ((global uchar *)in)[i + #];", "s = h;"},
	{"barriers after a return", 40, "if (i >= in[1]) return;", "if (in[0] > #) EXCHANGE(#)", ""},
	{"barriers under varying tests", 25, "", "if (in[i / 64] > #) EXCHANGE(#)", ""},
	{"barriers in one loop", 20, "if (i >= in[1]) return; for (int j = 0; j < in[2] % 4; j++) {", "if (in[j] > #) EXCHANGE(#)", "}"},
	{"loops with barriers", 20, "", "for (int j = 0; j < in[#] % 4; j++) EXCHANGE(j)", ""},
	{"values across all later barriers", 300, "", "EXCHANGE(#) uint v# = s;", "EACH(s = s * 3 + v#;)"},
	{"unions", 20, "", "{ union { uint4 v; uchar b[16]; } x, y; fill(x.b, #); fill(y.b, 1); y.v = x.v = s; check(x.b, y.b); }", ""},
}

const growthPrelude = `
#define EXCHANGE(j) { t[i] = s; barrier(CLK_LOCAL_MEM_FENCE); s += t[(i + j) % 64]; barrier(CLK_LOCAL_MEM_FENCE); }
__attribute__((noinline)) void fill(uchar *p, int c) { for (int i = 0; i < 16; i++) p[i] = c + i; }
void check(const uchar *p, const uchar *q) { for (int i = 0; i < 16; i++) if (p[i] != q[i]) printf("byte %d\n", i); }
kernel void k(global const uint *in, global uint *out) {
	local uint t[64];
	uint i = get_local_id(0), s = in[i];
`

func repeated(text string, copies int) string {
	var all strings.Builder
	for i := range copies {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)) + "\n")
	}
	return all.String()
}

func growthLaunch(t *testing.T, body string) kerneltest.Launch {
	program, err := clc.Build([]byte(growthPrelude+body+"out[i] = s; }"), "-w -cl-std=CL3.0")
	require.NoError(t, err)
	return kerneltest.Launch{Module: program.Module(), Global: []uint64{64}, Local: []uint64{64}}
}

// growthInput lets every work-item pass `i < in[1]`.
func growthInput() []uint32 {
	in := make([]uint32, 2048)
	for i := range in {
		in[i] = uint32(i*i*7+i*80+11) % 401
	}
	return in
}

func bytesAllocatedBy(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// Nearly all that a build does leaves something in memory, so the bytes that it allocates measure its work.
func TestBuildsGrowInStepWithTheirSource(t *testing.T) {
	const factor, mostPerCopy = 4, 1 << 20
	for _, shape := range growthShapes {
		t.Run(shape.name, func(t *testing.T) {
			work := func(copies int) int {
				after := shape.after
				if text, ok := strings.CutPrefix(after, "EACH("); ok {
					after = repeated(strings.TrimSuffix(text, ")"), copies)
				}
				launch := growthLaunch(t, shape.before+repeated(shape.middle, copies)+after)
				want, got := make([]uint32, 128), make([]uint32, 128)
				launch.Run(t, growthInput(), want)
				bytes := bytesAllocatedBy(func() {
					_, err := launch.Try(kerneltest.Mode{Engine: exec.JIT}, growthInput(), got)
					require.NoError(t, err)
				})
				assert.Equal(t, want, got)
				return bytes
			}
			small, large := work(shape.copies), work(factor*shape.copies)
			assert.Less(t, large, 3*factor*small/2)
			assert.Less(t, small, mostPerCopy*shape.copies)
		})
	}
}

func TestKernelsShareOneCopyOfALargeConstant(t *testing.T) {
	const kernels, tableBytes = 10, 4 << 20
	source := `constant uint table[1 << 20] = {5, 6, 7, [(1 << 20) - 1] = 9}, few[] = {3, 4};
		constant uint *constant places[] = {table + 1, few};` +
		repeated(`kernel void k#(global ulong *out, uint zero) {
			out[0] = (ulong)table;
			out[1] = table[zero + (1 << 20) - 1] + table[zero + 3] + #;
			out[2] = places[zero] - table + 10 * (places[zero + 1] == few) + 100 * places[zero + 1][1];
		}`, kernels)
	built, err := clc.Build([]byte(source), "")
	require.NoError(t, err)
	for _, engine := range []exec.Engine{exec.Interpreter, exec.JIT} {
		executor := exec.New(exec.Config{Engine: engine})
		t.Cleanup(executor.Close)
		program := executor.Load(built.Module())
		t.Cleanup(program.Close)
		out, err := exec.Allocate(24)
		require.NoError(t, err)
		t.Cleanup(out.Free)
		addresses := map[uint64]bool{}
		bytes := bytesAllocatedBy(func() {
			for i := range 2 * kernels { // with two offsets, and so two variants
				launch := exec.Launch{Dims: 1, Global: [3]uint64{1}, Offset: [3]uint64{uint64(i % 2)}}
				launch.Args = []exec.Arg{exec.BufferArg(out), exec.ValueArg(make([]byte, 4))}
				require.NoError(t, program.Kernel(fmt.Sprint("k", i/2)).Run(t.Context(), &launch))
				results := clUlong.unpack(out.Bytes())
				assert.Equal(t, []uint64{uint64(9 + i/2), 411}, results[1:], engine)
				addresses[results[0]] = true
			}
		})
		assert.Len(t, addresses, 1, engine)
		assert.Less(t, bytes, kernels*tableBytes/2, engine)
	}
}
