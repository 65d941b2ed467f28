package testenv

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// CompileToSPIRV compiles a file of OpenCL C or C++ for OpenCL as docs/spirv.md says to.
func CompileToSPIRV(t testing.TB, path string, flags ...string) []byte {
	t.Helper()
	flags = append(flags, "-fno-slp-vectorize", "-target", "spir64", "-Xclang", "-no-opaque-pointers", "-emit-llvm", "-c", "-o", "-", path)
	bitcode := runTool(t, "clang-15", nil, "clang-15", flags...)
	const extensions = "--spirv-ext=+SPV_KHR_linkonce_odr,+SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product,+SPV_KHR_subgroup_rotate," +
		"+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max"
	return runTool(t, "llvm-spirv-15", bitcode, "llvm-spirv-15", extensions, "--preserve-ocl-kernel-arg-type-metadata-through-string", "-o", "-")
}

// AssembleSPIRV makes a module of version 1.4 from assembly.
func AssembleSPIRV(t testing.TB, assembly string) []byte {
	t.Helper()
	return runTool(t, "spirv-tools", []byte(assembly), "spirv-as", "--target-env", "spv1.4", "-o", "-", "-")
}

// runTool returns the output of a program from a Debian package, without which it skips the test.
func runTool(t testing.TB, pkg string, input []byte, program string, args ...string) []byte {
	t.Helper()
	NeedPackage(t, pkg, program)
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaints
	output, err := command.Output()
	require.NoError(t, err, "%s: %s", program, &complaints)
	return output
}
