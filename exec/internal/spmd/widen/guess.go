package widen

import "github.com/weftcl/weft/internal/ir"

// A guess of package shape becomes a condition on the first and the last lane. The conditions are gathered, and tested
// together before anything that a wrong guess could harm.

// checkAgreement returns the one result that all lanes are required to have.
func (w *widener) checkAgreement(v *ir.Value) *ir.Value {
	answers := w.onAllLanes(v)
	if !v.Type.IsBool() {
		first := w.out.Extract(answers, 0, 1)
		w.require(w.out.Emit(ir.OpAll, ir.Bool, w.out.Binary(ir.OpEq, answers, w.out.Splat(first, w.width))))
		return first
	}
	all := w.out.Emit(ir.OpAll, ir.Bool, answers)
	w.require(w.out.Binary(ir.OpOr, all, w.out.Not(w.out.Emit(ir.OpAny, ir.Bool, answers))))
	return all
}

// checkGuess adds the conditions under which v, whose lane 0 is first, has the shape that was guessed.
// Most of the operations are monotonic, so that the first and last lanes speak for those between.
func (w *widener) checkGuess(v, first *ir.Value) {
	switch v.Op {
	case ir.OpSExt, ir.OpZExt:
		w.requireNoWrap(v.Args[0], v.Op == ir.OpSExt)
		return
	case ir.OpPtrAdd:
		w.requireNoWrap(v.Args[1], true)
		return
	case ir.OpSLt, ir.OpSLe, ir.OpULt, ir.OpULe:
		signed := v.Op == ir.OpSLt || v.Op == ir.OpSLe
		w.requireNoWrap(v.Args[0], signed)
		w.requireNoWrap(v.Args[1], signed)
		w.require(w.out.Not(w.out.Binary(ir.OpXor, first, w.onLastLane(v))))
		return
	}
	moving, still := w.source.MovingOperand(v)
	x, y := w.scalar(moving), w.scalar(still)
	lastLane := int64(w.width - 1)
	switch v.Op {
	case ir.OpEq, ir.OpNe:
		low, span := x, w.source.At(moving, v.Block).Stride*lastLane
		if span < 0 {
			low, span = w.lastLane(moving), -span
		}
		w.require(w.out.Binary(ir.OpULt, w.out.ConstInt(x.Type, span), w.out.Binary(ir.OpSub, y, low)))
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		w.requireNoWrap(moving, v.Op == ir.OpSMin || v.Op == ir.OpSMax)
		w.require(w.out.Binary(ir.OpEq, first, x))
		w.require(w.out.Binary(ir.OpEq, w.onLastLane(v), w.lastLane(moving)))
	case ir.OpXor:
		w.require(w.out.BinaryInt(ir.OpEq, w.out.BinaryInt(ir.OpAnd, w.out.Binary(ir.OpOr, x, y), lastLane), 0))
	default:
		w.checkRun(v, moving, y)
		w.require(w.out.Binary(ir.OpEq, w.onLastLane(v), w.out.BinaryInt(ir.OpAdd, first, w.source.Of(v).Stride*lastLane)))
	}
}

// checkRun adds what a division, shift or mask needs besides the right distance between its ends.
func (w *widener) checkRun(v, moving, still *ir.Value) {
	switch {
	case v.Op != ir.OpAnd:
		// Signed and unsigned readings agree on numbers that are not negative.
		w.require(w.out.Binary(ir.OpSLe, w.out.ConstInt(moving.Type, 0), w.out.Binary(ir.OpOr, w.scalar(moving), w.lastLane(moving))))
	case w.source.Of(v).IsUniform():
		w.require(w.out.BinaryInt(ir.OpEq, w.out.BinaryInt(ir.OpAnd, still, int64(w.width-1)), 0))
	default:
		w.require(w.out.BinaryInt(ir.OpEq, w.out.Binary(ir.OpAnd, still, w.out.BinaryInt(ir.OpAdd, still, 1)), 0))
	}
}

func (w *widener) lastLane(x *ir.Value) *ir.Value {
	stride := w.source.At(x, w.block).Stride
	if stride == 0 {
		return w.scalar(x)
	}
	return w.out.BinaryInt(ir.OpAdd, w.scalar(x), stride*int64(w.width-1))
}

func (w *widener) onLastLane(v *ir.Value) *ir.Value {
	return w.out.Emit(v.Op, v.Type, w.lastLane(v.Args[0]), w.lastLane(v.Args[1]))
}

func (w *widener) requireNoWrap(x *ir.Value, signed bool) {
	stride := w.source.At(x, w.block).Stride
	if stride == 0 || x.Op == ir.OpParam {
		return
	}
	low, high := w.scalar(x), w.lastLane(x)
	if stride < 0 {
		low, high = high, low
	}
	less := ir.OpULt
	if signed {
		less = ir.OpSLt
	}
	w.require(w.out.Binary(less, low, high))
}

// require notes a condition that settle will test.
func (w *widener) require(condition *ir.Value) {
	if w.unsettled != nil {
		condition = w.out.Binary(ir.OpAnd, w.unsettled, condition)
	}
	w.unsettled = condition
}

// settle tests the guesses so far. It comes before anything that a wrong guess could harm.
func (w *widener) settle() {
	if w.unsettled != nil {
		w.out.LeaveUnless(w.unsettled, w.body.Restart)
		w.unsettled = nil
	}
}

// checkDealtExits requires of each such loop that no counter wraps, and that no step takes the limit between two lanes.
func (w *widener) checkDealtExits() {
	if len(w.source.DealtExits) == 0 {
		return
	}
	for test := range w.source.Func.Values {
		if !w.source.LeavesTogether(test) {
			continue
		}
		exit, t := w.source.DealtExits[test], test.Args[0].Type
		first, step, limit := w.atStart(exit.Counter.Start), w.atStart(exit.Counter.Updates[0].Operand()), w.atStart(exit.Limit)
		span := w.out.ConstInt(t, w.source.At(exit.Tested, test.Block).Stride*int64(w.width-1))
		less := ir.OpULt
		if exit.Signed {
			less = ir.OpSLt
		}
		w.require(w.out.Binary(ir.OpSLt, w.out.Const(t, 0), step))
		w.require(w.out.Binary(less, first, w.out.Binary(ir.OpAdd, first, span)))
		w.require(w.out.Binary(less, limit, w.out.Binary(ir.OpAdd, limit, step)))
		room := w.out.Binary(ir.OpURem, w.out.BinaryInt(ir.OpAdd, w.out.Binary(ir.OpSub, limit, first), -1), step)
		w.require(w.out.Binary(ir.OpOr, w.out.Not(w.out.Binary(less, first, limit)), w.out.Binary(ir.OpULe, span, room)))
	}
	w.settle()
}

// atStart emits lane 0 of a formula over the parameters. Nothing is claimed of it, since that lane may not use it.
func (w *widener) atStart(formula *ir.Value) *ir.Value {
	switch {
	case formula.Op == ir.OpParam:
		return w.values[formula.ID]
	case formula.Block == nil:
		return w.out.Import(formula)
	}
	draft := w.out.DraftLike(formula, formula.Type, formula.Args...)
	for i, arg := range formula.Args {
		draft.Args[i] = w.atStart(arg)
	}
	draft.Flags &^= ir.Proved
	return w.out.Commit(draft)
}
