package interp

import (
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// Observer watches one machine, and may ask it about the instruction in hand. An item is the linear local
// ID of an active work-item.
//
// An observed machine knows which bits of its values are undefined. It also survives a bad access: a
// write is dropped, and a read gives zeros.
type Observer interface {
	// Start and End enclose a work-group.
	Start()
	End()
	// Access reports a valid use of memory that work-items share and may write.
	Access(*Access)
	Violation(Violation, *Access)
	// Undefined reports the use of a value that has undefined bits. Of a store, it hears each such byte
	// in turn, until it returns true.
	Undefined(*Undefined) bool
	DivisionByZero(item int)
	// IndexOutside reports an index beyond the ir.ArrayLen of an array that lies at address.
	IndexOutside(item int, address uint64, index int64)
	// BuiltIn reports a call of a function of the library, with the parameters already set.
	BuiltIn(Items)
	// Fence reports a fence, or a barrier between the lanes of a sub-group.
	Fence(Items)
	// Stop reports work-items that arrive at a barrier or leave the kernel, and Release that all who wait go on.
	Stop(Items)
	Release()
	// Pulse comes now and then while the machine loops.
	Pulse()
}

// Tracer counts the work-items that go each way.
type Tracer interface {
	Enter(block *ir.Block, items int)
	Leave(block *ir.Block, successor, items int)
	// Choose reports the work-items for which the condition of a scalar OpSelect is true.
	Choose(choice *ir.Value, items int)
}

// Items is a set of work-items of the running group: bit i of Mask stands for the linear local ID First+i.
type Items struct {
	First int
	Mask  uint64
}

// All yields the linear local IDs.
func (s Items) All(yield func(item int) bool) {
	for mask := s.Mask; mask != 0 && yield(s.First+bits.TrailingZeros64(mask)); {
		mask &= mask - 1
	}
}

// AccessKind says how memory is used.
type AccessKind uint8

// The kinds of access. A compare-exchange that fails is a read.
const (
	Read AccessKind = iota
	Write
	Atomic
)

func (k AccessKind) String() string { return [...]string{"read", "write", "atomic update"}[k] }

// Access is one work-item's use of memory.
type Access struct {
	Kind         AccessKind
	Changes      bool // memory now holds other bytes than before
	Item         int
	Object       ObjectID // 0 if the pointer names none
	Offset, Size int64
	Align        int64 // what the program has promised of the address
}

// Violation is a way in which an access is invalid.
type Violation uint8

// The violations. Only a misaligned access still happens.
const (
	OutOfBounds Violation = iota
	NullPointer
	WildPointer
	UseAfterFree
	ConstantWritten
	Misaligned
)

// Use is a use of a value that must be defined.
type Use uint8

// The uses.
const (
	UsedInBranch Use = iota
	UsedAsAddress
	StoredGlobally
)

// Undefined is a use of undefined bits.
type Undefined struct {
	Use    Use
	Item   int
	Origin Origin
	// Of a store: the access, the undefined byte in it, and whether any of its bytes is defined.
	Access *Access
	Byte   int64
	Partly bool
}

// Origin is where undefined bits came from: a place that nothing had written, and the read that took them
// from it. Any part may be zero.
type Origin struct {
	Site   Site
	Object ObjectID
	Offset int64
}

func (m *Machine) items() Items { return Items{m.warp.first, m.mask} }

func (m *Machine) item(lane uint8) int { return m.warp.first + int(lane) }

// Value returns the instruction in hand.
func (m *Machine) Value() *ir.Value { return m.inst.value }

// Group returns the linear index of the running work-group, and the number of its work-items.
func (m *Machine) Group() (index uint64, items int) { return m.groupIndex, m.groupSize() }

// Object returns the object of an ID.
func (m *Machine) Object(id ObjectID) *Object { return m.objects[id].Object }

// Resolve returns the object that an address names, or 0, and the offset in it.
func (m *Machine) Resolve(address uint64) (ObjectID, int64) {
	address = m.virtual(address)
	id := idOf(address)
	if id >= len(m.objects) || address>>offsetBits != addressOf(id)>>offsetBits {
		return 0, 0
	}
	return ObjectID(id), int64(address - addressOf(id))
}

// Peek returns the bytes that a work-item sees at an address, or nil if they are not all in one object.
func (m *Machine) Peek(item int, address uint64, size int64) []byte {
	id, offset := m.Resolve(address)
	o := &m.objects[id]
	if offset < 0 || size < 0 || size > int64(o.size)-offset {
		return nil
	}
	return o.bytes[m.copyOf(o, uint8(item-m.warp.first))+uint64(offset):][:size]
}

// Param returns a component of a parameter of the built-in that is being called, and whether it is defined.
func (m *Machine) Param(item, index, component int) (bits uint64, defined bool) {
	s, lane := m.inst.callee.params[index].at(component), item-m.warp.first
	return m.row(s)[lane], m.poisoned[m.index(s)]>>lane&1 == 0
}

// SetParam replaces a scalar parameter of the built-in that is being called.
func (m *Machine) SetParam(item, index int, bits uint64) {
	s, lane := m.inst.callee.params[index], uint8(item-m.warp.first)
	m.row(s)[lane] = bits
	m.setShadow(s, lane, shadow{})
}

func (m *Machine) traceChoice(in *inst) {
	if condition := m.row(in.a); !in.from.IsVector() {
		items := 0
		each(m.lanes, func(i uint8) { items += int(condition[i]) })
		m.launch.Tracer.Choose(in.value, items)
	}
}
