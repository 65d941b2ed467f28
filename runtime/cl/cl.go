// Package cl runs OpenCL kernels from Go, on the CPU, with no driver and no cgo.
//
// A [Context] builds programs and owns memory. Functions such as [Launch], [Read] and [Fill] describe
// commands, which a [Queue] runs at once with [Queue.Run] or in the background with [Queue.Enqueue].
//
// Whatever has a Close method holds resources that the garbage collector does not free. Objects may be
// closed in any order, and more than once: each lives on until nothing uses it, commands in a queue
// included. Everything is safe for concurrent use, but for closing an object while another goroutine
// passes it to a call.
//
// Every error is an [*Error], and matches its OpenCL code: errors.Is(err, cl.ErrInvalidKernelName).
package cl

import (
	"sync/atomic"

	"github.com/weftcl/weft/internal/opencl"
)

// reference is a Go object's one reference to its OpenCL object. It is nil once closed, which the object
// model answers with the right error.
type reference[T any] struct{ atomic.Pointer[T] }

// release closes a reference.
func release[T any, P interface {
	*T
	opencl.Object
}](call string, r *reference[T]) error {
	object := P(r.Swap(nil))
	if object == nil {
		return nil
	}
	return report(call, object, opencl.Release(object))
}

// answer returns the result of a query that can fail only if the object is closed, or else zero.
func answer[T any](value any, _ error) T {
	result, _ := value.(T)
	return result
}

// unwrapAll maps a list of Go objects to their OpenCL objects. An empty list becomes nil.
func unwrapAll[W, T any](wrappers []W, unwrap func(W) *T) []*T {
	var objects []*T
	for _, w := range wrappers {
		objects = append(objects, unwrap(w))
	}
	return objects
}

// discard releases a temporary object, which may be nil.
func discard(object opencl.Object) { _ = opencl.Release(object) }
