package backend

import (
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

func (s *Selector) parameters(f *ir.Func) {
	at, target := mir.Address{Area: mir.Incoming}, s.Image.Target
	for i, param := range f.Params {
		switch {
		case !s.isEntry:
			s.values[param.ID], at = s.receive(param.Type, at)
		case i < len(target.EntryRegisters) && InGeneral(param.Type):
			s.Define(param, s.Emit(Operation(target.Argument, pointerBytes, int64(target.EntryRegisters[i]))))
		default:
			s.fail("the entry %s may take at most four integers", f.Name)
			s.values[param.ID], _ = s.receive(param.Type, at)
		}
	}
}

func (s *Selector) result(v *ir.Value) {
	result := mir.None
	switch {
	case len(v.Args) == 0:
	case !s.isEntry:
		s.send(v.Args[0], mir.Address{Area: mir.Incoming})
	case InGeneral(v.Args[0].Type):
		result = s.machine.Extend(v.Args[0], false)
	default:
		s.fail("the entry %s may give only an integer", v.Block.Func.Name)
	}
	s.Emit(Operation(s.Image.Target.Return, pointerBytes, 0, result))
}

func (s *Selector) call(v *ir.Value, transfer mir.Operation) {
	start := mir.Address{Area: mir.Outgoing}
	at := start
	for _, arg := range v.Args {
		at = s.send(arg, at)
	}
	bytes := at.Disp
	s.Emit(transfer)
	if v.Type != ir.Void {
		s.values[v.ID], at = s.receive(v.Type, start)
		bytes = max(bytes, at.Disp)
	}
	s.OutgoingBytes = max(s.OutgoingBytes, ir.AlignUp(int64(bytes), int64(s.Image.Target.VectorBytes)))
}

// nextSlot returns an aligned place from at on, and moves at past it.
func nextSlot(at *mir.Address, size uint8) mir.Address {
	at.Disp = int32(ir.AlignUp(int64(at.Disp), int64(size))) + int32(size)
	return at.Plus(-int(size))
}

// send stores an argument or result, and returns the place of the next.
func (s *Selector) send(v *ir.Value, at mir.Address) mir.Address {
	shape := s.Plan.ShapeOf(v.Type)
	for i, part := range s.Shaped(v, shape) {
		_, size := s.register(v.Type, VectorSize(shape.Bytes(i)))
		s.machine.StoreRegister(part, size, nextSlot(&at, size))
	}
	return at
}

// receive is the opposite of send.
func (s *Selector) receive(t ir.Type, at mir.Address) ([]mir.Value, mir.Address) {
	parts := s.Each(s.Plan.ShapeOf(t), func(_ int, vectorSize uint8) mir.Value {
		class, size := s.register(t, vectorSize)
		return s.machine.LoadRegister(class, size, nextSlot(&at, size))
	})
	return parts, at
}
