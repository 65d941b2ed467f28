package widen

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Work-items that are side by side take turns. With vectors and floats a turn is one operation. General registers are too
// few to hold the temporaries of all work-items, so with integers a turn is a short run of operations, which ends where the
// fewest values are live. The core overlaps the turns by itself.
//
//	a0 = x0 >> 8; a1 = x1 >> 8; b0 = t[a0]; b1 = t[a1]; ...     =>     a0 = x0 >> 8; b0 = t[a0]; ...; a1 = x1 >> 8; ...

// The lengths of a turn on integers, in operations.
const shortestTurn, longestTurn = 8, 28

// findTurns gives the first value of each turn of a block the values of that turn.
func (c *interleaver) findTurns(b *ir.Block) {
	values := b.Values[len(b.Phis()) : len(b.Values)-1]
	usesVectorRegister := func(v *ir.Value) bool { return v.DataType().IsFloat() || v.DataType().IsVector() && v.Type.Len() > 2 }
	if len(values) < shortestTurn || slices.ContainsFunc(values, usesVectorRegister) {
		return
	}
	live := liveAfter(values)
	for first, last := 0, 0; first < len(values); first = last + 1 {
		last = first
		for i := first; i < min(first+longestTurn, len(values)); i++ {
			if i < first+shortestTurn || live[i] < live[last] {
				last = i
			}
			if c.body.Shapes.IsGuess(values[i]) { // nothing may follow before it is checked
				last = i
				break
			}
		}
		c.turns[values[first]] = values[first : last+1]
	}
}

// liveAfter counts, after each of some values, those among them that a later one uses.
func liveAfter(values []*ir.Value) []int {
	counts, used := make([]int, len(values)), map[*ir.Value]bool{}
	for i, v := range slices.Backward(values) {
		counts[i] = len(used)
		delete(used, v)
		for _, arg := range v.Args {
			if arg.Block == v.Block {
				used[arg] = true
			}
		}
	}
	return counts
}

// takeTurn is the copier's hook. At the start of a turn it copies all of that for all work-items.
func (c *interleaver) takeTurn(v *ir.Value, item int) *ir.Value {
	if turn := c.turns[v]; turn != nil && item == 0 {
		for item := range c.items {
			for _, x := range turn {
				c.out.Pos, c.copied[x] = x.Pos, true
				if item > 0 && c.isShared(x) {
					c.copier.Define(x, item, c.copier.CopyOf(x, 0))
				} else {
					c.copier.Define(x, item, c.copyValue(x, item))
				}
			}
		}
	}
	if c.copied[v] {
		return c.copier.CopyOf(v, item)
	}
	return c.copyValue(v, item)
}
