package lower

import (
	"slices"

	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// place is an object in memory, or some lanes of a vector there.
type place struct {
	address  *ir.Value
	t        *types.Type // of the whole object
	align    int64
	volatile bool
	lanes    ir.Pattern // nil for all
	index    *ir.Value  // if not nil, an I32 that picks one of those lanes
}

func placeAt(address *ir.Value, t *types.Type, align int64) place {
	return place{address: address, t: t, align: align, volatile: t.Quals&types.Volatile != 0}
}

// part returns the place of a t that lies at address, which is offset bytes into p.
func (p place) part(address *ir.Value, offset int64, t *types.Type) place {
	bits := p.align | offset
	inner := placeAt(address, t, min(bits&-bits, t.Align()))
	inner.volatile = inner.volatile || p.volatile
	return inner
}

// shared reports whether other work-items can see p. An access to some lanes of such a vector leaves the
// others alone, while a private vector moves whole, so that it can live in a register.
func (p place) shared() bool { return p.address.Type.Space != ir.SpacePrivate }

// pattern returns the lanes of the vector at p that are meant.
func (p place) pattern() ir.Pattern {
	if p.lanes != nil {
		return p.lanes
	}
	return firstLanes(int(p.t.Lanes))
}

func firstLanes(n int) ir.Pattern {
	lanes := make(ir.Pattern, n)
	for i := range lanes {
		lanes[i] = uint16(i)
	}
	return lanes
}

// maxPickedLanes is the length of the longest private vector that is indexed by selects, rather than in memory.
const maxPickedLanes = 16

// place locates an object, or a struct or union that is a value.
func (b *function) place(e typed.Expr) place {
	switch e := e.(type) {
	case *typed.Ref:
		return b.variable(e.Var)
	case *typed.Literal:
		return b.declare(&e.Declare)
	case *typed.Deref:
		return placeAt(b.element(e.X), e.T, e.T.Align())
	case *typed.Member:
		whole := b.place(e.X)
		b.at(e.At)
		return whole.part(b.Offset(whole.address, e.Offset), e.Offset, e.T)
	case *typed.Swizzle:
		p := b.place(e.X)
		p.lanes = e.Lanes
		return p
	case *typed.Lane:
		p := b.place(e.X)
		index := b.value(e.Index)
		b.at(e.At)
		if (p.shared() || p.t.Lanes > maxPickedLanes) && p.lanes == nil {
			return p.part(b.PtrAdd(p.address, index, e.T.Size()), e.T.Size(), e.T)
		}
		p.index = index
		return p
	}
	return placeAt(b.value(e), e.Type(), 1)
}

// pointer lowers e, but leaves an address in the space where its object really is: a const array that
// is declared private may have been moved to constant memory.
func (b *function) pointer(e typed.Expr) *ir.Value {
	switch e := e.(type) {
	case *typed.Address:
		if target, ok := e.X.(*typed.Deref); ok && e.T.Elem.Size() == target.T.Size() {
			return b.pointer(target.X) // &a[n] is no access
		}
		return b.place(e.X).address
	case *typed.Offset:
		address, _ := b.offset(e)
		return address
	}
	return b.value(e)
}

// offset lowers pointer arithmetic, and reports whether that took an OpPtrAdd.
func (b *function) offset(e *typed.Offset) (address *ir.Value, added bool) {
	base, index := b.operands(e.X, e.Index, b.pointer)
	b.at(e.At)
	if e.Subtract {
		index = b.Binary(ir.OpSub, b.Const(ir.I64, 0), b.Convert(ir.OpSExt, ir.I64, index))
	}
	if size := e.T.Elem.Size(); size > 0 && !index.IsInt(0) {
		return b.PtrAdd(base, index, size), true
	}
	return base, false
}

func (b *function) lane(p place, lane uint16) place {
	offset := int64(lane) * p.t.LaneSize()
	return p.part(b.Offset(p.address, offset), offset, p.t.Scalar())
}

func (b *function) load(p place) *ir.Value {
	if len(p.lanes) == 1 && p.lanes[0] != typed.Padding && p.shared() {
		return b.loadWhole(b.lane(p, p.lanes[0]))
	}
	x := b.loadWhole(p)
	if p.lanes != nil {
		x = b.swizzle(x, p.lanes)
	}
	if p.index != nil {
		x = b.pick(x, p.index)
	}
	return x
}

func (b *function) store(p place, x *ir.Value) {
	switch {
	case p.index != nil:
		for i, lane := range p.pattern() {
			one := p
			one.lanes, one.index = ir.Pattern{lane}, nil
			b.store(one, b.Select(b.BinaryInt(ir.OpEq, p.index, int64(i)), x, b.load(one)))
		}
	case p.lanes == nil:
		b.storeWhole(p, x)
	case p.shared():
		for i, lane := range p.lanes {
			if lane != typed.Padding {
				b.storeWhole(b.lane(p, lane), b.Extract(x, i, 1))
			}
		}
	default:
		whole := b.loadWhole(p)
		for i, lane := range p.lanes {
			if lane != typed.Padding {
				whole = b.Insert(whole, int(lane), b.Extract(x, i, 1))
			}
		}
		b.storeWhole(p, whole)
	}
}

func (b *function) loadWhole(p place) *ir.Value {
	if p.t.Kind == types.KindBool {
		return b.BinaryInt(ir.OpNe, b.access(ir.OpLoad, ir.I8, p, p.address), 0)
	}
	return b.access(ir.OpLoad, p.t.IR(), p, p.address)
}

func (b *function) storeWhole(p place, x *ir.Value) {
	if p.t.Kind == types.KindBool {
		x = b.Convert(ir.OpZExt, ir.I8, x)
	}
	b.access(ir.OpStore, ir.Void, p, p.address, x)
}

func (b *function) access(op ir.Op, t ir.Type, p place, args ...*ir.Value) *ir.Value {
	v := b.EmitAux(op, t, uint64(p.align), args...)
	if p.volatile {
		v.Flags |= ir.Volatile
	}
	return v
}

// swizzle picks lanes of x. Padding reads as the last lane.
func (b *function) swizzle(x *ir.Value, lanes ir.Pattern) *ir.Value {
	last := uint16(x.Type.Len() - 1)
	lanes = slices.Clone(lanes)
	adjacent := true
	for i := range lanes {
		lanes[i] = min(lanes[i], last)
		adjacent = adjacent && lanes[i] == lanes[0]+uint16(i)
	}
	if adjacent {
		return b.Extract(x, int(lanes[0]), len(lanes))
	}
	return b.Shuffle(x, lanes)
}

// pick gives one lane of x by selects, which fold away once unrolling makes the index a constant.
func (b *function) pick(x, index *ir.Value) *ir.Value {
	picked := b.Extract(x, 0, 1)
	for lane := 1; lane < x.Type.Len(); lane++ {
		picked = b.Select(b.BinaryInt(ir.OpEq, index, int64(lane)), b.Extract(x, lane, 1), picked)
	}
	return picked
}

func (b *function) copy(to, from *ir.Value, size int64) {
	if size > 0 {
		b.EmitAux(ir.OpMemCopy, ir.Void, uint64(size), to, from)
	}
}

func (b *function) zero(address *ir.Value, size int64) {
	if size > 0 {
		b.EmitAux(ir.OpMemZero, ir.Void, uint64(size), address)
	}
}

// build puts the struct or union e into new private memory.
func (b *function) build(to *ir.Value, e typed.Expr) {
	if call, ok := e.(*typed.Call); ok {
		b.call(call, to)
		return
	}
	from := b.value(e)
	b.at(e.Pos())
	b.copy(to, from, e.Type().Size())
}
