package conformance

import (
	"os"
	osexec "os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/testenv"
)

const reasonVariable = "WEFT_TEST_ENGINE_REASON"

// Without LZCNT or BMI1, a processor takes lzcnt and tzcnt for older instructions, and gives wrong results.
func TestProcessorsThatLackAFeature(t *testing.T) {
	if want, emulated := os.LookupEnv(reasonVariable); emulated {
		executor := exec.New(exec.Config{})
		defer executor.Close()
		assert.Equal(t, want, executor.EngineReason())
		data := []int32{1, 0, 7}
		module := buildModule(t, "kernel void run(global int* p) { p[0] = clz(p[0]), p[1] = ctz(p[1]), p[2] = popcount(p[2]); }", "-cl-std=CL3.0")
		_, err := kerneltest.Launch{Module: module, Global: []uint64{1}}.Try(kerneltest.Mode{Engine: exec.JIT}, data)
		assert.NoError(t, err)
		assert.Equal(t, []int32{31, 32, 3}, data)
		return
	}
	testenv.NeedPackage(t, "qemu-user", "qemu-x86_64")
	for model, missing := range map[string]string{
		"Haswell,-movbe": "", "Haswell,-abm": "LZCNT", "Haswell,-popcnt": "POPCNT", "Haswell,-bmi1,-bmi2": "BMI1, BMI2", "Haswell,-f16c": "F16C",
		"Haswell,-fma": "FMA", "Haswell,-avx2": "AVX2", "Nehalem": "AVX, AVX2, FMA, F16C, BMI1, BMI2, LZCNT",
	} {
		if missing != "" {
			missing = "this CPU lacks " + missing
		}
		child := osexec.CommandContext(t.Context(), "qemu-x86_64", "-cpu", model, os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), reasonVariable+"="+missing)
		output, err := child.CombinedOutput()
		assert.NoError(t, err, "%s: %s", model, output)
	}
}
