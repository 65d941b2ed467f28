package widen

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// emitValue emits one operation in the form that its shape calls for.
func (w *widener) emitValue(v *ir.Value) *ir.Value {
	if !v.Op.Is(ir.Pure|ir.Hint) && v.Op != ir.OpPhi {
		w.settle()
	}
	if result, isSpecial := w.emitWhole(v); isSpecial {
		return result
	}
	switch v.Op {
	case ir.OpPhi:
		return w.out.Read(w.phis[v])
	case ir.OpAlloca:
		return w.out.Alloca(v.Variable())
	case ir.OpLoad:
		return w.load(v)
	case ir.OpPrefetch:
		w.forwardPrefetch(v)
		return nil
	case ir.OpLane, ir.OpExchange, ir.OpBallot, ir.OpCombine, ir.OpLaneBarrier:
		return w.subGroup(v)
	}
	if !w.source.Of(v).IsVarying() {
		return w.onFirstLane(v)
	}
	switch v.Op {
	case ir.OpStore:
		return w.store(v)
	case ir.OpCall:
		return w.call(v)
	case ir.OpAtomic:
		if w.source.Arg(v, 0).IsUniform() && ir.AtomicOp(v.Aux).Combines() && w.k.Rules.Has(rule.CombineAtomics) {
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
	if w.source.IsGuess(v) && w.source.HasVaryingArg(v) {
		return w.checkAgreement(v)
	}
	var buffer [3]*ir.Value
	args := buffer[:0]
	for _, arg := range v.Args {
		args = append(args, w.scalar(arg))
	}
	first := w.program.emitScalar(w.out, v, args)
	for i := range v.Args {
		if !w.source.Arg(v, i).IsUniform() {
			first.Flags &^= shape.NoWrap // lane 0 may be inactive, and then nothing was proved of it
		}
	}
	if w.source.IsGuess(v) {
		w.checkGuess(v, first)
	}
	return first
}

// onAllLanes emits a varying pure operation.
func (w *widener) onAllLanes(v *ir.Value) *ir.Value {
	t := w.wideType(v.Type)
	switch v.Op {
	case ir.OpPtrAdd:
		offset := scaled(w.out, w.out.Convert(ir.OpSExt, t, w.vector(v.Args[1])), int64(v.Aux))
		return w.out.Binary(ir.OpAdd, w.vector(v.Args[0]), offset)
	case ir.OpPtrToInt, ir.OpIntToPtr, ir.OpBitcast:
		return w.out.Convert(ir.OpBitcast, t, w.vector(v.Args[0]))
	case ir.OpExtract:
		return w.out.Extract(w.vector(v.Args[0]), int(v.Aux)*w.width, t.Len())
	case ir.OpSelect:
		if w.source.Arg(v, 0).IsUniform() && !v.Args[0].Type.IsVector() {
			return w.out.Select(w.scalar(v.Args[0]), w.vector(v.Args[1]), w.vector(v.Args[2]))
		}
	}
	var buffer [3]*ir.Value
	args := buffer[:0]
	for _, arg := range v.Args {
		args = append(args, w.vector(arg))
	}
	wide := w.out.EmitLike(v, t, args...)
	wide.Flags &^= shape.NoWrap
	return wide
}

// scalar returns lane 0 of an affine source value in the current block. For a varying one, which only
// vector may ask about, it returns all lanes.
func (w *widener) scalar(x *ir.Value) *ir.Value {
	switch {
	case x.Op == ir.OpParam || x.Block == w.block:
	case x.Block == nil:
		return w.out.Import(x)
	case w.source.LeavesDivergently(x, w.block):
		return w.out.Read(w.liveOuts[x].perLane)
	case w.source.Leaves(x, w.block):
		return w.out.Read(w.liveOuts[x].last)
	}
	return w.values[x.ID]
}

// vector returns all lanes of a source value.
func (w *widener) vector(x *ir.Value) *ir.Value {
	switch x.Op {
	case ir.OpUndef:
		return w.out.Undef(w.wideType(x.Type))
	case ir.OpConst:
		return w.out.Const(w.wideType(x.Type), x.Aux)
	}
	s, form := w.source.At(x, w.block), w.scalar(x)
	if s.IsVarying() {
		return form
	}
	if x.Type.IsPtr() {
		form = w.out.Emit(ir.OpPtrToInt, ir.I64, form)
	}
	if s.Stride != 0 {
		return w.out.Binary(ir.OpAdd, w.out.Splat(form, w.width), Ramp(w.out, form.Type, s.Stride, w.width))
	}
	if w.k.WholeVectors {
		return w.repeatWhole(form)
	}
	components := make([]*ir.Value, form.Type.Len())
	for i := range components {
		components[i] = w.out.Splat(w.out.Extract(form, i, 1), w.width)
	}
	return w.out.Concat(components...)
}

// Ramp returns the vector 0, stride, 2*stride, ...
func Ramp(e *ir.Builder, t ir.Type, stride int64, width int) *ir.Value {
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
