// Texels in memory, and their formats. "Channels" are a texel's stored fields, in stored order, without sign.

@plain
uint __weft_channel_order(uint format) { return format >> 16; }

@plain
uint __weft_channel_data_type(uint format) { return format & 0xffff; }

@plain
int __weft_channel_bits(uint format) {
	switch (__weft_channel_data_type(format)) {
	case CLK_UNORM_INT8: case CLK_SNORM_INT8: case CLK_UNSIGNED_INT8: case CLK_SIGNED_INT8:
		return 8;
	case CLK_UNSIGNED_INT32: case CLK_SIGNED_INT32: case CLK_FLOAT:
		return 32;
	}
	return 16;
}

@plain
int __weft_texel_bytes(uint format) {
	int bytes = __weft_channel_bits(format) / 8;
	switch (__weft_channel_order(format)) {
	case CLK_R: case CLK_A: case CLK_INTENSITY: case CLK_LUMINANCE: case CLK_DEPTH:
		return bytes;
	case CLK_RG:
		return 2 * bytes;
	}
	return 4 * bytes;
}

@plain
bool __weft_inside(const constant __weft_image* block, int3 at) {
	return ((uint)at.x < (uint)block->width) & ((uint)at.y < (uint)block->height) &
	       ((uint)at.z < (uint)(block->depth * block->layers));
}

// An image spans fewer than 2^31 texels, so lanes share one pointer and differ in a 32-bit index.
@plain
int __weft_texel_index(const constant __weft_image* block, int3 at, int texel_bytes) {
	int row = (ulong)block->row_pitch / texel_bytes, slice = (ulong)block->slice_pitch / texel_bytes;
	return at.z * slice + at.y * row + at.x;
}

// Returns a texel's channels. The border is all zeros, which each channel order turns into its border color.
@plain
uint4 __weft_fetch(const constant __weft_image* block, uint format, int3 at, bool bordered) {
	int bytes = __weft_texel_bytes(format), i = __weft_texel_index(block, at, bytes);
	const global void* data = block->data;
	uint4 words = 0;
	if (!bordered || __weft_inside(block, at)) {
		switch (bytes) {
		case 1:  words.x = ((const global uchar*)data)[i]; break;
		case 2:  words.x = ((const global ushort*)data)[i]; break;
		case 4:  words.x = ((const global uint*)data)[i]; break;
		case 8:  words.xy = __ir_load((const global uint2*)data + i, uint2); break;
		default: words = __ir_load((const global uint4*)data + i, uint4);
		}
	}
	switch (__weft_channel_bits(format)) {
	case 8:
		return (uint4)(words.x & 0xff, words.x >> 8 & 0xff, words.x >> 16 & 0xff, words.x >> 24);
	case 16:
		return (uint4)(words.x & 0xffff, words.x >> 16, words.y & 0xffff, words.y >> 16);
	}
	return words;
}

@plain
void __weft_store_texel(const constant __weft_image* block, uint format, int3 at, uint4 channels) {
	uint4 words = channels;
	switch (__weft_channel_bits(format)) {
	case 8:  words.x = channels.x | channels.y << 8 | channels.z << 16 | channels.w << 24; break;
	case 16: words.xy = channels.even | channels.odd << 16;
	}
	int bytes = __weft_texel_bytes(format), i = __weft_texel_index(block, at, bytes);
	global void* data = block->data;
	switch (bytes) {
	case 1:  ((global uchar*)data)[i] = words.x; break;
	case 2:  ((global ushort*)data)[i] = words.x; break;
	case 4:  ((global uint*)data)[i] = words.x; break;
	case 8:  __ir_store((global uint2*)data + i, words.xy); break;
	default: __ir_store((global uint4*)data + i, words);
	}
}

@for T in float4 int4 uint4
$T __weft_to_rgba(uint format, $T stored) {
	switch (__weft_channel_order(format)) {
	case CLK_R:                    return ($T)(stored.x, 0, 0, 1);
	case CLK_A:                    return ($T)(0, 0, 0, stored.x);
	case CLK_RG:                   return ($T)(stored.xy, 0, 1);
	case CLK_INTENSITY:            return stored.xxxx;
	case CLK_LUMINANCE:            return ($T)(stored.xxx, 1);
	case CLK_BGRA: case CLK_sBGRA: return stored.zyxw;
	case CLK_ARGB:                 return stored.yzwx;
	case CLK_ABGR:                 return stored.wzyx;
	}
	return stored;
}

@plain
uint4 __weft_from_rgba(uint format, uint4 rgba) {
	switch (__weft_channel_order(format)) {
	case CLK_BGRA: case CLK_sBGRA: return rgba.zyxw;
	case CLK_A: case CLK_ARGB:     return rgba.wxyz;
	case CLK_ABGR:                 return rgba.wzyx;
	}
	return rgba;
}

@plain
int4 __weft_extend_sign(uint format, uint4 channels) {
	int unused = 32 - __weft_channel_bits(format);
	return as_int4(channels << unused) >> unused;
}

@plain
uint __weft_channel_mask(uint format) { return ~0u >> (32 - __weft_channel_bits(format)); }

@plain
bool __weft_is_srgb(uint format) {
	return __weft_channel_order(format) == CLK_sRGBA || __weft_channel_order(format) == CLK_sBGRA;
}

@noinline
float __weft_from_srgb(float c) { return c <= 0.04045f ? c / 12.92f : powr((c + 0.055f) / 1.055f, 2.4f); }

@noinline
float __weft_to_srgb(float c) { return c < 0.0031308f ? 12.92f * c : 1.055f * powr(c, 1 / 2.4f) - 0.055f; }

// Returns the level that stands for 1.0.
@plain
float __weft_full_level(uint format) {
	switch (__weft_channel_data_type(format)) {
	case CLK_UNORM_INT8:  return 255;
	case CLK_UNORM_INT16: return 65535;
	case CLK_SNORM_INT8:  return 127;
	case CLK_SNORM_INT16: return 32767;
	}
	return 1;
}

// Returns channels as numbers that are linear in the color, ready for filtering.
@plain
float4 __weft_levels(uint format, uint4 channels) {
	switch (__weft_channel_data_type(format)) {
	case CLK_FLOAT:
		return as_float4(channels);
	case CLK_HALF_FLOAT:
		return __ir_halftof(__builtin_convertvector(channels, ushort4));
	case CLK_SNORM_INT8: case CLK_SNORM_INT16:
		return __ir_fmax(__builtin_convertvector(__weft_extend_sign(format, channels), float4), (float4)-__weft_full_level(format));
	}
	float4 levels = __builtin_convertvector(as_int4(channels), float4);
	if (__weft_is_srgb(format))
		levels.xyz = 255 * (float3)(__weft_from_srgb(levels.x / 255), __weft_from_srgb(levels.y / 255), __weft_from_srgb(levels.z / 255));
	return levels;
}

// For each of the four full levels, the product with its rounded inverse is exactly 1.
@plain
float4 __weft_color_float4(uint format, float4 levels) {
	float full = __weft_full_level(format);
	return __weft_to_rgba(format, full == 1 ? levels : levels * (1 / full));
}

@plain
half4 __weft_color_half4(uint format, float4 levels) { return convert_half4(__weft_color_float4(format, levels)); }

@plain
float __weft_color_float(uint format, float4 levels) { return __weft_color_float4(format, levels).x; }

@for COLOR in float4 half4 float
$COLOR __weft_decode_$COLOR(uint format, uint4 channels) { return __weft_color_$COLOR(format, __weft_levels(format, channels)); }

@plain
int4 __weft_decode_int4(uint format, uint4 channels) { return __weft_to_rgba(format, __weft_extend_sign(format, channels)); }

@plain
uint4 __weft_decode_uint4(uint format, uint4 channels) { return __weft_to_rgba(format, channels); }

@plain
uint4 __weft_encode(uint format, uint4 color) {
	return __weft_from_rgba(format, __ir_umin(color, (uint4)__weft_channel_mask(format)));
}

@plain
uint4 __weft_encode(uint format, int4 color) {
	uint mask = __weft_channel_mask(format);
	int most = mask >> 1;
	return __weft_from_rgba(format, as_uint4(clamp(color, ~most, most)) & mask);
}

@plain
uint4 __weft_encode(uint format, float4 color) {
	float full = __weft_full_level(format), least = 0;
	switch (__weft_channel_data_type(format)) {
	case CLK_FLOAT:
		return __weft_from_rgba(format, as_uint4(color));
	case CLK_HALF_FLOAT:
		return __weft_from_rgba(format, __builtin_convertvector(__ir_ftohalf(color), uint4));
	case CLK_SNORM_INT8: case CLK_SNORM_INT16:
		color = color == color ? color : (float4)0;
		least = -full - 1;
	}
	if (__weft_is_srgb(format))
		color.xyz = (float3)(__weft_to_srgb(color.x), __weft_to_srgb(color.y), __weft_to_srgb(color.z));
	float4 levels = __ir_roundtoeven(__ir_fmin(__ir_fmax(color * full, (float4)least), (float4)full));
	return __weft_from_rgba(format, as_uint4(__builtin_convertvector(levels, int4)) & __weft_channel_mask(format));
}

@plain
uint4 __weft_encode(uint format, half4 color) { return __weft_encode(format, convert_float4(color)); }

@plain
uint4 __weft_encode(uint format, float depth) { return __weft_encode(format, (float4)depth); }
