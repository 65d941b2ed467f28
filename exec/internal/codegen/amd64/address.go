package amd64

import (
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

// These limits keep the sum of an object's place, a folded offset and a lane's offset within 32 bits.
const (
	maxAreaBytes = 1 << 30
	maxOffset    = 1 << 28
)

// object returns the address of an Alloca or Global.
func (s *selector) object(v *ir.Value) mir.Address {
	if v.Op == ir.OpGlobal {
		g := v.Global()
		if g.Space == ir.SpaceLocal || g.Declared || int64(len(s.image.pool.Bytes))+g.Size > maxAreaBytes {
			s.fail("%s cannot be part of the code, which holds up to %d bytes of constants", g.Name, maxAreaBytes)
			return mir.Address{Area: mir.Data}
		}
		return s.image.pool.Global(g)
	}
	at, ok := s.locals[v]
	if !ok {
		variable := v.Variable()
		start := mir.AlignUp(s.LocalBytes, max(variable.Align, min(int64(s.vectorBytes), variable.Size&-variable.Size), 1))
		if s.LocalBytes = start + variable.Size; s.LocalBytes > maxAreaBytes {
			s.fail("private variables take more than %d bytes", maxAreaBytes)
		}
		s.image.frameAlign = max(s.image.frameAlign, variable.Align)
		at = mir.Address{Area: mir.Locals, Disp: int32(start)}
		s.locals[v] = at
	}
	return at
}

// address returns the memory operand for a pointer, absorbing the arithmetic that made it.
func (s *selector) address(p *ir.Value) mir.Address {
	at := mir.Address{Area: mir.Pointer}
	for {
		if p.Op == ir.OpBitcast {
			p = p.Args[0]
		} else if p.Op == ir.OpPtrAdd && s.absorb(&at, p) {
			p = p.Args[0]
		} else {
			break
		}
	}
	if p.Op == ir.OpAlloca || p.Op == ir.OpGlobal && at.Index == mir.None {
		object := s.object(p)
		at.Area, at.Disp = object.Area, at.Disp+object.Disp
	} else {
		at.Base = s.reg(p)
	}
	return at
}

// absorb adds the offset of a PtrAdd to an address, if there is room for it.
func (s *selector) absorb(at *mir.Address, p *ir.Value) bool {
	index, scale := p.Args[1], int64(p.Aux)
	displace := func(constant *ir.Value) bool {
		n := constant.Int()
		if !constant.IsConst() || n <= -maxOffset || n >= maxOffset || scale >= maxOffset {
			return false
		}
		disp := int64(at.Disp) + n*scale
		if disp <= -maxOffset || disp >= maxOffset {
			return false
		}
		at.Disp = int32(disp)
		return true
	}
	if displace(index) {
		return true
	}
	if at.Index != mir.None || !s.isNear(p) {
		return false
	}
	for s.isNear(index) {
		exact := index.Type == ir.I64 || index.Flags&ir.NoSignedWrap != 0
		if index.Op == ir.OpSExt && index.Args[0].Type == ir.I32 || index.Op == ir.OpAdd && exact && displace(index.Args[1]) {
			index = index.Args[0]
		} else {
			break
		}
	}
	at.Index, at.Scale = s.scaled(s.extend(index, true), scale)
	return true
}

// scaled returns an index register and a scale that an address can hold, with the product index*scale.
func (s *selector) scaled(index mir.Value, scale int64) (mir.Value, uint8) {
	shift := min(bits.TrailingZeros64(uint64(scale)), 3)
	return s.multiply(index, scale>>shift, 8), 1 << shift
}

// pointer returns an address in a register.
func (s *selector) pointer(at mir.Address) mir.Value {
	o := operation(x86.LEA, 8, 0, []mir.Value{mir.Memory})
	switch o.SetAddress(at); {
	case at.Area == mir.Pointer && at.Scale == 1 && at.Disp == 0:
		return s.op(x86.ADD, 8, at.Base, at.Index)
	case at.Index != mir.None:
		return s.Emit(o)
	case at.Area != mir.Pointer:
		return s.Constant(o)
	case at.Disp != 0:
		return s.opImm(x86.ADDI, 8, int(at.Disp), at.Base)
	}
	return at.Base
}

// addressFor returns the address of a pointer through which a value is about to move. Many processors
// split a vector instruction with an index in two, so several of them first add it up.
func (s *selector) addressFor(p, moved *ir.Value) mir.Address {
	const shared = 3
	at := s.address(p)
	if at.Index != mir.None && s.plan.Shape(moved).Parts() >= shared {
		return s.withoutIndex(at)
	}
	return at
}

// indexable returns the address of a pointer in a form that has room for an index.
func (s *selector) indexable(p *ir.Value) mir.Address {
	at := s.address(p)
	if at.Index == mir.None && at.Area != mir.Data {
		return at
	}
	return s.withoutIndex(at)
}

func (s *selector) withoutIndex(at mir.Address) mir.Address {
	disp := at.Disp
	if at.Area != mir.Pointer {
		disp = 0
	}
	return mir.Address{Area: mir.Pointer, Base: s.pointer(at.Plus(-int(disp))), Disp: disp}
}
