package native

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/weftcl/weft/exec/internal/abi"
)

const (
	ret = "\xc3"
	// mov dword [rdi], 1; loop: cmp dword [r15], 0; je loop; jmp [r15+8]
	signalThenPoll = "\xc7\x07\x01\x00\x00\x00" + "\x41\x83\x3f\x00" + "\x74\xfa" + "\x41\xff\x67\x08"
	// nop; mov rax, [rdi]
	load = "\x90" + "\x48\x8b\x07" + ret
)

func mustLoad(t testing.TB, text string, relocs ...Reloc) *Code {
	if reason := Unsupported(); reason != "" {
		t.Skip(reason)
	}
	code, err := Load([]byte(text), relocs...)
	require.NoError(t, err)
	t.Cleanup(code.Free)
	return code
}

func newThread(t testing.TB) *Thread {
	thread := NewThread()
	t.Cleanup(thread.Close)
	return thread
}

func TestControlBlockLayout(t *testing.T) {
	assert.EqualValues(t, controlSize, unsafe.Sizeof(control{}))
	assert.EqualValues(t, 0, unsafe.Offsetof(control{}.cancel))
	assert.EqualValues(t, 8, unsafe.Offsetof(control{}.abandon))
}

func TestCallingConvention(t *testing.T) {
	for name, test := range map[string]struct {
		code string
		want uint64
	}{
		// lea rax, [rdi+rsi]; add rax, rdx; add rax, rcx
		"arguments": {"\x48\x8d\x04\x37\x48\x01\xd0\x48\x01\xc8" + ret, 4321},
		// lea rax, [rsp+8]; and eax, 127
		"stack alignment": {"\x48\x8d\x44\x24\x08\x83\xe0\x7f" + ret, 0},
		// stmxcsr [rsp-8]; mov eax, [rsp-8]
		"floating-point mode": {"\x0f\xae\x5c\x24\xf8\x8b\x44\x24\xf8" + ret, defaultMode},
		// xor ebp, ebp; xor ebx, ebx; xor r14d, r14d; vpcmpeqd ymm15, ymm15, ymm15; mov eax, 7
		"registers that Go reserves": {"\x31\xed\x31\xdb\x45\x31\xf6\xc4\x41\x05\x76\xff\xb8\x07\x00\x00\x00" + ret, 7},
	} {
		got, err := newThread(t).Call(mustLoad(t, test.code), 0, 0, [4]uint64{1, 20, 300, 4000})
		require.NoError(t, err, name)
		assert.Equal(t, test.want, got, name)
	}
}

func TestRelocation(t *testing.T) {
	// A byte of data, then mov rax, imm64; movzx eax, byte [rax]
	code := mustLoad(t, "\x2a"+"\x48\xb8........\x0f\xb6\x00"+ret, Reloc{Offset: 3, Target: 0})
	got, err := newThread(t).Call(code, 1, 0, [4]uint64{})
	require.NoError(t, err)
	assert.EqualValues(t, 42, got)
}

func TestStackGrowsToTheStatedSize(t *testing.T) {
	// sub rsp, rdi; mov [rsp], rdi; mov rax, [rsp]; add rsp, rdi
	code := mustLoad(t, "\x48\x29\xfc\x48\x89\x3c\x24\x48\x8b\x04\x24\x48\x01\xfc"+ret)
	thread := newThread(t)
	for _, size := range []uint64{64, 1 << 20, 100 << 20} {
		got, err := thread.Call(code, 0, int64(size), [4]uint64{size})
		require.NoError(t, err)
		assert.Equal(t, size, got)
	}
}

func TestFaultsAreErrors(t *testing.T) {
	thread := newThread(t)
	fault := func(text string, arg uint64) Fault {
		_, err := thread.Call(mustLoad(t, text), 0, 0, [4]uint64{arg})
		var f *Fault
		require.ErrorAs(t, err, &f)
		return *f
	}
	assert.Equal(t, Fault{Offset: 1, Address: 0x123, Signal: syscall.SIGSEGV}, fault(load, 0x123))
	assert.Equal(t, Fault{Offset: 1, Signal: syscall.SIGSEGV}, fault(load, 1<<62), "non-canonical")
	assert.Equal(t, Fault{Offset: -1, Address: 0x40, Signal: syscall.SIGSEGV}, fault("\x57"+ret, 0x40), "push rdi")
	assert.Equal(t, Fault{Offset: 3, Address: 0x40, Signal: syscall.SIGSEGV}, fault("\x48\x89\xfc"+ret, 0x40), "mov rsp, rdi")
	assert.Equal(t, syscall.SIGILL, fault("\x0f\x0b", 0).Signal, "ud2")
	assert.Equal(t, syscall.SIGFPE, fault("\xf7\xf7", 0).Signal, "div edi")
	assert.True(t, fault("\xe8\xfb\xff\xff\xff", 0).StackOverflow, "call to itself")

	code := mustLoad(t, load)
	got, err := thread.Call(code, 0, 0, [4]uint64{abi.Address(code.Bytes())})
	require.NoError(t, err)
	assert.EqualValues(t, load[0], byte(got))
}

func TestConcurrentFaultsKeepTheirOwnAddresses(t *testing.T) {
	code := mustLoad(t, load)
	var group sync.WaitGroup
	for address := range uint64(8) {
		thread := newThread(t)
		group.Go(func() {
			for range 200 {
				_, err := thread.Call(code, 0, 0, [4]uint64{address})
				assert.Equal(t, &Fault{Offset: 1, Address: address, Signal: syscall.SIGSEGV}, err)
			}
		})
	}
	group.Wait()
}

func TestGoStillHandlesItsOwnFaults(t *testing.T) {
	require.NoError(t, catchFaults())
	var nowhere *atomic.Int32
	assert.Panics(t, func() { nowhere.Load() })
}

// The code ends only once cancelled, so this test would hang if the collector waited for it.
func TestCollectorAndProfilerRunDuringACall(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	page, err := unix.Mmap(-1, 0, pageSize, writable, anonymous)
	require.NoError(t, err)
	code, thread, done := mustLoad(t, signalThenPoll), newThread(t), make(chan error)
	go func() {
		_, err := thread.Call(code, 0, 0, [4]uint64{abi.Address(page)})
		done <- err
	}()
	for (*atomic.Uint32)(unsafe.Pointer(&page[0])).Load() == 0 {
		runtime.Gosched()
	}
	for range 100 {
		runtime.GC()
	}
	assert.Contains(t, allStacks(), "native.(*Thread).Call")
	thread.Cancel()
	assert.ErrorIs(t, <-done, ErrCancelled)

	thread.Resume()
	flag, err := thread.Call(mustLoad(t, "\x41\x8b\x07"+ret), 0, 0, [4]uint64{}) // mov eax, [r15]
	require.NoError(t, err)
	assert.Zero(t, flag)
	require.NoError(t, unix.Munmap(page))
}

func allStacks() string {
	text := make([]byte, 1<<20)
	return string(text[:runtime.Stack(text, true)])
}

func TestManyPiecesOfCodeShareMappings(t *testing.T) {
	mappings := func() int {
		text, err := os.ReadFile("/proc/self/maps")
		require.NoError(t, err)
		return bytes.Count(text, []byte("\n"))
	}
	before := mappings()
	for i := range 4000 {
		if code := mustLoad(t, ret); i%3 == 0 {
			code.Free()
		}
	}
	assert.Less(t, mappings()-before, 50)
}

func BenchmarkCall(b *testing.B) {
	code, thread := mustLoad(b, ret), newThread(b)
	for b.Loop() {
		if _, err := thread.Call(code, 0, 0, [4]uint64{}); err != nil {
			b.Fatal(err)
		}
	}
}
