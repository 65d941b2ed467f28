// Math functions that take a number apart or put one together.

// 2^n, for the exponent of a normal number.
@for T in float double
$T __weft_pow2_$T(int n) { return as_$T(($T.unsigned)(uint)(n + $T.bias) << $T.mantissa); }

// The largest of three steps comes last, so an earlier one rounds only if the result is zero anyway.
@for T in float double
@vectors
@half
$T ldexp($T x, int n) {
	int last = __ir_smin(__ir_smax(n, 1 - $T.bias), $T.bias);
	int second = __ir_smin(__ir_smax(n - last, 1 - $T.bias), $T.bias);
	int first = __ir_smin(__ir_smax(n - last - second, 1 - $T.bias), $T.bias);
	return x * __weft_pow2_$T(first) * __weft_pow2_$T(second) * __weft_pow2_$T(last);
}

@for T in realn
$T ldexp($T x, int n) { return ldexp(x, ($T.int)(n)); }

@for T in float double; SPACE in writable
@vectors
@half
$T frexp($T x, $SPACE int* exponent) {
	$T magnitude = __ir_fabs(x);
	bool denormal = magnitude < $T.min, ordinary = (magnitude > 0) & (magnitude <= $T.max);
	$T.unsigned bits = as_$T.unsigned(x * (denormal ? 0x1p$T.mantissa$T.f : 1));
	$T.unsigned field = as_$T.unsigned(($T)INFINITY);
	int n = (int)((bits & field) >> $T.mantissa) - (denormal ? $T.bias - 1 + $T.mantissa : $T.bias - 1);
	*exponent = ordinary ? n : 0;
	return ordinary ? as_$T((bits & ~field) | as_$T.unsigned(0.5$T.f)) : x;
}

@for T in float double
@vectors
@half
int ilogb($T x) {
	int exponent;
	frexp(x, &exponent);
	int finite = x == 0 ? FP_ILOGB0 : exponent - 1;
	int other = x != x ? FP_ILOGBNAN : INT_MAX;
	return __ir_fabs(x) <= $T.max ? finite : other;
}

@for T in float double
@vectors
@half
$T logb($T x) {
	int exponent;
	frexp(x, &exponent);
	$T finite = x == 0 ? -INFINITY : ($T)(exponent - 1);
	return __ir_fabs(x) <= $T.max ? finite : x * x;
}

@for T in float double; SPACE in writable
@vectors
@half
$T modf($T x, $SPACE $T* whole) {
	$T truncated = __ir_roundtozero(x);
	*whole = truncated;
	return copysign(x == truncated ? 0 : x - truncated, x);
}

@for T:LIMIT in half:0x1.ffcp-1f float:0x1.fffffep-1f double:0x1.fffffffffffffp-1; SPACE in writable
@vectors
$T fract($T x, $SPACE $T* whole) {
	$T below = floor(x);
	*whole = below;
	$T fraction = x - below, limit = ($T)$LIMIT;
	fraction = limit < fraction ? limit : fraction;
	bool keepsSign = (x == ($T)0) | (fabs(x) > $T.max);
	return keepsSign ? copysign(($T)0, x) : fraction;
}

@for T in real
@vectors
$T nextafter($T x, $T y) {
	bool awayFromZero = (x < y) == (x > ($T)0);
	$T next = as_$T(($T.signed)(as_$T.signed(x) + (awayFromZero ? 1 : -1)));
	next = x == ($T)0 ? copysign(as_$T(($T.signed)1), y) : next;
	next = x == y ? y : next;
	return (x != x) | (y != y) ? ($T)NAN : next;
}
