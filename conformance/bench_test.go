package conformance

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

// smallRun is a benchmark kernel's launch at a size that suits the interpreter, in place of the one in
// the kernel's header. Sizes are odd where the kernel allows, to reach the tails of vector loops.
type smallRun struct {
	global, local []uint64
	args          []any
	output        int // an argument that the kernel must change
}

func smallRuns() map[string]smallRun {
	type sizes = []uint64
	random := rand.New(rand.NewPCG(1, 2))
	floats := func(n int, low, high float64) []float32 { return uniformSlice[float32](random, n, low, high) }
	doubles := func(n int, low, high float64) []float64 { return uniformSlice[float64](random, n, low, high) }
	ints := func(n int, low, high float64) []int32 { return uniformSlice[int32](random, n, low, high) }
	octets := func(n int, low, high float64) []byte { return uniformSlice[byte](random, n, low, high) }
	const rgba, unormInt8 = 0x10B5, 0x10D2
	image := exec.ImageArg(&exec.Image{
		Memory: exec.Borrow(octets(4*160*40, 0, 256)), Format: rgba<<16 | unormInt8,
		Width: 160, Height: 40, Depth: 1, Layers: 1, RowPitch: 4 * 160, SlicePitch: 4 * 160 * 40,
	})
	return map[string]smallRun{
		"arx_cipher": {sizes{128}, sizes{64}, []any{ints(16, 0, 2e9), ints(128, 0, 0)}, 1},
		"bitonic":    {sizes{512}, sizes{256}, []any{ints(512, 0, 1e6), ints(512, 0, 0)}, 1},
		"blackscholes": {sizes{384}, sizes{128}, []any{
			floats(384, 5, 30), floats(384, 1, 100), floats(384, 0.25, 10), floats(384, 0, 0), float32(0.02), float32(0.3),
		}, 3},
		"convolve": {sizes{48, 32}, sizes{16, 16}, []any{
			octets(48*32, 0, 256), ints(25, -4, 12), octets(48*32, 0, 0), int32(48), int32(32),
		}, 2},
		"dgemm_blocked": {sizes{8, 16}, sizes{8, 8}, []any{
			doubles(64*64, -1, 1), doubles(64*64, -1, 1), doubles(64*64, 0, 0), int32(64),
		}, 2},
		"fft_pass":     {sizes{256}, sizes{64}, []any{floats(1024, -1, 1), floats(1024, 0, 0), int32(16)}, 1},
		"gemv_rows":    {sizes{128}, sizes{64}, []any{floats(128*37, -1, 1), floats(37, -1, 1), floats(128, 0, 0), int32(37)}, 2},
		"histogram":    {sizes{512}, sizes{256}, []any{octets(3001, 0, 256), ints(256, 0, 0), int32(3001)}, 1},
		"image_rotate": {sizes{32, 16}, sizes{16, 8}, []any{image, floats(4*1024*16, 0, 0)}, 1},
		"kmeans": {sizes{512}, sizes{256}, []any{
			floats(5*499, 0, 1), floats(7*5, 0, 1), ints(512, 0, 0), int32(499), int32(7), int32(5),
		}, 2},
		"mandelbrot": {sizes{700, 2}, nil, []any{ints(1400, 0, 0), int32(30)}, 0},
		"nbody":      {sizes{256}, sizes{128}, []any{floats(1024, 0.1, 1), floats(1024, 0, 0), exec.LocalArg(2048), int32(256)}, 1},
		"raytrace":   {sizes{24, 16}, sizes{8, 8}, []any{floats(4*12, 0, 0.2), floats(512*16, 0, 0), int32(12)}, 1},
		"reduce":     {sizes{768}, sizes{256}, []any{floats(1536, 0, 1), floats(3, 0, 0), exec.LocalArg(1024)}, 1},
		"saxpy":      {sizes{1000}, nil, []any{float32(2.5), floats(1000, -1, 1), floats(1000, -1, 1), floats(1000, 0, 0), int32(997)}, 3},
		"scan":       {sizes{512}, sizes{256}, []any{ints(512, 0, 100), ints(512, 0, 0)}, 1},
		"sgemm_naive": {sizes{32, 32}, sizes{16, 16}, []any{
			floats(1024, -1, 1), floats(1024, -1, 1), floats(1024, 0, 0), int32(32),
		}, 2},
		"sgemm_tiled": {sizes{32, 32}, sizes{16, 16}, []any{
			floats(1024, -1, 1), floats(1024, -1, 1), floats(1024, 0, 0), int32(32),
		}, 2},
		"spmv": {sizes{192}, sizes{64}, []any{
			ints(192, 4, 25), ints(192*24, 0, 192), floats(192*24, -1, 1), floats(192, -1, 1), floats(192, 0, 0),
		}, 4},
		"stencil3d": {sizes{64, 8, 6}, sizes{32, 4, 2}, []any{
			floats(64*8*6, 0, 1), floats(64*8*6, 0, 0), int32(61), int32(7), int32(6),
		}, 1},
		"transpose":    {sizes{48, 48}, sizes{16, 16}, []any{floats(48*48, 0, 1), floats(48*48, 0, 0), int32(48)}, 1},
		"wide_vectors": {sizes{128}, sizes{64}, []any{floats(2048, -1, 1), floats(9, -1, 1), floats(2048, 0, 0), int32(9)}, 2},
	}
}

func uniformSlice[T byte | int32 | float32 | float64](random *rand.Rand, n int, low, high float64) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(low + (high-low)*random.Float64())
	}
	return values
}

func TestEnginesAgreeOnTheBenchmarks(t *testing.T) {
	paths, err := filepath.Glob("testdata/bench/kernels/*.cl")
	require.NoError(t, err)
	runs := smallRuns()
	require.Len(t, paths, len(runs))
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".cl")
		t.Run(name, func(t *testing.T) {
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			program, err := clc.Build(source, "")
			require.NoError(t, err)
			run := runs[name]
			before := fmt.Sprint(run.args[run.output])
			launch := kerneltest.Launch{Module: program.Module(), Global: run.global, Local: run.local}
			launch.Compare(t, run.args...)
			assert.True(t, before != fmt.Sprint(run.args[run.output]), "the kernel changed nothing")
			if run.local != nil && !bytes.Contains(source, []byte("barrier")) {
				launch.Local = nil // the code for a size that is unknown until the launch
				launch.Global[0]--
				launch.Compare(t, smallRuns()[name].args...)
			}
		})
	}
}
