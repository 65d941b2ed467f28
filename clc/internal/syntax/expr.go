package syntax

import (
	"strings"

	"github.com/weftcl/weft/clc/internal/token"
)

// expression = assignment {"," assignment}
func (p *Parser) expression() Expr {
	x := p.assignment()
	for p.tok.Kind == token.Comma {
		x = &Binary{At: At(p.next().Pos), Op: token.Comma, X: x, Y: p.assignment()}
	}
	return x
}

// assignment = conditional [("=" | "+=" | ...) assignment]
func (p *Parser) assignment() Expr {
	x := p.conditional()
	if p.tok.Kind != token.Assign && p.tok.Kind.Uncompounded() == token.EOF {
		return x
	}
	b := p.operator(x)
	p.enter()
	b.Y = p.assignment()
	p.leave()
	return b
}

func (p *Parser) operator(x Expr) *Binary {
	b := &Binary{At: p.at(), Op: p.tok.Kind, Contract: p.contract, X: x}
	p.next()
	return b
}

// conditional = binary ["?" [expression] ":" conditional]
func (p *Parser) conditional() Expr {
	x := p.binary(1)
	if p.tok.Kind != token.Question {
		return x
	}
	c := &Conditional{At: At(p.next().Pos), Cond: x}
	p.enter()
	if p.tok.Kind != token.Colon {
		c.X = p.expression()
	}
	p.expect(token.Colon)
	c.Y = p.conditional()
	p.leave()
	return c
}

// binary = unary {operator unary}, for operators of at least the given precedence
func (p *Parser) binary(lowest int) Expr {
	x := p.unary()
	for precedence := p.tok.Kind.Precedence(); precedence >= lowest; precedence = p.tok.Kind.Precedence() {
		b := p.operator(x)
		b.Y = p.binary(precedence + 1)
		x = b
	}
	return x
}

// unary = operator unary | ("sizeof" | ...) (unary | "(" type ")") | cast | postfix
func (p *Parser) unary() (x Expr) {
	p.enter()
	switch op := p.tok; op.Kind {
	case token.Inc, token.Dec, token.Amp, token.Star, token.Plus, token.Minus, token.Tilde, token.Not:
		p.next()
		x = &Unary{At: At(op.Pos), Op: op.Kind, X: p.unary()}
	case Sizeof, Alignof, VecStep:
		p.next()
		x = &Unary{At: At(op.Pos), Op: op.Kind, X: p.measured()}
	case kwExtension:
		p.next()
		x = p.unary()
	default:
		if p.atParenthesizedType() {
			x = p.cast()
		} else {
			x = p.postfix(p.primary())
		}
	}
	p.leave()
	return x
}

// atParenthesizedType also holds for a name that nothing declares, where only a type would make sense.
func (p *Parser) atParenthesizedType() bool {
	if p.tok.Kind != token.LParen {
		return false
	}
	first := p.peek()
	if first.Kind != token.Ident || p.meaningOf(first.Text) != undeclared {
		return p.startsType(first)
	}
	second, third := p.ahead(2).Kind, p.ahead(3).Kind
	return second == token.Star && third == token.RParen || second == token.RParen && (third == token.Ident || third == token.Number)
}

func (p *Parser) parenthesizedType() *TypeName {
	open := p.next()
	t := p.typeName()
	p.close(open)
	return t
}

func (p *Parser) measured() Expr {
	if !p.atParenthesizedType() {
		return p.unary()
	}
	t := p.parenthesizedType()
	if p.tok.Kind == token.LBrace {
		return p.postfix(&CompoundLiteral{t.At, t, p.initList()})
	}
	return t
}

// cast = "(" type ")" (unary | init-list suffixes | "(" assignment {"," assignment} ")" suffixes)
func (p *Parser) cast() Expr {
	at := p.at()
	t := p.parenthesizedType()
	if p.tok.Kind == token.LBrace {
		return p.postfix(&CompoundLiteral{at, t, p.initList()})
	}
	if p.tok.Kind != token.LParen || p.startsType(p.peek()) || p.peek().Kind == token.LBrace {
		return &Cast{At: at, Type: t, X: p.unary()}
	}
	open := p.next()
	group := &Group{At(open.Pos), []Expr{p.assignment()}}
	for p.accept(token.Comma) {
		group.List = append(group.List, p.assignment())
	}
	p.close(open)
	return &Cast{At: at, Type: t, X: p.postfix(group), Group: group}
}

// suffixes = {"[" expression "]" | arguments | ("." | "->") name | "++" | "--"}
func (p *Parser) postfix(x Expr) Expr {
	for {
		switch op := p.tok; op.Kind {
		case token.LBracket:
			p.next()
			x = &Index{At(op.Pos), x, p.expression()}
			p.close(op)
		case token.LParen:
			x = &Call{At(x.Pos()), x, p.arguments()}
		case token.Dot, token.Arrow:
			p.next()
			name := p.name()
			x = &Member{name.At, op.Kind == token.Arrow, x, name.Symbol}
		case token.Inc, token.Dec:
			p.next()
			x = &Unary{At(op.Pos), op.Kind, true, x}
		default:
			return x
		}
	}
}

// arguments = "(" [argument {"," argument}] ")", where some built-ins and attributes take types
func (p *Parser) arguments() []Expr {
	open := p.next()
	var few [8]Expr
	args := few[:0]
	for more := p.tok.Kind != token.RParen; more; more = p.accept(token.Comma) {
		if p.startsType(p.tok) && (p.peek().Kind != token.LParen || p.tok.Kind == kwTypeof || p.tok.Kind == kwTypeofUnqualified || p.tok.Kind == kwAttribute) {
			args = append(args, p.typeName())
		} else {
			args = append(args, p.assignment())
		}
	}
	p.close(open)
	return append([]Expr(nil), args...)
}

// primary = name | literal | string {string} | "(" expression ")" | "(" block ")" | selection | closure
func (p *Parser) primary() Expr {
	switch tok := p.tok; tok.Kind {
	case token.Ident:
		return &Name{At(tok.Pos), p.next().Text}
	case token.Number, token.Char, True, False:
		return &Literal{At(tok.Pos), tok.Kind, p.next().Text}
	case token.String:
		return &String{At(tok.Pos), p.strings()}
	case token.LParen:
		p.next()
		var x Expr
		if p.tok.Kind == token.LBrace {
			x = &BlockExpr{At(tok.Pos), p.block()}
		} else {
			x = p.expression()
		}
		p.close(tok)
		return x
	case kwSelection:
		return p.selection()
	case token.Caret:
		return p.closure()
	}
	if p.tok.Kind >= token.FirstKeyword {
		p.fail("expected an expression, but '%s' is a keyword", p.names.Spelling(p.tok))
	}
	p.fail("expected an expression")
	return nil
}

func (p *Parser) strings() string {
	if p.tok.Kind != token.String {
		p.fail("expected a string literal")
	}
	var joined strings.Builder
	for p.tok.Kind == token.String {
		tok := p.next()
		text, err := token.Unquote(p.names.Text(tok.Text))
		if err != nil {
			p.errorf(tok.Pos, "%v", err)
		}
		joined.WriteString(text)
	}
	return joined.String()
}

// selection = "_Generic" "(" assignment {"," (type | "default") ":" assignment} ")"
func (p *Parser) selection() Expr {
	s := &Selection{At: At(p.next().Pos)}
	open := p.expect(token.LParen)
	s.X = p.assignment()
	for p.accept(token.Comma) {
		var t *TypeName
		if !p.accept(kwDefault) {
			t = p.typeName()
		}
		p.expect(token.Colon)
		s.Types, s.Values = append(s.Types, t), append(s.Values, p.assignment())
	}
	p.close(open)
	return s
}

// initializer = assignment | init-list
func (p *Parser) initializer() Expr {
	if p.tok.Kind == token.LBrace {
		return p.initList()
	}
	return p.assignment()
}

// init-list = "{" [item {"," item} [","]] "}"
// item = [designator {designator} "="] initializer
func (p *Parser) initList() *InitList {
	p.enter()
	open := p.next()
	list := &InitList{At: At(open.Pos)}
	for p.tok.Kind != token.RBrace {
		designators := p.designators()
		list.Items = append(list.Items, InitItem{designators, p.initializer()})
		if !p.accept(token.Comma) {
			break
		}
	}
	p.close(open)
	p.leave()
	return list
}

// designator = "." name | "[" conditional ["..." conditional] "]"
func (p *Parser) designators() (list []Designator) {
	if p.tok.Kind == token.Ident && p.peek().Kind == token.Colon { // GNU's older form
		list = []Designator{{Name: p.name()}}
		p.next()
		return list
	}
	for {
		switch open := p.tok; {
		case p.accept(token.Dot):
			list = append(list, Designator{Name: p.name()})
		case p.accept(token.LBracket):
			d := Designator{Name: Name{At: p.at()}, Index: p.conditional()}
			if p.accept(token.Ellipsis) {
				d.Last = p.conditional()
			}
			p.close(open)
			list = append(list, d)
		default:
			if len(list) == 1 && list[0].Index != nil { // GNU's older form has no '='
				p.accept(token.Assign)
			} else if list != nil {
				p.expect(token.Assign)
			}
			return list
		}
	}
}
