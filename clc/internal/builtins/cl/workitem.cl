// Work-item functions, barriers and fences.

@plain
uint get_work_dim(void) { return __ir_workdim(); }

// The dimension is nearly always a constant, which leaves one query.
@for WHAT:QUERY:BEYOND in global_id:globalid:0 local_id:localid:0 group_id:groupid:0 global_offset:globaloffset:0
size_t get_$WHAT(uint dim) {
	return dim == 0 ? __ir_$QUERY(0) : dim == 1 ? __ir_$QUERY(1) : dim == 2 ? __ir_$QUERY(2) : $BEYOND;
}
