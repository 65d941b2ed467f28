// Math functions of a few exact operations. Vectors keep their shape here, since nothing branches.

@for NAME:OP in sqrt:sqrt floor:floor ceil:ceil trunc:roundtozero rint:roundtoeven; T in float* double*
@half
$T $NAME($T x) { return __ir_$OP(x); }

@for T in float* double*
$T fabs($T x) { return __ir_fabs(x); }

@for T in half*
$T fabs($T x) { return as_$T(($T.unsigned)(as_$T.unsigned(x) & (ushort)0x7fff)); }

@for T in real*
$T copysign($T x, $T y) {
	$T.unsigned.scalar magnitude = $T.signed.max, sign = ~magnitude;
	return as_$T(($T.unsigned)((as_$T.unsigned(x) & magnitude) | (as_$T.unsigned(y) & sign)));
}

// x, negated if the sign bit of y is set.
@for T in float double
$T __weft_times_sign($T x, $T y) {
	return as_$T(as_$T.unsigned(x) ^ (as_$T.unsigned(y) & ~($T.unsigned)$T.signed.max));
}

@for T in float* double*
$T fma($T a, $T b, $T c) { return __ir_fma(a, b, c); }

// Through float, the sum would be rounded twice.
@for T in half*
$T fma($T a, $T b, $T c) {
	$T.double sum = __ir_fma(__builtin_convertvector(a, $T.double), __builtin_convertvector(b, $T.double),
		__builtin_convertvector(c, $T.double));
	return __builtin_convertvector(sum, $T);
}

@for T in float* double*
@half
$T mad($T a, $T b, $T c) { return __ir_fma(a, b, c); }

@for T in float* double*
@half
$T rsqrt($T x) { return 1.0$T.f / __ir_sqrt(x); }

// Adding a half itself would carry the number just below a half up to 1.
@for S:UNDER in float:0x1.fffffep-2f double:0x1.fffffffffffffp-2; T in $S*
@half
$T round($T x) { return __ir_roundtozero(x + copysign(($T)($UNDER), x)); }

// The instruction gives y if either is NaN, so a constant y needs nothing more.
@for NAME in fmin fmax; T in float* double*
@half
$T $NAME($T x, $T y) {
	$T extreme = __ir_$NAME(x, y);
	return y != y ? x : extreme;
}

@for NAME in fmin fmax; T in realn
$T $NAME($T x, $T.scalar y) { return $NAME(x, ($T)(y)); }

@for NAME:OP:TIE in minmag:<:fmin maxmag:>:fmax; T in float* double*
@half
$T $NAME($T x, $T y) {
	$T tie = $TIE(x, y);
	$T otherwise = __ir_fabs(y) $OP __ir_fabs(x) ? y : tie;
	return __ir_fabs(x) $OP __ir_fabs(y) ? x : otherwise;
}

@for T in float* double*
@half
$T fdim($T x, $T y) { return x <= y ? ($T)(0) : x - y; }

@for S:QUIET in half:0x7e00 float:0x7fc00000 double:0x7ff8000000000000; T in $S*
$T nan($T.unsigned code) { return as_$T(($T.unsigned)(code | ($T.unsigned.scalar)$QUIET)); }
