package spirv

import (
	"fmt"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// Every atomic operation has the scope of the device, which is never wrong. llvm-spirv gives those of
// OpenCL C 1.x that of the work-group, although kernels use them between groups.

func atomicStatements() []rule[statement] {
	done := func(code string) statement { return func(f *function) { atomic(signed, code)(f, &nothing) } }
	return []rule[statement]{
		{224, "ControlBarrier", (*function).controlBarrier},
		{225, "MemoryBarrier", (*function).memoryBarrier},
		{228, "AtomicStore", done("atomic_store_explicit(a, b, $ORDER)")},
		{319, "AtomicFlagClear", done("atomic_store_explicit(a, 0, $ORDER)")},
	}
}

func atomicExpressions() []rule[expression] {
	fetch := func(s sign, update string) expression {
		return atomic(s, "atomic_fetch_"+update+"_explicit(a, b, $ORDER)")
	}
	exchangeIfEqual := atomic(signed, "atomic_compare_exchange_strong_explicit(a, &d, c, $ORDER, $FAILURE); d")
	return []rule[expression]{
		{227, "AtomicLoad", atomic(signed, "atomic_load_explicit(a, $ORDER)")},
		{229, "AtomicExchange", atomic(signed, "atomic_exchange_explicit(a, b, $ORDER)")},
		{230, "AtomicCompareExchange", exchangeIfEqual},
		{231, "AtomicCompareExchangeWeak", exchangeIfEqual},
		{232, "AtomicIIncrement", atomic(signed, "atomic_fetch_add_explicit(a, ($T)1, $ORDER)")},
		{233, "AtomicIDecrement", atomic(signed, "atomic_fetch_sub_explicit(a, ($T)1, $ORDER)")},
		{234, "AtomicIAdd", fetch(signed, "add")},
		{235, "AtomicISub", fetch(signed, "sub")},
		{236, "AtomicSMin", fetch(signed, "min")},
		{237, "AtomicUMin", fetch(unsigned, "min")},
		{238, "AtomicSMax", fetch(signed, "max")},
		{239, "AtomicUMax", fetch(unsigned, "max")},
		{240, "AtomicAnd", fetch(signed, "and")},
		{241, "AtomicOr", fetch(signed, "or")},
		{242, "AtomicXor", fetch(signed, "xor")},
		{318, "AtomicFlagTestAndSet", atomic(signed, "atomic_exchange_explicit(a, 1, $ORDER) != 0")},
		{5614, "AtomicFMinEXT", fetch(signed, "min")},
		{5615, "AtomicFMaxEXT", fetch(signed, "max")},
		{6035, "AtomicFAddEXT", fetch(signed, "add")},
	}
}

// atomic is the rule for an operation whose pointer, a, is followed by a scope, an order and then b, c and d.
// $FAILURE is the order that b gives.
func atomic(s sign, code string) expression {
	return func(f *function, t *dataType) *ir.Value {
		pointer := f.operand(kindPointer)
		f.expect(pointer.t.elem, numbers)
		f.scalarOperand(kindInt)
		code := strings.Replace(code, "$ORDER", memoryOrder(f.scalarOperand(kindInt).Value), 1)
		args := append([]argument{pointer.as(s)}, f.arguments(string(s))...)
		if len(args) > 1 {
			code = strings.Replace(code, "$FAILURE", memoryOrder(args[1].Value), 1)
		}
		return f.callLibrary(t, code, args...)
	}
}

// memoryOrder names the order in some memory semantics, or the strongest if they are not constant.
func memoryOrder(semantics *ir.Value) string {
	const acquire, release, both, sequential = 0x2, 0x4, 0x8, 0x10
	switch order := semantics.Aux & (acquire | release | both | sequential); {
	case !semantics.IsConst() || order&sequential != 0:
		return "memory_order_seq_cst"
	case order == 0:
		return "memory_order_relaxed"
	case order == acquire:
		return "memory_order_acquire"
	case order == release:
		return "memory_order_release"
	}
	return "memory_order_acq_rel"
}

// fenceFlags returns the kinds of memory that some semantics order, or all if they are not constant.
func fenceFlags(semantics *ir.Value) uint64 {
	if !semantics.IsConst() {
		return ir.FenceLocal | ir.FenceGlobal | ir.FenceImage
	}
	return semantics.Aux>>8&(ir.FenceLocal|ir.FenceGlobal) | semantics.Aux>>9&ir.FenceImage
}

// memoryScope reads one, and names it. It is the widest if it is not constant.
func (f *function) memoryScope() string {
	scopes := [...]string{"all_svm_devices", "device", "work_group", "sub_group", "work_item"}
	if scope := f.scalarOperand(kindInt); scope.IsConst() && scope.Aux < uint64(len(scopes)) {
		return "memory_scope_" + scopes[scope.Aux]
	}
	return "memory_scope_" + scopes[0]
}

func (f *function) controlBarrier() {
	group, scope, semantics := f.executionScope(), f.memoryScope(), f.scalarOperand(kindInt)
	f.callLibrary(&nothing, fmt.Sprintf("%s_barrier(%d, %s)", group, fenceFlags(semantics.Value), scope))
}

// memoryBarrier gives a fence of the work-group the strength of mem_fence, which llvm-spirv turns into one.
func (f *function) memoryBarrier() {
	scope, semantics := f.memoryScope(), f.scalarOperand(kindInt).Value
	code := fmt.Sprintf("atomic_work_item_fence(%d, %s, %s)", fenceFlags(semantics), memoryOrder(semantics), scope)
	if scope == "memory_scope_work_group" {
		code = fmt.Sprintf("mem_fence(%d)", fenceFlags(semantics))
	}
	f.callLibrary(&nothing, code)
}
