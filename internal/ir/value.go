package ir

// Flags qualify a value.
type Flags uint8

// The flags.
const (
	// NoSignedWrap on Add, Sub, Mul or Shl says that no work-item that uses the result overflowed.
	NoSignedWrap Flags = 1 << iota
	// NoUnsignedWrap says the same of the unsigned reading.
	NoUnsignedWrap
	// Volatile keeps a memory access where it is.
	Volatile
	// InBounds on PtrAdd says that the result serves only to access an object of at most MaxSmallObject bytes.
	InBounds
	// Stable on Load or Call says that, between two barriers, equal arguments give every work-item of a group
	// the same result.
	Stable
	// NonTemporal on Store says that it fills whole cache lines, which are not needed soon. Other threads may see it late,
	// unless a Fence follows.
	NonTemporal

	// Proved are the flags that only the compiler's own analyses may set. The optimizer drops them from its input,
	// since a source's promise not to overflow is one that real kernels break.
	Proved = NoSignedWrap | NoUnsignedWrap | InBounds | Stable | NonTemporal
)

// MaxSmallObject is 1.75 GB. It leaves a valid 32-bit index so far from wrapping that a constant offset, or the
// distance to another lane, cannot take it there.
const MaxSmallObject = 1<<31 - 1<<28

// Value is an operation and its result. There are no use lists: a pass calls ReplaceWith or Remove
// as it goes, and Func.Sweep once at its end.
type Value struct {
	ID    int32 // dense within the function
	Type  Type
	Op    Op
	Flags Flags
	Aux   uint64
	Args  []*Value
	Sym   any    // *Func, *Global, *Variable, Pattern or Ordering, as Op says
	Block *Block // nil for a Floating operation
	Pos   *Pos   // nil inside built-ins that are not yet inlined, and for code that the compiler adds

	argStorage [3]*Value
}

// SetArgs replaces the arguments with a copy of args.
func (v *Value) SetArgs(args ...*Value) { v.Args = append(v.argStorage[:0], args...) }

// Reset turns v into another operation of the same type.
func (v *Value) Reset(op Op, args ...*Value) {
	v.Op, v.Flags, v.Aux, v.Sym = op, 0, 0, nil
	v.SetArgs(args...)
}

// ReplaceWith makes every use of v a use of other.
func (v *Value) ReplaceWith(other *Value) { v.Reset(OpCopy, other) }

// Remove marks v, which must have no uses, to be dropped from its block.
func (v *Value) Remove() { v.Reset(OpInvalid) }

// Resolved follows replacements to the value that now stands for v.
func (v *Value) Resolved() *Value {
	root := v
	for root.Op == OpCopy {
		root = root.Args[0]
	}
	for v.Op == OpCopy {
		v, v.Args[0] = v.Args[0], root
	}
	return root
}

// ResolveArgs follows the replacements of each argument.
func (v *Value) ResolveArgs() {
	for i, arg := range v.Args {
		if arg.Op == OpCopy {
			v.Args[i] = arg.Resolved()
		}
	}
}

// IsConst reports whether v is a constant.
func (v *Value) IsConst() bool { return v.Op == OpConst }

// IsInt reports whether v is a constant with the bits of n in every lane. A true Bool is 1, and -1.
func (v *Value) IsInt(n int64) bool { return v.Op == OpConst && v.Aux == v.Type.Wrap(uint64(n)) }

// Int returns a constant as a signed number.
func (v *Value) Int() int64 { return v.Type.Signed(v.Aux) }

// HasEffects reports whether v must run even if nothing uses it.
func (v *Value) HasEffects() bool { return v.Op.Is(Effects) || v.Flags&Volatile != 0 }

// Addresses returns the arguments through which v itself reads or writes memory.
func (v *Value) Addresses() []*Value {
	switch {
	case v.Op == OpMemCopy:
		return v.Args
	case v.Op.In(ClassAccess | ClassAtomic | ClassLaneAccess):
		return v.Args[:1]
	}
	return nil
}

// AccessSize returns the bytes that an operation of ClassAccess touches.
func (v *Value) AccessSize() int64 {
	switch v.Op {
	case OpLoad:
		return int64(v.Type.Size())
	case OpStore:
		return int64(v.Args[1].Type.Size())
	}
	return int64(v.Aux)
}

// MayBePrivate reports whether v is a pointer that may lead into private memory.
func (v *Value) MayBePrivate() bool {
	return v.Type.IsPtr() && (v.Type.Space == SpacePrivate || v.Type.Space == SpaceGeneric)
}

// Callee returns the target of an OpCall or an OpChild.
func (v *Value) Callee() *Func { return v.Sym.(*Func) }

// Global returns the object of an OpGlobal.
func (v *Value) Global() *Global { return v.Sym.(*Global) }

// Variable returns the object of an OpAlloca.
func (v *Value) Variable() *Variable { return v.Sym.(*Variable) }

// Pattern returns the lanes of an OpShuffle.
func (v *Value) Pattern() Pattern { return v.Sym.(Pattern) }
