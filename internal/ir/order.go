package ir

import "slices"

// ReversePostorder returns the reachable blocks, each before its successors except along back edges.
// Where it may choose, a branch's first successor comes first.
func (f *Func) ReversePostorder() []*Block {
	type visit struct {
		block *Block
		left  int // successors still to try
	}
	order := make([]*Block, 0, len(f.Blocks))
	seen := make([]bool, f.numBlocks)
	seen[f.Entry().ID] = true
	stack := append(make([]visit, 0, 128), visit{f.Entry(), len(f.Entry().Succs)}) // seldom outgrown, and so not on the heap
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			order = append(order, top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		top.left--
		if succ := top.block.Succs[top.left]; !seen[succ.ID] {
			seen[succ.ID] = true
			stack = append(stack, visit{succ, len(succ.Succs)})
		}
	}
	slices.Reverse(order)
	return order
}

// SortBlocks puts the blocks in reverse postorder and drops those that cannot be reached.
func (f *Func) SortBlocks() {
	order := f.ReversePostorder()
	if len(order) < len(f.Blocks) {
		reached := make([]bool, f.numBlocks)
		for _, b := range order {
			reached[b.ID] = true
		}
		for _, b := range f.Blocks {
			for _, succ := range b.Succs {
				if !reached[b.ID] && reached[succ.ID] {
					succ.RemovePred(b)
				}
			}
		}
	}
	f.Blocks = order
}
