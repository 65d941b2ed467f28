package preprocess

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/internal/feature"
)

// pragmaMark is a token that keeps a pragma's place while it passes through a macro's arguments.
// Keywords get their kinds only on the way out, so this one is free.
const pragmaMark = token.FirstKeyword

// pragmaExpression obeys _Pragma("..."), and returns what pragma does.
func (p *Preprocessor) pragmaExpression(operator token.Token) token.Token {
	var literal token.Token
	for _, kind := range [...]token.Kind{token.LParen, token.String, token.RParen} {
		tok := p.next()
		if tok.Kind != kind {
			p.log.Errorf(operator.Pos, "_Pragma takes a parenthesized string literal")
			p.stopIfFull()
			return token.Token{}
		}
		if kind == token.String {
			literal = tok
		}
	}
	code := strings.TrimPrefix(p.spelling(literal), "L")
	code = strings.ReplaceAll(strings.ReplaceAll(code[1:len(code)-1], `\"`, `"`), `\\`, `\`)
	p.spend(operator.Pos, len(code)+pragmaCost)
	l := p.stringLexer("<_Pragma>", code)
	line := l.appendLine(nil)
	for i := range line {
		line[i].Pos = operator.Pos
	}
	return p.pragma(line, operator.Pos)
}

// pragmaLine is the rest of a pragma.
type pragmaLine struct {
	names  *token.Table
	tokens []token.Token
}

// accept passes the given spellings if the line goes on with all of them.
func (l *pragmaLine) accept(words ...string) bool {
	if len(l.tokens) < len(words) {
		return false
	}
	for i, word := range words {
		if l.names.Spelling(l.tokens[i]) != word {
			return false
		}
	}
	l.tokens = l.tokens[len(words):]
	return true
}

// take passes any token, and returns its spelling.
func (l *pragmaLine) take() string {
	if len(l.tokens) == 0 {
		return ""
	}
	word := l.names.Spelling(l.tokens[0])
	l.tokens = l.tokens[1:]
	return word
}

// pragma obeys a pragma. It returns a pragmaMark if the parser must know, and else EOF.
// Unknown pragmas are ignored, as the specification asks.
func (p *Preprocessor) pragma(tokens []token.Token, pos source.Pos) token.Token {
	switch line := (&pragmaLine{p.names, tokens}); {
	case line.accept("once"):
		p.once[p.input.header.identity()] = true
	case line.accept("push_macro", "("):
		name := p.names.Intern(strings.Trim(line.take(), `"`))
		p.pushed[name] = append(p.pushed[name], p.lookup(name))
	case line.accept("pop_macro", "("):
		name := p.names.Intern(strings.Trim(line.take(), `"`))
		if last := len(p.pushed[name]) - 1; last >= 0 {
			p.scope.set(name, p.pushed[name][last])
			p.pushed[name] = p.pushed[name][:last]
		}
	case line.accept("nounroll"), line.accept("clang", "loop", "unroll", "(", "disable"):
		return p.mark(token.Pragma{Kind: token.PragmaUnroll, Pos: pos})
	case line.accept("clang", "loop", "unroll", "("):
		return p.unrollPragma(nil, pos)
	case line.accept("unroll"), line.accept("GCC", "unroll"):
		return p.unrollPragma(line.tokens, pos)
	case line.accept("clang", "loop", "unroll_count"):
		return p.unrollPragma(line.tokens[:slices.IndexFunc(line.tokens, closesParen())+1], pos)
	case line.accept("pack"):
		return p.packPragma(&pragmaLine{p.names, p.appendExpanded(nil, line.tokens, pos)}, pos)
	case line.accept("OPENCL", "FP_CONTRACT"), line.accept("STDC", "FP_CONTRACT"):
		return p.contractPragma(line.take(), pos)
	case line.accept("OPENCL", "EXTENSION"):
		return p.extensionPragma(line, pos)
	}
	return token.Token{}
}

// closesParen returns a test that, given tokens in order, holds at the match of the first '('.
func closesParen() func(token.Token) bool {
	depth := 0
	return func(tok token.Token) bool {
		switch tok.Kind {
		case token.LParen:
			depth++
		case token.RParen:
			depth--
		}
		return depth == 0
	}
}

func (p *Preprocessor) mark(pragma token.Pragma) token.Token {
	p.pragmas[pragma.Pos] = pragma
	return token.Token{Kind: pragmaMark, Pos: pragma.Pos}
}

func (p *Preprocessor) unrollPragma(count []token.Token, pos source.Pos) token.Token {
	if count = p.appendExpanded(nil, count, pos); count != nil {
		for i, tok := range count {
			if tok.Kind == token.Ident {
				count[i].Kind = p.names.KindOf(tok.Text)
			}
		}
		count = append(count, token.Token{Pos: pos})
	}
	return p.mark(token.Pragma{Kind: token.PragmaUnroll, Pos: pos, On: true, Count: count})
}

// pack = "(" [ alignment | ( "push" | "pop" ) [ "," alignment ] ] ")"
func (p *Preprocessor) packPragma(line *pragmaLine, pos source.Pos) token.Token {
	opened := line.accept("(")
	push := line.accept("push")
	pop := !push && line.accept("pop")
	pack, stack := 0, p.pushedPacks
	if push {
		pack, stack = p.pack, append(stack, p.pack)
	} else if last := len(stack) - 1; pop && last >= 0 {
		pack, stack = stack[last], stack[:last]
	}
	line.accept(",")
	for alignment := 1; alignment <= 16; alignment *= 2 {
		if line.accept(strconv.Itoa(alignment)) {
			pack = alignment
		}
	}
	if !opened || !line.accept(")") {
		p.log.Warnf(pos, "expected 'push', 'pop' or a power of two up to 16 in pack(); the pragma is ignored")
		return token.Token{}
	}
	p.pack, p.pushedPacks = pack, stack
	return p.mark(token.Pragma{Kind: token.PragmaPack, Pos: pos, Pack: pack})
}

func (p *Preprocessor) contractPragma(state string, pos source.Pos) token.Token {
	if state != "ON" && state != "OFF" && state != "DEFAULT" {
		p.log.Warnf(pos, "expected ON, OFF or DEFAULT after FP_CONTRACT; the pragma is ignored")
		return token.Token{}
	}
	return p.mark(token.Pragma{Kind: token.PragmaContract, Pos: pos, On: state != "OFF"})
}

// extensionPragma only warns of an extension that Weft lacks, as clang does: kernels enable those of
// several vendors in a row.
func (p *Preprocessor) extensionPragma(line *pragmaLine, pos source.Pos) token.Token {
	name := line.take()
	switch on := line.accept(":", "enable"); {
	case !on && !line.accept(":", "disable"):
		p.log.Warnf(pos, "expected 'NAME : enable' or 'NAME : disable' after EXTENSION; the pragma is ignored")
	case name == "all" && on:
		p.log.Warnf(pos, "'all' can only be disabled; the pragma is ignored")
	case name != "all" && !feature.Has(name):
		p.log.Warnf(pos, "unsupported OpenCL extension '%s'; the pragma is ignored", name)
	default:
		return p.mark(token.Pragma{Kind: token.PragmaExtension, Pos: pos, On: on, Extension: name})
	}
	return token.Token{}
}
