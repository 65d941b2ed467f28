#include "check.h"

typedef float __attribute__((ext_vector_type(4))) quad;

constant int4 folded = (int4)((int2)(1, 2).yx * 3, 4, 5) + 1;
constant int4 chosen = (int4)(1, 2, 3, 4) > 2 ? (int4)7 : -(int4)(1, 2, 3, 4);
constant uchar4 bytes = as_uchar4(0x04030201);

int4 counting(void) { return (int4)(0, 1, 2, 3); }

TEST {
	int4 v = (int4)(1, 2, 3, 4);
	CHECK(sizeof(float3) == 16 && vec_step(float3) == 4 && vec_step(v.xy) == 2 && vec_step(int) == 1);
	HAS_TYPE(float4, (quad)0);
	SAME((int8)(v.zw, 9, v, 0), (int8)(3, 4, 9, 1, 2, 3, 4, 0));
	SAME((float2)(1, 2.5), (float2){1, 2.5f});
	SAME((int2)true, (int2)(-1, -1));
	SAME((char2)(RUN(300)), (char2)(44, 44));
	CHECK((int4)(5, 6, 7, 8).z == 7 && (int)(v).y == 2 && counting().hi.x == 2);
	SAME(folded, (int4)(7, 4, 5, 6));
	SAME(chosen, (int4)(-1, -2, 7, 7));
	SAME(bytes, (uchar4)(1, 2, 3, 4));

	int16 wide = (int16)(v, v + 4, v + 8, v + 12);
	SAME(wide.sFa0B, (int4)(16, 11, 1, 12));
	SAME(wide.odd.hi.even, (int2)(10, 14));
	SAME(v.xxyyzzww.lo, (int4)(1, 1, 2, 2));
	CHECK(v.xyz.hi.x == 3 && v.wzy.odd.x == 3);

	v.wx = (int2)(40, 10);
	v.lo.y++;
	v.zy.yx += (int2)(100, 200);
	SAME(v, (int4)(10, 103, 203, 40));
	v = v.wzyx;
	v.xyz.hi = (int2)(7, 8);
	SAME(v, (int4)(40, 203, 7, 10));
	for (int i = 0; i < 4; i++)
		v[i] = counting()[3 - i] * 2;
	v.zx[RUN(1)] += 1;
	CHECK(v[0] == 7 && v[RUN(1)] == 4 && v.z == 2 && v[3] == 0);

	local int4 shared[2];
	shared[0] = shared[1] = 0;
	shared[1].wy = (int2)(1, 2);
	shared[1][RUN(2)] = 3;
	shared[1].xw[RUN(1)]++;
	SAME(shared[1], (int4)(0, 2, 3, 2));
	CHECK(shared[1].y == 2 && shared[1][RUN(3)] == 2);

	HAS_TYPE(char2, (uchar2)1 == (uchar2)1);
	HAS_TYPE(long2, !(double2)1);
	HAS_TYPE(uchar2, (uchar2)1 + (uchar)1);
	float4 f = (float4)(0, -0.0f, 2, NAN);
	SAME(f == 0, (int4)(-1, -1, 0, 0));
	SAME(!f, (int4)(-1, -1, 0, 0));
	SAME(f && 1, (int4)(0, 0, -1, -1));
	SAME(f || (float4)(1, 0, 0, 0), (int4)(-1, 0, -1, -1));
	SAME((int4)(1, -1, 0, INT_MIN) ? (float4)1 : (float4)2, (float4)(2, 1, 2, 1));
	SAME(v > 3 ? 1.5f : 0, (float4)(1.5f, 1.5f, 0, 0));
	SAME(zero ? v : 9, (int4)9);
	SAME(RUN((uchar2)(200, 1)) + (uchar)100, (uchar2)(44, 101));
	SAME(RUN((char2)(1, -128)) >> RUN(9), (char2)(0, -64));
	SAME(RUN((long2)1) << (int2)(40, 65), (long2)(1L << 40, 2));
	SAME(~--v, (int4)(-7, -4, -2, 0));

	SAME(as_int2(RUN(0x200000001)), (int2)(1, 2));
	SAME(as_int3(RUN((uint4)(1, 2, 3, 4))), (int3)(1, 2, 3));
	SAME(as_float4(RUN((int3)0x3f800000)).xyz, (float3)1);
	SAME(__builtin_convertvector(RUN((float2)(1.9f, -2.9f)), short2), (short2)(1, -2));
	SAME(__builtin_shufflevector(wide, -wide, 31, 0), (int2)(-16, 1));
}
