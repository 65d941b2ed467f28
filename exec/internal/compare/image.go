package compare

import (
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
)

// channels lists those of each order as they lie in memory.
var channels = map[uint32]string{
	khr.R: "r", khr.A: "a", khr.RG: "rg", khr.RGBA: "rgba", khr.BGRA: "bgra", khr.ARGB: "argb", khr.ABGR: "abgr",
	khr.INTENSITY: "r", khr.LUMINANCE: "r", khr.DEPTH: "r", khr.SRGBA: "rgba", khr.SBGRA: "bgra",
}

// channelTypes says how each type of channel is stored. Reports show the stored number, and not the fraction that it stands for.
var channelTypes = map[uint32]*ir.Layout{
	khr.UNORM_INT8: scalar("uchar", 1), khr.UNORM_INT16: scalar("ushort", 2),
	khr.SNORM_INT8: scalar("char", 1), khr.SNORM_INT16: scalar("short", 2),
	khr.UNSIGNED_INT8: scalar("uchar", 1), khr.UNSIGNED_INT16: scalar("ushort", 2), khr.UNSIGNED_INT32: scalar("uint", 4),
	khr.SIGNED_INT8: scalar("char", 1), khr.SIGNED_INT16: scalar("short", 2), khr.SIGNED_INT32: scalar("int", 4),
	khr.HALF_FLOAT: scalar("half", 2), khr.FLOAT: scalar("float", 4),
}

// Image returns the view of an image parameter.
func Image(index int, param *ir.Arg, memory []byte, descriptor ir.ImageDescriptor) *View {
	names, channel := channels[descriptor.Format>>16], channelTypes[descriptor.Format&0xffff]
	if names == "" || channel == nil {
		return Buffer(index, param, memory, 0)
	}
	texel := &ir.Layout{}
	for _, name := range names {
		texel.Fields = append(texel.Fields, ir.Field{Name: string(name), Offset: texel.Size, Layout: channel})
		texel.Size += channel.Size
	}
	v := argumentView(index, param, memory, image{descriptor, param, texel})
	v.readOnly = param.Access == ir.AccessReadOnly
	return v
}

type image struct {
	ir.ImageDescriptor
	param *ir.Arg
	texel *ir.Layout
}

// locate returns the coordinates of an offset, where z is the slice or the layer, and its place in the texel.
func (im image) locate(offset int64) (x, y, z, rest int64) {
	if im.Depth > 1 || im.Layers > 1 {
		z, offset = offset/im.SlicePitch, offset%im.SlicePitch
	}
	if im.Height > 1 {
		y, offset = offset/im.RowPitch, offset%im.RowPitch
	}
	return offset / im.texel.Size, y, z, offset % im.texel.Size
}

func (im image) elementAt(offset int64) (*ir.Layout, int64) {
	x, y, _, rest := im.locate(offset)
	if x >= int64(im.Width) || y >= int64(im.Height) {
		return nil, 0
	}
	return im.texel, offset - rest
}

func (im image) name(start int64) string {
	x, y, z, _ := im.locate(start)
	at := []uint64{uint64(x), uint64(y), uint64(z)}
	switch im.param.Image {
	case ir.Image1D, ir.Image1DBuffer:
		at = at[:1]
	case ir.Image1DArray:
		at = append(at[:1], at[2])
	case ir.Image2D, ir.Image2DDepth:
		at = at[:2]
	}
	return im.param.Name + "[" + inspect.Tuple(at) + "]"
}

func (im image) count(int64) (int64, string) {
	return int64(im.Width) * int64(im.Height) * int64(im.Depth) * int64(im.Layers), "texel"
}
