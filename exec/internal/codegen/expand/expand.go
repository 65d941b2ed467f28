// Package expand rewrites the IR operations that a machine has no instructions for into ones that it has.
//
// It walks each block once and asks the Machine about each operation. What it puts in an operation's place is asked
// about in turn, so a rule may use any simpler operation. For a machine with no minimum of scalars:
//
//	%m = smin i8 %a, %b    =>    %x = sext i32 %a
//	                             %y = sext i32 %b
//	                             %less = slt bool %x, %y
//	                             %wide = select i32 %less, %x, %y
//	                             %m = trunc i8 %wide
//
// Afterwards, integers of 8 and 16 bits only meet operations whose low bits depend on low bits alone.
// A scalar division has a divisor that cannot trap. There is no MemCopy, MemZero or FToUI, no
// atomic update but Add and Xchg on shared memory, and only what the Machine accepts of the rest.
package expand

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Machine reports whether the target can do v by itself. It is asked about the operations on which
// targets differ: arithmetic on 32 and 64 bits, and masked access to memory.
type Machine func(v *ir.Value) bool

type expander struct {
	*ir.Builder
	native  Machine
	ranges  analysis.Ranges
	scratch [2]*ir.Value // allocas for a vector's lanes and for its indexes
}

// Func rewrites f, whose blocks must be in reverse postorder. New blocks go to the end.
func Func(f *ir.Func, native Machine) {
	e := &expander{Builder: ir.NewBuilder(f.Entry()), native: native, ranges: analysis.Ranges{Geometry: &analysis.Geometry{}}}
	var values []*ir.Value
	for _, b := range f.Blocks {
		succs := b.Succs
		values = append(values[:0], b.Values...)
		e.Block, b.Values, b.Succs = b, b.Values[:0], nil
		for _, v := range values {
			v.ResolveArgs()
			e.Pos = v.Pos
			if replacement := e.place(v); replacement == nil {
				v.Remove()
			} else if replacement != v {
				v.ReplaceWith(replacement)
			}
		}
		e.Block.Succs = succs
		for _, succ := range succs {
			succ.Preds[succ.PredIndex(b)] = e.Block
		}
	}
	for _, alloca := range e.scratch {
		if alloca != nil {
			alloca.Block, f.Entry().Values = f.Entry(), slices.Insert(f.Entry().Values, 0, alloca)
		}
	}
	f.Sweep()
}

// place appends v or its expansion, and returns the value that stands for it, if it has a result.
func (e *expander) place(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.OpMemCopy, ir.OpMemZero:
		e.bulk(v)
		return nil
	case ir.OpAtomic, ir.OpCmpXchg:
		return e.atomic(v)
	case ir.OpLoadLanes, ir.OpStoreLanes, ir.OpGather, ir.OpScatter:
		return e.lanes(v)
	}
	if v.Op.Is(ir.Lanewise) {
		if replacement := e.arithmetic(v); replacement != nil {
			return replacement
		}
	}
	return e.keep(v)
}

func (e *expander) keep(v *ir.Value) *ir.Value {
	v.Pos = e.Pos
	e.Block.Append(v)
	return v
}

// op is Emit for a lanewise operation that may itself need expanding.
func (e *expander) op(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	var bits [3]uint64
	for i, arg := range args {
		if !arg.IsConst() {
			return e.place(e.NewValue(op, t, args...))
		}
		bits[i] = arg.Aux
	}
	return e.Const(t, ir.Eval(op, t, args[0].Type, bits[0], bits[1], bits[2]))
}

func (e *expander) binary(op ir.Op, x, y *ir.Value) *ir.Value {
	if op.IsCompare() {
		return e.op(op, ir.Bool.Like(x.Type), x, y)
	}
	return e.op(op, x.Type, x, y)
}

func (e *expander) binaryInt(op ir.Op, x *ir.Value, n int64) *ir.Value {
	return e.binary(op, x, e.ConstInt(x.Type, n))
}

// convert changes the lanes of x to elem.
func (e *expander) convert(op ir.Op, elem ir.Type, x *ir.Value) *ir.Value {
	return e.op(op, elem.Like(x.Type), x)
}

func (e *expander) choose(condition, x, y *ir.Value) *ir.Value {
	switch {
	case !condition.IsConst():
		return e.Select(condition, x, y)
	case condition.Aux != 0:
		return x
	}
	return y
}

// newBlock returns a block that runs about as often as the current one.
func (e *expander) newBlock() *ir.Block {
	b := e.NewBlock()
	b.Cold = e.Block.Cold
	return b
}

// loop runs body at least once. The body takes its state, and gives the next one and whether to go on.
func (e *expander) loop(first *ir.Value, body func(state *ir.Value) (next, again *ir.Value)) {
	header, exit := e.newBlock(), e.newBlock()
	e.Jump(header)
	e.Block = header
	state := header.NewPhi(first.Type, first, first)
	next, again := body(state)
	state.Args[1] = next
	e.Branch(again, header, exit)
	e.Block = exit
}

// either runs one of two pieces of code, and returns its result, which may be nil for both.
func (e *expander) either(condition *ir.Value, ifTrue, ifFalse func() *ir.Value) *ir.Value {
	sides, join := [...]*ir.Block{e.newBlock(), e.newBlock()}, e.newBlock()
	e.Branch(condition, sides[0], sides[1])
	var results [2]*ir.Value
	for i, side := range [...]func() *ir.Value{ifTrue, ifFalse} {
		e.Block = sides[i]
		results[i] = side()
		e.Jump(join)
	}
	e.Block = join
	if results[0] == nil || results[0].Type == ir.Void {
		return nil
	}
	return join.NewPhi(results[0].Type, results[:]...)
}
