package conformance

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/internal/inspect"
)

func TestTheCheckerIsSilentOnTheBenchmarks(t *testing.T) {
	for name, run := range smallRuns() {
		source, err := os.ReadFile("testdata/bench/kernels/" + name + ".cl")
		require.NoError(t, err)
		program, err := clc.Build(source, "")
		require.NoError(t, err)
		session := inspect.NewSession(inspect.Options{Check: true})
		kerneltest.Launch{Module: program.Module(), Global: run.global, Local: run.local, Session: session}.Run(t, run.args...)
		assert.Empty(t, session.Findings(), name)
	}
}
