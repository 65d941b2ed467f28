package syntax

import "github.com/weftcl/weft/clc/internal/token"

// block = "{" {statement} "}"
func (p *Parser) block() *Block {
	scope, contract := len(p.shadowed), p.contract
	open := p.expect(token.LBrace)
	b := &Block{At: At(open.Pos)}
	for p.tok.Kind != token.RBrace && p.tok.Kind != token.EOF {
		p.recovering(func() {
			b.List = append(b.List, &Bad{p.at()})
			s := p.statement()
			if b.List[len(b.List)-1] = s; s == nil {
				b.List = b.List[:len(b.List)-1]
			}
		}, p.skipStatement)
	}
	b.End, p.contract = p.tok.Pos, contract
	p.closeScope(scope)
	p.close(open)
	return b
}

func (p *Parser) statement() Stmt {
	p.enter()
	s := p.bareStatement()
	p.leave()
	return s
}

func (p *Parser) bareStatement() Stmt {
	switch {
	case p.atLabel():
		return p.labeled()
	case p.atAssembly():
		return p.assembly()
	case p.atAttribute():
		return p.attributed()
	}
	switch at := p.at(); p.tok.Kind {
	case token.Semicolon:
		p.next()
		return nil
	case token.LBrace:
		return p.block()
	case kwIf:
		return p.ifChain()
	case kwSwitch:
		p.next()
		return &Switch{at, p.condition(), p.statement()}
	case kwFor, kwWhile, kwDo:
		return p.loop(p.unrollPragma())
	case kwGoto, kwBreak, kwContinue, kwReturn:
		return p.jump()
	case kwLabel:
		return p.localLabels()
	case kwExtension:
		p.next()
		return p.statement()
	case kwElse:
		p.fail("'else' follows no 'if'")
	}
	return p.simpleStatement()
}

// simple-statement = declaration | expression ";"
func (p *Parser) simpleStatement() Stmt {
	if isDeclarationKeyword(p.tok.Kind) || p.startsType(p.tok) || p.atUnknownType() {
		return p.declaration(false)
	}
	x := p.expression()
	p.semicolon("an expression")
	return x
}

// local-labels = "__label__" name {"," name} ";"
func (p *Parser) localLabels() Stmt {
	s := &LocalLabels{At: At(p.next().Pos)}
	for more := true; more; more = p.accept(token.Comma) {
		s.Names = append(s.Names, p.name())
	}
	p.semicolon("__label__")
	return s
}

func (p *Parser) atLabel() bool {
	return p.tok.Kind == kwCase || p.tok.Kind == kwDefault || p.tok.Kind == token.Ident && p.peek().Kind == token.Colon
}

// labeled = label {label} statement
// label = (name | "case" conditional ["..." conditional] | "default") ":"
func (p *Parser) labeled() Stmt {
	s := &Labeled{At: p.at()}
	for p.atLabel() {
		label := Label{Name: Name{At: p.at()}}
		switch tok := p.next(); tok.Kind {
		case token.Ident:
			label.Symbol = tok.Text
		case kwCase:
			if label.Low = p.conditional(); p.accept(token.Ellipsis) {
				label.High = p.conditional()
			}
		}
		p.expect(token.Colon)
		s.Labels = append(s.Labels, label)
	}
	if p.tok.Kind != token.RBrace {
		s.Stmt = p.statement()
	}
	return s
}

// if-chain = "if" condition statement ["else" (if-chain | statement)]
func (p *Parser) ifChain() Stmt {
	s := &If{At: p.at()}
	for p.accept(kwIf) {
		s.Arms = append(s.Arms, Arm{p.condition(), p.statement()})
		if !p.accept(kwElse) {
			return s
		}
	}
	s.Else = p.statement()
	return s
}

// condition = "(" expression ")"
func (p *Parser) condition() Expr {
	open := p.expect(token.LParen)
	var x Expr = &Bad{p.at()}
	p.recovering(func() { x = p.expression() }, p.skipInside(token.EOF))
	p.close(open)
	return x
}

// loop = "while" condition statement | "do" statement "while" condition ";" | "for" for-header statement
func (p *Parser) loop(unroll *Unroll) Stmt {
	scope := len(p.shadowed)
	s := &Loop{At: p.at(), Unroll: unroll}
	switch p.next().Kind {
	case kwWhile:
		s.Cond, s.Body = p.condition(), p.statement()
	case kwDo:
		s.Body, s.TestLast = p.statement(), true
		if !p.accept(kwWhile) {
			p.fail("expected 'while' in a do loop")
		}
		s.Cond = p.condition()
		p.semicolon("a do loop")
	default:
		open := p.expect(token.LParen)
		p.recovering(func() { p.forHeader(s) }, p.skipInside(token.EOF))
		p.close(open)
		s.Body = p.statement()
	}
	p.closeScope(scope)
	return s
}

// for-header = "(" (";" | simple-statement) [expression] ";" [expression] ")"
func (p *Parser) forHeader(s *Loop) {
	if !p.accept(token.Semicolon) {
		s.Init = p.simpleStatement()
	}
	if p.tok.Kind != token.Semicolon {
		s.Cond = p.expression()
	}
	p.expect(token.Semicolon)
	if p.tok.Kind != token.RParen {
		s.Post = p.expression()
	}
}

// unrollPragma returns the wish of the last unrolling pragma before the current token, or nil.
func (p *Parser) unrollPragma() (unroll *Unroll) {
	if p.tok.Flags&token.AfterPragma == 0 {
		return nil
	}
	for _, pragma := range p.stream.PragmasBefore(p.index) {
		if pragma.Kind != token.PragmaUnroll {
			continue
		}
		unroll = &Unroll{Never: !pragma.On}
		if pragma.Count != nil {
			inner := *p
			inner.stream = token.Stream{Tokens: pragma.Count}
			inner.seek(0)
			inner.recovering(func() { unroll.Count = inner.conditional() }, inner.skipStatement)
		}
	}
	return unroll
}

// attributed = attributes (loop | declaration | statement)
func (p *Parser) attributed() Stmt {
	unroll := p.unrollPragma()
	attributes := p.attributes(nil)
	switch kind := p.tok.Kind; {
	case kind == kwFor || kind == kwWhile || kind == kwDo:
		for _, attribute := range attributes {
			if attribute.Name == "opencl_unroll_hint" {
				if unroll = new(Unroll); len(attribute.Args) > 0 {
					unroll.Count = attribute.Args[0]
				}
			}
		}
		return p.loop(unroll)
	case isDeclarationKeyword(kind) || p.startsType(p.tok):
		s := p.declaration(false)
		if d, ok := s.(*Declaration); ok {
			d.Attributes = append(d.Attributes, attributes...)
		}
		return s
	}
	return p.statement()
}

// jump = ("goto" name | "break" | "continue" | "return" [expression]) ";"
func (p *Parser) jump() (s Stmt) {
	keyword := p.next()
	switch at := At(keyword.Pos); {
	case keyword.Kind == kwGoto:
		s = &Goto{p.name()}
	case keyword.Kind == kwBreak:
		s = &Break{at}
	case keyword.Kind == kwContinue:
		s = &Continue{at}
	case p.tok.Kind == token.Semicolon:
		s = &Return{At: at}
	default:
		s = &Return{at, p.expression()}
	}
	if !p.accept(token.Semicolon) {
		p.semicolon("a " + p.names.Text(keyword.Text) + " statement")
	}
	return s
}
