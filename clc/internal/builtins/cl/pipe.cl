// Pipes. The compiler checks a call of read_pipe or its kin, and makes it one of these, in which a pipe
// is the address of a header that the packets follow.

// Each end counts packets from the pipe's creation. Reservations are committed in any order, so the other
// end is told of them whenever none is open. Nothing ever waits.
@declare __weft_pipe_end
typedef struct __attribute__((aligned(128))) { ulong reserved, committed, published; } __weft_pipe_end;

@declare __weft_pipe
typedef struct { uint packet_size, capacity; __weft_pipe_end read, write; } __weft_pipe;

// The size and the alignment are constants, which leaves one loop or none.
@plain
void __weft_copy(generic void* to, const generic void* from, uint size, uint align) {
	if (align >= 8)
		for (uint i = 0; i < size / 8; i++)
			((generic ulong*)to)[i] = ((const generic ulong*)from)[i];
	else if (align >= 4)
		for (uint i = 0; i < size / 4; i++)
			((generic uint*)to)[i] = ((const generic uint*)from)[i];
	else
		for (uint i = 0; i < size; i++)
			((generic uchar*)to)[i] = ((const generic uchar*)from)[i];
}

@plain
ulong __weft_count(global ulong* counter) { return atomic_load((volatile global atomic_ulong*)counter); }

// A reservation is its number of packets, above the place of the first.
@for END:OTHER:AHEAD in read:write:0 write:read:header->capacity
reserve_id_t __weft_reserve_$END_pipe(global void* p, uint packets) {
	global __weft_pipe* header = p;
	ulong first = __weft_count(&header->$END.reserved);
	do {
		if (first + packets > __weft_count(&header->$OTHER.published) + $AHEAD)
			return CLK_NULL_RESERVE_ID;
	} while (!atomic_compare_exchange_strong((volatile global atomic_ulong*)&header->$END.reserved, &first, first + packets));
	return __builtin_astype(upsample(packets, (uint)(first % header->capacity)), reserve_id_t);
}

@plain
bool is_valid_reserve_id(reserve_id_t id) { return as_long(id) != as_long(CLK_NULL_RESERVE_ID); }

@for END in read write
void __weft_commit_$END_pipe(global void* p, reserve_id_t id) {
	global __weft_pipe_end* end = &((global __weft_pipe*)p)->$END;
	if (!is_valid_reserve_id(id))
		return;
	ulong packets = as_ulong(id) >> 32;
	ulong committed = atomic_fetch_add((volatile global atomic_ulong*)&end->committed, packets) + packets;
	if (committed == __weft_count(&end->reserved))
		atomic_fetch_max((volatile global atomic_ulong*)&end->published, committed);
}

@for END:CONST:TO:FROM in read:'':packet:place write:const:place:packet
int __weft_$END_pipe(global void* p, reserve_id_t id, uint index, $CONST generic void* packet, uint size, uint align) {
	global __weft_pipe* header = p;
	if (!is_valid_reserve_id(id) || index >= as_ulong(id) >> 32)
		return -1;
	ulong slot = (as_ulong(id) & UINT_MAX) + index;
	if (slot >= header->capacity)
		slot -= header->capacity;
	global uchar* place = (global uchar*)(header + 1) + slot * header->packet_size;
	__weft_copy($TO, $FROM, size, align);
	return 0;
}

@for END:CONST in read:'' write:const
int __weft_$END_pipe(global void* p, $CONST generic void* packet, uint size, uint align) {
	reserve_id_t id = __weft_reserve_$END_pipe(p, 1u);
	int result = __weft_$END_pipe(p, id, 0u, packet, size, align);
	__weft_commit_$END_pipe(p, id);
	return result;
}

// One work-item acts for its group.
@for END in read write
reserve_id_t __weft_work_group_reserve_$END_pipe(global void* p, uint packets) {
	ulong id = get_local_linear_id() == 0 ? as_ulong(__weft_reserve_$END_pipe(p, packets)) : 0;
	return __builtin_astype(work_group_broadcast(id, (size_t)0, (size_t)0, (size_t)0), reserve_id_t);
}

@for END in read write
reserve_id_t __weft_sub_group_reserve_$END_pipe(global void* p, uint packets) {
	ulong id = get_sub_group_local_id() == 0 ? as_ulong(__weft_reserve_$END_pipe(p, packets)) : 0;
	return __builtin_astype(sub_group_broadcast(id, 0u), reserve_id_t);
}

@for GROUP:ID in work:get_local_linear_id sub:get_sub_group_local_id; END in read write
void __weft_$GROUP_group_commit_$END_pipe(global void* p, reserve_id_t id) {
	$GROUP_group_barrier(CLK_GLOBAL_MEM_FENCE);
	if ($ID() == 0)
		__weft_commit_$END_pipe(p, id);
}

// Whatever was read had been written before, so this order keeps the difference from being negative.
@plain
uint __weft_get_pipe_num_packets(global void* p) {
	global __weft_pipe* header = p;
	ulong read = __weft_count(&header->read.committed);
	return min(__weft_count(&header->write.committed) - read, (ulong)header->capacity);
}

@plain
uint __weft_get_pipe_max_packets(global void* p) { return ((global __weft_pipe*)p)->capacity; }
