package spirv

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// addKernels makes a kernel of each entry point.
func (r *reader) addKernels() {
	const kernelModel = 6
	exports, notes := map[string]*routine{}, r.argumentNotes()
	for _, fn := range r.routines {
		if fn.Exported {
			exports[fn.Name] = fn
		}
	}
	modes, taken := r.executionModes(), map[string]bool{}
	for _, at := range r.entryPoints {
		r.seek(at)
		if r.word() != kernelModel {
			r.failf("the execution model must be Kernel")
		}
		fn, name := read[*routine](r, "a function"), r.string()
		kernel := modes[fn]
		if twin := exports[name]; twin != nil && r.onlyCalls(fn, twin) {
			fn = twin
		}
		switch {
		case fn.first == nil || !fn.returns.is(kindVoid):
			r.failf("the function of a kernel must have a body, and return nothing")
		case taken[name] || name == "":
			r.failf("the name %q is empty or taken", name)
		case fn.isBlock():
			continue
		}
		taken[name] = true
		if twin := exports[name]; twin != nil { // the kernel takes its place for other modules
			twin.Exported = false
		}
		for _, p := range fn.parameters {
			arg := r.describe(p)
			arg.Name = p.name
			r.spend(argumentSize + int64(len(arg.TypeName)))
			kernel.Args = append(kernel.Args, arg)
		}
		notes.apply(name, kernel.Args)
		r.addKernel(name, &kernel, fn)
	}
}

// argumentSize is about what describing a parameter takes. A few words of a module add a kernel with any number.
const argumentSize = 256

// onlyCalls reports whether fn just passes its parameters on. llvm-spirv makes each entry point such a call of a
// function that it exports under the kernel's name, and gives that one the names and the lines.
func (r *reader) onlyCalls(fn, callee *routine) bool {
	const opFunctionCall, opReturn = 57, 253
	if fn.first == nil || len(fn.parameters) != len(callee.parameters) {
		return false
	}
	call, wanted := r.after(fn.first.at), []uint32{r.operands(callee.at)[1]}
	for _, p := range fn.parameters {
		wanted = append(wanted, p.id)
	}
	operands := r.operands(call)
	return r.opcode(call) == opFunctionCall && len(operands) > 2 && slices.Equal(operands[2:], wanted) && r.opcode(r.after(call)) == opReturn
}

// addKernel makes fn the kernel or, if it already goes by another name, adds a kernel that calls it.
func (r *reader) addKernel(name string, kernel *ir.Kernel, fn *routine) {
	if fn.Kernel == nil && !fn.Exported {
		fn.Name, fn.Kernel, fn.Exported = name, kernel, true
		r.use(fn)
		return
	}
	f := ir.NewFunc(name, ir.Void)
	f.Kernel, f.Exported, f.Pos = kernel, true, fn.Pos
	for _, param := range fn.Params {
		f.AddParam(param.Type)
	}
	r.out.Funcs = append(r.out.Funcs, f)
	b := ir.NewBuilder(f.NewBlock())
	b.Call(r.use(fn), f.Params...)
	b.Return()
	fn.Inline = ir.InlineAlways
}

// executionModes returns what they say of each function.
func (r *reader) executionModes() map[*routine]ir.Kernel {
	const localSize, initializer, finalizer, subGroupSize, subGroups, subGroupsID, localSizeID = 17, 33, 34, 35, 36, 37, 38
	modes := map[*routine]ir.Kernel{}
	for _, at := range r.modes {
		r.seek(at)
		fn := read[*routine](r, "a function")
		kernel := modes[fn]
		switch r.word() {
		case localSize:
			kernel.RequiredLocalSize = r.localSize(func() uint64 { return uint64(r.word()) })
		case localSizeID:
			kernel.RequiredLocalSize = r.localSize(r.integer)
		case subGroupSize:
			kernel.RequiredSubGroupSize = r.size(uint64(r.word()))
		case subGroups:
			kernel.RequiredSubGroups = r.size(uint64(r.word()))
		case subGroupsID:
			kernel.RequiredSubGroups = r.size(r.integer())
		case initializer:
			if kernel.Initializer = true; len(fn.parameters) > 0 {
				r.failf("an initializer cannot have parameters")
			}
		case finalizer:
			r.failf("Weft does not run the destructors of program-scope variables")
		}
		modes[fn] = kernel
	}
	return modes
}

func (r *reader) localSize(next func() uint64) (size [3]int) {
	for i := range size {
		size[i] = r.size(next())
	}
	return size
}

func (r *reader) size(n uint64) int {
	if n == 0 || n > math.MaxInt32 {
		r.failf("%d is not a size for a work-group or its parts", n)
	}
	return int(n)
}

func (r *reader) describe(p parameter) ir.Arg {
	t := p.t
	switch {
	case p.copied() != nil:
		r.variable("", p.copied())
		return ir.Arg{Kind: ir.ArgAggregate, TypeName: p.copied().bareName(), Layout: p.copied().hostLayout()}
	case t.is(numbers):
		return ir.Arg{TypeName: t.name, Layout: t.hostLayout()}
	case t.is(kindSampler):
		return ir.Arg{Kind: ir.ArgSampler, TypeName: t.name}
	case t.is(kindImage):
		return ir.Arg{Kind: ir.ArgImage, TypeName: t.name, Space: ir.SpaceGlobal, Access: t.access, Image: t.image}
	case t.is(kindPipe):
		return ir.Arg{Kind: ir.ArgBuffer, TypeName: "void", Space: ir.SpaceGlobal, Pipe: true, Access: t.access}
	case t.is(kindHandle) && t.name == queueName:
		return ir.Arg{TypeName: t.name, Queue: true, Layout: &ir.Layout{Scalar: "ulong", Size: t.size, Align: t.align, Len: 1}}
	case !t.is(kindPointer) || t.ir.Space == ir.SpacePrivate || t.ir.Space == ir.SpaceGeneric:
		r.failf("a kernel cannot have a parameter of type %s", t)
	}
	arg := ir.Arg{
		Kind: ir.ArgBuffer, TypeName: t.elem.bareName() + "*", Space: t.ir.Space, Layout: t.elem.hostLayout(),
		Const:    p.has(attributeNoWrite) || t.ir.Space == ir.SpaceConstant,
		Volatile: p.has(decorationVolatile), Restrict: p.has(attributeNoAlias) || p.has(decorationRestrict),
	}
	if t.ir.Space == ir.SpaceLocal {
		arg.Kind = ir.ArgLocal
	}
	return arg
}

// hostLayout is nil for a type whose bytes the host cannot know.
func (t *dataType) hostLayout() *ir.Layout {
	if t.layout != nil || !t.is(storable) {
		return t.layout
	}
	t.layout = &ir.Layout{Size: t.size, Align: t.align, Len: max(t.ir.Len(), int(min(t.length, math.MaxInt32)))}
	switch {
	case t.is(lanes):
		t.layout.Scalar, t.layout.Signless = t.c.Scalar().String(), t.is(kindInt)
	case t.is(kindArray):
		t.layout.Elem = t.elem.hostLayout()
	case t.is(kindStruct):
		t.layout.Len, t.layout.Nameless = 0, true
		for i, m := range t.members {
			t.layout.Fields = append(t.layout.Fields, ir.Field{Name: "member" + strconv.Itoa(i), Offset: m.offset, Layout: m.t.hostLayout()})
		}
	default:
		t.layout.Scalar = "pointer"
	}
	return t.layout
}

// argumentNotes holds what llvm-spirv can keep of the source's types, by the start of a string such as
// "kernel_arg_type.scale.float4*,uint,".
type argumentNotes map[string]string

func (r *reader) argumentNotes() argumentNotes {
	notes := argumentNotes{}
	for _, s := range r.strings {
		if parts := strings.SplitN(s.value, ".", 3); len(parts) == 3 && strings.HasPrefix(s.value, "kernel_arg_type") {
			notes[parts[0]+"."+parts[1]] = parts[2]
		}
	}
	return notes
}

func (notes argumentNotes) apply(kernel string, args []ir.Arg) {
	// The list is of no use if the arguments of a template add commas to it.
	names, qualifiers := strings.Split(notes["kernel_arg_type."+kernel], ","), strings.Split(notes["kernel_arg_type_qual."+kernel], ",")
	for i := range args {
		arg := &args[i]
		if len(names) == len(args)+1 {
			if names[i] == "u"+arg.TypeName && arg.Layout != nil {
				arg.Layout = new(*arg.Layout)
				arg.Layout.Scalar, arg.Layout.Signless = "u"+arg.Layout.Scalar, false
			}
			arg.TypeName = names[i]
		}
		if len(qualifiers) == len(args)+1 {
			arg.Const, arg.Volatile = strings.Contains(qualifiers[i], "const"), strings.Contains(qualifiers[i], "volatile")
		}
	}
}
