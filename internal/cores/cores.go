// Package cores says how many threads can run at once.
package cores

import (
	"runtime"
	"sync/atomic"
)

// MaxThreads is the most that share a launch. It stays well below the 10,000 threads at which Go ends a process.
const MaxThreads = 1024

var spare atomic.Int32

// Count follows the process's CPU affinity and its container's quota.
func Count() int { return runtime.GOMAXPROCS(0) - int(spare.Load()) }

// KeepSpareProcessors gives Go's scheduler so many processors more than there are cores. It is for a process whose
// Go runtime serves only Weft.
//
// To the scheduler, a thread in generated code is in a system call. While no processor is idle, its monitor
// takes that thread's away every few microseconds and wakes another thread for it, which costs a tenth of a launch.
func KeepSpareProcessors(count int) {
	runtime.GOMAXPROCS(Count() + count)
	spare.Store(int32(count))
}
