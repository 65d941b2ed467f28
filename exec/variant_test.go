package exec

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/pool"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
	"github.com/weftcl/weft/internal/pass"
)

// markSize stores the local size, plus the sampler, in each work-item's byte of a.
const markSize = `kernel @k(%a ptr.global, %b ptr.global, %sampler i32 sampler) {
entry:
  %id = globalid i64 [0]
  %size = localsize i32 [0]
  %sum = add i32 %size, %sampler
  %byte = trunc i8 %sum
  %at = ptradd ptr.global %a, %id [1]
  store %at, %byte
  return
}`

func loadForJIT(t *testing.T, text string) (*Program, *Kernel) {
	executor := New(Config{})
	if executor.Engine() != JIT {
		t.Skip(executor.EngineReason())
	}
	module, err := ir.Parse(text)
	require.NoError(t, err)
	program := executor.Load(module)
	t.Cleanup(executor.Close)
	t.Cleanup(program.Close)
	return program, program.Kernel("k")
}

func markLaunch(a []byte, local uint64, sampler uint32) *Launch {
	args := []Arg{BufferArg(Borrow(a)), BufferArg(nil), SamplerArg(sampler)}
	return &Launch{Dims: 1, Global: [3]uint64{uint64(len(a))}, Local: [3]uint64{local}, Args: args}
}

func TestLaunchesOfAnyLengthShareAVariant(t *testing.T) {
	for _, local := range []uint64{0, 8} {
		_, kernel := loadForJIT(t, markSize)
		for _, length := range []int{8, 1000, 1 << 20} {
			require.NoError(t, kernel.Run(t.Context(), markLaunch(make([]byte, length), local, 0)))
		}
		assert.Len(t, kernel.loadVariants(), 1)
	}
}

func TestVariantsAreCappedAndFreed(t *testing.T) {
	program, kernel := loadForJIT(t, markSize)
	for size := 1; size <= 3*maxVariants; size++ {
		a := make([]byte, 2*size)
		require.NoError(t, kernel.Run(t.Context(), markLaunch(a, uint64(size), uint32(size))))
		require.Equal(t, bytes.Repeat([]byte{byte(2 * size)}, len(a)), a)
	}
	variants := kernel.loadVariants()
	assert.Len(t, variants, maxVariants+1)
	program.Close()
	for _, v := range variants {
		assert.Empty(t, v.code.Bytes())
	}
}

func TestFactsOfALaunch(t *testing.T) {
	_, kernel := loadForJIT(t, markSize)
	host := make([]byte, 16)
	facts := func(change func(*Launch)) opt.Launch {
		l, r := markLaunch(host[:8], 4, 7), &run{kernel: kernel}
		change(l)
		require.NoError(t, r.setRange(l))
		return r.describe(l).Launch
	}
	assert.Equal(t, opt.Launch{
		LocalSize: [3]int{4, 1, 1}, ZeroOffset: true, SmallRange: true, SmallObjects: true, Disjoint: true,
		Known: []opt.KnownArg{{Index: 2, Bits: 7}},
	}, facts(func(l *Launch) { l.Args[1] = BufferArg(Borrow(host[8:])) }))
	assert.False(t, facts(func(l *Launch) { l.Args[1] = BufferArg(Borrow(host[7:])) }).Disjoint)
	assert.False(t, facts(func(l *Launch) { l.Offset[0] = 1 }).ZeroOffset)
	assert.False(t, facts(func(l *Launch) { l.Offset[0] = 1<<31 - 4 }).SmallRange)
	assert.False(t, facts(func(l *Launch) { l.Global[0] = 1 << 31 }).SmallRange)
}

func TestCompilerPanicIsAnError(t *testing.T) {
	_, kernel := loadForJIT(t, markSize)
	kernel.source.Entry().Values[2].Args = nil
	for range 2 {
		assert.ErrorIs(t, kernel.Run(t.Context(), markLaunch(make([]byte, 8), 8, 0)), ErrCompiler)
	}
	_, err := kernel.Listing(markLaunch(make([]byte, 8), 8, 0))
	assert.ErrorIs(t, err, ErrCompiler)
}

func TestListing(t *testing.T) {
	_, kernel := loadForJIT(t, markSize)
	listing, err := kernel.Listing(markLaunch(make([]byte, 128), 64, 0))
	require.NoError(t, err)
	assert.Contains(t, listing.Optimized, "globalid")
	assert.NotContains(t, listing.Optimized, "localsize")
	assert.Contains(t, listing.Vector, fmt.Sprint("i8x", listing.Width))
	assert.Contains(t, listing.Assembly, "ret")
	for _, bad := range []*Launch{markLaunch(make([]byte, 8), 8192, 0), markLaunch(nil, 8, 0), {Dims: 1, Global: [3]uint64{8}}} {
		_, err = kernel.Listing(bad)
		assert.ErrorIs(t, err, ErrInvalidLaunch)
	}
}

func TestListingShowsWhatTheLaunchCompiles(t *testing.T) {
	host := make([]byte, 256)
	for name, change := range map[string]func(*Launch){
		"usual":         func(*Launch) {},
		"no local size": func(l *Launch) { l.Local[0] = 0 },
		"ragged":        func(l *Launch) { l.Local[0] = 60 },
		"overlapping":   func(l *Launch) { l.Args[1] = l.Args[0] },
		"general":       func(l *Launch) { l.Tuning.General = true },
	} {
		_, kernel := loadForJIT(t, markSize)
		var listed, launched strings.Builder
		l := markLaunch(host, 64, 3)
		change(l)
		kernel.executor.instruments = &pass.Instruments{Dump: []string{pass.All}, Output: &listed}
		listing, err := kernel.Listing(l)
		require.NoError(t, err)
		kernel.executor.instruments.Output = &launched
		require.NoError(t, kernel.Run(t.Context(), l))
		assert.Equal(t, kernel.loadVariants()[0].key.Launch, listing.Facts, name)
		assert.NotEmpty(t, listed.String(), name)
		assert.Equal(t, launched.String(), listed.String(), name)
	}
}

func TestChunksFillTheLanes(t *testing.T) {
	for _, mayWait := range []bool{false, true} {
		_, kernel := loadForJIT(t, markSize)
		kernel.survey().mayWait = mayWait
		r := newRun(kernel.executor.threads)
		r.kernel, r.variant, r.groups = kernel, &variant{granule: 16}, 1<<20
		r.job.Work = func(*workspace, *pool.Seat[workspace]) {}
		r.share(0)
		assert.EqualValues(t, 16, r.job.MinChunk)
	}
}

func TestThreadsFollowTheWork(t *testing.T) {
	r := &run{groups: 100}
	assert.Zero(t, r.worthwhile(10, 0, 8))
	assert.EqualValues(t, 3, r.worthwhile(float64(threadWork)/10, 65, 8))
	assert.EqualValues(t, 8, r.worthwhile(1e9, 0, 8))
	assert.EqualValues(t, 2, r.worthwhile(1e9, 98, 8))
}

func TestFewWorkItemsNeedNoVariantOfTheirOwnWithoutALoop(t *testing.T) {
	_, kernel := loadForJIT(t, markSize)
	for _, length := range []int{1, 1 << 16} {
		require.NoError(t, kernel.Run(t.Context(), markLaunch(make([]byte, length), 1, 0)))
	}
	assert.Len(t, kernel.loadVariants(), 1)
}
