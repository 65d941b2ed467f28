package shape

import (
	"math/bits"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Guesses. Many values are affine for nearly every run of work-items, though not for all: a range guard
// is uniform except at the edge, and a clamped or wrapped index is consecutive except at the border.
//
//	%c = slt %id, %n        guessed uniform: true if the first and the last lane agree
//	%i = smin %id, %n       guessed consecutive: true if neither of them is clamped
//
// The wide body of a region takes such shapes for granted, and checks them with a few scalar operations. If a check
// fails, those work-items start again in the general body. So a guess must precede every side effect.

// Guessable marks, by ID, the values whose shape is worth a guess and safe to guess.
func Guessable(f *analysis.Func) []bool {
	steers := Steering(f.Func)
	guessable := make([]bool, len(steers))
	hasSideEffects := func(v *ir.Value) bool { return f.EffectsOf(v).Has(analysis.SideEffects) }
	pastLoop := false
	for _, b := range f.BlockOrder().Blocks {
		if loop := f.Loops().HeadedBy(b); loop != nil {
			if ir.Any(loop.Values, hasSideEffects) {
				break
			}
			pastLoop = true
		}
		for _, v := range b.Values {
			if hasSideEffects(v) {
				return guessable
			}
			// A comparison in or after a loop may well fail, and only when much work would be lost.
			guessable[v.ID] = steers[v.ID] && (!pastLoop || !v.Op.IsCompare())
		}
	}
	return guessable
}

// Steering marks, by ID, what addresses and branch conditions are computed from.
func Steering(f *ir.Func) []bool {
	steers := make([]bool, f.NumValues())
	var mark func(*ir.Value)
	mark = func(v *ir.Value) {
		isComputed := v.Op.Is(ir.Pure) || v.Op == ir.OpPhi
		if steers[v.ID] || v.Type.IsFloat() || !isComputed {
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

// IsGuess reports whether the shape of v rests on a check at run time.
func (a *Analysis) IsGuess(v *ir.Value) bool {
	return a.mayGuess(v) && a.guessed[v.ID] && !a.Of(v).IsVarying()
}

// LeavesTogether reports whether v tests a loop's counter, on which the lanes agree if a check at the start holds.
func (a *Analysis) LeavesTogether(v *ir.Value) bool {
	if !v.Op.In(ir.ClassInequality) {
		return false
	}
	exit, isDealt := a.DealtExits[v]
	if !isDealt {
		return false
	}
	counter := a.At(exit.Tested, v.Block)
	return counter.IsIndex() && counter.Stride > 0 && a.At(exit.Limit, v.Block).IsUniform()
}

// HasVaryingArg reports whether any argument of v is varying.
func (a *Analysis) HasVaryingArg(v *ir.Value) bool {
	for i := range v.Args {
		if a.Arg(v, i).IsVarying() {
			return true
		}
	}
	return false
}

func (a *Analysis) mayGuess(v *ir.Value) bool { return a.Guessable != nil && a.Guessable[v.ID] }

// guessAgreement returns the shape of an operation on a varying value.
func (a *Analysis) guessAgreement(v *ir.Value) Shape {
	isLikely := a.LikelyEqual[v] || v.Op == ir.OpNe && a.Program.LikelyUniform[v]
	if !a.mayGuess(v) || !isLikely {
		return Varying
	}
	a.guessed[v.ID] = true
	return Uniform
}

// guess returns the likely shape of an operation on affine values, or varying if there is none.
func (a *Analysis) guess(v *ir.Value) Shape {
	x := a.Arg(v, 0)
	if v.Type.IsVector() || !v.Args[0].Type.IsInt() && v.Op != ir.OpPtrAdd {
		return Varying
	}
	if v.Op.IsExtension() {
		return ifIndex(x, Affine(v.Type, x.Stride, 0))
	}
	if len(v.Args) != 2 {
		return Varying
	}
	y := a.Arg(v, 1)
	switch v.Op {
	case ir.OpPtrAdd:
		return ifIndex(y, Affine(v.Type, x.Stride+y.Stride*int64(v.Aux), 0))
	case ir.OpSLt, ir.OpSLe, ir.OpULt, ir.OpULe:
		return ifIndex(x, ifIndex(y, Uniform))
	}
	moving, still := a.MovingOperand(v)
	if still == nil {
		return Varying
	}
	s := a.At(moving, v.Block)
	switch v.Op {
	case ir.OpEq, ir.OpNe:
		if !singlesOutLeader(moving) {
			return ifIndex(s, Uniform)
		}
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		return ifIndex(s, Affine(v.Type, s.Stride, 0))
	}
	if s.Stride != 1 {
		return Varying
	}
	return a.guessPeriodic(v, still)
}

// guessPeriodic guesses operations that cut consecutive numbers into runs, if those may be long.
func (a *Analysis) guessPeriodic(v, still *ir.Value) Shape {
	unit, minRun := Affine(v.Type, 1, 0), int64(4*a.Width)
	long := func(run int64) bool { return !still.IsConst() || run >= minRun }
	switch v.Op {
	case ir.OpSDiv, ir.OpUDiv:
		if long(still.Int()) {
			return Uniform
		}
	case ir.OpSRem, ir.OpURem:
		if long(still.Int()) {
			return unit
		}
	case ir.OpLShr, ir.OpAShr:
		if still.IsConst() && still.Int() >= int64(bits.Len(uint(a.Width-1))) {
			return Uniform
		}
	case ir.OpAnd, ir.OpXor:
		if v.Op == ir.OpAnd && a.looksLikeLowBits(still) {
			return unit
		}
		if still.IsConst() && still.Int()%int64(a.Width) != 0 {
			return Varying
		}
		if v.Op == ir.OpAnd {
			return Uniform
		}
		return unit
	}
	return Varying
}

// looksLikeLowBits reports whether a mask is probably one less than a large enough power of two.
func (a *Analysis) looksLikeLowBits(mask *ir.Value) bool {
	if mask.IsConst() {
		return mask.Aux&(mask.Aux+1) == 0 && mask.Aux >= uint64(a.Width-1)
	}
	return mask.Op == ir.OpAdd && mask.Args[1].IsInt(-1) // as the optimizer spells n - 1
}

// singlesOutLeader reports whether x is a local ID: equality with one holds somewhere in every group.
func singlesOutLeader(x *ir.Value) bool {
	for x.Op.IsExtension() {
		x = x.Args[0]
	}
	return x.Op == ir.OpParam
}

func ifIndex(s, result Shape) Shape {
	if s.IsIndex() {
		return result
	}
	return Varying
}

// MovingOperand returns the operand of a binary operation that differs between lanes and the one that
// does not. The second is nil if both differ, or if the first would be a divisor or a count.
func (a *Analysis) MovingOperand(v *ir.Value) (moving, still *ir.Value) {
	switch {
	case a.Arg(v, 1).IsUniform():
		return v.Args[0], v.Args[1]
	case a.Arg(v, 0).IsUniform() && v.Op.Is(ir.Commutative):
		return v.Args[1], v.Args[0]
	}
	return v.Args[0], nil
}
