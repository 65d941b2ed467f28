package spmd

import (
	"fmt"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/group"
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/regions"
	"github.com/weftcl/weft/exec/internal/spmd/rewrite"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
	"github.com/weftcl/weft/internal/pass"
)

// compilation is what passes hand on to each other.
type compilation struct {
	k        *kernel.Kernel
	planner  *plan.Planner
	plan     *plan.Plan // the planner's, as far as it is made
	regions  []*regions.Region
	group    *ir.Func
	granule  int
	deferred *ir.Value // a copy of one of the atomics that are
}

// step is one pass. It either plans or rewrites.
type step struct {
	name          string
	plan, rewrite func(*compilation)
	when          func(*compilation) bool // nil for always
}

var passes = []step{
	{name: "fences", rewrite: onKernel(rewrite.Fences)},
	{name: "privatize", rewrite: onKernel(rewrite.PrivatizeLocalVariables), when: hasVariablesToItself},
	{name: "normalize", rewrite: normalize, when: func(c *compilation) bool { return c.planner.HasSmallGroups() }},
	{name: "plan-walk", plan: func(c *compilation) { c.planner.ChooseWalk() }},
	{name: "bundle", rewrite: bundleGroups, when: func(c *compilation) bool { return c.planner.Bundle != nil }},
	{name: "inputs", rewrite: func(c *compilation) { rewrite.BindInputs(c.k, c.plan.Walk) }},
	{name: "normalize", rewrite: normalize},
	{name: "fields", rewrite: func(c *compilation) { rewrite.SplitFields(c.k, c.planner.FindRecordArrays()) }},
	{name: "retries", rewrite: onKernel(rewrite.OutlineRetries)},
	{name: "normalize", rewrite: normalize},

	{name: "dense", plan: func(c *compilation) { c.planner.FindLikely(shape.Rotated) }, when: hasBarriers},
	{name: "plan-strategy", plan: chooseStrategy},
	{name: "defer", rewrite: markDeferred},
	{name: "transpose", rewrite: onKernel(rewrite.Transpose), when: func(c *compilation) bool { return c.plan.Transposed }},
	{name: "unroll-rows", rewrite: onKernel(rewrite.UnrollRowWalks), when: func(c *compilation) bool { return c.plan.Unrolled }},
	{name: "distribute", rewrite: distributeLoops, when: func(c *compilation) bool { return c.plan.Fission }},
	{name: "strip-mine", rewrite: onKernel(rewrite.StripMine), when: func(c *compilation) bool { return c.plan.Strips }},
	{name: "components", rewrite: splitVectors, when: usesLanes},
	{name: "fields", rewrite: func(c *compilation) { rewrite.SplitFields(c.k, c.planner.FindPrivateRecordArrays()) }, when: runsOneAtATime},
	{name: "private", rewrite: layOutPrivateMemory},
	{name: "normalize", rewrite: normalize},
	{name: "dense", plan: func(c *compilation) { c.planner.FindLikely(shape.Bordered) }, when: usesLanes},
	{name: "tiles", rewrite: onKernel(rewrite.PrefetchTiles), when: func(c *compilation) bool { return c.plan.Tiles }},
	{name: "regions", rewrite: func(c *compilation) { c.regions = regions.Cut(c.k) }},

	{name: "plan-regions", plan: chooseRegions},
	{name: "row-starts", rewrite: func(c *compilation) { rewrite.PrefetchRows(c.k, c.planner.Bodies) }},
	{name: "iterations", rewrite: widenIterations},
	{name: "group", rewrite: func(c *compilation) { c.group, c.granule = group.Emit(c.k, c.plan, c.planner.Bodies) }},
	{name: "defer", rewrite: func(c *compilation) { group.DeferSums(c.group, c.deferred) }, when: func(c *compilation) bool { return c.plan.Deferred }},
	{name: "tidy", rewrite: tidy},
}

// Passes describes the vectorizer's passes and rules to those who steer them.
func Passes() (infos []pass.Info) {
	for _, p := range passes {
		if info := (pass.Info{Name: p.name}); !slices.Contains(infos, info) {
			infos = append(infos, info)
		}
	}
	return append(infos, rule.Infos()...)
}

func onKernel(run func(*kernel.Kernel)) func(*compilation) {
	return func(c *compilation) { run(c.k) }
}

func usesLanes(c *compilation) bool { return c.plan.Lanes }

func hasVariablesToItself(c *compilation) bool {
	k := c.k
	return k.GroupSize() == 1 && !k.HasBarriers && k.Has(k.Func, analysis.UsesLocalVariable) && k.Rules.Has(rule.Privatize)
}

func normalize(c *compilation) {
	for _, f := range c.k.Func.CallTree() {
		c.k.Normalize(f, c.k.Lockstep)
	}
}

func bundleGroups(c *compilation) { rewrite.BundleGroups(c.k, c.planner.Bundle) }

func chooseStrategy(c *compilation) {
	c.planner.ChooseStrategy()
	if reason := c.planner.Reason; reason != "" {
		c.k.Remark(c.k.Func.Pos, "work-items are not SIMD lanes: "+reason)
	}
}

func widenIterations(c *compilation) { rewrite.WidenIterations(c.k, c.planner.Bodies) }

func distributeLoops(c *compilation) { rewrite.Fission(c.k, c.planner.Fissions) }

func splitVectors(c *compilation) {
	if c.plan.Whole {
		c.k.WholeVectors = true
		return
	}
	for _, f := range c.k.Func.CallTree() {
		opt.Scalarize(f, c.k.Instruments)
		c.k.Changed(f)
	}
}

func layOutPrivateMemory(c *compilation) { rewrite.LayOutPrivateMemory(c.k, c.plan.Strategy) }

func markDeferred(c *compilation) {
	for _, v := range c.planner.ChooseDeferred() {
		c.k.Remark(v.Pos, "atomic sum is collected by each thread, and added later")
		v.Sym, c.deferred = kernel.Deferred{}, &ir.Value{Type: v.Type, Pos: v.Pos}
	}
}

func runsOneAtATime(c *compilation) bool { return c.plan.MaxWidth == 1 }

func hasBarriers(c *compilation) bool { return c.k.HasBarriers }

func chooseRegions(c *compilation) {
	c.planner.ChooseRegions(c.regions)
	for _, body := range c.planner.Bodies {
		switch r := body.Source; {
		case body.Mode == plan.Interleaved:
			c.k.Remark(r.Func.Pos, fmt.Sprintf("%d work-items are interleaved", body.Width))
		case c.k.Has(r.Func, analysis.NeedsLockstep):
			c.k.Remark(r.Func.Pos, fmt.Sprintf("%d work-items run as SIMD lanes, in sub-groups of %d", body.Width, ir.SubGroupSize))
		case body.Mode == plan.Lanes:
			c.k.Remark(r.Func.Pos, fmt.Sprintf("%d work-items run as SIMD lanes", body.Width))
		}
	}
}

func tidy(c *compilation) {
	if len(c.regions) > 1 {
		opt.Promote(c.group, c.k.Instruments) // the cells of shared values
	}
	for _, f := range c.group.CallTree() {
		opt.Cleanup(f, c.k.Instruments)
	}
}
