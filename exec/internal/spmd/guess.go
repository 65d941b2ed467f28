package spmd

import (
	"math/bits"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Guesses. Many values are affine for nearly every run of work-items, though not for all: a range guard
// is uniform except at the edge, and a clamped or wrapped index is consecutive except at the border.
// The wide body of a region guesses such shapes and checks them with a few scalar operations. If a check
// fails, those work-items start again in the general body. So a guess must precede every side effect.

// guessCandidates marks the values of a region whose shape is worth a guess and safe to guess.
func (p *program) guessCandidates(fl *flow) []bool {
	steers := steeringValues(fl.f)
	candidates := make([]bool, len(steers))
	pastLoop := false
	for _, b := range fl.order {
		if loop := fl.loopHeadedBy(b); loop != nil {
			if slices.ContainsFunc(loop.Blocks, p.blockHasSideEffects) {
				break
			}
			pastLoop = true
		}
		for _, v := range b.Values {
			if p.hasSideEffects(v) {
				return candidates
			}
			// A comparison in or after a loop may well fail, and only when much work would be lost.
			candidates[v.ID] = steers[v.ID] && (!pastLoop || !v.Op.IsCompare())
		}
	}
	return candidates
}

// shortRow is a row of a group in which most runs of lanes touch a border.
const shortRow = 16

// findsGroupBorder reports whether v compares or clamps a local ID, give or take a constant.
func (k *kernel) findsGroupBorder(r *region, v *ir.Value) bool {
	if !v.Op.IsCompare() && (v.Op < ir.OpSMin || v.Op > ir.OpUMax) {
		return false
	}
	return slices.ContainsFunc(v.Args, func(x *ir.Value) bool {
		for x.Op == ir.OpSExt || x.Op == ir.OpZExt || x.Op == ir.OpAdd && x.Args[1].IsConst() {
			x = x.Args[0]
		}
		return x == r.Params[k.numArgs+int(inputPosition)]
	})
}

func (p *program) hasSideEffects(v *ir.Value) bool {
	if v.Op == ir.OpCall {
		return p.calleeOf(v.Callee()).hasSideEffects
	}
	if v.Op == ir.OpStore || v.Op == ir.OpMemZero || v.Op == ir.OpMemCopy {
		return v.Args[0].Root().Op != ir.OpAlloca
	}
	return v.HasEffects() && !v.Op.Is(ir.Terminator)
}

func (p *program) blockHasSideEffects(b *ir.Block) bool {
	return slices.ContainsFunc(b.Values, p.hasSideEffects)
}

// steeringValues marks what addresses and branch conditions are computed from.
func steeringValues(f *ir.Func) []bool {
	steers := make([]bool, f.NumValues())
	var mark func(*ir.Value)
	mark = func(v *ir.Value) {
		if steers[v.ID] || v.Type.IsFloat() || !v.Op.Is(ir.Pure) && v.Op != ir.OpPhi {
			return
		}
		steers[v.ID] = true
		for _, arg := range v.Args {
			mark(arg)
		}
	}
	for v := range f.Values {
		if v.Op == ir.OpLoad || v.Op == ir.OpStore || v.Op == ir.OpBranch {
			mark(v.Args[0])
		}
	}
	return steers
}

// guessAgreement returns the shape of an operation on a varying value.
func (a *analysis) guessAgreement(v *ir.Value) shape {
	if v.Op != ir.OpNe || a.mayGuess == nil || !a.mayGuess[v.ID] || !a.probablyUniform[v] {
		return varying
	}
	a.guessed[v.ID] = true
	return uniform
}

// checkAgreement returns the one answer that all lanes are required to give to a comparison.
func (w *widener) checkAgreement(v *ir.Value) *ir.Value {
	answers := w.onAllLanes(v)
	all := w.Emit(ir.OpAll, ir.Bool, answers)
	w.require(w.Binary(ir.OpOr, all, w.Not(w.Emit(ir.OpAny, ir.Bool, answers))))
	return all
}

// guessShape returns the likely shape of an operation on affine values, or varying if there is none.
func (a *analysis) guessShape(v *ir.Value) shape {
	x := a.argShape(v, 0)
	if v.Type.IsVector() || !v.Args[0].Type.IsInt() && v.Op != ir.OpPtrAdd {
		return varying
	}
	if v.Op == ir.OpSExt || v.Op == ir.OpZExt {
		return ifIndex(x, affine(v.Type, x.stride, 0))
	}
	if len(v.Args) != 2 {
		return varying
	}
	y := a.argShape(v, 1)
	switch v.Op {
	case ir.OpPtrAdd:
		return ifIndex(y, affine(v.Type, x.stride+y.stride*int64(v.Aux), 0))
	case ir.OpSLt, ir.OpSLe, ir.OpULt, ir.OpULe:
		return ifIndex(x, ifIndex(y, uniform))
	}
	moving, still := a.movingOperand(v)
	if still == nil {
		return varying
	}
	s := a.shapeAt(moving, v.Block)
	switch v.Op {
	case ir.OpEq, ir.OpNe:
		if !a.singlesOutLeader(moving) {
			return ifIndex(s, uniform)
		}
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		return ifIndex(s, affine(v.Type, s.stride, 0))
	}
	if s.stride != 1 {
		return varying
	}
	return a.guessPeriodic(v, still)
}

// guessPeriodic guesses operations that cut consecutive numbers into runs, if those may be long.
func (a *analysis) guessPeriodic(v, still *ir.Value) shape {
	unit, minRun := affine(v.Type, 1, 0), int64(4*a.width)
	long := func(run int64) bool { return !still.IsConst() || run >= minRun }
	switch v.Op {
	case ir.OpSDiv, ir.OpUDiv:
		if long(still.Int()) {
			return uniform
		}
	case ir.OpSRem, ir.OpURem:
		if long(still.Int()) {
			return unit
		}
	case ir.OpLShr, ir.OpAShr:
		if still.IsConst() && still.Int() >= int64(bits.Len(uint(a.width-1))) {
			return uniform
		}
	case ir.OpAnd, ir.OpXor:
		if v.Op == ir.OpAnd && a.looksLikeLowBits(still) {
			return unit
		}
		if still.IsConst() && still.Int()%int64(a.width) != 0 {
			return varying
		}
		if v.Op == ir.OpAnd {
			return uniform
		}
		return unit
	}
	return varying
}

// looksLikeLowBits reports whether a mask is probably one less than a large enough power of two.
func (a *analysis) looksLikeLowBits(mask *ir.Value) bool {
	if mask.IsConst() {
		return mask.Aux&(mask.Aux+1) == 0 && mask.Aux >= uint64(a.width-1)
	}
	return mask.Op == ir.OpAdd && mask.Args[1].IsInt(-1) || mask.Op == ir.OpSub && mask.Args[1].IsInt(1)
}

// singlesOutLeader reports whether x is a local ID: equality with one holds somewhere in every group.
func (a *analysis) singlesOutLeader(x *ir.Value) bool {
	for x.Op == ir.OpSExt || x.Op == ir.OpZExt {
		x = x.Args[0]
	}
	return x.Op == ir.OpParam
}

func ifIndex(s, result shape) shape {
	if s.isIndex() {
		return result
	}
	return varying
}

// movingOperand returns the operand of a binary operation that differs between lanes and the one that
// does not. The second is nil if both differ, or if the first would be a divisor or a count.
func (a *analysis) movingOperand(v *ir.Value) (moving, still *ir.Value) {
	switch {
	case a.argShape(v, 1).isUniform():
		return v.Args[0], v.Args[1]
	case a.argShape(v, 0).isUniform() && v.Op.Is(ir.Commutative):
		return v.Args[1], v.Args[0]
	}
	return v.Args[0], nil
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
		w.require(w.Not(w.Binary(ir.OpXor, first, w.onLastLane(v))))
		return
	}
	moving, still := w.movingOperand(v)
	x, y := w.scalar(moving), w.scalar(still)
	lastLane := int64(w.width - 1)
	switch v.Op {
	case ir.OpEq, ir.OpNe:
		low, span := x, w.shapeAt(moving, v.Block).stride*lastLane
		if span < 0 {
			low, span = w.lastLane(moving), -span
		}
		w.require(w.Binary(ir.OpULt, w.ConstInt(x.Type, span), w.Binary(ir.OpSub, y, low)))
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		w.requireNoWrap(moving, v.Op == ir.OpSMin || v.Op == ir.OpSMax)
		w.require(w.Binary(ir.OpEq, first, x))
		w.require(w.Binary(ir.OpEq, w.onLastLane(v), w.lastLane(moving)))
	case ir.OpXor:
		w.require(w.BinaryInt(ir.OpEq, w.BinaryInt(ir.OpAnd, w.Binary(ir.OpOr, x, y), lastLane), 0))
	default:
		w.checkRun(v, moving, y)
		w.require(w.Binary(ir.OpEq, w.onLastLane(v), w.BinaryInt(ir.OpAdd, first, w.shapes[v.ID].stride*lastLane)))
	}
}

// checkRun adds what a division, shift or mask needs besides the right distance between its ends.
func (w *widener) checkRun(v, moving, still *ir.Value) {
	switch {
	case v.Op != ir.OpAnd:
		// Signed and unsigned readings agree on numbers that are not negative.
		w.require(w.Binary(ir.OpSLe, w.ConstInt(moving.Type, 0), w.Binary(ir.OpOr, w.scalar(moving), w.lastLane(moving))))
	case w.shapes[v.ID].isUniform():
		w.require(w.BinaryInt(ir.OpEq, w.BinaryInt(ir.OpAnd, still, int64(w.width-1)), 0))
	default:
		w.require(w.BinaryInt(ir.OpEq, w.Binary(ir.OpAnd, still, w.BinaryInt(ir.OpAdd, still, 1)), 0))
	}
}

func (w *widener) lastLane(x *ir.Value) *ir.Value {
	stride := w.shapeAt(x, w.source).stride
	if stride == 0 {
		return w.scalar(x)
	}
	return w.BinaryInt(ir.OpAdd, w.scalar(x), stride*int64(w.width-1))
}

func (w *widener) onLastLane(v *ir.Value) *ir.Value {
	return w.Emit(v.Op, v.Type, w.lastLane(v.Args[0]), w.lastLane(v.Args[1]))
}

func (w *widener) requireNoWrap(x *ir.Value, signed bool) {
	stride := w.shapeAt(x, w.source).stride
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
	w.require(w.Binary(less, low, high))
}

// require notes a condition that settle will test.
func (w *widener) require(condition *ir.Value) {
	if w.unsettled != nil {
		condition = w.Binary(ir.OpAnd, w.unsettled, condition)
	}
	w.unsettled = condition
}

// settle tests the guesses so far. It comes before anything that a wrong guess could harm.
func (w *widener) settle() {
	if w.unsettled != nil {
		w.LeaveUnless(w.unsettled, w.restart)
		w.unsettled = nil
	}
}
