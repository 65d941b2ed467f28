package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// shareAccesses makes one access of each set that the cases of a varying branch share. A load then runs for work-items
// that have no need of it, so its index is clamped.
//
//	                                              top = s[min(n - 1, last)], at = -1;
//	case PUSH: s[n] = x;                          case PUSH: at = n, data = x;
//	case NEG:  s[n - 1] = -s[n - 1];      =>      case NEG:  at = n - 1, data = -top;
//	case OUT:  y = s[n - 1];                      case OUT:  y = top;
//	                                              if (at >= 0) s[at] = data;
func shareAccesses(k *kernel.Kernel, f *ir.Func, sets []*plan.Shared) {
	if len(sets) == 0 {
		return
	}
	hoistAllocas(f)
	b, pending := ir.NewBuilder(f.Entry()), map[*plan.Shared]pendingStore{}
	for _, set := range sets { // first, since it splits blocks
		if set.Accesses[0].Op == ir.OpStore {
			pending[set] = storeAtJoin(b, set)
		}
	}
	for _, set := range sets {
		b.Block, b.Pos = set.Fork.Block, set.Accesses[0].Pos
		if store, isStore := pending[set]; isStore {
			store.collect(b, set)
		} else {
			loadAtFork(b, set)
		}
	}
	b.Finish()
	k.Changed(f)
}

// pendingStore is the store that a work-item still owes. Its index is negative if there is none.
type pendingStore struct{ index, data *ir.Var }

func storeAtJoin(b *ir.Builder, set *plan.Shared) pendingStore {
	store := pendingStore{ir.NewVar(ir.I32), ir.NewVar(set.Type)}
	rest := set.Join.SplitAt(len(set.Join.Phis()))
	b.Block, b.Pos = set.Join, set.Accesses[0].Pos
	index, data := b.Read(store.index), b.Read(store.data)
	b.LeaveIf(b.BinaryInt(ir.OpSLt, index, 0), rest)
	b.Store(clampedElement(b, set.Slice, index), data)
	b.Jump(rest)
	return store
}

// collect starts at the fork, and notes what each store of the set would have done.
func (p pendingStore) collect(b *ir.Builder, set *plan.Shared) {
	b.Assign(p.index, b.ConstInt(ir.I32, -1))
	b.Assign(p.data, b.Undef(set.Type))
	for _, store := range set.Accesses {
		b.Block = store.Block
		b.Assign(p.index, indexIn(b, set.Slice, store.Args[0]))
		b.Assign(p.data, store.Args[1])
		store.Remove()
	}
}

func loadAtFork(b *ir.Builder, set *plan.Shared) {
	shared := b.Load(set.Type, clampedElement(b, set.Slice, indexIn(b, set.Slice, set.Accesses[0].Args[0])))
	for _, load := range set.Accesses {
		load.ReplaceWith(shared)
	}
}

// indexIn emits the element of a slice to which a pointer leads.
func indexIn(b *ir.Builder, slice plan.Slice, pointer *ir.Value) *ir.Value {
	offset, size := analysis.OffsetOf(pointer), int64(slice.Type.Size())
	index := b.ConstInt(ir.I32, (offset.Constant-slice.Start)/size)
	for _, step := range offset.Steps {
		index = b.Binary(ir.OpAdd, b.BinaryInt(ir.OpMul, b.Resize(ir.OpSExt, ir.I32, step.Args[1]), int64(step.Aux)/size), index)
	}
	return index
}

// clampedElement emits the address of an element, or of the last if the index is out of range.
func clampedElement(b *ir.Builder, slice plan.Slice, index *ir.Value) *ir.Value {
	size := int64(slice.Type.Size())
	clamped := b.BinaryInt(ir.OpUMin, index, (slice.End-slice.Start)/size-1)
	return b.Offset(kernel.Element(b, slice.Alloca, clamped, size), slice.Start)
}
