// Package cpp tests an example in C++ for OpenCL.
package cpp

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/testenv"
	"github.com/weftcl/weft/runtime/cltest"
)

func TestKepler(t *testing.T) {
	const eccentricity = 0.5
	for _, level := range []string{"-O0", "-O2"} {
		module := filepath.Join(t.TempDir(), "kepler.spv")
		require.NoError(t, os.WriteFile(module, testenv.CompileToSPIRV(t, "kepler.clcpp", "-cl-std=clc++2021", "-gline-tables-only", level), 0o600))
		anomalies := make([]float32, 100)
		cltest.BuildFile(t, module).Run(t, "kepler", cltest.Global(len(anomalies)), anomalies, float32(eccentricity))
		for i, angle := range anomalies {
			mean := 2 * math.Pi * float64(i) / float64(len(anomalies))
			assert.InDelta(t, mean, float64(angle)-eccentricity*math.Sin(float64(angle)), 1e-5)
		}
	}
}
