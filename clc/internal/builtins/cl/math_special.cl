// The error function and the gamma function.

// erf(a) = 1 - e^log(erfc(a)), and that logarithm is smooth enough for one polynomial.
@for T:LIMIT in float:4.0f double:6.0
@vectors
@half
$T erf($T x) {
	$T a = __ir_fmin($LIMIT, __ir_fabs(x));
	return copysign(__weft_expm1(a * __weft_erf_poly(a), 0), x);
}

// erfc(a) is e^(-a^2) times a slowly falling factor. What the square loses to rounding corrects the latter.
@for T:LIMIT in float:10.25f double:28.0
@vectors
@half
$T erfc($T x) {
	$T a = __ir_fmin($LIMIT, __ir_fabs(x));
	$T inverse = 1 / (a + 3), square = a * a;
	$T factor = inverse * __weft_erfc_poly((a - 3) * inverse);
	$T tail = exp(-square) * __ir_fma(factor, __ir_fma(-a, a, square), factor);
	tail = a == 0 ? 1 : tail;
	return x < 0 ? 2 - tail : tail;
}

// 1/a! - 1 for a in [0, 2], accurate also near its zeros at 0 and 1.
@for T in float double
$T __weft_inverse_factorial_m1($T a) { return a * (1 - a) * __weft_factorial_poly(a - 1); }

// With a = |x|, Gamma(x) is a! / x, or for negative x, pi / (a! sinpi(x)). From 2 on, a! is Stirling's
// (a/e)^a times a factor. The power comes last, so that nothing but the result can overflow.
@for T in float double
@vectors
@half
$T tgamma($T x) {
	$T a = __ir_fmin(200.0$T.f, __ir_fabs(x));
	bool small = a < 2;
	$T factor = small ? 1 / (1 + __weft_inverse_factorial_m1(a)) : __weft_stirling_poly(1 / a) * __ir_sqrt(a);
	factor = x < 0 ? ($T)M_PI / (factor * sinpi(x)) : factor / copysign(a, x);

	$T low, log2a = __weft_log2_wide(small ? 2 : a, &low);
	$T high = log2a - __weft_log2e_high_$T();
	low += ((log2a - high) - __weft_log2e_high_$T()) - __weft_log2e_low_$T();
	$T gamma = __weft_exp2_product(small ? 0 : copysign(a, x), high, low, factor);

	// At integers, the result is a pole or is known to be an integer.
	return x == __ir_floor(x) ? (x < 0 ? NAN : __ir_roundtoeven(gamma)) : gamma;
}

// log(Gamma(a)) for a finite a > 0.
@for T in float double
$T __weft_log_gamma($T a) {
	if (a >= 3) return __ir_fma(a - 0.5$T.f, log(a) - 1, log(__weft_stirling_poly(1 / a)) - 0.5$T.f);
	$T logFactorial = 0 - log1p(__weft_inverse_factorial_m1(a < 1 ? a : a - 1));
	return a < 1 ? logFactorial - log(a) : logFactorial;
}

@for T in float double
@vectors
@half
$T lgamma($T x) {
	$T a = __ir_fabs(x), result = __weft_log_gamma(a);
	// For tiny x, the reflection's product would underflow, and it would change nothing.
	if (x < -0x1p-60$T.f) result = log(($T)M_PI / __ir_fabs(a * sinpi(a))) - result;
	return a > $T.max || (x < 0 && x == __ir_floor(x)) ? INFINITY : result;
}

@for T in float double; SPACE in writable
@vectors
@half
$T lgamma_r($T x, $SPACE int* sign) {
	$T below = __ir_floor(x);
	int ifNegative = __ir_floor(0.5$T.f * below) == 0.5$T.f * below ? 1 : -1;
	*sign = x <= 0 ? (x == below ? 0 : ifNegative) : 1;
	return lgamma(x);
}
