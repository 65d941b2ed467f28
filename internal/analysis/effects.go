package analysis

import "github.com/weftcl/weft/internal/ir"

// Effects is a set of things that an operation may do besides computing a result from its arguments. A function has
// those of all its operations, and a call has those of its callee.
//
// Effects follow from operations and never from the types of parameters, since an address may arrive as an integer:
// the vectorizer passes every pointer that differs between lanes so.
type Effects uint32

// The effects. Constant memory and a function's own allocas are neither shared nor a caller's, and a generic pointer may
// lead into both.
const (
	ReadsShared Effects = 1 << iota // global or local memory
	WritesShared
	ReadsCallers // private memory that may belong to another function
	WritesCallers

	Volatile          // a volatile or atomic access, to any memory
	VolatileShared    // such an access through a pointer that is not private
	Updates           // an atomic read-modify-write
	Swaps             // an update that exchanges, with or without a comparison
	Claims            // an update that could take a lock: any but a sum, or an OR with zero
	Observes          // reads what another work-item may be writing: an update, or a volatile load that is not private
	ObservesGlobal    // observes through a global or generic pointer, so the writer may be in another group
	SynchronizesHost  // an atomic access whose scope is all devices
	Fences            // orders memory, without waiting
	WaitsAtBarrier    // of the work-group
	NeedsLockstep     // has the trait ir.Lockstep
	QueriesLaunch     // has the trait ir.Query
	Enqueues          // asks for the log of device-side enqueue
	TestsSpace        // asks where a generic pointer points
	UsesLocalVariable // takes the address of a variable in local memory
	ReadsImageFormat
	ReadsClock
	Prints
	Polls // may abandon a cancelled launch
	// ObservesPointers says that the value of a pointer may matter, and not only what it points to.
	ObservesPointers

	// TouchesShared and TouchesCallers are any access to such memory.
	TouchesShared  = ReadsShared | WritesShared
	TouchesCallers = ReadsCallers | WritesCallers
	// Unrepeatable effects make running once differ from running again with the same arguments.
	Unrepeatable = Updates | Prints
	// SideEffects are those that must happen even if nothing uses the result.
	SideEffects = WritesShared | WritesCallers | Volatile | Fences | WaitsAtBarrier | ReadsClock | Prints | Polls

	// unknownEffects are those of a function that is only declared.
	unknownEffects = TouchesShared | TouchesCallers | ObservesPointers
)

// Has reports whether e holds any of the others.
func (e Effects) Has(others Effects) bool { return e&others != 0 }

// Effects returns those of the function and of all that it calls.
func (f *Func) Effects() Effects {
	if !f.effects.known {
		effects := when(len(f.Blocks) == 0, unknownEffects)
		for v := range f.Values {
			effects |= f.EffectsOf(v)
			if v.Op == ir.OpCall {
				f.Program.Of(v.Callee()).effects.addCaller(&f.effects)
			}
		}
		f.effects.set, f.effects.known = effects, true
	}
	return f.effects.set
}

// effectSummary caches the effects of a function, and knows the summaries that were made from it.
type effectSummary struct {
	set     Effects
	known   bool
	callers []*effectSummary
}

func (s *effectSummary) addCaller(caller *effectSummary) {
	if len(s.callers) == 0 || s.callers[len(s.callers)-1] != caller {
		s.callers = append(s.callers, caller)
	}
}

func (s *effectSummary) forget() {
	for _, caller := range s.callers {
		caller.forget()
	}
	*s = effectSummary{}
}

// EffectsOf returns those of one of the function's values.
func (f *Func) EffectsOf(v *ir.Value) Effects {
	if v.Op.In(ir.ClassInt | ir.ClassFloat | ir.ClassResize | ir.ClassLaneMove) { // most values
		return 0
	}
	effects := operationEffects[v.Op] | when(v.Op.Is(ir.Lockstep), NeedsLockstep) | when(v.Op.Is(ir.Query), QueriesLaunch)
	for i, arg := range v.Args {
		if arg.Type.IsPtr() {
			effects |= when(arg.Op == ir.OpGlobal && arg.Type.Space == ir.SpaceLocal, UsesLocalVariable)
			effects |= when(!staysInSight(v) && ObservesPointer(v, i), ObservesPointers)
		}
	}
	if v.Op == ir.OpCall {
		return effects | f.Program.Of(v.Callee()).Effects()
	}
	for i, pointer := range v.Addresses() {
		effects |= f.accessEffects(pointer, readsThrough(v, i), WritesThrough(v, i))
	}
	if v.Op.In(ir.ClassAtomic) || v.Flags&ir.Volatile != 0 && len(v.Addresses()) > 0 {
		effects |= volatileEffects(v)
	}
	return effects
}

var operationEffects = [ir.NumOps]Effects{
	ir.OpFence:       Fences,
	ir.OpLaneBarrier: Fences,
	ir.OpBarrier:     WaitsAtBarrier,
	ir.OpEnqueueLog:  Enqueues,
	ir.OpInSpace:     TestsSpace,
	ir.OpImageFormat: ReadsImageFormat,
	ir.OpClock:       ReadsClock,
	ir.OpPrintf:      Prints,
	ir.OpPrintRecord: Prints,
	ir.OpPoll:        Polls,
}

func (f *Func) accessEffects(pointer *ir.Value, reads, writes bool) Effects {
	space := pointer.Type.Space
	if space == ir.SpaceConstant || pointer.MayBePrivate() && f.Root(pointer).Op == ir.OpAlloca {
		return 0
	}
	memory := when(space != ir.SpacePrivate, TouchesShared) | when(pointer.MayBePrivate(), TouchesCallers)
	return memory & (when(reads, ReadsShared|ReadsCallers) | when(writes, WritesShared|WritesCallers))
}

func volatileEffects(v *ir.Value) Effects {
	space, updates := v.Args[0].Type.Space, v.Op.In(ir.ClassAtomic)
	ordering, _ := v.Ordering()
	effects := Volatile | when(space != ir.SpacePrivate, VolatileShared) | when(ordering.Scope == ir.ScopeAllDevices, SynchronizesHost)
	if updates || v.Op == ir.OpLoad && space != ir.SpacePrivate {
		effects |= Observes | when(space == ir.SpaceGlobal || space == ir.SpaceGeneric, ObservesGlobal)
	}
	switch update := ir.AtomicOp(v.Aux); {
	case !updates:
		return effects
	case v.Op == ir.OpCmpXchg, update == ir.AtomicXchg:
		return effects | Updates | Claims | Swaps
	case update == ir.AtomicAdd, update == ir.AtomicOr && v.Args[1].IsInt(0):
		return effects | Updates
	}
	return effects | Updates | Claims
}

// staysInSight reports whether v only hands a pointer on to code whose effects are counted. A store does if it sets a
// variable that is nothing but that pointer.
func staysInSight(v *ir.Value) bool {
	if v.Op == ir.OpStore {
		return v.Args[0].Op == ir.OpAlloca && v.Args[0].Variable().Size == v.AccessSize()
	}
	return IsDerived(v) || v.Op == ir.OpCall
}

// when returns the flags if the condition holds, and else none.
func when[Flags Effects | Uses](condition bool, flags Flags) Flags {
	if condition {
		return flags
	}
	return 0
}
