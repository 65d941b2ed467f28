package checker

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/ir"
)

// site is what the checker knows of an instruction, as reached through certain calls.
type site struct {
	id    interp.Site
	stack []*ir.Value // the instruction, then the calls
	// atomic is also set for a volatile read, which is how OpenCL C 1.x loads what atomics write.
	atomic   bool
	ordered  bool // it has an ordering, as nothing of 1.x does
	ordering ir.Ordering
	inCopy   bool // it is part of an async copy
	// retried marks a read that some work-item followed with a compare-exchange of the same address.
	retried bool
}

func (g *group) siteOf(localID int) *site { return g.site(g.machine.Site(localID)) }

func (g *group) site(id interp.Site) *site {
	if int(id) < len(g.sites) && g.sites[id] != nil {
		return g.sites[id]
	}
	s := &site{id: id, stack: g.machine.Stack(id)}
	v := s.stack[0]
	s.ordering, s.ordered = v.Ordering()
	s.atomic = v.IsAtomic() || v.Op == ir.OpLoad && v.Flags&ir.Volatile != 0
	s.inCopy = slices.ContainsFunc(s.stack, func(v *ir.Value) bool { return roleOf(v.Block.Func) == copiesAsync })
	g.hasNarrowAtomics = g.hasNarrowAtomics || s.atomic && s.reach() < otherGroup
	*at(&g.sites, int(id)) = s
	return s
}

// reach returns how far away a work-item may be for an atomic operation or a fence to concern it.
func (s *site) reach() distance {
	switch {
	case !s.ordered || s.ordering.Scope.SpansGroups():
		return otherGroup
	case s.ordering.Scope == ir.ScopeWorkGroup:
		return sameGroup
	case s.ordering.Scope == ir.ScopeSubGroup:
		return sameSubGroup
	}
	return sameItem
}

// builtInCall returns the call by which the user's code entered the library to get here, or nil. It passes
// over what the compiler has put in between, such as SPIR-V's adapters.
func (s *site) builtInCall() *ir.Value {
	for _, v := range slices.Backward(s.stack) {
		if v.Op == ir.OpCall && v.Callee().Pos == nil && !strings.HasPrefix(v.Callee().Name, "__") {
			return v
		}
	}
	return nil
}

// builtIn returns the name of that built-in, or "".
func (s *site) builtIn() string {
	if call := s.builtInCall(); call != nil {
		return sourceName(call.Callee())
	}
	return ""
}

// sourceName drops what tells overloads apart.
func sourceName(f *ir.Func) string {
	name, _, _ := strings.Cut(f.Name, ".")
	return name
}

// role is what a built-in means to the checker, beyond what its instructions do.
type role uint8

const (
	noRole role = iota
	readsImage
	writesImage
	copiesAsync
	waitsForCopies
	needsSubGroup // all of a sub-group must call it together
)

var roles = [...]struct {
	prefix string
	role   role
}{
	{"read_image", readsImage}, {"write_image", writesImage},
	{"async_work_group_", copiesAsync}, {"wait_group_events.", waitsForCopies},
	{"sub_group_barrier.", needsSubGroup}, {"sub_group_all.", needsSubGroup}, {"sub_group_any.", needsSubGroup},
	{"sub_group_broadcast.", needsSubGroup}, {"sub_group_reduce_", needsSubGroup}, {"sub_group_scan_", needsSubGroup},
}

func roleOf(f *ir.Func) role {
	if f.Pos != nil {
		return noRole
	}
	for _, r := range roles {
		if strings.HasPrefix(f.Name, r.prefix) {
			return r.role
		}
	}
	return noRole
}
