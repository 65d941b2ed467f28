package mir

import "slices"

// FoldLoads turns a load into the memory operand of its only user, if both are in one block with no effect
// between them. It follows Prune, whose counts of uses it takes.
//
//	v2 = vmovups [v1]
//	v4 = vaddps v3, v2    =>    v4 = vaddps v3, [v1]
func (f *Func) FoldLoads() {
	places := make([]int32, len(f.Insts))
	for _, b := range f.Blocks {
		if f.foldLoadsIn(b, places) {
			b.Insts = slices.DeleteFunc(b.Insts, f.isUnused)
		}
	}
}

// foldLoadsIn reports whether it folded any.
func (f *Func) foldLoadsIn(b *Block, places []int32) (folded bool) {
	lastEffect := int32(-1)
	for place, v := range b.Insts {
		in := &f.Insts[v]
		places[v] = int32(place)
		for i := BaseArg - 1; i >= 0 && in.Area == NoArea; i-- {
			arg := in.Args[i]
			if arg <= None || f.uses[arg] != 1 || f.Info(in).Foldable&(1<<i) == 0 {
				continue
			}
			load := &f.Insts[arg]
			memoryUnchanged := load.Block == b.Index && places[arg] > lastEffect
			if load.Area != NoArea && memoryUnchanged && f.canRead(in, load) {
				in.Args[i], in.Pos, f.uses[arg], folded = Memory, load.Pos, 0, true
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
