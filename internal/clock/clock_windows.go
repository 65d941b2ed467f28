package clock

import (
	"math/bits"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Go's own clock moves here only with the timer interrupt, up to 16 ms at a time.
var (
	kernel    = windows.NewLazySystemDLL("kernel32.dll")
	counter   = kernel.NewProc("QueryPerformanceCounter")
	frequency = sync.OnceValue(func() uint64 { return query(kernel.NewProc("QueryPerformanceFrequency")) })
)

// Now returns the time since some moment in the past.
func Now() time.Duration {
	high, low := bits.Mul64(query(counter), uint64(time.Second))
	nanoseconds, _ := bits.Div64(high, low, frequency())
	return time.Duration(nanoseconds)
}

func query(function *windows.LazyProc) (result uint64) {
	_, _, _ = syscall.SyscallN(function.Addr(), uintptr(unsafe.Pointer(&result))) // it cannot fail
	return result
}
