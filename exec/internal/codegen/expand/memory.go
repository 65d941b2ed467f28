package expand

import "github.com/weftcl/weft/internal/ir"

// bulk turns a MemCopy or MemZero into vector loads and stores, in a loop if there are many.
func (e *expander) bulk(v *ir.Value) {
	const step, maxUnrolled = 128, 512
	size, done := int64(v.Aux), int64(0)
	move := func(offset *ir.Value, t ir.Type) {
		data := e.Const(t, 0)
		if v.Op == ir.OpMemCopy {
			data = e.Load(t, e.PtrAdd(v.Args[1], offset, 1))
			data.Flags = v.Flags
		}
		e.Store(e.PtrAdd(v.Args[0], offset, 1), data)
	}
	if size > maxUnrolled {
		done = size - size%step
		e.loop(e.Const(ir.I64, 0), func(offset *ir.Value) (next, again *ir.Value) {
			move(offset, ir.I32.Vector(step/4))
			next = e.BinaryInt(ir.OpAdd, offset, step)
			return next, e.BinaryInt(ir.OpNe, next, done)
		})
	}
	for _, t := range [...]ir.Type{ir.I32.Vector(16), ir.I32.Vector(8), ir.I32.Vector(4), ir.I64, ir.I32, ir.I16, ir.I8} {
		for ; size-done >= int64(t.Size()); done += int64(t.Size()) {
			move(e.ConstInt(ir.I64, done), t)
		}
	}
}

func (e *expander) atomic(v *ir.Value) *ir.Value {
	pointer, x, kind := v.Args[0], v.Args[len(v.Args)-1], ir.AtomicOp(v.Aux)
	update := func(old *ir.Value) *ir.Value {
		if v.Op == ir.OpCmpXchg {
			return e.Select(e.Binary(ir.OpEq, old, v.Args[1]), x, old)
		}
		return kind.Update(func(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value { return e.place(e.NewValue(op, t, args...)) }, old, x)
	}
	// A work-group runs on one thread.
	if space := pointer.Type.Space; space == ir.SpaceLocal || space == ir.SpacePrivate {
		old := e.Load(v.Type, pointer)
		e.Store(pointer, update(old))
		return old
	}
	if v.Type == ir.I16 {
		return e.halfAtomic(pointer, update)
	}
	if v.Op == ir.OpCmpXchg || kind == ir.AtomicAdd || kind == ir.AtomicXchg {
		return e.keep(v)
	}
	var found *ir.Value
	e.loop(e.Load(v.Type, pointer), func(old *ir.Value) (next, again *ir.Value) {
		found = e.Emit(ir.OpCmpXchg, v.Type, pointer, old, update(old))
		return found, e.Binary(ir.OpNe, found, old)
	})
	return found
}

// halfAtomic updates two bytes through the aligned word that holds them.
func (e *expander) halfAtomic(pointer *ir.Value, update func(old *ir.Value) *ir.Value) (half *ir.Value) {
	offset := e.binaryInt(ir.OpAnd, e.Emit(ir.OpPtrToInt, ir.I64, pointer), 2)
	word := e.PtrAdd(pointer, e.binary(ir.OpSub, e.Const(ir.I64, 0), offset), 1)
	shift := e.binaryInt(ir.OpShl, e.convert(ir.OpTrunc, ir.I32, offset), 3)
	e.loop(e.Load(ir.I32, word), func(old *ir.Value) (next, again *ir.Value) {
		half = e.convert(ir.OpTrunc, ir.I16, e.binary(ir.OpLShr, old, shift))
		change := e.binary(ir.OpShl, e.convert(ir.OpZExt, ir.I32, e.binary(ir.OpXor, half, update(half))), shift)
		found := e.Emit(ir.OpCmpXchg, ir.I32, word, old, e.binary(ir.OpXor, old, change))
		return found, e.binary(ir.OpNe, found, old)
	})
	return half
}
