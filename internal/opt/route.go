package opt

import "github.com/weftcl/weft/internal/ir"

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
