package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Store sinking. Stores that end several paths to a join, and go to the same address, become one at the join. In vector code
// that is one plain store in place of several masked ones, and the paths often become selects:
//
//	a:    store %p, %x             a:
//	b:    store %p, %y      =>     b:
//	join:                          join: store %p, (phi a: %x, b: %y)

func sinkStores(f *function) bool {
	nest, changed := f.Loops(), false
	for _, join := range f.Blocks {
		if len(join.Preds) < 2 || nest.IsHeader(join) {
			continue
		}
		for range maxRemembered {
			preds, stores := matchingStores(join)
			if len(preds) < 2 {
				break
			}
			if len(preds) < len(join.Preds) {
				join = ir.Funnel(preds, join)
			}
			sinkInto(join, stores)
			changed = true
		}
	}
	if changed {
		f.edgesChanged()
		f.sweep()
	}
	return changed
}

// finalStore returns the store that is the last use of memory in b, if b then only jumps.
func finalStore(b *ir.Block) *ir.Value {
	for _, v := range slices.Backward(b.Values[max(len(b.Values)-maxSearched, 0):]) {
		if touchesMemory(v) {
			return pick(len(b.Succs) == 1 && v.Op == ir.OpStore && isPlainAccess(v), v, nil)
		}
	}
	return nil
}

// matchingStores returns the predecessors whose final stores match that of the last one to have any.
func matchingStores(join *ir.Block) (preds []*ir.Block, stores []*ir.Value) {
	for _, pred := range slices.Backward(join.Preds) {
		store := finalStore(pred)
		if store != nil && (stores == nil || writesSameBytes(store, stores[0])) {
			preds, stores = append(preds, pred), append(stores, store)
		}
	}
	slices.Reverse(preds)
	slices.Reverse(stores)
	return preds, stores
}

func writesSameBytes(store, other *ir.Value) bool {
	return store.Args[1].Type == other.Args[1].Type && computesSame(store.Args[0], other.Args[0], maxDepth)
}

func computesSame(x, y *ir.Value, depth int) bool {
	canRepeat := depth > 0 && (x.Op.Is(ir.Lanewise) || x.Op == ir.OpPtrAdd)
	sameArgs := func(x, y *ir.Value) bool { return computesSame(x, y, depth-1) }
	return x == y || canRepeat && sameOperation(x, y) && slices.EqualFunc(x.Args, y.Args, sameArgs)
}

// sinkInto replaces the stores, one for each predecessor, by one at the start of join.
func sinkInto(join *ir.Block, stores []*ir.Value) {
	phi, model := join.NewPhi(stores[0].Args[1].Type), stores[0]
	pointers, alignment := make([]*ir.Value, len(stores)), model.Aux
	for i, store := range stores {
		phi.Args, pointers[i], alignment = append(phi.Args, store.Args[1]), store.Args[0], min(alignment, store.Aux)
		store.Remove()
	}
	rest, build := slices.Clone(join.Values[len(join.Phis()):]), ir.Builder{Func: join.Func, Block: join, Pos: model.Pos}
	join.Values = join.Phis()
	build.EmitAux(ir.OpStore, ir.Void, alignment, recompute(&build, pointers), phi)
	join.Values = append(join.Values, rest...)
}

// recompute returns the one value of which each path has its own copy.
func recompute(build *ir.Builder, copies []*ir.Value) *ir.Value {
	model := copies[0]
	if !slices.ContainsFunc(copies, func(v *ir.Value) bool { return v != model }) {
		return model
	}
	args := make([]*ir.Value, len(model.Args))
	for i := range args {
		column := make([]*ir.Value, len(copies))
		for j, v := range copies {
			column[j] = v.Args[i]
		}
		args[i] = recompute(build, column)
	}
	return build.EmitLike(model, model.Type, args...)
}
