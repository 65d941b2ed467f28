// Package shape finds how values vary over the lanes that compute them together, and with which mask each block runs.
// It changes nothing.
//
// Shapes and masks depend on each other: a branch on a varying value parts the lanes, and a phi where they meet again
// varies. So both start optimistic, and the blocks are swept in order until nothing changes.
//
//	%i = add %id, %n            affine, stride 1
//	%p = ptradd %a, %i [4]      affine, stride 4
//	%x = load %p                varying
//	%c = slt %x, 0              varying, so a branch on it diverges
package shape

import (
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Program is a kernel with all that it calls, and what passes have recorded about their lanes.
type Program struct {
	Analyses *analysis.Program
	// Private says where the lanes keep each variable on the stack.
	Private map[*ir.Variable]Copies
	// InterleavedParams holds the parameters of callees that only lead into interleaved variables there.
	InterleavedParams map[*ir.Value]bool
	// LikelyUniform holds varying conditions on which lanes mostly agree.
	LikelyUniform map[*ir.Value]bool
	// Likely holds the accesses whose addresses vary, but whose lanes mostly keep together.
	Likely map[*ir.Value]Likely
	// Serial holds the functions that lanes must call one after another.
	Serial map[*ir.Func]bool
}

// NewProgram returns a program of which nothing is recorded.
func NewProgram() *Program {
	return &Program{
		Analyses: &analysis.Program{}, Private: map[*ir.Variable]Copies{}, InterleavedParams: map[*ir.Value]bool{},
		LikelyUniform: map[*ir.Value]bool{}, Likely: map[*ir.Value]Likely{}, Serial: map[*ir.Func]bool{},
	}
}

// CopyFacts records for a copy what is likely of its original.
func (p *Program) CopyFacts(v, copied *ir.Value) {
	if likely, isRecorded := p.Likely[v]; isRecorded {
		p.Likely[copied] = likely
	}
	if p.LikelyUniform[v] {
		p.LikelyUniform[copied] = true
	}
}

// IsSerialCall reports whether v calls a Serial function.
func (p *Program) IsSerialCall(v *ir.Value) bool { return v.Op == ir.OpCall && p.Serial[v.Callee()] }

// Lanes says what runs a function together.
type Lanes struct {
	Width  int
	Params []Shape
	// Guessable marks, by ID, the values whose shape may be guessed. It is nil where code cannot be restarted.
	Guessable []bool
	// LikelyEqual holds varying integers and conditions on which the lanes may be guessed to agree.
	LikelyEqual map[*ir.Value]bool
	// DealtExits holds, by their tests, the exits that lanes may be guessed to take together.
	DealtExits map[*ir.Value]analysis.CountedExit
	// InTurn is set if the lanes stand for work-items that do not all run at once.
	InTurn bool
	// Differs, unless nil, tells the operations whose lanes differ whatever their arguments.
	Differs func(*ir.Value) bool
	// BeforeLayout is set if private variables have no copies yet, and should count as interleaved.
	BeforeLayout bool
}

// Analysis holds the shape of every value of a function, and the mask of every block.
type Analysis struct {
	Lanes
	Program *Program
	Func    *analysis.Func
	Loops   *ir.LoopNest
	Order   *analysis.BlockOrder

	shapes    []Shape // by value ID
	guessed   []bool  // likewise
	masks     []Mask  // by block ID
	divergent []bool  // by loop index
}

// Analyze takes a function that has one return, and only canonical loops.
func (p *Program) Analyze(f *ir.Func, lanes Lanes) *Analysis {
	known := p.Analyses.Of(f)
	a := &Analysis{
		Lanes: lanes, Program: p, Func: known, Loops: known.Loops(), Order: known.BlockOrder(),
		shapes: make([]Shape, f.NumValues()), guessed: make([]bool, len(lanes.Guessable)),
		masks: make([]Mask, f.NumBlocks()), divergent: make([]bool, len(known.Loops().Loops)),
	}
	for changed := true; changed; {
		changed = a.sweep() && len(a.Loops.Loops) > 0
	}
	return a
}

func (a *Analysis) sweep() (changed bool) {
	clear(a.masks)
	for _, b := range a.Order.Blocks {
		a.enter(b)
		for _, v := range b.Values {
			if s := a.Of(v).Join(a.derive(v)); s != a.Of(v) {
				a.shapes[v.ID], changed = s, true
			}
		}
		changed = a.leave(b) || changed
	}
	return changed
}

// Of returns the shape of an operation where it is computed.
func (a *Analysis) Of(v *ir.Value) Shape { return a.shapes[v.ID] }

// At returns the shape of v as a use in the block sees it.
func (a *Analysis) At(v *ir.Value, use *ir.Block) Shape {
	switch {
	case v.Op == ir.OpParam:
		return a.Params[v.Aux]
	case v.Block == nil:
		return Uniform
	case v.Block != use && a.LeavesDivergently(v, use):
		return Varying
	}
	return a.Of(v)
}

// Arg returns the shape of an argument as v sees it.
func (a *Analysis) Arg(v *ir.Value, i int) Shape { return a.At(v.Args[i], v.UseBlock(i)) }

// KnowsValue reports whether v is older than the analysis.
func (a *Analysis) KnowsValue(v *ir.Value) bool { return int(v.ID) < len(a.shapes) }

// KnowsBlock reports whether b is older than the analysis.
func (a *Analysis) KnowsBlock(b *ir.Block) bool { return int(b.ID) < len(a.masks) }

// IsDivergent reports whether lanes may leave a loop in different iterations.
func (a *Analysis) IsDivergent(loop *ir.Loop) bool { return loop != nil && a.divergent[loop.Index] }

// Leaves reports whether a use of v in the block lies outside the innermost loop around v.
func (a *Analysis) Leaves(v *ir.Value, use *ir.Block) bool {
	loop := a.Loops.Of(v.Block)
	return loop != nil && !loop.Contains(use)
}

// LeavesDivergently reports whether the lanes at the use may have computed v in different iterations.
func (a *Analysis) LeavesDivergently(v *ir.Value, use *ir.Block) bool {
	for loop := a.Loops.Of(v.Block); loop != nil && !loop.Contains(use); loop = loop.Parent {
		if a.IsDivergent(loop) {
			return true
		}
	}
	return false
}

func (a *Analysis) derive(v *ir.Value) Shape {
	switch {
	case v.Op == ir.OpPhi:
		return a.derivePhi(v)
	case v.Op == ir.OpAlloca:
		return Affine(v.Type, a.copiesOf(v).Stride, 0)
	case v.Op.Is(ir.Lockstep) && v.Type != ir.Void:
		return a.deriveInSubGroup(v)
	case v.Op.Is(ir.Effects) && a.Func.EffectsOf(v).Has(analysis.Unrepeatable), a.InTurn && mayChangeMeanwhile(v):
		return Varying
	case a.Differs != nil && a.Differs(v):
		return Varying
	}
	allUniform := true
	for i := range v.Args {
		s := a.Arg(v, i)
		if s.IsVarying() {
			return a.guessAgreement(v)
		}
		allUniform = allUniform && s.IsUniform()
	}
	switch {
	case allUniform, a.LeavesTogether(v):
		return Uniform
	case !v.Op.Is(ir.Pure):
		return Varying
	}
	s := a.deriveStride(v)
	if s.IsVarying() && a.mayGuess(v) && !isSameInEverySubGroup(v) {
		s = a.guess(v)
		a.guessed[v.ID] = true
	}
	return s
}

// mayChangeMeanwhile reports whether v may give a work-item that runs later another result from the same arguments.
func mayChangeMeanwhile(v *ir.Value) bool {
	readsMemory := v.Type != ir.Void && v.Op.Is(ir.Reads) && v.Op != ir.OpImageFormat
	return readsMemory && v.Flags&ir.Stable == 0
}

func (a *Analysis) derivePhi(phi *ir.Value) Shape {
	if a.masks[phi.Block.ID].mixed {
		return Varying
	}
	var s Shape
	for i, arg := range phi.Args {
		if arg.Op != ir.OpUndef {
			s = s.Join(a.Arg(phi, i))
		}
	}
	if s.kind == kindUnknown {
		return Uniform
	}
	// A lane that has left the loop goes on counting, past the limit that kept its counter from wrapping.
	if s.Stride != 0 && a.IsDivergent(a.Loops.HeadedBy(phi.Block)) {
		s.Exact = 0
	}
	return s
}
