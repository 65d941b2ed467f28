#include "check.h"

#if !__LITTLE_ENDIAN__ || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || defined __BIG_ENDIAN__ || __SIZE_MAX__ != 0xffffffffffffffff
#error the byte order or the limits are wrong
#endif
#if defined __clang__ || defined __GNUC__ || defined __x86_64__ || defined __SPIR__ || defined __SIZEOF_INT128__
#error another compiler or target is claimed
#endif
#if defined __INT_TYPE__ || defined __INT8_WIDTH__ || defined __INT128_TYPE__ || defined __UINT8_FMTd__ || defined __FLT_MAX
#error a name is defined that only looks like one of clang's
#endif
#if !__has_builtin(__builtin_mul_overflow) || !__has_builtin(__sync_fetch_and_add) || !__has_builtin(__builtin_tgammaf)
#error a built-in is denied
#endif
#if __has_builtin(__builtin_amdgcn_rcpf) || __has_builtin(__builtin_mulc) || __has_builtin(__weft_fetch) || __has_builtin(__builtin_bswap8)
#error a built-in is claimed
#endif
#if !__has_extension(c_static_assert) || __has_feature(address_sanitizer) || !__has_c_attribute(gnu::packed) || __has_attribute(cleanup)
#error a feature is misreported
#endif
#if __is_identifier(__auto_type) || !__is_identifier(__int128)
#error a keyword is misreported
#endif

#define SIGNED(T, bits) CHECK(sizeof(__##T##_TYPE__) * 8 == bits && (__##T##_TYPE__)-1 < 0 && __##T##_MAX__ == ~0UL >> (65 - bits))
#define UNSIGNED(T, bits) CHECK(sizeof(__##T##_TYPE__) * 8 == bits && (__##T##_TYPE__)-1 == __##T##_MAX__ && __##T##_MAX__ > 0)
#define SIZED(bits) \
	SIGNED(INT##bits, bits); SIGNED(INT_LEAST##bits, bits); SIGNED(INT_FAST##bits, bits); \
	UNSIGNED(UINT##bits, bits); UNSIGNED(UINT_LEAST##bits, bits); UNSIGNED(UINT_FAST##bits, bits); \
	HAS_TYPE(__typeof__(+(__UINT##bits##_TYPE__)0), __UINT##bits##_C(1)); CHECK(__INT_FAST##bits##_WIDTH__ == bits)

TEST {
	SIZED(8); SIZED(16); SIZED(32); SIZED(64);
	SIGNED(PTRDIFF, 64); SIGNED(INTPTR, 64); SIGNED(INTMAX, 64); SIGNED(WCHAR, 32);
	UNSIGNED(SIZE, 64); UNSIGNED(UINTPTR, 64); UNSIGNED(UINTMAX, 64);
	HAS_TYPE(__SIZE_TYPE__, sizeof 0);
	CHECK(__SCHAR_MAX__ == CHAR_MAX && __SHRT_MAX__ == SHRT_MAX && __INT_MAX__ == INT_MAX && __LONG_MAX__ == LONG_MAX);
	CHECK(__SIZEOF_LONG_LONG__ == sizeof(long long) && __SIZEOF_LONG_DOUBLE__ == sizeof(long double) && __LONG_LONG_MAX__ == LONG_MAX);
	CHECK(as_uint(__FLT_MAX__) == 0x7f7fffff && as_uint(__FLT_DENORM_MIN__) == 1 && as_uint(1 + __FLT_EPSILON__) == 0x3f800001);
	CHECK(as_ulong(__DBL_MIN__) == 1UL << 52 && as_ulong(__DBL_DENORM_MIN__) == 1 && __DBL_MANT_DIG__ == 53 && __LDBL_MAX_EXP__ == 1024);
	CHECK(as_ushort(__FLT16_MAX__) == 0x7bff && as_ushort(__FLT16_DENORM_MIN__) == 1 && __FLT_MIN_EXP__ == -125);
	CHECK(__builtin_memcmp(__UINT64_FMTx__ __INT8_FMTd__ __FILE_NAME__, "lxhhdpredefined.cl", 19) == 0);
}
