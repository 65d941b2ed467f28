#include "record.h"
#define F1(f) RECORD(float, f(x))
#define F2(f) RECORD(float, f(x, y))
#define V1(f) RECORD(float4, f(a))
#define V2(f) RECORD(float4, f(a, b))
#define BOTH1(f) F1(f) F1(half_##f) F1(native_##f)

KERNEL {
	float4 a = convert_float4(as_int4(RANDOM4(0))) * 0x1p-30f, b = convert_float4(as_int4(RANDOM4(1))) * 0x1p-29f;
	float x = fabs(a.x) / 2, y = fabs(b.x), z = a.y, part;
	int n = RANDOM(8) % 7 + 1, whole;
	F1(acos) RECORD(float, acosh(x + 1)) F1(acospi) F1(asin) F1(asinh) F1(asinpi) F1(atan) F2(atan2) F1(atanh) F1(atanpi)
	F2(atan2pi) F1(cbrt) V1(ceil) V2(copysign) BOTH1(cos) F1(cosh) F1(cospi) F1(erfc) F1(erf) BOTH1(exp) BOTH1(exp2)
	BOTH1(exp10) F1(expm1) V1(fabs) V2(fdim) V1(floor) V2(fmax) V2(fmin) F2(fmod) F2(hypot) F1(lgamma) BOTH1(log)
	BOTH1(log2) BOTH1(log10) F1(log1p) F1(logb) V2(maxmag) V2(minmag) F2(nextafter) F2(pow) F2(powr) F2(remainder)
	V1(rint) V1(round) BOTH1(rsqrt) BOTH1(sin) F1(sinh) F1(sinpi) BOTH1(sqrt) BOTH1(tan) F1(tanh) F1(tanpi) F1(tgamma)
	V1(trunc) F2(half_divide) F2(half_powr) F1(half_recip) F2(native_divide) F2(native_powr) F1(native_recip)
	RECORD(float, fma(x, y, z)) RECORD(float, mad(x, y, z)) RECORD(int, ilogb(x)) RECORD(float4, ldexp(a, n))
	RECORD(float, pown(x, n)) RECORD(float, rootn(x, n)) RECORD(float, nan((uint)n))
	RECORD(float, fract(z, &part)) RECORD(float, part) RECORD(float, modf(z, &part)) RECORD(float, part)
	RECORD(float, sincos(z, &part)) RECORD(float, part) RECORD(float, frexp(z, &whole)) RECORD(int, whole)
	RECORD(float, lgamma_r(z, &whole)) RECORD(int, whole) RECORD(float, remquo(y, z, &whole)) RECORD(int, whole)

	RECORD(float4, clamp(a, -x, y)) V1(degrees) V2(max) V2(min) RECORD(float4, mix(a, b, x)) V1(radians) V2(step) V1(sign)
	RECORD(float4, smoothstep(-x, y, a)) V2(cross) V1(normalize) V1(fast_normalize) RECORD(float, dot(a.xyz, b.xyz))
	RECORD(float, distance(a, b)) RECORD(float, length(a.xy)) RECORD(float, fast_distance(a, b)) RECORD(float, fast_length(a))

	double2 wide = convert_double2(a.zw);
	half4 narrow = convert_half4(b);
	RECORD(double2, exp(wide) / wide - 1) RECORD(half4, -narrow * narrow.wzyx) RECORD(half, sin(narrow.y)) RECORD(half, (half)wide.x)

	a.w = n > 4 ? NAN : n > 2 ? INFINITY : b.w;
	RECORD(int4, isequal(a, b)) RECORD(int4, isnotequal(a, b)) RECORD(int4, isgreater(a, b)) RECORD(int4, isgreaterequal(a, b))
	RECORD(int4, isless(a, b)) RECORD(int4, islessequal(a, b)) RECORD(int4, islessgreater(a, b)) RECORD(int4, isfinite(a))
	RECORD(int4, isinf(a)) RECORD(int4, isnan(a)) RECORD(int4, isnormal(a)) RECORD(int4, isordered(a, b))
	RECORD(int4, isunordered(a, b)) RECORD(long2, signbit(wide)) RECORD(int, isnan(a.w)) RECORD(short4, narrow < narrow.yzwx)
	RECORD(int4, !(a < b)) RECORD(int4, !(a <= b)) RECORD(int, !(a.w > b.w)) RECORD(int, !(a.w >= b.w))
	RECORD(int, any(a < b)) RECORD(int, all(a < b || a > 0)) RECORD(float4, a < b && b > 0 ? a : b)
}
