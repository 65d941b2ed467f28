package exec

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/printf"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// survey is what all the launches of a kernel share.
type survey struct {
	expanded *ir.Func // the kernel without printf
	prints   *printf.Table

	argOffsets []int64
	argsEnd    int64
	enqueues   bool // it uses the built-ins of device-side enqueue
	// findsPointers is set if it may get a pointer from elsewhere than its arguments and variables.
	findsPointers bool

	localBytes, privateBytes int64
	cooperates               bool // its work-items share local memory or meet at barriers
	lockstep                 bool // it uses sub-groups
	hasLoops                 bool
	// mayWait is set if a loop might spin on what another work-group does. OpenCL does not promise
	// that this works, but applications expect it to when there are no more groups than cores.
	mayWait bool
	// observesInLoop is set if one might spin on what any other work-item does.
	observesInLoop bool
}

func surveyKernel(kernel *ir.Func) *survey {
	var analyses analysis.Program
	known := analyses.Of(kernel)
	tree, effects := kernel.CallTree(), known.Effects()
	s := &survey{
		enqueues: effects.Has(analysis.Enqueues), lockstep: effects.Has(analysis.NeedsLockstep),
		findsPointers: slices.ContainsFunc(tree, findsPointers),
		localBytes:    localBytes(tree), privateBytes: privateBytes(tree),
	}
	s.expanded, s.prints = printf.Expand(kernel)
	s.argOffsets, s.argsEnd = abi.ArgOffsets(kernel.Kernel)
	hasLocalArg := slices.ContainsFunc(kernel.Kernel.Args, func(arg ir.Arg) bool { return arg.Kind == ir.ArgLocal })
	s.cooperates = effects.Has(analysis.WaitsAtBarrier) || s.localBytes > 0 || hasLocalArg
	s.hasLoops = slices.ContainsFunc(tree, func(f *ir.Func) bool {
		nest := analyses.Of(f).Loops()
		return len(nest.Loops) > 0 || nest.Irreducible
	})
	s.mayWait = known.ObservesInCycle(analysis.ObservesGlobal)
	s.observesInLoop = known.ObservesInCycle(analysis.Observes)
	return s
}

// loopsAlone reports whether each work-item may have much to do, and needs nothing of the others.
func (s *survey) loopsAlone() bool { return s.hasLoops && !s.cooperates && !s.lockstep }

// localBytes adds up the local variables that a call tree uses.
func localBytes(tree []*ir.Func) (total int64) {
	counted := map[*ir.Global]bool{}
	for _, f := range tree {
		for v := range f.Values {
			for _, arg := range v.Args {
				if arg.Op == ir.OpGlobal && arg.Global().Space == ir.SpaceLocal && !counted[arg.Global()] {
					counted[arg.Global()] = true
					total += arg.Global().Size
				}
			}
		}
	}
	return total
}

// privateBytes returns the most that the private variables of one chain of calls take. Callees come first in the tree.
func privateBytes(tree []*ir.Func) int64 {
	stacks := map[*ir.Func]int64{}
	for _, f := range tree {
		var own, callees int64
		for v := range f.Values {
			switch v.Op {
			case ir.OpAlloca:
				own += v.Variable().Size
			case ir.OpCall:
				callees = max(callees, stacks[v.Callee()])
			}
		}
		stacks[f] = own + callees
	}
	return stacks[tree[len(tree)-1]]
}
