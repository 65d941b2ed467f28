package cl

import (
	"sync"
	"unsafe"
)

// Shared is shared virtual memory: an array that Go and kernels use at the same address, with no commands, so
// it can hold pointers into itself and into other shared arrays. Pass its slice, or a part of it, to [Launch].
// Both sides may use it at once, through atomic operations.
type Shared[T any] struct {
	data []T
	free func() error
}

// NewShared returns an array of zeros, outside the Go heap. T is as for a [Buffer].
func NewShared[T any](c *Context, length int) (*Shared[T], error) {
	context, size := c.get(), bytesIn[T](length)
	err := checkPlain[T]()
	if err == nil && c != nil {
		err = c.limits.checkBuffer(size)
	}
	var start unsafe.Pointer
	if err == nil {
		start, err = context.SVMAlloc(0, size, 0)
	}
	if err != nil {
		return nil, report("clSVMAlloc", context, err)
	}
	s := &Shared[T]{data: unsafe.Slice((*T)(start), length)}
	s.free = sync.OnceValue(func() error {
		s.data = nil
		c.open.Delete(s)
		return report("clSVMFree", context, context.SVMFree(start))
	})
	c.open.Store(s, func() { _ = s.free() }) // fails only for a context that is closed already
	return s, nil
}

// Slice returns the memory itself. Using it after the array or its context is closed crashes the program.
func (s *Shared[T]) Slice() []T { return s.data }

// Address returns a pointer to an element as kernels store it. The Go type of such a field is uint64.
func (s *Shared[T]) Address(index int) uint64 { return uint64(uintptr(unsafe.Pointer(&s.data[index]))) }

// Close frees the array, once no command uses it.
func (s *Shared[T]) Close() error { return s.free() }
