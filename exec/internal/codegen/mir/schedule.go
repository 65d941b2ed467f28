package mir

import (
	"math"
	"slices"
)

// Selection emits each wide operation for all its lanes before the next, which is best for hiding
// latency and worst for register pressure. The scheduler takes each run of instructions between two
// effects and, if it does not fit the vector registers, tries orders that finish ever narrower groups
// of lanes one after another. It rates each by playing it on a register file with ideal replacement.
type scheduler struct {
	*Func
	registers int
	left      []int32 // the uses of each value that are not in an earlier run of this block
	outside   []bool  // the value is used in another block than its own
	member    []int32 // equals run for the instructions of the current run
	run       int32
	group     []uint8
	next      []int32
	nextUses  [][BaseArg + 1]int32 // for each instruction, of its arguments and then its result

	sorted, trial, best []Value
}

// Schedule reorders instructions where that saves spills.
func (f *Func) Schedule() {
	n := len(f.Insts)
	s := &scheduler{
		Func: f, registers: f.Target.Registers[Vector].Len(), left: make([]int32, n), outside: make([]bool, n),
		member: make([]int32, n), group: make([]uint8, n), next: make([]int32, n),
	}
	s.findOutsideUses()
	for _, b := range f.Blocks {
		if len(b.Insts) > s.registers && !b.Cold {
			s.block(b)
		}
	}
}

func (s *scheduler) findOutsideUses() {
	for _, b := range s.Blocks {
		for _, phi := range b.Phis {
			for _, arg := range phi.Args {
				s.outside[arg] = true
			}
		}
		for _, v := range b.Insts {
			for _, arg := range s.Insts[v].Args {
				if arg > None && s.Insts[arg].Block != b.Index {
					s.outside[arg] = true
				}
			}
		}
	}
}

func (s *scheduler) block(b *Block) {
	s.countUses(b.Insts, 1)
	start := 0
	for i, v := range b.Insts {
		in := &s.Insts[v]
		if !in.Is(Effects) && (!in.Is(SetsFlags) || !s.Insts[b.Insts[i+1]].Is(Effects)) {
			continue
		}
		run := b.Insts[start:i]
		s.countUses(run, -1)
		if len(run) > s.registers {
			s.reorder(run)
		}
		s.countUses(b.Insts[i:i+1], -1)
		start = i + 1
	}
}

func (s *scheduler) countUses(insts []Value, step int32) {
	for _, v := range insts {
		for _, arg := range s.Insts[v].Args {
			if arg > None {
				s.left[arg] += step
			}
		}
	}
}

func (s *scheduler) reorder(run []Value) {
	s.run++
	var sliceBits uint8
	for _, v := range run {
		s.member[v] = s.run
		sliceBits |= s.Insts[v].Slice
	}
	bestCost := s.traffic(run)
	s.best = s.best[:0]
	for shift, previous := 8, -1; shift >= 0 && bestCost > 0; shift-- {
		groups := int(sliceBits>>shift) + 1
		if groups == previous || shift == 0 && sliceBits&1 == 0 {
			continue
		}
		previous = groups
		s.sortByGroup(run, shift)
		s.sinkLoads()
		if cost := s.traffic(s.trial) + serialCost(len(run), groups, shift); cost < bestCost {
			bestCost, s.best, s.trial = cost, s.trial, s.best
		}
	}
	copy(run, s.best)
}

// serialCost is the price, in memory accesses, of the parallelism that an order gives up. The processor
// overlaps short groups by itself.
func serialCost(insts, groups, shift int) int {
	const window = 64
	switch {
	case groups == 1:
		return 0
	case insts/groups < window:
		return insts / 64
	case shift <= 1:
		return insts / 8
	}
	return insts / (8 << shift)
}

// sortByGroup orders the run by Slice >> shift, moving an instruction to a later group if it must
// wait for one.
func (s *scheduler) sortByGroup(run []Value, shift int) {
	var starts [257]int32
	for i, v := range run {
		in := &s.Insts[v]
		group := in.Slice >> shift
		for _, arg := range in.Args {
			if arg > None && s.member[arg] == s.run {
				group = max(group, s.group[arg])
			}
		}
		if in.Is(ReadsFlags) {
			group = max(group, s.group[run[i-1]])
			s.group[run[i-1]] = group
		}
		s.group[v] = group
	}
	for _, v := range run {
		starts[int(s.group[v])+1]++
	}
	for i := range 256 {
		starts[i+1] += starts[i]
	}
	s.sorted = append(s.sorted[:0], run...)
	for _, v := range run {
		s.sorted[starts[s.group[v]]] = v
		starts[s.group[v]]++
	}
}

// sinkLoads copies sorted to trial, delaying until its first use each vector that is made without any.
func (s *scheduler) sinkLoads() {
	const waiting, placed = 1, 0
	s.trial = s.trial[:0]
	for _, v := range s.sorted {
		in := &s.Insts[v]
		sinks := in.Class == Vector
		for _, arg := range in.Args {
			if arg <= None || s.Insts[arg].Class != Vector {
				continue
			}
			sinks = false
			if s.member[arg] == s.run && s.group[arg] == waiting {
				s.trial, s.group[arg] = append(s.trial, arg), placed
			}
		}
		if s.group[v] = waiting; !sinks {
			s.trial, s.group[v] = append(s.trial, v), placed
		}
	}
	for _, v := range s.sorted {
		if s.group[v] == waiting {
			s.trial = append(s.trial, v)
		}
	}
}

const (
	afterRun = math.MaxInt32 - 1
	never    = math.MaxInt32
)

// competes reports whether v needs a vector register. A constant is as good in memory.
func (s *scheduler) competes(v Value) bool {
	return v > None && s.Insts[v].Class == Vector && !s.Insts[v].Is(Constant)
}

func (s *scheduler) findNextUses(order []Value) {
	block := s.Insts[order[0]].Block
	atEnd := func(v Value) {
		if s.next[v] = never; s.left[v] > 0 || s.outside[v] && s.Insts[v].Block == block {
			s.next[v] = afterRun
		}
	}
	for _, v := range order {
		atEnd(v)
		for _, arg := range s.Insts[v].Args[:BaseArg] {
			if arg > None {
				atEnd(arg)
			}
		}
	}
	s.nextUses = slices.Grow(s.nextUses[:0], len(order))[:len(order)]
	for i, v := range slices.Backward(order) {
		s.nextUses[i][BaseArg] = s.next[v]
		for k, arg := range s.Insts[v].Args[:BaseArg] {
			if arg > None {
				s.nextUses[i][k], s.next[arg] = s.next[arg], int32(i)
			}
		}
	}
}

// traffic counts the spills and reloads that an order needs. A value is reloaded for free the first
// time, since that is the same in every order.
func (s *scheduler) traffic(order []Value) (cost int) {
	type resident struct {
		value Value
		next  int32
		dirty bool
	}
	var storage [MaxRegs]resident
	file := storage[:0]
	admit := func(r resident) {
		if r.next == never {
			return
		}
		if file = append(file, r); len(file) < s.registers {
			return
		}
		victim := 0
		for i := range file {
			if file[i].next > file[victim].next {
				victim = i
			}
		}
		if cost++; file[victim].dirty {
			cost++
		}
		file[victim], file = file[len(file)-1], file[:len(file)-1]
	}
	s.findNextUses(order)
	for i, v := range order {
		for k := BaseArg - 1; k >= 0; k-- {
			arg := s.Insts[v].Args[k]
			if !s.competes(arg) {
				continue
			}
			next := s.nextUses[i][k]
			switch at := slices.IndexFunc(file, func(r resident) bool { return r.value == arg }); {
			case at < 0:
				admit(resident{value: arg, next: next})
			case next == never:
				file[at], file = file[len(file)-1], file[:len(file)-1]
			default:
				file[at].next = next
			}
		}
		if s.competes(v) {
			admit(resident{value: v, next: s.nextUses[i][BaseArg], dirty: true})
		}
	}
	return cost
}
