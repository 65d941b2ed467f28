package mir

import "github.com/weftcl/weft/internal/ir"

// Builder appends instructions. Selection repeats itself for every piece of a vector and at every use
// of a value, so the builder reuses an equal instruction that dominates the new one, and places one
// that is invariant in a loop before the loop. Blocks must therefore be filled in order, and then be
// given their terminators in reverse order.
type Builder struct {
	*Func
	Block *Block
	Slice uint8

	pos        int32
	lastEffect Value
	known      []Value // an open-addressed set of the instructions that may be reused
	numKnown   int
}

// NewBuilder returns a builder that appends to the entry.
func NewBuilder(f *Func) *Builder {
	size := 64
	for size < cap(f.Insts) {
		size *= 2
	}
	return &Builder{Func: f, Block: f.Blocks[0], known: make([]Value, size)}
}

// SetPos gives the following instructions a source position.
func (b *Builder) SetPos(pos *ir.Pos) {
	if pos != b.Positions[b.pos] {
		b.pos = int32(len(b.Positions))
		b.Positions = append(b.Positions, pos)
	}
}

// SetLane says which lane of a vector the following instructions start at.
func (b *Builder) SetLane(lane int) { b.Slice = uint8(min(lane/SliceLanes, 255)) }

// Emit appends an instruction, or finds one with the same result.
func (b *Builder) Emit(o Operation) Value {
	info := &b.Target.Ops[o.Op]
	traits := info.Traits
	if o.Area != NoArea && traits&Addresses == 0 {
		traits |= Reads
	}
	if traits&(Effects|Reads|SetsFlags|ReadsFlags) != 0 {
		return b.add(&o, traits, info.Class, b.Block)
	}
	block := b.outermost(&o)
	// Keeping what is read from a slot is no better than reading it again.
	if traits&InMemory != 0 && block == b.Block {
		return b.add(&o, traits, info.Class, b.Block)
	}
	entry := b.find(&o)
	if *entry != None {
		if home := b.Insts[*entry].Block; home < 0 || b.Dominates(b.Blocks[home], b.Block) {
			return *entry
		}
	}
	return b.remember(entry, b.add(&o, traits, info.Class, block))
}

// Constant returns a value that an instruction without arguments can make anywhere.
func (b *Builder) Constant(o Operation) Value {
	entry := b.find(&o)
	if *entry != None {
		return *entry
	}
	info := &b.Target.Ops[o.Op]
	return b.remember(entry, b.add(&o, info.Traits|Constant, info.Class, nil))
}

// Phi adds a phi, whose arguments the caller fills in, to the current block.
func (b *Builder) Phi(class Class, size uint8) Value {
	v := b.add(&Operation{Op: Phi, Size: size}, 0, class, nil)
	b.Insts[v].Block = b.Block.Index
	b.Block.Phis = append(b.Block.Phis, PhiNode{Value: v, Args: make([]Value, len(b.Block.Preds))})
	return v
}

// Pin keeps the memory accesses from first on where they are, used or not.
func (b *Builder) Pin(first Value) {
	for i := range b.Insts[first:] {
		if in := &b.Insts[int(first)+i]; in.Is(Reads) {
			in.Traits, b.lastEffect = in.Traits|Effects, first+Value(i)
		}
	}
}

// StillAt returns where v was loaded from, if it is sure to be there still.
func (b *Builder) StillAt(v Value) (Address, bool) {
	in := &b.Insts[v]
	isLoad := in.Is(Copies) && in.Is(Reads)
	return in.Address(), isLoad && in.Block == b.Block.Index && v > b.lastEffect
}

func (b *Builder) add(o *Operation, traits Traits, class Class, block *Block) Value {
	v := Value(len(b.Insts))
	if len(b.Insts) == cap(b.Insts) {
		b.Insts = append(make([]Inst, 0, 2*len(b.Insts)), b.Insts...)
	}
	b.Insts = append(b.Insts, Inst{Operation: *o, Traits: traits, Class: class, Slice: b.Slice, Block: -1, Pos: b.pos})
	if traits&Effects != 0 {
		b.lastEffect = v
	}
	if block != nil {
		b.Insts[v].Block = block.Index
		block.Insts = append(block.Insts, v)
	}
	return v
}

// outermost returns the block outside the most loops in which the arguments of o are available.
func (b *Builder) outermost(o *Operation) *Block {
	latest := int32(-1)
	for _, arg := range o.Args {
		if arg > None {
			latest = max(latest, b.Insts[arg].Block)
		}
	}
	block := b.Block
	for block.Loop != nil && block.Cold == block.Loop.Header.Cold && latest < block.Loop.Header.Index {
		block = block.Loop.Before
	}
	return block
}

// find returns the entry of the set that holds o, or where it would go.
func (b *Builder) find(o *Operation) *Value {
	const multiplier = 0x9e3779b97f4a7c15
	hash := uint64(o.Imm)*multiplier + uint64(o.Op) + uint64(o.Disp)<<16
	for _, arg := range o.Args {
		hash = (hash + uint64(arg)) * multiplier
	}
	for i := hash >> 32; ; i++ {
		entry := &b.known[i&uint64(len(b.known)-1)]
		if *entry == None || b.Insts[*entry].Operation == *o {
			return entry
		}
	}
}

func (b *Builder) remember(entry *Value, v Value) Value {
	*entry = v
	b.numKnown++
	if 2*b.numKnown > len(b.known) {
		old := b.known
		b.known = make([]Value, 4*len(old))
		for _, known := range old {
			if known != None {
				*b.find(&b.Insts[known].Operation) = known
			}
		}
	}
	return v
}
