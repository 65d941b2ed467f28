package opt

import (
	"cmp"
	"slices"
	"sort"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// maxCopied is the most bytes that a promoted variable is copied by, since each slot then takes a load or a store.
const maxCopied = 1024

// beyondAccesses are the uses of an address that make it more than the name of some bytes.
const beyondAccesses = analysis.Escapes | analysis.Merged | analysis.Compared | analysis.Volatilely

// variables tells in what pieces a function accesses its allocas.
type variables struct {
	pointers *analysis.Pointers
	all      []variable
	numbers  []int32 // by the ID of an alloca: its place in all
	copies   []*ir.Value
	slots    []slot // of all promoted variables
	// holdsAddresses is set if a promoted variable held the address of another.
	holdsAddresses bool
}

type variable struct {
	alloca *ir.Value
	uses   analysis.Uses
	// pinned is set if an access is out of bounds, copies too much, or is volatile and not of the whole of an integer.
	pinned       bool
	holdsAddress bool
	writes       int
	lastWrite    *ir.Value

	shapes    []slot // the distinct loads and stores, in order
	slots     []slot
	firstSlot int
}

// isPromoted allows a volatile integer that is set once and that nothing else can reach, which only steers some
// GPU's compiler.
func (v *variable) isPromoted() bool {
	staysVolatile := v.uses.Has(analysis.Volatilely) && v.writes != 1
	return v.isInSight() && !v.pinned && !staysVolatile
}

// isInSight reports whether the address goes only into accesses at constant offsets.
func (v *variable) isInSight() bool {
	return !v.uses.Has(beyondAccesses&^analysis.Volatilely | analysis.Indexed)
}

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
	*vars = variables{pointers: f.Pointers(), all: vars.all[:0], numbers: vars.numbers, slots: vars.slots[:0]}
	for _, v := range f.Entry().Values {
		if v.Op == ir.OpAlloca {
			*ir.Entry(&vars.numbers, v.ID) = int32(len(vars.all))
			vars.all = append(vars.all, variable{alloca: v, uses: vars.pointers.Uses(v)})
		}
	}
	for v := range f.Values {
		if v.Op.In(ir.ClassAccess) {
			for i, pointer := range v.Addresses() {
				if at := vars.placeOf(pointer); at.variable != nil {
					vars.noteAccess(v, access{at, v.AccessSize(), analysis.WritesThrough(v, i)})
				}
			}
		}
	}
	return vars
}

// placeOf returns where v points, if that is in a variable.
func (vars *variables) placeOf(v *ir.Value) place {
	if root, offset := vars.pointers.Place(v); root.Op == ir.OpAlloca {
		return place{&vars.all[vars.numbers[root.ID]], offset}
	}
	return place{}
}

func accessesWholeInteger(v *ir.Value) bool {
	t := accessType(v)
	isWhole := v.Args[0].Op == ir.OpAlloca && v.Args[0].Variable().Size == int64(t.Size())
	return isWhole && t.IsInt() && !t.IsVector()
}

// accessType returns the type that v loads or stores, and Void for any other access.
func accessType(v *ir.Value) ir.Type {
	if v.Op == ir.OpStore {
		return v.Args[1].Type
	}
	return v.Type
}

func isPlainAccess(v *ir.Value) bool { return v.Op.In(ir.ClassAccess) && v.Flags&ir.Volatile == 0 }

func (vars *variables) noteAccess(v *ir.Value, a access) {
	variable := a.variable
	if a.writes {
		variable.writes, variable.lastWrite = variable.writes+1, v
	}
	if v.Op == ir.OpStore && vars.placeOf(v.Args[1]).variable != nil {
		variable.holdsAddress = true
	}
	isOutside := a.offset < 0 || a.offset > variable.alloca.Variable().Size-a.size
	switch {
	case isOutside, v.Op == ir.OpMemCopy && a.size > maxCopied, !isPlainAccess(v) && !accessesWholeInteger(v):
		variable.pinned = true
	case v.Op == ir.OpMemCopy:
		vars.copies = append(vars.copies, v)
	case v.Op != ir.OpMemZero && variable.isInSight() && !variable.pinned:
		variable.addShape(slot{a.offset, accessType(v)})
	}
}

// promoted returns where v points, if that is in a variable being promoted.
func (vars *variables) promoted(v *ir.Value) place {
	if at := vars.placeOf(v); at.variable != nil && at.variable.isPromoted() {
		return at
	}
	return place{}
}

// eachAccess visits what v reads of promoted variables, and then what it writes.
func (vars *variables) eachAccess(v *ir.Value, visit func(access)) {
	if !v.Op.In(ir.ClassAccess) {
		return
	}
	for i := pick(v.Op == ir.OpMemCopy, 1, 0); i >= 0; i-- {
		if at := vars.promoted(v.Args[i]); at.variable != nil {
			visit(access{at, v.AccessSize(), analysis.WritesThrough(v, i)})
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
			accessed = accessed || v.uses.Has(analysis.Read|analysis.Written)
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
