// Sub-groups: their queries, votes and exchanges. A sub-group is 8 work-items in order of linear local ID.

@plain
uint __weft_group_items(void) { return __ir_localsize(0) * __ir_localsize(1) * __ir_localsize(2); }

@plain
uint get_max_sub_group_size(void) { return 8; }

@plain
uint get_sub_group_local_id(void) { return __ir_lane(); }

// The subtraction shows the vectorizer that the lanes of one sub-group agree.
@plain
uint get_sub_group_id(void) { return ((uint)get_local_linear_id() - __ir_lane()) / 8; }

@plain
uint get_sub_group_size(void) {
	uint items = __weft_group_items();
	return items % 8 == 0 ? 8 : min(items - get_sub_group_id() * 8, 8u);
}

@plain
uint get_num_sub_groups(void) { return (__weft_group_items() + 7) / 8; }

@plain
uint get_enqueued_num_sub_groups(void) {
	return (get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2) + 7) / 8;
}

@plain
void sub_group_barrier(uint flags) {
	if (flags == 0)
		__ir_lanebarrier(0);
	else if (flags == CLK_LOCAL_MEM_FENCE)
		__ir_lanebarrier(CLK_LOCAL_MEM_FENCE);
	else if (flags == CLK_GLOBAL_MEM_FENCE)
		__ir_lanebarrier(CLK_GLOBAL_MEM_FENCE);
	else
		__ir_lanebarrier(flags);
}

@plain
void sub_group_barrier(uint flags, memory_scope scope) {
	if (scope != memory_scope_sub_group)
		atomic_work_item_fence(flags, memory_order_release, scope);
	sub_group_barrier(flags);
	if (scope != memory_scope_sub_group)
		atomic_work_item_fence(flags, memory_order_acquire, scope);
}

// Every operation takes only the active work-items into account, so the non-uniform forms are the same.
@for FORM in '' non_uniform_
int sub_group_${FORM}any(int predicate) { return __ir_ballot(predicate) != 0; }

@for FORM in '' non_uniform_
int sub_group_${FORM}all(int predicate) { return __ir_ballot(!predicate) == 0; }

@plain
int sub_group_elect(void) { return __ir_lane() == ctz(__ir_ballot(true)); }

@for T in number
int sub_group_non_uniform_all_equal($T x) { return sub_group_non_uniform_all(x == sub_group_broadcast_first(x)); }

@for T in number*
$T sub_group_shuffle($T x, uint lane) {
#if $T.len == 1
	return __ir_exchange(x, lane);
#elif $T.len == 3
	return ($T)(sub_group_shuffle(x.xy, lane), sub_group_shuffle(x.z, lane));
#else
	return ($T)(sub_group_shuffle(x.lo, lane), sub_group_shuffle(x.hi, lane));
#endif
}

@for FORM in '' non_uniform_; T in number*
$T sub_group_${FORM}broadcast($T x, uint lane) { return sub_group_shuffle(x, lane); }

@for T in number*
$T sub_group_broadcast_first($T x) { return sub_group_shuffle(x, ctz(__ir_ballot(true))); }

@for WAY:OP in xor:^ up:- down:+; T in number*
$T sub_group_shuffle_$WAY($T x, uint step) { return sub_group_shuffle(x, __ir_lane() $OP step); }

@for T in number*
$T sub_group_rotate($T x, int step) { return sub_group_shuffle(x, __ir_lane() + step); }

@for T in number*
$T sub_group_clustered_rotate($T x, int step, uint size) {
	return sub_group_shuffle(x, (__ir_lane() & -size) | ((__ir_lane() + step) & (size - 1)));
}

@plain
uint4 sub_group_ballot(int predicate) { return (uint4)(__ir_ballot(predicate), 0, 0, 0); }

@plain
int sub_group_inverse_ballot(uint4 ballot) { return ballot.x >> __ir_lane() & 1; }

@plain
int sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return ballot.x >> lane & 1; }

@plain
uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(ballot.x & 0xff); }

@for KIND:LANES in inclusive:le exclusive:lt
uint sub_group_ballot_$KIND_scan(uint4 ballot) { return popcount(ballot.x & get_sub_group_$LANES_mask().x); }

@plain
uint sub_group_ballot_find_lsb(uint4 ballot) { return ctz(ballot.x & 0xff); }

@plain
uint sub_group_ballot_find_msb(uint4 ballot) { return 31 - clz(ballot.x & 0xff); }

// Each has its mask for the last lane, with the lanes above it as if the sub-group went on.
@for LANES:LAST in eq:0x0080u ge:0xff80u gt:0xff00u le:0x00ffu lt:0x007fu
uint4 get_sub_group_$LANES_mask(void) { return (uint4)($LAST >> (7 - __ir_lane()) & 0xff, 0, 0, 0); }
