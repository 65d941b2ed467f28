package plan

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Sparse serial parts. If all that must stay in order lies behind one test that the lanes have made, the serial part visits
// only the lanes that passed it, and so has no branch to mispredict:
//
//	for (j = 0; j < n; j++)                        near = r[j..j+16] < cutoff; t[0..16] = f(r[j..j+16]);
//		if (r[j] < cutoff) s += f(r[j]);    =>     for each lane in near: s += t[lane];

// Gate is the test of a sparse serial part, which has work where the Condition has the given Truth.
type Gate struct {
	Condition *ir.Value // one of the Handed values
	Truth     uint64    // 1 or 0
}

// findGate returns nil unless the serial part's first branch has a side on which it does nothing.
func (c *IterationLoop) findGate() *Gate {
	branch := c.idleUntilBranch(c.Header, map[*ir.Value]*ir.Value{})
	if branch == nil || branch.Op != ir.OpBranch || !slices.Contains(c.Handed, branch.Args[0]) {
		return nil
	}
	for side, succ := range branch.Block.Succs {
		inputs := map[*ir.Value]*ir.Value{}
		c.followEdge(branch.Block, succ, inputs)
		changes := func(phi *ir.Value) bool { return c.Next(phi) != phi && inputs[c.Next(phi)] != phi }
		if c.idleUntilBranch(succ, inputs) == c.Latch().Terminator() && !slices.ContainsFunc(c.Carried, changes) {
			return &Gate{Condition: branch.Args[0], Truth: uint64(side)}
		}
	}
	return nil
}

// idleUntilBranch follows the serial part from a block to its next branch, or to the end of the latch, and returns that.
// It returns nil at a store. On the way it notes what each phi takes.
func (c *IterationLoop) idleUntilBranch(b *ir.Block, inputs map[*ir.Value]*ir.Value) *ir.Value {
	for {
		if slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return c.Serial[v] && v.Op == ir.OpStore }) {
			return nil
		}
		if end := b.Terminator(); c.Serial[end] || b == c.Latch() {
			return end
		}
		next := c.Flow.Join(b)
		c.followEdge(b, next, inputs)
		b = next
	}
}

func (c *IterationLoop) followEdge(from, to *ir.Block, inputs map[*ir.Value]*ir.Value) {
	for _, phi := range to.Phis() {
		if !c.Serial[phi] {
			continue
		}
		inputs[phi] = phi.Args[to.PredIndex(from)]
		if earlier := inputs[inputs[phi]]; earlier != nil {
			inputs[phi] = earlier
		}
	}
}
