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
	{class: statement, needs: localShapes | inKernel | localMemory | version3, weight: 1, forms: []string{
		"{ volatile local atomic_float *p = (local atomic_float *)<sum>; float v = <u> & 3, old = atomic_load(p); " +
			"while (!atomic_compare_exchange_weak(p, &old, old + v)); }",
	}},
}
