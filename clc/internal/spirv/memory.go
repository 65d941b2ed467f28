package spirv

import (
	"cmp"

	"github.com/weftcl/weft/clc/internal/check"
	"github.com/weftcl/weft/internal/ir"
)

func memoryStatements() []rule[statement] {
	return []rule[statement]{
		{62, "Store", func(f *function) {
			pointer, how := f.pointer()
			f.store(pointer.Value, f.operandOf(pointer.t.elem), f.memoryOperands(how))
		}},
		{63, "CopyMemory", func(f *function) {
			to, from := f.operand(kindPointer), f.operand(kindPointer)
			f.expect(to.t.elem, storable)
			f.copyBytes(to.Value, from.Value, f.ConstInt(ir.I64, to.t.elem.size))
		}},
		{64, "CopyMemorySized", func(f *function) {
			f.copyBytes(f.operand(kindPointer).Value, f.operand(kindPointer).Value, f.scalarOperand(kindInt).Value)
		}},
		{256, "LifetimeStart", ignore[*function]},
		{257, "LifetimeStop", ignore[*function]},
	}
}

func memoryExpressions() []rule[expression] {
	return []rule[expression]{
		{61, "Load", func(f *function, t *dataType) *ir.Value {
			pointer, how := f.pointer()
			f.expect(t, storable)
			f.expectFit(t, pointer.t.elem)
			return f.load(t, pointer.Value, f.memoryOperands(how))
		}},
		{opAccessChain, "AccessChain", accessChain(false)},
		{66, "InBoundsAccessChain", accessChain(false)},
		{67, "PtrAccessChain", accessChain(true)},
		{69, "GenericPtrMemSemantics", inC("s", "get_fence(a) << 8")},
		{opInBoundsPtrAccessChain, "InBoundsPtrAccessChain", accessChain(true)},
		{321, "SizeOf", func(f *function, t *dataType) *ir.Value {
			f.expect(t, kindInt)
			return f.ConstInt(t.ir, f.operand(kindPointer).t.elem.size)
		}},
		{403, "PtrDiff", (*function).distance},
	}
}

// access qualifies a load or store.
type access struct {
	align int64 // 0 for that of one lane
	flags ir.Flags
}

// pointer reads the pointer of an access.
func (f *function) pointer() (value, access) {
	rest := f.rest
	var how access
	if f.entity().has(decorationVolatile) {
		how.flags = ir.Volatile
	}
	f.rest = rest
	return f.operand(kindPointer), how
}

// memoryOperands adds the optional operands of an access.
func (f *function) memoryOperands(how access) access {
	const volatile, aligned = 1, 2
	if !f.more() {
		return how
	}
	mask := f.word()
	if mask&volatile != 0 {
		how.flags = ir.Volatile
	}
	if mask&aligned != 0 {
		how.align = f.validAlignment(uint64(f.word()))
	}
	return how
}

func (how access) apply(v *ir.Value) *ir.Value {
	v.Aux, v.Flags = cmp.Or(uint64(how.align), v.Aux), how.flags
	return v
}

func (f *function) load(t *dataType, address *ir.Value, how access) *ir.Value {
	switch {
	case t.is(aggregates):
		return f.snapshot(t, address)
	case t.ir == ir.Bool:
		return f.BinaryInt(ir.OpNe, how.apply(f.Load(ir.I8, address)), 0)
	}
	return how.apply(f.Load(t.ir, address))
}

func (f *function) store(address *ir.Value, x value, how access) {
	switch {
	case x.t.is(aggregates):
		f.copy(address, x.Value, x.t.size)
	case x.Type == ir.Bool:
		how.apply(f.Store(address, f.Emit(ir.OpZExt, ir.I8, x.Value)))
	default:
		how.apply(f.Store(address, x.Value))
	}
}

// snapshot returns a private copy of the aggregate at an address.
func (f *function) snapshot(t *dataType, address *ir.Value) *ir.Value {
	private := f.temporary(t)
	f.copy(private, address, t.size)
	return private
}

func (f *function) copy(to, from *ir.Value, size int64) {
	switch {
	case size == 0:
	case holdsZeros(from, size):
		f.EmitAux(ir.OpMemZero, ir.Void, uint64(size), to)
	default:
		f.EmitAux(ir.OpMemCopy, ir.Void, uint64(size), to, from)
	}
}

// holdsZeros recognizes the constant that a module copies from, as SPIR-V has no way to clear memory.
func holdsZeros(address *ir.Value, size int64) bool {
	if address.Op == ir.OpBitcast {
		address = address.Args[0]
	}
	if address.Op != ir.OpGlobal {
		return false
	}
	g := address.Global()
	return g.Space == ir.SpaceConstant && !g.Declared && g.Data == nil && g.Relocs == nil && size <= g.Size
}

func (f *function) copyBytes(to, from, size *ir.Value) {
	if size.IsConst() && size.Aux <= check.MaxObjectSize {
		f.copy(to, from, int64(size.Aux))
		return
	}
	bytes := func(pointer *ir.Value) argument { return argument{pointer, pointer.Type.Space.String() + " uchar*"} }
	f.callLibrary(&nothing, "for (ulong i = 0; i < c; i++) a[i] = b[i]",
		bytes(to), bytes(from), argument{f.Resize(ir.OpZExt, ir.I64, size), "ulong"})
}

// accessChain is the rule for the address of a part. With hasElement, the first index steps over whole objects.
func accessChain(hasElement bool) expression {
	return func(f *function, _ *dataType) *ir.Value {
		base := f.operand(kindPointer)
		address, t := base.Value, base.t.elem
		if hasElement {
			address = f.index(address, t.size)
		}
		for f.more() {
			switch {
			case t.is(kindStruct):
				part := f.part(t, f.integer())
				address, t = f.Offset(address, part.offset), part.t
			case t.is(kindArray) || t.isVector():
				address, t = f.index(address, t.stride()), t.elem
			default:
				f.failf("the type %s has no parts", t)
			}
		}
		return address
	}
}

// index reads a signed index, and adds that many strides to an address.
func (f *function) index(address *ir.Value, stride int64) *ir.Value {
	index := f.scalarOperand(kindInt).Value
	switch {
	case stride == 0 || index.IsInt(0):
		return address
	case index.Type.Bits() < 32:
		index = f.Emit(ir.OpSExt, ir.I32, index)
	}
	return f.PtrAdd(address, index, stride)
}

func (f *function) distance(t *dataType) *ir.Value {
	f.expect(t, kindInt)
	x := f.operandLike(t, kindPointer)
	bytes := f.Binary(ir.OpSub, f.reinterpret(x.Value, ir.I64), f.reinterpret(f.operandOf(x.t).Value, ir.I64))
	return f.Resize(ir.OpSExt, t.ir, f.BinaryInt(ir.OpSDiv, bytes, x.t.elem.size))
}
