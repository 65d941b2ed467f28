package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Hardware prefetchers leave two gaps. They keep too few lines under way for a kernel that streams through
// memory, and they do not follow a loop that strides far, as a grid-stride loop does.
const (
	streamDistance = 2048 // bytes
	// maxStreamLines bounds the requests of one run of work-items, which soon crowd out each other.
	maxStreamLines = 24

	loopDistance = 4 // iterations
	// longIteration is the cost, for each cache line that a load reads, from which the core no longer
	// overlaps the misses of several iterations by itself.
	longIteration = 32
)

// prefetcher is what a widener keeps to place its prefetches.
type prefetcher struct {
	iterationCosts map[*ir.Loop]float64
	streams        []stream
	streamLines    int64
}

// stream stands for all the addresses that differ only by a small constant.
type stream struct{ base, index *ir.Value }

func streamOf(pointer *ir.Value) stream {
	withoutConstant := func(v *ir.Value) *ir.Value {
		for addendScale(v) != 0 && v.Args[1].IsConst() && max(v.Args[1].Int(), -v.Args[1].Int()) < cacheLine {
			v = v.Args[0]
		}
		return v
	}
	if pointer = withoutConstant(pointer); pointer.Op != ir.OpPtrAdd {
		return stream{base: pointer}
	}
	return stream{pointer.Args[0], withoutConstant(pointer.Args[1])}
}

// prefetch asks for the memory that an access, whose lanes are stride bytes apart, will soon come to.
func (w *widener) prefetch(v *ir.Value, stride int64) {
	pointer, bytes := v.Args[0], stride*int64(w.width)
	if w.restart == nil || v.Block.Cold || pointer.Type.Space != ir.SpaceGlobal || stride <= 0 || stride > cacheLine {
		return
	}
	var ahead *ir.Value
	if loop := w.loops.Of(v.Block); loop == nil {
		ahead = w.aheadInStream(pointer, bytes)
	} else if v.Op == ir.OpLoad && stride == int64(v.Type.Size()) {
		ahead = w.aheadInLoop(pointer, bytes, loop)
	}
	for offset := int64(0); ahead != nil && offset < bytes; offset += cacheLine {
		w.Emit(ir.OpPrefetch, ir.Void, w.Offset(ahead, offset))
	}
}

// aheadInStream returns the address of later work-items, unless another access has asked for it.
func (w *widener) aheadInStream(pointer *ir.Value, bytes int64) *ir.Value {
	s, lines := streamOf(pointer), max(bytes/cacheLine, 1)
	if !w.rowsContinue || w.streamLines+lines > maxStreamLines || slices.Contains(w.streams, s) {
		return nil
	}
	w.streams, w.streamLines = append(w.streams, s), w.streamLines+lines
	return w.Offset(w.scalar(pointer), streamDistance)
}

// aheadInLoop returns the address of a later iteration, if it is worth asking for.
func (w *widener) aheadInLoop(pointer *ir.Value, bytes int64, loop *ir.Loop) *ir.Value {
	s := w.farStep(pointer, loop)
	differs := func(x *ir.Value) bool { return !w.shapeAt(x, w.source).isUniform() }
	if s == nil || slices.ContainsFunc(s, func(t term) bool { return slices.ContainsFunc(t.invariants, differs) }) ||
		w.iterationCost(loop) < float64(longIteration*max(bytes/cacheLine, 1)) {
		return nil
	}
	distance := w.ConstInt(ir.I64, 0)
	for _, t := range s {
		product := w.ConstInt(ir.I64, t.factor)
		for _, x := range t.invariants {
			product = w.Binary(ir.OpMul, w.Convert(ir.OpSExt, ir.I64, w.scalar(x)), product)
		}
		distance = w.Binary(ir.OpAdd, distance, product)
	}
	return w.PtrAdd(w.scalar(pointer), distance, loopDistance)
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
