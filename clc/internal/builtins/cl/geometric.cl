// Geometric functions. Squares of halves neither overflow nor underflow in float.

@list points
float2 float3 float4 double2 double3 double4

@for T in float3 double3
@half
$T cross($T p, $T q) { return p.yzx * q.zxy - p.zxy * q.yzx; }

@for T in float4 double4
@half
$T cross($T p, $T q) { return ($T)(cross(p.xyz, q.xyz), 0); }

@for T in float double
@half
$T dot($T p, $T q) { return p * q; }

@for T in points
@half
$T.scalar dot($T p, $T q) {
	$T.scalar sum = __ir_fma(p.y, q.y, p.x * q.x);
#if $T.len >= 3
	sum = __ir_fma(p.z, q.z, sum);
#endif
#if $T.len == 4
	sum = __ir_fma(p.w, q.w, sum);
#endif
	return sum;
}

// Reports whether a sum of squares overflowed, or is so small that its terms may have lost bits.
@for T:LEAST in float:0x1p-102f double:0x1p-960
bool __weft_needs_scaling($T squares) { return (squares < $LEAST) | (squares > $T.max); }

// Returns a power of two that brings the squares of such a vector well into range.
@for T:EXPONENT in float:100 double:777
$T __weft_scale_for($T squares) { return squares < 1 ? 0x1p$EXPONENT$T.f : 0x1p-$EXPONENT$T.f; }

@for T in real
$T length($T p) { return fabs(p); }

@for T in points
@half
$T.scalar length($T p) {
	$T.scalar squares = dot(p, p);
	if (__builtin_expect(__weft_needs_scaling(squares), 0)) {
		$T.scalar scale = __weft_scale_for(squares);
		return __ir_sqrt(dot(p * scale, p * scale)) / scale;
	}
	return __ir_sqrt(squares);
}

@for T in float double points
@half
$T.scalar distance($T p, $T q) { return length(p - q); }

@for T in real
$T normalize($T p) { return p == p ? sign(p) : p; }

@for T in points
@half
$T normalize($T p) {
	$T.scalar squares = dot(p, p);
	if (__builtin_expect(__weft_needs_scaling(squares), 0))
		return __weft_normalize_extreme(p, __weft_scale_for(squares));
	return p * (1 / __ir_sqrt(squares));
}

// Infinite components share the whole length, and a zero vector stays as it is.
@for T in points
@noinline
$T __weft_normalize_extreme($T p, $T.scalar scale) {
	$T.truth infinite = isinf(p);
	if (any(infinite)) {
		$T direction = infinite ? sign(p) : p * ($T)0;
		return direction / __ir_sqrt(dot(direction, direction));
	}
	$T scaled = p * scale;
	$T.scalar size = __ir_sqrt(dot(scaled, scaled));
	if (size == 0)
		return p;
	// Scaling down comes last, since it may drop the low bits of a small component.
	return scale < 1 ? p / size * scale : scaled / size;
}

@for T in float float2 float3 float4
float fast_length($T p) { return __ir_sqrt(dot(p, p)); }

@for T in float float2 float3 float4
float fast_distance($T p, $T q) { return fast_length(p - q); }

@for T in float float2 float3 float4
$T fast_normalize($T p) {
	float size = fast_length(p), inverse = 1 / size;
	return p * (size == 0 ? 1.0f : inverse);
}
