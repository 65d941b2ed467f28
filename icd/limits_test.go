//go:build linux

package icd

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
)

func TestAddressSpaceLimit(t *testing.T) {
	refused := fmt.Sprintln(khr.OUT_OF_HOST_MEMORY)
	code, message := scenario(t, "address_space", "500").run()
	assert.Equal(t, refused, code)
	assert.Contains(t, message, "ulimit -v")
	for megabytes := 1000; megabytes < 4000; megabytes += 100 {
		code, _ := scenario(t, "address_space", strconv.Itoa(megabytes)).run()
		assert.Contains(t, []string{refused, "0\n"}, code)
	}
	assert.Equal(t, "0\n", scenario(t, "address_space", "16000").output())
}

func TestThreadLimit(t *testing.T) {
	core := driverFile(t, "lib/libweft-core.so")
	for _, threads := range []string{"1", "2", "6"} {
		code, message := scenario(t, "thread_limit", threads, core).run()
		assert.Equal(t, fmt.Sprintln(khr.OUT_OF_RESOURCES), code)
		assert.Contains(t, message, "ulimit -u")
	}
	if os.Getuid() == 0 { // any other user's limit also counts processes that are not the test's
		assert.Equal(t, "0\n", scenario(t, "thread_limit", strconv.Itoa(24+4*runtime.NumCPU()), core).output())
	}
}

func TestThreadsDoNotGrowWithQueues(t *testing.T) {
	threads, err := strconv.Atoi(strings.TrimSpace(scenario(t, "busy_queues", strconv.Itoa(100+10*runtime.NumCPU())).output()))
	require.NoError(t, err)
	assert.Less(t, threads, 24+4*runtime.NumCPU())
}

func TestRunningOutOfMemory(t *testing.T) {
	for _, limit := range []string{"addresses", "data"} {
		assert.Empty(t, scenario(t, "build_out_of_memory", limit).output())
	}
	runScenarios(t, "objects_out_of_memory")
	_, message := scenario(t, "core_gives_up").run()
	assert.Regexp(t, "^weft: the device has stopped for good: [^\n]*out of memory[^\n]*\n$", message)
}

func TestCrashOnRequest(t *testing.T) {
	output, err := scenario(t, "core_gives_up").with("WEFT_DEBUG=crash").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "goroutine")
}

func TestMemoryReturns(t *testing.T) { runScenarios(t, "memory_returns") }
