// Image functions. Every geometry is a block of texels whose third axis is its depth or its layers.
// A launch usually knows the format and the sampler, so that all choices on them fold away.

// This is ir.ImageDescriptor.
@declare __weft_image
typedef struct {
	uint format;
	int width, height, depth, layers;
	long row_pitch, slice_pitch;
	global void* data;
} __weft_image;

// Each geometry has the width of its coordinate, the axes along which it filters, and its place in the block.
@list color_images
image1d_t:'':1:coord,0,0
image1d_array_t:2:1:coord.x,0,coord.y
image2d_t:2:2:coord,0
image2d_array_t:4:2:coord.xyz
image3d_t:4:3:coord.xyz

@list depth_images
image2d_depth_t:2:2:coord,0
image2d_array_depth_t:4:2:coord.xyz

@list unsampled_color_images
color_images image1d_buffer_t:'':1:coord,0,0

// Each function has its suffix, its type of color, and its geometries with and without a sampler.
@list image_functions
real_image_functions integer_image_functions

@list real_image_functions
f:float4:color_images:unsampled_color_images
h:half4:color_images:unsampled_color_images
f:float:depth_images:depth_images

@list integer_image_functions
i:int4:color_images:unsampled_color_images
ui:uint4:color_images:unsampled_color_images

@for V:COLOR:SAMPLED in real_image_functions; IMAGE:N:AXES:XYZ in $SAMPLED
$COLOR read_image$V(read_only $IMAGE image, sampler_t sampler, float$N coord) {
	const constant __weft_image* block = (const constant __weft_image*)__ir_image(image);
	uint format = __ir_imageformat(image), mode = __ir_sampler(sampler);
	if (mode & CLK_FILTER_LINEAR)
		return __weft_color_$COLOR(format, __weft_sample_linear(block, format, mode, $AXES, (float3)($XYZ)));
	return __weft_decode_$COLOR(format, __weft_sample_nearest(block, format, mode, $AXES, (float3)($XYZ)));
}

@for V:COLOR:SAMPLED in integer_image_functions; IMAGE:N:AXES:XYZ in $SAMPLED
$COLOR read_image$V(read_only $IMAGE image, sampler_t sampler, float$N coord) {
	const constant __weft_image* block = (const constant __weft_image*)__ir_image(image);
	uint format = __ir_imageformat(image), mode = __ir_sampler(sampler);
	return __weft_decode_$COLOR(format, __weft_sample_nearest(block, format, mode, $AXES, (float3)($XYZ)));
}

@for V:COLOR:SAMPLED in image_functions; IMAGE:N:AXES:XYZ in $SAMPLED
$COLOR read_image$V(read_only $IMAGE image, sampler_t sampler, int$N coord) {
	const constant __weft_image* block = (const constant __weft_image*)__ir_image(image);
	uint format = __ir_imageformat(image), mode = __ir_sampler(sampler);
	return __weft_decode_$COLOR(format, __weft_sample_texel(block, format, mode, $AXES, (int3)($XYZ)));
}

// Outside the image, a read gives the border and a write does nothing. Kernels from GPUs rely on that.
@for V:COLOR:SAMPLED:ALL in image_functions; IMAGE:N:AXES:XYZ in $ALL; ACCESS in read_only read_write
$COLOR read_image$V($ACCESS $IMAGE image, int$N coord) {
	const constant __weft_image* block = (const constant __weft_image*)__ir_image(image);
	uint format = __ir_imageformat(image);
	return __weft_decode_$COLOR(format, __weft_fetch(block, format, (int3)($XYZ), true));
}

@for V:COLOR:SAMPLED:ALL in image_functions; IMAGE:N:AXES:XYZ in $ALL; ACCESS in write_only read_write
void write_image$V($ACCESS $IMAGE image, int$N coord, $COLOR color) {
	const constant __weft_image* block = (const constant __weft_image*)__ir_image(image);
	uint format = __ir_imageformat(image);
	int3 at = (int3)($XYZ);
	if (__weft_inside(block, at))
		__weft_store_texel(block, format, at, __weft_encode(format, color));
}

// Queries.
@list accesses
read_only write_only read_write

@list flat_images
image2d_t image2d_array_t image2d_depth_t image2d_array_depth_t

@list all_images
image1d_t image1d_buffer_t image1d_array_t flat_images image3d_t

@list image_extents
width:all_images  height:flat_images  height:image3d_t  depth:image3d_t

@for EXTENT:IMAGES in image_extents; IMAGE in $IMAGES; ACCESS in accesses
int get_image_$EXTENT($ACCESS $IMAGE image) { return ((const constant __weft_image*)__ir_image(image))->$EXTENT; }

@for IMAGE in image1d_array_t image2d_array_t image2d_array_depth_t; ACCESS in accesses
size_t get_image_array_size($ACCESS $IMAGE image) { return ((const constant __weft_image*)__ir_image(image))->layers; }

@for IMAGE in flat_images; ACCESS in accesses
int2 get_image_dim($ACCESS $IMAGE image) { return (int2)(get_image_width(image), get_image_height(image)); }

@for ACCESS in accesses
int4 get_image_dim($ACCESS image3d_t image) {
	return (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0);
}

@for PART in order data_type; IMAGE in all_images; ACCESS in accesses
int get_image_channel_$PART($ACCESS $IMAGE image) { return __weft_channel_$PART(__ir_imageformat(image)); }
