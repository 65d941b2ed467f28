package compare

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/runtime/cl"
)

// A large group reaches the limit in few spins, even though only its first work-item runs the loop.
var largeGroup = cl.Global(1024).Local(1024)

// Each loop makes more atomic or volatile accesses than a wait may.
func TestLongLoopsOfAtomicsAreCompared(t *testing.T) {
	const source = `
		#define REPEAT(x) if (get_local_id(0) == 0) for (int j = 0; j < 100000; j++) { x; }
		kernel void unused(global int* n, global char* in) { REPEAT(atomic_max(n, 3)) }
		kernel void changing(global int* n, global char* in) { REPEAT(n[1] += atomic_inc(n)) }
		kernel void advancing(volatile global int* n, global char* in) { REPEAT(if (*n) return; in[j] = 1) }`
	s := open(t, source)
	for _, kernel := range []string{"unused", "changing", "advancing"} {
		assert.Contains(t, s.run(kernel, largeGroup, make([]int32, 2), make([]int8, 100000)), "agree", kernel)
	}
}

// Only the interpreter waits, as it does when the host has answered the JIT.
func TestWaitsThatCountTheirSpinsAreGivenUp(t *testing.T) {
	s := open(t, `
		#define WAITS (!JIT && get_local_id(0) == 0)
		int peek(global int* p) { return atomic_or(p, 0); }
		kernel void counted(PROBE, global int* n) { if (WAITS) while (!peek(n)) n[2] = atomic_inc(n + 1); }
		kernel void limited(PROBE, volatile global int* n) { if (WAITS) for (ulong i = 0; i < 1ul << 60 && !n[i % 2]; i++) n[2] = i; }
		kernel void semaphore(PROBE, global int* n) { if (WAITS) while (atomic_dec(n) <= 0) atomic_inc(n); }`)
	for _, kernel := range []string{"counted", "limited", "semaphore"} {
		assert.Contains(t, s.run(kernel, largeGroup, probe(), make([]int32, 3)), "it seems to wait for the host", kernel)
	}
}
