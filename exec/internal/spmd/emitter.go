package spmd

import "github.com/weftcl/weft/internal/ir"

// emitter builds a function in which variables may be assigned many times. Reads are placeholders
// until finish, when the whole graph is known and phis can be placed.
type emitter struct {
	*ir.Builder
	unresolved []*variable
}

// variable holds the last value assigned in each block, and the reads that came before any.
type variable struct {
	t     ir.Type
	last  map[*ir.Block]*ir.Value
	reads []pendingRead
}

type pendingRead struct {
	placeholder *ir.Value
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
	switch n := len(v.reads); {
	case n == 0:
		e.unresolved = append(e.unresolved, v)
	case v.reads[n-1].block == e.Block:
		return v.reads[n-1].placeholder
	}
	placeholder := e.NewValue(ir.OpInvalid, v.t)
	v.reads = append(v.reads, pendingRead{placeholder, e.Block})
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
