package regions

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// barrier is a place where the group stops, and the state that it needs to go on from there.
type barrier struct {
	resume *ir.Block // starts just after the barrier, and has one predecessor
	at     *ir.Block // stands for it in the group's analysis
	// crossers are the values that are needed later; see liveness.go. Those not recomputed are saved.
	crossers []batch
	region   *Region
	entry    int // its place among the barriers from which that region starts
}

// cut holds a kernel's barriers, and says how each value gets across them.
type cut struct {
	kernel *kernel.Kernel
	source *ir.Func
	liveness
	barriers []*barrier
	resumes  map[*ir.Block]*barrier
	// group has the shapes over a whole work-group. It is nil for irreducible flow.
	group *shape.Analysis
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

func findBarriers(k *kernel.Kernel) *cut {
	c := &cut{
		kernel: k, source: k.Func, resumes: map[*ir.Block]*barrier{},
		shared: map[*ir.Value]bool{}, slots: map[*ir.Value]int64{}, costs: map[*ir.Value]int{},
	}
	for _, b := range c.source.Blocks {
		c.cutAtBarriers(b)
	}
	k.Changed(c.source)
	if !k.Analyses(c.source).Loops().Irreducible {
		c.group = k.AnalyzeGroup()
		c.improve(rule.SplitInductions, c.splitInductions)
		// A work-item that skips a barrier on its way to the end must meet none of ours.
		if !slices.ContainsFunc(c.barriers, c.isPartial) {
			c.improve(rule.SharedTails, c.cutSharedTails)
			c.isolateLoopTests()
		}
	}
	c.findLiveValues()
	c.chooseSavedValues()
	return c
}

// improve applies a rule, and keeps the group's analysis up to date.
func (c *cut) improve(r rule.Rule, apply func() (changed bool)) {
	if c.kernel.Rules.Has(r) && apply() {
		c.kernel.Changed(c.source)
		c.group = c.kernel.AnalyzeGroup()
	}
}

// isPartial reports whether some work-items may pass a barrier by, or have returned before it.
func (c *cut) isPartial(stop *barrier) bool { return c.group == nil || !c.group.Mask(stop.at).Full }

// cutAtBarriers starts from the end of b, so that each value moves only once.
func (c *cut) cutAtBarriers(b *ir.Block) {
	first := len(c.barriers)
	for at := len(b.Values) - 1; at >= 0; at-- {
		if b.Values[at].Op == ir.OpBarrier {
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

func (c *cut) addBarrier(resume, at *ir.Block) {
	stop := &barrier{resume: resume, at: at}
	c.barriers, c.resumes[resume] = append(c.barriers, stop), stop
}

func (c *cut) holdsBarrier(loop *ir.Loop) bool {
	return slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return c.resumes[b] != nil })
}
