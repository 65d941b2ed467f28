package checker

import (
	"iter"
	"slices"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/ir"
)

// Atomics order accesses through signals: a release sends one by way of an address, and an acquire there
// sees all that were sent so far. Vector clocks for a million work-items would not fit, so each side keeps
// only its last few addresses. The older ones merge into "any address", which can hide a race but
// never invents one.
//
// OpenCL C 1.x has no memory orders, so its atomics get the meaning that kernels rely on. Each acquires,
// and releases what came before a fence or a barrier; opening a lock releases everything.

// atomics is the launch's part of that state.
type atomics struct {
	channels         map[channelKey]*channel
	sent             map[sender]signals
	hasNarrowAtomics bool // some have less than the device's scope
	mayRetry         bool
}

// place is where an access starts.
type place struct {
	object interp.ObjectID
	offset int64
}

// channelKey is an address, and if only one group can use it, that group's first work-item plus one.
type channelKey struct {
	place
	owner uint64
}

// channel is an address that has been released.
type channel struct {
	at   instant // of the last release
	seen signals // by those who released it
}

// sender is a work-item, or by its first work-item a sub-group or a group whose barrier came before a release.
type sender struct {
	first item
	width distance
}

// signal is a use of a channel. One that is sent covers the accesses up to some instant, and one that is
// seen covers the releases up to its own.
type signal struct {
	channel *channel // nil for any
	at      instant
	covers  [numSpaces]instant
}

type signals []signal

const maxSignals = 6

// with merges s into the list. at says which of two instants a merged signal keeps.
func (list signals) with(s signal, at func(a, b instant) instant) signals {
	merge := func(into *signal, s signal) {
		into.at = at(into.at, s.at)
		for space := range numSpaces {
			into.covers[space] = max(into.covers[space], s.covers[space])
		}
	}
	if i := slices.IndexFunc(list, func(other signal) bool { return other.channel == s.channel }); i >= 0 {
		merge(&list[i], s)
		return list
	}
	if len(list) == maxSignals {
		list[0].channel = nil
		merge(&list[0], list[1])
		list = slices.Delete(list, 1, 2)
	}
	return append(list, s)
}

func earliest(a, b instant) instant { return min(a, b) }
func latest(a, b instant) instant   { return max(a, b) }

func (list signals) withAll(seen signals) signals {
	for _, s := range seen {
		list = list.with(s, latest)
	}
	return list
}

// observation is a work-item's part of that state.
type observation struct {
	seen     signals
	unfenced signals // read by relaxed atomics; they count as seen after an acquiring fence
	// fenced says up to when a relaxed atomic releases, and reach to whom.
	fenced [numSpaces]instant
	reach  distance
	locks  []place // the last few that it has swapped, as one does to take a lock
}

func (g *group) observation(localID int) *observation {
	if len(g.observations) == 0 {
		g.observations = zeroed(g.observations, len(g.members))
	}
	return &g.observations[localID]
}

func (o *observation) fence(s *site, now instant) {
	if !s.ordered || s.ordering.Order.Releases() {
		advance(&o.fenced, s.stack[0].Aux, now)
		o.reach = s.reach()
	}
	if !s.ordered || s.ordering.Order.Acquires() {
		o.seen, o.unfenced = o.seen.withAll(o.unfenced), o.unfenced[:0]
	}
}

// pool lets each of the work-items at a barrier see what any of them has.
func (g *group) pool(localIDs iter.Seq[int]) {
	if len(g.observations) == 0 || len(g.channels) == 0 {
		return
	}
	var seen signals
	for localID := range localIDs {
		seen = seen.withAll(g.observations[localID].seen)
	}
	for localID := range localIDs {
		o := &g.observations[localID]
		o.seen = append(o.seen[:0], seen...)
	}
}

// synchronize follows an atomic access.
func (g *group) synchronize(a *interp.Access, target *object, s *site) {
	o, v, where := g.observation(a.Item), s.stack[0], place{a.Object, a.Offset}
	if g.histories != nil && confirms(v) {
		g.histories[a.Item].confirm(where)
	}
	order := s.ordering.Order
	if v.Op == ir.OpCmpXchg && a.Kind == interp.Read {
		order = s.ordering.Failure
	}
	if a.Kind != interp.Write && len(g.channels) > 0 {
		into := &o.unfenced
		if !s.ordered || order.Acquires() {
			into = &o.seen
		}
		for _, owner := range [...]uint64{0, uint64(g.first) + 1} {
			if c := g.channels[channelKey{where, owner}]; c != nil {
				*into = into.withAll(c.seen).with(signal{channel: c, at: c.at}, latest)
			}
		}
	}
	if a.Kind == interp.Read {
		return
	}
	covers, reach := o.fenced, min(s.reach(), o.reach)
	switch unlocks := !s.ordered && o.toggleLock(where, a, v); {
	case unlocks, order.Releases():
		covers, reach = [...]instant{g.now, g.now}, s.reach()
	case !s.ordered && target.space == global && g.fenced[global] > covers[global]:
		covers[global], reach = g.fenced[global], otherGroup
	}
	if covers != [numSpaces]instant{} {
		key := channelKey{place: where}
		if reach < otherGroup || target.space == local {
			key.owner = uint64(g.first) + 1
		}
		g.send(a.Item, key, covers)
	}
}

// toggleLock follows an update of OpenCL C 1.x, and reports whether it opens a lock that the work-item holds.
func (o *observation) toggleLock(where place, a *interp.Access, v *ir.Value) bool {
	const maxLocks = 4
	if i := slices.Index(o.locks, where); i >= 0 {
		o.locks = slices.Delete(o.locks, i, i+1)
		return true
	}
	if a.Changes && (v.Op == ir.OpCmpXchg || ir.AtomicOp(v.Aux) == ir.AtomicXchg) {
		o.locks = append(o.locks, where)
		if len(o.locks) > maxLocks {
			o.locks = slices.Delete(o.locks, 1, 2) // the outermost is the likeliest to be a lock
		}
	}
	return false
}

func (g *group) send(localID int, key channelKey, covers [numSpaces]instant) {
	if g.channels == nil {
		g.channels, g.sent = map[channelKey]*channel{}, map[sender]signals{}
	}
	c := g.channels[key]
	if c == nil {
		c = &channel{}
		g.channels[key] = c
	}
	c.at, c.seen = g.tick(), c.seen.withAll(g.observations[localID].seen)
	for _, from := range g.senders(g.item(localID)) {
		s := signal{c, c.at, covers}
		for space := range numSpaces {
			switch from.width {
			case sameSubGroup:
				s.covers[space] = min(covers[space], g.members[localID].fenced[space])
			case sameGroup:
				s.covers[space] = min(covers[space], g.fenced[space])
			}
		}
		if s.covers != [numSpaces]instant{} {
			g.sent[from] = g.sent[from].with(s, earliest)
		}
	}
}

// senders returns all whose signals may cover a work-item's accesses.
func (c *Checker) senders(who item) [3]sender {
	localID := who % c.stride
	return [...]sender{{who, sameItem}, {who - localID%ir.SubGroupSize, sameSubGroup}, {who - localID, sameGroup}}
}

// hasSeen reports whether a chain of releases and acquires leads from an earlier access to the one in hand.
func (g *group) hasSeen(v *viewpoint, earlier *record) bool {
	seen := g.observations[v.localID].seen
	if len(seen) == 0 {
		return false
	}
	for _, from := range g.senders(earlier.item) {
		for _, sent := range g.sent[from] {
			if earlier.at <= sent.covers[v.space] && slices.ContainsFunc(seen, func(s signal) bool {
				sameChannel := s.channel == sent.channel || s.channel == nil || sent.channel == nil
				return sameChannel && s.at >= max(sent.at, earlier.at)
			}) {
				return true
			}
		}
	}
	return false
}
