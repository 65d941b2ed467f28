package spmd

import (
	"fmt"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

const (
	// baseWidth is the fewest lanes that are worth having. Costs are counted for that many.
	baseWidth = 8
	// largeRegion is the number of values past which a region gets only one body.
	largeRegion = 2500
)

// strategy is how a whole kernel uses the vector registers.
type strategy struct {
	// lanes is set if work-items become SIMD lanes, with explicit vectors split into their components.
	// If not, explicit vectors stay whole.
	lanes            bool
	maxWidth         int
	hasPrivateMemory bool
}

func (p *program) chooseStrategy(k *kernel) strategy {
	if k.lockstep {
		return p.lockstepStrategy(k)
	}
	s := strategy{maxWidth: maxUnits * p.vectors.lanes()}
	reason, signals := "", p.findSignals(k.Func)
	for _, f := range k.CallTree() {
		s.hasPrivateMemory = s.hasPrivateMemory || slices.ContainsFunc(f.Entry().Values, isAlloca)
		switch p.calleeOf(f).flow = newFlow(f); {
		case p.calleeOf(f).flow == nil:
			reason = "a loop has several entries"
		case p.mayWaitForOthers(p.calleeOf(f).flow, signals):
			reason = "a loop may wait for another work-item"
		}
	}
	switch {
	case reason != "":
		s.maxWidth = 1
	case k.Width > 0:
		s.lanes, s.maxWidth = k.Width > 1, k.Width
	case k.walk != walkAcross && product(k.LocalSize[:]) == 1:
		reason, s.maxWidth = "a group has one work-item", 1
		p.tryIterationsAsLanes(k, p.estimate(k))
	default:
		e := p.tryTransposing(k, p.estimate(k))
		if p.tryIterationsAsLanes(k, e) {
			reason, s.maxWidth = "each walks through memory of its own", 1
			break
		}
		if s.lanes = e.inLanes < e.alone; !s.lanes {
			reason = "whole vectors and plain loads are cheaper here"
		}
		switch {
		case s.hasPrivateMemory:
			s.maxWidth = p.widthForPrivateMemory(k)
		case s.lanes:
			p.tryStripMining(k, e.analysis, e.bestWidth(), cacheLine/2) // a whole line is prefetched
		default:
			p.tryStripMining(k, e.analysis, e.bestCopies(), cacheLine)
		}
	}
	if reason != "" {
		p.remarks = append(p.remarks, Remark{k.Pos, "work-items are not SIMD lanes: " + reason})
	}
	for _, c := range p.callees {
		c.flow = nil // the functions are about to change
	}
	return s
}

// widthForPrivateMemory returns how many copies of the private variables leave room in the cache.
func (p *program) widthForPrivateMemory(k *kernel) int {
	const room = 8 << 10
	var bytes int64
	for _, f := range k.CallTree() {
		for _, v := range f.Entry().Values {
			if isAlloca(v) {
				bytes += v.Variable().Size
			}
		}
	}
	width := 4 * p.vectors.lanes()
	for width > p.vectors.lanes() && bytes*int64(width) > room {
		width /= 2
	}
	return width
}

// regionPlan is how one region runs.
type regionPlan struct {
	flow  *flow
	width int
	// wide is the analysis for the body with every lane on; nil if the general body does all the work.
	wide *analysis
	// interleaved is set if that body runs its work-items side by side rather than in lanes.
	interleaved bool
	// once is set if every work-item would do the very same thing.
	once bool
	// byColumns is set if each run of lanes goes through all rows before the next starts.
	byColumns bool
	loops     bool
	bound     *bound
}

// rowsShareData reports whether the rows of a group probably read the same memory, rather than stream.
func (r *regionPlan) rowsShareData() bool {
	return r.loops || r.wide != nil && containsValue(r.flow.f, r.wide.isIrregular)
}

func (p *program) planRegion(k *kernel, r *region, s strategy) {
	if k.lockstep && containsValue(r.Func, isLockstep) {
		p.planLockstep(k, r, s)
		return
	}
	r.width, r.once = 1, p.isSameForAll(k, r)
	if r.once || s.maxWidth == 1 {
		return
	}
	if r.flow = newFlow(r.Func); r.flow == nil {
		return
	}
	r.loops, r.bound = len(r.flow.loops.Loops) > 0, p.findBound(k, r)
	if r.bound != nil && r.bound.limit.IsInt(0) && k.Width == 0 {
		return // only the first of each row has work
	}
	if s.lanes {
		p.planLanes(k, r, s)
		p.remarks = append(p.remarks, Remark{regionPos(r), fmt.Sprintf("%d work-items run as SIMD lanes", r.width)})
	} else if !s.hasPrivateMemory {
		p.planInterleaving(k, r)
	}
}

func regionPos(r *region) (pos *ir.Pos) {
	if r.number > 1 && containsValue(r.Func, func(v *ir.Value) bool { pos = v.Pos; return pos != nil && v.Block != r.Entry() }) {
		return pos
	}
	return r.Pos
}

// isSameForAll reports whether a region never learns which work-item it is.
func (p *program) isSameForAll(k *kernel, r *region) bool {
	positions := r.Params[k.numArgs+int(inputPosition):][:3]
	return k.hasBarriers && !containsValue(r.Func, func(v *ir.Value) bool {
		return p.isSynchronizing(v) || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return slices.Contains(positions, arg) })
	})
}

func (p *program) planLanes(k *kernel, r *region, s strategy) {
	params := k.paramShapes(r.Func, consecutive)
	if k.Width == 0 && size(r.Func) > largeRegion {
		r.width = k.fitToRows(min(p.analyze(r.flow, baseWidth, params, nil).bestWidth(), s.maxWidth, 2*p.vectors.lanes()), baseWidth)
		return
	}
	candidates := p.guessCandidates(r.flow)
	if row := k.rowLength(); k.walk != walkAcross && row > 0 && row <= shortRow {
		for v := range r.Values {
			candidates[v.ID] = candidates[v.ID] && !k.findsGroupBorder(r, v)
		}
	}
	if k.Width > 0 {
		r.width, r.wide = k.Width, p.analyze(r.flow, k.Width, params, candidates)
	} else {
		unit := p.analyze(r.flow, k.fitToRows(p.vectors.lanes(), baseWidth), params, candidates)
		r.wide = unit.atWidth(k.fitToRows(min(unit.bestWidth(), s.maxWidth), baseWidth))
		r.width = r.wide.width
	}
	r.byColumns = p.rowsShareLines(k, r)
}

func size(f *ir.Func) (values int) {
	for _, b := range f.Blocks {
		values += len(b.Values)
	}
	return values
}

// fitToRows halves a width, down to least, until it leaves few work-items of a row to the narrow body.
func (k *kernel) fitToRows(width, least int) int {
	if k.walk == walkAcross {
		return width
	}
	row := k.rowLength()
	if row == 0 {
		row = 2 * baseWidth
	}
	for width > least && row%width > row/4 {
		width /= 2
	}
	return width
}

func (p *program) planInterleaving(k *kernel, r *region) {
	if !r.loops || size(r.Func) > largeRegion {
		return
	}
	candidates := p.guessCandidates(r.flow)
	for v := range r.Values {
		candidates[v.ID] = candidates[v.ID] && v.Op.IsCompare()
	}
	a := p.analyze(r.flow, baseWidth, k.paramShapes(r.Func, consecutive), candidates)
	if copies := k.fitToRows(a.bestCopies(), 1); copies > 1 && !slices.ContainsFunc(r.flow.order, a.diverges) {
		r.width, r.wide, r.interleaved = copies, a, true
		p.remarks = append(p.remarks, Remark{regionPos(r), fmt.Sprintf("%d work-items are interleaved", copies)})
	}
}
