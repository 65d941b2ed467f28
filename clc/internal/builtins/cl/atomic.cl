// Atomic functions. All are sequentially consistent across the device, which satisfies any order and scope.

@list atomic_integers
int uint long ulong

// OpenCL C 1.x, where the extensions spell each name with atom_. Codes are those of ir.AtomicOp.
@for IC in ic ''; OP:SIGNED:UNSIGNED in add:0:0 xchg:1:1 and:2:2 or:3:3 xor:4:4 min:5:7 max:6:8
@for T:CODE in int:$SIGNED long:$SIGNED uint:$UNSIGNED ulong:$UNSIGNED; SPACE in global local
$T atom$IC_$OP(volatile $SPACE $T* p, $T x) { return __ir_atomic(p, x, $CODE); }

@for IC in ic ''; T in atomic_integers; SPACE in global local
$T atom$IC_sub(volatile $SPACE $T* p, $T x) { return atomic_add(p, ($T)-($T.unsigned)x); }

@for IC in ic ''; OP:STEP in inc:1 dec:-1; T in atomic_integers; SPACE in global local
$T atom$IC_$OP(volatile $SPACE $T* p) { return atomic_add(p, ($T)$STEP); }

@for IC in ic ''; T in atomic_integers; SPACE in global local
$T atom$IC_cmpxchg(volatile $SPACE $T* p, $T expected, $T x) { return __ir_cmpxchg(p, expected, x); }

@for IC in ic ''; T in float double; SPACE in global local
$T atom$IC_xchg(volatile $SPACE $T* p, $T x) { return as_$T(atomic_xchg((volatile $SPACE $T.signed*)p, as_$T.signed(x))); }

// OpenCL C 3.0, where atomic_int and its kin name the plain types. Each form has its last parameters.
@list atomic_forms
'':''  _explicit:,~int~order  _explicit:,~int~order,~int~scope

@list atomic_values
atomic_integers float double

@for T in atomic_values; SPACE in global local
void atomic_init(volatile $SPACE $T* p, $T x) { *p = x; }

@for FORM:REST in atomic_forms; T in atomic_values; SPACE in global local
$T atomic_load$FORM(volatile $SPACE $T* p$REST) { return as_$T(atomic_add((volatile $SPACE $T.signed*)p, ($T.signed)0)); }

@for FORM:REST in atomic_forms; T in atomic_values; SPACE in global local
void atomic_store$FORM(volatile $SPACE $T* p, $T x$REST) { atomic_xchg(p, x); }

@for FORM:REST in atomic_forms; T in atomic_values; SPACE in global local
$T atomic_exchange$FORM(volatile $SPACE $T* p, $T x$REST) { return atomic_xchg(p, x); }

@for OP in add sub and or xor min max; FORM:REST in atomic_forms; T in atomic_integers; SPACE in global local
$T atomic_fetch_$OP$FORM(volatile $SPACE $T* p, $T x$REST) { return atomic_$OP(p, x); }

@for STRENGTH in strong weak
@for FORM:REST in '':'' _explicit:,~int~success,~int~failure _explicit:,~int~success,~int~failure,~int~scope
@for T in atomic_values; SPACE in global local; OTHER in writable
bool atomic_compare_exchange_$STRENGTH$FORM(volatile $SPACE $T* p, $OTHER $T* expected, $T x$REST) {
	$T.signed wanted = as_$T.signed(*expected);
	$T.signed found = atomic_cmpxchg((volatile $SPACE $T.signed*)p, wanted, as_$T.signed(x));
	if (found != wanted)
		*expected = as_$T(found);
	return found == wanted;
}

@for FORM:REST in atomic_forms; SPACE in global local
bool atomic_flag_test_and_set$FORM(volatile $SPACE int* flag$REST) { return atomic_xchg(flag, 1) != 0; }

@for FORM:REST in atomic_forms; SPACE in global local
void atomic_flag_clear$FORM(volatile $SPACE int* flag$REST) { atomic_xchg(flag, 0); }
