package mir

import "slices"

// Selection emits each wide operation for all its lanes before the next, and the operations in source
// order. That may need too many registers, or leave the processor waiting on one chain while another lies
// beyond its window. The scheduler takes each run of instructions between two effects, estimates what it
// loses in either way, and keeps the best of a few other orders, each made by sorting on a key.
// Sorting by slice, for one, finishes the first register of a wide vector before it starts the second:
//
//	a0 = load; a1 = load; b0 = mul a0; b1 = mul a1    =>    a0 = load; b0 = mul a0; a1 = load; b1 = mul a1
type scheduler struct {
	*Func
	values []scheduled
	run    []Value
	number int32 // of the current run
	model  model

	counts              []int32
	sorted, trial, best []Value
	leastSpills         int32
	bestTime            int32
}

type scheduled struct {
	run     int32 // the number of its run
	left    int32 // its uses in later runs of the current block
	key     int32
	next    int32 // see model
	ready   int32
	outside bool // it is used in another block than its own
}

// Schedule reorders instructions where that saves time.
func (f *Func) Schedule() {
	s := &scheduler{Func: f, values: make([]scheduled, len(f.Insts))}
	core := &f.Target.Description.Core
	s.model = model{Core: core, starts: make([]int32, core.Window)}
	s.findOutsideUses()
	for _, b := range f.Blocks {
		if !b.Cold {
			s.block(b)
		}
	}
}

const shortestRun, maxParts = 20, 16

func (s *scheduler) findOutsideUses() {
	for _, b := range s.Blocks {
		for _, phi := range b.Phis {
			for _, arg := range phi.Args {
				s.values[arg].outside = true
			}
		}
		for _, v := range b.Insts {
			for _, arg := range s.Insts[v].Args {
				if arg > None && s.Insts[arg].Block != b.Index {
					s.values[arg].outside = true
				}
			}
		}
	}
}

func (s *scheduler) block(b *Block) {
	end := len(b.Insts) - 1
	if s.Insts[b.Insts[end]].Is(ReadsFlags) {
		end--
	}
	s.countUses(b.Insts[:end], 1)
	end -= s.delaySteps(b.Insts[:end])
	start := 0
	for i, v := range b.Insts[:end+1] {
		if i < end && !s.Insts[v].Is(Effects) {
			continue
		}
		s.run = b.Insts[start:i]
		s.countUses(s.run, -1)
		if len(s.run) >= shortestRun {
			s.reorder()
			s.avoidCopies()
		}
		start = i + 1
		if i < end {
			s.countUses(b.Insts[i:start], -1)
		}
	}
}

// delaySteps moves the steps of counters to the end, where they can overwrite the old values, and
// returns how many there are.
func (s *scheduler) delaySteps(insts []Value) int {
	kept, steps := insts[:0], s.trial[:0]
	for _, v := range insts {
		in := &s.Insts[v]
		addsToPhi := in.Traits&^Associative == PrefersTie && in.Args[0] > None && s.Insts[in.Args[0]].Op == Phi
		if addsToPhi && s.values[v].left == 0 {
			steps = append(steps, v)
		} else {
			kept = append(kept, v)
		}
	}
	s.countUses(steps, -1)
	s.trial = steps
	return copy(insts[len(kept):], steps)
}

func (s *scheduler) countUses(insts []Value, step int32) {
	for _, v := range insts {
		for _, arg := range s.Insts[v].Args {
			if arg > None {
				s.values[arg].left += step
			}
		}
	}
}

func (s *scheduler) inRun(v Value) bool { return v > None && s.values[v].run == s.number }

func (s *scheduler) reorder() {
	s.number++
	var sliceBits uint8
	for _, v := range s.run {
		s.values[v].run = s.number
		sliceBits |= s.Insts[v].Slice
	}
	given := s.estimate(s.run)
	// The model is rough, so another order must win clearly.
	s.best, s.bestTime = s.best[:0], given.total-given.total/64
	s.leastSpills = given.spills
	if given.spills > given.total/32 {
		for shift := 3; shift >= 0; shift-- {
			if sliceBits>>shift&1 != 0 && s.try(s.keyBySlice(shift)).spills == 0 {
				break
			}
		}
		for _, results := range [...]int32{8, 4, 1} {
			if keys := s.keyByResult(results); keys > 1 && s.try(keys).spills == 0 {
				break
			}
		}
		for parts := int32(2); parts <= maxParts && int32(len(s.run)) >= parts*shortestRun && s.leastSpills > given.total/32; parts *= 2 {
			s.try(s.keyByDepth(parts))
		}
	}
	if given.stalls > given.total/8 {
		s.try(s.keyByUrgency())
	}
	copy(s.run, s.best)
}

// try sorts the run by keys below a bound, and keeps the order if it is the best so far.
func (s *scheduler) try(keys int32) estimate {
	s.counts = slices.Grow(s.counts[:0], int(keys)+1)[:keys+1]
	clear(s.counts)
	for _, v := range s.run {
		s.counts[s.values[v].key+1]++
	}
	for i := range keys {
		s.counts[i+1] += s.counts[i]
	}
	s.sorted = append(s.sorted[:0], s.run...)
	for _, v := range s.run {
		s.sorted[s.counts[s.values[v].key]] = v
		s.counts[s.values[v].key]++
	}
	s.sinkLoads()
	e := s.estimate(s.trial)
	s.leastSpills = min(s.leastSpills, e.spills)
	if e.total < s.bestTime {
		s.bestTime, s.best, s.trial = e.total, s.trial, s.best
	}
	return e
}

// keyBySlice finishes one group of lanes before the next. An instruction that needs a later group joins it.
func (s *scheduler) keyBySlice(shift int) (keys int32) {
	for i, v := range s.run {
		in := &s.Insts[v]
		key := int32(in.Slice >> shift)
		for _, arg := range in.Args {
			if s.inRun(arg) {
				key = max(key, s.values[arg].key)
			}
		}
		if in.Is(ReadsFlags) {
			setter := &s.values[s.run[i-1]]
			key = max(key, setter.key)
			setter.key = key
		}
		s.values[v].key, keys = key, max(keys, key+1)
	}
	return keys
}

// keyByResult computes a few of the run's final results at a time, with only what they need.
func (s *scheduler) keyByResult(perGroup int32) (keys int32) {
	const needed = never
	for _, v := range s.run {
		s.values[v].key = 0
		for _, arg := range s.Insts[v].Args {
			if s.inRun(arg) {
				s.values[arg].key = needed
			}
		}
	}
	var results int32
	for _, v := range s.run {
		if state := &s.values[v]; s.Insts[v].Is(SetsFlags) {
			state.key = needed
		} else if state.key != needed {
			state.key = results / perGroup
			if s.Insts[v].Class == Vector {
				results++
			}
			keys = state.key + 1
		}
	}
	s.pullArguments(func(Value) int32 { return 0 })
	return keys
}

// keyByDepth finishes each argument of an instruction before it starts the next, and cuts that order into
// equal parts. That separates long chains which only meet at their ends.
func (s *scheduler) keyByDepth(parts int32) (keys int32) {
	const unseen = -1
	for i, v := range s.run {
		s.values[v].key, s.values[v].next = unseen, int32(i)
	}
	done, stack := int64(0), s.sorted[:0]
	for _, root := range slices.Backward(s.run) {
		if s.values[root].key != unseen || s.Insts[root].Is(SetsFlags) {
			continue
		}
		for stack = append(stack, root); len(stack) > 0; {
			v := stack[len(stack)-1]
			in, setter := &s.Insts[v], None
			args := in.Args[:]
			isUnseen := func(arg Value) bool { return s.inRun(arg) && s.values[arg].key == unseen }
			if in.Is(ReadsFlags) {
				setter = s.run[s.values[v].next-1]
				if !slices.ContainsFunc(args, isUnseen) {
					args = s.Insts[setter].Args[:]
				}
			}
			if i := slices.IndexFunc(args, isUnseen); i >= 0 {
				stack = append(stack, args[i])
				continue
			}
			key := int32(done * int64(parts) / int64(len(s.run)))
			s.values[v].key, s.values[setter].key, stack = key, key, stack[:len(stack)-1]
			done++
		}
	}
	return parts
}

// keyByUrgency starts each instruction as late as the longest chain allows, which interleaves the chains.
func (s *scheduler) keyByUrgency() (keys int32) {
	for _, v := range s.run {
		s.values[v].key = 0
	}
	s.pullArguments(func(arg Value) int32 { return s.latency(&s.Insts[arg]) })
	var earliest int32
	for _, v := range s.run {
		earliest = min(earliest, s.values[v].key)
	}
	for _, v := range s.run {
		s.values[v].key -= earliest
	}
	return 1 - earliest
}

// pullArguments lowers the key of each instruction to that of its users, less its lead.
func (s *scheduler) pullArguments(lead func(arg Value) int32) {
	for i, v := range slices.Backward(s.run) {
		in, user := &s.Insts[v], &s.values[v]
		for _, arg := range in.Args {
			if s.inRun(arg) {
				s.values[arg].key = min(s.values[arg].key, user.key-lead(arg))
			}
		}
		if in.Is(ReadsFlags) {
			s.values[s.run[i-1]].key = user.key
		}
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
			if s.inRun(arg) && s.values[arg].key == waiting {
				at := len(s.trial)
				if in.Is(ReadsFlags) {
					at-- // before the instruction that sets them
				}
				s.trial, s.values[arg].key = slices.Insert(s.trial, at, arg), placed
			}
		}
		s.values[v].key = waiting
		if !sinks {
			s.trial, s.values[v].key = append(s.trial, v), placed
		}
	}
	for _, v := range s.sorted {
		if s.values[v].key == waiting {
			s.trial = append(s.trial, v)
		}
	}
}
