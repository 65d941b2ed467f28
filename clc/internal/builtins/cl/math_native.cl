// The half_ and native_ functions. half_ ones must keep every edge case, so most are the full functions.
// native_ ones give up the ends of the range where that saves work, and keep about six decimal digits.

@for F in exp exp2 exp10 log log2 log10 sqrt rsqrt; T in float*
$T half_$F($T x) { return $F(x); }

@for F in log log2 log10 sqrt rsqrt; T in float*
$T native_$F($T x) { return $F(x); }

@for NAME in half_recip native_recip; T in float*
$T $NAME($T x) { return 1.0f / x; }

@for NAME in half_divide native_divide; T in float*
$T $NAME($T x, $T y) { return x / y; }

@for T in float*
$T half_powr($T x, $T y) { return powr(x, y); }

// Their arguments end at 2^16, short of the slow path. Far beyond that the rest is arbitrary, but still small.
@for F:PHASE in sin:0 cos:1
@vectors
float half_$F(float x) {
	uint k;
	float r = __weft_split_angle(x, &k);
	return __weft_sine(__ir_fmin(1.0f, __ir_fmax(-1.0f, r)), k + $PHASE);
}

@for NAME in half_tan native_tan; T in float*
$T $NAME($T x) { return half_sin(x) / half_cos(x); }

// One factor holds the exponent: results below 2^-126.5 are zero, and those from 2^127.5 on are infinite.
@vectors
float native_exp2(float x) {
	float rounder = 0x1.8p23f + 127;
	x = __ir_fmin(128.0f, __ir_fmax(-127.0f, x));
	float sum = x + rounder;
	return __weft_native_exp2_poly(x - (sum - rounder)) * as_float(as_uint(sum) << 23);
}

@for T in float*
$T native_exp($T x) { return native_exp2(x * M_LOG2E_F); }

@for T in float*
$T native_exp10($T x) { return native_exp2(x * (float)(M_LN10 / M_LN2)); }

@for T in float*
$T native_powr($T x, $T y) { return native_exp2(y * log2(x)); }

// Splits an angle into half turns and a rest, and gives the sign that the former bring. Past 2^22 half turns
// the rest is arbitrary, but still small.
@plain
float __weft_split_native_angle(float x, private uint* sign) {
	float rounder = 0x1.8p23f, sum = __ir_fma(x, M_1_PI_F, rounder), k = sum - rounder;
	float r = __ir_fma(k, -__weft_pi_low_float(), __ir_fma(k, -__weft_pi_high_float(), x));
	*sign = as_uint(sum) << 31;
	return __ir_fmin(2.0f, __ir_fmax(-2.0f, r));
}

@vectors
float native_sin(float x) {
	uint sign;
	float r = __weft_split_native_angle(x, &sign);
	return as_float(as_uint(r * __weft_native_sin_poly(r * r)) ^ sign);
}

@vectors
float native_cos(float x) {
	uint sign;
	float r = __weft_split_native_angle(x, &sign);
	return as_float(as_uint(__weft_native_cos_poly(r * r)) ^ sign);
}
