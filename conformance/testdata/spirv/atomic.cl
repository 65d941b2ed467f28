#include "record.h"

global uint counters[32] = {[5] = 50};
global uint* global chosen = &counters[5];

int whereabouts(void* p) { return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0); }

KERNEL {
	local int cells[16];
	uint x = RANDOM(0), y = RANDOM(1), id = get_local_id(0), own;
	local int* cell = &cells[id];
	global uint* counter = &counters[get_global_id(0)];
	RECORD(int4, (int4)(whereabouts(out), whereabouts(cell), whereabouts(&own), get_fence((void*)cell))) RECORD(long, chosen - counters)
	*cell = x;
	RECORD(int, atomic_add(cell, y)) RECORD(int, atomic_sub(cell, 3)) RECORD(int, atomic_inc(cell)) RECORD(int, atomic_dec(cell))
	RECORD(int, atomic_min(cell, y)) RECORD(int, atomic_max(cell, x)) RECORD(int, atomic_and(cell, y)) RECORD(int, atomic_or(cell, x))
	RECORD(int, atomic_xor(cell, y)) RECORD(int, atomic_xchg(cell, x & 1)) RECORD(int, atomic_cmpxchg(cell, 1, y)) RECORD(int, *cell)
	RECORD(uint, atomic_max(counter, x)) RECORD(uint, atomic_min(counter, y)) RECORD(uint, *counter)

	global atomic_uint* word = (global atomic_uint*)counter;
	atomic_store_explicit(word, x & 1, memory_order_release, memory_scope_device);
	own = 1;
	RECORD(int, atomic_compare_exchange_strong(word, &own, y)) RECORD(uint, own) RECORD(uint, atomic_load_explicit(word, memory_order_acquire))
	atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
	atomic_flag_clear((global atomic_flag*)counter);
	RECORD(int, atomic_flag_test_and_set((global atomic_flag*)counter)) RECORD(int, atomic_flag_test_and_set((global atomic_flag*)counter))
	atomic_store((global atomic_float*)counter, 1.5f);
	RECORD(float, atomic_fetch_add((global atomic_float*)counter, 2.0f)) RECORD(float, atomic_fetch_min((global atomic_float*)counter, -1.0f))
	RECORD(float, atomic_exchange((global atomic_float*)counter, 0.0f))
	RECORD(ulong4, (ulong4)(get_global_linear_id(), get_local_linear_id(), get_enqueued_local_size(0), 0))
}
