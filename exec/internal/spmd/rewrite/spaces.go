package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// answerSpaceTests compares addresses for the tests of generic pointers that the optimizer could not decide.
// Addresses carry no tag, so that using a generic pointer costs nothing. Instead, local memory is one
// stretch of the arena, and since every test is inlined, the kernel can name each private object.
func answerSpaceTests(k *kernel.Kernel) {
	if !k.Has(k.Func, analysis.TestsSpace) {
		return
	}
	objects := privateObjects(k)
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) {
		if v.Op != ir.OpInSpace {
			return
		}
		number := func(pointer *ir.Value) *ir.Value { return b.Emit(ir.OpPtrToInt, ir.I64, pointer) }
		address, space, found := number(v.Args[0]), ir.Space(v.Aux), b.Const(ir.Bool, 0)
		include := func(start, size *ir.Value) {
			found = b.Binary(ir.OpOr, found, b.Binary(ir.OpULt, b.Binary(ir.OpSub, address, start), size))
		}
		if space != ir.SpacePrivate {
			start := number(k.Input(k.Func, kernel.LocalMemory))
			include(start, b.Binary(ir.OpSub, number(k.Input(k.Func, kernel.PrivateMemory)), start))
		}
		if space != ir.SpaceLocal {
			for _, o := range objects {
				include(number(o.address), b.ConstInt(ir.I64, o.size+1)) // a pointer may be just past the end
			}
		}
		if space == ir.SpaceGlobal {
			found = b.Not(found)
		}
		v.ReplaceWith(found)
	})
}

type privateObject struct {
	address *ir.Value
	size    int64
}

// privateObjects lists the kernel's variables, which it moves to the very start, and what may stand in for
// variables: aggregate arguments and constant data.
func privateObjects(k *kernel.Kernel) (objects []privateObject) {
	for _, v := range hoistAllocas(k.Func) {
		objects = append(objects, privateObject{v, v.Variable().Size})
	}
	for i, arg := range k.Func.Kernel.Args {
		if arg.Kind == ir.ArgAggregate {
			objects = append(objects, privateObject{k.Func.Params[i], arg.Layout.Size})
		}
	}
	seen := map[*ir.Global]bool{}
	for _, f := range k.Func.CallTree() {
		for v := range f.Values {
			for _, arg := range v.Args {
				isConstantData := arg.Op == ir.OpGlobal && arg.Type.Space == ir.SpaceConstant
				if isConstantData && !arg.Global().AsGlobal && !seen[arg.Global()] {
					seen[arg.Global()] = true
					objects = append(objects, privateObject{k.Func.Address(arg.Global()), arg.Global().Size})
				}
			}
		}
	}
	return objects
}
