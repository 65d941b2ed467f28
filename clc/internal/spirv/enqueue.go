package spirv

import "github.com/weftcl/weft/internal/ir"

func enqueueStatements() []rule[statement] {
	return []rule[statement]{
		{297, "RetainEvent", doneInC("s", "retain_event(a)")},
		{298, "ReleaseEvent", doneInC("s", "release_event(a)")},
		{301, "SetUserEventStatus", doneInC("s", "set_user_event_status(a, b)")},
		{302, "CaptureEventProfilingInfo", doneInC("s", "capture_event_profiling_info(a, b, (global void*)c)")},
	}
}

// No query depends on the kernel that it asks about, so the operands that name it stay unread.
func enqueueExpressions() []rule[expression] {
	const largest, subGroup = "__weft_get_kernel_work_group_size()", "get_max_sub_group_size()"
	ofAny := func(code string) expression {
		return func(f *function, t *dataType) *ir.Value { return f.callLibrary(t, code) }
	}
	ofRange := func(code string) expression {
		return func(f *function, t *dataType) *ir.Value { return f.callLibrary(t, code, f.ndRange()) }
	}
	return []rule[expression]{
		{291, "EnqueueMarker", inC("u", "enqueue_marker(a, b, c, d)")},
		{292, "EnqueueKernel", (*function).enqueueKernel},
		{293, "GetKernelNDrangeSubGroupCount", ofRange("__weft_get_kernel_sub_group_count_for_ndrange(*a)")},
		{294, "GetKernelNDrangeMaxSubGroupSize", ofRange("__weft_get_kernel_max_sub_group_size_for_ndrange(*a)")},
		{295, "GetKernelWorkGroupSize", ofAny(largest)},
		{296, "GetKernelPreferredWorkGroupSizeMultiple", ofAny("__weft_get_kernel_preferred_work_group_size_multiple()")},
		{299, "CreateUserEvent", inC("s", "create_user_event()")},
		{300, "IsValidEvent", inC("s", "is_valid_event(a)")},
		{303, "GetDefaultQueue", inC("s", "get_default_queue()")},
		{304, "BuildNDRange", (*function).buildRange},
		{325, "GetKernelLocalSizeForSubgroupCount", func(f *function, t *dataType) *ir.Value {
			return f.callLibrary(t, "a <= "+largest+" / "+subGroup+" ? a * "+subGroup+" : 0", f.scalarOperand(kindInt).as(unsigned))
		}},
		{326, "GetKernelMaxNumSubgroups", ofAny(largest + " / " + subGroup)},
	}
}

// An ndrange_t is the number of dimensions, and then three sizes each for the offset, the range and the work-group.
const (
	rangeSize                             = 80
	offsetsAt, globalSizeAt, localSizesAt = 8, 32, 56
	sizeBytes                             = 8
)

func (f *function) expectRange(t *dataType) {
	if !t.is(kindStruct) || t.size != rangeSize {
		f.failf("the type %s is not that of an ndrange_t", t)
	}
}

// ndRange reads an ndrange_t or, as llvm-spirv gives it, a pointer to one.
func (f *function) ndRange() argument {
	x := f.operand(kindStruct | kindPointer)
	if x.t.is(kindPointer) {
		x.t = x.t.elem
	}
	f.expectRange(x.t)
	return f.generic(x.Value, "ndrange_t")
}

func (f *function) generic(address *ir.Value, elem string) argument {
	return argument{f.Convert(ir.OpBitcast, ir.Ptr(ir.SpaceGeneric), address), "generic " + elem + "*"}
}

func (f *function) buildRange(t *dataType) *ir.Value {
	f.expectRange(t)
	global := f.operand(kindInt | kindArray)
	dims := global.t.size / sizeBytes
	if global.t.align != sizeBytes || global.t.isVector() || dims < 1 || dims > 3 {
		f.failf("the type %s is not that of one, two or three sizes", global.t)
	}
	result := f.temporary(t)
	f.EmitAux(ir.OpMemZero, ir.Void, rangeSize, result)
	f.Store(result, f.ConstInt(ir.I32, dims))
	f.store(f.Offset(result, globalSizeAt), global, access{})
	f.store(f.Offset(result, localSizesAt), f.operandOf(global.t), access{})
	f.store(f.Offset(result, offsetsAt), f.operandOf(global.t), access{})
	return result
}

func (f *function) enqueueKernel(t *dataType) *ir.Value {
	number := func() argument { return f.scalarOperand(kindInt).as(unsigned) }
	pointer := func(elem string) argument { return f.generic(f.operand(kindPointer).Value, elem) }
	args := []argument{f.operand(kindHandle).as(signed), number(), f.ndRange(), number(), pointer("clk_event_t"), pointer("clk_event_t")}
	block := read[*routine](f.reader, "a function")
	child := f.Emit(ir.OpChild, ir.I32)
	child.Sym = f.use(block)
	args = append(args, argument{child, "uint"}, pointer("void"), number(), number())
	if !block.isBlock() || len(block.parameters) != 1+len(f.rest) {
		f.failf("%s must return nothing, and take a generic pointer and a local one for each size", block.Name)
	}
	count := int64(len(f.rest))
	sizes := f.Alloca(&ir.Variable{Name: "local sizes", Size: count * sizeBytes, Align: sizeBytes, Pos: f.line})
	for i := range count {
		size := f.scalarOperand(kindInt | kindPointer)
		if size.t.is(kindPointer) { // as llvm-spirv gives it
			size.Value = f.Load(ir.I64, size.Value)
		}
		f.Store(f.Offset(sizes, i*sizeBytes), f.Resize(ir.OpZExt, ir.I64, size.Value))
	}
	args = append(args, argument{f.ConstInt(ir.I32, count), "uint"}, f.generic(sizes, "ulong"))
	// The literal is copied in units of its alignment, and clang does not pad it to a multiple of that.
	return f.callLibrary(t, "j |= i; __weft_enqueue_kernel(a, b, *c, d, e, f, g, h, i, j & -j, k, l)", args...)
}

// isBlock reports whether fn is for enqueue_kernel alone: it takes the literal of a block, and local memory.
func (fn *routine) isBlock() bool {
	for i, p := range fn.parameters {
		if p.copied() != nil || i == 0 && p.t.ir != ir.Ptr(ir.SpaceGeneric) || i > 0 && p.t.ir != ir.Ptr(ir.SpaceLocal) {
			return false
		}
	}
	return len(fn.parameters) > 0 && fn.returns.is(kindVoid)
}
