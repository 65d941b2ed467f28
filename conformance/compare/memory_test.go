package compare

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/runtime/cl"
)

func TestEffectsHappenOnce(t *testing.T) {
	s := open(t, `
		int launches;
		global int* counter = &launches;
		kernel void k(global int* out) { *out = ++*counter; printf("launch %d\n", launches); }`)
	out := make([]int32, 1)
	assert.Equal(t, "weft: compare: kernel k: the engines agree in launch 1\n", s.run("k", cl.Global(1), out)+s.run("k", cl.Global(1), out))
	assert.EqualValues(t, 2, out[0])
	assert.Equal(t, "launch 1\nlaunch 2\n", s.printed.String())
}

func TestBothEnginesSeeTheSameGroupsAndAddresses(t *testing.T) {
	s := open(t, `kernel void k(global ulong* out) {
		out[get_global_linear_id()] = (ulong)out + get_local_size(0) * 1000 + get_local_id(1) + get_num_groups(1);
	}`)
	assert.Contains(t, s.run("k", cl.Global(6, 40), make([]uint64, 241)[1:]), "agree")
}

func TestOverlappingArguments(t *testing.T) {
	s := open(t, `
		kernel void agree(global int* whole, global int* part) { part[0] += 5; whole[0] = whole[32] + (part - whole); }
		kernel void differ(PROBE, global const int* same, global int* whole, global int* part) { whole[33] = whole[70] = JIT; }`)
	whole := must(cl.NewBuffer[int32](s.context, 96))
	part := must(whole.Slice(32, 64))
	assert.Contains(t, s.run("agree", cl.Global(1), whole, part), "agree in")
	first := make([]int32, 1)
	require.NoError(t, s.queue.Run(t.Context(), cl.Read(first, whole, 0)))
	assert.EqualValues(t, 37, first[0])
	said := s.run("differ", cl.Global(1), probe(), whole, whole, part)
	assert.Contains(t, said, "(int* whole), in 1 of 96 elements: whole[70] is 1")
	assert.Contains(t, said, "(int* part), in 1 of 32 elements: part[1] is 1")
	assert.NotContains(t, said, "same")
}

func TestChildren(t *testing.T) {
	s := open(t, `
		kernel void k(PROBE, global int* out, int wrong) {
			out[0]++;
			enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{
				printf("child\n");
				enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(2), ^{
					out[1 + get_global_id(0)] += out[0] + wrong * JIT;
				});
			});
		}
		kernel void timed(global ulong* times) {
			clk_event_t e;
			enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), 0, NULL, &e, ^{});
			capture_event_profiling_info(e, CLK_PROFILING_COMMAND_EXEC_TIME, times);
			release_event(e);
		}`)
	out := make([]int32, 3)
	assert.Equal(t, "weft: compare: kernel k: the engines agree in launch 1\n", s.run("k", cl.Global(1), probe(), out, 0))
	assert.Contains(t, s.run("k", cl.Global(1), probe(), out, 10), "in 2 of 3 elements: out[1] is 13 on the JIT and 3 on")
	assert.Equal(t, []int32{2, 13, 13}, out)
	assert.Equal(t, "child\nchild\n", s.printed.String())
	times := make([]uint64, 2)
	assert.Contains(t, s.run("timed", cl.Global(1), times), "it reads the clock")
	assert.NotContains(t, times, uint64(0))
}

func TestPipes(t *testing.T) {
	s := open(t, `
		kernel void put(PROBE, write_only pipe int2 p, int wrong) { int2 v = (int2)(7, wrong * JIT); write_pipe(p, &v); }
		kernel void extra(PROBE, write_only pipe int2 p) { int2 v = 0; if (JIT) write_pipe(p, &v); }
		kernel void get(read_only pipe int2 p, global int* out) { for (int2 v; read_pipe(p, &v) == 0;) *out += 100 + v.x + v.y; }`)
	pipe, out := must(cl.NewPipe[[2]int32](s.context, 8)), make([]int32, 1)
	assert.Contains(t, s.run("put", cl.Global(1), probe(), pipe, 0), "agree")
	assert.Contains(t, s.run("put", cl.Global(1), probe(), pipe, 3), "p[1].y is 3 on the JIT and 0 on")
	assert.Contains(t, s.run("extra", cl.Global(1), probe(), pipe), "p.packets_written is 3 on the JIT and 2 on")
	assert.Contains(t, s.run("get", cl.Global(1), pipe, out), "agree")
	assert.EqualValues(t, 317, out[0])
}

type node struct {
	Next  uint64
	Value int64
}

const chase = `
	typedef struct node { global struct node* next; long value; } node;
	kernel void chase(PROBE, global node* n, int wrong) { for (; n; n = n->next) n->value += 1 + (n->next ? 0 : wrong * JIT); }`

func TestSharedMemory(t *testing.T) {
	s := open(t, chase+`
		kernel void before(PROBE, global node* n) { n[-1].value = JIT; }
		typedef struct { constant char* text; } label;
		kernel void name(global label* l) { l->text = "name"; }`)
	head, tail := must(cl.NewShared[node](s.context, 2)), must(cl.NewShared[node](s.context, 2))
	head.Slice()[0].Next = tail.Address(1)
	assert.Contains(t, s.run("chase", cl.Global(1), probe(), head.Slice(), 0), "agree")
	assert.Regexp(t, `shared memory, in 1 of 32 elements: \(\(uchar\*\)0x\w+\)\[24\] is 7 on the JIT and 2 on`, s.run("chase", cl.Global(1), probe(), head.Slice(), 5))
	assert.Equal(t, []int64{2, 7}, []int64{head.Slice()[0].Value, tail.Slice()[1].Value})
	said := s.run("before", cl.Global(1), probe(), head.Slice()[1:])
	assert.Contains(t, said, "n[-1].value is 1 on the JIT and 0 on")
	assert.Contains(t, said, "hint: a host that writes shared memory")
	assert.Contains(t, s.run("name", cl.Global(1), make([]struct{ Text uint64 }, 1)), "agree")
}

func TestHostMemoryIsSkippedOnce(t *testing.T) {
	s := open(t, chase)
	foreign := must(exec.Allocate(2 << 20)) // too large to have neighbours
	defer foreign.Free()
	tail := (*node)(unsafe.Pointer(&foreign.Bytes()[1<<20]))
	head := []node{{Next: uint64(uintptr(unsafe.Pointer(tail)))}}
	assert.Equal(t, "weft: compare: kernel chase: launch 1 is skipped, as are others like it: it works on host memory of unknown extent\n",
		s.run("chase", cl.Global(1), probe(), head, 0)+s.run("chase", cl.Global(1), probe(), head, 0))
	assert.EqualValues(t, 2, tail.Value)
	head[0].Next = 0
	assert.Contains(t, s.run("chase", cl.Global(1), probe(), head, 0), "agree")
}

func TestOtherLaunchesThatCannotBeCompared(t *testing.T) {
	const source = `#pragma OPENCL EXTENSION cl_khr_kernel_clock : enable
		kernel void k(global ulong* out) { *out = clock_read_device(); }`
	assert.Contains(t, open(t, source).run("k", cl.Global(1), make([]uint64, 1)), "skipped, as are others like it: it reads the clock")
	assert.Contains(t, openOn(t, cl.Interpreter, source).run("k", cl.Global(1), make([]uint64, 1)), "it does not run on the JIT")
}

// meet runs a kernel that sets flags[0] and then waits for flags[1], and calls between in the meantime.
func (s *session) meet(flags []int32, between func(), kernel string, args ...any) string {
	clear(flags)
	done := must(s.queue.Enqueue(s.Context(), s.launch(kernel, cl.Global(1), append([]any{flags}, args...)...)))
	require.NoError(s, s.queue.Flush())
	for atomic.LoadInt32(&flags[0]) == 0 {
		runtime.Gosched()
	}
	between()
	atomic.StoreInt32(&flags[1], 1)
	require.NoError(s, done.Wait(s.Context()))
	return s.said()
}

const meeting = `
	kernel void wait(global atomic_int* flags) { atomic_store(flags, 1); while (!atomic_load(flags + 1)); }
	// Only the JIT waits, so the interpreter comes to an end without the host.
	#define MEET(scope) atomic_store(flags, 1); \
		while (JIT && !atomic_load_explicit(flags + 1, memory_order_acquire, scope)); \
		atomic_store(flags + 1, 1);
	// A pointer made from a number might lead to any shared memory.
	kernel void pause(global atomic_int* flags, PROBE, global int* out) { MEET(memory_scope_device) ++*(global int*)(ulong)out; }
	kernel void talk(global atomic_int* flags, PROBE, global int* out) { MEET(memory_scope_all_svm_devices) out[0]++; }
	kernel void add(global int* out) { out[get_global_id(0)]++; }`

func TestAKernelThatTalksToTheHostIsSkipped(t *testing.T) {
	s := open(t, meeting)
	flags, out := must(cl.NewShared[int32](s.context, 2)).Slice(), must(cl.NewShared[int32](s.context, 1)).Slice()
	assert.Contains(t, s.meet(flags, func() {}, "wait"), "launch 1 is skipped, as are others like it: it seems to wait for the host")
	assert.Empty(t, s.meet(flags, func() {}, "wait"))
	assert.Contains(t, s.meet(flags, func() { out[0] = 10 }, "talk", probe(), out), "it shares atomics with the running host")
	assert.EqualValues(t, 11, out[0])
}

func TestWritesOfOthersAreKeptAndNotBlamed(t *testing.T) {
	s := open(t, meeting)
	flags, bystander := must(cl.NewShared[int32](s.context, 2)).Slice(), must(cl.NewShared[int32](s.context, 1)).Slice()
	out, other := must(cl.NewBuffer[int32](s.context, 2)), must(s.context.NewQueue(nil))
	assert.Contains(t, s.meet(flags, func() { bystander[0] = 9 }, "pause", probe(), out), "agree")
	assert.EqualValues(t, 9, bystander[0])
	said := s.meet(flags, func() { require.NoError(t, other.Run(t.Context(), s.launch("add", cl.Global(1).Offset(1), out))) }, "pause", probe(), out)
	assert.Contains(t, said, "kernel pause: launch 2 is skipped, as are others like it: another launch used its memory at the same time")
	got := make([]int32, 2)
	require.NoError(t, s.queue.Run(t.Context(), cl.Read(got, out, 0)))
	assert.Equal(t, []int32{2, 1}, got)
}

func TestManyQueuesOnPartsOfOneBuffer(t *testing.T) {
	const queues, launches, items = 4, 50, 256
	s := open(t, meeting)
	out := must(cl.NewBuffer[int32](s.context, queues*items))
	var running sync.WaitGroup
	for i := range queues {
		q := must(s.context.NewQueue(nil))
		running.Go(func() {
			for range launches {
				assert.NoError(t, q.Run(t.Context(), s.launch("add", cl.Global(items).Offset(i*items), out)))
			}
		})
	}
	running.Wait()
	got := make([]int32, queues*items)
	require.NoError(t, s.queue.Run(t.Context(), cl.Read(got, out, 0)))
	assert.Equal(t, slices.Repeat([]int32{launches}, queues*items), got)
	assert.NotContains(t, s.said(), "DIFFER")
}
