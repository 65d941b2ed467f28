package opencl

import (
	"unsafe"

	"github.com/weftcl/weft/internal/khr"
)

// admitPixels checks the queue and an image, and returns a box of the image in bytes. The index of an
// array's layer follows the last coordinate.
func (q *Queue) admitPixels(m *Mem, origin, size *[3]uint64) (part, error) {
	if err := q.admit((*Mem).checkImage, m); err != nil {
		return part{}, err
	}
	if origin == nil || size == nil {
		return part{}, missing("the origin or the region")
	}
	im := m.image
	extent := [3]uint64{uint64(im.Width), uint64(im.Height), uint64(im.Depth * im.Layers)}
	r := region{size: *size, rowPitch: uint64(im.RowPitch), slicePitch: uint64(im.SlicePitch)}
	if im.kind == khr.MEM_OBJECT_IMAGE1D_ARRAY {
		extent[1], extent[2], r.rowPitch = extent[2], 1, r.slicePitch
	}
	for i := range extent {
		if size[i] == 0 || origin[i] > extent[i] || size[i] > extent[i]-origin[i] {
			return part{}, invalidValue("region %v at %v is empty or lies outside an image of %v", *size, *origin, extent)
		}
	}
	r.size[0] *= im.format.size()
	r.offset = origin[0]*im.format.size() + origin[1]*r.rowPitch + origin[2]*r.slicePitch
	return part{m, r}, nil
}

// ReadImage is clEnqueueReadImage.
func (q *Queue) ReadImage(m *Mem, origin, size *[3]uint64, rowPitch, slicePitch uint64, host unsafe.Pointer, o Order) (*Event, error) {
	return q.transferImage(khr.COMMAND_READ_IMAGE, hostReads, m, origin, size, rowPitch, slicePitch, host, o)
}

// WriteImage is clEnqueueWriteImage.
func (q *Queue) WriteImage(m *Mem, origin, size *[3]uint64, rowPitch, slicePitch uint64, host unsafe.Pointer, o Order) (*Event, error) {
	return q.transferImage(khr.COMMAND_WRITE_IMAGE, hostWrites, m, origin, size, rowPitch, slicePitch, host, o)
}

func (q *Queue) transferImage(kind uint32, d direction, m *Mem, origin, size *[3]uint64, rowPitch, slicePitch uint64, host unsafe.Pointer, o Order) (*Event, error) {
	pixels, err := q.admitPixels(m, origin, size)
	if err != nil {
		return nil, err
	}
	if slicePitch != 0 && m.image.kind == khr.MEM_OBJECT_IMAGE1D_ARRAY { // its slices are single rows
		rowPitch = slicePitch
	}
	// A pitch that leads to no second slice or row means nothing, and hosts pass what they have at hand.
	if pixels.size[2] == 1 {
		slicePitch = 0
	}
	if pixels.rows() == 1 {
		rowPitch = 0
	}
	inHost, err := pitchedRegion("host", pixels.size, rowPitch, slicePitch)
	if err != nil {
		return nil, err
	}
	return q.transfer(kind, d, pixels, inHost, host, o)
}

// CopyImage is clEnqueueCopyImage.
func (q *Queue) CopyImage(from, to *Mem, fromOrigin, toOrigin, size *[3]uint64, o Order) (*Event, error) {
	if err := q.admit((*Mem).checkImage, from, to); err != nil {
		return nil, err
	}
	if from.image.format != to.image.format {
		return nil, Errorf(khr.IMAGE_FORMAT_MISMATCH, "the source and the destination have different formats")
	}
	source, err := q.admitPixels(from, fromOrigin, size)
	if err != nil {
		return nil, err
	}
	target, err := q.admitPixels(to, toOrigin, size)
	if err != nil {
		return nil, err
	}
	return q.copy(khr.COMMAND_COPY_IMAGE, target, source, o)
}

// CopyImageToBuffer is clEnqueueCopyImageToBuffer.
func (q *Queue) CopyImageToBuffer(from, to *Mem, origin, size *[3]uint64, offset uint64, o Order) (*Event, error) {
	pixels, bytes, err := q.admitImageAndBuffer(from, origin, size, to, offset)
	if err != nil {
		return nil, err
	}
	return q.copy(khr.COMMAND_COPY_IMAGE_TO_BUFFER, bytes, pixels, o)
}

// CopyBufferToImage is clEnqueueCopyBufferToImage.
func (q *Queue) CopyBufferToImage(from, to *Mem, offset uint64, origin, size *[3]uint64, o Order) (*Event, error) {
	pixels, bytes, err := q.admitImageAndBuffer(to, origin, size, from, offset)
	if err != nil {
		return nil, err
	}
	return q.copy(khr.COMMAND_COPY_BUFFER_TO_IMAGE, pixels, bytes, o)
}

func (q *Queue) admitImageAndBuffer(image *Mem, origin, size *[3]uint64, buffer *Mem, offset uint64) (pixels, bytes part, err error) {
	if err = q.admit((*Mem).checkBuffer, buffer); err == nil {
		pixels, err = q.admitPixels(image, origin, size)
	}
	if err == nil && image.parent == buffer && image.image.kind == khr.MEM_OBJECT_IMAGE1D_BUFFER {
		err = Errorf(khr.INVALID_MEM_OBJECT, "the image is made from that very buffer")
	}
	return pixels, part{buffer, packedRegion(offset, pixels.size)}, err
}

// FillImage is clEnqueueFillImage.
func (q *Queue) FillImage(m *Mem, color unsafe.Pointer, origin, size *[3]uint64, o Order) (*Event, error) {
	pixels, err := q.admitPixels(m, origin, size)
	if err != nil {
		return nil, err
	}
	if color == nil {
		return nil, missing("the colour")
	}
	return q.fill(khr.COMMAND_FILL_IMAGE, pixels, m.image.format.encode(color), o)
}
