package widen

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// laneValue gives one lane of an operand, for an I32 lane number.
type laneValue func(lane *ir.Value) *ir.Value

// laneByLane runs an operation that has no vector form once for each active lane, in order.
func (w *widener) laneByLane(v *ir.Value, name string) *ir.Value {
	w.k.Remark(v.Pos, name+" runs lane by lane")
	if w.isPlainFloatSum(v) {
		w.plainFloatSum(v)
		return nil
	}
	operands := make([]laneValue, len(v.Args))
	for i, arg := range v.Args {
		operands[i] = w.byLane(arg)
	}
	var results *ir.Value
	if v.Type != ir.Void && w.isUsed(v) {
		results = w.scratch(w.wideType(v.Type))
	}
	run := func(lane *ir.Value) {
		args := make([]*ir.Value, len(operands))
		for i, operand := range operands {
			args[i] = operand(lane)
		}
		if result := w.program.emitScalar(w.out, v, args); results != nil {
			size := int64(v.Type.ElemSize())
			for i := range v.Type.Len() {
				w.out.Store(w.out.PtrAdd(w.out.Offset(results, int64(i*w.width)*size), lane, size), w.out.Extract(result, i, 1))
			}
		}
	}
	if v.Sym == (kernel.Deferred{}) && w.width <= plan.MaxMasked { // which takes too much code for a copy in each lane
		w.searchActiveLanes(run)
	} else {
		w.eachActiveLane(run)
	}
	if results == nil {
		return nil
	}
	return w.out.Load(w.wideType(v.Type), results)
}

// combinedAtomic makes one update for all lanes, which share the address. Each lane then sees the old
// value as the lanes before it would have left it.
func (w *widener) combinedAtomic(v *ir.Value) *ir.Value {
	update, operand := ir.AtomicOp(v.Aux).Operation(), w.byLane(v.Args[1])
	identity, _ := ir.Identity(update, v.Type)
	total := w.out.Declare(w.out.Const(v.Type, identity))
	var before *ir.Value
	if w.isUsed(v) {
		before = w.scratch(w.wideType(v.Type))
	}
	if before == nil && update == ir.OpAdd && w.source.Arg(v, 1).IsUniform() {
		lanes := w.out.Unary(ir.OpPopCount, w.out.Emit(ir.OpMaskBits, ir.I64, w.explicit(w.mask)))
		w.out.Assign(total, w.out.Binary(ir.OpMul, w.out.Resize(ir.OpZExt, v.Type, lanes), w.scalar(v.Args[1])))
	} else {
		w.eachActiveLane(func(lane *ir.Value) {
			if before != nil {
				w.out.Store(w.out.PtrAdd(before, lane, int64(v.Type.Size())), w.out.Read(total))
			}
			w.out.Assign(total, w.out.Binary(update, w.out.Read(total), operand(lane)))
		})
	}
	old := w.program.emitScalar(w.out, v, []*ir.Value{w.scalar(v.Args[0]), w.out.Read(total)})
	if before == nil {
		return nil
	}
	return w.out.Binary(update, w.out.Splat(old, w.width), w.out.Load(w.wideType(v.Type), before))
}

func (w *widener) isUsed(v *ir.Value) bool { return w.countUses(v) > 0 }

func (w *widener) countUses(v *ir.Value) int32 {
	if w.uses == nil {
		w.uses = make([]int32, w.source.Func.NumValues())
		for user := range w.source.Func.Values {
			for _, arg := range user.Args {
				w.uses[arg.ID]++
			}
		}
	}
	return w.uses[v.ID]
}

// eachActiveLane runs straight through a full mask, in batches, and searches any other for its lanes.
// Cold code always searches, which takes one copy of the operation.
func (w *widener) eachActiveLane(run func(lane *ir.Value)) {
	if w.out.Block.Cold && w.width <= plan.MaxMasked {
		w.searchActiveLanes(run)
		return
	}
	partial, join := w.out.AddBlock(), w.out.AddBlock()
	if w.mask != nil {
		w.out.LeaveUnless(w.out.Emit(ir.OpAll, ir.Bool, w.mask), partial)
	}
	batch := min(w.width, plan.BaseWidth)
	w.out.CountTo(w.out.ConstInt(ir.I32, int64(w.width/batch)), func(i *ir.Value) {
		first := scaled(w.out, i, int64(batch))
		for lane := range batch {
			number := w.out.BinaryInt(ir.OpAdd, first, int64(lane))
			number.Flags = shape.NoWrap
			run(number)
		}
	})
	w.out.Jump(join)
	if w.mask != nil {
		w.out.Block = partial
		SearchLanes(w.out, w.explicit(w.mask), run, join)
	}
	w.out.Block = join
}

func (w *widener) searchActiveLanes(run func(lane *ir.Value)) {
	done := w.out.AddBlock()
	SearchLanes(w.out, w.explicit(w.mask), run, done)
	w.out.Block = done
}

// SearchLanes emits a loop over the lanes of a mask that is not empty, lowest first, and then goes to done.
func SearchLanes(out *ir.Builder, mask *ir.Value, run func(lane *ir.Value), done *ir.Block) {
	remaining := out.Declare(out.Emit(ir.OpMaskBits, ir.I64, mask))
	head := out.Enter(out.AddBlock())
	lanes := out.Read(remaining)
	run(out.Emit(ir.OpTrunc, ir.I32, out.Unary(ir.OpCtz, lanes)))
	lanes = out.Binary(ir.OpAnd, lanes, out.BinaryInt(ir.OpAdd, lanes, -1))
	out.Assign(remaining, lanes)
	out.Branch(out.BinaryInt(ir.OpNe, lanes, 0), head, done)
}

func (w *widener) byLane(x *ir.Value) laneValue {
	switch {
	case w.source.At(x, w.block).IsUniform():
		same := w.scalar(x)
		return func(*ir.Value) *ir.Value { return same }
	case x.Type.IsPtr():
		a := w.address(x)
		index := w.spill(a.index)
		return func(lane *ir.Value) *ir.Value { return w.out.PtrAdd(a.base, index(lane), a.scale) }
	case x.Type.IsBool():
		word := w.spill(w.out.Emit(ir.OpSExt, w.wideType(ir.I32), w.vector(x)))
		return func(lane *ir.Value) *ir.Value { return w.out.BinaryInt(ir.OpNe, word(lane), 0) }
	}
	return w.spill(w.vector(x))
}

// spill puts a vector in memory, where a lane can be chosen at run time.
func (w *widener) spill(vector *ir.Value) laneValue {
	memory, t := w.scratch(vector.Type), vector.Type.Elem()
	w.out.Store(memory, vector)
	return func(lane *ir.Value) *ir.Value { return w.out.Load(t, w.out.PtrAdd(memory, lane, int64(t.Size()))) }
}

func (w *widener) scratch(t ir.Type) *ir.Value {
	return w.out.Alloca(&ir.Variable{Name: "lanes", Size: int64(t.Size()), Align: int64(w.k.Target.VectorBytes)})
}
