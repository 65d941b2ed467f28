package check

import (
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

// filler flattens an initializer into parts. It walks the type and the list together: where braces are
// left out, an inner object takes as many items from the enclosing list as it has room for.
type filler struct {
	*checker
	parts            []typed.Part
	covered, reached int64 // the bytes of all parts, and the end of the furthest
	disordered       bool
}

// cursor is a place in a list in braces.
type cursor struct {
	items       []syntax.InitItem   // the current one and those after it
	designators []syntax.Designator // those of the current item that are still to follow
	value       typed.Expr          // of the current item, once it is checked
}

func newCursor(items []syntax.InitItem) *cursor {
	at := &cursor{items: items}
	if len(items) > 0 {
		at.designators = items[0].Designators
	}
	return at
}

func (at *cursor) advance() { *at = *newCursor(at.items[1:]) }

// initializer checks x for an object of type t, and returns t with the length that x gives it.
func (c *checker) initializer(t *types.Type, x syntax.Expr) (*types.Type, *typed.Init) {
	f := filler{checker: c}
	var length int64
	switch list, braced := x.(*syntax.InitList); {
	case braced:
		length = f.braced(t, 0, list)
	case takesString(t, x):
		length = f.text(t, 0, x.(*syntax.String))
	case t.IsArray():
		if !isInvalid(c.expr(x)) {
			c.fail(x, "an array's initializer must be a list in braces")
		}
		return types.Invalid, nil
	default:
		f.add(0, t.Size(), c.assignable(c.value(x), t, initializing, x))
	}
	if t.IsArray() && t.Len == types.UnknownLen {
		t = types.ArrayOf(t.Elem, length)
	}
	return t, &typed.Init{Parts: f.parts, Whole: !f.disordered && f.covered == t.Size()}
}

func (f *filler) add(offset, size int64, value typed.Expr) {
	f.parts = append(f.parts, typed.Part{Offset: offset, Size: size, Value: value})
	f.disordered = f.disordered || offset < f.reached
	f.covered, f.reached = f.covered+size, max(f.reached, offset+size)
}

// reset zeroes an object that is about to be initialized as a whole, if earlier parts may lie in it.
func (f *filler) reset(offset int64, t *types.Type) {
	if offset < f.reached {
		f.add(offset, t.Size(), nil)
	}
}

func takesString(t *types.Type, x syntax.Expr) bool {
	_, isString := x.(*syntax.String)
	return isString && t.IsArray() && t.Elem.IsInteger() && t.Elem.Size() == 1 && t.Elem.Kind != types.KindBool
}

func (f *filler) text(t *types.Type, offset int64, x *syntax.String) (length int64) {
	length = int64(len(x.Value)) + 1
	if t.Len != types.UnknownLen {
		if length-1 > t.Len {
			f.log.Warnf(x.Pos(), "the string is too long for the array")
		}
		length = min(length, t.Len)
	}
	f.reset(offset, t)
	f.add(offset, length, f.stringLiteral(x.Value, x))
	return length
}

// braced initializes an object from a list of its own, and returns the number of elements reached.
func (f *filler) braced(t *types.Type, offset int64, list *syntax.InitList) (length int64) {
	at := newCursor(list.Items)
	f.reset(offset, t)
	switch {
	case len(list.Items) == 0:
	case len(at.designators) == 0 && takesString(t, list.Items[0].Value):
		length = f.text(t, offset, list.Items[0].Value.(*syntax.String))
		at.advance()
	case t.IsAggregate():
		length = f.members(t, offset, at, true)
	case t.IsVector() && len(at.designators) == 0:
		f.add(offset, t.Size(), f.vectorList(t.Unqualified(), list))
		return 0
	default:
		f.object(t, offset, at)
	}
	if len(at.items) > 0 {
		f.log.Warnf(at.items[0].Value.Pos(), "excess elements in the initializer of %s", t.Quoted())
	}
	return length
}

func (f *filler) vectorList(t *types.Type, list *syntax.InitList) typed.Expr {
	parts := make([]typed.Expr, len(list.Items))
	for i, item := range list.Items {
		if item.Designators != nil {
			return f.fail(item.Designators[0], "a designator needs an array, a struct or a union, not %s", t.Quoted())
		}
		x := item.Value
		if inner, ok := x.(*syntax.InitList); ok && len(inner.Items) == 1 {
			x = inner.Items[0].Value
		}
		parts[i] = f.value(x)
	}
	if k, ok := parts[0].(*typed.Const); ok && len(parts) == 1 && k.Bits == 0 && k.T.IsArithmetic() {
		return f.convert(k, t, list)
	}
	return f.vector(t, parts, list)
}

// object initializes an object from the current item and, if that has no braces, from those that follow.
func (f *filler) object(t *types.Type, offset int64, at *cursor) {
	x := at.items[0].Value
	switch list, braced := x.(*syntax.InitList); {
	case t.IsInvalid():
	case t.IsArray() && t.Len == types.UnknownLen:
		f.fail(x, "a flexible array member cannot be initialized")
	case len(at.designators) > 0 && t.IsAggregate():
		f.members(t, offset, at, false)
		return
	case len(at.designators) > 0:
		f.fail(at.designators[0], "a designator needs an array, a struct or a union, not %s", t.Quoted())
	case braced:
		f.braced(t, offset, list)
	case takesString(t, x):
		f.text(t, offset, x.(*syntax.String))
	default:
		if at.value == nil {
			at.value = f.value(x)
		}
		if t.IsAggregate() && t.Size() > 0 && !types.Compatible(t, at.value.Type()) && !isInvalid(at.value) {
			f.members(t, offset, at, false)
			return
		}
		f.add(offset, t.Size(), f.assignable(at.value, t, initializing, x))
	}
	at.advance()
}

// members initializes the members of an aggregate in order. With no braces of its own, it stops at the next
// designator, which belongs to the enclosing list. It returns the number of members reached.
func (f *filler) members(t *types.Type, offset int64, at *cursor, braced bool) (reached int64) {
	for i, started := int64(0), false; len(at.items) > 0; i, started = i+1, true {
		last := i
		if len(at.designators) > 0 {
			if started && !braced {
				break
			}
			if i, last = f.designate(t, at); i < 0 {
				at.items = nil
				break
			}
		} else if i >= capacity(t) || started && t.IsRecord() && t.Record.Union {
			break
		}
		if t.IsRecord() {
			field := &t.Record.Fields[i]
			f.object(field.Type, offset+field.Offset, at)
			continue
		}
		first, size, item := len(f.parts), t.Elem.Size(), at.items[0].Value
		f.object(t.Elem, offset+i*size, at)
		f.repeat(f.parts[first:], last-i, size, item)
		i, reached = last, max(reached, last+1)
	}
	return reached
}

func capacity(t *types.Type) int64 {
	switch {
	case t.IsRecord():
		return int64(len(t.Record.Fields))
	case t.Len == types.UnknownLen:
		return types.MaxSize / max(t.Elem.Size(), 1)
	}
	return t.Len
}

// designate follows one designator, and returns the first and last member that it names, or -1.
func (f *filler) designate(t *types.Type, at *cursor) (first, last int64) {
	d := at.designators[0]
	if d.Symbol != token.None {
		i := f.findField(t, d.Name)
		if i >= 0 && t.Record.Fields[i].Name != "" {
			at.designators = at.designators[1:]
		}
		return int64(i), int64(i)
	}
	at.designators = at.designators[1:]
	if !t.IsArray() {
		f.fail(d, "an index designator needs an array, not %s", t.Quoted())
		return -1, -1
	}
	if first = f.designatedIndex(t, d.Index); d.Last == nil || first < 0 {
		return first, first
	}
	if last = f.designatedIndex(t, d.Last); last < first {
		if last >= 0 {
			f.fail(d, "the range of the designator is empty")
		}
		return -1, -1
	}
	return first, last
}

func (f *filler) designatedIndex(t *types.Type, x syntax.Expr) int64 {
	index := f.integerConstant(x, "the index of a designator must be an integer constant")
	if index == nil {
		return -1
	}
	if index.Int() < 0 || index.Int() >= capacity(t) {
		f.fail(x, "the index %d is outside the array %s", index.Int(), t.Quoted())
		return -1
	}
	return index.Int()
}

// repeat adds copies of the parts of one element, for a designator's range.
func (f *filler) repeat(parts []typed.Part, times, stride int64, at syntax.Node) {
	if times == 0 || len(parts) == 0 {
		return
	}
	for _, part := range parts {
		if part.Value != nil && !isRepeatable(part.Value) {
			f.fail(part.Value, "the value for a range of elements must be a constant or a variable")
			return
		}
	}
	if f.repeatedValues += min(times, MaxRepeatedValues+1) * int64(len(parts)); f.repeatedValues > MaxRepeatedValues {
		f.fail(at, "ranges of elements stand for more than %d values", MaxRepeatedValues)
		return
	}
	for i := int64(1); i <= times; i++ {
		for _, part := range parts {
			f.add(part.Offset+i*stride, part.Size, part.Value)
		}
	}
}

// isRepeatable reports whether evaluating e many times is the same as evaluating it once.
func isRepeatable(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Node, *typed.Ref:
		return true
	case *typed.Load:
		return isRepeatable(e.X)
	case *typed.Address:
		return isRepeatable(e.X)
	case *typed.Convert:
		return isRepeatable(e.X)
	}
	return lanesOf(e) != nil
}
