//go:build linux

package icd

import (
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

func codeOf(err error) int32 {
	if err == nil {
		return khr.SUCCESS
	}
	return err.(*opencl.Error).Code
}

func TestFrontAnswersQueriesAsTheCoreDoes(t *testing.T) {
	platform := opencl.NewPlatform(opencl.Config{})
	defer platform.Close()
	var names []string
	var want strings.Builder
	for name := uint32(khr.PLATFORM_PROFILE - 1); name < khr.DEVICE_TYPE; name++ {
		var encoded [4096]byte
		var size uint64
		value, err := platform.Info(name)
		if err == nil {
			size, err = opencl.Answer(value, unsafe.Pointer(&encoded), uint64(len(encoded)))
		}
		names = append(names, fmt.Sprint(name))
		fmt.Fprintf(&want, "%d %x\n", codeOf(err), encoded[:size])
	}
	assert.Equal(t, want.String(), scenario(t, "platform_info", names...).output(), "run go generate ./icd")
}

func TestFrontFindsDevicesAsTheCoreDoes(t *testing.T) {
	sets := []uint64{khr.DEVICE_TYPE_ALL, 1 << 32, 1<<64 - 1}
	for types := range uint64(64) {
		sets = append(sets, types)
	}
	for _, setting := range []string{"", "cpu", "gpu"} {
		t.Setenv("WEFT_DEVICE_TYPE", setting)
		config, err := opencl.ConfigFromEnv()
		require.NoError(t, err)
		platform := opencl.NewPlatform(config)
		var arguments []string
		var want strings.Builder
		for _, types := range sets {
			_, err := platform.FindDevice(types)
			arguments = append(arguments, fmt.Sprint(types))
			fmt.Fprintln(&want, codeOf(err))
		}
		platform.Close()
		assert.Equal(t, want.String(), scenario(t, "device_ids", arguments...).with("WEFT_DEVICE_TYPE="+setting).output())
	}
}

func TestMarshalling(t *testing.T) {
	runScenarios(t, "buffers", "images", "programs", "shared_memory", "groups", "argument_widths", "address_beyond_the_host")
	assert.Empty(t, scenario(t, "answer_widths").with("WEFT_THREADS=2").output())
	assert.Empty(t, scenario(t, "sub_devices").with("WEFT_THREADS=2").output())
	assert.Equal(t, "callback\n", scenario(t, "callbacks").output())
	assert.Equal(t, "before\nkernel 7\nafter\n", scenario(t, "printf_in_order").output())
}

func TestPrintfLosesNothingOnItsWayOut(t *testing.T) {
	runScenarios(t, "printf_to_a_pipe_that_does_not_block", "printf_between_signals", "printf_to_memory")
}

func TestBadArguments(t *testing.T) {
	runScenarios(t, "bad_handles", "bad_pointer")
}

func TestOutOfMemoryIsAnError(t *testing.T) { runScenarios(t, "out_of_memory") }

func TestEverySlotSurvivesNulls(t *testing.T) {
	_, log := scenario(t, "every_slot").with("WEFT_LOG=error").run()
	assert.Contains(t, log, "clSetContextDestructorCallback: CL_INVALID_CONTEXT")
	assert.Contains(t, log, "clCreateFromGLBuffer: CL_INVALID_OPERATION")
	for line := range strings.Lines(log) {
		assert.NotContains(t, line, "panicked")
	}
}

func TestErrorsAreLoggedOnRequest(t *testing.T) {
	runScenarios(t, "wrong_local_size")
	_, log := scenario(t, "wrong_local_size").with("WEFT_LOG=error").run()
	assert.Contains(t, log, "clEnqueueNDRangeKernel: CL_INVALID_WORK_GROUP_SIZE: global size 1000 is not a multiple of local size 64 in dimension 0\n")
}

func TestKernelFaultIsAnError(t *testing.T) {
	for _, engine := range []string{"jit", "interp"} {
		text := scenario(t, "kernel_fault").with("WEFT_ENGINE=" + engine).output()
		assert.Regexp(t, `^callback: clEnqueueNDRangeKernel: CL_OUT_OF_RESOURCES: .*\brun\b`, text)
		assert.Regexp(t, `:2:\d+`, text)
	}
	runScenarios(t, "kernel_fault_with_signals_blocked")
}

func TestComparisonThroughTheDriver(t *testing.T) {
	text, report := scenario(t, "printf_in_order").with("WEFT_ENGINE=jit", "WEFT_DEBUG=compare").run()
	assert.Equal(t, "before\nkernel 7\nafter\n", text)
	assert.Equal(t, `weft: compare: kernel run: the engines agree in launch 1
weft: compare: launches in all: 1 compared in 1 kernel, 0 different, 0 skipped
`, report)
}

func TestDumpsOfPassesReachTheHostsStandardError(t *testing.T) {
	_, report := scenario(t, "printf_in_order").with("WEFT_ENGINE=jit", "WEFT_DEBUG=dump=inline,dump=regalloc,verify").run()
	assert.Regexp(t, `(?s)^// after inline\n.*// after regalloc\n`, report)
}

func TestBadVariableIsNamed(t *testing.T) {
	for _, setting := range []string{"WEFT_ENGINE=fast", "WEFT_THREADS=many", "WEFT_DEVICE_TYPE=GPU", "WEFT_LOG=all", "WEFT_DEBUG=everything", "WEFT_DEBUG=bisect=many"} {
		name, value, _ := strings.Cut(setting, "=")
		atStart, byHost := scenario(t, "first_error").with(setting), scenario(t, "first_error", setting)
		for _, host := range []*program{atStart, byHost} {
			code, message := host.run()
			assert.Equal(t, fmt.Sprintln(khr.INVALID_VALUE), code)
			assert.Regexp(t, "^weft: .*"+name+".*"+value+".*\n$", message)
		}
	}
}
