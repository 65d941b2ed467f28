#include "check.h"

typedef struct { int x, y; } point;
typedef struct { point from, to; char name[4]; } line;
typedef union { uchar bytes[4]; uint word; } cell;

// Each object is defined twice, since constant data is encoded and private data is stored.
#define OBJECTS(SPACE, NAME) \
	SPACE int NAME(sparse)[] = {1, [4] = 5, 6, [1] = 2}; \
	SPACE int NAME(range)[6] = {[1 ... 4] = 7, [2] = 0}; \
	SPACE line NAME(elided)[] = {1, 2, 3, 4, "ab", 5, 6, {7}}; \
	SPACE line NAME(designated) = {.to.y = 4, "abcd", .from = {.y = 2}}; \
	SPACE line NAME(overridden) = {{1, 2}, {3, 4}, .from = {5}, .to.x = 6}; \
	SPACE cell NAME(cells)[] = {1, 2, 3, 4, {.word = 0x0605}}; \
	SPACE char NAME(text)[] = {"a" "b\0c"}; \
	SPACE float4 NAME(vectors)[3] = {{1, 2, 3, 4}, 5}; \
	SPACE int NAME(scalar) = {3.9};

#define CHECK_OBJECTS(NAME) \
	CHECK(sizeof NAME(sparse) == 24 && NAME(sparse)[1] == 2 && NAME(sparse)[3] == 0 && NAME(sparse)[5] == 6); \
	CHECK(NAME(range)[0] == 0 && NAME(range)[2] == 0 && NAME(range)[4] == 7 && NAME(range)[5] == 0); \
	CHECK(sizeof NAME(elided) == 40 && NAME(elided)[0].name[1] == 'b' && NAME(elided)[1].to.x == 7 && NAME(elided)[1].to.y == 0); \
	CHECK(NAME(designated).from.x == 0 && NAME(designated).from.y == 2 && NAME(designated).name[3] == 'd'); \
	CHECK(NAME(overridden).from.x == 5 && NAME(overridden).from.y == 0 && NAME(overridden).to.x == 6 && NAME(overridden).to.y == 4); \
	CHECK(NAME(cells)[0].word == 0x04030201 && NAME(cells)[1].bytes[1] == 6); \
	CHECK(sizeof NAME(text) == 5 && NAME(text)[3] == 'c' && NAME(text)[4] == 0); \
	CHECK(NAME(vectors)[0].w == 4 && NAME(vectors)[1].w == 5 && NAME(vectors)[2].w == 0); \
	CHECK(NAME(scalar) == 3);

#define STATIC(name) static_##name
#define PRIVATE(name) private_##name

OBJECTS(constant, STATIC)

extern constant int later[];
constant int *constant addresses[] = {later, &later[2], later + 3 - 2, &static_designated.to.y};
constant int later[] = {10, 11, 12};
constant int *constant replaced[] = {later, later, [0] = 0};
constant char *constant names[] = {"zero", "one" + 1};
constant int length = sizeof later / sizeof *later;
constant point origin = (point){1, 2};
constant struct ring { constant struct ring *next; int value; } ring = {&ring, length * 2};

int last(const int *p, int n) { return p[n - 1]; }

TEST {
	OBJECTS(private, PRIVATE)
	constant float own[] = {0.5f, 1.0f / 4};
	CHECK_OBJECTS(STATIC)
	CHECK_OBJECTS(PRIVATE)
	CHECK(*addresses[0] == 10 && *addresses[1] == 12 && *addresses[2] == 11 && *addresses[3] == 4);
	CHECK(names[0][3] == 'o' && names[1][0] == 'n' && origin.y == 2 && ring.next->next->value == 6);
	CHECK(!replaced[0] && replaced[1] == later);
	CHECK(own[RUN(1)] == 0.25f && __func__[1] == 'e');

	const int size = 2 + 1;
	const int table[size] = {4, 5, 6}, mixed[] = {1, zero + 2};
	CHECK(table[RUN(1)] == 5 && last(table, 3) == 6 && last(&table[1] - 1, 1) == 4 && last(mixed, 2) == 2);
	point corner = {zero + 1, 2};
	line copied = {corner, corner.y, 9};
	CHECK(copied.from.y == 2 && copied.to.x == 2 && copied.to.y == 9);

	for (int i = 0; i < 2; i++) {
		int fresh[4] = {i}, many[50] = {[0 ... 39] = 3};
		point empty = {};
		CHECK(fresh[0] == i && fresh[3] == 0 && many[39] == 3 && many[49] == 0 && empty.y == 0);
		fresh[3] = many[39] = many[49] = empty.y = 1;
	}
}
