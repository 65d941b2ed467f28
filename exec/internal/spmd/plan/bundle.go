package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Bundles. A group of a few work-items cannot fill the lanes, and if it has barriers or local memory, the lanes cannot
// simply run on into the next. So neighbouring groups run as one bundle, in which each group is a lane. That takes
// local memory that can be interleaved, and groups that all come to the same barriers.

const (
	// SmallGroup is the most work-items in a group that the cost model puts in bundles, and maxBundledGroup the most
	// that a plan may.
	SmallGroup, maxBundledGroup = 8, 32
	// bundleUnits is the registers of lanes in a bundle. The second hides latency; more would crowd the cache.
	bundleUnits = 2
)

// Bundle is what a walk in bundles rests on.
type Bundle struct {
	Groups  int
	Classes *analysis.Classes
	// ElemSizes has an entry for each class of pointers into local memory.
	ElemSizes map[*analysis.Class]int64
}

// HasSmallGroups reports whether the kernel is a candidate for bundles. ChooseWalk then needs it normalized.
func (p *Planner) HasSmallGroups() bool {
	return p.k.KnowsLocalSize() && p.k.GroupSize() <= maxBundledGroup && !p.k.Lockstep && !p.groupsMayMingle()
}

// prefersBundles reports whether groups would fill the lanes better than the work-items of one.
func (p *Planner) prefersBundles() bool {
	fillsLanes, takesLanes := p.k.GroupSize() <= SmallGroup && !p.k.FewAcross, p.given == nil || p.given.Lanes
	return fillsLanes && takesLanes && p.k.Rules.Has(rule.Bundles) && !p.walksThroughBuffers()
}

// findBundle returns nil if the groups cannot run in bundles.
func (p *Planner) findBundle() *Bundle {
	b := &Bundle{Groups: bundleUnits * max(p.k.Target.Lanes(), BaseWidth)}
	if p.given != nil {
		b.Groups = powerOfTwo(p.given.MaxWidth, MaxMasked)
	}
	if b.Groups == 1 || !p.HasSmallGroups() || !p.groupsKeepStep() || !b.interleaveLocalMemory(p) {
		return nil
	}
	return b
}

// interleaveLocalMemory finds the element size of each object, and reports whether all have one.
func (b *Bundle) interleaveLocalMemory(p *Planner) bool {
	patterns := p.k.FindAccessPatterns()
	b.Classes, b.ElemSizes = patterns.Classes, map[*analysis.Class]int64{}
	isLocal := func(v *ir.Value) bool { return v.Type == ir.Ptr(ir.SpaceLocal) }
	isShared := func(v *ir.Value) bool { return !isLocal(v) }
	isIrregular := func(v *ir.Value) bool {
		if !isLocal(v) || v.Op == ir.OpUndef {
			return false
		}
		class := b.Classes.Of(v)
		if b.ElemSizes[class] == 0 && !class.Open() && !slices.ContainsFunc(class.Objects, isShared) {
			b.ElemSizes[class] = patterns.Of(v).ElemSize()
		}
		return b.ElemSizes[class] == 0
	}
	return !p.anyValue(func(v *ir.Value) bool { return slices.ContainsFunc(v.Args, isIrregular) })
}

// groupsKeepStep reports whether no group waits for another, and those that have not returned come to the same barriers.
func (p *Planner) groupsKeepStep() bool {
	k := p.k
	isIrreducible := func(f *ir.Func) bool { return k.Analyses(f).Loops().Irreducible }
	if slices.ContainsFunc(k.Func.CallTree(), isIrreducible) || k.Analyses(k.Func).Waits(k.Disjoint).Worst() > analysis.Retries {
		return false
	}
	if !k.HasBarriers {
		return true
	}
	params := slices.Repeat([]shape.Shape{shape.Uniform}, len(k.Func.Params))
	shapes := k.Program.Analyze(k.Func, shape.Lanes{Width: 1, Params: params, InTurn: true, Differs: differsInBundle})
	leadsToBarrier := blocksBeforeBarriers(k.Func)
	for _, b := range k.Func.Blocks {
		if hasBarrier(b) && slices.ContainsFunc(shapes.WaitingAt(b), func(other *ir.Block) bool { return leadsToBarrier[other.ID] }) {
			return false
		}
	}
	return true
}

// differsInBundle reports whether the work-items of a bundle may get different results from the same arguments.
func differsInBundle(v *ir.Value) bool {
	switch v.Op {
	case ir.OpGlobalID, ir.OpLocalID:
		return true
	case ir.OpGroupID:
		return v.Aux == 0
	case ir.OpLoad:
		space := v.Args[0].Type.Space
		return space != ir.SpaceGlobal && space != ir.SpaceConstant
	}
	return false
}

func hasBarrier(b *ir.Block) bool {
	return slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.OpBarrier })
}

// blocksBeforeBarriers marks, by ID, the blocks from whose start a barrier can be reached.
func blocksBeforeBarriers(f *ir.Func) []bool {
	marked := make([]bool, f.NumBlocks())
	work := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return !hasBarrier(b) })
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if !marked[b.ID] {
			marked[b.ID], work = true, append(work, b.Preds...)
		}
	}
	return marked
}
