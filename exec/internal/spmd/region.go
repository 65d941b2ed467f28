package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// region is the code of one work-item from the kernel's start, or from a barrier, to the next barriers.
// It takes the kernel's parameters, then its imports, then pointers to the cells for its exports.
type region struct {
	*ir.Func
	number int // from 1; a region stores it in the nextRegion cell to run there next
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
	regions := []*region{{number: 1}}
	for _, stop := range c.barriers {
		stop.region = &region{number: len(regions) + 1}
		regions = append(regions, stop.region)
	}
	c.extract(&barrier{resume: k.Entry(), region: regions[0]})
	for _, stop := range c.barriers {
		c.extract(stop)
	}
	return regions
}

// extractor copies a region out of the kernel. A value that crosses a barrier becomes a variable, as it
// may both come in from the last region and be computed anew in this one.
type extractor struct {
	*cut
	*emitter
	from      *barrier
	region    *region
	values    []*ir.Value
	variables map[*ir.Value]*variable
	phis      map[*ir.Value]*variable
	blocks    map[*ir.Block]*ir.Block
	cells     map[*ir.Value]*ir.Value
	inside    map[*ir.Block]bool
}

func (c *cut) extract(from *barrier) {
	r := from.region
	r.Func = ir.NewFunc(c.Name, ir.Void)
	r.Pos, r.tracksAlive = c.Pos, c.tracksAlive
	x := &extractor{
		cut: c, emitter: newEmitter(r.Func), from: from, region: r, values: make([]*ir.Value, c.NumValues()),
		variables: map[*ir.Value]*variable{}, phis: map[*ir.Value]*variable{},
		blocks: map[*ir.Block]*ir.Block{}, cells: map[*ir.Value]*ir.Value{}, inside: map[*ir.Block]bool{},
	}
	for _, param := range c.Params {
		x.values[param.ID] = r.AddParam(param.Type)
	}
	order := x.survey()
	x.restore()
	x.Jump(x.blocks[from.resume])
	for _, b := range order {
		x.copyBlock(b)
	}
	x.finish()
	opt.Promote(r.Func) // for its removal of the state that the region does not use
}

// survey returns the region's blocks in reverse postorder, and finds its successors.
func (x *extractor) survey() []*ir.Block {
	var order []*ir.Block
	var visit func(*ir.Block)
	visit = func(b *ir.Block) {
		x.inside[b] = true
		x.region.mayFinish = x.region.mayFinish || len(b.Succs) == 0
		for _, succ := range slices.Backward(b.Succs) {
			if stop := x.resumes[succ]; stop != nil {
				x.region.successors = append(x.region.successors, stop.region)
			} else if !x.inside[succ] {
				visit(succ)
			}
		}
		order = append(order, b)
	}
	visit(x.from.resume)
	slices.Reverse(order)
	for _, b := range order {
		x.blocks[b] = x.newBlock()
		x.blocks[b].Cold = b.Cold
		for _, phi := range b.Phis() {
			x.phis[phi] = newVariable(phi.Type)
		}
	}
	return order
}

// restore brings back the state at the barrier, and lets work-items that have returned pass.
func (x *extractor) restore() {
	b := x.Builder
	if x.region.number > 1 && x.isPartial(x.from) {
		returned := x.newBlock()
		ir.NewBuilder(returned).Return()
		alive := loadValue(b, ir.Bool, x.itemArray(b, x.aliveSlot, 4))
		x.leaveUnless(alive, returned)
		if x.group != nil {
			x.group.probablyUniform[alive] = true
		}
	}
	for _, v := range x.from.saved {
		if x.shared[v] {
			x.region.imports = append(x.region.imports, v)
			x.values[v.ID] = x.region.AddParam(v.Type)
		} else {
			x.values[v.ID] = loadValue(b, v.Type, x.slotOf(v))
		}
	}
	for _, v := range x.from.live {
		x.recompute(v)
	}
	for _, v := range slices.Concat(x.from.saved, x.from.live) {
		if x.inside[v.Block] && x.variables[v] == nil {
			x.variables[v] = x.declare(x.values[v.ID])
		}
	}
}

func (x *extractor) recompute(v *ir.Value) {
	if v.Block == nil || x.values[v.ID] != nil {
		return
	}
	for _, arg := range v.Args {
		x.recompute(arg)
	}
	x.values[v.ID] = x.copyValue(v)
}

func (x *extractor) slotOf(v *ir.Value) *ir.Value {
	return x.itemArray(x.Builder, x.slots[v], slotStride(v.Type))
}

func (x *extractor) setAlive(alive uint64) {
	if x.tracksAlive {
		x.Store(x.itemArray(x.Builder, x.aliveSlot, 4), x.emitter.Const(ir.I32, alive))
	}
}

func (x *extractor) form(v *ir.Value) *ir.Value {
	switch {
	case v.Block == nil && v.Op != ir.OpParam:
		return x.region.Import(v)
	case x.variables[v] != nil:
		return x.read(x.variables[v])
	}
	return x.values[v.ID]
}

func (x *extractor) copyValue(v *ir.Value) *ir.Value {
	if v.Op == ir.OpPhi {
		return x.read(x.phis[v])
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

func (x *extractor) copyBlock(b *ir.Block) {
	x.Block = x.blocks[b]
	for _, v := range b.Values[:len(b.Values)-1] {
		x.values[v.ID] = x.copyValue(v)
		if crossing := x.variables[v]; crossing != nil {
			x.write(crossing, x.values[v.ID])
		}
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
		x.setPhis(b, b.Succs[0])
		x.Jump(x.blocks[b.Succs[0]])
	default:
		// A phi reads its variable on entry to its block, so setting those of both successors is harmless.
		x.setPhis(b, b.Succs[0])
		x.setPhis(b, b.Succs[1])
		x.Branch(x.form(end.Args[0]), x.blocks[b.Succs[0]], x.blocks[b.Succs[1]])
	}
}

func (x *extractor) setPhis(from, to *ir.Block) {
	for _, phi := range to.Phis() {
		x.write(x.phis[phi], x.form(phi.Args[to.PredIndex(from)]))
	}
}

// suspend saves what this region may have changed of the state at a barrier, and returns.
func (x *extractor) suspend(at *barrier) {
	if x.region.number == 1 {
		x.setAlive(1)
	}
	for _, v := range at.saved {
		switch {
		case !x.inside[v.Block]:
		case x.shared[v]:
			storeValue(x.Builder, x.cell(v), x.form(v))
		default:
			storeValue(x.Builder, x.slotOf(v), x.form(v))
		}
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
