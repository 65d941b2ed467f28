package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Simplification. A walk down the dominator tree sends every value through the folder again, which now also knows the ranges
// of phis and the outcomes of the branches above. It ignores the edges that decided branches do not take, so a constant
// crosses any number of joins in one run:
//
//	      branch true -> a, b
//	join: %k = phi a: 2, b: %x        =>     %y = shl %n, 1
//	      %y = mul %n, %k

type simplifier struct {
	*folder
	visits  []visit // by block ID
	changed bool
}

type visit uint8

const (
	unvisited visit = iota
	visitedLive
	visitedDead
)

func simplify(f *function) bool {
	dom := f.Dominators()
	s := simplifier{folder: f.startFolding(dom), visits: make([]visit, f.NumBlocks())}
	walkDominators(dom, f.Entry(), s.simplifyBlock)
	decided := false
	for _, b := range f.Blocks {
		if taken := takenSuccessor(b); taken != nil && len(b.Succs) == 2 {
			jumpOnlyTo(b, taken)
			decided = true
		}
	}
	if decided {
		f.edgesChanged()
	}
	f.sweep()
	f.ValuesChanged() // even if all that the folder did was to set flags and reorder arguments
	return s.changed || decided
}

// takenSuccessor returns the one block that can follow b, or nil.
func takenSuccessor(b *ir.Block) *ir.Block {
	switch end := b.Terminator(); {
	case end.Op == ir.OpJump:
		return b.Succs[0]
	case end.Op == ir.OpBranch && isLiteral(end.Args[0]):
		return b.Succs[1-end.Args[0].Aux]
	}
	return nil
}

// jumpOnlyTo turns the branch that ends b into a jump to one of its successors.
func jumpOnlyTo(b, taken *ir.Block) {
	otherSuccessor(b, taken).RemovePred(b)
	b.Terminator().Reset(ir.OpJump)
	b.Succs = append(b.Succs[:0], taken)
}

func otherSuccessor(b, succ *ir.Block) *ir.Block {
	if b.Succs[0] == succ {
		return b.Succs[1]
	}
	return b.Succs[0]
}

func (s *simplifier) mayTake(pred, b *ir.Block) bool {
	if s.visits[pred.ID] != visitedLive {
		return s.visits[pred.ID] == unvisited
	}
	taken := takenSuccessor(pred)
	return taken == nil || taken == b
}

func (s *simplifier) isReached(b *ir.Block) bool {
	if b == s.Entry() {
		return true
	}
	return s.visits[s.scope.Parent(b).ID] == visitedLive &&
		slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return s.mayTake(pred, b) && !s.scope.Dominates(b, pred) })
}

func (s *simplifier) simplifyBlock(b *ir.Block) {
	if !s.isReached(b) {
		s.visits[b.ID] = visitedDead
		return
	}
	if len(b.Preds) == 1 && len(b.Preds[0].Succs) == 2 {
		s.assume(b.Preds[0].Terminator().Args[0], outcome{b, b.Preds[0].Succs[0] == b}, maxDepth)
	}
	for _, v := range s.reopen(b) {
		v.ResolveArgs()
		s.Pos = v.Pos
		var result *ir.Value
		switch v.Op {
		case ir.OpPhi:
			result = s.foldPhi(v)
		case ir.OpBranch:
			s.foldBranch(v)
		}
		if result == nil {
			result = s.place(v)
		}
		if result != v {
			v.ReplaceWith(result)
			b.Values, s.changed = append(b.Values, v), true
		}
	}
	s.visits[b.ID] = visitedLive
}

// assume records the outcome of a condition, and of its parts where that follows.
func (s *simplifier) assume(condition *ir.Value, o outcome, depth int) {
	if known := ir.Entry(&s.outcomes, condition.ID); known.within == nil || !s.scope.Dominates(known.within, o.within) {
		*known = o
	}
	decidesParts := condition.Op == pick(o.truth, ir.OpAnd, ir.OpOr)
	if decidesParts && depth > 0 {
		s.assume(condition.Args[0], o, depth/2)
		s.assume(condition.Args[1], o, depth/2)
	}
}

// decided returns the constant that the branches leading here make of a condition, or else the condition.
func (s *folder) decided(condition *ir.Value) *ir.Value {
	if int(condition.ID) < len(s.outcomes) {
		if o := s.outcomes[condition.ID]; o.within != nil && s.sees(o.within) {
			return s.truth(condition.Type, o.truth)
		}
	}
	return condition
}

func (s *simplifier) foldBranch(v *ir.Value) {
	if succs := s.Block.Succs; isNot(v.Args[0]) {
		v.Args[0], succs[0], succs[1] = v.Args[0].Args[0], succs[1], succs[0]
		s.changed = true
	}
	v.Args[0] = s.decided(v.Args[0])
}

// foldPhi finds the one value that reaches a phi, or an earlier phi with the same arguments.
func (s *simplifier) foldPhi(phi *ir.Value) *ir.Value {
	b := s.Block
	var only *ir.Value
	partial := false
	for i, arg := range phi.Args {
		switch {
		case arg == phi || arg == only || !s.mayTake(b.Preds[i], b):
		case arg.Op == ir.OpUndef:
			partial = true
		case only == nil:
			only = arg
		default:
			return s.equalPhi(phi)
		}
	}
	switch {
	case only == nil:
		return s.Undef(phi.Type)
	case only.Block == nil:
		return only
	case s.visits[only.Block.ID] == visitedLive && (!partial || s.sees(only.Block)):
		return only
	}
	return nil
}

func (s *simplifier) equalPhi(phi *ir.Value) *ir.Value {
	twin := s.numbered.slot(phi)
	if *twin != nil && (*twin).Block == s.Block {
		return *twin
	}
	*twin = phi
	return nil
}
