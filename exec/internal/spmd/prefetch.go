package spmd

import "github.com/weftcl/weft/internal/ir"

// A loop that strides far, as a grid-stride loop does, misses the cache in every iteration, and hardware
// prefetchers do not follow it. The core overlaps those misses by itself only if iterations are short.
const (
	prefetchDistance = 4 // iterations
	// longIteration is the cost, for each cache line that a load reads, from which prefetching pays.
	longIteration = 32
)

// prefetch asks for what a load, whose lanes are stride bytes apart, will read a few iterations on.
func (w *widener) prefetch(v *ir.Value, stride int64) {
	pointer, loop := v.Args[0], w.loops.Of(v.Block)
	if loop == nil || w.restart == nil || v.Block.Cold || pointer.Type.Space != ir.SpaceGlobal || stride != int64(v.Type.Size()) {
		return
	}
	bytes := stride * int64(w.width)
	if w.advance(pointer, loop, maxFormulaDepth+2) < farStride || w.iterationCost(loop) < float64(longIteration*max(bytes/cacheLine, 1)) {
		return
	}
	if step := w.step(pointer, loop, maxFormulaDepth+2); step != nil {
		ahead := w.PtrAdd(w.scalar(pointer), step, prefetchDistance)
		for offset := int64(0); offset < bytes; offset += cacheLine {
			w.Emit(ir.OpPrefetch, ir.Void, w.Offset(ahead, offset))
		}
	}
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

// step computes, as an I64, what an iteration adds to an affine value. It is nil if that is not plain to see.
func (w *widener) step(v *ir.Value, loop *ir.Loop, depth int) *ir.Value {
	invariant := func(x *ir.Value) *ir.Value {
		if w.loops.Contains(loop, x.Block) || !w.shapeAt(x, w.source).isUniform() {
			return nil
		}
		return w.Convert(ir.OpSExt, ir.I64, w.scalar(x))
	}
	apply := func(op ir.Op, x, y *ir.Value) *ir.Value {
		if x == nil || y == nil {
			return nil
		}
		return w.Binary(op, x, y)
	}
	arg := func(i int) *ir.Value { return w.step(v.Args[i], loop, depth-1) }
	scale := func(sum *ir.Value) *ir.Value { return w.ConstInt(ir.I64, max(int64(sum.Aux), 1)) }
	switch {
	case !w.loops.Contains(loop, v.Block):
		return w.ConstInt(ir.I64, 0)
	case depth == 0:
	case v.Op == ir.OpPhi && v.Block == loop.Header:
		if next := v.Args[v.Block.PredIndex(loop.Latches[0])]; (next.Op == ir.OpAdd || next.Op == ir.OpPtrAdd) && next.Args[0] == v {
			return apply(ir.OpMul, invariant(next.Args[1]), scale(next))
		}
	case v.Op == ir.OpAdd || v.Op == ir.OpPtrAdd:
		return apply(ir.OpAdd, arg(0), apply(ir.OpMul, arg(1), scale(v)))
	case v.Op == ir.OpMul && w.loops.Contains(loop, v.Args[1].Block):
		return apply(ir.OpMul, arg(1), invariant(v.Args[0]))
	case v.Op == ir.OpMul || v.Op == ir.OpShl:
		return apply(v.Op, arg(0), invariant(v.Args[1]))
	case v.Op == ir.OpSExt || v.Op == ir.OpZExt || v.Op == ir.OpTrunc:
		return arg(0)
	}
	return nil
}
