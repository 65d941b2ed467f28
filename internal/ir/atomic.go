package ir

// AtomicOp selects the update that OpAtomic makes.
type AtomicOp uint8

// The atomic updates. The last three work on the bits of a half, a float or a double, and their minimum and
// maximum pass over a NaN.
const (
	AtomicAdd AtomicOp = iota
	AtomicXchg
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicSMin
	AtomicSMax
	AtomicUMin
	AtomicUMax
	AtomicFAdd
	AtomicFMin
	AtomicFMax
)

var atomicOperations = [...]Op{
	AtomicAdd: OpAdd, AtomicAnd: OpAnd, AtomicOr: OpOr, AtomicXor: OpXor,
	AtomicSMin: OpSMin, AtomicSMax: OpSMax, AtomicUMin: OpUMin, AtomicUMax: OpUMax,
	AtomicFAdd: OpFAdd, AtomicFMin: OpFMin, AtomicFMax: OpFMax,
}

// Operation returns the arithmetic of an update other than AtomicXchg.
func (op AtomicOp) Operation() Op { return atomicOperations[op] }

// Combines reports whether several updates come to the same as one with their operands combined.
func (op AtomicOp) Combines() bool { return op != AtomicXchg && op < AtomicFAdd }

func floatOfSize(t Type) Type {
	if t == I32 {
		return F32
	}
	return F64
}

// Eval returns what the update leaves in a word of type t.
func (op AtomicOp) Eval(t Type, old, x uint64) uint64 {
	switch {
	case op == AtomicXchg:
		return x
	case t == I16:
		widen := func(bits uint64) uint64 { return Eval(OpHalfToF, F32, I16, bits, 0, 0) }
		return Eval(OpFToHalf, I16, F32, op.Eval(I32, widen(old), widen(x)), 0, 0)
	case op >= AtomicFAdd:
		t = floatOfSize(t)
		if op != AtomicFAdd && evalCompare(OpFNe, t, old, old) {
			return x
		}
	}
	return Eval(op.Operation(), t, t, x, old, 0)
}

// Update emits the code that computes Eval.
func (op AtomicOp) Update(emit func(Op, Type, ...*Value) *Value, old, x *Value) *Value {
	switch {
	case op == AtomicXchg:
		return x
	case op < AtomicFAdd:
		return emit(op.Operation(), old.Type, old, x)
	case old.Type == I16:
		widen := func(bits *Value) *Value { return emit(OpBitcast, I32, emit(OpHalfToF, F32, bits)) }
		return emit(OpFToHalf, I16, emit(OpBitcast, F32, op.Update(emit, widen(old), widen(x))))
	}
	t := floatOfSize(old.Type)
	before := emit(OpBitcast, t, old)
	after := emit(OpBitcast, old.Type, emit(op.Operation(), t, emit(OpBitcast, t, x), before))
	if op == AtomicFAdd {
		return after
	}
	return emit(OpSelect, old.Type, emit(OpFNe, Bool, before, before), x, after)
}

// The fence flags of OpBarrier and OpFence, equal to OpenCL C's.
const (
	FenceLocal = 1 << iota
	FenceGlobal
	FenceImage
)

// Order is a memory order, equal to OpenCL C's.
type Order uint8

// The orders.
const (
	OrderRelaxed Order = 0
	OrderAcquire Order = 2
	OrderRelease Order = 3
	OrderAcqRel  Order = 4
	OrderSeqCst  Order = 5
)

// Acquires reports whether later accesses stay after a read of this order.
func (o Order) Acquires() bool { return o == OrderAcquire || o >= OrderAcqRel }

// Releases reports whether earlier accesses stay before a write of this order.
func (o Order) Releases() bool { return o >= OrderRelease }

// Scope is the set of work-items that an order concerns, equal to OpenCL C's.
type Scope uint8

// The scopes.
const (
	ScopeWorkItem Scope = iota
	ScopeWorkGroup
	ScopeDevice
	ScopeAllDevices
	ScopeSubGroup
)

// SpansGroups reports whether the scope reaches beyond one work-group.
func (s Scope) SpansGroups() bool { return s == ScopeDevice || s == ScopeAllDevices }

// Ordering is the Sym of a C11 atomic operation or fence. An OpLoad or OpStore that has one is atomic,
// and also Volatile. An engine may give a stronger order than this asks for.
type Ordering struct {
	Order   Order
	Failure Order // of an OpCmpXchg that finds another value
	Scope   Scope
}

// Ordering returns the order and scope of v. The atomics and fences of OpenCL C 1.x name none.
func (v *Value) Ordering() (Ordering, bool) {
	ordering, ok := v.Sym.(Ordering)
	return ordering, ok
}

// IsAtomic reports whether v is an atomic load, store or update.
func (v *Value) IsAtomic() bool {
	_, ordered := v.Ordering()
	return v.Op.In(ClassAtomic) || ordered && v.Op != OpFence
}
