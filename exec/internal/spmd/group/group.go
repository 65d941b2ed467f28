// Package group emits the function that runs whole work-groups, as a plan says. Package abi says how it is called.
//
//	for each group, or span of neighbouring groups:
//	    region 1:  for each row: for each run of work-items: the wide body, or else the general one
//	    go to the region that the work-items asked for
//	    region 2:  ...
package group

import (
	"unsafe"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/widen"
	"github.com/weftcl/weft/internal/ir"
)

type emitter struct {
	k      *kernel.Kernel
	bodies *widen.Program
	out    *ir.Builder
	// args are the kernel's arguments and inputs for the current group.
	args []*ir.Value
	// extent is the I32 number of positions at each level of the walk.
	extent [3]*ir.Value
	cells  map[*ir.Value]*ir.Value
	// cachedBits is that of a widen.Body, or nil if no store may go past the caches.
	cachedBits *ir.Value
}

// maxSpan bounds the groups in one walk, so that positions stay far below 2^31.
const maxSpan = 1 << 17

// Emit returns the group function, and the number of neighbouring groups that run best in one call of it.
func Emit(k *kernel.Kernel, p *plan.Plan, bodies []*plan.Body) (f *ir.Func, granule int) {
	f = ir.NewFunc(k.Func.Name, ir.Void, ir.Ptr(ir.SpaceConstant), ir.Ptr(ir.SpaceLocal), ir.I64, ir.I64)
	f.Pos = k.Func.Pos
	g := &emitter{k: k, bodies: widen.New(k), out: ir.NewBuilder(f.NewBlock()), cells: map[*ir.Value]*ir.Value{}}
	g.loadArguments(f.Params[0], f.Params[1])
	g.weighFootprint(f.Params[0], bodies)
	granule, span := 1, 1
	if k.Walk == kernel.WalkAcross {
		span = maxSpan
		for k.KnowsLocalSize() && granule*k.LocalSize[0]%bodies[0].Width != 0 {
			granule *= 2
		}
	}
	if k.Walk == kernel.WalkBundles {
		granule = k.LocalSize[0]
	}
	if p.ShortSpans || k.Walk == kernel.WalkBundles {
		span = granule
	}
	g.eachSpan(f.Params[2], f.Params[3], span, func() { g.emitRegions(bodies) })
	g.awaitBypasses()
	g.out.Return()
	g.out.Finish()
	return f, granule
}

func (g *emitter) input(in kernel.Input) **ir.Value { return &g.args[g.k.Index(in)] }

func (g *emitter) loadArguments(block, arena *ir.Value) {
	field := func(t ir.Type, offset uintptr) *ir.Value { return g.out.Load(t, g.out.Offset(block, int64(offset))) }
	g.args = make([]*ir.Value, g.k.Index(kernel.NumInputs))
	offsets, _ := abi.ArgOffsets(g.k.Func.Kernel)
	localArgs := g.out.Offset(arena, g.k.Arena.ArgsOffset())
	for i, offset := range offsets {
		switch t := g.k.Func.Params[i].Type; g.k.Func.Kernel.Args[i].Kind {
		case ir.ArgAggregate:
			g.args[i] = g.out.Convert(ir.OpBitcast, t, g.out.Offset(block, offset))
		case ir.ArgLocal:
			g.args[i] = g.out.PtrAdd(localArgs, field(ir.I64, uintptr(offset)), g.k.Arena.Groups)
		default:
			g.args[i] = field(t, uintptr(offset))
		}
	}
	var h abi.Header
	for dim := range 3 {
		*g.input(kernel.GlobalOffset.Dim(dim)) = field(ir.I64, unsafe.Offsetof(h.GlobalOffset)+8*uintptr(dim))
		*g.input(kernel.GlobalSize.Dim(dim)) = field(ir.I64, unsafe.Offsetof(h.GlobalSize)+8*uintptr(dim))
		*g.input(kernel.NumGroups.Dim(dim)) = field(ir.I64, unsafe.Offsetof(h.NumGroups)+8*uintptr(dim))
		if g.k.KnowsLocalSize() {
			*g.input(kernel.EnqueuedSize.Dim(dim)) = g.out.ConstInt(ir.I64, int64(g.k.EnqueuedSize()[dim]))
		} else {
			*g.input(kernel.EnqueuedSize.Dim(dim)) = field(ir.I64, unsafe.Offsetof(h.LocalSize)+8*uintptr(dim))
		}
	}
	*g.input(kernel.WorkDim) = field(ir.I64, unsafe.Offsetof(h.WorkDim))
	*g.input(kernel.EnqueueLog) = field(kernel.EnqueueLog.Type(), unsafe.Offsetof(h.EnqueueLog))
	*g.input(kernel.LocalMemory) = arena
	private := g.out.PtrAdd(localArgs, field(ir.I64, unsafe.Offsetof(h.LocalArgBytes)), g.k.Arena.Groups)
	*g.input(kernel.PrivateMemory) = g.out.Emit(ir.OpBitcast, kernel.PrivateMemory.Type(), private)
}

// eachSpan emits body for the groups [first, end), taking up to limit neighbours in one row at a time.
func (g *emitter) eachSpan(first, end *ir.Value, limit int, body func()) {
	counts := [2]*ir.Value{*g.input(kernel.NumGroups), *g.input(kernel.NumGroups.Dim(1))}
	rows := g.out.Binary(ir.OpUDiv, first, counts[0])
	ids := [3]*ir.Var{
		g.out.Declare(g.out.Binary(ir.OpURem, first, counts[0])),
		g.out.Declare(g.out.Binary(ir.OpURem, rows, counts[1])),
		g.out.Declare(g.out.Binary(ir.OpUDiv, rows, counts[1])),
	}
	remaining := g.out.Declare(g.out.Binary(ir.OpSub, end, first))
	head := g.out.Enter(g.out.AddBlock())
	span := g.out.ConstInt(ir.I64, 1)
	if limit > 1 {
		span = g.out.Binary(ir.OpUMin, g.out.Binary(ir.OpSub, counts[0], g.out.Read(ids[0])), g.out.Read(remaining))
		span = g.out.BinaryInt(ir.OpUMin, span, int64(limit))
	}
	g.beginSpan(ids, span)
	body()

	carry := span
	for dim, count := range counts {
		next := g.out.Binary(ir.OpAdd, g.out.Read(ids[dim]), carry)
		wrapped := g.out.Binary(ir.OpEq, next, count)
		g.out.Assign(ids[dim], g.out.Select(wrapped, g.out.Const(ir.I64, 0), next))
		carry = g.out.Emit(ir.OpZExt, ir.I64, wrapped)
	}
	g.out.Assign(ids[2], g.out.Binary(ir.OpAdd, g.out.Read(ids[2]), carry))
	g.out.Assign(remaining, g.out.Binary(ir.OpSub, g.out.Read(remaining), span))
	g.out.LeaveIf(g.out.BinaryInt(ir.OpNe, g.out.Read(remaining), 0), head)
}

func (g *emitter) beginSpan(ids [3]*ir.Var, span *ir.Value) {
	for dim := range 3 {
		id, size := g.out.Read(ids[dim]), *g.input(kernel.EnqueuedSize.Dim(dim))
		start, extent := g.out.Binary(ir.OpMul, id, size), size
		if dim == 0 && !span.IsConst() {
			extent = g.out.Binary(ir.OpMul, span, size)
		}
		if !g.k.KnowsLocalSize() {
			left := g.out.Binary(ir.OpSub, *g.input(kernel.GlobalSize.Dim(dim)), start)
			size, extent = g.out.Binary(ir.OpUMin, size, left), g.out.Binary(ir.OpUMin, extent, left)
		}
		*g.input(kernel.GroupID.Dim(dim)), *g.input(kernel.LocalSize.Dim(dim)) = id, size
		*g.input(kernel.Origin.Dim(dim)) = g.out.Binary(ir.OpAdd, start, *g.input(kernel.GlobalOffset.Dim(dim)))
		if extent.IsConst() {
			g.extent[g.k.Axis(dim)] = g.out.Const(ir.I32, extent.Aux)
		} else {
			g.extent[g.k.Axis(dim)] = g.out.Emit(ir.OpTrunc, ir.I32, extent)
		}
	}
	switch one := g.out.ConstInt(ir.I32, 1); g.k.Walk {
	case kernel.WalkFlat:
		g.extent = [3]*ir.Value{g.volume(), one, one}
	case kernel.WalkBundles:
		g.extent = [3]*ir.Value{g.out.Emit(ir.OpTrunc, ir.I32, span), g.out.ConstInt(ir.I32, int64(g.k.LocalSize[1])), one}
	}
}

// volume returns the number of positions in the extent.
func (g *emitter) volume() *ir.Value {
	if g.k.KnowsLocalSize() {
		return g.out.ConstInt(ir.I32, int64(g.k.GroupSize()))
	}
	return g.out.Binary(ir.OpMul, g.out.Binary(ir.OpMul, g.extent[0], g.extent[1]), g.extent[2])
}
