package check

import (
	"strings"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// vectorLiteral hands the type of a cast to the list that follows it, which is checked next.
type vectorLiteral struct {
	group *syntax.Group
	t     *types.Type
}

func (c *checker) group(x *syntax.Group) typed.Expr {
	if c.literal.group == x {
		t := c.literal.t
		parts := c.values(x.List)
		if len(parts) == 1 && parts[0].Type().IsArithmetic() && !t.IsInvalid() {
			return c.widen(parts[0], t, x)
		}
		return c.vector(t, parts, x)
	}
	e := c.expr(x.List[0])
	if len(x.List) == 1 {
		return e
	}
	effects := []typed.Stmt{c.read(e)}
	for _, e = range c.values(x.List[1:]) {
		effects = append(effects, e)
	}
	return &typed.Sequence{Node: node(e.Type(), x), Body: &typed.Block{List: effects[:len(effects)-1]}, X: e}
}

func (c *checker) values(list []syntax.Expr) []typed.Expr {
	values := make([]typed.Expr, len(list))
	for i, x := range list {
		values[i] = c.value(x)
	}
	return values
}

// vector joins scalars and vectors into a t.
func (c *checker) vector(t *types.Type, parts []typed.Expr, at syntax.Node) typed.Expr {
	if t.IsInvalid() || anyInvalid(parts) {
		return invalid
	}
	lanes := 0
	for i, part := range parts {
		from := part.Type()
		if !from.IsNumeric() || from.IsVector() && from.Kind != t.Kind {
			return c.fail(part, "%s cannot be a part of %s%s", from.Quoted(), t.Quoted(), vectorAdvice(from, t.Vector(max(int(from.Lanes), 1))))
		}
		parts[i] = c.convert(part, t.Like(from), part)
		lanes += int(from.Lanes)
	}
	if lanes != int(t.Lanes) {
		return c.fail(at, "%s has %d components, but %d are given", t.Quoted(), t.Lanes, lanes)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &typed.Vector{Node: node(t, at), Parts: parts}
}

func anyInvalid(list []typed.Expr) bool {
	for _, e := range list {
		if isInvalid(e) {
			return true
		}
	}
	return false
}

// components checks .xyz, .rgb, .s012, .lo and their like.
func (c *checker) components(base typed.Expr, x *syntax.Member) typed.Expr {
	t, name := base.Type(), c.text(x.Name)
	lanes := halfOf(name, int(t.Lanes+t.Lanes%2))
	if lanes == nil {
		if lanes = namedLanes(name); lanes == nil {
			return c.fail(x, "illegal vector component name '%s'", name)
		}
		for _, lane := range lanes {
			if lane >= t.Lanes {
				return c.fail(x, "'.%s' names a component that %s does not have", name, t.Unqualified().Quoted())
			}
		}
		if !types.StandardLanes(int64(len(lanes))) {
			return c.fail(x, "'.%s' names %d components, and no vector has that many", name, len(lanes))
		}
	}
	return c.swizzle(base, lanes, x)
}

func halfOf(name string, length int) ir.Pattern {
	first, step := 0, 1
	switch name {
	case "lo":
	case "hi":
		first = length / 2
	case "even":
		step = 2
	case "odd":
		first, step = 1, 2
	default:
		return nil
	}
	lanes := make(ir.Pattern, length/2)
	for i := range lanes {
		lanes[i] = uint16(first + i*step)
	}
	return lanes
}

func namedLanes(name string) ir.Pattern {
	letters := "xyzw"
	if len(name) > 1 && (name[0] == 's' || name[0] == 'S') {
		letters, name = "0123456789abcdef", strings.ToLower(name[1:])
	} else if strings.IndexByte("rgba", name[0]) >= 0 {
		letters = "rgba"
	}
	lanes := make(ir.Pattern, len(name))
	for i := range lanes {
		lane := strings.IndexByte(letters, name[i])
		if lane < 0 {
			return nil
		}
		lanes[i] = uint16(lane)
	}
	return lanes
}

// swizzle picks lanes of base, and takes over the list.
func (c *checker) swizzle(base typed.Expr, lanes ir.Pattern, at syntax.Node) typed.Expr {
	t := base.Type()
	inner, nested := base.(*typed.Swizzle)
	for i, lane := range lanes {
		if lane >= t.Lanes {
			lanes[i] = typed.Padding
		} else if nested {
			lanes[i] = inner.Lanes[lane]
		}
	}
	if nested {
		base = inner.X
	}
	return &typed.Swizzle{Node: node(c.qualified(t.Vector(len(lanes)), t.Quals, t.Space), at), X: base, Lanes: lanes}
}

// lane checks vector[index].
func (c *checker) lane(vector, index typed.Expr, at syntax.Node) typed.Expr {
	t := vector.Type()
	if k, ok := index.(*typed.Const); ok && k.Bits < uint64(t.Lanes) {
		return c.swizzle(vector, ir.Pattern{uint16(k.Bits)}, at)
	}
	return &typed.Lane{Node: node(c.qualified(t.Scalar(), t.Quals, t.Space), at), X: vector, Index: c.convert(index, types.Int, at)}
}

// hasDuplicateLanes reports whether e names one lane twice, and so cannot be assigned.
func hasDuplicateLanes(e typed.Expr) bool {
	var seen [types.MaxLanes]bool
	if s, ok := e.(*typed.Swizzle); ok {
		for _, lane := range s.Lanes {
			if lane == typed.Padding {
				continue
			}
			if seen[lane] {
				return true
			}
			seen[lane] = true
		}
	}
	return false
}

// reinterpret checks as_type(e).
func (c *checker) reinterpret(e typed.Expr, to *types.Type, at syntax.Node) typed.Expr {
	from := e.Type()
	switch k, constant := e.(*typed.Const); {
	case from.IsInvalid() || to.IsInvalid():
		return invalid
	case !from.IsNumeric() && !from.IsPointer() && !from.IsHandle() || !to.IsNumeric() && !to.IsHandle() || to.Kind == types.KindBool:
		return c.fail(at, "cannot reinterpret %s as %s", from.Quoted(), to.Quoted())
	case from.Size() != to.Size():
		return c.fail(at, "cannot reinterpret %s as %s, whose size differs", from.Quoted(), to.Quoted())
	case constant && max(from.Lanes, 1) == max(to.Lanes, 1):
		return &typed.Const{Node: node(to, at), Bits: k.Bits}
	}
	return &typed.Reinterpret{Node: node(to, at), X: e}
}
