// Work-item functions, barriers and fences.

@plain
uint get_work_dim(void) { return __ir_workdim(); }

// The dimension is nearly always a constant, which leaves one query.
@for WHAT:QUERY:BEYOND in work_item_queries
size_t get_$WHAT(uint dim) {
	return dim == 0 ? __ir_$QUERY(0) : dim == 1 ? __ir_$QUERY(1) : dim == 2 ? __ir_$QUERY(2) : $BEYOND;
}

// Each has its IR operation and its answer beyond the third dimension.
@list work_item_queries
global_id:globalid:0  local_id:localid:0  group_id:groupid:0  global_offset:globaloffset:0
global_size:globalsize:1  local_size:localsize:1  enqueued_local_size:enqueuedsize:1  num_groups:numgroups:1

@plain
size_t get_global_linear_id(void) {
	size_t x = __ir_globalid(0) - __ir_globaloffset(0);
	size_t y = __ir_globalid(1) - __ir_globaloffset(1);
	size_t z = __ir_globalid(2) - __ir_globaloffset(2);
	return (z * __ir_globalsize(1) + y) * __ir_globalsize(0) + x;
}

@plain
size_t get_local_linear_id(void) {
	return (__ir_localid(2) * __ir_localsize(1) + __ir_localid(1)) * __ir_localsize(0) + __ir_localid(0);
}

// The intrinsics keep flags only if they are constants, and order all memory otherwise.
@for NAME:OP in barrier:barrier work_group_barrier:barrier mem_fence:fence read_mem_fence:fence write_mem_fence:fence
void $NAME(uint flags) {
	if (flags == CLK_LOCAL_MEM_FENCE)
		__ir_$OP(CLK_LOCAL_MEM_FENCE);
	else if (flags == CLK_GLOBAL_MEM_FENCE)
		__ir_$OP(CLK_GLOBAL_MEM_FENCE);
	else
		__ir_$OP(flags);
}
