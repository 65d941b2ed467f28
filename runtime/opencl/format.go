package opencl

import (
	"slices"

	"github.com/weftcl/weft/internal/khr"
)

// ImageFormat is cl_image_format.
type ImageFormat struct{ Order, Type uint32 }

// An encoding is how a channel's bits stand for its value.
type encoding uint8

const (
	unsignedNormalized encoding = iota
	signedNormalized
	unsignedInteger
	signedInteger
	floatingPoint
)

type channelType struct {
	name     uint32
	size     uint64
	encoding encoding
}

var channelTypes = [...]channelType{
	{khr.UNORM_INT8, 1, unsignedNormalized}, {khr.UNORM_INT16, 2, unsignedNormalized},
	{khr.SNORM_INT8, 1, signedNormalized}, {khr.SNORM_INT16, 2, signedNormalized},
	{khr.UNSIGNED_INT8, 1, unsignedInteger}, {khr.UNSIGNED_INT16, 2, unsignedInteger}, {khr.UNSIGNED_INT32, 4, unsignedInteger},
	{khr.SIGNED_INT8, 1, signedInteger}, {khr.SIGNED_INT16, 2, signedInteger}, {khr.SIGNED_INT32, 4, signedInteger},
	{khr.HALF_FLOAT, 2, floatingPoint}, {khr.FLOAT, 4, floatingPoint},
}

type channelOrder struct {
	name     uint32
	channels string // in memory order, as components of "rgba"
	takes    func(channelType) bool
}

func anyType(channelType) bool     { return true }
func byteType(t channelType) bool  { return t.size == 1 }
func sRGBType(t channelType) bool  { return t.name == khr.UNORM_INT8 }
func depthType(t channelType) bool { return t.name == khr.UNORM_INT16 || t.name == khr.FLOAT }
func fractionType(t channelType) bool {
	return t.encoding != unsignedInteger && t.encoding != signedInteger
}

var channelOrders = [...]channelOrder{
	{khr.R, "r", anyType}, {khr.A, "a", anyType}, {khr.RG, "rg", anyType}, {khr.RGBA, "rgba", anyType},
	{khr.BGRA, "bgra", byteType}, {khr.ARGB, "argb", byteType}, {khr.ABGR, "abgr", byteType},
	{khr.INTENSITY, "r", fractionType}, {khr.LUMINANCE, "r", fractionType},
	{khr.DEPTH, "r", depthType},
	{khr.SRGBA, "rgba", sRGBType}, {khr.SBGRA, "bgra", sRGBType},
}

func (o *channelOrder) isSRGB() bool { return o.name == khr.SRGBA || o.name == khr.SBGRA }

// A pixelFormat is a format that the device has.
type pixelFormat struct {
	order   *channelOrder
	channel *channelType
}

func (f pixelFormat) size() uint64      { return uint64(len(f.order.channels)) * f.channel.size }
func (f pixelFormat) name() ImageFormat { return ImageFormat{f.order.name, f.channel.name} }

// suits reports whether images of a kind may have the format.
func (f pixelFormat) suits(kind uint32) bool {
	planar := kind == khr.MEM_OBJECT_IMAGE2D || kind == khr.MEM_OBJECT_IMAGE2D_ARRAY
	return f.order.takes(*f.channel) && (planar || f.order.name != khr.DEPTH)
}

// wellFormed reports whether the specification knows the format.
func (f ImageFormat) wellFormed() bool {
	packedRGB := f.Type == khr.UNORM_SHORT_565 || f.Type == khr.UNORM_SHORT_555 || f.Type == khr.UNORM_INT_101010
	switch {
	case f.Order < khr.R || f.Order > khr.ABGR:
		return false
	case f.Type == khr.UNORM_INT_101010_2:
		return f.Order == khr.RGBA
	case packedRGB:
		return f.Order == khr.RGB || f.Order == khr.RGBX
	}
	return f.Type >= khr.SNORM_INT8 && f.Type <= khr.FLOAT
}

func findFormat(f *ImageFormat, kind uint32) (pixelFormat, error) {
	if f == nil {
		return pixelFormat{}, Errorf(khr.INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null")
	}
	if !f.wellFormed() {
		return pixelFormat{}, Errorf(khr.INVALID_IMAGE_FORMAT_DESCRIPTOR, "channel order %#x with type %#x is not an image format", f.Order, f.Type)
	}
	order := slices.IndexFunc(channelOrders[:], func(o channelOrder) bool { return o.name == f.Order })
	channel := slices.IndexFunc(channelTypes[:], func(t channelType) bool { return t.name == f.Type })
	if order >= 0 && channel >= 0 {
		if found := (pixelFormat{&channelOrders[order], &channelTypes[channel]}); found.suits(kind) {
			return found, nil
		}
	}
	return pixelFormat{}, Errorf(khr.IMAGE_FORMAT_NOT_SUPPORTED, "no image of this kind has channel order %#x with type %#x", f.Order, f.Type)
}

// ImageFormats is clGetSupportedImageFormats; room and hasList describe the host's list.
func (c *Context) ImageFormats(flags uint64, kind, room uint32, hasList bool) ([]ImageFormat, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if err := checkMemFlags(flags); err != nil {
		return nil, err
	}
	if !isImageKind(kind) {
		return nil, invalidValue("%#x is not a kind of image", kind)
	}
	if err := CheckListOutput(room, hasList, true); err != nil {
		return nil, err
	}
	written := flags&(khr.MEM_WRITE_ONLY|khr.MEM_KERNEL_READ_AND_WRITE) != 0
	var formats []ImageFormat
	for i := range channelOrders {
		for j := range channelTypes {
			// Writing sRGB is an extension that the device does not announce.
			if f := (pixelFormat{&channelOrders[i], &channelTypes[j]}); f.suits(kind) && (!written || !f.order.isSRGB()) {
				formats = append(formats, f.name())
			}
		}
	}
	return formats, nil
}
