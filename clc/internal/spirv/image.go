package spirv

import (
	"fmt"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// geometry is a kind of image, with the operands of OpTypeImage that describe it.
type geometry struct {
	dim, depth, arrayed uint32
	name                string
	extents             string // what OpImageQuerySize gives
}

const dim1D, dim2D, dim3D, dimBuffer = 0, 1, 2, 5

var geometries = [...]geometry{
	ir.Image1D:           {dim1D, 0, 0, "image1d_t", "width"},
	ir.Image1DBuffer:     {dimBuffer, 0, 0, "image1d_buffer_t", "width"},
	ir.Image1DArray:      {dim1D, 0, 1, "image1d_array_t", "width array_size"},
	ir.Image2D:           {dim2D, 0, 0, "image2d_t", "width height"},
	ir.Image2DArray:      {dim2D, 0, 1, "image2d_array_t", "width height array_size"},
	ir.Image2DDepth:      {dim2D, 1, 0, "image2d_depth_t", "width height"},
	ir.Image2DArrayDepth: {dim2D, 1, 1, "image2d_array_depth_t", "width height array_size"},
	ir.Image3D:           {dim3D, 0, 0, "image3d_t", "width height depth"},
}

func (r *reader) imageType(*entity) *dataType {
	r.dataType(kindVoid | numbers)
	dim, depth, arrayed, multisampled := r.word(), r.word(), r.word(), r.word()
	r.word() // whether it is sampled, and its format, are known only at the launch
	r.word()
	for kind := ir.Image1D; kind <= ir.Image3D; kind++ {
		if g := geometries[kind]; g.dim == dim && g.depth == depth && g.arrayed == arrayed && multisampled == 0 {
			t := handleType(kindImage, g.name, ir.Ptr(ir.SpaceConstant))
			t.image, t.access = kind, r.accessQualifier()
			return t
		}
	}
	r.failf("OpenCL has no such image")
	return nil
}

func (r *reader) sampledImageType(*entity) *dataType {
	return &dataType{kind: kindSampledImage, name: "sampled image", elem: r.dataType(kindImage)}
}

func imageStatements() []rule[statement] {
	return []rule[statement]{
		{86, "SampledImage", func(f *function) {
			t, e := f.dataType(kindSampledImage), f.entity()
			f.define(e, value{Value: f.operandOf(t.elem).Value, t: t, sampler: f.operand(kindSampler).Value, owner: f})
		}},
		{99, "ImageWrite", (*function).writeImage},
	}
}

func imageExpressions() []rule[expression] {
	unsampled := func(f *function, t *dataType) *ir.Value { return f.readImage(t, f.operand(kindImage), "a") }
	return []rule[expression]{
		{88, "ImageSampleExplicitLod", func(f *function, t *dataType) *ir.Value {
			x := f.operand(kindSampledImage)
			return f.readImage(t, value{Value: x.Value, t: x.t.elem}, "a, c", argument{x.sampler, "sampler_t"})
		}},
		{95, "ImageFetch", unsampled},
		{98, "ImageRead", unsampled},
		{100, "Image", func(f *function, _ *dataType) *ir.Value { return f.operand(kindSampledImage).Value }},
		{101, "ImageQueryFormat", inC("s", "get_image_channel_data_type(a) - CLK_SNORM_INT8")},
		{102, "ImageQueryOrder", inC("s", "get_image_channel_order(a) - CLK_R")},
		{103, "ImageQuerySizeLod", (*function).imageSize},
		{104, "ImageQuerySize", (*function).imageSize},
	}
}

// coordinate reads one, and returns it with the expression that makes b fit the built-ins.
func (f *function) coordinate() (argument, string) {
	x := f.operand(numbers)
	if x.Type.Len() == 3 {
		return x.as(signed), "b.xyzz"
	}
	return x.as(signed), "b"
}

// hasUnsignedTexels reads the image operands, and returns the condition under which the integers of the image a
// have no sign. Before version 1.4 only its format tells, which a launch knows.
func (f *function) hasUnsignedTexels() string {
	const lod, signExtend, zeroExtend, nontemporal = 0x2, 0x1000, 0x2000, 0x4000
	var mask uint32
	if f.more() {
		mask = f.word()
	}
	switch {
	case mask&^(lod|signExtend|zeroExtend|nontemporal) != 0:
		f.failf("OpenCL has no image operands %#x", mask)
	case mask&signExtend != 0:
		return "false"
	case mask&zeroExtend != 0:
		return "true"
	}
	return "get_image_channel_data_type(a) >= CLK_UNSIGNED_INT8"
}

func floatSuffix(texel *dataType) string {
	if texel.ir.Kind == ir.KindI16 {
		return "h"
	}
	return "f"
}

func (f *function) readImage(t *dataType, image value, from string, sampler ...argument) *ir.Value {
	coordinate, at := f.coordinate()
	isUnsigned, call := f.hasUnsignedTexels(), "("+from+", "+at+")"
	code := "read_image" + floatSuffix(t) + call
	switch isDepth := geometries[image.t.image].depth == 1; {
	case t.is(kindInt):
		code = fmt.Sprintf("%s ? as_int4(read_imageui%s) : read_imagei%[2]s", isUnsigned, call)
	case isDepth && t.isVector():
		code = "($T)" + code
	}
	return f.callLibrary(t, code, append([]argument{image.as(signed), coordinate}, sampler...)...)
}

func (f *function) writeImage() {
	image := f.operand(kindImage)
	coordinate, at := f.coordinate()
	texel, isUnsigned := f.operand(numbers), f.hasUnsignedTexels()
	code := fmt.Sprintf("write_image%s(a, %s, c)", floatSuffix(texel.t), at)
	switch isDepth := geometries[image.t.image].depth == 1; {
	case texel.t.is(kindInt):
		code = fmt.Sprintf("if (%s) write_imageui(a, %s, as_uint4(c)); else write_imagei(a, %[2]s, c)", isUnsigned, at)
	case isDepth && texel.t.isVector():
		code = fmt.Sprintf("write_imagef(a, %s, c.x)", at)
	}
	f.callLibrary(&nothing, code, image.as(signed), coordinate, texel.as(signed))
}

func (f *function) imageSize(t *dataType) *ir.Value {
	f.expect(t, kindInt)
	image := f.operand(kindImage)
	extents := strings.Fields(geometries[image.t.image].extents)
	for i, extent := range extents {
		extents[i] = "(" + t.lane().name + ")get_image_" + extent + "(a)"
	}
	return f.callLibrary(t, "($T)("+strings.Join(extents, ", ")+")", image.as(signed))
}
