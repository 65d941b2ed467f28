package widen

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/ir"
)

// loopDistance is how many iterations ahead a loop asks for memory.
const loopDistance = 4

// prefetch asks for the memory that an access, whose lanes are stride bytes apart, will soon come to.
func (w *widener) prefetch(v *ir.Value, stride int64) {
	pointer, bytes := v.Args[0], stride*int64(w.width)
	switch step := w.body.Prefetches.Ahead[v]; {
	case w.body.Prefetches.Leaps[v]:
		next := w.inNextGroup(pointer, map[*ir.Value]*ir.Value{})
		w.program.request(w.out, next, bytes)
		w.program.request(w.out, w.out.Offset(next, bytes-1), 1) // it may lie across a line more
	case w.body.Prefetches.Streams[v]:
		w.program.request(w.out, w.out.Offset(w.scalar(pointer), w.k.Target.Caches.StreamDistance), bytes)
	case step != nil:
		w.program.request(w.out, w.out.PtrAdd(w.scalar(pointer), step.Emit(w.out, ir.I64, w.scalar), loopDistance), bytes)
	}
}

// inNextGroup computes lane 0 of an affine value as it will be in the next group, taking what is loaded to stay the same.
func (w *widener) inNextGroup(x *ir.Value, known map[*ir.Value]*ir.Value) *ir.Value {
	switch f := w.source.Func.Func; {
	case known[x] != nil:
	case x == w.k.Input(f, kernel.GroupID):
		known[x] = w.out.BinaryInt(ir.OpAdd, w.scalar(x), 1)
	case x == w.k.Input(f, kernel.Origin):
		known[x] = w.out.BinaryInt(ir.OpAdd, w.scalar(x), int64(w.k.LocalSize[0]))
	case x.Block == nil || !x.Op.Is(ir.Pure) || w.source.HasVaryingArg(x) || w.source.Loops.Of(x.Block) != nil:
		return w.scalar(x)
	default:
		args := make([]*ir.Value, len(x.Args))
		for i, arg := range x.Args {
			args[i] = w.inNextGroup(arg, known)
		}
		known[x] = w.out.EmitLike(x, x.Type, args...)
		known[x].Flags = 0 // nothing was proved of a group beyond the range
	}
	return known[x]
}

// forwardPrefetch widens a request for the next tile, or drops it if its lanes lie apart. A general body only sees the edges.
func (w *widener) forwardPrefetch(v *ir.Value) {
	s := w.source.Arg(v, 0)
	isDense := !s.IsVarying() && s.Stride > 0 && s.Stride <= w.k.Target.Caches.Line
	if isDense && w.body.Restart != nil {
		w.program.request(w.out, w.scalar(v.Args[0]), s.Stride*int64(w.width))
	}
}

func (p *Program) request(out *ir.Builder, first *ir.Value, bytes int64) {
	for offset := int64(0); offset < bytes; offset += p.k.Target.Caches.Line {
		out.Emit(ir.OpPrefetch, ir.Void, out.Offset(first, offset))
	}
}
