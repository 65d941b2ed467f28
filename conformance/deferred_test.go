package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

// TestDeferredSumsOutgrowTheirTable adds to more cache lines than a table holds: often enough to go on, and too seldom.
func TestDeferredSumsOutgrowTheirTable(t *testing.T) {
	const items, bins = 64, 1 << 16
	for _, repeats := range []int64{1, 5} {
		program, err := clc.Build([]byte(`kernel void k(global long *bins, int repeats) {
			for (int i = get_global_id(0); i < 8192; i += 64)
				for (int r = 0; r < repeats; r++) atom_add(bins + i * 40503 % 65536, r - 0x100000000L * i);
		}`), "")
		require.NoError(t, err)
		want := make([]int64, bins)
		for i := range int64(8192) {
			want[i*40503%bins] += repeats*(repeats-1)/2 - repeats*i<<32
		}
		for _, mode := range kerneltest.Modes() {
			if mode.Stage != exec.Vectorized && mode.Engine != exec.JIT {
				continue
			}
			got := make([]int64, bins)
			mode.Plan, mode.Listing = "kernel lanes width=16 deferred", &exec.Listing{}
			launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{items}, Local: []uint64{items}}
			_, err := launch.Try(mode, got, int32(repeats))
			require.NoError(t, err, mode)
			assert.True(t, slices.Equal(want, got), mode)
			assert.Contains(t, mode.Listing.Plan, "deferred", mode)
		}
	}
}
