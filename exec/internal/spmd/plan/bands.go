package plan

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/regions"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Lanes share what is the same along a row. A wide body that takes several rows also shares what is the same down a
// column, as one operand of a matrix product is, and loads at once what is adjacent down a column, as in a transposition.
// The plan picks the block of lanes by rows that costs least for each work-item and still fits the registers.
const (
	maxBand = 16
	// maxChosenBand is as many as any range has, if the shape of its groups is ours to choose.
	maxChosenBand = 8
	// maxJammed bounds the operations in all rows, for the sake of build time.
	maxJammed = 1200
	// rowsGain is how much cheaper several rows must be than one.
	rowsGain = 1.2
	// RecordBytes is the most that neighbouring loads of one lane take at once.
	RecordBytes = 16
)

// rowsAtHand returns a multiple of the number of rows that may run together, or 1.
func (p *Planner) rowsAtHand() int {
	switch k := p.k; {
	case !p.walksRows():
		return 1
	case k.KnowsLocalSize():
		return k.LocalSize[k.Axis(1)]
	case p.MayShapeGroups():
		return maxChosenBand
	}
	return 1
}

func (p *Planner) walksRows() bool {
	return p.k.Walk == kernel.WalkRows || p.k.Walk == kernel.WalkAcross
}

// MayShapeGroups reports whether groups may have any number of rows, even one that does not divide the range.
func (p *Planner) MayShapeGroups() bool { return p.k.AnyShape && !p.k.HasBarriers }

// findShapesDown returns the shapes from row to row, or nil if rows cannot run together.
func (r *regionPlanner) findShapesDown() *shape.Analysis {
	isAlloca := func(v *ir.Value) bool { return v.Op == ir.OpAlloca }
	if r.lockstep || 2*r.f.Size() > maxJammed || slices.ContainsFunc(r.f.Entry().Values, isAlloca) {
		return nil
	}
	lanes := r.k.LanesAlong(r.f, 1, BaseWidth)
	lanes.Guessable = leadingGuards(r.k.Analyses(r.f))
	down := r.k.Program.Analyze(r.f, lanes)
	if slices.ContainsFunc(down.Order.Blocks, down.Diverges) {
		return nil
	}
	return down
}

// leadingGuards marks, by ID, the comparisons that are worth a guess, and precede every side effect in any order of the blocks.
func leadingGuards(f *analysis.Func) []bool {
	var acting []*ir.Block
	for _, b := range f.Blocks {
		if slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return f.EffectsOf(v).Has(analysis.SideEffects) }) {
			acting = append(acting, b)
		}
	}
	guessable := shape.Guessable(f)
	for v := range f.Values {
		isMissed := func(b *ir.Block) bool { return !f.Dominators().Dominates(v.Block, b) }
		guessable[v.ID] = guessable[v.ID] && v.Op.IsCompare() && !slices.ContainsFunc(acting, isMissed)
	}
	return guessable
}

// block is a model of the hottest code of a region, for so many lanes by so many rows.
type block struct {
	model
	down *shape.Analysis
	loop *ir.Loop // nil for the whole region
	hot  []*ir.Value
}

// bestBlock returns the lanes and rows for a wide body that would have so many lanes in one row.
func (r *regionPlanner) bestBlock(alone int) (width, rows int) {
	atHand := r.rowsAtHand()
	if atHand%2 != 0 || !r.k.Rules.Has(rule.Rows) || r.shapesDown() == nil {
		return alone, 1
	}
	b := block{model: r.model(r.shapes(Lanes, alone)), down: r.shapesDown(), hot: slices.Collect(r.f.Values)}
	if loops := hottestLoops(r.loops()); len(loops) > 0 {
		b.loop, b.hot = loops[0], slices.Collect(loops[0].Values)
	}
	if !slices.ContainsFunc(b.hot, b.servesSeveralRows) {
		return alone, 1
	}
	unit := r.fitToRows(r.k.Traversal, min(b.unit(b.loop), r.Plan.MaxWidth), b.leastWidth())
	widest := min(max(alone, unit), MaxMasked)
	if slices.ContainsFunc(b.hot, b.isIrregular) {
		widest = unit
	}
	width, rows = alone, 1
	least := b.cost(alone, 1) / rowsGain
	for w := max(unit, 2); w <= widest; w *= 2 {
		most := min(maxBand, maxJammed/r.f.Size(), b.roomForRows(w))
		for n := 2; n <= most && atHand%n == 0; n *= 2 {
			if cost := b.cost(w, n); cost < least {
				width, rows, least = w, n, cost
			}
		}
	}
	return width, rows
}

func (b block) isShared(v *ir.Value) bool { return b.down.Of(v).IsUniform() }

// servesSeveralRows reports whether v is a load for all lanes whose work the next row can use.
func (b block) servesSeveralRows(v *ir.Value) bool {
	return v.Op == ir.OpLoad && b.shapes.Of(v).IsVarying() && (b.isShared(v) || b.isRecord(v))
}

// isRecord reports whether v gathers what is adjacent from row to row.
func (b block) isRecord(v *ir.Value) bool {
	if v.Op != ir.OpLoad || v.Type.Size() < 4 || !b.isIrregular(v) {
		return false
	}
	return b.down.Arg(v, 0).Stride == int64(v.Type.Size())
}

// roomForRows returns how many rows of so many lanes fit the registers.
func (b block) roomForRows(width int) int {
	size := b.laneSize(width)
	demandIf := func(isShared bool) demand {
		return b.demandOf(b.loop, func(v *ir.Value) int {
			if b.isShared(v) != isShared {
				return 0
			}
			return size(v)
		})
	}
	own, shared := demandIf(false), demandIf(true)
	return (b.target.VectorRegisters - temporaries - shared.peak) / max(own.need(), b.registersFor(ir.F32, width))
}

// cost returns the issue slots that BaseWidth work-items take, or wait for.
func (b block) cost(width, rows int) (slots float64) {
	for _, v := range b.hot {
		cost := b.costInLanes(v, width)
		isLoad, isGlobal := v.Op == ir.OpLoad, v.Op == ir.OpLoad && v.Args[0].Type.Space == ir.SpaceGlobal
		switch {
		case v.Block.Cold:
			cost = 0
		case isLoad && !b.shapes.Of(v).IsVarying():
			cost = float64(v.Type.Len()) * BaseWidth / float64(width)
		case b.isRecord(v): // the rest of its cache line may be gone when the next rows come
			cost = cost / float64(min(rows, RecordBytes/v.Type.Size())) * (1 + 1/float64(rows))
		case isGlobal && b.loop != nil: // it is seldom in the first level of cache
			cost *= 2
		}
		if b.isShared(v) {
			cost /= float64(rows)
		}
		slots += cost
	}
	waiting := float64(b.demandOf(b.loop, b.laneSize(width)).path*b.target.Core.VectorIssue*BaseWidth) / float64(width*rows)
	if b.loop == nil {
		waiting /= 2 // the core overlaps one run of work-items with the next
	}
	return max(slots, waiting)
}

// jam gives a wide body in lanes so many rows, if it may have them. It returns the planner of the function that the body runs.
func (r *regionPlanner) jam(b *Body, rows int) *regionPlanner {
	rows = powerOfTwo(rows, min(maxBand, cmp.Or(r.k.LocalSize[r.k.Axis(1)], maxBand)))
	isWhole := b.Mode == Lanes && b.Wide && !b.Bounded && b.Width <= MaxMasked
	if rows == 1 || !isWhole || !r.walksRows() || r.shapesDown() == nil {
		return r
	}
	jammed := regions.Jam(r.k, r.shapesDown(), rows)
	planner := r.planRegion(r.source, jammed.Func)
	b.Rows, b.Required, b.Shapes = rows, jammed.Required, planner.shapes(Lanes, b.Width)
	return planner
}

// rowByRow is the rival that runs no rows together.
func (p *Planner) rowByRow(rival *Plan) (changed bool) {
	for i, body := range p.Bodies {
		if r := &rival.Regions[i]; r.Rows > 0 {
			r.Width, r.Rows, changed = p.fitToRows(p.k.Traversal, min(body.Width*body.Rows, MaxMasked), body.Width), 0, true
		}
	}
	return changed
}

// fewerRows is the rival with half as many, whose cache lines may get in each other's way less.
func (p *Planner) fewerRows(rival *Plan) (changed bool) {
	for i := range rival.Regions {
		if r := &rival.Regions[i]; r.Rows > 2 {
			r.Rows, changed = r.Rows/2, true
		}
	}
	return changed
}
