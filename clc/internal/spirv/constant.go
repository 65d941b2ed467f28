package spirv

import (
	"encoding/binary"

	"github.com/weftcl/weft/internal/ir"
)

// constant is a value that is known before the kernel runs.
type constant struct {
	t *dataType
	scalar
	parts     []*constant // of a vector or aggregate; nil if all is zero or undefined
	undefined bool
	home      *ir.Global // holds an aggregate, once a function has used it
}

// scalar is a number, or an address that lies bits bytes into base.
type scalar struct {
	bits uint64
	base *ir.Global
}

func constantDeclarations() []rule[declaration] {
	declare := func(k kinds, read func(*reader, *dataType) *constant) declaration {
		return func(r *reader) {
			t, e := r.dataType(k), r.entity()
			r.define(e, read(r, t))
		}
	}
	truth := func(bits uint64) declaration {
		return declare(kindBool, func(r *reader, t *dataType) *constant { return r.scalarConstant(t, bits) })
	}
	number := declare(numbers, func(r *reader, t *dataType) *constant { return r.scalarConstant(t, r.literal(t.ir)) })
	composite := declare(lanes|aggregates, (*reader).compositeConstant)
	// Specialize has put the host's values in place of the defaults.
	return []rule[declaration]{
		{1, "Undef", declare(storable, func(_ *reader, t *dataType) *constant { return &constant{t: t, undefined: true} })},
		{41, "ConstantTrue", truth(1)},
		{42, "ConstantFalse", truth(0)},
		{43, "Constant", number},
		{44, "ConstantComposite", composite},
		{45, "ConstantSampler", declare(kindSampler, (*reader).samplerConstant)},
		{46, "ConstantNull", declare(storable, (*reader).nullConstant)},
		{opSpecConstantTrue, "SpecConstantTrue", truth(1)},
		{opSpecConstantFalse, "SpecConstantFalse", truth(0)},
		{opSpecConstant, "SpecConstant", number},
		{51, "SpecConstantComposite", composite},
		{52, "SpecConstantOp", declare(storable, (*reader).computedConstant)},
	}
}

func (r *reader) constant() *constant { return read[*constant](r, "a constant") }

func (r *reader) constantOf(t *dataType) *constant {
	c := r.constant()
	r.expectFit(c.t, t)
	return c
}

// integer reads the ID of an integer constant.
func (r *reader) integer() uint64 {
	c := r.constant()
	if !c.t.is(kindInt) || c.t.isVector() || c.base != nil {
		r.failf("found a constant of type %s where an integer is needed", c.t)
	}
	return c.bits
}

func (r *reader) scalarConstant(t *dataType, bits uint64) *constant {
	if t.isVector() {
		r.failf("the type %s is not a scalar", t)
	}
	return &constant{t: t, scalar: scalar{bits: bits}}
}

func (r *reader) nullConstant(t *dataType) *constant {
	if t.is(kindHandle) && t.name == reservationName {
		return r.scalarConstant(t, ^uint64(0)) // CLK_NULL_RESERVE_ID
	}
	return &constant{t: t}
}

func (r *reader) samplerConstant(t *dataType) *constant {
	address := choose[uint64](r, "addressing mode", ir.SamplerAddressNone, ir.SamplerAddressClampToEdge,
		ir.SamplerAddressClamp, ir.SamplerAddressRepeat, ir.SamplerAddressMirroredRepeat)
	normalized := choose[uint64](r, "kind of coordinate", 0, ir.SamplerNormalized)
	return r.scalarConstant(t, address|normalized|choose[uint64](r, "filter", ir.SamplerFilterNearest, ir.SamplerFilterLinear))
}

func (r *reader) compositeConstant(t *dataType) *constant {
	if int64(len(r.rest)) != t.length {
		r.failf("the type %s has %d parts, not %d", t, t.length, len(r.rest))
	}
	c := &constant{t: t, parts: make([]*constant, t.length)}
	for i := range c.parts {
		c.parts[i] = r.constantOf(r.part(t, uint64(i)).t)
	}
	return c
}

func (r *reader) partOfConstant(c *constant, index uint64) *constant {
	if part := r.part(c.t, index); c.parts == nil {
		return &constant{t: part.t, undefined: c.undefined}
	}
	return c.parts[index]
}

// laneBits returns lane i of a vector as the IR has it.
func (c *constant) laneBits(i int) uint64 {
	if c.t.is(kindBool) {
		return -c.parts[i].bits
	}
	return c.parts[i].bits
}

// spend counts bytes, or work of that order, against MaxInitialData.
func (r *reader) spend(bytes int64) {
	if r.initialData += bytes; r.initialData > MaxInitialData {
		r.failf("the module describes more data than the limit of %d MiB", MaxInitialData>>20)
	}
}

// encode writes c into the initial value of g. Offsets come in order.
func (r *reader) encode(g *ir.Global, offset int64, c *constant) {
	put := func(offset, size int64, bits uint64) {
		if bits != 0 {
			r.spend(offset + size - int64(len(g.Data)))
			g.Data = append(g.Data, make([]byte, offset-int64(len(g.Data)))...)
			g.Data = binary.LittleEndian.AppendUint64(g.Data, bits)[:offset+size]
		}
	}
	if c.base != nil {
		const relocSize = 24
		r.spend(relocSize)
		g.Relocs = append(g.Relocs, ir.Reloc{Offset: offset, Addend: int64(c.bits), Target: c.base})
		return
	}
	put(offset, c.t.size, c.bits)
	for i, part := range c.parts {
		if at := offset + r.part(c.t, uint64(i)).offset; c.t.isVector() && part.base == nil {
			put(at, c.t.stride(), c.laneBits(i))
		} else {
			r.encode(g, at, part)
		}
		if part.bits == 0 {
			r.spend(1)
		}
	}
}

// materialize returns c in the open block.
func (f *function) materialize(c *constant) *ir.Value {
	t := c.t.ir
	switch {
	case c.t.is(aggregates) && c.undefined:
		return f.temporary(c.t)
	case c.t.is(aggregates):
		if c.home == nil {
			c.home = &ir.Global{Variable: f.variable("constant", c.t), Space: ir.SpaceConstant}
			f.addGlobal(c.home, c)
		}
		return f.Address(c.home)
	case c.undefined:
		return f.Undef(t)
	case c.base != nil:
		return f.reinterpret(f.Offset(f.Address(c.base), int64(c.bits)), t)
	case c.parts == nil:
		return f.Const(t, c.bits)
	}
	parts, uniform := make([]*ir.Value, len(c.parts)), true
	for i, part := range c.parts {
		if parts[i] = f.Const(t.Elem(), c.laneBits(i)); part.base != nil {
			parts[i] = f.materialize(part)
		}
		uniform = uniform && parts[i] == parts[0]
	}
	if uniform {
		return f.Splat(parts[0], len(parts))
	}
	return f.Concat(parts...)
}
