#include "record.h"
#define NOW get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT

KERNEL {
	if (get_global_id(0) != 0)
		return;
	uint x = RANDOM(0);
	clk_event_t gate = create_user_event(), first, marker;
	int status = enqueue_kernel(NOW, ndrange_1D(6, 3), 1, &gate, &first, ^(local void* unused, local void* memory) {
		local uint* tile = memory;
		tile[get_local_id(0)] = x + get_global_id(0);
		barrier(CLK_LOCAL_MEM_FENCE);
		RECORD(uint, tile[2 - get_local_id(0)])
	}, 1u, 12u);
	RECORD(int, enqueue_marker(get_default_queue(), 1, &first, &marker))
	size_t offset[] = {2, 5}, size[] = {4, 1}, group[] = {2, 1};
	status |= enqueue_kernel(NOW, ndrange_2D(offset, size, group), 1, &marker, NULL, ^{
		RECORD(ulong4, (ulong4)(get_work_dim(), get_global_id(1), get_global_size(0), get_local_id(0)))
	});
	RECORD(int, status)
	retain_event(first);
	release_event(first);
	set_user_event_status(gate, CL_COMPLETE);
	RECORD(int2, (int2)(is_valid_event(first), is_valid_event(CLK_NULL_EVENT)))
	RECORD(uint2, (uint2)(get_kernel_work_group_size(^{ out[0] = x; }), get_kernel_preferred_work_group_size_multiple(^{ out[1] = x; })))
}
