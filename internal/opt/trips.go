package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// term is a constant, or a value from outside the loop plus a constant, with no signed wrap between the two.
type term struct {
	base  *ir.Value
	bits  uint64
	known bool
}

// counter finds how often a loop runs by running it, as far as its exit test depends on constants.
type counter struct {
	nest       *ir.LoopNest
	loop       *ir.Loop
	phis, next []term
	needed     []bool // by phi: the test depends on it
}

// countTrips returns a block that every iteration passes, and how many iterations pass it before it leaves the loop.
// The block is nil if there is none that leaves within limit iterations.
func countTrips(f *function, loop *ir.Loop, limit int) (test *ir.Block, trips int) {
	if len(loop.Latches) != 1 {
		return nil, 0
	}
	nest, dom := f.loops(), f.dominators()
	for b := loop.Latches[0]; nest.Contains(loop, b); b = dom.Parent(b) {
		if nest.Of(b) != loop || len(b.Succs) != 2 || nest.Contains(loop, b.Succs[0]) == nest.Contains(loop, b.Succs[1]) {
			continue
		}
		n := len(loop.Header.Phis())
		c := counter{nest: nest, loop: loop, phis: make([]term, n), next: make([]term, n), needed: make([]bool, n)}
		if count, ok := c.run(b, limit); ok {
			test, trips, limit = b, count, count
		}
	}
	return test, trips
}

func (c *counter) run(test *ir.Block, limit int) (trips int, ok bool) {
	header, condition := c.loop.Header, test.Terminator().Args[0]
	if !c.markNeeded(condition, maxDepth) {
		return 0, false
	}
	for from := entering(c.loop); trips <= limit; trips, from = trips+1, c.loop.Latches[0] {
		index := header.PredIndex(from)
		for i, needed := range c.needed {
			if needed {
				c.next[i] = c.evaluate(header.Values[i].Args[index], maxDepth)
			}
		}
		c.phis, c.next = c.next, c.phis
		outcome := c.evaluate(condition, maxDepth)
		if !outcome.known || outcome.base != nil {
			break
		}
		if !c.nest.Contains(c.loop, test.Succs[1-outcome.bits]) {
			return trips, true
		}
	}
	return 0, false
}

func (c *counter) phiIndex(phi *ir.Value) int { return slices.Index(c.loop.Header.Values, phi) }

// markNeeded finds the phis that v depends on, and reports whether it depends on nothing else that varies.
func (c *counter) markNeeded(v *ir.Value, depth int) bool {
	switch header := c.loop.Header; {
	case !c.nest.Contains(c.loop, v.Block):
		return true
	case v.Op == ir.OpPhi && v.Block == header:
		i := c.phiIndex(v)
		if c.needed[i] {
			return true
		}
		c.needed[i] = true
		return c.markNeeded(v.Args[header.PredIndex(c.loop.Latches[0])], maxDepth)
	case depth == 0 || v.Type.IsVector() || !v.Op.Is(ir.Lanewise) && v.Op != ir.OpPtrAdd:
		return false
	}
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !c.markNeeded(arg, depth-1) })
}

func (c *counter) evaluate(v *ir.Value, depth int) term {
	switch inside := c.nest.Contains(c.loop, v.Block); {
	case v.IsConst():
		return term{bits: v.Aux, known: true}
	case inside && v.Op == ir.OpPhi:
		return c.phis[c.phiIndex(v)]
	case depth > 0 && (v.Op == ir.OpPtrAdd || v.Op == ir.OpAdd && v.Flags&ir.NoSignedWrap != 0) && v.Args[1].IsConst():
		x, step := c.evaluate(v.Args[0], depth-1), v.Args[1].Int()*int64(max(v.Aux, 1))
		if x.base != nil && (magnitude(step) > maxSplitOffset || v.Type.Bits() < 32) {
			return term{}
		}
		x.bits = v.Type.Wrap(x.bits + uint64(step))
		x.known = x.known && (x.base == nil || magnitude(v.Type.Signed(x.bits)) <= maxSplitOffset)
		return x
	case !inside:
		return term{base: v, known: true}
	case depth == 0 || v.Op == ir.OpPtrAdd:
		return term{}
	}
	var args [3]term
	for i, arg := range v.Args {
		if args[i] = c.evaluate(arg, depth-1); !args[i].known || args[i].base != args[0].base {
			return term{}
		}
	}
	op, from := v.Op, v.Args[0].Type
	if args[0].base != nil {
		// Offsets from one base compare as signed numbers, and so do those of pointers into one object.
		if from.IsPtr() && (op == ir.OpULt || op == ir.OpULe) {
			op = pick(op == ir.OpULt, ir.OpSLt, ir.OpSLe)
		}
		if op < ir.OpEq || op > ir.OpSLe {
			return term{}
		}
	}
	return term{bits: ir.Eval(op, v.Type, from, args[0].bits, args[1].bits, args[2].bits), known: true}
}
