package group

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/widen"
	"github.com/weftcl/weft/internal/ir"
)

// itemLoop emits a region for the work-items of a group, row by row. A wide body takes as many as it can, with every
// lane on. The general one takes the rest, and those for which the wide body guessed wrong.
type itemLoop struct {
	k      *kernel.Kernel
	bodies *widen.Program
	out    *ir.Builder
	region *plan.Body
	args   []*ir.Value
	// position is the part of args that holds the work-item's place at each level of the walk.
	position   []*ir.Value
	cachedBits *ir.Value
	// rowsLeft counts those from the current one on, if the wide body takes several.
	rowsLeft *ir.Value
}

func (g *emitter) emitItems(r *plan.Body, args []*ir.Value) {
	l := &itemLoop{k: g.k, bodies: g.bodies, out: g.out, region: r, args: args, position: args[g.k.Index(kernel.Position):]}
	l.cachedBits = g.cachedBits
	extent := g.extent
	if r.Mode == plan.Once {
		one := g.out.ConstInt(ir.I32, 1)
		extent = [3]*ir.Value{one, one, one}
	}
	g.out.CountTo(extent[2], func(z *ir.Value) {
		l.position[2] = z
		if r.Columns {
			l.emitColumns(extent)
			return
		}
		l.eachBand(extent[1], func() { l.emitRow(l.shorten(extent[0])) })
	})
}

// emitColumns takes one run of lanes through all rows before it starts the next.
func (l *itemLoop) emitColumns(extent [3]*ir.Value) {
	out, width := l.out, int64(l.region.Width)
	runs := out.BinaryInt(ir.OpUDiv, out.BinaryInt(ir.OpAdd, extent[0], width-1), width)
	out.CountTo(runs, func(run *ir.Value) {
		x := kernel.Exact(out.BinaryInt(ir.OpMul, run, width))
		l.eachBand(extent[1], func() { l.emitRun(x, extent[0]) })
	})
}

// rowsAreMultipleOf reports whether every row is known to hold a multiple of n work-items.
func (l *itemLoop) rowsAreMultipleOf(n int) bool {
	mayBeShorter := l.region.Bounded || l.k.Walk == kernel.WalkBundles
	return !mayBeShorter && l.k.KnowsLocalSize() && l.k.RowLength()%n == 0
}

func (l *itemLoop) emitRow(end *ir.Value) {
	out := l.out
	if l.region.Width == 1 {
		out.CountTo(end, l.emitOne)
		return
	}
	position := out.Declare(out.ConstInt(ir.I32, 0))
	if !l.region.Wide {
		l.emitGeneral(position, end)
		return
	}
	head := out.Enter(out.AddBlock())
	stop := l.emitRun(out.Read(position), end)
	out.Assign(position, stop)
	out.LeaveIf(out.Binary(ir.OpSLt, stop, end), head)
}

// emitRun emits the work-items that the wide body takes from x on, as far as end, and returns what follows them.
func (l *itemLoop) emitRun(x, end *ir.Value) (stop *ir.Value) {
	out, r := l.out, l.region
	fallback, next := out.AddBlock(), out.AddBlock()
	stop = kernel.Exact(out.BinaryInt(ir.OpAdd, x, int64(r.Width)))
	if !l.rowsAreMultipleOf(r.Width) {
		out.LeaveUnless(out.Binary(ir.OpSLe, stop, end), fallback)
	}
	l.leaveUnlessBandIsFull(fallback)
	body := widen.Body{Shapes: r.Shapes, Restart: fallback, Prefetches: r.Prefetches, CachedBits: l.cachedBits, Required: r.Required}
	if r.Mode == plan.Interleaved {
		l.emitSideBySide(body, x, r.Width)
	} else {
		l.position[0] = x
		l.bodies.Lanes(out, body, l.args, nil)
	}
	out.Jump(next)
	if len(fallback.Preds) > 0 {
		out.Block = fallback
		noted := len(l.k.Remarks)
		l.eachRowOfBand(func() { l.emitGeneral(out.Declare(x), out.Binary(ir.OpSMin, stop, end)) })
		l.k.Remarks = l.k.Remarks[:noted] // they would only describe the edges
		out.Jump(next)
	}
	out.Block = next
	return stop
}

// emitGeneral runs the general body from position to end, which is greater.
func (l *itemLoop) emitGeneral(position *ir.Var, end *ir.Value) {
	out, width := l.out, l.generalWidth()
	head := out.Enter(out.AddBlock())
	x := out.Read(position)
	if width == 1 {
		l.emitOne(x)
	} else {
		var mask *ir.Value
		if !l.rowsAreMultipleOf(width) {
			mask = out.Binary(ir.OpSLt, widen.Ramp(out, ir.I32, 1, width), out.Splat(out.Binary(ir.OpSub, end, x), width))
		}
		f := l.region.Source.Func
		l.position[0] = x
		l.bodies.Lanes(out, widen.Body{Shapes: l.k.Program.Analyze(f, l.k.LanesAlong(f, 0, width))}, l.args, mask)
	}
	next := kernel.Exact(out.BinaryInt(ir.OpAdd, x, int64(width)))
	out.Assign(position, next)
	out.LeaveIf(out.Binary(ir.OpSLt, next, end), head)
}

func (l *itemLoop) generalWidth() int {
	switch r := l.region; {
	case r.Mode == plan.Interleaved:
		return 1
	case !r.Wide:
		return r.Width
	case l.k.Lockstep:
		return min(r.Width, ir.SubGroupSize)
	default:
		return min(r.Width, l.k.Target.Lanes())
	}
}

func (l *itemLoop) emitOne(x *ir.Value) {
	l.emitSideBySide(widen.Body{Prefetches: l.region.Prefetches}, x, 1)
}

func (l *itemLoop) emitSideBySide(body widen.Body, x *ir.Value, copies int) {
	args := make([][]*ir.Value, copies)
	for i := range args {
		l.position[0] = kernel.Exact(l.out.BinaryInt(ir.OpAdd, x, int64(i)))
		args[i] = slices.Clone(l.args)
	}
	l.bodies.SideBySide(l.out, l.region.Source.Func, body, args...)
}

// shorten returns where a row may stop. One work-item always runs, to hand on the shared values.
func (l *itemLoop) shorten(end *ir.Value) *ir.Value {
	b := l.region.Bound
	if b == nil {
		return end
	}
	limit := plan.Evaluate(l.out, b.Limit, l.counterpart)
	if b.Signed {
		limit = l.out.BinaryInt(ir.OpSMax, limit, 0)
	}
	limit = l.out.Resize(ir.OpZExt, ir.I32, l.out.Binary(ir.OpUMin, limit, l.out.Convert(ir.OpSExt, limit.Type, end)))
	if b.Inclusive {
		return l.out.Binary(ir.OpSMin, l.out.BinaryInt(ir.OpAdd, limit, 1), end)
	}
	return l.out.BinaryInt(ir.OpSMax, limit, 1)
}

// counterpart returns what a parameter or a constant of the region is in the group function, or else nil.
func (l *itemLoop) counterpart(v *ir.Value) *ir.Value {
	switch {
	case v.Op == ir.OpParam:
		return l.args[v.Aux]
	case v.Block == nil:
		return l.out.Import(v)
	}
	return nil
}
