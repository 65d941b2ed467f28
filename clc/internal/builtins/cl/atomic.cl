// The atomic functions of OpenCL C 1.x, which name no order or scope. As in C++ for OpenCL, they also take generic pointers.

@list atomic_integers
int uint long ulong

// The extensions spell each name with atom_. Codes are those of ir.AtomicOp.
@for IC in ic ''; OP:SIGNED:UNSIGNED in add:0:0 xchg:1:1 and:2:2 or:3:3 xor:4:4 min:5:7 max:6:8
@for T:CODE in int:$SIGNED long:$SIGNED uint:$UNSIGNED ulong:$UNSIGNED; SPACE in global local generic
$T atom$IC_$OP(volatile $SPACE $T* p, $T x) { return __ir_atomic(p, x, $CODE); }

@for IC in ic ''; T in atomic_integers; SPACE in global local generic
$T atom$IC_sub(volatile $SPACE $T* p, $T x) { return atomic_add(p, ($T)-($T.unsigned)x); }

@for IC in ic ''; OP:STEP in inc:1 dec:-1; T in atomic_integers; SPACE in global local generic
$T atom$IC_$OP(volatile $SPACE $T* p) { return atomic_add(p, ($T)$STEP); }

@for IC in ic ''; T in atomic_integers; SPACE in global local generic
$T atom$IC_cmpxchg(volatile $SPACE $T* p, $T expected, $T x) { return __ir_cmpxchg(p, expected, x); }

@for IC in ic ''; T in float double; SPACE in global local generic
$T atom$IC_xchg(volatile $SPACE $T* p, $T x) { return as_$T(atomic_xchg((volatile $SPACE $T.signed*)p, as_$T.signed(x))); }
