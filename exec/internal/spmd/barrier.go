package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// barrier is a place where the group stops, and the state that it needs to go on from there.
type barrier struct {
	resume *ir.Block // starts just after the barrier, and has one predecessor
	// live values are used later. Those not recomputed are saved, as are the inputs of those that are.
	live, saved []*ir.Value
	// partial is set if some work-items may have returned by now.
	partial bool
	region  *region
}

// cut holds a kernel's barriers, and says how each value gets across them.
type cut struct {
	*kernel
	barriers []*barrier
	resumes  map[*ir.Block]*barrier
	// group has the shapes over a whole work-group. It is nil for irreducible flow.
	group *analysis
	// shared values are the same for the whole group at every barrier that they cross.
	shared map[*ir.Value]bool
	slots  map[*ir.Value]int64
	costs  map[*ir.Value]int
	// aliveSlot records which work-items have not returned, if any barrier is partial.
	aliveSlot   int64
	tracksAlive bool
}

func (p *program) findBarriers(k *kernel) *cut {
	c := &cut{
		kernel: k, resumes: map[*ir.Block]*barrier{},
		shared: map[*ir.Value]bool{}, slots: map[*ir.Value]int64{}, costs: map[*ir.Value]int{},
	}
	for i := 0; i < len(k.Blocks); i++ {
		b := k.Blocks[i]
		if at := slices.IndexFunc(b.Values, isBarrier); at >= 0 {
			stop := &barrier{resume: b.SplitAt(at + 1)}
			b.Values = b.Values[:at]
			ir.NewBuilder(b).Jump(stop.resume)
			c.barriers, c.resumes[stop.resume] = append(c.barriers, stop), stop
		}
	}
	if fl := newFlow(k.Func); fl != nil {
		params := k.paramShapes(k.Func, varying)
		for dim := 1; dim < 3; dim++ {
			params[k.numArgs+int(inputPosition)+dim] = varying
		}
		if c.group = p.analyze(fl, 1, params, nil); c.splitInductions() {
			c.group = p.analyze(fl, 1, params, nil)
		}
	}
	c.findLiveValues()
	c.chooseSavedValues()
	return c
}

// splitInductions rewrites an index or pointer that starts differently in each work-item and advances
// alike in all, around a barrier, as start + distance. The distance is shared, and the stride survives.
func (c *cut) splitInductions() (changed bool) {
	for _, loop := range c.group.loops.Loops {
		if !slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return c.resumes[b] != nil }) {
			continue
		}
		back := loop.Header.PredIndex(loop.Latches[0])
		for _, phi := range slices.Clone(loop.Header.Phis()) {
			if step := c.sharedStep(phi, back); step != nil {
				splitInduction(phi, back, step)
				changed = true
			}
		}
	}
	c.Sweep()
	return changed
}

// sharedStep returns what an iteration adds to a varying phi, if that is the same for the whole group.
func (c *cut) sharedStep(phi *ir.Value, back int) *ir.Value {
	next := phi.Args[back]
	if next.Op != ir.OpAdd && next.Op != ir.OpPtrAdd || phi.Type.IsVector() || c.group.shapes[phi.ID].isUniform() {
		return nil
	}
	at := slices.Index(next.Args, phi)
	if at < 0 || int(next.Args[1-at].ID) >= len(c.group.shapes) || !c.group.argShape(next, 1-at).isUniform() {
		return nil
	}
	return next.Args[1-at]
}

func splitInduction(phi *ir.Value, back int, step *ir.Value) {
	header, start, next := phi.Block, phi.Args[1-back], phi.Args[back]
	latch := ir.NewBuilder(header.Preds[back])
	if next.Op == ir.OpPtrAdd {
		step = latch.Convert(ir.OpSExt, ir.I64, step)
	}
	distance := header.NewPhi(step.Type, latch.Const(step.Type, 0), latch.Const(step.Type, 0))
	distance.Args[back] = latch.Binary(ir.OpAdd, distance, step)
	// The phi itself becomes the sum, and moves behind the others.
	at, phis := slices.Index(header.Values, phi), len(header.Phis())
	copy(header.Values[at:], header.Values[at+1:phis])
	header.Values[phis-1] = phi
	phi.Reset(next.Op, start, distance)
	phi.Aux = next.Aux
}

// findLiveValues walks back from each use to the definition, noting the barriers on the way.
func (c *cut) findLiveValues() {
	uses := make([][]*ir.Block, c.NumValues())
	eachValue(c.Func, func(v *ir.Value) {
		for i, arg := range v.Args {
			if use := useBlock(v, i); arg.Block != nil && arg.Block != use {
				uses[arg.ID] = append(uses[arg.ID], use)
			}
		}
	})
	liveIn := make([]*ir.Value, c.NumBlocks()) // the last value found live at the start of each block
	eachValue(c.Func, func(v *ir.Value) {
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
	})
}

func (c *cut) chooseSavedValues() {
	for _, stop := range c.barriers {
		stop.partial = c.group == nil || !c.group.plans[stop.resume.ID].full
		if stop.partial && !c.tracksAlive {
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
	c.shared[v] = (sharedSoFar || !met) && c.group != nil && c.group.shapeAt(v, stop.resume).isUniform()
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
