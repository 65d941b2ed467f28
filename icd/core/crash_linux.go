package main

// #include "guest.h"
import "C"

import (
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/weftcl/weft/internal/khr"
)

// Go's runtime writes to the standard error only when it is about to end the process, as after a stray write into
// its heap. The first line names the cause. There the failing thread is held for good, and all calls fail.

//go:linkname overrideWrite runtime.overrideWrite
var overrideWrite func(file uintptr, text unsafe.Pointer, size int32) int32

func containCrashes() { overrideWrite = writeForRuntime }

var reasonLength int

// writeForRuntime may run on any stack and under any of the runtime's locks, so it cannot call C.
//
//go:nosplit
func writeForRuntime(file uintptr, text unsafe.Pointer, size int32) int32 {
	if file != uintptr(syscall.Stderr) {
		written, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, file, uintptr(text), uintptr(size))
		if errno != 0 {
			return -int32(errno)
		}
		return int32(written)
	}
	for i := range size {
		switch c, at := *(*C.char)(unsafe.Add(text, i)), uint(reasonLength); {
		case c == '\n' && at > 0:
			stopForGood()
		case c != '\n' && at < C.REASON_SIZE-1:
			C.final_reason[at] = c
			reasonLength++
		}
	}
	return size
}

//go:nosplit
func stopForGood() {
	code := int32(khr.OUT_OF_RESOURCES)
	if atomic.LoadUint32((*uint32)(&C.ballast_is_spent)) != 0 {
		code = khr.OUT_OF_HOST_MEMORY
	}
	atomic.StoreInt32((*int32)(&C.final_code), code)
	for {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_PPOLL, 0, 0, 0, 0, 0, 0)
	}
}
