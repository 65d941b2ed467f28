package induction

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// tightLoop is the number of operations up to which a poll in every iteration costs a few percent.
const tightLoop = 24

// hoistPoll lets a tight loop look for cancellation only when it starts, if it walks through a small object. It must then
// end within the length of that, which takes seconds at the very most.
func (r *reducer) hoistPoll() {
	header := r.loop.Header
	at, size := slices.IndexFunc(header.Values, func(v *ir.Value) bool { return v.Op == ir.OpPoll }), 0
	for v := range r.loop.Values {
		size++
		if v.Op == ir.OpCall || v.Op == ir.OpPrintRecord || r.analyses.Loops().Of(v.Block) != r.loop {
			return
		}
	}
	if at >= 0 && size <= tightLoop && r.sweeps {
		header.Values[at].Remove()
		header.Values = slices.Delete(header.Values, at, at+1)
		r.Emit(ir.OpPoll, ir.Void)
	}
}

func movesInSmallObject(p *ir.Value, step analysis.Step, precision analysis.Precision) bool {
	n, _ := step.Constant()
	isKnown := precision == analysis.Exact || precision == analysis.Modular
	return p.Flags&ir.InBounds != 0 && isKnown && p.Args[1].Type.Wrap(uint64(n)) != 0
}
