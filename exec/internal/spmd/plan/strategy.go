package plan

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// ChooseStrategy is the second step. It takes the kernel normalized, with its inputs bound.
func (p *Planner) ChooseStrategy() {
	p.hasPrivateMemory = len(p.privateVariables()) > 0
	p.roomForLanes = maxUnits * p.k.Target.Lanes()
	if p.hasPrivateMemory {
		p.roomForLanes = p.widthForPrivateMemory()
	}
	obstacle := p.findObstacle()
	p.scalarOnly = obstacle != ""
	var wanted Strategy
	switch {
	case p.given != nil:
		wanted = p.given.Strategy
	case p.k.Lockstep:
		wanted.MaxWidth = MaxMasked
		if p.hasPrivateMemory {
			wanted.MaxWidth = p.roomForLanes
		}
	case !p.scalarOnly && p.Bundle == nil:
		wanted, p.Reason = p.bestStrategy()
	}
	p.Plan.Strategy = p.legalStrategy(wanted)
	if p.scalarOnly && !p.k.Lockstep {
		p.Reason = obstacle
	}
}

// findObstacle says why work-items cannot step together, if they cannot.
func (p *Planner) findObstacle() (reason string) {
	waits := p.k.Analyses(p.k.Func).Waits(p.k.Disjoint)
	for _, f := range p.k.Func.CallTree() {
		switch known := p.k.Analyses(f); {
		case known.Loops().Irreducible:
			reason = "a loop has several entries"
		case !p.k.Program.Serial[f] && waits.In(known) != analysis.NeverWaits:
			reason = "a loop may wait for another work-item"
		}
	}
	return reason
}

func (p *Planner) legalStrategy(wanted Strategy) Strategy {
	switch k := p.k; {
	case k.Lockstep && p.scalarOnly: // one sub-group may still hold a lock against another
		return Strategy{Lanes: true, MaxWidth: ir.SubGroupSize}
	case k.Lockstep:
		return Strategy{Lanes: true, MaxWidth: powerOfTwo(max(wanted.MaxWidth, ir.SubGroupSize), MaxMasked)}
	case p.scalarOnly:
		return Strategy{MaxWidth: 1}
	case p.Bundle != nil:
		return Strategy{Lanes: true, MaxWidth: p.Bundle.Groups}
	}
	s := Strategy{Transposed: wanted.Transposed && p.k.Walk != kernel.WalkFlat, MaxWidth: 1}
	s.MaxWidth = powerOfTwo(wanted.MaxWidth, maxWidth)
	s.Lanes, s.Strips = wanted.Lanes && s.MaxWidth > 1, wanted.Strips && p.mayRunInStrips()
	if !s.Lanes {
		s.MaxWidth = p.fitSideBySide(s.MaxWidth)
	}
	s.Whole, s.Unrolled = wanted.Whole && s.Lanes, wanted.Unrolled && s.Lanes && !s.Strips
	if wanted.Fission && s.Lanes && !s.Strips {
		p.Fissions = p.findFissions(s)
	}
	s.Fission = p.Fissions != nil
	s.Unrolled = s.Unrolled && !s.Fission
	s.Tiles = wanted.Tiles && s.Lanes && p.mayHaveTiles(s)
	return s
}

// bestStrategy weighs work-items as lanes, along either dimension, against iterations as lanes and against neither.
func (p *Planner) bestStrategy() (s Strategy, reason string) {
	k := p.k
	if k.Walk != kernel.WalkAcross && k.GroupSize() == 1 {
		return Strategy{}, "a group has one work-item"
	}
	e := p.estimate(k.Traversal)
	if down, isBetter := p.weighTransposing(e); isBetter {
		e, s.Transposed = down, true
	}
	if p.prefersIterations(e) {
		return s, "each walks through memory of its own"
	}
	if p.leavesLanesEmpty() {
		return Strategy{}, "there are too few of them"
	}
	if e.onlyGathers() {
		s.MaxWidth = maxUnits
		return s, "each looks up tables of its own"
	}
	s.Lanes, s.MaxWidth = e.inLanes < e.alone || !k.Rules.Has(rule.WholeVectors), p.roomForLanes
	s.Whole, s.Unrolled = e.whole, s.Lanes && e.prefersUnrolling()
	s.Fission, s.Tiles = k.Rules.Has(rule.Fission), k.Rules.Has(rule.PrefetchTiles)
	switch line := k.Target.Caches.Line; {
	case p.hasPrivateMemory:
	case s.Lanes:
		s.Strips = p.prefersStrips(e, e.bestWidth, line/2) // a whole line is prefetched
	default:
		s.Strips = p.prefersStrips(e, e.bestCopies, line)
	}
	if !s.Lanes {
		reason = "whole vectors and plain loads are cheaper here"
	}
	return s, reason
}

func (p *Planner) privateVariables() (variables []*ir.Variable) {
	for _, f := range p.k.Func.CallTree() {
		for _, v := range f.Entry().Values {
			if v.Op == ir.OpAlloca {
				variables = append(variables, v.Variable())
			}
		}
	}
	return variables
}

// widthForPrivateMemory returns how many copies of the private variables leave room in the cache.
func (p *Planner) widthForPrivateMemory() int {
	bytes, unit := p.privateBytes(), p.k.Target.Lanes()
	width := 4 * unit
	for width > unit && bytes*int64(width) > p.k.Target.Caches.PrivateRoom && p.k.Rules.Has(rule.PrivateRoom) {
		width /= 2
	}
	return width
}
