package job

import (
	"errors"
	"iter"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const lastSignal = 64

// signalSet has the kernel's layout: signal n is bit n-1.
type signalSet uint64

const allSignals = ^signalSet(0)

func setOf(signals ...syscall.Signal) (set signalSet) {
	for _, s := range signals {
		set |= 1 << (s - 1)
	}
	return set
}

func (set signalSet) has(s syscall.Signal) bool { return set&setOf(s) != 0 }

func (set signalSet) all() iter.Seq[syscall.Signal] {
	return func(yield func(syscall.Signal) bool) {
		for s := syscall.Signal(1); s <= lastSignal; s++ {
			if set.has(s) && !yield(s) {
				return
			}
		}
	}
}

// inheritance is what a program learns about signals from the one that starts it.
type inheritance struct{ ignored, blocked signalSet }

// inherited returns what this process started with.
func inherited() inheritance {
	in := recordedByRuntime()
	for s := range allSignals.all() { // the runtime keeps no record of those that it leaves alone, such as SIGTSTP
		var current action
		if sigaction(s, nil, &current) == nil && current.handler == ignore {
			in.ignored |= setOf(s)
		}
	}
	return in
}

// restore prepares the calling thread for exec. Package signal would not do: it cannot ignore SIGPROF or a fault.
func (in inheritance) restore() (err error) {
	for s := range in.ignored.all() {
		err = errors.Join(err, sigaction(s, &action{handler: ignore}, nil))
	}
	setMask(in.blocked)
	return err
}

// action is the kernel's struct sigaction. The zero value is the default action.
type action struct {
	handler uintptr
	_       [2]uintptr
	_       signalSet
}

const ignore = 1 // SIG_IGN

func sigaction(s syscall.Signal, next, previous *action) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(s),
		uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(previous)), unsafe.Sizeof(allSignals), 0, 0)
	if errno != 0 {
		return os.NewSyscallError("rt_sigaction", errno)
	}
	return nil
}

// setMask sets the mask of the calling thread, to which the goroutine must be locked. Only a bad argument could fail.
func setMask(mask signalSet) (previous signalSet) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK,
		uintptr(unsafe.Pointer(&mask)), uintptr(unsafe.Pointer(&previous)), unsafe.Sizeof(mask), 0, 0)
	return previous
}
