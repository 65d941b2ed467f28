package check

import (
	"slices"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

// enqueueCall checks a call of a built-in that takes a block. It is nil for any other name.
func (c *checker) enqueueCall(name string, x *syntax.Call) typed.Expr {
	switch name {
	case "enqueue_kernel":
		return c.enqueueKernel(x)
	case "get_kernel_work_group_size", "get_kernel_preferred_work_group_size_multiple":
		return c.kernelQuery(name, x, 1)
	case "get_kernel_sub_group_count_for_ndrange", "get_kernel_max_sub_group_size_for_ndrange":
		return c.kernelQuery(name, x, 2)
	}
	return nil
}

// kernelQuery checks a question about a block, which is the last argument. The answer is the same for all.
func (c *checker) kernelQuery(name string, x *syntax.Call, arity int) typed.Expr {
	if !c.takes(x, arity) {
		return invalid
	}
	args := c.values(x.Args)
	if anyInvalid(args) || c.enqueuable(args[arity-1]) == nil {
		return invalid
	}
	return c.comma(args[arity-1], c.callLibrary(name, x, args[:arity-1]...), x)
}

// enqueuable returns the literal of a block that can be a kernel, or nil after an error.
func (c *checker) enqueuable(block typed.Expr) *closure {
	isOther := func(t *types.Type) bool { return !t.IsPointer() || t.Elem.Space != types.Local }
	switch t := block.Type(); {
	case !t.IsBlock():
		c.fail(block, "expected a block, not %s", t.Quoted())
	case !t.Elem.Elem.IsVoid():
		c.fail(block, "a block that is enqueued must return void, not %s", t.Elem.Elem.Quoted())
	case slices.ContainsFunc(t.Elem.Params, isOther):
		c.fail(block, "the parameters of a block that is enqueued must all point to the __local address space")
	default:
		return c.closureOf(block)
	}
	return nil
}

// enqueueKernel checks enqueue_kernel(queue, flags, range[, count, wait list, event], block, local sizes...).
func (c *checker) enqueueKernel(x *syntax.Call) typed.Expr {
	const leading, withEvents = 3, 6
	args := c.values(x.Args)
	if anyInvalid(args) {
		return invalid
	}
	if len(args) > leading && args[leading].Type().IsBlock() {
		none := integer(types.Int, 0, x)
		args = slices.Insert[[]typed.Expr, typed.Expr](args, leading, none, none, none)
	}
	if len(args) <= withEvents {
		return c.fail(x, "enqueue_kernel takes a queue, flags and a range; then perhaps a count of events, their list and a place for one more; and then a block")
	}
	block, sizes := args[withEvents], args[withEvents+1:]
	cl := c.enqueuable(block)
	if cl == nil {
		return invalid
	}
	if params := block.Type().Elem.Params; len(sizes) != len(params) {
		return c.fail(block, "the block has %s, but the call gives %s", count(len(params), "parameter"), count(len(sizes), "local size"))
	}
	for _, capture := range cl.captures {
		if t := capture.value.Type(); t.IsPointer() && (t.Elem.Space == types.Private || t.Elem.Space == types.Local) {
			c.log.Warnf(capture.value.Pos(), "'%s' points to %s memory, which is gone when the enqueued block runs", capture.copy.Name, t.Elem.Space)
		}
	}
	child := []typed.Expr{&typed.Child{Node: node(types.UInt, block), Func: cl.fn}, retyped(block, c.pointerTo(types.Void))}
	return c.callLibrary("enqueue_kernel", x, slices.Concat(args[:withEvents], child, sizeAndAlignment(cl.record, x), c.localSizes(sizes, x))...)
}

// localSizes returns the number of the sizes, and their address.
func (c *checker) localSizes(sizes []typed.Expr, at syntax.Node) []typed.Expr {
	number := integer(types.UInt, int64(len(sizes)), at)
	if len(sizes) == 0 {
		return []typed.Expr{number, number}
	}
	parts := make([]typed.Part, len(sizes))
	for i, size := range sizes {
		if !size.Type().IsInteger() {
			return []typed.Expr{number, c.fail(size, "the size of local memory must be an integer, not %s", size.Type().Quoted())}
		}
		parts[i] = typed.Part{Offset: int64(i) * types.Size.Size(), Size: types.Size.Size(), Value: c.convert(size, types.Size, size)}
	}
	return []typed.Expr{number, c.temporary("local sizes", types.ArrayOf(types.Size, int64(len(sizes))), parts, at)}
}

// compareHandles checks an operation on a queue_t, a clk_event_t or a reserve_id_t.
func (c *checker) compareHandles(op *syntax.Binary, x, y typed.Expr) typed.Expr {
	t := x.Type()
	if !t.IsHandle() {
		t = y.Type()
	}
	if op.Op != token.Equal && op.Op != token.NotEqual || fitOf(x, t) == incompatible || fitOf(y, t) == incompatible {
		return c.invalidOperands(op, x, y)
	}
	bits := func(e typed.Expr) typed.Expr { return c.reinterpret(c.convert(e, t, op), types.ULong, op) }
	return c.compute(op, types.ULong, bits(x), bits(y))
}
