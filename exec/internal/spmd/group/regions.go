package group

import (
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/regions"
	"github.com/weftcl/weft/internal/ir"
)

// emitRegions runs one group: each region for all its work-items, then the region that they asked for.
func (g *emitter) emitRegions(bodies []*plan.Body) {
	starts, done := map[*regions.Region]*ir.Block{}, g.out.AddBlock()
	for _, body := range bodies {
		r := body.Source
		starts[r] = g.out.AddBlock()
		for _, v := range r.Exports { // or each would seem to live from one group to the next
			g.out.Store(g.cell(v), g.out.Undef(regions.StoredType(v.Type)))
		}
	}
	g.out.Jump(starts[bodies[0].Source])
	for _, body := range bodies {
		r := body.Source
		g.out.Block = starts[r]
		if r.HasChoice() {
			g.out.Emit(ir.OpPoll, ir.Void)
			g.out.Store(g.cell(regions.Next), g.out.ConstInt(ir.I32, 0))
		}
		g.emitItems(body, g.regionArgs(r))
		g.dispatch(r, starts, done)
	}
	g.out.Block = done
}

func (g *emitter) regionArgs(r *regions.Region) []*ir.Value {
	args := append([]*ir.Value(nil), g.args...)
	for _, v := range r.Imports {
		args = append(args, regions.LoadValue(g.out, v.Type, g.cell(v)))
	}
	for _, v := range r.Exports {
		args = append(args, g.cell(v))
	}
	return args
}

func (g *emitter) dispatch(r *regions.Region, starts map[*regions.Region]*ir.Block, done *ir.Block) {
	tested, otherwise := r.Successors, done
	if !r.MayFinish && len(tested) > 0 {
		tested, otherwise = tested[1:], starts[tested[0]]
	}
	for _, next := range tested {
		chosen := g.out.BinaryInt(ir.OpEq, g.out.Load(ir.I32, g.cell(regions.Next)), int64(next.Number))
		g.out.LeaveIf(chosen, starts[next])
	}
	if !r.HasChoice() && len(r.Successors) > 0 && r.Successors[0].Number <= r.Number {
		g.out.Emit(ir.OpPoll, ir.Void) // this may close a loop with no way out
	}
	g.out.Jump(otherwise)
}

// cell returns the memory, soon promoted to a value, in which the group keeps a shared value.
func (g *emitter) cell(v *ir.Value) *ir.Value {
	if g.cells[v] == nil {
		t := regions.StoredType(v.Type)
		g.cells[v] = g.out.Alloca(&ir.Variable{Name: "shared", Size: int64(t.Size()), Align: int64(t.ElemSize())})
	}
	return g.cells[v]
}
