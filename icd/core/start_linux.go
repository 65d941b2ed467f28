package main

/*
#cgo LDFLAGS: -Wl,--wrap=sigaction -Wl,--wrap=pthread_create -Wl,--wrap=mmap -Wl,--wrap=abort -lm
#include "guest.h"
*/
import "C"

import (
	"sync/atomic"
	"syscall"

	"github.com/weftcl/weft/icd/internal/collector"
	_ "github.com/weftcl/weft/icd/internal/entry" // the library's entry point
	"github.com/weftcl/weft/internal/cores"
	"github.com/weftcl/weft/internal/debugging"
	"github.com/weftcl/weft/internal/process"
)

var _ = C.weft_loaded // lets package entry's assembly refer to it

func startAsGuest(setting *C.struct_setting) int32 {
	if options, _ := debugging.FromEnv(); !options.Crash { // start reports a wrong word
		containCrashes()
	}
	cores.KeepSpareProcessors(2) // one more for the listener
	process.Faults, process.HeapIsFull = faultRouter{}, collector.WatchHeap(ballast{})
	process.Yield = func() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
	var size C.size_t
	if id := C.build_id(&size); !C.is_privileged() {
		process.BuildID = string(C.GoBytes(id, C.int(size)))
	}
	return start(setting)
}

// reserve returns zeroed memory outside the Go heap, which takes room only as it is used.
func reserve(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
}

type faultRouter struct{}

func (faultRouter) Handler(signal int) uint64 { return uint64(C.fault_handler(C.int(signal))) }

func (faultRouter) Redirect(signal int, handler uint64) {
	C.redirect_faults(C.int(signal), C.uintptr_t(handler))
}

type ballast struct{}

func (ballast) IsSpent() bool { return atomic.LoadUint32((*uint32)(&C.ballast_is_spent)) != 0 }
func (ballast) Refill() bool  { return bool(C.refill_ballast()) }
