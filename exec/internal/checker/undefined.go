package checker

import (
	"fmt"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

func (g *group) Undefined(u *interp.Undefined) bool {
	var offset, size int64
	if u.Use == interp.StoredGlobally {
		offset, size = g.storedScalar(u)
		if size == 0 {
			return false
		}
	}
	s := g.siteOf(u.Item)
	r := g.report(cause{inspect.Uninitialized, s.id, u.Origin.Site, u.Origin.Object}, u.Item)
	if r == nil {
		return true
	}
	switch {
	case u.Use == interp.UsedInBranch:
		r.Message = "a branch depends on an uninitialized value"
	case u.Use == interp.UsedAsAddress:
		r.Message = "an address depends on an uninitialized value"
		if name := s.builtIn(); name != "" {
			r.Message = "an address in " + name + " depends on an uninitialized value"
		}
	case g.object(u.Access.Object).Internal:
		r.Message = "an uninitialized value is printed"
	default:
		o := g.object(u.Access.Object)
		r.Message = fmt.Sprintf("an uninitialized value is written to %s%s", o.part(offset, size), s.by())
		r.Object = o.describe(offset)
		if u.Partly && s.stack[0].Op == ir.OpMemCopy {
			r.Hint = "a copy of a struct writes even the members that nothing uses; the initializer {0} sets them all"
		}
	}
	g.explainOrigin(r, u.Origin)
	return true
}

// storedScalar returns the part of global memory that gets an undefined byte. The size is 0 if that may be
// padding, or is on its way to another kernel.
func (g *group) storedScalar(u *interp.Undefined) (offset, size int64) {
	a, o, v := u.Access, g.object(u.Access.Object), g.machine.Value()
	_, rest := o.split(a.Offset + u.Byte)
	switch {
	case o.ours && v.Pos == nil: // printf's stores have its position
		return 0, 0
	case o.layout != nil && (v.Op != ir.OpMemCopy || o.layout.Scalar == ""):
		start, size := scalarAt(o.layout, rest)
		if !u.Partly && size != 0 {
			return a.Offset, a.Size
		}
		return a.Offset + u.Byte - rest + start, size
	case v.Op == ir.OpMemCopy && u.Partly: // a struct of unknown layout
		return 0, 0
	}
	return a.Offset, a.Size
}

func (g *group) explainOrigin(r *report, origin interp.Origin) {
	related := &inspect.Related{}
	if origin.Site != 0 {
		related.Place = g.place(origin.Site, 0)
		related.WorkItem = nil // the value may have passed between work-items
	}
	if origin.Object == 0 {
		if origin.Site == 0 {
			return
		}
		r.Related, related.Message = related, "it comes from this function, which ends without returning a value"
		if s := g.site(origin.Site); s.stack[0].Op == ir.OpExchange {
			related.Message = "it comes from a work-item that does not take part in this " + s.builtIn()
		}
		return
	}
	o := g.object(origin.Object)
	part := o.name()
	if origin.Site != 0 {
		t := g.site(origin.Site).stack[0].Type
		size := t.ElemSize()
		if o.Image != nil {
			size = t.Size()
		}
		part = o.part(origin.Offset, int64(max(size, 1)))
	}
	r.Related = related
	if r.Object == nil {
		r.Object = o.describe(origin.Offset)
	}
	switch o.Space {
	case ir.SpacePrivate:
		related.Place = inspect.PlaceOf(o.Pos)
		related.Message = fmt.Sprintf("it comes from %s, which is declared here and not set before it is read", o.within(origin.Offset))
	case ir.SpaceLocal:
		related.Message = fmt.Sprintf("it comes from this read of %s in local memory, which no work-item of the group had written", part)
	default:
		related.Message = fmt.Sprintf("it comes from this read of %s, which neither the host nor a kernel had written", part)
		r.Hint = "new memory has no contents; write or fill it, or create it with CL_MEM_COPY_HOST_PTR"
	}
}

// within names the element of a variable that holds an offset, or else the byte.
func (o *object) within(offset int64) string {
	index, rest := o.split(offset)
	name := o.name()
	if o.elemSize() != 0 {
		name = fmt.Sprintf("%s[%d]", name, index)
	}
	if rest != 0 {
		return fmt.Sprintf("byte %d of %s", rest, name)
	}
	return name
}
