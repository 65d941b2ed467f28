package regions

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// extractor copies a region out of the kernel. A value that crosses a barrier becomes a variable, as it
// may both come in from the last region and be computed anew in this one.
type extractor struct {
	cut       *cut
	out       *ir.Builder
	region    *Region
	values    []*ir.Value // by the kernel's IDs; stale until this region defines them
	imported  map[*ir.Value]*ir.Value
	variables map[*ir.Value]*ir.Var
	phis      map[*ir.Value]*ir.Var
	blocks    map[instance]*ir.Block
	cells     map[*ir.Value]*ir.Value
	copies    map[*ir.Block]int  // of each block of the kernel
	needed    map[*ir.Value]bool // what the region uses or may hand on
	// made holds the numbered values that the region defines, and wanted those that it needs.
	made, wanted valueSet
	nest         *ir.LoopNest // the kernel's, if the region is merged
}

func (c *cut) extract(r *Region, values []*ir.Value) {
	r.Func = ir.NewFunc(c.source.Name, ir.Void)
	r.Func.Pos, r.TracksAlive = c.source.Pos, c.tracksAlive
	x := &extractor{
		cut: c, out: ir.NewBuilder(r.Func.NewBlock()), region: r, values: values, imported: map[*ir.Value]*ir.Value{},
		variables: map[*ir.Value]*ir.Var{}, phis: map[*ir.Value]*ir.Var{},
		blocks: map[instance]*ir.Block{}, cells: map[*ir.Value]*ir.Value{}, copies: map[*ir.Block]int{}, needed: map[*ir.Value]bool{},
		made: valueSet{}, wanted: valueSet{},
	}
	for _, param := range c.source.Params {
		x.values[param.ID] = r.Func.AddParam(param.Type)
	}
	if r.isMerged() {
		x.nest = ir.Loops(ir.Dominators(c.source))
	}
	order := x.survey()
	x.passReturned()
	x.findCrossing(order)
	x.resumeAt(r.starts)
	for _, b := range order {
		x.copyBlock(b)
	}
	x.out.Finish()
}

// survey returns the region's blocks in reverse postorder, and finds its successors.
func (x *extractor) survey() []instance {
	var order []instance
	follows := map[*Region]bool{}
	var visit func(instance)
	visit = func(b instance) {
		x.blocks[b] = nil
		x.copies[b.Block]++
		x.region.MayFinish = x.region.MayFinish || len(b.Succs) == 0
		for _, succ := range slices.Backward(b.Succs) {
			next := x.follow(b, succ)
			_, visited := x.blocks[next]
			switch stop := x.cut.resumes[succ]; {
			case stop == nil && !visited:
				visit(next)
			case stop != nil && !follows[stop.region]:
				x.region.Successors, follows[stop.region] = append(x.region.Successors, stop.region), true
			}
		}
		order = append(order, b)
	}
	for _, from := range slices.Backward(x.region.starts) {
		visit(instance{Block: from.resume})
	}
	slices.Reverse(order)
	for _, b := range order {
		x.blocks[b] = x.out.AddBlock()
		x.blocks[b].Cold = b.Cold
		for _, phi := range b.Phis() {
			x.phis[phi] = ir.NewVar(phi.Type)
		}
	}
	return order
}

func (x *extractor) slotOf(v *ir.Value) *ir.Value {
	return x.cut.kernel.EmitSlot(x.out, x.cut.slots[v], slotStride(v.Type))
}

func (x *extractor) setAlive(alive uint64) {
	if x.cut.tracksAlive {
		x.out.Store(x.cut.kernel.EmitSlot(x.out, x.cut.aliveSlot, 4), x.out.Const(ir.I32, alive))
	}
}

func (x *extractor) form(v *ir.Value) *ir.Value {
	switch {
	case v.Block == nil && v.Op != ir.OpParam:
		return x.out.Import(v)
	case x.variables[v] != nil:
		return x.out.Read(x.variables[v])
	}
	return x.values[v.ID]
}

func (x *extractor) define(v, copied *ir.Value) {
	x.values[v.ID] = copied
	if crossing := x.variables[v]; crossing != nil {
		x.out.Assign(crossing, copied)
	}
}

func (x *extractor) copyValue(v *ir.Value) *ir.Value {
	if v.Op == ir.OpPhi {
		return x.out.Read(x.phis[v])
	}
	var buffer [3]*ir.Value
	args := buffer[:0]
	for _, arg := range v.Args {
		args = append(args, x.form(arg))
	}
	x.out.Pos = v.Pos
	copied := x.out.EmitLike(v, v.Type, args...)
	if dense := x.cut.kernel.Program.LikelyDense; dense[v] {
		dense[copied] = true
	}
	return copied
}

func (x *extractor) copyBlock(b instance) {
	x.out.Block = x.blocks[b]
	for _, v := range b.Values[:len(b.Values)-1] {
		x.define(v, x.copyValue(v))
	}
	switch end := b.Terminator(); {
	case end.Op == ir.OpReturn:
		if len(x.region.Successors) > 0 {
			x.setAlive(0)
		}
		x.out.Return()
	case x.cut.resumes[b.Succs[0]] != nil:
		x.suspend(x.cut.resumes[b.Succs[0]])
	case end.Op == ir.OpJump:
		x.out.Jump(x.pass(b, b.Succs[0]))
	default:
		// A phi reads its variable on entry to its block, so setting those of both successors is harmless.
		ifTrue, ifFalse := x.pass(b, b.Succs[0]), x.pass(b, b.Succs[1])
		x.out.Branch(x.form(end.Args[0]), ifTrue, ifFalse)
	}
}

// pass sets the phis at the end of an edge, and returns the block that it leads to in the region.
func (x *extractor) pass(from instance, to *ir.Block) *ir.Block {
	for _, phi := range to.Phis() {
		x.out.Assign(x.phis[phi], x.form(phi.Args[to.PredIndex(from.Block)]))
	}
	return x.blocks[x.follow(from, to)]
}

// suspend saves what this region may have changed of the state at a barrier, and returns.
func (x *extractor) suspend(at *barrier) {
	if x.region.Number == 1 {
		x.setAlive(1)
	}
	for _, v := range x.cut.crossing(at, x.made) {
		switch {
		case x.cut.isRecomputed(v):
		case x.cut.shared[v]:
			storeValue(x.out, x.cell(x.cut.cellOwner(v)), x.form(v))
		default:
			storeValue(x.out, x.slotOf(v), x.form(v))
		}
	}
	if at.region.isMerged() {
		x.out.Store(x.cell(nextEntry), x.out.ConstInt(ir.I32, int64(at.entry)))
	}
	if x.region.HasChoice() {
		x.out.Store(x.cell(Next), x.out.ConstInt(ir.I32, int64(at.region.Number)))
	}
	x.out.Return()
}

func (x *extractor) cell(v *ir.Value) *ir.Value {
	if x.cells[v] == nil {
		x.cells[v] = x.out.AddParam(ir.Ptr(ir.SpacePrivate))
		x.region.Exports = append(x.region.Exports, v)
	}
	return x.cells[v]
}
