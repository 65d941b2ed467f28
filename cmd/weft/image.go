package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weftcl/weft/cmd/weft/internal/array"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/runtime/cl"
)

// channelTypes gives the format for numbers of a type, by the type in which the kernel wants them. Numbers of
// any other type are converted to the kernel's.
var channelTypes = map[string]map[string]cl.ChannelType{
	"float": {"uchar": cl.Unorm8, "ushort": cl.Unorm16, "char": cl.Snorm8, "short": cl.Snorm16, "half": cl.Float16, "float": cl.Float32},
	"uint":  {"uchar": cl.Uint8, "ushort": cl.Uint16, "uint": cl.Uint32},
	"int":   {"char": cl.Int8, "short": cl.Int16, "int": cl.Int32},
}

// extents returns the sizes that an image of a kind has, in the order of its coordinates.
func extents(kind ir.ImageKind, desc *cl.ImageDesc) []*int {
	switch kind {
	case ir.Image1D, ir.Image1DBuffer:
		return []*int{&desc.Width}
	case ir.Image1DArray:
		return []*int{&desc.Width, &desc.Layers}
	case ir.Image2DArray, ir.Image2DArrayDepth:
		return []*int{&desc.Width, &desc.Height, &desc.Layers}
	case ir.Image3D:
		return []*int{&desc.Width, &desc.Height, &desc.Depth}
	}
	return []*int{&desc.Width, &desc.Height}
}

func isDepth(kind ir.ImageKind) bool { return kind == ir.Image2DDepth || kind == ir.Image2DArrayDepth }

// parseImage makes an image whose format suits both its data and the built-ins that the kernel uses on it.
func (c *call) parseImage(a *argument) (err error) {
	wanted, sizes := cmp.Or(pixelScalar(c.kernel, a.index), "float"), extents(a.Image, &a.image)
	var element array.Element // a file keeps its own
	switch {
	case isDepth(a.Image):
		element = array.Vector("float", 1)
	case !array.IsFile(a.text):
		element = array.Vector(wanted, 4)
	}
	if a.data, err = c.parseArray(a, element); err != nil {
		return err
	}
	if a.data, err = asPixels(a.data, len(sizes), wanted); err != nil {
		return err
	}
	for i, size := range sizes {
		*size = a.data.Shape[i]
	}
	a.image.Type = channelTypes[wanted][a.data.Scalar()]
	if a.image.Order = [...]cl.ChannelOrder{1: cl.R, 2: cl.RG, 4: cl.RGBA}[a.data.Numbers()]; isDepth(a.Image) {
		a.image.Order = cl.Depth
	}
	return nil
}

// asPixels regroups an array so that it has the dimensions of an image, and an element is a pixel.
func asPixels(data *array.Array, dims int, wanted string) (*array.Array, error) {
	shape, channels, scalar := data.Shape, data.Numbers(), data.Scalar()
	if channels == 1 && len(shape) == dims+1 {
		shape, channels = shape[1:], shape[0]
	}
	if len(shape) != dims || channels > 4 {
		return nil, fmt.Errorf("the image has %d dimensions and up to 4 channels, and its data has the size %v", dims, data.Shape)
	}
	if _, suits := channelTypes[wanted][scalar]; !suits {
		scalar = wanted
	}
	pixels, err := data.Convert(array.Vector(scalar, channels))
	if err != nil {
		return nil, err
	}
	if pixels.Shape = shape; channels == 3 {
		return pixels.Opaque()
	}
	return pixels, nil
}

// addressingModes are in the order of cl's constants.
var addressingModes = []string{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"}

func parseSampler(text string) (sampler cl.Sampler, err error) {
	for word := range strings.SplitSeq(strings.ToLower(text), ",") {
		switch mode := slices.Index(addressingModes, word); {
		case mode >= 0:
			sampler.Addressing = cl.Addressing(mode)
		case word == "linear" || word == "nearest":
			sampler.Linear = word == "linear"
		case word == "normalized":
			sampler.Normalized = true
		default:
			return sampler, fmt.Errorf("%q is none of nearest, linear, normalized, %s", word, strings.Join(addressingModes, ", "))
		}
	}
	return sampler, nil
}
