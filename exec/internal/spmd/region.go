package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// region is the code of one work-item from the kernel's start, or from a barrier, to the next barriers.
// One may start from several barriers; see merge.go.
// It takes the kernel's parameters, then its imports, then pointers to the cells for its exports.
type region struct {
	*ir.Func
	number int // from 1; a region stores it in the nextRegion cell to run there next
	starts []*barrier
	// imports and exports are shared values of the kernel, which the group keeps once.
	imports, exports []*ir.Value
	successors       []*region
	// mayFinish is set if the group may be done after this region.
	mayFinish bool

	// tracksAlive is set if work-items that return must be told from those that wait at a barrier.
	tracksAlive bool

	regionPlan
}

// nextRegion is the export that says where the group goes on, if a region has a choice.
var nextRegion = &ir.Value{Type: ir.I32}

func (r *region) hasChoice() bool {
	return len(r.successors) > 1 || r.mayFinish && len(r.successors) > 0
}

func (p *program) cutRegions(k *kernel) []*region {
	if !k.hasBarriers {
		return []*region{{Func: k.Func, number: 1, mayFinish: true}}
	}
	c := p.findBarriers(k)
	regions := c.assignRegions()
	values := make([]*ir.Value, c.NumValues())
	for _, r := range regions {
		c.extract(r, values)
	}
	return regions
}

// extractor copies a region out of the kernel. A value that crosses a barrier becomes a variable, as it
// may both come in from the last region and be computed anew in this one.
type extractor struct {
	*cut
	*ir.Builder
	region    *region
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

func (c *cut) extract(r *region, values []*ir.Value) {
	r.Func = ir.NewFunc(c.Name, ir.Void)
	r.Pos, r.tracksAlive = c.Pos, c.tracksAlive
	x := &extractor{
		cut: c, Builder: ir.NewBuilder(r.Func.NewBlock()), region: r, values: values, imported: map[*ir.Value]*ir.Value{},
		variables: map[*ir.Value]*ir.Var{}, phis: map[*ir.Value]*ir.Var{},
		blocks: map[instance]*ir.Block{}, cells: map[*ir.Value]*ir.Value{}, copies: map[*ir.Block]int{}, needed: map[*ir.Value]bool{},
		made: valueSet{}, wanted: valueSet{},
	}
	for _, param := range c.Params {
		x.values[param.ID] = r.AddParam(param.Type)
	}
	if r.isMerged() {
		x.nest = ir.Loops(ir.Dominators(c.Func))
	}
	order := x.survey()
	x.passReturned()
	x.findCrossing(order)
	x.resumeAt(r.starts)
	for _, b := range order {
		x.copyBlock(b)
	}
	x.Finish()
	opt.Promote(r.Func, nil) // for its removal of the state that the region does not use
}

// survey returns the region's blocks in reverse postorder, and finds its successors.
func (x *extractor) survey() []instance {
	var order []instance
	follows := map[*region]bool{}
	var visit func(instance)
	visit = func(b instance) {
		x.blocks[b] = nil
		x.copies[b.Block]++
		x.region.mayFinish = x.region.mayFinish || len(b.Succs) == 0
		for _, succ := range slices.Backward(b.Succs) {
			next := x.follow(b, succ)
			_, visited := x.blocks[next]
			switch stop := x.resumes[succ]; {
			case stop == nil && !visited:
				visit(next)
			case stop != nil && !follows[stop.region]:
				x.region.successors, follows[stop.region] = append(x.region.successors, stop.region), true
			}
		}
		order = append(order, b)
	}
	for _, from := range slices.Backward(x.region.starts) {
		visit(instance{Block: from.resume})
	}
	slices.Reverse(order)
	for _, b := range order {
		x.blocks[b] = x.AddBlock()
		x.blocks[b].Cold = b.Cold
		for _, phi := range b.Phis() {
			x.phis[phi] = ir.NewVar(phi.Type)
		}
	}
	return order
}

func (x *extractor) slotOf(v *ir.Value) *ir.Value {
	return x.itemArray(x.Builder, x.slots[v], slotStride(v.Type))
}

func (x *extractor) setAlive(alive uint64) {
	if x.tracksAlive {
		x.Store(x.itemArray(x.Builder, x.aliveSlot, 4), x.Builder.Const(ir.I32, alive))
	}
}

func (x *extractor) form(v *ir.Value) *ir.Value {
	switch {
	case v.Block == nil && v.Op != ir.OpParam:
		return x.region.Import(v)
	case x.variables[v] != nil:
		return x.Read(x.variables[v])
	}
	return x.values[v.ID]
}

func (x *extractor) define(v, copied *ir.Value) {
	x.values[v.ID] = copied
	if crossing := x.variables[v]; crossing != nil {
		x.Assign(crossing, copied)
	}
}

func (x *extractor) copyValue(v *ir.Value) *ir.Value {
	if v.Op == ir.OpPhi {
		return x.Read(x.phis[v])
	}
	var buffer [3]*ir.Value
	args := buffer[:0]
	for _, arg := range v.Args {
		args = append(args, x.form(arg))
	}
	x.Pos = v.Pos
	copied := x.EmitLike(v, v.Type, args...)
	if x.group != nil && x.group.probablyDense[v] {
		x.group.probablyDense[copied] = true
	}
	return copied
}

func (x *extractor) copyBlock(b instance) {
	x.Block = x.blocks[b]
	for _, v := range b.Values[:len(b.Values)-1] {
		x.define(v, x.copyValue(v))
	}
	switch end := b.Terminator(); {
	case end.Op == ir.OpReturn:
		if len(x.region.successors) > 0 {
			x.setAlive(0)
		}
		x.Return()
	case x.resumes[b.Succs[0]] != nil:
		x.suspend(x.resumes[b.Succs[0]])
	case end.Op == ir.OpJump:
		x.Jump(x.pass(b, b.Succs[0]))
	default:
		// A phi reads its variable on entry to its block, so setting those of both successors is harmless.
		ifTrue, ifFalse := x.pass(b, b.Succs[0]), x.pass(b, b.Succs[1])
		x.Branch(x.form(end.Args[0]), ifTrue, ifFalse)
	}
}

// pass sets the phis at the end of an edge, and returns the block that it leads to in the region.
func (x *extractor) pass(from instance, to *ir.Block) *ir.Block {
	for _, phi := range to.Phis() {
		x.Assign(x.phis[phi], x.form(phi.Args[to.PredIndex(from.Block)]))
	}
	return x.blocks[x.follow(from, to)]
}

// suspend saves what this region may have changed of the state at a barrier, and returns.
func (x *extractor) suspend(at *barrier) {
	if x.region.number == 1 {
		x.setAlive(1)
	}
	for _, v := range x.crossing(at, x.made) {
		switch {
		case x.isRecomputed(v):
		case x.shared[v]:
			storeValue(x.Builder, x.cell(x.cellOwner(v)), x.form(v))
		default:
			storeValue(x.Builder, x.slotOf(v), x.form(v))
		}
	}
	if at.region.isMerged() {
		x.Store(x.cell(nextEntry), x.region.ConstInt(ir.I32, int64(at.entry)))
	}
	if x.region.hasChoice() {
		x.Store(x.cell(nextRegion), x.region.ConstInt(ir.I32, int64(at.region.number)))
	}
	x.Return()
}

func (x *extractor) cell(v *ir.Value) *ir.Value {
	if x.cells[v] == nil {
		x.cells[v] = x.region.AddParam(ir.Ptr(ir.SpacePrivate))
		x.region.exports = append(x.region.exports, v)
	}
	return x.cells[v]
}
