package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/ir"
)

// stripLength is the number of iterations that one work-item runs before the next has its turn.
const stripLength = 16

// StripMine wraps the kernel's one loop in another, which starts with a barrier and is resumed after every strip:
//
//	for (k = 0; k < n; k++) body;      =>      for (k = 0; k < n;) { barrier; for (16 times, while k < n; k++) body; }
func StripMine(k *kernel.Kernel) {
	loop := k.Analyses(k.Func).Loops().Loops[0]
	header, latch := loop.Header, loop.Latch()
	k.Remark(header.Terminator().Pos, "the group runs this loop in strips")

	strip := ir.NewBuilder(loop.Preheader().SplitEdge(header))
	for _, phi := range header.Phis() {
		loop.SetInitial(phi, strip.Block.NewPhi(phi.Type, loop.Initial(phi), loop.Next(phi)))
	}
	strip.Emit(ir.OpBarrier, ir.Void)
	left, b := loop.NewPhi(strip.ConstInt(ir.I32, stripLength)), ir.NewBuilder(latch)
	loop.SetNext(left, b.BinaryInt(ir.OpAdd, left, -1))
	more := b.BinaryInt(ir.OpNe, loop.Next(left), 0)
	latch.Terminator().Reset(ir.OpBranch, more)
	latch.AddEdge(strip.Block)

	k.HasBarriers, k.Traversal = true, k.WithinGroups()
	k.Changed(k.Func)
}
