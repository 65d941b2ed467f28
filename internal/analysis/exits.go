package analysis

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// CountedExit is a test that every iteration of a loop passes, and that compares a counter with a limit to leave it.
// A counter is a recurrence that adds invariants, or is geometric. All spellings of a test are read one way:
//
//	for (k = 0; k < n; k++)             goes on while k     Below  n
//	for (k = n; k--;)                   goes on while k     Unlike 0
//	for (k = n; k > 0; k >>= 1)         goes on while k     Above  0
//	do ... while (!(++p > last))        goes on while p + 4 Below  last, or equal
type CountedExit struct {
	Block   *ir.Block // ends with the test
	Counter *Recurrence
	// Tested is the counter's phi or its next value, plus Offset. It is extended before the comparison if Extension
	// is OpSExt or OpZExt.
	Tested    *ir.Value
	AfterStep bool
	Offset    int64
	Extension ir.Op

	Relation        Relation
	Signed, OrEqual bool // of Below and Above
	Limit           *ir.Value
	// Reloaded is set if the limit or the step is no invariant, but comes from plain loads at fixed addresses. Most
	// likely they stayed in the loop only for fear of aliasing, but that is not proved.
	Reloaded bool
}

// Relation is how a counter stands to its limit while the loop goes on.
type Relation uint8

// The relations.
const (
	Unlike Relation = iota
	Below
	Above
)

// CountedExits returns those of a loop, the last to be tested first. A loop that is not simple has none.
func (f *Func) CountedExits(loop *ir.Loop) []CountedExit {
	exits, known := f.values.countedExits[loop]
	if known {
		return exits
	}
	for _, b := range f.certainExits(loop) {
		if exit, ok := f.countedExitAt(b, loop); ok {
			exits = append(exits, exit)
		}
	}
	if f.values.countedExits == nil {
		f.values.countedExits = map[*ir.Loop][]CountedExit{}
	}
	f.values.countedExits[loop] = exits
	return exits
}

// IsCounted reports whether a loop has a counted exit.
func (f *Func) IsCounted(loop *ir.Loop) bool { return len(f.CountedExits(loop)) > 0 }

// certainExits returns the blocks that may leave a simple loop and that every whole iteration passes once, last first.
func (f *Func) certainExits(loop *ir.Loop) (blocks []*ir.Block) {
	if !loop.IsSimple() {
		return nil
	}
	for b := loop.Latch(); loop.Contains(b); b = f.Dominators().Parent(b) {
		if f.Loops().Of(b) == loop && loop.ExitFrom(b) != nil {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func (f *Func) countedExitAt(b *ir.Block, loop *ir.Loop) (CountedExit, bool) {
	test, staysIfTrue := b.Terminator().Args[0], loop.Contains(b.Succs[0])
	if !test.Op.In(ir.ClassIntCompare) {
		return CountedExit{}, false
	}
	for side, counted := range test.Args {
		exit := CountedExit{Block: b, Limit: test.Args[1-side]}
		if !f.findCounter(&exit, counted, loop) || !f.isFixed(exit.Limit, loop, maxDepth) {
			continue
		}
		exit.Reloaded = exit.Reloaded || !f.IsInvariant(exit.Limit, loop)
		if test.Op.In(ir.ClassEquality) {
			return exit, (test.Op == ir.OpNe) == staysIfTrue
		}
		exit.Signed = test.Op == ir.OpSLt || test.Op == ir.OpSLe
		exit.OrEqual = (test.Op == ir.OpSLe || test.Op == ir.OpULe) == staysIfTrue
		exit.Relation = Above
		if (side == 0) == staysIfTrue {
			exit.Relation = Below
		}
		return exit, true
	}
	return CountedExit{}, false
}

// findCounter fills in how v comes from a counter of the loop, and reports whether it does.
func (f *Func) findCounter(exit *CountedExit, v *ir.Value, loop *ir.Loop) bool {
	if v.Op.IsExtension() {
		exit.Extension, v = v.Op, v.Args[0]
	}
	exit.Tested = v
	for loop.Defines(v) {
		for _, phi := range loop.Header.Phis() {
			if v == phi || v == loop.Next(phi) && f.RecurrenceOf(phi) != nil {
				exit.Counter, exit.AfterStep = f.RecurrenceOf(phi), v != phi
				return f.isCounter(exit, loop)
			}
		}
		if AddendScale(v) == 0 || !v.Args[1].IsConst() {
			break
		}
		v, exit.Offset = v.Args[0], exit.Offset+v.Args[1].Int()*AddendScale(v)
	}
	return false
}

func (f *Func) isCounter(exit *CountedExit, loop *ir.Loop) bool {
	r := exit.Counter
	if r == nil || r.Op != ir.OpAdd {
		return r != nil && r.IsGeometric()
	}
	for _, u := range r.Updates {
		if !f.isFixed(u.Operand(), loop, maxDepth) {
			return false
		}
		exit.Reloaded = exit.Reloaded || !f.IsInvariant(u.Operand(), loop)
	}
	return true
}

// isFixed reports whether v is invariant, or would be if plain loads from fixed addresses were.
func (f *Func) isFixed(v *ir.Value, loop *ir.Loop, depth int) bool {
	if f.IsInvariant(v, loop) {
		return true
	}
	isPlain := v.Op.Is(ir.Pure) || v.Op == ir.OpLoad && !v.HasEffects()
	return depth > 0 && isPlain && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !f.isFixed(arg, loop, depth-1) })
}

// ConstantStep returns the constant that each iteration adds to the counter, and how far from the counter's start
// the first test finds it.
func (e *CountedExit) ConstantStep() (step, lead int64, ok bool) {
	step, ok = e.Counter.ConstantStep()
	lead = e.Offset
	if e.AfterStep {
		lead += step
	}
	return step, e.Tested.Type.Signed(uint64(lead)), ok
}
