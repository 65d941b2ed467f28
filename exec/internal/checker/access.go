package checker

import (
	"fmt"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

func (g *group) Access(a *interp.Access) {
	o := g.object(a.Object)
	if o.ours {
		return
	}
	s := g.siteOf(a.Item)
	switch {
	case o.Access == ir.AccessReadOnly && a.Kind != interp.Read:
		g.reportAccess(inspect.ReadOnly, a, "is not allowed: the host made the buffer CL_MEM_READ_ONLY")
	case o.Access == ir.AccessWriteOnly && a.Kind != interp.Write:
		g.reportAccess(inspect.WriteOnly, a, "is not allowed: the host made the buffer CL_MEM_WRITE_ONLY")
	}
	g.checkRaces(a, o, s)
	if s.atomic {
		g.synchronize(a, o, s)
	} else if a.Kind == interp.Read && g.histories != nil {
		g.histories[a.Item].add(place{a.Object, a.Offset}, s)
	}
}

func (g *group) Violation(v interp.Violation, a *interp.Access) {
	switch v {
	case interp.OutOfBounds:
		if r := g.reportAccess(inspect.OutOfBounds, a, "is out of bounds"); r != nil {
			o := g.object(a.Object)
			r.Message, r.Related = fmt.Sprintf("%s: %s has %s", r.Message, o.name(), o.extent()), o.declaration()
		}
	case interp.Misaligned:
		if r := g.reportAccess(inspect.Misaligned, a, "is misaligned"); r != nil {
			r.Message += fmt.Sprintf(": offset %d is not a multiple of %d", a.Offset, a.Align)
			if a.Size > g.object(a.Object).elemSize() && g.machine.Value().Type.IsVector() {
				r.Hint = "vloadn and vstoren need only the alignment of one component"
			}
		}
	case interp.UseAfterFree:
		s, o := g.siteOf(a.Item), g.object(a.Object)
		if r := g.report(cause{kind: inspect.UseAfterRelease, site: s.id}, a.Item); r != nil {
			r.Object = o.describe(a.Offset)
			r.Message = fmt.Sprintf("%v of %s%s at offset %d of shared memory that the host has freed; it had %s",
				a.Kind, inspect.Counted(a.Size, "byte"), s.by(), a.Offset, inspect.Counted(o.size(), "byte"))
		}
	case interp.ConstantWritten:
		g.reportAccess(inspect.ReadOnly, a, "is not allowed: it is constant")
	default:
		s := g.siteOf(a.Item)
		if r := g.report(cause{kind: inspect.InvalidPointer, site: s.id}, a.Item); r != nil {
			pointer := "a pointer that belongs to no argument or variable"
			if v == interp.NullPointer {
				pointer = "a null pointer"
			}
			r.Message = fmt.Sprintf("%v of %s%s through %s", a.Kind, inspect.Counted(a.Size, "byte"), s.by(), pointer)
		}
	}
}

// reportAccess is report for what is wrong with an access in itself.
func (g *group) reportAccess(kind inspect.Kind, a *interp.Access, predicate string) *report {
	s, o := g.siteOf(a.Item), g.object(a.Object)
	r := g.report(cause{kind: kind, site: s.id, object: a.Object}, a.Item)
	if r != nil {
		r.Message = fmt.Sprintf("%v of %s%s %s", a.Kind, o.part(a.Offset, a.Size), s.by(), predicate)
		r.Object = o.describe(a.Offset)
	}
	return r
}

// by names the built-in that makes an access, if any does.
func (s *site) by() string {
	if name := s.builtIn(); name != "" {
		return " by " + name
	}
	return ""
}

func (g *group) IndexOutside(localID int, address uint64, index int64) {
	id, offset := g.machine.Resolve(address)
	if id == 0 {
		return
	}
	v, o := g.machine.Value(), g.object(id)
	offset += index * int64(v.Aux)
	if offset < 0 || offset >= o.size() {
		return // the access will be reported
	}
	if r := g.report(cause{kind: inspect.OutOfBounds, site: g.siteOf(localID).id, object: id}, localID); r != nil {
		length := inspect.Counted(int64(v.Sym.(ir.ArrayLen)), "element")
		r.Message = fmt.Sprintf("index %d is out of bounds: the array has %s, and is part of %s", index, length, o.name())
		r.Object, r.Related = o.describe(offset), o.declaration()
	}
}

func (g *group) DivisionByZero(localID int) {
	if r := g.report(cause{kind: inspect.DivisionByZero, site: g.siteOf(localID).id}, localID); r != nil {
		r.Message = "integer division by zero"
		if op := g.machine.Value().Op; op == ir.OpSRem || op == ir.OpURem {
			r.Message = "remainder of an integer division by zero"
		}
	}
}
