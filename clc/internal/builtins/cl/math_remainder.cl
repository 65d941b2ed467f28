// Exact remainders. One division and one fma do, while the quotient is an integer that the type holds
// with room to spare; larger quotients are first worked off in steps of that size.

// a modulo b, for a >= 0, b > 0 and such a quotient. The rounded quotient is at most one too large.
@for T in float double
$T __weft_modulo_step($T a, $T b, private $T* quotient) {
	$T q = __ir_roundtozero(a / b);
	$T r = __ir_fma(-q, b, a);
	*quotient = r < 0 ? q - 1 : q;
	r = r < 0 ? r + b : r;
	return a < b ? a : r;
}

@for T:STEP in float:0x1p20f double:0x1p50
@noinline
$T __weft_modulo_far($T a, $T b) {
	if (b == 0 || a > $T.max) return NAN;
	$T divisor = b, quotient;
	while (divisor * $STEP <= a) divisor *= $STEP;
	for (;; divisor *= 1 / $STEP) {
		a = __weft_modulo_step(a, divisor, &quotient);
		if (divisor == b) return a;
	}
}

// a modulo b, for magnitudes. The quotient is right modulo 128.
@for T:STEP in float:0x1p20f double:0x1p50
$T __weft_modulo($T a, $T b, private $T* quotient) {
	if (__builtin_expect(a > b * $STEP, 0)) a = __weft_modulo_far(a, b * 128);
	return __weft_modulo_step(a, b, quotient);
}

@for T in float double
@vectors
@half
$T fmod($T x, $T y) {
	$T quotient;
	return __weft_times_sign(__weft_modulo(__ir_fabs(x), __ir_fabs(y), &quotient), x);
}

@for T in float double; SPACE in writable
@vectors
@half
$T remquo($T x, $T y, $SPACE int* quotient) {
	$T q, b = __ir_fabs(y);
	$T r = __weft_modulo(__ir_fabs(x), b, &q);
	bool odd = q * 0.5$T.f != __ir_floor(q * 0.5$T.f);
	bool roundsUp = (r + r > b) | ((r + r == b) & odd);
	r = roundsUp ? r - b : r;
	q = roundsUp ? q + 1 : q;
	q -= 128 * __ir_floor(q * 0x1p-7$T.f);
	*quotient = (int)(r != r ? 0 : __weft_times_sign(__weft_times_sign(q, x), y));
	return __weft_times_sign(r, x);
}

@for T in float double
@vectors
@half
$T remainder($T x, $T y) {
	int quotient;
	return remquo(x, y, &quotient);
}
