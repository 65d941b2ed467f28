package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Access by words. Only a variable whose accesses all have one size can be interleaved, so those of a union, or of a struct
// of mixed fields, are rebuilt from aligned words. An access is cut into pieces whose alignment is proved, and a piece
// smaller than a word shifts within it. A phi or a select of pointers becomes one of offsets.
//
//	x = text[i]       =>      x = word[i >> 2] >> 8*i
//	text[i] = x       =>      word[i >> 2] = word[i >> 2] & ~(255 << 8*i) | x << 8*i

// wordAccess rewrites the accesses of one function.
type wordAccess struct {
	pointers  *analysis.Pointers
	ranges    *analysis.Ranges
	variables map[*ir.Value]bool      // the allocas concerned
	offsets   map[*ir.Value]*ir.Value // the I32 bytes into its variable of each phi and select
}

// accessByWords rewrites the variables that should go ByWord, if every access to them is in sight.
func accessByWords(k *kernel.Kernel, f *ir.Func, layouts map[*ir.Value]plan.Layout) {
	const maxBytes = 1 << 24
	w := wordAccess{variables: map[*ir.Value]bool{}, offsets: map[*ir.Value]*ir.Value{}}
	for alloca, layout := range layouts {
		if layout != plan.ByWord || alloca.Variable().Size > maxBytes {
			continue
		}
		w.pointers = k.Analyses(f).Pointers()
		if !w.pointers.Uses(alloca).Has(analysis.Escapes | analysis.Compared | analysis.Volatilely) {
			w.variables[alloca] = true
		}
	}
	if len(w.variables) == 0 {
		return
	}
	w.ranges = k.Analyses(f).Ranges()
	w.leaveOutUnfit(f)
	w.mergeOffsets(f)
	f.Rewrite(w.rewriteAccess)
	w.dropPointers(f)
	k.Changed(f)
}

func (w *wordAccess) concerns(pointer *ir.Value) bool {
	return pointer.Type.IsPtr() && w.variables[w.pointers.Root(pointer)]
}

// leaveOutUnfit gives up the variables with a copy or a fill that is not of whole words.
func (w *wordAccess) leaveOutUnfit(f *ir.Func) {
	for v := range f.Values {
		if v.Op != ir.OpMemCopy && v.Op != ir.OpMemZero {
			continue
		}
		for _, pointer := range v.Args {
			if w.concerns(pointer) && (v.Aux%plan.WordBytes != 0 || w.alignment(pointer, 0) < plan.WordBytes) {
				delete(w.variables, w.pointers.Root(pointer))
			}
		}
	}
}

// alignment returns the power of two, up to a word, that divides the offset of the byte that is past a pointer.
func (w *wordAccess) alignment(pointer *ir.Value, past int64) int64 {
	bits, seen := past|plan.WordBytes, map[*ir.Value]bool{}
	for work := []*ir.Value{pointer}; len(work) > 0; work = work[1:] {
		offset := analysis.OffsetOf(work[0])
		bits |= offset.Constant
		for _, step := range offset.Steps {
			bits |= w.granule(step)
		}
		if merge := offset.Base; analysis.IsDerived(merge) && !seen[merge] {
			seen[merge], work = true, append(work, mergedPointers(merge)...)
		}
	}
	return bits & -bits
}

// granule returns a number that divides what a step adds.
func (w *wordAccess) granule(step *ir.Value) int64 {
	return int64(step.Aux) << min(w.ranges.Of(step.Args[1]).TrailingZeros(), plan.WordBytes)
}

func mergedPointers(merge *ir.Value) []*ir.Value {
	if merge.Op == ir.OpSelect {
		return merge.Args[1:]
	}
	return merge.Args
}

// mergeOffsets gives each phi and select of pointers a twin, which merges their offsets.
func (w *wordAccess) mergeOffsets(f *ir.Func) {
	var phis []*ir.Value
	for v := range f.Values {
		if v.Op == ir.OpPhi && w.concerns(v) {
			phis = append(phis, v)
		}
	}
	for _, phi := range phis {
		w.offsets[phi] = phi.Block.NewPhi(ir.I32)
	}
	f.SortBlocks()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) {
		if v.Op == ir.OpSelect && w.concerns(v) {
			w.offsets[v] = b.Select(v.Args[0], w.offset(b, v.Args[1]), w.offset(b, v.Args[2]))
		}
	})
	for _, phi := range phis {
		for i, arg := range phi.Args {
			w.offsets[phi].Args = append(w.offsets[phi].Args, w.offset(ir.NewBuilder(phi.Block.Preds[i]), arg))
		}
	}
}

// offset emits the bytes from the start of a variable to a pointer.
func (w *wordAccess) offset(b *ir.Builder, pointer *ir.Value) *ir.Value {
	offset := analysis.OffsetOf(pointer)
	return b.BinaryInt(ir.OpAdd, w.sum(b, offset.Base, offset.Steps), offset.Constant)
}

// sum emits the bytes from the start of a variable to a base, and then along some steps.
func (w *wordAccess) sum(b *ir.Builder, base *ir.Value, steps []*ir.Value) *ir.Value {
	sum := w.offsets[base]
	if sum == nil {
		sum = b.Const(ir.I32, 0)
	}
	for _, step := range steps {
		sum = b.Binary(ir.OpAdd, sum, b.BinaryInt(ir.OpMul, b.Resize(ir.OpSExt, ir.I32, step.Args[1]), int64(step.Aux)))
	}
	return sum
}

// locate returns the word that holds the byte past a pointer, and the I32 bits by which that is shifted in it, modulo 32.
// Steps of whole words stay as they are, with what is known of their indexes.
func (w *wordAccess) locate(b *ir.Builder, pointer *ir.Value, past int64) (word, shift *ir.Value) {
	offset, word := analysis.OffsetOf(pointer), w.pointers.Root(pointer)
	var fine []*ir.Value
	for _, step := range offset.Steps {
		if step.Aux%plan.WordBytes == 0 {
			word = kernel.Element(b, word, step.Args[1], int64(step.Aux))
		} else {
			fine = append(fine, step)
		}
	}
	constant := offset.Constant + past
	bytes := b.ConstInt(ir.I32, constant&(plan.WordBytes-1))
	if fine != nil || w.offsets[offset.Base] != nil {
		bytes = b.Binary(ir.OpAdd, w.sum(b, offset.Base, fine), bytes)
		word = kernel.Element(b, word, b.BinaryInt(ir.OpAShr, bytes, 2), plan.WordBytes)
	}
	return b.Offset(word, constant&-plan.WordBytes), b.BinaryInt(ir.OpShl, bytes, 3)
}

func (w *wordAccess) rewriteAccess(b *ir.Builder, v *ir.Value) {
	if !v.Op.In(ir.ClassAccess) {
		return
	}
	switch {
	case v.Op == ir.OpMemCopy || v.Op == ir.OpMemZero:
		for i, pointer := range v.Args {
			if w.concerns(pointer) {
				v.Args[i], _ = w.locate(b, pointer, 0)
			}
		}
	case !w.concerns(v.Args[0]):
	case v.Op == ir.OpLoad:
		components := make([]*ir.Value, v.Type.Len())
		for i := range components {
			components[i] = w.load(b, v.Type.Elem(), v.Args[0], int64(i*v.Type.ElemSize()))
		}
		v.ReplaceWith(b.Concat(components...))
	default:
		data := v.Args[1]
		for i := range data.Type.Len() {
			w.store(b, b.Extract(data, i, 1), v.Args[0], int64(i*data.Type.ElemSize()))
		}
		v.Remove()
	}
}

// pieceOf returns the integer in which a scalar that lies past a pointer is moved.
func (w *wordAccess) pieceOf(t ir.Type, pointer *ir.Value, past int64) ir.Type {
	return ir.Int(8 * min(t.Size(), int(w.alignment(pointer, past))))
}

func (w *wordAccess) load(b *ir.Builder, t ir.Type, pointer *ir.Value, past int64) *ir.Value {
	whole, piece := ir.Int(8*t.Size()), w.pieceOf(t, pointer, past)
	bits := b.Const(whole, 0)
	for done := int64(0); done < int64(t.Size()); done += int64(piece.Size()) {
		word, shift := w.locate(b, pointer, past+done)
		x := b.Load(ir.I32, word)
		if piece != ir.I32 {
			x = b.Convert(ir.OpTrunc, piece, b.Binary(ir.OpLShr, x, shift))
		}
		bits = b.Binary(ir.OpOr, bits, b.BinaryInt(ir.OpShl, b.Convert(ir.OpZExt, whole, x), 8*done))
	}
	if t.IsPtr() {
		return b.Convert(ir.OpIntToPtr, t, bits)
	}
	return b.Bitcast(t, bits)
}

func (w *wordAccess) store(b *ir.Builder, data, pointer *ir.Value, past int64) {
	if data.Type.IsPtr() {
		data = b.Convert(ir.OpPtrToInt, ir.I64, data)
	}
	bits, piece := b.Bitcast(ir.Int(8*data.Type.Size()), data), w.pieceOf(data.Type, pointer, past)
	for done := int64(0); done < int64(data.Type.Size()); done += int64(piece.Size()) {
		word, shift := w.locate(b, pointer, past+done)
		x := b.Convert(ir.OpTrunc, piece, b.BinaryInt(ir.OpLShr, bits, 8*done))
		if piece != ir.I32 {
			place := b.Binary(ir.OpShl, b.ConstInt(ir.I32, 1<<piece.Bits()-1), shift)
			x = b.Binary(ir.OpShl, b.Convert(ir.OpZExt, ir.I32, x), shift)
			x = b.Binary(ir.OpOr, b.Binary(ir.OpAnd, b.Load(ir.I32, word), b.Not(place)), x)
		}
		b.Store(word, x)
	}
}

// dropPointers removes the old pointers, whose steps would still count against interleaving.
func (w *wordAccess) dropPointers(f *ir.Func) {
	var old []*ir.Value
	for v := range f.Values {
		if analysis.IsDerived(v) && w.concerns(v) { // a new pointer is its own root
			old = append(old, v)
		}
	}
	for _, v := range old {
		v.Remove()
	}
	f.Sweep()
}
