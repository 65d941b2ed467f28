package interp

import (
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// An observed machine keeps, for each row, the mask of the poisoned lanes: those that have undefined bits. That is
// nearly always empty, so an instruction costs a few operations for all its lanes together. Only a poisoned lane
// has a shadow value, which says which bits they are, and each operation propagates it to its result:
//
//	x      = 0x1234    shadow 0x00ff
//	x << 4 = 0x2340    shadow 0x0ff0
//	x >> 8 = 0x0012    shadow 0x0000, so it is defined
//
// Computing with undefined bits is no error, as vectors and structs often have unused parts. It is one to
// let them decide a branch or an address, or to hand them to the host.

// shadow is the undefined bits of a cell.
type shadow struct {
	bits   uint64
	origin Origin
}

func (m *Machine) startWatching(observe func(*Machine) Observer) {
	rows := len(m.cells) / m.width
	m.poisoned, m.shadows, m.known = make([]uint64, rows), make([][]shadow, rows), make([]byte, len(m.storage))
	for lane := range uint8(m.width) {
		m.setShadow(m.launch.Program.undefined, lane, shadow{bits: ^uint64(0)})
	}
	m.observer = observe(m)
}

// poisonedLanes returns the active lanes in which some of a value's components have undefined bits.
func (m *Machine) poisonedLanes(s slot, components int) (lanes uint64) {
	for k := range components {
		lanes |= m.poisoned[m.index(s.at(k))]
	}
	return lanes & m.mask
}

func (m *Machine) shadowOf(s slot, lane uint8) shadow {
	if i := m.index(s); m.poisoned[i]>>lane&1 != 0 {
		return m.shadows[i][lane]
	}
	return shadow{}
}

func (m *Machine) setShadow(s slot, lane uint8, d shadow) {
	i := m.index(s)
	m.poisoned[i] &^= 1 << lane
	if d.bits == 0 {
		return
	}
	if m.shadows[i] == nil {
		m.shadows[i] = make([]shadow, m.width)
	}
	m.poisoned[i] |= 1 << lane
	m.shadows[i][lane] = d
}

// define marks a value as defined in the active lanes.
func (m *Machine) define(s slot, components int) {
	for k := range components {
		m.poisoned[m.index(s.at(k))] &^= m.mask
	}
}

// poison makes all of a value undefined in one lane.
func (m *Machine) poison(s slot, t ir.Type, lane uint8, origin Origin) {
	for k := range t.Len() {
		m.setShadow(s.at(k), lane, shadow{allBits(t), origin})
	}
}

func allBits(t ir.Type) uint64 { return t.Wrap(^uint64(0)) }

func lanesOf(mask uint64) func(yield func(uint8) bool) {
	return func(yield func(uint8) bool) {
		for ; mask != 0 && yield(uint8(bits.TrailingZeros64(mask))); mask &= mask - 1 {
		}
	}
}

// watch is step for an observed machine.
func (m *Machine) watch(in *inst) {
	if m.watchMemory(in) {
		return
	}
	m.step(in)
	switch op := in.op; {
	case op == ir.OpCopy:
		m.propagateCopy(in)
	case op.Is(ir.Lanewise), op == ir.OpPtrAdd:
		m.propagateLanewise(in)
		m.checkOperands(in)
	case op == ir.OpBitcast:
		m.propagateBitcast(in)
	case op == ir.OpAlloca:
		m.undefine(in)
	case op == ir.OpFence, op == ir.OpLaneBarrier:
		m.observer.Fence(m.items())
	case op == ir.OpExchange, op == ir.OpBallot, op == ir.OpCombine:
		m.propagateAcrossLanes(in)
	default:
		m.define(in.dst, in.t.Len())
		for k := range in.from.Len() {
			for lane := range lanesOf(m.poisonedLanes(in.a.at(k), 1)) {
				m.poison(in.dst, in.t, lane, m.shadowOf(in.a.at(k), lane).origin)
			}
		}
	}
}

func (m *Machine) undefine(in *inst) {
	id := ObjectID(in.aux)
	for _, lane := range m.lanes {
		if o := &m.objects[id]; o.inRows {
			m.poison(in.dst, in.t, lane, Origin{Object: id})
		} else {
			m.poisonStorage(o.stored+int(m.copyOf(o, lane)), int(o.size))
		}
	}
}

func (m *Machine) propagateCopy(in *inst) {
	for k := range in.t.Len() {
		to, from := in.dst.at(k), in.a.at(k)
		poisoned := m.poisonedLanes(from, 1)
		m.poisoned[m.index(to)] &^= m.mask &^ poisoned
		for lane := range lanesOf(poisoned) {
			d := m.shadowOf(from, lane)
			if d.origin == (Origin{}) && in.value != nil { // a function ends without a result
				d.origin.Site = m.siteOf(in, lane)
			}
			d.bits &= allBits(in.t)
			m.setShadow(to, lane, d)
		}
	}
}

func (m *Machine) propagateLanewise(in *inst) {
	for k := range in.t.Len() {
		to, operands := in.dst.at(k), [...]slot{in.a.at(k), in.b.at(k), in.c.at(k)}
		m.poisoned[m.index(to)] &^= m.mask
		poisoned := m.poisoned[m.index(operands[0])] | m.poisoned[m.index(operands[1])] | m.poisoned[m.index(operands[2])]
		for lane := range lanesOf(poisoned & m.mask) {
			var values [len(operands)]uint64
			var shadows [len(operands)]shadow
			for i, s := range operands {
				values[i], shadows[i] = m.row(s)[lane], m.shadowOf(s, lane)
			}
			d := lanewiseShadow(in, values, shadows)
			d.bits &= allBits(in.t)
			m.setShadow(to, lane, d)
		}
	}
}

// lanewiseShadow returns the shadow of a lanewise operation's result. It is exact for the operations that mask, pack
// and choose; any other poisons the bits that an undefined one might reach.
func lanewiseShadow(in *inst, x [3]uint64, shadows [3]shadow) shadow {
	a, b := shadows[0].bits, shadows[1].bits
	d := shadow{bits: ^uint64(0)}
	for _, operand := range shadows {
		if operand.bits != 0 {
			d.origin = operand.origin
			break
		}
	}
	switch in.op {
	case ir.OpSelect:
		if a == 0 {
			return shadows[2-x[0]]
		}
	case ir.OpAnd:
		d.bits = a&b | a&x[1] | b&x[0]
	case ir.OpOr:
		d.bits = a&b | a&^x[1] | b&^x[0]
	case ir.OpXor:
		d.bits = a | b
	case ir.OpAdd, ir.OpSub:
		d.bits = a | b | -(a | b)
	case ir.OpMul:
		d.bits = a | b | -(a | b)
		if x[0]|a == 0 || x[1]|b == 0 { // a factor is a defined zero
			d.bits = 0
		}
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpRotL, ir.OpTrunc, ir.OpSExt:
		if b == 0 {
			d.bits = ir.Eval(in.op, in.t, in.from, a, x[1], 0)
		}
	case ir.OpFNeg, ir.OpFAbs:
		d.bits = a
	case ir.OpEq, ir.OpNe:
		if (x[0]^x[1])&^(a|b) != 0 {
			d.bits = 0
		}
	case ir.OpSLt, ir.OpSLe, ir.OpULt, ir.OpULe:
		var sign uint64
		if in.op == ir.OpSLt || in.op == ir.OpSLe {
			sign = in.from.SignBit()
		}
		left, right := x[0]^sign, x[1]^sign
		holds := func(left, right uint64) uint64 { return ir.Eval(in.op, in.t, in.from, left^sign, right^sign, 0) }
		d.bits = holds(left&^a, right|b) ^ holds(left|a, right&^b)
	}
	return d
}

func (m *Machine) propagateBitcast(in *inst) {
	m.define(in.dst, in.t.Len())
	for lane := range lanesOf(m.poisonedLanes(in.a, in.from.Len())) {
		m.joinShadows(in.dst, in.t, lane, m.splitShadows(in.a, in.from, lane))
	}
}

func (m *Machine) propagateAcrossLanes(in *inst) {
	m.define(in.dst, 1)
	poisoned := m.poisonedLanes(in.a, 1)
	for _, lane := range m.lanes {
		sources := poisoned
		switch span := ir.Combination(in.aux).Span(); {
		case in.op == ir.OpExchange:
			from := uint64(1) << (m.row(in.b)[lane] % ir.SubGroupSize)
			sources &= from
			if m.shadowOf(in.b, lane).bits != 0 {
				m.poison(in.dst, in.t, lane, m.shadowOf(in.b, lane).origin)
			} else if from&m.mask == 0 {
				m.poison(in.dst, in.t, lane, Origin{Site: m.siteOf(in, lane)})
			}
		case in.op == ir.OpBallot:
		case span == ir.SpanInclusive:
			sources &= 2<<lane - 1
		case span == ir.SpanExclusive:
			sources &= 1<<lane - 1
		default:
			sources &= (1<<span - 1) << (lane &^ uint8(span-1))
		}
		if sources == 0 {
			continue
		}
		d := m.shadowOf(in.a, uint8(bits.TrailingZeros64(sources)))
		switch in.op {
		case ir.OpBallot:
			d.bits = sources
		case ir.OpCombine:
			d.bits = allBits(in.t)
		}
		m.setShadow(in.dst, lane, d)
	}
}

// checkOperands looks for the user's divisions by zero and indexes beyond an array.
func (m *Machine) checkOperands(in *inst) {
	switch {
	case in.frame.builtIn:
	case in.op.In(ir.ClassDivision):
		for k := range in.t.Len() {
			divisor := m.row(in.b.at(k))
			for lane := range lanesOf(m.mask &^ m.poisonedLanes(in.b.at(k), 1)) {
				if divisor[lane] == 0 {
					m.observer.DivisionByZero(m.item(lane))
				}
			}
		}
	case in.op == ir.OpPtrAdd && in.value.Sym != nil:
		length, _ := in.value.Sym.(ir.ArrayLen)
		for lane := range lanesOf(m.mask &^ m.poisonedLanes(in.dst, 1)) {
			if index := in.value.Args[1].Type.Signed(m.row(in.b)[lane]); uint64(index) >= uint64(length) {
				m.observer.IndexOutside(m.item(lane), m.row(in.a)[lane], index)
			}
		}
	}
}

// requireDefined reports the lanes in which the first operand is undefined, and returns them. How a built-in finds its
// result is not the user's concern, so if excused it poisons that instead, by way of its return address.
func (m *Machine) requireDefined(in *inst, operand slot, use Use, excused bool) uint64 {
	poisoned := m.poisonedLanes(operand, 1)
	for lane := range lanesOf(poisoned) {
		if d := m.shadowOf(operand, lane); excused {
			m.setShadow(in.frame.link, lane, d)
		} else {
			m.observer.Undefined(&Undefined{Use: use, Item: m.item(lane), Origin: d.origin})
		}
	}
	return poisoned
}

// watchTransfer comes before an instruction that transfers control.
func (m *Machine) watchTransfer(in *inst) {
	switch {
	case in.op == ir.OpBranch:
		m.requireDefined(in, in.a, UsedInBranch, in.frame.builtIn)
	case in.op == ir.OpBarrier, in.op == ir.OpReturn && in.frame == m.launch.Program.entry:
		m.observer.Stop(m.items())
	case in.op == ir.OpReturn:
		for lane := range lanesOf(m.poisonedLanes(in.frame.link, 1)) {
			m.poison(in.frame.result, in.from, lane, m.shadowOf(in.frame.link, lane).origin)
		}
	}
}
