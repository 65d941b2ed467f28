package ir

// Builder appends values to a block. It folds nothing itself, except that it leaves out moves between lanes
// and conversions that change nothing.
type Builder struct {
	*Func
	Block *Block
	Pos   *Pos // given to every new value
	// Place, if set, takes every complete draft instead of Block. It returns the value that stands for the draft, which
	// is the draft itself only if it has put that into a block.
	Place func(draft *Value) *Value

	recycled   []*Value
	unresolved []*Var
}

// NewBuilder returns a builder that appends to b, before its terminator if it has one.
func NewBuilder(b *Block) *Builder { return &Builder{Func: b.Func, Block: b} }

// Draft returns a value to be filled in and given to Commit.
func (b *Builder) Draft(op Op, t Type, args ...*Value) *Value {
	var v *Value
	if n := len(b.recycled); n > 0 {
		v, b.recycled = b.recycled[n-1], b.recycled[:n-1]
		v.Reset(op, args...)
		v.Type = t
	} else {
		v = b.NewValue(op, t, args...)
	}
	v.Pos = b.Pos
	return v
}

// DraftLike returns a draft of the operation of model with another type and other arguments.
func (b *Builder) DraftLike(model *Value, t Type, args ...*Value) *Value {
	v := b.Draft(model.Op, t, args...)
	v.Flags, v.Aux, v.Sym = model.Flags, model.Aux, model.Sym
	return v
}

// Commit appends a draft, and returns what stands for it.
func (b *Builder) Commit(draft *Value) *Value {
	if b.Place == nil {
		b.Block.Append(draft)
		return draft
	}
	v := b.Place(draft)
	if v != draft {
		b.Recycle(draft)
	}
	return v
}

// Recycle lets a value that is in no block and has no uses become a later draft, with its ID.
func (b *Builder) Recycle(v *Value) { b.recycled = append(b.recycled, v) }

// Emit appends any operation.
func (b *Builder) Emit(op Op, t Type, args ...*Value) *Value {
	return b.Commit(b.Draft(op, t, args...))
}

// EmitAux appends an operation that has an Aux.
func (b *Builder) EmitAux(op Op, t Type, aux uint64, args ...*Value) *Value {
	v := b.Draft(op, t, args...)
	v.Aux = aux
	return b.Commit(v)
}

// EmitFlags appends an operation that has flags, and whose result has the type of its arguments.
func (b *Builder) EmitFlags(op Op, flags Flags, args ...*Value) *Value {
	v := b.Draft(op, args[0].Type, args...)
	v.Flags = flags
	return b.Commit(v)
}

// EmitLike appends the operation of model with another type and other arguments.
func (b *Builder) EmitLike(model *Value, t Type, args ...*Value) *Value {
	return b.Commit(b.DraftLike(model, t, args...))
}

// Unary appends an operation whose result has the type of x.
func (b *Builder) Unary(op Op, x *Value) *Value { return b.Emit(op, x.Type, x) }

// Binary appends an arithmetic operation or a comparison.
func (b *Builder) Binary(op Op, x, y *Value) *Value {
	if op.IsCompare() {
		return b.Emit(op, Bool.Like(x.Type), x, y)
	}
	return b.Emit(op, x.Type, x, y)
}

// BinaryInt is Binary with a constant on the right.
func (b *Builder) BinaryInt(op Op, x *Value, n int64) *Value {
	return b.Binary(op, x, b.ConstInt(x.Type, n))
}

// Not flips every bit of an integer or Bool.
func (b *Builder) Not(x *Value) *Value { return b.BinaryInt(OpXor, x, -1) }

// Negate subtracts an integer from zero.
func (b *Builder) Negate(x *Value) *Value { return b.Binary(OpSub, b.Const(x.Type, 0), x) }

// Select appends condition ? x : y.
func (b *Builder) Select(condition, x, y *Value) *Value {
	return b.Emit(OpSelect, x.Type, condition, x, y)
}

// Convert appends the conversion op, unless x already has type t.
func (b *Builder) Convert(op Op, t Type, x *Value) *Value {
	if x.Type == t {
		return x
	}
	return b.Emit(op, t, x)
}

// Bitcast reads the bits of x as another type of its size, or casts a pointer.
func (b *Builder) Bitcast(t Type, x *Value) *Value { return b.Convert(OpBitcast, t, x) }

// Resize truncates the integer x to t, or widens it with extend, OpSExt or OpZExt.
func (b *Builder) Resize(extend Op, t Type, x *Value) *Value {
	if t.Bits() < x.Type.Bits() {
		return b.Emit(OpTrunc, t, x)
	}
	return b.Convert(extend, t, x)
}

// Splat repeats a scalar.
func (b *Builder) Splat(x *Value, lanes int) *Value {
	if x.IsConst() {
		return b.Const(x.Type.Vector(lanes), x.Aux)
	}
	return b.Convert(OpSplat, x.Type.Vector(lanes), x)
}

// Concat joins scalars and vectors of one kind.
func (b *Builder) Concat(parts ...*Value) *Value {
	if len(parts) == 1 {
		return parts[0]
	}
	lanes := 0
	for _, part := range parts {
		lanes += part.Type.Len()
	}
	return b.Emit(OpConcat, parts[0].Type.Vector(lanes), parts...)
}

// Extract takes adjacent lanes of x.
func (b *Builder) Extract(x *Value, first, lanes int) *Value {
	if lanes == x.Type.Len() {
		return x
	}
	return b.EmitAux(OpExtract, x.Type.Vector(lanes), uint64(first), x)
}

// Insert replaces one lane of a vector.
func (b *Builder) Insert(vector *Value, lane int, x *Value) *Value {
	return b.EmitAux(OpInsert, vector.Type, uint64(lane), vector, x)
}

// Shuffle picks lanes of the vector x.
func (b *Builder) Shuffle(x *Value, pattern Pattern) *Value {
	if len(pattern) == 1 {
		return b.Extract(x, int(pattern[0]), 1)
	}
	v := b.Draft(OpShuffle, x.Type.Vector(len(pattern)), x)
	v.Sym = pattern
	return b.Commit(v)
}

// Alloca adds private memory to the entry block.
func (b *Builder) Alloca(variable *Variable) *Value {
	v := b.NewValue(OpAlloca, Ptr(SpacePrivate))
	v.Sym, v.Pos = variable, b.Pos
	b.Entry().Append(v)
	return v
}

// PtrAdd appends pointer + index*scale.
func (b *Builder) PtrAdd(pointer, index *Value, scale int64) *Value {
	return b.EmitAux(OpPtrAdd, pointer.Type, uint64(scale), pointer, index)
}

// Offset appends pointer + bytes.
func (b *Builder) Offset(pointer *Value, bytes int64) *Value {
	if bytes == 0 {
		return pointer
	}
	return b.PtrAdd(pointer, b.ConstInt(I64, bytes), 1)
}

// Load appends a load that is aligned to one lane.
func (b *Builder) Load(t Type, pointer *Value) *Value {
	return b.EmitAux(OpLoad, t, uint64(t.ElemSize()), pointer)
}

// Store appends a store that is aligned to one lane.
func (b *Builder) Store(pointer, x *Value) *Value {
	return b.EmitAux(OpStore, Void, uint64(x.Type.ElemSize()), pointer, x)
}

// Call appends a call.
func (b *Builder) Call(callee *Func, args ...*Value) *Value {
	v := b.Draft(OpCall, callee.Result, args...)
	v.Sym = callee
	return b.Commit(v)
}

// Jump closes the block with a jump.
func (b *Builder) Jump(to *Block) {
	b.Emit(OpJump, Void)
	b.Block.AddEdge(to)
}

// Branch closes the block with a choice between two different blocks.
func (b *Builder) Branch(condition *Value, ifTrue, ifFalse *Block) {
	b.Emit(OpBranch, Void, condition)
	b.Block.AddEdge(ifTrue)
	b.Block.AddEdge(ifFalse)
}

// Return closes the block with a return of no value or one.
func (b *Builder) Return(result ...*Value) { b.Emit(OpReturn, Void, result...) }
