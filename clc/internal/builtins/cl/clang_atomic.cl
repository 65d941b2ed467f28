// The atomic built-ins of GCC and clang, for integers of 32 and 64 bits. They order memory across all devices.

@list shared_spaces
global local generic

// Codes are those of ir.AtomicOp.
@for OP:SIGN:SIGNED:UNSIGNED in add:+:0:0 sub:-:0:0 and:+:2:2 or:+:3:3 xor:+:4:4 min:+:5:7 max:+:6:8
@for T:CODE in int:$SIGNED long:$SIGNED uint:$UNSIGNED ulong:$UNSIGNED; SPACE in shared_spaces
$T __atomic_fetch_$OP(volatile $SPACE $T* p, $T x, memory_order order) {
	return __ir_ordered(__ir_atomic(p, $SIGN($T.unsigned)x, $CODE), order, memory_scope_all_devices);
}

@for T in atomic_integers; SPACE in shared_spaces
$T __atomic_fetch_nand(volatile $SPACE $T* p, $T x, memory_order order) {
	$T old = __atomic_load_n(p, memory_order_relaxed);
	while (!__atomic_compare_exchange_n(p, &old, ~(old & x), false, order, memory_order_relaxed)) {}
	return old;
}

@for OP:RESULT in add:old+x sub:old-x and:old&x or:old|x xor:old^x nand:-1-(old&x) min:min(old,x) max:max(old,x)
@for T in atomic_integers; SPACE in shared_spaces
$T __atomic_${OP}_fetch(volatile $SPACE $T* p, $T x, memory_order order) {
	$T old = __atomic_fetch_$OP(p, x, order);
	return $RESULT;
}

@for F in atomic_load_n c11_atomic_load; T in atomic_integers; SPACE in shared_spaces
$T __$F(const volatile $SPACE $T* p, memory_order order) { return __ir_ordered(__ir_load(p, $T), order, memory_scope_all_devices); }

@for F in atomic_store_n c11_atomic_store; T in atomic_integers; SPACE in shared_spaces
void __$F(volatile $SPACE $T* p, $T x, memory_order order) { __ir_ordered(__ir_store(p, x), order, memory_scope_all_devices); }

@for F in atomic_exchange_n c11_atomic_exchange; T in atomic_integers; SPACE in shared_spaces
$T __$F(volatile $SPACE $T* p, $T x, memory_order order) { return __ir_ordered(__ir_atomic(p, x, 1), order, memory_scope_all_devices); }

@for T in atomic_integers; SPACE in shared_spaces; OWN in writable
bool __atomic_compare_exchange_n(volatile $SPACE $T* p, $OWN $T* expected, $T x, bool weak, memory_order order, memory_order failure) {
	$T wanted = *expected, found = __ir_ordered(__ir_cmpxchg(p, wanted, x), order, memory_scope_all_devices, failure);
	if (found != wanted)
		*expected = found;
	return found == wanted;
}

// The forms that pass values by address also take floats.
@for T in atomic_integers float double; SPACE in shared_spaces; OWN in private generic
void __atomic_load(const volatile $SPACE $T* p, $OWN $T* result, memory_order order) {
	*result = as_$T(__atomic_load_n((const volatile $SPACE $T.signed*)p, order));
}

@for T in atomic_integers float double; SPACE in shared_spaces; OWN in private generic
void __atomic_store(volatile $SPACE $T* p, const $OWN $T* x, memory_order order) {
	__atomic_store_n((volatile $SPACE $T.signed*)p, as_$T.signed(*x), order);
}

@for T in atomic_integers float double; SPACE in shared_spaces; OWN in private generic
void __atomic_exchange(volatile $SPACE $T* p, const $OWN $T* x, $OWN $T* result, memory_order order) {
	*result = as_$T(__atomic_exchange_n((volatile $SPACE $T.signed*)p, as_$T.signed(*x), order));
}

@for T in atomic_integers float double; SPACE in shared_spaces; OWN in private generic
bool __atomic_compare_exchange(volatile $SPACE $T* p, $OWN $T* expected, const $OWN $T* x, bool weak, memory_order order, memory_order failure) {
	return __atomic_compare_exchange_n((volatile $SPACE $T.signed*)p, ($OWN $T.signed*)expected, as_$T.signed(*x), weak, order, failure);
}

@for FAMILY in atomic c11_atomic; KIND:SCOPE in thread:all_devices signal:work_item
void __${FAMILY}_${KIND}_fence(memory_order order) {
	atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, order, memory_scope_$SCOPE);
}

@for OP in add sub and or xor nand min max; T in atomic_integers; SPACE in shared_spaces
$T __c11_atomic_fetch_$OP(volatile $SPACE $T* p, $T x, memory_order order) { return __atomic_fetch_$OP(p, x, order); }

@for STRENGTH in strong weak; T in atomic_integers; SPACE in shared_spaces; OWN in writable
bool __c11_atomic_compare_exchange_$STRENGTH(volatile $SPACE $T* p, $OWN $T* expected, $T x, memory_order order, memory_order failure) {
	return __atomic_compare_exchange_n(p, expected, x, false, order, failure);
}

@for T in atomic_integers; SPACE in shared_spaces
void __c11_atomic_init(volatile $SPACE $T* p, $T x) { *p = x; }

@for OP in add sub and or xor nand; T in atomic_integers; SPACE in shared_spaces
$T __sync_fetch_and_$OP(volatile $SPACE $T* p, $T x) { return __atomic_fetch_$OP(p, x, memory_order_seq_cst); }

@for OP in add sub and or xor nand; T in atomic_integers; SPACE in shared_spaces
$T __sync_${OP}_and_fetch(volatile $SPACE $T* p, $T x) { return __atomic_${OP}_fetch(p, x, memory_order_seq_cst); }

@for U:T in '':int u:uint; OP in min max; SPACE in shared_spaces
$T __sync_fetch_and_$U$OP(volatile $SPACE $T* p, $T x) { return __atomic_fetch_$OP(p, x, memory_order_seq_cst); }

@for T in atomic_integers; SPACE in shared_spaces
$T __sync_val_compare_and_swap(volatile $SPACE $T* p, $T expected, $T x) {
	return __ir_ordered(__ir_cmpxchg(p, expected, x), memory_order_seq_cst, memory_scope_all_devices, memory_order_seq_cst);
}

@for T in atomic_integers; SPACE in shared_spaces
bool __sync_bool_compare_and_swap(volatile $SPACE $T* p, $T expected, $T x) { return __sync_val_compare_and_swap(p, expected, x) == expected; }

@for F in swap lock_test_and_set; T in atomic_integers; SPACE in shared_spaces
$T __sync_$F(volatile $SPACE $T* p, $T x) { return __atomic_exchange_n(p, x, memory_order_seq_cst); }

@for T in atomic_integers; SPACE in shared_spaces
void __sync_lock_release(volatile $SPACE $T* p) { __atomic_store_n(p, 0, memory_order_release); }

@plain
void __sync_synchronize(void) { __atomic_thread_fence(memory_order_seq_cst); }
