package analysis

import (
	"math"

	"github.com/weftcl/weft/internal/ir"
)

// Pointer roots and escape. A pointer is derived from others by arithmetic, a cast, a phi or a select. Its root is the
// pointer from which every such path to it starts, or the phi or select at which two roots meet:
//
//	%a = alloca                                  a root
//	%p = phi entry: %a, loop: %next              root %a, at an offset that varies
//	%next = ptradd %p, 4                         root %a
//	%q = select %c, %p, %b                       a root, through which %a and %b escape
//
// The search starts from the hope that every phi stays within one root and one address space, and gives that up where
// two meet. The uses of the pointers into each alloca are then gathered there.

// Pointers knows where the pointers of a function come from, and where they go.
type Pointers struct {
	isValid bool
	derived []*ir.Value
	origins []origin // by value ID; zero for any but a derived pointer
	uses    []Uses   // by the ID of an alloca
	// lookedAhead is set if a pointer was derived from one that had not been reached, so that the search must go round again.
	lookedAhead bool
}

type origin struct {
	root   *ir.Value
	offset int64 // from the root, unless it varies
	varies bool
	space  ir.Space // generic if there are several
	// hasSpace is false for null and undefined pointers, which belong to any space.
	hasSpace bool
}

// Uses is a set of ways in which a function uses an alloca and the pointers whose root it is.
type Uses uint8

// The uses.
const (
	Read       Uses = 1 << iota // by a load or a copy
	Written                     // by a store, a copy or a fill
	Volatilely                  // one of those accesses is volatile
	Indexed                     // some pointer lies at an offset that is not a constant
	Merged                      // some pointer is a phi or a select
	Compared
	// Escapes stands for every other use, after which the memory may be reached by way of another root.
	Escapes
)

// Has reports whether u holds any of the others.
func (u Uses) Has(others Uses) bool { return u&others != 0 }

// IsDerived reports whether v is a pointer that is computed from those among its arguments.
func IsDerived(v *ir.Value) bool {
	return v.Type.IsPtr() && (v.Op.IsPointerStep() || isMerge(v))
}

func isMerge(v *ir.Value) bool { return v.Op == ir.OpPhi || v.Op == ir.OpSelect }

// Pointers returns the analysis of the function's pointers. The next one reuses its storage.
func (f *Func) Pointers() *Pointers {
	p := &f.pointers
	if p.isValid {
		return p
	}
	*p = Pointers{isValid: true, derived: p.derived[:0], origins: ir.Zeroed(p.origins, f.NumValues()), uses: p.uses[:0]}
	p.findOrigins(f.Func)
	if f.HasAllocas() {
		p.findUses(f.Func)
	}
	return p
}

func (p *Pointers) findOrigins(f *ir.Func) {
	for v := range f.Values {
		if IsDerived(v) {
			p.derived, p.origins[v.ID] = append(p.derived, v), p.derive(v)
		}
	}
	for changed := p.lookedAhead; changed; {
		changed = false
		for _, v := range p.derived {
			if o := p.derive(v); o != p.origins[v.ID] {
				p.origins[v.ID], changed = o, true
			}
		}
	}
}

func (p *Pointers) findUses(f *ir.Func) {
	p.uses = ir.Zeroed(p.uses, f.NumValues())
	for v := range f.Values {
		for i, arg := range v.Args {
			if !arg.Type.IsPtr() {
				continue
			}
			if root := p.Root(arg); root.Op == ir.OpAlloca {
				p.uses[root.ID] |= p.useBy(v, i, root)
			}
		}
	}
}

// Root is Pointers.Root, but spares the analysis where a few steps lead to the root.
func (f *Func) Root(pointer *ir.Value) *ir.Value {
	for steps := 0; steps < maxDepth && pointer.Op.IsPointerStep(); steps++ {
		pointer = pointer.Args[0]
	}
	if IsDerived(pointer) {
		return f.Pointers().Root(pointer)
	}
	return pointer
}

// Root returns the root of a pointer. One that is newer than the analysis is its own.
func (p *Pointers) Root(pointer *ir.Value) *ir.Value {
	root, _ := p.Place(pointer)
	return root
}

// Place returns the root of a pointer, and the bytes between them. Those mean nothing in an alloca that is Indexed.
func (p *Pointers) Place(pointer *ir.Value) (root *ir.Value, offset int64) {
	if int(pointer.ID) < len(p.origins) && p.origins[pointer.ID].root != nil {
		return p.origins[pointer.ID].root, p.origins[pointer.ID].offset
	}
	return pointer, 0
}

// Space returns the one address space that a pointer was cast from, or else the space of its type.
func (p *Pointers) Space(pointer *ir.Value) ir.Space {
	if o := p.originOf(pointer); o.hasSpace {
		return o.space
	}
	return pointer.Type.Space
}

// Uses returns the uses of an alloca. One that is newer than the analysis escapes.
func (p *Pointers) Uses(alloca *ir.Value) Uses {
	if int(alloca.ID) < len(p.uses) {
		return p.uses[alloca.ID]
	}
	return Escapes
}

func (p *Pointers) originOf(pointer *ir.Value) origin {
	if IsDerived(pointer) {
		p.lookedAhead = p.lookedAhead || p.origins[pointer.ID].root == nil
		return p.origins[pointer.ID]
	}
	isNull := pointer.Op == ir.OpUndef || pointer.IsInt(0)
	return origin{root: pointer, space: pointer.Type.Space, hasSpace: !isNull}
}

func (p *Pointers) derive(v *ir.Value) origin {
	if isMerge(v) {
		return p.merge(v)
	}
	from := v.Args[0]
	o := p.originOf(from)
	switch {
	case o.root == nil:
		return o
	case v.Op == ir.OpBitcast:
		o.space = from.Type.Space
	case v.Args[1].IsConst():
		o.offset += v.Args[1].Int() * int64(v.Aux)
	default:
		o.varies = true
	}
	isAbsolute := from.IsConst() || from.Op == ir.OpUndef // the index is then the address
	o.hasSpace = o.hasSpace || isAbsolute || v.Op == ir.OpBitcast
	if v.Type.Space != ir.SpaceGeneric {
		o.space, o.hasSpace = v.Type.Space, true
	}
	return o
}

// merge joins the origins of the arguments of a phi or a select. Those with no root have not been reached yet.
func (p *Pointers) merge(v *ir.Value) origin {
	merged := origin{varies: true}
	if p.origins[v.ID].root == v {
		merged.root = v
	}
	for _, arg := range v.Args {
		if !arg.Type.IsPtr() {
			continue
		}
		o := p.originOf(arg)
		switch {
		case merged.root == nil:
			merged.root = o.root
		case o.root != nil && o.root != merged.root:
			merged.root = v
		}
		switch {
		case o.hasSpace && !merged.hasSpace:
			merged.space, merged.hasSpace = o.space, true
		case o.hasSpace && o.space != merged.space:
			merged.space = ir.SpaceGeneric
		}
	}
	merged.varies = merged.root != v
	return merged
}

// useBy says how v uses its argument i, which has the given root.
func (p *Pointers) useBy(v *ir.Value, i int, root *ir.Value) Uses {
	switch {
	case IsDerived(v) && p.origins[v.ID].root == root:
		return when(p.origins[v.ID].varies, Indexed) | when(isMerge(v), Merged)
	case isAccessThrough(v, i):
		return when(readsThrough(v, i), Read) | when(WritesThrough(v, i), Written) | when(v.Flags&ir.Volatile != 0, Volatilely)
	case v.Op.IsCompare():
		return Compared
	}
	return Escapes
}

// isAccessThrough reports whether v is a load, store, copy or fill at the address that is its argument i.
func isAccessThrough(v *ir.Value, i int) bool {
	return v.Op.In(ir.ClassAccess) && i < len(v.Addresses())
}

// readsThrough reports whether v reads memory at the address that is its argument i.
func readsThrough(v *ir.Value, i int) bool {
	return v.Op.Is(ir.Reads) && (v.Op != ir.OpMemCopy || i == 1)
}

// WritesThrough reports whether v writes memory at the address that is its argument i.
func WritesThrough(v *ir.Value, i int) bool { return v.Op.Is(ir.Effects) && i == 0 }

// ObservesPointer reports whether v may depend on the value of the pointer that is its argument i, or hand it on.
func ObservesPointer(v *ir.Value, i int) bool {
	isNullTest := v.Op.In(ir.ClassEquality) && (v.Args[0].IsInt(0) || v.Args[1].IsInt(0))
	isAddress := i < len(v.Addresses()) || v.Op == ir.OpImageFormat || v.Op == ir.OpPrefetch
	return !isNullTest && !isAddress
}

// SplitOffset returns a pointer or an integer as a base and the sum of its constant addends, in bytes for a pointer.
func SplitOffset(v *ir.Value) (base *ir.Value, offset int64) {
	return SplitOffsetBelow(v, math.MaxInt64)
}

// SplitOffsetBelow is SplitOffset, but stops at a constant whose magnitude reaches the limit.
func SplitOffsetBelow(v *ir.Value, limit int64) (base *ir.Value, offset int64) {
	for scale := AddendScale(v); scale != 0 && v.Args[1].IsConst(); scale = AddendScale(v) {
		addend := v.Args[1].Int()
		if max(addend, -addend) >= limit {
			break
		}
		v, offset = v.Args[0], offset+addend*scale
	}
	return v, offset
}

// AddendScale returns how many times a sum holds its second argument, or 0 if v is no sum.
func AddendScale(v *ir.Value) int64 {
	switch v.Op {
	case ir.OpAdd:
		return 1
	case ir.OpSub:
		return -1
	case ir.OpPtrAdd:
		return int64(v.Aux)
	}
	return 0
}
