#include "check.h"

// With x = 1 + 2^-13, x*x is 1 + 2^-12 + 2^-26, and only a fused operation keeps the last term.
#define TAIL 0x1p-26f

#pragma OPENCL FP_CONTRACT OFF
float apart(float x, float y) { return x * x - y; }
#pragma OPENCL FP_CONTRACT ON

TEST {
	float x = 1 + 0x1p-13f, y = 1 + 0x1p-12f, sum = y;
	CHECK(x * x - y == TAIL && y - x * x == -TAIL && -y + x * x == TAIL && -(x * x) + y == -TAIL);
	CHECK((sum -= x * x) == -TAIL);
	SAME((float4)x * x - y, (float4)TAIL);
	float product = x * x;
	CHECK(product - y == 0 && apart(x, y) == 0);
	{
#pragma OPENCL FP_CONTRACT OFF
		CHECK(x * x - y == 0);
	}
	CHECK(x * x - y == TAIL);
}
