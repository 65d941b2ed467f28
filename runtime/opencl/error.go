package opencl

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/process"
)

// Error is an OpenCL error code with its reason.
type Error struct {
	Call   string // the entry point, once Report has named it
	Code   int32
	Reason error
}

// Errorf returns an *Error whose reason is formatted as by fmt.Errorf.
func Errorf(code int32, format string, args ...any) error { return newError(code, format, args...) }

func newError(code int32, format string, args ...any) *Error {
	return &Error{Code: code, Reason: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string {
	text := CodeName(e.Code) + ": " + e.Reason.Error()
	if e.Call == "" {
		return text
	}
	return e.Call + ": " + text
}

func (e *Error) Unwrap() error { return e.Reason }

// CodeName spells an error code, which may be one that the host gave to a user event.
func CodeName(code int32) string {
	if name := khr.ErrorName(code); name != "" {
		return name
	}
	return "error " + strconv.Itoa(int(code))
}

var logErrors = sync.OnceValue(func() bool { return os.Getenv("WEFT_LOG") == "error" })

// Report names the call that failed with err, and tells the log and the callback of the context that
// subject belongs to. subject may be nil.
func Report(call string, subject Object, err error) *Error {
	named := &Error{Call: call, Code: khr.OUT_OF_RESOURCES, Reason: err}
	if e, ok := errors.AsType[*Error](err); ok {
		if e.Call != "" { // a command's fault, reported when it happened
			return e
		}
		named.Code, named.Reason = e.Code, e.Reason
	} else if errors.Is(err, process.ErrOutOfMemory) {
		named.Code = khr.OUT_OF_HOST_MEMORY
	}
	if logErrors() {
		process.Print("%v\n", named)
	}
	if subject != nil && subject.check() == nil {
		if c := subject.owner(); c != nil {
			if notify := c.notify.Load(); notify != nil {
				(*notify)(named)
			}
		}
	}
	return named
}

// CheckCallback checks a C callback that is optional.
func CheckCallback(hasFunction, hasUserData bool) error {
	if hasUserData && !hasFunction {
		return invalidValue("user data is given without a callback")
	}
	return nil
}

// CheckListOutput checks the arguments through which platforms and devices are listed.
func CheckListOutput(room uint32, hasList, hasCount bool) error {
	switch {
	case hasList && room == 0:
		return invalidValue("the list has room for no entries")
	case !hasList && !hasCount:
		return invalidValue("both the list and its count are null")
	}
	return nil
}

func invalidValue(format string, args ...any) error {
	return Errorf(khr.INVALID_VALUE, format, args...)
}

func missing(what string) error { return invalidValue("%s is null", what) }

func invalidHandle(code int32, what string) error {
	return Errorf(code, "the %s is null, released or another kind of object", what)
}

func foreign(what string) error {
	return Errorf(khr.INVALID_CONTEXT, "%s belongs to another context", what)
}

func unknownQuery(name uint32) error {
	return invalidValue("%#x is not a query of this object", name)
}

// malformed reports whether a list's pointer and count contradict each other.
func malformed[T any](list []T) bool { return list != nil && len(list) == 0 }

func malformedList(code int32, what string) error {
	return Errorf(code, "only one of the pointer and the count of %s is zero", what)
}
