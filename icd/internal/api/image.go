package api

import (
	"unsafe"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// imageDesc is cl_image_desc.
type imageDesc struct {
	kind                            uint32
	width, height, depth, arraySize uintptr
	rowPitch, slicePitch            uintptr
	mipLevels, samples              uint32
	mem                             uintptr
}

func (d *imageDesc) decode() *opencl.ImageDesc {
	if d == nil {
		return nil
	}
	return &opencl.ImageDesc{
		Type: d.kind, Width: uint64(d.width), Height: uint64(d.height), Depth: uint64(d.depth), ArraySize: uint64(d.arraySize),
		RowPitch: uint64(d.rowPitch), SlicePitch: uint64(d.slicePitch), MipLevels: d.mipLevels, Samples: d.samples,
		Mem: object[*opencl.Mem](Word(d.mem)), HasMem: d.mem != 0,
	}
}

func clCreateImage(c *opencl.Context, flags uint64, format *opencl.ImageFormat, desc *imageDesc, data unsafe.Pointer) (*opencl.Mem, error) {
	return c.NewImage(nil, flags, format, desc.decode(), data)
}

func clCreateImageWithProperties(c *opencl.Context, properties *uint64, flags uint64, format *opencl.ImageFormat,
	desc *imageDesc, data unsafe.Pointer) (*opencl.Mem, error) {
	return c.NewImage(properties, flags, format, desc.decode(), data)
}

func clCreateImage2D(c *opencl.Context, flags uint64, format *opencl.ImageFormat, width, height, row uint64, data unsafe.Pointer) (*opencl.Mem, error) {
	desc := opencl.ImageDesc{Type: khr.MEM_OBJECT_IMAGE2D, Width: width, Height: height, RowPitch: row}
	return c.NewOldImage(flags, format, desc, data)
}

func clCreateImage3D(c *opencl.Context, flags uint64, format *opencl.ImageFormat,
	width, height, depth, row, slice uint64, data unsafe.Pointer) (*opencl.Mem, error) {
	desc := opencl.ImageDesc{Type: khr.MEM_OBJECT_IMAGE3D, Width: width, Height: height, Depth: depth, RowPitch: row, SlicePitch: slice}
	return c.NewOldImage(flags, format, desc, data)
}

func clGetSupportedImageFormats(c *opencl.Context, flags uint64, kind, room uint32, out *opencl.ImageFormat, count *uint32) error {
	formats, err := c.ImageFormats(flags, kind, room, out != nil)
	if err == nil {
		copy(optionalList(out, int(room)), formats)
		store(count, uint32(len(formats)))
	}
	return err
}

func clGetImageInfo(m *opencl.Mem, name uint32) (any, error) { return m.ImageInfo(name) }

func clEnqueueReadImage(q *opencl.Queue, m *opencl.Mem, origin, size *triple, row, slice uint64, data unsafe.Pointer, o opencl.Order) (*opencl.Event, error) {
	return q.ReadImage(m, origin, size, row, slice, data, o)
}

func clEnqueueWriteImage(q *opencl.Queue, m *opencl.Mem, origin, size *triple, row, slice uint64, data unsafe.Pointer, o opencl.Order) (*opencl.Event, error) {
	return q.WriteImage(m, origin, size, row, slice, data, o)
}

func clEnqueueCopyImage(q *opencl.Queue, from, to *opencl.Mem, fromOrigin, toOrigin, size *triple, o opencl.Order) (*opencl.Event, error) {
	return q.CopyImage(from, to, fromOrigin, toOrigin, size, o)
}

func clEnqueueCopyImageToBuffer(q *opencl.Queue, from, to *opencl.Mem, origin, size *triple, offset uint64, o opencl.Order) (*opencl.Event, error) {
	return q.CopyImageToBuffer(from, to, origin, size, offset, o)
}

func clEnqueueCopyBufferToImage(q *opencl.Queue, from, to *opencl.Mem, offset uint64, origin, size *triple, o opencl.Order) (*opencl.Event, error) {
	return q.CopyBufferToImage(from, to, offset, origin, size, o)
}

func clEnqueueFillImage(q *opencl.Queue, m *opencl.Mem, color unsafe.Pointer, origin, size *triple, o opencl.Order) (*opencl.Event, error) {
	return q.FillImage(m, color, origin, size, o)
}

func clEnqueueMapImage(q *opencl.Queue, m *opencl.Mem, flags uint64, origin, size *triple, row, slice *uintptr, o opencl.Order) (unsafe.Pointer, *opencl.Event, error) {
	return q.MapImage(m, flags, origin, size, row, slice, o)
}

func clCreateSampler(c *opencl.Context, normalized, addressing, filter uint32) (*opencl.Sampler, error) {
	return c.NewSampler(uint64(normalized), uint64(addressing), uint64(filter))
}

func clCreateSamplerWithProperties(c *opencl.Context, properties *uint64) (*opencl.Sampler, error) {
	return c.NewSamplerWithProperties(properties)
}
