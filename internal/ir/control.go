package ir

// AddBlock returns a new block that is as cold as the open one.
func (b *Builder) AddBlock() *Block {
	block := b.NewBlock()
	block.Cold = b.Block.Cold
	return block
}

// Enter jumps to a block and continues there.
func (b *Builder) Enter(block *Block) *Block {
	b.Jump(block)
	b.Block = block
	return block
}

// LeaveUnless goes on in a new block if condition holds, and to other if not.
func (b *Builder) LeaveUnless(condition *Value, other *Block) {
	next := b.AddBlock()
	b.Branch(condition, next, other)
	b.Block = next
}

// LeaveIf goes to other if condition holds, and on in a new block if not.
func (b *Builder) LeaveIf(condition *Value, other *Block) {
	next := b.AddBlock()
	b.Branch(condition, other, next)
	b.Block = next
}

// CountTo emits body for each I32 from 0 to count, which is at least 1. It needs Finish.
func (b *Builder) CountTo(count *Value, body func(i *Value)) {
	zero := b.ConstInt(I32, 0)
	if count.IsInt(1) {
		body(zero)
		return
	}
	counter := b.Declare(zero)
	head := b.Enter(b.AddBlock())
	i := b.Read(counter)
	body(i)
	next := b.BinaryInt(OpAdd, i, 1)
	b.Assign(counter, next)
	b.LeaveIf(b.Binary(OpSLt, next, count), head)
}
