// Integer functions. Scalars narrower than int are promoted by every operator, hence the casts back.

@for T in signed*
$T.unsigned abs($T x) { return as_$T.unsigned(__ir_abs(x)); }

@for T in unsigned*
$T abs($T x) { return x; }

@for T in integer*
$T.unsigned abs_diff($T x, $T y) { return as_$T.unsigned(max(x, y)) - as_$T.unsigned(min(x, y)); }

@for NAME in min max; T in integer*
$T $NAME($T x, $T y) { return __ir_${T.sign}$NAME(x, y); }

@for NAME in min max; T in integern
$T $NAME($T x, $T.scalar y) { return $NAME(x, ($T)y); }

@for T in integer*
$T clamp($T x, $T low, $T high) { return __ir_${T.sign}min(__ir_${T.sign}max(x, low), high); }

@for T in integern
$T clamp($T x, $T.scalar low, $T.scalar high) { return clamp(x, ($T)low, ($T)high); }

// Saturation limits one operand to the range in which the result cannot overflow.
@for T in signed*
$T add_sat($T x, $T y) {
	$T least = ($T)$T.min - min(x, ($T)0), most = ($T)$T.max - max(x, ($T)0);
	return x + clamp(y, least, most);
}

@for T in signed*
$T sub_sat($T x, $T y) {
	$T least = ($T)$T.min + max(y, ($T)0), most = ($T)$T.max + min(y, ($T)0);
	return clamp(x, least, most) - y;
}

@for T in unsigned*
$T add_sat($T x, $T y) { return x + min(y, ($T)~x); }

@for T in unsigned*
$T sub_sat($T x, $T y) { return max(x, y) - y; }

@for T in integer*
$T hadd($T x, $T y) { return (x & y) + ((x ^ y) >> 1); }

@for T in integer*
$T rhadd($T x, $T y) { return (x | y) - ((x ^ y) >> 1); }

@for NAME in clz ctz popcount; T in integer*
$T $NAME($T x) { return __ir_$NAME(x); }

@for T in integer*
$T rotate($T x, $T count) { return __ir_rotl(x, count); }

@for T in integer*
$T mul_hi($T x, $T y) { return __ir_${T.sign}mulhi(x, y); }

@for T in integer*
$T mad_hi($T x, $T y, $T z) {
	$T.unsigned sum = as_$T.unsigned(mul_hi(x, y)) + as_$T.unsigned(z);
	return as_$T(sum);
}

@for T in char* uchar* short* ushort* int* uint*
$T mad_sat($T x, $T y, $T z) {
	$T.wide exact = convert_$T.wide(x) * convert_$T.wide(y) + convert_$T.wide(z);
	return convert_$T_sat(exact);
}

@for T in ulong*
$T mad_sat($T x, $T y, $T z) { return mul_hi(x, y) == ($T)0 ? add_sat(x * y, z) : ($T)$T.max; }

// The 128-bit result fits if its high half only extends the sign of its low half.
@for T in long*
$T mad_sat($T x, $T y, $T z) {
	$T.unsigned low = as_$T.unsigned(x) * as_$T.unsigned(y) + as_$T.unsigned(z);
	$T carry = low < as_$T.unsigned(z) ? ($T)1 : ($T)0;
	$T high = mul_hi(x, y) + (z >> 63) + carry;
	return high == as_$T(low) >> 63 ? as_$T(low) : (high >> 63) ^ ($T)$T.max;
}

@for T in char* uchar* short* ushort* int* uint*
$T.wide upsample($T high, $T.unsigned low) {
	$T.unsigned.wide joined = convert_$T.unsigned.wide(high) << $T.bits | convert_$T.unsigned.wide(low);
	return as_$T.wide(joined);
}

// A full multiplication is as fast as any, and kernels rely on the low bits of a product that overflows.
@for T in int* uint*
$T mul24($T x, $T y) { return as_$T(as_$T.unsigned(x) * as_$T.unsigned(y)); }

@for T in int* uint*
$T mad24($T x, $T y, $T z) { return mul24(x, y) + z; }
