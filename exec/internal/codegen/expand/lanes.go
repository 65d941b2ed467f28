package expand

import "github.com/weftcl/weft/internal/ir"

// Access is a LoadLanes, StoreLanes, Gather or Scatter.
type Access struct{ *ir.Value }

// Pointer returns the address that the lanes are relative to.
func (a Access) Pointer() *ir.Value { return a.Args[0] }

// Where returns the stride or the indexes.
func (a Access) Where() *ir.Value { return a.Args[1] }

// Mask returns the lanes that take part.
func (a Access) Mask() *ir.Value { return a.Args[2] }

// IsMasked reports whether some lane may be off.
func (a Access) IsMasked() bool { return !a.Mask().IsInt(1) }

// IsStore reports whether the access writes.
func (a Access) IsStore() bool { return len(a.Args) > 3 }

// IsIndexed reports whether the access is a Gather or Scatter.
func (a Access) IsIndexed() bool { return a.Op == ir.OpGather || a.Op == ir.OpScatter }

// Data returns what is read or written.
func (a Access) Data() *ir.Value {
	if a.IsStore() {
		return a.Args[3]
	}
	return a.Value
}

// Lanes returns the number of records.
func (a Access) Lanes() int { return a.Mask().Type.Len() }

// Fields returns the number of elements in a record.
func (a Access) Fields() int { return a.Data().Type.Len() / a.Lanes() }

// ElemSize returns the bytes of an element.
func (a Access) ElemSize() int { return a.Data().Type.ElemSize() }

// RecordSize returns the bytes that each lane touches.
func (a Access) RecordSize() int { return a.Fields() * a.ElemSize() }

// Stride returns the distance between records, if that is a constant small enough for displacements.
func (a Access) Stride() (bytes int, ok bool) {
	const limit = 1 << 20
	if a.IsIndexed() || !a.Where().IsConst() {
		return 0, false
	}
	n := a.Where().Int()
	return int(n), -limit < n && n < limit
}

// IsDense reports whether the records follow each other without gaps.
func (a Access) IsDense() bool {
	stride, ok := a.Stride()
	return ok && stride == a.RecordSize()
}

// extent returns the bytes from the lowest record to the end of the highest, given a Stride.
func (a Access) extent() int {
	stride, _ := a.Stride()
	return max(stride, -stride)*(a.Lanes()-1) + a.RecordSize()
}

// variant returns a copy of the access, in no block, with other data.
func (e *expander) variant(a Access, t ir.Type, data *ir.Value) Access {
	v := e.NewValue(a.Op, a.Type, a.Args...)
	v.Aux, v.Flags = a.Aux, a.Flags
	if a.IsStore() {
		v.Args[3] = data
	} else {
		v.Type = t
	}
	return Access{v}
}

func (e *expander) lanes(v *ir.Value) *ir.Value {
	a := Access{v}
	fillsWords := a.ElemSize() < 4 && a.RecordSize()%4 == 0
	switch {
	case a.Lanes() == 1:
		return e.singleLane(a)
	case a.Fields() > 1 && (fillsWords || a.RecordSize() == 2):
		return e.inWords(a)
	}
	if picked := e.lookUp(a); picked != nil {
		return picked
	}
	return e.plainLanes(a)
}

func (e *expander) plainLanes(a Access) *ir.Value {
	if !a.IsMasked() || e.native(a.Value) {
		return e.keep(a.Value)
	}
	_, hasStride := a.Stride()
	isPlainLoad := !a.IsStore() && a.Flags&ir.Volatile == 0
	if hasStride && isPlainLoad && a.extent() <= maxOverread {
		return e.overread(a)
	}
	if a.IsIndexed() {
		return e.masked(a)
	}
	return e.either(e.Emit(ir.OpAll, ir.Bool, a.Mask()), func() *ir.Value { return e.unmasked(a) }, func() *ir.Value { return e.masked(a) })
}

func (e *expander) unmasked(a Access) *ir.Value {
	whole := e.variant(a, a.Type, a.Data())
	whole.Args[2] = e.Const(a.Mask().Type, 1)
	return e.keep(whole.Value)
}

func (e *expander) singleLane(a Access) *ir.Value {
	pointer := a.Pointer()
	if a.IsIndexed() {
		pointer = e.PtrAdd(pointer, a.Where(), int64(a.Aux))
	}
	if a.IsStore() {
		return e.either(a.Mask(), func() *ir.Value { return e.Store(pointer, a.Data()) }, nothing)
	}
	return e.either(a.Mask(), func() *ir.Value { return e.Load(a.Type, pointer) }, func() *ir.Value { return e.Const(a.Type, 0) })
}

func nothing() *ir.Value { return nil }

// inWords moves records of small integers as fewer, wider ones.
func (e *expander) inWords(a Access) *ir.Value {
	n, elem := a.Lanes(), a.Data().Type.Elem()
	word := ir.Int(8 * min(a.RecordSize(), 4))
	perWord := word.Bits() / elem.Bits()
	shift := func(op ir.Op, x *ir.Value, field int) *ir.Value {
		if field%perWord == 0 {
			return x
		}
		return e.binaryInt(op, x, int64(field%perWord*elem.Bits()))
	}
	if a.IsStore() {
		words := make([]*ir.Value, a.Fields()/perWord)
		for k := range a.Fields() {
			field := shift(ir.OpShl, e.convert(ir.OpZExt, word, e.Extract(a.Data(), k*n, n)), k)
			if k%perWord > 0 {
				field = e.binary(ir.OpOr, words[k/perWord], field)
			}
			words[k/perWord] = field
		}
		return e.lanes(e.variant(a, ir.Void, e.Concat(words...)).Value)
	}
	words := e.lanes(e.variant(a, word.Vector(a.Fields()/perWord*n), nil).Value)
	fields := make([]*ir.Value, a.Fields())
	for k := range fields {
		fields[k] = e.convert(ir.OpTrunc, elem, shift(ir.OpLShr, e.Extract(words, k/perWord*n, n), k))
	}
	return e.Concat(fields...)
}
