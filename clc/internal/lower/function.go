package lower

import (
	"slices"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// function lowers one body. There is always an open block: what follows a jump goes into one that
// nothing reaches, and is dropped at the end.
type function struct {
	*ir.Builder
	*lowerer
	source    *typed.Func
	position  source.Pos
	variables []*ir.Value // the address of each, by ID
	bound     []*ir.Value // the value of each that needs no memory, by ID
	labels    []*ir.Block // by ID
	loops     int         // around the statement in hand
	calls     []callSite
	updated   update // by the Previous that was lowered last
}

type callSite struct {
	callee *node
	pos    source.Pos
	block  *ir.Block
}

// body fills f, and returns the calls that it can reach.
func (l *lowerer) body(fn *typed.Func, f *ir.Func) []callSite {
	b := &function{
		Builder: ir.NewBuilder(f.NewBlock()), lowerer: l, source: fn,
		variables: make([]*ir.Value, fn.NumVars), bound: make([]*ir.Value, fn.NumVars),
		labels: make([]*ir.Block, fn.NumLabels),
	}
	for i, incoming := range f.Params[len(f.Params)-len(fn.Params):] {
		param := fn.Params[i]
		b.at(param.Pos)
		switch {
		case b.needsNoMemory(param):
			b.bound[param.ID] = incoming
		case param.Type.IsRecord():
			b.copy(b.variable(param).address, incoming, param.Type.Size())
		default:
			b.store(b.variable(param), incoming)
		}
	}
	b.statement(fn.Body)
	last := b.Block
	b.returnFrom(&typed.Return{Pos: fn.Body.End})
	f.SortBlocks()
	spreadCold(f)
	live := make([]bool, f.NumBlocks())
	for _, block := range f.Blocks {
		live[block.ID] = true
	}
	if live[last.ID] && !fn.Type.Elem.IsVoid() {
		l.log.Warnf(fn.Body.End, "the non-void function '%s' can end without returning a value", fn.Name)
	}
	return slices.DeleteFunc(b.calls, func(call callSite) bool { return !live[call.block.ID] })
}

// spreadCold marks the blocks that only cold ones lead to. The blocks are in reverse postorder.
func spreadCold(f *ir.Func) {
	warm := make([]bool, f.NumBlocks())
	warm[f.Entry().ID] = true
	for _, block := range f.Blocks {
		if block.Cold = block.Cold || !warm[block.ID]; !block.Cold {
			for _, succ := range block.Succs {
				warm[succ.ID] = true
			}
		}
	}
}

// at gives a position to the values that follow.
func (b *function) at(pos source.Pos) {
	if pos != b.position && !b.source.Library {
		b.position, b.Pos = pos, b.log.Set.IR(pos)
	}
}

// Binary relaxes the user's arithmetic, if the options allow that.
func (b *function) Binary(op ir.Op, x, y *ir.Value) *ir.Value {
	v := b.Builder.Binary(op, x, y)
	if b.options.FastMath && !b.source.Library {
		b.Relax(v)
	}
	return v
}

// machine returns b for the arithmetic that lowering shares with constant folding.
func (b *function) machine() typed.Machine[*ir.Value] { return b }

// enter jumps to next and goes on there.
func (b *function) enter(next *ir.Block) {
	b.Jump(next)
	b.Block = next
}

func (b *function) label(label *typed.Label) *ir.Block {
	if b.labels[label.ID] == nil {
		b.labels[label.ID] = b.NewBlock()
	}
	return b.labels[label.ID]
}

// needsNoMemory reports whether v can simply name its first value, which spares the optimizer a third of
// the library's code. A user's variables always have memory, so that reports can name them.
func (b *function) needsNoMemory(v *typed.Var) bool {
	return b.source.Library && !v.Exposed && !v.Type.IsAggregate()
}

// variable returns the place of v. A private one is allocated on first use, as a jump may pass its declaration.
func (b *function) variable(v *typed.Var) place {
	if v.Static != nil {
		return placeAt(b.Address(v.Static), v.Type, v.Align)
	}
	if b.variables[v.ID] == nil {
		variable := v.Variable(b.log.Set)
		b.variables[v.ID] = b.Alloca(&variable)
	}
	return placeAt(b.variables[v.ID], v.Type, v.Align)
}

func (b *function) temporary(t *types.Type) *ir.Value {
	return b.Alloca(&ir.Variable{Name: "temporary", Size: t.Size(), Align: t.Align(), Pos: b.Pos})
}
