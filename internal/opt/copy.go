package opt

import "github.com/weftcl/weft/internal/ir"

// edge is an edge of the copy whose target does not exist yet.
type edge struct {
	from *ir.Block
	slot int         // among the successors of from, or jumpSlot
	args []*ir.Value // for the phis of the target
}

// jumpSlot marks an edge whose block is still open, so that the target may continue it.
const jumpSlot = -1

// connect ends an edge at a block that exists, and extends its phis.
func (s *folder) connect(e edge, to *ir.Block) {
	if e.slot == jumpSlot {
		e.from.Append(s.NewValue(ir.OpJump, ir.Void))
		e.from.Succs = append(e.from.Succs, to)
	} else {
		e.from.Succs[e.slot] = to
	}
	to.Preds = append(to.Preds, e.from)
	for i, arg := range e.args {
		to.Values[i].Args = append(to.Values[i].Args, arg)
	}
}

// join opens the block where the edges meet, and returns what stands there for their arguments. If more edges
// are to be connected later, every argument gets a phi.
func (s *folder) join(edges []edge, cold, more bool) []*ir.Value {
	first := edges[0]
	if len(edges) == 1 && first.slot == jumpSlot && !more {
		s.block = first.from
		return first.args
	}
	s.block = s.NewBlock()
	s.block.Cold = true
	for _, e := range edges {
		s.block.Cold = cold || s.block.Cold && e.from.Cold
		s.connect(edge{from: e.from, slot: e.slot}, s.block)
	}
	for i, arg := range first.args {
		differs := more
		for _, e := range edges {
			differs = differs || e.args[i] != arg
		}
		if differs {
			phi := s.NewValue(ir.OpPhi, arg.Type)
			for _, e := range edges {
				phi.Args = append(phi.Args, e.args[i])
			}
			phi.Pos = s.pos
			s.block.Append(phi)
			first.args[i] = phi
		}
	}
	return first.args
}

// copier copies a region of blocks through the folder, leaving out those that a decided branch cuts off.
// The region is a function or the body of a loop, and it is entered at its first block alone.
type copier struct {
	*folder
	region []*ir.Block // in reverse postorder
	copies []*ir.Value // by the ID of the original; nil for a value from outside the region
	states []copyState // by the ID of the original
	// keepBranches is set for an irreducible region, where a block may be reached only by way of a later one.
	keepBranches bool
	// forced, if set, is a block of the region that goes to forcedTo whatever its condition.
	forced, forcedTo *ir.Block
	// call is set when the region is another function.
	call  *callSite
	exits []exit
}

type copyState struct {
	position int32 // in the region, counted from 1
	arrivals []edge
	copy     *ir.Block
}

// exit is an edge that leaves the region or returns to its start. A return has no target.
type exit struct {
	edge
	to *ir.Block
}

// newCopier returns a copier for regions of f as it is now.
func (f *function) newCopier() copier {
	return copier{folder: f.startFolding(nil), copies: make([]*ir.Value, f.NumValues()), states: make([]copyState, f.NumBlocks())}
}

// copyRegion makes one copy, entered by the given edges, and leaves the ways out of it in c.exits.
func (c *copier) copyRegion(entries []edge) {
	c.exits = c.exits[:0]
	for i, b := range c.region {
		c.states[b.ID] = copyState{position: int32(i + 1)}
	}
	c.states[c.region[0].ID].arrivals = entries
	for _, b := range c.region {
		if len(c.states[b.ID].arrivals) > 0 {
			c.copyBlock(b)
		}
	}
	for _, b := range c.region {
		c.states[b.ID] = copyState{}
	}
}

func (c *copier) copyOf(v *ir.Value) *ir.Value {
	if c.copies[v.ID] == nil {
		if c.call == nil {
			return v
		}
		c.copies[v.ID] = c.Import(v)
	}
	return c.copies[v.ID]
}

func (c *copier) copyBlock(b *ir.Block) {
	state := &c.states[b.ID]
	loops := false
	for _, pred := range b.Preds {
		loops = loops || b != c.region[0] && c.states[pred.ID].position >= state.position
	}
	phis := c.join(state.arrivals, b.Cold, loops)
	for i, phi := range phis {
		c.copies[b.Values[i].ID] = phi
	}
	if state.copy = c.block; loops {
		c.block.Unroll = b.Unroll
	}
	for _, v := range b.Values[len(phis) : len(b.Values)-1] {
		c.copies[v.ID] = c.copyValue(v)
	}
	c.copyTerminator(b)
}

func (c *copier) copyValue(v *ir.Value) *ir.Value {
	if c.call != nil {
		if held, elided := c.call.template.elide(v); elided {
			return held
		}
	}
	c.pos = c.call.position(v.Pos)
	w := c.draft(v.Op, v.Type, v.Args...)
	if w.Flags, w.Aux, w.Sym = v.Flags, v.Aux, v.Sym; c.call != nil {
		w.Flags &^= ir.Proved
	}
	for i, arg := range v.Args {
		w.Args[i] = c.copyOf(arg)
	}
	if v.Op == ir.OpCall && c.call != nil && c.call.inliner.accepts(w) {
		result := c.call.inliner.inline(w)
		c.spare = append(c.spare, w)
		return result
	}
	return c.commit(w)
}

func (c *copier) copyTerminator(b *ir.Block) {
	end := b.Terminator()
	c.pos = c.call.position(end.Pos)
	switch {
	case end.Op == ir.OpReturn:
		e := edge{from: c.block, slot: jumpSlot}
		for _, arg := range end.Args {
			e.args = append(e.args, c.copyOf(arg))
		}
		c.exits = append(c.exits, exit{edge: e})
	case end.Op == ir.OpJump:
		c.follow(b, b.Succs[0], jumpSlot)
	case b == c.forced:
		c.follow(b, c.forcedTo, jumpSlot)
	case isLiteral(c.copyOf(end.Args[0])) && !c.keepBranches:
		c.follow(b, b.Succs[1-c.copyOf(end.Args[0]).Aux], jumpSlot)
	default:
		c.emit(ir.OpBranch, ir.Void, c.copyOf(end.Args[0]))
		c.block.Succs = make([]*ir.Block, 2)
		c.follow(b, b.Succs[0], 0)
		c.follow(b, b.Succs[1], 1)
	}
}

// follow copies the edge from b to succ.
func (c *copier) follow(b, succ *ir.Block, slot int) {
	e := edge{from: c.block, slot: slot}
	if phis := succ.Phis(); len(phis) > 0 {
		e.args = make([]*ir.Value, len(phis))
		index := succ.PredIndex(b)
		for i, phi := range phis {
			e.args[i] = c.copyOf(phi.Args[index])
		}
	}
	switch state := &c.states[succ.ID]; {
	case state.position <= 1:
		c.exits = append(c.exits, exit{e, succ})
	case state.copy != nil:
		c.connect(e, state.copy)
	default:
		state.arrivals = append(state.arrivals, e)
	}
}
