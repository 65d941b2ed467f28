package ir

// Copying. A Copier repeats a region of blocks through a Builder, in the same function or in another. It follows the
// edges, so it never makes a block that nothing reaches, nor a phi where all that arrives is the same, and it lets a block
// that has one way in continue the block before:
//
//	head: %i = phi entry: 0, body: %next          entry: ...
//	      branch %more -> body, done        =>           store %p, 0        one trip, with the branch decided
//	body: store %p, %i                                   %next = add 0, 1
//	      %next = add %i, 1                              (an exit, To head, with the argument %next)
//
// The edges that leave the region are handed back open, for the caller to Connect, Join or enter the next copy with.

// Edge is an edge of a copy whose target does not exist yet.
type Edge struct {
	From *Block   // of the copy
	To   *Block   // the original of the target, or nil for a return
	Args []*Value // for each phi of the target, or else the result, one for every item
	// slot is the place among the successors of From, counted from 1. It is 0 while that block is still open.
	slot int
}

// Outside is the place of a block that is not in the region.
const Outside = -1

// CopyHooks let the user of a Copier take part. Any may be nil.
type CopyHooks struct {
	// Value makes one item's copy of v, which is neither a phi nor a terminator. It may add blocks. The default is
	// Commit of Duplicate.
	Value func(v *Value, item int) *Value
	// Operand gives what stands for v where it is used, or nil to leave that to CopyOf.
	Operand func(v *Value) *Value
	// Shared reports whether one copy of v serves all items.
	Shared func(v *Value) bool
	// Begin runs in the copy of a block, once its phis have their copies. A block heads a cycle if a later one leads to it.
	Begin func(b *Block, headsCycle bool)
	// Decide gives the one successor that the copy of a branching block goes to, or nil for both. In an irreducible
	// region it must give nil, since a block may be reached only by way of a later one.
	Decide func(b *Block) *Block
	// Route gives the place in the region to which an edge leads, or Outside. An entry comes from Outside. With it a
	// region may hold a block twice, or be left by a back edge. The default is PlaceOf.
	Route func(from int, to *Block) int
	// Position gives the position of a copy.
	Position func(original *Pos) *Pos
}

// Copier copies regions of one swept function, which it only reads.
type Copier struct {
	*Builder
	CopyHooks
	// items is the number of copies of each value. They are interleaved, and take every branch as the first does.
	items  int
	copies []*Value // by the ID of the original, then by item
	places []int32  // by the ID of a block: its place in the region, counted from 1
	region []regionBlock
	exits  []Edge
	// verbatim keeps every block, phi and return, and each block's own Cold and Unroll.
	verbatim bool
}

type regionBlock struct {
	arrivals   []Edge
	first      [1]Edge // storage for arrivals
	headsCycle bool
	copy       *Block
}

// NewCopier returns a copier for source as it is now, which makes so many items of each value.
func NewCopier(b *Builder, source *Func, items int) *Copier {
	return &Copier{Builder: b, items: items, copies: make([]*Value, items*source.NumValues()), places: make([]int32, source.NumBlocks())}
}

// Define makes x stand for v in one item.
func (c *Copier) Define(v *Value, item int, x *Value) { c.copies[int(v.ID)*c.items+item] = x }

// Forget drops all that was defined or copied, as it must be before a copy into another function.
func (c *Copier) Forget() { clear(c.copies) }

// CopyOf returns what stands for v in one item. A constant or the address of a global is imported, and any other value
// that has no copy stands for itself.
func (c *Copier) CopyOf(v *Value, item int) *Value {
	x := &c.copies[int(v.ID)*c.items+item]
	switch {
	case *x != nil:
	case v.Op.Is(Floating) && v.Op != OpParam:
		*x = c.Import(v)
	default:
		return v
	}
	return *x
}

func (c *Copier) operand(v *Value, item int) *Value {
	if c.Operand != nil {
		if x := c.Operand(v); x != nil {
			return x
		}
	}
	return c.CopyOf(v, item)
}

// Duplicate returns a draft of v with one item's operands.
func (c *Copier) Duplicate(v *Value, item int) *Value {
	draft := c.DraftLike(v, v.Type, v.Args...)
	for i, arg := range v.Args {
		draft.Args[i] = c.operand(arg, item)
	}
	return draft
}

// CopyValue adds the copies of v, which is neither a phi nor a terminator, to the open block.
func (c *Copier) CopyValue(v *Value) {
	for item := range c.items {
		c.moveTo(v.Pos)
		switch {
		case item > 0 && c.isShared(v):
			c.Define(v, item, c.copies[int(v.ID)*c.items])
		case c.Value != nil:
			c.Define(v, item, c.Value(v, item))
		default:
			c.Define(v, item, c.Commit(c.Duplicate(v, item)))
		}
	}
}

func (c *Copier) isShared(v *Value) bool { return c.Shared != nil && c.Shared(v) }

func (c *Copier) moveTo(original *Pos) {
	c.Pos = original
	if c.Position != nil {
		c.Pos = c.Position(original)
	}
}

// PlaceOf returns the place of a block in the region that is being copied, or Outside.
func (c *Copier) PlaceOf(b *Block) int {
	if int(b.ID) >= len(c.places) {
		return Outside
	}
	return int(c.places[b.ID]) - 1
}

func (c *Copier) route(from int, to *Block) int {
	if c.Route != nil {
		return c.Route(from, to)
	}
	return c.PlaceOf(to)
}

// Copy makes one copy of a region, which is in reverse postorder from its entries. It returns the ways out, in storage
// that the next copy reuses.
func (c *Copier) Copy(region []*Block, entries ...Edge) (exits []Edge) {
	c.region = Zeroed(c.region, len(region))
	for i, b := range region {
		c.places[b.ID], c.region[i].arrivals = int32(i+1), c.region[i].first[:0]
	}
	for i, b := range region {
		for _, succ := range b.Succs {
			if to := c.route(i, succ); to != Outside && to <= i {
				c.region[to].headsCycle = true
			}
		}
	}
	for _, e := range entries {
		c.deliver(e, c.route(Outside, e.To))
	}
	c.exits = c.exits[:0]
	for i, b := range region {
		if len(c.region[i].arrivals) > 0 || c.verbatim {
			c.copyBlock(b, i)
		}
	}
	for _, b := range region {
		c.places[b.ID] = 0
	}
	return c.exits
}

func (c *Copier) copyBlock(b *Block, place int) {
	state, phis := &c.region[place], b.Phis()
	if state.headsCycle || c.verbatim {
		c.openWithPhis(b, state.arrivals)
	} else {
		for i, x := range c.Join(state.arrivals, b.Cold) {
			c.Define(phis[i/c.items], i%c.items, x)
		}
	}
	state.copy = c.Block
	if c.Begin != nil {
		c.Begin(b, state.headsCycle)
	}
	for _, v := range b.Values[len(phis) : len(b.Values)-1] {
		c.CopyValue(v)
	}
	c.copyTerminator(b, place)
}

// openWithPhis opens a copy of b to which more edges can be connected.
func (c *Copier) openWithPhis(b *Block, arrivals []Edge) {
	c.open(arrivals, b.Cold)
	c.Block.Unroll, c.Block.Values = b.Unroll, make([]*Value, 0, len(b.Values))
	if c.verbatim {
		c.Block.Cold = b.Cold
	}
	for i, phi := range b.Phis() {
		c.moveTo(phi.Pos)
		for item := range c.items {
			if item > 0 && c.isShared(phi) {
				c.Define(phi, item, c.CopyOf(phi, 0))
			} else {
				c.Define(phi, item, c.mergeArgs(arrivals, i*c.items+item))
			}
		}
	}
}

func (c *Copier) copyTerminator(b *Block, place int) {
	end := b.Terminator()
	c.moveTo(end.Pos)
	var only *Block
	switch {
	case c.verbatim:
	case end.Op == OpReturn:
		e := Edge{From: c.Block}
		for _, result := range end.Args {
			e.Args = c.appendOperands(e.Args, result)
		}
		c.exits = append(c.exits, e)
		return
	case end.Op == OpJump:
		only = b.Succs[0]
	case c.Decide != nil:
		only = c.Decide(b)
	}
	if only != nil {
		c.deliver(c.edge(b, only, 0), c.route(place, only))
		return
	}
	c.Commit(c.Duplicate(end, 0))
	c.Block.Succs = make([]*Block, len(b.Succs))
	for i, succ := range b.Succs {
		c.deliver(c.edge(b, succ, i+1), c.route(place, succ))
	}
}

func (c *Copier) appendOperands(operands []*Value, v *Value) []*Value {
	for item := range c.items {
		operands = append(operands, c.operand(v, item))
	}
	return operands
}

// edge returns the copy of an edge, from the open block.
func (c *Copier) edge(from, to *Block, slot int) Edge {
	e := Edge{From: c.Block, To: to, slot: slot}
	if phis := to.Phis(); len(phis) > 0 {
		index := to.PredIndex(from)
		e.Args = make([]*Value, 0, len(phis)*c.items)
		for _, phi := range phis {
			e.Args = c.appendOperands(e.Args, phi.Args[index])
		}
	}
	return e
}

func (c *Copier) deliver(e Edge, place int) {
	switch {
	case place == Outside:
		c.exits = append(c.exits, e)
	case c.region[place].copy == nil:
		c.region[place].arrivals = append(c.region[place].arrivals, e)
	default:
		e.Args = c.withoutShared(e)
		e.Connect(c.region[place].copy)
	}
}

// withoutShared leaves the arguments for which openWithPhis makes phis.
func (c *Copier) withoutShared(e Edge) []*Value {
	kept := e.Args[:0]
	for i, arg := range e.Args {
		if i%c.items == 0 || !c.isShared(e.To.Values[i/c.items]) {
			kept = append(kept, arg)
		}
	}
	return kept
}

// Connect ends the edge at a block that exists, and extends its phis.
func (e Edge) Connect(to *Block) {
	if e.slot == 0 {
		e.From.Append(to.Func.NewValue(OpJump, Void))
		e.From.Succs = append(e.From.Succs, to)
	} else {
		e.From.Succs[e.slot-1] = to
	}
	to.Preds = append(to.Preds, e.From)
	for i, arg := range e.Args {
		to.Values[i].Args = append(to.Values[i].Args, arg)
	}
}

// Join goes on where some edges meet, and returns what stands there for their arguments.
func (b *Builder) Join(edges []Edge, cold bool) []*Value {
	first := edges[0]
	if len(edges) == 1 && first.slot == 0 {
		b.Block = first.From
		return first.Args
	}
	b.open(edges, cold)
	for i, arg := range first.Args {
		for _, e := range edges {
			if e.Args[i] != arg {
				first.Args[i] = b.mergeArgs(edges, i)
				break
			}
		}
	}
	return first.Args
}

// open goes on in a new block at the end of the edges. It is cold if told so, or if they all come from cold blocks.
func (b *Builder) open(edges []Edge, cold bool) {
	b.Block = b.NewBlock()
	b.Block.Cold = true
	for _, e := range edges {
		b.Block.Cold = cold || b.Block.Cold && e.From.Cold
		e.Args = nil
		e.Connect(b.Block)
	}
}

// mergeArgs adds a phi for one argument of the edges that lead to the open block.
func (b *Builder) mergeArgs(edges []Edge, arg int) *Value {
	phi := b.NewValue(OpPhi, edges[0].Args[arg].Type)
	phi.Pos = b.Pos
	for _, e := range edges {
		phi.Args = append(phi.Args, e.Args[arg])
	}
	b.Block.Append(phi)
	return phi
}

// Clone returns a copy of a swept function, with dense new IDs and its reachable blocks in reverse postorder. Callees and
// globals are shared. It only reads f, so several goroutines may clone one function.
func (f *Func) Clone() *Func {
	clone := &Func{Name: f.Name, Result: f.Result, Kernel: f.Kernel, Inline: f.Inline, Exported: f.Exported, LinkOnce: f.LinkOnce, Pos: f.Pos}
	c := NewCopier(&Builder{Func: clone}, f, 1)
	for _, param := range f.Params {
		c.Define(param, 0, clone.AddParam(param.Type))
	}
	c.verbatim = true
	if len(f.Blocks) > 0 {
		c.Copy(f.ReversePostorder())
	}
	return clone
}
