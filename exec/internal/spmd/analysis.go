package spmd

import "github.com/weftcl/weft/internal/ir"

// analysis holds the shape of every value of a function and the plan of every block. Each depends on
// the other, so both start optimistic and are computed together until nothing changes.
type analysis struct {
	*flow
	*program
	width     int
	params    []shape
	shapes    []shape     // by value ID
	plans     []blockPlan // by block ID
	divergent []bool      // by loop index: lanes may leave in different iterations
	// mayGuess and guessed are by value ID, and nil where code cannot be restarted. See guess.go.
	mayGuess, guessed []bool
	// inTurn is set if the lanes stand for work-items that do not all run at once.
	inTurn bool
}

func (p *program) analyze(fl *flow, width int, params []shape, mayGuess []bool) *analysis {
	return (&analysis{flow: fl, program: p, width: width, params: params, mayGuess: mayGuess}).solve()
}

func (a *analysis) solve() *analysis {
	a.shapes, a.plans = make([]shape, a.f.NumValues()), make([]blockPlan, a.f.NumBlocks())
	a.divergent = make([]bool, len(a.loops.Loops))
	if a.mayGuess != nil {
		a.guessed = make([]bool, len(a.mayGuess))
	}
	for a.sweep() && len(a.loops.Loops) > 0 {
	}
	return a
}

func (a *analysis) sweep() (changed bool) {
	clear(a.plans)
	for _, b := range a.order {
		a.planEntry(b)
		for _, v := range b.Values {
			if s := a.shapes[v.ID].join(a.shapeOf(v)); s != a.shapes[v.ID] {
				a.shapes[v.ID], changed = s, true
			}
		}
		changed = a.planExit(b) || changed
	}
	return changed
}

// shapeAt returns the shape of v as a use in the block sees it.
func (a *analysis) shapeAt(v *ir.Value, use *ir.Block) shape {
	switch {
	case v.Op == ir.OpParam:
		return a.params[v.Aux]
	case v.Block == nil:
		return uniform
	case v.Block != use && a.leavesDivergently(v, use):
		return varying
	}
	return a.shapes[v.ID]
}

// leavesDivergently reports whether the lanes at the use may have computed v in different iterations.
func (a *analysis) leavesDivergently(v *ir.Value, use *ir.Block) bool {
	for loop := a.loops.Of(v.Block); loop != nil && !a.loops.Contains(loop, use); loop = loop.Parent {
		if a.divergent[loop.Index] {
			return true
		}
	}
	return false
}

func (a *analysis) argShape(v *ir.Value, i int) shape { return a.shapeAt(v.Args[i], useBlock(v, i)) }

func (a *analysis) shapeOf(v *ir.Value) shape {
	switch v.Op {
	case ir.OpPhi:
		return a.phiShape(v)
	case ir.OpAlloca:
		return affine(v.Type, a.laneStrides[v.Variable()], 0)
	case ir.OpLane, ir.OpExchange, ir.OpBallot, ir.OpCombine:
		return a.subGroupShape(v)
	case ir.OpAtomic, ir.OpCmpXchg, ir.OpPrintRecord:
		return varying
	case ir.OpCall:
		if a.synchronizes(v.Callee()) {
			return varying
		}
	}
	if a.inTurn && mayChangeMeanwhile(v) {
		return varying
	}
	allUniform := true
	for i := range v.Args {
		s := a.argShape(v, i)
		if s.isVarying() {
			return a.guessAgreement(v)
		}
		allUniform = allUniform && s.isUniform()
	}
	switch {
	case allUniform:
		return uniform
	case !v.Op.Is(ir.Pure):
		return varying
	}
	s := a.strideOf(v)
	if s.isVarying() && a.mayGuess != nil && a.mayGuess[v.ID] && !isSameInEverySubGroup(v) {
		s = a.guessShape(v)
		a.guessed[v.ID] = true
	}
	return s
}

// mayChangeMeanwhile reports whether v may give a work-item that runs later another result from the same arguments.
func mayChangeMeanwhile(v *ir.Value) bool {
	return v.Type != ir.Void && v.Op.Is(ir.Reads) && v.Op != ir.OpImageFormat && v.Flags&ir.Stable == 0
}

func (a *analysis) phiShape(phi *ir.Value) shape {
	if a.plans[phi.Block.ID].mixed {
		return varying
	}
	var s shape
	for i, arg := range phi.Args {
		if arg.Op != ir.OpUndef {
			s = s.join(a.argShape(phi, i))
		}
	}
	if s.kind == kindUnknown {
		return uniform
	}
	// A lane that has left the loop goes on counting, past the limit that kept its counter from wrapping.
	if loop := a.loopHeadedBy(phi.Block); loop != nil && a.divergent[loop.Index] && s.stride != 0 {
		s.exact = 0
	}
	return s
}

// isGuess reports whether the shape of v rests on a check at run time.
func (a *analysis) isGuess(v *ir.Value) bool {
	return a.guessed != nil && a.guessed[v.ID] && !a.shapes[v.ID].isVarying()
}
