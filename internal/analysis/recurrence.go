package analysis

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Recurrence is a phi whose next value is a chain of operations on the phi itself:
//
//	%i    = phi i32 entry: 0, body: %next
//	%half = add i32 %i, %a                    Op is add, and the updates are +%a and -%b
//	%next = sub i32 %half, %b
//
// It says nothing of the operands, which may change with the loop.
type Recurrence struct {
	Phi, Start, Next *ir.Value
	// Op is OpAdd for any mix of Add, Sub and PtrAdd. Otherwise it is the one operation of all the updates: an
	// associative one, or a shift or a quotient with the phi on its left.
	Op      ir.Op
	Updates []Update // from the phi to Next
}

// Update is one operation of a recurrence.
type Update struct {
	*ir.Value
	Arg int // the argument that is not in the chain
}

// Operand returns what the update combines with the phi.
func (u Update) Operand() *ir.Value { return u.Args[u.Arg].Resolved() }

// Scale returns how many times the update of a sum adds its operand, which is read as signed.
func (u Update) Scale() int64 { return AddendScale(u.Value) }

// maxChainSearch bounds the values that are looked at on the way from the next value back to the phi.
const maxChainSearch = 64

// RecurrenceThrough finds the chain from a phi of integers or pointers to one of its arguments. It leaves Start nil.
// It needs no loops and follows replacements, so it also serves while a function is being rewritten.
func RecurrenceThrough(phi, next *ir.Value) (r Recurrence, ok bool) {
	r = Recurrence{Phi: phi, Next: next.Resolved()}
	r.Op = chainOp(r.Next)
	if r.Op == ir.OpInvalid {
		return r, false
	}
	budget := maxChainSearch
	ok = r.findChain(r.Next, &budget)
	return r, ok
}

func chainOp(v *ir.Value) ir.Op {
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpPtrAdd:
		return ir.OpAdd
	case ir.OpMul, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpSDiv, ir.OpUDiv:
		return v.Op
	}
	if v.Op.In(ir.ClassBitwise | ir.ClassMinMax) {
		return v.Op
	}
	return ir.OpInvalid
}

// findChain lists the updates that lead from the phi to v.
func (r *Recurrence) findChain(v *ir.Value, budget *int) bool {
	if v == r.Phi {
		return true
	}
	*budget--
	if *budget < 0 || chainOp(v) != r.Op {
		return false
	}
	for i, arg := range v.Args {
		mayLead := i == 0 || v.Op.Is(ir.Commutative)
		if mayLead && r.findChain(arg.Resolved(), budget) {
			r.Updates = append(r.Updates, Update{v, 1 - i})
			return true
		}
	}
	return false
}

// RecurrenceOf returns the recurrence of a phi in the header of a simple loop. It returns nil for any other value.
func (f *Func) RecurrenceOf(phi *ir.Value) *Recurrence {
	loop := f.Loops().HeadedBy(phi.Block)
	if phi.Op != ir.OpPhi || loop == nil || !loop.IsSimple() {
		return nil
	}
	if r, known := f.values.recurrences[phi]; known {
		return r
	}
	if f.values.recurrences == nil {
		f.values.recurrences = map[*ir.Value]*Recurrence{}
	}
	var found *Recurrence
	if r, ok := RecurrenceThrough(phi, loop.Next(phi)); ok {
		r.Start, found = loop.Initial(phi), &r
	}
	f.values.recurrences[phi] = found
	return found
}

// NoWrap returns those of NoSignedWrap and NoUnsignedWrap that hold for every update.
func (r *Recurrence) NoWrap() ir.Flags {
	flags := ir.NoSignedWrap | ir.NoUnsignedWrap
	for _, u := range r.Updates {
		flags &= u.Flags
	}
	return flags
}

// ConstantStep returns what each iteration adds, if r is a sum of constants. That of a pointer is in bytes.
func (r *Recurrence) ConstantStep() (step int64, ok bool) {
	if r.Op != ir.OpAdd {
		return 0, false
	}
	for _, u := range r.Updates {
		if !u.Operand().IsConst() {
			return 0, false
		}
		step += u.Operand().Int() * u.Scale()
	}
	return r.Phi.Type.Signed(uint64(step)), true
}

// IsGeometric reports whether r is shifted, multiplied or divided by constants.
func (r *Recurrence) IsGeometric() bool {
	scales := r.Op == ir.OpMul || r.Op.In(ir.ClassShift|ir.ClassDivision)
	return scales && !slices.ContainsFunc(r.Updates, func(u Update) bool { return !u.Operand().IsConst() })
}
