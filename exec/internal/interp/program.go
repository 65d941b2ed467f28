// Package interp is the reference interpreter. It runs the IR before or after any pass, in pure Go.
//
// Up to 64 work-items form a warp, in which each has a lane. A register is a row with one 64-bit cell
// for each lane, and an instruction is decoded once for all the lanes that stand at it. A vector of the
// IR takes one row for each of its components. Since calls never form a cycle, every function has one
// fixed frame, and a lane's whole control state is its program counter and a return address in each frame.
// Lanes can therefore part and meet again anywhere, even in irreducible flow or across calls.
//
// Addresses are virtual: their high bits name an object, so that every access is checked against the
// object that its pointer came from, even through integers and memory.
package interp

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Program is a function and all that it calls, ready to run. Any number of machines may share it.
type Program struct {
	code   []inst
	entry  *frame
	frames map[*ir.Func]*frame
	// objects are the program's own variables, by ID. Those of a launch follow them.
	objects []Object

	constants   []uint64 // the shared rows, starting with the entry's parameters
	numParams   int      // counted in components
	undefined   slot     // the row of OpUndef
	scratchRows int
	maySpin     bool // it has atomics or volatile reads, with which a loop might wait
	takesTurns  bool // see TakeTurns
	hasBarrier  bool
	lockstep    bool
	usedValues  func() map[*ir.Value]bool
}

// frame is a function's part of a warp's rows and of a work-item's private memory. It lies above
// the frames of its callees, and shares its place with functions that cannot be active together with it.
type frame struct {
	pc           int32
	block        *ir.Block // the first
	builtIn      bool
	params       []slot
	link, result slot // link holds the return address
	rows         int  // with those of the callees
	private      int64
}

// inst is one step for all active lanes. Moves between components all become OpCopy.
type inst struct {
	op            ir.Op
	t, from       ir.Type // of the result and of the first argument; the data's type for a store
	pc            int32
	dst           slot
	a, b, c, d    slot // those that the operation lacks stand for zero
	aux           uint64
	value         *ir.Value
	frame, callee *frame
	edges         []edge // of a jump, a branch or a call
}

// edge is a transfer of control, with the copies that set the phis or parameters at its end.
type edge struct {
	block *ir.Block
	pc    int32
	moves []inst
}

// slot names a row: its region, whether it stands for every component of a vector, and its index.
type slot int32

const (
	regionShared  slot = iota // constants, and the parameters of the entry
	regionScratch             // values that die before control can pass to other lanes
	regionWarp                // all others; each warp has its own

	regionMask slot = 3
	broadcast  slot = 4
	indexShift      = 3
)

func makeSlot(region slot, index int) slot { return slot(index)<<indexShift | region }

// at returns the row of a vector's component.
func (s slot) at(component int) slot {
	if s&broadcast != 0 {
		return s
	}
	return s + slot(component)<<indexShift
}

// Translate prepares f, in which printf must be expanded. It only reads the IR.
func Translate(f *ir.Func) (*Program, error) { return TranslatePinned(f, nil) }

// TranslatePinned is Translate for a function some of whose globals are pinned objects of each launch,
// at the given addresses.
func TranslatePinned(f *ir.Func, pinned map[*ir.Global]uint64) (*Program, error) {
	p := &Program{frames: map[*ir.Func]*frame{}, objects: []Object{{}}, lockstep: new(analysis.Program).Of(f).Effects().Has(analysis.NeedsLockstep)}
	if p.lockstep {
		f = converged(f)
	}
	t := translator{Program: p, shared: map[uint64]slot{}, globals: map[*ir.Global]int{}, variables: map[*ir.Value]ObjectID{}, pinned: pinned}
	for _, param := range f.Params {
		p.numParams += param.Type.Len()
	}
	p.constants = make([]uint64, p.numParams+1)
	p.undefined = makeSlot(regionShared, p.numParams) | broadcast
	for _, callee := range f.CallTree() {
		if len(callee.Blocks) == 0 {
			return nil, fmt.Errorf("function %s has no body", callee.Name)
		}
		t.function(callee, callee == f)
	}
	p.entry = p.frames[f]
	p.usedValues = sync.OnceValue(func() map[*ir.Value]bool { return findUsedValues(f) })
	return p, nil
}

func isSpin(v *ir.Value) bool { return v.IsAtomic() || v.Op == ir.OpLoad && v.Flags&ir.Volatile != 0 }

// TakeTurns makes work-items run one at a time, unless they form sub-groups. One that has taken a lock then gives it
// back before the others try, where lanes that step together would use up their tries. Call it before any launch.
func (p *Program) TakeTurns() { p.takesTurns = !p.lockstep }

// Address returns the address that Launch.Objects[i] has when p runs.
func (p *Program) Address(i int) uint64 { return addressOf(len(p.objects) + i) }

func (t *translator) constant(bits uint64) slot {
	s, ok := t.shared[bits]
	if !ok {
		s = makeSlot(regionShared, len(t.constants)) | broadcast
		t.shared[bits], t.constants = s, append(t.constants, bits)
	}
	return s
}

func (t *translator) addObject(object Object) int {
	t.objects = append(t.objects, object)
	return len(t.objects) - 1
}

// global returns the address of g, and makes its object on first use.
func (t *translator) global(g *ir.Global) uint64 {
	if address, ok := t.pinned[g]; ok {
		return address
	}
	if id, ok := t.globals[g]; ok {
		return addressOf(id)
	}
	object := Object{Variable: g.Variable, Space: g.Space}
	if g.Space != ir.SpaceLocal {
		object.Bytes = append(slices.Clone(g.Data), make([]byte, g.Size-int64(len(g.Data)))...)
	}
	id := t.addObject(object)
	t.globals[g] = id
	for _, r := range g.Relocs {
		binary.LittleEndian.PutUint64(object.Bytes[r.Offset:], t.global(r.Target)+uint64(r.Addend))
	}
	return addressOf(id)
}
