// Package syntax parses OpenCL C by recursive descent, one top-level declaration at a time.
//
// The grammar needs to know which names are types, so the parser keeps scopes of its own that record
// only that. After an error it unwinds to the nearest statement, declaration or initializer, skips to
// the end of that, and goes on.
package syntax

import (
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/internal/process"
)

// MaxNesting bounds how deeply statements, expressions, initializers and declarators nest.
const MaxNesting = 4096

// Parser parses streams that share one file scope.
type Parser struct {
	log         *source.Log
	names       *token.Table
	predeclared func(token.Symbol) bool

	stream token.Stream
	index  int
	tok    token.Token

	meanings  []meaning // by symbol
	shadowed  []shadow
	depth     int
	contract  bool
	pack      int64
	exhausted bool
}

// meaning is what the grammar needs to know of a name.
type meaning uint8

const (
	unseen meaning = iota
	undeclared
	typeName
	valueName
)

type shadow struct {
	symbol  token.Symbol
	meaning meaning
}

// bailout is the panic with which the parser unwinds after it has reported an error.
type bailout struct{}

// NewParser returns a parser that asks predeclared, once, whether a name that nothing declares is a type.
func NewParser(log *source.Log, names *token.Table, predeclared func(token.Symbol) bool) *Parser {
	return &Parser{log: log, names: names, predeclared: predeclared}
}

// Start begins a stream, with FP_CONTRACT on or off.
func (p *Parser) Start(stream token.Stream, contract bool) {
	p.stream, p.contract = stream, contract
	p.meanings = append(p.meanings, make([]meaning, p.names.Len()-len(p.meanings))...)
	p.seek(0)
}

// Next returns the next *Declaration, *StaticAssert or *Assembly, or nil at the end.
func (p *Parser) Next() Node {
	for p.tok.Kind != token.EOF && !p.log.Full() {
		var declaration Node
		switch {
		case p.accept(token.Semicolon):
		case p.tok.Kind == token.RBrace:
			p.log.Errorf(p.next().Pos, "extraneous closing brace ('}')")
		case p.atAssembly():
			p.recovering(func() { declaration = p.assembly() }, p.skipStatement)
		default:
			p.recovering(func() { declaration = p.declaration(true) }, p.skipStatement)
		}
		if declaration != nil {
			return declaration
		}
	}
	return nil
}

func (p *Parser) seek(index int) {
	p.index, p.tok = index, p.stream.Tokens[index]
	if p.tok.Flags&token.AfterPragma == 0 {
		return
	}
	for _, pragma := range p.stream.PragmasBefore(index) {
		switch pragma.Kind {
		case token.PragmaContract:
			p.contract = pragma.On
		case token.PragmaPack:
			p.pack = int64(pragma.Pack)
		}
	}
}

// next consumes a token and returns it.
func (p *Parser) next() token.Token {
	tok := p.tok
	if tok.Kind != token.EOF {
		p.seek(p.index + 1)
	}
	return tok
}

func (p *Parser) ahead(n int) token.Token {
	return p.stream.Tokens[min(p.index+n, len(p.stream.Tokens)-1)]
}

func (p *Parser) peek() token.Token { return p.ahead(1) }

func (p *Parser) at() At { return At(p.tok.Pos) }

func (p *Parser) accept(kind token.Kind) bool {
	if p.tok.Kind != kind {
		return false
	}
	p.next()
	return true
}

func (p *Parser) expect(kind token.Kind) token.Token {
	if p.tok.Kind != kind {
		p.fail("expected '%s'", kind)
	}
	return p.next()
}

func (p *Parser) name() Name {
	if p.tok.Kind >= token.FirstKeyword {
		p.fail("expected a name, but '%s' is a keyword", p.names.Spelling(p.tok))
	}
	if p.tok.Kind != token.Ident {
		p.fail("expected a name")
	}
	return Name{p.at(), p.next().Text}
}

// close consumes the bracket that matches open.
func (p *Parser) close(open token.Token) {
	if closer := open.Kind + 1; !p.accept(closer) {
		p.errorf(p.tok.Pos, "expected '%s'", closer).Note(open.Pos, "to match this '%s'", open.Kind)
		panic(bailout{})
	}
}

// semicolon ends a statement or declaration. If what follows could begin another, parsing goes on there.
func (p *Parser) semicolon(after string) {
	if p.accept(token.Semicolon) {
		return
	}
	previous := p.stream.Tokens[p.index-1]
	end := previous.Pos
	if file, offset := p.log.Set.Locate(end); file != nil && !end.InMacro() {
		end += source.Pos(min(len(p.names.Spelling(previous)), len(file.Text)-offset))
	}
	p.errorf(end, "expected ';' after %s", after)
	if kind := p.tok.Kind; kind != token.Ident && kind != token.RBrace && kind < token.FirstKeyword {
		panic(bailout{})
	}
}

func (p *Parser) fail(format string, args ...any) {
	p.errorf(p.tok.Pos, format, args...)
	panic(bailout{})
}

// recovering runs parse. If that fails, it goes back to where parse began and calls skip, which must
// pass at least the token at fault.
func (p *Parser) recovering(parse func(), skip func(fault int)) {
	process.CheckHeap()
	start, depth, scope := p.index, p.depth, len(p.shadowed)
	defer func() {
		switch r := recover(); r.(type) {
		case nil:
		case bailout:
			fault := p.index
			if p.depth > MaxNesting || p.log.Full() {
				start = len(p.stream.Tokens) - 1
			}
			p.depth = depth
			p.closeScope(scope)
			p.seek(start)
			skip(fault)
			p.exhausted = p.tok.Kind == token.EOF
		default:
			panic(r)
		}
	}()
	parse()
}

// skipStatement moves past the first ';' or block that ends at or after the fault, or up to the '}' of
// the enclosing block.
func (p *Parser) skipStatement(fault int) {
	for braces := 0; p.tok.Kind != token.EOF && (braces > 0 || p.tok.Kind != token.RBrace); {
		switch kind := p.next().Kind; kind {
		case token.LBrace:
			braces++
		case token.RBrace, token.Semicolon:
			if kind == token.RBrace {
				braces--
			}
			if braces == 0 && p.index > fault {
				return
			}
		}
	}
}

// skipInside returns a skip that moves up to the bracket that closes the enclosing construct, or to a
// stop that stands outside all braces.
func (p *Parser) skipInside(stop token.Kind) func(fault int) {
	return func(fault int) {
		for brackets, braces := 0, 0; p.tok.Kind != token.EOF; p.next() {
			kind := p.tok.Kind
			if kind == stop && braces == 0 && p.index >= fault {
				return
			}
			switch kind {
			case token.LParen, token.LBracket:
				brackets++
			case token.LBrace:
				braces++
			case token.RBrace:
				braces--
			case token.RParen, token.RBracket:
				brackets--
			}
			if braces < 0 || brackets < 0 && stop != token.Semicolon {
				return
			}
		}
	}
}

// enter counts one level of recursion; leave undoes it.
func (p *Parser) enter() {
	p.depth++
	if p.depth > MaxNesting {
		p.fail("the source nests more than %d levels deep", MaxNesting)
	}
}

func (p *Parser) leave() { p.depth-- }

// errorf reports an error, unless an earlier one was skipped up to the end of the input.
func (p *Parser) errorf(pos source.Pos, format string, args ...any) *source.Diagnostic {
	if p.exhausted {
		return nil
	}
	return p.log.Errorf(pos, format, args...)
}

func (p *Parser) meaningOf(symbol token.Symbol) meaning {
	if p.meanings[symbol] == unseen {
		p.meanings[symbol] = undeclared
		if p.predeclared(symbol) {
			p.meanings[symbol] = typeName
		}
	}
	return p.meanings[symbol]
}

func (p *Parser) declare(symbol token.Symbol, m meaning) {
	p.shadowed = append(p.shadowed, shadow{symbol, p.meanings[symbol]})
	p.meanings[symbol] = m
}

// closeScope forgets what was declared since p.shadowed had the given length.
func (p *Parser) closeScope(length int) {
	for i := len(p.shadowed) - 1; i >= length; i-- {
		p.meanings[p.shadowed[i].symbol] = p.shadowed[i].meaning
	}
	p.shadowed = p.shadowed[:length]
}

func (p *Parser) startsType(tok token.Token) bool {
	return isTypeKeyword(tok.Kind) || tok.Kind == token.Ident && p.meaningOf(tok.Text) == typeName
}
