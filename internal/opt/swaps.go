package opt

import (
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Hand-made atomic updates. A work-item reads a word, computes a new one, and swaps that in unless the word has changed.
// Nothing obliges another to come in between, so the three steps may be one atomic update, whose swap cannot fail:
//
//	%seen  = load %p                          %seen = atomic %p, %x [fadd]
//	%sum   = fadd %seen, %x            =>     %sum  = fadd %seen, %x
//	%found = cmpxchg %p, %seen, %sum          %found is %seen
//
// The folder then removes the retries, whether they are a loop or are written out.

// swapUpdate is a compare-and-swap that applies an atomic update to the value seen.
type swapUpdate struct {
	swap, seen *ir.Value
	update     *ir.Value
	arg        int // of the update: the one that is not seen
	kind       ir.AtomicOp
	// isPassed is set once the search for uses has come by the swap, and isPinned if it has found one that does not follow it.
	isPassed, isPinned bool
}

var atomicUpdates = map[ir.Op]ir.AtomicOp{
	ir.OpAdd: ir.AtomicAdd, ir.OpSub: ir.AtomicAdd, ir.OpFAdd: ir.AtomicFAdd, ir.OpFSub: ir.AtomicFAdd,
	ir.OpAnd: ir.AtomicAnd, ir.OpOr: ir.AtomicOr, ir.OpXor: ir.AtomicXor,
	ir.OpSMin: ir.AtomicSMin, ir.OpSMax: ir.AtomicSMax, ir.OpUMin: ir.AtomicUMin, ir.OpUMax: ir.AtomicUMax,
}

func fuseSwaps(f *function) (changed bool) {
	if !ir.Any(f.Values, func(v *ir.Value) bool { return v.Op == ir.OpCmpXchg }) || f.Loops().Irreducible {
		return false
	}
	f.canonicalLoops()
	owners := map[*ir.Value]*swapUpdate{}
	for v := range f.Values {
		if v.Op != ir.OpCmpXchg {
			continue
		}
		u := matchUpdate(v)
		if u != nil && owners[u.seen] == nil && f.SeenBy(v) != nil {
			for _, member := range u.members() {
				owners[member] = u
			}
		}
	}
	f.pinEarlyUses(owners)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) {
		if u := owners[v]; u != nil && v == u.swap && !u.isPinned {
			u.fuse(b)
			changed = true
		}
	})
	return changed
}

// matchUpdate returns nil unless a swap stores what it expects, combined with one other value.
func matchUpdate(swap *ir.Value) *swapUpdate {
	seen, update := analysis.WithoutBitcast(swap.Args[1]), analysis.WithoutBitcast(swap.Args[2])
	kind, isAtomic := atomicUpdates[update.Op]
	if !isAtomic || update.Type.IsVector() {
		return nil
	}
	for i, arg := range update.Args {
		mayLead := i == 0 || update.Op.Is(ir.Commutative)
		if mayLead && analysis.WithoutBitcast(arg) == seen && analysis.WithoutBitcast(update.Args[1-i]) != seen {
			return &swapUpdate{swap: swap, seen: seen, update: update, arg: 1 - i, kind: kind}
		}
	}
	return nil
}

// views returns the value seen, as it was read and as the swap and the update take it.
func (u *swapUpdate) views() []*ir.Value {
	return []*ir.Value{u.seen, u.swap.Args[1], u.update.Args[1-u.arg]}
}

func (u *swapUpdate) members() []*ir.Value {
	return append(u.views(), u.update, u.swap.Args[2], u.swap)
}

// pinEarlyUses finds the updates that cannot be fused, since something else needs their values before the swap has run.
func (f *function) pinEarlyUses(owners map[*ir.Value]*swapUpdate) {
	for v := range f.Values {
		own := owners[v]
		for i, arg := range v.Args {
			u := owners[arg]
			if u == nil || u == own {
				continue
			}
			use := v.UseBlock(i)
			isEarlyInBlock := use == u.swap.Block && v.Op != ir.OpPhi && !u.isPassed
			u.isPinned = u.isPinned || isEarlyInBlock || !f.Dominators().Dominates(u.swap.Block, use)
		}
		if own != nil && v == own.swap {
			own.isPassed = true
		}
	}
}

// fuse puts the atomic update in the swap's place, and computes the other members from its result.
func (u *swapUpdate) fuse(b *ir.Builder) {
	views, stored, operand := u.views(), u.swap.Args[2], u.update.Args[u.arg]
	switch u.update.Op {
	case ir.OpSub:
		operand = b.Negate(operand)
	case ir.OpFSub:
		operand = b.Unary(ir.OpFNeg, operand)
	}
	old := b.EmitAux(ir.OpAtomic, u.swap.Type, uint64(u.kind), u.swap.Args[0], b.Bitcast(u.swap.Type, operand))
	if ordering, isNamed := u.swap.Ordering(); isNamed {
		old.Sym = ir.Ordering{Order: ir.OrderSeqCst, Scope: ordering.Scope}
	}
	for _, view := range views {
		view.ReplaceWith(b.Bitcast(view.Type, old))
	}
	updated := b.Emit(u.update.Op, u.update.Type, u.update.Args...)
	stored.ReplaceWith(b.Bitcast(stored.Type, updated))
	u.update.ReplaceWith(updated)
	u.swap.ReplaceWith(old)
}
