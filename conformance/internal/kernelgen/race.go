package kernelgen

// atomicRules update totals in ways that give the same result in any order. Words 0 to 7 are added to, and
// the others each take one operation.
var atomicRules = []rule{
	{class: "set", needs: atomics, weight: 4, forms: []string{
		"atomic_add(totals + (<u> & 7), <u>);", "atomic_add(totals + (<g> & 7), <g>);", "atomic_max(totals + 8 + (<g> & 7), <u>);",
		"atomic_xor(totals + 16, <u>);", "atomic_min((global int *)totals + 17, <u>);", "atom_add((global ulong *)totals + 9, <l>);",
		"u0 += atomic_cmpxchg(out + 3 * TOTAL + gid, <u> & 1, <u>);",
		"{ uint add = <u>, old; volatile global uint *p = totals + (<u> & 7); do old = *p; while (atomic_cmpxchg(p, old, old + add) != old); }",
		"for (uint old = <u> & 1, most = <u>, found; old < most; old = found, u1++) if ((found = atomic_cmpxchg(out + 3 * TOTAL + gid, old, most)) == old) { u2 += found; break; }",
		// Whoever gets which, every ticket is drawn once.
		"{ uint ticket = atomic_inc(totals + 20 + (<u> & 1)); atomic_add(totals, ticket * ticket); }",
	}},
}

// raceRules read memory that others are writing. What they see depends on the schedule, so it goes into
// the variable r, which no ordinary expression uses, and from there into the ledger. That is the buffers debits
// and credits, which must be equal when the launch ends. Its accounts are:
//
//	0 to 7                  shared by all, each under one protocol
//	8 + gid                 a work-item's own
//	8 + TOTAL + group       under the group's lock in global memory
//	8 + 2 * TOTAL + group   under its lock in local memory
//	8 + 3 * TOTAL + group   under its ticket lock
//
// The classes:
//
//	<cell>     a pointer, the same for a whole group, to a word that anybody may change
//	<racy>     a uint that depends on such words
//	<stir>     a statement that changes one
//	<observe>  a statement that sets r
var raceRules = []rule{
	{class: "cell", weight: 1, forms: []string{"racy", "racy", "racy", "noise", "(racy + (<g> & 1))"}},
	{class: "racy", weight: 0, forms: []string{"0u"}},
	{class: "racy", weight: 3, forms: []string{"(*racy)", "(*noise)", "peek(racy)", "(*<cell>)", "(*<cell>)", "atomic_or(<cell>, 0)"}},
	{class: "racy", needs: version3, weight: 3, forms: []string{
		"atomic_load(racy)", "atomic_load(<cell>)", "atomic_load_explicit(<cell>, memory_order_relaxed)", "atomic_load_explicit(<cell>, memory_order_acquire)",
	}},
	{class: "racy", weight: 1.5, forms: []string{"(<racy> * 3 + <g>)", "(<racy> ^ <racy> >> 1)", "table[<racy> % 11]", "(<racy> & 8 ? <g> : 77u)"}},
	{class: "stir", weight: 0, forms: []string{";"}},
	{class: "stir", weight: 1, forms: []string{
		"atomic_inc(racy);", "{ atomic_inc(racy); atomic_inc(noise); }", "atomic_add(racy, gid);", "atomic_inc(<cell>);", "atomic_add(<cell>, <g> | 1);",
		"atomic_xchg(<cell>, gid);", "if (gid % 3 == 0) atomic_dec(<cell>);",
	}},
	{class: "observe", weight: 0, forms: []string{";"}},
	{class: "observe", weight: 1, forms: []string{
		"r = *racy;", "r = peek(racy) + 1;", "r = <racy>;", "r = <racy>;", "r = <racy>;", "{ <stir> r = <racy>; }", "if (<racy> & 8) r = <g>; else r = 5;",
		"for (; r < 5 && <racy> % 3; r++) <stir>", "for (int j = 0; j < (n & 3); j++) { r += <racy>; <stir> }",
	}},
	{class: statement, needs: races | hasLedger, weight: 1, forms: []string{
		"<stir>", "{ uint put = <u>; atomic_add(debits + 1, put - atomic_xchg(credits + 1, put)); }",
		"{ uint r = 0; <observe> debits[8 + gid] += r; <stir> credits[8 + gid] += r; }",
	}},
	// What a work-item saw before a barrier, it must still know after it.
	{class: statement, needs: races | hasLedger, weight: 4, sealed: true, forms: []string{
		"{ uint r = 0; <observe> debits[8 + gid] += r; <stir> SYNC credits[8 + gid] += r; }",
		"{ uint r = 0; <observe> <stir> debits[8 + gid] += r; {=} SYNC {=} credits[8 + gid] += r; }",
		"{ uint r = 0; <observe> atomic_add(debits + 2, r); <stir> if (<g> & 1) SYNC atomic_add(credits + 2, r); }",
		"{ uint r = 0; <observe> <stir> debits[8 + gid] += r >> 3 & 1; SYNC if (r & 8) credits[8 + gid]++; }",
		"{ uint r = 0; <observe> <stir> global const uint *p = in + (r & 4095); debits[8 + gid] += *p; SYNC credits[8 + gid] += *p; }",
		"{ uint r = 0, v = gid; <observe> <stir> debits[8 + gid] += v + (n & 3) * r; for (K = 0; K < (n & 3); K++) { v += r; SYNC } credits[8 + gid] += v; }",
		"{ uint r = 0; for (K = 0; K < (<g> & 3); K++) { <observe> <stir> debits[8 + gid] += r; SYNC credits[8 + gid] += r; {=loop} } }",
		// A queue of jobs: those that the work-items counted must add up to those that were taken.
		"{ uint r = 0; for (uint end = <g> % 1000; *(volatile global uint *)(credits + 3) < end; r++) atomic_inc(credits + 3); SYNC {=} atomic_add(debits + 3, r); }",
		"{ uint r = atomic_inc(totals + 22); SYNC {=} atomic_add(totals + 1, r * r); }",
	}},
}
