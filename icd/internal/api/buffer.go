package api

import (
	"unsafe"

	"github.com/weftcl/weft/runtime/opencl"
)

// triple is an origin or a region.
type triple = [3]uint64

func clCreateBuffer(c *opencl.Context, flags, size uint64, data unsafe.Pointer) (*opencl.Mem, error) {
	return c.NewBuffer(nil, flags, size, data)
}

func clCreateBufferWithProperties(c *opencl.Context, properties *uint64, flags, size uint64, data unsafe.Pointer) (*opencl.Mem, error) {
	return c.NewBuffer(properties, flags, size, data)
}

func clCreateSubBuffer(m *opencl.Mem, flags uint64, kind uint32, region unsafe.Pointer) (*opencl.Mem, error) {
	return m.SubBuffer(flags, kind, (*opencl.BufferRegion)(unsafe.Pointer(widened((*uintptr)(region), 2))))
}

func clSetMemObjectDestructorCallback(m *opencl.Mem, notify callback) error {
	return m.OnDestroy(notify.about(m))
}

func clCreatePipe(c *opencl.Context, flags uint64, packetSize, packets uint32, properties *uintptr) (*opencl.Mem, error) {
	return c.NewPipe(flags, packetSize, packets, properties)
}

func clGetPipeInfo(m *opencl.Mem, name uint32) (any, error) { return m.PipeInfo(name) }

func clEnqueueReadBuffer(q *opencl.Queue, m *opencl.Mem, offset, size uint64, data unsafe.Pointer, o opencl.Order) (*opencl.Event, error) {
	return q.ReadBuffer(m, offset, size, data, o)
}

func clEnqueueWriteBuffer(q *opencl.Queue, m *opencl.Mem, offset, size uint64, data unsafe.Pointer, o opencl.Order) (*opencl.Event, error) {
	return q.WriteBuffer(m, offset, size, data, o)
}

func clEnqueueCopyBuffer(q *opencl.Queue, from, to *opencl.Mem, fromOffset, toOffset, size uint64, o opencl.Order) (*opencl.Event, error) {
	return q.CopyBuffer(from, to, fromOffset, toOffset, size, o)
}

func rect(origin *triple, rowPitch, slicePitch uint64) opencl.Rect {
	return opencl.Rect{Origin: origin, RowPitch: rowPitch, SlicePitch: slicePitch}
}

func clEnqueueReadBufferRect(q *opencl.Queue, m *opencl.Mem, origin, hostOrigin, size *triple,
	row, slice, hostRow, hostSlice uint64, data unsafe.Pointer, o opencl.Order) (*opencl.Event, error) {
	return q.ReadBufferRect(m, rect(origin, row, slice), rect(hostOrigin, hostRow, hostSlice), size, data, o)
}

func clEnqueueWriteBufferRect(q *opencl.Queue, m *opencl.Mem, origin, hostOrigin, size *triple,
	row, slice, hostRow, hostSlice uint64, data unsafe.Pointer, o opencl.Order) (*opencl.Event, error) {
	return q.WriteBufferRect(m, rect(origin, row, slice), rect(hostOrigin, hostRow, hostSlice), size, data, o)
}

func clEnqueueCopyBufferRect(q *opencl.Queue, from, to *opencl.Mem, fromOrigin, toOrigin, size *triple,
	fromRow, fromSlice, toRow, toSlice uint64, o opencl.Order) (*opencl.Event, error) {
	return q.CopyBufferRect(from, to, rect(fromOrigin, fromRow, fromSlice), rect(toOrigin, toRow, toSlice), size, o)
}

func clEnqueueFillBuffer(q *opencl.Queue, m *opencl.Mem, pattern unsafe.Pointer, patternSize, offset, size uint64, o opencl.Order) (*opencl.Event, error) {
	return q.FillBuffer(m, pattern, patternSize, offset, size, o)
}

func clEnqueueMapBuffer(q *opencl.Queue, m *opencl.Mem, flags, offset, size uint64, o opencl.Order) (unsafe.Pointer, *opencl.Event, error) {
	return q.MapBuffer(m, flags, offset, size, o)
}

func clEnqueueUnmapMemObject(q *opencl.Queue, m *opencl.Mem, mapped unsafe.Pointer, o opencl.Order) (*opencl.Event, error) {
	return q.Unmap(m, mapped, o)
}

func clEnqueueMigrateMemObjects(q *opencl.Queue, mems []*opencl.Mem, flags uint64, o opencl.Order) (*opencl.Event, error) {
	return q.Migrate(mems, flags, o)
}
