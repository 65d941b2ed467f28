package backend

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Selector translates one function. It emits every IR value in order, once for each register that the value fills.
// A user that absorbs a value, as a load does its address, leaves that value's own instructions for mir.Func.Prune.
// Terminators come last, so that what later blocks hoist out of loops can go before them. With AVX2:
//
//	%q = ptradd ptr.global %p, %i [4]    =>    v3 = lea.8 [v1 + v2*4]
//	%x = load f32x16 %q                        v4 = vmovups.32 [v1 + v2*4]
//	                                           v5 = vmovups.32 [v1 + v2*4 + 32]
type Selector struct {
	*mir.Builder
	Image *Image
	Plan  *split.Plan

	machine Machine
	masks   MaskFile // nil if masks lie in vector registers
	isEntry bool
	values  [][]mir.Value // by IR value: its registers
	uses    []int32       // by IR value
	signed  []bool        // by IR value: something extends its sign
	locals  map[*ir.Value]mir.Address
	storage []mir.Value
	words   []Word                               // for WordsOf
	planned [len(mir.Literal{}) / WordBytes]Word // for rearrange
	err     error
}

// Select translates f, which must be expanded, and consumes it.
func (s *Selector) Select(im *Image, machine Machine, f *ir.Func) (*mir.Func, error) {
	f.SortBlocks()
	*s = Selector{
		Plan: split.NewPlan(f, im.Target.VectorBytes), Builder: mir.NewBuilder(mir.NewFunc(&im.Target.Target, f)), Image: im,
		machine: machine, isEntry: im.isEntry(im.indexes[f]), locals: map[*ir.Value]mir.Address{},
	}
	if im.Target.Registers[mir.Mask] != 0 {
		s.masks = machine.(MaskFile)
	}
	s.survey(f)
	s.parameters(f)
	for _, s.Block = range s.Blocks {
		values := s.Block.Source.Values
		for _, v := range values[:len(values)-1] {
			s.SetPos(v.Pos)
			s.SetLane(0)
			first := mir.Value(len(s.Insts))
			s.value(v)
			if s.err != nil {
				return nil, s.err
			}
			if v.Flags&ir.Volatile != 0 {
				s.Pin(first)
			}
		}
	}
	for _, s.Block = range slices.Backward(s.Blocks) {
		s.terminator(s.Block.Source.Terminator())
	}
	return s.Func, s.err
}

func (s *Selector) survey(f *ir.Func) {
	s.values, s.uses, s.signed = make([][]mir.Value, f.NumValues()), make([]int32, f.NumValues()), make([]bool, f.NumValues())
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpSExt {
				s.signed[v.Args[0].ID] = true
			}
			for _, arg := range v.Args {
				s.uses[arg.ID]++
			}
		}
	}
}

// Uses returns how many arguments v is.
func (s *Selector) Uses(v *ir.Value) int32 { return s.uses[v.ID] }

// Range returns what is known of every lane of an integer.
func (s *Selector) Range(v *ir.Value) analysis.Range { return s.Source.Ranges().Of(v) }

// IsSigned reports whether something extends the sign of v, so that a load had better do it.
func (s *Selector) IsSigned(v *ir.Value) bool { return s.signed[v.ID] }

// IsNear reports whether v is computed in the current loop, so that repeating it keeps nothing alive
// through a loop for its sake.
func (s *Selector) IsNear(v *ir.Value) bool {
	return v.Block != nil && s.BlockOf(v.Block).Loop == s.Block.Loop
}

func (s *Selector) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf(format, args...)
	}
}

func (s *Selector) value(v *ir.Value) {
	switch op := v.Op; {
	case op == ir.OpPhi:
		s.phi(v)
	case op == ir.OpCall:
		s.call(v, Operation(s.Image.Target.Call, 0, int64(s.Image.indexes[v.Callee()])))
	case op == ir.OpPrintRecord:
		s.call(v, Operation(s.Image.Target.HostCall, 0, 0))
	case op == ir.OpPoll:
		s.Emit(Operation(s.Image.Target.Poll, 0, 0))
	case op == ir.OpClock:
		s.Define(v, s.Emit(Operation(s.Image.Target.Clock, pointerBytes, 0)))
	case op == ir.OpAlloca, op == ir.OpPrefetch && !s.Target.Description.Prefetches:
	case op == ir.OpPtrAdd:
		s.Define(v, s.machine.Pointer(s.Address(v)))
	case op.In(ir.ClassAccess | ir.ClassAtomic), op == ir.OpFence, op == ir.OpPrefetch:
		s.machine.Memory(v)
	case op.In(ir.ClassLaneAccess):
		s.machine.Lanes(expand.Access{Value: v})
	case op.In(ir.ClassLaneMove):
		s.DefineParts(v, s.rearrange(v))
	case op == ir.OpBitcast:
		s.DefineParts(v, s.bitcast(v))
	case !op.Is(ir.Lanewise) && !op.In(ir.ClassCast|ir.ClassMaskReduction):
		s.fail("no machine code for the operation %v", op)
	case v.Type.IsVector():
		s.DefineParts(v, s.machine.Vector(v))
	default:
		s.Define(v, s.machine.Scalar(v))
	}
}

// NewParts returns room for the registers of a value.
func (s *Selector) NewParts(n int) []mir.Value {
	if len(s.storage) < n {
		s.storage = make([]mir.Value, max(n, 512))
	}
	parts := s.storage[:n:n]
	s.storage = s.storage[n:]
	return parts
}

// DefineParts gives v its registers.
func (s *Selector) DefineParts(v *ir.Value, parts []mir.Value) { s.values[v.ID] = parts }

// Define gives a scalar its register.
func (s *Selector) Define(v *ir.Value, r mir.Value) { s.values[v.ID] = s.only(r) }

func (s *Selector) only(r mir.Value) []mir.Value { return append(s.NewParts(1)[:0], r) }

// Each makes the registers of a shape one by one, given the VectorSize of each.
func (s *Selector) Each(shape split.Shape, build func(part int, size uint8) mir.Value) []mir.Value {
	parts := s.NewParts(shape.Parts())
	for i := range parts {
		s.SetLane(shape.First(i))
		parts[i] = build(i, VectorSize(shape.Bytes(i)))
	}
	return parts
}

// Repeat returns r for each part of a shape.
func (s *Selector) Repeat(r mir.Value, shape split.Shape) []mir.Value {
	parts := s.NewParts(shape.Parts())
	for i := range parts {
		parts[i] = r
	}
	return parts
}

const pointerBytes = 8

// VectorSize returns the size of the smallest vector register that holds some bytes.
func VectorSize(bytes int) uint8 { return 1 << bits.Len(uint(max(bytes, mir.MinVectorBytes)-1)) }

// ScalarSize returns the size of the instructions that compute an integer.
func ScalarSize(t ir.Type) uint8 { return uint8(max(t.ElemSize(), 4)) }

// InGeneral reports whether values of t lie in general registers.
func InGeneral(t ir.Type) bool { return !t.IsVector() && !t.IsFloat() }

// InMasks reports whether values of t lie in mask registers.
func (s *Selector) InMasks(t ir.Type) bool { return s.masks != nil && t.IsBool() && t.IsVector() }

// register returns the class and the size of the register for a part of a value, given its VectorSize.
func (s *Selector) register(t ir.Type, vectorSize uint8) (mir.Class, uint8) {
	switch {
	case InGeneral(t):
		return mir.General, pointerBytes
	case s.InMasks(t):
		return mir.Mask, s.Image.Target.MaskBytes
	}
	return mir.Vector, vectorSize
}

// Parts returns the registers of v.
func (s *Selector) Parts(v *ir.Value) []mir.Value {
	if s.values[v.ID] != nil {
		return s.values[v.ID]
	}
	switch {
	case !IsConstant(v):
		s.Define(v, s.machine.Pointer(s.object(v)))
	case InGeneral(v.Type):
		s.Define(v, s.Integer(v.Aux))
	default:
		s.DefineParts(v, s.splat(v, s.Plan.Shape(v)))
	}
	return s.values[v.ID]
}

// Reg returns the register of a scalar.
func (s *Selector) Reg(v *ir.Value) mir.Value { return s.Parts(v)[0] }

// Operation puts together an instruction that has no address.
func Operation(op mir.Opcode, size uint8, imm int64, args ...mir.Value) (o mir.Operation) {
	o.Op, o.Size, o.Imm = op, size, imm
	copy(o.Args[:], args)
	return o
}

func (s *Selector) phi(v *ir.Value) {
	s.values[v.ID] = s.Each(s.Plan.Shape(v), func(_ int, size uint8) mir.Value { return s.Phi(s.register(v.Type, size)) })
}

func (s *Selector) terminator(v *ir.Value) {
	s.SetPos(v.Pos)
	s.SetLane(0)
	switch target := s.Image.Target; v.Op {
	case ir.OpBranch:
		s.Emit(Operation(target.Branch, 0, int64(s.machine.Condition(v.Args[0]))))
	case ir.OpReturn:
		s.result(v)
	default:
		succ := s.Block.Succs[0]
		edge, nodes := succ.PredIndex(s.Block), succ.Phis
		for _, phi := range succ.Source.Phis() {
			for _, part := range s.Shaped(phi.Args[edge], s.Plan.Shape(phi)) {
				nodes[0].Args[edge], nodes = part, nodes[1:]
			}
		}
		s.Emit(Operation(target.Jump, 0, 0))
	}
}
