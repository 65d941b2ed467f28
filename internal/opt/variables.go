package opt

import (
	"cmp"
	"slices"
	"sort"

	"github.com/weftcl/weft/internal/ir"
)

// maxCopied is the most bytes that a promoted variable is copied by, since each slot then takes a load or a store.
const maxCopied = 1024

// variables tells how a function uses its allocas.
type variables struct {
	all       []variable
	places    []place // by value ID, for the pointers that are computed from an alloca
	copies    []*ir.Value
	volatiles []*ir.Value // the volatile accesses of single integers
	slots     []slot      // of all promoted variables
	// holdsAddresses is set if a promoted variable held the address of another.
	holdsAddresses bool
}

type variable struct {
	alloca *ir.Value
	// escapes is set if its address is used for more than plain accesses, and indexed if one is not at a constant offset.
	escapes, indexed bool
	// pinned is set if an access is out of bounds or copies too much.
	pinned       bool
	holdsAddress bool
	read         bool
	writes       int
	lastWrite    *ir.Value

	shapes    []slot // the distinct loads and stores, in order
	slots     []slot
	firstSlot int
}

func (v *variable) isPromoted() bool { return !v.escapes && !v.indexed && !v.pinned }

// place is where a pointer points. The offset means nothing if the variable is indexed.
type place struct {
	variable *variable
	offset   int64
}

func (p place) plus(offset int64) place { return place{p.variable, p.offset + offset} }

// slot is a run of bytes that becomes one SSA value.
type slot struct {
	offset int64
	t      ir.Type
}

func (s slot) end() int64 { return s.offset + int64(s.t.Size()) }

type access struct {
	place
	size   int64
	writes bool
}

// variables examines the function, in the storage of the last examination.
func (f *function) variables() *variables {
	vars := &f.scratch.variables
	*vars = variables{all: vars.all[:0], places: zeroed(vars.places, f.NumValues()), slots: vars.slots[:0]}
	for _, v := range f.Entry().Values {
		if v.Op == ir.OpAlloca {
			vars.all = append(vars.all, variable{alloca: v})
		}
	}
	for i := range vars.all {
		vars.places[vars.all[i].alloca.ID].variable = &vars.all[i]
	}
	for v := range f.Values {
		if v.Op == ir.OpPtrAdd || v.Op == ir.OpBitcast {
			vars.derive(v)
		}
	}
	for v := range f.Values {
		for i, arg := range v.Args {
			if at := vars.places[arg.ID]; at.variable != nil {
				vars.noteUse(v, i, at)
			}
		}
	}
	// A volatile integer that is set once, and that nothing else can reach, only steers some GPU's compiler.
	for _, v := range vars.volatiles {
		if variable := vars.places[v.Args[0].ID].variable; variable.writes == 1 && variable.isPromoted() {
			v.Flags &^= ir.Volatile
		} else {
			variable.escapes = true
		}
	}
	return vars
}

func accessesWholeInteger(v *ir.Value) bool {
	t := v.Type
	if v.Op == ir.OpStore {
		t = v.Args[1].Type
	}
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && t.IsInt() && !t.IsVector() &&
		v.Args[0].Op == ir.OpAlloca && v.Args[0].Variable().Size == int64(t.Size())
}

func (vars *variables) derive(v *ir.Value) {
	at := vars.places[v.Args[0].ID]
	switch {
	case at.variable == nil || v.Op == ir.OpBitcast:
	case v.Args[1].IsConst():
		at.offset += v.Args[1].Int() * int64(v.Aux)
	default:
		at.variable.indexed = true
	}
	vars.places[v.ID] = at
}

// accessSize returns the bytes that a load, store, MemCopy or MemZero touches.
func accessSize(v *ir.Value) int64 {
	switch v.Op {
	case ir.OpLoad:
		return int64(v.Type.Size())
	case ir.OpStore:
		return int64(v.Args[1].Type.Size())
	}
	return int64(v.Aux)
}

func isPlainAccess(v *ir.Value) bool {
	return v.Op >= ir.OpLoad && v.Op <= ir.OpMemZero && v.Flags&ir.Volatile == 0
}

// noteUse records that argument i of v points at a place.
func (vars *variables) noteUse(v *ir.Value, i int, at place) {
	variable, mayBePlain := at.variable, v.Flags&ir.Volatile != 0 && accessesWholeInteger(v)
	if mayBePlain {
		vars.volatiles = append(vars.volatiles, v)
	}
	switch {
	case v.Op == ir.OpPtrAdd || v.Op == ir.OpBitcast:
		return
	case v.Op == ir.OpStore && i == 1:
		if holder := vars.places[v.Args[0].ID].variable; holder != nil {
			holder.holdsAddress = true
		}
		fallthrough
	case !isPlainAccess(v) && !mayBePlain:
		variable.escapes = true
		return
	case v.Op == ir.OpLoad || i == 1:
		variable.read = true
	default:
		variable.writes, variable.lastWrite = variable.writes+1, v
	}
	size := accessSize(v)
	switch {
	case at.offset < 0 || at.offset > variable.alloca.Variable().Size-size, v.Op == ir.OpMemCopy && size > maxCopied:
		variable.pinned = true
	case v.Op == ir.OpMemCopy:
		vars.copies = append(vars.copies, v)
	case v.Op == ir.OpLoad && variable.isPromoted():
		variable.addShape(slot{at.offset, v.Type})
	case v.Op == ir.OpStore && variable.isPromoted():
		variable.addShape(slot{at.offset, v.Args[1].Type})
	}
}

// promoted returns where v points, if that is in a variable being promoted.
func (vars *variables) promoted(v *ir.Value) place {
	if int(v.ID) < len(vars.places) {
		if at := vars.places[v.ID]; at.variable != nil && at.variable.isPromoted() {
			return at
		}
	}
	return place{}
}

// eachAccess visits what v reads of promoted variables, and then what it writes.
func (vars *variables) eachAccess(v *ir.Value, visit func(access)) {
	if !isPlainAccess(v) {
		return
	}
	for i := pick(v.Op == ir.OpMemCopy, 1, 0); i >= 0; i-- {
		if at := vars.promoted(v.Args[i]); at.variable != nil {
			visit(access{at, accessSize(v), i == 0 && v.Op != ir.OpLoad})
		}
	}
}

// addShape keeps the shapes ordered by offset, the longest first, and reports whether this one is new.
func (v *variable) addShape(shape slot) bool {
	i, found := slices.BinarySearchFunc(v.shapes, shape, func(a, b slot) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(b.end(), a.end()))
	})
	if !found {
		v.shapes = slices.Insert(v.shapes, i, shape)
	}
	return !found
}

// overlapping returns the range of slot numbers that the given bytes touch.
func (v *variable) overlapping(offset, size int64) (first, end int) {
	first = sort.Search(len(v.slots), func(i int) bool { return v.slots[i].end() > offset })
	for end = first; size > 0 && end < len(v.slots) && v.slots[end].offset < offset+size; {
		end++
	}
	return v.firstSlot + first, v.firstSlot + end
}

// split cuts the variables that can be promoted into slots, and reports whether any of them is accessed.
// Any cut is correct if it covers every byte that is read; a good one spares conversions.
func (vars *variables) split() bool {
	for round, grew := 0, true; grew && round < maxDepth; round++ {
		grew = false
		for _, v := range vars.copies {
			to, from := vars.promoted(v.Args[0]), vars.promoted(v.Args[1])
			if to.variable != nil && from.variable != nil && to.variable != from.variable {
				grew = shareShapes(from, to, int64(v.Aux)) || grew
				grew = shareShapes(to, from, int64(v.Aux)) || grew
			}
		}
		slices.Reverse(vars.copies)
	}
	for _, v := range vars.copies {
		vars.eachAccess(v, func(a access) { a.variable.cover(a.offset, a.offset+a.size) })
	}
	accessed := false
	for i := range vars.all {
		if v := &vars.all[i]; v.isPromoted() {
			v.firstSlot = len(vars.slots)
			vars.slots = appendSlots(vars.slots, v.shapes)
			v.slots = vars.slots[v.firstSlot:]
			vars.holdsAddresses = vars.holdsAddresses || v.holdsAddress
			accessed = accessed || v.read || v.writes > 0
		}
	}
	return accessed
}

// shareShapes gives one end of a copy the shapes of the other.
func shareShapes(from, to place, size int64) (grew bool) {
	for _, shape := range from.variable.shapes {
		if shape.offset >= from.offset && shape.end() <= from.offset+size {
			grew = to.variable.addShape(slot{shape.offset - from.offset + to.offset, shape.t}) || grew
		}
	}
	return grew
}

// cover adds integer shapes for the bytes between from and to that have none.
func (v *variable) cover(from, to int64) {
	var gaps []slot
	fill := func(end int64) {
		for ; from < end; from = gaps[len(gaps)-1].end() {
			size := int64(4)
			for from%size != 0 || from+size > end {
				size /= 2
			}
			gaps = append(gaps, slot{from, ir.Int(int(8 * size))})
		}
	}
	for _, shape := range v.shapes {
		fill(min(shape.offset, to))
		from = max(from, shape.end())
	}
	fill(to)
	for _, gap := range gaps {
		v.addShape(gap)
	}
}

// appendSlots makes one slot of shapes that all lie within the first, and cuts those that overlap in other ways into lanes.
func appendSlots(slots, shapes []slot) []slot {
	for len(shapes) > 0 {
		first := shapes[0]
		n, end, edges := 1, first.end(), int64(first.t.ElemSize())
		for ; n < len(shapes) && shapes[n].offset < end; n++ {
			end = max(end, shapes[n].end())
			edges |= (shapes[n].offset - first.offset) | int64(shapes[n].t.ElemSize())
		}
		shapes = shapes[n:]
		if end == first.end() {
			slots = append(slots, first)
			continue
		}
		lane := partType(first.t, 0, int(edges&-edges))
		for offset := first.offset; offset < end; offset += int64(lane.Size()) {
			slots = append(slots, slot{offset, lane})
		}
	}
	return slots
}

func (f *function) hasAllocas() bool {
	return slices.ContainsFunc(f.Entry().Values, func(v *ir.Value) bool { return v.Op == ir.OpAlloca })
}
