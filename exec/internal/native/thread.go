//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	_ "unsafe" // for go:linkname

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/pages"
)

// control is what the control register points at. Generated code knows the first three fields; assembly knows all.
type control struct {
	cancel  uint32
	_       uint32
	abandon uint64
	suspend uint64

	args        [4]uint64
	entry       uint64
	result      uint64
	abandoned   uint64
	suspended   uint64
	signal      uint64 // 0 unless the call faulted
	pc, address uint64
	caller      uint64    //nolint:unused // the goroutine in a call, or 0; only assembly uses it
	top         uint64    // the stack pointer before the call
	mode        uint32    // the floating-point control word
	goMode      uint32    //nolint:unused // only assembly uses it
	goSP        uint64    //nolint:unused // only assembly uses it
	goLink      uint64    //nolint:unused // only assembly uses it
	kept        [3]uint64 //nolint:unused // the stack pointer and other registers of suspended code; only assembly uses them
	_           [80]byte  // keeps neighbours off each other's cache lines
}

const (
	controlSize = 256
	// maxThreads exceeds the 10,000 threads that Go allows a process.
	maxThreads = 1 << 14

	guardSize = 64 << 10
	// stackSlack lies at both ends, so that a read just outside a private array is harmless.
	stackSlack   = abi.InterleavedSlack
	minStackSize = 256 << 10
	// signalRoom is for the handlers that the system runs on this stack: Windows's, and any without SA_ONSTACK.
	signalRoom = 128 << 10
)

// controls is one table so that the signal handler can tell whether a register points into it.
var controls [maxThreads]control

var unused struct {
	sync.Mutex
	returned []*control
	next     int
}

// Thread is a private stack and a control block. One goroutine at a time may call through it.
type Thread struct {
	// Host answers the code's calls to the host. It runs as ordinary Go, so it may block.
	Host func(argument uint64) (result uint64)

	control *control // nil if the table was full
	stack   []byte
}

// NewThread returns a thread. Its stack is mapped by the first call.
func NewThread() *Thread {
	unused.Lock()
	defer unused.Unlock()
	t := &Thread{}
	if n := len(unused.returned); n > 0 {
		t.control, unused.returned = unused.returned[n-1], unused.returned[:n-1]
	} else if unused.next < maxThreads {
		t.control = &controls[unused.next]
		unused.next++
	}
	return t
}

// Close releases the thread, which must be idle.
func (t *Thread) Close() {
	if t.control == nil {
		return
	}
	t.unmapStack()
	*t.control = control{}
	unused.Lock()
	defer unused.Unlock()
	unused.returned, t.control = append(unused.returned, t.control), nil
}

// Cancel sets the flag that generated code polls. Any goroutine may call it.
func (t *Thread) Cancel() { t.setFlag(^uint32(0)) }

// Resume clears the flag.
func (t *Thread) Resume() { t.setFlag(0) }

func (t *Thread) setFlag(value uint32) {
	if t.control != nil {
		atomic.StoreUint32(&t.control.cancel, value)
	}
}

// Call runs the code from the offset entry, with at least stackSize bytes of stack, and returns its result.
// If the code does not return, the error is a *Fault or ErrCancelled.
func (t *Thread) Call(code *Code, entry int, stackSize int64, args [4]uint64) (uint64, error) {
	c := t.control
	if c == nil {
		return 0, errors.New("too many threads are running kernels")
	}
	if size := int(stackSize) + signalRoom + 2*(guardSize+stackSlack); size > len(t.stack) {
		if err := t.mapStack(size); err != nil {
			return 0, fmt.Errorf("mapping a stack of %d bytes: %w", stackSize, err)
		}
	}
	c.args, c.entry, c.mode, c.abandoned, c.signal = args, abi.Address(code.pages)+uint64(entry), defaultMode, 0, 0
	for c.run(); c.suspended != 0; c.run() {
		if c.result = t.Host(c.args[0]); atomic.LoadUint32(&c.cancel) != 0 {
			return 0, ErrCancelled
		}
	}
	switch {
	case c.abandoned == 0:
		return c.result, nil
	case c.signal == 0:
		return 0, ErrCancelled
	}
	fault := &Fault{Offset: -1, Address: c.address, Signal: signalOf(c.signal), StackOverflow: c.address-abi.Address(t.stack) < guardSize}
	if offset := c.pc - abi.Address(code.pages); offset < uint64(code.size) {
		fault.Offset = int(offset)
	}
	return 0, fault
}

func (t *Thread) mapStack(size int) error {
	if err := catchFaults(); err != nil {
		return err
	}
	t.unmapStack()
	size = (size + minStackSize) &^ (os.Getpagesize() - 1)
	stack, err := pages.Reserve(size, pages.Inaccessible)
	if err != nil {
		return err
	}
	t.stack = stack
	if err := pages.Protect(stack[guardSize:size-guardSize], pages.Writable); err != nil {
		t.unmapStack()
		return err
	}
	t.control.top = abi.Address(stack) + uint64(size) - guardSize - stackSlack
	return nil
}

func (t *Thread) unmapStack() {
	if t.stack != nil {
		pages.Release(t.stack)
		t.stack = nil
	}
}

// run starts or continues the code. The scheduler treats that as a system call, so the collector never
// waits for it. In that state the goroutine's stack must not grow, and no instrumentation may run.
//
//go:nosplit
//go:norace
func (c *control) run() {
	c.suspended = 0
	entersyscall()
	enter(c)
	exitsyscall()
}

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// enter switches to the private stack and calls c.entry.
//
//go:noescape
func enter(c *control)
