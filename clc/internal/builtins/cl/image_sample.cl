// Addressing and filtering. Whatever the coordinate, even a NaN, no access leaves the image:
// CLK_ADDRESS_NONE acts as one of the clamps, and only CLK_ADDRESS_CLAMP yields places outside it.

@plain
uint __weft_addressing(uint mode) {
	return mode & (CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT);
}

// A NaN gives low.
@plain
float __weft_confine(float x, float low, float high) { return __ir_fmin(__ir_fmax(x, low), high); }

// Returns a coordinate in texels, folded into the image if the mode repeats it.
@plain
float __weft_unnormalize(uint mode, float s, float size) {
	switch (__weft_addressing(mode)) {
	case CLK_ADDRESS_REPEAT:
		return (s - __ir_floor(s)) * size;
	case CLK_ADDRESS_MIRRORED_REPEAT:
		return __ir_fabs(s - 2 * __ir_roundtoeven(0.5f * s)) * size;
	}
	return mode & CLK_NORMALIZED_COORDS_TRUE ? s * size : s;
}

// Returns the texel along one axis that holds a coordinate.
@plain
int __weft_nearest(uint mode, float s, int size) {
	float u = __weft_unnormalize(mode, s, size);
	switch (__weft_addressing(mode)) {
	case CLK_ADDRESS_CLAMP:
		return (int)__ir_floor(__weft_confine(u, -1, size));
	case CLK_ADDRESS_REPEAT:
		return u < size ? (int)u : 0;
	}
	return (int)__weft_confine(u, 0, size - 1);
}

// Returns the two texels along one axis that lie around a coordinate, and the weight of the second.
@plain
int2 __weft_neighbours(uint mode, float s, int size, private float* weight) {
	uint addressing = __weft_addressing(mode);
	float margin = addressing == CLK_ADDRESS_CLAMP ? 1.0f : addressing == CLK_ADDRESS_REPEAT ? 0.5f : 0.0f;
	float u = __weft_confine(__weft_unnormalize(mode, s, size) - 0.5f, -margin, (size - 1) + margin);
	float whole = __ir_floor(u);
	int first = (int)whole, second = first + 1;
	*weight = u - whole;
	switch (addressing) {
	case CLK_ADDRESS_CLAMP:
		return (int2)(first, second);
	case CLK_ADDRESS_REPEAT:
		return (int2)(first < 0 ? size - 1 : first, second < size ? second : 0);
	}
	return (int2)(first, __ir_smin(second, size - 1));
}

@plain
int __weft_layer(const constant __weft_image* block, float z) {
	return (int)__weft_confine(__ir_roundtoeven(z), 0, block->layers - 1);
}

@plain
uint4 __weft_sample_texel(const constant __weft_image* block, uint format, uint mode, int axes, int3 at) {
	bool to_edge = __weft_addressing(mode) == CLK_ADDRESS_CLAMP_TO_EDGE;
	if (to_edge)
		at.xy = clamp(at.xy, (int2)0, (int2)(block->width, block->height) - 1);
	if (to_edge || axes < 3)
		at.z = clamp(at.z, 0, block->depth * block->layers - 1);
	return __weft_fetch(block, format, at, !to_edge);
}

@plain
uint4 __weft_sample_nearest(const constant __weft_image* block, uint format, uint mode, int axes, float3 coord) {
	int x = __weft_nearest(mode, coord.x, block->width);
	int y = axes >= 2 ? __weft_nearest(mode, coord.y, block->height) : 0;
	int z = axes == 3 ? __weft_nearest(mode, coord.z, block->depth) : __weft_layer(block, coord.z);
	return __weft_fetch(block, format, (int3)(x, y, z), __weft_addressing(mode) == CLK_ADDRESS_CLAMP);
}

// Filtering works on levels: channels in their stored order, not yet scaled.
@plain
float4 __weft_sample_linear(const constant __weft_image* block, uint format, uint mode, int axes, float3 coord) {
	if (axes < 3)
		return __weft_filter_slice(block, format, mode, axes, coord.xy, __weft_layer(block, coord.z));
	float weight;
	int2 z = __weft_neighbours(mode, coord.z, block->depth, &weight);
	return mix(__weft_filter_slice(block, format, mode, axes, coord.xy, z.s0),
	           __weft_filter_slice(block, format, mode, axes, coord.xy, z.s1), (float4)weight);
}

@plain
float4 __weft_filter_slice(const constant __weft_image* block, uint format, uint mode, int axes, float2 coord, int z) {
	bool bordered = __weft_addressing(mode) == CLK_ADDRESS_CLAMP;
	float across, down;
	int2 x = __weft_neighbours(mode, coord.x, block->width, &across);
	if (axes == 1)
		return __weft_filter_row(block, format, x, across, 0, z, bordered);
	int2 y = __weft_neighbours(mode, coord.y, block->height, &down);
	return mix(__weft_filter_row(block, format, x, across, y.s0, z, bordered),
	           __weft_filter_row(block, format, x, across, y.s1, z, bordered), (float4)down);
}

@plain
float4 __weft_filter_row(const constant __weft_image* block, uint format, int2 x, float weight, int y, int z, bool bordered) {
	return mix(__weft_levels(format, __weft_fetch(block, format, (int3)(x.s0, y, z), bordered)),
	           __weft_levels(format, __weft_fetch(block, format, (int3)(x.s1, y, z), bordered)), (float4)weight);
}
