// Explicit conversions, from type S to type D, of width N, with rounding R.

// Integer to integer.
@for D in integer; N in '' widths; R in roundings; S in integer
$D$N convert_$D$N$R($S$N x) { return __builtin_convertvector(x, $D$N); }

@for D in integer; N in '' widths; R in roundings; S in integer
$D$N convert_$D$N_sat$R($S$N x) {
#if $D.min > $S.min
	x = __ir_smax(x, ($S$N)$D.min);
#endif
#if $D.max < $S.max
	x = __ir_${S.sign}min(x, ($S$N)$D.max);
#endif
	return __builtin_convertvector(x, $D$N);
}

// Floating point to integer. Each mode has the operation that it applies before the fraction is dropped.
@list integral_roundings
'':''  _rte:__ir_roundtoeven  _rtz:''  _rtp:__ir_ceil  _rtn:__ir_floor

@for D in integer; N in '' widths; R:ROUND in integral_roundings; S in float double
$D$N convert_$D$N$R($S$N x) { return __builtin_convertvector($ROUND(x), $D$N); }

@for D in integer; N in '' widths; R:ROUND in integral_roundings; S in float double
$D$N convert_$D$N_sat$R($S$N x) {
#if $D.min < 0
	x = x == x ? x : ($S$N)0;
#endif
	x = __ir_fmax($ROUND(x), ($S$N)$D.min);
#if $D.bits <= $S.mantissa
	return __builtin_convertvector(__ir_fmin(x, ($S$N)$D.max), $D$N);
#else
	// The limit rounds up, to the first value that is too large.
	$D.signed$N too_large = __builtin_convertvector(x >= ($S$N)$D.max, $D.signed$N);
	$D$N whole = __builtin_convertvector(x, $D$N);
	return too_large ? ($D$N)$D.max : whole;
#endif
}

@for D in integer; N in '' widths; SAT in '' _sat; R in roundings
$D$N convert_$D$N$SAT$R(half$N x) { return convert_$D$N$SAT$R(convert_float$N(x)); }

// To floating point, to nearest.
@for D in real; N in '' widths; R in '' _rte; S in number
$D$N convert_$D$N$R($S$N x) { return __builtin_convertvector(x, $D$N); }

// To floating point, in a direction: round to nearest, convert back to see which way that went, and mend it.
@for D in real; N in '' widths; R in _rtz _rtp _rtn; S in real
$D$N convert_$D$N$R($S$N x) {
	$D$N nearest = __builtin_convertvector(x, $D$N);
#if $S.bits <= $D.bits
	return nearest;
#else
	$S$N back = __builtin_convertvector(nearest, $S$N);
	return __weft_mend$R(nearest, convert_$D.signed$N(back > x), convert_$D.signed$N(back < x));
#endif
}

@for D in float double; N in '' widths; R in _rtz _rtp _rtn; S in integer
$D$N convert_$D$N$R($S$N x) {
	$D$N nearest = __builtin_convertvector(x, $D$N);
#if $S.bits <= $D.mantissa
	return nearest;
#else
	$S$N back = convert_$S$N_sat(nearest);
	$D.signed$N too_high = convert_$D.signed$N(back > x) | (nearest >= ($D$N)$S.max);
	return __weft_mend$R(nearest, too_high, convert_$D.signed$N(back < x));
#endif
}

// Two roundings in one direction give the same as one.
@for N in '' widths; R in _rtz _rtp _rtn; S in integer
half$N convert_half$N$R($S$N x) { return convert_half$N$R(convert_float$N$R(x)); }

// Neighbouring magnitudes have neighbouring bit patterns, from zero to infinity.
@for R in _rtz _rtp _rtn; T in real*
$T __weft_mend$R($T nearest, $T.signed too_high, $T.signed too_low) {
	$T.unsigned bits = as_$T.unsigned(nearest), one = 1;
	$T.unsigned larger = bits + one, smaller = bits - one;
	$T.truth negative = signbit(nearest);
	$T.unsigned mended_rtp = too_low ? (negative ? smaller : larger) : bits;
	$T.unsigned mended_rtn = too_high ? (negative ? larger : smaller) : bits;
	$T.unsigned mended_rtz = negative ? mended_rtp : mended_rtn;
	return as_$T(mended$R);
}
