package dot

import (
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// groupKey is what the terms of a group have in common.
type groupKey struct {
	kind         kind
	bits         int
	x, y         word // y is zero if that side is uniform
	xBias, yBias bias
}

// group is the terms that take their operands from one pair of words.
type group struct {
	groupKey
	terms          [wordBits / byteBits]*term // by slot
	first          *term
	count          int
	xSigns, ySigns signs
	last           int // the index of its last addend
}

// join adds a term to the open group for its words, or opens another.
func join(open map[groupKey]*group, t term, index int) *group {
	key := groupKey{kind: t.kind, bits: t.bits, x: t.x.word, xBias: t.x.bias, yBias: t.y.bias}
	if t.y.uniform == nil {
		key.y = t.y.word
	}
	g := open[key]
	if g == nil || g.terms[t.x.slot] != nil || g.xSigns&t.x.signs == 0 || g.ySigns&t.y.signs == 0 {
		g = &group{groupKey: key, first: &t, xSigns: t.x.signs, ySigns: t.y.signs}
		open[key] = g
	}
	g.terms[t.x.slot], g.count, g.last = &t, g.count+1, index
	g.xSigns, g.ySigns = g.xSigns&t.x.signs, g.ySigns&t.y.signs
	return g
}

// pays reports whether the group saves more than the masks, corrections and biases that it may need.
func (g *group) pays() bool {
	if g.bits == halfBits {
		return g.count == 2 && g.xBias.offset == nil && g.yBias.offset == nil
	}
	return g.count >= 3
}

func (g *group) vectorType() ir.Type { return ir.I32.Vector(g.x.lanes.Len) }

// hasInstruction counts on x86-64 to multiply bytes as halves where it has no VNNI.
func (d *finder) hasInstruction(g *group) bool {
	return g.bits == halfBits || d.target.Architecture == target.AMD64 || d.target.Has(target.DotProducts)
}

// packed is a word of small integers in each lane.
type packed struct {
	*ir.Value
	signs signs
}

func (d *finder) addGroup(sum *ir.Value, g *group) *ir.Value {
	x := packed{d.extractWord(g, func(t *term) *operand { return &t.x }), g.xSigns}
	y := packed{signs: g.ySigns}
	if g.first.y.uniform != nil {
		y.Value = d.uniformWord(g)
	} else {
		y.Value = d.extractWord(g, func(t *term) *operand { return &t.y })
	}
	units := packed{d.Const(x.Type, 0x01010101), signed | unsigned}
	if g.kind != product {
		distances := packed{d.Binary(ir.OpByteDistances, x.Value, y.Value), unsigned}
		if g.kind == squaredDifference {
			return d.dot(g, distances, distances, sum)
		}
		return d.dot(g, distances, units, sum)
	}
	// The sum of (x + c) * (y + e) is dot(x, y) + e*sum(x) + c*(sum(y) + e*count).
	sum = d.dot(g, x, y, sum)
	if g.yBias.offset != nil {
		sum = d.addMultiple(sum, g.yBias, d.dot(g, x, units, nil))
	}
	if g.xBias.offset != nil {
		ys := d.dot(g, y, units, nil)
		if g.yBias.offset != nil {
			ys = d.addMultiple(ys, g.yBias, d.Const(x.Type, uint64(g.count)))
		}
		sum = d.addMultiple(sum, g.xBias, ys)
	}
	return sum
}

func (d *finder) addMultiple(sum *ir.Value, b bias, x *ir.Value) *ir.Value {
	op := ir.OpAdd
	if b.subtracted {
		op = ir.OpSub
	}
	return d.Binary(op, sum, d.Binary(ir.OpMul, x, d.spread(b.offset, x.Type)))
}

// spread makes a vector of a word, unless it is one.
func (d *finder) spread(v *ir.Value, t ir.Type) *ir.Value {
	switch {
	case v.IsConst():
		return d.Const(t, v.Aux)
	case v.Type.IsVector():
		return v
	}
	return d.Splat(v, t.Len())
}

// dot takes the operation that the signs allow and the target does best. A sum of nil is zero.
func (d *finder) dot(g *group, x, y packed, sum *ir.Value) *ir.Value {
	t := x.Type
	if sum == nil {
		sum = d.Const(t, 0)
	}
	if g.bits == halfBits {
		return d.Emit(ir.OpDotHalves, t, x.Value, y.Value, sum)
	}
	isMixed := x.signs&y.signs == 0
	prefersMixed := d.target.Architecture == target.AMD64 && x.signs|y.signs == signed|unsigned
	switch {
	case !isMixed && !prefersMixed && x.signs&y.signs&signed != 0:
		return d.Emit(ir.OpDotSS, t, x.Value, y.Value, sum)
	case !isMixed && !prefersMixed:
		return d.Emit(ir.OpDotUU, t, x.Value, y.Value, sum)
	case x.signs&unsigned != 0 && y.signs&signed != 0:
		return d.Emit(ir.OpDotUS, t, x.Value, y.Value, sum)
	}
	return d.Emit(ir.OpDotUS, t, y.Value, x.Value, sum)
}

// extractWord returns the word of one side, with zeros wherever no term reads it.
func (d *finder) extractWord(g *group, side func(*term) *operand) *ir.Value {
	var mask uint64
	for slot, t := range g.terms {
		if t != nil {
			mask |= side(t).mask << (slot * g.bits)
		}
	}
	f := side(g.first).field
	w := f.source
	if f.shift != 0 {
		w = d.BinaryInt(ir.OpLShr, w, int64(f.shift))
	}
	w = d.Resize(ir.OpZExt, ir.I32.Like(w.Type), w)
	if mask != ones(wordBits) {
		w = d.BinaryInt(ir.OpAnd, w, int64(mask))
	}
	return w
}
