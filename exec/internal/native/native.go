// Package native runs generated machine code. It maps the code, gives it a private stack and the
// default floating-point mode, keeps Go's scheduler and collector going meanwhile, and turns a
// hardware fault into an error.
//
// On amd64 the code gets up to four integers in RDI, RSI, RDX and RCX, returns one in RAX, and may
// clobber every register but RSP and R15. R15 points at the thread's control block: [R15] is a 32-bit
// cancel flag, 0 or all ones, and [R15+8] the address to jump to in order to abandon the call. [R15+16] is
// a function that suspends the call while Thread.Host runs. It takes a 64-bit argument at the bottom of
// the caller's frame, leaves its result there, and may clobber what the code may.
//
// On arm64 it gets them in X0 to X3, returns one in X0, and may clobber every register but SP, X18, X26,
// X28 and X29. X26 points at the control block. The function at [X26+16] also keeps X25.
//
// This is no sandbox: a stray write into mapped memory raises nothing.
package native

import (
	"errors"
	"fmt"
	"os"
	"runtime"
)

const noJIT = "no JIT for " + runtime.GOOS + "/" + runtime.GOARCH

// Reloc asks for the 64-bit address of code[Target] to be written at code[Offset].
type Reloc struct{ Offset, Target int }

// ErrCancelled is the result of a call that the code abandoned.
var ErrCancelled = errors.New("cancelled")

// Fault is a hardware exception in generated code.
type Fault struct {
	Offset int // of the instruction in the code, or -1 if control had left the code
	// Address is the memory that was touched. Some hardware reports 0 for a non-canonical address.
	Address       uint64
	Signal        os.Signal
	StackOverflow bool
}

func (f *Fault) Error() string {
	if f.StackOverflow {
		return fmt.Sprintf("stack overflow at code offset %#x", f.Offset)
	}
	return fmt.Sprintf("%v at code offset %#x, address %#x", f.Signal, f.Offset, f.Address)
}
