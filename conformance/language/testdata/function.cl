#include "check.h"

#define OVERLOAD __attribute__((overloadable))

OVERLOAD int which(int x) { return 1; }
OVERLOAD int which(double x) { return 2; }
OVERLOAD int which(float4 x) { return 3; }
OVERLOAD int which(int *p) { return 4; }
OVERLOAD int which(const int *p) { return 5; }
OVERLOAD int which(local int *p) { return 6; }
OVERLOAD int which(local void *p) { return 7; }
OVERLOAD int wide(float4 x, float4 y) { return 1; }
OVERLOAD int wide(float4 x, float y) { return 2; }

typedef struct { int size; } box;
OVERLOAD int length(box b) { return b.size; }

int defined_later(int);
inline int inlined(int x) { return x + 1; }
static __attribute__((noinline)) bool odd(char x) { return x & 1; }
void bump(int *x) { ++*x; }
void forward(int *x) { return bump(x); }
int change(int *x) { *x = 10; return 1; }

kernel void other(global int *out, int n) { *out += n; }

TEST {
	local int shared;
	local float real;
	int own = 0;
	const int fixed = 0;
	CHECK(which((char)1) == 1 && which(1.0f) == 2 && which((float4)1) == 3);
	CHECK(which(&own) == 4 && which(&fixed) == 5 && which(&shared) == 6 && which(&real) == 7);
	CHECK(wide((float4)1, 1) == 2 && wide(1, (float4)1) == 1);
	CHECK(length((box){4}) == 4);
	shared = 1;
	CHECK(atomic_add((local uint *)&shared, 2) == 1 && shared == 3);

	CHECK(defined_later(2.9) == 4 && inlined(1) == 2 && odd(257));
	forward(&own);
	own += change(&own);
	CHECK(own == 11);
	int before = *checks;
	other(checks, 5);
	own = *checks - before;
	CHECK(own == 5);

	CHECK(_Generic(1.0f, int: 1, float: 2, default: 3) == 2 && __builtin_choose_expr(0, 1, 2) == 2);
	CHECK(__builtin_constant_p(1 + 2) && __has_builtin(__builtin_expect) && !__has_builtin(__builtin_nonesuch));
	_Static_assert(__builtin_clz(1) == 31 && __builtin_popcountl(-1) == 64, "these fold");
	CHECK(__builtin_ctzl(RUN(1L << 40)) == 40 && __builtin_ffs(RUN(8)) == 4 && __builtin_abs(RUN(-3)) == 3);
	CHECK(__builtin_bswap16(RUN(0x0102)) == 0x0201 && __builtin_bswap32(RUN(0x01020304)) == 0x04030201);
	CHECK(__builtin_bswap64(RUN(0x0102030405060708)) == 0x0807060504030201);
	CHECK(__builtin_rotateright32(RUN(1), 1) == 0x80000000 && __builtin_rotateleft8(RUN(0x81), 1) == 3);
	CHECK(__builtin_sqrtf(RUN(4)) == 2 && __builtin_fmax(RUN(1), 2) == 2 && __builtin_isnan(RUN(NAN)));
	__builtin_memset(&own, 1, 3);
	__builtin_memcpy(&before, &own, sizeof own);
	CHECK(before == 0x010101);
}

int defined_later(int x) { return 2 * x; }
