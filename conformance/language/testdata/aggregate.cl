#include "check.h"

typedef struct { char tag; int3 dims; short bias; } job;
typedef struct { int a[3]; float2 v; } bundle;
struct __attribute__((packed)) tight { char c; int i; short s; };
struct loose { char c; int i __attribute__((aligned(32))); };
#pragma pack(push, 2)
struct paired { char c; long l; };
#pragma pack(pop)
struct nested { int first; union { float real; struct { short low, high; }; }; int last; };
struct flexible { int length; long items[]; };
struct link { struct link *next; int value; };

bundle make(int n) { return (bundle){{n, n + 1, n + 2}, (float2)(n)}; }
bundle reversed(bundle b) { return (bundle){{b.a[2], b.a[1], b.a[0]}, b.v}; }
int clobber(bundle b) { return b.a[0] = 99; }
int corner(int rows[][3]) { return rows[1][2]; }
int sum(const int *p, int n) { return n ? p[0] + p[n - 1] : 0; }

TEST {
	CHECK(sizeof(job) == 48 && __builtin_offsetof(job, bias) == 32 && _Alignof(job) == 16);
	CHECK(sizeof(struct tight) == 7 && sizeof(struct loose) == 64 && sizeof(struct paired) == 10);
	CHECK(sizeof(struct flexible) == 8 && __builtin_offsetof(bundle, a[2]) == 8);
	char sized[(size_t)&((struct nested *)0)->high];
	CHECK(sizeof sized == 6);

	struct tight t = {1, 0x12345678, 3};
	t.i++;
	CHECK(t.i == 0x12345679 && t.s == 3);
	struct nested n = {.first = 1, .high = 0x3f80, 4};
	CHECK(n.real == 1.0f && n.low == 0 && n.last == 4);

	bundle b = make(1), c, d;
	CHECK(clobber(b) == 99 && b.a[0] == 1);
	b = reversed(b);
	d = c = b;
	CHECK(d.a[0] == 3 && d.a[2] == 1 && c.v.y == 1);
	CHECK(make(5).a[RUN(1)] == 6 && (zero ? b : make(7)).v.x == 7 && (c = make(2)).a[2] == 4);
	b = (bundle){{b.a[1], b.a[0]}};
	CHECK(b.a[0] == 2 && b.a[1] == 3 && b.a[2] == 0);
	CHECK(({ bundle inner = make(8); inner; }).a[0] == 8);

	local bundle shared[2];
	shared[1] = make(3);
	CHECK(reversed(shared[1]).a[0] == 5 && (shared[0] = shared[1]).a[RUN(1)] == 4);

	int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = grid, *p = &grid[1][2];
	CHECK(corner(grid) == 6 && (*++row)[0] == 4 && 1[*row] == 5 && sizeof *row == 12);
	CHECK(p - grid[0] == 5 && *(p - RUN(2u)) == 4 && p[RUN((char)-1)] == 5 && *--p == 5 && p > *grid);
	p -= 2;
	p += RUN(1UL);
	CHECK(*p == 4 && &shared[0] - &shared[1] == -1 && (int *)(size_t)p == p);
	CHECK(sum((int[]){7, 8, 9}, 3) == 16);
	struct link tail = {0, 2}, head = {&tail, 1};
	CHECK(head.next->value == 2 && !head.next->next && (zero ? &head : 0) == 0);
	bool flags[2] = {5, 0};
	CHECK(*(char *)flags == 1 && !flags[1]);
}
