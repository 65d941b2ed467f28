#define ID get_global_id(0)
#define LID get_local_id(0)

kernel void neighbours(global int *data) { // range 4 4
	int next = data[ID + 1];
	data[ID] = next; // want data-race: write of data[1] races with a read by another work-item of the group
}

kernel void neighbours_with_equal_values(global int *zeros) { // range 4 4
	zeros[ID] = zeros[ID + 1]; // want data-race: no barrier(CLK_GLOBAL_MEM_FENCE) comes between them
}

kernel void one_target(global int *out) { // range 4 4
	out[0] = ID + 1; // want data-race: give each work-item its own element
}

kernel void one_value(global int *found) { found[0] = 1; }

kernel void own_elements(global int *data, global uchar *bytes, global int4 *vectors) {
	data[ID] += data[15];
	bytes[ID] += 1;
	if (ID % 2)
		vectors[ID / 2].xy = 1;
	else
		vectors[ID / 2].zw = 2;
}

kernel void wide_and_narrow(global int *words) { // range 2 2
	if (ID == 0)
		words[0] = -1;
	else
		((global uchar *)words)[3] = 7; // want data-race: 1 byte at byte 3 of words[0]
}

kernel void missing_barrier(global int *out) { // range 4 4
	local int tile[4];
	tile[LID] = 1;
	out[ID] = tile[3 - LID]; // want data-race: read of tile[3] races with a write
}

kernel void missing_second_barrier(global int *out) { // range 128 128
	local int tile[128];
	tile[LID] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[ID] = tile[0];
	if (LID == 127)
		tile[0] = 2; // want data-race: that read is here
}

kernel void wrong_flag(global int *data, global int *out) { // range 4 4
	data[ID] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[ID] = data[3 - ID]; // want data-race: but lacks CLK_GLOBAL_MEM_FENCE
}

kernel void reduction(global int *in, global int *out, local int *sums) { // range 256 128
	sums[LID] = in[ID];
	for (int step = 64; step > 0; step /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (LID < step)
			sums[LID] += sums[LID + step];
	}
	if (LID == 0)
		out[get_group_id(0)] = sums[0];
}

kernel void assumes_warps(volatile local int *sums) { // range 4 4
	sums[LID] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (LID < 2)
		sums[LID] += sums[LID + 2];
	if (LID < 1)
		sums[0] += sums[1]; // want data-race: read of sums[1]
}

kernel void between_groups(global int *data, global int *out) {
	data[ID] = 9;
	barrier(CLK_GLOBAL_MEM_FENCE);
	if (ID == 7)
		out[0] = data[0]; // want data-race: no barrier orders two work-groups
}

kernel void reader_of_another_group(global int *data, global int *out) {
	out[ID] = data[0];
	barrier(CLK_GLOBAL_MEM_FENCE);
	if (ID == 7)
		data[0] = 1; // want data-race: a work-item of another group
}

kernel void one_texel(write_only image2d_t image) {
	write_imagef(image, (int2)0, ID / 8.0f); // want data-race: write of texel (0, 0) of image by write_imagef
}

kernel void counts(global int *total) {
	local int count;
	if (LID == 0)
		count = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_inc(&count);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (LID == 0)
		atomic_add(total, count);
}

kernel void clears_while_others_count(global int *total) {
	if (ID == 0)
		*total = 5;
	atomic_inc(total); // want data-race: safe only against other atomic operations
}

kernel void reads_while_others_count(global int *total, global int *out) { // range 4 4
	atomic_inc(total);
	out[ID] = *total; // want data-race: races with an atomic update
}

void add_float(global float *sum, global float *x) {
	union { uint bits; float value; } old, sum_with_x;
	do {
		old.value = *sum;
		sum_with_x.value = old.value + *x;
	} while (atomic_cmpxchg((global uint *)sum, old.bits, sum_with_x.bits) != old.bits);
}

kernel void compare_exchange_loop(global float *sum, global float *in) { // range 256 128
	add_float(sum, in + ID);
}

kernel void tests_before_maximum(global int *best, global int *in) {
	if (in[ID] > *best)
		atomic_max(best, in[ID]);
}

kernel void loses_updates(global int *total) { // range 4 4
	atomic_xchg(total, *total + 1); // want data-race: by atomic_xchg
}

kernel void spin_lock(global int *zeros, global int *total) { // range 256 128
	while (atomic_cmpxchg(zeros, 0, 1))
		;
	*total += ID;
	atomic_xchg(zeros, 0);
}

kernel void lock_for_each_bucket(volatile global int *zeros, global int *buckets) { // range 64 16
	for (int i = 0; i < 12; i++) {
		int bucket = (ID + i) % 16;
		for (bool done = false; !done;) {
			if (!zeros[bucket] && !atomic_xchg(zeros + bucket, 1)) {
				mem_fence(CLK_GLOBAL_MEM_FENCE);
				buckets[bucket]++;
				mem_fence(CLK_GLOBAL_MEM_FENCE);
				atomic_xchg(zeros + bucket, 0);
				done = true;
			}
		}
	}
}

kernel void nested_locks(global int *zeros, global int *totals) {
	while (atomic_cmpxchg(zeros, 0, 1))
		;
	while (atomic_cmpxchg(zeros + 1, 0, 1))
		;
	totals[1]++;
	atomic_xchg(zeros + 1, 0);
	totals[0]++;
	atomic_xchg(zeros, 0);
}

kernel void different_locks(global int *zeros, global int *total) { // range 2 1
	while (atomic_cmpxchg(zeros + ID, 0, 1))
		;
	*total = ID + 1; // want data-race: write of total[0]
	atomic_xchg(zeros + ID, 0);
}

kernel void unlocks_too_early(global int *zeros, global int *total) { // range 2 1
	while (atomic_cmpxchg(zeros, 0, 1))
		;
	atomic_xchg(zeros, 0);
	*total = ID + 1; // want data-race: write of total[0]
}

// The first group waits for the last, and the first warp for the second.
kernel void message(global int *zeros, global int *data, global int *out) { // range 384 128
	if (ID == 383 || ID == 127) {
		data[ID] = 42;
		mem_fence(CLK_GLOBAL_MEM_FENCE);
		atomic_inc(zeros);
	} else if (ID == 0) {
		while (atomic_add(zeros, 0) < 2)
			;
		out[0] = data[383] + data[127];
	}
}

kernel void message_without_fence(global int *zeros, global int *data, global int *out) { // range 2 1
	if (ID == 1) {
		data[0] = 42;
		atomic_inc(zeros);
	} else {
		while (atomic_add(zeros, 0) == 0)
			;
		out[0] = data[0]; // want data-race: read of data[0]
	}
}

kernel void last_group_sums(global int *zeros, global int *parts, global int *out) { // range 16 4
	local bool is_last;
	parts[ID] = 1;
	barrier(CLK_GLOBAL_MEM_FENCE);
	if (LID == 0)
		is_last = atomic_inc(zeros) == get_num_groups(0) - 1;
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
	if (is_last)
		out[LID] = parts[LID] + parts[LID + 4] + parts[LID + 8] + parts[LID + 12];
}

kernel void prints(global int *in) { printf("%d\n", in[ID]); }
