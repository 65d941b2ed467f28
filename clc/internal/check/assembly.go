package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// maxOperands is GCC's limit, doubled.
const maxOperands = 60

// assembly checks an asm statement. One with a blank template evaluates its operands, and copies each input to
// the output that it is tied to. Any other becomes a call of a function that nothing defines, so that it is an
// error just if a kernel of the linked program reaches it.
func (c *checker) assembly(s *syntax.Assembly) typed.Stmt {
	blank := strings.Trim(s.Template, " \t\r\n;") == ""
	if c.body == nil {
		if !blank || len(s.Outputs)+len(s.Inputs)+len(s.Labels) > 0 {
			c.fail(s, "assembly at program scope is not supported")
		}
		return nil
	}
	for _, label := range s.Labels {
		c.jumpTo(label)
	}
	outputs, inputs := c.outputs(s.Outputs), make([]typed.Expr, len(s.Inputs))
	for i, operand := range s.Inputs {
		inputs[i] = c.expr(operand.X)
	}
	if anyInvalid(outputs) || anyInvalid(inputs) {
		return nil
	}
	if blank && len(outputs) <= maxOperands {
		if f := c.formula(s); f.passOperands(s, outputs, inputs) {
			return f.result(nil)
		}
	}
	if c.assembler == nil {
		c.assembler = &typed.Func{Name: typed.Assembly, LinkName: typed.Assembly, Type: types.FuncOf(types.Void, nil, false)}
	}
	return &typed.Call{Node: node(types.Void, s), Func: c.assembler}
}

func (c *checker) outputs(operands []syntax.Operand) []typed.Expr {
	outputs := make([]typed.Expr, len(operands))
	for i, operand := range operands {
		switch e := c.expr(operand.X); {
		case !strings.ContainsAny(operand.Constraint, "=+"):
			outputs[i] = c.fail(operand, "the constraint of an output needs '=' or '+'")
		case e.Type().IsArray() && typed.IsObject(e):
			outputs[i] = e
		default:
			outputs[i] = c.target(e, operand)
		}
	}
	return outputs
}

// passOperands does what a blank template does, and reports whether that gives every output a value.
func (f *formula) passOperands(s *syntax.Assembly, outputs, inputs []typed.Expr) bool {
	clobbers := slices.Contains(s.Clobbers, "memory")
	tied := make([]typed.Expr, len(outputs))
	for i, input := range inputs {
		if to := tiedOutput(s, s.Inputs[i].Constraint); to < 0 {
			f.touch(input)
		} else if tied[to] = f.inRegister(f.read(input), outputs[to].Type().Unqualified()); tied[to] == nil {
			return false
		}
	}
	for i, output := range outputs {
		constraint := s.Outputs[i].Constraint
		inMemory := strings.Trim(constraint, "=+&") == "m"
		switch {
		case tied[i] != nil:
			f.assign(output, tied[i])
		case inMemory || strings.Contains(constraint, "+"):
			f.touch(output)
		default:
			return false
		}
		clobbers = clobbers || strings.Contains(constraint, "m")
	}
	if clobbers {
		f.do(&typed.Intrinsic{
			Node: node(types.Void, s), Op: ir.OpFence, Aux: ir.FenceLocal | ir.FenceGlobal,
			Ordering: &ir.Ordering{Order: ir.OrderSeqCst, Scope: ir.ScopeWorkItem},
		})
	}
	return true
}

// tiedOutput returns the index of the output that a constraint such as "0" or "[sum]" names, or -1.
func tiedOutput(s *syntax.Assembly, constraint string) int {
	if i, err := strconv.Atoi(constraint); err == nil && i >= 0 && i < len(s.Outputs) {
		return i
	}
	return slices.IndexFunc(s.Outputs, func(o syntax.Operand) bool { return constraint == "["+o.Name+"]" })
}

// inRegister returns the t that a register holds after e is put there, or nil if that depends on the processor.
func (f *formula) inRegister(e typed.Expr, t *types.Type) typed.Expr {
	switch from := e.Type(); {
	case isInvalid(e) || t.IsArray():
		return nil
	case types.Compatible(from, t):
		return f.let(e)
	case from.IsNumeric() && t.IsNumeric() && from.Size() == t.Size() && t.Kind != types.KindBool:
		return f.let(f.as(t, e))
	case from.IsScalar() && t.IsScalar() && !from.HasFloats() && !t.HasFloats() && from.Size() >= t.Size():
		return f.let(f.to(t, e))
	}
	return nil
}

// touch evaluates an operand for its side effects, without following a pointer to it.
func (f *formula) touch(e typed.Expr) {
	if object, ok := e.(*typed.Deref); ok {
		e = object.X
	}
	f.do(f.read(e))
}

// resolveAliases leads each function that is only declared to the definition that has its link name.
func (c *checker) resolveAliases() {
	defined := map[string]*function{}
	for _, fn := range c.functions {
		if previous := defined[fn.LinkName]; previous != nil && previous != fn {
			c.log.Errorf(fn.Pos, "'%s' is defined more than once", fn.LinkName).Note(previous.Pos, "the first definition is here")
		}
		defined[fn.LinkName] = fn
	}
	for _, fn := range c.declared {
		switch target := defined[fn.LinkName]; {
		case fn.Body != nil || target == nil:
		case types.Compatible(fn.Type, target.Type):
			fn.Alias = target.Func
		default:
			c.log.Errorf(fn.Pos, "'%s' stands for '%s', whose type differs", fn.Name, target.Name).Note(target.Pos, "it is defined here")
		}
	}
}
