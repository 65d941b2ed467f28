package mir

import "slices"

// Prune removes the instructions whose results are not needed, and folds loads into their only users.
// Selection relies on it: it emits every IR value, even one that all its users absorb.
func (f *Func) Prune() {
	uses := f.countNeededUses()
	places := make([]int32, len(f.Insts))
	for _, b := range f.Blocks {
		b.Phis = slices.DeleteFunc(b.Phis, func(phi PhiNode) bool { return uses[phi.Value] == 0 })
		unused := func(v Value) bool { return uses[v] == 0 && !f.Insts[v].Is(Effects) }
		b.Insts = slices.DeleteFunc(b.Insts, unused)
		if f.foldLoads(b, uses, places) {
			b.Insts = slices.DeleteFunc(b.Insts, unused)
		}
	}
}

// countNeededUses counts the uses by instructions that some effect depends on.
func (f *Func) countNeededUses() []int32 {
	uses := make([]int32, len(f.Insts))
	link := make([]int32, len(f.Insts)) // a phi's place in its block, or the source of an instruction's flags
	var work []Value
	for _, b := range f.Blocks {
		for i, phi := range b.Phis {
			link[phi.Value] = int32(i)
		}
		for i, v := range b.Insts {
			if f.Insts[v].Is(ReadsFlags) {
				link[v] = int32(b.Insts[i-1])
			}
			if f.Insts[v].Is(Effects) {
				work = append(work, v)
			}
		}
	}
	use := func(v Value) {
		if uses[v]++; uses[v] == 1 && !f.Insts[v].Is(Effects) {
			work = append(work, v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		in := &f.Insts[v]
		args := in.Args[:]
		if in.Op == Phi {
			args = f.Blocks[in.Block].Phis[link[v]].Args
		} else if in.Is(ReadsFlags) {
			use(Value(link[v]))
		}
		for _, arg := range args {
			if arg > None {
				use(arg)
			}
		}
	}
	return uses
}

// foldLoads turns loads into memory operands, and reports whether there were any.
func (f *Func) foldLoads(b *Block, uses, places []int32) (folded bool) {
	lastEffect := int32(-1)
	for place, v := range b.Insts {
		in := &f.Insts[v]
		places[v] = int32(place)
		for i := BaseArg - 1; i >= 0 && in.Area == NoArea; i-- {
			arg := in.Args[i]
			if arg <= None || uses[arg] != 1 || f.Info(in).Foldable&(1<<i) == 0 {
				continue
			}
			load := &f.Insts[arg]
			if load.Area != NoArea && load.Block == b.Index && places[arg] > lastEffect && f.canRead(in, load) {
				in.Args[i], in.Pos, uses[arg], folded = Memory, load.Pos, 0, true
				in.Broadcast = load.Is(Broadcasts)
				in.SetAddress(load.Address())
				in.Traits |= load.Traits & Reads
			}
		}
		if in.Is(Effects) {
			lastEffect = int32(place)
		}
	}
	return folded
}

// canRead reports whether in could read for itself what load does.
func (f *Func) canRead(in, load *Inst) bool {
	if load.Is(Broadcasts) {
		return int(f.Info(in).BroadcastBytes) == f.Target.MemoryBytes(&load.Operation)
	}
	return load.Is(Copies) && f.Target.MemoryBytes(&in.Operation) <= f.Target.MemoryBytes(&load.Operation)
}
