package analysis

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

func (f *Func) changeBy(v *ir.Value) change {
	update := ir.AtomicOp(v.Aux)
	overwrites := v.Op == ir.OpStore || v.Op == ir.OpAtomic && update == ir.AtomicXchg
	switch {
	case v.Op == ir.OpAtomic && update == ir.AtomicAnd, overwrites && v.Args[1].IsInt(0):
		return cleared
	case v.Op == ir.OpStore || v.Op == ir.OpCmpXchg:
		return replaced
	case v.Op != ir.OpAtomic, (update == ir.AtomicAdd || update == ir.AtomicOr) && v.Args[1].IsInt(0):
		return unchanged
	case update != ir.AtomicAdd:
		return replaced
	}
	switch amount := f.Ranges().Of(v.Args[1]); {
	case amount.NonNegative():
		return raised
	case amount.High <= 0:
		return lowered
	}
	return replaced
}

func (c change) counts() bool { return c == raised || c == lowered }

func (w *Waits) changeBy(v *ir.Value) change { return w.program.Of(v.Block.Func).changeBy(v) }

// write is a kind of write. An atomic or volatile one is known by its object, which is nil if it could be any.
// A plain one is also known by its address.
type write struct {
	change  change
	object  *Class
	address *ir.Value
	// anywhere stands for the writes to all objects, plain for all plain writes to one, and indexed for those of them
	// whose place in it is not constant.
	anywhere, plain, indexed bool
}

func (w *Waits) findWrites() {
	for _, f := range w.kernel.CallTree() {
		for _, b := range f.Blocks {
			when := math.MaxInt
			if f == w.kernel.Func && !w.kernel.Loops().Irreducible {
				when = w.lastRun(b)
			}
			for _, v := range b.Values {
				for _, kind := range w.writesBy(v) {
					w.latest[kind] = max(w.latest[kind], when)
				}
			}
		}
	}
}

// lastRun returns the place in the order after which a block of the kernel does not run again.
func (w *Waits) lastRun(b *ir.Block) int {
	order, last := w.kernel.BlockOrder(), b
	for loop := w.kernel.Loops().Of(b); loop != nil; loop = loop.Parent {
		last = order.Of(loop)[len(loop.Blocks)-1]
	}
	return order.Index(last)
}

func (w *Waits) writesBy(v *ir.Value) []write {
	if len(v.Addresses()) == 0 || !WritesThrough(v, 0) || v.Args[0].Type.Space == ir.SpacePrivate {
		return nil
	}
	c, object := w.changeBy(v), w.objectOf(v.Args[0])
	if v.IsAtomic() || v.Flags&ir.Volatile != 0 {
		return []write{{change: c, object: object}, {change: c, anywhere: true}}
	}
	writes := []write{{change: c, address: v.Args[0]}, {plain: true, object: object}, {plain: true, anywhere: true}}
	if !w.isAtOneAddress(v) {
		writes = append(writes, write{indexed: true, object: object}, write{indexed: true, anywhere: true})
	}
	return writes
}

func (w *Waits) objectOf(pointer *ir.Value) *Class {
	if w.kernel == nil || w.classes.Of(pointer).Foreign {
		return nil
	}
	class := w.classes.Of(pointer)
	isBuffer := func(object *ir.Value) bool { return object.Op == ir.OpParam && object.Type.Space != ir.SpaceLocal }
	if !w.disjoint && slices.ContainsFunc(class.Objects, isBuffer) {
		return nil
	}
	return class
}

// happens reports whether a kind of write may be made to the object that v observes, at a place in the order or later.
func (w *Waits) happens(kind write, v *ir.Value, from int) bool {
	toItsObject, toUnknownObject, toItsAddress := kind, kind, kind
	toItsObject.object, toItsAddress.address = w.objectOf(v.Args[0]), v.Args[0]
	toItsObject.anywhere = toItsObject.object == nil
	return w.kernel == nil || slices.ContainsFunc([]write{toItsObject, toUnknownObject, toItsAddress}, func(kind write) bool {
		latest, written := w.latest[kind]
		return written && latest >= from
	})
}

func (w *Waits) changes(c change, v *ir.Value, from int) bool {
	return w.happens(write{change: c}, v, from)
}

func (w *Waits) isPlainlyWritten(v *ir.Value, from int) bool {
	return w.happens(write{plain: true}, v, from)
}

// isSignalled reports any change, except that of a count which goes on the way that v moves it. A plain write
// elsewhere in the object is taken to miss a count, which often heads the list that it counts.
func (w *Waits) isSignalled(v *ir.Value, from int) bool {
	own := w.changeBy(v)
	if !own.counts() && w.mayBePlainlyHit(v, from) {
		return true
	}
	return slices.ContainsFunc([]change{raised, lowered, cleared, replaced}, func(c change) bool {
		return (c != own || !c.counts()) && w.changes(c, v, from)
	})
}

// mayBePlainlyHit reports whether a plain write through another pointer may reach the word that v observes.
func (w *Waits) mayBePlainlyHit(v *ir.Value, from int) bool {
	if w.isAtOneAddress(v) {
		return w.happens(write{indexed: true}, v, from)
	}
	return w.isPlainlyWritten(v, from)
}

func (w *Waits) isTakenAndCleared(v *ir.Value, from int) bool {
	return w.changes(cleared, v, from) && (w.changes(raised, v, from) || w.changes(replaced, v, from))
}

// mayReadSignal reports whether a function observes a word that the kernel may change at any time.
func (w *Waits) mayReadSignal(f *Func) bool {
	reads, known := w.readsSignal[f]
	if known {
		return reads
	}
	reads = ir.Any(f.Values, func(v *ir.Value) bool {
		switch {
		case !f.observesForItself(v):
			return false
		case v.Op == ir.OpCall:
			return w.mayReadSignal(f.Program.Of(v.Callee()))
		}
		return w.isSignalled(v, 0)
	})
	w.readsSignal[f] = reads
	return reads
}

// observesForItself reports whether v is an observation, and not part of an update that is retried until it succeeds.
func (f *Func) observesForItself(v *ir.Value) bool {
	if !f.EffectsOf(v).Has(Observes) {
		return false
	}
	loop := f.Loops().Of(v.Block)
	return loop == nil || !f.OnlyRetries(loop)
}

func (l *waitingLoop) awaitsSignal() bool {
	awaited, claims, takesTurn := map[*ir.Value]bool{}, false, false
	tests := l.findTests()
	for v := range l.Values {
		if l.f.observesForItself(v) && l.mayAwait(v, !tests.compared[v] && !tests.excusesSome) {
			isClaim := l.f.EffectsOf(v).Has(Claims)
			awaited[v], claims = true, claims || isClaim
			takesTurn = takesTurn || tests.matched[v] && !isClaim
		}
	}
	// A loop that makes all its tries still waits if it remembers having taken a lock, or acts when its ticket comes up.
	t := l.trace(func(v *ir.Value) bool { return awaited[v] })
	remembersLock, actsInTurn := t.remembers && claims, t.steers && takesTurn
	return t.decidesRetry || remembersLock || actsInTurn
}

func (l *waitingLoop) mayAwait(v *ir.Value, testedAlike bool) bool {
	w, from := l.waits, l.start()
	if v.Op == ir.OpCall {
		return w.mayReadSignal(l.f.Program.Of(v.Callee()))
	}
	reads := w.changeBy(v) == unchanged
	if !w.changeBy(v).counts() && l.f.Advances(v.Args[0], l.Loop) {
		return !reads && w.changes(cleared, v, from) // one of several locks, unlike a slot of a hash table, is given back
	}
	isCommonFlag := reads && testedAlike && w.isAtOneAddress(v)
	if isCommonFlag && !w.isTakenAndCleared(v, from) {
		// All lanes leave together when they see this flag, so they can only be waiting for one that never entered.
		from = l.f.BlockOrder().LastBelow(l.Preheader()) + 1
	}
	return w.isSignalled(v, from)
}

// loopTests says how a loop looks at what it reads.
type loopTests struct {
	compared    map[*ir.Value]bool // used in any other way than a test for a constant
	matched     map[*ir.Value]bool // tested for a value from before the loop, such as a ticket
	excusesSome bool               // a condition from before the loop may let some work-items out
}

func (l *waitingLoop) findTests() loopTests {
	tests := loopTests{compared: map[*ir.Value]bool{}, matched: map[*ir.Value]bool{}}
	isEarlier := func(v *ir.Value) bool { return v.Block != nil && !l.Defines(v) }
	for v := range l.Values {
		equates := v.Op.In(ir.ClassEquality)
		if equates && v.Args[1].IsConst() {
			continue
		}
		for i, arg := range v.Args {
			isCondition := arg.Type.IsBool() && (v.Op == ir.OpBranch || v.Type.IsBool())
			tests.excusesSome = tests.excusesSome || isCondition && isEarlier(arg)
			if arg.Op.Is(ir.Reads) || arg.IsAtomic() {
				tests.compared[arg] = true
				tests.matched[arg] = tests.matched[arg] || equates && isEarlier(v.Args[1-i])
			}
		}
	}
	return tests
}

// isAtOneAddress reports whether an access is in the kernel itself, and plainly the same for all its work-items.
func (w *Waits) isAtOneAddress(access *ir.Value) bool {
	if w.kernel == nil || access.Block.Func != w.kernel.Func {
		return false
	}
	pointer := access.Args[0]
	for pointer.Op == ir.OpBitcast || pointer.Op == ir.OpPtrAdd && pointer.Args[1].IsConst() {
		pointer = pointer.Args[0]
	}
	return pointer.Block == nil
}
