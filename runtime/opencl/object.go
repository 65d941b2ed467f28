// Package opencl is the object model of OpenCL 3.1: every rule, query and error code of the host API.
// It is Weft's own, and may change in any release: Go programs use package cl.
//
// The C driver and the Go API are both thin layers over it, so it takes arguments as C has them:
//
//   - A nil object stands for a null, released or wrong-type handle, and gets that type's error code.
//     Every exported method may be called on one.
//   - A nil list is a null pointer with a count of zero. An empty list that is not nil is a pointer
//     and a count that contradict each other.
//   - A property list is a pointer to its first word.
//
// Errors are of type *Error. The outer layer passes each through Report, which names the call.
package opencl

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Object is anything that has a handle in C.
type Object interface {
	// Bind gives the object its handle, before the host sees either.
	Bind(Handle)
	// Handle returns what Bind was given.
	Handle() Handle
	// Info answers a query with a value that Answer can encode.
	Info(name uint32) (any, error)

	base() *object
	// check returns the type's error code for a nil or destroyed object.
	check() error
	invalidCode() int32
	// owner returns the context that hears of the object's errors, if any.
	owner() *Context
	// destroy gives up what the object holds, when its last reference goes.
	destroy()
}

// Handle is an object's name in C.
type Handle interface {
	Address() uintptr
	// Free is called once the object is destroyed, on any thread.
	Free()
}

// object counts references. It lives as long as the host or another object refers to it, and the host
// may retain it again if a query returns it.
type object struct {
	references atomic.Int32 // all of them
	byHost     atomic.Int32 // those that the host may release
	handle     Handle
}

func (o *object) Bind(h Handle)  { o.handle = h }
func (o *object) Handle() Handle { return o.handle }
func (o *object) base() *object  { return o }

// create gives the host the first reference.
func (o *object) create() {
	o.references.Store(1)
	o.byHost.Store(1)
}

func (o *object) alive() bool            { return o.references.Load() > 0 }
func (o *object) referenceCount() uint32 { return uint32(o.byHost.Load()) }

// hold adds a reference to an object that is known to be alive.
func (o *object) hold() { o.references.Add(1) }

// tryHold adds a reference unless the object is destroyed.
func (o *object) tryHold() bool { return addIfPositive(&o.references, 1) }

func addIfPositive(count *atomic.Int32, delta int32) bool {
	for {
		n := count.Load()
		if n <= 0 {
			return false
		}
		if count.CompareAndSwap(n, n+delta) {
			return true
		}
	}
}

// drop undoes a hold. It may call the host's destructors, so no lock may be held.
func drop(o Object) {
	if base := o.base(); base.references.Add(-1) == 0 {
		o.destroy()
		if base.handle != nil {
			base.handle.Free()
		}
	}
}

// Retain adds a reference for the host.
func Retain(o Object) error {
	if err := o.check(); err != nil || isRootDevice(o) {
		return err
	}
	if !o.base().tryHold() {
		return o.check()
	}
	o.base().byHost.Add(1)
	return nil
}

// Release removes one of the host's references.
func Release(o Object) error {
	if err := o.check(); err != nil || isRootDevice(o) {
		return err
	}
	if !addIfPositive(&o.base().byHost, -1) {
		return Errorf(o.invalidCode(), "the object was released more often than it was retained")
	}
	if q, ok := o.(*Queue); ok {
		q.flush()
	}
	drop(o)
	return nil
}

// destructors are the host's callbacks for an object's end.
type destructors struct {
	mu    sync.Mutex
	funcs []func()
}

func (d *destructors) add(f func()) error {
	if f == nil {
		return missing("the callback")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.funcs = append(d.funcs, f)
	return nil
}

func (d *destructors) run() {
	for _, f := range slices.Backward(d.funcs) {
		f()
	}
}
