package api

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// This file fits the Go runtime to life in someone else's process.

// headroom is the stack that a call leaves free for the host's signal handlers.
const headroom = 128 << 10

// withHeadroom makes a call with spare stack below it. A signal handler that the host installs without
// SA_ONSTACK runs on whatever stack is current, and would overrun the few kilobytes of a goroutine's.
// Blocking signals instead would cost two system calls, and make a long kernel deaf to Ctrl-C.
//
// Go's stacks double, so a frame of just over headroom gets a stack of twice that, and keeps the collector
// from shrinking it. Nothing touches the frame's memory.
//
//go:noinline
func withHeadroom(call func(*Arguments) (Word, error), a *Arguments) (Word, error) {
	if call == nil {
		var frame [headroom]byte
		return Word(first(&frame)), nil
	}
	return call(a)
}

//go:noinline
func first(frame *[headroom]byte) byte { return frame[0] }

// Attach grows the stack of a thread that is new to the core. The front blocks signals meanwhile.
func Attach() { _, _ = withHeadroom(func(*Arguments) (Word, error) { return 0, nil }, nil) }

// A build allocates a few megabytes, and Go's first collection would come after four.
const (
	leastGarbage     = 16 << 20
	defaultHeapFloor = 4 << 20 // Go's, at a percentage of 100
)

// TuneCollector lets leastGarbage pile up between collections while the heap is small, and keeps Go's
// default pace once it is large.
func TuneCollector() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

func pace(live uint64) {
	debug.SetGCPercent(max(100, int(100*leastGarbage/max(live, defaultHeapFloor))))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
