#include "check.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define ROUNDS(bits, x) do { CHECK(as_ushort((half)(x)) == bits); CHECK(as_ushort((half)RUN(x)) == bits); } while (0)

constant half2 pair = (half2)(1.5h, -2) * 2.0h;

TEST {
	HAS_TYPE(half, 1.0h + 1);
	HAS_TYPE(float, 1.0h + 1.0f);
	HAS_TYPE(short4, (half4)1 < (half4)2);
	BOTH(2048, 2048.0h, +, 1.0h);
	BOTH(2052, 2050.0h, +, 1.0h);
	BOTH(1, -0.0h, ==, 0.0h);
	CHECK(RUN(2048.0h) + 1 + 1 == 2048);
	CHECK(!RUN(-0.0h) && as_ushort(-RUN(1.0h)) == 0xbc00);

	// Through a float, each of the first two would round twice, to 0x3c00 and 0x3c02.
	ROUNDS(0x3c01, 1 + 0x1p-11 + 0x1p-40);
	ROUNDS(0x3c01, 1 + 0x3p-11 - 0x1p-40);
	ROUNDS(0x3c00, 1 + 0x1p-11);
	ROUNDS(0xfc00, -1e300);
	ROUNDS(0x0000, 1e-300);
	ROUNDS(0x7bff, 65519);
	ROUNDS(0x7c00, 65520L);
	CAST(-2, char, -2.5h);
	SAME(pair, (half2)(3, -4));
}
