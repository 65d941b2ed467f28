package interp

import (
	"math"

	"github.com/weftcl/weft/internal/ir"
)

// The loops of this file index rows modulo their length, which spares the bounds checks.

// lanewise runs the commonest operations in loops of their own, and leaves the others to ir.Eval.
func (m *Machine) lanewise(in *inst) {
	for k := range in.t.Len() {
		d, a, b, c := m.row(in.dst.at(k)), m.row(in.a.at(k)), m.row(in.b.at(k)), m.row(in.c.at(k))
		switch {
		case in.op == ir.OpSelect:
			each(m.lanes, func(i uint8) { d[i] = c[i] ^ (b[i]^c[i])&-a[i] })
			continue
		case in.from.Kind == ir.KindF32 && singles(in.op, m.lanes, d, a, b, c):
			continue
		case in.from.Kind == ir.KindF64 && doubles(in.op, m.lanes, d, a, b, c):
			continue
		case integers(in, m.lanes, d, a, b):
			continue
		}
		each(m.lanes, func(i uint8) { d[i] = ir.Eval(in.op, in.t, in.from, a[i], b[i], c[i]) })
	}
}

// each is inlined together with its argument.
func each(lanes []uint8, do func(lane uint8)) {
	for _, lane := range lanes {
		do(lane % maxLanes)
	}
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func integers(in *inst, lanes []uint8, d, a, b *row) bool {
	wrap, sign, count := in.t.Wrap(math.MaxUint64), in.from.SignBit(), uint64(in.from.Bits()-1)&63
	switch in.op {
	case ir.OpAdd:
		each(lanes, func(i uint8) { d[i] = (a[i] + b[i]) & wrap })
	case ir.OpSub:
		each(lanes, func(i uint8) { d[i] = (a[i] - b[i]) & wrap })
	case ir.OpMul:
		each(lanes, func(i uint8) { d[i] = a[i] * b[i] & wrap })
	case ir.OpAnd:
		each(lanes, func(i uint8) { d[i] = a[i] & b[i] })
	case ir.OpOr:
		each(lanes, func(i uint8) { d[i] = a[i] | b[i] })
	case ir.OpXor:
		each(lanes, func(i uint8) { d[i] = a[i] ^ b[i] })
	case ir.OpShl:
		each(lanes, func(i uint8) { d[i] = a[i] << (b[i] & count) & wrap })
	case ir.OpLShr:
		each(lanes, func(i uint8) { d[i] = a[i] >> (b[i] & count) })
	case ir.OpAShr:
		each(lanes, func(i uint8) { d[i] = uint64(int64(a[i]^sign-sign)>>(b[i]&count)) & wrap })
	case ir.OpRotL:
		each(lanes, func(i uint8) { d[i] = (a[i]<<(b[i]&count) | a[i]>>(-b[i]&count)) & wrap })
	case ir.OpEq:
		each(lanes, func(i uint8) { d[i] = truth(a[i] == b[i]) })
	case ir.OpNe:
		each(lanes, func(i uint8) { d[i] = truth(a[i] != b[i]) })
	case ir.OpSLt:
		each(lanes, func(i uint8) { d[i] = truth(a[i]^sign < b[i]^sign) })
	case ir.OpSLe:
		each(lanes, func(i uint8) { d[i] = truth(a[i]^sign <= b[i]^sign) })
	case ir.OpULt:
		each(lanes, func(i uint8) { d[i] = truth(a[i] < b[i]) })
	case ir.OpULe:
		each(lanes, func(i uint8) { d[i] = truth(a[i] <= b[i]) })
	case ir.OpTrunc:
		each(lanes, func(i uint8) { d[i] = a[i] & wrap })
	case ir.OpSExt:
		each(lanes, func(i uint8) { d[i] = (a[i] ^ sign - sign) & wrap })
	default:
		return false
	}
	return true
}

// Each operation stores its bits, so Go has no chance to fuse two of them.

func single(bits uint64) float32  { return math.Float32frombits(uint32(bits)) }
func fromSingle(x float32) uint64 { return uint64(math.Float32bits(x)) }

func singles(op ir.Op, lanes []uint8, d, a, b, c *row) bool {
	switch op {
	case ir.OpFAdd:
		each(lanes, func(i uint8) { d[i] = fromSingle(single(a[i]) + single(b[i])) })
	case ir.OpFSub:
		each(lanes, func(i uint8) { d[i] = fromSingle(single(a[i]) - single(b[i])) })
	case ir.OpFMul:
		each(lanes, func(i uint8) { d[i] = fromSingle(single(a[i]) * single(b[i])) })
	case ir.OpFDiv:
		each(lanes, func(i uint8) { d[i] = fromSingle(single(a[i]) / single(b[i])) })
	case ir.OpFMA:
		each(lanes, func(i uint8) { d[i] = fromSingle(ir.FMA32(single(a[i]), single(b[i]), single(c[i]))) })
	case ir.OpFLt:
		each(lanes, func(i uint8) { d[i] = truth(single(a[i]) < single(b[i])) })
	case ir.OpFLe:
		each(lanes, func(i uint8) { d[i] = truth(single(a[i]) <= single(b[i])) })
	default:
		return false
	}
	return true
}

func double(bits uint64) float64 { return math.Float64frombits(bits) }

func doubles(op ir.Op, lanes []uint8, d, a, b, c *row) bool {
	switch op {
	case ir.OpFAdd:
		each(lanes, func(i uint8) { d[i] = math.Float64bits(double(a[i]) + double(b[i])) })
	case ir.OpFSub:
		each(lanes, func(i uint8) { d[i] = math.Float64bits(double(a[i]) - double(b[i])) })
	case ir.OpFMul:
		each(lanes, func(i uint8) { d[i] = math.Float64bits(double(a[i]) * double(b[i])) })
	case ir.OpFMA:
		each(lanes, func(i uint8) { d[i] = math.Float64bits(math.FMA(double(a[i]), double(b[i]), double(c[i]))) })
	default:
		return false
	}
	return true
}

func (m *Machine) copy(in *inst) {
	for k := range in.t.Len() {
		d, a := m.row(in.dst.at(k)), m.row(in.a.at(k))
		if len(m.lanes) == maxLanes {
			*d = *a
		} else {
			each(m.lanes, func(i uint8) { d[i] = a[i] })
		}
	}
}

func (m *Machine) ptrAdd(in *inst) {
	d, pointer, index := m.row(in.dst), m.row(in.a), m.row(in.b)
	sign, scale := in.value.Args[1].Type.SignBit(), in.aux
	each(m.lanes, func(i uint8) { d[i] = pointer[i] + (index[i]^sign-sign)*scale })
}

// bitcast joins or splits components, the lowest first.
func (m *Machine) bitcast(in *inst) {
	to, from, wrap := in.t.Bits(), in.from.Bits(), in.t.Wrap(math.MaxUint64)
	for k := range in.t.Len() {
		d, first, shift := m.row(in.dst.at(k)), k*to/from, k*to%from
		a := m.row(in.a.at(first))
		each(m.lanes, func(i uint8) { d[i] = a[i] >> shift & wrap })
		for part := 1; part < to/from; part++ {
			a := m.row(in.a.at(first + part))
			each(m.lanes, func(i uint8) { d[i] |= a[i] << (part * from) })
		}
	}
}

// reduce folds the components of a mask.
func (m *Machine) reduce(in *inst) {
	d := m.row(in.dst)
	each(m.lanes, func(i uint8) { d[i] = truth(in.op == ir.OpAll) })
	for k := range in.from.Len() {
		a := m.row(in.a.at(k))
		switch in.op {
		case ir.OpAny:
			each(m.lanes, func(i uint8) { d[i] |= a[i] })
		case ir.OpAll:
			each(m.lanes, func(i uint8) { d[i] &= a[i] })
		default:
			each(m.lanes, func(i uint8) { d[i] |= a[i] << k })
		}
	}
}
