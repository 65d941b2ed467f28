package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Inlining. A function is built by copying its source through the folder, and its callees from the top down. So each is
// copied knowing its constant arguments, and one that only dead code calls is never looked at:
//
//	int pick(int k, int x) { return k ? x : slow(x); }
//	... pick(1, y) ...                                      =>     ... y ...

// The budgets of inlining, in operations. A real call is dear in vector code, where no register survives it
// and an array that it is given must stay in memory, so they are generous.
const (
	tinySize      = 16     // no larger than its call
	accessorSize  = 32     // inlined even if noinline, if it is given a private variable
	smallSize     = 80     // inlined wherever it is not cold
	growthBudget  = 3000   // for all further copies of one function
	privateBudget = 12000  // the same, if it works on the caller's private memory
	crowdedSize   = 200000 // a function this large takes in only what it must, and what is tiny
)

type inliner struct {
	*folder
	hooks     ir.CopyHooks
	call      callSite // the innermost that is being inlined
	positions []ir.Pos
}

type callSite struct {
	template       *template
	pos            *ir.Pos
	last, lastCopy *ir.Pos // runs of values share a position
}

// position returns the position of a copy, which names the calls that lead to it.
func (in *inliner) position(original *ir.Pos) *ir.Pos {
	call := &in.call
	switch {
	case original == nil:
		return call.pos
	case call.pos == nil:
		return original
	case original != call.last:
		if len(in.positions) == 0 {
			in.positions = make([]ir.Pos, min(8+in.NumValues()/4, 256))
		}
		call.last, call.lastCopy, in.positions = original, &in.positions[0], in.positions[1:]
		*call.lastCopy = ir.Pos{File: original.File, Offset: original.Offset, Caller: call.pos}
	}
	return call.lastCopy
}

// expand fills the empty function f with the body of source.
func expand(f *function, source *ir.Func) {
	in := &inliner{folder: f.startFolding(nil)}
	in.hooks = ir.CopyHooks{Value: in.copyValue, Decide: in.decide, Position: in.position}
	in.Block = f.NewBlock()
	args := slices.Clone(f.Params)
	for i, param := range args {
		if sampler := in.knownArg(param, ir.ArgSampler); sampler != nil {
			args[i] = sampler
		} else if t := source.Params[i].Type; t != param.Type {
			args[i] = in.Bitcast(t, param)
		}
	}
	result := in.copyBody(source, args, nil)
	in.Emit(ir.OpReturn, ir.Void, result...)
	f.edgesChanged()
	f.program.instruments.After(inlining, f.Func.Func)
}

func (in *inliner) accepts(call *ir.Value) bool {
	callee := call.Callee()
	summary := in.program.summary(callee)
	switch {
	case len(callee.Blocks) == 0:
		return false
	case summary.needsKernel:
		return true
	case in.program.inlined > MaxInlined:
		return false
	case callee.Inline == ir.InlineNever:
		// An accessor would hide from the vectorizer which elements of a private variable it touches.
		return summary.size <= accessorSize && slices.ContainsFunc(call.Args, isPrivateVariable)
	case in.NumValues() > crowdedSize:
		return summary.size <= tinySize
	case callee.Inline == ir.InlineAlways, summary.size <= tinySize:
		return true
	case callee.Pos == nil && (in.EffectsOf(call).Has(analysis.ReadsImageFormat) || slices.ContainsFunc(call.Args, isLiteral)):
		// Little is left of a built-in that switches on a constant.
		return true
	case in.Block.Cold:
		return summary.copies == 1
	}
	return summary.isWorthInlining()
}

func isPrivateVariable(pointer *ir.Value) bool {
	return pointer.Type.IsPtr() && analysis.OffsetOf(pointer).Base.Op == ir.OpAlloca
}

func (in *inliner) decide(b *ir.Block) *ir.Block {
	if t := in.call.template; !t.isIrreducible {
		return decidedSuccessor(t.Copier, b)
	}
	return nil
}

func (in *inliner) copyValue(v *ir.Value, _ int) *ir.Value {
	t := in.call.template
	if held, elided := t.elide(v); elided {
		return held
	}
	draft := t.Duplicate(v, 0)
	draft.Flags &^= ir.Proved
	if v.Op != ir.OpCall || !in.accepts(draft) {
		return in.Commit(draft)
	}
	result := in.copyBody(draft.Callee(), draft.Args, draft.Pos)
	in.Recycle(draft)
	if len(result) == 0 {
		return nil
	}
	return result[0]
}

// copyBody continues the open block with the body of source, and returns its result, if it has one.
func (in *inliner) copyBody(source *ir.Func, args []*ir.Value, pos *ir.Pos) []*ir.Value {
	summary := in.program.summary(source)
	if summary.template == nil {
		summary.template = newTemplate(in.Program.Of(source))
	}
	t := summary.template
	in.program.inlined += t.size
	t.begin(source.Params, args)
	t.Builder, t.CopyHooks = &in.Builder, in.hooks
	caller := in.call
	in.call = callSite{template: t, pos: pos}
	returns := t.Copy(t.region, ir.Edge{From: in.Block, To: source.Entry()})
	in.call = caller
	if len(returns) > 0 {
		return in.Join(returns, false)
	}
	// The function never returns, so what follows goes into a block that nothing reaches.
	in.Block = in.NewBlock()
	if source.Result == ir.Void {
		return nil
	}
	return []*ir.Value{in.Undef(source.Result)}
}
