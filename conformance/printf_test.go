package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

// printRig runs the kernels of a module in one way. Each takes a buffer of zeros, or nothing.
type printRig struct {
	ctx     context.Context
	module  *ir.Module
	program *exec.Program
	session *inspect.Session // nil but for the checker
}

func onEveryPrintRig(t *testing.T, module *ir.Module, test func(*testing.T, printRig)) {
	for name, config := range map[string]exec.Config{
		"jit": {Threads: 4}, "one thread": {Threads: 1}, "interp": {Engine: exec.Interpreter, Threads: 4}, "checker": {Threads: 1},
	} {
		t.Run(name, func(t *testing.T) {
			executor := exec.New(config)
			defer executor.Close()
			rig := printRig{ctx: t.Context(), module: module, program: executor.Load(module)}
			defer rig.program.Close()
			if name == "checker" {
				rig.session = inspect.NewSession(inspect.Options{Check: true})
			}
			test(t, rig)
		})
	}
}

func (r printRig) run(name string, global, local uint64, output io.Writer) error {
	l := &exec.Launch{Dims: 1, Global: [3]uint64{global}, Local: [3]uint64{local}, Output: output, Enqueue: exec.Enqueue{DefaultQueue: 1}}
	l.Inspection = r.session.NewLaunch()
	for _, f := range r.module.Kernels() {
		if f.Name == name && len(f.Params) > 0 {
			memory, err := exec.Allocate(64)
			if err != nil {
				return err
			}
			defer memory.Free()
			l.Args = []exec.Arg{exec.BufferArg(memory)}
		}
	}
	return r.program.Kernel(name).Run(r.ctx, l)
}

type writerFunc func([]byte)

func (f writerFunc) Write(text []byte) (int, error) {
	f(text)
	return len(text), nil
}

// sayLine prints a line of lineBytes, so that few calls fill the buffer.
const (
	sayLine   = `#define SAY(item, step) printf("%8d %8d %2029s\n", (int)(item), (int)(step), "end")` + "\n"
	lineBytes = 2048
)

// lineCounter checks that each item's lines come whole, once and in order.
type lineCounter struct {
	t      *testing.T
	steps  map[int]int
	writes int
}

func newLineCounter(t *testing.T) *lineCounter { return &lineCounter{t: t, steps: map[int]int{}} }

func (c *lineCounter) Write(text []byte) (int, error) {
	c.writes++
	assert.LessOrEqual(c.t, len(text), feature.PrintfBufferSize+lineBytes)
	for line := range bytes.Lines(text) {
		var item, step int
		_, err := fmt.Sscan(string(line[:min(len(line), 18)]), &item, &step)
		if err != nil || step != c.steps[item] || len(line) != lineBytes || !bytes.HasSuffix(line, []byte(" end\n")) {
			c.t.Errorf("%d bytes that start %.20q, where step %d is due", len(line), line, c.steps[item])
			break
		}
		c.steps[item]++
	}
	return len(text), nil
}

func (c *lineCounter) expect(items, steps int) {
	assert.Greater(c.t, c.writes, 1)
	require.Len(c.t, c.steps, items)
	for item, got := range c.steps {
		require.Equal(c.t, steps, got, "item %d", item)
	}
}

func TestPrintfGoesOnWhenItsBufferIsFull(t *testing.T) {
	module := buildModule(t, sayLine+`
		#define ID get_global_id(0)
		kernel void plain() { for (int i = 0; i < 10; i++) SAY(ID, i); }
		__attribute__((noinline)) int next(int item, int step) { return step + 1 + SAY(item, step); }
		kernel void calls() { for (int i = 0; i < 10;) i = next(ID, i); }
		kernel void divergent() { for (int i = 0, step = 0; step < 10; i++) if (i % (ID % 3 + 1) == 0) SAY(ID, step++); }
		kernel void barriers() {
			local int steps[64];
			int l = get_local_id(0);
			for (int i = 0; i < 10; i++) {
				steps[63 - l] = i;
				barrier(CLK_LOCAL_MEM_FENCE);
				SAY(ID, steps[l]);
				barrier(CLK_LOCAL_MEM_FENCE);
			}
		}
		kernel void sub_groups() { for (int i = 0; i < 10; i++) SAY(ID, sub_group_reduce_add(i) / get_sub_group_size()); }
		kernel void children() {
			int first = ID;
			if (first % 256 == 0)
				enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(256), ^{ for (int i = 0; i < 10; i++) SAY(first + ID, i); });
		}
		kernel void locks(volatile global int* state) {
			for (int i = 0; i < 10;)
				if (!atomic_xchg(state, 1)) {
					SAY(0, state[1]++);
					atomic_xchg(state, 0);
					i++;
				}
		}`, "-cl-std=CL3.0")
	onEveryPrintRig(t, module, func(t *testing.T, rig printRig) {
		for _, name := range []string{"plain", "calls", "divergent", "barriers", "sub_groups", "children", "locks"} {
			lines := newLineCounter(t)
			require.NoError(t, rig.run(name, 512, 64, lines), name)
			if name == "locks" {
				lines.expect(1, 5120)
			} else {
				lines.expect(512, 10)
			}
		}
	})
}

func TestPrintfInAConstructor(t *testing.T) {
	module := buildModule(t, sayLine+`
		kernel void construct() { for (int i = 0; i < 3000; i++) SAY(0, i); }
		kernel void run() { SAY(0, 3000); }`, "")
	module.Kernels()[0].Kernel.Initializer = true
	onEveryPrintRig(t, module, func(t *testing.T, rig printRig) {
		lines := newLineCounter(t)
		require.NoError(t, rig.run("run", 1, 1, lines))
		lines.expect(1, 3001)
	})
}

func TestPrintfOfAMillionLinesTakesLittleMemory(t *testing.T) {
	executor := exec.New(exec.Config{Threads: 2})
	defer executor.Close()
	module := buildModule(t, `kernel void run() { printf("%7d %91f\n", (int)get_global_id(0), 1.5f); }`, "")
	rig := printRig{ctx: t.Context(), module: module, program: executor.Load(module)}
	defer rig.program.Close()
	lines, largest := 0, 0
	require.NoError(t, rig.run("run", 1_000_000, 0, writerFunc(func(text []byte) {
		lines, largest = lines+bytes.Count(text, []byte("1.500000\n")), max(largest, cap(text))
	})))
	assert.Equal(t, 1_000_000, lines)
	assert.Less(t, largest, 2*feature.PrintfBufferSize)
}

func TestPrintfBeforeAFaultComesOut(t *testing.T) {
	module := buildModule(t, sayLine+`kernel void run(global long* zero) {
		for (int i = 0; i < 3000; i++) SAY(0, i);
		*(global int*)(*zero + 64) = 1;
	}`, "")
	onEveryPrintRig(t, module, func(t *testing.T, rig printRig) {
		lines := newLineCounter(t)
		if err := rig.run("run", 1, 1, lines); rig.session == nil { // the checker goes on
			require.ErrorAs(t, err, new(*exec.Fault))
		}
		lines.expect(1, 3000)
	})
}

func TestAKernelThatPrintsForeverCanBeStopped(t *testing.T) {
	module := buildModule(t, sayLine+`
		kernel void lines() { for (uint i = 0;; i++) SAY(get_global_id(0), i); }
		kernel void wide() { printf("%100000000v16ld", (long16)get_global_id(0)); }`, "")
	onEveryPrintRig(t, module, func(t *testing.T, rig printRig) {
		for name, output := range map[string]io.Writer{"lines": newLineCounter(t), "wide": io.Discard} {
			ctx, cancel := context.WithCancel(rig.ctx)
			err := printRig{ctx, rig.module, rig.program, rig.session}.run(name, 256, 64, io.MultiWriter(output, writerFunc(func([]byte) { cancel() })))
			assert.ErrorIs(t, err, context.Canceled, name)
		}
	})
}

func TestABlockedWriterHoldsUpOnlyItsOwnLaunch(t *testing.T) {
	module := buildModule(t, sayLine+`kernel void run() { for (int i = 0; i < 10; i++) SAY(get_global_id(0), i); }`, "")
	onEveryPrintRig(t, module, func(t *testing.T, rig printRig) {
		held, other := newLineCounter(t), newLineCounter(t)
		block := sync.OnceFunc(func() {
			runtime.GC()
			assert.NoError(t, printRig{ctx: t.Context(), module: rig.module, program: rig.program}.run("run", 512, 64, other))
		})
		require.NoError(t, rig.run("run", 512, 64, io.MultiWriter(writerFunc(func([]byte) { block() }), held)))
		held.expect(512, 10)
		other.expect(512, 10)
	})
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, errors.New("no room") }

func TestPrintfSurvivesItsWriter(t *testing.T) {
	module := buildModule(t, sayLine+`
		kernel void until_failure() { while (SAY(0, 0) != -1); }
		kernel void run() { for (int i = 0; i < 10; i++) SAY(get_global_id(0), i); }`, "")
	onEveryPrintRig(t, module, func(t *testing.T, rig printRig) {
		require.NoError(t, rig.run("until_failure", 1, 1, failingWriter{}))
		require.ErrorContains(t, rig.run("run", 512, 64, writerFunc(func([]byte) { panic("broken writer") })), "broken writer")
		lines := newLineCounter(t)
		require.NoError(t, rig.run("run", 512, 64, lines))
		lines.expect(512, 10)
	})
}

func TestPrintfKeepsLargeCallsTogether(t *testing.T) {
	const vectors, width = 40, 10_000
	module := buildModule(t, fmt.Sprintf(`kernel void run() { long16 v = get_global_id(0); printf("%s\n"%s); }`,
		strings.Repeat(fmt.Sprintf("%%%dv16ld;", width/16), vectors), strings.Repeat(", v", vectors)), "")
	onEveryPrintRig(t, module, func(t *testing.T, rig printRig) {
		var text strings.Builder
		require.NoError(t, rig.run("run", 24, 2, &text))
		for item := range 24 {
			lane := fmt.Sprintf("%*d", width/16, item)
			line := strings.Repeat(strings.Repeat(lane+",", 15)+lane+";", vectors) + "\n"
			assert.Equal(t, 1, strings.Count(text.String(), line), "item %d", item)
		}
		assert.Equal(t, 24, strings.Count(text.String(), "\n"))
	})
}

func TestPrintfReadsStringsAtTheCall(t *testing.T) {
	const source = `kernel void run(global char* all, global char* endless) {
		local char shared[8][2];
		char own[2] = {0};
		int id = get_global_id(0);
		shared[id][1] = 0;
		for (int i = 0; i < 2; i++) {
			own[0] = 'a' + id + i, shared[id][0] = 'A' + id + i, all[2 * id] = '0' + id + i;
			printf("%s %s %s %.3s %s\n", own, shared[id], all + 2 * id, endless, (global char*)8);
		}
	}`
	l := kerneltest.Launch{Module: buildModule(t, source, "-w"), Global: []uint64{8}, Local: []uint64{8}}
	printed := l.Compare(t, make([]byte, 16), []byte("xyz"))
	var want []string
	for n := range 16 {
		k := n/2 + n%2
		want = append(want, fmt.Sprintf("%c %c %c xyz (null)", 'a'+k, 'A'+k, '0'+k))
	}
	assert.ElementsMatch(t, want, strings.Split(strings.TrimSpace(printed), "\n"))
}

func TestPrintfOfALongStringInSystemMemory(t *testing.T) {
	long := strings.Repeat("weft", feature.PrintfBufferSize/2)
	memory, err := exec.Allocate(int64(len(long) + 1))
	require.NoError(t, err)
	defer memory.Free()
	copy(memory.Bytes(), long)
	l := kerneltest.Launch{Module: buildModule(t, `kernel void run(global char* text) { printf("<%s>", text); }`, "-w"), Global: []uint64{1}}
	for _, mode := range []kerneltest.Mode{kerneltest.Reference, {}} {
		printed, err := l.Try(mode, exec.PointerArg(unsafe.Pointer(&memory.Bytes()[0]), nil))
		require.NoError(t, err)
		assert.True(t, printed == "<"+long+">", "%v prints %d bytes", mode, len(printed))
	}
}

func TestPrintfRunsForEachWorkItemThoughAllSayTheSame(t *testing.T) {
	const source = `__attribute__((noinline)) int say(int n) { return printf("call %d\n", n); }
	kernel void run(int n) {
		printf("first\n");
		for (int i = 0; i < n + say(n); i++) {
			barrier(CLK_LOCAL_MEM_FENCE);
			if (!printf("turn %v3hld\n", (int3)(i, n, 3))) barrier(CLK_LOCAL_MEM_FENCE);
		}
	}`
	printed := kerneltest.Launch{Module: buildModule(t, source, ""), Global: []uint64{74}, Local: []uint64{37}}.Compare(t, int32(2))
	counts := map[string]int{}
	for line := range strings.Lines(printed) {
		counts[line]++
	}
	assert.Equal(t, map[string]int{"first\n": 74, "call 2\n": 3 * 74, "turn 0,2,3\n": 74, "turn 1,2,3\n": 74}, counts)
}

// The values are live across the call, which keeps no register.
func TestPrintfInAColdBranchDisturbsNothing(t *testing.T) {
	const source = `kernel void run(global float4* out) {
		int id = get_global_id(0);
		float4 sum = id;
		for (int i = 0; i < 50; i++) {
			sum = sum * 0.5f + (float4)(i, id, 1, 2);
			if ((i * 7 + id) % 97 == 0) printf("%d %d %v4hlf\n", id, i, sum);
		}
		out[id] = sum;
	}`
	printed := kerneltest.Launch{Module: buildModule(t, source, ""), Global: []uint64{194}}.Compare(t, make([]float32, 4*194))
	assert.Equal(t, 100, strings.Count(printed, "\n"))
}
