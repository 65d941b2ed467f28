package widen

import "github.com/weftcl/weft/internal/ir"

// liveOut carries a value out of its loop: as it last was, or as each lane last saw it.
type liveOut struct {
	last, perLane *ir.Var
	outermost     *ir.Loop
}

func (w *widener) noteLiveOut(v *ir.Value, use *ir.Block) {
	e := w.liveOuts[v]
	if e == nil {
		e = &liveOut{outermost: w.source.Loops.Of(v.Block)}
		w.liveOuts[v] = e
	}
	for e.outermost.Parent != nil && !e.outermost.Parent.Contains(use) {
		e.outermost = e.outermost.Parent
	}
	switch divergently := w.source.LeavesDivergently(v, use); {
	case divergently && e.perLane == nil:
		e.perLane = ir.NewVar(w.wideType(v.Type))
	case !divergently && e.last == nil:
		e.last = ir.NewVar(formType(v.Type, w.source.Of(v), w.width))
	}
}

// keepLiveOut keeps a value for uses after its loop.
func (w *widener) keepLiveOut(e *liveOut, v *ir.Value) {
	if e.last != nil {
		w.out.Assign(e.last, w.values[v.ID])
	}
	if e.perLane != nil {
		w.blend(e.perLane, w.mask, w.vector(v))
	}
	// The preheader is already closed, but an assignment only needs its last block.
	preheader := w.blocks[e.outermost.Header.ID].start.Preds[0]
	for _, kept := range []*ir.Var{e.last, e.perLane} {
		if kept != nil {
			kept.AssignAtEnd(preheader, w.out.Undef(kept.Type))
		}
	}
}
