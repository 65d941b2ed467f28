#include "check.h"

enum colour { RED, GREEN = 5, BLUE };
enum sign { MINUS = -1 };
enum wide { WIDE = 1L << 40 };
enum __attribute__((packed)) small { SMALL = 200 };

TEST {
	HAS_TYPE(int, 2147483647);
	HAS_TYPE(long, 2147483648);
	HAS_TYPE(uint, 0x80000000);
	HAS_TYPE(ulong, 0x8000000000000000);
	HAS_TYPE(ulong, 1ul);
	HAS_TYPE(int, 'a');
	HAS_TYPE(double, 1.0);
	HAS_TYPE(float, 1.f + 1L);
	HAS_TYPE(int, (uchar)1 + (ushort)1);
	HAS_TYPE(long, 1u + 1L);
	HAS_TYPE(int, (char)1 << 1L);
	HAS_TYPE(int, 1.0 < 2.0);
	HAS_TYPE(size_t, sizeof 1);
	CHECK(017 == 15 && 0x1F == 31 && 0b101 == 5 && '\377' == -1 && '\n' == 10);
	CHECK(0x1.8p1f == 3 && 1e2 == 100 && .5f == 0.5 && 0.1f != 0.1);

	BOTH(-3, -7, /, 2);
	BOTH(-1, -7, %, 2);
	BOTH(2147483644u, -7, /, 2u);
	BOTH(0, -1, <, 1u);
	BOTH(1, -1L, <, 1u);
	BOTH(-4, -7, >>, 1);
	BOTH(0x7ffffffcu, -7u, >>, 1);
	BOTH(510, (uchar)255, +, (uchar)255);
	BOTH(4, 0xffffffffu, +, 5);
	BOTH(1, 3.0f, >=, 3);
	BOTH(0, NAN, >=, NAN);
	BOTH(1, NAN, !=, NAN);
	BOTH(1, 0.5f, &&, -1);
	BOTH(0, -0.0, ||, 0);
	CHECK((1 << RUN(33)) == 2 && (1L << RUN(33)) == 0x200000000 && ((uchar)1 << RUN(9)) == 512);
	CHECK(~RUN((uchar)0) == -1 && -RUN(1u) == 0xffffffff && !RUN(0.0f) && !!RUN(NAN));
	CHECK(as_uint(-RUN(0.0f)) == 0x80000000 && as_uint(-0.0f) == 0x80000000);

	CAST(-56, char, 200);
	CAST(200, uchar, 200.9f);
	CAST(-3, short, -3.9);
	CAST(4000000000u, uint, 4e9f);
	CAST(0xf000000000000000, ulong, 0xfp60);
	CAST(0xffffffffffffffff, ulong, (char)-1);
	CAST(4294967296.0f, float, 0xffffffffu);
	CAST(0x1.000002p63f, float, 0x8000008000000001);
	CAST(255.0, double, (uchar)255);
	CAST(1, bool, 256);
	CAST(1, bool, 0.25f);
	CAST(1.0f, float, true);

	CHECK(BLUE == 6 && sizeof(enum colour) == 4 && sizeof(enum wide) == 8 && sizeof(enum small) == 1);
	CHECK((enum colour)-1 > 0 && (enum sign)-1 < 0 && WIDE >> 40 == 1);

	uchar byte = 250;
	CHECK((byte += 10) == 4 && byte-- == 4 && --byte == 2);
	CHECK((byte *= 1.5f) == 3 && (byte <<= 7) == 128 && (byte /= -2) == 192);
	bool flag = 2;
	CHECK(flag == 1 && (flag += 1) == 1 && flag-- == 1 && !flag);
	float real = 1.5f;
	CHECK(real++ == 1.5f && real == 2.5f);
	int a[3] = {1, 2, 3}, i = 0, chained;
	a[i++] += 10;
	a[i++] += a[2] += 1;
	CHECK(i == 2 && a[0] == 11 && a[1] == 6 && a[2] == 4);
	CHECK((chained = byte = 257) == 1 && chained == 1);

	i = 0;
	CHECK((zero && ++i) == 0 && (!zero || ++i) == 1 && i == 0);
	CHECK((!zero && ++i) == 1 && (zero || i--) == 1 && i == 0);
	CHECK((zero ? ++i : --i) == -1 && (i++, i) == 0);
	CHECK((++i ?: 7) == 1 && (zero ?: 7) == 7 && i == 1);
	CHECK(sizeof(i++) == 4 && i == 1);
	HAS_TYPE(float, zero ? 1 : 2.0f);
	zero ? (void)i++ : (void)i--;
	CHECK(i == 0);
}
