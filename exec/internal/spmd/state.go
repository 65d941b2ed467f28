package spmd

import "github.com/weftcl/weft/internal/ir"

// chooseSavedValues gives a slot to each value that crosses a barrier, unless it is shared or recomputed.
func (c *cut) chooseSavedValues() {
	var saved []*ir.Value
	unmet := c.setOf(func(v *ir.Value) bool { return !c.isRecomputed(v) })
	// Of the values that are uniform where they are made, only those from a divergent loop may vary at a barrier.
	unsure := c.setOf(func(v *ir.Value) bool {
		return c.group != nil && c.group.shapes[v.ID].isUniform() && c.group.leavesDivergently(v, c.Entry())
	})
	for _, stop := range c.barriers {
		if c.isPartial(stop) && !c.tracksAlive {
			c.aliveSlot, c.tracksAlive = c.reserve(4, 4), true
		}
		for _, v := range c.crossing(stop, unmet) {
			c.remove(unmet, v)
			saved, c.shared[v] = append(saved, v), c.group != nil && c.group.shapes[v.ID].isUniform()
		}
		for _, v := range c.crossing(stop, unsure) {
			if !c.group.shapeAt(v, stop.at).isUniform() {
				c.remove(unsure, v)
				c.shared[v] = false
			}
		}
	}
	for _, v := range saved {
		if !c.shared[v] {
			size := slotStride(v.Type)
			c.slots[v] = c.reserve(size, min(size, 8))
		}
	}
}

const (
	maxRecomputeCost = 24
	unrecomputable   = maxRecomputeCost + 1
)

// isRecomputed reports whether v is a short formula over IDs and shared values. Working it out again is
// cheaper than a slot, and keeps its stride in sight.
func (c *cut) isRecomputed(v *ir.Value) bool {
	return c.group != nil && c.group.shapes[v.ID].isVarying() && c.recomputeCost(v) <= maxRecomputeCost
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
		case cost > maxRecomputeCost || arg.Block == nil || c.group.argShape(v, i).isUniform():
		case c.group.shapes[arg.ID].isUniform():
			cost = unrecomputable
		default:
			cost += c.recomputeCost(arg)
		}
	}
	c.costs[v] = cost
	return cost
}

// storedType is how a value of type t is kept in memory.
func storedType(t ir.Type) ir.Type {
	if t.IsBool() {
		return ir.I32.Like(t)
	}
	return t
}

func slotStride(t ir.Type) int64 { return int64(storedType(t).Size()) }

func storeValue(b *ir.Builder, pointer, x *ir.Value) {
	b.Store(pointer, b.Convert(ir.OpSExt, storedType(x.Type), x))
}

func loadValue(b *ir.Builder, t ir.Type, pointer *ir.Value) *ir.Value {
	x := b.Load(storedType(t), pointer)
	if t.IsBool() {
		return b.BinaryInt(ir.OpNe, x, 0)
	}
	return x
}
