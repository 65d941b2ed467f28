package check

import (
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// intrinsic checks __ir_NAME(...), by which the library reaches the IR operation of that name. Only the
// library can call these, and the IR's verifier checks their operands in its tests.
func (c *checker) intrinsic(name string, x *syntax.Call) typed.Expr {
	if name == "ordered" {
		return c.ordered(x)
	}
	op, named := ir.OpNamed(name)
	if !named {
		op = ir.OpCopy // for the two that only change a type
	}
	if !c.takes(x, op.Arity()+extraOperands(op)) {
		return invalid
	}
	e := &typed.Intrinsic{Node: node(types.Void, x), Op: op, Args: c.values(x.Args[:op.Arity()])}
	if anyInvalid(e.Args) {
		return invalid
	}
	switch last := x.Args[op.Arity():]; {
	case name == "image":
		e.T = c.pointerTo(c.qualified(types.Void, types.Const, types.Constant))
	case name == "sampler" || op == ir.OpImageFormat || op == ir.OpWorkDim:
		e.T = types.UInt
	case op == ir.OpHalfToF:
		e.T = types.Float.Like(e.Args[0].Type())
	case op == ir.OpFToHalf:
		e.T = types.Arithmetic(types.KindUShort, int(e.Args[0].Type().Lanes))
	case op == ir.OpLoad:
		e.T = c.typeArgument(last[0])
		e.Aux = uint64(e.T.LaneSize())
	case op == ir.OpStore:
		e.Aux = uint64(e.Args[1].Type().LaneSize())
	case op == ir.OpBarrier || op == ir.OpLaneBarrier || op == ir.OpFence:
		e.Aux = ir.FenceLocal | ir.FenceGlobal | ir.FenceImage
		if flags, ok := c.value(last[0]).(*typed.Const); ok {
			e.Aux &= flags.Bits
		}
	case op == ir.OpInSpace:
		e.T, e.Aux = types.Bool, c.aux(last)
	case op == ir.OpAtomic || op == ir.OpCmpXchg:
		e.T, e.Aux = e.Args[0].Type().Elem.Unqualified(), c.aux(last)
		c.convertAll(e.Args[1:], e.T)
	case op.Is(ir.Lockstep):
		c.subGroupIntrinsic(e, last)
	case op == ir.OpEnqueueLog:
		e.T = c.pointerTo(c.inSpace(types.Void, types.Global))
	case op == ir.OpClock:
		e.T = types.ULong
	case op.In(ir.ClassRangeQuery):
		e.T, e.Aux = types.Size, c.aux(last)
	case op.In(ir.ClassInt | ir.ClassFloat):
		e.T = e.Args[0].Type()
		c.convertAll(e.Args, e.T)
	default:
		return c.fail(x, "unknown intrinsic '%s'", name)
	}
	return e
}

// extraOperands counts what an intrinsic takes after the arguments of its operation: a type, or the parts of its Aux.
func extraOperands(op ir.Op) int {
	switch op {
	case ir.OpCombine:
		return 2
	case ir.OpLoad, ir.OpAtomic, ir.OpInSpace, ir.OpBarrier, ir.OpLaneBarrier, ir.OpFence:
		return 1
	}
	if op.In(ir.ClassRangeQuery) {
		return 1
	}
	return 0
}

// aux returns the value of the constant in a list of at most one.
func (c *checker) aux(list []syntax.Expr) uint64 {
	for _, x := range list {
		if k := c.integerConstant(x, "the intrinsic needs a constant here"); k != nil {
			return k.Bits
		}
	}
	return 0
}

func (c *checker) convertAll(list []typed.Expr, t *types.Type) {
	for i, e := range list {
		list[i] = c.assignable(e, t, passing, e)
	}
}
