package mir

import (
	"math"
	"slices"

	"github.com/weftcl/weft/exec/internal/target"
)

// estimate is the time that a run takes, in ticks, and how much of it is lost.
type estimate struct{ total, spills, stalls int32 }

// ticksPerCycle makes a whole number of the time that an instruction takes to start, at up to four or six in a cycle.
const ticksPerCycle = 12

// Next uses that lie beyond the run.
const (
	afterRun = math.MaxInt32 - 1
	never    = math.MaxInt32
)

// model is the target's core, with a register file that evicts the value whose next use is farthest.
type model struct {
	*target.Core
	starts   []int32 // a ring of the times at which the instructions in the window start
	files    [NumClasses][]resident
	nextUses [][NumArgs + 1]int32 // for each instruction, of its arguments and then its result
}

type resident struct {
	value Value
	next  int32
	dirty bool
}

// latency returns the cycles that an instruction takes, with its load.
func (f *Func) latency(in *Inst) int32 {
	if in.Is(Reads) {
		return int32(f.Info(in).Latency) + int32(f.Target.Description.Latencies.Load)
	}
	return int32(f.Info(in).Latency)
}

func (s *scheduler) findNextUses(order []Value) {
	block := s.Insts[order[0]].Block
	atEnd := func(v Value) {
		state := &s.values[v]
		state.next, state.ready = never, 0
		if state.left > 0 || state.outside && s.Insts[v].Block == block {
			state.next = afterRun
		}
	}
	for _, v := range order {
		atEnd(v)
		for _, arg := range s.Insts[v].Args {
			if arg > None && !s.inRun(arg) {
				atEnd(arg)
			}
		}
	}
	s.model.nextUses = slices.Grow(s.model.nextUses[:0], len(order))[:len(order)]
	for i, v := range slices.Backward(order) {
		uses := &s.model.nextUses[i]
		uses[NumArgs] = s.values[v].next
		for k, arg := range s.Insts[v].Args {
			if arg > None {
				uses[k], s.values[arg].next = s.values[arg].next, int32(i)
			}
		}
	}
}

// preload puts in registers what the run takes from earlier in its loop, as far as that fits.
func (s *scheduler) preload(order []Value) {
	for class := range s.model.files {
		s.model.files[class] = s.model.files[class][:0]
	}
	loop := s.Blocks[s.Insts[order[0]].Block].Loop
	for i, v := range order {
		args := s.Insts[v].Args
		for k, arg := range args {
			firstUse := arg > None && s.values[arg].next == int32(i) && !slices.Contains(args[:k], arg)
			if !firstUse || s.inRun(arg) {
				continue
			}
			if in := &s.Insts[arg]; in.Block >= 0 && (loop == nil || loop.Contains(in.Block)) {
				s.admit(in.Class, resident{value: arg, next: int32(i), dirty: true})
			}
		}
	}
}

// estimate plays an order on the model. Any other value is loaded for free the first time, since that
// is the same in every order, and a constant is as good in memory.
func (s *scheduler) estimate(order []Value) (e estimate) {
	s.findNextUses(order)
	s.preload(order)
	starts, oldest, slot := s.model.starts, 0, int32(ticksPerCycle/s.model.Issue)
	clear(starts)
	for i, v := range order {
		in, uses := &s.Insts[v], &s.model.nextUses[i]
		stall := max(starts[oldest]-e.total, 0)
		start, spills := e.total+stall, int32(0)
		for k := NumArgs - 1; k >= 0; k-- {
			if arg := in.Args[k]; arg > None && !s.Insts[arg].Is(Constant) {
				start = max(start, s.values[arg].ready)
				spills += slot * s.touch(arg, uses[k])
			}
		}
		if in.Class != NoResult {
			spills += slot * s.admit(in.Class, resident{value: v, next: uses[NumArgs], dirty: true})
		}
		starts[oldest], s.values[v].ready = start, start+ticksPerCycle*int32(s.Info(in).Latency)
		e.stalls, e.spills, e.total = e.stalls+stall, e.spills+spills, e.total+stall+spills
		if in.Class == Vector {
			e.total += ticksPerCycle / int32(s.model.VectorRate(int(in.Size)))
		} else {
			e.total += slot
		}
		oldest++
		if oldest == len(starts) {
			oldest = 0
		}
	}
	return e
}

// touch uses a value, and returns the slots that this costs.
func (s *scheduler) touch(v Value, next int32) int32 {
	class := s.Insts[v].Class
	file := s.model.files[class]
	for i := len(file) - 1; i >= 0; i-- {
		if file[i].value == v {
			file[i].next = next
			if next == never {
				file[i], s.model.files[class] = file[len(file)-1], file[:len(file)-1]
			}
			return 0
		}
	}
	return s.admit(class, resident{value: v, next: next})
}

func (s *scheduler) admit(class Class, r resident) (slots int32) {
	if r.next == never {
		return 0
	}
	file := append(s.model.files[class], r)
	if len(file) > s.Target.Registers[class].Len() {
		victim := 0
		for i := range file {
			if file[i].next > file[victim].next {
				victim = i
			}
		}
		slots = int32(s.model.ReloadSlots)
		if file[victim].dirty {
			slots += int32(s.model.SpillSlots)
		}
		file[victim], file = file[len(file)-1], file[:len(file)-1]
	}
	s.model.files[class] = file
	return slots
}
