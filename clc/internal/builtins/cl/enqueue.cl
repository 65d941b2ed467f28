// Device-side enqueue. A kernel only writes records to its launch's log, on which the runtime acts when
// the kernel has ended; that satisfies every enqueue flag. Package exec/internal/enqueue describes the log.

@declare __weft_event
typedef struct { ulong times[2]; int references, profiled; ulong recycled; } __weft_event;

@declare __weft_log
typedef struct {
	ulong default_queue, uniform_groups, error_codes;
	ulong max_group, max_local, max_events, max_queued, max_words;
	ulong queued, words, events_taken, events_recycled, events_used;
	__weft_event events[];
} __weft_log;

@plain
queue_t get_default_queue(void) { return __builtin_astype(((global __weft_log*)__ir_enqueuelog())->default_queue, queue_t); }

@plain
ulong __weft_take(global ulong* counter, ulong amount) { return atomic_fetch_add((volatile global atomic_ulong*)counter, amount); }

// Begins a record, and returns the place of its operands. It is null if the log is full, which fails the launch.
@plain
global ulong* __weft_record(global void* p, uint kind, ulong event, ulong operands) {
	global __weft_log* log = p;
	ulong start = __weft_take(&log->words, operands + 2);
	if (start + operands + 2 > log->max_words)
		return 0;
	global ulong* record = (global ulong*)(log->events + log->max_events) + start;
	record[0] = upsample((uint)operands, kind);
	record[1] = event;
	return record + 2;
}

@plain
void __weft_note(uint kind, clk_event_t event, ulong operand) {
	global ulong* operands = __weft_record(__ir_enqueuelog(), kind, as_ulong(event), 1ul);
	if (operands)
		*operands = operand;
}

// An event is its place in the table, counted from 1. This gives 0 if the table is full.
@plain
ulong __weft_new_event(global void* p) {
	global __weft_log* log = p;
	ulong n = __weft_take(&log->events_taken, 1ul), recycled = log->events_recycled;
	ulong event = n < recycled ? log->events[recycled - 1 - n].recycled : log->events_used + (n - recycled) + 1;
	if (event > log->max_events)
		return 0;
	log->events[event - 1].profiled = 0;
	atomic_store((volatile global atomic_int*)&log->events[event - 1].references, 1);
	return event;
}

@plain
bool __weft_is_event(global void* p, clk_event_t event) {
	global __weft_log* log = p;
	ulong place = as_ulong(event) - 1;
	return place < log->max_events && atomic_load((volatile global atomic_int*)&log->events[place].references) > 0;
}

@plain
bool is_valid_event(clk_event_t event) { return __weft_is_event(__ir_enqueuelog(), event); }

// Returns the number of references that there were: 0 for what is no event.
@plain
int __weft_add_references(clk_event_t event, int change) {
	global __weft_log* log = __ir_enqueuelog();
	if (!is_valid_event(event))
		return 0;
	return atomic_fetch_add((volatile global atomic_int*)&log->events[as_ulong(event) - 1].references, change);
}

@plain
void retain_event(clk_event_t event) { __weft_add_references(event, 1); }

@plain
void release_event(clk_event_t event) {
	if (__weft_add_references(event, -1) == 1)
		__weft_note('r', event, 0ul);
}

@plain
clk_event_t create_user_event(void) {
	ulong event = __weft_new_event(__ir_enqueuelog());
	if (event == 0)
		return CLK_NULL_EVENT;
	__weft_note('u', __builtin_astype(event, clk_event_t), 0ul);
	return __builtin_astype(event, clk_event_t);
}

@plain
void set_user_event_status(clk_event_t event, int status) {
	if (is_valid_event(event) && status <= CL_COMPLETE)
		__weft_note('s', event, (ulong)status);
}

// The place is written at once in any case, so that a bad pointer is the kernel's fault and not the runtime's.
@plain
void capture_event_profiling_info(clk_event_t event, int name, global void* value) {
	if (!is_valid_event(event) || name != CLK_PROFILING_COMMAND_EXEC_TIME)
		return;
	global __weft_event* entry = &((global __weft_log*)__ir_enqueuelog())->events[as_ulong(event) - 1];
	for (int i = 0; i < 2; i++)
		((global ulong*)value)[i] = entry->profiled ? entry->times[i] : 0;
	if (!entry->profiled)
		__weft_note('p', event, (ulong)value);
}

// Records a command up to its wait list. Returns the place in the log of so many more operands, or an error.
@noinline
long __weft_enqueue(global void* p, uint kind, queue_t queue, uint waits, const generic clk_event_t* list, generic clk_event_t* result, ulong more) {
	global __weft_log* log = p;
	if (queue == CLK_NULL_QUEUE)
		return CLK_INVALID_QUEUE;
	bool valid = (list == 0) == (waits == 0);
	for (uint i = 0; list && i < waits; i++)
		valid &= __weft_is_event(log, list[i]);
	if (!valid)
		return CLK_INVALID_EVENT_WAIT_LIST;
	ulong operands = 1ul + waits + more, event = 0;
	if (__weft_take(&log->queued, operands + 2) + operands + 2 > log->max_queued)
		return CLK_DEVICE_QUEUE_FULL;
	if (result && (event = __weft_new_event(log)) == 0)
		return CLK_EVENT_ALLOCATION_FAILURE;
	global ulong* record = __weft_record(log, kind, event, operands);
	if (!record)
		return CLK_OUT_OF_RESOURCES;
	*record++ = waits;
	for (uint i = 0; i < waits; i++)
		*record++ = as_ulong(list[i]);
	if (result)
		*result = __builtin_astype(event, clk_event_t);
	return record - (global ulong*)log;
}

// Only a program that was built with -g is told why it failed.
@plain
int __weft_outcome(long place) {
	return place >= 0 ? CLK_SUCCESS : ((global __weft_log*)__ir_enqueuelog())->error_codes ? place : CLK_ENQUEUE_FAILURE;
}

@plain
int enqueue_marker(queue_t queue, uint waits, const generic clk_event_t* list, generic clk_event_t* result) {
	if (waits == 0)
		return __weft_outcome((long)CLK_INVALID_EVENT_WAIT_LIST);
	return __weft_outcome(__weft_enqueue(__ir_enqueuelog(), 'm', queue, waits, list, result, 0ul));
}

// Returns the work-items of a group: 0 if the range leaves that open, and ULONG_MAX if it is no range.
@noinline
ulong __weft_group_size(global void* p, ndrange_t range) {
	global __weft_log* log = p;
	if (range.workDimension < 1 || range.workDimension > 3)
		return ULONG_MAX;
	ulong items = 1, all = 1, given = 0;
	bool valid = true;
	for (uint d = 0; d < range.workDimension; d++) {
		ulong size = range.globalWorkSize[d], group = range.localWorkSize[d];
		valid &= range.globalWorkOffset[d] <= ~size && mul_hi(all, size) == 0 && all * size <= LONG_MAX;
		valid &= group <= log->max_group && !(log->uniform_groups && group && size % group);
		items *= group, all *= size, given |= group;
	}
	return valid && items <= log->max_group && (items || !given) ? items : ULONG_MAX;
}

@plain
int __weft_enqueue_kernel(queue_t queue, int flags, ndrange_t range, uint waits, const generic clk_event_t* list, generic clk_event_t* result, uint child, const generic void* captured, uint size, uint align, uint locals, const generic ulong* local_sizes) {
	global __weft_log* log = __ir_enqueuelog();
	long place = __weft_group_size(log, range) == ULONG_MAX ? CLK_INVALID_NDRANGE : 0;
	ulong local_bytes = 0;
	for (uint i = 0; i < locals; i++) {
		if (local_sizes[i] == 0)
			place = CLK_INVALID_ARG_SIZE;
		if ((local_bytes = add_sat(local_bytes, local_sizes[i])) > log->max_local)
			place = CLK_OUT_OF_RESOURCES;
	}
	if (place == 0)
		place = __weft_enqueue(log, 'k', queue, waits, list, result, 3 + 3 * range.workDimension + locals + (size + 7ul) / 8);
	if (place < 0)
		return __weft_outcome(place);
	global ulong* record = (global ulong*)log + place;
	*record++ = child;
	*record++ = range.workDimension;
	for (uint d = 0; d < range.workDimension; d++) {
		*record++ = range.globalWorkOffset[d];
		*record++ = range.globalWorkSize[d];
		*record++ = range.localWorkSize[d];
	}
	*record++ = locals;
	for (uint i = 0; i < locals; i++)
		*record++ = local_sizes[i];
	__weft_copy(record, captured, size, align);
	return CLK_SUCCESS;
}

// No kernel has a lower limit than the device.
@plain
uint __weft_get_kernel_work_group_size(void) { return ((global __weft_log*)__ir_enqueuelog())->max_group; }

@plain
uint __weft_get_kernel_preferred_work_group_size_multiple(void) { return get_max_sub_group_size(); }

@plain
uint __weft_get_kernel_max_sub_group_size_for_ndrange(ndrange_t range) { return get_max_sub_group_size(); }

@plain
uint __weft_get_kernel_sub_group_count_for_ndrange(ndrange_t range) {
	return (__weft_group_size(__ir_enqueuelog(), range) + get_max_sub_group_size() - 1) / get_max_sub_group_size();
}

@plain
ndrange_t ndrange_1D(size_t offset, size_t size, size_t group) { return (ndrange_t){1, {offset}, {size}, {group}}; }

@plain
ndrange_t ndrange_1D(size_t size, size_t group) { return ndrange_1D((size_t)0, size, group); }

@plain
ndrange_t ndrange_1D(size_t size) { return ndrange_1D(size, (size_t)0); }

@for N in 2 3; SPACE in generic constant
ndrange_t ndrange_${N}D(const $SPACE size_t* size) {
	ndrange_t range = {$N};
	for (int d = 0; d < $N; d++)
		range.globalWorkSize[d] = size[d];
	return range;
}

@for N in 2 3; SPACE in generic constant
ndrange_t ndrange_${N}D(const $SPACE size_t* size, const $SPACE size_t* group) {
	ndrange_t range = ndrange_${N}D(size);
	for (int d = 0; d < $N; d++)
		range.localWorkSize[d] = group[d];
	return range;
}

@for N in 2 3; SPACE in generic constant
ndrange_t ndrange_${N}D(const $SPACE size_t* offset, const $SPACE size_t* size, const $SPACE size_t* group) {
	ndrange_t range = ndrange_${N}D(size, group);
	for (int d = 0; d < $N; d++)
		range.globalWorkOffset[d] = offset[d];
	return range;
}
