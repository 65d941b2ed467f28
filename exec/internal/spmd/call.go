package spmd

import (
	"fmt"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// maxCalleeVariants bounds the copies of a function, past which calls share the most general one.
const maxCalleeVariants = 4

// callee holds what is known of a function that stays a real call, and its emitted forms.
type callee struct {
	flow             *flow
	synchronizes     bool
	hasSideEffects   bool
	observes, claims bool // see spin.go
	retries          bool // it is a loop that lanes run in turn; see retry.go
	scalar           *ir.Func
	variants         []*variant
}

// variant is a function widened for arguments of certain shapes. A mask, if any, is its last parameter.
type variant struct {
	*ir.Func
	width  int
	params []shape
	masked bool
}

func (p *program) calleeOf(f *ir.Func) *callee {
	c := p.callees[f]
	if c == nil {
		c = &callee{synchronizes: containsValue(f, p.isSynchronizing), hasSideEffects: containsValue(f, p.hasSideEffects)}
		c.observes = containsValue(f, p.isObservation)
		c.claims = c.synchronizes && containsValue(f, p.isClaim)
		p.callees[f] = c
	}
	return c
}

// synchronizes reports whether running f once differs from running it again with the same arguments.
func (p *program) synchronizes(f *ir.Func) bool { return p.calleeOf(f).synchronizes }

func (p *program) isSynchronizing(v *ir.Value) bool {
	return v.Op == ir.OpAtomic || v.Op == ir.OpCmpXchg || v.Op == ir.OpPrintRecord || v.Op == ir.OpCall && p.synchronizes(v.Callee())
}

func (p *program) scalarCallee(f *ir.Func) *ir.Func {
	c := p.calleeOf(f)
	if c.scalar == nil {
		c.scalar = ir.NewFunc(f.Name, f.Result)
		for _, param := range f.Params {
			c.scalar.AddParam(param.Type)
		}
		e := ir.NewBuilder(c.scalar.NewBlock())
		returnAndFinish(e, p.copyBody(e, f, [][]*ir.Value{c.scalar.Params}, nil, nil))
	}
	return c.scalar
}

func (w *widener) call(v *ir.Value) *ir.Value {
	if w.isRetry(v) {
		return w.laneByLane(v, "compare-and-swap loop")
	}
	shapes := make([]shape, len(v.Args))
	for i, arg := range v.Args {
		if shapes[i] = w.argShape(v, i); !shapes[i].isUniform() && !arg.Type.IsPtr() {
			shapes[i] = varying
		}
	}
	target := w.variantFor(v.Callee(), &variant{width: w.width, params: shapes, masked: w.mask != nil})
	args := make([]*ir.Value, len(v.Args), len(v.Args)+1)
	for i, arg := range v.Args {
		if target.params[i].isVarying() {
			args[i] = w.vector(arg)
		} else {
			args[i] = w.scalar(arg)
		}
	}
	if target.masked {
		args = append(args, w.explicit(w.mask))
	}
	return w.Call(target.Func, args...)
}

func (p *program) variantFor(f *ir.Func, want *variant) *variant {
	c := p.calleeOf(f)
	for _, have := range c.variants {
		if have.serves(want) {
			return have
		}
	}
	if len(c.variants) >= maxCalleeVariants {
		want.params, want.masked = slices.Repeat([]shape{varying}, len(f.Params)), true
	}
	if c.flow == nil {
		c.flow = newFlow(f)
	}
	c.variants = append(c.variants, want)
	want.Func = ir.NewFunc(fmt.Sprintf("%s.%d", f.Name, len(c.variants)), wideType(f.Result, want.width))
	for i, param := range f.Params {
		want.AddParam(formType(param.Type, want.params[i], want.width))
	}
	var mask *ir.Value
	if want.masked {
		mask = want.AddParam(wideType(ir.Bool, want.width))
	}
	e := ir.NewBuilder(want.Func.NewBlock())
	returnAndFinish(e, widen(e, p.analyze(c.flow, want.width, want.params, nil), want.Params, mask, nil))
	return want
}

// serves reports whether a call that would like the other variant can use this one.
func (v *variant) serves(other *variant) bool {
	return v.width == other.width && (v.masked || !other.masked) &&
		slices.EqualFunc(v.params, other.params, func(have, want shape) bool { return have.join(want) == have })
}

func returnAndFinish(e *ir.Builder, result *ir.Value) {
	if result == nil {
		e.Return()
	} else {
		e.Return(result)
	}
	e.Finish()
}
