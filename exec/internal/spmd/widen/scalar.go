package widen

import "github.com/weftcl/weft/internal/ir"

// emitScalar emits an operation for one work-item.
func (p *Program) emitScalar(e *ir.Builder, v *ir.Value, args []*ir.Value) *ir.Value {
	switch v.Op {
	case ir.OpAlloca:
		return e.Alloca(v.Variable())
	case ir.OpImageFormat:
		return e.Load(v.Type, args[0])
	case ir.OpCall:
		if p.k.Program.IsSerialCall(v) {
			return p.SideBySide(e, v.Callee(), Body{}, args)
		}
		return e.Call(p.scalarCallee(v.Callee()), args...)
	}
	return e.EmitLike(v, v.Type, args...)
}

// copier emits a function for work-items that stay out of SIMD lanes. It takes any control flow for one
// work-item. Several are interleaved, operation by operation, so that their dependency chains overlap;
// that needs an analysis in which every branch is uniform, or guessed to be.
type copier struct {
	program *Program
	body    Body
	out     *ir.Builder
	values  [][]*ir.Value // by work-item, then by source value ID
	phis    map[*ir.Value][]*ir.Var
	blocks  []*ir.Block
}

// SideBySide emits f for each list of arguments, and returns the first result. For one list, the body has no Shapes.
func (p *Program) SideBySide(out *ir.Builder, f *ir.Func, body Body, args ...[]*ir.Value) *ir.Value {
	c := &copier{
		program: p, body: body, out: out,
		phis: map[*ir.Value][]*ir.Var{}, blocks: make([]*ir.Block, f.NumBlocks()),
	}
	for _, itemArgs := range args {
		values := make([]*ir.Value, f.NumValues())
		for i, param := range f.Params {
			values[param.ID] = itemArgs[i]
		}
		c.values = append(c.values, values)
	}
	order := f.ReversePostorder()
	for _, b := range order {
		c.blocks[b.ID] = c.out.AddBlock()
		c.blocks[b.ID].Cold = c.blocks[b.ID].Cold || b.Cold
		for _, phi := range b.Phis() {
			for range c.copies(phi) {
				c.phis[phi] = append(c.phis[phi], ir.NewVar(phi.Type))
			}
		}
	}
	done, result := c.out.AddBlock(), ir.NewVar(f.Result)
	c.out.Jump(c.blocks[f.Entry().ID])
	for _, b := range order {
		c.copyBlock(b)
		if end := b.Terminator(); end.Op == ir.OpReturn {
			if len(end.Args) > 0 {
				c.out.Assign(result, c.form(0, end.Args[0]))
			}
			c.out.Jump(done)
		}
	}
	c.out.Block, c.out.Pos = done, nil
	if f.Result == ir.Void {
		return nil
	}
	return c.out.Read(result)
}

// copies returns how many work-items compute v for themselves.
func (c *copier) copies(v *ir.Value) int {
	if c.body.Shapes == nil || c.body.Shapes.Of(v).IsUniform() && !c.body.Shapes.IsGuess(v) {
		return 1
	}
	return len(c.values)
}

func (c *copier) form(item int, x *ir.Value) *ir.Value {
	if x.Block == nil && x.Op != ir.OpParam {
		return c.out.Import(x)
	}
	return c.values[item][x.ID]
}

func (c *copier) copyBlock(b *ir.Block) {
	c.out.Block = c.blocks[b.ID]
	for _, pred := range b.Preds {
		if c.blocks[pred.ID].Terminator() == nil { // not copied yet, so the edge closes a cycle
			c.out.Emit(ir.OpPoll, ir.Void)
			break
		}
	}
	for _, v := range b.Values[:len(b.Values)-1] {
		c.out.Pos = v.Pos
		copies := c.copies(v)
		for item, values := range c.values {
			if item < copies {
				values[v.ID] = c.copyValue(item, v)
			} else {
				values[v.ID] = c.values[0][v.ID]
			}
		}
		if c.body.Shapes != nil && c.body.Shapes.IsGuess(v) {
			c.requireAgreement(v)
		}
	}
	end := b.Terminator()
	c.out.Pos = end.Pos
	switch end.Op {
	case ir.OpJump:
		c.follow(b, b.Succs[0])
	case ir.OpBranch:
		edges := [2]*ir.Block{c.out.AddBlock(), c.out.AddBlock()}
		c.out.Branch(c.form(0, end.Args[0]), edges[0], edges[1])
		for i, succ := range b.Succs {
			c.out.Block = edges[i]
			c.follow(b, succ)
		}
	}
}

func (c *copier) copyValue(item int, v *ir.Value) *ir.Value {
	if v.Op == ir.OpPhi {
		return c.out.Read(c.phis[v][item])
	}
	var buffer [3]*ir.Value
	args := buffer[:0]
	for _, arg := range v.Args {
		args = append(args, c.form(item, arg))
	}
	if c.body.Prefetches.Streams[v] {
		c.program.request(c.out, c.out.Offset(args[0], c.program.k.Target.Caches.StreamDistance), 1)
	}
	return c.program.emitScalar(c.out, v, args)
}

// requireAgreement restarts the work-items one by one unless they got the same answer to a comparison.
func (c *copier) requireAgreement(v *ir.Value) {
	differ := c.out.Const(ir.Bool, 0)
	for _, values := range c.values[1:] {
		differ = c.out.Binary(ir.OpOr, differ, c.out.Binary(ir.OpXor, c.values[0][v.ID], values[v.ID]))
	}
	c.out.LeaveUnless(c.out.Not(differ), c.body.Restart)
}

func (c *copier) follow(from, to *ir.Block) {
	edge := to.PredIndex(from)
	for _, phi := range to.Phis() {
		for item, v := range c.phis[phi] {
			c.out.Assign(v, c.form(item, phi.Args[edge]))
		}
	}
	c.out.Jump(c.blocks[to.ID])
}
