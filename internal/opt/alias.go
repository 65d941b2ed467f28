package opt

import (
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// beyondPrivate are the effects that reach past the private memory of a work-item.
const beyondPrivate = analysis.TouchesShared | analysis.Fences | analysis.Polls | analysis.Prints | analysis.ReadsClock | needsKernel

// aliases tells which accesses may touch the same bytes.
type aliases struct {
	*function
	pointers  *analysis.Pointers
	numValues int // of the function when it was analysed
}

// location is the bytes that an access touches.
type location struct {
	object, base *ir.Value
	offset, size int64 // from base
}

func findAliases(f *function) *aliases {
	return &aliases{function: f, pointers: f.Pointers(), numValues: f.NumValues()}
}

func (a *aliases) locate(pointer *ir.Value, size int64) location {
	base, offset := analysis.SplitOffset(pointer)
	return location{a.pointers.Root(base), base, offset, size}
}

// target returns the location of a load, store or MemZero, or the one that a MemCopy writes.
func (a *aliases) target(v *ir.Value) location { return a.locate(v.Args[0], v.AccessSize()) }

func (l location) covers(other location) bool {
	return l.base == other.base && l.offset <= other.offset && other.offset+other.size <= l.offset+l.size
}

func (a *aliases) mayOverlap(x, y location) bool {
	p, q := x.base.Type.Space, y.base.Type.Space
	switch {
	case x.base == y.base:
		return x.offset < y.offset+y.size && y.offset < x.offset+x.size
	case x.object == y.object:
		return true
	case p != q && p != ir.SpaceGeneric && q != ir.SpaceGeneric:
		return false
	}
	return !a.isApart(x.object, y.object) && !a.isApart(y.object, x.object)
}

// isApart reports whether no pointer computed from other can reach the object.
func (a *aliases) isApart(object, other *ir.Value) bool {
	named := other.Op == ir.OpAlloca || other.Op == ir.OpGlobal
	switch arg := a.kernelArg(object); {
	case object.Op == ir.OpAlloca:
		return named || other.Op == ir.OpParam || a.isHidden(object)
	case object.Op == ir.OpGlobal:
		// Only a pointer of unknown extent, which rules out Disjoint, can be the address of a variable.
		isInNoArgument := object.Type.Space != ir.SpaceGlobal || a.program.launch.Disjoint
		return named || isInNoArgument && a.kernelArg(other) != nil
	case arg != nil && other.Op == ir.OpParam:
		return arg.Kind != ir.ArgBuffer || arg.Restrict || a.program.launch.Disjoint
	}
	return false
}

// isHidden reports whether object is an alloca that only plain accesses reach, and only by way of itself.
func (a *aliases) isHidden(object *ir.Value) bool {
	return object.Op == ir.OpAlloca && !a.pointers.Uses(object).Has(analysis.Escapes|analysis.Volatilely)
}

// mayTouch reports whether v, which is not a plain access, may read or write at l, or make others' writes to it visible.
func (a *aliases) mayTouch(v *ir.Value, l location) bool {
	switch {
	case a.isHidden(l.object) || v.Op == ir.OpImageFormat:
		return false
	case v.Op == ir.OpBarrier || v.Op == ir.OpLaneBarrier || v.Op == ir.OpFence:
		return l.object.Op != ir.OpAlloca
	case v.Op == ir.OpCall:
		effects := a.EffectsOf(v)
		return effects.Has(beyondPrivate) || effects.Has(analysis.TouchesCallers) && l.base.MayBePrivate()
	}
	return true
}

// mayWrite reports whether v, which has effects, may change what a load at l gives.
func (a *aliases) mayWrite(v *ir.Value, l location) bool {
	if isPlainAccess(v) {
		return a.mayOverlap(a.target(v), l)
	}
	return l.base.Type.Space != ir.SpaceConstant && a.mayTouch(v, l)
}

// mayRead reports whether v may see what is stored at l.
func (a *aliases) mayRead(v *ir.Value, l location) bool {
	switch {
	case !isPlainAccess(v):
		return touchesMemory(v) && a.mayTouch(v, l)
	case v.Op == ir.OpLoad:
		return a.mayOverlap(a.target(v), l)
	}
	return v.Op == ir.OpMemCopy && a.mayOverlap(a.locate(v.Args[1], v.AccessSize()), l)
}

func touchesMemory(v *ir.Value) bool { return v.Op.Is(ir.Reads|ir.Effects) && !v.Op.Is(ir.Terminator) }

func writesMemory(v *ir.Value) bool { return v.HasEffects() && !v.Op.Is(ir.Terminator) }
