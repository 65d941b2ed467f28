package check

import (
	"cmp"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

// tagged returns the entity of a tag that a specifier refers to or defines, or nil if it is new.
func (c *checker) tagged(name syntax.Name, defined bool) *entity {
	if defined {
		return c.tags.innermost(name.Symbol)
	}
	return c.tags.find(name.Symbol).entity
}

func (c *checker) bindTag(name syntax.Name, t *types.Type) {
	if name.Symbol != token.None {
		c.tags.bind(name.Symbol, &entity{pos: name.Pos(), typ: t})
	}
}

func (c *checker) wrongTag(name syntax.Name, previous *entity) *types.Type {
	c.log.Errorf(name.Pos(), "'%s' is the tag of another kind of type", c.text(name.Symbol)).
		Note(previous.pos, "it is declared here as '%s'", previous.typ)
	return types.Invalid
}

func (c *checker) record(r *syntax.Record) *types.Type {
	var t *types.Type
	previous := c.tagged(r.Name, r.Defined)
	switch {
	case previous == nil:
		t = types.NewRecord(c.text(r.Symbol), r.Union)
		c.bindTag(r.Name, t)
	case !previous.typ.IsRecord() || previous.typ.Record.Union != r.Union:
		return c.wrongTag(r.Name, previous)
	default:
		t = previous.typ
	}
	if !r.Defined {
		return t
	}
	var a attributes
	c.addAttributes(&a, r.Attributes)
	fields := c.fields(r, a.packed)
	if t.Record.Completed {
		c.redefinition(r.Name, c.tags.find(r.Symbol).pos)
		return types.Invalid
	}
	if !t.Record.Complete(fields, a.alignment, r.Pack) {
		return c.failType(r, "%s is too large", t.Quoted())
	}
	return c.limitDepth(t, r)
}

func (c *checker) fields(r *syntax.Record, packed bool) (fields []types.Field) {
	declared := map[string]source.Pos{}
	add := func(field types.Field, at syntax.Node) {
		if n := len(fields); n > 0 && !fields[n-1].Type.IsComplete() {
			fields[n-1].Type = c.failType(at, "a member follows the flexible array member '%s'", fields[n-1].Name)
		}
		field.EachName(func(name string) {
			if previous, ok := declared[name]; ok {
				c.log.Errorf(at.Pos(), "duplicate member '%s'", name).Note(previous, "the previous one is here")
			}
			declared[name] = at.Pos()
		})
		field.Packed = field.Packed || packed
		fields = append(fields, field)
	}
	for _, member := range r.Members {
		d, ok := member.(*syntax.Declaration)
		if !ok {
			c.statement(member)
			continue
		}
		base := c.specifiedType(&d.Specifiers)
		if d.Storage != syntax.Auto {
			c.fail(d, "a member cannot have a storage class")
		}
		if inner, ok := d.Type.(*syntax.Record); ok && len(d.List) == 0 && inner.Symbol == token.None && base.IsRecord() {
			add(types.Field{Type: base}, d)
		}
		for i := range d.List {
			t, a := c.declaredType(&d.Specifiers, base, &d.List[i])
			name := d.List[i].Name
			add(types.Field{Name: c.text(name.Symbol), Type: c.fieldType(t, name), Packed: a.packed, Alignment: a.alignment}, name)
		}
	}
	return fields
}

func (c *checker) fieldType(t *types.Type, name syntax.Name) *types.Type {
	switch {
	case !t.IsComplete() && !t.IsArray():
		return c.failType(name, "member '%s' has incomplete type %s", c.text(name.Symbol), t.Quoted())
	case t.Innermost().IsOpaque():
		return c.failType(name, "a member cannot have type %s", t.Quoted())
	case t.Space != types.NoSpace:
		return c.failType(name, "a member cannot be qualified with an address space")
	}
	return t
}

// enum gives an enum the type that clang does: unsigned unless a value is negative, and wide enough for all.
func (c *checker) enum(e *syntax.Enum) *types.Type {
	previous := c.tagged(e.Name, e.Defined)
	switch {
	case previous != nil && previous.typ.IsRecord():
		return c.wrongTag(e.Name, previous)
	case previous != nil && e.Defined:
		c.redefinition(e.Name, previous.pos)
	case previous != nil:
		return previous.typ
	}
	base := c.enumBase(e)
	var next, low, high int64
	for _, enumerator := range e.Enumerators {
		value := integer(types.Long, next, enumerator)
		if enumerator.Value != nil {
			if written := c.integerConstant(enumerator.Value, "the value of an enumerator must be an integer constant"); written != nil {
				value = written
			}
		}
		n := value.Int()
		if base != nil {
			if value = integer(base, n, enumerator); !fits(base, n) {
				c.fail(enumerator, "the value %d does not fit %s", n, base.Quoted())
			}
		} else if n == int64(int32(n)) && (n >= 0 || value.T.IsSigned()) {
			value = integer(types.Int, n, enumerator)
		}
		c.declare(enumerator.Name, &entity{pos: enumerator.Pos(), constant: value})
		next, low, high = n+1, min(low, n), max(high, n)
	}
	var a attributes
	c.addAttributes(&a, e.Attributes)
	t := cmp.Or(base, enumType(low, high, a.packed))
	if e.Symbol != token.None {
		t = t.Named("enum "+c.text(e.Symbol), a.alignment)
	}
	if e.Defined {
		c.bindTag(e.Name, t)
	}
	return t
}

// enumBase returns the T of enum E : T, or nil.
func (c *checker) enumBase(e *syntax.Enum) *types.Type {
	if e.Base == nil {
		return nil
	}
	t := c.specifiedType(e.Base)
	if t.IsInteger() {
		return t.Scalar()
	}
	if !t.IsInvalid() {
		c.fail(e.Base, "an enum needs an integer type, not %s", t.Quoted())
	}
	return nil
}

func enumType(low, high int64, packed bool) *types.Type {
	kind := types.KindInt
	if packed {
		kind = types.KindChar
	}
	if low >= 0 {
		kind++
	}
	for ; ; kind += 2 {
		t := types.Arithmetic(kind, 1)
		if fits(t, low) && fits(t, high) {
			return t
		}
	}
}

// fits reports whether the integer type t can hold n.
func fits(t *types.Type, n int64) bool {
	return (&typed.Const{Node: typed.Node{T: t}, Bits: t.IR().Wrap(uint64(n))}).Int() == n
}
