package analysis

import (
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// Iteration is the flow through one iteration of a loop that does not leave it: from the header to the latch. It tells
// on which branches each value depends (Ferrante, Ottenstein and Warren 1987).
type Iteration struct {
	loop   *ir.Loop
	places map[*ir.Block]int
	// postdominators has, for each block, a bit for each one that every path from there passes, itself included.
	postdominators []uint64
	controllers    [][]*ir.Value
}

// IterationOf takes a canonical loop. It returns nil for one of more than 64 blocks.
func IterationOf(loop *ir.Loop) *Iteration {
	n := len(loop.Blocks)
	if n > 64 {
		return nil
	}
	it := &Iteration{loop: loop, places: map[*ir.Block]int{}, postdominators: make([]uint64, n), controllers: make([][]*ir.Value, n)}
	for i, b := range loop.Blocks {
		it.places[b], it.postdominators[i] = i, 1<<n-1
	}
	for changed := true; changed; {
		changed = false
		for i := n - 1; i >= 0; i-- {
			found := it.postdominatorsAfter(loop.Blocks[i]) | 1<<i
			changed, it.postdominators[i] = changed || found != it.postdominators[i], found
		}
	}
	for _, b := range loop.Blocks {
		if it.Branches(b) {
			it.addController(b)
		}
	}
	return it
}

func (it *Iteration) postdominatorsAfter(b *ir.Block) uint64 {
	succs := it.Successors(b)
	if len(succs) == 0 {
		return 0
	}
	return it.postdominators[it.places[succs[0]]] & it.postdominators[it.places[succs[len(succs)-1]]]
}

// addController notes the branch of b with the blocks that one of its ways is sure to pass, and the other is not.
func (it *Iteration) addController(b *ir.Block) {
	decided := it.postdominators[it.places[b.Succs[0]]] ^ it.postdominators[it.places[b.Succs[1]]]
	for ; decided != 0; decided &= decided - 1 {
		i := bits.TrailingZeros64(decided)
		it.controllers[i] = append(it.controllers[i], b.Terminator())
	}
}

// Successors returns the blocks to which b leads within the iteration.
func (it *Iteration) Successors(b *ir.Block) []*ir.Block {
	switch exit := it.loop.ExitFrom(b); {
	case b == it.loop.Latch():
		return nil
	case exit == nil:
		return b.Succs
	case exit == b.Succs[0]:
		return b.Succs[1:]
	}
	return b.Succs[:1]
}

// Branches reports whether the iteration may go two ways from b.
func (it *Iteration) Branches(b *ir.Block) bool { return len(it.Successors(b)) == 2 }

// Join returns the first block after b that every path passes, or nil after the latch.
func (it *Iteration) Join(b *ir.Block) *ir.Block {
	after := it.postdominatorsAfter(b)
	for i, set := range it.postdominators {
		if set == after {
			return it.loop.Blocks[i]
		}
	}
	return nil
}

// IsCertain reports whether every iteration passes b.
func (it *Iteration) IsCertain(b *ir.Block) bool { return it.postdominators[0]>>it.places[b]&1 != 0 }

// Inputs appends what v depends on: its arguments, the branches that decide whether it runs, and for a phi those that decide
// which argument it takes. A phi of the header depends on its next value.
func (it *Iteration) Inputs(list []*ir.Value, v *ir.Value) []*ir.Value {
	if v.Op == ir.OpPhi && v.Block == it.loop.Header {
		return append(list, it.loop.Next(v))
	}
	list = append(append(list, v.Args...), it.controllers[it.places[v.Block]]...)
	if v.Op != ir.OpPhi {
		return list
	}
	for _, pred := range v.Block.Preds {
		list = append(list, it.controllers[it.places[pred]]...)
		if it.Branches(pred) {
			list = append(list, pred.Terminator())
		}
	}
	return list
}
