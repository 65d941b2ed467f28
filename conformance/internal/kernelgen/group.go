package kernelgen

// groupRules are what the work-items of a group do together. SYNC is a barrier.
var groupRules = []rule{
	{class: statement, weight: 4, forms: []string{
		"SYNC if (lid < (<g> & 63)) {} SYNC", "SYNC if (get_local_id(0) == (<g> & 3)) {} SYNC", "SYNC if (lid <= (int)<g> && <b>) {} SYNC", "SYNC",
		"if (<g> & 1) {=} else {=}", "if (<g> & 1) SYNC u0 += <u>; if (<g> & 2) SYNC u1 ^= <u>; if (<g> & 1) SYNC",
		"if ((<g> + (in[gid + 1024] + gid < gid) - (in[gid + 1024] > ~gid)) & 1) {=}", "if ((<g> + (x < 0)) & 1) {=}",
		"for (K = 0; K < (<g> & 3); K++) {=loop}",
		"{ global const uint *p = in + gid; for (K = 0; K < (<g> & 3); K++, p += 64) { u1 += *p; SYNC p += n & 7; u2 += *p; {=loop} } }",
	}},
	{class: statement, needs: together, weight: 0.4, forms: []string{"g0 = <g>;"}},
	{class: statement, weight: 2.5, forms: []string{
		"{ uint from = <u> % ITEMS; SYNC u0 += tile[from]; SYNC }", "tile[lid] = <u>; SYNC u1 ^= tile[ITEMS - 1 - lid]; SYNC",
		"SYNC u2 += lid >= (int)(<g> & 15) + 16 ? tile[lid - 16] : tally[<g> & 3]; SYNC", "SYNC u3 += SUM4(tally); SYNC",
		"for (K = ITEMS / 2; K > 0; K /= 4) { SYNC if (lid < K) tile[lid] += tile[lid + K]; } SYNC u3 += tile[0]; SYNC",
		"SYNC u0 ^= shelf[<u> % (12 * ITEMS)]; SYNC", "SYNC g0 = tile[<g> % ITEMS]; SYNC",
		"SYNC { uint kept = tile[<g> % ITEMS] + tally[1]; SYNC tile[lid] = <u>; {=} SYNC u1 += kept; }",
		"SYNC { uint kept = 0; if (lid == 0) kept = tally[0]++; SYNC u2 += kept + tally[0]; } SYNC",
	}},
	{class: "set", weight: 2, forms: []string{"atomic_add(tally + (<u> & 3), <u>);", "u1 += atomic_xchg(tile + lid, <u>);", "tile[lid] += <u>;"}},
	{class: statement, needs: collectives | together, weight: 3, forms: []string{
		"u0 += work_group_reduce_add(<u>);", "g0 = work_group_reduce_max(<u>);", "u1 ^= work_group_scan_inclusive_add(<u>);",
		"l0 += work_group_scan_exclusive_min(<l>);", "u2 += work_group_broadcast(<u>, 0, 0, 0);", "if (work_group_any(<b>)) {=}",
	}},
}

// subGroupRules may stand anywhere, since Weft defines which work-items are active, and what a shuffle
// from an inactive one gives.
var subGroupRules = []rule{
	{class: "u", needs: subGroups, weight: 1, forms: []string{"get_sub_group_local_id()", "get_sub_group_id()", "get_sub_group_size()", "(uint)sub_group_elect()"}},
	{class: "u", needs: subGroups, weight: 3, forms: []string{
		"sub_group_non_uniform_reduce_add(<u>)", "sub_group_non_uniform_reduce_max(<u>)", "sub_group_non_uniform_scan_inclusive_add(<u>)",
		"sub_group_non_uniform_scan_exclusive_xor(<u>)", "sub_group_shuffle(<u>, <u> & 7)", "sub_group_shuffle_xor(<u>, 1)", "sub_group_shuffle_xor(<u>, <g> & 7)",
		"sub_group_non_uniform_broadcast(<u>, <g> & 7)", "sub_group_broadcast_first(<u>)", "sub_group_ballot(<b>).x", "sub_group_clustered_reduce_add(<u>, 4)",
		"sub_group_rotate(<u>, 3)", "(uint)sub_group_non_uniform_reduce_min((short)<u>)",
	}},
	{class: "l", needs: subGroups, weight: 1, forms: []string{"sub_group_non_uniform_reduce_add(<l>)", "sub_group_shuffle(<l>, <u> & 7)"}},
	{class: "f", needs: subGroups, weight: 1, forms: []string{"sub_group_non_uniform_reduce_add(<f>)", "sub_group_non_uniform_scan_inclusive_mul(<f>)"}},
	{class: "b", needs: subGroups, weight: 2, forms: []string{"sub_group_non_uniform_any(<b>)", "sub_group_non_uniform_all(<b>)", "sub_group_non_uniform_all_equal(<u>)"}},
	{class: statement, needs: subGroups | together | allArrive, weight: 1.5, forms: []string{
		"u0 += sub_group_reduce_add(<u>);", "u1 ^= sub_group_scan_exclusive_max(<u>);", "u2 += sub_group_broadcast(<u>, 0);",
		"tile[lid] = <u>; sub_group_barrier(CLK_LOCAL_MEM_FENCE); u3 += tile[lid & ~7]; sub_group_barrier(CLK_LOCAL_MEM_FENCE);",
	}},
}
