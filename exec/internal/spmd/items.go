package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// itemLoop emits a region for one row of work-items. A wide body takes as many as it can, with every
// lane on. A narrow one takes the rest, and those for which the wide body guessed wrong.
type itemLoop struct {
	*groupEmitter
	region *region
	args   []*ir.Value
	at     int // where the position is among the arguments
}

func (g *groupEmitter) emitItems(r *region, args []*ir.Value) {
	l := &itemLoop{groupEmitter: g, region: r, args: args, at: g.k.numArgs + int(inputPosition)}
	extent := g.extent
	if r.once {
		one := g.ConstInt(ir.I32, 1)
		extent = [3]*ir.Value{one, one, one}
	}
	g.CountTo(extent[2], func(z *ir.Value) {
		if args[l.at+2] = z; r.byColumns {
			l.emitColumns(extent)
			return
		}
		g.CountTo(extent[1], func(y *ir.Value) {
			args[l.at+1] = y
			if end := l.shorten(extent[0]); r.width == 1 {
				g.CountTo(end, func(x *ir.Value) { l.emitCopies(x, 1, nil, nil) })
			} else {
				l.emitRow(end)
			}
		})
	})
}

// emitColumns takes one run of lanes through all rows before it starts the next.
func (l *itemLoop) emitColumns(extent [3]*ir.Value) {
	width := int64(l.region.width)
	runs := l.BinaryInt(ir.OpUDiv, l.BinaryInt(ir.OpAdd, extent[0], width-1), width)
	l.CountTo(runs, func(run *ir.Value) {
		x := exactly(l.BinaryInt(ir.OpMul, run, width))
		l.CountTo(extent[1], func(y *ir.Value) {
			l.args[l.at+1] = y
			l.emitRun(x, extent[0])
		})
	})
}

// rowsAreMultipleOf reports whether every row is known to hold a multiple of n work-items.
func (l *itemLoop) rowsAreMultipleOf(n int) bool {
	return l.region.bound == nil && l.k.knowsLocalSize() && l.k.rowLength()%n == 0
}

// rowLength returns the work-items of one group along the walk, or 0 if that is unknown.
func (k *kernel) rowLength() int {
	if k.walk == walkFlat {
		return int(product(k.LocalSize[:]))
	}
	return k.LocalSize[k.axes[0]]
}

func (l *itemLoop) emitRow(end *ir.Value) {
	r := l.region
	position := l.Declare(l.ConstInt(ir.I32, 0))
	if r.wide == nil {
		l.emitNarrow(position, end)
		return
	}
	head := l.Enter(l.AddBlock())
	stop := l.emitRun(l.Read(position), end)
	l.Assign(position, stop)
	l.LeaveIf(l.Binary(ir.OpSLt, stop, end), head)
}

// emitRun emits the work-items that the wide body takes from x on, as far as end, and returns what follows them.
func (l *itemLoop) emitRun(x, end *ir.Value) (stop *ir.Value) {
	r, fallback, next := l.region, l.AddBlock(), l.AddBlock()
	stop = exactly(l.BinaryInt(ir.OpAdd, x, int64(r.width)))
	if !l.rowsAreMultipleOf(r.width) {
		l.LeaveUnless(l.Binary(ir.OpSLe, stop, end), fallback)
	}
	if r.interleaved {
		l.emitCopies(x, r.width, r.wide, fallback)
	} else {
		l.args[l.at] = x
		widen(l.Builder, r.wide, l.args, nil, fallback)
	}
	l.Jump(next)
	if len(fallback.Preds) > 0 {
		l.Block = fallback
		noted := len(l.remarks)
		l.emitNarrow(l.Declare(x), l.Binary(ir.OpSMin, stop, end))
		l.remarks = l.remarks[:noted] // they would only describe the edges
		l.Jump(next)
	}
	l.Block = next
	return stop
}

// emitNarrow runs the general body from position to end, which is greater.
func (l *itemLoop) emitNarrow(position *ir.Var, end *ir.Value) {
	r := l.region
	width := r.width
	switch {
	case r.interleaved:
		width = 1
	case r.wide != nil && l.k.lockstep:
		width = ir.SubGroupSize
	case r.wide != nil:
		width = min(width, l.vectors.lanes())
	}
	head := l.Enter(l.AddBlock())
	x := l.Read(position)
	if width == 1 {
		l.emitCopies(x, 1, nil, nil)
	} else {
		var mask *ir.Value
		if !l.rowsAreMultipleOf(width) {
			mask = l.Binary(ir.OpSLt, ramp(l.Builder, ir.I32, 1, width), l.Splat(l.Binary(ir.OpSub, end, x), width))
		}
		l.args[l.at] = x
		widen(l.Builder, l.analyze(r.flow, width, l.k.paramShapes(r.Func, consecutive), nil), l.args, mask, nil)
	}
	next := exactly(l.BinaryInt(ir.OpAdd, x, int64(width)))
	l.Assign(position, next)
	l.LeaveIf(l.Binary(ir.OpSLt, next, end), head)
}

func (l *itemLoop) emitCopies(x *ir.Value, copies int, shared *analysis, restart *ir.Block) {
	args := make([][]*ir.Value, copies)
	for i := range args {
		args[i] = slices.Clone(l.args)
		args[i][l.at] = exactly(l.BinaryInt(ir.OpAdd, x, int64(i)))
	}
	l.copyBody(l.Builder, l.region.Func, args, shared, restart)
}
