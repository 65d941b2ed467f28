package ir

import "slices"

// Converge gives every cycle of a swept function one entry and one back edge. Work-items that part in it
// can then meet again before each iteration, and after the last.
func (f *Func) Converge() {
	f.SortBlocks()
	for {
		dom := Dominators(f)
		if nest := Loops(dom); !nest.Irreducible {
			for _, loop := range nest.Loops {
				Funnel(loop.Latches, loop.Header)
			}
			return
		}
		mergeEntries(irreducibleCycle(dom))
	}
}

// irreducibleCycle returns the first block in reverse postorder that heads a cycle with other entries,
// then all the later blocks that lie on a cycle with it.
func irreducibleCycle(dom *DomTree) []*Block {
	head := dom.Order[slices.IndexFunc(dom.Order, func(b *Block) bool {
		return slices.ContainsFunc(b.Preds, func(pred *Block) bool { return dom.Index(pred) > dom.Index(b) && !dom.Dominates(b, pred) })
	})]
	reach := func(neighbours func(*Block) []*Block) []bool {
		reached := make([]bool, head.Func.NumBlocks())
		for work := []*Block{head}; len(work) > 0; {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; !reached[b.ID] && dom.Index(b) >= dom.Index(head) {
				reached[b.ID], work = true, append(work, neighbours(b)...)
			}
		}
		return reached
	}
	after, before := reach(func(b *Block) []*Block { return b.Succs }), reach(func(b *Block) []*Block { return b.Preds })
	return slices.DeleteFunc(slices.Clone(dom.Order), func(b *Block) bool { return !after[b.ID] || !before[b.ID] })
}

// mergeEntries puts a new header before a cycle. It takes the edges from outside and the back edges of
// the old head, and sends each on to where it was going. Every definition still dominates its uses.
func mergeEntries(cycle []*Block) {
	f := cycle[0].Func
	inside := map[*Block]bool{}
	for _, b := range cycle {
		inside[b] = true
	}
	var necks []*Block
	gather := func(b *Block, fromInside bool) {
		if preds := slices.DeleteFunc(slices.Clone(b.Preds), func(pred *Block) bool { return inside[pred] != fromInside }); len(preds) > 0 {
			necks = append(necks, Funnel(preds, b))
		}
	}
	for _, b := range cycle {
		gather(b, false)
	}
	gather(cycle[0], true)
	b := NewBuilder(f.NewBlock())
	header, goal := b.Block, b.Block.NewPhi(I32)
	for i, neck := range necks {
		onward := neck.SplitEdge(neck.Succs[0])
		entry := onward.Succs[0]
		for _, phi := range entry.Phis() {
			passed := header.NewPhi(phi.Type, slices.Repeat([]*Value{f.Undef(phi.Type)}, len(necks))...)
			arg := &phi.Args[entry.PredIndex(onward)]
			passed.Args[i], *arg = *arg, passed
		}
		goal.Args, neck.Succs, onward.Preds = append(goal.Args, f.ConstInt(I32, int64(i))), nil, nil
		neck.AddEdge(header)
		if i == len(necks)-1 {
			b.Jump(onward)
		} else {
			next := f.NewBlock()
			b.Branch(b.BinaryInt(OpEq, goal, int64(i)), onward, next)
			b.Block = next
		}
	}
}

// Funnel makes the edges from preds reach target through one block that has no other successor, and returns it.
func Funnel(preds []*Block, target *Block) *Block {
	if len(preds) == 1 && len(preds[0].Succs) == 1 {
		return preds[0]
	}
	neck := target.Func.NewBlock()
	neck.Cold = target.Cold
	for _, phi := range target.Phis() {
		merged := phi.Args[target.PredIndex(preds[0])]
		if len(preds) > 1 {
			merged = neck.NewPhi(phi.Type)
			for _, pred := range preds {
				merged.Args = append(merged.Args, phi.Args[target.PredIndex(pred)])
			}
		}
		phi.Args = append(phi.Args, merged)
	}
	NewBuilder(neck).Jump(target)
	for _, pred := range preds {
		target.RemovePred(pred)
		pred.Succs[slices.Index(pred.Succs, target)] = neck
		neck.Preds = append(neck.Preds, pred)
	}
	return neck
}
