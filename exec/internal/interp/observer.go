package interp

import (
	"fmt"

	"github.com/weftcl/weft/internal/ir"
)

// Observer watches a machine, on that machine's goroutine. Checkers and coverage are built on it.
type Observer interface {
	// Group reports the start of a work-group.
	Group(id [3]uint64)
	// Block reports work-items that are about to enter a block.
	Block(block *ir.Block, items Items)
	// Access reports a use of an object before it happens, even if it is out of bounds.
	Access(Access)
	Fence(fence *ir.Value, items Items)
	// Barrier reports work-items that arrive at a barrier, and Release that all who wait go on.
	Barrier(barrier *ir.Value, items Items)
	Release()
}

// Items is a set of work-items of the running group: bit i of Mask stands for the linear local ID First+i.
type Items struct {
	First int
	Mask  uint64
}

// AccessKind says how memory is used.
type AccessKind uint8

// The kinds of access.
const (
	Read AccessKind = iota
	Write
	Atomic
)

func (k AccessKind) String() string { return [...]string{"read", "write", "atomic update"}[k] }

// Access is one work-item's use of memory.
type Access struct {
	Kind         AccessKind
	Value        *ir.Value
	Item         int // the linear local ID
	Object       *Object
	Offset, Size int64
}

func (m *Machine) items() Items { return Items{m.warp.first, m.mask} }

func (m *Machine) observeBlock(block *ir.Block) {
	if m.observer != nil {
		m.observer.Block(block, m.items())
	}
}

// Stack returns where an active work-item stands, then the calls that led there, inlined or not.
// Built-ins have no positions, and are left out.
func (m *Machine) Stack(item int) []*ir.Pos {
	var stack []*ir.Pos
	for in, p := m.inst, m.launch.Program; in != nil; {
		for pos := in.value.Pos; pos != nil; pos = pos.Caller {
			stack = append(stack, pos)
		}
		frame := p.frames[in.value.Block.Func]
		if frame == p.entry {
			break
		}
		in = &m.code[m.row(frame.link)[item-m.warp.first]-1]
	}
	return stack
}

// Fault says why a work-item could not go on.
type Fault struct {
	Reason    string
	Address   uint64
	GlobalID  [3]uint64
	Stack     []*ir.Pos // see Machine.Stack
	Cancelled bool
}

// Pos returns the innermost position, or nil.
func (f *Fault) Pos() *ir.Pos {
	if len(f.Stack) == 0 {
		return nil
	}
	return f.Stack[0]
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%v: work-item %v: %s", f.Pos(), f.GlobalID, f.Reason)
}

func (m *Machine) fault(lane uint8, address uint64, reason string) *Fault {
	f, h := &Fault{Reason: reason, Address: address, Stack: m.Stack(m.warp.first + int(lane))}, m.launch.Header
	for dim := range f.GlobalID {
		f.GlobalID[dim] = h.GlobalOffset[dim] + m.group[dim]*h.LocalSize[dim] + m.localID(lane, dim)
	}
	return f
}

// fail unwinds the machine to Run.
func (m *Machine) fail(lane uint8, address uint64, reason string) {
	panic(m.fault(lane, address, reason))
}
