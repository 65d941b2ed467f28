#include "check.h"

// Checks a built-in as a constant expression, and on a value that is known only at run time.
#define FOLDS(want, f, x, ...) do { \
	_Static_assert(__builtin_##f(x, ##__VA_ARGS__) == (want), #f); \
	CHECK(__builtin_##f(RUN(x), ##__VA_ARGS__) == (want)); \
} while (0)

typedef struct { short low, high; } pair;

void bits(global int *checks) {
	FOLDS(0x3412, bswap16, 0x1234);
	FOLDS(0x78563412, bswap32, 0x12345678);
	FOLDS(0xefcdab8967452301, bswap64, 0x0123456789abcdef);
	FOLDS(0x83, bitreverse8, 0xc1);
	FOLDS(0x1e6a2c48, bitreverse32, 0x12345678);
	FOLDS(0x0b, rotateleft8, 0x85, 9);
	FOLDS(0x81234567, rotateright32, 0x12345678, 4);
	FOLDS(15, clzs, 1);
	FOLDS(7, clzg, (uchar)1);
	FOLDS(-5, ctzg, 0u, -5);
	FOLDS(64, popcountg, ~0ul);
	FOLDS(0, ffs, 0);
	FOLDS(41, ffsl, 1L << 40);
	FOLDS(1, parity, 7);
	FOLDS(31, clrsb, -1);
	FOLDS(5, abs, -5);
	FOLDS(1L << 40, labs, -(1L << 40));
	FOLDS(24, align_up, 17, 8);
	FOLDS(-24, align_down, -17, 8);
	FOLDS(0, is_aligned, 12, 8);
	FOLDS(3, expect_with_probability, 3, 1, 0.9);
	FOLDS(3, unpredictable, 3);
}

constant float folded[] = {__builtin_fabsf(-2), __builtin_copysignf(3, -0.0f), __builtin_fminf(NAN, 4), __builtin_fmax(5, 1)};

void floats(global int *checks) {
	CHECK(folded[0] == 2 && folded[1] == -3 && folded[2] == 4 && folded[3] == 5);
	CHECK(__builtin_fabsf(RUN(-2)) == 2 && __builtin_fmaxf(RUN(1), NAN) == 1 && __builtin_copysign(RUN(3), -1) == -3);
	FOLDS(1, isnan, NAN);
	FOLDS(0, isnan, INFINITY);
	FOLDS(-1, isinf_sign, -__builtin_inf());
	FOLDS(0, isnormal, __FLT_DENORM_MIN__);
	FOLDS(1, isfinite, __DBL_MAX__);
	FOLDS(1, issignaling, __builtin_nansf(""));
	FOLDS(1, isunordered, 1.0f, NAN);
	FOLDS(0, isunordered, 1.0f, 1.0);
	FOLDS(0, islessgreater, NAN, 1.0f);
	FOLDS(1, isgreaterequal, 2.0f, 2.0f);
	FOLDS(1, isfpclass, -0.0f, __FPCLASS_NEGZERO | __FPCLASS_POSINF);
	CHECK(__builtin_signbit(RUN(-0.0)) && !__builtin_signbitf(RUN(1.0f)));
	CHECK(__builtin_fpclassify(1, 2, 3, 4, 5, RUN(1e-40f)) == 4 && __builtin_fpclassify(1, 2, 3, 4, 5, 0.0) == 5);
	CHECK(as_uint(__builtin_nanf("0x12")) == 0x7fc00012 && as_ulong(__builtin_nan("")) == 0x7ff8UL << 48);
	int exponent;
	float whole;
	CHECK(__builtin_frexpf(RUN(24), &exponent) == 0.75f && exponent == 5 && __builtin_modff(2.5f, &whole) == 0.5f && whole == 2);
	CHECK(__builtin_ldexp(3, RUN(4)) == 48 && __builtin_powif(RUN(2), -2) == 0.25f && __builtin_sqrtf16(RUN(9)) == 3);
	CHECK(__builtin_lroundf(RUN(2.5f)) == 3 && __builtin_lrint(RUN(2.5)) == 2 && __builtin_nearbyintf(RUN(3.5f)) == 4);
}

void vectors(global int *checks) {
	int4 v = RUN((int4)(3, -7, 5, 2));
	float3 f = RUN((float3)(1.5f, -2.5f, NAN));
	SAME(__builtin_elementwise_abs(v), (int4)(3, 7, 5, 2));
	SAME(__builtin_elementwise_max(v, (int4)3), (int4)(3, 3, 5, 3));
	SAME(__builtin_elementwise_min(f, (float3)0), (float3)(0, -2.5f, 0));
	SAME(__builtin_elementwise_roundeven(f).xy, (float2)(2, -2));
	SAME(__builtin_elementwise_add_sat((uchar2)(200, 1), RUN((uchar2)100)), (uchar2)(255, 101));
	CHECK(__builtin_elementwise_fma(f.x, 2.0f, 1.0f) == 4 && __builtin_elementwise_bitreverse(RUN(1u)) == 1u << 31);
	CHECK(__builtin_reduce_add(v) == 3 && __builtin_reduce_mul(v) == -210 && __builtin_reduce_xor(v.xzw) == 4);
	CHECK(__builtin_reduce_min(v) == -7 && __builtin_reduce_min(as_uint4(v)) == 2 && __builtin_reduce_max(f) == 1.5f);
	CHECK(__builtin_reduce_add(RUN((uchar16)17)) == 16 && __builtin_reduce_and(v.xz) == 1 && __builtin_reduce_or(v.xz) == 7);
	SAME(__builtin_shufflevector(v, RUN((int4)(3, 6, 0, 1))), (int4)(2, 5, 3, -7));
	CHECK(__builtin_vectorelements(float3) == 3 && __builtin_vectorelements(v) == 4);
}

void memory(global int *checks) {
	char text[8] __attribute__((aligned(8))) = "abcde", *p = text;
	__builtin_memmove(text + 1, text, RUN(4));
	CHECK(text[1] == 'a' && text[4] == 'd');
	__builtin_memmove(text, text + 2, RUN(4));
	CHECK(text[0] == 'b' && text[2] == 'd' && text[3] == 0);
	_Static_assert(__builtin_strlen("four") == 4, "");
	CHECK(__builtin_align_up(text + 1, 4) == text + 4 && __builtin_align_down(text + 7, 2) == text + 6 && __builtin_is_aligned(p, 8));
	__builtin_nontemporal_store('z', p++);
	__builtin_prefetch(p++, 0, 3);
	CHECK(__builtin_nontemporal_load(__builtin_addressof(text[0])) == 'z' && p == text + 2);
	pair halves = __builtin_bit_cast(pair, RUN(0x00020001));
	CHECK(halves.low == 1 && halves.high == 2 && __builtin_bit_cast(uint, halves) == 0x00020001);
	_Static_assert(__builtin_bit_cast(uint, 1.0f) == 0x3f800000, "");
}

void carries(global int *checks) {
	uint u, carry;
	long l;
	char c;
	CHECK(__builtin_uadd_overflow(-1, 2, &u) && u == 1 && !__builtin_usub_overflow(RUN(3), 2, &u) && u == 1);
	CHECK(__builtin_smull_overflow(RUN(1L << 32), 1L << 31, &l) && l == LONG_MIN && !__builtin_ssubl_overflow(-1, LONG_MAX, &l));
	CHECK(__builtin_add_overflow(100, 28, &c) && c == -128 && !__builtin_mul_overflow(-1, 1UL << 63, &l) && l == LONG_MIN);
	CHECK(__builtin_sub_overflow(RUN(0u), 1, &u) && __builtin_add_overflow(RUN(0u), -1, &u) && !__builtin_add_overflow(RUN(1u), -1, &u));
	CHECK(__builtin_addc(RUN(~0u), 0, 1, &carry) == 0 && carry == 1 && __builtin_subc(5, 3, carry, &carry) == 1 && carry == 0);
	HAS_TYPE(bool, __builtin_add_overflow(1, 2, &u));
}

TEST {
	bits(checks);
	floats(checks);
	vectors(checks);
	memory(checks);
	carries(checks);
	char text[] = "abc";
	CHECK(__builtin_strlen(text) == 3 && __builtin_memcmp(text, "abd", 3) < 0 && __builtin_memcmp(text, "abd", 2) == 0);
	CHECK(__builtin_object_size(checks, 0) == -1 && __builtin_object_size(checks, 2) == 0);
	CHECK(__builtin_LINE() == __LINE__ && __builtin_FUNCTION()[1] == 'e' && __builtin_strlen(__builtin_FILE()) == sizeof __FILE__ - 1);
	if (zero) __builtin_trap();
}
