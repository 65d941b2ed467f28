// Package cl runs OpenCL kernels from Go, on the CPU, with no driver and no cgo.
//
// A [Context] builds programs and owns memory. Functions such as [Launch], [Read] and [Fill] describe
// commands, which a [Queue] runs at once with [Queue.Run] or in the background with [Queue.Enqueue].
// To test kernels, see [github.com/weftcl/weft/runtime/cltest].
//
// The garbage collector does not free what a context holds. Closing the context closes all that was made
// from it; close a buffer, an image, a program or a queue to free it sooner. Commands in a queue keep what
// they use. Everything is safe for concurrent use, but for closing an object while another goroutine passes
// it to a call.
//
// Every error is an [*Error], and matches its OpenCL code: errors.Is(err, cl.ErrInvalidKernelName).
package cl

import (
	"sync/atomic"

	"github.com/weftcl/weft/runtime/opencl"
)

// reference is a Go object's one reference to its OpenCL object. It is nil once closed, which the object
// model answers with the right error.
type reference[T any] struct {
	atomic.Pointer[T]
	context *Context // which closes it at the latest; nil for a device or a context
}

// object is a pointer to one of the object model's types.
type object[T any] interface {
	*T
	opencl.Object
}

// keep opens a reference to something made from a context.
func keep[T any, P object[T]](c *Context, r *reference[T], made P) {
	r.context = c
	r.Store(made)
	c.open.Store(r, func() { discard(P(r.Swap(nil))) })
}

// release closes a reference.
func release[T any, P object[T]](call string, r *reference[T]) error {
	held := P(r.Swap(nil))
	if held == nil {
		return nil
	}
	if r.context != nil {
		r.context.open.Delete(r)
	}
	return report(call, held, opencl.Release(held))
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

// discard releases an object, which may be nil.
func discard(o opencl.Object) { _ = opencl.Release(o) }
