package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// kernel checks the parameters of a kernel, and describes it for the host.
func (c *checker) kernel(a kernelAttributes, t *types.Type, step *syntax.Step) *ir.Kernel {
	if a.subGroupSize != 0 {
		a.spellings = append(slices.Clip(a.spellings), fmt.Sprintf("intel_reqd_sub_group_size(%d)", a.subGroupSize))
	}
	k := &ir.Kernel{RequiredLocalSize: a.requiredSize, RequiredSubGroupSize: a.subGroupSize, Attributes: strings.Join(a.spellings, " ")}
	for i, param := range t.Params {
		name := step.Params[i].Declarator.Name
		c.kernelParameter(param, name)
		arg := describe(param, c.layouts)
		arg.Name = c.text(name.Symbol)
		k.Args = append(k.Args, arg)
	}
	return k
}

func (c *checker) kernelParameter(t *types.Type, at syntax.Node) {
	switch {
	case t.IsPointer() && (t.Elem.Space == types.Private || t.Elem.Space == types.Generic):
		c.fail(at, "a kernel's pointer parameter must point to the __global, __constant or __local address space")
	case t.IsPointer() && t.Elem.IsPointer() && c.Version < 200:
		c.fail(at, "a kernel's parameter cannot be a pointer to a pointer")
	case t.Kind == types.KindBool || t.Kind == types.KindEvent || isAddressSized(t),
		t.Kind == types.KindReserveID || t.Kind == types.KindDeviceEvent || t.IsRecord() && t.Record == types.NDRange().Record:
		c.fail(at, "%s cannot be the type of a kernel's parameter", t.Quoted())
	}
}

// isAddressSized reports whether t is one of the integers whose size the host cannot know.
func isAddressSized(t *types.Type) bool {
	predeclared := types.Predeclared(t.Name)
	return predeclared != nil && strings.HasSuffix(t.Name, "_t") && t.IsInteger() && t.Kind == predeclared.Kind
}

func describe(t *types.Type, shapes layouts) ir.Arg {
	arg := ir.Arg{TypeName: t.Unqualified().String(), Layout: shapes.of(t)}
	switch t.Kind {
	case types.KindRecord:
		arg.Kind = ir.ArgAggregate
	case types.KindQueue:
		arg.Queue, arg.Layout = true, shapes.of(types.ULong)
	case types.KindPipe:
		arg = ir.Arg{TypeName: t.Elem.String(), Kind: ir.ArgBuffer, Space: ir.SpaceGlobal, Access: t.ImageAccess(), Pipe: true, Layout: shapes.of(t.Elem)}
	case types.KindSampler:
		arg.Kind = ir.ArgSampler
	case types.KindImage:
		arg.Kind, arg.Space, arg.Access, arg.Image, arg.TypeName = ir.ArgImage, ir.SpaceGlobal, t.ImageAccess(), t.Image, t.BareName()
	case types.KindPointer:
		elem := t.Elem
		arg = ir.Arg{
			TypeName: elem.WithoutSpace().Unqualified().String() + "*", Kind: ir.ArgBuffer, Space: elem.Space.IR(), Layout: shapes.of(elem),
			Const: isReadOnly(elem), Volatile: elem.Quals&types.Volatile != 0, Restrict: t.Quals&types.Restrict != 0,
		}
		if elem.Space == types.Local {
			arg.Kind = ir.ArgLocal
		}
	}
	return arg
}

// layouts keeps the layout of each record, which may be met exponentially often inside another.
type layouts map[*types.Record]*ir.Layout

func (known layouts) of(t *types.Type) *ir.Layout {
	if t.IsOpaque() || !t.IsComplete() && !t.IsArray() {
		return nil
	}
	if layout := known[t.Record]; layout != nil {
		return layout
	}
	layout := &ir.Layout{Size: t.Size(), Align: t.Align()}
	switch {
	case t.IsNumeric():
		layout.Scalar, layout.Len = t.Scalar().BareName(), int(t.Lanes)
		if !types.StandardLanes(int64(t.Lanes)) { // the host knows of no padding but that of three lanes
			layout.Len = t.PaddedLanes()
		}
	case t.IsHandle():
		layout.Scalar, layout.Len = "ulong", 1
	case t.IsPointer():
		layout.Scalar, layout.Len = "pointer", 1
	case t.IsArray():
		layout.Elem, layout.Len = known.of(t.Elem), int(max(t.Len, 0))
	case t.IsRecord():
		for _, field := range t.Record.Fields {
			layout.Fields = append(layout.Fields, ir.Field{Name: field.Name, Offset: field.Offset, Layout: known.of(field.Type)})
		}
		known[t.Record] = layout
	}
	return layout
}
