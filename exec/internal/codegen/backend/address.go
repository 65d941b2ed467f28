package backend

import (
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

// These limits keep the sum of an object's place, a folded offset and a lane's offset within 32 bits.
const (
	maxAreaBytes = 1 << 30
	maxOffset    = 1 << 28
)

func isSmallOffset(n int64) bool { return -maxOffset < n && n < maxOffset }

// object returns the address of an Alloca or Global.
func (s *Selector) object(v *ir.Value) mir.Address {
	if v.Op == ir.OpGlobal {
		g := v.Global()
		if number, isExternal := s.Image.external[g]; isExternal {
			load := Operation(s.Image.Target.LoadPointer, pointerBytes, 0, mir.Memory)
			load.SetAddress(s.Image.Pool.Import(number))
			return mir.Address{Area: mir.Pointer, Base: s.Constant(load)}
		}
		if g.Space == ir.SpaceLocal || g.Declared || int64(len(s.Image.Pool.Bytes))+g.Size > maxAreaBytes {
			s.fail("%s cannot be part of the code, which holds up to %d bytes of constants", g.Name, maxAreaBytes)
			return mir.Address{Area: mir.Data}
		}
		return s.Image.Pool.Global(g)
	}
	at, ok := s.locals[v]
	if !ok {
		variable := v.Variable()
		start := ir.AlignUp(s.LocalBytes, max(variable.Align, min(int64(s.Image.Target.VectorBytes), variable.Size&-variable.Size), 1))
		s.LocalBytes = start + variable.Size
		if s.LocalBytes > maxAreaBytes {
			s.fail("private variables take more than %d bytes", maxAreaBytes)
		}
		s.Image.FrameAlign = max(s.Image.FrameAlign, variable.Align)
		at = mir.Address{Area: mir.Locals, Disp: int32(start)}
		s.locals[v] = at
	}
	return at
}

// Address returns the memory operand for a pointer, absorbing the arithmetic that made it.
func (s *Selector) Address(p *ir.Value) mir.Address {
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
		at.Area, at.Base, at.Disp = object.Area, object.Base, at.Disp+object.Disp
	} else {
		at.Base = s.Reg(p)
	}
	return at
}

// absorb adds the offset of a PtrAdd to an address, if there is room for it.
func (s *Selector) absorb(at *mir.Address, p *ir.Value) bool {
	index, scale := p.Args[1], int64(p.Aux)
	displace := func(constant *ir.Value) bool {
		n := constant.Int()
		if !constant.IsConst() || !isSmallOffset(n) || !isSmallOffset(scale) {
			return false
		}
		disp := int64(at.Disp) + n*scale
		if !isSmallOffset(disp) {
			return false
		}
		at.Disp = int32(disp)
		return true
	}
	if displace(index) {
		return true
	}
	if at.Index != mir.None || !s.IsNear(p) {
		return false
	}
	for s.IsNear(index) {
		exact := index.Type == ir.I64 || index.Flags&ir.NoSignedWrap != 0
		extends := index.Op == ir.OpSExt && index.Args[0].Type == ir.I32
		if extends || index.Op == ir.OpAdd && exact && displace(index.Args[1]) {
			index = index.Args[0]
		} else {
			break
		}
	}
	at.Index, at.Scale = s.machine.Scaled(s.machine.Extend(index, true), scale)
	return true
}

// Indexable returns the address of a pointer in a form that has room for an index.
func (s *Selector) Indexable(p *ir.Value) mir.Address {
	at := s.Address(p)
	if at.Index == mir.None && at.Area != mir.Data {
		return at
	}
	return s.WithoutIndex(at)
}

// WithoutIndex returns the same address as a base and a displacement.
func (s *Selector) WithoutIndex(at mir.Address) mir.Address {
	disp := at.Disp
	if at.Area != mir.Pointer {
		disp = 0
	}
	return mir.Address{Area: mir.Pointer, Base: s.machine.Pointer(at.Plus(-int(disp))), Disp: disp}
}

// FixedStride returns the distance between the records of an access, if a displacement can reach a lane.
func FixedStride(a expand.Access, lane int) (bytes int, ok bool) {
	stride, ok := a.Stride()
	return stride, ok && lane < maxOffset>>20
}
