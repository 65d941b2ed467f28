// The memory model of OpenCL C 2.0.
#define ID get_global_id(0)
#define LID get_local_id(0)

#define SEND(order, scope) atomic_store_explicit(zeros, 1, memory_order_##order, memory_scope_##scope)
#define AWAIT(order, scope) while (!atomic_load_explicit(zeros, memory_order_##order, memory_scope_##scope))
#define FENCE(flags, order, scope) atomic_work_item_fence(flags, memory_order_##order, memory_scope_##scope)

kernel void release_and_acquire(global atomic_int *zeros, global int *data) { // range 2 1
	if (ID == 1) {
		data[0] = 42;
		SEND(release, device);
	} else {
		AWAIT(acquire, device);
		data[1] = data[0];
	}
}

kernel void no_release(global atomic_int *zeros, global int *data) { // range 2 1
	if (ID == 1) {
		data[0] = 42;
		SEND(relaxed, device);
	} else {
		AWAIT(acquire, device);
		data[1] = data[0]; // want data-race: read of data[0]
	}
}

kernel void no_acquire(global atomic_int *zeros, global int *data) { // range 2 2
	if (ID == 1) {
		data[0] = 42;
		SEND(release, device);
	} else {
		AWAIT(relaxed, device);
		data[1] = data[0]; // want data-race: read of data[0]
	}
}

kernel void fences(global atomic_int *zeros, global int *data) { // range 2 1
	if (ID == 1) {
		data[0] = 42;
		FENCE(CLK_GLOBAL_MEM_FENCE, release, device);
		SEND(relaxed, device);
	} else {
		AWAIT(relaxed, device);
		FENCE(CLK_GLOBAL_MEM_FENCE, acquire, device);
		data[1] = data[0];
	}
}

kernel void narrow_fence(global atomic_int *zeros, global int *data) { // range 2 1
	if (ID == 1) {
		data[0] = 42;
		FENCE(CLK_GLOBAL_MEM_FENCE, release, work_group);
		SEND(relaxed, device);
	} else {
		AWAIT(acquire, device);
		data[1] = data[0]; // want data-race: read of data[0]
	}
}

kernel void within_a_group(global atomic_int *zeros, global int *data) { // range 128 128
	if (ID == 100) {
		data[0] = 42;
		SEND(release, work_group);
	} else if (ID == 0) {
		AWAIT(acquire, work_group);
		data[1] = data[0];
	}
}

kernel void narrow_scope(global atomic_int *zeros) {
	atomic_fetch_add_explicit(zeros, 1, memory_order_relaxed, memory_scope_work_group); // want data-race: the scope of each
}

kernel void scope_of_each_group(global atomic_int *zeros) {
	atomic_fetch_add_explicit(zeros + get_group_id(0), 1, memory_order_relaxed, memory_scope_work_group);
}

kernel void relay(global atomic_int *zeros, global int *data) { // range 12 1
	if (ID > 0)
		while (!atomic_load(zeros + ID - 1))
			;
	data[ID] = data[0] + data[ID / 2];
	atomic_store(zeros + ID, 1);
}

kernel void device_barrier(global atomic_int *zeros, global int *data, global int *out) { // range 12 4
	for (int round = 1; round <= 4; round++) {
		if (round % 2)
			data[ID] = round;
		else
			out[ID] = data[11 - ID];
		work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
		if (LID == 0)
			for (atomic_fetch_add(zeros, 1); atomic_load(zeros) < 3 * round;)
				;
		work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
	}
}

kernel void flag_as_lock(global atomic_flag *zeros, global int *total) { // range 32 8
	while (atomic_flag_test_and_set_explicit(zeros, memory_order_acquire))
		;
	*total += ID;
	atomic_flag_clear_explicit(zeros, memory_order_release);
}

kernel void weak_exchange_loop(global atomic_int *product) {
	int old = atomic_load_explicit(product, memory_order_relaxed);
	while (!atomic_compare_exchange_weak(product, &old, old * 3 + 1))
		;
}

void set(int *to, int i) {
	to[i] = 1; // want out-of-bounds: tile has 4 elements of 4 bytes in local memory
}

kernel void generic_pointers(global int *out) {
	local int tile[4];
	int own[1];
	set(out, ID);
	set(own, 0);
	set(tile, LID + 1);
	out[ID] = own[0];
}

global int calls[8];

kernel void program_scope(global int *out) {
	calls[ID]++;
	out[ID] = calls[ID];
}

kernel void program_scope_bugs(global int *out) { // range 4 4
	calls[0] = ID; // want data-race: write of calls[0]
	out[ID] = calls[ID + 5]; // want out-of-bounds: calls has 8 elements
}

kernel void last_group_is_smaller(global int *out, local int *tile) { // range 10 4
	tile[LID] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[ID] = tile[get_local_size(0) - 1];
	out[ID] = tile[get_enqueued_local_size(0) - 1]; // want uninitialized: work-item 8 (local 0 in group 2)
}
