package expand

import "github.com/weftcl/weft/internal/ir"

// tableAlign is the multiple up to which a table is read.
const tableAlign = 64

// TableBytes returns the size of the table that a Gather may read whole, or 0.
func (a Access) TableBytes() int {
	bytes, _ := a.Sym.(ir.TableBytes)
	return int(bytes)
}

// lookUp lets the machine hold a small table in registers and pick from those. It returns nil if the
// access is no such lookup, or the machine declines.
func (e *expander) lookUp(a Access) *ir.Value {
	if a.TableBytes() > 0 {
		return e.lookUpGiven(a)
	}
	indexesArray := a.Op == ir.OpGather && a.Fields() == 1 && a.Aux == uint64(a.ElemSize())
	if !indexesArray || a.Flags&ir.Volatile != 0 {
		return nil
	}
	indexes, first := a.Where(), int64(0)
	if indexes.Op == ir.OpAdd && indexes.Args[1].IsConst() && indexes.Args[1].Aux < maxEntries<<10 {
		indexes, first = indexes.Args[0], indexes.Args[1].Int()
	}
	highest := int64(maxEntries)
	if r := e.ranges.Of(indexes); r.NonNegative() {
		highest = min(r.High, maxEntries)
	}
	bytes := int(highest+1) * a.ElemSize()
	// Code or slack follows every constant, so reading a little past one is harmless.
	pointer, isSafe := a.Pointer(), false
	if pointer.Op == ir.OpGlobal && pointer.Global().Space == ir.SpaceConstant && pointer.Global().Size <= int64(bytes) {
		indexes, first, bytes, isSafe = a.Where(), 0, int(pointer.Global().Size), true
	} else if highest == maxEntries {
		return nil
	}
	whole := e.variant(a, a.Type, nil)
	whole.Args[1], whole.Args[2], whole.Sym = indexes, e.Const(a.Mask().Type, 1), ir.TableBytes(bytes)
	if bytes == 0 || !e.native(whole.Value) {
		return nil
	}
	whole.Args[0] = e.Offset(pointer, first*int64(a.ElemSize()))
	pick := func() *ir.Value { return e.pick(a, whole) }
	if isSafe {
		return pick()
	}
	safe := e.inOnePage(whole.Pointer(), (bytes+tableAlign-1)&-tableAlign)
	if a.IsMasked() {
		safe = e.Binary(ir.OpAnd, safe, e.Emit(ir.OpAny, ir.Bool, a.Mask()))
	}
	return e.either(safe, pick, func() *ir.Value {
		e.Block.Cold = true
		return e.plainLanes(e.variant(a, a.Type, nil))
	})
}

// lookUpGiven takes an access that came with its table. A later load cannot take its data from a masked store.
func (e *expander) lookUpGiven(a Access) *ir.Value {
	if a.IsStore() {
		return e.Store(a.Pointer(), e.Select(a.Mask(), a.Data(), e.Load(a.Data().Type, a.Pointer())))
	}
	whole := e.variant(a, a.Type, nil)
	whole.Args[2], whole.Sym, a.Sym = e.Const(a.Mask().Type, 1), a.Sym, nil
	if !e.native(whole.Value) {
		return nil
	}
	// A shuffle of one register ignores the high bits of its indexes.
	fillsRegister := whole.TableBytes() == a.Type.Size()
	if indexes := a.Where(); fillsRegister && indexes.Op == ir.OpAnd && indexes.Args[1].IsInt(int64(a.Lanes()-1)) {
		whole.Args[1] = indexes.Args[0]
	}
	return e.pick(a, whole)
}

// pick does an access by its variant that reads the whole table, for every lane.
func (e *expander) pick(a, whole Access) *ir.Value {
	e.keep(whole.Value)
	if a.IsMasked() {
		return e.zeroInactive(a, whole.Value)
	}
	return whole.Value
}

const maxEntries = 1024
