package analysis

import "github.com/weftcl/weft/internal/ir"

// BlockOrder is the order in which work-items that step together visit the blocks of a reducible function.
//
// The blocks form a tree: the dominator tree, except that those after a loop hang from the block before it. Listing
// that tree depth first gives a topological order in which every subtree, and so every loop, is contiguous.
type BlockOrder struct {
	Blocks []*ir.Block
	nodes  []orderNode // by block ID
}

type orderNode struct {
	index, last int // of the block, and of the last one in its subtree
	parent      *ir.Block
	children    []*ir.Block
}

// BlockOrder returns the order of a function that is not irreducible.
func (f *Func) BlockOrder() *BlockOrder {
	if f.graph.order != nil {
		return f.graph.order
	}
	dom, loops := f.Dominators(), f.Loops()
	o := &BlockOrder{Blocks: make([]*ir.Block, 0, len(dom.Order)), nodes: make([]orderNode, f.NumBlocks())}
	for _, b := range dom.Order[1:] {
		parent := dom.Parent(b)
		for loop := loops.Of(parent); loop != nil && !loop.Contains(b); loop = loop.Parent {
			parent = dom.Parent(loop.Header)
		}
		o.nodes[b.ID].parent = parent
		o.nodes[parent.ID].children = append(o.nodes[parent.ID].children, b)
	}
	o.list(f.Entry())
	f.graph.order = o
	return o
}

func (o *BlockOrder) list(b *ir.Block) {
	o.nodes[b.ID].index = len(o.Blocks)
	o.Blocks = append(o.Blocks, b)
	for _, child := range o.Children(b) {
		o.list(child)
	}
	o.nodes[b.ID].last = len(o.Blocks) - 1
}

// Index returns the place of b among the Blocks.
func (o *BlockOrder) Index(b *ir.Block) int { return o.nodes[b.ID].index }

// LastBelow returns the place of the last block in the subtree of b.
func (o *BlockOrder) LastBelow(b *ir.Block) int { return o.nodes[b.ID].last }

// Parent returns the block above b in the tree, or nil for the entry.
func (o *BlockOrder) Parent(b *ir.Block) *ir.Block { return o.nodes[b.ID].parent }

// Children returns the blocks just below b.
func (o *BlockOrder) Children(b *ir.Block) []*ir.Block { return o.nodes[b.ID].children }

// Of returns the blocks of a loop, in this order.
func (o *BlockOrder) Of(loop *ir.Loop) []*ir.Block {
	return o.Blocks[o.Index(loop.Header):][:len(loop.Blocks)]
}
