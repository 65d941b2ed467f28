package conformance

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/testenv"
)

// eachSPIRVForm runs a test for each file that matches, as clang compiles it with and without optimization.
// run returns what a module computes, and check compares that with what the source does.
func eachSPIRVForm[Result any](t *testing.T, pattern, version string,
	run func(t *testing.T, name string, module *ir.Module, mode kerneltest.Mode) Result, check func(t *testing.T, want, got Result)) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".cl")
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(name+level, func(t *testing.T) {
				module, err := clc.ParseSPIRV(testenv.CompileToSPIRV(t, path, version, level))
				require.NoError(t, err)
				translated, err := module.Build("")
				require.NoError(t, err)
				source, err := os.ReadFile(path)
				require.NoError(t, err)
				compiled, err := clc.Build(source, version+" -I "+filepath.Dir(path))
				require.NoError(t, err)
				want := run(t, name, compiled.Module(), kerneltest.Reference)
				for _, mode := range []kerneltest.Mode{kerneltest.Reference, {Engine: exec.JIT}} {
					check(t, want, run(t, name, translated.Module(), mode))
				}
			})
		}
	}
}

func TestBenchmarksAsSPIRV(t *testing.T) {
	run := func(t *testing.T, name string, module *ir.Module, mode kerneltest.Mode) any {
		small := smallRuns()[name]
		_, err := kerneltest.Launch{Module: module, Global: small.global, Local: small.local}.Try(mode, small.args...)
		require.NoError(t, err)
		return small.args[small.output]
	}
	eachSPIRVForm(t, "testdata/bench/kernels/*.cl", "-cl-std=CL1.2", run, func(t *testing.T, want, got any) { require.Equal(t, want, got) })
}

// The kernels use each instruction that clang makes of OpenCL C. record.h describes their output.
func TestInstructionsAsSPIRV(t *testing.T) {
	const items, slots, slotWords = 32, 256, 32
	type result struct {
		words   []uint32
		canvas  []byte
		printed []string
	}
	image := func(texels []byte, channels uint32) exec.Arg {
		return exec.ImageArg(&exec.Image{
			Memory: exec.Borrow(texels), Format: khr.RGBA<<16 | channels,
			Width: items, Height: 2, Depth: 1, Layers: 1, RowPitch: 4 * items, SlicePitch: 8 * items,
		})
	}
	run := func(t *testing.T, _ string, module *ir.Module, mode kerneltest.Mode) result {
		random := rand.New(rand.NewPCG(3, 4))
		r := result{words: make([]uint32, items*slots*slotWords), canvas: make([]byte, 8*items)}
		pipe, err := exec.AllocatePipe(16, 20)
		require.NoError(t, err)
		defer pipe.Free()
		args := []any{
			r.words, uniformSlice[byte](random, 64*items, 0, 256),
			image(uniformSlice[byte](random, 8*items, 0, 256), khr.UNORM_INT8), image(r.canvas, khr.SIGNED_INT8),
			exec.BufferArg(pipe), exec.BufferArg(pipe),
		}
		launch := kerneltest.Launch{Module: module, Global: []uint64{items}, Local: []uint64{16}}
		printed, err := launch.Try(mode, args[:len(module.Kernels()[0].Params)]...)
		require.NoError(t, err, mode)
		r.printed = slices.Sorted(strings.Lines(printed))
		return r
	}
	eachSPIRVForm(t, "testdata/spirv/*.cl", "-cl-std=CL3.0", run, func(t *testing.T, want, got result) {
		require.NotZero(t, slices.Max(want.words), "nothing was recorded")
		for slot := range items * slots {
			if x, y := want.words[slot*slotWords:][:slotWords], got.words[slot*slotWords:][:slotWords]; !slices.Equal(x, y) {
				t.Fatalf("line %d, result %d of work-item %d: got %x, want %x", x[slotWords-1], slot%slots, slot/slots, y[:16], x[:16])
			}
		}
		assert.Equal(t, want.canvas, got.canvas)
		assert.Equal(t, want.printed, got.printed)
	})
}
