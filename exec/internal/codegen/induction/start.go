package induction

import "github.com/weftcl/weft/internal/ir"

// start computes what v, which has a step, is in the first iteration. Computing it wide keeps it right
// even if that iteration skips the access, and so may overflow.
func (r *reducer) start(v *ir.Value, wide bool) *ir.Value {
	invariant := r.analyses.IsInvariant(v, r.loop)
	switch {
	case invariant && wide && v.IsConst():
		return r.ConstInt(ir.I64, v.Int())
	case invariant && wide:
		return r.Convert(ir.OpSExt, ir.I64, r.hoisted(v))
	case invariant:
		return r.hoisted(v)
	case v.Op == ir.OpPhi:
		return r.start(r.loop.Initial(v), wide)
	case v.Op == ir.OpSExt && wide:
		return r.start(v.Args[0], true)
	case v.Op == ir.OpSExt:
		return r.Resize(ir.OpSExt, v.Type, r.start(v.Args[0], true))
	case v.Op == ir.OpTrunc:
		return r.Emit(ir.OpTrunc, v.Type, r.start(v.Args[0], false))
	case v.Op == ir.OpShl:
		return r.BinaryInt(ir.OpShl, r.start(v.Args[0], wide), int64(v.Args[1].Aux%uint64(v.Type.Bits())))
	}
	return r.arithmetic(v.Op, r.start(v.Args[0], wide), r.start(v.Args[1], wide))
}

// arithmetic emits Add, Sub or Mul, and folds what a counter that starts at a constant makes of it.
func (r *reducer) arithmetic(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case x.IsConst() && y.IsConst():
		return r.Const(x.Type, ir.Eval(op, x.Type, x.Type, x.Aux, y.Aux, 0))
	case x.IsInt(0) && op == ir.OpAdd, y.IsInt(0) && op == ir.OpMul:
		return y
	case x.IsInt(0) && op == ir.OpMul, y.IsInt(0):
		return x
	}
	return r.Binary(op, x, y)
}

// hoisted returns an invariant, or a copy of it before the loop if the loop computes it.
func (r *reducer) hoisted(v *ir.Value) *ir.Value {
	if !r.loop.Defines(v) {
		return v
	}
	if r.copies[v] == nil {
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = r.hoisted(arg)
		}
		r.copies[v] = r.EmitLike(v, v.Type, args...)
	}
	return r.copies[v]
}
