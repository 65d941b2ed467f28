package opt

import (
	"unsafe"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// If-conversion. While the flow is simplified (see flow.go), a branch whose arms are cheap, and safe to run on any path,
// runs them both and selects the results. Two branches that share a target, as those of && and || do, become one:
//
//	      branch %c -> then, join
//	then: %y = add %x, 1                      =>     %y = add %x, 1
//	join: %z = phi then: %y, entry: %x               %z = select %c, %y, %x

// speculationBudget is the cost of the operations and selects that may stand in for one branch.
const speculationBudget = 12

func convertBranches(f *function) bool {
	f.Loops() // headers stay headers, so the nest serves while edges change
	return (&flow{function: f, speculate: true}).run()
}

func (w *flow) convert(b *ir.Block) bool { return w.convertDiamond(b) || w.mergeConditions(b) }

// speculationCost returns the cost of running b whether or not it is needed. It exceeds the budget if b must not run so.
func (f *function) speculationCost(b *ir.Block) int {
	const never = speculationBudget + 1
	if len(b.Values) > 2*speculationBudget {
		return never
	}
	cost := 0
	for _, v := range b.Values[:len(b.Values)-1] {
		switch {
		case v.Op.In(ir.ClassDivision):
			cost += pick(v.Args[1].IsConst(), 4, never)
		case v.Op == ir.OpFDiv || v.Op == ir.OpSqrt:
			cost += 8
		case v.Op == ir.OpBitcast || v.Op == ir.OpExtract:
		case v.Op.Is(ir.Pure) || f.isSafeLoad(v):
			cost++
		default:
			return never
		}
	}
	return cost
}

// isSafeLoad reports whether v is a load that cannot fault, and that no other work-item can race with.
func (f *function) isSafeLoad(v *ir.Value) bool {
	if v.Op != ir.OpLoad && v.Op != ir.OpImageFormat || v.Flags&ir.Volatile != 0 {
		return false
	}
	base, offset := analysis.SplitOffset(v.Args[0])
	var size int64
	switch arg := f.kernelArg(base); {
	case base.Op == ir.OpAlloca:
		size = base.Variable().Size
	case base.Op == ir.OpGlobal && base.Type.Space == ir.SpaceConstant:
		size = base.Global().Size
	case arg != nil && arg.Kind == ir.ArgAggregate && arg.Layout != nil:
		size = arg.Layout.Size
	case arg != nil && arg.Kind == ir.ArgImage:
		size = int64(unsafe.Sizeof(ir.ImageDescriptor{}))
	}
	return offset >= 0 && offset <= size-int64(v.Type.Size())
}

// isUnlikely reports whether the edge from b to succ leads into cold code.
func isUnlikely(b, succ *ir.Block) bool { return succ.Cold && !b.Cold }

// convertDiamond runs both arms of a branch, of which one may be missing, and selects between their results.
func (w *flow) convertDiamond(b *ir.Block) bool {
	if len(b.Succs) != 2 {
		return false
	}
	// Each side ends with the block that enters the join: its arm, or b itself.
	var join *ir.Block
	sides := [2]*ir.Block{b.Succs[0], b.Succs[1]}
	switch {
	case isArm(sides[0]) && sides[0].Succs[0] == sides[1]:
		join, sides[1] = sides[1], b
	case isArm(sides[1]) && sides[1].Succs[0] == sides[0]:
		join, sides[0] = sides[0], b
	case isArm(sides[0]) && isArm(sides[1]) && sides[0].Succs[0] == sides[1].Succs[0]:
		join = sides[0].Succs[0]
	default:
		return false
	}
	cost := countDifferences(join, sides[0], sides[1])
	for _, side := range sides {
		if isUnlikely(b, side) {
			return false
		}
		if side != b {
			cost += w.speculationCost(side)
		}
	}
	if cost > speculationBudget {
		return false
	}
	for _, side := range sides {
		if side != b {
			moveValues(side, b)
		}
	}
	end := b.Terminator()
	mergeEdges(b, end.Args[0], join, sides[0], sides[1])
	end.Reset(ir.OpJump)
	b.Succs = append(b.Succs[:0], join)
	for _, side := range sides {
		if side != b {
			discard(side)
		}
	}
	return true
}

// mergeEdges replaces the edges that enter join from ifTrue and ifFalse by one from b, which selects their values.
func mergeEdges(b *ir.Block, condition *ir.Value, join, ifTrue, ifFalse *ir.Block) {
	build := ir.Builder{Func: b.Func, Block: b, Pos: b.Terminator().Pos}
	i, j := join.PredIndex(ifTrue), join.PredIndex(ifFalse)
	for _, phi := range join.Phis() {
		if x, y := phi.Args[i].Resolved(), phi.Args[j].Resolved(); x != y {
			phi.Args[i] = build.Select(condition, x, y)
		}
	}
	join.RemovePred(ifFalse)
	join.ReplacePred(ifTrue, b)
}

// mergeConditions makes one branch of two that share a target, as those of && and || do.
func (w *flow) mergeConditions(b *ir.Block) bool {
	for i, second := range b.Succs {
		isSecondTest := len(b.Succs) == 2 && len(second.Preds) == 1 && len(second.Succs) == 2
		if !isSecondTest || isUnlikely(b, second) {
			continue
		}
		shared := b.Succs[1-i]
		if second.Succs[0] != shared && second.Succs[1] != shared {
			continue
		}
		// A loop's own test stays apart from those in its body, since it tells how often the loop runs.
		if w.Loops().IsHeader(b) || w.speculationCost(second)+countDifferences(shared, b, second) > speculationBudget {
			continue
		}
		moveValues(second, b)
		end := b.Terminator()
		build := ir.Builder{Func: b.Func, Block: b, Pos: end.Pos}
		first, then := end.Args[0], second.Terminator().Args[0]
		if second.Succs[1-i] != shared {
			then = build.Not(then)
		}
		mergeEdges(b, first, shared, pick(i == 0, second, b), pick(i == 0, b, second))
		end.Args[0] = build.Binary(pick(i == 0, ir.OpAnd, ir.OpOr), first, then)
		b.Succs[i] = otherSuccessor(second, shared)
		b.Succs[i].ReplacePred(second, b)
		discard(second)
		return true
	}
	return false
}
