package mir

import "slices"

// Prune removes the instructions that no effect depends on, by marking from the effects and sweeping the rest.
// Selection relies on it: it emits every IR value, even one that all its users absorb.
//
//	v3 = lea [v1 + v2*4]
//	v4 = mov [v1 + v2*4]    =>    v4 = mov [v1 + v2*4]
//	return v4                     return v4
func (f *Func) Prune() {
	f.uses = f.countNeededUses()
	for _, b := range f.Blocks {
		b.Phis = slices.DeleteFunc(b.Phis, func(phi PhiNode) bool { return f.uses[phi.Value] == 0 })
		b.Insts = slices.DeleteFunc(b.Insts, f.isUnused)
	}
}

func (f *Func) isUnused(v Value) bool { return f.uses[v] == 0 && !f.Insts[v].Is(Effects) }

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
		uses[v]++
		if uses[v] == 1 && !f.Insts[v].Is(Effects) {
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
