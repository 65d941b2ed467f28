package syntax

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/token"
)

// declaration = static-assert | specifiers [init-declarator {"," init-declarator}] ";" | specifiers declarator block
// init-declarator = declarator [link-name] ["=" initializer]
func (p *Parser) declaration(fileScope bool) Node {
	if p.tok.Kind == kwStaticAssert {
		return p.staticAssert()
	}
	d := &Declaration{}
	p.specifiers(&d.Specifiers)
	declared := valueName
	if d.Storage == Typedef {
		declared = typeName
	}
	for more := p.tok.Kind != token.Semicolon; more; more = p.accept(token.Comma) {
		d.List = append(d.List, Declarator{})
		declarator := &d.List[len(d.List)-1]
		p.declarator(declarator, true)
		p.linkName(declarator)
		p.declare(declarator.Symbol, declared)
		if function := declarator.Function(); function != nil && p.tok.Kind == token.LBrace && len(d.List) == 1 {
			if !fileScope {
				p.fail("a function cannot be defined inside another")
			}
			d.Body = p.functionBody(function)
			return d
		}
		if p.accept(token.Assign) {
			declarator.Init = &Bad{p.at()}
			p.recovering(func() { declarator.Init = p.initializer() }, p.skipInside(token.Semicolon))
		}
	}
	p.semicolon("a declaration")
	return d
}

// Function returns the step that makes d declare a function, or nil.
func (d *Declarator) Function() *Step {
	if n := len(d.Steps); n > 0 && d.Steps[n-1].Kind == token.LParen {
		return &d.Steps[n-1]
	}
	return nil
}

func (p *Parser) functionBody(function *Step) *Block {
	scope := len(p.shadowed)
	for _, param := range function.Params {
		p.declare(param.Declarator.Symbol, valueName)
	}
	body := p.block()
	p.closeScope(scope)
	return body
}

// static-assert = "_Static_assert" "(" conditional ["," string] ")" ";"
func (p *Parser) staticAssert() Node {
	s := &StaticAssert{At: At(p.next().Pos)}
	open := p.expect(token.LParen)
	if s.Cond = p.conditional(); p.accept(token.Comma) {
		s.Message = p.strings()
	}
	p.close(open)
	p.semicolon("_Static_assert")
	return s
}

// type = specifiers declarator, whose name only a parameter may have
func (p *Parser) typeName() *TypeName {
	t := p.parameter()
	if name := t.Declarator.Name; name.Symbol != token.None {
		p.errorf(name.Pos(), "unexpected name '%s' after a type", p.names.Text(name.Symbol))
	}
	return t
}

func (p *Parser) parameter() *TypeName {
	t := &TypeName{}
	p.specifiers(&t.Specifiers)
	p.declarator(&t.Declarator, false)
	return t
}

// declarator = {("*" | "^") qualifiers} [name | "(" declarator ")"] {suffix} attributes
// suffix = "[" qualifiers [assignment] "]" | "(" parameters ")"
func (p *Parser) declarator(d *Declarator, needsName bool) {
	p.enter()
	d.Attributes = p.attributes(d.Attributes)
	for p.tok.Kind == token.Star || p.tok.Kind == token.Caret {
		step := Step{At: p.at(), Kind: p.tok.Kind}
		p.next()
		p.qualifiers(&step.Qualifiers, d)
		d.Steps = append(d.Steps, step)
	}
	pointers := len(d.Steps)
	switch open := p.tok; {
	case open.Kind == token.LParen && (needsName || !p.startsType(p.peek()) && p.peek().Kind != token.RParen):
		p.next()
		p.declarator(d, needsName)
		p.close(open)
	case needsName || open.Kind == token.Ident:
		d.Name = p.name()
	default:
		d.At = p.at()
	}
	var suffixes []Step
	for p.tok.Kind == token.LBracket || p.tok.Kind == token.LParen {
		if p.atAttribute() {
			d.Attributes = p.attributes(d.Attributes)
			continue
		}
		suffixes = append(suffixes, p.suffix(d))
	}
	slices.Reverse(suffixes)
	d.Steps = slices.Insert(d.Steps, pointers, suffixes...)
	d.Attributes = p.attributes(d.Attributes)
	p.leave()
}

func (p *Parser) qualifiers(q *Qualifiers, d *Declarator) {
	for {
		if d.Attributes = p.attributes(d.Attributes); !p.qualifier(q) && !p.accept(kwStatic) {
			return
		}
	}
}

// parameters = [type {"," type} ["," "..."]]
func (p *Parser) suffix(d *Declarator) Step {
	open := p.next()
	step := Step{At: At(open.Pos), Kind: open.Kind}
	if open.Kind == token.LBracket {
		p.qualifiers(&step.Qualifiers, d)
		if p.tok.Kind != token.RBracket {
			step.Len = p.assignment()
		}
		p.close(open)
		return step
	}
	scope := len(p.shadowed)
	for more := p.tok.Kind != token.RParen; more; more = p.accept(token.Comma) {
		if step.Variadic = p.accept(token.Ellipsis); step.Variadic {
			break
		}
		param := p.parameter()
		p.declare(param.Declarator.Symbol, valueName)
		step.Params = append(step.Params, param)
	}
	p.closeScope(scope)
	p.close(open)
	return step
}

func (p *Parser) atAttribute() bool {
	return p.tok.Kind == kwAttribute || p.tok.Kind == token.LBracket && p.peek().Kind == token.LBracket
}

// attributes = {"__attribute__" "(" "(" list ")" ")" | "[" "[" list "]" "]"}
// list = [attribute] {"," [attribute]}
func (p *Parser) attributes(list []Attribute) []Attribute {
	for p.atAttribute() {
		bracket := token.LBracket
		if p.accept(kwAttribute) {
			bracket = token.LParen
		}
		outer, inner := p.expect(bracket), p.expect(bracket)
		for more := true; more; more = p.accept(token.Comma) {
			if isWord(p.tok) {
				list = append(list, p.attribute())
			}
		}
		p.close(inner)
		p.close(outer)
	}
	return list
}

// attribute = [vendor "::"] word [arguments], whose arguments may be any tokens unless they have a meaning here
func (p *Parser) attribute() Attribute {
	if p.peek().Kind == token.Colon && p.ahead(2).Kind == token.Colon && isWord(p.ahead(3)) {
		p.seek(p.index + 3)
	}
	a := Attribute{At: p.at(), Name: p.names.Text(p.next().Text)}
	if inner, ok := strings.CutPrefix(a.Name, "__"); ok {
		a.Name = strings.TrimSuffix(inner, "__")
	}
	if p.tok.Kind != token.LParen {
		return a
	}
	switch a.Name {
	case "aligned", "reqd_work_group_size", "work_group_size_hint", "vec_type_hint", "opencl_unroll_hint",
		"ext_vector_type", "vector_size", "intel_reqd_sub_group_size", "alias", "mode":
		p.enter()
		a.Args = p.arguments()
		p.leave()
	default:
		open := p.next()
		p.skipInside(token.EOF)(p.index)
		p.close(open)
	}
	return a
}

func isWord(tok token.Token) bool { return tok.Kind == token.Ident || tok.Kind >= token.FirstKeyword }
