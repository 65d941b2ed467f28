//go:build !wasm

package checker

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/testenv"
)

// SPIR-V reaches the built-ins through adapters, and here has no positions.
// llvm-spirv takes only constant flags for a barrier.
func TestSPIRVGivesTheSameKinds(t *testing.T) {
	const path = "testdata/divergence.cl"
	binary, err := clc.ParseSPIRV(testenv.CompileToSPIRV(t, path, "-cl-std=CL2.0", "-O0", "-DCONSTANT_FLAGS"))
	require.NoError(t, err)
	program, err := binary.Build("")
	require.NoError(t, err)
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	kinds := func(module *ir.Module, kernel *ir.Func) (kinds []inspect.Kind) {
		for _, f := range findingsOf(t, module, kernel, 0) {
			kinds = append(kinds, f.Kind)
		}
		return slices.Compact(kinds)
	}
	module := build(t, "#define CONSTANT_FLAGS\n"+string(source))
	for _, kernel := range module.Kernels() {
		assert.Equal(t, kinds(module, kernel), kinds(program.Module(), kernel), kernel.Name)
	}
}
