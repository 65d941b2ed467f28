package spmd

import (
	"maps"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// resolver turns an emitter's variables into SSA values, one variable at a time. A phi can be needed only
// in the iterated dominance frontier of the assignments (Cytron et al. 1991), and is made only if a read
// arrives there.
type resolver struct {
	*emitter
	dom       *ir.DomTree
	frontiers [][]*ir.Block
	variable  *variable
	blocks    []blockState // by block ID
	phis      []*ir.Value
}

// blockState is what a block has of one variable. It is stale unless that is the current one.
type blockState struct {
	variable   *variable
	merges     bool
	start, end *ir.Value // end is nil unless the block assigns the variable
}

// finish resolves every read and leaves the function swept and sorted.
func (e *emitter) finish() {
	e.SortBlocks()
	e.LimitFanIn()
	r := &resolver{emitter: e, dom: ir.Dominators(e.Func), blocks: make([]blockState, e.NumBlocks())}
	r.frontiers = r.dom.Frontiers()
	for _, r.variable = range e.unresolved {
		r.markMerges()
		for _, read := range r.variable.reads {
			read.placeholder.ReplaceWith(r.valueAtStart(read.block))
		}
	}
	r.insertPhis()
	for r.removeTrivialPhis() {
	}
	e.Sweep()
}

func (r *resolver) state(b *ir.Block) *blockState {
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

func (r *resolver) valueAtEnd(b *ir.Block) *ir.Value {
	if x := r.state(b).end; x != nil {
		return x
	}
	return r.valueAtStart(b)
}

func (r *resolver) valueAtStart(b *ir.Block) *ir.Value {
	s := r.state(b)
	switch {
	case s.start != nil:
	case s.merges:
		phi := r.NewValue(ir.OpPhi, r.variable.t)
		phi.Block = b
		s.start, r.phis = phi, append(r.phis, phi)
		for _, pred := range b.Preds {
			phi.Args = append(phi.Args, r.valueAtEnd(pred))
		}
	case r.dom.Parent(b) == nil:
		s.start = r.Undef(r.variable.t)
	default:
		s.start = r.valueAtEnd(r.dom.Parent(b))
	}
	return s.start
}

// insertPhis puts all the new phis of a block into it at once.
func (r *resolver) insertPhis() {
	byBlock := map[*ir.Block][]*ir.Value{}
	for _, phi := range r.phis {
		byBlock[phi.Block] = append(byBlock[phi.Block], phi)
	}
	for b, phis := range byBlock {
		b.Values = slices.Insert(b.Values, len(b.Phis()), phis...)
	}
}

func (r *resolver) removeTrivialPhis() (removed bool) {
	for _, phi := range r.phis {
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
