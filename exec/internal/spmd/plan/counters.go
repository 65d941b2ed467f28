package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// Counters. In `counts[digit * n + id]++`, a gather would pack the lanes' counters into a register, only for a scatter to
// take them out again. Each lane in turn can as well add to its own in place.

// maxUpdateDistance bounds the values between the load of a counter and its store.
const maxUpdateDistance = 8

// CounterUpdate is a gather, a sum and a scatter to the same addresses.
type CounterUpdate struct {
	Sum, Store *ir.Value
	Addend     *ir.Value // computed before the load
}

// CounterUpdateAt returns the update that starts with a load, given the values that follow it in its block, or nil.
func CounterUpdateAt(shapes *shape.Analysis, rules *rule.Set, load *ir.Value, rest []*ir.Value) *CounterUpdate {
	isGather := load.Op == ir.OpLoad && shapes.Arg(load, 0).IsVarying() && shapes.Program.Likely[load].Order == shape.Unordered
	if !isGather || load.Type.IsVector() || load.Args[0].MayBePrivate() || !rules.Has(rule.Counters) {
		return nil
	}
	// The store moves up to the load, so it must not pass an access, or a guess that could start the work-items again.
	rest = rest[:min(len(rest), maxUpdateDistance)]
	end := slices.IndexFunc(rest, func(v *ir.Value) bool { return !v.Op.Is(ir.Pure) || shapes.IsGuess(v) })
	if end < 0 || rest[end].Op != ir.OpStore || rest[end].Args[0] != load.Args[0] {
		return nil
	}
	store, sum := rest[end], rest[end].Args[1]
	isSum := sum.Op == ir.OpAdd || sum.Op == ir.OpFAdd
	if !isSum || !slices.Contains(sum.Args, load) || (load.Flags|store.Flags)&ir.Volatile != 0 {
		return nil
	}
	addend := sum.Args[1-slices.Index(sum.Args, load)]
	if addend == load || slices.Contains(rest[:end], addend) {
		return nil
	}
	return &CounterUpdate{Sum: sum, Store: store, Addend: addend}
}

// updatesLocalCounters reports whether a loop updates local memory lane by lane. Each update waits for the vector of
// indexes to come through memory, and the more lanes there are, the less often that is.
func (m model) updatesLocalCounters(loop *ir.Loop) bool {
	return loop != nil && m.rules.Has(rule.Counters) && slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool {
		for i, v := range b.Values {
			isAtomic := v.Op == ir.OpAtomic && m.shapes.Arg(v, 0).IsVarying()
			updates := isAtomic || CounterUpdateAt(m.shapes, m.rules, v, b.Values[i+1:]) != nil
			if updates && v.Args[0].Type.Space == ir.SpaceLocal {
				return !b.Cold
			}
		}
		return false
	})
}
