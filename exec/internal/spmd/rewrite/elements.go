package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/ir"
)

// The elements of an interleaved variable are not adjacent, so any access to several of them is taken apart.

// derived returns pointer + index*scale, in the class of pointer.
func (l *privateLayout) derived(b *ir.Builder, pointer, index *ir.Value, scale int64) *ir.Value {
	v := kernel.Element(b, pointer, index, scale)
	l.classes.Of(v) // while its pointer is still the original
	return v
}

// splitVectorAccess moves a vector in interleaved memory component by component.
func (l *privateLayout) splitVectorAccess(b *ir.Builder, v *ir.Value) {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore {
		return
	}
	t := v.DataType()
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
