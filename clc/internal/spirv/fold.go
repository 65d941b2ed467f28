package spirv

import (
	"encoding/binary"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// The opcodes that OpSpecConstantOp treats apart.
const (
	opAccessChain            = 65
	opInBoundsPtrAccessChain = 70
	opVectorShuffle          = 79
	opCompositeExtract       = 81
	opCompositeInsert        = 82
	opConvertFToU            = 109
	opSelect                 = 169
	opNot                    = 200
)

// computedConstant reads an OpSpecConstantOp. It translates the operation as it would in a function,
// and evaluates the IR.
func (r *reader) computedConstant(t *dataType) *constant {
	opcode := uint16(r.word())
	operation := r.rules.expressions[opcode]
	var c *constant
	switch {
	case opcode == opCompositeExtract:
		for c = r.constant(); r.more(); {
			c = r.partOfConstant(c, uint64(r.word()))
		}
	case opcode == opCompositeInsert:
		c = r.withPart(r.constant(), r.constant())
	case opcode == opSelect && t.is(aggregates):
		condition, x, y := r.constant(), r.constantOf(t), r.constantOf(t)
		if c = x; condition.bits == 0 {
			c = y
		}
	case operation != nil && !t.is(aggregates) && (opcode == opVectorShuffle ||
		opcode >= opAccessChain && opcode <= opInBoundsPtrAccessChain || opcode >= opConvertFToU && opcode <= opNot):
		f := r.newFunction(&routine{Func: ir.NewFunc("", ir.Void)})
		f.result = &entity{}
		return r.constantFrom(t, r.evaluate(f.checked(t, operation(f, t)).Value))
	default:
		r.failf("%s is not an operation on constants", r.rules.name(opcode))
	}
	r.expectFit(c.t, t)
	return c
}

// withPart returns whole with part at the indexes that remain to be read.
func (r *reader) withPart(part, whole *constant) *constant {
	if !r.more() {
		r.expectFit(part.t, whole.t)
		return part
	}
	const constantSize = 80
	index := uint64(r.word())
	inner := r.withPart(part, r.partOfConstant(whole, index))
	r.spend(whole.t.length * constantSize)
	c := &constant{t: whole.t, parts: make([]*constant, whole.t.length)}
	for i := range c.parts {
		c.parts[i] = r.partOfConstant(whole, uint64(i))
	}
	c.parts[index] = inner
	return c
}

func (r *reader) constantFrom(t *dataType, lanes []scalar) *constant {
	if !t.isVector() {
		return &constant{t: t, scalar: lanes[0]}
	}
	c := &constant{t: t}
	for _, lane := range lanes {
		lane.bits = t.elem.ir.Wrap(lane.bits)
		c.parts = append(c.parts, &constant{t: t.elem, scalar: lane})
	}
	return c
}

// evaluate returns the lanes of an expression over constants.
func (r *reader) evaluate(v *ir.Value) []scalar {
	args := make([][]scalar, len(v.Args))
	for i, arg := range v.Args {
		args[i] = r.evaluate(arg)
	}
	switch v.Op {
	case ir.OpConst, ir.OpUndef:
		return slices.Repeat([]scalar{{bits: v.Aux}}, v.Type.Len())
	case ir.OpGlobal:
		return []scalar{{base: v.Global()}}
	case ir.OpPtrAdd:
		return []scalar{{args[0][0].bits + uint64(v.Args[1].Type.Signed(r.number(args[1][0])))*v.Aux, args[0][0].base}}
	case ir.OpPtrToInt, ir.OpIntToPtr:
		return args[0]
	case ir.OpBitcast:
		return r.regroup(args[0], v.Args[0].Type, v.Type)
	case ir.OpSplat:
		return slices.Repeat(args[0], v.Type.Len())
	case ir.OpConcat:
		return slices.Concat(args...)
	case ir.OpExtract:
		return args[0][v.Aux:][:v.Type.Len()]
	}
	if v.Op != ir.OpShuffle && !v.Op.Is(ir.Lanewise) {
		r.failf("the operation cannot be done before the kernel runs")
	}
	lanes := make([]scalar, v.Type.Len())
	for i := range lanes {
		lanes[i] = r.evaluateLane(v, args, i)
	}
	return lanes
}

func (r *reader) evaluateLane(v *ir.Value, args [][]scalar, lane int) scalar {
	if v.Op == ir.OpShuffle {
		return args[0][v.Pattern()[lane]]
	}
	var x [3]scalar
	for i, arg := range args {
		x[i] = arg[min(lane, len(arg)-1)]
	}
	switch {
	case v.Op == ir.OpSelect:
		return x[2-x[0].bits]
	case x[0].base != nil && (v.Op == ir.OpAdd || v.Op == ir.OpSub):
		return scalar{ir.Eval(v.Op, v.Type, v.Type, x[0].bits, r.number(x[1]), 0), x[0].base}
	}
	return scalar{bits: ir.Eval(v.Op, v.Type, v.Args[0].Type, r.number(x[0]), r.number(x[1]), r.number(x[2]))}
}

func (r *reader) number(s scalar) uint64 {
	if s.base != nil {
		r.failf("the address of %s is not known before the kernel runs", s.base.Name)
	}
	return s.bits
}

// regroup cuts the bytes of some lanes into those of another type.
func (r *reader) regroup(lanes []scalar, from, to ir.Type) []scalar {
	if from.Lanes == to.Lanes && !to.IsFloat() {
		return lanes
	}
	bytes := make([]byte, from.Size()+8)
	for i, lane := range lanes {
		binary.LittleEndian.PutUint64(bytes[i*from.ElemSize():], r.number(lane))
	}
	lanes = make([]scalar, to.Len())
	for i := range lanes {
		lanes[i].bits = to.Wrap(binary.LittleEndian.Uint64(bytes[i*to.ElemSize():]))
	}
	return lanes
}
