package dot

import (
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

const (
	byteBits = 8
	halfBits = 16
	wordBits = 32
)

type kind uint8

const (
	product kind = iota
	absoluteDifference
	squaredDifference
)

// term is an addend that a dot product can compute. Its first operand is never uniform.
type term struct {
	kind kind
	bits int // of each operand
	x, y operand
}

// operand is a small integer, perhaps with a bias, such as the zero point of a quantized number.
type operand struct {
	field
	bias
	signs signs
	// uniform, unless nil, is the small integer as a scalar or a constant. Then it need not be a field.
	uniform *ir.Value
}

type bias struct {
	offset     *ir.Value // nil for none; it may be a scalar
	subtracted bool
}

// signs are the ways to extend the low bits of a value that give the whole of it.
type signs uint8

const (
	signed signs = 1 << iota
	unsigned
)

// field says that the low bits of a value are mask & source >> (shift + slot*bits).
type field struct {
	word
	source *ir.Value
	slot   int
	mask   uint64
}

// word identifies 32 bits in each lane of a value.
type word struct {
	lanes split.Run
	shift int
}

func (d *finder) termOf(v *ir.Value) (t term, ok bool) {
	if x, y, isDifference := d.asAbsoluteDifference(v); isDifference {
		return d.differenceTerm(absoluteDifference, x, y)
	}
	x, y := v, d.Const(v.Type, 1)
	switch {
	case v.Op == ir.OpMul && v.Args[0] == v.Args[1] && v.Args[0].Op == ir.OpSub:
		return d.differenceTerm(squaredDifference, v.Args[0].Args[0], v.Args[0].Args[1])
	case v.Op == ir.OpMul:
		x, y = v.Args[0], v.Args[1]
	case v.Op == ir.OpShl && v.Args[1].IsConst():
		x, y = v.Args[0], d.Const(v.Type, 1<<(v.Args[1].Aux%wordBits))
	}
	for _, bits := range [...]int{byteBits, halfBits} {
		t, ok = newTerm(product, bits, d.factor(x, bits), d.factor(y, bits))
		if ok {
			break
		}
	}
	return t, ok
}

func (d *finder) differenceTerm(k kind, x, y *ir.Value) (term, bool) {
	a, b := d.operandOf(x, byteBits), d.operandOf(y, byteBits)
	a.signs, b.signs = a.signs&unsigned, b.signs&unsigned
	return newTerm(k, byteBits, a, b)
}

func newTerm(k kind, bits int, x, y operand) (term, bool) {
	if x.uniform != nil {
		x, y = y, x
	}
	linesUp := y.uniform != nil || x.slot == y.slot
	return term{k, bits, x, y}, x.signs != 0 && y.signs != 0 && x.uniform == nil && linesUp
}

// asAbsoluteDifference recognizes abs(x - y), and max(x, y) - min(x, y) in words or in bytes.
func (d *finder) asAbsoluteDifference(v *ir.Value) (x, y *ir.Value, ok bool) {
	if v.Op == ir.OpAbs && v.Args[0].Op == ir.OpSub {
		return v.Args[0].Args[0], v.Args[0].Args[1], true
	}
	if v.Op == ir.OpZExt {
		v = v.Args[0]
	}
	if v.Op != ir.OpSub {
		return nil, nil, false
	}
	high, low := v.Args[0], v.Args[1]
	if high.Op == ir.OpTrunc && low.Op == ir.OpTrunc {
		high, low = high.Args[0], low.Args[0]
	}
	// The operands will have to be unsigned bytes, for which the signed and the unsigned order agree.
	isSpread := high.Op == ir.OpUMax && low.Op == ir.OpUMin || high.Op == ir.OpSMax && low.Op == ir.OpSMin
	if !isSpread || high.Type.Kind != ir.KindI32 || low.Type != high.Type {
		return nil, nil, false
	}
	x, y = high.Args[0], high.Args[1]
	return x, y, isSame(x, low.Args[0]) && isSame(y, low.Args[1])
}

// isSame allows for package expand, which extends a value anew for each user.
func isSame(x, y *ir.Value) bool {
	return x == y || x.Op == ir.OpZExt && y.Op == ir.OpZExt && x.Args[0] == y.Args[0]
}

// factor is operandOf for a value that may have a bias.
func (d *finder) factor(v *ir.Value, bits int) operand {
	whole := d.operandOf(v, bits)
	if v.Op == ir.OpSplat {
		v = v.Args[0]
	}
	isFinal := whole.uniform != nil && whole.signs != 0
	if isFinal || v.Op != ir.OpAdd && v.Op != ir.OpSub {
		return whole
	}
	o := d.operandOf(v.Args[0], bits)
	o.bias = bias{v.Args[1], v.Op == ir.OpSub}
	if o.signs == 0 && v.Op == ir.OpAdd {
		o = d.operandOf(v.Args[1], bits)
		o.offset = v.Args[0]
	}
	if o.uniform != nil && v.Type.IsVector() {
		return whole
	}
	return o
}

// operandOf gives no signs to a value that is not small enough.
func (d *finder) operandOf(v *ir.Value, bits int) (o operand) {
	r := d.ranges.Of(v)
	if r.Fits(ir.Int(bits)) {
		o.signs |= signed
	}
	if bits == byteBits && r.FitsUnsigned(ir.I8) { // no instruction takes unsigned halves
		o.signs |= unsigned
	}
	if o.signs == 0 {
		return o
	}
	inner := v
	if v.Op.IsExtension() && v.Args[0].Type.Bits() >= bits {
		inner = v.Args[0]
	}
	if inner.Op == ir.OpSplat {
		inner = inner.Args[0]
	}
	if inner.IsConst() || !inner.Type.IsVector() {
		o.uniform = inner
	}
	o.field = fieldOf(inner, bits)
	return o
}

func ones(bits int) uint64 { return 1<<max(bits, 0) - 1 }

// fieldOf follows the low bits of v back through shifts, masks and conversions.
func fieldOf(v *ir.Value, bits int) field {
	shift, mask, lanes := 0, ones(bits), split.Run{}
	for {
		lanes = lanesOf(v)
		if lanes.Len == lanes.Value.Type.Len() {
			v = lanes.Value
		}
		moved, kept, ok := stepBack(v, shift, bits)
		if !ok {
			break
		}
		v, shift, mask = v.Args[0], moved, mask&kept
	}
	slot := shift % wordBits / bits
	return field{word{lanes, shift - slot*bits}, v, slot, mask}
}

// lanesOf looks through the moves that take a field out of a vector of records.
func lanesOf(v *ir.Value) split.Run {
	whole := split.Run{Value: v, Len: v.Type.Len()}
	if v.Op == ir.OpExtract {
		if traced := split.Trace(whole); traced.Len == whole.Len {
			return traced
		}
	}
	return whole
}

// stepBack says where some bits of v lie in its first argument, and which of them v keeps.
func stepBack(v *ir.Value, shift, bits int) (moved int, kept uint64, ok bool) {
	width := v.Type.Bits()
	switch {
	case v.Op == ir.OpTrunc:
		return shift, ones(width - shift), true
	case v.Op.IsExtension():
		from := v.Args[0].Type
		return shift, ones(bits), from.IsInt() && shift+bits <= from.Bits()
	case len(v.Args) != 2 || !v.Args[1].IsConst():
		return 0, 0, false
	}
	switch count := int(v.Args[1].Aux) & (width - 1); v.Op {
	case ir.OpAnd:
		return shift, v.Args[1].Aux >> shift, true
	case ir.OpLShr:
		return shift + count, ones(width - shift - count), shift+count < width
	case ir.OpAShr:
		return shift + count, ones(bits), shift+count+bits <= width
	case ir.OpShl:
		return shift - count, ones(width - shift), shift >= count
	}
	return 0, 0, false
}
