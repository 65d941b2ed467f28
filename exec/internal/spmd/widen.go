package spmd

import "github.com/weftcl/weft/internal/ir"

// widener emits a function's body for many work-items at once, following its analysis. It only reads
// the source, so one function can be emitted at several widths.
//
// An affine value becomes its lane 0, and a varying one a vector. A varying explicit vector becomes
// its components one after another, each as wide as the code.
type widener struct {
	*analysis
	*ir.Builder
	restart *ir.Block // where to go when a guess fails

	values   []*ir.Value // by source value ID
	used     []bool      // likewise, once needed
	escapees map[*ir.Value]*escapee
	phis     map[*ir.Value]*ir.Var
	blocks   []widenedBlock // by source block ID
	done     *ir.Block
	result   *ir.Var

	iterationCosts map[*ir.Loop]float64

	source    *ir.Block   // being emitted
	rest      []*ir.Value // its values after the current one
	mask      *ir.Value   // its active lanes; nil if all are
	unsettled *ir.Value
}

type widenedBlock struct {
	start    *ir.Block
	mask     *ir.Value
	arrivals *ir.Var   // the lanes that have come, unless the mask is inherited
	fresh    []*ir.Var // to be forgotten here, so that they do not seem to live around outer loops
}

// escapee carries a value out of its loop: as it last was, or as each lane last saw it.
type escapee struct {
	last, perLane *ir.Var
	outermost     *ir.Loop
}

// widen emits the analyzed function at the emitter's position, and returns its result as a vector.
func widen(e *ir.Builder, a *analysis, args []*ir.Value, mask *ir.Value, restart *ir.Block) *ir.Value {
	w := &widener{
		analysis: a, Builder: e, restart: restart, mask: mask, done: e.AddBlock(),
		values: make([]*ir.Value, a.f.NumValues()), blocks: make([]widenedBlock, a.f.NumBlocks()),
		escapees: map[*ir.Value]*escapee{}, phis: map[*ir.Value]*ir.Var{}, iterationCosts: map[*ir.Loop]float64{},
	}
	for i, param := range a.f.Params {
		w.values[param.ID] = args[i]
	}
	if a.f.Result != ir.Void {
		w.result = ir.NewVar(w.wideType(a.f.Result))
	}
	w.prepareBlocks()
	w.Jump(w.blocks[a.f.Entry().ID].start)
	for _, b := range a.order {
		w.emitBlock(b)
	}
	w.Block, w.Pos = w.done, nil
	if w.result == nil {
		return nil
	}
	return w.Read(w.result)
}

func (w *widener) wideType(t ir.Type) ir.Type { return wideType(t, w.width) }

func wideType(t ir.Type, width int) ir.Type {
	if t.IsPtr() {
		t = ir.I64
	}
	return t.Vector(t.Len() * width)
}

// formType returns the type that stands for a value of type t and shape s.
func formType(t ir.Type, s shape, width int) ir.Type {
	if s.isVarying() {
		return wideType(t, width)
	}
	return t
}

func (w *widener) prepareBlocks() {
	for _, b := range w.order {
		block := &w.blocks[b.ID]
		block.start = w.AddBlock()
		if !w.plans[b.ID].inherits {
			block.arrivals = ir.NewVar(w.wideType(ir.Bool))
		}
		for _, v := range b.Values {
			if v.Op == ir.OpPhi {
				w.phis[v] = ir.NewVar(formType(v.Type, w.shapes[v.ID], w.width))
				w.forgetAt(w.parent[b.ID], w.phis[v])
			}
			for i, arg := range v.Args {
				if use := useBlock(v, i); arg.Block != use && w.leaves(arg, use) {
					w.noteEscape(arg, use)
				}
			}
		}
	}
}

func (w *widener) forgetAt(b *ir.Block, v *ir.Var) {
	w.blocks[b.ID].fresh = append(w.blocks[b.ID].fresh, v)
}

func (w *widener) noteEscape(v *ir.Value, use *ir.Block) {
	e := w.escapees[v]
	if e == nil {
		e = &escapee{outermost: w.loops.Of(v.Block)}
		w.escapees[v] = e
	}
	for e.outermost.Parent != nil && !w.loops.Contains(e.outermost.Parent, use) {
		e.outermost = e.outermost.Parent
	}
	switch divergently := w.leavesDivergently(v, use); {
	case divergently && e.perLane == nil:
		e.perLane = ir.NewVar(w.wideType(v.Type))
	case !divergently && e.last == nil:
		e.last = ir.NewVar(formType(v.Type, w.shapes[v.ID], w.width))
	}
}

func (w *widener) emitBlock(b *ir.Block) {
	block := &w.blocks[b.ID]
	w.source, w.Block = b, block.start
	switch parent := w.parent[b.ID]; {
	case block.arrivals != nil:
		w.mask = w.Read(block.arrivals)
	case parent != nil:
		w.mask = w.blocks[parent.ID].mask
	}
	block.mask = w.mask
	if w.maySkip(b) {
		w.LeaveUnless(w.Emit(ir.OpAny, ir.Bool, w.mask), w.next(w.plans[b.ID].waiting))
	}
	w.Block.Cold = w.Block.Cold || b.Cold
	if w.loopHeadedBy(b) != nil {
		w.Emit(ir.OpPoll, ir.Void)
	}
	for i, v := range b.Values[:len(b.Values)-1] {
		w.Pos, w.rest = v.Pos, b.Values[i+1:]
		w.values[v.ID] = w.emitValue(v)
		if e := w.escapees[v]; e != nil {
			w.record(e, v)
		}
	}
	w.settle()
	w.resetChildren(b)
	w.emitExit(b)
}

// record keeps a value for uses after its loop.
func (w *widener) record(e *escapee, v *ir.Value) {
	if e.last != nil {
		w.Assign(e.last, w.values[v.ID])
	}
	if e.perLane != nil {
		w.blend(e.perLane, w.mask, w.vector(v))
	}
	// The preheader is already closed, but an assignment only needs its last block.
	preheader := w.blocks[e.outermost.Header.ID].start.Preds[0]
	for _, kept := range []*ir.Var{e.last, e.perLane} {
		if kept != nil {
			kept.AssignAtEnd(preheader, w.Undef(kept.Type))
		}
	}
}

// resetChildren says that no lane has yet arrived at the blocks below b.
func (w *widener) resetChildren(b *ir.Block) {
	for _, v := range w.blocks[b.ID].fresh {
		w.Assign(v, w.Undef(v.Type))
	}
	for _, child := range w.children[b.ID] {
		if arrivals := w.blocks[child.ID].arrivals; arrivals != nil {
			w.Assign(arrivals, w.Const(arrivals.Type, 0))
		}
	}
}

func (w *widener) emitExit(b *ir.Block) {
	end := b.Terminator()
	w.Pos = end.Pos
	switch {
	case end.Op == ir.OpReturn:
		if w.result != nil {
			w.Assign(w.result, w.vector(end.Args[0]))
		}
		w.Jump(w.next(w.sendTo(b)))
	case w.loopClosedBy(b) != nil:
		w.send(b.Succs[0], w.mask)
		w.Jump(w.blocks[b.Succs[0].ID].start)
	case end.Op == ir.OpJump:
		w.send(b.Succs[0], w.mask)
		w.Jump(w.next(w.sendTo(b, b.Succs[0])))
	case w.diverges(b):
		condition := w.vector(end.Args[0])
		w.send(b.Succs[0], w.within(condition))
		w.send(b.Succs[1], w.within(w.Not(condition)))
		w.Jump(w.next(w.sendTo(b, b.Succs...)))
	default:
		edges := [2]*ir.Block{w.AddBlock(), w.AddBlock()}
		w.Branch(w.scalar(end.Args[0]), edges[0], edges[1])
		for i, succ := range b.Succs {
			w.Block = edges[i]
			w.send(succ, w.mask)
			w.Jump(w.next(w.sendTo(b, succ)))
		}
	}
}

// next returns the block that runs when lanes are waiting as given.
func (w *widener) next(waiting *waitSet) *ir.Block {
	if waiting == nil {
		return w.done
	}
	return w.blocks[w.order[waiting.first()].ID].start
}

// send moves lanes along an edge: they join those waiting at the target, with their inputs to its phis.
func (w *widener) send(target *ir.Block, lanes *ir.Value) {
	joining := w.plans[w.source.ID].waiting.has(w.index[target.ID])
	edge := target.PredIndex(w.source)
	for _, phi := range target.Phis() {
		switch input := phi.Args[edge]; {
		case joining:
			w.blend(w.phis[phi], lanes, w.vector(input))
		case w.shapes[phi.ID].isVarying():
			w.Assign(w.phis[phi], w.vector(input))
		default:
			w.Assign(w.phis[phi], w.scalar(input))
		}
	}
	if arrivals := w.blocks[target.ID].arrivals; arrivals != nil {
		lanes = w.explicit(lanes)
		if joining {
			lanes = w.Binary(ir.OpOr, w.Read(arrivals), lanes)
		}
		w.Assign(arrivals, lanes)
	}
}

// blend assigns x to the given lanes of a variable.
func (w *widener) blend(v *ir.Var, lanes, x *ir.Value) {
	if lanes != nil {
		x = w.Select(repeat(w.Builder, lanes, x.Type.Len()/w.width), x, w.Read(v))
	}
	w.Assign(v, x)
}

// within returns the active lanes in which the condition holds.
func (w *widener) within(condition *ir.Value) *ir.Value {
	if w.mask == nil {
		return condition
	}
	return w.Binary(ir.OpAnd, w.mask, condition)
}

// explicit returns a mask as a value, even if it is the nil of all lanes.
func (w *widener) explicit(mask *ir.Value) *ir.Value {
	if mask == nil {
		return w.Const(w.wideType(ir.Bool), 1)
	}
	return mask
}
