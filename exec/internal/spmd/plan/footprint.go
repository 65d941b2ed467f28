package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
)

// Loops of hundreds of operations, such as the rounds of a hash, meet limits that small ones do not.

const (
	// decodingLoss is how much slower a loop runs once the core has to decode it again in every iteration.
	decodingLoss = 1.6
	// operationsPerSpill is how long a loop must be for each value too many, so that its loads and stores go unnoticed.
	operationsPerSpill = 20
	// busyPath is the share of a loop's issue time from which its critical path holds it up, since no core picks perfectly.
	busyPath = 0.75
	// stallLoss is how much slower a loop runs for want of a second unit.
	stallLoss = 1.3
)

// decodingWeight returns the factor on the cost of a block, by the instructions that it takes for so many lanes.
func (m model) decodingWeight(b *ir.Block, width int) float64 {
	instructions, size := 0, m.laneSize(width)
	for _, v := range b.Values {
		if !isFree(v) && !v.Op.In(ir.ClassLaneMove) {
			instructions += size(v)
		}
	}
	if instructions > m.target.Caches.Instructions && m.rules.Has(rule.LongLoops) {
		return decodingLoss
	}
	return 1
}

// gainsFromSecondUnit reports whether a loop waits for its own results, and can afford the spills of a second unit.
func (m model) gainsFromSecondUnit(d demand) bool {
	waits := float64(m.target.Core.VectorRate(m.target.VectorBytes)*d.path) >= busyPath*float64(d.size)
	excess := 2*d.need() + temporaries - m.target.VectorRegisters
	fits := excess*operationsPerSpill <= d.size && d.size <= m.target.Caches.Instructions
	return waits && fits && m.rules.Has(rule.LongLoops)
}

// stallWeight returns the factor on the cost of running work-items alone, if that leaves the hottest loops waiting.
func (m model) stallWeight() float64 {
	waitsAlone := func(loop *ir.Loop) bool {
		d := m.demandOf(loop, m.wholeSize)
		return d.size > smallBody && m.gainsFromSecondUnit(d) // a small one can be interleaved
	}
	if slices.ContainsFunc(hottestLoops(m.shapes.Loops), waitsAlone) {
		return stallLoss
	}
	return 1
}
