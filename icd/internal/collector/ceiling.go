package collector

import (
	"math"
	"runtime"
	"runtime/debug"
	"sync"
)

// Ballast is memory that is held back for the moment at which the system refuses Go more.
type Ballast interface {
	IsSpent() bool
	Refill() bool
}

// leastCeiling is what a heap has room for, even if something else took the memory: one of Go's arenas.
const leastCeiling = 64 << 20

// WatchHeap returns a test of whether the heap is full. While the ballast is spent, the heap must make do with the
// size that it had then.
func WatchHeap(ballast Ballast) func() bool {
	var (
		mu      sync.Mutex
		ceiling uint64 // 0 if there is none
	)
	return func() bool {
		if !ballast.IsSpent() {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		if ballast.Refill() {
			ceiling = 0
			debug.SetMemoryLimit(math.MaxInt64)
			return false
		}
		if ceiling == 0 {
			ceiling = max(mapped(), leastCeiling)
			debug.SetMemoryLimit(int64(ceiling))
		}
		return isNear(ceiling)
	}
}

// narrowCeiling is well within the 512 MB of addresses that Go sets aside as it starts in a 32-bit process.
const narrowCeiling = 384 << 20

// ConfineHeap is WatchHeap for a 32-bit process, where the host may take all other addresses at any time.
func ConfineHeap() func() bool {
	debug.SetMemoryLimit(narrowCeiling)
	return func() bool { return isNear(narrowCeiling) }
}

func isNear(ceiling uint64) bool {
	const objects = "/memory/classes/heap/objects:bytes"
	if measure(objects) < ceiling/4*3 {
		return false
	}
	runtime.GC()
	return measure(objects) > ceiling/2
}
