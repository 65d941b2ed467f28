#define ID get_global_id(0)
#define LID get_local_id(0)

kernel void returns_early(global int *out) {
	if (ID >= 7)
		return;
	barrier(CLK_LOCAL_MEM_FENCE); // want barrier-divergence: only 3 of the 4 work-items
}

kernel void two_barriers(global int *out) {
	if (LID == 0)
		barrier(CLK_LOCAL_MEM_FENCE); // want barrier-divergence: another waits here instead
	else
		barrier(CLK_LOCAL_MEM_FENCE);
}

void meet(void) {
	barrier(CLK_LOCAL_MEM_FENCE); // want barrier-divergence: in meet, called at
}

kernel void two_calls(global int *out) {
	if (LID == 0)
		meet();
	else
		meet();
}

kernel void uneven_loop(global int *out) { // range 2 2
	for (int i = 0; i <= LID; i++)
		barrier(CLK_LOCAL_MEM_FENCE); // want barrier-divergence: has left the kernel
}

#ifndef CONSTANT_FLAGS
kernel void different_flags(global int *out) {
	barrier(LID ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); // want barrier-divergence: different flags
}
#endif

kernel void whole_groups_differ(global int *out) { // range 300 100
	if (get_group_id(0) == 1)
		return;
	for (int i = 0; i <= get_group_id(0); i++)
		meet();
}

kernel void copies_in_and_out(global int *data, local int *tile) {
	event_t event = 0;
	for (int part = 0; part < 2; part++)
		event = async_work_group_copy(tile + 2 * part, data + 4 * get_group_id(0) + 2 * part, 2, event);
	wait_group_events(1, &event);
	tile[LID + 4] = tile[3 - LID];
	barrier(CLK_LOCAL_MEM_FENCE);
	event = async_work_group_strided_copy(data + 8 + get_group_id(0), tile + 4, 4, 2, 0);
	wait_group_events(1, &event);
}

kernel void double_buffering(global int *in, global int *out, local int *tiles) {
	event_t events[2] = {async_work_group_copy(tiles, in, 4, 0)};
	for (int i = 0; i < 4; i++) {
		if (i < 3)
			events[~i & 1] = async_work_group_copy(tiles + (~i & 1) * 4, in + 4 * (i + 1), 4, 0);
		wait_group_events(1, events + (i & 1));
		out[ID] += tiles[(i & 1) * 4 + 3 - LID];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
}

kernel void copies_three_components(global float3 *out, local float3 *tile) {
	tile[LID] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	event_t event = async_work_group_copy(out + 4 * get_group_id(0), tile, 4, 0);
	wait_group_events(1, &event);
}

kernel void own_arguments(global int *in, local int *tile) {
	event_t event = async_work_group_copy(tile, in, LID + 1, 0); // want async-copy: different arguments
	wait_group_events(1, &event);
}

kernel void one_copies(global int *in, local int *tile) {
	if (LID == 0)
		async_work_group_copy(tile, in, 4, 0); // want async-copy: not called by all // want async-copy: without waiting
}

kernel void never_waits(global int *in, local int *tile) {
	async_work_group_copy(tile, in, 4, 0); // want async-copy: the group ends without waiting
}

kernel void waits_for_nothing(global int *in) {
	event_t event = 0;
	wait_group_events(1, &event); // want async-copy: no async copy has returned
}

kernel void barrier_is_no_wait(global int *in, global int *out, local int *tile) {
	event_t event = async_work_group_copy(tile, in, 4, 0);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[ID] = tile[LID]; // want data-race: the copy may run at any time
	wait_group_events(1, &event);
}

kernel void copies_too_soon(global int *out, local int *tile) { // range 4 4
	tile[LID] = 1;
	event_t event = async_work_group_copy(out, tile, 4, 0); // want data-race: by async_work_group_copy
	wait_group_events(1, &event);
}
