// Logarithms and inverse hyperbolic functions.

// Whether x is positive, finite and not denormal. One more in the exponent carries an infinity or NaN into the sign.
@for T in float double
bool __weft_is_positive_normal($T x) {
	$T.unsigned unit = as_$T.unsigned($T.min);
	return as_$T.signed(as_$T.unsigned(x) + unit) >= as_$T.signed(2 * unit);
}

// Splits x into 2^exponent * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2), and returns f. f is always
// finite; where the logarithm is infinite or NaN, so is the exponent.
@for T in float double
$T __weft_log_split($T x, private $T* exponent) {
	$T offset = 0;
	if (__builtin_expect(!__weft_is_positive_normal(x), 0)) {
		$T ifPositive = x < 1 ? -$T.mantissa : ($T)INFINITY, otherwise = x == 0 ? ($T)-INFINITY : NAN;
		offset = x > 0 ? ifPositive : otherwise;
		x *= 0x1p$T.mantissa$T.f;
	}
	$T.unsigned lowest = as_$T.unsigned(($T)M_SQRT1_2), fraction = as_$T.unsigned($T.min) - 1;
#if $T.bits == 32
	uint shifted = as_uint(x) - lowest;
	*exponent = (float)(as_int(shifted) >> 23) + offset;
#else
	// Vector units lack a signed shift and a conversion of 64-bit integers; 2^52 has a unit in its last place.
	ulong shifted = as_ulong(x) + (as_ulong(1.0) - lowest);
	*exponent = as_double(shifted >> 52 | as_ulong(0x1p52)) - (0x1p52 + 1023) + offset;
#endif
	return as_$T((shifted & fraction) + lowest) - 1;
}

// log(1 + f) - f + addend, for the f of that split.
@plain
float __weft_log_tail(float f, float addend) { return __ir_fma(f * f, __weft_log1p_poly(f), addend); }

// A division saves a dozen terms: log(1 + f) = 2 atanh(s), and 2s = f - s * f.
@plain
double __weft_log_tail(double f, double addend) {
	double s = f / (f + 2), z = s * s;
	return __ir_fma(s, __ir_fma(z, __weft_atanh_poly(z), -f), addend);
}

@for T in float double
@vectors
@half
$T log($T x) {
	$T exponent, f = __weft_log_split(x, &exponent);
	return __ir_fma(exponent, ($T)M_LN2, __weft_log_tail(f, f));
}

@for T in float double
@vectors
@half
$T log2($T x) {
	$T exponent, f = __weft_log_split(x, &exponent);
	return __ir_fma(__weft_log_tail(f, f), ($T)M_LOG2E, exponent);
}

@for T in float double
@vectors
@half
$T log10($T x) {
	$T exponent, f = __weft_log_split(x, &exponent);
	$T tail = __weft_log_tail(f, exponent * (__weft_log10_2_low_$T() * ($T)M_LN10)) * ($T)M_LOG10E;
	return __ir_fma(exponent, __weft_log10_2_high_$T(), __ir_fma(f, ($T)M_LOG10E, tail));
}

// Where the exponent is 0, x itself is an exact f. Elsewhere, what 1 + x loses is added through the derivative.
@for T in float double
@vectors
@half
$T log1p($T x) {
	$T u = x + 1, exponent, f = __weft_log_split(u, &exponent);
	$T lost = (x - (u - 1)) / u;
	bool direct = exponent == 0;
	f = direct ? x : f;
	lost = direct | (lost != lost) ? 0 : lost;
	$T tail = __weft_log_tail(f, __ir_fma(exponent, __weft_ln2_low_$T(), lost));
	return x == 0 ? x : __ir_fma(exponent, __weft_ln2_high_$T(), f + tail);
}

// log(1 + t), for a t that tends to 2a and is useless once a^2 may overflow.
@for T in float double
$T __weft_log1p_or_twice($T t, $T a) {
	bool huge = a > 0x1p60$T.f;
	return log1p(huge ? a : t) + (huge ? ($T)M_LN2 : 0);
}

@for T in float double
@vectors
@half
$T asinh($T x) {
	$T a = __ir_fabs(x);
	$T t = __ir_fma(a, a / (1 + __ir_sqrt(__ir_fma(a, a, 1.0$T.f))), a);
	return __weft_times_sign(__weft_log1p_or_twice(t, a), x);
}

@for T in float double
@vectors
@half
$T acosh($T x) {
	$T excess = x < 1 ? NAN : x - 1;
	return __weft_log1p_or_twice(excess + __ir_sqrt(__ir_fma(excess, excess, excess + excess)), x);
}

@for T in float double
@vectors
@half
$T atanh($T x) {
	$T a = __ir_fabs(x);
	return __weft_times_sign(0.5$T.f * log1p((a + a) / (1 - a)), x);
}
