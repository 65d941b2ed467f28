package cltest_test

import (
	"embed"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/runtime/cl"
	"github.com/weftcl/weft/runtime/cltest"
)

// spy is a test whose failures fail no other.
type spy struct {
	testing.TB
	failures, log strings.Builder
	stopped       bool
	cleanups      []func()
}

func (s *spy) Error(args ...any)                 { fmt.Fprintln(&s.failures, args...) }
func (s *spy) Errorf(format string, args ...any) { s.Error(fmt.Sprintf(format, args...)) }
func (s *spy) Logf(format string, args ...any)   { fmt.Fprintf(&s.log, format, args...) }
func (s *spy) Output() io.Writer                 { return &s.log }
func (s *spy) Cleanup(f func())                  { s.cleanups = append(s.cleanups, f) }

func (s *spy) Fatal(args ...any) {
	s.Error(args...)
	s.stopped = true
	runtime.Goexit()
}

func watch(t *testing.T, test func(t testing.TB)) *spy {
	s, done := &spy{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(s)
	}()
	<-done
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	return s
}

// below returns the start of a position some lines under the caller's.
func below(lines int) string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d:", filepath.Base(file), line+lines)
}

//go:embed testdata
var files embed.FS

func TestSourcesWithIncludes(t *testing.T) {
	data := []int32{0, 10}
	cltest.BuildFile(t, "testdata/add.cl").Run(t, "add", cltest.Global(2), data)
	cltest.BuildFS(t, files, "testdata/add.cl", cltest.Define("STEP", "2 * 50")).Run(t, "add", cltest.Global(2), data)
	cltest.Build(t, `#include "add.cl"`, cltest.Flags("-I testdata"), cltest.Unchecked()).Run(t, "add", cltest.Global(2), data)
	assert.Equal(t, []int32{102, 112}, data)
}

func TestSPIRV(t *testing.T) {
	data := []uint32{1, 2}
	cltest.BuildFile(t, "../cl/testdata/scale.spv", cltest.Constant(0, 10)).Run(t, "scale", cltest.Global(2), data)
	assert.Equal(t, []uint32{10, 20}, data)
	err := cltest.BuildFS(t, os.DirFS("../cl/testdata"), "scale.spv").Try(t, "scale", cltest.Global(3), data)
	assert.ErrorContains(t, err, "[out-of-bounds]")
}

func TestVectorsAndStructs(t *testing.T) {
	type particle struct {
		At   [2]float32
		Mass float32
		_    [4]byte
	}
	p := cltest.Build(t, `
		typedef struct { float2 at; float mass; } particle;
		kernel void push(global particle *p, float2 by, particle extra) { p->at += by; p->mass += extra.mass; }`)
	one := particle{Mass: 1}
	p.Run(t, "push", cltest.Global(1), &one, [2]float32{3, 4}, particle{Mass: 2})
	assert.Equal(t, particle{At: [2]float32{3, 4}, Mass: 3}, one)

	type sloppy struct {
		At   [2]float32
		Mass float64
	}
	s := watch(t, func(t testing.TB) { p.Run(t, "push", cltest.Global(1), []sloppy{{}}, [2]float32{}, one) })
	assert.True(t, s.stopped)
	assert.Equal(t, "argument 0 of push (particle* p) cannot take elements of cltest_test.sloppy: "+
		"field Mass: the kernel's float is Go's float32, not float64\n", s.failures.String())
}

func TestBugsAreErrorsAtTheirLineOfTheGoFile(t *testing.T) {
	race, overrun := below(3), below(4)
	p := cltest.Build(t, `
		kernel void k(global int *sum, global int *out) {
			*sum += 1;
			out[get_global_id(0)] = 1;
		}`)
	for range 2 { // the second test must hear of them too
		memory := make([]int32, 4)
		s := watch(t, func(t testing.TB) { p.Run(t, "k", cltest.Global(4), new(int32), memory[:3]) })
		assert.False(t, s.stopped)
		assert.Regexp(t, race+`\d+: error: .*sum.*\[data-race\]\n.*\*sum \+= 1;`, s.failures.String())
		assert.Regexp(t, overrun+`\d+: error: .*out.*\[out-of-bounds\]`, s.failures.String())
		assert.Equal(t, []int32{1, 1, 1, 0}, memory)
	}
}

func TestBuildErrorsStopTheTest(t *testing.T) {
	at := below(1)
	s := watch(t, func(t testing.TB) { cltest.Build(t, "kernel void k() { missing; }") })
	assert.True(t, s.stopped)
	assert.Contains(t, s.failures.String(), "the build failed:\n"+at+"72: error:")

	s = watch(t, func(t testing.TB) { cltest.BuildFile(t, "testdata/add.cl").Run(t, "sub", cltest.Global(1)) })
	assert.Equal(t, "there is no kernel \"sub\"; the program has [add]\n", s.failures.String())
	assert.Contains(t, watch(t, func(t testing.TB) { cltest.BuildFile(t, "none.cl") }).failures.String(), "none.cl")
}

func TestWarningsAndPrintfGoToTheLog(t *testing.T) {
	s := watch(t, func(t testing.TB) {
		cltest.Build(t, "#warning old\nkernel void k() { printf(\"n=%d\\n\", 7); }").Run(t, "k", cltest.Global(1))
	})
	assert.Empty(t, s.failures.String())
	assert.Regexp(t, `(?s)<source>:1:.*warning.*n=7\n$`, s.log.String())
}

func TestEndlessKernelFailsWithItsPosition(t *testing.T) {
	loop := below(3)
	p := cltest.Build(t, `
		kernel void k(global int *n) {
			for (uchar i = 0; i < *n; i++) {}
		}`, cltest.Timeout(200*time.Millisecond))
	s := watch(t, func(t testing.TB) { p.Run(t, "k", cltest.Global(1), []int32{256}) })
	assert.True(t, s.stopped)
	assert.Contains(t, s.failures.String(), "kernel k was stopped at "+loop)
	assert.Contains(t, s.failures.String(), "it had not ended after 200ms (cltest.Timeout sets the limit)")
}

func TestParallelSubtestsHearOnlyOfTheirOwnBugs(t *testing.T) {
	p := cltest.BuildFile(t, "testdata/add.cl")
	for i := range 16 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			data := make([]int32, 1000)
			err := p.Try(t, "add", cltest.Global(len(data)+i%2), data)
			assert.Equal(t, i%2 == 1, err != nil, err)
			assert.Equal(t, slices.Repeat([]int32{1}, len(data)), data)
		})
	}
}

func TestShuffleDependsOnTheSeedAlone(t *testing.T) {
	order := func(seed uint64) []int32 {
		tickets := make([]int32, 32)
		cltest.Build(t, "kernel void k(global int *next, global int *tickets) { tickets[get_global_id(0)] = atomic_inc(next); }",
			cltest.Shuffle(seed)).Run(t, "k", cltest.Global(32).Local(8), new(int32), tickets)
		return tickets
	}
	assert.IsIncreasing(t, order(0))
	assert.Equal(t, order(1), order(1))
	assert.NotEqual(t, order(1), order(2))
	assert.ElementsMatch(t, order(0), order(1))
}

func TestSmallGPU(t *testing.T) {
	p := cltest.Build(t, "kernel void k(local float *tile) {}", cltest.SmallGPU())
	p.Run(t, "k", cltest.Global(512).Local(256), cltest.Local[float32](8192))
	assert.EqualError(t, p.Try(t, "k", cltest.Global(512).Local(512), cltest.Local[float32](1)),
		"local size [512] makes 512 work-items, and the device's limit is 256")
	assert.ErrorIs(t, p.Try(t, "k", cltest.Global(1), cltest.Local[float32](8193)), cl.ErrOutOfResources)
}

func TestNewContextChecksTheCodeUnderTest(t *testing.T) {
	var c *cl.Context
	s := watch(t, func(spy testing.TB) {
		c = cltest.NewContext(spy)
		program, err := c.Build("kernel void k(global int *p) { if (!p[0]) p[1] = 1; }", "")
		require.NoError(t, err)
		kernel, err := program.Kernel("k")
		require.NoError(t, err)
		zeros, err := cl.NewBuffer[int32](c, 1)
		require.NoError(t, err)
		queue, err := c.NewQueue(nil)
		require.NoError(t, err)
		require.NoError(t, queue.Run(t.Context(), cl.Launch(kernel, cl.Global(1), zeros)))
	})
	assert.Contains(t, s.failures.String(), "[out-of-bounds]")
	assert.NotContains(t, s.failures.String(), "[uninitialized]")
	_, err := c.NewQueue(nil)
	assert.ErrorIs(t, err, cl.ErrInvalidContext)
}

func TestBenchmarksAreNotChecked(t *testing.T) {
	var err error
	testing.Benchmark(func(b *testing.B) {
		err = cltest.Build(b, "kernel void k(global int *p) { *p = get_global_id(0); }").Try(b, "k", cltest.Global(2), new(int32))
		b.SkipNow()
	})
	assert.NoError(t, err)
}

func TestEqualNamesTheElements(t *testing.T) {
	s := watch(t, func(t testing.TB) {
		cltest.Equal(t, []int{1, 2, 3}, []int{1, 5, 3})
		cltest.Equal(t, []int{1}, nil)
	})
	assert.Equal(t, "1 of 3 elements differ:\n[1] got 2, want 5\ngot 1 elements, want 0\n", s.failures.String())
	s = watch(t, func(t testing.TB) { cltest.Equal(t, make([]int, 100), slices.Repeat([]int{1}, 100)) })
	assert.Contains(t, s.failures.String(), "[7] got 0, want 1\nand 92 more")
}

func TestWithinULP(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, test := range []struct{ got, want, ulps float64 }{
		{1 + 0x1p-22, 1, 2}, {1.5, 1.5 + 0x1p-25, 0.25}, {0x1p-148, 0, 2}, {0x1p-149, -0x1p-149, 2}, {0, math.Copysign(0, -1), 0},
		{nan, nan, 0}, {inf, 1e39, 0}, {inf, inf, 0}, {-inf, inf, inf}, {1, nan, inf}, {math.MaxFloat32, inf, inf},
	} {
		within := func(ulps float64) (ok bool) {
			watch(t, func(t testing.TB) { ok = cltest.WithinULP(t, []float32{float32(test.got)}, []float64{test.want}, ulps) })
			return ok
		}
		assert.True(t, within(test.ulps), test)
		assert.False(t, within(math.Nextafter(test.ulps, -1)), test)
	}
	s := watch(t, func(t testing.TB) { cltest.WithinULP(t, []float64{1 + 0x1p-50}, []float64{1}, 3) })
	assert.Equal(t, "1 of 1 elements are off by more than 3 ULP:\n[0] got 1.0000000000000009, want 1 (4 ULP)\n", s.failures.String())
}
