package exec

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/weftcl/weft/exec/internal/heap"
	"github.com/weftcl/weft/internal/ir"
)

// The kinds of error, for errors.Is.
var (
	// ErrInvalidLaunch means that a launch's range or arguments do not fit its kernel.
	ErrInvalidLaunch = errors.New("invalid launch")
	// ErrResources means that a work-group needs too much local or private memory.
	ErrResources = errors.New("out of resources")
	// ErrOutOfMemory means that the system refused an allocation.
	ErrOutOfMemory = heap.ErrOutOfMemory
	// ErrCompiler means that Weft failed to translate or run a valid kernel.
	ErrCompiler = errors.New("internal compiler error")
)

// Fault is the error of a kernel that touched memory that it must not.
type Fault struct {
	Kernel   string
	Position string // file:line:column, or empty if unknown
	Address  uint64
	Reason   string
}

func (f *Fault) Error() string {
	if f.Position == "" {
		return fmt.Sprintf("kernel %s: %s", f.Kernel, f.Reason)
	}
	return fmt.Sprintf("%s: kernel %s: %s", f.Position, f.Kernel, f.Reason)
}

func position(pos *ir.Pos) string {
	if pos == nil {
		return ""
	}
	return pos.String()
}

func (k *Kernel) errorf(kind error, format string, args ...any) error {
	return fmt.Errorf("kernel %s: %w: %s", k.source.Name, kind, fmt.Sprintf(format, args...))
}

// catch, when deferred, turns a panic into an error, since a bug of ours must not end the host.
func (k *Kernel) catch(err *error) {
	if cause := recover(); cause == ErrOutOfMemory {
		*err = k.errorf(ErrOutOfMemory, "while compiling")
	} else if cause != nil {
		*err = k.errorf(ErrCompiler, "%v%s", cause, panicSite())
	}
}

// panicSite names the function that is panicking.
func panicSite() string {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf(" (in %s, line %d)", path.Base(frame.Function), frame.Line)
		}
	}
	return ""
}
