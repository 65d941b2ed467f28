package compare

import (
	"cmp"

	"github.com/weftcl/weft/internal/ir"
)

// Traits are the parts of a kernel that can make two correct runs differ.
type Traits struct {
	ReadsClock bool
	// DependsOnOrder is set by an atomic or volatile access. OrderPos is one such place in the user's source, or nil.
	DependsOnOrder bool
	OrderPos       *ir.Pos
	// SynchronizesWithHost is set by an atomic whose scope is all devices.
	SynchronizesWithHost bool
}

// TraitsOf looks through kernels and all that they call.
func TraitsOf(kernels ...*ir.Func) (t Traits) {
	ordered := map[*ir.Func]bool{} // the built-ins, which have no positions, are blamed on their callers
	for _, kernel := range kernels {
		for _, f := range kernel.CallTree() {
			for _, b := range f.Blocks {
				for _, v := range b.Values {
					ordering, _ := v.Ordering()
					t.SynchronizesWithHost = t.SynchronizesWithHost || v.IsAtomic() && ordering.Scope == ir.ScopeAllDevices
					t.ReadsClock = t.ReadsClock || v.Op == ir.OpClock
					if dependsOnOrder(v) || v.Op == ir.OpCall && ordered[v.Callee()] {
						ordered[f], t.DependsOnOrder, t.OrderPos = true, true, cmp.Or(t.OrderPos, v.Pos)
					}
				}
			}
		}
	}
	return t
}

func dependsOnOrder(v *ir.Value) bool {
	return v.IsAtomic() || v.Flags&ir.Volatile != 0 && v.Args[0].Type.Space != ir.SpacePrivate
}
