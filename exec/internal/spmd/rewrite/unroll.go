package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// UnrollRowWalks puts a loop before each of plan.FindRowWalks that makes several of its iterations at a time. Their loads
// come first, where widening finds them to be neighbours. The loop itself makes the rest, and so keeps its exit:
//
//	for (k = 0; k < n; k++) s += p[k];      =>      for (k = 0; k < n && n - k >= 4; k += 4) { a = p[k]; ... d = p[k+3]; s += a; ... s += d; }
//	                                                for (; k < n; k++) s += p[k];
func UnrollRowWalks(k *kernel.Kernel) {
	for _, walk := range plan.FindRowWalks(k.Program.Analyze(k.Func, k.LanesAlong(k.Func, 0, plan.BaseWidth))) {
		k.Remark(walk.Loads[0].Pos, "the loads of several iterations are made together")
		unrollRowWalk(k.Func, walk)
	}
	k.Changed(k.Func)
}

func unrollRowWalk(f *ir.Func, walk plan.RowWalk) {
	loop, header := walk.Loop, walk.Loop.Header
	head := loop.Preheader().SplitEdge(header)
	head.SplitEdge(header)
	entry := ir.Edge{From: f.NewBlock(), To: header}
	var counter *ir.Value
	for _, phi := range header.Phis() {
		carried := head.NewPhi(phi.Type, loop.Initial(phi))
		loop.SetInitial(phi, carried)
		entry.Args = append(entry.Args, carried)
		if phi == walk.Exit.Counter.Phi {
			counter = carried
		}
	}
	head.Terminator().Reset(ir.OpBranch, endsSoon(ir.NewBuilder(head), walk, counter))
	head.AddEdge(entry.From)

	c, trip := ir.NewCopier(ir.NewBuilder(entry.From), f, 1), 0
	early, steps := map[*ir.Value][]*ir.Value{}, map[*ir.Value]int64{}
	for _, load := range walk.Loads {
		early[load.Value], steps[load.Value] = make([]*ir.Value, walk.Trips), load.Step
	}
	c.Value = func(v *ir.Value, _ int) *ir.Value {
		if early[v] == nil {
			return c.Commit(c.Duplicate(v, 0))
		}
		for i := 0; trip == 0 && i < walk.Trips; i++ {
			early[v][i] = c.EmitLike(v, v.Type, c.Offset(c.CopyOf(v.Args[0], 0), int64(i)*steps[v]))
		}
		return early[v][trip]
	}
	c.Decide = func(b *ir.Block) *ir.Block {
		if b.Succs[0] == loop.ExitFrom(b) {
			return b.Succs[1]
		}
		return b.Succs[0]
	}
	c.Route = func(from int, to *ir.Block) int {
		if from != ir.Outside && to == header {
			return ir.Outside
		}
		return c.PlaceOf(to)
	}
	for ; trip < walk.Trips; trip++ {
		entry = c.Copy(loop.Blocks, entry)[0]
	}
	entry.Connect(head)
}

// endsSoon returns whether the loop's test may fail in the next Trips iterations.
func endsSoon(b *ir.Builder, walk plan.RowWalk, counter *ir.Value) *ir.Value {
	exit := walk.Exit
	if exit.AfterStep {
		counter = b.BinaryInt(ir.OpAdd, counter, 1)
	}
	isNear := b.BinaryInt(ir.OpULt, b.Binary(ir.OpSub, exit.Limit, counter), int64(walk.Trips))
	switch {
	case exit.Relation == analysis.Unlike:
		return isNear
	case exit.Signed:
		return b.Binary(ir.OpOr, isNear, b.Binary(ir.OpSLt, exit.Limit, counter))
	}
	return b.Binary(ir.OpOr, isNear, b.Binary(ir.OpULt, exit.Limit, counter))
}
