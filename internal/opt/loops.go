package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// entering returns the one block outside a loop that leads into it, or nil if there are several.
func entering(loop *ir.Loop) *ir.Block {
	if len(loop.Header.Preds) != len(loop.Latches)+1 {
		return nil
	}
	return loop.Header.Preds[slices.IndexFunc(loop.Header.Preds, func(b *ir.Block) bool { return !slices.Contains(loop.Latches, b) })]
}

// hasPreheader reports whether one block enters the loop, and leads nowhere else.
func hasPreheader(loop *ir.Loop) bool { return entering(loop) != nil && len(entering(loop).Succs) == 1 }

// loopsWithPreheaders returns the loops, having given each a preheader. That gives other passes nothing
// to work on, so it does not count as a change.
func (f *function) loopsWithPreheaders() *ir.LoopNest {
	added := false
	for _, loop := range f.Loops().Loops {
		if !hasPreheader(loop) {
			isLatch := func(b *ir.Block) bool { return slices.Contains(loop.Latches, b) }
			gatherEdges(slices.DeleteFunc(slices.Clone(loop.Header.Preds), isLatch), loop.Header)
			added = true
		}
	}
	if added {
		f.edgesChanged()
	}
	return f.Loops()
}

// gatherEdges leads the edges from preds to b through a new block, which gets them in the order given.
func gatherEdges(preds []*ir.Block, b *ir.Block) *ir.Block {
	gathered, phis := b.Func.NewBlock(), b.Phis()
	gathered.Cold, gathered.Preds = b.Cold, slices.Clone(preds)
	args := make([]*ir.Value, len(phis))
	for i, phi := range phis {
		if args[i] = phi.Args[b.PredIndex(preds[0])]; len(preds) > 1 {
			args[i] = b.Func.NewValue(ir.OpPhi, phi.Type)
			gathered.Append(args[i])
		}
	}
	for _, pred := range preds {
		index := b.PredIndex(pred)
		for i, phi := range gathered.Values {
			phi.Args = append(phi.Args, phis[i].Args[index])
		}
		replace(pred.Succs, b, gathered)
		b.RemovePred(pred)
	}
	for i, phi := range phis {
		phi.Args = append(phi.Args, args[i])
	}
	ir.NewBuilder(gathered).Jump(b)
	return gathered
}

// edgeInto opens the preheader of a loop, and detaches its edge so that a copy can take the loop's place.
func edgeInto(loop *ir.Loop) edge {
	preheader, header := entering(loop), loop.Header
	e := edge{from: preheader, slot: jumpSlot}
	for _, phi := range header.Phis() {
		e.args = append(e.args, phi.Args[header.PredIndex(preheader)])
	}
	header.RemovePred(preheader)
	preheader.Values, preheader.Succs = preheader.Values[:len(preheader.Values)-1], nil
	return e
}

// newVariable returns an alloca for a value of type t, which the next promotion removes.
func (f *function) newVariable(t ir.Type) *ir.Value {
	size := int64(storedType(t).Size())
	return ir.NewBuilder(f.Entry()).Alloca(&ir.Variable{Size: size, Align: 1})
}

func storedType(t ir.Type) ir.Type { return pick(t.IsBool(), ir.I8.Like(t), t) }

// routeThroughMemory prepares regions to be copied: a value that is defined in one and used outside it gets
// stored to a variable, and loaded where it is used. The region of a block is given by its ID, and is 0 for none.
func (f *function) routeThroughMemory(regions []int32) {
	variables := make([]*ir.Value, f.NumValues())
	var routed []*ir.Value
	load := func(build *ir.Builder, v *ir.Value) *ir.Value {
		if variables[v.ID] == nil {
			variables[v.ID], routed = f.newVariable(v.Type), append(routed, v)
		}
		x := build.Load(storedType(v.Type), variables[v.ID])
		if v.Type.IsBool() {
			return build.BinaryInt(ir.OpNe, x, 0)
		}
		return x
	}
	leaves := func(v *ir.Value, to *ir.Block) bool {
		return int(v.ID) < len(variables) && v.Block != nil && regions[v.Block.ID] != 0 && regions[v.Block.ID] != regions[to.ID]
	}
	for _, b := range f.Blocks[1:] {
		rebuild(b, func(build *ir.Builder, v *ir.Value) {
			for i, arg := range v.Args {
				if v.Op != ir.OpPhi && leaves(arg, b) {
					v.Args[i] = load(build, arg)
				}
			}
			b.Values = append(b.Values, v)
		})
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			for i, arg := range phi.Args {
				if leaves(arg, b.Preds[i]) {
					phi.Args[i] = load(ir.NewBuilder(b.Preds[i]), arg)
				}
			}
		}
	}
	// No use is in the block of its definition, so the store may wait until the end of that.
	for _, v := range routed {
		build := ir.NewBuilder(v.Block)
		build.Store(variables[v.ID], build.Convert(ir.OpZExt, storedType(v.Type), v))
	}
}

// rebuild empties b and hands each of its values to add, which puts it back with whatever goes before it.
func rebuild(b *ir.Block, add func(*ir.Builder, *ir.Value)) {
	values, build := b.Values, ir.NewBuilder(b)
	b.Values = make([]*ir.Value, 0, len(values))
	for _, v := range values {
		add(build, v)
	}
}
