package ir

import (
	"maps"
	"slices"
)

// SSA construction. Code that is being built may assign a Var many times. A read that no assignment in its
// block precedes is a placeholder until Finish, when the whole graph is known:
//
//	entry: x = 0                     entry:
//	loop:  x = x + 1          =>     loop:  %x = phi entry: 0, loop: %next
//	                                        %next = add %x, 1
//
// A phi can be needed only in the iterated dominance frontier of the assignments (Cytron and others 1991), and is
// made only if a read arrives there.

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

// resolver turns variables into values, one variable at a time.
type resolver struct {
	*Builder
	dom       *DomTree
	frontiers [][]*Block
	variable  *Var
	blocks    []blockState // by block ID
	phis      []*Value
}

// blockState is what a block has of one variable. It is stale unless that is the current one.
type blockState struct {
	variable   *Var
	merges     bool
	start, end *Value // end is nil unless the block assigns the variable
}

// Finish resolves every read and leaves the function swept and sorted.
func (b *Builder) Finish() {
	b.SortBlocks()
	b.LimitFanIn()
	r := &resolver{Builder: b, dom: Dominators(b.Func), blocks: make([]blockState, b.NumBlocks())}
	r.frontiers = r.dom.Frontiers()
	for _, r.variable = range b.unresolved {
		r.markMerges()
		for _, read := range r.variable.reads {
			read.placeholder.ReplaceWith(r.valueAtStart(read.block))
		}
	}
	r.insertPhis()
	for r.removeTrivialPhis() {
	}
	b.Sweep()
}

func (r *resolver) state(b *Block) *blockState {
	s := &r.blocks[b.ID]
	if s.variable != r.variable {
		*s = blockState{variable: r.variable}
	}
	return s
}

func (r *resolver) markMerges() {
	for b, x := range r.variable.last {
		r.state(b).end = x
	}
	for work := slices.Collect(maps.Keys(r.variable.last)); len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, join := range r.frontiers[b.ID] {
			if s := r.state(join); !s.merges {
				s.merges, work = true, append(work, join)
			}
		}
	}
}

func (r *resolver) valueAtEnd(b *Block) *Value {
	if x := r.state(b).end; x != nil {
		return x
	}
	return r.valueAtStart(b)
}

func (r *resolver) valueAtStart(b *Block) *Value {
	s := r.state(b)
	switch {
	case s.start != nil:
	case s.merges:
		phi := r.NewValue(OpPhi, r.variable.Type)
		phi.Block = b
		s.start, r.phis = phi, append(r.phis, phi)
		for _, pred := range b.Preds {
			phi.Args = append(phi.Args, r.valueAtEnd(pred))
		}
	case r.dom.Parent(b) == nil:
		s.start = r.Undef(r.variable.Type)
	default:
		s.start = r.valueAtEnd(r.dom.Parent(b))
	}
	return s.start
}

// insertPhis puts all the new phis of a block into it at once.
func (r *resolver) insertPhis() {
	byBlock := map[*Block][]*Value{}
	for _, phi := range r.phis {
		byBlock[phi.Block] = append(byBlock[phi.Block], phi)
	}
	for b, phis := range byBlock {
		b.Values = slices.Insert(b.Values, len(b.Phis()), phis...)
	}
}

func (r *resolver) removeTrivialPhis() (removed bool) {
	for _, phi := range r.phis {
		if phi.Op != OpPhi {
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
func onlyInput(phi *Value) *Value {
	var only *Value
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
