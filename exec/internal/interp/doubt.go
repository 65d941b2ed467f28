package interp

import (
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// An observed machine keeps, for each row, the mask of the lanes that have undefined bits. That is nearly
// always empty, so an instruction costs a few operations for all its lanes together. Only the lanes in the
// mask have a doubt, which says which bits they are.
//
// Computing with undefined bits is no error, as vectors and structs often have unused parts. It is one to
// let them decide a branch or an address, or to hand them to the host.

// doubt is the undefined bits of a cell.
type doubt struct {
	bits   uint64
	origin Origin
}

func (m *Machine) startWatching(observe func(*Machine) Observer) {
	rows := len(m.cells) / m.width
	m.doubtful, m.doubts, m.known = make([]uint64, rows), make([][]doubt, rows), make([]byte, len(m.storage))
	for lane := range uint8(m.width) {
		m.setDoubt(m.launch.Program.undefined, lane, doubt{bits: ^uint64(0)})
	}
	m.observer = observe(m)
}

// doubtfulLanes returns the active lanes in which some of a value's components have undefined bits.
func (m *Machine) doubtfulLanes(s slot, components int) (lanes uint64) {
	for k := range components {
		lanes |= m.doubtful[m.index(s.at(k))]
	}
	return lanes & m.mask
}

func (m *Machine) doubtOf(s slot, lane uint8) doubt {
	if i := m.index(s); m.doubtful[i]>>lane&1 != 0 {
		return m.doubts[i][lane]
	}
	return doubt{}
}

func (m *Machine) setDoubt(s slot, lane uint8, d doubt) {
	i := m.index(s)
	if m.doubtful[i] &^= 1 << lane; d.bits == 0 {
		return
	}
	if m.doubts[i] == nil {
		m.doubts[i] = make([]doubt, m.width)
	}
	m.doubtful[i] |= 1 << lane
	m.doubts[i][lane] = d
}

// define marks a value as defined in the active lanes.
func (m *Machine) define(s slot, components int) {
	for k := range components {
		m.doubtful[m.index(s.at(k))] &^= m.mask
	}
}

// spoil makes all of a value undefined in one lane.
func (m *Machine) spoil(s slot, t ir.Type, lane uint8, origin Origin) {
	for k := range t.Len() {
		m.setDoubt(s.at(k), lane, doubt{allBits(t), origin})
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
		m.carryCopy(in)
	case op.Is(ir.Lanewise), op == ir.OpPtrAdd:
		m.carryLanewise(in)
		m.checkOperands(in)
	case op == ir.OpBitcast:
		m.carryBitcast(in)
	case op == ir.OpAlloca:
		m.undefine(in)
	case op == ir.OpFence, op == ir.OpLaneBarrier:
		m.observer.Fence(m.items())
	case op == ir.OpExchange, op == ir.OpBallot, op == ir.OpCombine:
		m.carryAcrossLanes(in)
	default:
		m.define(in.dst, in.t.Len())
		for k := range in.from.Len() {
			for lane := range lanesOf(m.doubtfulLanes(in.a.at(k), 1)) {
				m.spoil(in.dst, in.t, lane, m.doubtOf(in.a.at(k), lane).origin)
			}
		}
	}
}

func (m *Machine) undefine(in *inst) {
	id := ObjectID(in.aux)
	for _, lane := range m.lanes {
		if o := &m.objects[id]; o.inRows {
			m.spoil(in.dst, in.t, lane, Origin{Object: id})
		} else {
			m.forget(o.stored+int(m.copyOf(o, lane)), int(o.size))
		}
	}
}

func (m *Machine) carryCopy(in *inst) {
	for k := range in.t.Len() {
		to, from := in.dst.at(k), in.a.at(k)
		doubtful := m.doubtfulLanes(from, 1)
		m.doubtful[m.index(to)] &^= m.mask &^ doubtful
		for lane := range lanesOf(doubtful) {
			d := m.doubtOf(from, lane)
			if d.origin == (Origin{}) && in.value != nil { // a function ends without a result
				d.origin.Site = m.siteOf(in, lane)
			}
			d.bits &= allBits(in.t)
			m.setDoubt(to, lane, d)
		}
	}
}

func (m *Machine) carryLanewise(in *inst) {
	for k := range in.t.Len() {
		to, operands := in.dst.at(k), [...]slot{in.a.at(k), in.b.at(k), in.c.at(k)}
		m.doubtful[m.index(to)] &^= m.mask
		doubtful := m.doubtful[m.index(operands[0])] | m.doubtful[m.index(operands[1])] | m.doubtful[m.index(operands[2])]
		for lane := range lanesOf(doubtful & m.mask) {
			var values [len(operands)]uint64
			var doubts [len(operands)]doubt
			for i, s := range operands {
				values[i], doubts[i] = m.row(s)[lane], m.doubtOf(s, lane)
			}
			d := spread(in, values, doubts)
			d.bits &= allBits(in.t)
			m.setDoubt(to, lane, d)
		}
	}
}

// spread returns the doubt of a lanewise operation's result. It is exact for the operations that mask, pack
// and choose; any other spoils the bits that an undefined one might reach.
func spread(in *inst, x [3]uint64, doubts [3]doubt) doubt {
	a, b := doubts[0].bits, doubts[1].bits
	d := doubt{bits: ^uint64(0)}
	for _, operand := range doubts {
		if operand.bits != 0 {
			d.origin = operand.origin
			break
		}
	}
	switch in.op {
	case ir.OpSelect:
		if a == 0 {
			return doubts[2-x[0]]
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
		if d.bits = a | b | -(a | b); x[0]|a == 0 || x[1]|b == 0 {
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

func (m *Machine) carryBitcast(in *inst) {
	m.define(in.dst, in.t.Len())
	for lane := range lanesOf(m.doubtfulLanes(in.a, in.from.Len())) {
		m.unpack(in.dst, in.t, lane, m.pack(in.a, in.from, lane))
	}
}

func (m *Machine) carryAcrossLanes(in *inst) {
	m.define(in.dst, 1)
	doubtful := m.doubtfulLanes(in.a, 1)
	for _, lane := range m.lanes {
		sources := doubtful
		switch span := ir.Combination(in.aux).Span(); {
		case in.op == ir.OpExchange:
			from := uint64(1) << (m.row(in.b)[lane] % ir.SubGroupSize)
			if sources &= from; m.doubtOf(in.b, lane).bits != 0 {
				m.spoil(in.dst, in.t, lane, m.doubtOf(in.b, lane).origin)
			} else if from&m.mask == 0 {
				m.spoil(in.dst, in.t, lane, Origin{Site: m.siteOf(in, lane)})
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
		d := m.doubtOf(in.a, uint8(bits.TrailingZeros64(sources)))
		switch in.op {
		case ir.OpBallot:
			d.bits = sources
		case ir.OpCombine:
			d.bits = allBits(in.t)
		}
		m.setDoubt(in.dst, lane, d)
	}
}

// checkOperands looks for the user's divisions by zero and indexes beyond an array.
func (m *Machine) checkOperands(in *inst) {
	switch {
	case in.frame.builtIn:
	case in.op.In(ir.ClassDivision):
		for k := range in.t.Len() {
			divisor := m.row(in.b.at(k))
			for lane := range lanesOf(m.mask &^ m.doubtfulLanes(in.b.at(k), 1)) {
				if divisor[lane] == 0 {
					m.observer.DivisionByZero(m.item(lane))
				}
			}
		}
	case in.op == ir.OpPtrAdd && in.value.Sym != nil:
		length, _ := in.value.Sym.(ir.ArrayLen)
		for lane := range lanesOf(m.mask &^ m.doubtfulLanes(in.dst, 1)) {
			if index := in.value.Args[1].Type.Signed(m.row(in.b)[lane]); uint64(index) >= uint64(length) {
				m.observer.IndexOutside(m.item(lane), m.row(in.a)[lane], index)
			}
		}
	}
}

// demand reports the lanes in which the first operand is undefined, and returns them. How a built-in finds its
// result is not the user's concern, so if excused it spoils that instead, by way of its return address.
func (m *Machine) demand(in *inst, operand slot, use Use, excused bool) uint64 {
	doubtful := m.doubtfulLanes(operand, 1)
	for lane := range lanesOf(doubtful) {
		if d := m.doubtOf(operand, lane); excused {
			m.setDoubt(in.frame.link, lane, d)
		} else {
			m.observer.Undefined(&Undefined{Use: use, Item: m.item(lane), Origin: d.origin})
		}
	}
	return doubtful
}

// watchTransfer comes before an instruction that transfers control.
func (m *Machine) watchTransfer(in *inst) {
	switch {
	case in.op == ir.OpBranch:
		m.demand(in, in.a, UsedInBranch, in.frame.builtIn)
	case in.op == ir.OpBarrier, in.op == ir.OpReturn && in.frame == m.launch.Program.entry:
		m.observer.Stop(m.items())
	case in.op == ir.OpReturn:
		for lane := range lanesOf(m.doubtfulLanes(in.frame.link, 1)) {
			m.spoil(in.frame.result, in.from, lane, m.doubtOf(in.frame.link, lane).origin)
		}
	}
}
