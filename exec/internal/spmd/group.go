package spmd

import (
	"unsafe"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
)

// groupEmitter emits the group function: a loop over work-groups, around the regions.
type groupEmitter struct {
	*program
	*ir.Builder
	k *kernel
	// args are the kernel's arguments and inputs for the current group.
	args []*ir.Value
	// extent is the I32 number of positions in each dimension of the walk.
	extent [3]*ir.Value
	cells  map[*ir.Value]*ir.Value
}

// maxSpan bounds the groups in one walk, so that positions stay far below 2^31.
const maxSpan = 1 << 17

func (p *program) emitGroup(k *kernel, regions []*region) (f *ir.Func, granule int) {
	f = ir.NewFunc(k.Name, ir.Void, ir.Ptr(ir.SpaceConstant), ir.Ptr(ir.SpaceLocal), ir.I64, ir.I64)
	f.Pos = k.Pos
	g := &groupEmitter{program: p, Builder: ir.NewBuilder(f.NewBlock()), k: k, cells: map[*ir.Value]*ir.Value{}}
	g.loadArguments(f.Params[0], f.Params[1])
	granule, span := 1, 1
	if k.walk == walkAcross {
		span = maxSpan
		if k.knowsLocalSize() {
			granule = regions[0].width / int(gcd(int64(regions[0].width), int64(k.LocalSize[0])))
			if regions[0].rowsShareData() && product(k.LocalSize[1:]) > 1 {
				span = granule // long rows would push that data out of the cache
			}
		}
	}
	g.eachSpan(f.Params[2], f.Params[3], span, func() { g.emitRegions(regions) })
	returnAndFinish(g.Builder, nil)
	return f, granule
}

func (g *groupEmitter) input(in input) **ir.Value { return &g.args[g.k.numArgs+int(in)] }

func (g *groupEmitter) loadArguments(block, arena *ir.Value) {
	field := func(t ir.Type, offset uintptr) *ir.Value { return g.Load(t, g.Offset(block, int64(offset))) }
	g.args = make([]*ir.Value, g.k.numArgs+int(numInputs))
	offsets, _ := abi.ArgOffsets(g.k.Kernel)
	for i, offset := range offsets {
		switch t := g.k.Params[i].Type; g.k.Kernel.Args[i].Kind {
		case ir.ArgAggregate:
			g.args[i] = g.Convert(ir.OpBitcast, t, g.Offset(block, offset))
		case ir.ArgLocal:
			g.args[i] = g.PtrAdd(arena, field(ir.I64, uintptr(offset)), 1)
		default:
			g.args[i] = field(t, uintptr(offset))
		}
	}
	var h abi.Header
	for dim := range input(3) {
		*g.input(inputGlobalOffset + dim) = field(ir.I64, unsafe.Offsetof(h.GlobalOffset)+8*uintptr(dim))
		*g.input(inputGlobalSize + dim) = field(ir.I64, unsafe.Offsetof(h.GlobalSize)+8*uintptr(dim))
		*g.input(inputNumGroups + dim) = field(ir.I64, unsafe.Offsetof(h.NumGroups)+8*uintptr(dim))
		if g.k.knowsLocalSize() {
			*g.input(inputEnqueuedSize + dim) = g.ConstInt(ir.I64, int64(g.k.LocalSize[dim]))
		} else {
			*g.input(inputEnqueuedSize + dim) = field(ir.I64, unsafe.Offsetof(h.LocalSize)+8*uintptr(dim))
		}
	}
	*g.input(inputWorkDim) = field(ir.I64, unsafe.Offsetof(h.WorkDim))
	*g.input(inputEnqueueLog) = field(inputEnqueueLog.valueType(), unsafe.Offsetof(h.EnqueueLog))
	*g.input(inputLocal) = arena
	private := g.PtrAdd(arena, field(ir.I64, unsafe.Offsetof(h.PrivateOffset)), 1)
	*g.input(inputPrivate) = g.Emit(ir.OpBitcast, inputPrivate.valueType(), private)
}

// eachSpan emits body for the groups [first, end), taking up to limit neighbours in one row at a time.
func (g *groupEmitter) eachSpan(first, end *ir.Value, limit int, body func()) {
	counts := [2]*ir.Value{*g.input(inputNumGroups), *g.input(inputNumGroups + 1)}
	rows := g.Binary(ir.OpUDiv, first, counts[0])
	ids := [3]*ir.Var{
		g.Declare(g.Binary(ir.OpURem, first, counts[0])),
		g.Declare(g.Binary(ir.OpURem, rows, counts[1])),
		g.Declare(g.Binary(ir.OpUDiv, rows, counts[1])),
	}
	remaining := g.Declare(g.Binary(ir.OpSub, end, first))
	head := g.Enter(g.AddBlock())
	span := g.ConstInt(ir.I64, 1)
	if limit > 1 {
		span = g.Binary(ir.OpUMin, g.Binary(ir.OpSub, counts[0], g.Read(ids[0])), g.Read(remaining))
		span = g.BinaryInt(ir.OpUMin, span, int64(limit))
	}
	g.beginSpan(ids, span)
	body()

	carry := span
	for dim, count := range counts {
		next := g.Binary(ir.OpAdd, g.Read(ids[dim]), carry)
		wrapped := g.Binary(ir.OpEq, next, count)
		g.Assign(ids[dim], g.Select(wrapped, g.Const(ir.I64, 0), next))
		carry = g.Emit(ir.OpZExt, ir.I64, wrapped)
	}
	g.Assign(ids[2], g.Binary(ir.OpAdd, g.Read(ids[2]), carry))
	g.Assign(remaining, g.Binary(ir.OpSub, g.Read(remaining), span))
	g.LeaveIf(g.BinaryInt(ir.OpNe, g.Read(remaining), 0), head)
}

func (g *groupEmitter) beginSpan(ids [3]*ir.Var, span *ir.Value) {
	for dim := range input(3) {
		id, size := g.Read(ids[dim]), *g.input(inputEnqueuedSize + dim)
		start, extent := g.Binary(ir.OpMul, id, size), size
		if dim == 0 && !span.IsConst() {
			extent = g.Binary(ir.OpMul, span, size)
		}
		if !g.k.knowsLocalSize() {
			left := g.Binary(ir.OpSub, *g.input(inputGlobalSize + dim), start)
			size, extent = g.Binary(ir.OpUMin, size, left), g.Binary(ir.OpUMin, extent, left)
		}
		*g.input(inputGroupID + dim), *g.input(inputLocalSize + dim) = id, size
		*g.input(inputOrigin + dim) = g.Binary(ir.OpAdd, start, *g.input(inputGlobalOffset + dim))
		if extent.IsConst() {
			g.extent[g.k.axes[dim]] = g.Const(ir.I32, extent.Aux)
		} else {
			g.extent[g.k.axes[dim]] = g.Emit(ir.OpTrunc, ir.I32, extent)
		}
	}
	if one := g.ConstInt(ir.I32, 1); g.k.walk == walkFlat {
		g.extent = [3]*ir.Value{g.volume(), one, one}
	}
}

// volume returns the number of positions in the extent.
func (g *groupEmitter) volume() *ir.Value {
	if g.k.knowsLocalSize() {
		return g.ConstInt(ir.I32, product(g.k.LocalSize[:]))
	}
	return g.Binary(ir.OpMul, g.Binary(ir.OpMul, g.extent[0], g.extent[1]), g.extent[2])
}

// emitRegions runs one group: each region for all its work-items, then the region that they asked for.
func (g *groupEmitter) emitRegions(regions []*region) {
	starts, done := map[*region]*ir.Block{}, g.AddBlock()
	for _, r := range regions {
		starts[r] = g.AddBlock()
		for _, v := range r.exports { // or each would seem to live from one group to the next
			g.Store(g.cell(v), g.Undef(storedType(v.Type)))
		}
	}
	g.Jump(starts[regions[0]])
	for _, r := range regions {
		g.Block = starts[r]
		if r.hasChoice() {
			g.Emit(ir.OpPoll, ir.Void)
			g.Store(g.cell(nextRegion), g.ConstInt(ir.I32, 0))
		}
		g.emitItems(r, g.regionArgs(r))
		g.dispatch(r, starts, done)
	}
	g.Block = done
}

func (g *groupEmitter) regionArgs(r *region) []*ir.Value {
	args := append([]*ir.Value(nil), g.args...)
	for _, v := range r.imports {
		args = append(args, loadValue(g.Builder, v.Type, g.cell(v)))
	}
	for _, v := range r.exports {
		args = append(args, g.cell(v))
	}
	return args
}

func (g *groupEmitter) dispatch(r *region, starts map[*region]*ir.Block, done *ir.Block) {
	tested, otherwise := r.successors, done
	if !r.mayFinish && len(tested) > 0 {
		tested, otherwise = tested[1:], starts[tested[0]]
	}
	for _, next := range tested {
		chosen := g.BinaryInt(ir.OpEq, g.Load(ir.I32, g.cell(nextRegion)), int64(next.number))
		g.LeaveIf(chosen, starts[next])
	}
	if !r.hasChoice() && len(r.successors) > 0 && r.successors[0].number <= r.number {
		g.Emit(ir.OpPoll, ir.Void) // this may close a loop with no way out
	}
	g.Jump(otherwise)
}

// cell returns the memory, soon promoted to a value, in which the group keeps a shared value.
func (g *groupEmitter) cell(v *ir.Value) *ir.Value {
	if g.cells[v] == nil {
		t := storedType(v.Type)
		g.cells[v] = g.Alloca(&ir.Variable{Name: "shared", Size: int64(t.Size()), Align: int64(t.ElemSize())})
	}
	return g.cells[v]
}
