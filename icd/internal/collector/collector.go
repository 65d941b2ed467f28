// Package collector fits Go's garbage collector to life in someone else's process.
package collector

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/weftcl/weft/internal/lull"
)

// A build allocates a few megabytes, and Go's first collection would come after four.
const (
	leastGarbage     = 16 << 20
	defaultHeapFloor = 4 << 20 // Go's, at a percentage of 100
)

// Tune lets leastGarbage pile up between collections while the heap is small, and keeps Go's default pace once
// it is large.
func Tune() { pace(0) }

func pace(live uint64) {
	debug.SetGCPercent(max(100, int(100*leastGarbage/max(live, defaultHeapFloor))))
	runtime.AddCleanup(new(*byte), func(struct{}) { pace(measure("/gc/heap/live:bytes")) }, struct{}{})
}

func measure(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// mapped counts all that Go has had from the system. It never gives addresses back, only their pages.
func mapped() uint64 { return measure("/memory/classes/total:bytes") }

var calls = lull.Watch{Then: trim}

// NoteCall has the heap's free memory returned to the system once calls have ceased. Go would take minutes.
func NoteCall() { calls.NoteActivity() }

func trim() {
	if mapped()-measure("/memory/classes/heap/released:bytes") > 2*leastGarbage {
		runtime.GC() // what a sync.Pool holds lasts one collection more
		debug.FreeOSMemory()
	}
}
