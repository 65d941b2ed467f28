#include "check.h"

#define SWAP(a, b) do { __auto_type t = (a); (a) = (b); (b) = t; } while (0)
#define TWICE(x) ({ __auto_type once = (x); once + once; })
#define FIRST_ODD(a) ({ __label__ found; int at = 0; for (; at < 4; at++) if ((a)[at] & 1) goto found; at = -1; found: at; })

__asm__("");
int triple(int x) { return 3 * x; }
int thrice(int) __asm__("triple");
int times_three(int) __attribute__((alias("triple")));
int renamed(int) __asm__("halve");
int renamed(int x) { return x / 2; }
int halve(int);
float elsewhere(float) __asm("llvm.amdgcn.rcp.f32");
__attribute__((weak)) int fallback(void) { return 5; }
[[gnu::always_inline]] static int next([[maybe_unused]] int x, int *_Nonnull y) { return *y + 1; }

uint lane(void) { uint r; __asm__ volatile("mov.u32 %0, %%laneid;" : "=r"(r)); return r; }

enum small : uchar { SMALL = 200 };
typedef unsigned byte __attribute__((mode(QI)));
typedef int quad __attribute__((__mode__(__DI__)));
typedef union { int i; float f; long l; } cell;
typedef struct {} nothing;
typedef struct { int n; int rest[0]; } header;

void inference(global int *checks, int zero) {
	int x = 1 + zero, y = 2, a[4] = {2, 4, 7, 9};
	SWAP(x, y);
	CHECK(x == 2 && y == 1);
	const short s = 3;
	__auto_type copy = s;
	copy++;
	HAS_TYPE(short, copy);
	__auto_type decayed = a;
	const __auto_type *pointer = a + 1;
	CHECK(decayed[2] == 7 && *pointer == 4 && copy == 4);
	__auto_type count = *checks;
	__auto_type vector = (float2)(1, 2) * 2;
	HAS_TYPE(float2, vector);
	CHECK(count > 0 && vector.y == 4 && TWICE(x++) == 4 && x == 3);
	const __auto_type four = 4;
	int sized[four];
	__typeof_unqual__(s) changed = 1;
	CHECK(sizeof sized == 16 && ++changed == 2);
	CHECK(FIRST_ODD(a) == 2 && FIRST_ODD(a) + FIRST_ODD(((int[]){0, 2, 4, 6})) == 1);
}

void assembly(global int *checks, int zero) {
	int x = 7 + zero, y = 8, a[2] = {1, 2}, *p = a;
	float f = 1;
	__asm__("");
	__asm__ __volatile__("" ::: "memory", "cc");
	__asm__("" : "+r"(x));
	__asm__("\n\t" : "=r"(x), "=&r"(y) : "1"(x), "0"(y));
	CHECK(x == 8 && y == 7);
	__asm__("" : [out] "=r"(x) : "[out]"(f));
	CHECK(x == 0x3f800000);
	__asm__("" : "+m"(*p++), "=m"(a) : "r"(y++), "m"(a));
	CHECK(p == a + 1 && y == 8 && a[0] == 1);
	__asm__ goto("" : : : : skipped);
	y++;
skipped:
	CHECK(y == 9);

	const bool on_gpu = false;
	if (on_gpu) x = lane();
	if (zero && on_gpu) __asm__("trap;");
	if (zero == 0 || !on_gpu) y++; else __asm__("trap;");
	switch (sizeof(long)) {
	case 1 ... 4: __asm__("trap;"); break;
	case 5 ... 8: y++; break;
	default: __asm__("trap;");
	}
	CHECK((on_gpu ? lane() : y) == 11);
}

TEST {
	inference(checks, zero);
	assembly(checks, zero);
	CHECK(thrice(2) == 6 && times_three(3) == 9 && halve(8) == 4 && renamed(6) == 3 && fallback() == 5 && next(0, &zero) == 1);
	CHECK(sizeof(enum small) == 1 && SMALL == 200 && (byte)-1 == 255 && sizeof(quad) == 8 && (quad)-1 < 0);
	CHECK(((cell)RUN(1.0f)).i == 0x3f800000 && ((cell)5L).l == 5);
	CHECK(sizeof(nothing) == 0 && sizeof(header) == 4 && __alignof__(long) == 8 && __extension__ 0b101 == 5);
	__attribute__((opencl_global)) int *same = checks;
	CHECK((global int *)((global void *)same + 4) == checks + 1);
	int old[3] = {[1] 5, 6};
	[[gnu::aligned(64)]] __signed char aligned = old[2];
	CHECK(__alignof__(aligned) == 64 && aligned == 6 && old[0] == 0);
	switch (zero) {
	case 0: aligned++; [[fallthrough]];
	default: aligned++;
	}
	_Float16 h = 1.5f16;
	CHECK(aligned == 8 && sizeof h == 2 && h == 1.5f && sizeof 1.0F16 == 2);
}
