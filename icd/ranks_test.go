//go:build linux

package icd

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/testenv"
)

func TestEachRankOfMPIKeepsToItsProcessor(t *testing.T) {
	testenv.NeedPackage(t, "openmpi-bin", "mpirun")
	if runtime.NumCPU() < 2 {
		t.Skip("needs two processors")
	}
	options := strings.Fields("-n 2 --use-hwthread-cpus --map-by hwthread --bind-to hwthread --allow-run-as-root --mca plm isolated")
	output, _ := application(t, "mpirun", append(options, scenario(t, "bound_rank").Args...)...).run()
	processors := strings.Fields(output)
	require.Len(t, processors, 2)
	assert.NotEqual(t, processors[0], processors[1])
}
