// Package check applies the rules of OpenCL C to a syntax tree, and builds the typed tree.
//
// It accepts what clang accepts by default, since kernels are rarely tested on anything else. Whatever
// has an error gets the invalid type, which every rule lets pass in silence, so one fault gives one message.
package check

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/feature"
)

// The limits.
const (
	// MaxExpressionDepth bounds the height of an expression's tree, and so the length of a+b+c+...
	MaxExpressionDepth = 1 << 16
	// MaxTypeDepth bounds how deeply pointers, arrays and records nest.
	MaxTypeDepth = 256
	// MaxObjectSize bounds the bytes of a variable, and those of all constant data together.
	MaxObjectSize = feature.MaxVariableSize
	// MaxRepeatedValues bounds the values that all the [first ... last] designators of a unit stand for.
	MaxRepeatedValues = 1 << 22
)

// Options say how to read a unit.
type Options struct {
	Version                 int // of OpenCL C: 100, 110, 120 or 300
	SinglePrecisionConstant bool
	// Separate keeps every exported definition, for linking with other units. Otherwise only kernels are roots.
	Separate bool
	// PrivateBuiltins lets the unit call the library's private functions.
	PrivateBuiltins bool
	// Snippet preprocesses text of the built-in library.
	Snippet func(text string) token.Stream
}

// session is what the checker of a unit shares with that of the library.
type session struct {
	Options
	log     *source.Log
	names   *token.Table
	library *library

	pointers       map[*types.Type]*types.Type
	variants       map[variant]*types.Type
	strings        map[string]*typed.Var
	closures       map[*types.Type]*closure // by the type of the literal
	constantBytes  int64
	repeatedValues int64
}

// checker checks declarations that share a file scope: those of a unit, or those of the library.
type checker struct {
	*session
	parser    *syntax.Parser
	inLibrary bool

	ordinary, tags, localLabels scopes
	linked                      map[token.Symbol]*entity // functions and variables with linkage, even those out of scope
	functions                   []*function              // in order of definition
	declared                    []*function              // in order of declaration
	renames                     bool                     // some function has a link name of its own
	assembler                   *typed.Func              // what inline assembly calls
	variables                   []*typed.Var
	layouts                     layouts

	body    *body    // nil outside a function
	closure *closure // nil outside a block
	depth   int      // of the expression in hand
	tooDeep bool     // MaxExpressionDepth was reported
	literal vectorLiteral
}

// Check parses and checks a unit. The result is of use only if the log has no errors.
func Check(log *source.Log, names *token.Table, stream token.Stream, options Options) *typed.Unit {
	s := &session{
		Options: options, log: log, names: names,
		pointers: map[*types.Type]*types.Type{}, variants: map[variant]*types.Type{}, strings: map[string]*typed.Var{},
	}
	s.library = newLibrary(s)
	c := s.newChecker(false)
	c.start(stream)
	for {
		first := len(log.Diagnostics)
		declaration := c.parser.Next()
		if declaration == nil {
			return c.unit()
		}
		parsed := len(log.Diagnostics)
		c.statement(declaration)
		if parsed > first {
			c.sortDiagnostics(first)
		}
	}
}

func (s *session) newChecker(inLibrary bool) *checker {
	c := &checker{session: s, inLibrary: inLibrary, linked: map[token.Symbol]*entity{}, layouts: layouts{}}
	c.parser = syntax.NewParser(s.log, s.names, c.isPredeclaredType)
	return c
}

func (c *checker) start(stream token.Stream) {
	c.parser.Start(stream, !c.inLibrary)
	c.ordinary.grow(c.names.Len())
}

// sortDiagnostics merges the syntax errors of one declaration with the others, which were found later.
func (c *checker) sortDiagnostics(first int) {
	slices.SortStableFunc(c.log.Diagnostics[first:], func(a, b *source.Diagnostic) int {
		return cmp.Compare(c.log.Set.Site(a.Pos), c.log.Set.Site(b.Pos))
	})
}

func (c *checker) unit() *typed.Unit {
	if c.renames {
		c.resolveAliases()
	}
	unit := &typed.Unit{Define: c.library.define}
	for _, fn := range c.functions {
		if fn.Kernel != nil || c.Separate && fn.Exported {
			unit.Funcs = append(unit.Funcs, fn.Func)
		}
	}
	for _, v := range c.variables {
		if c.Separate && v.Static.Exported {
			unit.Vars = append(unit.Vars, v)
		}
	}
	return unit
}

func (c *checker) text(symbol token.Symbol) string { return c.names.Text(symbol) }

// invalid stands for an expression whose error was reported.
var invalid typed.Expr = &typed.Node{T: types.Invalid}

func isInvalid(e typed.Expr) bool { return e.Type().IsInvalid() }

// fail reports an error in an expression.
func (c *checker) fail(at syntax.Node, format string, args ...any) typed.Expr {
	c.log.Errorf(at.Pos(), format, args...)
	return invalid
}

// failType reports an error in a type.
func (c *checker) failType(at syntax.Node, format string, args ...any) *types.Type {
	return c.fail(at, format, args...).Type()
}

func node(t *types.Type, at syntax.Node) typed.Node { return typed.Node{T: t, At: at.Pos()} }
