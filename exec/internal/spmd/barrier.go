package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// barrier is a place where the group stops, and the state that it needs to go on from there.
type barrier struct {
	resume *ir.Block // starts just after the barrier, and has one predecessor
	at     *ir.Block // stands for it in the group's analysis
	// crossers are the values that are needed later; see liveness.go. Those not recomputed are saved.
	crossers []batch
	region   *region
	entry    int // its place among the barriers from which that region starts
}

// cut holds a kernel's barriers, and says how each value gets across them.
type cut struct {
	*kernel
	liveness
	barriers []*barrier
	resumes  map[*ir.Block]*barrier
	// group has the shapes over a whole work-group. It is nil for irreducible flow.
	group *analysis
	// shared values are the same for the whole group at every barrier that they cross.
	shared map[*ir.Value]bool
	// cellOwners gives, for a shared value that has no cell of its own, the one whose cell it uses.
	cellOwners map[*ir.Value]*ir.Value
	slots      map[*ir.Value]int64
	costs      map[*ir.Value]int
	// aliveSlot records which work-items have not returned, if any barrier is partial.
	aliveSlot   int64
	tracksAlive bool
}

func (p *program) findBarriers(k *kernel) *cut {
	c := &cut{
		kernel: k, resumes: map[*ir.Block]*barrier{},
		shared: map[*ir.Value]bool{}, slots: map[*ir.Value]int64{}, costs: map[*ir.Value]int{},
	}
	for _, b := range k.Blocks {
		c.cutAtBarriers(b)
	}
	if fl := newFlow(k.Func); fl != nil {
		if c.group = p.analyzeGroup(k, fl); c.splitInductions() {
			c.group = p.analyzeGroup(k, fl)
		}
		// A work-item that skips a barrier on its way to the end must meet none of ours.
		if !slices.ContainsFunc(c.barriers, c.isPartial) {
			if c.cutSharedTails() {
				c.group = p.analyzeGroup(k, newFlow(k.Func))
			}
			c.isolateLoopTests()
		}
	}
	c.findLiveValues()
	c.chooseSavedValues()
	return c
}

// analyzeGroup finds what is the same for all work-items of a group, as if they were its lanes.
func (p *program) analyzeGroup(k *kernel, fl *flow) *analysis {
	params := k.paramShapes(k.Func, uniform)
	for dim := range 3 {
		params[k.numArgs+int(inputPosition)+dim] = varying
	}
	return (&analysis{flow: fl, program: p, width: 1, params: params, inTurn: true}).solve()
}

// isPartial reports whether some work-items may pass a barrier by, or have returned before it.
func (c *cut) isPartial(stop *barrier) bool { return c.group == nil || !c.group.plans[stop.at.ID].full }

// cutAtBarriers starts from the end of b, so that each value moves only once.
func (c *cut) cutAtBarriers(b *ir.Block) {
	first := len(c.barriers)
	for at := len(b.Values) - 1; at >= 0; at-- {
		if isBarrier(b.Values[at]) {
			head := b.Values[: at : at+1] // the jump takes the barrier's place
			b.Values = b.Values[at+1:]
			c.cutBlock(b, 0)
			b.Values = append(head, b.Terminator())
		}
	}
	slices.Reverse(c.barriers[first:])
}

// cutBlock puts a barrier before the value at an index.
func (c *cut) cutBlock(b *ir.Block, at int) {
	resume := b.SplitAt(at)
	ir.NewBuilder(b).Jump(resume)
	c.addBarrier(resume, resume)
}

// maxCopies is the most regions that may run into one block, each with a copy of it, before it is cut off.
const maxCopies = 3

// cutSharedTails adds barriers behind conditional ones, where the whole group is together again.
// Otherwise each of n conditional barriers in a row would copy all that follows it.
func (c *cut) cutSharedTails() (changed bool) {
	starts := make([][]*ir.Block, c.NumBlocks()) // of the regions that reach each block, up to too many
	for _, b := range c.group.order {
		var reaching []*ir.Block
		for _, pred := range b.Preds {
			if int(pred.ID) >= len(starts) { // the second half of a block just cut
				reaching = append(reaching, pred)
				continue
			}
			if loop := c.group.loopClosedBy(pred); loop != nil && c.holdsBarrier(loop) {
				reaching = append(reaching, pred) // for the regions that come round
			}
			reaching = append(reaching, starts[pred.ID]...)
		}
		slices.SortFunc(reaching, func(a, b *ir.Block) int { return int(a.ID - b.ID) })
		reaching = slices.Compact(reaching)
		switch {
		case c.resumes[b] != nil || b == c.Entry():
			reaching = []*ir.Block{b}
		case len(reaching) > maxCopies && c.group.plans[b.ID].full:
			c.cutBlock(b, len(b.Phis()))
			changed = true
		}
		starts[b.ID] = reaching[:min(len(reaching), maxCopies+1)]
	}
	return changed
}

func (c *cut) addBarrier(resume, at *ir.Block) {
	stop := &barrier{resume: resume, at: at}
	c.barriers, c.resumes[resume] = append(c.barriers, stop), stop
}

func (c *cut) holdsBarrier(loop *ir.Loop) bool {
	return slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return c.resumes[b] != nil })
}

// isolateLoopTests adds barriers behind the test of a loop that follows a barrier directly. The test is
// then a region that runs once, and the loop's body and what follows the loop are regions apart.
func (c *cut) isolateLoopTests() {
	for i := 0; i < len(c.barriers); i++ {
		test := c.loopTestAfter(c.barriers[i].resume)
		if test == nil {
			continue
		}
		for _, succ := range slices.Clone(test.Succs) {
			c.addBarrier(test.SplitEdge(succ).SplitEdge(succ), test)
		}
	}
}

// loopTestAfter returns the block that leaves a barrier loop, if only the group as a whole has work to
// do from b to there.
func (c *cut) loopTestAfter(b *ir.Block) *ir.Block {
	known := func(b *ir.Block) bool { return int(b.ID) < len(c.group.plans) }
	for range c.Blocks {
		if known(b) && !c.isGroupWork(b) || len(b.Succs) == 0 || c.resumes[b.Succs[0]] != nil {
			return nil
		}
		if len(b.Succs) == 1 {
			b = b.Succs[0]
			continue
		}
		loops := c.group.loops
		loop := loops.Of(b)
		if loop != nil && c.holdsBarrier(loop) && known(b.Succs[0]) && loops.Contains(loop, b.Succs[0]) != loops.Contains(loop, b.Succs[1]) {
			return b
		}
		break
	}
	return nil
}

func (c *cut) isGroupWork(b *ir.Block) bool {
	return c.group.plans[b.ID].full && !slices.ContainsFunc(b.Values, func(v *ir.Value) bool {
		return c.group.hasSideEffects(v) || !c.group.shapes[v.ID].isUniform() && !c.isRecomputed(v)
	})
}

// splitInductions rewrites an index or pointer that starts differently in each work-item and advances
// alike in all, around a barrier, as start + distance. The distance is shared, and the stride survives.
func (c *cut) splitInductions() (changed bool) {
	for _, loop := range c.group.loops.Loops {
		if !c.holdsBarrier(loop) {
			continue
		}
		back := loop.Header.PredIndex(loop.Latches[0])
		for _, phi := range slices.Clone(loop.Header.Phis()) {
			if steps := c.sharedSteps(phi, back); steps != nil {
				splitInduction(phi, back, steps)
				changed = true
			}
		}
	}
	c.Sweep()
	return changed
}

// step is one of the amounts that an iteration adds to a phi, to be multiplied by scale.
type step struct {
	amount *ir.Value
	scale  int64
}

// sharedSteps returns all that an iteration adds to a varying phi, if that is the same for the whole group.
func (c *cut) sharedSteps(phi *ir.Value, back int) (steps []step) {
	if phi.Type.IsVector() || c.group.shapes[phi.ID].isUniform() {
		return nil
	}
	for v := phi.Args[back]; v != phi; {
		isShared := func(i int) bool { return int(v.Args[i].ID) < len(c.group.shapes) && c.group.argShape(v, i).isUniform() }
		switch {
		case v.Block == nil || c.group.loops.Of(v.Block) != c.group.loops.Of(phi.Block):
			return nil
		case (v.Op == ir.OpAdd || v.Op == ir.OpPtrAdd) && isShared(1):
			steps, v = append(steps, step{v.Args[1], max(int64(v.Aux), 1)}), v.Args[0]
		case v.Op == ir.OpAdd && isShared(0):
			steps, v = append(steps, step{v.Args[0], 1}), v.Args[1]
		case v.Op == ir.OpSub && isShared(1):
			steps, v = append(steps, step{v.Args[1], -1}), v.Args[0]
		default:
			return nil
		}
	}
	return steps
}

func splitInduction(phi *ir.Value, back int, steps []step) {
	header, start := phi.Block, phi.Args[1-back]
	latch, t := ir.NewBuilder(header.Preds[back]), phi.Type
	if t.IsPtr() {
		t = ir.I64
	}
	distance := header.NewPhi(t, latch.Const(t, 0), latch.Const(t, 0))
	distance.Args[back] = distance
	for _, s := range steps {
		amount := latch.BinaryInt(ir.OpMul, latch.Convert(ir.OpSExt, t, s.amount), s.scale)
		distance.Args[back] = latch.Binary(ir.OpAdd, distance.Args[back], amount)
	}
	// The phi itself becomes the sum, and moves behind the others.
	at, phis := slices.Index(header.Values, phi), len(header.Phis())
	copy(header.Values[at:], header.Values[at+1:phis])
	header.Values[phis-1] = phi
	if phi.Reset(ir.OpAdd, start, distance); phi.Type.IsPtr() {
		phi.Op, phi.Aux = ir.OpPtrAdd, 1
	}
}
