// Package widen emits the code of one work-item for many at once: in SIMD lanes, or side by side. It only reads its
// source, so one function can be emitted in several ways.
//
// In lanes, an affine value becomes its lane 0, and a varying one a vector. A varying explicit vector becomes its
// components one after another, each as wide as the code, unless the plan keeps it whole. Blocks run in the order and
// under the masks that shape analysis has found, and a phi becomes a variable into which each edge blends its lanes.
//
//	%p = ptradd %a, %id [4]               %p = ptradd %a, %firstID [4]
//	%x = load f32 %p             =>       %x = load f32x8 %p
//	%y = fmul f32 %x, %k                  %y = fmul f32x8 %x, (splat %k)
package widen

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// Program emits the code of one kernel, and keeps the copies that this needs of the functions that it calls.
type Program struct {
	k        *kernel.Kernel
	scalars  map[*ir.Func]*ir.Func
	variants map[*ir.Func][]*variant
	named    map[string]int // counts variants by name, which the optimizer's copies of a function share
}

// New returns a program for a kernel whose call tree is normalized.
func New(k *kernel.Kernel) *Program {
	return &Program{k: k, scalars: map[*ir.Func]*ir.Func{}, variants: map[*ir.Func][]*variant{}, named: map[string]int{}}
}

// Body is a function as it is to be emitted.
type Body struct {
	Shapes *shape.Analysis
	// Restart is where to go when a guess fails. Only a wide body has one.
	Restart    *ir.Block
	Prefetches plan.Prefetches
	// CachedBits is an I64. A store that may go past the caches does so if its address has none of these bits.
	CachedBits *ir.Value
	// Required holds conditions of the source that count as guesses: each must be true in all lanes.
	Required map[*ir.Value]bool
}

type widener struct {
	program *Program
	k       *kernel.Kernel
	body    Body
	source  *shape.Analysis
	width   int
	out     *ir.Builder

	rows     map[*ir.Value]plan.Rows
	untested []bool // by source block ID

	values   []*ir.Value // by source value ID
	uses     []int32     // likewise, once needed
	liveOuts map[*ir.Value]*liveOut
	phis     map[*ir.Value]*ir.Var
	defaults map[*ir.Value]*ir.Value // the input that a phi holds until lanes bring another
	blocks   []widenedBlock          // by source block ID
	windows  map[windowsKey]*windows
	done     *ir.Block
	result   *ir.Var

	block      *ir.Block   // of the source, being emitted
	rest       []*ir.Value // its values after the current one
	mask       *ir.Value   // its active lanes; nil if all are
	fields     []*ir.Value // its stores to one record that are held back
	sums       []*ir.Value // likewise for its sums of floats
	earlyStore *ir.Value   // the store that has been made along with a load
	unsettled  *ir.Value   // the condition that the guesses since the last check hold
}

type widenedBlock struct {
	start    *ir.Block
	mask     *ir.Value
	arrivals *ir.Var // the lanes that have come, unless the mask is inherited
}

// Lanes emits a body for the given lanes, or for all if mask is nil, and returns its result as a vector.
// An argument that is not varying stands for its lane 0.
func (p *Program) Lanes(out *ir.Builder, body Body, args []*ir.Value, mask *ir.Value) *ir.Value {
	f := body.Shapes.Func
	w := &widener{
		program: p, k: p.k, body: body, source: body.Shapes, width: body.Shapes.Width, out: out, mask: mask, done: out.AddBlock(),
		values: make([]*ir.Value, f.NumValues()), blocks: make([]widenedBlock, f.NumBlocks()),
		liveOuts: map[*ir.Value]*liveOut{}, phis: map[*ir.Value]*ir.Var{}, defaults: map[*ir.Value]*ir.Value{},
		rows: plan.RowsVisited(p.k, body.Shapes), untested: plan.Untested(p.k, body.Shapes),
	}
	for i, param := range f.Params {
		w.values[param.ID] = args[i]
	}
	if f.Result != ir.Void {
		w.result = ir.NewVar(w.wideType(f.Result))
	}
	w.checkDealtExits()
	w.prepareBlocks()
	out.Jump(w.blocks[f.Entry().ID].start)
	for _, b := range w.source.Order.Blocks {
		w.emitBlock(b)
	}
	out.Block, out.Pos = w.done, nil
	if w.result == nil {
		return nil
	}
	return out.Read(w.result)
}

func (w *widener) wideType(t ir.Type) ir.Type { return WideType(t, w.width) }

// WideType returns the type of a varying value of type t.
func WideType(t ir.Type, width int) ir.Type {
	if t.IsPtr() {
		t = ir.I64
	}
	return t.Vector(t.Len() * width)
}

// formType returns the type that stands for a value of type t and shape s.
func formType(t ir.Type, s shape.Shape, width int) ir.Type {
	if s.IsVarying() {
		return WideType(t, width)
	}
	return t
}

func (w *widener) prepareBlocks() {
	for _, b := range w.source.Order.Blocks {
		block := &w.blocks[b.ID]
		block.start = w.out.AddBlock()
		if !w.source.Mask(b).Inherited {
			block.arrivals = ir.NewVar(w.wideType(ir.Bool))
		}
		for _, v := range b.Values {
			if v.Op == ir.OpPhi {
				w.phis[v] = ir.NewVar(formType(v.Type, w.source.Of(v), w.width))
			}
			for i, arg := range v.Args {
				if use := v.UseBlock(i); arg.Block != use && w.source.Leaves(arg, use) {
					w.noteLiveOut(arg, use)
				}
			}
		}
	}
}

func (w *widener) emitBlock(b *ir.Block) {
	block := &w.blocks[b.ID]
	w.block, w.out.Block = b, block.start
	switch parent := w.source.Order.Parent(b); {
	case block.arrivals != nil:
		w.mask = w.out.Read(block.arrivals)
	case parent != nil:
		w.mask = w.blocks[parent.ID].mask
	}
	block.mask = w.mask
	if w.source.MaySkip(b) && !w.untested[b.ID] {
		w.out.LeaveUnless(w.out.Emit(ir.OpAny, ir.Bool, w.mask), w.next(w.source.Mask(b).Waiting))
	}
	w.out.Block.Cold = w.out.Block.Cold || b.Cold
	if w.source.Loops.IsHeader(b) {
		w.out.Emit(ir.OpPoll, ir.Void)
	}
	for i, v := range b.Values[:len(b.Values)-1] {
		w.out.Pos, w.rest = v.Pos, b.Values[i+1:]
		w.values[v.ID] = w.emitValue(v)
		if w.body.Required[v] {
			w.require(w.out.Emit(ir.OpAll, ir.Bool, w.vector(v)))
		}
		if e := w.liveOuts[v]; e != nil {
			w.keepLiveOut(e, v)
		}
	}
	w.settle()
	w.resetChildren(b)
	w.emitExit(b)
}

// resetChildren says that no lane has yet arrived at the blocks below b.
func (w *widener) resetChildren(b *ir.Block) {
	for _, child := range w.source.Order.Children(b) {
		for _, phi := range child.Phis() {
			w.resetPhi(phi)
		}
		if arrivals := w.blocks[child.ID].arrivals; arrivals != nil {
			w.out.Assign(arrivals, w.out.Const(arrivals.Type, 0))
		}
	}
}

func (w *widener) emitExit(b *ir.Block) {
	end := b.Terminator()
	w.out.Pos = end.Pos
	switch {
	case end.Op == ir.OpReturn:
		if w.result != nil {
			w.out.Assign(w.result, w.vector(end.Args[0]))
		}
		w.out.Jump(w.next(w.source.Send(b)))
	case w.source.IsLatch(b):
		w.send(b.Succs[0], w.mask)
		w.out.Jump(w.blocks[b.Succs[0].ID].start)
	case end.Op == ir.OpJump:
		w.send(b.Succs[0], w.mask)
		w.out.Jump(w.next(w.source.Send(b, b.Succs[0])))
	case w.source.Diverges(b):
		condition := w.vector(end.Args[0])
		w.send(b.Succs[0], w.within(condition))
		w.send(b.Succs[1], w.within(w.out.Not(condition)))
		w.out.Jump(w.next(w.source.Send(b, b.Succs...)))
	default:
		edges := [2]*ir.Block{w.out.AddBlock(), w.out.AddBlock()}
		w.out.Branch(w.scalar(end.Args[0]), edges[0], edges[1])
		for i, succ := range b.Succs {
			w.out.Block = edges[i]
			w.send(succ, w.mask)
			w.out.Jump(w.next(w.source.Send(b, succ)))
		}
	}
}

// next returns the block that runs when lanes are waiting as given.
func (w *widener) next(waiting *shape.WaitSet) *ir.Block {
	if waiting == nil {
		return w.done
	}
	return w.blocks[w.source.Next(waiting).ID].start
}

// send moves lanes along an edge: they join those waiting at the target, with their inputs to its phis.
func (w *widener) send(target *ir.Block, lanes *ir.Value) {
	joining := w.source.Joins(w.block, target)
	edge := target.PredIndex(w.block)
	for _, phi := range target.Phis() {
		switch input := phi.Args[edge]; {
		case input == w.defaults[phi]:
		case joining || w.defaults[phi] != nil:
			w.blend(w.phis[phi], lanes, w.vector(input))
		case w.source.Of(phi).IsVarying():
			w.out.Assign(w.phis[phi], w.vector(input))
		default:
			w.out.Assign(w.phis[phi], w.scalar(input))
		}
	}
	if arrivals := w.blocks[target.ID].arrivals; arrivals != nil {
		lanes = w.explicit(lanes)
		if joining {
			lanes = w.out.Binary(ir.OpOr, w.out.Read(arrivals), lanes)
		}
		w.out.Assign(arrivals, lanes)
	}
}

// blend assigns x to the given lanes of a variable.
func (w *widener) blend(v *ir.Var, lanes, x *ir.Value) {
	if lanes != nil {
		x = w.out.Select(w.spread(lanes, x.Type.Len()/w.width), x, w.out.Read(v))
	}
	w.out.Assign(v, x)
}

// within returns the active lanes in which the condition holds.
func (w *widener) within(condition *ir.Value) *ir.Value {
	if w.mask == nil {
		return condition
	}
	return w.out.Binary(ir.OpAnd, w.mask, condition)
}

// explicit returns a mask as a value, even if it is the nil of all lanes.
func (w *widener) explicit(mask *ir.Value) *ir.Value {
	if mask == nil {
		return w.out.Const(w.wideType(ir.Bool), 1)
	}
	return mask
}
