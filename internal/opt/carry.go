package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Store-to-load forwarding between iterations. Where each iteration reads what the last one stored, the value goes round
// the loop in a phi, and only the first comes from memory. The recurrence then does not wait for a store and a load:
//
//	do row[j] = f(row[j - 1], row[j]);      =>     left = row[j - 1];
//	while (++j < n);                               do row[j] = left = f(left, row[j]); while (++j < n);
//
// A load of row[j - 2] gets, in the same way, what that of row[j - 1] had.

// maxCarried is the most iterations for which a stored value is kept.
const maxCarried = 4

// carry is a store, and the loads that read its value one iteration later, two iterations later, and so on.
type carry struct {
	loop    *ir.Loop
	store   *ir.Value
	readers []*ir.Value
}

func carryStores(f *function) bool {
	var carries []carry
	for l := range f.loopBodies {
		for _, store := range l.writes {
			if readers := l.readersOf(store, nil); readers != nil {
				carries = append(carries, carry{l.Loop, store, readers})
			}
		}
	}
	phis := map[*ir.Value]*ir.Value{}
	for _, c := range carries {
		header, value := c.loop.Header, c.store.Args[1]
		for _, load := range c.readers {
			phi := header.NewPhi(load.Type, value, value)
			phi.Args[header.PredIndex(c.loop.Preheader())] = firstValue(c.loop, load)
			phis[load], value = phi, phi
		}
	}
	for load, phi := range phis {
		load.ReplaceWith(phi)
	}
	if carries != nil {
		f.sweep()
	}
	return carries != nil
}

// firstValue computes before a loop what v is in its first iteration.
func firstValue(loop *ir.Loop, v *ir.Value) *ir.Value {
	switch {
	case !loop.Defines(v):
		return v
	case v.Op == ir.OpPhi:
		return loop.Initial(v)
	}
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = firstValue(loop, arg)
	}
	build := ir.Builder{Func: loop.Header.Func, Block: loop.Preheader(), Pos: v.Pos}
	return build.EmitLike(v, v.Type, args...)
}

// readersOf returns the loads that a write can be carried to. They must run in the first iteration, unless that leaves at
// ignored, since they move in front of the loop.
func (l *loopBody) readersOf(store *ir.Value, ignored *ir.Block) (readers []*ir.Value) {
	isInLoopItself := func(v *ir.Value) bool { return isPlainAccess(v) && l.Loops().Of(v.Block) == l.Loop }
	if store.Op != ir.OpStore || !isInLoopItself(store) || len(l.accesses) > maxRemembered {
		return nil
	}
	at := l.memory.target(store)
	readsNearby := func(v *ir.Value) bool {
		return v.Op == ir.OpLoad && v.Type == store.DataType() && isInLoopItself(v) && l.memory.target(v).base == at.base
	}
	if !slices.ContainsFunc(l.accesses, readsNearby) || !l.Dominators().Dominates(store.Block, l.Latch()) {
		return nil
	}
	isOverwritten := func(at location) bool {
		return slices.ContainsFunc(l.writes, func(write *ir.Value) bool { return write != store && l.memory.mayWrite(write, at) })
	}
	step, last := l.constantStep(at.base), l.lastCertain(ignored)
	if max(step, -step) < at.size || isOverwritten(at) {
		return nil
	}
	for len(readers) < maxCarried {
		at.offset -= step
		i := slices.IndexFunc(l.accesses, func(v *ir.Value) bool {
			return readsNearby(v) && l.memory.target(v) == at && l.Dominators().Dominates(v.Block, last)
		})
		if i < 0 || isOverwritten(at) {
			break
		}
		readers = append(readers, l.accesses[i])
	}
	return readers
}

// constantStep returns the bytes by which a pointer moves from one iteration that accesses it to the next, or else 0.
func (l *loopBody) constantStep(pointer *ir.Value) (bytes int64) {
	offset := analysis.OffsetOf(pointer)
	step, precision := l.StepOf(offset.Base, l.Loop)
	bytes, isConstant := step.Constant()
	if precision != analysis.Exact || !isConstant {
		return 0
	}
	for _, v := range offset.Steps {
		step, precision := l.StepOf(v.Args[1], l.Loop)
		n, isConstant := step.Constant()
		// An index into a small object cannot wrap between two accesses.
		cannotWrap := precision == analysis.Exact || precision == analysis.Modular && v.Flags&ir.InBounds != 0
		if !cannotWrap || !isConstant {
			return 0
		}
		bytes += n * int64(v.Aux)
	}
	return bytes
}
