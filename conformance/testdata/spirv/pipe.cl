#include "record.h"

// Both ends belong to one pipe, which only the first work-group uses.
kernel void run(global uint* out, global const uint* in, read_only image2d_t image, write_only image2d_t canvas, write_only pipe uint4 head, read_only pipe uint4 tail) {
	if (get_group_id(0) != 0)
		return;
	uint4 packet = RANDOM4(0);
	reserve_id_t all = work_group_reserve_write_pipe(head, 16);
	RECORD(int2, (int2)(is_valid_reserve_id(all), write_pipe(head, all, 15 - get_local_id(0), &packet)))
	work_group_commit_write_pipe(head, all);
	all = work_group_reserve_read_pipe(tail, 16);
	RECORD(int, read_pipe(tail, all, get_local_id(0), &packet)) RECORD(uint4, packet)
	work_group_commit_read_pipe(tail, all);
	barrier(CLK_GLOBAL_MEM_FENCE);
	if (get_local_id(0) != 0)
		return;
	RECORD(int, write_pipe(head, &packet))
	reserve_id_t one = reserve_write_pipe(head, 1);
	RECORD(int, write_pipe(head, one, 0, (global const uint4*)in))
	commit_write_pipe(head, one);
	RECORD(uint2, (uint2)(get_pipe_num_packets(tail), get_pipe_max_packets(head))) RECORD(int, read_pipe(tail, &packet))
	one = reserve_read_pipe(tail, 1);
	RECORD(int, read_pipe(tail, one, 0, &packet)) RECORD(uint4, packet)
	commit_read_pipe(tail, one);
	RECORD(int, read_pipe(tail, &packet)) RECORD(int, is_valid_reserve_id(reserve_read_pipe(tail, 1)))
}
