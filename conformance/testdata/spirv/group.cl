#include "record.h"
#define FORMS(group, op, T, x) RECORD(T##4, (T##4)(group##_reduce_##op(x), group##_scan_inclusive_##op(x), group##_scan_exclusive_##op(x), 0))
#define EXTREMES(group, op) FORMS(group, op, int, s) FORMS(group, op, uint, u) FORMS(group, op, float, f)
#define BASIC(group) FORMS(group, add, uint, u) FORMS(group, add, float, f) EXTREMES(group, min) EXTREMES(group, max)
#define MORE(group) FORMS(group, mul, uint, u) FORMS(group, mul, float, f) FORMS(group, and, uint, u) FORMS(group, or, uint, u) \
	FORMS(group, xor, uint, u) FORMS(group, logical_and, int, bit) FORMS(group, logical_or, int, bit) FORMS(group, logical_xor, int, bit)

KERNEL {
	uint u = RANDOM(0), v = RANDOM(1), lane = get_sub_group_local_id();
	int s = u, bit = u & 1;
	float f = s * 0x1p-30f;
	RECORD(uint8, (uint8)(get_sub_group_size(), get_max_sub_group_size(), get_num_sub_groups(), get_enqueued_num_sub_groups(), get_sub_group_id(), lane, 0, 0))
	BASIC(work_group) BASIC(sub_group)
	RECORD(int4, (int4)(work_group_all(bit), work_group_any(bit), sub_group_all(bit), sub_group_any(bit)) != 0)
	RECORD(int2, (int2)(work_group_broadcast(s, 11), work_group_broadcast(s, 3, 0))) RECORD(float, sub_group_broadcast(f, 5))
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	RECORD(int, sub_group_shuffle(s, v & 7)) RECORD(float, sub_group_shuffle_xor(f, 3))
	int up = sub_group_shuffle_up(s, 2), down = sub_group_shuffle_down(s, 3);
	RECORD(int2, (int2)(lane >= 2 ? up : 0, lane < 5 ? down : 0)) RECORD(uint, sub_group_rotate(u, 3)) RECORD(uint, sub_group_clustered_rotate(u, 1, 4))
	RECORD(uint, sub_group_clustered_reduce_add(u, 2)) RECORD(int, sub_group_clustered_reduce_max(s, 4))
	RECORD(uint4, get_sub_group_eq_mask()) RECORD(uint4, get_sub_group_ge_mask()) RECORD(uint4, get_sub_group_gt_mask())
	RECORD(uint4, get_sub_group_le_mask()) RECORD(uint4, get_sub_group_lt_mask())
	uint4 votes = sub_group_ballot(bit || lane == 6);
	RECORD(uint4, votes) RECORD(int2, (int2)(sub_group_inverse_ballot(votes), sub_group_ballot_bit_extract(votes, 2)) != 0)
	RECORD(uint4, (uint4)(sub_group_ballot_bit_count(votes), sub_group_ballot_inclusive_scan(votes), sub_group_ballot_exclusive_scan(votes), 0))
	RECORD(uint2, (uint2)(sub_group_ballot_find_lsb(votes), sub_group_ballot_find_msb(votes)))
	if (v & 3 || lane == 4) {
		BASIC(sub_group_non_uniform) MORE(sub_group_non_uniform)
		RECORD(int4, (int4)(sub_group_elect(), sub_group_non_uniform_all(bit), sub_group_non_uniform_any(bit), sub_group_non_uniform_all_equal(bit)) != 0)
		RECORD(int2, (int2)(sub_group_broadcast_first(s), sub_group_non_uniform_broadcast(s, 4)))
	}
}
