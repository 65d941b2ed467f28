package mir

import "slices"

// An instruction that overwrites an argument costs a copy if the argument lives on. Often it lives only
// for one more reader close by, and the two can change places.
//
//	c = vpternlogd a, x, y; d = vprold a    =>    d = vprold a; c = vpternlogd a, x, y
const (
	readerWindow = 32 // how far that reader may be
	maxMoved     = 2  // moving more would undo the schedule
)

// avoidCopies reorders the run so that more tied arguments die where they are overwritten.
func (s *scheduler) avoidCopies() {
	s.countUses(s.run, 1)
	for i := range s.run {
		if reader := s.lastReader(s.run[i:]); reader > 0 {
			s.exchange(s.run[i : i+reader+1])
		}
		s.countUses(s.run[i:i+1], -1)
	}
}

// lastReader returns the place of the one instruction that keeps the first from overwriting an argument, or 0.
func (s *scheduler) lastReader(insts []Value) int {
	in := &s.Insts[insts[0]]
	tied := s.Info(in).Tied
	if tied == 0 || in.Class != Vector || in.Is(PrefersTie) {
		return 0
	}
	var candidates [NumArgs]Value
	for k, arg := range in.Args {
		isTied := tied&(1<<k) != 0 && arg > None
		if !isTied || s.values[arg].outside || s.Insts[arg].Is(Constant) {
			continue
		}
		switch s.values[arg].left {
		case 1:
			return 0
		case 2:
			candidates[k] = arg
		}
	}
	isCandidate := func(arg Value) bool { return arg > None && slices.Contains(candidates[:], arg) }
	for i, v := range insts[:min(len(insts), readerWindow)] {
		if next := &s.Insts[v]; next.Is(SetsFlags | ReadsFlags | FixedResult) {
			break
		} else if i > 0 && slices.ContainsFunc(next.Args[:], isCandidate) {
			return i
		}
	}
	return 0
}

// exchange puts the last instruction before the first, by moving up what it needs or else moving down what
// needs the first.
func (s *scheduler) exchange(insts []Value) {
	first, last := insts[0], insts[len(insts)-1]
	reads := func(v, arg Value) bool { return slices.Contains(s.Insts[v].Args[:], arg) }
	var buffers [2][maxMoved + 1]Value
	needed, needing := append(buffers[0][:0], last), append(buffers[1][:0], first)
	for i := 1; i < len(insts); i++ {
		if v := insts[len(insts)-1-i]; len(needed) <= maxMoved && slices.ContainsFunc(needed, func(u Value) bool { return reads(u, v) }) {
			needed = append(needed, v)
		}
		if v := insts[i]; len(needing) <= maxMoved && slices.ContainsFunc(needing, func(arg Value) bool { return reads(v, arg) }) {
			needing = append(needing, v)
		}
	}
	without := func(moved []Value) []Value {
		return slices.DeleteFunc(insts, func(v Value) bool { return slices.Contains(moved, v) })
	}
	switch {
	case len(needed) <= maxMoved && !slices.Contains(needed, first):
		slices.Reverse(needed)
		copy(insts[len(needed):], without(needed))
		copy(insts, needed)
	case len(needing) <= maxMoved && !slices.Contains(needing, last):
		copy(insts[len(without(needing)):], needing)
	}
}
