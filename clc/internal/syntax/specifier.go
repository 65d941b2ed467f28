package syntax

import (
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// basicWords counts the keywords from void to unsigned in one list of specifiers.
type basicWords [kwUnsigned - kwVoid + 1]int

func (w *basicWords) count(kind token.Kind) int { return w[kind-kwVoid] }

// resolve returns the type that the words spell, or nil. A long long is a long, and a long double a double.
func (w *basicWords) resolve() *types.Type {
	total := 0
	for _, n := range w {
		total += n
	}
	signs, ints, longs := w.count(kwSigned)+w.count(kwUnsigned), w.count(kwInt), w.count(kwLong)
	var kind types.Kind
	switch rest := total - signs - ints; {
	case total == 1 && w.count(kwVoid) == 1:
		return types.Void
	case total == 1 && w.count(kwBool) == 1:
		return types.Bool
	case total == 1 && w.count(kwHalf) == 1:
		return types.Half
	case total == 1 && w.count(kwFloat) == 1:
		return types.Float
	case w.count(kwDouble) == 1 && total == 1+min(longs, 1):
		return types.Double
	case ints > 1 || w.count(kwSigned) > 0 && w.count(kwUnsigned) > 0:
		return nil
	case rest == 0:
		kind = types.KindInt
	case rest == 1 && w.count(kwChar) == 1 && ints == 0:
		kind = types.KindChar
	case rest == 1 && w.count(kwShort) == 1:
		kind = types.KindShort
	case rest == longs && longs <= 2:
		kind = types.KindLong
	default:
		return nil
	}
	if w.count(kwUnsigned) > 0 {
		kind++
	}
	return types.Arithmetic(kind, 1)
}

// specifiers = {storage-class | qualifier | type-specifier | attributes | "inline" | "kernel" | "pipe"}
func (p *Parser) specifiers(s *Specifiers) {
	s.At = p.at()
	start := p.index
	var words basicWords
	for {
		kind, typed := p.tok.Kind, s.Type != nil || s.Basic != nil
		switch {
		case kind >= kwVoid && kind <= kwTypeof && s.Type != nil || kind >= kwStruct && kind <= kwTypeof && typed:
			p.secondType(s)
			return
		case kind >= kwVoid && kind <= kwUnsigned:
			words[kind-kwVoid]++
			if s.Basic = words.resolve(); s.Basic == nil {
				p.secondType(s)
			}
			p.next()
		case kind == kwStruct || kind == kwUnion:
			s.Type = p.record()
		case kind == kwEnum:
			s.Type = p.enum()
		case kind == kwTypeof || kind == kwTypeofUnqualified:
			s.Type = &Typeof{At(p.next().Pos), p.typeOrExpression(), kind == kwTypeofUnqualified}
		case kind == kwAutoType:
			s.Type = &AutoType{At(p.next().Pos)}
		case !typed && !s.Pipe && p.atPipe():
			p.next()
			s.Pipe = true
		case kind == token.Ident && !typed && (p.startsType(p.tok) || p.atUnknownType() || p.index == start && p.peek().Kind != token.LParen):
			s.Type = &Name{p.at(), p.next().Text}
		case p.qualifier(&s.Qualifiers) || p.otherSpecifier(s):
		case typed:
			return
		case p.index == start && kind != token.Ident:
			p.fail("expected a declaration")
		default:
			p.log.Warnf(p.tok.Pos, "type specifier missing, defaults to 'int'")
			s.Basic = types.Int
			return
		}
	}
}

// atPipe reports whether the current token is the specifier "pipe", which older programs may use as a name.
func (p *Parser) atPipe() bool {
	return p.tok.Kind == token.Ident && p.meaningOf(p.tok.Text) != typeName && p.names.Text(p.tok.Text) == "pipe" &&
		(p.startsType(p.peek()) || p.peek().Kind == token.Ident)
}

// secondType reports a type specifier that follows a whole type, most often for want of a semicolon.
func (p *Parser) secondType(s *Specifiers) {
	if p.stream.Tokens[p.index-1].Kind == token.RBrace {
		p.semicolon("a struct, union or enum")
		panic(bailout{})
	}
	if name, ok := s.Type.(*Name); ok && p.meaningOf(name.Symbol) != typeName {
		p.errorf(name.Pos(), "unknown type name '%s'", p.names.Text(name.Symbol))
		panic(bailout{})
	}
	p.fail("cannot combine '%s' with the type before it", p.names.Spelling(p.tok))
}

// atUnknownType reports whether the current token is a name that nothing declares, used as only a type is.
func (p *Parser) atUnknownType() bool {
	if p.tok.Kind != token.Ident || p.meaningOf(p.tok.Text) != undeclared {
		return false
	}
	next := p.peek().Kind
	return next == token.Ident || next == token.Star || isDeclarationKeyword(next) && next != kwAttribute
}

func (p *Parser) otherSpecifier(s *Specifiers) bool {
	if p.atAttribute() {
		s.Attributes = p.attributes(s.Attributes)
		return true
	}
	switch kind := p.tok.Kind; kind {
	case kwAlignas:
		s.Attributes = append(s.Attributes, Attribute{At(p.next().Pos), "aligned", []Expr{p.typeOrExpression()}})
		return true
	case kwTypedef, kwExtern, kwStatic:
		storage := Typedef + Storage(kind-kwTypedef)
		if s.Storage != Auto && s.Storage != storage {
			p.errorf(p.tok.Pos, "cannot combine '%s' with the storage class before it", p.names.Spelling(p.tok))
		}
		s.Storage = storage
	case kwInline:
		s.Inline = true
	case kwKernel:
		s.Kernel = true
	case kwNoEffect, kwExtension:
	default:
		return false
	}
	p.next()
	return true
}

// Add applies a keyword to q, if it is a type, address space or access qualifier.
func (q *Qualifiers) Add(kind token.Kind) bool {
	switch {
	case kind >= kwConst && kind <= kwRestrict:
		q.Quals |= types.Const << (kind - kwConst)
	case kind >= kwPrivate && kind <= kwGeneric:
		q.Space = types.Private + types.Space(kind-kwPrivate)
	case kind >= kwReadOnly && kind <= kwReadWrite:
		q.Access = ir.AccessReadOnly + ir.Access(kind-kwReadOnly)
	default:
		return false
	}
	return true
}

// qualifier consumes a qualifier, if there is one.
func (p *Parser) qualifier(q *Qualifiers) bool {
	before := *q
	if !q.Add(p.tok.Kind) {
		return p.accept(kwNullability)
	}
	if before.Space != types.NoSpace && before.Space != q.Space {
		p.errorf(p.tok.Pos, "multiple address spaces specified for a type")
	}
	if before.Access != ir.AccessNone && before.Access != q.Access {
		p.errorf(p.tok.Pos, "multiple access qualifiers")
	}
	p.next()
	return true
}

// type-or-expression = "(" (type | expression) ")"
func (p *Parser) typeOrExpression() (x Expr) {
	p.enter()
	if p.atParenthesizedType() {
		x = p.parenthesizedType()
	} else {
		x = p.condition()
	}
	p.leave()
	return x
}

// tag = ("struct" | "union" | "enum") attributes (name | [name] before "{")
func (p *Parser) tag() (Name, []Attribute) {
	name := Name{At: At(p.next().Pos)}
	attributes := p.attributes(nil)
	if p.tok.Kind != token.LBrace && !p.atEnumBase() {
		name = p.name()
	}
	return name, attributes
}

// record = tag ["{" {member} "}" attributes]
func (p *Parser) record() *Record {
	r := &Record{Union: p.tok.Kind == kwUnion, Pack: p.pack}
	r.Name, r.Attributes = p.tag()
	open := p.tok
	if r.Defined = p.accept(token.LBrace); !r.Defined {
		return r
	}
	p.enter()
	for p.tok.Kind != token.RBrace && p.tok.Kind != token.EOF {
		if !p.accept(token.Semicolon) {
			p.recovering(func() { r.Members = append(r.Members, p.member()) }, p.skipStatement)
		}
	}
	p.close(open)
	p.leave()
	r.Attributes = p.attributes(r.Attributes)
	return r
}

// member = static-assert | specifiers [declarator {"," declarator}] ";"
func (p *Parser) member() Node {
	if p.tok.Kind == kwStaticAssert {
		return p.staticAssert()
	}
	d := &Declaration{}
	p.specifiers(&d.Specifiers)
	for more := p.tok.Kind != token.Semicolon; more; more = p.accept(token.Comma) {
		if p.tok.Kind != token.Colon {
			d.List = append(d.List, Declarator{})
			p.declarator(&d.List[len(d.List)-1], true)
		}
		if p.tok.Kind == token.Colon {
			p.errorf(p.next().Pos, "bit-fields are not supported in OpenCL C")
			p.conditional()
		}
	}
	if p.tok.Kind == token.RBrace {
		p.log.Warnf(p.tok.Pos, "expected ';' after the last member")
	} else {
		p.semicolon("a member")
	}
	return d
}

func (p *Parser) atEnumBase() bool { return p.tok.Kind == token.Colon && p.startsType(p.peek()) }

// enum = tag [":" specifiers] ["{" [enumerator {"," enumerator} [","]] "}" attributes]
// enumerator = name attributes ["=" conditional]
func (p *Parser) enum() *Enum {
	e := &Enum{}
	if e.Name, e.Attributes = p.tag(); p.atEnumBase() {
		p.next()
		p.enter()
		e.Base = &Specifiers{}
		p.specifiers(e.Base)
		p.leave()
	}
	open := p.tok
	if e.Defined = p.accept(token.LBrace); !e.Defined {
		return e
	}
	for more := true; more && p.tok.Kind != token.RBrace; more = p.accept(token.Comma) {
		enumerator := Enumerator{Name: p.name()}
		p.attributes(nil)
		if p.accept(token.Assign) {
			enumerator.Value = p.conditional()
		}
		p.declare(enumerator.Symbol, valueName)
		e.Enumerators = append(e.Enumerators, enumerator)
	}
	p.close(open)
	e.Attributes = p.attributes(e.Attributes)
	return e
}
