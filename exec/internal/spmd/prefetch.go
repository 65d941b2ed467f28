package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Hardware prefetchers leave two gaps. They keep too few lines under way for a kernel that streams through
// memory, and they do not follow a loop that strides far, as a grid-stride loop or one over tiles does.
const (
	streamDistance = 2048 // bytes
	// maxStreamLines bounds the requests of one run of work-items, which soon crowd out each other.
	maxStreamLines = 32

	loopDistance = 4 // iterations
	// longIteration is the cost, for each cache line that a load reads, from which the core no longer
	// overlaps the misses of several iterations by itself.
	longIteration = 32
)

// stream stands for all the addresses that differ only by a small constant.
type stream struct{ base, index *ir.Value }

func streamOf(pointer *ir.Value) stream {
	if pointer, _ = splitOffset(pointer, cacheLine); pointer.Op != ir.OpPtrAdd {
		return stream{base: pointer}
	}
	index, _ := splitOffset(pointer.Args[1], cacheLine)
	return stream{pointer.Args[0], index}
}

// prefetchTiles asks for the next tile of a loop that holds barriers. The group's work on this one hides the wait.
func prefetchTiles(k *kernel) {
	fl, tiled := newFlow(k.Func), map[*ir.Loop]bool{}
	for v := range k.Values {
		if v.Op == ir.OpBarrier && fl.loops.Of(v.Block) != nil {
			tiled[fl.loops.Of(v.Block)] = true
		}
	}
	rewrite(k.Func, func(b *ir.Builder, v *ir.Value) {
		if loop := fl.loops.Of(v.Block); tiled[loop] && v.Op == ir.OpLoad && v.Args[0].Type.Space == ir.SpaceGlobal {
			if s, known := fl.stepOf(v.Args[0], loop, 2*maxFormulaDepth); known && len(s) > 0 {
				b.Emit(ir.OpPrefetch, ir.Void, b.PtrAdd(v.Args[0], s.emit(b, func(x *ir.Value) *ir.Value { return x }), 1))
			}
		}
	})
}

func isPrefetch(v *ir.Value) bool { return v.Op == ir.OpPrefetch }

// forwardPrefetch widens one of those requests, or drops it if its lanes lie apart.
func (w *widener) forwardPrefetch(v *ir.Value) {
	if s := w.argShape(v, 0); w.restart != nil && !s.isVarying() && s.stride > 0 && s.stride <= cacheLine {
		request(w.Builder, w.scalar(v.Args[0]), s.stride*int64(w.width))
	}
}

func (p *program) planPrefetching(k *kernel, r *region, s strategy) {
	// Otherwise the next group to run does not start where this one's rows end.
	rowsContinue := k.AnyShape || k.axes[0] == 0 && k.walk != walkFlat
	switch {
	case !rowsContinue || r.flow == nil || containsValue(r.Func, isPrefetch):
	case !s.lanes && !r.loops:
		p.analyze(r.flow, baseWidth, k.paramShapes(r.Func, consecutive), nil).findStreams(1, cacheLine/4)
	case s.lanes && r.wide != nil:
		r.wide.findStreams(r.width, 1)
	}
}

// findStreams marks the accesses outside loops that later work-items continue, one for each stream. They run so
// many at a time, and those of a lower stride are not worth a request.
func (a *analysis) findStreams(width int, leastStride int64) {
	var found []stream
	var lines int64
	for v := range a.f.Values {
		if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Args[0].Type.Space != ir.SpaceGlobal || v.Block.Cold || a.loops.Of(v.Block) != nil {
			continue
		}
		address, s := a.argShape(v, 0), streamOf(v.Args[0])
		if address.isVarying() || address.stride < leastStride || address.stride > cacheLine || slices.Contains(found, s) {
			continue
		}
		if lines += max(address.stride*int64(width)/cacheLine, 1); lines > maxStreamLines {
			return
		}
		found, a.streams[v] = append(found, s), true
	}
}

func request(e *ir.Builder, first *ir.Value, bytes int64) {
	for offset := int64(0); offset < bytes; offset += cacheLine {
		e.Emit(ir.OpPrefetch, ir.Void, e.Offset(first, offset))
	}
}

// prefetch asks for the memory that an access, whose lanes are stride bytes apart, will soon come to.
func (w *widener) prefetch(v *ir.Value, stride int64) {
	pointer, loop, bytes := v.Args[0], w.loops.Of(v.Block), stride*int64(w.width)
	switch {
	case w.restart == nil: // a general body only sees the edges
	case w.streams[v]:
		request(w.Builder, w.Offset(w.scalar(pointer), streamDistance), bytes)
	case loop != nil && v.Op == ir.OpLoad && !v.Block.Cold && pointer.Type.Space == ir.SpaceGlobal && stride == int64(v.Type.Size()):
		if ahead := w.aheadInLoop(pointer, bytes, loop); ahead != nil {
			request(w.Builder, ahead, bytes)
		}
	}
}

// aheadInLoop returns the address of a later iteration, if it is worth asking for.
func (w *widener) aheadInLoop(pointer *ir.Value, bytes int64, loop *ir.Loop) *ir.Value {
	s := w.farStep(pointer, loop)
	differs := func(x *ir.Value) bool { return !w.shapeAt(x, w.source).isUniform() }
	if s == nil || slices.ContainsFunc(s, func(t term) bool { return slices.ContainsFunc(t.invariants, differs) }) ||
		w.iterationCost(loop) < float64(longIteration*max(bytes/cacheLine, 1)) {
		return nil
	}
	return w.PtrAdd(w.scalar(pointer), s.emit(w.Builder, w.scalar), loopDistance)
}

func (w *widener) iterationCost(loop *ir.Loop) float64 {
	cost, known := w.iterationCosts[loop]
	if !known {
		for _, b := range loop.Blocks {
			for _, v := range b.Values {
				cost += w.costInLanes(v, w.width) * float64(w.width) / baseWidth
			}
		}
		w.iterationCosts[loop] = cost
	}
	return cost
}
