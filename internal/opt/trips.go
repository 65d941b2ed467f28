package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// term is a constant, or a value from outside the loop plus a constant.
type term struct {
	base    *ir.Value
	bits    uint64
	known   bool
	mayWrap bool // between the base and the sum
}

// tripCount says that every iteration passes the block test, and that so many do before one leaves the loop there.
type tripCount struct {
	test  *ir.Block
	trips int
	// guarded is set if the count holds only once the first iteration has passed the test. In
	// `for (i = x; i < x + 4; i++)` the limit may wrap, and then the loop does not run at all.
	guarded bool
}

// counter finds how often a loop runs by running it, as far as its exit test depends on constants.
type counter struct {
	nest       *ir.LoopNest
	loop       *ir.Loop
	test       *ir.Block
	phis, next []term
	needed     []bool // by phi: the test depends on it
	trip       int

	guarded bool
	// If guarded, passing the first test has shown that no wrap lies between these offsets from the base.
	low, high int64
}

// countTrips returns a count whose test is nil if no block leaves the loop within limit iterations.
func countTrips(f *function, loop *ir.Loop, limit int) (count tripCount) {
	if len(loop.Latches) != 1 {
		return count
	}
	nest, dom := f.Loops(), f.Dominators()
	for b := loop.Latches[0]; nest.Contains(loop, b); b = dom.Parent(b) {
		if nest.Of(b) != loop || len(b.Succs) != 2 || nest.Contains(loop, b.Succs[0]) == nest.Contains(loop, b.Succs[1]) {
			continue
		}
		n := len(loop.Header.Phis())
		c := counter{nest: nest, loop: loop, test: b, phis: make([]term, n), next: make([]term, n), needed: make([]bool, n)}
		if c.run(limit) {
			count, limit = tripCount{b, c.trip, c.guarded}, c.trip
		}
	}
	return count
}

// run reports whether it came to the trip that leaves the loop.
func (c *counter) run(limit int) bool {
	header, condition := c.loop.Header, c.test.Terminator().Args[0]
	if !c.markNeeded(condition, maxDepth) {
		return false
	}
	for from := c.loop.Preheader(); c.trip <= limit; c.trip, from = c.trip+1, c.loop.Latches[0] {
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
		if !c.nest.Contains(c.loop, c.test.Succs[1-outcome.bits]) {
			return true
		}
	}
	return false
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
	case depth > 0 && (v.Op == ir.OpPtrAdd || v.Op == ir.OpAdd) && v.Args[1].IsConst():
		x, step := c.evaluate(v.Args[0], depth-1), v.Args[1].Int()*int64(max(v.Aux, 1))
		if x.base != nil && (magnitude(step) > maxSplitOffset || v.Type.Bits() < 32) {
			return term{}
		}
		x.bits = v.Type.Wrap(x.bits + uint64(step))
		x.mayWrap = x.base != nil && (x.mayWrap || v.Op == ir.OpAdd && v.Flags&ir.NoSignedWrap == 0)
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
		mayWrap := op >= ir.OpSLt && (args[0].mayWrap || args[1].mayWrap)
		if mayWrap && !c.staysInOrder(v, from.Signed(args[0].bits), from.Signed(args[1].bits)) {
			return term{}
		}
	}
	return term{bits: ir.Eval(op, v.Type, from, args[0].bits, args[1].bits, args[2].bits), known: true}
}

// staysInOrder reports whether the comparison of base + x with base + y comes out as that of x with y, though
// either sum may wrap. The first test is left to run time, and vouches for all the offsets between its own.
func (c *counter) staysInOrder(compare *ir.Value, x, y int64) bool {
	if compare != c.test.Terminator().Args[0] || !c.nest.Contains(c.loop, c.test.Succs[0]) {
		return false
	}
	if c.trip == 0 {
		c.guarded, c.low, c.high = true, x, y
		return x < y
	}
	if c.guarded && c.low <= min(x, y) && max(x, y) <= c.high {
		return true
	}
	// A step of one past the limit of <= wraps only if the test can never fail. Such a loop gives no result.
	passesLimit := x == y+1 && (y == c.high && c.isFixed(compare.Args[1]) || x == c.low && c.isFixed(compare.Args[0]))
	return c.guarded && compare.Op == ir.OpSLe && passesLimit && c.hasOneExit()
}

func (c *counter) isFixed(v *ir.Value) bool {
	for v.Op == ir.OpAdd && v.Args[1].IsConst() {
		v = v.Args[0]
	}
	return !c.nest.Contains(c.loop, v.Block)
}

func (c *counter) hasOneExit() bool {
	return !slices.ContainsFunc(c.loop.Blocks, func(b *ir.Block) bool { return b != c.test && c.loop.ExitFrom(b) != nil })
}
