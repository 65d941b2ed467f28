package conformance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

// Interleaving multiplies the distance by which a read misses its array.
func TestReadsJustOutsideInterleavedArraysAreHarmless(t *testing.T) {
	const items, barrier = 1024, "barrier(CLK_LOCAL_MEM_FENCE);"
	for _, c := range []struct {
		name, space, between string
		local                uint64
		distance             int32 // in elements
	}{
		{"bundle", "local", barrier, 4, 1000},
		{"group of one", "local", "", 1, 1000},
		{"stack", "private", "", 64, 1000},
		{"across a barrier", "private", barrier, items, 100},
	} {
		program, err := clc.Build(fmt.Appendf(nil, `kernel void k(global int *out, int distance, int zero) {
			%s int t[4];
			int i = get_global_id(0), own = get_local_id(0) & 3;
			t[own] = i;
			%s
			out[i] = t[own + zero] + zero * (t[zero - distance] + t[zero + distance]);
		}`, c.space, c.between), "")
		require.NoError(t, err, c.name)
		launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{items}, Local: []uint64{c.local}}
		want := make([]int32, items)
		for i := range want {
			want[i] = int32(i)
		}
		for _, plan := range []string{"", "kernel bundles width=64 lanes", "kernel rows width=128 lanes"} {
			got := make([]int32, items)
			_, err := launch.Try(kerneltest.Mode{Engine: exec.JIT, Tuning: exec.Tuning{Plan: plan}}, got, c.distance, int32(0))
			if assert.NoError(t, err, "%s, %q", c.name, plan) {
				assert.Equal(t, want, got, "%s, %q", c.name, plan)
			}
		}
	}
}
