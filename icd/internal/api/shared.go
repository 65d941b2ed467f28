package api

import (
	"unsafe"

	"github.com/weftcl/weft/runtime/opencl"
)

// Shared virtual memory.

func noSharedMemory(subject opencl.Object) error {
	return opencl.Absent(subject, "shared virtual memory in a 32-bit program")
}

func clSVMAlloc(c *opencl.Context, flags, size uint64, alignment uint32) (Word, error) {
	p, err := c.SVMAlloc(flags, size, alignment)
	return address(p), err
}

func clSVMFree(c *opencl.Context, p unsafe.Pointer) error { return c.SVMFree(p) }

func pointers(array *uintptr, count uint32) []unsafe.Pointer {
	return convert(list(array, int(count)), func(p uintptr) unsafe.Pointer { return untyped(Word(p)) })
}

func clEnqueueSVMFree(q *opencl.Queue, count uint32, array *uintptr, function Word, userData unsafe.Pointer, o opencl.Order) (*opencl.Event, error) {
	var free func([]unsafe.Pointer)
	if function != 0 {
		free = func(list []unsafe.Pointer) {
			host.CallWithPointers(function, handleOf(q), convert(list, func(p unsafe.Pointer) uintptr { return uintptr(p) }), address(userData))
		}
	}
	return q.SVMFree(pointers(array, count), free, o)
}

func clEnqueueSVMMemcpy(q *opencl.Queue, to, from unsafe.Pointer, size uint64, o opencl.Order) (*opencl.Event, error) {
	return q.SVMCopy(to, from, size, o)
}

func clEnqueueSVMMemFill(q *opencl.Queue, to, pattern unsafe.Pointer, patternSize, size uint64, o opencl.Order) (*opencl.Event, error) {
	return q.SVMFill(to, pattern, patternSize, size, o)
}

func clEnqueueSVMMap(q *opencl.Queue, flags uint64, p unsafe.Pointer, size uint64, o opencl.Order) (*opencl.Event, error) {
	return q.SVMMap(flags, p, size, o)
}

func clEnqueueSVMUnmap(q *opencl.Queue, p unsafe.Pointer, o opencl.Order) (*opencl.Event, error) {
	return q.SVMUnmap(p, o)
}

func clEnqueueSVMMigrateMem(q *opencl.Queue, count uint32, array *uintptr, sizes *uintptr, flags uint64, o opencl.Order) (*opencl.Event, error) {
	return q.SVMMigrate(pointers(array, count), optionalList(sizes, int(count)), flags, o)
}

func clSetKernelArgSVMPointer(k *opencl.Kernel, index uint32, p unsafe.Pointer) error {
	return k.SetSVMPointer(index, p)
}

func clSetKernelExecInfo(k *opencl.Kernel, name uint32, size uint64, value unsafe.Pointer) error {
	return k.SetExecInfo(name, size, value)
}
