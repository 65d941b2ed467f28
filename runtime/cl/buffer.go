package cl

import (
	"context"
	"errors"
	"math"
	"reflect"
	"unsafe"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// Access restricts who may read and write a buffer or an image. With none, all may do both.
type Access uint64

// The restrictions: at most one for kernels, and one for the host.
const (
	ReadOnly      Access = khr.MEM_READ_ONLY
	WriteOnly     Access = khr.MEM_WRITE_ONLY
	HostReadOnly  Access = khr.MEM_HOST_READ_ONLY
	HostWriteOnly Access = khr.MEM_HOST_WRITE_ONLY
	HostNoAccess  Access = khr.MEM_HOST_NO_ACCESS
)

func memFlags(access []Access) (flags uint64) {
	for _, a := range access {
		flags |= uint64(a)
	}
	return flags
}

// Buffer is an array that kernels can use. T is a number, or an array or struct made of numbers. Offsets
// and lengths count elements.
type Buffer[T any] struct {
	mem    reference[opencl.Mem]
	length int
}

// NewBuffer returns a buffer of zeros, outside the Go heap.
func NewBuffer[T any](c *Context, length int, access ...Access) (*Buffer[T], error) {
	b, err := createBuffer[T](c, memFlags(access), length, nil)
	if err == nil {
		b.get().KeepZeros()
	}
	return b, err
}

// BufferOf returns a buffer that starts as a copy of data.
func BufferOf[T any](c *Context, data []T, access ...Access) (*Buffer[T], error) {
	return createBuffer[T](c, memFlags(access)|khr.MEM_COPY_HOST_PTR, len(data), address(data))
}

// BufferOn returns a buffer whose memory is data itself.
func BufferOn[T any](c *Context, data []T, access ...Access) (*Buffer[T], error) {
	return createBuffer[T](c, memFlags(access)|khr.MEM_USE_HOST_PTR, len(data), address(data))
}

func createBuffer[T any](c *Context, flags uint64, length int, host unsafe.Pointer) (*Buffer[T], error) {
	if err := checkPlain[T](); err != nil {
		return nil, report("clCreateBuffer", c.get(), err)
	}
	mem, err := c.newMem(flags, bytesIn[T](length), host)
	if err != nil {
		return nil, report("clCreateBuffer", c.get(), err)
	}
	return newBuffer[T](c, mem, length), nil
}

func (c *Context) newMem(flags, size uint64, host unsafe.Pointer) (*opencl.Mem, error) {
	if c != nil {
		if err := c.limits.checkBuffer(size); err != nil {
			return nil, err
		}
	}
	return c.get().NewBuffer(nil, flags, size, host)
}

func newBuffer[T any](c *Context, mem *opencl.Mem, length int) *Buffer[T] {
	b := &Buffer[T]{length: length}
	keep(c, &b.mem, mem)
	return b
}

// bytesIn returns the size of some elements. A count that is negative or too large gives a size that
// passes no check.
func bytesIn[T any](count int) uint64 {
	size := uint64(unsafe.Sizeof(*new(T)))
	if size != 0 && uint64(count) > math.MaxInt64/size {
		return math.MaxUint64
	}
	return uint64(count) * size
}

// address returns where a slice starts, which is not nil even if the slice is.
func address[T any](data []T) unsafe.Pointer {
	if data == nil {
		data = []T{}
	}
	return unsafe.Pointer(unsafe.SliceData(data))
}

func (b *Buffer[T]) get() *opencl.Mem {
	if b == nil {
		return nil
	}
	return b.mem.Load()
}

func (*Buffer[T]) elementType() reflect.Type { return reflect.TypeFor[T]() }

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.length }

// Slice returns a sub-buffer that shares the elements from up to to. It must start at a multiple of
// 128 bytes, and cannot be sliced again.
func (b *Buffer[T]) Slice(from, to int, access ...Access) (*Buffer[T], error) {
	region := opencl.BufferRegion{Origin: bytesIn[T](from), Size: bytesIn[T](to - from)}
	mem, err := b.get().SubBuffer(memFlags(access), khr.BUFFER_CREATE_TYPE_REGION, &region)
	if err != nil {
		return nil, report("clCreateSubBuffer", b.get(), err)
	}
	return newBuffer[T](b.mem.context, mem, to-from), nil
}

// MapMode says what the host does with a mapped buffer.
type MapMode uint64

// The modes, which may be combined.
const (
	MapRead  MapMode = khr.MAP_READ
	MapWrite MapMode = khr.MAP_WRITE
)

// Map waits for its turn in a queue, and then calls use with the buffer's own memory. use must not keep
// the slice.
func (b *Buffer[T]) Map(ctx context.Context, q *Queue, mode MapMode, use func([]T) error) (err error) {
	const call = "clEnqueueMapBuffer"
	mem, queue := b.get(), q.get()
	if err := opencl.Retain(mem); err != nil { // so that Close cannot free what use is reading
		return report(call, queue, err)
	}
	defer func() { err = errors.Join(err, report(call, queue, opencl.Release(mem))) }()
	start, _, err := queue.MapBuffer(mem, uint64(mode), 0, bytesIn[T](b.length), opencl.Order{Blocking: true, Cancel: ctx})
	if err != nil {
		return report(call, queue, err)
	}
	defer func() {
		_, unmapErr := queue.Unmap(mem, start, opencl.Order{})
		err = errors.Join(err, report("clEnqueueUnmapMemObject", queue, unmapErr))
	}()
	return use(unsafe.Slice((*T)(start), b.length))
}

// Close frees the buffer, once no command or sub-buffer uses it.
func (b *Buffer[T]) Close() error { return release("clReleaseMemObject", &b.mem) }

// Read is a command that fills dst from a buffer, starting at an offset in the buffer.
func Read[T any](dst []T, src *Buffer[T], offset int) Command {
	return Command{"clEnqueueReadBuffer", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		return q.ReadBuffer(src.get(), bytesIn[T](offset), bytesIn[T](len(dst)), address(dst), o)
	}}
}

// Write is a command that copies src to an offset in a buffer.
func Write[T any](dst *Buffer[T], offset int, src []T) Command {
	return Command{"clEnqueueWriteBuffer", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		return q.WriteBuffer(dst.get(), bytesIn[T](offset), bytesIn[T](len(src)), address(src), o)
	}}
}

// Copy is a command that copies n elements between ranges that do not overlap.
func Copy[T any](dst *Buffer[T], dstOffset int, src *Buffer[T], srcOffset, n int) Command {
	return Command{"clEnqueueCopyBuffer", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		return q.CopyBuffer(src.get(), dst.get(), bytesIn[T](srcOffset), bytesIn[T](dstOffset), bytesIn[T](n), o)
	}}
}

// Fill is a command that sets n elements of a buffer, starting at an offset.
func Fill[T any](dst *Buffer[T], offset, n int, value T) Command {
	pattern := unsafe.Slice((*byte)(unsafe.Pointer(&value)), bytesIn[T](1))
	return Command{"clEnqueueFillBuffer", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		return q.FillBufferWith(dst.get(), pattern, bytesIn[T](offset), bytesIn[T](n), o)
	}}
}

// Rect places a box in a buffer that is seen as slices made of rows.
type Rect struct {
	Origin [3]int // the element, the row and the slice
	// The elements from one row or slice to the next; 0 means that the box has no gaps.
	RowPitch, SlicePitch int
}

func rectInBytes[T any](r Rect) opencl.Rect {
	return opencl.Rect{Origin: boxInBytes[T](r.Origin), RowPitch: bytesIn[T](r.RowPitch), SlicePitch: bytesIn[T](r.SlicePitch)}
}

func boxInBytes[T any](box [3]int) *[3]uint64 {
	return &[3]uint64{bytesIn[T](box[0]), uint64(box[1]), uint64(box[2])}
}

// CopyRect is a command that copies a box of elements, rows and slices. [BufferOn] makes either side a
// Go slice.
func CopyRect[T any](dst *Buffer[T], to Rect, src *Buffer[T], from Rect, size [3]int) Command {
	return Command{"clEnqueueCopyBufferRect", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		return q.CopyBufferRect(src.get(), dst.get(), rectInBytes[T](from), rectInBytes[T](to), boxInBytes[T](size), o)
	}}
}
