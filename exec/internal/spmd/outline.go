package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// outliner moves an innermost loop of scalars into a function. That returns an I64 vector: the number of the
// exit that was taken, then the values that are used after the loop.
type outliner struct {
	*flow
	loop    *ir.Loop
	exits   []edge
	results []*ir.Value
	args    []*ir.Value // of the call
}

type edge struct{ from, to *ir.Block }

func newOutliner(fl *flow, loop *ir.Loop) *outliner {
	o := &outliner{flow: fl, loop: loop}
	for _, b := range loop.Blocks {
		for _, succ := range b.Succs {
			if !o.inside(succ) {
				o.exits = append(o.exits, edge{b, succ})
			}
		}
	}
	for v := range fl.f.Values {
		for _, arg := range v.Args {
			if o.inside(arg.Block) && !o.inside(v.Block) && !slices.Contains(o.results, arg) {
				o.results = append(o.results, arg)
			}
		}
	}
	return o
}

func (o *outliner) inside(b *ir.Block) bool { return o.loops.Contains(o.loop, b) }

func (o *outliner) preheader() *ir.Block {
	return o.loop.Header.Preds[1-o.loop.Header.PredIndex(o.loop.Latches[0])]
}

func (o *outliner) outline() *ir.Func {
	callee := o.copyLoop()
	o.replaceLoop(callee)
	return callee
}

func (o *outliner) copyLoop() *ir.Func {
	e := newEmitter(ir.NewFunc("loop", ir.I64.Vector(1+len(o.results))))
	blocks, done := map[*ir.Block]*ir.Block{}, e.newBlock()
	current, exit := map[*ir.Value]*variable{}, newVariable(ir.I64)
	for _, b := range o.loop.Blocks {
		blocks[b] = e.newBlock()
		for _, v := range b.Values {
			current[v] = newVariable(v.Type)
		}
	}
	form := func(x *ir.Value) *ir.Value {
		switch {
		case o.inside(x.Block):
			return e.read(current[x])
		case x.Block == nil && x.Op != ir.OpParam:
			return e.Import(x)
		case !slices.Contains(o.args, x):
			o.args = append(o.args, x)
			return e.AddParam(x.Type)
		}
		return e.Params[slices.Index(o.args, x)]
	}
	forms := func(values []*ir.Value) (copies []*ir.Value) {
		for _, x := range values {
			copies = append(copies, form(x))
		}
		return copies
	}
	follow := func(from, to *ir.Block) {
		if !o.inside(to) {
			e.write(exit, e.ConstInt(ir.I64, int64(slices.Index(o.exits, edge{from, to}))))
			e.Jump(done)
			return
		}
		var incoming []*ir.Value
		for _, phi := range to.Phis() {
			incoming = append(incoming, phi.Args[to.PredIndex(from)])
		}
		for i, x := range forms(incoming) {
			e.write(current[to.Values[i]], x)
		}
		e.Jump(blocks[to])
	}
	follow(o.preheader(), o.loop.Header)
	for _, b := range o.loop.Blocks {
		e.Block = blocks[b]
		for _, v := range b.Values[len(b.Phis()) : len(b.Values)-1] {
			e.Pos = v.Pos
			e.write(current[v], e.EmitLike(v, v.Type, forms(v.Args)...))
		}
		if len(b.Succs) == 2 {
			taken, other := e.newBlock(), e.newBlock()
			e.Branch(form(b.Terminator().Args[0]), taken, other)
			e.Block = other
			follow(b, b.Succs[1])
			e.Block = taken
		}
		follow(b, b.Succs[0])
	}
	e.Block = done
	packed := []*ir.Value{e.read(exit)}
	for _, x := range forms(o.results) {
		packed = append(packed, e.Convert(ir.OpZExt, ir.I64, e.Convert(ir.OpBitcast, asInt(x.Type), x)))
	}
	e.returnAndFinish(e.Concat(packed...))
	return e.Func
}

// asInt returns the integer type with the bits of a float, and any other type as it is.
func asInt(t ir.Type) ir.Type {
	if t.IsFloat() {
		return ir.Int(t.Bits())
	}
	return t
}

func (o *outliner) replaceLoop(callee *ir.Func) {
	e := &emitter{Builder: ir.NewBuilder(o.preheader())}
	e.Block.Values, e.Block.Succs = e.Block.Values[:len(e.Block.Values)-1], nil
	e.Pos = o.exits[0].from.Terminator().Pos
	packed := e.Call(callee, o.args...)
	for i, v := range o.results {
		if bits := e.Extract(packed, 1+i, 1); v.Type.IsBool() {
			v.ReplaceWith(e.BinaryInt(ir.OpNe, bits, 0))
		} else {
			v.ReplaceWith(e.Convert(ir.OpBitcast, v.Type, e.Convert(ir.OpTrunc, asInt(v.Type), bits)))
		}
	}
	for i, exit := range o.exits {
		// The new block takes the place of the old among the predecessors, so that the phis stay right.
		bridge := exit.from.SplitEdge(exit.to)
		if bridge.Preds = nil; i == len(o.exits)-1 {
			e.Jump(bridge)
		} else {
			e.leaveUnless(e.BinaryInt(ir.OpNe, e.Extract(packed, 0, 1), int64(i)), bridge)
		}
	}
	o.f.Blocks = slices.DeleteFunc(o.f.Blocks, o.inside)
	o.f.Sweep()
}
