#define ID get_global_id(0)
#define LID get_local_id(0)

kernel void sub_group_exchange(global int *out, local int *tile) { // range 32 16
	tile[LID] = ID;
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	out[ID] = tile[LID ^ 7];
}

kernel void beyond_the_sub_group(global int *out, local int *tile) { // range 16 16
	tile[LID] = ID; // want data-race: write of tile[8]
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	if (LID < 8)
		prefetch(out, tile[LID + 8]);
}

kernel void part_of_a_sub_group(global int *out) { // range 8 8
	if (LID < 5)
		out[ID] = sub_group_reduce_add(1); // want barrier-divergence: sub_group_reduce_add is reached by only 5 of the 8
}

kernel void non_uniform(global int *out) { // range 12 12
	out[ID] = sub_group_scan_inclusive_add(1) + sub_group_broadcast(7, 0) + sub_group_all(1);
	if (LID % 3)
		out[ID] = sub_group_non_uniform_reduce_max(out[ID]) + sub_group_ballot(1).x + sub_group_broadcast_first(1) + sub_group_elect() +
			sub_group_non_uniform_all_equal(1) + sub_group_non_uniform_any(1) + sub_group_non_uniform_broadcast(1, 2) + sub_group_clustered_reduce_add(1, 4);
}

kernel void broadcasts_what_one_has(global int *out) { // range 16 16
	int x, y;
	if (get_sub_group_local_id() == 2)
		x = 1;
	if (LID == 5)
		y = 1;
	out[ID] = sub_group_broadcast(x, 2) + work_group_broadcast(y, 5);
	out[ID] = sub_group_reduce_add(x); // want uninitialized: from x
	out[ID] = work_group_reduce_add(y); // want uninitialized: from y
}

kernel void shuffles_from_the_absent(global int *out) { // range 8 8
	if (LID < 4)
		out[ID] = sub_group_shuffle(1, 6); // want uninitialized: does not take part in this sub_group_shuffle
}

kernel void work_group_functions(global int *out) { // range 42 21
	for (int i = 0; i < 2; i++)
		out[ID] = work_group_scan_exclusive_add(out[ID]) + work_group_reduce_min(i) + work_group_any(LID == 3);
}

kernel void part_of_a_work_group(global int *out) { // range 16 16
	if (LID < 8)
		work_group_reduce_add(1); // want barrier-divergence: work_group_reduce_add is reached by only 8 of the 16
}
