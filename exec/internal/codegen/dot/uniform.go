package dot

import "github.com/weftcl/weft/internal/ir"

// uniformWord packs the second operands of a group, which all lanes share, in the order of the first.
func (d *finder) uniformWord(g *group) *ir.Value {
	w := d.loadWord(g)
	if w == nil && g.isOneWord() {
		w = d.extractWord(g, func(t *term) *operand { return &t.y })
	}
	if w == nil {
		w = d.packWord(g)
	}
	return d.spread(w, g.vectorType())
}

// isOneWord reports whether the second operands already lie in their slots.
func (g *group) isOneWord() bool {
	for slot, t := range g.terms {
		if t != nil && (t.y.uniform.IsConst() || t.y.word != g.first.y.word || t.y.slot != slot) {
			return false
		}
	}
	return true
}

func (d *finder) packWord(g *group) (w *ir.Value) {
	var constant uint64
	for slot, t := range g.terms {
		switch {
		case t == nil:
		case t.y.uniform.IsConst():
			constant |= t.y.uniform.Aux & ones(g.bits) << (slot * g.bits)
		default:
			low := d.BinaryInt(ir.OpAnd, d.Resize(ir.OpZExt, ir.I32, t.y.uniform), int64(ones(g.bits)))
			w = d.add(w, d.BinaryInt(ir.OpShl, low, int64(slot*g.bits)))
		}
	}
	return d.add(w, d.Const(ir.I32, constant))
}

// loadWord returns one load in place of a full group's loads of adjacent elements, or nil.
func (d *finder) loadWord(g *group) *ir.Value {
	if g.count*g.bits != wordBits {
		return nil
	}
	first := g.terms[0].y.source
	for slot, t := range g.terms[:g.count] {
		load := t.y.source
		isElement := load.Op == ir.OpLoad && load.Type == ir.Int(g.bits) && t.y.shift == 0 && t.y.mask == ones(g.bits)
		if !isElement || t.y.slot != 0 || !d.follows(load, first, int64(slot*g.bits/byteBits)) {
			return nil
		}
	}
	if d.wordLoads[first] == nil {
		made := len(d.Block.Values)
		d.wordLoads[first] = d.EmitAux(ir.OpLoad, ir.I32, first.Aux, first.Args[0])
		d.wordLoads[first].Pos = first.Pos
		d.insertBefore(first, made)
	}
	return d.wordLoads[first]
}

// follows reports whether a load reads so many bytes after another, with nothing between them that could write.
func (d *finder) follows(load, first *ir.Value, bytes int64) bool {
	base, offset := addressOf(load)
	firstBase, firstOffset := addressOf(first)
	sameMemory := d.values[load.ID].epoch == d.values[first.ID].epoch && !load.HasEffects()
	return sameMemory && base == firstBase && offset == firstOffset+bytes
}

func addressOf(load *ir.Value) (base *ir.Value, offset int64) {
	for base = load.Args[0]; base.Op == ir.OpPtrAdd && base.Args[1].IsConst(); base = base.Args[0] {
		offset += base.Args[1].Int() * int64(base.Aux)
	}
	return base, offset
}
