// Those of clang's __builtin_ functions that OpenCL C can express. The checker knows the rest.

@for BITS:T in 16:ushort 32:uint 64:ulong
$T __builtin_bswap$BITS($T x) {
#if $BITS == 16
	return x << 8 | x >> 8;
#elif $BITS == 32
	return rotate(x & 0x00ff00ffu, 24u) | rotate(x & 0xff00ff00u, 8u);
#else
	return (ulong)__builtin_bswap32(x) << 32 | __builtin_bswap32(x >> 32);
#endif
}

@for SIDE:SIGN in left:+ right:-; BITS:T in 8:uchar 16:ushort 32:uint 64:ulong
$T __builtin_rotate$SIDE$BITS($T x, $T n) { return rotate(x, ($T)(${SIGN}n)); }

@for L:T in '':int l:long ll:long
$T __builtin_${L}abs($T x) { return abs(x); }

@for L:T in '':int l:long ll:long
int __builtin_ffs$L($T x) { return x == 0 ? 0 : ctz(x) + 1; }

@for F in fabs sqrt cbrt floor ceil trunc round rint exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh erf; S:T in '':double f:float
$T __builtin_$F$S($T x) { return $F(x); }

@for F in fmin fmax copysign pow fmod atan2 hypot; S:T in '':double f:float
$T __builtin_$F$S($T x, $T y) { return $F(x, y); }

@for S:T in '':double f:float
$T __builtin_fma$S($T x, $T y, $T z) { return fma(x, y, z); }

@for F in isnan isinf isfinite isnormal signbit; T in real
int __builtin_$F($T x) { return $F(x); }

@for TO in writable; FROM in readable
$TO void* __builtin_memcpy($TO void* to, const $FROM void* from, size_t size) {
	for (size_t i = 0; i < size; i++)
		(($TO uchar*)to)[i] = ((const $FROM uchar*)from)[i];
	return to;
}

@for TO in writable
$TO void* __builtin_memset($TO void* to, int byte, size_t size) {
	for (size_t i = 0; i < size; i++)
		(($TO uchar*)to)[i] = byte;
	return to;
}
