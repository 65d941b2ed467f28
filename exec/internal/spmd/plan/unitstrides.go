package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Unit strides. Libraries of linear algebra take the stride of each vector as an argument, and it is nearly always 1:
//
//	for (i = first; i < end; i++) y[i * incy] += a * x[i * incx];
//
// Such a loop gets a vector loop for that case, before the one for any strides.

// versionsOf returns the ways in which the iterations of a loop can be lanes, in the order in which they are tried.
func (p *Planner) versionsOf(f *analysis.Func, loop *ir.Loop) []*IterationLoop {
	versions := []*IterationLoop{p.asIterationLoop(f, loop, nil)}
	if versions[0] == nil {
		return nil
	}
	ones := p.likelyOnes(versions[0])
	if ones == nil || !p.isForCPU() {
		return versions
	}
	if dense := p.asIterationLoop(f, loop, ones); dense != nil {
		versions = slices.Insert(versions, 0, dense)
	}
	return versions
}

// likelyOnes returns the strides that would make an access dense, but for sizes of the range and limits of loops.
func (p *Planner) likelyOnes(c *IterationLoop) (ones []*ir.Value) {
	for _, s := range c.stretches {
		isOneFactor := len(s.Step) == 1 && len(s.Step[0].Invariants) == 1 && s.Step[0].Factor == s.Size
		if !isOneFactor || !p.k.Rules.Has(rule.UnitStrides) {
			continue
		}
		if stride := s.Step[0].Invariants[0]; !slices.Contains(ones, stride) && !p.isSize(c.f, stride) {
			ones = append(ones, stride)
		}
	}
	return ones
}

func (p *Planner) isSize(f *analysis.Func, v *ir.Value) bool {
	isLimit := func(loop *ir.Loop) bool {
		return slices.ContainsFunc(f.CountedExits(loop), func(exit analysis.CountedExit) bool { return exit.Limit == v })
	}
	if slices.ContainsFunc(f.Loops().Loops, isLimit) {
		return true
	}
	for v.Op.In(ir.ClassResize) {
		v = v.Args[0]
	}
	isInput := v.Op == ir.OpParam && p.k.NumArgs <= int(v.Aux) && int(v.Aux) < p.k.Index(kernel.NumInputs)
	return isInput || v.Op.Is(ir.Query)
}
