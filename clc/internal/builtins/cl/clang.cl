// Those of clang's __builtin_ functions that OpenCL C can express, and that need not fold. The checker knows the rest.

@list libm_types
'':double l:double f:float f16:half

@list libm_unary
sqrt cbrt floor ceil trunc round rint exp exp2 exp10 expm1 log log2 log10 log1p logb
sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma

@for F in libm_unary; S:T in libm_types
$T __builtin_$F$S($T x) { return $F(x); }

@for F in nearbyint roundeven; S:T in libm_types
$T __builtin_$F$S($T x) { return rint(x); }

@for F:ROUND in lround:round llround:round lrint:rint llrint:rint; S:T in libm_types
long __builtin_$F$S($T x) { return $ROUND(x); }

@for S:T in libm_types
int __builtin_ilogb$S($T x) { return ilogb(x); }

@for F in pow fmod remainder atan2 hypot fdim nextafter; S:T in libm_types
$T __builtin_$F$S($T x, $T y) { return $F(x, y); }

@for F:AS in ldexp:ldexp scalbn:ldexp powi:pown; S:T in libm_types
$T __builtin_$F$S($T x, int n) { return $AS(x, n); }

@for S:T in libm_types
$T __builtin_fma$S($T x, $T y, $T z) { return fma(x, y, z); }

@for S:T in libm_types; SPACE in writable
$T __builtin_frexp$S($T x, $SPACE int* exponent) { return frexp(x, exponent); }

@for S:T in libm_types; SPACE in writable
$T __builtin_modf$S($T x, $SPACE $T* whole) { return modf(x, whole); }

@for S:T in libm_types; SPACE in writable
$T __builtin_remquo$S($T x, $T y, $SPACE int* quotient) { return remquo(x, y, quotient); }

@for FORM in '' _inline; TO in writable; FROM in readable
$TO void* __builtin_memcpy$FORM($TO void* to, const $FROM void* from, size_t size) {
	for (size_t i = 0; i < size; i++)
		(($TO uchar*)to)[i] = ((const $FROM uchar*)from)[i];
	return to;
}

@for TO in writable; FROM in readable
$TO void* __builtin_memmove($TO void* to, const $FROM void* from, size_t size) {
	bool backward = (size_t)to - (size_t)from < size;
	for (size_t n = 0; n < size; n++) {
		size_t i = backward ? size - 1 - n : n;
		(($TO uchar*)to)[i] = ((const $FROM uchar*)from)[i];
	}
	return to;
}

@for FORM in '' _inline; TO in writable
$TO void* __builtin_memset$FORM($TO void* to, int byte, size_t size) {
	for (size_t i = 0; i < size; i++)
		(($TO uchar*)to)[i] = byte;
	return to;
}

@for A in readable; B in readable
int __builtin_memcmp(const $A void* a, const $B void* b, size_t size) {
	for (size_t i = 0; i < size; i++) {
		int difference = ((const $A uchar*)a)[i] - ((const $B uchar*)b)[i];
		if (difference != 0)
			return difference;
	}
	return 0;
}

@for SPACE in readable
size_t __builtin_strlen(const $SPACE char* text) {
	size_t length = 0;
	while (text[length] != 0)
		length++;
	return length;
}

@plain
ulong __builtin_readcyclecounter(void) { return __ir_clock(); }
