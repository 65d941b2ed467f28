//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native

import (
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

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/pages"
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
	assert.EqualValues(t, 16, unsafe.Offsetof(control{}.suspend))
}

func TestCallingConvention(t *testing.T) {
	for name, test := range conventions {
		got, err := newThread(t).Call(mustLoad(t, test.code), 0, 0, [4]uint64{1, 20, 300, 4000})
		require.NoError(t, err, name)
		assert.Equal(t, test.want, got, name)
	}
}

// deepen makes the goroutine's stack grow, and so move.
func deepen(n uint64) uint64 {
	if n == 0 {
		return 0
	}
	return deepen(n-1) + 1
}

func TestConventionOfHostCalls(t *testing.T) {
	thread, code := newThread(t), mustLoad(t, callHostTwice)
	thread.Host = func(n uint64) uint64 {
		runtime.GC()
		return 10 * deepen(n)
	}
	got, err := thread.Call(code, 0, 0, [4]uint64{7000})
	require.NoError(t, err)
	assert.EqualValues(t, 700000, got)

	calls := 0
	thread.Host = func(uint64) uint64 {
		calls++
		thread.Cancel()
		return 0
	}
	_, err = thread.Call(code, 0, 0, [4]uint64{})
	require.ErrorIs(t, err, ErrCancelled)
	assert.Equal(t, 1, calls)
}

func TestRelocation(t *testing.T) {
	code := mustLoad(t, "*.......address."+loadThroughPrevious, Reloc{Offset: 8, Target: 0})
	got, err := newThread(t).Call(code, 16, 0, [4]uint64{})
	require.NoError(t, err)
	assert.EqualValues(t, '*', got)
}

func TestStackGrowsToTheStatedSize(t *testing.T) {
	code := mustLoad(t, useStack)
	thread := newThread(t)
	for _, size := range []uint64{64, 1 << 20, 100 << 20} {
		got, err := thread.Call(code, 0, int64(size), [4]uint64{size})
		require.NoError(t, err)
		assert.Equal(t, size, got)
	}
}

func fault(t *testing.T, thread *Thread, text string, arg uint64) Fault {
	_, err := thread.Call(mustLoad(t, text), 0, 0, [4]uint64{arg})
	var f *Fault
	require.ErrorAs(t, err, &f)
	return *f
}

func TestFaultsAreErrors(t *testing.T) {
	thread := newThread(t)
	assert.Equal(t, Fault{Offset: len(nop), Address: 0x123, Signal: syscall.SIGSEGV}, fault(t, thread, load, 0x123))
	assert.Equal(t, Fault{Offset: -1, Address: 0x40, Signal: syscall.SIGSEGV}, fault(t, thread, jump, 0x40))
	assert.Equal(t, syscall.SIGILL, fault(t, thread, undefined, 0).Signal)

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
				assert.Equal(t, &Fault{Offset: len(nop), Address: address, Signal: syscall.SIGSEGV}, err)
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
	page, err := pages.Reserve(os.Getpagesize(), pages.Inaccessible)
	require.NoError(t, err)
	defer pages.Release(page)
	require.NoError(t, pages.Protect(page, pages.Writable))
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
	flag, err := thread.Call(mustLoad(t, readFlag), 0, 0, [4]uint64{})
	require.NoError(t, err)
	assert.Zero(t, flag)
}

func allStacks() string {
	text := make([]byte, 1<<20)
	return string(text[:runtime.Stack(text, true)])
}

func BenchmarkCall(b *testing.B) {
	code, thread := mustLoad(b, ret), newThread(b)
	for b.Loop() {
		if _, err := thread.Call(code, 0, 0, [4]uint64{}); err != nil {
			b.Fatal(err)
		}
	}
}
