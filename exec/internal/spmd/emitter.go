package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// emitter builds a function in which variables may be assigned many times. Reads are placeholders
// until finish, when the whole graph is known and phis can be placed (after Braun et al. 2013).
type emitter struct {
	*ir.Builder
	reads []pendingRead
	phis  []*ir.Value
	heads []bool // by block ID: every cycle passes through one
}

// variable holds the last value assigned in each block.
type variable struct {
	t    ir.Type
	last map[*ir.Block]*ir.Value
}

type pendingRead struct {
	placeholder *ir.Value
	variable    *variable
	block       *ir.Block
}

func newEmitter(f *ir.Func) *emitter { return &emitter{Builder: ir.NewBuilder(f.NewBlock())} }

func newVariable(t ir.Type) *variable { return &variable{t: t, last: map[*ir.Block]*ir.Value{}} }

// declare returns a new variable that holds x.
func (e *emitter) declare(x *ir.Value) *variable {
	v := newVariable(x.Type)
	e.write(v, x)
	return v
}

func (e *emitter) write(v *variable, x *ir.Value) { v.last[e.Block] = x }

func (e *emitter) read(v *variable) *ir.Value {
	if x := v.last[e.Block]; x != nil {
		return x
	}
	placeholder := e.NewValue(ir.OpInvalid, v.t)
	e.reads = append(e.reads, pendingRead{placeholder, v, e.Block})
	e.write(v, placeholder)
	return placeholder
}

// newBlock returns a block that is as cold as the current one.
func (e *emitter) newBlock() *ir.Block {
	b := e.NewBlock()
	b.Cold = e.Block.Cold
	return b
}

// enter jumps to b and continues there.
func (e *emitter) enter(b *ir.Block) *ir.Block {
	e.Jump(b)
	e.Block = b
	return b
}

// leaveUnless goes on in a new block if condition holds, and to other if not.
func (e *emitter) leaveUnless(condition *ir.Value, other *ir.Block) {
	next := e.newBlock()
	e.Branch(condition, next, other)
	e.Block = next
}

// repeatIf goes back to head if condition holds, and on in a new block if not.
func (e *emitter) repeatIf(condition *ir.Value, head *ir.Block) {
	next := e.newBlock()
	e.Branch(condition, head, next)
	e.Block = next
}

// countTo emits body for each I32 from 0 to count, which is at least 1.
func (e *emitter) countTo(count *ir.Value, body func(i *ir.Value)) {
	zero := e.ConstInt(ir.I32, 0)
	if count.IsInt(1) {
		body(zero)
		return
	}
	counter := e.declare(zero)
	head := e.enter(e.newBlock())
	i := e.read(counter)
	body(i)
	next := e.BinaryInt(ir.OpAdd, i, 1)
	e.write(counter, next)
	e.repeatIf(e.Binary(ir.OpSLt, next, count), head)
}

// finish resolves every read and leaves the function swept and sorted.
func (e *emitter) finish() {
	e.SortBlocks()
	e.findHeads()
	for _, r := range e.reads {
		if r.block == e.Entry() || len(r.block.Preds) == 0 {
			r.placeholder.ReplaceWith(e.Undef(r.variable.t))
			continue
		}
		r.placeholder.ReplaceWith(e.valueAtStart(r.variable, r.block, false))
	}
	for e.removeTrivialPhis() {
	}
	e.Sweep()
}

func (e *emitter) valueAtEnd(v *variable, b *ir.Block) *ir.Value {
	if x := v.last[b]; x != nil {
		return x
	}
	return e.valueAtStart(v, b, true)
}

// findHeads marks the targets of backward edges.
func (e *emitter) findHeads() {
	seen := make([]bool, e.NumBlocks())
	e.heads = make([]bool, e.NumBlocks())
	for _, b := range e.Blocks {
		e.heads[b.ID] = slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return !seen[pred.ID] })
		seen[b.ID] = true
	}
}

// valueAtStart finds what v holds on entry to b. If b does not assign v, that is its last value too.
// Only a head gets a phi before its inputs are known: most variables merely pass through most joins.
func (e *emitter) valueAtStart(v *variable, b *ir.Block, unassigned bool) *ir.Value {
	var x *ir.Value
	if e.heads[b.ID] {
		x = e.newPhi(v, b)
		if unassigned {
			v.last[b] = x
		}
	}
	inputs := make([]*ir.Value, 0, 4)
	for _, pred := range b.Preds {
		inputs = append(inputs, e.valueAtEnd(v, pred))
	}
	switch {
	case x != nil:
		x.Args = append(x.Args, inputs...)
	case unassigned && v.last[b] != nil: // found meanwhile, on the way round a loop
		x = v.last[b]
	case len(inputs) == 0:
		x = e.Undef(v.t)
	case slices.ContainsFunc(inputs, func(input *ir.Value) bool { return input != inputs[0] }):
		x = e.newPhi(v, b)
		x.Args = append(x.Args, inputs...)
	default:
		x = inputs[0]
	}
	if unassigned {
		v.last[b] = x
	}
	return x
}

func (e *emitter) newPhi(v *variable, b *ir.Block) *ir.Value {
	phi := b.NewPhi(v.t)
	e.phis = append(e.phis, phi)
	return phi
}

func (e *emitter) removeTrivialPhis() (removed bool) {
	for _, phi := range e.phis {
		if phi.Op != ir.OpPhi {
			continue
		}
		phi.ResolveArgs()
		if only := onlyInput(phi); only != nil {
			phi.ReplaceWith(only)
			removed = true
		}
	}
	return removed
}

// onlyInput returns the one value, other than itself, that a phi merges, or nil if there are several.
func onlyInput(phi *ir.Value) *ir.Value {
	var only *ir.Value
	for _, arg := range phi.Args {
		if arg == phi || arg == only {
			continue
		}
		if only != nil {
			return nil
		}
		only = arg
	}
	return only
}
