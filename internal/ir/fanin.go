package ir

import "slices"

// A join of n edges at which n variables meet takes n*n phi arguments, though each variable may change on
// only one edge, or from one edge on. In a tree of small joins, such a variable needs a phi on only one
// path to the root.
const (
	maxFanIn  = 128
	treeFanIn = 8
)

// LimitFanIn turns each join of very many edges into a tree of joins, and reports whether there was one.
// The blocks must be in reverse postorder, and stay so.
func (f *Func) LimitFanIn() (changed bool) {
	var index []int
	for _, join := range f.Blocks {
		if len(join.Preds) <= maxFanIn {
			continue
		}
		if index == nil {
			index = make([]int, f.numBlocks)
			for i, b := range f.Blocks {
				index[b.ID] = i
			}
		}
		join.gatherEdges(index)
		changed = true
	}
	if changed {
		f.SortBlocks()
	}
	return changed
}

// incoming is an edge, with the arguments that it gives to the phis at its end.
type incoming struct {
	from *Block
	args []*Value
}

// gatherEdges gives the forward edges of b one tree and its back edges another, which keeps a loop reducible.
func (b *Block) gatherEdges(index []int) {
	phis, edges, forward := b.Phis(), make([]incoming, len(b.Preds)), 0
	for i, pred := range b.Preds {
		edges[i] = incoming{pred, make([]*Value, len(phis))}
		for j, phi := range phis {
			edges[i].args[j] = phi.Args[i]
		}
		if index[pred.ID] < index[b.ID] {
			forward++
		}
	}
	slices.SortFunc(edges, func(x, y incoming) int { return index[x.from.ID] - index[y.from.ID] })
	edges = slices.Concat(b.joinInTree(edges[:forward]), b.joinInTree(edges[forward:]))
	b.Preds = nil
	for _, phi := range phis {
		phi.SetArgs()
	}
	for _, e := range edges {
		b.Preds = append(b.Preds, e.from)
		for j, phi := range phis {
			phi.Args = append(phi.Args, e.args[j])
		}
	}
}

// joinInTree returns a few edges into b that stand for many.
func (b *Block) joinInTree(edges []incoming) []incoming {
	for len(edges) > treeFanIn {
		var joined []incoming
		for neighbours := range slices.Chunk(edges, treeFanIn) {
			joined = append(joined, b.joinEarly(neighbours))
		}
		edges = joined
	}
	return edges
}

// joinEarly leads some edges into a new block before b, and returns the edge from there.
func (b *Block) joinEarly(edges []incoming) incoming {
	early := b.Func.NewBlock()
	early.Cold, early.Succs = b.Cold, []*Block{b}
	for _, e := range edges {
		e.from.Succs[slices.Index(e.from.Succs, b)] = early
		early.Preds = append(early.Preds, e.from)
	}
	args := slices.Clone(edges[0].args)
	for j, first := range args {
		if slices.ContainsFunc(edges, func(e incoming) bool { return e.args[j] != first }) {
			args[j] = b.Func.NewValue(OpPhi, first.Type)
			for _, e := range edges {
				args[j].Args = append(args[j].Args, e.args[j])
			}
			early.Append(args[j])
		}
	}
	early.Append(b.Func.NewValue(OpJump, Void))
	return incoming{early, args}
}
