package spmd

import (
	"math"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// A loop awaits a signal if it tries again until a word changes, and the kernel itself may change that word once the
// loop has begun. What else the loop does, such as backing off, does not matter.
//
//	for (t = 0; t < n && *serving != mine; t++) ...; atomic_inc(serving);     waits: a read of one address
//	for (...) { if (!atomic_inc(users)) break; atomic_dec(users); ... }       waits: a count that is given back
//	for (...) { if (atomic_inc(count) >= room) break; ... }                   does not: the count only grows
//	for (...) if (table[t] == key) break;                                     does not: the address moves on
//	for (k = 0; k < n && !*found; k++) if (...) { *found = 1; break; }        does not: one flag stops them all

// change is what a write does to a word.
type change uint8

const (
	unchanged change = iota
	raised
	lowered
	cleared // of some bits or all, as a lock is given back
	replaced
)

func changeBy(v *ir.Value) change {
	switch update := ir.AtomicOp(v.Aux); {
	case v.Op == ir.OpAtomic && update == ir.AtomicAnd,
		(v.Op == ir.OpStore || v.Op == ir.OpAtomic && update == ir.AtomicXchg) && v.Args[1].IsInt(0):
		return cleared
	case v.Op == ir.OpStore || v.Op == ir.OpCmpXchg:
		return replaced
	case v.Op != ir.OpAtomic, (update == ir.AtomicAdd || update == ir.AtomicOr) && v.Args[1].IsInt(0):
		return unchanged
	case update != ir.AtomicAdd:
		return replaced
	}
	if amount := v.Args[1]; amount.IsConst() && amount.Int() < 0 || amount.Op == ir.OpSub && amount.Args[0].IsInt(0) {
		return lowered
	}
	return raised
}

// signals knows how late in the kernel each object is written.
type signals struct {
	*program
	kernel  *ir.Func
	latest  map[signal]int    // a place in the order in which lanes run the kernel's blocks
	objects map[*ir.Value]any // to which parameters point
	calls   map[*ir.Func]bool // whether each reads what may be a signal
}

// signal is a kind of write. Its target is the object of an atomic or volatile write, or the address of a plain one.
type signal struct {
	target any
	change change
}

type (
	anyObject     struct{} // the target that all atomic and volatile writes share
	unknownObject struct{}
	plainAddress  struct{ *ir.Value }
)

func (p *program) findSignals(kernel *ir.Func) *signals {
	s := &signals{program: p, kernel: kernel, latest: map[signal]int{}, objects: map[*ir.Value]any{}, calls: map[*ir.Func]bool{}}
	if !p.calleeOf(kernel).observes {
		return s
	}
	for _, param := range kernel.Params {
		s.objects[param] = param
	}
	fl := newFlow(kernel)
	for _, f := range slices.Backward(kernel.CallTree()) {
		for _, b := range f.Blocks {
			when := math.MaxInt
			if f == kernel && fl != nil {
				when = fl.lastRun(b)
			}
			for _, v := range b.Values {
				if v.Op == ir.OpCall {
					s.passObjects(v)
				}
				s.note(v, when)
			}
		}
	}
	return s
}

func (s *signals) passObjects(call *ir.Value) {
	for i, param := range call.Callee().Params {
		object := s.objectOf(call.Args[i])
		if earlier, met := s.objects[param]; met && earlier != object {
			object = unknownObject{}
		}
		s.objects[param] = object
	}
}

// lastRun returns the place in the order after which a block does not run again.
func (fl *flow) lastRun(b *ir.Block) int {
	loop := fl.loops.Of(b)
	if loop == nil {
		return fl.index[b.ID]
	}
	for loop.Parent != nil {
		loop = loop.Parent
	}
	return fl.index[loop.Header.ID] + len(loop.Blocks) - 1
}

func (s *signals) note(v *ir.Value, when int) {
	c := changeBy(v)
	if c == unchanged || v.Args[0].Type.Space == ir.SpacePrivate {
		return
	}
	targets := []any{plainAddress{v.Args[0]}}
	if v.IsAtomic() || v.Flags&ir.Volatile != 0 {
		targets = []any{s.objectOf(v.Args[0]), anyObject{}}
	}
	for _, target := range targets {
		s.latest[signal{target, c}] = max(s.latest[signal{target, c}], when)
	}
}

func (s *signals) objectOf(pointer *ir.Value) any {
	switch root := pointer.Root(); root.Op {
	case ir.OpGlobal:
		return root.Global()
	case ir.OpParam:
		return s.objects[root]
	}
	return unknownObject{}
}

// happens reports whether a change may be made to the word that v observes, at a place in the order or later.
func (s *signals) happens(c change, v *ir.Value, from int) bool {
	targets := []any{s.objectOf(v.Args[0]), unknownObject{}, plainAddress{v.Args[0]}}
	if targets[0] == (unknownObject{}) {
		targets[0] = anyObject{}
	}
	return slices.ContainsFunc(targets, func(target any) bool {
		latest, written := s.latest[signal{target, c}]
		return written && latest >= from
	})
}

// isSignalled is happens for any change, except that of a count which goes on the way that v moves it.
func (s *signals) isSignalled(v *ir.Value, from int) bool {
	return slices.ContainsFunc([]change{raised, lowered, cleared, replaced}, func(c change) bool {
		return (c != changeBy(v) || !isCount(v)) && s.happens(c, v, from)
	})
}

// areAwaited reports whether a loop awaits any of the signals.
func (s *signals) areAwaited(fl *flow, loop *ir.Loop) bool {
	awaited, claims, takesTurn := map[*ir.Value]bool{}, false, false
	tests := fl.findTests(loop)
	for _, b := range loop.Blocks {
		for _, v := range b.Values {
			if s.isObservation(v) && s.mayAwait(fl, loop, v, !tests.compared[v] && !tests.excusesSome) {
				awaited[v], claims = true, claims || s.isClaim(v)
				takesTurn = takesTurn || tests.matched[v] && !s.isClaim(v)
			}
		}
	}
	t := s.traceObservations(fl, loop, func(v *ir.Value) bool { return awaited[v] })
	return t.decidesRetry || t.remembers && claims || t.steers && takesTurn
}

func (s *signals) mayAwait(fl *flow, loop *ir.Loop, v *ir.Value, testedAlike bool) bool {
	from, reads := 0, changeBy(v) == unchanged
	if fl.f == s.kernel {
		from = fl.index[loop.Header.ID]
	}
	switch {
	case v.Op == ir.OpCall || v.Op == ir.OpPrintRecord:
		return s.readsSignal(v)
	case !isCount(v) && fl.advances(loop, v.Args[0], maxAddressDepth):
		return !reads && s.happens(cleared, v, from) // one of several locks, unlike a slot of a hash table, is given back
	case fl.f == s.kernel && reads && testedAlike && isOneAddress(v.Args[0]) && !s.isTakenAndCleared(v, from):
		// All lanes leave together when they see this flag, so they can only be waiting for one that never entered.
		from = fl.subtreeEnd(fl.parent[loop.Header.ID]) + 1
	}
	return s.isSignalled(v, from)
}

func (s *signals) isTakenAndCleared(v *ir.Value, from int) bool {
	return s.happens(cleared, v, from) && (s.happens(raised, v, from) || s.happens(replaced, v, from))
}

func isCount(v *ir.Value) bool { return changeBy(v) == raised || changeBy(v) == lowered }

// readsSignal reports whether v observes a word that the kernel may change at any time.
func (s *signals) readsSignal(v *ir.Value) bool {
	switch {
	case !s.isObservation(v) || v.Op == ir.OpPrintRecord || s.isRetry(v):
		return false
	case v.Op != ir.OpCall:
		return s.isSignalled(v, 0)
	}
	reads, known := s.calls[v.Callee()]
	if !known {
		reads = containsValue(v.Callee(), s.readsSignal)
		s.calls[v.Callee()] = reads
	}
	return reads
}

// loopTests says how a loop looks at what it reads.
type loopTests struct {
	compared    map[*ir.Value]bool // used in any other way than a test for a constant
	matched     map[*ir.Value]bool // tested for a value from before the loop, such as a ticket
	excusesSome bool               // a condition from before the loop may let some work-items out
}

func (fl *flow) findTests(loop *ir.Loop) loopTests {
	tests := loopTests{compared: map[*ir.Value]bool{}, matched: map[*ir.Value]bool{}}
	isEarlier := func(v *ir.Value) bool { return v.Block != nil && !fl.loops.Contains(loop, v.Block) }
	for _, b := range loop.Blocks {
		for _, v := range b.Values {
			equates := v.Op == ir.OpEq || v.Op == ir.OpNe
			if equates && v.Args[1].IsConst() {
				continue
			}
			for i, arg := range v.Args {
				tests.excusesSome = tests.excusesSome || arg.Type.IsBool() && isEarlier(arg) && (v.Op == ir.OpBranch || v.Type.IsBool())
				if arg.Op.Is(ir.Reads) || arg.IsAtomic() {
					tests.compared[arg] = true
					tests.matched[arg] = tests.matched[arg] || equates && isEarlier(v.Args[1-i])
				}
			}
		}
	}
	return tests
}

// isOneAddress reports whether a pointer in a kernel is plainly the same for all its work-items.
func isOneAddress(pointer *ir.Value) bool {
	for pointer.Op == ir.OpBitcast || pointer.Op == ir.OpPtrAdd && pointer.Args[1].IsConst() {
		pointer = pointer.Args[0]
	}
	return pointer.Block == nil
}

func (fl *flow) subtreeEnd(b *ir.Block) int {
	for len(fl.children[b.ID]) > 0 {
		b = fl.children[b.ID][len(fl.children[b.ID])-1]
	}
	return fl.index[b.ID]
}

// maxAddressDepth bounds the search for a loop's variables in an address.
const maxAddressDepth = 8

// advances reports whether v is seen to be computed from a variable of the loop, or of one inside it.
func (fl *flow) advances(loop *ir.Loop, v *ir.Value, depth int) bool {
	if depth == 0 || !fl.loops.Contains(loop, v.Block) {
		return false
	}
	return v.Op == ir.OpPhi && fl.loopHeadedBy(v.Block) != nil ||
		slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return fl.advances(loop, arg, depth-1) })
}
