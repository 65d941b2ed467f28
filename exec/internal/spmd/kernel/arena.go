package kernel

import (
	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
)

// Arena describes the memory that a group function needs of its worker: local variables, local arguments, and a private part.
type Arena struct {
	VariableBytes int64
	Groups        int64 // that are in it at once
	ItemBytes     int64 // what each work-item keeps in the private part
}

// ArgsOffset returns where the local arguments start.
func (a Arena) ArgsOffset() int64 { return ir.AlignUp(a.VariableBytes, abi.Align) }

// PrivateBytes returns the size of the private part.
func (a Arena) PrivateBytes(localSize [3]int) int64 {
	localSize[0] *= int(a.Groups)
	return a.ItemBytes * PaddedItems(localSize)
}

// Size returns the bytes that a launch needs.
func (a Arena) Size(h *abi.Header) int64 {
	localSize := [3]int{int(h.LocalSize[0]), int(h.LocalSize[1]), int(h.LocalSize[2])}
	return a.ArgsOffset() + a.Groups*int64(h.LocalArgBytes) + a.PrivateBytes(localSize)
}

// The private part of a worker's arena holds what work-items keep across barriers: an array for each value or
// variable, with an element for each work-item of the group.

// itemPadding is a cache line of 32-bit values.
const itemPadding = 16

// PaddedItems returns the length of each array. It is an odd number of cache lines of 32-bit values, so that the
// arrays do not compete for cache sets.
func PaddedItems(localSize [3]int) int64 {
	return ir.AlignUp(int64(localSize[0]*localSize[1]*localSize[2]), itemPadding) | itemPadding
}

// Reserve sets aside bytes for each work-item, and returns a slot for EmitSlot.
func (k *Kernel) Reserve(size, align int64) (slot int64) {
	slot = ir.AlignUp(k.Arena.ItemBytes, align)
	k.Arena.ItemBytes = slot + size
	return slot
}

// EmitSlot returns the address of this work-item's element in a reserved array.
func (k *Kernel) EmitSlot(b *ir.Builder, slot, stride int64) *ir.Value {
	array := k.Input(b.Func, PrivateMemory)
	switch {
	case k.KnowsLocalSize():
		// With the constant last, all arrays of one stride share an address register.
		return b.Offset(Element(b, array, k.emitItem(b), stride), slot*PaddedItems(k.LocalSize))
	case slot > 0:
		items := b.Binary(ir.OpMul, b.Binary(ir.OpMul, k.emitLocalSize(b, 0), k.emitLocalSize(b, 1)), k.emitLocalSize(b, 2))
		aligned := b.BinaryInt(ir.OpAnd, b.BinaryInt(ir.OpAdd, items, itemPadding-1), -itemPadding)
		array = Element(b, array, b.BinaryInt(ir.OpOr, aligned, itemPadding), slot)
	}
	return Element(b, array, k.emitItem(b), stride)
}

// emitItem returns the work-item's number in the walk through its group.
func (k *Kernel) emitItem(b *ir.Builder) *ir.Value {
	x := k.Input(b.Func, Position)
	if k.Walk == WalkFlat || k.LocalSize[k.Axis(1)]*k.LocalSize[2] == 1 {
		return x
	}
	row := b.Binary(ir.OpAdd, b.Binary(ir.OpMul, k.EmitPosition(b, 2), k.emitLocalSize(b, k.Axis(1))), k.EmitPosition(b, 1))
	return Exact(b.Binary(ir.OpAdd, x, b.Binary(ir.OpMul, row, k.emitLocalSize(b, k.Axis(0)))))
}

// Element returns the address of an element that is known to lie in a small array.
func Element(b *ir.Builder, array, index *ir.Value, size int64) *ir.Value {
	v := b.PtrAdd(array, index, size)
	v.Flags = ir.InBounds
	return v
}
