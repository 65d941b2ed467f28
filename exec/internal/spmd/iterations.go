package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// Kernels written for CPUs give each work-item a long stretch of memory. Lanes of work-items would all
// gather there, so the iterations of the loop become the lanes instead. A vector loop goes before the
// original, which takes what is left, and everything if the stretches turn out to overlap.

const (
	iterationLanes = 16
	// maxStretches bounds the pairs that are tested for overlap.
	maxStretches = 8
)

// countedLoop is `for (; counter < limit; counter++)` with no other branch. Its other phis are reductions.
type countedLoop struct {
	header, body *ir.Block
	entry        int // the place of the preheader among the header's predecessors
	counter      *ir.Value
	testsLast    bool        // so that it always runs once
	values       []*ir.Value // but phis and terminators
	reductions   []*ir.Value

	// turn is one iteration as a function of the counter, a pointer to each reduction, and the invariants.
	turn       *analysis
	invariants []*ir.Value
	copies     map[*ir.Value]*ir.Value // in turn
	accesses   []*ir.Value
}

// tryIterationsAsLanes rewrites the hottest loops, if all of them suit it better than lanes of work-items.
func (p *program) tryIterationsAsLanes(k *kernel, e estimate) bool {
	var loops []*countedLoop
	for _, loop := range e.hottestLoops() {
		c := p.findCountedLoop(loop)
		if c == nil || !slices.ContainsFunc(c.accesses, e.isIrregular) {
			return false
		}
		// A loop that proves short runs without any lanes, which must then be cheap.
		if !c.isLong() && product(k.LocalSize[:]) != 1 && e.alone > 1.5*e.inLanes {
			return false
		}
		loops = append(loops, c)
	}
	for _, c := range loops {
		c.emitVectorLoop()
		p.remark(c.test(), "iterations of this loop run as SIMD lanes")
	}
	if len(loops) > 0 {
		opt.Promote(k.Func, nil)
	}
	return len(loops) > 0
}

func (c *countedLoop) test() *ir.Value { return c.header.Terminator().Args[0] }

func (c *countedLoop) first(phi *ir.Value) *ir.Value { return phi.Args[c.entry] }

func (c *countedLoop) next(phi *ir.Value) *ir.Value { return phi.Args[1-c.entry] }

func (c *countedLoop) contains(v *ir.Value) bool { return v.Block == c.header || v.Block == c.body }

func (c *countedLoop) isLong() bool {
	first, limit := c.first(c.counter), c.test().Args[1]
	return first.IsConst() && limit.IsConst() && limit.Int()-first.Int() >= 4*iterationLanes
}

func (p *program) findCountedLoop(loop *ir.Loop) *countedLoop {
	header, phis := loop.Header, loop.Header.Phis()
	if len(loop.Blocks) != 2 || len(header.Succs) != 2 || header.Succs[0] != loop.Latches[0] {
		return nil
	}
	c := &countedLoop{header: header, body: loop.Latches[0], entry: 1 - header.PredIndex(loop.Latches[0])}
	c.values = slices.Concat(header.Values[len(phis):len(header.Values)-1], c.body.Values[:len(c.body.Values)-1])
	test := c.test()
	if test.Op != ir.OpSLt && test.Op != ir.OpULt || c.contains(test.Args[1]) {
		return nil
	}
	c.testsLast = len(c.body.Values) == 1
	at := slices.IndexFunc(phis, func(phi *ir.Value) bool {
		next := c.next(phi)
		isTested := c.testsLast && test.Args[0] == next || test.Args[0] == phi && len(header.Values) == len(phis)+2
		return isTested && next.Op == ir.OpAdd && next.Args[0] == phi && next.Args[1].IsInt(1)
	})
	if at < 0 {
		return nil
	}
	c.counter = phis[at]
	c.reductions = slices.DeleteFunc(slices.Clone(phis), func(phi *ir.Value) bool { return phi == c.counter })
	if slices.ContainsFunc(c.reductions, func(phi *ir.Value) bool { return !c.reduces(phi) }) || !c.outline(p) {
		return nil
	}
	return c
}

func (c *countedLoop) uses(v *ir.Value) (n int) {
	for _, user := range slices.Concat(c.header.Values, c.body.Values) {
		for _, arg := range user.Args {
			if arg == v {
				n++
			}
		}
	}
	return n
}

// reduces reports whether a phi only collects integers, in a way that does not depend on their order.
func (c *countedLoop) reduces(phi *ir.Value) bool {
	next := c.next(phi)
	_, hasIdentity := ir.Identity(next.Op, phi.Type)
	return hasIdentity && phi.Type.IsInt() && slices.Contains(next.Args, phi) && c.uses(phi) == 1 && c.uses(next) == 1
}

// outline builds the turn, and reports whether it only computes and walks through memory element by element.
func (c *countedLoop) outline(p *program) bool {
	f := ir.NewFunc("turn", ir.Void, c.counter.Type)
	b := ir.NewBuilder(f.NewBlock())
	c.copies = map[*ir.Value]*ir.Value{c.counter: f.Params[0]}
	shapes := []shape{{kind: kindAffine, stride: 1, exact: ir.NoUnsignedWrap}}
	if c.test().Op == ir.OpSLt {
		shapes[0].exact = ir.NoSignedWrap
	}
	for _, phi := range c.reductions {
		c.copies[phi] = b.Load(phi.Type, f.AddParam(ir.Ptr(ir.SpacePrivate)))
		shapes = append(shapes, shape{kind: kindAffine, stride: int64(phi.Type.Size())})
	}
	for _, v := range c.values {
		if (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.Flags&ir.Volatile == 0 && !accessType(v).IsPtr() {
			c.accesses = append(c.accesses, v)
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
				c.copies[arg], c.invariants, shapes = f.AddParam(arg.Type), append(c.invariants, arg), append(shapes, uniform)
			}
			args[i] = c.copies[arg]
		}
		b.Pos = v.Pos
		c.copies[v] = b.EmitLike(v, v.Type, args...)
	}
	for i, phi := range c.reductions {
		b.Store(f.Params[1+i], c.copies[c.next(phi)])
	}
	b.Return()
	c.turn = p.analyze(newFlow(f), iterationLanes, shapes, nil)
	isInput := func(v *ir.Value) bool { return c.atStart(v) != nil }
	return len(c.accesses) <= maxStretches && !slices.ContainsFunc(c.accesses, func(v *ir.Value) bool {
		address := c.addressShape(v)
		walks := !address.isVarying() && address.stride == int64(accessType(v).Size())
		return !walks && (v.Op == ir.OpStore || !address.isUniform()) || !isFormula(v.Args[0], 2*maxFormulaDepth, isInput)
	})
}

func (c *countedLoop) addressShape(access *ir.Value) shape {
	return c.turn.argShape(c.copies[access], 0)
}

// atStart returns what the counter or an invariant is in the first iteration, and nil for any other value.
func (c *countedLoop) atStart(v *ir.Value) *ir.Value {
	switch {
	case v == c.counter:
		return c.first(v)
	case !c.contains(v):
		return v
	}
	return nil
}

// areApart returns the condition that, over count iterations, no store meets another access of another iteration.
func (c *countedLoop) areApart(b *ir.Builder, count *ir.Value) *ir.Value {
	stretch := func(v *ir.Value) (start, end *ir.Value) {
		start = b.Emit(ir.OpPtrToInt, ir.I64, evaluate(b, v.Args[0], c.atStart))
		bytes := b.BinaryInt(ir.OpMul, b.Convert(ir.OpZExt, ir.I64, b.BinaryInt(ir.OpAdd, count, -1)), c.addressShape(v).stride)
		return start, b.Binary(ir.OpAdd, start, b.BinaryInt(ir.OpAdd, bytes, int64(accessType(v).Size())))
	}
	apart := b.Const(ir.Bool, 1)
	for i, v := range c.accesses {
		for _, other := range c.accesses[:i] {
			if (v.Op == ir.OpStore || other.Op == ir.OpStore) && v.Args[0] != other.Args[0] {
				start, end := stretch(v)
				otherStart, otherEnd := stretch(other)
				apart = b.Binary(ir.OpAnd, apart, b.Binary(ir.OpOr, b.Binary(ir.OpULe, end, otherStart), b.Binary(ir.OpULe, otherEnd, start)))
			}
		}
	}
	return apart
}

func (c *countedLoop) emitVectorLoop() {
	f := c.header.Func
	before := c.header.Preds[c.entry].SplitEdge(c.header)
	after := before.SplitAt(0)
	e := ir.NewBuilder(before)
	first, limit := c.first(c.counter), c.test().Args[1]
	count := e.Binary(ir.OpSub, limit, first)
	if c.testsLast {
		count = e.BinaryInt(ir.OpAdd, count, -1)
	}
	count = e.BinaryInt(ir.OpAnd, count, -iterationLanes)
	e.LeaveUnless(e.Binary(ir.OpAnd, e.Binary(c.test().Op, first, limit), e.BinaryInt(ir.OpNe, count, 0)), after)
	e.LeaveUnless(c.areApart(e, count), after)

	args := []*ir.Value{nil}
	for _, phi := range c.reductions {
		t := wideType(phi.Type, iterationLanes)
		identity, _ := ir.Identity(c.next(phi).Op, phi.Type)
		args = append(args, e.Alloca(&ir.Variable{Name: "reduction", Size: int64(t.Size()), Align: int64(t.ElemSize())}))
		e.Store(args[len(args)-1], f.Const(t, identity))
	}
	position, end := e.Declare(first), e.Binary(ir.OpAdd, first, count)
	head := e.Enter(e.AddBlock())
	args[0] = e.Read(position)
	widen(e, c.turn, append(args, c.invariants...), nil, nil)
	e.Assign(position, e.BinaryInt(ir.OpAdd, args[0], iterationLanes))
	e.LeaveIf(e.Binary(ir.OpNe, e.Read(position), end), head)

	results := map[*ir.Value]*ir.Value{c.counter: end}
	for i, phi := range c.reductions {
		op, partial := c.next(phi).Op, e.Load(wideType(phi.Type, iterationLanes), args[1+i])
		for n := iterationLanes / 2; n > 0; n /= 2 {
			partial = e.Binary(op, e.Extract(partial, 0, n), e.Extract(partial, n, n))
		}
		results[phi] = e.Binary(op, c.first(phi), partial)
	}
	e.Jump(after)
	for _, phi := range c.header.Phis() {
		phi.Args[c.entry] = after.NewPhi(phi.Type, c.first(phi), c.first(phi), results[phi])
	}
	e.Finish()
}
