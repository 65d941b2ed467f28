package expand

import "github.com/weftcl/weft/internal/ir"

// masked does an access whose mask the machine cannot obey. Moving every lane costs less than one
// mispredicted branch, unless there are many.
func (e *expander) masked(a Access) *ir.Value {
	const maxLoaded, maxStored = 128, 16
	if a.Op == ir.OpStoreLanes && a.Fields() == 1 {
		indexes, scale := e.indexes(a)
		scatter := e.NewValue(ir.OpScatter, ir.Void, a.Pointer(), indexes, a.Mask(), a.Data())
		scatter.Aux, scatter.Flags = scale, a.Flags
		if e.native(scatter) {
			return e.keep(scatter)
		}
	}
	elements := a.Data().Type.Len()
	if !a.IsStore() && a.ElemSize() >= 4 { // a record is loaded sixteen bytes at a time
		elements = a.Lanes() * ((a.RecordSize() + 15) / 16)
	}
	tooLong := a.Lanes() > maxMaskBits || elements > maxLoaded || a.IsStore() && elements > maxStored
	storesToOnePlace := a.IsStore() && a.IsIndexed() && a.Where().IsConst()
	if a.Flags&ir.Volatile != 0 || tooLong || storesToOnePlace {
		return e.activeLanes(a)
	}
	return e.everyLane(a)
}

const maxMaskBits = 64

// indexes restates where the lanes of any access are as those of a gather.
func (e *expander) indexes(a Access) (indexes *ir.Value, scale uint64) {
	if a.IsIndexed() {
		return a.Where(), a.Aux
	}
	series := func(t ir.Type, step int) *ir.Value {
		lanes := make([]*ir.Value, a.Lanes())
		for i := range lanes {
			lanes[i] = e.ConstInt(t, int64(i*step))
		}
		return e.Concat(lanes...)
	}
	if stride, ok := a.Stride(); ok {
		return series(ir.I32, stride), 1
	}
	return e.binary(ir.OpMul, e.Splat(a.Where(), a.Lanes()), series(ir.I64, 1)), 1
}

// everyLane lets the lanes that are off repeat one that is on, which changes nothing; for a store, the highest.
// If there is none, all of them use scratch memory.
func (e *expander) everyLane(a Access) *ir.Value {
	n, mask, pointer := a.Lanes(), a.Mask(), a.Pointer()
	indexes, scale := e.indexes(a)
	indexes = e.Select(mask, indexes, e.Const(indexes.Type, 0))
	fields := make([]*ir.Value, a.Fields())
	if a.IsStore() || pointer.Op != ir.OpGlobal || pointer.Global().Size < int64(a.RecordSize()) {
		bits := e.Emit(ir.OpMaskBits, ir.I64, mask)
		repeated := e.Unary(ir.OpCtz, e.BinaryInt(ir.OpOr, bits, 1<<(n-1)))
		if a.IsStore() {
			repeated = e.BinaryInt(ir.OpXor, e.Unary(ir.OpClz, e.BinaryInt(ir.OpOr, bits, 1)), 63)
		}
		fill := func(use int, x *ir.Value) *ir.Value {
			at := e.PtrAdd(e.spread(use, x), repeated, int64(x.Type.ElemSize()))
			return e.Select(mask, x, e.Splat(e.Load(x.Type.Elem(), at), n))
		}
		indexes = fill(forIndexes, indexes)
		for k := 0; k < len(fields) && a.IsStore(); k++ {
			fields[k] = fill(forData, e.Extract(a.Data(), k*n, n))
		}
		unused := e.Convert(ir.OpBitcast, pointer.Type, e.reserve(forData, a.RecordSize()))
		pointer = e.Select(e.BinaryInt(ir.OpNe, bits, 0), pointer, unused)
	}
	if a.IsStore() {
		return e.EmitAux(ir.OpScatter, ir.Void, scale, pointer, indexes, e.Const(mask.Type, 1), e.Concat(fields...))
	}
	return e.zeroInactive(a, e.EmitAux(ir.OpGather, a.Type, scale, pointer, indexes, e.Const(mask.Type, 1)))
}

func (e *expander) zeroInactive(a Access, loaded *ir.Value) *ir.Value {
	n, fields := a.Lanes(), make([]*ir.Value, a.Fields())
	for k := range fields {
		fields[k] = e.Select(a.Mask(), e.Extract(loaded, k*n, n), e.Const(a.Type.Vector(n), 0))
	}
	return e.Concat(fields...)
}

const (
	pageBytes   = 4096 // the least on any system
	maxOverread = pageBytes / 16
)

// overread loads every lane of a short stretch if it lies in one page with a lane that is on, since
// nothing can tell then. Otherwise, which is rare, it goes lane by lane.
func (e *expander) overread(a Access) *ir.Value {
	stride, _ := a.Stride()
	lowest := e.Offset(a.Pointer(), int64(min(stride*(a.Lanes()-1), 0)))
	safe := e.Binary(ir.OpAnd, e.inOnePage(lowest, a.extent()), e.Emit(ir.OpAny, ir.Bool, a.Mask()))
	return e.either(safe, func() *ir.Value { return e.zeroInactive(a, e.unmasked(a)) }, func() *ir.Value {
		e.Block.Cold = true
		return e.activeLanes(a)
	})
}

func (e *expander) inOnePage(pointer *ir.Value, bytes int) *ir.Value {
	inPage := e.BinaryInt(ir.OpAnd, e.Emit(ir.OpPtrToInt, ir.I64, pointer), pageBytes-1)
	return e.BinaryInt(ir.OpULe, inPage, int64(pageBytes-bytes))
}

// The uses of scratch memory.
const (
	forData = iota
	forIndexes
)

// reserve returns scratch memory of at least the given size.
func (e *expander) reserve(use, bytes int) *ir.Value {
	if e.scratch[use] == nil {
		e.scratch[use] = e.NewValue(ir.OpAlloca, ir.Ptr(ir.SpacePrivate))
		e.scratch[use].Sym = &ir.Variable{Name: "lanes", Align: 32}
	}
	variable := e.scratch[use].Variable()
	variable.Size = max(variable.Size, int64(bytes))
	return e.scratch[use]
}

// spread stores x where its lanes can be picked by number.
func (e *expander) spread(use int, x *ir.Value) *ir.Value {
	e.Store(e.reserve(use, x.Type.Size()), x)
	return e.scratch[use]
}

// activeLanes loops over the lanes that are on, lowest first.
func (e *expander) activeLanes(a Access) *ir.Value {
	t, n := a.Data().Type, a.Lanes()
	size, initial := int64(t.ElemSize()), e.Const(t, 0)
	if a.IsStore() {
		initial = a.Data()
	}
	var data, indexes *ir.Value
	move := func(lane *ir.Value) {
		var record *ir.Value
		if index := a.Where().Type.Elem(); a.IsIndexed() {
			record = e.PtrAdd(a.Pointer(), e.Load(index, e.PtrAdd(indexes, lane, int64(index.Size()))), int64(a.Aux))
		} else {
			record = e.PtrAdd(a.Pointer(), e.Binary(ir.OpMul, lane, a.Where()), 1)
		}
		column := e.PtrAdd(data, lane, size)
		for k := range int64(a.Fields()) {
			from, to := e.Offset(record, k*size), e.Offset(column, k*int64(n)*size)
			if a.IsStore() {
				from, to = to, from
			}
			e.Store(to, e.Load(ir.Int(t.Bits()), from))
		}
	}
	data = e.spread(forData, initial)
	if a.IsIndexed() {
		indexes = e.spread(forIndexes, a.Where())
	}
	for first := 0; first < n; first += maxMaskBits {
		bits := e.Emit(ir.OpMaskBits, ir.I64, e.Extract(a.Mask(), first, min(n-first, maxMaskBits)))
		e.either(e.BinaryInt(ir.OpNe, bits, 0), func() *ir.Value {
			e.loop(bits, func(left *ir.Value) (next, again *ir.Value) {
				move(e.BinaryInt(ir.OpAdd, e.Unary(ir.OpCtz, left), int64(first)))
				next = e.Binary(ir.OpAnd, left, e.BinaryInt(ir.OpAdd, left, -1))
				return next, e.BinaryInt(ir.OpNe, next, 0)
			})
			return nil
		}, nothing)
	}
	if a.IsStore() {
		return nil
	}
	return e.Load(t, data)
}
