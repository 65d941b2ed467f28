// Vector loads and stores, async copies and prefetch.

@for N in widths; T in number; SPACE in readable
$T$N vload$N(size_t offset, const $SPACE $T* p) { return __ir_load(p + offset * $N, $T$N); }

@for N in widths; T in number; SPACE in writable
void vstore$N($T$N data, size_t offset, $SPACE $T* p) { __ir_store(p + offset * $N, data); }

// Each form has its width and the halves from one vector to the next, which the aligned forms pad.
@list half_forms
_half:'':1  _half:2:2  _half:3:3  _half:4:4  _half:8:8  _half:16:16
a_half:'':1  a_half:2:2  a_half:3:4  a_half:4:4  a_half:8:8  a_half:16:16

@for FORM:N:STEP in half_forms; SPACE in readable
float$N vload$FORM$N(size_t offset, const $SPACE half* p) { return __ir_halftof(__ir_load(p + offset * $STEP, ushort$N)); }

@for FORM:N:STEP in half_forms; R in roundings; T in float double; SPACE in writable
void vstore$FORM$N$R($T$N data, size_t offset, $SPACE half* p) { __ir_store(p + offset * $STEP, convert_half$N$R(data)); }

// The work-items share a copy and do their parts at once, so waiting for it is a barrier.
@for T in number*; TO:FROM:WRITTEN:READ in local:global:i:i*stride global:local:i*stride:i
event_t async_work_group_strided_copy($TO $T* to, const $FROM $T* from, size_t count, size_t stride, event_t event) {
	size_t work_items = __ir_localsize(0) * __ir_localsize(1) * __ir_localsize(2);
	for (size_t i = get_local_linear_id(); i < count; i += work_items) {
#if $T.len == 3
		(($TO ${T.scalar}4*)to)[$WRITTEN] = ((const $FROM ${T.scalar}4*)from)[$READ];
#else
		to[$WRITTEN] = from[$READ];
#endif
	}
	return event;
}

@for T in number*; TO:FROM in local:global global:local
event_t async_work_group_copy($TO $T* to, const $FROM $T* from, size_t count, event_t event) {
	return async_work_group_strided_copy(to, from, count, (size_t)1, event);
}

@for SPACE in private generic
void wait_group_events(int count, $SPACE event_t* events) { __ir_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

// The hint is left to the processor's own prefetcher.
@for T in number*
void prefetch(const global $T* p, size_t count) {}
