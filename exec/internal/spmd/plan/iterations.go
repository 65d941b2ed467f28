package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// Kernels written for CPUs give each work-item a long stretch of memory. Lanes of work-items would all
// gather there, so the iterations of the loop become the lanes instead.

const (
	// IterationLanes is how many iterations run together.
	IterationLanes = 16
	// maxStretches bounds the pairs that are tested for overlap.
	maxStretches = 8
	// shortLoopLoss is how much dearer than lanes of work-items it may be to have none, if a loop proves short.
	shortLoopLoss = 1.5
)

// IterationLoop is `for (; counter < limit; counter++)` with no other branch. Its other phis are reductions.
type IterationLoop struct {
	Loop       *ir.Loop
	Counter    *ir.Value
	TestsLast  bool // so that it always runs once
	Reductions []*ir.Value
	Accesses   []*ir.Value

	// Iteration is one of them, as a function of the counter, a pointer to each reduction, and the Invariants.
	Iteration  *shape.Analysis
	Invariants []*ir.Value

	values []*ir.Value             // but phis and terminators
	copies map[*ir.Value]*ir.Value // in Iteration
}

// findIterationLoops reports whether there are hottest loops, and all of them could have their iterations as lanes.
func (p *Planner) findIterationLoops() bool {
	if p.IterationLoops != nil {
		return true
	}
	var found []*IterationLoop
	for _, loop := range hottestLoops(p.k.Analyses(p.k.Func).Loops()) {
		c := p.asIterationLoop(loop)
		if c == nil {
			return false
		}
		found = append(found, c)
	}
	p.IterationLoops = found
	return found != nil
}

// prefersIterations reports whether that suits all the hottest loops better than lanes of work-items.
func (p *Planner) prefersIterations(e estimate) bool {
	mayBeShort := p.k.GroupSize() == 1 || e.alone <= shortLoopLoss*e.inLanes
	isUnsuited := func(c *IterationLoop) bool {
		return !slices.ContainsFunc(c.Accesses, e.isIrregular) || !c.isLong() && !mayBeShort
	}
	return p.k.Rules.Has(rule.IterationLanes) && p.findIterationLoops() && !slices.ContainsFunc(p.IterationLoops, isUnsuited)
}

// Test returns the comparison of the counter with its limit.
func (c *IterationLoop) Test() *ir.Value { return c.Loop.Header.Terminator().Args[0] }

func (c *IterationLoop) isLong() bool {
	first, limit := c.Loop.Initial(c.Counter), c.Test().Args[1]
	return first.IsConst() && limit.IsConst() && limit.Int()-first.Int() >= 4*IterationLanes
}

func (p *Planner) asIterationLoop(loop *ir.Loop) *IterationLoop {
	header, body, phis := loop.Header, loop.Latch(), loop.Header.Phis()
	if len(loop.Blocks) != 2 || len(header.Succs) != 2 || header.Succs[0] != body {
		return nil
	}
	c := &IterationLoop{Loop: loop, TestsLast: len(body.Values) == 1}
	c.values = slices.Concat(header.Values[len(phis):len(header.Values)-1], body.Values[:len(body.Values)-1])
	test := c.Test()
	if test.Op != ir.OpSLt && test.Op != ir.OpULt || loop.Defines(test.Args[1]) {
		return nil
	}
	at := slices.IndexFunc(phis, func(phi *ir.Value) bool {
		next := loop.Next(phi)
		isTested := c.TestsLast && test.Args[0] == next || test.Args[0] == phi && len(header.Values) == len(phis)+2
		return isTested && next.Op == ir.OpAdd && next.Args[0] == phi && next.Args[1].IsInt(1)
	})
	if at < 0 {
		return nil
	}
	c.Counter = phis[at]
	c.Reductions = slices.DeleteFunc(slices.Clone(phis), func(phi *ir.Value) bool { return phi == c.Counter })
	if slices.ContainsFunc(c.Reductions, func(phi *ir.Value) bool { return !c.reduces(phi) }) || !c.outline(p.k.Program) {
		return nil
	}
	return c
}

func (c *IterationLoop) uses(v *ir.Value) (n int) {
	for _, user := range slices.Concat(c.Loop.Header.Values, c.Loop.Latch().Values) {
		for _, arg := range user.Args {
			if arg == v {
				n++
			}
		}
	}
	return n
}

// reduces reports whether a phi only collects integers, in a way that does not depend on their order.
func (c *IterationLoop) reduces(phi *ir.Value) bool {
	next := c.Loop.Next(phi)
	_, hasIdentity := ir.Identity(next.Op, phi.Type)
	return hasIdentity && phi.Type.IsInt() && slices.Contains(next.Args, phi) && c.uses(phi) == 1 && c.uses(next) == 1
}

// outline builds the Iteration, and reports whether it only computes and walks through memory element by element.
func (c *IterationLoop) outline(program *shape.Program) bool {
	f := ir.NewFunc("iteration", ir.Void, c.Counter.Type)
	b := ir.NewBuilder(f.NewBlock())
	c.copies = map[*ir.Value]*ir.Value{c.Counter: f.Params[0]}
	shapes := []shape.Shape{shape.Affine(c.Counter.Type, 1, ir.NoUnsignedWrap)}
	if c.Test().Op == ir.OpSLt {
		shapes[0].Exact = ir.NoSignedWrap
	}
	for _, phi := range c.Reductions {
		partial := f.AddParam(ir.Ptr(ir.SpacePrivate))
		c.copies[phi] = b.Load(phi.Type, partial)
		shapes = append(shapes, shape.Affine(partial.Type, int64(phi.Type.Size()), 0))
	}
	for _, v := range c.values {
		if (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.Flags&ir.Volatile == 0 && !v.DataType().IsPtr() {
			c.Accesses = append(c.Accesses, v)
		} else if !v.Op.Is(ir.Pure) {
			return false
		}
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			switch {
			case arg.Type.IsVector() || v.Type.IsVector():
				return false
			case c.copies[arg] != nil:
			case arg.IsConst():
				c.copies[arg] = f.Import(arg)
			default:
				c.copies[arg], c.Invariants, shapes = f.AddParam(arg.Type), append(c.Invariants, arg), append(shapes, shape.Uniform)
			}
			args[i] = c.copies[arg]
		}
		b.Pos = v.Pos
		c.copies[v] = b.EmitLike(v, v.Type, args...)
	}
	for i, phi := range c.Reductions {
		b.Store(f.Params[1+i], c.copies[c.Loop.Next(phi)])
	}
	b.Return()
	c.Iteration = program.Analyze(f, shape.Lanes{Width: IterationLanes, Params: shapes})
	isInput := func(v *ir.Value) bool { return c.AtStart(v) != nil }
	return len(c.Accesses) <= maxStretches && !slices.ContainsFunc(c.Accesses, func(v *ir.Value) bool {
		address := c.AddressShape(v)
		walks := !address.IsVarying() && address.Stride == int64(v.DataType().Size())
		return !walks && (v.Op == ir.OpStore || !address.IsUniform()) || !isFormula(v.Args[0], 2*maxFormulaDepth, isInput)
	})
}

// AddressShape returns how the address of an access moves from one iteration to the next.
func (c *IterationLoop) AddressShape(access *ir.Value) shape.Shape {
	return c.Iteration.Arg(c.copies[access], 0)
}

// AtStart returns what the counter or an invariant is in the first iteration, and nil for any other value.
func (c *IterationLoop) AtStart(v *ir.Value) *ir.Value {
	switch {
	case v == c.Counter:
		return c.Loop.Initial(v)
	case !c.Loop.Defines(v):
		return v
	}
	return nil
}
