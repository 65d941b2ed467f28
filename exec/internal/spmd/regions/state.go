package regions

import (
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
)

// chooseSavedValues gives a slot to each value that crosses a barrier, unless it is shared or recomputed.
func (c *cut) chooseSavedValues() {
	var saved []*ir.Value
	unmet := c.setOf(func(v *ir.Value) bool { return !c.isRecomputed(v) })
	// Of the values that are uniform where they are made, only those from a divergent loop may vary at a barrier.
	unsure := c.setOf(func(v *ir.Value) bool {
		return c.group != nil && c.group.Of(v).IsUniform() && c.group.LeavesDivergently(v, c.source.Entry())
	})
	for _, stop := range c.barriers {
		if c.isPartial(stop) && !c.tracksAlive {
			c.aliveSlot, c.tracksAlive = c.kernel.Reserve(4, 4), true
		}
		for _, v := range c.crossing(stop, unmet) {
			c.remove(unmet, v)
			saved, c.shared[v] = append(saved, v), c.group != nil && c.group.Of(v).IsUniform()
		}
		for _, v := range c.crossing(stop, unsure) {
			if !c.group.At(v, stop.at).IsUniform() {
				c.remove(unsure, v)
				c.shared[v] = false
			}
		}
	}
	hosts := c.coalesce(saved)
	for _, v := range saved {
		if !c.shared[v] && hosts[v] == nil {
			size := slotStride(v.Type)
			c.slots[v] = c.kernel.Reserve(size, min(size, 8))
		}
	}
	for guest, host := range hosts {
		c.slots[guest] = c.slots[host]
	}
}

const (
	maxRecomputeCost = 24
	unrecomputable   = maxRecomputeCost + 1
)

// isRecomputed reports whether v is a short formula over IDs and shared values. Working it out again is
// cheaper than a slot, and keeps its stride in sight.
func (c *cut) isRecomputed(v *ir.Value) bool {
	if c.group == nil || !c.kernel.Rules.Has(rule.Recompute) {
		return false
	}
	return c.group.Of(v).IsVarying() && c.recomputeCost(v) <= maxRecomputeCost
}

func (c *cut) recomputeCost(v *ir.Value) int {
	cost, known := c.costs[v]
	if known {
		return cost
	}
	cost = 1
	if !v.Op.Is(ir.Pure) || v.Type.IsFloat() || v.Type.IsVector() {
		cost = unrecomputable
	}
	for i, arg := range v.Args {
		switch {
		case cost > maxRecomputeCost || arg.Block == nil || c.group.Arg(v, i).IsUniform():
		case c.group.Of(arg).IsUniform():
			cost = unrecomputable
		default:
			cost += c.recomputeCost(arg)
		}
	}
	c.costs[v] = cost
	return cost
}

// StoredType is how a value of type t is kept in memory.
func StoredType(t ir.Type) ir.Type {
	if t.IsBool() {
		return ir.I32.Like(t)
	}
	return t
}

func slotStride(t ir.Type) int64 { return int64(StoredType(t).Size()) }

func storeValue(b *ir.Builder, pointer, x *ir.Value) *ir.Value {
	return b.Store(pointer, b.Convert(ir.OpSExt, StoredType(x.Type), x))
}

// LoadValue reads a value of type t that is kept so.
func LoadValue(b *ir.Builder, t ir.Type, pointer *ir.Value) *ir.Value {
	x := b.Load(StoredType(t), pointer)
	if t.IsBool() {
		return b.BinaryInt(ir.OpNe, x, 0)
	}
	return x
}
