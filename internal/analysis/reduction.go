package analysis

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Reduction is a phi that only collects terms with one operation, on all paths or on some. Nothing else in the loop
// looks at the result so far.
//
//	%count = phi i32 entry: 0, body: %next
//	%more  = add i32 %count, %x                  an update
//	%next  = select i32 %large, %more, %count    a choice between results so far
type Reduction struct {
	Phi *ir.Value
	// Op is OpAdd for any mix of Add and Sub, and OpFAdd for any mix of FAdd, FSub and FMA.
	Op ir.Op
	// Updates gives, for each update, the place of the result so far among its arguments.
	Updates map[*ir.Value]int
}

// ReductionOf returns the reduction of a phi of integers, whose terms may come in any order, or else nil.
func (f *Func) ReductionOf(phi *ir.Value) *Reduction {
	return f.ScanOf(phi, everywhere)
}

// ScanOf is ReductionOf for the part of a loop that makes the phi's next value. The rest may look at the result so far.
func (f *Func) ScanOf(phi *ir.Value, isInPart func(*ir.Value) bool) *Reduction {
	if !phi.Type.IsInt() {
		return nil
	}
	return f.findReduction(phi, isInPart)
}

func everywhere(*ir.Value) bool { return true }

// SumOf returns the reduction of a phi that adds floats, or else nil. Its result depends on the order of its terms.
func (f *Func) SumOf(phi *ir.Value) *Reduction {
	if !phi.Type.IsFloat() {
		return nil
	}
	return f.findReduction(phi, everywhere)
}

func (f *Func) findReduction(phi *ir.Value, isInPart func(*ir.Value) bool) *Reduction {
	loop := f.Loops().HeadedBy(phi.Block)
	if phi.Op != ir.OpPhi || loop == nil || !loop.IsSimple() {
		return nil
	}
	chain := map[*ir.Value]bool{phi: true}
	isInChain := func(v *ir.Value) bool { return chain[v] }
	var links []*ir.Value
	for v := range loop.Values {
		if v != phi && isInPart(v) && slices.ContainsFunc(v.Args, isInChain) {
			chain[v], links = true, append(links, v)
		}
	}
	r := &Reduction{Phi: phi, Updates: map[*ir.Value]int{}}
	for _, v := range links {
		if !r.admit(v, isInChain) {
			return nil
		}
	}
	// Only a phi comes before a value that it uses.
	readsChain := func(v *ir.Value) bool { return !chain[v] && isInPart(v) && slices.ContainsFunc(v.Args, isInChain) }
	if len(r.Updates) == 0 || !chain[loop.Next(phi)] || ir.Any(loop.Values, readsChain) {
		return nil
	}
	return r
}

// admit reports whether v, which uses the result so far, is a choice or an update.
func (r *Reduction) admit(v *ir.Value, isInChain func(*ir.Value) bool) bool {
	isTerm := func(arg *ir.Value) bool { return !isInChain(arg) }
	switch v.Op {
	case ir.OpPhi:
		return !slices.ContainsFunc(v.Args, isTerm)
	case ir.OpSelect:
		return isTerm(v.Args[0]) && !slices.ContainsFunc(v.Args[1:], isTerm)
	}
	place := slices.IndexFunc(v.Args, isInChain)
	op := collectingOp(v.Op, place)
	isMixed := len(r.Updates) > 0 && op != r.Op
	r.Op, r.Updates[v] = op, place
	return op != ir.OpInvalid && !isMixed && !slices.ContainsFunc(v.Args[place+1:], isInChain)
}

// collectingOp returns the Op of a reduction whose result so far is the argument of op at some place.
func collectingOp(op ir.Op, place int) ir.Op {
	switch {
	case op == ir.OpAdd, op == ir.OpSub && place == 0:
		return ir.OpAdd
	case op == ir.OpFAdd, op == ir.OpFSub && place == 0, op == ir.OpFMA && place == 2:
		return ir.OpFAdd
	case op == ir.OpMul, op.In(ir.ClassBitwise | ir.ClassMinMax):
		return op
	}
	return ir.OpInvalid
}
