package conformance

import (
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

var everyStage = flag.Bool("stages", false, "also run kernels after each stage of the compiler, and at every width")

// launch is a range, and arguments: the bytes of a buffer, an imageArgument or an exec.Arg.
type launch struct {
	global, local, offset []int
	args                  []any
}

type imageArgument struct {
	shape exec.Image
	data  []byte
}

// onBothEngines runs the source's kernel on copies of the arguments, and hands their final bytes to check.
func onBothEngines(t *testing.T, source string, l launch, check func(engine string, buffers [][]byte)) {
	t.Helper()
	program, err := clc.Build([]byte("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"+source), "-cl-std=CL3.0")
	require.NoError(t, err, source)
	kernel := kerneltest.Launch{Module: program.Module(), Global: rangeSizes(l.global), Local: rangeSizes(l.local), Offset: rangeSizes(l.offset)}
	for _, mode := range testedModes() {
		args, buffers := copyArguments(l.args)
		_, err := kernel.Try(mode, args...)
		require.NoError(t, err, "%v: %s", mode, source)
		check(mode.String(), buffers)
	}
}

func testedModes() []kerneltest.Mode {
	if *everyStage {
		return append([]kerneltest.Mode{kerneltest.Reference}, kerneltest.Modes()...)
	}
	return []kerneltest.Mode{kerneltest.Reference, {Engine: exec.JIT}}
}

func copyArguments(originals []any) (args []any, buffers [][]byte) {
	args, buffers = slices.Clone(originals), make([][]byte, len(originals))
	for i, arg := range originals {
		switch arg := arg.(type) {
		case []byte:
			buffers[i] = slices.Clone(arg)
			args[i] = buffers[i]
		case imageArgument:
			buffers[i] = slices.Clone(arg.data)
			arg.shape.Memory = exec.Borrow(buffers[i])
			args[i] = exec.ImageArg(&arg.shape)
		}
	}
	return args, buffers
}

func rangeSizes(sizes []int) []uint64 {
	converted := make([]uint64, len(sizes))
	for i, size := range sizes {
		converted[i] = uint64(size)
	}
	return converted
}
