package plan

import (
	"slices"
	"sync"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/regions"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Body is the plan of a region, with the findings that it rests on.
type Body struct {
	Region
	Source *regions.Region
	// Shapes is the analysis for the wide body, if there is one.
	Shapes     *shape.Analysis
	Bound      *Bound // if it is Bounded
	Prefetches Prefetches
	// Footprint is the bytes of buffers that a work-item touches in the whole kernel, if it has Bypass.
	Footprint int64
	// Required holds the conditions on which the wide body may take its Rows.
	Required  map[*ir.Value]bool
	Loops     []*IterationLoop // whose Iterations are lanes
	RowStarts []RowStart       // that ask for later rows, if it has Streams
}

// ChooseRegions is the last step. It takes the regions that the strategy has led to.
func (p *Planner) ChooseRegions(all []*regions.Region) {
	p.traffic = p.surveyTraffic(all)
	for i, source := range all {
		r := p.planRegion(source, source.Func)
		var wanted Region
		if p.choosesRegions() {
			wanted = r.best()
		} else {
			wanted = p.given.Regions[min(i, len(p.given.Regions)-1)]
		}
		body := r.legal(wanted)
		r.chooseIterations(body, wanted)
		r.chooseRowStarts(body, wanted)
		p.Bodies, p.Plan.Regions = append(p.Bodies, body), append(p.Plan.Regions, body.Region)
	}
	switch {
	case p.k.Walk != kernel.WalkAcross || !p.k.KnowsLocalSize():
	case p.given != nil:
		p.Plan.ShortSpans = p.given.ShortSpans
	default:
		p.Plan.ShortSpans = p.prefersShortSpans()
	}
}

func (p *Planner) choosesRegions() bool { return p.given == nil || len(p.given.Regions) == 0 }

type regionPlanner struct {
	*Planner
	source     *regions.Region
	f          *ir.Func
	lockstep   bool
	bound      func() *Bound
	analyses   map[analysisKey]*shape.Analysis
	shapesDown func() *shape.Analysis
}

// planRegion returns the planner of a region's function, or of a copy of it for several rows.
func (p *Planner) planRegion(source *regions.Region, f *ir.Func) *regionPlanner {
	r := &regionPlanner{Planner: p, source: source, f: f, analyses: map[analysisKey]*shape.Analysis{}}
	r.lockstep = p.k.Has(f, analysis.NeedsLockstep)
	r.bound, r.shapesDown = sync.OnceValue(r.findBound), sync.OnceValue(r.findShapesDown)
	return r
}

// analysisKey names the shapes for so many work-items in a mode. Those of Scalar rest on no guess.
type analysisKey struct {
	mode  Mode
	width int
}

func (r *regionPlanner) shapes(mode Mode, width int) *shape.Analysis {
	key := analysisKey{mode, width}
	if r.analyses[key] == nil {
		lanes := r.k.LanesAlong(r.f, 0, width)
		if mode != Scalar && r.k.Rules.Has(rule.Guess) {
			lanes.Guessable = r.guessable(mode)
		}
		if mode == Lanes {
			lanes.LikelyEqual, lanes.DealtExits = r.likelyEqual(r.f), r.findDealtExits(width)
		}
		r.analyses[key] = r.k.Program.Analyze(r.f, lanes)
	}
	return r.analyses[key]
}

// shortRow is a row of a group in which most runs of lanes touch a border.
const shortRow = 16

func (r *regionPlanner) guessable(mode Mode) []bool {
	k := r.k
	hasShortRows := k.Walk != kernel.WalkAcross && k.RowLength() > 0 && k.RowLength() <= shortRow
	avoidsBorders := mode == Lanes && hasShortRows && k.Rules.Has(rule.GroupBorder)
	guessable := shape.Guessable(k.Analyses(r.f))
	for v := range r.f.Values {
		needsLanes := mode == Interleaved && !v.Op.IsCompare()
		if needsLanes || avoidsBorders && r.findsGroupBorder(v) {
			guessable[v.ID] = false
		}
	}
	return guessable
}

// findsGroupBorder reports whether v compares or clamps a local ID, give or take a constant.
func (r *regionPlanner) findsGroupBorder(v *ir.Value) bool {
	return v.Op.In(ir.ClassCompare|ir.ClassMinMax) && slices.ContainsFunc(v.Args, func(x *ir.Value) bool {
		for x.Op.IsExtension() || x.Op == ir.OpAdd && x.Args[1].IsConst() {
			x = x.Args[0]
		}
		return x == r.k.Input(r.f, kernel.Position)
	})
}

func (r *regionPlanner) loops() *ir.LoopNest { return r.k.Analyses(r.f).Loops() }

// best asks for whatever costs nothing where it is not legal.
func (r *regionPlanner) best() Region {
	rules := &r.k.Rules
	if r.isSameForAll() && rules.Has(rule.RunOnce) {
		return Region{Mode: Once}
	}
	if r.Plan.MaxWidth == 1 || r.loops().Irreducible {
		return Region{Mode: Scalar}
	}
	bound := r.bound()
	wanted := Region{Bounded: bound != nil && rules.Has(rule.Bound), Ahead: rules.Has(rule.PrefetchLoops)}
	hasOnlyLeader := wanted.Bounded && bound.Limit.IsInt(0) && !r.lockstep && rules.Has(rule.LeaderOnly)
	switch {
	case hasOnlyLeader:
	case r.Plan.Lanes:
		wanted.Mode = Lanes
		wanted.Width, wanted.Wide = r.bestLanes()
		if wanted.Wide && !wanted.Bounded {
			wanted.Width, wanted.Rows = r.bestBlock(wanted.Width)
		}
		wanted.Columns = wanted.Wide && !wanted.Bounded && r.rowsShareLines(r.shapes(Lanes, wanted.Width))
	case len(r.loops().Loops) > 0 && rules.Has(rule.Interleave) && r.mayInterleave():
		if m := r.model(r.shapes(Interleaved, BaseWidth)); r.f.Size() <= regions.Large || m.copiesForLookups() > 0 {
			wanted.Mode, wanted.Width = Interleaved, r.fitToRows(r.k.Traversal, m.bestCopies(), 1)
		}
	}
	// Otherwise the next group to run does not start where this one's rows end.
	rowsContinue := r.k.AnyShape || !r.k.Transposed && r.k.Walk != kernel.WalkFlat
	wanted.Bypass = rules.Has(rule.Bypass)
	wanted.Streams = rowsContinue && rules.Has(rule.PrefetchStreams)
	return wanted
}

// bestLanes returns the width, and whether there is a wide body.
func (r *regionPlanner) bestLanes() (width int, wide bool) {
	unit := r.k.Target.Lanes()
	fit := func(width int) int { return r.fitToRows(r.k.Traversal, width, r.model(nil).leastWidth()) }
	switch isLarge := r.f.Size() > regions.Large && r.k.Rules.Has(rule.LargeRegion); {
	case isLarge && r.lockstep:
		return ir.SubGroupSize, false
	case isLarge:
		return fit(min(r.model(r.shapes(Scalar, BaseWidth)).bestWidth(), r.Plan.MaxWidth, 2*unit)), false
	}
	narrow := r.shapes(Lanes, fit(unit))
	width = fit(min(r.model(narrow).bestWidth(), r.Plan.MaxWidth))
	// A guess, such as that id % 32 is consecutive, may not hold for more lanes.
	for width > narrow.Width && r.k.Rules.Has(rule.KeepGuesses) && losesGuess(narrow, r.shapes(Lanes, width)) {
		width /= 2
	}
	if r.lockstep && r.k.Rules.Has(rule.OneSubGroup) && steersWorse(r.shapes(Lanes, width), r.shapes(Lanes, ir.SubGroupSize)) {
		return ir.SubGroupSize, true
	}
	return width, true
}

func losesGuess(narrow, wide *shape.Analysis) bool {
	return ir.Any(narrow.Func.Values, func(v *ir.Value) bool { return narrow.IsGuess(v) && !wide.IsGuess(v) })
}

// steersWorse reports whether an address or a condition is varying that is not in the other analysis.
func steersWorse(a, other *shape.Analysis) bool {
	return ir.Any(a.Func.Values, func(v *ir.Value) bool {
		steers := isLoadOrStore(v) || v.Op == ir.OpBranch
		return steers && a.Arg(v, 0).IsVarying() && !other.Arg(v, 0).IsVarying()
	})
}

func (r *regionPlanner) legal(wanted Region) *Body {
	b := &Body{Source: r.source, Region: Region{Mode: Scalar, Width: 1}}
	if wanted.Mode == Once && r.isSameForAll() {
		b.Mode = Once
		return b
	}
	if r.loops().Irreducible {
		return b
	}
	if wanted.Bounded {
		b.Bound = r.bound()
		b.Bounded = b.Bound != nil
	}
	switch width := powerOfTwo(wanted.Width, maxWidth); {
	case r.lockstep:
		r.useLanes(b, max(width, ir.SubGroupSize), wanted.Wide)
	case wanted.Mode == Lanes && r.Plan.Lanes && width > 1:
		r.useLanes(b, width, wanted.Wide)
	case wanted.Mode == Interleaved && width > 1 && r.mayInterleave():
		b.Mode, b.Width, b.Wide, b.Shapes = Interleaved, min(width, r.Plan.Copies()), true, r.shapes(Interleaved, BaseWidth)
	}
	b.Columns = wanted.Columns && b.Wide && !b.Bounded
	wide := r.jam(b, wanted.Rows)
	wide.findPrefetches(b, wanted)
	if wanted.Bypass {
		wide.findBypasses(b)
	}
	return b
}

func (r *regionPlanner) useLanes(b *Body, width int, wide bool) {
	b.Mode, b.Width, b.Wide = Lanes, min(width, r.Plan.MaxWidth), wide
	if b.Width > MaxMasked && (!wide || !isPlainArithmetic(r.shapes(Lanes, b.Width))) {
		b.Width = MaxMasked
	}
	if wide {
		b.Shapes = r.shapes(Lanes, b.Width)
	}
}

// isSameForAll reports whether a region never learns which work-item it is.
func (r *regionPlanner) isSameForAll() bool {
	if !r.k.HasBarriers || r.lockstep || r.k.Has(r.f, analysis.Unrepeatable) {
		return false
	}
	positions := r.k.Positions(r.f)
	isPosition := func(v *ir.Value) bool { return slices.Contains(positions, v) }
	return !ir.Any(r.f.Values, func(v *ir.Value) bool { return slices.ContainsFunc(v.Args, isPosition) })
}

// maxInterleaved is the size of the largest region that is interleaved, which bounds build time.
const maxInterleaved = 6 * regions.Large

// mayInterleave reports whether work-items that are side by side would go the same way, or can be guessed to.
func (r *regionPlanner) mayInterleave() bool {
	if r.Plan.Lanes || r.Plan.MaxWidth == 1 || r.f.Size() > maxInterleaved {
		return false
	}
	shapes := r.shapes(Interleaved, BaseWidth)
	return !slices.ContainsFunc(shapes.Order.Blocks, shapes.Diverges)
}
