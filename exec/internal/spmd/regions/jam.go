package regions

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// Unroll and jam, over the rows of a group. The code of a few work-items that lie below each other becomes one function,
// operation by operation, and what is the same in all of them is done once. That function then runs in lanes like any
// other. In a matrix product, each load or gather of one operand serves several rows of the other:
//
//	%b = load B[x*n + k]                 %b  = load B[x*n + k]
//	%a = load A[y*n + k]        =>       %a0 = load A[y*n + k];  %a1 = load A[(y+1)*n + k]
//	%s = fma %a, %b, %sum                %s0 = fma %a0, %b, %sum0;  %s1 = fma %a1, %b, %sum1

// Jammed is a region for several rows at once, from the one at its position on.
type Jammed struct {
	Func *ir.Func
	// Required holds the conditions under which the rows go the same way. They precede every side effect.
	Required map[*ir.Value]bool
}

type jammer struct {
	Jammed
	program *shape.Program
	down    *shape.Analysis
	copier  *ir.Copier
	rows    int
}

// Jam takes the shapes of a region from row to row, by which no branch diverges and only comparisons are guessed.
// It leaves the region as it is.
func Jam(k *kernel.Kernel, down *shape.Analysis, rows int) Jammed {
	source, f := down.Func.Func, ir.NewFunc(down.Func.Name, ir.Void)
	f.Pos = source.Pos
	out := ir.NewBuilder(f.NewBlock())
	j := &jammer{Jammed{f, map[*ir.Value]bool{}}, k.Program, down, ir.NewCopier(out, source, rows), rows}
	j.copier.CopyHooks = ir.CopyHooks{Value: j.copyValue, Shared: j.isShared}
	for _, param := range source.Params {
		copied := f.AddParam(param.Type)
		for row := range rows {
			j.copier.Define(param, row, copied)
		}
	}
	position := kernel.Position.Dim(1)
	for row := 1; row < rows; row++ {
		j.copier.Define(k.Input(source, position), row, kernel.Exact(out.BinaryInt(ir.OpAdd, k.Input(f, position), int64(row))))
	}
	for _, exit := range j.copier.Copy(source.ReversePostorder(), ir.Edge{From: out.Block, To: source.Entry()}) {
		out.Block = exit.From
		out.Return()
	}
	k.Normalize(f, false)
	return j.Jammed
}

func (j *jammer) isShared(v *ir.Value) bool { return j.down.Of(v).IsUniform() && !j.down.IsGuess(v) }

func (j *jammer) copyValue(v *ir.Value, row int) *ir.Value {
	c := j.copier
	if s := j.down.Of(v); row > 0 && v.Op == ir.OpPtrAdd && !s.IsVarying() {
		return c.Offset(c.CopyOf(v, 0), int64(row)*s.Stride) // so that neighbouring loads are seen to be
	}
	copied := c.Commit(c.Duplicate(v, row))
	j.program.CopyFacts(v, copied)
	if row > 0 && j.down.IsGuess(v) {
		j.Required[c.Not(c.Binary(ir.OpXor, c.CopyOf(v, 0), copied))] = true
	}
	return copied
}
