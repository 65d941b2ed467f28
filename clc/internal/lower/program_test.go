package lower_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/kerneltest"
)

// verified returns the module of a program whose every function is well formed.
func verified(t *testing.T, program *clc.Program, err error) *ir.Module {
	t.Helper()
	require.NoError(t, err)
	for _, f := range program.Module().Funcs {
		if len(f.Blocks) > 0 {
			require.NoError(t, ir.Verify(f))
		}
	}
	return program.Module()
}

func build(t *testing.T, source, options string) *ir.Module {
	t.Helper()
	program, err := clc.Build([]byte(source), options)
	return verified(t, program, err)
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
