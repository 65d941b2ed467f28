package rewrite

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// outliner moves an innermost loop of scalars into a function. That returns an I64 vector: the number of the
// exit that was taken, then the values that are used after the loop.
type outliner struct {
	loop          *ir.Loop
	exits         []edge
	bridges       []*ir.Block // one on each exit
	args, results []*ir.Value
}

type edge struct{ from, to *ir.Block }

// newOutliners prepares the chosen loops, with one scan of the function for all.
func newOutliners(f *analysis.Func, chosen func(*ir.Loop) bool) (all []*outliner) {
	byLoop := map[*ir.Loop]*outliner{}
	for _, loop := range f.Loops().Loops {
		if chosen(loop) {
			byLoop[loop] = newOutliner(loop)
			all = append(all, byLoop[loop])
		}
	}
	type crossing struct {
		*outliner
		value *ir.Value
	}
	listed := map[crossing]bool{}
	for v := range f.Values {
		user := byLoop[f.Loops().Of(v.Block)]
		for _, arg := range v.Args {
			owner := byLoop[f.Loops().Of(arg.Block)]
			if owner == user || arg.Block == nil && arg.Op != ir.OpParam {
				continue
			}
			if in := (crossing{user, arg}); user != nil && !listed[in] {
				user.args, listed[in] = append(user.args, arg), true
			}
			if out := (crossing{owner, arg}); owner != nil && !listed[out] {
				owner.results, listed[out] = append(owner.results, arg), true
			}
		}
	}
	return all
}

func newOutliner(loop *ir.Loop) *outliner {
	o := &outliner{loop: loop}
	for from, to := range loop.Exits {
		o.exits = append(o.exits, edge{from, to})
	}
	return o
}

// outline returns the functions that it makes. It copies all the loops before it replaces any, so that one
// dominator tree and one sweep serve them all.
func outline(f *ir.Func, outliners []*outliner) (callees []*ir.Func) {
	for _, o := range outliners {
		// A new block on each exit keeps its place among the predecessors, so that the phis stay right.
		for _, exit := range o.exits {
			o.bridges = append(o.bridges, exit.from.SplitEdge(exit.to))
		}
	}
	dom, copier := ir.Dominators(f), ir.NewCopier(nil, f, 1)
	for _, o := range outliners {
		callees = append(callees, o.copyLoop(dom, copier))
	}
	moved := map[*ir.Block]bool{}
	for i, o := range outliners {
		o.replaceLoop(callees[i])
		for _, b := range o.loop.Blocks {
			moved[b] = true
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool { return moved[b] })
	f.Sweep()
	return callees
}

func (o *outliner) copyLoop(dom *ir.DomTree, copier *ir.Copier) *ir.Func {
	callee := ir.NewFunc("loop", ir.I64.Vector(1+len(o.results)))
	b := ir.NewBuilder(callee.NewBlock())
	form := func(v *ir.Value) *ir.Value {
		if v.Block == nil && v.Op != ir.OpParam {
			return callee.Import(v) // its copy may be that in another loop's function
		}
		return copier.CopyOf(v, 0)
	}
	copier.Builder, copier.Operand = b, form
	for _, x := range o.args {
		copier.Define(x, 0, callee.AddParam(x.Type))
	}
	entry := ir.Edge{From: b.Block, To: o.loop.Header}
	for _, phi := range o.loop.Header.Phis() {
		entry.Args = append(entry.Args, form(o.loop.Initial(phi)))
	}
	for _, exit := range copier.Copy(o.loop.Blocks, entry) {
		b.Join([]ir.Edge{exit}, false)
		packed := []*ir.Value{b.ConstInt(ir.I64, int64(slices.Index(o.bridges, exit.To)))}
		for _, v := range o.results {
			bits := b.Undef(ir.I64)
			if dom.Dominates(v.Block, exit.To) {
				bits = b.Convert(ir.OpZExt, ir.I64, b.Convert(ir.OpBitcast, asInt(v.Type), form(v)))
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

func (o *outliner) replaceLoop(callee *ir.Func) {
	e := ir.NewBuilder(o.loop.Preheader())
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
	for i, bridge := range o.bridges {
		bridge.Preds = nil
		if i == len(o.bridges)-1 {
			e.Jump(bridge)
		} else {
			e.LeaveUnless(e.BinaryInt(ir.OpNe, e.Extract(packed, 0, 1), int64(i)), bridge)
		}
	}
}
