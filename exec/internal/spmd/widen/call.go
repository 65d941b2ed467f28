package widen

import (
	"fmt"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// maxCalleeVariants bounds the copies of a function, past which calls share the most general one.
const maxCalleeVariants = 4

// variant is a function widened for arguments of certain shapes. A mask, if any, is its last parameter.
type variant struct {
	*ir.Func
	width  int
	params []shape.Shape
	masked bool
}

// scalarCallee returns the copy of a function that one work-item calls.
func (p *Program) scalarCallee(f *ir.Func) *ir.Func {
	if p.scalars[f] == nil {
		callee := ir.NewFunc(f.Name, f.Result)
		for _, param := range f.Params {
			callee.AddParam(param.Type)
		}
		p.scalars[f] = callee
		out := ir.NewBuilder(callee.NewBlock())
		returnAndFinish(out, p.SideBySide(out, f, Body{}, callee.Params))
	}
	return p.scalars[f]
}

func (w *widener) call(v *ir.Value) *ir.Value {
	if w.k.Program.IsSerialCall(v) {
		return w.laneByLane(v, "compare-and-swap loop")
	}
	shapes := make([]shape.Shape, len(v.Args))
	for i, arg := range v.Args {
		shapes[i] = w.source.Arg(v, i)
		if !shapes[i].IsUniform() && !arg.Type.IsPtr() {
			shapes[i] = shape.Varying
		}
	}
	target := w.program.variantFor(v.Callee(), &variant{width: w.width, params: shapes, masked: w.mask != nil})
	args := make([]*ir.Value, len(v.Args), len(v.Args)+1)
	for i, arg := range v.Args {
		if target.params[i].IsVarying() {
			args[i] = w.vector(arg)
		} else {
			args[i] = w.scalar(arg)
		}
	}
	if target.masked {
		args = append(args, w.explicit(w.mask))
	}
	return w.out.Call(target.Func, args...)
}

func (p *Program) variantFor(f *ir.Func, want *variant) *variant {
	for _, have := range p.variants[f] {
		if have.serves(want) {
			return have
		}
	}
	if len(p.variants[f]) >= maxCalleeVariants {
		want.params, want.masked = slices.Repeat([]shape.Shape{shape.Varying}, len(f.Params)), true
	}
	p.variants[f] = append(p.variants[f], want)
	p.named[f.Name]++
	want.Func = ir.NewFunc(fmt.Sprintf("%s.%d", f.Name, p.named[f.Name]), WideType(f.Result, want.width))
	for i, param := range f.Params {
		want.AddParam(formType(param.Type, want.params[i], want.width))
	}
	var mask *ir.Value
	if want.masked {
		mask = want.AddParam(WideType(ir.Bool, want.width))
	}
	e := ir.NewBuilder(want.NewBlock())
	shapes := p.k.Program.Analyze(f, shape.Lanes{Width: want.width, Params: want.params})
	returnAndFinish(e, p.Lanes(e, Body{Shapes: shapes}, want.Params, mask))
	return want
}

// serves reports whether a call that would like the other variant can use this one.
func (v *variant) serves(other *variant) bool {
	takesItsLanes := v.width == other.width && (v.masked || !other.masked)
	return takesItsLanes &&
		slices.EqualFunc(v.params, other.params, func(have, want shape.Shape) bool { return have.Join(want) == have })
}

func returnAndFinish(e *ir.Builder, result *ir.Value) {
	if result == nil {
		e.Return()
	} else {
		e.Return(result)
	}
	e.Finish()
}
