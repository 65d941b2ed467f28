package arm64

import (
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

func (s *selector) Memory(v *ir.Value) {
	switch size := laneSize(v.Type); v.Op {
	case ir.OpLoad:
		s.DefineParts(v, s.load(v, s.addressFor(v.Args[0], v)))
	case ir.OpStore:
		s.store(v.Args[1], s.addressFor(v.Args[0], v.Args[1]))
	case ir.OpAtomic:
		s.Define(v, s.opImm(opAtomic, size, int64(v.Aux), s.Reg(v.Args[0]), s.Reg(v.Args[1])))
	case ir.OpCmpXchg:
		s.Define(v, s.op(opCmpXchg, size, s.Reg(v.Args[0]), s.Reg(v.Args[1]), s.Reg(v.Args[2])))
	case ir.OpFence:
		// Local memory belongs to one thread.
		if v.Aux != ir.FenceLocal {
			s.op(a64.DMB, 8)
		}
	}
}

func (s *selector) Scaled(index mir.Value, scale int64) (mir.Value, uint8) {
	shift := min(log2(scale), log2(vectorBytes))
	return s.multiply(index, scale>>shift, 8), 1 << shift
}

func (s *selector) Pointer(at mir.Address) mir.Value {
	if at.Area != mir.Pointer {
		place := s.operation(opAddress, 8, 0, mir.Memory)
		place.Area, place.Disp = at.Area, at.Disp
		at.Base, at.Disp = s.Constant(place), 0
	}
	if at.Index != mir.None {
		at.Base = s.opImm(a64.ADD, 8, log2(int64(at.Scale)), at.Base, at.Index)
	}
	return s.add(at.Base, int64(at.Disp), 8)
}

// addressFor returns the address of a pointer through which a value is about to move.
func (s *selector) addressFor(p, moved *ir.Value) mir.Address {
	at := s.Address(p)
	if at.Index != mir.None && s.Plan.Shape(moved).Parts() > 1 {
		return s.WithoutIndex(at)
	}
	return at
}

// access emits a load, or the store of a register. An address has an index or a displacement, never both,
// and can scale its index only by the size. The emitter deals with a displacement that is too large.
func (s *selector) access(op a64.Op, size int, at mir.Address, stored mir.Value) mir.Value {
	mayIndex := at.Area == mir.Pointer && at.Disp == 0 && (at.Scale == 1 || int(at.Scale) == size)
	if at.Index != mir.None && !mayIndex {
		at = s.WithoutIndex(at)
	}
	o := s.operation(op, size, 0, stored)
	o.SetAddress(at)
	return s.Emit(o)
}

func (s *selector) LoadRegister(class mir.Class, size uint8, at mir.Address) mir.Value {
	return s.access(either(class == mir.Vector, a64.VLDR, a64.LDR), int(size), at, mir.None)
}

func (s *selector) StoreRegister(r mir.Value, size uint8, at mir.Address) {
	s.access(either(s.Insts[r].Class == mir.Vector, a64.VSTR, a64.STR), int(size), at, r)
}

// load reads the whole of v from consecutive addresses.
func (s *selector) load(v *ir.Value, at mir.Address) []mir.Value {
	shape, elemSize := s.Plan.Shape(v), v.Type.ElemSize()
	return s.each(shape, func(i int) mir.Value {
		if backend.InGeneral(v.Type) {
			return s.access(either(s.IsSigned(v), a64.LDRS, a64.LDR), elemSize, at, mir.None)
		}
		return s.Unpack(s.loadBytes(at.Plus(shape.First(i)*elemSize), shape.Len(i)*elemSize), elemSize, vectorBytes, s.IsSigned(v))
	})
}

func (s *selector) store(v *ir.Value, at mir.Address) {
	shape, elemSize := s.Plan.Shape(v), v.Type.ElemSize()
	for i, r := range s.Parts(v) {
		s.SetLane(shape.First(i))
		if backend.InGeneral(v.Type) {
			s.access(a64.STR, elemSize, at, r)
		} else {
			s.storeBytes(at.Plus(shape.First(i)*elemSize), s.Pack(r, elemSize, vectorBytes), shape.Len(i)*elemSize)
		}
	}
}

// largestAccess returns the most of n bytes that one instruction can move.
func largestAccess(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

// loadBytes reads exactly n bytes into the start of a register.
func (s *selector) loadBytes(at mir.Address, n int) mir.Value {
	done := largestAccess(n)
	r := s.access(a64.VLDR, done, at, mir.None)
	for done < n {
		size := largestAccess(n - done)
		r = s.opImm(a64.INS, size, a64.Pair(done/size, 0), s.access(a64.VLDR, size, at.Plus(done), mir.None), r)
		done += size
	}
	return r
}

// storeBytes writes exactly the first n bytes of r.
func (s *selector) storeBytes(at mir.Address, r mir.Value, n int) {
	done := largestAccess(n)
	s.access(a64.VSTR, done, at, r)
	for done < n {
		size := largestAccess(n - done)
		s.access(a64.VSTR, size, at.Plus(done), s.opImm(a64.DUP, size, int64(done/size), r))
		done += size
	}
}
