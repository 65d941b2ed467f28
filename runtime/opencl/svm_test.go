package opencl

import (
	"math/bits"
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/khr"
)

func onBothEngines(t *testing.T, test func(t *testing.T, f *fixture)) {
	for _, engine := range []exec.Engine{exec.JIT, exec.Interpreter} {
		t.Run(engine.String(), func(t *testing.T) { test(t, newFixtureOn(t, engine)) })
	}
}

func shared[T any](f *fixture, length int) []T {
	p := must(f.context.SVMAlloc(0, uint64(length)*uint64(unsafe.Sizeof(*new(T))), 0))
	f.Cleanup(func() { _ = f.context.SVMFree(p) }) // the test may have freed it
	return unsafe.Slice((*T)(p), length)
}

// run launches a kernel whose arguments are objects and shared pointers.
func (f *fixture) run(k *Kernel, items uint64, args ...any) error {
	for i, arg := range args {
		if p, ok := arg.(unsafe.Pointer); ok {
			require.NoError(f, k.SetSVMPointer(uint32(i), p))
		} else {
			require.NoError(f, k.SetObject(uint32(i), arg.(Object)))
		}
	}
	return errorOf(f.queue.NDRange(k, Range{Dims: 1, Global: &items}, blocking))
}

type link struct {
	next  *link
	value int64
}

const walkList = `typedef struct link { global struct link* next; long value; } link;
	kernel void k(global link* head) {
		global link* last = head;
		for (global link* at = head->next; at; last = at, at = at->next)
			head->value += at->value;
		last->next = head;
	}`

func needWidePointers(t *testing.T) {
	if NarrowHost {
		t.Skip("needs pointers as wide as the device's")
	}
}

func TestKernelsFollowAndStoreTheHostsPointers(t *testing.T) {
	needWidePointers(t)
	onBothEngines(t, func(t *testing.T, f *fixture) {
		head, middle, last := &shared[link](f, 3)[2], &shared[link](f, 1)[0], &link{value: 20}
		head.next, *middle = middle, link{last, 3}
		require.NoError(t, f.run(f.kernelIn("-cl-std=CL3.0", walkList), 1, unsafe.Pointer(head)))
		assert.Equal(t, int64(23), head.value)
		assert.Same(t, head, last.next)
	})
}

func TestABufferOnSharedMemoryHasItsAddress(t *testing.T) {
	needWidePointers(t)
	onBothEngines(t, func(t *testing.T, f *fixture) {
		links := shared[link](f, 16)
		links[8].next, links[1].value = &links[1], 5
		buffer := must(f.context.NewBuffer(nil, khr.MEM_USE_HOST_PTR, 16*16, pointer(links)))
		half := must(buffer.SubBuffer(0, khr.BUFFER_CREATE_TYPE_REGION, &BufferRegion{128, 128}))
		assert.Equal(t, true, must(half.Info(khr.MEM_USES_SVM_POINTER)))
		require.NoError(t, f.context.SVMFree(pointer(links)))
		require.NoError(t, f.run(f.kernel(walkList), 1, half))
		assert.Equal(t, int64(5), links[8].value)
		assert.Same(t, &links[8], links[1].next)
	})
}

func TestSharedPointersMayOverlap(t *testing.T) {
	onBothEngines(t, func(t *testing.T, f *fixture) {
		k := f.kernel("kernel void k(global int* a, global int* b) { a[1] = 1; b[0] = 2; b[-1] = a[1]; }")
		for _, data := range [][]int32{shared[int32](f, 2), make([]int32, 2)} {
			require.NoError(t, f.run(k, 1, pointer(data), pointer(data[1:])))
			assert.Equal(t, []int32{2, 2}, data)
		}
	})
}

func TestInterpreterKnowsTheBoundsOfSharedMemory(t *testing.T) {
	f := newFixtureOn(t, exec.Interpreter)
	k := f.kernelIn("-cl-std=CL3.0", "kernel void k(global int* global* p) { p[0][get_global_id(0)] = 1; }")
	table := shared[unsafe.Pointer](f, 1)
	table[0] = pointer(shared[int32](f, 4))
	require.NoError(t, f.run(k, 4, pointer(table)))
	assert.ErrorContains(t, f.run(k, 5, pointer(table)), "at offset 16 of shared memory, which has 16")
}

func TestHiddenPointersReachLargeMemoryByDefault(t *testing.T) {
	if bits.UintSize < 64 {
		t.Skip("needs a 64-bit address space")
	}
	far := uint32(0x90000000)
	memory := make([]byte, uint64(far)+64)
	memory[far+5] = 42
	address := uint64(uintptr(pointer(memory)))
	for _, hidden := range []string{
		"(global char *)*held", "*(global char *global *)held", "(union { ulong bits; global char *p; }){*held}.p", "kept",
	} {
		onBothEngines(t, func(t *testing.T, f *fixture) {
			k := f.kernelIn("-cl-std=CL2.0", `global char *kept;
				kernel void k(global int *out, global void *data, global uint *at) {
					global ulong *held = data; uint i = get_global_id(0);
					if (*at == 0) kept = (global char *)*held; else out[i] = (`+hidden+`)[*at + i];
				}`)
			out, held, at := shared[int32](f, 64), shared[uint64](f, 1), shared[uint32](f, 1)
			held[0] = address
			require.NoError(t, f.run(k, 1, pointer(out), pointer(held), pointer(at)))
			at[0] = far
			require.NoError(t, f.run(k, 64, pointer(out), pointer(held), pointer(at)), hidden)
			assert.EqualValues(t, 42, out[5], hidden)
		})
	}
	runtime.KeepAlive(memory)
}

func TestInterpreterKeepsAStrayIndexFromTheHostsMemory(t *testing.T) {
	f := newFixtureOn(t, exec.Interpreter)
	data, victim := shared[byte](f, 8), make([]byte, 1<<20)[1<<19:]
	distance := shared[uint64](f, 1)
	distance[0] = uint64(uintptr(pointer(victim))) - uint64(uintptr(pointer(data)))
	k := f.kernel("kernel void k(global char *p, global long *distance) { p[*distance] = 1; }")
	assert.ErrorContains(t, f.run(k, 1, pointer(data), pointer(distance)), "wild pointer")
	assert.Zero(t, victim[0])
}

func TestAWildSystemPointerIsAFault(t *testing.T) {
	onBothEngines(t, func(t *testing.T, f *fixture) {
		k := f.kernel("kernel void k(global char* p) { p[1L << 50] = 1; }")
		assert.ErrorContains(t, f.run(k, 1, pointer(make([]byte, 1))), ":1:45: kernel k: ")
	})
}

func TestCommandsOnSharedMemory(t *testing.T) {
	f := newFixture(t)
	q, a, b := f.queue, shared[byte](f, 8), make([]byte, 4)
	must(q.SVMFill(pointer(a[2:]), pointer([]byte{1, 2}), 2, 4, Order{}))
	must(q.SVMCopy(pointer(b), pointer(a[3:]), 4, Order{}))
	must(q.SVMMap(khr.MAP_READ, pointer(a), 8, blocking))
	assert.Equal(t, []byte{2, 1, 2, 0}, b)

	var given []unsafe.Pointer
	must(q.SVMFree([]unsafe.Pointer{pointer(b)}, func(list []unsafe.Pointer) { given = list }, Order{}))
	must(q.SVMFree([]unsafe.Pointer{pointer(a)}, nil, blocking))
	assert.Equal(t, []unsafe.Pointer{pointer(b)}, given)
	assertCode(t, khr.INVALID_VALUE, f.context.SVMFree(pointer(a)))
}

func TestCodesOfSharedMemoryCalls(t *testing.T) {
	f := newFixture(t)
	c, q, data, k := f.context, f.queue, shared[byte](f, 16), f.kernel("kernel void k(int n) {}")
	p := pointer(data)
	assertCodes(t, map[int32][]error{
		khr.INVALID_BUFFER_SIZE: {errorOf(c.SVMAlloc(0, 0, 0)), errorOf(c.NewBuffer(nil, khr.MEM_USE_HOST_PTR, 16, pointer(data[1:])))},
		khr.MEM_COPY_OVERLAP:    {errorOf(q.SVMCopy(p, pointer(data[3:]), 4, blocking))},
		khr.INVALID_ARG_VALUE:   {k.SetSVMPointer(0, p)},
		khr.INVALID_VALUE: {
			errorOf(c.SVMAlloc(khr.MEM_SVM_ATOMICS, 8, 0)), errorOf(c.SVMAlloc(khr.MEM_ALLOC_HOST_PTR, 8, 0)),
			errorOf(c.SVMAlloc(0, 8, 3)), errorOf(c.SVMAlloc(0, 8, 256)), c.SVMFree(pointer(data[1:])),
			errorOf(q.SVMCopy(p, nil, 4, blocking)), errorOf(q.SVMFill(p, p, 4, 20, blocking)), errorOf(q.SVMFill(pointer(data[2:]), p, 4, 4, blocking)),
			errorOf(q.SVMMap(khr.MAP_READ, p, 0, blocking)), errorOf(q.SVMUnmap(nil, blocking)),
			errorOf(q.SVMMigrate([]unsafe.Pointer{p}, []uintptr{17}, 0, blocking)), errorOf(q.SVMFree([]unsafe.Pointer{}, nil, blocking)),
			k.SetExecInfo(khr.KERNEL_EXEC_INFO_SVM_PTRS, 3, p), k.SetExecInfo(khr.KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, nil),
		},
	})
}
