//go:build amd64 || arm64

package native

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/weftcl/weft/internal/process"
)

// sigaction is the kernel's struct of that name.
type sigaction struct{ handler, flags, restorer, mask uint64 }

const (
	sigIgnore = 1
	saSiginfo = 0x4
	saOnstack = 0x8000000
)

// chained holds, by signal, the handler that gets the faults that are not ours.
var chained [unix.SIGSEGV + 1]uint64

// catchFaults puts our handler in front of the present one, keeping its mask and restorer. Go's own
// handler would end the process, since it cannot unwind generated code.
var catchFaults = sync.OnceValue(func() error {
	if process.Faults != nil {
		for _, signal := range []int{int(unix.SIGSEGV), int(unix.SIGBUS)} {
			chained[signal] = process.Faults.Handler(signal)
			process.Faults.Redirect(signal, handlerAddress())
		}
		return nil
	}
	for _, signal := range []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE} {
		var action sigaction
		if err := swapAction(signal, nil, &action); err != nil {
			return err
		}
		if action.handler <= sigIgnore {
			continue // in a library Go leaves SIGILL to the host, and so do we
		}
		chained[signal] = action.handler
		action.handler = handlerAddress()
		action.flags |= saSiginfo | saOnstack
		if err := swapAction(signal, &action, nil); err != nil {
			return err
		}
	}
	return nil
})

func swapAction(signal unix.Signal, action, old *sigaction) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(sigaction{}.mask), 0, 0)
	if errno != 0 {
		return fmt.Errorf("installing a handler for %v: %w", signal, errno)
	}
	return nil
}

// signalOf names what the handler has recorded.
func signalOf(number uint64) os.Signal { return unix.Signal(number) }

// handlerAddress returns the entry of the handler, which follows the C calling convention.
func handlerAddress() uint64
