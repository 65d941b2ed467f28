package ir

import "slices"

// wellTyped checks the types, Aux and Sym of a value that has the right number of arguments.
func wellTyped(v *Value) bool {
	var args [4]Type
	for i := range min(len(v.Args), len(args)) {
		args[i] = v.Args[i].Type
	}
	t, x := v.Type, args[0]
	switch op := v.Op; {
	case op == OpPhi:
		return t != Void && allOfType(v.Args, t)
	case op.In(ClassInt):
		return (t.IsInt() || t.IsBool() && op.In(ClassBitwise)) && allOfType(v.Args, t)
	case op.In(ClassPacked):
		return t.Kind == KindI32 && allOfType(v.Args, t)
	case op.In(ClassFloat):
		return t.IsFloat() && allOfType(v.Args, t)
	case op.IsCompare():
		return t == Bool.Like(x) && args[1] == x && !x.IsBool() && x.IsFloat() == op.In(ClassFloatCompare)
	case op == OpSelect:
		return (x == Bool || x == Bool.Like(t)) && allOfType(v.Args[1:], t)
	case op.In(ClassConversion):
		return validConversion(op, t, x)
	case op.In(ClassLaneMove | ClassMaskReduction):
		return validLaneMove(v, x, args[1])
	case op.In(ClassAddress | ClassAccess | ClassAtomic):
		return validAccess(v, args)
	case op.In(ClassLaneAccess):
		return validLaneAccess(v, args)
	case op.In(ClassRangeQuery):
		return isIndex(t) && !t.IsVector() && v.Aux < 3
	case op.In(ClassSubGroup):
		return validSubGroupOp(v, x, args[1])
	}
	return validOther(v, x)
}

func allOfType(values []*Value, t Type) bool {
	return !slices.ContainsFunc(values, func(v *Value) bool { return v.Type != t })
}

func isIndex(t Type) bool { return t.Kind == KindI32 || t.Kind == KindI64 }

func isStorable(t Type) bool { return t != Void && !t.IsBool() }

func validConversion(op Op, to, from Type) bool {
	if op == OpBitcast {
		return to.IsPtr() == from.IsPtr() && to.Size() == from.Size() && to.Size() > 0
	}
	if to.Lanes != from.Lanes {
		return false
	}
	switch op {
	case OpTrunc:
		return to.IsInt() && from.IsInt() && to.Bits() < from.Bits()
	case OpZExt, OpSExt:
		return to.IsInt() && (from.IsInt() || from.IsBool()) && to.Bits() > from.Bits()
	case OpFExt:
		return to.Kind == KindF64 && from.Kind == KindF32
	case OpFNarrow:
		return to.Kind == KindF32 && from.Kind == KindF64
	case OpSIToF, OpUIToF:
		return to.IsFloat() && isIndex(from)
	case OpFToSI, OpFToUI:
		return isIndex(to) && from.IsFloat()
	case OpHalfToF:
		return to.Kind == KindF32 && from.Kind == KindI16
	case OpFToHalf:
		return to.Kind == KindI16 && from.Kind == KindF32
	case OpPtrToInt:
		return to == I64 && from.IsPtr()
	}
	return to.IsPtr() && from == I64
}

func validLaneMove(v *Value, x, y Type) bool {
	t := v.Type
	switch v.Op {
	case OpSplat:
		return t.IsVector() && x == t.Elem()
	case OpConcat:
		lanes := 0
		for _, part := range v.Args {
			if part.Type.Kind != t.Kind {
				return false
			}
			lanes += part.Type.Len()
		}
		return t.IsVector() && lanes == t.Len()
	case OpExtract:
		return x.IsVector() && x.Kind == t.Kind && v.Aux < uint64(x.Lanes) && int(v.Aux)+t.Len() <= x.Len()
	case OpInsert:
		return t.IsVector() && x == t && y == t.Elem() && v.Aux < uint64(t.Lanes)
	case OpShuffle:
		pattern, _ := v.Sym.(Pattern)
		return x.Kind == t.Kind && len(pattern) == t.Len() && slices.Max(pattern) < x.Lanes
	case OpMaskBits:
		return t == I64 && x.IsBool() && x.Len() <= 64
	}
	return t == Bool && x.IsBool()
}

func validAccess(v *Value, args [4]Type) bool {
	t, operand := v.Type, args[1]
	if len(v.Args) > 0 && !args[0].IsPtr() {
		return false
	}
	switch v.Op {
	case OpAlloca:
		variable, _ := v.Sym.(*Variable)
		return t == Ptr(SpacePrivate) && variable != nil
	case OpPtrAdd:
		return t == args[0] && (operand == I32 || operand == I64) && int64(v.Aux) > 0
	case OpLoad:
		return isStorable(t)
	case OpStore:
		return t == Void && isStorable(operand)
	case OpMemCopy:
		return t == Void && operand.IsPtr()
	case OpAtomic:
		isWord, isHalf := t == I32 || t == I64, t == I16 && !AtomicOp(v.Aux).Combines()
		return (isWord || isHalf) && operand == t && v.Aux <= uint64(AtomicFMax)
	case OpCmpXchg:
		return (t == I32 || t == I64) && allOfType(v.Args[1:], t)
	}
	return t == Void
}

func validLaneAccess(v *Value, args [4]Type) bool {
	steps, mask, data := args[1], args[2], v.Type
	if v.Op.Is(Effects) {
		data = args[3]
	}
	if v.Op.Is(Effects) && v.Type != Void {
		return false
	}
	if !args[0].IsPtr() || !mask.IsBool() || !isStorable(data) || data.Len()%mask.Len() != 0 {
		return false
	}
	if v.Op == OpLoadLanes || v.Op == OpStoreLanes {
		return steps == I64
	}
	return isIndex(steps) && steps.Lanes == mask.Lanes
}

func validOther(v *Value, x Type) bool {
	t := v.Type
	switch v.Op {
	case OpWorkDim, OpLane:
		return t == I32
	case OpClock:
		return t == I64
	case OpChild:
		child, _ := v.Sym.(*Func)
		return child != nil && t == I32
	case OpEnqueueLog:
		return t == Ptr(SpaceGlobal)
	case OpImageFormat, OpPrintf, OpPrintRecord:
		return t == I32 && x.IsPtr()
	case OpInSpace:
		return t == Bool && x == Ptr(SpaceGeneric) && v.Aux <= uint64(SpaceLocal) && v.Aux != uint64(SpaceConstant)
	case OpCall:
		callee, _ := v.Sym.(*Func)
		sameType := func(arg, param *Value) bool { return arg.Type == param.Type }
		return callee != nil && t == callee.Result && slices.EqualFunc(v.Args, callee.Params, sameType)
	case OpPrefetch:
		return t == Void && x.IsPtr() && !x.IsVector()
	case OpBranch:
		return t == Void && x == Bool
	case OpReturn:
		return t == Void && len(v.Args) <= 1 && x == v.Block.Func.Result
	}
	return t == Void
}
