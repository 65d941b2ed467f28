package spirv

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

func flowStatements() []rule[statement] {
	return []rule[statement]{
		{246, "LoopMerge", (*function).loopMerge},
		{247, "SelectionMerge", ignore[*function]},
		{249, "Branch", func(f *function) { f.jump(f.target()) }},
		{250, "BranchConditional", func(f *function) { f.branch(f.scalarOperand(kindBool).Value, f.target(), f.target()) }},
		{251, "Switch", (*function).switchOn},
		{253, "Return", (*function).returnNothing},
		{254, "ReturnValue", (*function).returnValue},
		{255, "Unreachable", (*function).unreachable},
	}
}

// target reads a label.
func (f *function) target() *ir.Block {
	l := read[*label](f.reader, "a label")
	if l.owner != f.routine {
		f.failf("the label belongs to another function")
	}
	return f.blockOf(l)
}

func (f *function) blockOf(l *label) *ir.Block {
	if l.block == nil {
		l.block, f.pending = f.NewBlock(), append(f.pending, l)
	}
	return l.block
}

// noteOrigin records which block of the module the open one stands for, as phis name it so.
func (f *function) noteOrigin() {
	f.origins = append(f.origins, make([]*label, f.NumBlocks()-len(f.origins))...)
	f.origins[f.Block.ID] = f.current
}

func (f *function) jump(to *ir.Block) {
	f.noteOrigin()
	f.Jump(to)
}

func (f *function) branch(condition *ir.Value, ifTrue, ifFalse *ir.Block) {
	f.noteOrigin()
	if ifTrue == ifFalse {
		f.Jump(ifTrue)
	} else {
		f.Branch(condition, ifTrue, ifFalse)
	}
}

// loopMerge takes the wish to unroll. DontUnroll is not heeded: at some levels clang puts it on every loop.
func (f *function) loopMerge() {
	const unroll, firstWithLiteral, partialCount = 0x1, 0x8, 0x100
	f.word()
	f.word()
	switch control := f.word(); {
	case control&partialCount != 0:
		for range bits.OnesCount32(control & (partialCount - firstWithLiteral)) {
			f.word()
		}
		f.Block.Unroll = int32(min(f.word(), math.MaxInt32))
	case control&unroll != 0:
		f.Block.Unroll = ir.UnrollFully
	}
}

type switchCase struct {
	value  *ir.Value
	target *ir.Block
}

func (f *function) switchOn() {
	// All the tests that lead to one target share an edge into it, so its phis have one argument for them.
	open, edges := f.Block, map[*ir.Block]*ir.Block{}
	edge := func() *ir.Block {
		target := f.target()
		if edges[target] == nil {
			f.Block = f.NewBlock()
			f.jump(target)
			edges[target], f.Block = f.Block, open
		}
		return edges[target]
	}
	x, otherwise := f.scalarOperand(kindInt).Value, edge()
	var cases []switchCase
	for f.more() {
		cases = append(cases, switchCase{f.Const(x.Type, f.literal(x.Type)), edge()})
	}
	slices.SortFunc(cases, func(a, b switchCase) int { return cmp.Compare(a.value.Int(), b.value.Int()) })
	f.search(x, cases, otherwise)
}

// search halves the sorted cases until few are left, and tries each of those.
func (f *function) search(x *ir.Value, cases []switchCase, otherwise *ir.Block) {
	const fewCases = 4
	if len(cases) == 0 {
		f.Jump(otherwise)
		return
	}
	rest, tried := f.NewBlock(), 1
	if len(cases) <= fewCases {
		f.Branch(f.Binary(ir.OpEq, x, cases[0].value), cases[0].target, rest)
	} else {
		low := f.NewBlock()
		tried = len(cases) / 2
		f.Branch(f.Binary(ir.OpSLt, x, cases[tried].value), low, rest)
		f.Block = low
		f.search(x, cases[:tried], otherwise)
	}
	f.Block = rest
	f.search(x, cases[tried:], otherwise)
}

func (f *function) returnNothing() {
	if !f.routine.returns.is(kindVoid) {
		f.failf("the function must return a value")
	}
	f.Return()
}

func (f *function) returnValue() {
	x := f.operandOf(f.routine.returns)
	if !x.t.is(aggregates) {
		f.Return(x.Value)
		return
	}
	f.copy(f.Params[0], x.Value, x.t.size)
	f.Return()
}

func (f *function) unreachable() {
	if f.Result == ir.Void {
		f.Return()
	} else {
		f.Return(f.Undef(f.Result))
	}
}

// phi is an OpPhi whose operands may not be defined yet.
type phi struct {
	at    int
	t     *dataType
	block *ir.Block
	// v is the IR's phi or, for an aggregate, the memory that each predecessor fills. The value is a copy of
	// that, since it may still be needed after the next has been written.
	v *ir.Value
}

func (f *function) phi(t *dataType) *ir.Value {
	f.expect(t, storable)
	if t.is(aggregates) {
		incoming := f.temporary(t)
		f.phis = append(f.phis, phi{f.at, t, f.Block, incoming})
		return f.snapshot(t, incoming)
	}
	v := f.Block.NewPhi(t.ir)
	v.Pos, f.phis = f.line, append(f.phis, phi{f.at, t, f.Block, v})
	return v
}

func (f *function) completePhis() {
	for _, p := range f.phis {
		f.seek(p.at)
		operands := map[*label][]uint32{}
		for f.rest = f.rest[2:]; f.more(); {
			operand := f.rest
			f.word()
			operands[read[*label](f.reader, "a label")] = operand
		}
		for _, pred := range p.block.Preds {
			if pred == f.Entry() || operands[f.origins[pred.ID]] == nil {
				f.failf("it has no value for one of the ways into its block")
			}
			f.Block, f.rest = pred, operands[f.origins[pred.ID]]
			if x := f.operandOf(p.t); p.t.is(aggregates) {
				f.copy(p.v, x.Value, p.t.size)
			} else {
				p.v.Args = append(p.v.Args, x.Value)
			}
		}
	}
}
