package kernelgen

// dealtRules are loops that deal a range out among the work-items of a group or of the launch.
//
//	<lane>    a start below 8
//	<extent>  a limit that some steps divide
var dealtRules = []rule{
	{class: "lane", weight: 1, forms: []string{"(gid & 7)", "(lid & 7)", "(a & 3)", "(gid & 3) + 2", "(b >> 29)"}},
	{class: "extent", weight: 1, forms: []string{"32", "0", "8", "24", "31", "33", "(n & 24)", "(n % 5 * 8)", "(n & 28)", "(a & 24)", "(n % 37)"}},
	{class: statement, needs: localShapes | hasInput, weight: 4, forms: []string{
		"for (int i = <lane>; i < <extent>; i += 8) u0 = u0 * 3 + in[i + gid];", "for (size_t i = <lane>; i <= <extent>; i += 12) u1 += in[i] ^ i;",
		"{ uint i = <lane>; for (; i + 8 < <extent>; i += 8) u0 = u0 * 3 + in[i]; u1 += i; }",
		"{ int i = <lane>; do u0 = u0 * 3 + in[i]; while ((i += 16) < <extent>); u1 += i; }",
		"for (int i = <lane>; i < (int)<extent> - 16; i += 8) u2 += in[i];", "for (int i = <lane>; i < <extent>; i += 8) { u3 += i; {loop} }",
		"for (int i = lid; i < 3 * ITEMS; i += ITEMS) u0 = u0 * 3 + in[i];", "for (uint i = lid; i < n; i += ITEMS) u1 ^= in[i] + i;",
		"for (int i = gid; i < 2 * n + 77; i += n + 40) u0 = u0 * 3 + in[i];", "for (size_t i = 2 * gid; i < 3 * n; i += 256) { l0 += in[i]; if (in[i] == a) break; }",
		"{ int fuse = 9; for (int i = big - 300 + gid; i < big - (int)(n & 255) && fuse--; i += n % 200) u1 = u1 * 3 + i; }",
		"{ int fuse = 9; for (uint i = gid - 40; i < n - 90 && fuse--; i += 100 - n) u1 = u1 * 3 + i; }",
		"for (int i = lid; i < (n & 3) * ITEMS; i += ITEMS) u0 = u0 * 3 + in[i];", "for (int i = gid; i < 1000 + n; i += TOTAL) if (i < 1024) u2 = u2 * 3 + in[i];",
	}},
}

// swapRules spell atomic updates with compare-and-swap. Small whole numbers keep sums of floats the same in any order.
//
//	<sum>   a pointer to a float in local memory that anybody adds to, and <peak> to one that anybody raises
var swapRules = []rule{
	{class: "sum", weight: 1, forms: []string{"sums", "(sums + (a & 3))", "(sums + (lid & 3))"}},
	{class: "peak", weight: 1, forms: []string{"(sums + 4)", "(sums + 4 + (b & 3))"}},
	{class: statement, needs: localShapes | inKernel | localMemory, weight: 4, forms: []string{
		"{ volatile local float *p = <sum>; float v = <u> & 3; uint seen; do seen = as_uint(*p); while (SWAP(p, seen, as_float(seen) + v) != seen); }",
		"{ local float *p = <sum>; float v = <u> & 3; uint old = as_uint(*p), seen; do seen = old; while ((old = SWAP(p, seen, as_float(seen) - v)) != seen); }",
		"{ local float *p = <sum>; for (uint old = <u> & 1, found;; old = found) if ((found = SWAP(p, old, 1 + as_float(old))) == old) break; }",
		"{ local float *p = <sum>; Word old, new; old.f = *p; new.f = old.f + 2; uint found = SWAP(p, old.u, new.f); " +
			"while (found != old.u) { old.u = found; found = SWAP(p, old.u, old.f + 2); } }",
		"{ volatile local float *p = <sum>; float old = *p, new = old + 1; while (SWAP(p, as_uint(old), new) != as_uint(old)) new = (old = *p) + 1; }",
		"{ volatile local float *p = sums + (a & 1); for (int k = 0; k < 3; k++) { float v = (a >> k) & 3; uint seen; " +
			"do seen = as_uint(p[k]); while (SWAP(p + k, seen, as_float(seen) + v) != seen); } }",
		"{ volatile local float *p = <sum> - 1; float v = <u> & 3, w = b & 1; if (p < sums) p++; ADD(p, v) ADD(p + 1, w) }",
		"{ volatile local float *p = sums + (b & 1); float v = <u> & 3; ADD(p, v) ADD(p + 1, 1) ADD(p + 2, v + 1) }",
		"{ volatile local float *p = <peak>; float v = <u> & 1023, old; do old = *p; while (SWAP(p, as_uint(old), fmax(old, v)) != as_uint(old)); }",
		"{ local float *p = <peak>; float v = <u> & 1023; bool odd = <b>; uint old = 0, seen; " +
			"do seen = old; while ((old = SWAP(p, seen, odd && as_float(seen) < v ? v : as_float(seen))) != seen); }",
		"{ local float *p = <peak>; float v = <u> & 1023; for (float old = *p, found; old < v; old = found) " +
			"if (as_uint(found = as_float(SWAP(p, as_uint(old), v))) == as_uint(old)) break; }",
	}},
	{class: statement, needs: localShapes, weight: 3, forms: []string{"SYNC u0 += as_uint(SUM8(sums)); SYNC"}},
	{class: statement, needs: localShapes | hasOutput, weight: 1, forms: []string{
		"{ volatile global ulong *p = (global ulong *)totals + 9; ulong v = <l>, old; do old = *p; while (atom_cmpxchg(p, old, old - v) != old); }",
		"{ volatile global uint *p = totals + 23; uint old; do old = *p; while (atomic_cmpxchg(p, old, old + 1) != old); atomic_add(totals, old * old); }",
		"{ local uint *p = tile + lid; uint old = *p; u1 += atomic_cmpxchg(p, old, old ^ <u>) + old; }",
	}},
	// Counters, of which each work-item has its own.
	{class: statement, needs: localShapes | hasInput | hasOutput, weight: 3, forms: []string{
		"shelf[12 * lid + <u> % 12]++;", "u0 += shelf[12 * lid + <u> % 12]++;", "u1 ^= own[<u> & 31] += a;",
		"for (int k = 0; k < (n & 7); k++) own[shelf[12 * lid + (in[gid + k] & 7)]++ & 31] += k;", "if (<b>) ((global ushort *)own)[a & 63] += 3;",
	}},
	{class: statement, needs: localShapes | inKernel | localMemory | version3, weight: 1, forms: []string{
		"{ volatile local atomic_float *p = (local atomic_float *)<sum>; float v = <u> & 3, old = atomic_load(p); " +
			"while (!atomic_compare_exchange_weak(p, &old, old + v)); }",
	}},
}

// permuteRules move data about the first POWER work-items' part of local memory, where POWER is a power of two.
//
//	<span>     a power of two up to POWER, and <flip> any number below it; both are the same for the group
//	<partner>  a work-item below POWER, which no other has
//	<pair>     the first index of a butterfly of that span, below 2 * POWER
//	<near>     an index below 4 * POWER that is likely to be close to its neighbours', or only looks so
//	<some>     whether a work-item takes part
var permuteRules = []rule{
	{class: "span", weight: 1, forms: []string{"1", "min(4, POWER)", "min(16, POWER)", "POWER", "min(1 << (n & 7), POWER)", "min(1 << (n + group & 3), POWER)"}},
	{class: "flip", weight: 1, forms: []string{"0", "(5 & POWER - 1)", "(n & POWER - 1)", "(n + group & 15 & POWER - 1)", "(32 & POWER - 1)"}},
	{class: "partner", weight: 0, forms: []string{"lid"}},
	{class: "partner", weight: 1, forms: []string{
		"(lid ^ <flip>)", "(lid ^ <flip>)", "((size_t)lid ^ <flip>)", "(lid + n & POWER - 1)", "(lid - group & POWER - 1)", "(lid & -32 | lid + n & 31 & POWER - 1)",
		"(lid - (lid & 3) + (lid + n & 3 & POWER - 1))", "(lid + big & POWER - 1)", "(lid ^ lid >> 4)", "((lid + n & POWER - 1) ^ <flip>)",
	}},
	{class: "pair", weight: 1, forms: []string{
		"(2 * lid - (lid & span - 1))", "((lid & -span) * 2 | lid & span - 1)", "((lid & ~(span - 1)) << 1) + (lid & span - 1)", "(lid / span * 2 * span + lid % span)",
	}},
	{class: "near", weight: 0, forms: []string{"lid"}},
	{class: "near", weight: 1, forms: []string{"<partner>", "(lid >> 1)", "(lid & n)", "(lid & ~7)", "(4 * lid - 3 * (lid & <span> - 1))", "(lid + (lid >> 3))"}},
	{class: "some", weight: 1, forms: []string{"true", "true", "true", "(a & 1)", "(lid & 24)", "(lid > 20)"}},
	{class: statement, needs: localShapes | knownGroups, weight: 9, forms: []string{
		"SYNC if (lid < POWER && <some>) ring[<partner>] += <u>; SYNC u0 = u0 * 3 + ring[lid];",
		"SYNC if (lid < POWER && <some>) longs[<partner>] -= <l>; SYNC l0 = l0 * 3 + longs[lid];",
		"SYNC if (lid < POWER && <some>) u1 += ring[<near>]; SYNC", "SYNC if (lid < POWER && <some>) l0 += longs[<near>]; SYNC",
		"for (int span = <span>; span > 0; span /= 4) { SYNC if (lid < POWER && <some>) { int at = <pair>; uint p = ring[at], q = ring[at + span]; " +
			"ring[at] = p + q; ring[at + span] = p * 3 - q; } } SYNC u2 += ring[lid] + 3 * ring[lid + ITEMS];",
		"for (int span = <span>; span > 0; span /= 2) { SYNC if (lid < POWER) { int at = <pair>; ulong p = longs[at + 1], q = longs[at + span + 1]; " +
			"if (p > q) { longs[at + 1] = q; longs[at + span + 1] = p; } } } SYNC l0 += longs[lid] + 3 * longs[lid + ITEMS];",
		"{ int span = <span>; SYNC if (lid < POWER) { int at = <pair>; uint2 p = couples[at]; couples[at] = couples[at + span].yx; couples[at + span] += p; } } " +
			"SYNC u3 += couples[lid].x + 3 * couples[lid + ITEMS].y;",
		"{ int other = lid; for (K = 0; K < 3; K++) { SYNC if (lid < POWER && <some>) { bodies[other].z += bodies[other].x + u0; u0 ^= bodies[other + 1].y; } " +
			"other = other + 7 & POWER - 1; } } SYNC u1 += bodies[lid].z;",
		"SYNC bodies[lid].y = <u>; atomic_add(&bodies[lid / 2].x, 3); SYNC u2 += bodies[ITEMS - 1 - lid].y + (bodies + 1)[lid - 1].x;",
		"SYNC if (lid < POWER && <some>) ring[(lid & <flip>) ^ 1] = n; SYNC u3 += ring[lid];",
	}},
	{class: statement, needs: localShapes | hasInput | hasOutput | knownGroups | inKernel, weight: 2, forms: []string{
		"if (<some>) u0 += in[gid ^ n];", "if (<some>) l0 += ((global const ulong *)in)[gid + n & 1023];", "u1 += in[2 * gid - (gid & n)];",
		"SYNC if (lid < POWER && <some> && get_local_size(1) * get_local_size(2) == 1) out[3 * TOTAL + gid - lid + <partner>] += <u>; SYNC",
	}},
}

// gatedRules are loops that do their ordered work only in some iterations, and sums that a thread may collect.
var gatedRules = []rule{
	{class: "gate", weight: 1, forms: []string{"(row[k] & 1)", "!(row[k] & 6)", "row[k] > a", "(k & n)", "row[k] + u3 & 1"}},
	{class: "walked", weight: 1, forms: []string{"global const uint *row = in + (gid & 255); int count = 32;", "global const uint *row = in + 3; int count = 20 + n % 20;"}},
	{class: statement, needs: countedLoops | hasInput | hasOutput, weight: 3, forms: []string{
		"{ <walked> for (int k = 0; k < count; k++) if (<gate>) { u0 = u0 * 3 + row[k + 1]; own[k] += row[k]; } }",
		"{ <walked> for (int k = 0; k < count; k++) { if (<gate>) continue; v0.xyz -= v0.yzw * row[k + 1]; if (row[k] & 8) own[u1++ & 31] = k; } }",
		"{ <walked> for (int k = 0; k < count; k++) { if (<gate>) u1 = u1 * 5 + row[k + 2]; else own[k] = k; } }",
		"{ <walked> for (int k = 0; k < count; k++) { if (<gate>) u1 = u1 * 5 + row[k + 2]; u2 = u2 * 3 + 1; } }",
		"{ <walked> Triple cells[40]; for (int k = 0; k < count; k++) cells[k].x = row[k], cells[k].z = k; " +
			"for (int k = 0; k < count; k++) if (<gate>) { u0 = u0 * 3 + cells[k].x; cells[k].z += cells[k].x; } u1 += cells[n % 20].z + cells[19].z; }",
		"for (int k = 0; k < 20; k++) own[k + 16] = own[k] * 3 + own[k + 1];", "for (int k = 0; k < 20; k++) own[k + 15] = own[k] * 3 + 1;",
	}},
	{class: statement, needs: localShapes | hasOutput | inKernel, weight: 3, forms: []string{
		"atomic_add(totals + (<u> & 7), <u>);", "if (<b>) atomic_inc(totals + 3);", "for (int k = 0; k < 40; k++) atomic_sub(totals + (a + k & 7), k);",
	}},
}
