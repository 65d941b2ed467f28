package check

import (
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/types"
)

// inferredType returns what __auto_type stands for in a declarator, whose initializer it replaces with the
// checked value: checking that twice would take exponential time in nested macros.
func (c *checker) inferredType(s *syntax.Specifiers, d *syntax.Declarator) *types.Type {
	if _, braced := d.Init.(*syntax.InitList); braced || d.Init == nil {
		return c.failType(d, "__auto_type needs a variable that is initialized with an expression")
	}
	value := c.value(d.Init)
	d.Init = value
	t := value.Type().Unqualified()
	for _, step := range d.Steps {
		switch {
		case t.IsInvalid():
			return t
		case step.Kind != token.Star || !t.IsPointer():
			return c.failType(d, "__auto_type cannot give '%s' the type %s", c.text(d.Symbol), value.Type().Quoted())
		}
		t = t.Elem
	}
	return c.applyQualifiers(t, s.Qualifiers, s)
}
