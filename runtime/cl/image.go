package cl

import (
	"unsafe"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// ChannelOrder lists the channels of a pixel as they lie in memory.
type ChannelOrder uint32

// The orders. The first four take any [ChannelType], and the next three any of 8 bits. Intensity and
// Luminance take all but integers, Depth takes Unorm16 and Float32, and the last two take Unorm8.
const (
	R         ChannelOrder = khr.R
	A         ChannelOrder = khr.A
	RG        ChannelOrder = khr.RG
	RGBA      ChannelOrder = khr.RGBA
	BGRA      ChannelOrder = khr.BGRA
	ARGB      ChannelOrder = khr.ARGB
	ABGR      ChannelOrder = khr.ABGR
	Intensity ChannelOrder = khr.INTENSITY
	Luminance ChannelOrder = khr.LUMINANCE
	Depth     ChannelOrder = khr.DEPTH
	SRGBA     ChannelOrder = khr.SRGBA
	SBGRA     ChannelOrder = khr.SBGRA
)

// ChannelType is how a channel is stored. Kernels see Unorm as 0 to 1, and Snorm as -1 to 1.
type ChannelType uint32

// The types.
const (
	Unorm8  ChannelType = khr.UNORM_INT8
	Unorm16 ChannelType = khr.UNORM_INT16
	Snorm8  ChannelType = khr.SNORM_INT8
	Snorm16 ChannelType = khr.SNORM_INT16
	Uint8   ChannelType = khr.UNSIGNED_INT8
	Uint16  ChannelType = khr.UNSIGNED_INT16
	Uint32  ChannelType = khr.UNSIGNED_INT32
	Int8    ChannelType = khr.SIGNED_INT8
	Int16   ChannelType = khr.SIGNED_INT16
	Int32   ChannelType = khr.SIGNED_INT32
	Float16 ChannelType = khr.HALF_FLOAT
	Float32 ChannelType = khr.FLOAT
)

// ImageDesc describes an image. The dimensions that are not 0 give its kind: Width alone makes an
// image1d_t, and Width, Height and Layers an image2d_array_t.
type ImageDesc struct {
	Order                        ChannelOrder
	Type                         ChannelType
	Width, Height, Depth, Layers int
}

// kind returns the image's type in C, and its size as a [Box] counts it.
func (d ImageDesc) kind() (uint32, [3]int) {
	switch {
	case d.Depth != 0 && d.Layers != 0:
		return 0, [3]int{}
	case d.Depth != 0:
		return khr.MEM_OBJECT_IMAGE3D, [3]int{d.Width, d.Height, d.Depth}
	case d.Height != 0 && d.Layers != 0:
		return khr.MEM_OBJECT_IMAGE2D_ARRAY, [3]int{d.Width, d.Height, d.Layers}
	case d.Height != 0:
		return khr.MEM_OBJECT_IMAGE2D, [3]int{d.Width, d.Height, 1}
	case d.Layers != 0:
		return khr.MEM_OBJECT_IMAGE1D_ARRAY, [3]int{d.Width, d.Layers, 1}
	}
	return khr.MEM_OBJECT_IMAGE1D, [3]int{d.Width, 1, 1}
}

// Image is an array of pixels that kernels read and write through built-in functions.
type Image struct {
	mem  reference[opencl.Mem]
	desc ImageDesc
}

// NewImage returns an image whose bytes are zero.
func (c *Context) NewImage(desc ImageDesc, access ...Access) (*Image, error) {
	im, err := c.createImage(desc, opencl.ImageDesc{}, memFlags(access), nil)
	if err == nil {
		im.get().KeepZeros()
	}
	return im, err
}

// ImageOn returns an image2d_t or an image1d_buffer_t whose pixels are a buffer's memory. rowPitch counts
// the buffer's elements from one row to the next, and is 0 for no gaps.
func ImageOn[T any](b *Buffer[T], desc ImageDesc, rowPitch int, access ...Access) (*Image, error) {
	if _, err := b.get().Info(khr.MEM_CONTEXT); err != nil {
		return nil, report("clCreateImage", nil, err)
	}
	return b.mem.context.createImage(desc, opencl.ImageDesc{Mem: b.get(), HasMem: true, RowPitch: bytesIn[T](rowPitch)}, memFlags(access), nil)
}

func (c *Context) createImage(desc ImageDesc, full opencl.ImageDesc, flags uint64, host unsafe.Pointer) (*Image, error) {
	mem, err := desc.create(c.get(), full, flags, host)
	if err != nil {
		return nil, report("clCreateImage", c.get(), err)
	}
	im := &Image{desc: desc}
	keep(c, &im.mem, mem)
	return im, nil
}

// create makes an image. full says only where its memory is.
func (d ImageDesc) create(c *opencl.Context, full opencl.ImageDesc, flags uint64, host unsafe.Pointer) (*opencl.Mem, error) {
	if full.Type, _ = d.kind(); full.HasMem && full.Type == khr.MEM_OBJECT_IMAGE1D {
		full.Type = khr.MEM_OBJECT_IMAGE1D_BUFFER
	}
	full.Width, full.Height, full.Depth, full.ArraySize = uint64(d.Width), uint64(d.Height), uint64(d.Depth), uint64(d.Layers)
	return c.NewImage(nil, flags, &opencl.ImageFormat{Order: uint32(d.Order), Type: uint32(d.Type)}, &full, host)
}

func (im *Image) get() *opencl.Mem {
	if im == nil {
		return nil
	}
	return im.mem.Load()
}

// Desc returns the description that the image was made from.
func (im *Image) Desc() ImageDesc { return im.desc }

// Bounds returns the whole image.
func (im *Image) Bounds() Box {
	_, size := im.desc.kind()
	return Box{Size: size}
}

// Close frees the image, once no command uses it.
func (im *Image) Close() error { return release("clReleaseMemObject", &im.mem) }

// Box is a part of an image, in pixels. An array's layer follows the last coordinate. In the dimensions
// after that the origin is 0 and the size is 1.
type Box struct{ Origin, Size [3]int }

func (b Box) origin() *[3]uint64 { return boxInBytes[byte](b.Origin) }
func (b Box) size() *[3]uint64   { return boxInBytes[byte](b.Size) }

// checkPixels checks that a slice holds exactly a box.
func checkPixels[T any](data []T, im *Image, box Box) error {
	pixel, err := im.get().ImageInfo(khr.IMAGE_ELEMENT_SIZE)
	if err != nil {
		return err
	}
	size := box.size()
	if has, needs := bytesIn[T](len(data)), uint64(pixel.(uintptr))*size[0]*size[1]*size[2]; has != needs {
		return opencl.Errorf(khr.INVALID_VALUE, "the slice has %d bytes, and %v pixels take %d", has, box.Size, needs)
	}
	return checkPlain[T]()
}

// ReadImage is a command that copies the bytes of a box, with no gaps, to a slice of just that size.
func ReadImage[T any](dst []T, src *Image, box Box) Command {
	return Command{"clEnqueueReadImage", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		if err := checkPixels(dst, src, box); err != nil {
			return nil, err
		}
		return q.ReadImage(src.get(), box.origin(), box.size(), 0, 0, address(dst), o)
	}}
}

// WriteImage is the reverse of [ReadImage].
func WriteImage[T any](dst *Image, box Box, src []T) Command {
	return Command{"clEnqueueWriteImage", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		if err := checkPixels(src, dst, box); err != nil {
			return nil, err
		}
		return q.WriteImage(dst.get(), box.origin(), box.size(), 0, 0, address(src), o)
	}}
}

// CopyImage is a command that copies a box between images of one format.
func CopyImage(dst *Image, origin [3]int, src *Image, box Box) Command {
	return Command{"clEnqueueCopyImage", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		return q.CopyImage(src.get(), dst.get(), box.origin(), Box{Origin: origin}.origin(), box.size(), o)
	}}
}

// CopyFromImage is a command that copies the bytes of a box, with no gaps, to an offset in a buffer.
func CopyFromImage[T any](dst *Buffer[T], offset int, src *Image, box Box) Command {
	return Command{"clEnqueueCopyImageToBuffer", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		return q.CopyImageToBuffer(src.get(), dst.get(), box.origin(), box.size(), bytesIn[T](offset), o)
	}}
}

// CopyToImage is the reverse of [CopyFromImage].
func CopyToImage[T any](dst *Image, box Box, src *Buffer[T], offset int) Command {
	return Command{"clEnqueueCopyBufferToImage", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		return q.CopyBufferToImage(src.get(), dst.get(), bytesIn[T](offset), box.origin(), box.size(), o)
	}}
}

// FillImage is a command that sets a box to a colour: red, green, blue and alpha, as a kernel would write
// them. T is int32 for the Int types, uint32 for the Uint types, and float32 for the rest.
func FillImage[T float32 | int32 | uint32](dst *Image, box Box, color [4]T) Command {
	return Command{"clEnqueueFillImage", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		if dst != nil && !dst.desc.Type.takes(color[0]) {
			return nil, opencl.Errorf(khr.INVALID_VALUE, "the image's channel type takes no colour of %T", color[0])
		}
		return q.FillImage(dst.get(), unsafe.Pointer(&color), box.origin(), box.size(), o)
	}}
}

func (t ChannelType) takes(component any) (ok bool) {
	switch t {
	case Int8, Int16, Int32:
		_, ok = component.(int32)
	case Uint8, Uint16, Uint32:
		_, ok = component.(uint32)
	default:
		_, ok = component.(float32)
	}
	return ok
}

// Sampler is the argument for a sampler_t. The zero value takes the nearest pixel at whole coordinates.
type Sampler struct {
	Normalized bool // coordinates run from 0 to 1
	Linear     bool // neighbouring pixels are blended
	Addressing Addressing
}

// Addressing says what lies outside an image.
type Addressing uint32

// The modes. The last two need normalized coordinates.
const (
	AddressNone           Addressing = iota // the kernel stays inside
	AddressClampToEdge                      // the nearest pixel
	AddressClamp                            // the border colour
	AddressRepeat                           // copies of the image
	AddressMirroredRepeat                   // copies that mirror their neighbours
)

func (s Sampler) create(c *opencl.Context) (*opencl.Sampler, error) {
	var normalized, filter uint64 = khr.FALSE, khr.FILTER_NEAREST
	if s.Normalized {
		normalized = khr.TRUE
	}
	if s.Linear {
		filter = khr.FILTER_LINEAR
	}
	return c.NewSampler(normalized, khr.ADDRESS_NONE+uint64(s.Addressing), filter)
}
