// Powers and roots. x^y is 2^(y * log2 x), where the product's error counts as many times as the product is
// large; so the logarithm is carried as the sum of a high and a low part.

// log2(x) = exponent + s * (linear + cubic * s^2 + ...), with s = f / (f + 2). Each fma that ends in a
// difference recovers what the operation before it rounded away.
@for T in float double
$T __weft_log2_wide($T x, private $T* low) {
	$T exponent, f = __weft_log_split(x, &exponent);
	$T inverse = 1 / (f + 2), s = f * inverse;
	$T sLow = __ir_fma(-s, f, __ir_fma(s, -2.0$T.f, f)) * inverse;
	$T z = s * s, zLow = __ir_fma(s, s, -z);

	$T linear = 2 * __weft_log2e_high_$T(), cubic = __weft_cubic_high_$T();
	$T factor = __ir_fma(z, cubic, linear);
	$T factorLow = __ir_fma(zLow, cubic, __ir_fma(z, cubic, linear - factor));
	factorLow += __ir_fma(z, __weft_log2_low_poly(z), 2 * __weft_log2e_low_$T());

	$T high = __ir_fma(s, factor, exponent);
	$T slope = __ir_fma(z, linear, linear);
	*low = __ir_fma(s, factorLow, __ir_fma(sLow, slope, __ir_fma(s, factor, exponent - high)));
	return high;
}

// factor * 2^(y * (high + low)), for finite arguments.
@for T in float double
$T __weft_exp2_product($T y, $T high, $T low, $T factor) {
	$T limit = 2 * $T.bias, rounder = 0x1.8p$T.mantissa$T.f + limit;
	$T sum = __ir_fmin(limit, __ir_fmax(-limit, y * (high + low))) + rounder;
	$T r = __ir_fma(y, low, __ir_fma(y, high, rounder - sum));
	r = __ir_fmin(1.0$T.f, __ir_fmax(-1.0$T.f, r));
	return __weft_scale(__weft_exp2_poly(r) * factor, sum);
}

// Gives a^y for a >= 0 and any y, from the result that holds where a is not 0 and both are finite.
// 0^0, infinity^0 and 1^infinity come out as NaN.
@for T in float double
$T __weft_power_limits($T a, $T y, $T ordinary) {
	$T limit = __ir_fmax(0.0$T.f, (a - 1) * (y * INFINITY));
	return (a > 0) & (a <= $T.max) & (__ir_fabs(y) <= $T.max) ? ordinary : limit;
}

// a^(y * (1 + drift)), with those limits. The drift is what rounding took from y.
@for T in float double
$T __weft_power($T a, $T y, $T drift) {
	$T low, high = __weft_log2_wide(a, &low);
	return __weft_power_limits(a, y, __weft_exp2_product(y, high, __ir_fma(high, drift, low), 1.0$T.f));
}

@for T in float double
bool __weft_is_special_power($T x, $T y) { return !(__weft_is_positive_normal(x) & (__ir_fabs(y) <= $T.max)); }

// Squares are common enough for a branch, which vanishes where y is a constant.
@for T in float double
@vectors
@half
$T pow($T x, $T y) {
	if (y == 2) return x * x;
	$T a = __ir_fabs(x), low, high = __weft_log2_wide(a, &low);
	$T result = __weft_exp2_product(y, high, low, 1.0$T.f);
	if (__builtin_expect(__weft_is_special_power(x, y), 0)) {
		bool whole = __ir_floor(y) == y, odd = whole & (__ir_floor(0.5$T.f * y) != 0.5$T.f * y);
		result = __weft_power_limits(a, y, result);
		result = (y == 0) | (x == 1) | ((x == -1) & whole) ? 1 : result;
		result = odd ? __weft_times_sign(result, x) : result;
		result = (x < 0) & (a <= $T.max) & !whole ? NAN : result;
	}
	return result;
}

@for T in float double
@vectors
@half
$T powr($T x, $T y) {
	$T low, high = __weft_log2_wide(x, &low);
	$T result = __weft_exp2_product(y, high, low, 1.0$T.f);
	if (__builtin_expect(__weft_is_special_power(x, y), 0)) result = x < 0 ? NAN : __weft_power_limits(x, y, result);
	return result;
}

@for T in float double
@vectors
@half
$T pown($T x, int n) {
	if (n == 2) return x * x;
	$T a = __ir_fabs(x), y = n;
	$T drift = ((($T)(n & ~255) - y) + (n & 255)) / y;
	$T result = __weft_power(a, y, drift);
	result = (n & 1) != 0 ? __weft_times_sign(result, x) : result;
	return n == 0 ? 1 : result;
}

@for T in float double
@vectors
@half
$T rootn($T x, int n) {
	$T a = __ir_fabs(x), y = 1 / ($T)n;
	$T result = __weft_power(a, y, __ir_fma(-y, ($T)n, 1.0$T.f));
	$T ifEven = (x < 0) | (n == 0) ? NAN : result;
	return (n & 1) != 0 ? __weft_times_sign(result, x) : ifEven;
}

// |x| = 8^k * w. Newton's steps work on w^(-1/3), and so need no division.
@for T in float double
@vectors
@half
$T cbrt($T x) {
	$T third = 1 / 3.0$T.f, rounder = 0x1.8p$T.mantissa$T.f + $T.bias;
	$T exponent, m = __weft_log_split(__ir_fabs(x), &exponent) + 1;
	$T sum = __ir_fma(exponent, third, rounder);
	$T spare = __ir_fma(sum - rounder, -3.0$T.f, exponent);
	$T w = m * as_$T(as_$T.unsigned(spare + rounder) << $T.mantissa);
	$T inverse = __weft_inverse_cbrt_poly(m) * __weft_native_exp2_poly((float)spare * (-1 / 3.0f));
#if $T.bits == 64
	inverse = __ir_fma(inverse * third, __ir_fma(-w * inverse, inverse * inverse, 1.0), inverse);
#endif
	$T square = inverse * inverse, root = w * square;
	root = __ir_fma(__ir_fma(-root, root * root, w), square * third, root);
	root *= as_$T(as_$T.unsigned(sum) << $T.mantissa);
	return __ir_fabs(exponent) <= $T.max ? __weft_times_sign(root, x) : x;
}

@for T:SMALL:SCALE in float:0x1p-100f:0x1p100f double:0x1p-900:0x1p600
@vectors
@half
$T hypot($T x, $T y) {
	$T squares = __ir_fma(x, x, y * y), unscale = 1;
	if (__builtin_expect(!((squares >= $SMALL) & (squares <= $T.max)), 0)) {
		bool infinite = (__ir_fabs(x) > $T.max) | (__ir_fabs(y) > $T.max);
		$T scale = squares < 1 ? $SCALE : 1 / $SCALE;
		unscale = squares < 1 ? 1 / $SCALE : $SCALE;
		x *= scale;
		y *= scale;
		squares = infinite ? INFINITY : __ir_fma(x, x, y * y);
	}
	return __ir_sqrt(squares) * unscale;
}
