package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// emitValue emits one operation in the form that its shape calls for.
func (w *widener) emitValue(v *ir.Value) *ir.Value {
	if !v.Op.Is(ir.Pure|ir.Hint) && v.Op != ir.OpPhi {
		w.settle()
	}
	switch v.Op {
	case ir.OpPhi:
		return w.Read(w.phis[v])
	case ir.OpAlloca:
		return w.Alloca(v.Variable())
	case ir.OpLoad:
		return w.load(v)
	case ir.OpPrefetch:
		w.forwardPrefetch(v)
		return nil
	case ir.OpLane, ir.OpExchange, ir.OpBallot, ir.OpCombine, ir.OpLaneBarrier:
		return w.subGroup(v)
	}
	if !w.shapes[v.ID].isVarying() {
		return w.onFirstLane(v)
	}
	switch v.Op {
	case ir.OpStore:
		return w.store(v)
	case ir.OpCall:
		return w.call(v)
	case ir.OpAtomic:
		if w.argShape(v, 0).isUniform() && ir.AtomicOp(v.Aux).Combines() {
			return w.combinedAtomic(v)
		}
		return w.laneByLane(v, v.Op.String())
	case ir.OpCmpXchg, ir.OpMemCopy, ir.OpMemZero:
		return w.laneByLane(v, v.Op.String())
	case ir.OpPrintRecord:
		return w.laneByLane(v, "printf")
	case ir.OpImageFormat:
		return w.gather(w.address(v.Args[0]), v.Type)
	}
	return w.onAllLanes(v)
}

// onFirstLane emits an affine value, or an effect that is the same for every lane.
func (w *widener) onFirstLane(v *ir.Value) *ir.Value {
	if w.isGuess(v) && w.argShape(v, 0).isVarying() {
		return w.checkAgreement(v)
	}
	var buffer [3]*ir.Value
	args := buffer[:0]
	for _, arg := range v.Args {
		args = append(args, w.scalar(arg))
	}
	first := w.emitScalar(w.Builder, v, args)
	for i := range v.Args {
		if !w.argShape(v, i).isUniform() {
			first.Flags &^= noWrap // lane 0 may be inactive, and then nothing was proved of it
		}
	}
	if w.isGuess(v) {
		w.checkGuess(v, first)
	}
	return first
}

// onAllLanes emits a varying pure operation.
func (w *widener) onAllLanes(v *ir.Value) *ir.Value {
	t := w.wideType(v.Type)
	switch v.Op {
	case ir.OpPtrAdd:
		offset := scaled(w.Builder, w.Convert(ir.OpSExt, t, w.vector(v.Args[1])), int64(v.Aux))
		return w.Binary(ir.OpAdd, w.vector(v.Args[0]), offset)
	case ir.OpPtrToInt, ir.OpIntToPtr, ir.OpBitcast:
		return w.Convert(ir.OpBitcast, t, w.vector(v.Args[0]))
	case ir.OpExtract:
		return w.Extract(w.vector(v.Args[0]), int(v.Aux)*w.width, t.Len())
	case ir.OpSelect:
		if w.argShape(v, 0).isUniform() {
			return w.Select(w.scalar(v.Args[0]), w.vector(v.Args[1]), w.vector(v.Args[2]))
		}
	}
	var buffer [3]*ir.Value
	args := buffer[:0]
	for _, arg := range v.Args {
		args = append(args, w.vector(arg))
	}
	wide := w.EmitLike(v, t, args...)
	wide.Flags &^= noWrap
	return wide
}

// scalar returns lane 0 of an affine source value in the current block. For a varying one, which only
// vector may ask about, it returns all lanes.
func (w *widener) scalar(x *ir.Value) *ir.Value {
	switch {
	case x.Op == ir.OpParam || x.Block == w.source:
	case x.Block == nil:
		return w.Import(x)
	case w.leavesDivergently(x, w.source):
		return w.Read(w.escapees[x].perLane)
	case w.leaves(x, w.source):
		return w.Read(w.escapees[x].last)
	}
	return w.values[x.ID]
}

// vector returns all lanes of a source value.
func (w *widener) vector(x *ir.Value) *ir.Value {
	switch x.Op {
	case ir.OpUndef:
		return w.Undef(w.wideType(x.Type))
	case ir.OpConst:
		return w.Const(w.wideType(x.Type), x.Aux)
	}
	s, form := w.shapeAt(x, w.source), w.scalar(x)
	if s.isVarying() {
		return form
	}
	if x.Type.IsPtr() {
		form = w.Emit(ir.OpPtrToInt, ir.I64, form)
	}
	if s.stride != 0 {
		return w.Binary(ir.OpAdd, w.Splat(form, w.width), ramp(w.Builder, form.Type, s.stride, w.width))
	}
	components := make([]*ir.Value, form.Type.Len())
	for i := range components {
		components[i] = w.Splat(w.Extract(form, i, 1), w.width)
	}
	return w.Concat(components...)
}

// ramp returns the vector 0, stride, 2*stride, ...
func ramp(e *ir.Builder, t ir.Type, stride int64, width int) *ir.Value {
	lanes := make([]*ir.Value, width)
	for i := range lanes {
		lanes[i] = e.ConstInt(t, stride*int64(i))
	}
	return e.Concat(lanes...)
}

func repeat(e *ir.Builder, x *ir.Value, times int) *ir.Value {
	return e.Concat(slices.Repeat([]*ir.Value{x}, times)...)
}

func scaled(e *ir.Builder, x *ir.Value, factor int64) *ir.Value {
	if factor == 1 {
		return x
	}
	return e.BinaryInt(ir.OpMul, x, factor)
}
