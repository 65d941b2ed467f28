// Trigonometric functions. An angle is split into k right angles and a rest r of at most half of one.
//
// The main path runs first and whatever the argument, and the slow one only replaces its result. The sine and
// the cosine of one angle thus differ in their last few operations alone, and the optimizer shares the others.

// sin(k * pi/2 + r). Only the two low bits of k count.
@for T in float double
$T __weft_sine($T r, $T.unsigned k) {
	$T z = r * r;
	$T sine = r * __weft_sin_poly(z), cosine = __weft_cos_poly(z);
	$T.unsigned sign = k >> 1 << ($T.bits - 1);
	return as_$T(as_$T.unsigned(($T.signed)(k << ($T.bits - 1)) < 0 ? cosine : sine) ^ sign);
}

// Returns r for an angle within the limit below. Adding 1.5 * 2^mantissa leaves k in the low bits.
@for T in float double
$T __weft_split_angle($T x, private $T.unsigned* k) {
	$T rounder = 0x1.8p$T.mantissa$T.f, sum = __ir_fma(x, ($T)M_2_PI, rounder);
	*k = as_$T.unsigned(sum);
	return __weft_reduce_half_pi(x, sum - rounder);
}

// Moves the nearest integer out of a count of right angles into whole, modulo 4, and returns the fraction.
@plain
double __weft_carry_quadrants(double count, private double* whole) {
	double n = __ir_roundtoeven(count);
	*whole += __ir_fma(__ir_roundtoeven(n * 0.25), -4.0, n);
	return count - n;
}

// Returns r for any angle, multiplying by 2/pi one digit at a time. A product has 48 bits, so the running
// fraction is exact for as long as later digits can still cancel it.
@plain
float __weft_split_far_angle(float x, private uint* k) {
	double scaled = x, whole = 0, fraction = 0;
#pragma unroll 1
	for (int i = 0; i < 8; i++) {
		scaled *= 0x1p-24;
		fraction = __weft_carry_quadrants(__ir_fma(scaled, __weft_two_over_pi[i], fraction), &whole);
	}
	*k = (int)whole;
	return (float)(fraction * M_PI_2);
}

// The same for a double, which enters as two halves, the lower one a digit behind. Digits that only give
// whole turns are skipped, and what the last sums round away is kept.
@plain
double __weft_split_far_angle(double x, private ulong* k) {
	int first = __ir_smax((int)(as_ulong(__ir_fabs(x)) >> 52) - (1023 + 52 + 2), 0) / 24;
	double scaled = x * __weft_pow2_double(-24 * first);
	double upper = as_double(as_ulong(scaled) >> 27 << 27), lower = scaled - upper;
	double whole = 0, fraction = 0, lost = 0, behind = 0;
#pragma unroll 1
	for (int i = 0; i < 9; i++) {
		double digit = __weft_two_over_pi[first + i];
		upper *= 0x1p-24;
		lower *= 0x1p-24;
		double sum = __ir_fma(upper, digit, fraction);
		lost += __ir_fma(upper, digit, fraction - sum);
		fraction = __weft_carry_quadrants(sum, &whole);
		sum = fraction + behind;
		lost += (fraction - sum) + behind;
		fraction = __weft_carry_quadrants(sum, &whole);
		behind = lower * digit;
	}
	*k = (int)whole;
	return __ir_fma(fraction, M_PI_2, __ir_fma(fraction, 0.5 * __weft_pi_low_double(), lost * M_PI_2));
}

// sin(x + phase * pi/2). The sine and the cosine share it, so that a program compiles it once.
@for T in float double
@noinline
$T __weft_far_sine($T x, int phase) {
	$T.unsigned k;
	$T r = __weft_split_far_angle(x, &k);
	return __weft_sine(r, k + phase);
}

@for NAME:PHASE in sin:0 cos:1; T:LIMIT in float:0x1p18f double:0x1p40
@vectors
@half
$T $NAME($T x) {
	$T.unsigned k;
	$T r = __weft_split_angle(x, &k);
	$T result = __weft_sine(r, k + $PHASE);
	if (__builtin_expect(__ir_fabs(x) > $LIMIT, 0)) result = __weft_far_sine(x, $PHASE);
	return result;
}

@for T in float double; SPACE in writable
@vectors
@half
$T sincos($T x, $SPACE $T* cosine) {
	$T sine = sin(x);
	*cosine = cos(x);
	return sine;
}

@for T in float double
@vectors
@half
$T tan($T x) { return sin(x) / cos(x); }

// sin(pi * x + phase * pi/2). Half turns reduce exactly, at any size.
@for T in float double
$T __weft_sine_of_half_turns($T x, int phase) {
	x = __ir_fma(__ir_roundtoeven(0.5$T.f * x), -2.0$T.f, x);
	$T rounder = 0x1.8p$T.mantissa$T.f, sum = __ir_fma(x, 2.0$T.f, rounder);
	$T rest = __ir_fma(sum - rounder, -0.5$T.f, x);
	$T r = __ir_fma(rest, __weft_pi_high_$T(), rest * __weft_pi_low_$T());
	return __weft_sine(r, as_$T.unsigned(sum) + phase);
}

@for T in float double
@vectors
@half
$T sinpi($T x) {
	$T sine = __weft_sine_of_half_turns(x, 0);
	return sine == 0 ? 0 * x : sine;
}

// Adding zero makes every zero positive.
@for T in float double
@vectors
@half
$T cospi($T x) { return __weft_sine_of_half_turns(x, 1) + 0; }

@for T in float double
@vectors
@half
$T tanpi($T x) { return sinpi(x) / cospi(x); }
