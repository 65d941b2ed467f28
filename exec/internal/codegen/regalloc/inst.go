package regalloc

import "github.com/weftcl/weft/exec/internal/codegen/mir"

// A value is loaded before it must be if it will be used again soon, and there are registers to spare.
const (
	soon           = 24
	spareRegisters = 3
)

// allocateInst places one instruction; after gives the next uses of its arguments and result.
func (a *allocator) allocateInst(v mir.Value, after *[mir.NumArgs + 1]int32) {
	in := &a.Insts[v]
	info := a.Info(in)
	s := step{Placed: a.place(v)}
	a.foldOperand(in, &s, after)
	operands := a.loadOperands(in, &s, info.Clobbers)
	for i, arg := range in.Args {
		if arg > mir.None {
			a.next[arg] = after[i]
		}
	}
	for _, arg := range in.Args {
		if arg > mir.None && a.next[arg] == dead && a.values[arg].reg != mir.NoReg {
			a.release(a.values[arg].reg)
		}
	}
	if in.Is(mir.Calls) {
		for a.used != 0 {
			a.evict(a.used.First())
		}
	}
	for a.used&info.Clobbers != 0 {
		a.vacate((a.used & info.Clobbers).First(), operands|info.Clobbers)
	}
	switch {
	case in.Class == mir.NoResult:
	case in.Is(mir.FixedResult):
		s.Dst = mir.Reg(in.Imm)
	case info.Tied != 0:
		s.Dst = a.tie(v, &s, operands)
	default:
		s.Dst = a.take(v, 0)
	}
	a.next[v] = after[mir.NumArgs]
	if s.Dst != mir.NoReg && a.next[v] != dead {
		a.assign(v, s.Dst, true)
	}
	a.code = append(a.code, s)
}

// foldOperand lets the instruction read an argument that is in no register straight from memory.
func (a *allocator) foldOperand(in *mir.Inst, s *step, after *[mir.NumArgs + 1]int32) {
	if in.Is(mir.InMemory) {
		if r := a.values[in.Args[0]].reg; r != mir.NoReg {
			a.save(r)
		}
		a.fold(s, 0, in.Args[0], int32(in.Imm))
		return
	}
	foldable := a.Info(in).Foldable
	if foldable == 0 || in.Area != mir.NoArea {
		return
	}
	best := -1
	for i, arg := range in.Args[:mir.BaseArg] {
		unloaded := foldable&(1<<i) != 0 && arg > mir.None && a.values[arg].reg == mir.NoReg
		if unloaded && a.inMemory(in, i) && (best < 0 || after[i] >= after[best]) {
			best = i
		}
	}
	if best < 0 {
		return
	}
	free := a.Target.Registers[a.Insts[in.Args[best]].Class] &^ a.used
	if after[best] > a.now+soon || int(after[best]) >= len(a.block.Insts) || free.Len() < spareRegisters {
		a.fold(s, best, in.Args[best], 0)
	}
}

// inMemory reports whether argument i, which is in no register, has an address and need not be loaded anyway.
func (a *allocator) inMemory(in *mir.Inst, i int) bool {
	for k, other := range in.Args {
		if k != i && other == in.Args[i] {
			return false
		}
	}
	arg := &a.Insts[in.Args[i]]
	return !arg.Is(mir.Constant) || arg.Is(mir.Copies) && arg.Area == mir.Data
}

func (a *allocator) fold(s *step, i int, v mir.Value, offset int32) {
	s.Args[i] = mir.MemoryReg
	if arg := &a.Insts[v]; arg.Is(mir.Constant) {
		s.Area, s.Disp = mir.Data, arg.Disp+offset
	} else {
		s.Area, s.Disp, s.slotOf = mir.Spills, offset, v
	}
}

// loadOperands brings the arguments into registers outside clobbers, and returns those registers.
func (a *allocator) loadOperands(in *mir.Inst, s *step, clobbers mir.RegSet) (operands mir.RegSet) {
	for i, arg := range in.Args {
		if arg > mir.None && s.Args[i] != mir.MemoryReg {
			operands |= a.values[arg].reg.Set()
		}
	}
	for i, arg := range in.Args {
		if arg <= mir.None || s.Args[i] == mir.MemoryReg {
			continue
		}
		r := a.values[arg].reg
		if r == mir.NoReg || clobbers.Has(r) {
			r = a.take(arg, operands|clobbers)
			a.bring(arg, r)
			operands |= r.Set()
		}
		s.Args[i] = r
	}
	return operands
}

// bring puts v in the empty register r, from wherever it is.
func (a *allocator) bring(v mir.Value, r mir.Reg) {
	in, from := &a.Insts[v], a.values[v].reg
	dirty := a.dirty.Has(from)
	switch {
	case from != mir.NoReg:
		a.code = append(a.code, step{Placed: move(r, from, in.Size)})
		a.release(from)
	case in.Is(mir.Constant):
		a.code = append(a.code, step{Placed: a.rematerialize(r, v)})
	default:
		a.code = append(a.code, step{Placed: load(r, 0, in.Size), slotOf: v})
	}
	a.assign(v, r, dirty)
}

// vacate empties r, into another register if one is free.
func (a *allocator) vacate(r mir.Reg, forbidden mir.RegSet) {
	v := a.holds[r]
	if free := a.Target.Registers[a.Insts[v].Class] &^ a.used &^ forbidden; free != 0 {
		a.bring(v, a.pick(v, free))
	} else {
		a.evict(r)
	}
}

// tie returns the register for a result that overwrites an argument. If all of those live on, it
// copies one or gives one up.
func (a *allocator) tie(v mir.Value, s *step, operands mir.RegSet) mir.Reg {
	in := &a.Insts[v]
	var tied mir.RegSet
	first, dying, hint := -1, mir.NoReg, a.hint(v)
	for _, i := range tieOrder {
		r := s.Args[i]
		if a.Info(in).Tied&(1<<i) == 0 || r.Set() == 0 {
			continue
		}
		tied |= r.Set()
		if first < 0 {
			first = i
		}
		if !a.used.Has(r) && (dying == mir.NoReg || r == hint) {
			dying = r
		}
	}
	free := a.Target.Registers[in.Class] &^ a.used
	if in.Is(mir.PrefersTie) && (dying == mir.NoReg || free.Has(hint)) {
		return a.take(v, 0)
	}
	if dying != mir.NoReg {
		return dying
	}
	r := a.victim(tied)
	if a.dirty.Has(r) || a.next[a.holds[r]] <= a.now+soon || a.isPinned(r) {
		if free&^operands != 0 {
			r = a.pick(v, free&^operands)
		} else {
			r = a.victim(a.Target.Registers[in.Class]&^operands | tied)
		}
	}
	if a.used.Has(r) {
		a.evict(r)
	}
	if !tied.Has(r) {
		a.code = append(a.code, step{Placed: move(r, s.Args[first], a.Insts[in.Args[first]].Size)})
		s.Args[first] = r
	}
	return r
}
