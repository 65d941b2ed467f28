package ir

// DomTree is the dominator tree of a function's reachable blocks. A change of edges outdates it.
type DomTree struct {
	Order []*Block // reverse postorder
	nodes []domNode
}

type domNode struct {
	parent   *Block
	children []*Block
	index    int32 // in Order
	// A block dominates those whose preorder number lies in [first, first+size).
	first, size int32
}

// Dominators computes the tree by iterating to a fixed point (Cooper, Harvey and Kennedy 2001).
func Dominators(f *Func) *DomTree {
	t := &DomTree{Order: f.ReversePostorder(), nodes: make([]domNode, f.numBlocks)}
	for i, b := range t.Order {
		t.nodes[b.ID] = domNode{index: int32(i), size: 1}
	}
	passed, round := make([]int, f.numBlocks), 0
	for changed := true; changed; {
		changed = false
		for _, b := range t.Order[1:] {
			var parent *Block
			round++
			for _, pred := range b.Preds {
				switch {
				case pred != f.Entry() && t.Parent(pred) == nil:
				case parent == nil:
					parent = pred
				default:
					// This is Common, but it climbs past no block twice, or a long else-if chain would be quadratic.
					for pred != parent && passed[pred.ID] != round {
						if t.Index(pred) > t.Index(parent) {
							passed[pred.ID], pred = round, t.Parent(pred)
						} else {
							parent = t.Parent(parent)
						}
					}
				}
			}
			changed = changed || parent != t.Parent(b)
			t.nodes[b.ID].parent = parent
		}
	}
	t.number()
	return t
}

func (t *DomTree) number() {
	counts, storage := make([]int32, len(t.nodes)), make([]*Block, len(t.Order))
	for _, b := range t.Order[1:] {
		counts[t.Parent(b).ID]++
	}
	for _, b := range t.Order {
		n := counts[b.ID]
		t.nodes[b.ID].children, storage = storage[:0:n], storage[n:]
	}
	for _, b := range t.Order[1:] {
		parent := &t.nodes[t.Parent(b).ID]
		parent.children = append(parent.children, b)
	}
	for i := len(t.Order) - 1; i > 0; i-- {
		b := t.Order[i]
		t.nodes[t.Parent(b).ID].size += t.nodes[b.ID].size
	}
	for _, b := range t.Order {
		next := t.nodes[b.ID].first + 1
		for _, child := range t.Children(b) {
			t.nodes[child.ID].first = next
			next += t.nodes[child.ID].size
		}
	}
}

// Parent returns the immediate dominator, or nil for the entry.
func (t *DomTree) Parent(b *Block) *Block { return t.nodes[b.ID].parent }

// Children returns the blocks that b immediately dominates, in reverse postorder.
func (t *DomTree) Children(b *Block) []*Block { return t.nodes[b.ID].children }

// Index returns the position of b in Order.
func (t *DomTree) Index(b *Block) int { return int(t.nodes[b.ID].index) }

// Reachable reports whether a path leads from the entry to b.
func (t *DomTree) Reachable(b *Block) bool { return t.nodes[b.ID].size > 0 }

// Dominates reports whether every path to b passes a. A block dominates itself.
func (t *DomTree) Dominates(a, b *Block) bool {
	above, below := &t.nodes[a.ID], &t.nodes[b.ID]
	return above.first <= below.first && below.first < above.first+above.size
}

// Common returns the nearest block that dominates both.
func (t *DomTree) Common(a, b *Block) *Block {
	for a != b {
		if t.Index(a) > t.Index(b) {
			a = t.Parent(a)
		} else {
			b = t.Parent(b)
		}
	}
	return a
}

// Frontiers returns, by block ID, the joins at which each block's dominance ends. The function must
// have no unreachable blocks.
func (t *DomTree) Frontiers() [][]*Block {
	frontiers := make([][]*Block, len(t.nodes))
	for _, join := range t.Order {
		for _, b := range join.Preds {
			for ; b != t.Parent(join); b = t.Parent(b) {
				if known := frontiers[b.ID]; len(known) > 0 && known[len(known)-1] == join {
					break
				}
				frontiers[b.ID] = append(frontiers[b.ID], join)
			}
		}
	}
	return frontiers
}
