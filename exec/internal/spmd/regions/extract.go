package regions

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// extractor copies a region out of the kernel. A value that crosses a barrier becomes a variable, as it
// may both come in from the last region and be computed anew in this one.
type extractor struct {
	cut    *cut
	region *Region
	out    *ir.Builder
	copier *ir.Copier // shared by all regions, so its copies are stale until this one defines them

	order     []instance // in reverse postorder
	places    map[instance]int
	copies    map[*ir.Block]int // of each block of the kernel
	nest      *ir.LoopNest      // the kernel's, if the region is merged
	imported  map[*ir.Value]*ir.Value
	variables map[*ir.Value]*ir.Var
	cells     map[*ir.Value]*ir.Value
	needed    map[*ir.Value]bool // what the region uses or may hand on
	// made holds the numbered values that the region defines, and wanted those that it needs.
	made, wanted valueSet
	slotAccesses map[*ir.Value]int64 // the slot of each load and store of one
}

func (c *cut) extract(r *Region, copier *ir.Copier) {
	r.Func = ir.NewFunc(c.source.Name, ir.Void)
	r.Func.Pos, r.TracksAlive = c.source.Pos, c.tracksAlive
	x := &extractor{
		cut: c, region: r, out: ir.NewBuilder(r.Func.NewBlock()), copier: copier,
		places: map[instance]int{}, copies: map[*ir.Block]int{}, imported: map[*ir.Value]*ir.Value{},
		variables: map[*ir.Value]*ir.Var{}, cells: map[*ir.Value]*ir.Value{}, needed: map[*ir.Value]bool{},
		made: valueSet{}, wanted: valueSet{}, slotAccesses: map[*ir.Value]int64{},
	}
	copier.Builder, copier.CopyHooks = x.out, ir.CopyHooks{Value: x.copyValue, Operand: x.form, Begin: x.assignPhis, Route: x.route}
	for _, param := range c.source.Params {
		copier.Define(param, 0, r.Func.AddParam(param.Type))
	}
	if r.isMerged() {
		x.nest = ir.Loops(ir.Dominators(c.source))
	}
	blocks := x.survey()
	if r.Number > 1 {
		r.Func.Pos = cmp.Or(firstPosition(blocks), r.Func.Pos)
	}
	x.passReturned()
	x.findCrossing()
	for _, exit := range copier.Copy(blocks, x.resumeAt(r.starts)...) {
		x.out.Block = exit.From
		x.leave(c.resumes[exit.To])
	}
	x.out.Finish()
	x.dropIdleStores()
}

func firstPosition(blocks []*ir.Block) *ir.Pos {
	for _, b := range blocks {
		for _, v := range b.Values {
			if v.Pos != nil && v.Op != ir.OpPhi && v.Op != ir.OpJump {
				return v.Pos
			}
		}
	}
	return nil
}

// survey finds the region's instances and its successors, and returns the block of each instance.
func (x *extractor) survey() (blocks []*ir.Block) {
	follows := map[*Region]bool{}
	var visit func(instance)
	visit = func(b instance) {
		x.places[b] = ir.Outside
		x.copies[b.Block]++
		x.region.MayFinish = x.region.MayFinish || len(b.Succs) == 0
		for _, succ := range slices.Backward(b.Succs) {
			next := x.follow(b, succ)
			_, visited := x.places[next]
			switch stop := x.cut.resumes[succ]; {
			case stop == nil && !visited:
				visit(next)
			case stop != nil && !follows[stop.region]:
				x.region.Successors, follows[stop.region] = append(x.region.Successors, stop.region), true
			}
		}
		x.order = append(x.order, b)
	}
	for _, from := range slices.Backward(x.region.starts) {
		visit(instance{Block: from.resume})
	}
	slices.Reverse(x.order)
	for place, b := range x.order {
		x.places[b], blocks = place, append(blocks, b.Block)
	}
	return blocks
}

// route ends the region at every barrier, even one from which it starts.
func (x *extractor) route(from int, to *ir.Block) int {
	switch {
	case from == ir.Outside:
		return x.places[instance{Block: to}]
	case x.cut.resumes[to] != nil:
		return ir.Outside
	}
	return x.places[x.follow(x.order[from], to)]
}

func (x *extractor) slotOf(v *ir.Value) *ir.Value {
	return x.cut.kernel.EmitSlot(x.out, x.cut.slots[v], slotStride(v.Type))
}

func (x *extractor) setAlive(alive uint64) {
	if x.cut.tracksAlive {
		x.out.Store(x.cut.kernel.EmitSlot(x.out, x.cut.aliveSlot, 4), x.out.Const(ir.I32, alive))
	}
}

// form returns what stands for a value of the kernel at this point of the region.
func (x *extractor) form(v *ir.Value) *ir.Value {
	switch {
	case v.Block == nil && v.Op != ir.OpParam:
		return x.out.Import(v)
	case x.variables[v] != nil:
		return x.out.Read(x.variables[v])
	}
	return x.copier.CopyOf(v, 0)
}

func (x *extractor) define(v, copied *ir.Value) {
	x.copier.Define(v, 0, copied)
	if crossing := x.variables[v]; crossing != nil {
		x.out.Assign(crossing, copied)
	}
}

func (x *extractor) assignPhis(b *ir.Block, _ bool) {
	for _, phi := range b.Phis() {
		x.define(phi, x.copier.CopyOf(phi, 0))
	}
}

func (x *extractor) copyValue(v *ir.Value, item int) *ir.Value {
	copied := x.out.Commit(x.copier.Duplicate(v, item))
	x.cut.kernel.Program.CopyFacts(v, copied)
	x.define(v, copied)
	return copied
}

// leave ends a path through the region: at a barrier, or with a return if that is nil.
func (x *extractor) leave(at *barrier) {
	switch {
	case at != nil:
		x.suspend(at)
	case len(x.region.Successors) > 0:
		x.setAlive(0)
	}
	x.out.Return()
}

// suspend saves what this region may have changed of the state at a barrier.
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
			x.storeSlot(v)
		}
	}
	if at.region.isMerged() {
		x.out.Store(x.cell(nextEntry), x.out.ConstInt(ir.I32, int64(at.entry)))
	}
	if x.region.HasChoice() {
		x.out.Store(x.cell(Next), x.out.ConstInt(ir.I32, int64(at.region.Number)))
	}
}

func (x *extractor) cell(v *ir.Value) *ir.Value {
	if x.cells[v] == nil {
		x.cells[v] = x.out.AddParam(ir.Ptr(ir.SpacePrivate))
		x.region.Exports = append(x.region.Exports, v)
	}
	return x.cells[v]
}
