package compare

import (
	"cmp"

	"github.com/weftcl/weft/internal/analysis"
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
func TraitsOf(kernels ...*ir.Func) Traits {
	var analyses analysis.Program
	var effects analysis.Effects
	var orderPos *ir.Pos
	for _, kernel := range kernels {
		effects |= analyses.Of(kernel).Effects()
		for _, f := range kernel.CallTree() {
			orderPos = cmp.Or(orderPos, firstOrderedAccess(analyses.Of(f)))
		}
	}
	return Traits{
		ReadsClock: effects.Has(analysis.ReadsClock), SynchronizesWithHost: effects.Has(analysis.SynchronizesHost),
		DependsOnOrder: effects.Has(analysis.VolatileShared), OrderPos: orderPos,
	}
}

// firstOrderedAccess blames the built-ins, which have no positions, on their callers.
func firstOrderedAccess(f *analysis.Func) *ir.Pos {
	for v := range f.Values {
		if v.Pos != nil && f.EffectsOf(v).Has(analysis.VolatileShared) {
			return v.Pos
		}
	}
	return nil
}
