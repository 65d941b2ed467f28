package check

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

func (c *checker) pipeType(packet *types.Type, at syntax.Node) *types.Type {
	switch {
	case packet.IsInvalid():
		return packet
	case !c.hasGeneric():
		return c.failType(at, "pipes need -cl-std=CL2.0 or later")
	case !packet.IsNumeric() && !packet.IsRecord() || !packet.IsComplete():
		return c.failType(at, "the packet of a pipe must be a scalar, a vector or a complete struct or union, not %s", packet.Quoted())
	}
	return types.PipeOf(packet.Unqualified())
}

// pipeFunction says which end of a pipe a built-in works on, if either, and how many arguments it may take.
func pipeFunction(name string) (end ir.Access, arities []int) {
	switch name {
	case "get_pipe_num_packets", "get_pipe_max_packets":
		return ir.AccessNone, []int{1}
	case "read_pipe":
		return ir.AccessReadOnly, []int{2, 4}
	case "write_pipe":
		return ir.AccessWriteOnly, []int{2, 4}
	}
	name, grouped := strings.CutPrefix(name, "work_group_")
	if !grouped {
		name = strings.TrimPrefix(name, "sub_group_")
	}
	switch name {
	case "reserve_read_pipe", "commit_read_pipe":
		return ir.AccessReadOnly, []int{2}
	case "reserve_write_pipe", "commit_write_pipe":
		return ir.AccessWriteOnly, []int{2}
	}
	return ir.AccessNone, nil
}

// pipeCall checks a call of a built-in that takes a pipe of any packets. It is nil for any other name.
func (c *checker) pipeCall(name string, x *syntax.Call) typed.Expr {
	end, arities := pipeFunction(name)
	switch {
	case arities == nil:
		return nil
	case len(arities) > 1 && !slices.Contains(arities, len(x.Args)):
		return c.fail(x, "'%s' takes 2 arguments, or 4 with a reservation, but the call has %d", name, len(x.Args))
	case len(arities) == 1 && !c.takes(x, arities[0]):
		return invalid
	}
	args := c.values(x.Args)
	pipe := args[0].Type()
	switch {
	case anyInvalid(args):
		return invalid
	case pipe.Kind != types.KindPipe:
		return c.fail(x.Args[0], "'%s' needs a pipe, not %s", name, pipe.Quoted())
	case end != ir.AccessNone && end != pipe.ImageAccess():
		return c.fail(x.Args[0], "'%s' needs a %s, not %s", name, pipe.WithAccess(end).Quoted(), pipe.Quoted())
	}
	args[0] = retyped(args[0], c.pointerTo(c.inSpace(types.Void, types.Global)))
	if len(arities) > 1 {
		last := len(args) - 1
		if t := args[last].Type(); !t.IsPointer() || !types.Compatible(t.Elem, pipe.Elem) {
			return c.fail(x.Args[last], "'%s' needs a pointer to the pipe's packet, %s, not %s", name, pipe.Elem.Quoted(), t.Quoted())
		}
		args = append(args, sizeAndAlignment(pipe.Elem, x)...)
	}
	return c.callLibrary(name, x, args...)
}

// retyped gives a value another type, of the same form in the IR.
func retyped(e typed.Expr, t *types.Type) typed.Expr {
	return &typed.Intrinsic{Node: node(t, e), Op: ir.OpCopy, Args: []typed.Expr{e}}
}

// sizeAndAlignment returns the arguments by which the library copies an object of any type.
func sizeAndAlignment(t *types.Type, at syntax.Node) []typed.Expr {
	align := t.Align()
	for t.Size()%align != 0 { // a typedef may ask for more than the size
		align /= 2
	}
	return []typed.Expr{integer(types.UInt, t.Size(), at), integer(types.UInt, align, at)}
}

// callLibrary calls the private function that does the work of a built-in. Its overloads differ in their
// numbers of parameters.
func (c *checker) callLibrary(name string, at syntax.Node, args ...typed.Expr) typed.Expr {
	private := &syntax.Name{At: syntax.At(at.Pos()), Symbol: c.names.Intern(privatePrefix + name)}
	overloads := c.library.builtin(private.Symbol)
	return c.callTo(overloads[slices.IndexFunc(overloads, func(fn *function) bool { return len(fn.params) == len(args) })], private, args)
}
