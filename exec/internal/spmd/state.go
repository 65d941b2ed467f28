package spmd

import "github.com/weftcl/weft/internal/ir"

// findLiveValues walks back from each use to the definition, noting the barriers on the way.
func (c *cut) findLiveValues() {
	uses := make([][]*ir.Block, c.NumValues())
	for v := range c.Values {
		for i, arg := range v.Args {
			if use := useBlock(v, i); arg.Block != nil && arg.Block != use {
				uses[arg.ID] = append(uses[arg.ID], use)
			}
		}
	}
	liveIn := make([]*ir.Value, c.NumBlocks()) // the last value found live at the start of each block
	for v := range c.Values {
		for work := uses[v.ID]; len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if b == v.Block || liveIn[b.ID] == v {
				continue
			}
			liveIn[b.ID] = v
			if stop := c.resumes[b]; stop != nil {
				stop.live = append(stop.live, v)
			}
			work = append(work, b.Preds...)
		}
	}
}

func (c *cut) chooseSavedValues() {
	for _, stop := range c.barriers {
		if c.isPartial(stop) && !c.tracksAlive {
			c.aliveSlot, c.tracksAlive = c.reserve(4, 4), true
		}
		seen := map[*ir.Value]bool{}
		for _, v := range stop.live {
			c.save(stop, v, seen)
		}
	}
	for _, stop := range c.barriers {
		for _, v := range stop.saved {
			if _, placed := c.slots[v]; !placed && !c.shared[v] {
				size := slotStride(v.Type)
				c.slots[v] = c.reserve(size, min(size, 8))
			}
		}
	}
}

func (c *cut) save(stop *barrier, v *ir.Value, seen map[*ir.Value]bool) {
	if v.Block == nil || seen[v] {
		return
	}
	seen[v] = true
	if c.isRecomputed(v) {
		for _, arg := range v.Args {
			c.save(stop, arg, seen)
		}
		return
	}
	stop.saved = append(stop.saved, v)
	sharedSoFar, met := c.shared[v]
	c.shared[v] = (sharedSoFar || !met) && c.group != nil && c.group.shapeAt(v, stop.at).isUniform()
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
