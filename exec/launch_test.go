package exec_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
)

func parse(t testing.TB, text string) *ir.Module {
	module, err := ir.Parse(text)
	require.NoError(t, err)
	for _, f := range module.Funcs {
		require.NoError(t, ir.Verify(f))
	}
	return module
}

// load returns the module's kernel k on an executor of its own.
func load(t testing.TB, config exec.Config, module *ir.Module) *exec.Kernel {
	executor := exec.New(config)
	program := executor.Load(module)
	t.Cleanup(executor.Close)
	t.Cleanup(program.Close)
	return program.Kernel("k")
}

func onBothEngines(t *testing.T, module *ir.Module, test func(*testing.T, *exec.Kernel)) {
	for _, engine := range []exec.Engine{exec.Interpreter, exec.JIT} {
		t.Run(engine.String(), func(t *testing.T) { test(t, load(t, exec.Config{Engine: engine, Threads: 4}, module)) })
	}
}

func allocate(t testing.TB, size int64) *exec.Memory {
	memory, err := exec.Allocate(size)
	require.NoError(t, err)
	t.Cleanup(memory.Free)
	return memory
}

func words(m *exec.Memory) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(&m.Bytes()[0])), len(m.Bytes())/4)
}

func linear(global, local uint64, args ...exec.Arg) *exec.Launch {
	return &exec.Launch{Dims: 1, Global: [3]uint64{global}, Local: [3]uint64{local}, Args: args}
}

func longArg(n int64) exec.Arg {
	return exec.ValueArg(binary.LittleEndian.AppendUint64(nil, uint64(n)))
}

const increment = `kernel @k(%out ptr.global) {
entry:
  %id = globalid i64 [0]
  %at = ptradd ptr.global %out, %id [4]
  %old = load i32 %at
  %new = add i32 %old, 1
  store %at, %new
  return
}`

func TestBadLaunchesAreRefused(t *testing.T) {
	kernel := load(t, exec.Config{}, parse(t, "kernel @k(%n i64, %tile ptr.local) {\nentry:\nreturn\n}"))
	n, tile := longArg(0), exec.LocalArg(1)
	for want, l := range map[string]*exec.Launch{
		"1 arguments for 2 parameters":        linear(1, 1, n),
		"argument 1 (tile) is not set":        linear(1, 1, n, exec.Arg{}),
		"argument 0 (n) is of the wrong kind": linear(1, 1, tile, tile),
		"has 1 bytes, not 8":                  linear(1, 1, exec.ValueArg([]byte{0}), tile),
		"local size is zero in dimension 1":   {Dims: 2, Global: [3]uint64{4, 4}, Local: [3]uint64{4}, Args: []exec.Arg{n, tile}},
		"more than 4096 work-items":           linear(8192, 8192, n, tile),
		"4 dimensions":                        {Dims: 4, Args: []exec.Arg{n, tile}},
		"overflows in dimension 1":            {Dims: 2, Global: [3]uint64{1 << 40, 1 << 40}, Args: []exec.Arg{n, tile}},
	} {
		err := kernel.Run(t.Context(), l)
		assert.ErrorIs(t, err, exec.ErrInvalidLaunch)
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorIs(t, kernel.Run(t.Context(), linear(1, 1, n, exec.LocalArg(feature.LocalMemorySize+1))), exec.ErrResources)
	assert.NoError(t, kernel.Run(t.Context(), linear(1, 1, n, exec.LocalArg(feature.LocalMemorySize))))
	assert.NoError(t, kernel.Run(t.Context(), linear(0, 0, n, tile)))
}

func TestTooMuchPrivateMemoryIsAnError(t *testing.T) {
	onBothEngines(t, parse(t, `kernel @k(%i i64) {
entry:
  %big = alloca ptr.private "big" size 400000000 align 4
  %id = localid i64 [0]
  %at = ptradd ptr.private %big, %id [4]
  store.volatile %at, i32:1
  barrier [1]
  %other = ptradd ptr.private %big, %i [4]
  %x = load.volatile i32 %other
  return
}`), func(t *testing.T, kernel *exec.Kernel) {
		assert.EqualValues(t, 400000000, kernel.PrivateMemory())
		assert.ErrorIs(t, kernel.Run(t.Context(), linear(64, 64, longArg(0))), exec.ErrResources)
	})
}

func TestFaultNamesTheLineAndSparesLaterLaunches(t *testing.T) {
	module := parse(t, `kernel @k(%out ptr.global, %i i64) {
entry:
  %at = ptradd ptr.global %out, %i [4]
  %x = load i32 %at
  %old = atomic i32 %out, %x [or]
  return
}`)
	module.Funcs[0].Entry().Values[1].Pos = &ir.Pos{File: &ir.File{Name: "k.cl", Text: []byte("\n\n x")}, Offset: 3}
	onBothEngines(t, module, func(t *testing.T, kernel *exec.Kernel) {
		const size = 3 << 20
		out := exec.BufferArg(allocate(t, 4*size))
		for _, l := range []*exec.Launch{
			linear(64, 1, exec.BufferArg(nil), longArg(0)), linear(64, 1, out, longArg(1<<50)), linear(64, 1, out, longArg(size+100000)),
		} {
			var fault *exec.Fault
			require.ErrorAs(t, kernel.Run(t.Context(), l), &fault)
			assert.Contains(t, fault.Error(), "k.cl:3:2: kernel k: ")
		}
		assert.NoError(t, kernel.Run(t.Context(), linear(64, 1, out, longArg(size+100))), "just past the end")
		assert.NoError(t, kernel.Run(t.Context(), linear(64, 1, out, longArg(-100))), "just before the start")
	})
}

func TestOverrunOfAPrivateArrayIsAFault(t *testing.T) {
	onBothEngines(t, parse(t, `kernel @k(%n i64) {
entry:
  %a = alloca ptr.private "a" size 16 align 8
  jump -> loop
loop:
  %i = phi i64 entry: 0, loop: %next
  %at = ptradd ptr.private %a, %i [8]
  store.volatile %at, %n
  %next = add i64 %i, 1
  %again = slt bool %next, %n
  branch %again -> loop, done
done:
  return
}`), func(t *testing.T, kernel *exec.Kernel) {
		for _, n := range []int64{700, 1 << 20} { // over the frame, and on into the guard
			var fault *exec.Fault
			assert.ErrorAs(t, kernel.Run(t.Context(), linear(1, 1, longArg(n))), &fault)
		}
		assert.NoError(t, kernel.Run(t.Context(), linear(1, 1, longArg(2))))
	})
}

// Each group counts itself in, then waits until the count reaches n.
const rendezvous = `kernel @k(%count ptr.global, %n i64) {
entry:
  %old = atomic i64 %count, 1 [add]
  jump -> wait
wait:
  %seen = atomic i64 %count, 0 [add]
  %early = slt bool %seen, %n
  branch %early -> wait, done
done:
  return
}`

func TestGroupsThatWaitForEachOtherGetAThreadEach(t *testing.T) {
	onBothEngines(t, parse(t, rendezvous), func(t *testing.T, kernel *exec.Kernel) {
		count := allocate(t, 8)
		for _, n := range []int64{0, 0, 0, 4} {
			clear(count.Bytes())
			require.NoError(t, kernel.Run(t.Context(), linear(4, 1, exec.BufferArg(count), longArg(n))))
			assert.EqualValues(t, 4, words(count)[0])
		}
	})
}

func TestEndlessKernelLetsTheCollectorRunAndCanBeCancelled(t *testing.T) {
	onBothEngines(t, parse(t, rendezvous), func(t *testing.T, kernel *exec.Kernel) {
		count, cause := allocate(t, 8), errors.New("enough")
		ctx, cancel := context.WithCancelCause(t.Context())
		go func() {
			for atomic.LoadInt32(&words(count)[0]) < 4 {
				runtime.Gosched()
			}
			runtime.GC()
			cancel(cause)
		}()
		assert.ErrorIs(t, kernel.Run(ctx, linear(1000, 1, exec.BufferArg(count), longArg(1000))), cause)
		assert.EqualValues(t, 4, words(count)[0])
		assert.ErrorIs(t, kernel.Run(ctx, linear(1, 1, exec.BufferArg(count), longArg(0))), cause)
		clear(count.Bytes())
		assert.NoError(t, kernel.Run(t.Context(), linear(4, 1, exec.BufferArg(count), longArg(4))))
	})
}

func TestConcurrentLaunchesWhileTheProgramCloses(t *testing.T) {
	executor := exec.New(exec.Config{Threads: 3})
	defer executor.Close()
	program := executor.Load(parse(t, increment))
	var group sync.WaitGroup
	for i := range uint64(8) {
		out := allocate(t, 4*1<<16)
		group.Go(func() {
			for round := range 50 {
				assert.NoError(t, program.Kernel("k").Run(t.Context(), linear(1<<16, 1<<i, exec.BufferArg(out))))
				if round%20 == 9 {
					program.Close()
				}
			}
			assert.Equal(t, slices.Repeat([]int32{50}, 1<<16), words(out))
		})
	}
	group.Wait()
}

func TestLaunchAllocatesNothing(t *testing.T) {
	onBothEngines(t, parse(t, increment), func(t *testing.T, kernel *exec.Kernel) {
		for _, items := range []uint64{1, 1 << 16} {
			l := linear(items, 0, exec.BufferArg(allocate(t, 4<<16)))
			assert.Zero(t, testing.AllocsPerRun(100, func() {
				if err := kernel.Run(context.Background(), l); err != nil {
					t.Fatal(err)
				}
			}))
		}
	})
}

func TestBufferOverFourGigabytes(t *testing.T) {
	const size = 5 << 30
	big, err := exec.Allocate(size)
	if errors.Is(err, exec.ErrOutOfMemory) {
		t.Skip(err)
	}
	defer big.Free()
	onBothEngines(t, parse(t, increment), func(t *testing.T, kernel *exec.Kernel) {
		l, last := linear(64, 64, exec.BufferArg(big)), words(big.Slice(size-256, 256))
		l.Offset[0] = size/4 - 64
		clear(last)
		require.NoError(t, kernel.Run(t.Context(), l))
		assert.Equal(t, slices.Repeat([]int32{1}, 64), last)
	})
}

func BenchmarkLaunch(b *testing.B) {
	for _, items := range []uint64{1, 1 << 10, 1 << 14, 1 << 18, 1 << 22} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			kernel, l := load(b, exec.Config{}, parse(b, increment)), linear(items, 0, exec.BufferArg(allocate(b, 4*int64(items))))
			for b.Loop() {
				if err := kernel.Run(context.Background(), l); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
