package spmd

import (
	"github.com/weftcl/weft/internal/ir"
)

// Private memory needs one copy for each work-item in flight. Where every access to a variable is in
// sight and has one element size, the copies are interleaved element by element, so that equal indexes
// give one vector access. Otherwise they lie one after another.

// pointerClass is a set of pointers that may point into the same private variables.
type pointerClass struct {
	parent *pointerClass
	// elemSize is that of every access: 0 before the first, or opaque.
	elemSize int64
	// granules ORs every offset, scale and block size, for their common alignment.
	granules int64
	inArena  bool
}

// opaque marks a class with mixed accesses, or with a pointer that escapes or comes from elsewhere.
const opaque = -1

func (c *pointerClass) root() *pointerClass {
	if c.parent == nil {
		return c
	}
	c.parent = c.parent.root()
	return c.parent
}

func (c *pointerClass) access(size int64) {
	switch {
	case c.elemSize == 0:
		c.elemSize = size
	case size != 0 && size != c.elemSize:
		c.elemSize = opaque
	}
}

type pointerClasses map[*ir.Value]*pointerClass

func (classes pointerClasses) of(pointer *ir.Value) *pointerClass {
	c := classes[pointer]
	if c == nil {
		c = &pointerClass{}
		classes[pointer] = c
		if pointer.Op == ir.OpGlobal || pointer.Op == ir.OpConst {
			c.elemSize = opaque
		}
	}
	return c.root()
}

func (classes pointerClasses) unite(p, q *ir.Value) {
	if a, b := classes.of(p), classes.of(q); a != b && q.Op != ir.OpUndef {
		b.parent = a
		a.access(b.elemSize)
		a.granules |= b.granules
		a.inArena = a.inArena || b.inArena
	}
}

func (classes pointerClasses) note(v *ir.Value) {
	switch {
	case v.Op == ir.OpPhi, v.Op == ir.OpSelect, v.Op == ir.OpBitcast, v.Op == ir.OpPtrAdd, v.Op == ir.OpAlloca:
	case v.Type.IsPtr():
		classes.of(v).access(opaque)
	}
	for i, arg := range v.Args {
		if !arg.Type.IsPtr() {
			continue
		}
		switch c := classes.of(arg); {
		case v.Op == ir.OpPtrAdd:
			if c.granules |= granule(v); mayOverflowInterleaved(v) {
				c.access(opaque)
			}
			classes.unite(v, arg)
		case v.Op == ir.OpPhi, v.Op == ir.OpSelect, v.Op == ir.OpBitcast:
			classes.unite(v, arg)
		case v.Op == ir.OpCall:
			classes.unite(v.Callee().Params[i], arg)
		case v.Op.IsCompare():
			classes.unite(v.Args[0], arg)
		case v.Op == ir.OpLoad:
			c.access(int64(v.Type.ElemSize()))
		case v.Op == ir.OpStore && i == 0:
			c.access(int64(v.Args[1].Type.ElemSize()))
		case v.Op == ir.OpMemCopy, v.Op == ir.OpMemZero:
			c.granules |= int64(v.Aux)
		default:
			c.access(opaque)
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

// privateLayout decides, class by class, how many copies are interleaved.
type privateLayout struct {
	pointerClasses
	k     *kernel
	width int64
}

// interleaving returns the element size and the number of copies for a pointer, or zeros.
func (l *privateLayout) interleaving(pointer *ir.Value) (elemSize, copies int64) {
	c := l.of(pointer)
	elemSize = c.elemSize
	if elemSize == 0 {
		elemSize = 4
	}
	switch {
	case l.width == 1 || elemSize == opaque || c.granules%elemSize != 0:
		return 0, 0
	case !c.inArena:
		return elemSize, l.width
	case l.k.knowsLocalSize():
		return elemSize, paddedItems(l.k.LocalSize)
	}
	return 0, 0
}

func isAlloca(v *ir.Value) bool { return v.Op == ir.OpAlloca }

func (p *program) layOutPrivateMemory(k *kernel, s strategy) {
	if !s.hasPrivateMemory {
		return
	}
	l := &privateLayout{pointerClasses: pointerClasses{}, k: k, width: 1}
	if s.lanes {
		l.width = int64(s.maxWidth)
	}
	funcs := k.CallTree()
	for _, param := range k.Params {
		l.of(param).access(opaque)
	}
	for _, f := range funcs {
		for v := range f.Values {
			l.note(v)
			if isAlloca(v) && f == k.Func && k.hasBarriers {
				l.of(v).inArena = true
			}
		}
	}
	for _, f := range funcs {
		l.expandBlockOperations(f)
		rewrite(f, func(b *ir.Builder, v *ir.Value) { l.splitVectorAccess(b, v) })
		rewrite(f, func(b *ir.Builder, v *ir.Value) {
			switch v.Op {
			case ir.OpPtrAdd:
				if _, copies := l.interleaving(v); copies > 0 {
					v.Aux *= uint64(copies)
				}
			case ir.OpAlloca:
				l.place(p, b, v, f == k.Func && k.hasBarriers)
			}
		})
	}
}

// place gives a variable its copies: in the arena if it must outlive barriers, else on the stack.
func (l *privateLayout) place(p *program, b *ir.Builder, alloca *ir.Value, inArena bool) {
	variable := *alloca.Variable()
	stride, copies := l.interleaving(alloca)
	size := ir.AlignUp(max(variable.Size, 1), max(variable.Align, stride))
	if copies == 0 {
		stride, copies = size, l.width
		if l.width > 1 {
			p.remark(alloca, "private variable "+variable.Name+" is not interleaved: its address escapes, or its accesses differ in size")
		}
	}
	if inArena {
		alloca.ReplaceWith(l.k.itemArray(b, l.k.reserve(size, max(variable.Align, 8)), stride))
		return
	}
	variable.Size, variable.Align = size*copies, max(variable.Align, int64(p.vectors.Bytes))
	alloca.Sym = &variable
	p.laneStrides[&variable] = stride
}

// derived returns pointer + index*scale, in the class of pointer.
func (l *privateLayout) derived(b *ir.Builder, pointer, index *ir.Value, scale int64) *ir.Value {
	v := element(b, pointer, index, scale)
	l.pointerClasses[v] = l.of(pointer)
	return v
}

// splitVectorAccess moves a vector in interleaved memory component by component.
func (l *privateLayout) splitVectorAccess(b *ir.Builder, v *ir.Value) {
	t := v.Type
	if v.Op == ir.OpStore {
		t = v.Args[1].Type
	} else if v.Op != ir.OpLoad {
		return
	}
	elemSize, _ := l.interleaving(v.Args[0])
	if elemSize == 0 || !t.IsVector() {
		return
	}
	components := make([]*ir.Value, t.Len())
	for i := range components {
		pointer := l.derived(b, v.Args[0], b.ConstInt(ir.I32, int64(i)), elemSize)
		if v.Op == ir.OpLoad {
			components[i] = b.Load(t.Elem(), pointer)
		} else {
			b.Store(pointer, b.Extract(v.Args[1], i, 1))
		}
	}
	if v.Op == ir.OpLoad {
		v.ReplaceWith(b.Concat(components...))
	} else {
		v.Remove()
	}
}

// expandBlockOperations turns copies and fills of interleaved memory into loops over its elements.
func (l *privateLayout) expandBlockOperations(f *ir.Func) {
	for i := 0; i < len(f.Blocks); i++ {
		block := f.Blocks[i]
		for at, v := range block.Values {
			if v.Op != ir.OpMemCopy && v.Op != ir.OpMemZero {
				continue
			}
			to, _ := l.interleaving(v.Args[0])
			from, _ := l.interleaving(v.Args[len(v.Args)-1])
			if to+from > 0 && v.Aux > 0 {
				l.emitElementLoop(v, block, block.SplitAt(at), to, from)
				v.Remove()
				break
			}
		}
	}
	f.Sweep()
}

// emitElementLoop emits v between two blocks. A side with element size 0 is not interleaved.
func (l *privateLayout) emitElementLoop(v *ir.Value, before, after *ir.Block, toSize, fromSize int64) {
	step := max(toSize, fromSize)
	b := ir.NewBuilder(before)
	body := b.NewBlock()
	b.Jump(body)
	b.Block, b.Pos = body, v.Pos
	i := body.NewPhi(ir.I32, b.ConstInt(ir.I32, 0))
	whole := ir.Int(int(step) * 8)
	// Each side is accessed in pieces of its own element size.
	pieces := func(pointer *ir.Value, size int64, access func(at *ir.Value, piece ir.Type, shift int64)) {
		if size == 0 {
			size = step
		}
		start := l.derived(b, pointer, i, step)
		for n := range step / size {
			access(l.derived(b, start, b.ConstInt(ir.I32, n), size), ir.Int(int(size)*8), n*size*8)
		}
	}
	data := b.Const(whole, 0)
	if v.Op == ir.OpMemCopy {
		pieces(v.Args[1], fromSize, func(at *ir.Value, piece ir.Type, shift int64) {
			data = b.Binary(ir.OpOr, data, b.BinaryInt(ir.OpShl, b.Convert(ir.OpZExt, whole, b.Load(piece, at)), shift))
		})
	}
	pieces(v.Args[0], toSize, func(at *ir.Value, piece ir.Type, shift int64) {
		b.Store(at, b.Convert(ir.OpTrunc, piece, b.BinaryInt(ir.OpLShr, data, shift)))
	})
	next := b.BinaryInt(ir.OpAdd, i, 1)
	i.Args = append(i.Args, next)
	b.Branch(b.BinaryInt(ir.OpSLt, next, int64(v.Aux)/step), body, after)
}
