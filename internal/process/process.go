// Package process is Weft's contact with the process that it lives in. The defaults suit a Go program. The driver
// is a guest in someone else's, and replaces them before it opens its platform.
package process

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// Stderr takes warnings and reports, each in one Write.
var Stderr io.Writer = standardError{}

// standardError follows os.Stderr, which a Go program may replace.
type standardError struct{}

func (standardError) Write(text []byte) (int, error) { return os.Stderr.Write(text) }

// Warn writes a line to Stderr, after Weft's name.
func Warn(words ...any) { _, _ = io.WriteString(Stderr, "weft: "+fmt.Sprintln(words...)) }

// Print writes to Stderr, where a failure has nobody to be told to.
func Print(format string, args ...any) { _, _ = fmt.Fprintf(Stderr, format, args...) }

// SayAtExit replaces, unless nil, the text that goes to standard error when the process exits. A Go program has no
// such moment.
var SayAtExit func(text string)

// BuildID tells this build of Weft from all others, so that machine code can be kept on disk. It is empty in a Go program,
// and in a host that must not trust files that its environment names.
var BuildID string

// FaultRouter owns the system's handlers for faults, and passes on those of Weft's threads.
type FaultRouter interface {
	// Handler returns the function, with C's calling convention, to which a signal is passed on. Redirect replaces it.
	Handler(signal int) uint64
	Redirect(signal int, handler uint64)
}

// Faults is nil where Go's runtime has the system's handlers.
var Faults FaultRouter

// Yield offers the core to another thread, unless nil. It is set where the thread that waits for a launch takes no
// part in it, and so needs a core when it ends.
var Yield func()

// ErrOutOfMemory means that the system refused an allocation, or is about to.
var ErrOutOfMemory = errors.New("out of memory")

// HeapIsFull reports, unless nil, whether Go's heap is near a size beyond which it cannot grow.
var HeapIsFull func() bool

// CheckHeap panics with ErrOutOfMemory while that can still be recovered from, which Go's own failure cannot.
// The compiler calls it wherever it allocates in proportion to its input.
func CheckHeap() {
	if HeapIsFull != nil && HeapIsFull() {
		panic(ErrOutOfMemory)
	}
}
