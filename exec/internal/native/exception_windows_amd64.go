package native

import (
	"fmt"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/windows"
)

// catchFaults puts our handlers in front of Go's, which would end the process, since they cannot unwind
// generated code. Windows asks a second list of handlers before it resumes a thread.
var catchFaults = sync.OnceValue(func() error {
	const first = 1
	system := windows.NewLazySystemDLL("kernel32.dll")
	onException, onContinue := handlerAddresses()
	for name, handler := range map[string]uintptr{"AddVectoredExceptionHandler": onException, "AddVectoredContinueHandler": onContinue} {
		if handle, _, err := system.NewProc(name).Call(first, handler); handle == 0 {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
})

// signalOf names what the handler has recorded.
func signalOf(code uint64) os.Signal {
	switch windows.NTStatus(code) {
	case windows.STATUS_ILLEGAL_INSTRUCTION, windows.STATUS_PRIVILEGED_INSTRUCTION:
		return syscall.SIGILL
	case windows.STATUS_INTEGER_DIVIDE_BY_ZERO, windows.STATUS_INTEGER_OVERFLOW:
		return syscall.SIGFPE
	case windows.STATUS_IN_PAGE_ERROR:
		return syscall.SIGBUS
	}
	return syscall.SIGSEGV
}

// handlerAddresses returns the entries of the handlers, which follow the calling convention of Windows.
func handlerAddresses() (onException, onContinue uintptr)
