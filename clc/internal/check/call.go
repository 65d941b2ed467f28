package check

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

func (c *checker) call(x *syntax.Call) typed.Expr {
	name, ok := x.Func.(*syntax.Name)
	if !ok {
		return c.callObject(x)
	}
	var declared []*function
	if e := c.lookup(name.Symbol); e != nil && e.functions != nil {
		declared = e.functions
	} else if e != nil && e.typ != nil {
		return c.fail(x, "'%s' is a type, and cannot be called; did you mean '(%[1]s)(...)'?", c.text(name.Symbol))
	} else if e != nil {
		return c.callObject(x)
	} else if special := c.special(c.text(name.Symbol), x); special != nil {
		return special
	}
	return c.resolve(name, declared, c.values(x.Args))
}

// callObject checks a call of anything but the name of a function.
func (c *checker) callObject(x *syntax.Call) typed.Expr {
	if e := c.expr(x.Func); e.Type().IsBlock() {
		return c.callBlock(c.read(e), x)
	} else if !isInvalid(e) {
		return c.fail(x, "the called object, of type %s, is not a function", e.Type().Quoted())
	}
	return invalid
}

// resolve chooses among the user's functions of a name and the built-in ones. A plain function of the
// user's hides the built-ins if it can take the arguments at all; overloadable ones compete with them.
func (c *checker) resolve(name *syntax.Name, declared []*function, args []typed.Expr) typed.Expr {
	plain := len(declared) == 1 && !declared[0].overloadable
	if plain && (anyInvalid(args) || isViable(declared[0], args, dropsQualifiers)) {
		return c.callTo(declared[0], name, args)
	}
	candidates := c.builtin(name.Symbol)
	if declared != nil {
		candidates = slices.Concat(declared, candidates)
	}
	switch {
	case len(candidates) == 0:
		return c.undeclaredFunction(name)
	case anyInvalid(args):
		return invalid
	case len(candidates) == 1:
		return c.callTo(candidates[0], name, args)
	}
	viable := viableAmong(candidates, args)
	if len(viable) == 0 {
		if plain {
			return c.callTo(declared[0], name, args)
		}
		return c.unresolved("no matching function for the call to '%s' with (%s)", name, args, nearest(candidates, args))
	}
	best := viable[0]
	for _, fn := range viable[1:] {
		if beats(fn, best, args) {
			best = fn
		}
	}
	if rivals := slices.DeleteFunc(viable, func(fn *function) bool { return beats(best, fn, args) }); len(rivals) > 1 {
		return c.unresolved("the call to '%s' with (%s) is ambiguous", name, args, rivals)
	}
	return c.callTo(best, name, args)
}

// viableAmong returns the candidates that can take the arguments. One that needs a dubious conversion of a
// pointer counts only if there is no other.
func viableAmong(candidates []*function, args []typed.Expr) (viable []*function) {
	for worst := widening; worst <= changesPointee && viable == nil; worst++ {
		for _, fn := range candidates {
			if isViable(fn, args, worst) {
				viable = append(viable, fn)
			}
		}
	}
	return viable
}

func isViable(fn *function, args []typed.Expr, worst fit) bool {
	if len(fn.params) != len(args) {
		return false
	}
	for i, arg := range args {
		if fitOf(arg, fn.params[i]) > worst {
			return false
		}
	}
	return true
}

// beats reports whether a suits no argument worse than b does, and one better. On a tie the user's wins.
func beats(a, b *function, args []typed.Expr) bool {
	better := a.builtin == nil && b.builtin != nil
	for i, arg := range args {
		fitA, fitB := rank(arg, a.params[i]), rank(arg, b.params[i])
		if fitA > fitB {
			return false
		}
		better = better || fitA < fitB
	}
	return better
}

// rank refines the fit: making a pointer generic is worse than adding any qualifiers, but these still count.
func rank(arg typed.Expr, param *types.Type) int {
	const steps = int(addsQualifiers) + 2
	fit, from := fitOf(arg, param), arg.Type()
	if param.IsPointer() && param.Elem.Space == types.Generic && (!from.IsPointer() || from.Elem.Space != types.Generic) {
		return steps*int(max(fit, addsQualifiers)) + 1 + int(min(fit, addsQualifiers))
	}
	return steps * int(fit)
}

// nearest orders the candidates by how badly they miss.
func nearest(candidates []*function, args []typed.Expr) []*function {
	distance := func(fn *function) (sum int) {
		for i := range max(len(args), len(fn.params)) {
			if i >= min(len(args), len(fn.params)) {
				sum += 2 * int(incompatible)
			} else {
				sum += int(fitOf(args[i], fn.params[i]))
			}
		}
		return sum
	}
	return slices.SortedStableFunc(slices.Values(candidates), func(a, b *function) int { return distance(a) - distance(b) })
}

func (c *checker) unresolved(format string, name *syntax.Name, args []typed.Expr, candidates []*function) typed.Expr {
	const shown = 5
	spellings := make([]string, len(args))
	for i, arg := range args {
		spellings[i] = arg.Type().String()
	}
	d := c.log.Errorf(name.Pos(), format, c.text(name.Symbol), strings.Join(spellings, ", "))
	for _, fn := range candidates[:min(shown, len(candidates))] {
		c.noteFunction(d, "candidate", fn)
	}
	if len(candidates) > shown {
		d.Note(source.NoPos, "and %s", count(len(candidates)-shown, "more candidate"))
	}
	return invalid
}

func (c *checker) noteFunction(d *source.Diagnostic, role string, fn *function) {
	if fn.builtin != nil {
		d.Note(source.NoPos, "%s: %s", role, fn.builtin)
	} else {
		d.Note(fn.Pos, "%s: %s", role, fn.Type.Declare(fn.Name))
	}
}

func (c *checker) callTo(fn *function, name *syntax.Name, args []typed.Expr) typed.Expr {
	text := c.text(name.Symbol)
	if len(args) != len(fn.params) {
		d := c.log.Errorf(name.Pos(), "'%s' takes %s, but the call has %d", text, count(len(fn.params), "argument"), len(args))
		c.noteFunction(d, "declared as", fn)
		return invalid
	}
	for i, arg := range args {
		args[i] = c.assignable(arg, fn.params[i], passing, arg)
	}
	callee := c.library.instance(fn, text, args)
	result := callee.Type.Elem
	switch {
	case anyInvalid(args):
		return invalid
	case !result.IsVoid() && !result.IsComplete():
		return c.fail(name, "'%s' returns the incomplete type %s", text, result.Quoted())
	case fn.builtin == nil && callee.Body == nil:
		c.offerBuiltin(fn, name)
	}
	return &typed.Call{Node: node(result, name), Func: callee, Args: args}
}

// offerBuiltin lets a built-in stand in for a function that the user declares just like it and never defines.
func (c *checker) offerBuiltin(fn *function, name *syntax.Name) {
	if c.Separate && !fn.overloadable {
		return
	}
	for _, b := range c.builtin(name.Symbol) {
		if types.Compatible(fn.Type, types.FuncOf(c.library.typeOf(b.builtin.Result), b.params, false)) {
			c.library.texts[fn.Func] = text{b.builtin, orderingsOf(b.params, make([]typed.Expr, len(b.params)))}
		}
	}
}
