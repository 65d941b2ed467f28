package spirv

import (
	"fmt"

	"github.com/weftcl/weft/clc/internal/check"
	"github.com/weftcl/weft/internal/ir"
)

// variable describes an object of type t.
func (r *reader) variable(name string, t *dataType) ir.Variable {
	r.expect(t, storable)
	if t.size > check.MaxObjectSize {
		r.failf("an object of %d bytes exceeds the limit of %d MiB", t.size, check.MaxObjectSize>>20)
	}
	v := ir.Variable{Name: name, Size: t.size, Align: t.align, Pos: r.line}
	for ; t.is(kindArray); t = t.elem {
		v.ElemSize = t.elem.size
	}
	return v
}

// declareVariable reads an OpVariable that is outside all functions. Its value is a constant address.
func (r *reader) declareVariable() {
	t, e := r.dataType(kindPointer), r.entity()
	space := r.space()
	if e.has(decorationBuiltIn) {
		r.withDecoration(e, decorationBuiltIn, func() { r.define(e, builtInVariable{t, r.builtInExpression()}) })
		return
	}
	name, link := r.linkage(e)
	g := &ir.Global{Variable: r.variable(name, t.elem), Space: space, Declared: link == imported}
	g.Align, g.Exported, g.LinkOnce = r.alignment(e, t.elem), link == exported || link == linkOnce, link == linkOnce
	initial := &constant{t: t.elem, undefined: true}
	if r.more() {
		initial = r.constantOf(t.elem)
	}
	switch {
	case space != t.ir.Space || space == ir.SpaceGeneric:
		r.failf("the variable cannot have this storage class")
	case space == ir.SpaceLocal && !initial.undefined:
		r.failf("a variable in local memory cannot have an initial value")
	case space == ir.SpaceLocal:
		g.Exported, g.LinkOnce = false, false
	case space == ir.SpacePrivate && initial.undefined:
		r.failf("a private variable must be in a function")
	case space == ir.SpacePrivate: // LLVM puts the tables that it makes there
		g.Space = ir.SpaceConstant
	case space == ir.SpaceGlobal:
		g.Layout = t.elem.hostLayout()
	}
	r.addGlobal(g, initial)
	r.define(e, &constant{t: t, scalar: scalar{base: g}})
}

func (r *reader) addGlobal(g *ir.Global, initial *constant) {
	if r.staticBytes += g.Size + g.Align; r.staticBytes > 2*check.MaxObjectSize {
		r.failf("the variables of the module exceed the limit of %d MiB", 2*check.MaxObjectSize>>20)
	}
	r.encode(g, 0, initial)
	r.out.Globals = append(r.out.Globals, g)
}

func (f *function) localVariable(t *dataType) *ir.Value {
	f.expect(t, kindPointer)
	if f.space() != ir.SpacePrivate {
		f.failf("a variable in a function must have the storage class Function")
	}
	variable := f.variable(f.result.displayName(), t.elem)
	variable.Align = f.alignment(f.result, t.elem)
	address := f.Alloca(&variable)
	if f.more() {
		f.store(address, f.operandOf(t.elem), access{})
	}
	return address
}

// temporary returns private memory for a value of an aggregate type.
func (f *function) temporary(t *dataType) *ir.Value { return f.Alloca(new(f.variable("temporary", t))) }

// builtInVariable is an input that describes the work-item.
type builtInVariable struct {
	pointer    *dataType
	expression string
}

// builtInExpression reads the number of a built-in variable, and returns its value in OpenCL C.
func (r *reader) builtInExpression() string {
	const firstOfWorkItem, firstMask = 24, 4416
	ofWorkItem := [...]string{
		"num_groups", "local_size", "group_id", "local_id", "global_id", "local_linear_id()", "work_dim()", "global_size",
		"enqueued_local_size", "global_offset", "global_linear_id()", "", "sub_group_size()", "max_sub_group_size()",
		"num_sub_groups()", "enqueued_num_sub_groups()", "sub_group_id()", "sub_group_local_id()",
	}
	masks := [...]string{"eq", "ge", "gt", "le", "lt"}
	number := r.word()
	if i := number - firstMask; i < uint32(len(masks)) {
		return "get_sub_group_" + masks[i] + "_mask()"
	}
	if number-firstOfWorkItem >= uint32(len(ofWorkItem)) || ofWorkItem[number-firstOfWorkItem] == "" {
		r.failf("%d is no built-in variable of OpenCL", number)
	}
	name := ofWorkItem[number-firstOfWorkItem]
	if name[len(name)-1] == ')' {
		return "get_" + name
	}
	return fmt.Sprintf("(ulong3)(get_%s(0), get_%[1]s(1), get_%[1]s(2))", name)
}

// builtInAddress returns the function's copy of a built-in variable, which the optimizer will dissolve.
func (f *function) builtInAddress(e *entity, b builtInVariable) *ir.Value {
	if f.builtIns[e] == nil {
		open, t := f.Block, b.pointer.elem
		f.expect(t, kindInt)
		f.Block = f.Entry()
		f.builtIns[e] = f.Alloca(new(f.variable(e.displayName(), t)))
		f.Store(f.builtIns[e], f.callLibrary(t, b.expression))
		f.Block = open
	}
	return f.Convert(ir.OpBitcast, b.pointer.ir, f.builtIns[e])
}
