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

// SideBySide emits f for work-items that stay out of SIMD lanes, one for each list of arguments, and returns the
// first one's result. For one work-item it takes any control flow, and the body needs no Shapes. Several are
// interleaved, in short turns, so that their dependency chains overlap; every branch must then be uniform,
// or guessed to be.
func (p *Program) SideBySide(out *ir.Builder, f *ir.Func, body Body, args ...[]*ir.Value) *ir.Value {
	c := &interleaver{program: p, body: body, out: out, copier: ir.NewCopier(out, f, len(args)), items: len(args)}
	c.copier.CopyHooks = ir.CopyHooks{Value: c.copyValue, Shared: c.isShared, Begin: c.pollInCycles}
	if c.items > 1 {
		c.turns, c.copied, c.copier.Value = map[*ir.Value][]*ir.Value{}, map[*ir.Value]bool{}, c.takeTurn
		for _, b := range f.Blocks {
			c.findTurns(b)
		}
	}
	for item, list := range args {
		for i, param := range f.Params {
			c.copier.Define(param, item, list[i])
		}
	}
	returns := c.copier.Copy(f.ReversePostorder(), ir.Edge{From: out.Block, To: f.Entry()})
	out.Pos = nil
	var results []*ir.Value
	if len(returns) > 0 {
		results = out.Join(returns, false)
	} else {
		out.Block = out.AddBlock() // it never ends, so nothing reaches what follows
	}
	switch {
	case f.Result == ir.Void:
		return nil
	case results == nil:
		return out.Undef(f.Result)
	}
	return results[0]
}

type interleaver struct {
	program *Program
	body    Body
	out     *ir.Builder
	copier  *ir.Copier
	items   int
	turns   map[*ir.Value][]*ir.Value // by their first value
	copied  map[*ir.Value]bool        // the values whose turn has been
}

func (c *interleaver) isShared(v *ir.Value) bool {
	return c.body.Shapes.Of(v).IsUniform() && !c.body.Shapes.IsGuess(v)
}

func (c *interleaver) pollInCycles(_ *ir.Block, headsCycle bool) {
	if headsCycle {
		c.out.Emit(ir.OpPoll, ir.Void)
	}
}

func (c *interleaver) copyValue(v *ir.Value, item int) *ir.Value {
	if item > 0 && v.Type.IsPtr() && !c.body.Shapes.Of(v).IsVarying() {
		// One register then serves as the base of all work-items.
		return c.out.Offset(c.copier.CopyOf(v, 0), int64(item)*c.body.Shapes.Of(v).Stride)
	}
	var buffer [3]*ir.Value
	args := buffer[:0]
	for _, arg := range v.Args {
		args = append(args, c.copier.CopyOf(arg, item))
	}
	if c.body.Prefetches.Streams[v] && !c.body.Prefetches.Leaps[v] {
		c.program.request(c.out, c.out.Offset(args[0], c.program.k.Target.Caches.StreamDistance), 1)
	}
	copied := c.program.emitScalar(c.out, v, args)
	if item > 0 && item == c.items-1 && c.body.Shapes.IsGuess(v) {
		c.copier.Define(v, item, copied)
		c.requireAgreement(v)
	}
	return copied
}

// requireAgreement restarts the work-items one by one unless they got the same answer to a comparison.
func (c *interleaver) requireAgreement(v *ir.Value) {
	differ := c.out.Const(ir.Bool, 0)
	for item := 1; item < c.items; item++ {
		differ = c.out.Binary(ir.OpOr, differ, c.out.Binary(ir.OpXor, c.copier.CopyOf(v, 0), c.copier.CopyOf(v, item)))
	}
	c.out.LeaveUnless(c.out.Not(differ), c.body.Restart)
}
