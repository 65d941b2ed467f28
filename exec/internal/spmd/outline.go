package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// outliner moves an innermost loop of scalars into a function. That returns an I64 vector: the number of the
// exit that was taken, then the values that are used after the loop.
type outliner struct {
	*flow
	loop          *ir.Loop
	exits         []edge
	args, results []*ir.Value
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
			switch {
			case o.inside(arg.Block) == o.inside(v.Block), arg.Block == nil && arg.Op != ir.OpParam:
			case o.inside(v.Block) && !slices.Contains(o.args, arg):
				o.args = append(o.args, arg)
			case o.inside(arg.Block) && !slices.Contains(o.results, arg):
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
	// A new block on each exit keeps its place among the predecessors, so that the phis stay right.
	bridges := make([]*ir.Block, len(o.exits))
	for i, exit := range o.exits {
		bridges[i] = exit.from.SplitEdge(exit.to)
	}
	callee := o.copyLoop(bridges)
	o.replaceLoop(callee, bridges)
	return callee
}

func (o *outliner) copyLoop(bridges []*ir.Block) *ir.Func {
	callee, twins := ir.NewFunc("loop", ir.I64.Vector(1+len(o.results))), o.f.NewTwins()
	for _, x := range o.args {
		twins.Values[x.ID] = callee.AddParam(x.Type)
	}
	for _, b := range append([]*ir.Block{o.preheader()}, bridges...) {
		twins.Blocks[b.ID] = callee.NewBlock()
	}
	twins.Copy(callee, o.loop.Blocks)
	callee.Entry().Append(callee.NewValue(ir.OpJump, ir.Void))
	callee.Entry().Succs = twins.Of(o.preheader().Succs)

	dom := ir.Dominators(o.f)
	for i, bridge := range bridges {
		b := ir.NewBuilder(twins.Blocks[bridge.ID])
		b.Block.Preds = twins.Of(bridge.Preds)
		packed := []*ir.Value{b.ConstInt(ir.I64, int64(i))}
		for _, v := range o.results {
			bits := b.Undef(ir.I64)
			if dom.Dominates(v.Block, bridge) {
				bits = b.Convert(ir.OpZExt, ir.I64, b.Convert(ir.OpBitcast, asInt(v.Type), twins.Values[v.ID]))
			}
			packed = append(packed, bits)
		}
		b.Return(b.Concat(packed...))
	}
	return callee
}

// asInt returns the integer type with the bits of a float, and any other type as it is.
func asInt(t ir.Type) ir.Type {
	if t.IsFloat() {
		return ir.Int(t.Bits())
	}
	return t
}

func (o *outliner) replaceLoop(callee *ir.Func, bridges []*ir.Block) {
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
	for i, bridge := range bridges {
		if bridge.Preds = nil; i == len(bridges)-1 {
			e.Jump(bridge)
		} else {
			e.leaveUnless(e.BinaryInt(ir.OpNe, e.Extract(packed, 0, 1), int64(i)), bridge)
		}
	}
	o.f.Blocks = slices.DeleteFunc(o.f.Blocks, o.inside)
	o.f.Sweep()
}
