// Exponential and hyperbolic functions.
//
// The argument is split into k * ln 2 + r, a polynomial gives e^r, and k goes to the exponent. k is found by
// adding 1.5 * 2^mantissa, which rounds it to an integer and leaves that in the low bits of the sum; adding
// the bias at the same time makes those bits an exponent field. A NaN passes through clamps whose limit is
// the first operand.

// p * 2^k, given a sum whose low bits hold k + 2 * bias. Each of two factors takes half of k, so the result
// overflows and underflows as it should without a branch. At the lowest k both are zero.
@for T in float double
$T __weft_scale($T p, $T sum) {
	$T.unsigned both = as_$T.unsigned(sum), first = both >> 1;
	return p * as_$T(first << $T.mantissa) * as_$T((both - first) << $T.mantissa);
}

// e^x * 2^shift, where shift is 0, or -1 for x >= 0.
@for T:LIMIT in float:176.0f double:1418.0
$T __weft_exp($T x, $T shift) {
	$T rounder = 0x1.8p$T.mantissa$T.f + 2 * $T.bias + shift;
	x = __ir_fmin($LIMIT, __ir_fmax(-$LIMIT, x));
	$T sum = __ir_fma(x, ($T)M_LOG2E, rounder);
	return __weft_scale(__weft_exp_poly(__weft_reduce_ln2(x, sum - rounder)), sum);
}

@for T in float double
@vectors
@half
$T exp($T x) { return __weft_exp(x, 0.0$T.f); }

@for T in float double
@vectors
@half
$T exp2($T x) {
	$T limit = 2 * $T.bias, rounder = 0x1.8p$T.mantissa$T.f + limit;
	x = __ir_fmin(limit, __ir_fmax(-limit, x));
	$T sum = x + rounder;
	return __weft_scale(__weft_exp2_poly(x - (sum - rounder)), sum);
}

@for T:LIMIT in float:76.5f double:616.0
@vectors
@half
$T exp10($T x) {
	$T rounder = 0x1.8p$T.mantissa$T.f + 2 * $T.bias;
	x = __ir_fmin($LIMIT, __ir_fmax(-$LIMIT, x));
	$T sum = __ir_fma(x, ($T)(M_LN10 / M_LN2), rounder);
	return __weft_scale(__weft_exp10_poly(__weft_reduce_log10_2(x, sum - rounder)), sum);
}

// (e^x - 1) * 2^shift, for an x at which e^x * 2^shift is a normal number.
@for T in float double
$T __weft_expm1($T x, int shift) {
	$T rounder = 0x1.8p$T.mantissa$T.f + $T.bias + shift;
	$T sum = __ir_fma(x, ($T)M_LOG2E, rounder);
	$T r = __weft_reduce_ln2(x, sum - rounder);
	$T scale = as_$T(as_$T.unsigned(sum) << $T.mantissa);
	return __ir_fma(scale, __ir_fma(r * r, __weft_expm1_poly(r), r), scale - __weft_pow2_$T(shift));
}

// Half the result is computed, since 2^k overflows a little before e^x does.
@for T:LIMIT in float:89.0f double:710.0
@vectors
@half
$T expm1($T x) {
	$T halved = __weft_expm1(__ir_fmin($LIMIT, __ir_fmax(-40.0$T.f, x)), -1);
	return __ir_fabs(x) < 0x1p-60$T.f ? x : halved + halved;
}

@for T in float double
@vectors
@half
$T cosh($T x) {
	$T rising = __weft_exp(__ir_fabs(x), -1.0$T.f);
	return rising + 0.25$T.f / rising;
}

@for T in float double
@vectors
@half
$T sinh($T x) {
	$T a = __ir_fabs(x), z = a * a;
	$T small = __ir_fma(a * z, __weft_sinh_poly(z), a);
	$T rising = __weft_exp(a, -1.0$T.f);
	$T large = rising - 0.25$T.f / rising;
	return __weft_times_sign(a < 2 ? small : large, x);
}

@for T in float double
@vectors
@half
$T tanh($T x) {
	$T t = __weft_expm1(2 * __ir_fmin(20.0$T.f, __ir_fabs(x)), 0);
	return __weft_times_sign(t / (t + 2), x);
}
