package ir

import (
	"maps"
	"slices"
)

// Converge makes every cycle of a swept function a canonical loop. Work-items that part in it
// can then meet again before each iteration, and after the last.
func (f *Func) Converge() {
	f.SortBlocks()
	for {
		dom := Dominators(f)
		if nest := Loops(dom); !nest.Irreducible {
			nest.Canonicalize()
			return
		}
		for _, cycle := range irreducibleCycles(dom) {
			mergeEntries(cycle)
		}
	}
}

// irreducibleCycles returns the outermost cycles that have several entries, each in reverse postorder.
func irreducibleCycles(dom *DomTree) (cycles [][]*Block) {
	taken := make([]bool, len(dom.nodes))
	for _, head := range dom.Order {
		closesAnotherWay := func(pred *Block) bool { return dom.Index(pred) > dom.Index(head) && !dom.Dominates(head, pred) }
		if taken[head.ID] || !slices.ContainsFunc(head.Preds, closesAnotherWay) {
			continue
		}
		cycle := cycleHeadedBy(dom, head)
		for _, b := range cycle {
			taken[b.ID] = true
		}
		cycles = append(cycles, cycle)
	}
	return cycles
}

// cycleHeadedBy returns head, then all the later blocks that lie on a cycle with it.
func cycleHeadedBy(dom *DomTree, head *Block) []*Block {
	reach := func(neighbours func(*Block) []*Block, mayPass func(*Block) bool) map[*Block]bool {
		reached := map[*Block]bool{}
		for work := []*Block{head}; len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if !reached[b] && mayPass(b) {
				reached[b], work = true, append(work, neighbours(b)...)
			}
		}
		return reached
	}
	before := reach(func(b *Block) []*Block { return b.Preds }, func(b *Block) bool { return dom.Index(b) >= dom.Index(head) })
	cycle := reach(func(b *Block) []*Block { return b.Succs }, func(b *Block) bool { return before[b] })
	return slices.SortedFunc(maps.Keys(cycle), func(a, b *Block) int { return dom.Index(a) - dom.Index(b) })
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
