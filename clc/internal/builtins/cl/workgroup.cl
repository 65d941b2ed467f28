// Work-group collectives. A group runs on one thread, so a tree would gain nothing: the work-items leave their
// values in local memory, and the first goes through them between two barriers. After the second barrier each
// reads only what no later call writes before its own first barrier.

@list group_integers
int uint long ulong

@list group_numbers
group_integers float double

@for OP in add mul and or xor; T in group_integers
$T __weft_join_$OP($T x, $T y) { return __ir_$OP(x, y); }

@for OP in min max; T in group_integers
$T __weft_join_$OP($T x, $T y) { return $OP(x, y); }

@for OP:HOW in add:__ir_fadd mul:__ir_fmul min:fmin max:fmax; T in float double
$T __weft_join_$OP($T x, $T y) { return $HOW(x, y); }

// Gives the values of all work-items, once all have come. The largest group has 4096.
@for T in group_numbers
local $T* __weft_gather($T x) {
	local $T __weft_values[4096];
	__weft_values[get_local_linear_id()] = x;
	barrier(CLK_LOCAL_MEM_FENCE);
	return __weft_values;
}

// The vectorizer sees in the first test that the region is for one work-item, and gives the lanes to its loop.
@plain
bool __weft_leads_group(void) { return __ir_localid(0) == 0 && __ir_localid(1) + __ir_localid(2) == 0; }

@for OP:START in add:0 mul:1 and:-1 or:0 xor:0; T in group_integers
$T __weft_identity_$OP($T x) { return $START; }

@for T in group_integers
$T __weft_identity_min($T x) { return $T.max; }

@for T in group_integers
$T __weft_identity_max($T x) { return $T.min; }

@for OP in add mul min max and or xor; T in group_integers
$T work_group_reduce_$OP($T x) {
	local $T __weft_result;
	local $T* values = __weft_gather(x);
	if (__weft_leads_group()) {
		$T result = __weft_identity_$OP(x);
		for (int i = 0, items = __weft_group_items(); i < items; i++)
			result = __weft_join_$OP(result, values[i]);
		__weft_result = result;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	return __weft_result;
}

@for OP in add mul min max and or xor; T in group_integers
$T work_group_scan_exclusive_$OP($T x) {
	local $T* values = __weft_gather(x);
	if (__weft_leads_group()) {
		$T before = __weft_identity_$OP(x);
		for (int i = 0, items = __weft_group_items(); i < items; i++) {
			$T own = values[i];
			values[i] = before;
			before = __weft_join_$OP(before, own);
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	return values[get_local_linear_id()];
}

@for OP in add mul min max and or xor; T in group_integers
$T work_group_scan_inclusive_$OP($T x) { return __weft_join_$OP(work_group_scan_exclusive_$OP(x), x); }

// Floats keep the order that is written here. Eight partial results keep the processor busy.
@for OP in add mul min max; T in float double
@half
$T work_group_reduce_$OP($T x) {
	local $T __weft_result;
	local $T* values = __weft_gather(x);
	if (get_local_linear_id() == 0) {
		int items = __weft_group_items(), whole = items & -8;
		$T result = values[0];
		if (whole > 0) {
			$T parts[8];
			for (int k = 0; k < 8; k++)
				parts[k] = values[k];
			for (int i = 8; i < whole; i += 8)
				for (int k = 0; k < 8; k++)
					parts[k] = __weft_join_$OP(parts[k], values[i + k]);
			result = parts[0];
			for (int k = 1; k < 8; k++)
				result = __weft_join_$OP(result, parts[k]);
		}
		for (int i = max(whole, 1); i < items; i++)
			result = __weft_join_$OP(result, values[i]);
		__weft_result = result;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	return __weft_result;
}

// Each sub-group scans its own values, which leaves the first work-item to scan their totals.
@for KIND:OWN in inclusive:through exclusive:before; OP in add mul min max; T in float double
@half
$T work_group_scan_$KIND_$OP($T x) {
	local $T __weft_carries[4096 / 8];
	$T before = __weft_lanes_scan_exclusive_$OP(x), through = __weft_join_$OP(before, x);
	local $T* values = __weft_gather(through);
	if (get_local_linear_id() == 0) {
		$T carry = __weft_carries[0] = before;
		for (int i = 1; i < get_num_sub_groups(); i++)
			__weft_carries[i] = carry = __weft_join_$OP(carry, values[8 * i - 1]);
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	return __weft_join_$OP(__weft_carries[get_sub_group_id()], $OWN);
}

@for KIND in reduce scans; OP in and or xor
int work_group_$KIND_logical_$OP(int predicate) { return work_group_$KIND_$OP(predicate != 0) & 1; }

@for VOTE:OP in all:and any:or
int work_group_$VOTE(int predicate) { return work_group_reduce_logical_$OP(predicate); }

@for T in group_numbers half
$T work_group_broadcast($T value, size_t item) {
	local $T __weft_chosen;
	if (get_local_linear_id() == item)
		__weft_chosen = value;
	barrier(CLK_LOCAL_MEM_FENCE);
	$T result = __weft_chosen;
	barrier(CLK_LOCAL_MEM_FENCE);
	return result;
}

@for T in group_numbers half
$T work_group_broadcast($T value, size_t x, size_t y) { return work_group_broadcast(value, y * __ir_localsize(0) + x); }

@for T in group_numbers half
$T work_group_broadcast($T value, size_t x, size_t y, size_t z) { return work_group_broadcast(value, x, z * __ir_localsize(1) + y); }
