// Package regalloc gives registers to the values of a machine IR function.
//
// It walks the blocks once, each after its dominators, and keeps track of what every register holds.
// When it runs out it evicts the value whose next use is farthest, with distances measured across the
// whole function (Braun and Hack 2009), so live ranges split wherever that pays. A loop's header decides
// which values from outside may keep a register through the loop. Afterwards each evicted value is
// stored either where it was evicted or once where it is defined, whichever runs less often, and moves
// on the edges reconcile the blocks. A call keeps no register, so:
//
//	v3 = add.8 v1, v2    =>    v3:rax = add.8 v1:rax, v2:rcx
//	call                       spill.8 [spills], v3:rax
//	return.8 v3                call
//	                           rax = move.8 [spills]
//	                           return.8 v3:rax
//
// mir.Func.Verify proves the result right.
package regalloc

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

// file is the state of the registers. A live value that none holds is in its slot, or is a constant.
type file struct {
	holds [mir.MaxRegs]mir.Value
	used  mir.RegSet
	dirty mir.RegSet // the registers whose value is not in its slot too
}

type valueState struct {
	reg          mir.Reg   // where it is now
	last         mir.Reg   // where it was last, or for a phi still to come, where its arguments are
	needsSlot    bool      // it is in memory at some point
	storeOnce    bool      // it is stored where it is defined
	usedLater    bool      // scratch for findHints
	boundForSlot bool      // it goes round a loop in memory, so storing it costs nothing more
	flowsTo      mir.Value // a phi whose register it should take
	stores       float32   // the summed frequency of the places where it is stored otherwise
	weight       float32   // scratch for a loop's header
	slot         int32
}

type blockState struct {
	entry, exit file
	first, end  int // in allocator.code
	pressure    pressure
	calls       bool
}

// step is a placed instruction whose slot, if it has one, is not yet known.
type step struct {
	mir.Placed
	slotOf mir.Value // the value whose slot is the memory operand
}

type allocator struct {
	*liveness
	file
	values []valueState
	blocks []blockState
	code   []step

	block    *mir.Block
	now      int32                    // the index in the block of the current instruction
	nextUses [][mir.NumArgs + 1]int32 // for each instruction, of its arguments and then its result
	reserved mir.RegSet               // taken at the header of the current loop
	scratch  []mir.Value
}

// Allocate fills in the Code of every block, and the SpillBytes of f.
func Allocate(f *mir.Func) {
	a := &allocator{liveness: newLiveness(f), values: make([]valueState, len(f.Insts)), blocks: make([]blockState, len(f.Blocks))}
	for i := range a.values {
		a.values[i].reg, a.values[i].last = mir.NoReg, mir.NoReg
	}
	size := 0
	for _, b := range f.Blocks {
		size += len(b.Insts)
		if b.Loop != nil {
			a.blocks[b.Index].pressure = a.peakPressure(b)
			a.blocks[b.Index].calls = slices.ContainsFunc(b.Insts, func(v mir.Value) bool { return f.Insts[v].Is(mir.Calls) })
		}
	}
	a.code = make([]step, 0, size+size/4+8)
	a.findHints()
	for _, b := range f.Blocks {
		a.allocateBlock(b)
	}
	a.placeStores()
	a.assignSlots()
	a.finish()
}

// findHints points each value at the busiest phi that it becomes, directly or by being overwritten.
func (a *allocator) findHints() {
	for _, b := range a.Blocks {
		for _, phi := range b.Phis {
			for i, arg := range phi.Args {
				state, pred := &a.values[arg], b.Preds[i]
				if arg == phi.Value || a.Insts[arg].Is(mir.Constant) {
					continue
				}
				closesLoop := pred.Index >= b.Index && b.Loop == a.loopOf(arg)
				if state.flowsTo == mir.None || closesLoop || pred.Frequency > a.frequencyOf(state.flowsTo) {
					state.flowsTo = phi.Value
				}
			}
		}
	}
	for _, b := range slices.Backward(a.Blocks) {
		for _, v := range slices.Backward(b.Insts) {
			in := &a.Insts[v]
			if phi := a.values[v].flowsTo; phi != mir.None && !slices.Contains(in.Args[:], phi) {
				a.passHint(in, phi)
			}
			for _, arg := range in.Args {
				if arg > mir.None {
					a.values[arg].usedLater = true
				}
			}
		}
	}
}

// passHint hands a hint on to an argument that has its last use in the instruction.
func (a *allocator) passHint(in *mir.Inst, phi mir.Value) {
	for _, i := range tieOrder {
		arg, tied := in.Args[i], a.Info(in).Tied
		if arg <= mir.None || tied != 0 && tied&(1<<i) == 0 {
			continue
		}
		source, state := &a.Insts[arg], &a.values[arg]
		computed := source.Op != mir.Phi && !source.Is(mir.Constant)
		available := source.Class == in.Class && !state.usedLater && state.flowsTo == mir.None
		if computed && available && a.loopOf(arg) == a.Blocks[in.Block].Loop {
			state.flowsTo = phi
			return
		}
	}
}

// tieOrder puts a third argument first, since that is an accumulator.
var tieOrder = [...]int{2, 0, 1}

func (a *allocator) frequencyOf(v mir.Value) float32 { return a.Blocks[a.Insts[v].Block].Frequency }

func (a *allocator) loopOf(v mir.Value) *mir.Loop { return a.Blocks[a.Insts[v].Block].Loop }

// hint returns the register that v would best have, or NoReg.
func (a *allocator) hint(v mir.Value) mir.Reg {
	const maxChain = 4
	phi := a.values[v].flowsTo
	for range maxChain {
		if phi == mir.None {
			break
		}
		if r := a.values[phi].last; r != mir.NoReg {
			return r
		}
		phi = a.values[phi].flowsTo
	}
	return a.values[v].last
}

func (a *allocator) allocateBlock(b *mir.Block) {
	a.block, a.now = b, 0
	a.findNextUses(b)
	a.enter(b)
	state := &a.blocks[b.Index]
	state.entry, state.first = a.file, len(a.code)
	a.reserved = 0
	if b.Loop != nil {
		a.reserved = a.blocks[b.Loop.Header.Index].entry.used
	}
	for i, v := range b.Insts {
		a.now = int32(i)
		a.allocateInst(v, &a.nextUses[i])
	}
	state.exit, state.end = a.file, len(a.code)
	for a.used != 0 {
		a.release(a.used.First())
	}
	a.forget()
}

// findNextUses fills nextUses, and leaves in next the first use of each value that is live into b.
func (a *allocator) findNextUses(b *mir.Block) {
	a.liveOut(b)
	a.nextUses = slices.Grow(a.nextUses[:0], len(b.Insts))[:len(b.Insts)]
	for i, v := range slices.Backward(b.Insts) {
		uses, args := &a.nextUses[i], &a.Insts[v].Args
		uses[mir.NumArgs], a.next[v] = a.next[v], dead
		for k, arg := range args {
			if arg > mir.None {
				uses[k] = a.next[arg]
			}
		}
		for _, arg := range args {
			if arg > mir.None {
				a.next[arg] = int32(i)
			}
		}
	}
}

func (a *allocator) assign(v mir.Value, r mir.Reg, dirty bool) {
	a.holds[r], a.values[v].reg = v, r
	a.used |= r.Set()
	if dirty {
		a.dirty |= r.Set()
	}
	if a.Insts[v].Op != mir.Phi || a.values[v].last == mir.NoReg {
		a.values[v].last = r
	}
	if phi := a.values[v].flowsTo; phi != mir.None && a.values[phi].last == mir.NoReg {
		a.values[phi].last = r
	}
}

func (a *allocator) release(r mir.Reg) {
	a.values[a.holds[r]].reg, a.holds[r] = mir.NoReg, mir.None
	a.used &^= r.Set()
	a.dirty &^= r.Set()
}

// save makes sure that the value in r is in its slot too.
func (a *allocator) save(r mir.Reg) {
	if a.dirty.Has(r) {
		v := a.holds[r]
		a.countStore(v, a.block)
		a.code = append(a.code, step{Placed: store(0, r, v, a.Insts[v].Size), slotOf: v})
		a.dirty &^= r.Set()
	}
}

func (a *allocator) countStore(v mir.Value, b *mir.Block) {
	a.values[v].needsSlot = true
	a.values[v].stores += b.Frequency
}

func (a *allocator) evict(r mir.Reg) {
	a.save(r)
	a.release(r)
}

// pick chooses among free registers, keeping clear of those that the loop wants back.
func (a *allocator) pick(v mir.Value, free mir.RegSet) mir.Reg {
	if r := a.hint(v); free.Has(r) {
		return r
	}
	if spare := free &^ a.reserved; spare != 0 {
		return spare.First()
	}
	return free.First()
}

// take returns an empty register for v, evicting another value if it must.
func (a *allocator) take(v mir.Value, forbidden mir.RegSet) mir.Reg {
	allowed := a.Target.Registers[a.Insts[v].Class] &^ forbidden
	if free := allowed &^ a.used; free != 0 {
		return a.pick(v, free)
	}
	r := a.victim(allowed)
	a.evict(r)
	return r
}

// victim returns the register whose value will be missed least.
func (a *allocator) victim(among mir.RegSet) (best mir.Reg) {
	bestScore := int64(-1)
	for ; among != 0; among = among.Rest() {
		r := among.First()
		if score := int64(a.next[a.holds[r]]-a.now+1) * a.cheapness(r); score > bestScore {
			best, bestScore = r, score
		}
	}
	return best
}

// cheapness rates the eviction of the value in r: better if it needs no store, and best if the loop
// would drop it anyway.
func (a *allocator) cheapness(r mir.Reg) int64 {
	v, loop := a.holds[r], a.block.Loop
	switch {
	case a.isPinned(r):
		return 1
	case loop != nil && !loop.Contains(a.Insts[v].Block), a.Insts[v].Is(mir.Constant), a.values[v].boundForSlot:
		return 8
	case a.dirty.Has(r):
		return 2
	}
	return 4
}

// isPinned reports whether r holds the value from outside that the current loop's header gave it.
func (a *allocator) isPinned(r mir.Reg) bool {
	v, loop := a.holds[r], a.block.Loop
	return loop != nil && !loop.Contains(a.Insts[v].Block) && a.blocks[loop.Header.Index].entry.holds[r] == v
}

var noArgs = [mir.NumArgs]mir.Reg{mir.NoReg, mir.NoReg, mir.NoReg, mir.NoReg, mir.NoReg, mir.NoReg}

func move(to, from mir.Reg, size uint8) mir.Placed {
	p := mir.Placed{Op: mir.Move, Size: size, Dst: to, Args: noArgs}
	p.Args[0] = from
	return p
}

func load(to mir.Reg, slot int32, size uint8) mir.Placed {
	p := move(to, mir.MemoryReg, size)
	p.Area, p.Disp = mir.Spills, slot
	return p
}

func store(slot int32, from mir.Reg, v mir.Value, size uint8) mir.Placed {
	p := load(mir.NoReg, slot, size)
	p.Op, p.Args[1], p.Value = mir.Spill, from, v
	return p
}

// place returns an instruction without registers.
func (a *allocator) place(v mir.Value) mir.Placed {
	in := &a.Insts[v]
	p := mir.Placed{
		Imm: in.Imm, Disp: in.Disp, Value: v, Op: in.Op, Size: in.Size, Area: in.Area, Scale: in.Scale,
		Broadcast: in.Broadcast, Dst: mir.NoReg, Args: noArgs,
	}
	for i, arg := range in.Args[:mir.BaseArg] {
		if arg == mir.Memory {
			p.Args[i] = mir.MemoryReg
		}
	}
	return p
}

func (a *allocator) rematerialize(to mir.Reg, constant mir.Value) mir.Placed {
	p := a.place(constant)
	p.Dst = to
	return p
}
