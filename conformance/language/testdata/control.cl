#include "check.h"

int classify(long x) {
	int steps = 0;
	switch (x) {
		steps = 100;
	case LONG_MIN: return -1;
	case -2: case -1: steps++;
	default: steps += 10;
	case 3: steps += 100; break;
	case 10 ... 19: return 2;
	case 20: case 21: case 23: return 3;
	case 1L << 40: return 4;
	case LONG_MAX: return 5;
	}
	return steps;
}

int unsigned_case(uint x) {
	switch (x) {
	case 0: return 1;
	case 1: return 2;
	case 5: return 3;
	case 0x80000000: return 4;
	case -1: return 5;
	}
	return 0;
}

int duff(int n) {
	int total = 0, rounds = (n + 3) / 4;
	switch (n % 4) {
	case 0: do { total++;
	case 3: total++;
	case 2: total++;
	case 1: total++;
		} while (--rounds > 0);
	}
	return total;
}

int tangled(int n) {
	int total = 0;
	if (n & 1)
		goto inside;
	while (n > 0) {
		int step;
		total += 10;
	inside:
		step = 1;
		total += step;
		n -= 2;
	}
	return total;
}

int chain(int x) {
	if (x == 0) return 1;
	else if (x == 1 || x / (x - 1) == 2) return 2;
	else if (__builtin_expect(x > 9, 0)) return 3;
	else return 4;
}

int early(int x) { return 1 + ({ if (x) return 7; 2; }); }

TEST {
	CHECK(classify(LONG_MIN) == -1 && classify(-1) == 111 && classify(0) == 110 && classify(3) == 100);
	CHECK(classify(9) == 110 && classify(10) == 2 && classify(19) == 2 && classify(21) == 3 && classify(22) == 110);
	CHECK(classify(1L << 40) == 4 && classify(LONG_MAX) == 5);
	CHECK(unsigned_case(5) == 3 && unsigned_case(0x80000000) == 4 && unsigned_case(UINT_MAX) == 5 && unsigned_case(2) == 0);
	CHECK(duff(1) == 1 && duff(7) == 7 && duff(8) == 8);
	CHECK(tangled(3) == 12 && tangled(4) == 22);
	CHECK(chain(0) == 1 && chain(1) == 2 && chain(2) == 2 && chain(10) == 3 && chain(5) == 4);
	CHECK(early(0) == 3 && early(1) == 7);

	int total = 0;
	for (int i = 0, j = 10; i < j; i++, j--) {
		switch (i) {
		case 1: continue;
		case 2: break;
		default: total += 100;
		}
		if (i == 3) break;
		total++;
	}
	CHECK(total == 202);
	do {
		if (++total < 205) continue;
		break;
	} while (total != 204);
	CHECK(total == 204);
	for (;;)
		for (;;)
			if (--total == 0) goto out;
out:
	if (0) {
	skipped:
		total = 5;
	}
	if (total == 0) goto skipped;
	CHECK(total == 5);

	typedef int name;
	{
		name name = 3;
		name *= 2;
		CHECK(name == 6);
	}
	name outer = ({ name total = 1; again: total; });
	CHECK(outer == 1 && total == 5);
}
