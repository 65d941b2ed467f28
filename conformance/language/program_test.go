// Package language tests what programs in OpenCL C mean, by running them.
package language

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
)

func build(t *testing.T, source, options string) *ir.Module {
	t.Helper()
	program, err := clc.Build([]byte(source), options)
	require.NoError(t, err)
	for _, f := range program.Module().Funcs {
		require.NoError(t, ir.Verify(f))
	}
	return program.Module()
}

// TestPrograms runs the files of testdata, which test the language in the language: see check.h.
func TestPrograms(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.cl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			launch := kerneltest.Launch{Module: build(t, string(source), "-Werror -s "+path), Kernel: "test", Global: []uint64{1}}
			checks := []int32{0}
			assert.Empty(t, launch.Compare(t, checks, int32(0)))
			assert.Positive(t, checks[0])

			// They mean the same when pointers are generic.
			launch.Module = build(t, string(source), "-cl-std=CL2.0 -Werror -s "+path)
			again := []int32{0}
			printed, err := launch.Try(kerneltest.Mode{Engine: exec.JIT}, again, int32(0))
			require.NoError(t, err)
			assert.Empty(t, printed)
			assert.Equal(t, checks, again)
		})
	}
}

// Generated kernels have chains far longer than any nesting that people write.
func TestLongChains(t *testing.T) {
	const n = 10_000
	var arms, cases strings.Builder
	for i := range n {
		fmt.Fprintf(&arms, "if (i == %d) p[0] = %d; else ", i, -i)
		fmt.Fprintf(&cases, "case %d: ", 2*i)
	}
	source := "kernel void k(global int *p, int i) {" + arms.String() + "; switch (2 * i) {" + cases.String() + "p[1] = 1; }" +
		"p[2] = " + strings.Repeat("i + ", n) + "0; }"
	results := make([]int32, 3)
	kerneltest.Launch{Module: build(t, source, ""), Global: []uint64{1}}.Run(t, results, int32(n-1))
	assert.Equal(t, []int32{1 - n, 1, n * (n - 1)}, results)
}
