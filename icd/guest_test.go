//go:build linux

package icd

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/testenv"
)

// runScenarios runs scenarios that check themselves, and during which the driver must print nothing.
func runScenarios(t *testing.T, names ...string) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) { assert.Empty(t, scenario(t, name).output()) })
	}
}

func TestHostIsLeftAlone(t *testing.T) {
	runScenarios(t, "listing_loads_nothing", "process_settings_are_kept", "float_mode", "files_are_the_hosts")
}

func TestCallbackThreads(t *testing.T) {
	runScenarios(t, "callback_on_the_callers_thread", "callbacks_block_and_call_back", "callback_has_the_hosts_mask")
	assert.Equal(t, "!", scenario(t, "printf_under_the_hosts_lock").output())
	assert.Equal(t, "cancelled later", scenario(t, "cancelled_during_an_errand").output())
}

func TestSignals(t *testing.T) {
	runScenarios(t, "sigwait", "late_handler", "signal_ends_a_blocking_call", "handlers_are_untouched", "pending_signals_wait",
		"stopped_inside_a_call", "jump_out_of_a_call", "killed_after_main_has_left")
}

func TestHostsFaults(t *testing.T) {
	runScenarios(t, "host_keeps_its_faults", "chained_handlers_run_once", "handler_restored_with_signal", "write_barrier")
	for _, when := range []string{"early", "late"} {
		for _, flags := range []string{"plain", "onstack", "nodefer"} {
			assert.Empty(t, scenario(t, "fault_handler_keeps_its_ways", when, flags).output())
		}
	}
	for _, how := range []string{"plain", "one_shot", "sent"} {
		assert.Empty(t, scenario(t, "fault_ends_the_host", how).output())
	}
}

func TestFork(t *testing.T) {
	runScenarios(t, "fork_after_listing", "fork_after_use")
	_, log := scenario(t, "fork_after_use").with("WEFT_LOG=error").run()
	assert.Contains(t, log, "clFinish: CL_OUT_OF_RESOURCES: the process was forked after it used the device")
}

func TestGoHostKeepsItsSignals(t *testing.T) {
	needLoader(t)
	host := filepath.Join(t.TempDir(), "gohost")
	require.NoError(t, build("env", "CGO_ENABLED=1", "go", "build", "-o", host, "./testdata/gohost"))
	assert.Equal(t, "285\nruntime error: invalid memory address or nil pointer dereference\n", application(t, host).output())
}

func TestOpenedDirectly(t *testing.T) {
	host := scenario(t, "opened_directly", "./libweft.so")
	host.Dir = driverFile(t, "lib")
	assert.Empty(t, host.output())
}

func TestExportsOnlyWhatLoadersNeed(t *testing.T) {
	library, err := elf.Open(driverFile(t, "lib/libweft.so"))
	require.NoError(t, err)
	defer func() { _ = library.Close() }()
	symbols, err := library.DynamicSymbols()
	require.NoError(t, err)
	var functions []string
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF && elf.ST_TYPE(s.Info) == elf.STT_FUNC {
			functions = append(functions, s.Name)
		}
	}
	assert.ElementsMatch(t, []string{"clGetExtensionFunctionAddress", "clGetPlatformInfo", "clIcdGetPlatformIDsKHR"}, functions)
}

func TestMissingCore(t *testing.T) {
	alone := filepath.Join(t.TempDir(), "libweft.so")
	require.NoError(t, os.Link(driverFile(t, "lib/libweft.so"), alone))
	code, message := scenario(t, "first_error").with("OCL_ICD_VENDORS=" + alone).run()
	assert.Equal(t, fmt.Sprintln(khr.OUT_OF_RESOURCES), code)
	assert.Contains(t, message, "libweft-core.so")
}

func TestBesidePoCL(t *testing.T) {
	const pocl = "/etc/OpenCL/vendors/pocl.icd"
	testenv.NeedPackage(t, "pocl-opencl-icd", pocl)
	vendors := t.TempDir()
	for _, path := range []string{pocl, driverFile(t, "vendors/weft.icd")} {
		require.NoError(t, os.Symlink(path, filepath.Join(vendors, filepath.Base(path))))
	}
	cache := t.TempDir()
	for _, first := range []string{"Weft", "PoCL"} {
		assert.Empty(t, scenario(t, "beside_pocl", first).with("OCL_ICD_VENDORS="+vendors, "POCL_CACHE_DIR="+cache).output())
	}
}
