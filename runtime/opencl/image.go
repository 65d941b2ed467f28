package opencl

import (
	"unsafe"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
)

// ImageDesc is cl_image_desc.
type ImageDesc struct {
	Type                            uint32
	Width, Height, Depth, ArraySize uint64
	RowPitch, SlicePitch            uint64
	MipLevels, Samples              uint32
	Mem                             *Mem
	HasMem                          bool // the handle is not null, even if Mem is nil
}

// image is what an image has beyond a buffer.
type image struct {
	exec.Image
	kind   uint32
	format pixelFormat
}

func isImageKind(kind uint32) bool {
	return kind >= khr.MEM_OBJECT_IMAGE2D && kind <= khr.MEM_OBJECT_IMAGE1D_BUFFER
}

func (im *image) isArray() bool {
	return im.kind == khr.MEM_OBJECT_IMAGE1D_ARRAY || im.kind == khr.MEM_OBJECT_IMAGE2D_ARRAY
}

func (im *image) hasHeight() bool {
	return im.kind == khr.MEM_OBJECT_IMAGE2D || im.kind == khr.MEM_OBJECT_IMAGE2D_ARRAY || im.hasDepth()
}

func (im *image) hasDepth() bool  { return im.kind == khr.MEM_OBJECT_IMAGE3D }
func (im *image) hasSlices() bool { return im.isArray() || im.hasDepth() }

// geometry returns the type that the image has in a kernel.
func (im *image) geometry() ir.ImageKind {
	depth := im.format.order.name == khr.DEPTH
	switch {
	case im.kind == khr.MEM_OBJECT_IMAGE1D:
		return ir.Image1D
	case im.kind == khr.MEM_OBJECT_IMAGE1D_BUFFER:
		return ir.Image1DBuffer
	case im.kind == khr.MEM_OBJECT_IMAGE1D_ARRAY:
		return ir.Image1DArray
	case im.kind == khr.MEM_OBJECT_IMAGE3D:
		return ir.Image3D
	case depth && im.isArray():
		return ir.Image2DArrayDepth
	case depth:
		return ir.Image2DDepth
	case im.isArray():
		return ir.Image2DArray
	}
	return ir.Image2D
}

// whole returns the image's bytes at the given pitches. The layers of an array are slices.
func (im *image) whole(rowPitch, slicePitch uint64) (region, error) {
	size := [3]uint64{uint64(im.Width) * im.format.size(), uint64(im.Height), uint64(im.Depth * im.Layers)}
	if !im.hasSlices() {
		slicePitch = 0
	}
	r, err := pitchedRegion("the image's", size, rowPitch, slicePitch)
	switch {
	case err != nil:
		return r, &Error{Code: khr.INVALID_IMAGE_DESCRIPTOR, Reason: err.(*Error).Reason}
	case r.rowPitch%im.format.size() != 0:
		return r, Errorf(khr.INVALID_IMAGE_DESCRIPTOR, "row pitch %d is not a multiple of a pixel's %d bytes", r.rowPitch, im.format.size())
	case r.slicePitch%r.rowPitch != 0:
		return r, Errorf(khr.INVALID_IMAGE_DESCRIPTOR, "slice pitch %d is not a multiple of row pitch %d", r.slicePitch, r.rowPitch)
	case r.end() > maxHostSpan:
		return r, Errorf(khr.INVALID_IMAGE_DESCRIPTOR, "the pitches reach beyond all memory")
	}
	return r, nil
}

// checkSize checks the bytes that an image will take. Kernels count pixels in 31 bits.
func (im *image) checkSize(size uint64) error {
	if !allocatable(size) {
		return Errorf(khr.INVALID_IMAGE_SIZE, "the image takes %d bytes, and at most %d can be allocated", size, maxAllocation())
	}
	if pixels := size / im.format.size(); pixels > 1<<31 {
		return Errorf(khr.MEM_OBJECT_ALLOCATION_FAILURE, "the image spans %d pixels, and kernels can address 2^31", pixels)
	}
	return nil
}

func describeImage(format *ImageFormat, desc *ImageDesc) (*image, error) {
	switch {
	case format == nil:
		_, err := findFormat(format, 0)
		return nil, err
	case desc == nil:
		return nil, Errorf(khr.INVALID_IMAGE_DESCRIPTOR, "the descriptor is null")
	case !isImageKind(desc.Type):
		return nil, Errorf(khr.INVALID_IMAGE_DESCRIPTOR, "%#x is not a kind of image", desc.Type)
	case desc.MipLevels != 0 || desc.Samples != 0:
		return nil, Errorf(khr.INVALID_IMAGE_DESCRIPTOR, "the device has no mipmaps and no multisampling")
	}
	found, err := findFormat(format, desc.Type)
	if err != nil {
		return nil, err
	}
	im := &image{kind: desc.Type, format: found}
	im.Format = format.Order<<16 | format.Type

	var limit uint64 = maxImageSize
	switch im.kind {
	case khr.MEM_OBJECT_IMAGE3D:
		limit = maxImage3DSize
	case khr.MEM_OBJECT_IMAGE1D_BUFFER:
		limit = maxImageBufferSize
	}
	dimension := func(name string, present bool, value, limit uint64) int {
		if !present {
			return 1
		}
		if err == nil && (value == 0 || value > limit) {
			err = Errorf(khr.INVALID_IMAGE_SIZE, "the %s is %d; it must be from 1 to %d", name, value, limit)
		}
		return int(value)
	}
	im.Width = dimension("width", true, desc.Width, limit)
	im.Height = dimension("height", im.hasHeight(), desc.Height, limit)
	im.Depth = dimension("depth", im.hasDepth(), desc.Depth, limit)
	im.Layers = dimension("array size", im.isArray(), desc.ArraySize, maxImageLayers)
	return im, err
}

// NewImage is clCreateImageWithProperties.
func (c *Context) NewImage(list *uint64, flags uint64, format *ImageFormat, desc *ImageDesc, host unsafe.Pointer) (*Mem, error) {
	m, err := c.describeMem(list, flags)
	if err != nil {
		return nil, err
	}
	if m.image, err = describeImage(format, desc); err != nil {
		return nil, err
	}
	if desc.HasMem || desc.Mem != nil || desc.Type == khr.MEM_OBJECT_IMAGE1D_BUFFER {
		err = m.shareImage(desc, host)
	} else {
		err = m.allocateImage(desc, host)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// NewOldImage is clCreateImage2D and clCreateImage3D, which know no descriptor and so blame the size.
func (c *Context) NewOldImage(flags uint64, format *ImageFormat, desc ImageDesc, host unsafe.Pointer) (*Mem, error) {
	m, err := c.NewImage(nil, flags, format, &desc, host)
	if e, ok := err.(*Error); ok && e.Code == khr.INVALID_IMAGE_DESCRIPTOR {
		e.Code = khr.INVALID_IMAGE_SIZE
	}
	return m, err
}

func (m *Mem) allocateImage(desc *ImageDesc, host unsafe.Pointer) error {
	if err := checkHostPointer(m.flags, host); err != nil {
		return err
	}
	if host == nil && (desc.RowPitch != 0 || desc.SlicePitch != 0 && m.image.hasSlices()) {
		return Errorf(khr.INVALID_IMAGE_DESCRIPTOR, "pitches describe the host's memory, and there is no host pointer")
	}
	inHost, err := m.image.whole(desc.RowPitch, desc.SlicePitch)
	if err != nil {
		return err
	}
	layout := inHost
	if m.flags&khr.MEM_USE_HOST_PTR == 0 {
		layout = packedRegion(0, inHost.size)
	}
	size := layout.slicePitch * layout.size[2]
	if err := m.image.checkSize(size); err != nil {
		return err
	}
	if err := m.allocate(size, host); err != nil {
		return err
	}
	m.layOut(layout)
	if m.flags&khr.MEM_COPY_HOST_PTR != 0 {
		view{layout, m.bytes()}.copyFrom(m.context, view{inHost, hostBytes(host, inHost.end())})
	}
	return nil
}

// shareImage makes an image from a buffer, or from an image whose channels it reads in another order.
func (m *Mem) shareImage(desc *ImageDesc, host unsafe.Pointer) error {
	parent, rowPitch := desc.Mem, desc.RowPitch
	switch {
	case parent.check() != nil || parent.pipe != nil || parent.context != m.context:
		return Errorf(khr.INVALID_IMAGE_DESCRIPTOR, "the descriptor names no memory object of this context")
	case desc.Type != khr.MEM_OBJECT_IMAGE2D && (desc.Type != khr.MEM_OBJECT_IMAGE1D_BUFFER || parent.image != nil):
		return Errorf(khr.INVALID_IMAGE_DESCRIPTOR, "an image of this kind cannot be made from that memory object")
	}
	if err := m.inheritFlags(parent); err != nil {
		return err
	}
	if err := checkHostPointer(0, host); err != nil {
		return err
	}
	if parent.image != nil {
		if err := m.image.checkReinterprets(parent.image, rowPitch); err != nil {
			return err
		}
		rowPitch = uint64(parent.image.RowPitch)
	}
	layout, err := m.image.whole(rowPitch, 0)
	if err != nil {
		return &Error{Code: khr.INVALID_IMAGE_FORMAT_DESCRIPTOR, Reason: err.(*Error).Reason}
	}
	if layout.slicePitch > parent.size() {
		return Errorf(khr.INVALID_IMAGE_SIZE, "the image takes %d bytes, and the buffer has %d", layout.slicePitch, parent.size())
	}
	if address := uintptr(part{mem: parent}.address()); desc.Type == khr.MEM_OBJECT_IMAGE2D && uint64(address)%m.image.format.size() != 0 {
		return Errorf(khr.INVALID_IMAGE_FORMAT_DESCRIPTOR, "the buffer's host pointer is not aligned to a pixel's %d bytes", m.image.format.size())
	}
	if err := m.image.checkSize(layout.slicePitch); err != nil {
		return err
	}
	m.share(parent, 0, layout.slicePitch)
	m.layOut(layout)
	return nil
}

func (im *image) checkReinterprets(other *image, rowPitch uint64) error {
	if other.kind != im.kind || other.Width != im.Width || other.Height != im.Height || rowPitch != 0 && rowPitch != uint64(other.RowPitch) {
		return Errorf(khr.INVALID_IMAGE_DESCRIPTOR, "an image made from another must have its kind, size and pitch")
	}
	if other.format.channel != im.format.channel || other.format.order.channels != im.format.order.channels {
		return Errorf(khr.INVALID_IMAGE_FORMAT_DESCRIPTOR, "an image made from another must have its channels and their type")
	}
	return nil
}

func (m *Mem) layOut(layout region) {
	m.image.Memory, m.image.RowPitch, m.image.SlicePitch = m.memory, int64(layout.rowPitch), int64(layout.slicePitch)
}

// reported returns a dimension as queries give it: 0 if the image lacks it.
func reported[T int | int64](present bool, value T) uintptr {
	if !present {
		return 0
	}
	return uintptr(value)
}

func (im *image) reportedSlicePitch() uintptr { return reported(im.hasSlices(), im.SlicePitch) }

// ImageInfo is clGetImageInfo.
func (m *Mem) ImageInfo(name uint32) (any, error) {
	if err := m.checkImage(); err != nil {
		return nil, err
	}
	switch im := m.image; name {
	case khr.IMAGE_FORMAT:
		return im.format.name(), nil
	case khr.IMAGE_ELEMENT_SIZE:
		return uintptr(im.format.size()), nil
	case khr.IMAGE_ROW_PITCH:
		return uintptr(im.RowPitch), nil
	case khr.IMAGE_SLICE_PITCH:
		return im.reportedSlicePitch(), nil
	case khr.IMAGE_WIDTH:
		return uintptr(im.Width), nil
	case khr.IMAGE_HEIGHT:
		return reported(im.hasHeight(), im.Height), nil
	case khr.IMAGE_DEPTH:
		return reported(im.hasDepth(), im.Depth), nil
	case khr.IMAGE_ARRAY_SIZE:
		return reported(im.isArray(), im.Layers), nil
	case khr.IMAGE_BUFFER:
		return optional(m.parent), nil
	case khr.IMAGE_NUM_MIP_LEVELS, khr.IMAGE_NUM_SAMPLES:
		return uint32(0), nil
	}
	return nil, unknownQuery(name)
}
