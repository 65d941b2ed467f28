package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Section "Kernel Clock Functions". The work between two readings outlasts a tick of the coarsest clock.
func TestKernelClocksAdvance(t *testing.T) {
	const source = `#define READ(clock) *out++ = clock; for (int k = 0; k < 20000; k++) atomic_inc(work)
	kernel void run(global ulong* out, global int* work) {
		READ(clock_read_device()); READ(clock_read_work_group()); READ(clock_read_sub_group());
		READ(as_ulong(clock_read_hilo_device())); READ(as_ulong(clock_read_hilo_work_group())); READ(as_ulong(clock_read_hilo_sub_group()));
	}`
	onBothEngines(t, source, launch{global: []int{1}, args: []any{make([]byte, 6*8), make([]byte, 4)}}, func(engine string, buffers [][]byte) {
		ticks := clUlong.unpack(buffers[0])
		assert.True(t, slices.IsSorted(ticks) && ticks[0] < ticks[5], "%s: %v", engine, ticks)
	})
}
