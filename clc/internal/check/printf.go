package check

import (
	"strconv"
	"strings"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// printf promotes scalar arguments as C does, and leaves vectors as they are.
func (c *checker) printf(x *syntax.Call) typed.Expr {
	if len(x.Args) == 0 {
		return c.fail(x, "printf needs a format")
	}
	args := c.values(x.Args)
	args[0] = c.assignable(args[0], c.pointerTo(c.qualified(types.Char, types.Const, types.Constant)), passing, x.Args[0])
	if format, ok := x.Args[0].(*syntax.String); ok && !anyInvalid(args) {
		c.checkFormat(format, args[1:])
	}
	for i, arg := range args {
		switch t := arg.Type(); {
		case t.IsArithmetic() && t.HasFloats():
			args[i] = c.convert(arg, types.Double, arg)
		case t.IsNumeric() || t.IsPointer() || t.IsInvalid():
			args[i] = c.promote(arg)
		default:
			args[i] = c.fail(x.Args[i], "printf cannot print %s", t.Quoted())
		}
	}
	if anyInvalid(args) {
		return invalid
	}
	return &typed.Intrinsic{Node: node(types.Int, x), Op: ir.OpPrintf, Args: args}
}

// specification is one conversion of a format: %[flags][width][.precision][vN][length]verb.
type specification struct {
	text, length string
	lanes, stars int
	verb         byte
}

// nextSpecification reads the conversion that follows a '%'. Its verb is 0 if the format ends first.
func nextSpecification(format string) (s specification, rest string) {
	skip := func(set string) string {
		before := rest
		rest = strings.TrimLeft(rest, set)
		return before[:len(before)-len(rest)]
	}
	rest, s.lanes = format, 1
	s.stars = strings.Count(skip("-+ #0123456789.*"), "*")
	if skip("v") != "" {
		s.lanes, _ = strconv.Atoi(skip("0123456789"))
	}
	if s.length = skip("hlztj"); rest != "" {
		s.verb, rest = rest[0], rest[1:]
	}
	s.text = "%" + format[:len(format)-len(rest)]
	return s, rest
}

// accepts reports whether s prints a t properly. Signs do not matter, as C lets them differ.
func (s specification) accepts(t *types.Type) bool {
	size := int64(8)
	switch s.length {
	case "hh":
		size = 1
	case "h":
		size = 2
	case "", "hl":
		size = 4
	}
	switch floats := strings.IndexByte("fFeEgGaA", s.verb) >= 0; {
	case s.verb == 's':
		return t.IsPointer() && t.Elem.Size() == 1
	case s.verb == 'p':
		return t.IsPointer()
	case int(t.Lanes) != s.lanes || t.HasFloats() != floats:
		return false
	case t.IsVector():
		return s.length == "" || t.LaneSize() == size
	default:
		return floats || max(t.Size(), 4) == max(size, 4)
	}
}

func (c *checker) checkFormat(format *syntax.String, args []typed.Expr) {
	text, _, _ := strings.Cut(format.Value, "\x00")
	for {
		_, after, found := strings.Cut(text, "%")
		if !found {
			break
		}
		var s specification
		switch s, text = nextSpecification(after); {
		case s.verb == '%':
			continue
		case strings.IndexByte("diouxXfFeEgGaAcsp", s.verb) < 0:
			c.log.Warnf(format.Pos(), "invalid conversion '%s' in the format", s.text)
			return
		case len(args) <= s.stars:
			c.log.Warnf(format.Pos(), "the conversion '%s' has no argument", s.text)
			return
		case !s.accepts(args[s.stars].Type()):
			c.log.Warnf(args[s.stars].Pos(), "the conversion '%s' does not suit an argument of type %s", s.text, args[s.stars].Type().Quoted())
		}
		args = args[s.stars+1:]
	}
	if len(args) > 0 {
		c.log.Warnf(args[0].Pos(), "the format does not use this argument")
	}
}
