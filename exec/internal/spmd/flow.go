package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// flow is a function in the form that linearization expects: one return, and for each loop a preheader
// and a latch that only jump to its header.
//
// Its blocks form a tree: the dominator tree, except that blocks after a loop hang from the preheader.
// Listing that tree depth first gives a topological order in which every subtree, and so every loop,
// is contiguous.
type flow struct {
	f        *ir.Func
	loops    *ir.LoopNest
	order    []*ir.Block
	index    []int // in order, by block ID
	parent   []*ir.Block
	children [][]*ir.Block
}

// newFlow puts f into that form. It returns nil if f is irreducible.
func newFlow(f *ir.Func) *flow {
	unifyReturns(f)
	dom := ir.Dominators(f)
	loops := ir.Loops(dom)
	if loops.Irreducible {
		return nil
	}
	if len(loops.Loops) > 0 {
		for _, loop := range loops.Loops {
			entries := slices.DeleteFunc(slices.Clone(loop.Header.Preds), func(b *ir.Block) bool {
				return slices.Contains(loop.Latches, b)
			})
			ir.Funnel(entries, loop.Header)
			ir.Funnel(loop.Latches, loop.Header)
		}
		dom = ir.Dominators(f)
		loops = ir.Loops(dom)
	}
	n := f.NumBlocks()
	fl := &flow{f: f, loops: loops, index: make([]int, n), parent: make([]*ir.Block, n), children: make([][]*ir.Block, n)}
	for _, b := range dom.Order[1:] {
		parent := dom.Parent(b)
		for loop := loops.Of(parent); loop != nil && !loops.Contains(loop, b); loop = loop.Parent {
			parent = dom.Parent(loop.Header)
		}
		fl.parent[b.ID] = parent
		fl.children[parent.ID] = append(fl.children[parent.ID], b)
	}
	fl.list(f.Entry())
	return fl
}

func (fl *flow) list(b *ir.Block) {
	fl.index[b.ID] = len(fl.order)
	fl.order = append(fl.order, b)
	for _, child := range fl.children[b.ID] {
		fl.list(child)
	}
}

// loopHeadedBy returns the loop of which b is the header, or nil.
func (fl *flow) loopHeadedBy(b *ir.Block) *ir.Loop {
	if loop := fl.loops.Of(b); loop != nil && loop.Header == b {
		return loop
	}
	return nil
}

// leaves reports whether a use of v in the block lies outside the innermost loop around v.
func (fl *flow) leaves(v *ir.Value, use *ir.Block) bool {
	loop := fl.loops.Of(v.Block)
	return loop != nil && !fl.loops.Contains(loop, use)
}

// useBlock returns where the i-th argument of v is read: for a phi, at the end of a predecessor.
func useBlock(v *ir.Value, i int) *ir.Block {
	if v.Op == ir.OpPhi {
		return v.Block.Preds[i]
	}
	return v.Block
}

func unifyReturns(f *ir.Func) {
	var returns []*ir.Value
	for _, b := range f.Blocks {
		if end := b.Terminator(); end.Op == ir.OpReturn {
			returns = append(returns, end)
		}
	}
	if len(returns) < 2 {
		return
	}
	exit := f.NewBlock()
	var results []*ir.Value
	for _, end := range returns {
		results = append(results, end.Args...)
		end.Reset(ir.OpJump)
		end.Block.AddEdge(exit)
	}
	if len(results) > 0 {
		results = []*ir.Value{exit.NewPhi(f.Result, results...)}
	}
	ir.NewBuilder(exit).Return(results...)
}

// containsValue reports whether any value of f matches.
func containsValue(f *ir.Func, match func(*ir.Value) bool) bool {
	return slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, match) })
}

// rewrite offers each value of f to replace, with a builder that inserts before it, and then sweeps.
func rewrite(f *ir.Func, replace func(b *ir.Builder, v *ir.Value)) {
	for _, block := range f.Blocks {
		values := block.Values
		block.Values = make([]*ir.Value, 0, len(values))
		b := ir.NewBuilder(block)
		for _, v := range values {
			b.Pos = v.Pos
			replace(b, v)
			block.Values = append(block.Values, v)
		}
	}
	f.Sweep()
}
