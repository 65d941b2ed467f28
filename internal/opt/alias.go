package opt

import "github.com/weftcl/weft/internal/ir"

// aliases tells which accesses may touch the same bytes.
type aliases struct {
	*function
	objects []*ir.Value // by the ID of a pointer: the value that it is computed from, or itself if that varies
	private *variables
}

// location is the bytes that an access touches.
type location struct {
	object, base *ir.Value
	offset, size int64 // from base
}

func findAliases(f *function) *aliases {
	f.scratch.objects = zeroed(f.scratch.objects, f.NumValues())
	a := &aliases{function: f, objects: f.scratch.objects}
	if f.hasAllocas() {
		a.private = f.variables()
	}
	var derived []*ir.Value
	for v := range f.Values {
		if isDerivedPointer(v) {
			derived = append(derived, v)
		}
	}
	// Start from the hope that every phi stays within one object, and give it up where two meet.
	for changed := true; changed; {
		changed = false
		for _, v := range derived {
			if object := a.meet(v); object != a.objects[v.ID] {
				a.objects[v.ID], changed = object, true
			}
		}
	}
	return a
}

func isDerivedPointer(v *ir.Value) bool {
	return v.Type.IsPtr() && (v.Op == ir.OpPtrAdd || v.Op == ir.OpBitcast || v.Op == ir.OpPhi || v.Op == ir.OpSelect)
}

func (a *aliases) meet(v *ir.Value) *ir.Value {
	if a.objects[v.ID] == v {
		return v
	}
	var common *ir.Value
	for _, arg := range v.Args {
		if !arg.Type.IsPtr() {
			continue
		}
		switch object := pick(isDerivedPointer(arg), a.objects[arg.ID], arg); {
		case object == nil || object == common:
		case common == nil:
			common = object
		default:
			return v
		}
	}
	return common
}

func (a *aliases) locate(pointer *ir.Value, size int64) location {
	base, offset := splitOffset(pointer)
	object := base
	if int(base.ID) < len(a.objects) && a.objects[base.ID] != nil {
		object = a.objects[base.ID]
	}
	return location{object, base, offset, size}
}

// target returns the location of a load, store or MemZero, or the one that a MemCopy writes.
func (a *aliases) target(v *ir.Value) location { return a.locate(v.Args[0], accessSize(v)) }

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
		return named || a.kernelArg(other) != nil && (object.Type.Space != ir.SpaceGlobal || a.program.launch.Disjoint)
	case arg != nil && other.Op == ir.OpParam:
		return arg.Kind != ir.ArgBuffer || arg.Restrict || a.program.launch.Disjoint
	}
	return false
}

// isHidden reports whether object is an alloca whose address goes nowhere but into accesses.
func (a *aliases) isHidden(object *ir.Value) bool {
	if object.Op != ir.OpAlloca || a.private == nil || int(object.ID) >= len(a.private.places) {
		return false
	}
	return !a.private.places[object.ID].variable.escapes
}

// mayTouch reports whether v, which is not a plain access, may read or write at l, or make others' writes to it visible.
func (a *aliases) mayTouch(v *ir.Value, l location) bool {
	switch {
	case a.isHidden(l.object) || v.Op == ir.OpImageFormat:
		return false
	case v.Op == ir.OpBarrier || v.Op == ir.OpLaneBarrier || v.Op == ir.OpFence:
		return l.object.Op != ir.OpAlloca
	case v.Op == ir.OpCall:
		callee := a.program.summary(v.Callee())
		return callee.shared || callee.reachesCaller && l.base.MayBePrivate()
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
	return v.Op == ir.OpMemCopy && a.mayOverlap(a.locate(v.Args[1], accessSize(v)), l)
}

func touchesMemory(v *ir.Value) bool { return v.Op.Is(ir.Reads|ir.Effects) && !v.Op.Is(ir.Terminator) }

func writesMemory(v *ir.Value) bool { return v.HasEffects() && !v.Op.Is(ir.Terminator) }
