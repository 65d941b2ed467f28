package analysis

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Step is what an iteration of a loop adds to an integer, or in bytes to a pointer. It is a sum of terms, of which
// no two have the same invariants, and it has none for a value that does not move:
//
//	for (k = 0; k < n; k += 2) ... &b[k*n + k] ...      8 + 8*n
type Step []Term

// Term is a constant times some invariants of the loop, which are read as signed.
type Term struct {
	Factor     int64
	Invariants []*ir.Value // by ID
}

// Precision says how far a step can be trusted.
type Precision uint8

// The precisions, from the least.
const (
	// NoStep says that the value is not seen to move evenly.
	NoStep Precision = iota
	// Approximate holds unless something wraps on the way to the value. It may only guide what changes no result.
	Approximate
	// Modular holds in the wrapping arithmetic of the value's own type.
	Modular
	// Exact also holds for the value sign-extended to 64 bits.
	Exact
)

const (
	maxStepDepth = 8 // bounds the work, and the code that a pass repeats to compute the first value
	maxTerms     = 8
)

// StepOf returns the step of a scalar integer or pointer in a simple loop.
func (f *Func) StepOf(v *ir.Value, loop *ir.Loop) (Step, Precision) {
	return f.stepOf(v, loop, maxStepDepth)
}

func (f *Func) stepOf(v *ir.Value, loop *ir.Loop, depth int) (Step, Precision) {
	switch {
	case v.Type.IsVector():
		return nil, NoStep
	case f.IsInvariant(v, loop):
		return nil, Exact
	case v.Op == ir.OpPhi && v.Block == loop.Header:
		return f.stepOfPhi(v, loop)
	case depth == 0:
		return nil, NoStep
	}
	step, precision := f.stepOfOperation(v, loop, depth-1)
	if precision == NoStep || len(step) > maxTerms {
		return nil, NoStep
	}
	return step, precision
}

func (f *Func) stepOfPhi(phi *ir.Value, loop *ir.Loop) (step Step, precision Precision) {
	r := f.RecurrenceOf(phi)
	if r == nil || r.Op != ir.OpAdd {
		return nil, NoStep
	}
	precision = Exact
	for _, u := range r.Updates {
		if !f.IsInvariant(u.Operand(), loop) {
			return nil, NoStep
		}
		step, precision = step.plus(Step{{Factor: u.Scale()}}.times(u.Operand())), min(precision, precisionOf(u.Value))
	}
	return step, precision
}

func (f *Func) stepOfOperation(v *ir.Value, loop *ir.Loop, depth int) (Step, Precision) {
	arg := func(i int) (Step, Precision) { return f.stepOf(v.Args[i], loop, depth) }
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpPtrAdd:
		x, xPrecision := arg(0)
		y, yPrecision := arg(1)
		if v.Op == ir.OpPtrAdd {
			yPrecision = signExtended(yPrecision)
		}
		return x.plus(y.scaled(AddendScale(v))), min(xPrecision, yPrecision, precisionOf(v))
	case ir.OpMul:
		for i, factor := range v.Args {
			if f.IsInvariant(factor, loop) {
				x, precision := arg(1 - i)
				return x.times(factor), min(precision, precisionOf(v))
			}
		}
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		if v.Args[1].IsConst() {
			x, precision := arg(0)
			return shifted(v, x, precision)
		}
	case ir.OpSExt:
		x, precision := arg(0)
		return x, signExtended(precision)
	case ir.OpZExt:
		x, precision := arg(0)
		return x, min(precision, Approximate)
	case ir.OpTrunc:
		x, precision := arg(0)
		return x, min(precision, Modular)
	case ir.OpBitcast, ir.OpIntToPtr:
		if v.Type.IsPtr() {
			return arg(0)
		}
	}
	return nil, NoStep
}

// precisionOf returns the best precision that a step keeps through the arithmetic of v.
func precisionOf(v *ir.Value) Precision {
	if v.Type.Bits() == 64 || v.Flags&ir.NoSignedWrap != 0 {
		return Exact
	}
	return Modular
}

func signExtended(p Precision) Precision {
	if p == Modular {
		return Approximate
	}
	return p
}

// shifted returns the step of a shift by a constant, from that of its first argument.
func shifted(shift *ir.Value, s Step, precision Precision) (Step, Precision) {
	count := shiftCount(shift)
	if shift.Op == ir.OpShl {
		return s.scaled(1 << count), min(precision, precisionOf(shift))
	}
	quotient := slices.Clone(s)
	for i, t := range s {
		if t.Factor>>count<<count != t.Factor {
			return nil, NoStep
		}
		quotient[i].Factor >>= count
	}
	return quotient, min(precision, Approximate)
}

func shiftCount(shift *ir.Value) uint64 { return shift.Args[1].Aux % uint64(shift.Type.Bits()) }

// has reports whether some term has the invariants of t.
func (s Step) has(t Term) bool {
	_, found := slices.BinarySearchFunc(s, t, compareTerms)
	return found
}

func (s Step) scaled(factor int64) (product Step) {
	for _, t := range s {
		if t.Factor*factor != 0 {
			product = append(product, Term{t.Factor * factor, t.Invariants})
		}
	}
	return product
}

func (s Step) times(invariant *ir.Value) Step {
	if invariant.IsConst() {
		return s.scaled(invariant.Int())
	}
	var product Step
	for _, t := range s {
		invariants := append(slices.Clip(t.Invariants), invariant)
		slices.SortFunc(invariants, compareIDs)
		product = append(product, Term{t.Factor, invariants})
	}
	slices.SortFunc(product, compareTerms)
	return product
}

func (s Step) plus(other Step) Step {
	if len(other) == 0 {
		return s
	}
	sum := slices.Clone(s)
	for _, t := range other {
		if i, found := slices.BinarySearchFunc(sum, t, compareTerms); found {
			sum[i].Factor += t.Factor
		} else {
			sum = slices.Insert(sum, i, t)
		}
	}
	return slices.DeleteFunc(sum, func(t Term) bool { return t.Factor == 0 })
}

func compareIDs(x, y *ir.Value) int { return cmp.Compare(x.ID, y.ID) }

func compareTerms(x, y Term) int { return slices.CompareFunc(x.Invariants, y.Invariants, compareIDs) }

// WithOnes returns what the step is if some invariants are 1.
func (s Step) WithOnes(ones []*ir.Value) (sum Step) {
	for _, t := range s {
		others := slices.DeleteFunc(slices.Clone(t.Invariants), func(v *ir.Value) bool { return slices.Contains(ones, v) })
		sum = sum.plus(Step{{t.Factor, others}})
	}
	return sum
}

// Equal reports whether two steps have the same terms.
func (s Step) Equal(other Step) bool {
	return slices.EqualFunc(s, other, func(x, y Term) bool { return x.Factor == y.Factor && compareTerms(x, y) == 0 })
}

// Constant returns the step, if it has no invariants.
func (s Step) Constant() (n int64, ok bool) {
	switch {
	case len(s) == 0:
		return 0, true
	case len(s) == 1 && len(s[0].Invariants) == 0:
		return s[0].Factor, true
	}
	return 0, false
}

// Emit computes the step in the integer type t. The function gives what stands for an invariant there.
func (s Step) Emit(b *ir.Builder, t ir.Type, form func(*ir.Value) *ir.Value) *ir.Value {
	sum := b.ConstInt(t, 0)
	for i, term := range s {
		product := b.ConstInt(t, term.Factor)
		for _, x := range term.Invariants {
			product = b.Binary(ir.OpMul, b.Resize(ir.OpSExt, t, form(x)), product)
		}
		if i == 0 {
			sum = product
		} else {
			sum = b.Binary(ir.OpAdd, sum, product)
		}
	}
	return sum
}
