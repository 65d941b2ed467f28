package opencl

import (
	"math/bits"
	"sync"
)

// Machine is what the device reports of the process's share of the machine. Sizes are in bytes.
type Machine struct {
	GlobalMemory, MaxAllocation, CacheSize uint64
	ClockMHz                               uint32
}

// NarrowHostMemory is what a 32-bit process can count on. It may have only 2 GB of addresses, in pieces.
const NarrowHostMemory = 768 << 20

// machine is measured only when asked for. The driver's front does the same in C, and its result replaces this.
var machine = sync.OnceValue(func() Machine {
	memory := systemMemory()
	if NarrowHost {
		memory = min(memory, NarrowHostMemory)
	}
	// A quarter is left to the host and the system.
	global := max(memory/4*3&^(1<<20-1), LeastMaxAllocation)
	// The power of two between a quarter and a half of that lets machines of about one size agree.
	allocation := max(uint64(1)<<bits.Len64(global/4), LeastMaxAllocation)
	return Machine{GlobalMemory: global, MaxAllocation: allocation, CacheSize: cacheSize(), ClockMHz: clockMHz()}
})

// leastLastCache is what launches count on, since a system that reports less has probably left out a level.
const leastLastCache = 8 << 20

// Where the system does not say, a modest figure stands in.
const (
	modestMemory   = 4 << 30
	modestCache    = 256 << 10
	modestClockMHz = 1000
)
