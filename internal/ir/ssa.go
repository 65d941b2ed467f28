package ir

// Code that is being built may assign a Var many times. A read that no assignment in its block precedes is a placeholder
// until Finish, when the whole graph is known and a Renamer finds its value.

// Var holds the last value assigned in each block, and the reads that came before any.
type Var struct {
	Type  Type
	last  map[*Block]*Value
	reads []pendingRead
}

type pendingRead struct {
	placeholder *Value
	block       *Block
}

// NewVar returns a variable that is undefined until it is assigned.
func NewVar(t Type) *Var { return &Var{Type: t, last: map[*Block]*Value{}} }

// AssignAtEnd makes x the value with which v leaves a block, even a closed one.
func (v *Var) AssignAtEnd(b *Block, x *Value) { v.last[b] = x }

// Declare returns a new variable that holds x.
func (b *Builder) Declare(x *Value) *Var {
	v := NewVar(x.Type)
	b.Assign(v, x)
	return v
}

// Assign gives v a new value from here on.
func (b *Builder) Assign(v *Var, x *Value) { v.last[b.Block] = x }

// Read returns the value that v has here.
func (b *Builder) Read(v *Var) *Value {
	if x := v.last[b.Block]; x != nil {
		return x
	}
	switch n := len(v.reads); {
	case n == 0:
		b.unresolved = append(b.unresolved, v)
	case v.reads[n-1].block == b.Block:
		return v.reads[n-1].placeholder
	}
	placeholder := b.NewValue(OpInvalid, v.Type)
	v.reads = append(v.reads, pendingRead{placeholder, b.Block})
	return placeholder
}

// varAccess is a read of a Var at the start of a block, or the value that it has at the end.
type varAccess struct {
	variable int
	value    *Value // the placeholder, for a read
	reads    bool
	next     int32 // the block's next access, or 0
}

// varAccesses holds a list for each block, with its reads first.
type varAccesses struct {
	first []int32 // by block ID
	all   []varAccess
}

func (as *varAccesses) prepend(b *Block, a varAccess) {
	a.next, as.first[b.ID] = as.first[b.ID], int32(len(as.all))
	as.all = append(as.all, a)
}

func (as *varAccesses) each(b *Block, visit func(varAccess)) {
	for i := as.first[b.ID]; i != 0; i = as.all[i].next {
		visit(as.all[i])
	}
}

func (b *Builder) listAccesses() *varAccesses {
	accesses := &varAccesses{first: make([]int32, b.NumBlocks()), all: make([]varAccess, 1)}
	for i, v := range b.unresolved {
		for block, x := range v.last {
			accesses.prepend(block, varAccess{variable: i, value: x})
		}
	}
	for i, v := range b.unresolved {
		for _, read := range v.reads {
			accesses.prepend(read.block, varAccess{variable: i, value: read.placeholder, reads: true})
		}
	}
	return accesses
}

// Finish resolves every read and leaves the function swept and sorted.
func (b *Builder) Finish() {
	b.SortBlocks()
	b.LimitFanIn()
	if len(b.unresolved) > 0 {
		b.resolveReads()
	}
	b.Sweep()
}

func (b *Builder) resolveReads() {
	accesses := b.listAccesses()
	r := NewRenamer(b, Dominators(b.Func), len(b.unresolved), func(i int) Type { return b.unresolved[i].Type })
	for _, block := range b.Blocks {
		accesses.each(block, func(a varAccess) {
			if a.reads {
				r.NoteRead(a.variable, block)
			} else {
				r.NoteWrite(a.variable, block)
			}
		})
	}
	r.Rename(func(block *Block) {
		accesses.each(block, func(a varAccess) {
			if a.reads {
				a.value.ReplaceWith(r.Get(a.variable))
			} else {
				r.Set(a.variable, a.value)
			}
		})
	})
	r.removeTrivialPhis()
}

// ReplaceIfTrivial replaces a phi that merges only one value other than itself, and reports whether it did.
func (v *Value) ReplaceIfTrivial() bool {
	v.ResolveArgs()
	var only *Value
	for _, arg := range v.Args {
		switch {
		case arg == v || arg == only:
		case only == nil:
			only = arg
		default:
			return false
		}
	}
	if only != nil {
		v.ReplaceWith(only)
	}
	return only != nil
}
