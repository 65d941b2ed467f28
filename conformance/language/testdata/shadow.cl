#include "check.h"

// A program's own names win over the built-in ones, and the library never sees them.
int rotate(int x, int n) { return 42; }
float dot(float2 a, float2 b) { return -1; }
typedef unsigned int uint;
typedef struct { int x; } float8;
__attribute__((overloadable)) int abs_diff(int a, int b) { return 43; }
float floor(float);

TEST {
	int min = 1, half2 = 2;
	float8 own = {3};
	CHECK(min + half2 + own.x == 6);
	CHECK(rotate(1u, 1u) == 42 && dot((float2)1, (float2)1) == -1 && abs_diff(1, 2) == 43);
	CHECK(dot((float4)1, (float4)1) == 4 && abs_diff(1L, 3L) == 2 && floor(RUN(1.5f)) == 1);
	CHECK(length((float2)(3, 4)) == 5 && __builtin_bswap32(RUN(1)) == 1 << 24);
	CHECK((int4)(1, 2, 3, 4).a == 4 && (1ULL << 63) > 0 && sizeof(long long) == 8);
}
