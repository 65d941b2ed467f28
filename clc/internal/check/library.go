package check

import (
	"cmp"
	"strings"

	"github.com/weftcl/weft/clc/internal/builtins"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// privatePrefix starts the names that only the library sees.
const privatePrefix = "__weft_"

// library brings in built-ins as a unit needs them: signatures when a name is called, and a body only
// when lowering asks. It has a checker of its own, which a user's declarations never reach.
type library struct {
	*checker
	overloads map[token.Symbol][]*function
	spelled   map[string]*types.Type
	instances map[text]*typed.Func
	texts     map[*typed.Func]text // of the functions that may be defined from the library
}

// text is what a function is defined from.
type text struct {
	*builtins.Overload
	orderings
}

func newLibrary(s *session) *library {
	return &library{
		checker: s.newChecker(true), overloads: map[token.Symbol][]*function{},
		spelled: map[string]*types.Type{}, instances: map[text]*typed.Func{}, texts: map[*typed.Func]text{},
	}
}

// builtin returns the overloads of a built-in that c may call.
func (c *checker) builtin(symbol token.Symbol) []*function {
	name := c.text(symbol)
	if !c.inLibrary && !c.PrivateBuiltins && strings.HasPrefix(name, privatePrefix) {
		return nil
	}
	l := c.library
	list, ok := l.overloads[symbol]
	if ok {
		return list
	}
	overloads := builtins.Overloads(name)
	functions := make([]function, len(overloads))
	for i := range overloads {
		params := make([]*types.Type, len(overloads[i].Params))
		for j, spelling := range overloads[i].Params {
			params[j] = l.typeOf(spelling)
		}
		if !c.hasGeneric() && takesGeneric(params) && !strings.HasPrefix(name, privatePrefix) {
			continue
		}
		functions[i] = function{params: params, builtin: &overloads[i], overloadable: true}
		list = append(list, &functions[i])
	}
	l.overloads[symbol] = list
	return list
}

// instance returns the function that a call of fn refers to. That of a built-in is made on first use.
func (l *library) instance(fn *function, name string, args []typed.Expr) *typed.Func {
	if fn.builtin == nil {
		return fn.Func
	}
	from := text{fn.builtin, orderingsOf(fn.params, args)}
	instance := l.instances[from]
	if instance == nil {
		t := types.FuncOf(l.typeOf(fn.builtin.Result), fn.params, false)
		instance = &typed.Func{Name: name, LinkName: overloadName(name, t), Type: t, Library: true}
		if from.orderings != "" {
			instance.LinkName += "." + strings.ReplaceAll(string(from.orderings), "-", "")
		}
		l.instances[from], l.texts[instance] = instance, from
	}
	return instance
}

// typeOf reads a type of a built-in's signature: qualifiers, a name, and perhaps a star.
func (l *library) typeOf(spelling string) *types.Type {
	if t := l.spelled[spelling]; t != nil {
		return t
	}
	var q syntax.Qualifiers
	var t *types.Type
	words, isPointer := strings.CutSuffix(spelling, "*")
	for word := range strings.FieldsSeq(words) {
		if word == "generic" { // which is no keyword in every version
			word = "__generic"
		}
		if !q.Add(l.names.KindOf(l.names.Intern(word))) {
			l.ordinary.grow(l.names.Len())
			t = l.namedType(&syntax.Name{Symbol: l.names.Intern(word)})
		}
	}
	if q.Access != ir.AccessNone {
		t = t.WithAccess(q.Access)
	}
	if t = t.Qualified(q.Quals, q.Space); isPointer {
		t = l.pointerTo(t)
	}
	l.spelled[spelling] = t
	return t
}

func (l *library) parse(text string) *syntax.Declaration {
	l.start(l.Snippet(text))
	declaration, _ := l.parser.Next().(*syntax.Declaration)
	return declaration
}

// declare brings in a private table or typedef, at file scope even if a function is in hand.
func (l *library) declare(name string) {
	text, ok := builtins.Declaration(name)
	if !ok {
		return
	}
	if declaration := l.parse(text); declaration != nil {
		body, depth, literal := l.body, l.ordinary.depth, l.literal
		l.body, l.ordinary.depth, l.tags.depth = nil, fileScope, fileScope
		declaration.Storage = cmp.Or(declaration.Storage, syntax.Static)
		l.declaration(declaration)
		l.body, l.ordinary.depth, l.tags.depth, l.literal = body, depth, depth, literal
	}
}

// define gives fn its body from the library, if it has one there.
func (l *library) define(fn *typed.Func) {
	overload, ok := l.texts[fn]
	if !ok {
		return
	}
	fn.Library, fn.Exported = true, false
	if d := l.parse(overload.Definition()); d != nil && d.Body != nil {
		declarator := &d.List[0]
		t, a := l.declaredType(&d.Specifiers, l.specifiedType(&d.Specifiers), declarator)
		if fn.Inline = a.inline; t.IsFunc() {
			l.functionBody(fn, t, declarator.Function(), d.Body)
		}
	}
}

// overloadName tells the overloads of a function apart: max.int4.int, vload4.ulong.const_global_float_p.
func overloadName(name string, t *types.Type) string {
	for _, param := range t.Params {
		name += "." + strings.Join(strings.FieldsFunc(strings.ReplaceAll(param.Unqualified().Canonical(), "*", " p"), isPunctuation), "_")
	}
	return name
}

func isPunctuation(c rune) bool { return strings.ContainsRune(" _()[]", c) }
