package amd64

import (
	"fmt"
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// selector translates one function. It emits every IR value in order; a user that absorbs a value,
// as a branch does its comparison, leaves that value's own instructions for mir.Func.Prune.
type selector struct {
	*mir.Builder
	Level
	image   *Image
	isEntry bool
	plan    *split.Plan
	values  [][]mir.Value // by IR value: its registers
	locals  map[*ir.Value]mir.Address
	signed  []bool  // by IR value: something extends its sign
	uses    []int32 // by IR value
	storage []mir.Value
	words   []word
	err     error
}

// Select translates f, consuming it. The image must already hold its callees. The entry takes its
// arguments and gives its result in registers.
func (im *Image) Select(f *ir.Func, isEntry bool) (*mir.Func, error) {
	expand.Func(f, im.level.native)
	s := &selector{Level: im.level, image: im, isEntry: isEntry, plan: split.NewPlan(f, im.level.vectorBytes)}
	s.Builder = mir.NewBuilder(mir.NewFunc(s.target(), f))
	s.locals, s.uses = map[*ir.Value]mir.Address{}, make([]int32, f.NumValues())
	s.values, s.signed = make([][]mir.Value, f.NumValues()), make([]bool, f.NumValues())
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
	s.parameters(f)
	for _, s.Block = range s.Blocks {
		values := s.Block.Source.Values
		for _, v := range values[:len(values)-1] {
			s.SetPos(v.Pos)
			s.SetLane(0)
			first := mir.Value(len(s.Insts))
			if s.value(v); s.err != nil {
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
	s.sizeLiterals()
	return s.Func, s.err
}

func (s *selector) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf(format, args...)
	}
}

func (s *selector) value(v *ir.Value) {
	switch op := v.Op; {
	case op == ir.OpPhi:
		s.phi(v)
	case op == ir.OpCall:
		s.call(v)
	case op == ir.OpPoll:
		s.op(opPoll, 0)
	case op >= ir.OpAlloca && op <= ir.OpFence:
		s.memory(v)
	case op >= ir.OpLoadLanes && op <= ir.OpScatter:
		s.lanes(expand.Access{Value: v})
	case op >= ir.OpSplat && op <= ir.OpShuffle:
		s.rearrange(v)
	case op == ir.OpBitcast:
		s.bitcast(v)
	case op > ir.OpMaskBits || op < ir.OpAdd:
		s.fail("no machine code for the operation %v", op)
	case v.Type.IsVector():
		s.vector(v)
	default:
		s.define(v, s.scalar(v))
	}
}

func (s *selector) newParts(n int) []mir.Value {
	if len(s.storage) < n {
		s.storage = make([]mir.Value, max(n, 512))
	}
	parts := s.storage[:n:n]
	s.storage = s.storage[n:]
	return parts
}

func (s *selector) define(v *ir.Value, r mir.Value) {
	s.values[v.ID] = s.newParts(1)
	s.values[v.ID][0] = r
}

// each makes the registers of a shape one by one.
func (s *selector) each(shape split.Shape, build func(part int, size uint8) mir.Value) []mir.Value {
	parts := s.newParts(shape.Parts())
	for i := range parts {
		s.SetLane(shape.First(i))
		parts[i] = build(i, vectorSize(shape.Bytes(i)))
	}
	return parts
}

func vectorSize(bytes int) uint8 {
	switch {
	case bytes > ymmBytes:
		return zmmBytes
	case bytes > xmmBytes:
		return ymmBytes
	}
	return xmmBytes
}

func scalarSize(t ir.Type) uint8 { return uint8(max(t.ElemSize(), 4)) }

func inGeneral(t ir.Type) bool { return !t.IsVector() && !t.IsFloat() }

func isConstant(v *ir.Value) bool { return v.Op == ir.OpConst || v.Op == ir.OpUndef }

// parts returns the registers of v.
func (s *selector) parts(v *ir.Value) []mir.Value {
	if parts := s.values[v.ID]; parts != nil {
		return parts
	}
	var r mir.Value
	switch {
	case !isConstant(v):
		r = s.pointer(s.object(v))
	case inGeneral(v.Type):
		r = s.integer(v.Aux)
	case s.inOpmasks(v.Type):
		r = s.opmaskOf(v)
	default:
		r = s.repeated(laneBits(v), s.plan.Shape(v).LaneBytes)
	}
	s.values[v.ID] = s.repeat(r, s.plan.Shape(v))
	return s.values[v.ID]
}

// laneBits returns a constant's lane as it is in a vector register.
func laneBits(v *ir.Value) uint64 {
	if v.Type.IsBool() {
		return -v.Aux
	}
	return v.Aux
}

func (s *selector) repeat(r mir.Value, shape split.Shape) []mir.Value {
	parts := s.newParts(shape.Parts())
	for i := range parts {
		parts[i] = r
	}
	return parts
}

// reg returns the register of a scalar.
func (s *selector) reg(v *ir.Value) mir.Value { return s.parts(v)[0] }

func operation(op x86.Op, size uint8, imm int64, args []mir.Value) (o mir.Operation) {
	o.Op, o.Size, o.Imm = mir.Opcode(op), size, imm
	copy(o.Args[:], args)
	return o
}

func (s *selector) op(op x86.Op, size uint8, args ...mir.Value) mir.Value {
	return s.Emit(operation(op, size, 0, args))
}

func (s *selector) opImm(op x86.Op, size uint8, imm int, args ...mir.Value) mir.Value {
	return s.Emit(operation(op, size, int64(imm), args))
}

// opAt emits an instruction that has mir.Memory among its arguments.
func (s *selector) opAt(op x86.Op, size uint8, at mir.Address, imm int, args ...mir.Value) mir.Value {
	o := operation(op, size, int64(imm), args)
	o.SetAddress(at)
	return s.Emit(o)
}

// madeBy returns the instruction that makes r, if it is op.
func (s *selector) madeBy(r mir.Value, op x86.Op) (mir.Operation, bool) {
	return s.Insts[r].Operation, s.Insts[r].Op == mir.Opcode(op)
}

func (s *selector) phi(v *ir.Value) {
	s.values[v.ID] = s.each(s.plan.Shape(v), func(_ int, size uint8) mir.Value {
		switch {
		case inGeneral(v.Type):
			return s.Phi(mir.General, 8)
		case s.inOpmasks(v.Type):
			return s.Phi(mir.Mask, opmaskBytes)
		}
		return s.Phi(mir.Vector, size)
	})
}

func (s *selector) terminator(v *ir.Value) {
	s.SetPos(v.Pos)
	s.SetLane(0)
	switch v.Op {
	case ir.OpBranch:
		s.opImm(opBranch, 0, int(s.condition(v.Args[0])))
	case ir.OpReturn:
		s.result(v)
	default:
		succ := s.Block.Succs[0]
		edge, nodes := succ.PredIndex(s.Block), succ.Phis
		for _, phi := range succ.Source.Phis() {
			for _, part := range s.shaped(phi.Args[edge], s.plan.Shape(phi)) {
				nodes[0].Args[edge], nodes = part, nodes[1:]
			}
		}
		s.op(opJump, 0)
	}
}

var entryRegisters = [...]x86.Reg{x86.RDI, x86.RSI, x86.RDX, x86.RCX}

func (s *selector) parameters(f *ir.Func) {
	at := mir.Address{Area: mir.Incoming}
	for i, param := range f.Params {
		switch {
		case !s.isEntry:
			s.values[param.ID], at = s.receive(param.Type, at)
		case i < len(entryRegisters) && inGeneral(param.Type):
			s.define(param, s.opImm(opArgument, 8, int(entryRegisters[i])))
		default:
			s.fail("the entry %s may take at most four integers", f.Name)
			s.values[param.ID], _ = s.receive(param.Type, at)
		}
	}
}

func (s *selector) result(v *ir.Value) {
	switch {
	case len(v.Args) == 0:
	case !s.isEntry:
		s.send(v.Args[0], mir.Address{Area: mir.Incoming})
	case inGeneral(v.Args[0].Type):
		s.op(opReturn, 8, s.zeroExtend(s.reg(v.Args[0]), v.Args[0].Type.Bits()))
		return
	default:
		s.fail("the entry %s may give only an integer", v.Block.Func.Name)
	}
	s.op(opReturn, 0)
}

func (s *selector) call(v *ir.Value) {
	start := mir.Address{Area: mir.Outgoing}
	at := start
	for _, arg := range v.Args {
		at = s.send(arg, at)
	}
	bytes := at.Disp
	s.opImm(opCall, 0, s.image.indexes[v.Callee()])
	if v.Type != ir.Void {
		s.values[v.ID], at = s.receive(v.Type, start)
		bytes = max(bytes, at.Disp)
	}
	s.OutgoingBytes = max(s.OutgoingBytes, mir.AlignUp(int64(bytes), int64(s.vectorBytes)))
}

// passing returns the instructions that move a part of an argument or result, given the part's size as a vector.
func (s *selector) passing(t ir.Type, vectorSize uint8) (load, store x86.Op, size uint8) {
	switch {
	case inGeneral(t):
		return x86.MOV, x86.MOVStore, 8
	case s.inOpmasks(t):
		return x86.KMOVW, x86.KMOVWStore, opmaskBytes
	}
	return x86.VMOVUPS, x86.VMOVUPSStore, vectorSize
}

// nextSlot returns an aligned place from at on, and moves at past it.
func nextSlot(at *mir.Address, size uint8) mir.Address {
	at.Disp = int32(mir.AlignUp(int64(at.Disp), int64(size))) + int32(size)
	return at.Plus(-int(size))
}

// send stores an argument or result, and returns the place of the next.
func (s *selector) send(v *ir.Value, at mir.Address) mir.Address {
	shape := s.plan.ShapeOf(v.Type)
	for i, part := range s.shaped(v, shape) {
		_, store, size := s.passing(v.Type, vectorSize(shape.Bytes(i)))
		s.opAt(store, size, nextSlot(&at, size), 0, mir.Memory, part)
	}
	return at
}

// receive is the opposite of send.
func (s *selector) receive(t ir.Type, at mir.Address) ([]mir.Value, mir.Address) {
	parts := s.each(s.plan.ShapeOf(t), func(_ int, size uint8) mir.Value {
		load, _, size := s.passing(t, size)
		return s.opAt(load, size, nextSlot(&at, size), 0, mir.Memory)
	})
	return parts, at
}
