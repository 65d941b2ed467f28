package spmd

import "github.com/weftcl/weft/internal/ir"

// laneValue gives one lane of an operand, for an I32 lane number.
type laneValue func(lane *ir.Value) *ir.Value

// laneByLane runs an operation that has no vector form once for each active lane, in order.
func (w *widener) laneByLane(v *ir.Value, name string) *ir.Value {
	w.remark(v, name+" runs lane by lane")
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
		if result := w.emitScalar(w.Builder, v, args); results != nil {
			size := int64(v.Type.ElemSize())
			for i := range v.Type.Len() {
				w.Store(w.PtrAdd(w.Offset(results, int64(i*w.width)*size), lane, size), w.Extract(result, i, 1))
			}
		}
	}
	w.eachActiveLane(run)
	if results == nil {
		return nil
	}
	return w.Load(w.wideType(v.Type), results)
}

// combinedAtomic makes one update for all lanes, which share the address. Each lane then sees the old
// value as the lanes before it would have left it.
func (w *widener) combinedAtomic(v *ir.Value) *ir.Value {
	update, operand := ir.AtomicOp(v.Aux).Operation(), w.byLane(v.Args[1])
	identity, _ := ir.Identity(update, v.Type)
	total := w.Declare(w.Const(v.Type, identity))
	var before *ir.Value
	if w.isUsed(v) {
		before = w.scratch(w.wideType(v.Type))
	}
	if before == nil && update == ir.OpAdd && w.argShape(v, 1).isUniform() {
		lanes := w.Unary(ir.OpPopCount, w.Emit(ir.OpMaskBits, ir.I64, w.explicit(w.mask)))
		w.Assign(total, w.Binary(ir.OpMul, w.Resize(ir.OpZExt, v.Type, lanes), w.scalar(v.Args[1])))
	} else {
		w.eachActiveLane(func(lane *ir.Value) {
			if before != nil {
				w.Store(w.PtrAdd(before, lane, int64(v.Type.Size())), w.Read(total))
			}
			w.Assign(total, w.Binary(update, w.Read(total), operand(lane)))
		})
	}
	old := w.emitScalar(w.Builder, v, []*ir.Value{w.scalar(v.Args[0]), w.Read(total)})
	if before == nil {
		return nil
	}
	return w.Binary(update, w.Splat(old, w.width), w.Load(w.wideType(v.Type), before))
}

func (w *widener) isUsed(v *ir.Value) bool {
	if w.used == nil {
		w.used = usedValues(w.f)
	}
	return w.used[v.ID]
}

func usedValues(f *ir.Func) []bool {
	used := make([]bool, f.NumValues())
	for v := range f.Values {
		for _, arg := range v.Args {
			used[arg.ID] = true
		}
	}
	return used
}

// eachActiveLane runs straight through a full mask, in batches, and searches any other for its lanes.
// Cold code always searches, which takes one copy of the operation.
func (w *widener) eachActiveLane(run func(lane *ir.Value)) {
	partial, join := w.AddBlock(), w.AddBlock()
	if w.Block.Cold && w.width <= MaxWidth {
		w.Enter(partial)
		w.searchLanes(run, join)
		w.Block = join
		return
	}
	if w.mask != nil {
		w.LeaveUnless(w.Emit(ir.OpAll, ir.Bool, w.mask), partial)
	}
	batch := min(w.width, baseWidth)
	w.CountTo(w.ConstInt(ir.I32, int64(w.width/batch)), func(i *ir.Value) {
		first := scaled(w.Builder, i, int64(batch))
		for lane := range batch {
			number := w.BinaryInt(ir.OpAdd, first, int64(lane))
			number.Flags = noWrap
			run(number)
		}
	})
	w.Jump(join)
	if w.mask != nil {
		w.Block = partial
		w.searchLanes(run, join)
	}
	w.Block = join
}

func (w *widener) searchLanes(run func(lane *ir.Value), done *ir.Block) {
	remaining := w.Declare(w.Emit(ir.OpMaskBits, ir.I64, w.explicit(w.mask)))
	head := w.Enter(w.AddBlock())
	lanes := w.Read(remaining)
	run(w.Emit(ir.OpTrunc, ir.I32, w.Unary(ir.OpCtz, lanes)))
	lanes = w.Binary(ir.OpAnd, lanes, w.BinaryInt(ir.OpAdd, lanes, -1))
	w.Assign(remaining, lanes)
	w.Branch(w.BinaryInt(ir.OpNe, lanes, 0), head, done)
}

func (w *widener) byLane(x *ir.Value) laneValue {
	switch {
	case w.shapeAt(x, w.source).isUniform():
		same := w.scalar(x)
		return func(*ir.Value) *ir.Value { return same }
	case x.Type.IsPtr():
		a := w.address(x)
		index := w.spill(a.index)
		return func(lane *ir.Value) *ir.Value { return w.PtrAdd(a.base, index(lane), a.scale) }
	}
	return w.spill(w.vector(x))
}

// spill puts a vector in memory, where a lane can be chosen at run time.
func (w *widener) spill(vector *ir.Value) laneValue {
	memory, t := w.scratch(vector.Type), vector.Type.Elem()
	w.Store(memory, vector)
	return func(lane *ir.Value) *ir.Value { return w.Load(t, w.PtrAdd(memory, lane, int64(t.Size()))) }
}

func (w *widener) scratch(t ir.Type) *ir.Value {
	return w.Alloca(&ir.Variable{Name: "lanes", Size: int64(t.Size()), Align: int64(w.vectors.Bytes)})
}
