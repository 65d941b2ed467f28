package cl

import (
	"context"
	"encoding/binary"
	"image"
	"math"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/picture"
	"github.com/weftcl/weft/runtime/opencl"
)

// ImageOf returns an image2d_t that starts as a copy of a Go image, with its top left corner at (0, 0).
// It is RGBA, with alpha not premultiplied, and Unorm16 if src has 16 bits a channel, or else Unorm8.
func (c *Context) ImageOf(src image.Image, access ...Access) (*Image, error) {
	if src == nil || src.Bounds().Empty() {
		return nil, report("clCreateImage", c.get(), opencl.Errorf(khr.INVALID_IMAGE_SIZE, "the Go image has no pixels"))
	}
	desc := ImageDesc{Order: RGBA, Type: Unorm8, Width: src.Bounds().Dx(), Height: src.Bounds().Dy()}
	if picture.IsDeep(src) {
		desc.Type = Unorm16
	}
	var pixels []byte
	for pixel := range picture.Pixels(src) {
		for _, channel := range pixel {
			if desc.Type == Unorm16 {
				pixels = binary.LittleEndian.AppendUint16(pixels, channel)
			} else {
				pixels = append(pixels, picture.Byte(channel))
			}
		}
	}
	return c.createImage(desc, opencl.ImageDesc{}, memFlags(access)|khr.MEM_COPY_HOST_PTR, address(pixels))
}

// ToGo waits for its turn in a queue, and returns a copy of a one- or two-dimensional image: an
// [*image.NRGBA] if its channels have 8 bits, or else an [*image.NRGBA64]. The colours are those that a
// kernel would read, clamped, but sRGB stays encoded, as Go's images are. An integer channel is white at
// its type's greatest value.
func (im *Image) ToGo(ctx context.Context, q *Queue) (image.Image, error) {
	size, err := im.get().ImageInfo(khr.IMAGE_ELEMENT_SIZE)
	if err == nil && (im.desc.Depth != 0 || im.desc.Layers != 0) {
		err = opencl.Errorf(khr.INVALID_VALUE, "a Go image has no depth and no layers; use ReadImage")
	}
	if err != nil {
		return nil, report("clEnqueueReadImage", q.get(), err)
	}
	box, pixelSize := im.Bounds(), int(size.(uintptr))
	width, height := box.Size[0], box.Size[1]
	data := make([]byte, width*height*pixelSize)
	if err := q.Run(ctx, ReadImage(data, im, box)); err != nil {
		return nil, err
	}
	channels := im.desc.Order.channels()
	channelSize := pixelSize / len(channels)
	return picture.New(width, height, channelSize > 1, func(i int) picture.Pixel {
		pixel := picture.Pixel{3: math.MaxUint16}
		for j, components := range channels {
			level := picture.Level(im.desc.Type.fraction(data[i*pixelSize+j*channelSize:]))
			for _, component := range components {
				pixel[component] = level
			}
		}
		return pixel
	}), nil
}

// channels lists, for each channel in memory, which of red, green, blue and alpha it gives.
func (o ChannelOrder) channels() [][]int {
	const r, g, b, a = 0, 1, 2, 3
	switch o {
	case R:
		return [][]int{{r}}
	case A:
		return [][]int{{a}}
	case RG:
		return [][]int{{r}, {g}}
	case BGRA, SBGRA:
		return [][]int{{b}, {g}, {r}, {a}}
	case ARGB:
		return [][]int{{a}, {r}, {g}, {b}}
	case ABGR:
		return [][]int{{a}, {b}, {g}, {r}}
	case Intensity:
		return [][]int{{r, g, b, a}}
	case Luminance, Depth:
		return [][]int{{r, g, b}}
	}
	return [][]int{{r}, {g}, {b}, {a}}
}

// fraction returns the channel that starts data, on a scale where 1 is white.
func (t ChannelType) fraction(data []byte) float64 {
	order := binary.LittleEndian
	switch t {
	case Unorm8, Uint8:
		return float64(data[0]) / math.MaxUint8
	case Snorm8, Int8:
		return float64(int8(data[0])) / math.MaxInt8
	case Unorm16, Uint16:
		return float64(order.Uint16(data)) / math.MaxUint16
	case Snorm16, Int16:
		return float64(int16(order.Uint16(data))) / math.MaxInt16
	case Uint32:
		return float64(order.Uint32(data)) / math.MaxUint32
	case Int32:
		return float64(int32(order.Uint32(data))) / math.MaxInt32
	case Float16:
		return float64(ir.HalfToFloat(order.Uint16(data)))
	}
	return float64(math.Float32frombits(order.Uint32(data)))
}

// pixelsOf returns the memory of a Go image that a kernel can use in place, or nil.
func pixelsOf(arg any) (pixels []byte, stride int, desc ImageDesc) {
	desc = ImageDesc{Order: RGBA, Type: Unorm8}
	var bounds image.Rectangle
	switch src := arg.(type) {
	case *image.NRGBA:
		pixels, stride, bounds = src.Pix, src.Stride, src.Rect
	case *image.RGBA:
		pixels, stride, bounds = src.Pix, src.Stride, src.Rect
	case *image.Gray:
		pixels, stride, bounds, desc.Order = src.Pix, src.Stride, src.Rect, Luminance
	}
	desc.Width, desc.Height = bounds.Dx(), bounds.Dy()
	return pixels, stride, desc
}
