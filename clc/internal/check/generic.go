package check

import (
	"slices"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

// hasGeneric reports whether the language has the generic address space, and with it variables in global memory.
func (s *session) hasGeneric() bool { return s.Version >= 200 }

// defaultSpace is where a pointer points if its type does not say.
func (s *session) defaultSpace() types.Space {
	if s.hasGeneric() {
		return types.Generic
	}
	return types.Private
}

func takesGeneric(params []*types.Type) bool {
	return slices.ContainsFunc(params, func(t *types.Type) bool { return t.IsPointer() && t.Elem.Space == types.Generic })
}

// narrowing checks to_global and its kin, whose result points to the same type as their argument.
func (c *checker) narrowing(name *syntax.Name, x *syntax.Call) typed.Expr {
	args := c.values(x.Args)
	written := slices.Clone(args)
	call := c.resolve(name, nil, args)
	if isInvalid(call) || !written[0].Type().IsPointer() {
		return call
	}
	elem := c.qualified(written[0].Type().Elem.WithoutSpace(), 0, call.Type().Elem.Space)
	return c.convert(call, c.pointerTo(elem), x)
}
