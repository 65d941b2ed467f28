package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Short rows, as those of a sparse matrix or a graph, mostly lie one after another. But each ends in a mispredicted
// branch, which keeps the core from asking for memory early. So each row asks for that of later rows before it starts.

// maxRowStreams bounds the streams of one loop that do so.
const maxRowStreams = 4

// RowStart is a load that walks up through a row in a loop.
type RowStart struct {
	Loop *ir.Loop
	Load *ir.Value
}

// chooseRowStarts takes a region that runs one work-item at a time.
func (r *regionPlanner) chooseRowStarts(b *Body, wanted Region) {
	isWanted := wanted.Streams || r.choosesRegions()
	if !isWanted || b.Mode != Scalar || r.loops().Irreducible {
		return
	}
	for _, loop := range r.loops().Loops {
		if r.k.Target.Prefetches && r.k.Rules.Has(rule.PrefetchRows) && loadedLimit(r.k.Analyses(r.f), loop) != nil {
			b.RowStarts = append(b.RowStarts, r.rowStartsOf(loop)...)
		}
	}
	b.Streams = b.Streams || b.RowStarts != nil
}

// loadedLimit returns the limit of a loop that may be long, if that comes from a buffer, and else nil.
func loadedLimit(f *analysis.Func, loop *ir.Loop) *ir.Value {
	for _, exit := range f.CountedExits(loop) {
		if loadsFromMemory(exit.Limit, 2*maxFormulaDepth) && mayBeLong(f, loop) {
			return exit.Limit
		}
	}
	return nil
}

func loadsFromMemory(v *ir.Value, depth int) bool {
	if v.Op == ir.OpLoad {
		return v.Args[0].Type.Space == ir.SpaceGlobal
	}
	return depth > 0 && v.Op.Is(ir.Pure) && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return loadsFromMemory(arg, depth-1) })
}

func (r *regionPlanner) rowStartsOf(loop *ir.Loop) (starts []RowStart) {
	f, line, found := r.k.Analyses(r.f), r.k.Target.Caches.Line, map[stream]bool{}
	isInput := func(v *ir.Value) bool { return !loop.Defines(v) || v.Op == ir.OpPhi && v.Block == loop.Header }
	for v := range loop.Values {
		if v.Op != ir.OpLoad || f.Loops().Of(v.Block) != loop {
			continue
		}
		stride, _ := StepOfGlobalLoad(f, v).Constant()
		s, walksUp := streamOf(v.Args[0], line), 0 < stride && stride <= line/4
		if walksUp && !found[s] && isFormula(v.Args[0], maxFormulaDepth, isInput) {
			starts, found[s] = append(starts, RowStart{loop, v}), true
		}
	}
	return starts[:min(len(starts), maxRowStreams)]
}
