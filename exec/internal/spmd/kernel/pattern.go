package kernel

import (
	"cmp"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Copies of an object can be interleaved, element by element, if every access to it is in sight and has one element
// size, and every offset is a multiple of that.

// AccessPatterns says how the pointers of each class are used.
type AccessPatterns struct {
	Classes *analysis.Classes
	ByClass map[*analysis.Class]*AccessPattern
}

// AccessPattern is how the pointers of one class are used.
type AccessPattern struct {
	// elemSize is that of every access: 0 before the first, or mixed.
	elemSize int64
	// granules ORs every offset, scale and block size, for their common alignment.
	granules int64
}

const mixed = -1

// ElemSize returns the size of the elements that the accesses move, or 0 if they agree on none.
func (p *AccessPattern) ElemSize() int64 {
	if size := cmp.Or(p.elemSize, 4); size != mixed && p.granules%size == 0 {
		return size
	}
	return 0
}

func (p *AccessPattern) access(size int64) {
	if p.elemSize != 0 && p.elemSize != size {
		size = mixed
	}
	p.elemSize = size
}

// FindAccessPatterns looks at the kernel and all that it calls.
func (k *Kernel) FindAccessPatterns() *AccessPatterns {
	a := &AccessPatterns{Classes: k.Analyses(k.Func).PointerClasses(), ByClass: map[*analysis.Class]*AccessPattern{}}
	for _, f := range k.Func.CallTree() {
		for v := range f.Values {
			a.note(v)
		}
	}
	return a
}

// Of returns the pattern of a pointer's class.
func (a *AccessPatterns) Of(pointer *ir.Value) *AccessPattern {
	class := a.Classes.Of(pointer)
	if a.ByClass[class] == nil {
		a.ByClass[class] = &AccessPattern{}
	}
	return a.ByClass[class]
}

func (a *AccessPatterns) note(v *ir.Value) {
	switch v.Op {
	case ir.OpAlloca:
		a.Of(v)
	case ir.OpPtrAdd:
		a.Of(v).granules |= granule(v)
		if mayOverflowInterleaved(v) {
			a.Of(v).access(mixed)
		}
	case ir.OpLoad, ir.OpStore:
		a.Of(v.Args[0]).access(int64(v.DataType().ElemSize()))
	case ir.OpMemCopy, ir.OpMemZero:
		for _, pointer := range v.Args {
			a.Of(pointer).granules |= int64(v.Aux)
		}
	}
}

// mayOverflowInterleaved reports whether a step that is compared, as in `p + length > end`, may be too long to be
// multiplied by the number of copies.
func mayOverflowInterleaved(step *ir.Value) bool {
	index := step.Args[1]
	if index.IsConst() {
		return index.Int() != int64(int32(index.Int()))
	}
	return step.Flags&ir.InBounds == 0 && index.Type == ir.I64 && index.Op != ir.OpZExt
}

// granule returns a number of which the offset that a PtrAdd adds is a multiple.
func granule(v *ir.Value) int64 {
	if index := v.Args[1]; index.IsConst() {
		return index.Int() * int64(v.Aux)
	}
	return int64(v.Aux)
}
