package checker

import (
	"fmt"
	"math/bits"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
)

const (
	plainReads    = 1<<read | 1<<readEarlier
	atomicWrites  = 1<<updated | 1<<updatedEarlier
	atomicReads   = 1<<loaded | 1<<loadedEarlier
	atomicPlanes  = atomicWrites | atomicReads
	anyWrite      = 1<<written | atomicWrites
	anythingAtAll = 1<<numPlanes - 1
)

// planesOf returns where an access is remembered, and the set of planes with which it may conflict.
func (g *group) planesOf(a *interp.Access, s *site) (own plane, rivals uint8) {
	switch reads := a.Kind == interp.Read; {
	case !s.atomic && reads:
		return read, anyWrite
	case !s.atomic && a.Changes:
		return written, anythingAtAll
	case !s.atomic: // Writes of one value give the same result in any order.
		return written, anythingAtAll &^ (1 << written)
	case reads:
		own, rivals = loaded, anyWrite
	default:
		own, rivals = updated, anythingAtAll
	}
	if !g.hasNarrowAtomics {
		rivals &^= atomicPlanes
	}
	return own, rivals
}

// checkRaces compares an access with those that its bytes remember, and adds it to them.
func (g *group) checkRaces(a *interp.Access, o *object, s *site) {
	v := viewpoint{record{s.id, g.item(a.Item), g.now}, a.Item, o.space, s.inCopy}
	if s.inCopy {
		v.at = g.members[a.Item].copy
	}
	own, rivals := g.planesOf(a, s)
	var counted record // an access that spans cells meets the same one in each
	for address, end := o.address+uint64(a.Offset), o.address+uint64(a.Offset+a.Size); address < end; {
		p, base := o.page(address), address&^(pageSize-1)
		next := min(end, base+pageSize)
		for cell, limit := p.cells(address-base, next-base); cell < limit; cell++ {
			for planes := rivals & p.used; planes != 0; planes &= planes - 1 {
				rival := plane(bits.TrailingZeros8(planes))
				earlier := &p.planes[rival][cell]
				isNew := earlier.site != 0 && earlier.site != counted.site
				if isNew && !g.follows(&v, earlier) && !g.bothAtomic(&v, s, earlier) {
					counted = *earlier
					g.reportRace(a, &v, earlier, rival)
				}
			}
			g.remember(&v, p, own, cell)
		}
		address = next
	}
}

// bothAtomic reports whether two accesses are atomic with respect to each other.
func (g *group) bothAtomic(v *viewpoint, s *site, earlier *record) bool {
	other := g.sites[earlier.site]
	return s.atomic && other.atomic && g.distance(v.localID, earlier.item) <= min(s.reach(), other.reach())
}

// remember replaces the latest access of a kind. If that is not ordered before the new one, it may in turn
// replace the earlier: the further away a work-item is, the less can order it before accesses to come.
func (g *group) remember(v *viewpoint, p *page, own plane, cell uint64) {
	latest := p.record(own, cell)
	byAnother := latest.site != 0 && latest.item != v.item
	if own != written && byAnother && !g.follows(v, latest) {
		earlier := p.record(own+1, cell)
		if earlier.site == 0 || g.distance(v.localID, latest.item) >= g.distance(v.localID, earlier.item) || g.follows(v, earlier) {
			*earlier = *latest
		}
	}
	*latest = v.record
}

func (g *group) reportRace(a *interp.Access, v *viewpoint, earlier *record, rival plane) {
	r := g.report(cause{inspect.DataRace, v.site, earlier.site, a.Object}, a.Item)
	if r == nil {
		return
	}
	o, s, other := g.object(a.Object), g.sites[v.site], g.sites[earlier.site]
	otherKind := interp.Read
	switch {
	case rival == written:
		otherKind = interp.Write
	case 1<<rival&atomicWrites != 0:
		otherKind = interp.Atomic
	}
	switch {
	case !s.atomic && a.Kind == interp.Read && other.atomic:
		r.excuse = s
	case s.atomic && 1<<rival&plainReads != 0:
		r.excuse = other
	}
	who := "another work-item of the group"
	switch {
	case g.distance(a.Item, earlier.item) == otherGroup:
		who = "a work-item of another group"
	case other.inCopy:
		who = "an async copy"
	case s.inCopy:
		who = "a work-item of the group"
	}
	r.Message = fmt.Sprintf("%s of %s%s races with %s by %s; %s has %s",
		s.verb(a.Kind), o.part(a.Offset, a.Size), s.by(), withArticle(other.verb(otherKind)), who, o.name(), o.extent())
	r.Object, r.Hint = o.describe(a.Offset), g.remedy(v, earlier)
	r.Related = &inspect.Related{Message: "that " + other.verb(otherKind) + " is here", Place: g.place(earlier.site, earlier.item)}
}

func (s *site) verb(kind interp.AccessKind) string {
	switch v := s.stack[0]; {
	case !v.IsAtomic():
		return kind.String()
	case kind == interp.Read:
		return "atomic read"
	case v.Type.Len() == 0:
		return "atomic write"
	}
	return "atomic update"
}

func withArticle(noun string) string {
	if noun[0] == 'a' {
		return "an " + noun
	}
	return "a " + noun
}

// remedy says what would order two accesses.
func (g *group) remedy(v *viewpoint, earlier *record) string {
	s, other, far := g.sites[v.site], g.sites[earlier.site], g.distance(v.localID, earlier.item) == otherGroup
	switch {
	case s.atomic && other.atomic:
		return "the scope of each atomic operation must take in both work-items"
	case g.isPending(earlier.at):
		return "the copy may run at any time until wait_group_events returns"
	case far && !s.atomic && !other.atomic:
		return "no barrier orders two work-groups; use atomics with fences, or another launch"
	case !far && earlier.at <= g.lastBarrier.at:
		return fmt.Sprintf("the barrier at %v comes between them, but lacks %s", g.place(g.lastBarrier.site, 0).Position, v.space.flag())
	case s.atomic || other.atomic:
		return "an atomic operation is safe only against other atomic operations"
	case s == other:
		return "give each work-item its own element, or use an atomic operation"
	}
	return fmt.Sprintf("no barrier(%s) comes between them", v.space.flag())
}
