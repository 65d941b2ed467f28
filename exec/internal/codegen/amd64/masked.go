package amd64

import (
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// These are the accesses to memory that obey a mask register with one instruction for each part.

// isRun reports whether the lanes are adjacent elements.
func isRun(a expand.Access) bool { return a.IsDense() && a.Fields() == 1 }

// maskedRun loads or stores adjacent elements of any size.
func (s *selector) maskedRun(a expand.Access) {
	shape, elemSize := s.Plan.Shape(a.Data()), a.ElemSize()
	masks, at := s.Shaped(a.Mask(), shape), s.addressFor(a.Pointer(), a.Data())
	load := byLane(elemSize, x86.VMOVUPS, x86.VMOVUPD)
	if elemSize < split.Narrow {
		load = unpackOp(elemSize, s.IsSigned(a.Value))
	}
	s.DefineParts(a.Value, s.Each(shape, func(i int, size uint8) mir.Value {
		mask, at := s.trim(masks[i], shape, i), at.Plus(shape.First(i)*elemSize)
		if a.IsStore() {
			return s.storeUnder(mask, storeOps[elemSize], size, at, s.Parts(a.Data())[i])
		}
		return s.loadUnder(mask, load, size, at)
	}))
}

// storeOps write the lanes of a register as elements of each size.
var storeOps = [...]x86.Op{1: x86.VPMOVDBStore, 2: x86.VPMOVDWStore, 4: x86.VMOVUPSStore, 8: x86.VMOVUPDStore}

func (s *selector) loadUnder(mask mir.Value, op x86.Op, size uint8, at mir.Address) mir.Value {
	o := operation(op+zeroing, size, 0, []mir.Value{mir.Memory})
	o.SetAddress(at)
	return s.under(mask, o)
}

func (s *selector) storeUnder(mask mir.Value, op x86.Op, size uint8, at mir.Address, r mir.Value) mir.Value {
	o := operation(op, size, 0, []mir.Value{mir.Memory, r})
	o.SetAddress(at)
	return s.under(mask, o)
}

// fitsScatter reports whether scatter instructions should do an access. Without a mask, separate stores
// are as quick.
func fitsScatter(a expand.Access) bool { return a.Op == ir.OpScatter && isMaskedIndexing(a) }

// fitsGather reports whether gather instructions should do an access. They are no quicker than separate loads, and for
// wide lanes are slower, but they spare the lanes that are off a safe address.
func (l Level) fitsGather(a expand.Access) bool {
	isNarrow := a.ElemSize() == split.Narrow && a.Where().Type.Kind == ir.KindI32
	return l.has(target.Gathers) && a.Op == ir.OpGather && isNarrow && isMaskedIndexing(a)
}

func isMaskedIndexing(a expand.Access) bool {
	wholeLanes := a.Fields() == 1 && a.ElemSize() >= split.Narrow
	scaleFits := a.Aux <= 8 && bits.OnesCount64(a.Aux) == 1
	return a.IsMasked() && wholeLanes && scaleFits
}

func (s *selector) gather(a expand.Access) []mir.Value {
	shape := s.Plan.Shape(a.Value)
	masks, at := s.Shaped(a.Mask(), shape), s.Indexable(a.Pointer())
	return s.Each(shape, func(i int, size uint8) mir.Value {
		at.Index, at.Scale = s.Parts(a.Where())[i], uint8(a.Aux)
		// The result replaces these zeros, and may not share a register with the indexes.
		zeros := s.Zeros()
		if at.Index == zeros {
			at.Index = s.op(x86.VPXOR, size, zeros, zeros)
		}
		o := operation(x86.VPGATHERDD, size, 0, []mir.Value{zeros, mir.Memory})
		o.SetAddress(at)
		return s.under(s.trim(masks[i], shape, i), o)
	})
}

func (s *selector) scatter(a expand.Access) {
	index, data := a.Where(), a.Data()
	shape := s.Plan.Layout(a.Lanes(), max(index.Type.ElemSize(), a.ElemSize()))
	masks, at := s.Shaped(a.Mask(), shape), s.Indexable(a.Pointer())
	op := byWidth(index.Type, x86.VPSCATTERDD, x86.VPSCATTERQD)
	s.Each(shape, func(i int, size uint8) mir.Value {
		part := func(v *ir.Value) mir.Value {
			if v.Type.ElemSize() < shape.LaneBytes {
				return s.piece(s.Parts(v)[i/2], i%2, ymmBytes)
			}
			return s.Parts(v)[i]
		}
		at.Index, at.Scale = part(index), uint8(a.Aux)
		return s.storeUnder(s.trim(masks[i], shape, i), byWidth(data.Type, op, op+1), size, at, part(data))
	})
}
