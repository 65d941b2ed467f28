package cl

import "github.com/weftcl/weft/runtime/opencl"

// Code is an OpenCL error code. Use it as the target of [errors.Is].
type Code int32

// Error returns the code's name in C, such as "CL_INVALID_VALUE".
func (c Code) Error() string { return opencl.CodeName(int32(c)) }

// Error is a failed call. It wraps its Code and its cause, which may be a build's
// [github.com/weftcl/weft/clc.Error], a kernel's [github.com/weftcl/weft/exec.Fault], or the error of
// a cancelled [context.Context].
type Error struct {
	Call   string // the OpenCL function, such as "clEnqueueNDRangeKernel"
	Code   Code
	Reason error
}

func (e *Error) Error() string {
	return (&opencl.Error{Call: e.Call, Code: int32(e.Code), Reason: e.Reason}).Error()
}

// Unwrap returns the code and the reason.
func (e *Error) Unwrap() []error { return []error{e.Code, e.Reason} }

func publicError(e *opencl.Error) *Error {
	return &Error{Call: e.Call, Code: Code(e.Code), Reason: e.Reason}
}

// report turns an error of the object model, or nil, into this package's.
func report(call string, subject opencl.Object, err error) error {
	if err == nil {
		return nil
	}
	return publicError(opencl.Report(call, subject, err))
}
