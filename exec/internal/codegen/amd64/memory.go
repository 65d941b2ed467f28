package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

func (s *selector) Memory(v *ir.Value) {
	switch v.Op {
	case ir.OpLoad:
		s.DefineParts(v, s.load(v, s.addressFor(v.Args[0], v)))
	case ir.OpStore:
		s.nonTemporal = v.Flags&ir.NonTemporal != 0
		s.store(v.Args[1], s.addressFor(v.Args[0], v.Args[1]))
		s.nonTemporal = false
	case ir.OpAtomic:
		op := x86.XADD
		if ir.AtomicOp(v.Aux) == ir.AtomicXchg {
			op = x86.XCHG
		}
		s.Define(v, s.opAt(opAtomic, backend.ScalarSize(v.Type), s.Address(v.Args[0]), int(op), s.Reg(v.Args[1]), mir.Memory))
	case ir.OpCmpXchg:
		s.Define(v, s.opAt(opCmpXchg, backend.ScalarSize(v.Type), s.Address(v.Args[0]), 0, s.Reg(v.Args[1]), s.Reg(v.Args[2]), mir.Memory))
	case ir.OpPrefetch:
		s.opAt(x86.PREFETCH, 8, s.Address(v.Args[0]), 0, mir.Memory)
	case ir.OpFence:
		// Local memory belongs to one thread, and the processor reorders only a store with a later load.
		if o, named := v.Ordering(); v.Aux != ir.FenceLocal && (!named || o.Order == ir.OrderSeqCst) {
			s.op(opFence, 0)
		}
	}
}

// wholeMoves gives the instructions that load and store a register of each class.
var wholeMoves = [mir.NumClasses]struct{ load, store x86.Op }{
	mir.General: {x86.MOV, x86.MOVStore}, mir.Vector: {x86.VMOVUPS, x86.VMOVUPSStore}, mir.Mask: {x86.KMOVW, x86.KMOVWStore},
}

func (s *selector) LoadRegister(class mir.Class, size uint8, at mir.Address) mir.Value {
	return s.opAt(wholeMoves[class].load, size, at, 0, mir.Memory)
}

func (s *selector) StoreRegister(r mir.Value, size uint8, at mir.Address) {
	s.opAt(wholeMoves[s.Insts[r].Class].store, size, at, 0, mir.Memory, r)
}

// load reads the whole of v from consecutive addresses.
func (s *selector) load(v *ir.Value, at mir.Address) []mir.Value {
	s.loadPacked(v, at)
	shape, elemSize := s.Plan.Shape(v), v.Type.ElemSize()
	return s.Each(shape, func(i int, size uint8) mir.Value {
		if backend.InGeneral(v.Type) && elemSize < 4 && s.IsSigned(v) {
			return s.opAt([...]x86.Op{1: x86.MOVSX8, 2: x86.MOVSX16}[elemSize], 8, at, 0, mir.Memory)
		}
		if backend.InGeneral(v.Type) {
			op := [...]x86.Op{1: x86.MOVZX8, 2: x86.MOVZX16, 4: x86.MOV, 8: x86.MOV}[elemSize]
			return s.opAt(op, backend.ScalarSize(v.Type), at, 0, mir.Memory)
		}
		r := s.loadBytes(at.Plus(shape.First(i)*elemSize), shape.Len(i)*elemSize)
		if elemSize < shape.LaneBytes {
			return s.Unpack(r, elemSize, size, s.IsSigned(v))
		}
		return r
	})
}

func (s *selector) store(v *ir.Value, at mir.Address) {
	if s.storePacked(v, at) {
		return
	}
	shape, elemSize := s.Plan.Shape(v), v.Type.ElemSize()
	for i, r := range s.Parts(v) {
		s.SetLane(shape.First(i))
		if backend.InGeneral(v.Type) {
			op := [...]x86.Op{1: x86.MOVStore8, 2: x86.MOVStore16, 4: x86.MOVStore, 8: x86.MOVStore}[elemSize]
			s.opAt(op, backend.ScalarSize(v.Type), at, 0, mir.Memory, r)
			continue
		}
		if elemSize < shape.LaneBytes {
			r = s.Pack(r, elemSize, backend.VectorSize(shape.Bytes(i)))
		}
		s.storeBytes(at.Plus(shape.First(i)*elemSize), r, shape.Len(i)*elemSize)
	}
}

// The instructions that move one element of a register's first block from or to memory, by its size.
var (
	insertOps  = [...]x86.Op{1: x86.VPINSRB, 2: x86.VPINSRW, 4: x86.VPINSRD, 8: x86.VPINSRQ}
	extractOps = [...]x86.Op{1: x86.VPEXTRBStore, 2: x86.VPEXTRWStore, 4: x86.VPEXTRDStore}
)

// loadBytes reads exactly n bytes into the start of a register.
func (s *selector) loadBytes(at mir.Address, n int) mir.Value {
	var r mir.Value
	done, size := 0, int(backend.VectorSize(n))
	switch {
	case n == size:
		return s.opAt(x86.VMOVUPS, uint8(n), at, 0, mir.Memory)
	case n > xmmBytes:
		return s.join(s.loadBytes(at, size/2), s.loadBytes(at.Plus(size/2), n-size/2), uint8(size))
	case n >= 8:
		r, done = s.opAt(x86.VMOVQ, xmmBytes, at, 0, mir.Memory), 8
	case n >= 4:
		r, done = s.opAt(x86.VMOVD, xmmBytes, at, 0, mir.Memory), 4
	default:
		r = s.Zeros()
	}
	for size := 4; size > 0; size /= 2 {
		if n-done >= size {
			r = s.opAt(insertOps[size], xmmBytes, at.Plus(done), done/size, r, mir.Memory)
			done += size
		}
	}
	return r
}

// storeBytes writes exactly the first n bytes of r.
func (s *selector) storeBytes(at mir.Address, r mir.Value, n int) {
	o := s.Insts[r].Operation
	switch op, size := x86.Op(o.Op), int(backend.VectorSize(n)); {
	case n == size && s.nonTemporal:
		s.opAt(x86.VMOVNTPS, uint8(n), at, 0, mir.Memory, r)
	case n == xmmBytes && op == x86.VEXTRACTF128:
		s.opAt(x86.VEXTRACTF128Store, o.Size, at, int(o.Imm), mir.Memory, o.Args[0])
	case n == ymmBytes && op == x86.VEXTRACTF64X4:
		s.opAt(x86.VEXTRACTF64X4Store, o.Size, at, int(o.Imm), mir.Memory, o.Args[0])
	case n == size:
		s.opAt(x86.VMOVUPSStore, uint8(n), at, 0, mir.Memory, r)
	case n > xmmBytes:
		s.storeBytes(at, r, size/2)
		s.storeBytes(at.Plus(size/2), s.piece(r, 1, size/2), n-size/2)
	default:
		for size, done := 8, 0; size > 0; size /= 2 {
			if n-done >= size {
				s.storeElement(at.Plus(done), r, size, done)
				done += size
			}
		}
	}
}

// storeElement writes size bytes from an offset in the first block of r.
func (s *selector) storeElement(at mir.Address, r mir.Value, size, offset int) {
	switch {
	case size == 8 && offset == 0:
		s.opAt(x86.VMOVQStore, xmmBytes, at, 0, mir.Memory, r)
	case size == 8:
		s.opAt(x86.VMOVHPSStore, xmmBytes, at, 0, mir.Memory, r)
	case size == 4 && offset == 0:
		s.opAt(x86.VMOVDStore, xmmBytes, at, 0, mir.Memory, r)
	default:
		s.opAt(extractOps[size], xmmBytes, at, offset/size, mir.Memory, r)
	}
}
