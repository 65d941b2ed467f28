package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// Fission puts a whole copy of a loop before it for each part of its sums but the last. What follows takes those sums from
// the copy, and whatever no loop needs any more is dead. A barrier, where one may stand, gives each loop a region of
// its own, which then loads and stores only its own sums:
//
//	for (k...) { s += a[k]; t += b[k]; }      =>      for (k...) s += a[k];  barrier;  for (k...) t += b[k];
func Fission(k *kernel.Kernel, fissions []plan.Fission) {
	for _, fission := range fissions {
		k.Remark(fission.Loop.Header.Terminator().Pos, "this loop has more sums than registers, and runs once for each part of them")
		repeatLoop(k.Func, fission)
	}
	k.Func.SortBlocks()
	opt.Promote(k.Func, k.Instruments) // for its removal of dead code
	k.Changed(k.Func)
}

func repeatLoop(f *ir.Func, fission plan.Fission) {
	loop, before := fission.Loop, fission.Loop.Preheader()
	rest := before.SplitAt(len(before.Values) - 1)
	c := ir.NewCopier(ir.NewBuilder(before), f, 1)
	results := map[*ir.Value]*ir.Value{}
	for _, part := range fission.Parts[:len(fission.Parts)-1] {
		entry := ir.Edge{From: c.Block, To: loop.Header}
		for _, phi := range loop.Header.Phis() {
			entry.Args = append(entry.Args, loop.Initial(phi))
		}
		exit := c.Copy(loop.Blocks, entry)[0]
		exit.Args = nil
		c.Join([]ir.Edge{exit}, false)
		for _, phi := range part {
			for _, sum := range []*ir.Value{phi, loop.Next(phi)} {
				if loop.Defines(sum) {
					results[sum] = c.CopyOf(sum, 0)
				}
			}
		}
		if fission.IsTogether {
			c.Emit(ir.OpBarrier, ir.Void)
		}
	}
	c.Jump(rest)
	for v := range f.Values {
		for i, arg := range v.Args {
			if results[arg] != nil && !loop.Defines(v) {
				v.Args[i] = results[arg]
			}
		}
	}
}
