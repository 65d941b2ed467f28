// Package kernel holds what all passes of the vectorizer share: the kernel, the inputs through which it learns which
// work-item it is, the order in which work-items are visited, and their memory in the worker's arena.
package kernel

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

// Launch is what the launches of a group function have in common.
type Launch struct {
	LocalSize [3]int // zero if unknown, and only then may the range end inside a group
	// AnyShape says that the groups can be made to suit the lanes, along dimension 0 or 1.
	AnyShape bool
	// FewAcross says that there are too few groups along dimension 0 to fill a bundle.
	FewAcross bool
	Disjoint  bool // no two buffer arguments overlap
	Few       bool // there are too few work-items to fill the lanes of all threads
}

// Kernel is the code of one work-item on its way through the vectorizer.
type Kernel struct {
	Func *ir.Func
	Traversal
	Program     *shape.Program
	Target      *target.Target
	Rules       rule.Set
	Instruments *pass.Instruments

	NumArgs     int  // the parameters before the inputs
	HasBarriers bool // even once it has been cut at them
	Lockstep    bool // it uses sub-groups
	Arena       Arena
	Locals      []Object // the variables in local memory, once inputs are bound
	Remarks     []Remark
	// WholeVectors is set once the plan has lanes hold explicit vectors whole.
	WholeVectors bool
}

// Deferred is the Sym of an atomic sum that is to go through the thread's table.
type Deferred struct{}

// Object is a variable in memory.
type Object struct {
	Start *ir.Value // its address, from which every pointer into it comes
	Size  int64
}

// New takes an optimized kernel, in which every barrier and query is inlined.
func New(f *ir.Func, launch Launch, t *target.Target, instruments *pass.Instruments) *Kernel {
	k := &Kernel{
		Func: f, Traversal: Traversal{Launch: launch}, Program: shape.NewProgram(), NumArgs: len(f.Params),
		Target: t, Rules: rule.Allowed(instruments, f.Name), Instruments: instruments, Arena: Arena{Groups: 1},
	}
	k.HasBarriers, k.Lockstep = k.Has(f, analysis.WaitsAtBarrier), k.Has(f, analysis.NeedsLockstep)
	return k
}

// Analyses returns what is known of the kernel, one of its regions, or a function that they call.
func (k *Kernel) Analyses(f *ir.Func) *analysis.Func { return k.Program.Analyses.Of(f) }

// Has reports whether such a function has any of the effects.
func (k *Kernel) Has(f *ir.Func, effects analysis.Effects) bool {
	return k.Analyses(f).Effects().Has(effects)
}

// Changed must follow every change to such a function.
func (k *Kernel) Changed(f *ir.Func) { k.Analyses(f).EdgesChanged() }

// Normalize gives a function the form that shape analysis expects: one return, and canonical loops. Cycles with
// several entries stay as they are, unless sub-groups must be able to meet in them.
func (k *Kernel) Normalize(f *ir.Func, converge bool) {
	if converge && k.Analyses(f).Loops().Irreducible {
		f.Converge()
		k.Changed(f)
	}
	if f.UnifyReturns() {
		k.Changed(f)
	}
	if loops := k.Analyses(f).Loops(); !loops.Irreducible && loops.Canonicalize() {
		k.Changed(f)
	}
}

// Remark tells a kernel's author where speed was won or lost.
type Remark struct {
	Pos  *ir.Pos
	Text string
}

const maxRemarks = 200

// Remark adds one, unless it was made before or there are too many.
func (k *Kernel) Remark(pos *ir.Pos, text string) {
	if r := (Remark{pos, text}); len(k.Remarks) < maxRemarks && !slices.Contains(k.Remarks, r) {
		k.Remarks = append(k.Remarks, r)
	}
}
