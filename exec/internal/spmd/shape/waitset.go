package shape

import "math/bits"

// waiter says that lanes may be waiting at a block.
type waiter struct {
	at int // the block's index
	// from is the index of the latest block that may have sent them.
	from int
}

// WaitSet is a set of waiters, and nil is the empty one. Each block has a set that differs little from the last
// one's, but may be large: in a switch that falls through, lanes wait at every case. So sets are treaps, ordered
// by block, that share their subtrees and are never changed.
type WaitSet struct {
	waiter
	before, after *WaitSet
	latest        int // the greatest from in the tree
}

func newWaitSet(w waiter, before, after *WaitSet) *WaitSet {
	s := &WaitSet{w, before, after, w.from}
	for _, side := range [...]*WaitSet{before, after} {
		if side != nil {
			s.latest = max(s.latest, side.latest)
		}
	}
	return s
}

// priority depends only on the block, so that equal sets have equal shapes.
func (s *WaitSet) priority() uint64 {
	const odd = 0x9e3779b97f4a7c15
	return bits.RotateLeft64(uint64(s.at)*odd, 32) * odd
}

// rebuilt returns s with other parts, or s itself if they are the same.
func (s *WaitSet) rebuilt(from int, before, after *WaitSet) *WaitSet {
	if from == s.from && before == s.before && after == s.after {
		return s
	}
	return newWaitSet(waiter{s.at, from}, before, after)
}

// split returns the waiters before a block and after it, and from where lanes came to the block itself, or -1.
func (s *WaitSet) split(at int) (before *WaitSet, from int, after *WaitSet) {
	switch {
	case s == nil:
		return nil, -1, nil
	case at < s.at:
		before, from, after = s.before.split(at)
		return before, from, s.rebuilt(s.from, after, s.after)
	case at > s.at:
		before, from, after = s.after.split(at)
		return s.rebuilt(s.from, s.before, before), from, after
	}
	return s.before, s.from, s.after
}

func (s *WaitSet) union(other *WaitSet) *WaitSet {
	switch {
	case other == nil || other == s:
		return s
	case s == nil || s.priority() < other.priority():
		return other.union(s)
	}
	before, from, after := other.split(s.at)
	return s.rebuilt(max(s.from, from), s.before.union(before), s.after.union(after))
}

func (s *WaitSet) with(w waiter) *WaitSet { return s.union(newWaitSet(w, nil, nil)) }

func (s *WaitSet) has(at int) bool {
	for s != nil && s.at != at {
		if at < s.at {
			s = s.before
		} else {
			s = s.after
		}
	}
	return s != nil
}

// first returns the earliest block of a set that is not empty.
func (s *WaitSet) first() int {
	for s.before != nil {
		s = s.before
	}
	return s.at
}

// rest returns the set without its first.
func (s *WaitSet) rest() *WaitSet {
	_, _, after := s.split(s.first())
	return after
}

// sentSince reports whether any lanes left for their block at or after the given index.
func (s *WaitSet) sentSince(index int) bool { return s != nil && s.latest >= index }
