// The atomic functions of OpenCL C 2.0 and of cl_ext_float_atomics. atomic_int and its kin name the plain types.

// Each form has its last parameters, and the order and scope that they stand for.
@list atomic_forms
'':'':memory_order_seq_cst,memory_scope_device
_explicit:,~memory_order~order:order,memory_scope_device
_explicit:,~memory_order~order,~memory_scope~scope:order,scope

@list atomic_values
atomic_integers real

@for T in atomic_values
void atomic_init(volatile generic $T* p, $T x) { *p = x; }

@for FORM:REST:ORDERING in atomic_forms; T in atomic_values
$T atomic_load$FORM(const volatile generic $T* p$REST) { return __ir_ordered(__ir_load(p, $T), $ORDERING); }

@for FORM:REST:ORDERING in atomic_forms; T in atomic_values
void atomic_store$FORM(volatile generic $T* p, $T x$REST) { __ir_ordered(__ir_store(p, x), $ORDERING); }

// Codes are those of ir.AtomicOp.
@for FORM:REST:ORDERING in atomic_forms; T in atomic_values
$T atomic_exchange$FORM(volatile generic $T* p, $T x$REST) {
	return as_$T(__ir_ordered(__ir_atomic((volatile generic $T.signed*)p, as_$T.signed(x), 1), $ORDERING));
}

@for OP:SIGN:SIGNED:UNSIGNED in add:+:0:0 sub:-:0:0 and:+:2:2 or:+:3:3 xor:+:4:4 min:+:5:7 max:+:6:8
@for FORM:REST:ORDERING in atomic_forms; T:CODE in int:$SIGNED long:$SIGNED uint:$UNSIGNED ulong:$UNSIGNED
$T atomic_fetch_$OP$FORM(volatile generic $T* p, $T x$REST) {
	return __ir_ordered(__ir_atomic(p, $SIGN($T.unsigned)x, $CODE), $ORDERING);
}

@for OP:SIGN:CODE in add:+:9 sub:-:9 min:+:10 max:+:11; FORM:REST:ORDERING in atomic_forms; T in real
$T atomic_fetch_$OP$FORM(volatile generic $T* p, $T x$REST) {
	return as_$T(__ir_ordered(__ir_atomic((volatile generic $T.signed*)p, as_$T.signed(${SIGN}x), $CODE), $ORDERING));
}

@list exchange_forms
'':'':memory_order_seq_cst,memory_scope_device,memory_order_seq_cst
_explicit:,~memory_order~order,~memory_order~failure:order,memory_scope_device,failure
_explicit:,~memory_order~order,~memory_order~failure,~memory_scope~scope:order,scope,failure

@for STRENGTH in strong weak; FORM:REST:ORDERING in exchange_forms; T in atomic_integers float double
bool atomic_compare_exchange_$STRENGTH$FORM(volatile generic $T* p, generic $T* expected, $T x$REST) {
	$T.signed wanted = as_$T.signed(*expected);
	$T.signed found = __ir_ordered(__ir_cmpxchg((volatile generic $T.signed*)p, wanted, as_$T.signed(x)), $ORDERING);
	if (found != wanted)
		*expected = as_$T(found);
	return found == wanted;
}

@for FORM:REST:ORDERING in atomic_forms
bool atomic_flag_test_and_set$FORM(volatile generic int* flag$REST) { return atomic_exchange_explicit(flag, 1, $ORDERING) != 0; }

@for FORM:REST:ORDERING in atomic_forms
void atomic_flag_clear$FORM(volatile generic int* flag$REST) { atomic_store_explicit(flag, 0, $ORDERING); }

// The intrinsic keeps flags only if they are constants, and orders all memory otherwise.
@plain
void atomic_work_item_fence(uint flags, memory_order order, memory_scope scope) {
	if (order == memory_order_relaxed)
		return;
	if (flags == CLK_LOCAL_MEM_FENCE)
		__ir_ordered(__ir_fence(CLK_LOCAL_MEM_FENCE), order, scope);
	else if (flags == CLK_GLOBAL_MEM_FENCE)
		__ir_ordered(__ir_fence(CLK_GLOBAL_MEM_FENCE), order, scope);
	else
		__ir_ordered(__ir_fence(flags), order, scope);
}

@plain
void work_group_barrier(uint flags, memory_scope scope) {
	if (scope != memory_scope_device && scope != memory_scope_all_devices) {
		barrier(flags);
		return;
	}
	atomic_work_item_fence(flags, memory_order_release, scope);
	barrier(flags);
	atomic_work_item_fence(flags, memory_order_acquire, scope);
}
