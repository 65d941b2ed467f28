// Pipes and device-side enqueue.
#define ID get_global_id(0)

typedef struct { char tag; long value; } Packet;

kernel void fills_a_pipe(write_only pipe Packet packets) {
	Packet p;
	p.tag = 1, p.value = ID;
	write_pipe(packets, &p);
	reserve_id_t id = work_group_reserve_write_pipe(packets, get_local_size(0));
	if (is_valid_reserve_id(id)) {
		write_pipe(packets, id, get_local_id(0), &p);
		work_group_commit_write_pipe(packets, id);
	}
}

kernel void minds_an_empty_pipe(read_only pipe int numbers, global int *out) {
	int n;
	if (read_pipe(numbers, &n) == 0)
		out[ID] = n;
}

kernel void ignores_an_empty_pipe(read_only pipe int numbers, global int *out) {
	int n;
	read_pipe(numbers, &n);
	out[ID] = n; // want uninitialized: from n
}

kernel void child_follows_parent(global int *fresh, global int *out) {
	Packet p;
	p.tag = 1, p.value = 2;
	fresh[ID] = 1;
	if (ID == 0)
		enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(8), ^{ out[ID] = fresh[7 - ID] + p.value; });
}

kernel void faulty_child(global int *fresh, global int *out) { // range 1 1
	enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4, 4), ^{
		out[ID + 13] = 1; // want out-of-bounds: write of out[16]
		out[0] = ID + 1; // want data-race: write of out[0]
		out[ID + 1] = fresh[ID]; // want uninitialized: read of fresh[0]
	});
}
