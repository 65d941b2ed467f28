package preprocess

import (
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
)

// What it costs, in tokens, to keep the record of an expansion, and of a pragma.
const (
	expansionCost = 4
	pragmaCost    = 64
)

// frame is a list of tokens that is being rescanned.
type frame struct {
	tokens []token.Token
	next   int
	// macro is the one that tokens replace. A frame without one is an argument or a directive's line,
	// which is expanded by itself: reading past it gives EOF at end.
	macro *macro
	end   source.Pos
}

// borrow returns an empty buffer, which release takes back.
func (p *Preprocessor) borrow() []token.Token {
	last := len(p.spareTokens) - 1
	if last < 0 {
		return make([]token.Token, 0, 16)
	}
	buffer := p.spareTokens[last]
	p.spareTokens = p.spareTokens[:last]
	return buffer
}

func (p *Preprocessor) release(buffer []token.Token) {
	p.spareTokens = append(p.spareTokens, buffer[:0])
}

// topFrame drops finished expansions. It returns nil if the next token comes from a file.
func (p *Preprocessor) topFrame() *frame {
	for len(p.frames) > 0 {
		f := &p.frames[len(p.frames)-1]
		if f.next < len(f.tokens) || f.macro == nil {
			return f
		}
		p.popFrame()
	}
	return nil
}

func (p *Preprocessor) popFrame() {
	f := &p.frames[len(p.frames)-1]
	if f.macro != nil {
		f.macro.disabled = false
		p.release(f.tokens)
	}
	p.frames = p.frames[:len(p.frames)-1]
}

// isolate makes tokens the only input, until restore is called with the result.
func (p *Preprocessor) isolate(tokens []token.Token, end source.Pos) (depth int) {
	p.frames = append(p.frames, frame{tokens: tokens, end: end})
	return len(p.frames) - 1
}

func (p *Preprocessor) restore(depth int) {
	for len(p.frames) > depth {
		p.popFrame()
	}
}

// fetch returns the next token unexpanded, and its macro if that may be expanded.
func (p *Preprocessor) fetch() (tok token.Token, m *macro) {
	switch f := p.topFrame(); {
	case f == nil:
		tok = p.nextFromFile()
	case f.next == len(f.tokens):
		return token.Token{Pos: f.end}, nil
	default:
		tok = f.tokens[f.next]
		f.next++
	}
	if tok.Kind != token.Ident || tok.Flags&token.NoExpand != 0 {
		return tok, nil
	}
	if m = p.lookup(tok.Text); m != nil && m.disabled {
		tok.Flags |= token.NoExpand
		return tok, nil
	}
	return tok, m
}

// atParen reports whether the next token is '('.
func (p *Preprocessor) atParen() bool {
	if f := p.topFrame(); f != nil {
		return f.next < len(f.tokens) && f.tokens[f.next].Kind == token.LParen
	}
	return p.input.skipBlank() && p.input.chars[p.input.at] == '('
}

// next returns the next token after expansion.
func (p *Preprocessor) next() token.Token {
	var space token.Flags
	for {
		tok, m := p.fetch()
		tok.Flags |= space
		space = tok.Flags & token.AfterSpace
		switch {
		case m == nil, m.isFunction && !p.atParen():
			return tok
		case m.compute != nil:
			p.descend(tok.Pos, "macro calls are")
			result := m.compute(p, tok)
			p.nesting--
			result.Pos, result.Flags = tok.Pos, space
			return result
		case m.isFunction:
			c := p.newCall()
			if p.readArguments(c, m, tok) {
				p.replace(m, tok.Pos, c)
			}
			p.spareCalls = append(p.spareCalls, c)
		default:
			p.replace(m, tok.Pos, nil)
		}
	}
}

// appendExpanded appends the full expansion of tokens.
func (p *Preprocessor) appendExpanded(out, tokens []token.Token, pos source.Pos) []token.Token {
	p.descend(pos, "macro calls are")
	depth := p.isolate(tokens, pos)
	for tok := p.next(); tok.Kind != token.EOF; tok = p.next() {
		out = append(out, tok)
	}
	p.restore(depth)
	p.nesting--
	return out
}

// call holds the arguments of one use of a function-like macro.
type call struct {
	macro             *macro
	arguments         []argument
	written, expanded []token.Token
}

// argument is a range of call.written, and once it is needed, a range of call.expanded.
type argument struct {
	start, end                 int
	expandedStart, expandedEnd int
	isExpanded                 bool
}

func (p *Preprocessor) newCall() *call {
	last := len(p.spareCalls) - 1
	if last < 0 {
		return &call{}
	}
	c := p.spareCalls[last]
	p.spareCalls = p.spareCalls[:last]
	c.arguments, c.written, c.expanded = c.arguments[:0], c.written[:0], c.expanded[:0]
	return c
}

func (c *call) writtenArgument(i int32) []token.Token {
	return c.written[c.arguments[i].start:c.arguments[i].end]
}

func (p *Preprocessor) expandedArgument(c *call, i int32, site source.Pos) []token.Token {
	a := &c.arguments[i]
	if !a.isExpanded {
		a.expandedStart = len(c.expanded)
		p.openArguments = append(p.openArguments, openArgument{c.macro, i})
		c.expanded = p.appendExpanded(c.expanded, c.writtenArgument(i), site)
		a.expandedEnd, a.isExpanded = len(c.expanded), true
		if length := a.expandedEnd - a.expandedStart; length > forecastInterval {
			p.forecastArguments(site, int64(length))
		}
		p.openArguments = p.openArguments[:len(p.openArguments)-1]
	}
	return c.expanded[a.expandedStart:a.expandedEnd]
}

// readArguments reads from the '(' after name to its match, and reports whether the arguments suit m.
func (p *Preprocessor) readArguments(c *call, m *macro, name token.Token) bool {
	p.fetch()
	c.macro = m
	start := 0
	for depth := 1; depth > 0; {
		tok, _ := p.fetch()
		switch tok.Kind {
		case token.EOF:
			p.rejectCall(m, name, "unterminated call of macro '%s'", m.Name)
			return false
		case token.LParen:
			depth++
		case token.RParen:
			depth--
		}
		inVariadic := m.isVariadic && len(c.arguments) == len(m.params)-1
		if depth == 0 || depth == 1 && tok.Kind == token.Comma && !inVariadic {
			c.arguments = append(c.arguments, argument{start: start, end: len(c.written)})
			start = len(c.written)
		} else {
			c.written = append(c.written, tok)
		}
	}
	p.spend(name.Pos, len(c.written)+len(c.arguments))
	switch given, wanted := len(c.arguments), len(m.params); {
	case given == wanted, wanted == 0 && given == 1 && len(c.written) == 0:
	case given == wanted-1 && m.isVariadic:
		c.arguments = append(c.arguments, argument{})
	case m.isVariadic:
		p.rejectCall(m, name, "too few arguments to macro '%s': expected at least %d, have %d", m.Name, wanted-1, given)
		return false
	default:
		p.rejectCall(m, name, "wrong number of arguments to macro '%s': expected %d, have %d", m.Name, wanted, given)
		return false
	}
	return true
}

func (p *Preprocessor) rejectCall(m *macro, name token.Token, format string, args ...any) {
	if d := p.log.Errorf(name.Pos, format, args...); !m.predefined {
		d.Note(m.pos, "macro '%s' defined here", m.Name)
	}
	p.stopIfFull()
}

// replace pushes the body of m, with the arguments of c put in and all pasting done.
func (p *Preprocessor) replace(m *macro, site source.Pos, c *call) {
	p.spend(site, len(m.parts)+expansionCost)
	if len(m.parts) == 0 {
		return
	}
	out := p.substitute(m, m.parts, c, p.log.Set.AddExpansion(&m.Macro, site), site)
	m.disabled = true
	p.frames = append(p.frames, frame{tokens: out, macro: m})
}

// substitute returns the tokens for some parts of m, the first of which is at base.
func (p *Preprocessor) substitute(m *macro, parts []part, c *call, base, site source.Pos) []token.Token {
	out := p.borrow()
	hasLeft := false // ## has a token on its left, and no empty argument
	var space token.Flags
	for i := 0; i < len(parts); i++ {
		part, pos := parts[i], base+source.Pos(i)
		own := [1]token.Token{{Kind: part.kind, Text: part.text, Pos: pos}}
		piece := own[:]
		switch part.use {
		case useExpanded:
			piece = p.expandedArgument(c, part.param, site)
			p.spend(site, len(piece))
		case useUnexpanded:
			piece = c.writtenArgument(part.param)
			p.spend(site, len(piece))
		case useStringified:
			own[0] = p.stringify(c.writtenArgument(part.param), pos)
		case useOptional:
			if piece = nil; !p.hasVariableArguments(c, site) {
				i += int(part.param)
			}
		case useOptionalStringified:
			held := parts[i+1:][:part.param]
			if i += len(held); !p.hasVariableArguments(c, site) {
				held = nil
			}
			tokens := p.substitute(m, held, c, pos+1, site)
			own[0] = p.stringify(tokens, pos)
			p.release(tokens)
		}
		if !part.glued {
			hasLeft, space = false, space|part.flags
		}
		switch {
		case hasLeft && m.isOptionalAfterComma(part, out[len(out)-1]):
			if out = append(out, piece...); len(piece) == 0 {
				out, hasLeft = out[:len(out)-1], false
			}
		case len(piece) == 0:
		case hasLeft:
			out[len(out)-1] = p.paste(out[len(out)-1], piece[0], pos)
			out = append(out, piece[1:]...)
		default:
			first := piece[0]
			first.Flags = first.Flags&^token.AfterSpace | space
			out, hasLeft, space = append(append(out, first), piece[1:]...), true, 0
		}
	}
	return out
}

func (p *Preprocessor) hasVariableArguments(c *call, site source.Pos) bool {
	return len(p.expandedArgument(c, int32(len(c.arguments)-1), site)) > 0
}

// isOptionalAfterComma recognises GCC's ", ## __VA_ARGS__", which pastes nothing but drops the comma
// if there are no arguments.
func (m *macro) isOptionalAfterComma(right part, left token.Token) bool {
	return left.Kind == token.Comma && m.isVariadic && right.use == useUnexpanded && int(right.param) == len(m.params)-1
}

func (p *Preprocessor) paste(left, right token.Token, pos source.Pos) token.Token {
	spelling := p.spelling(left) + p.spelling(right)
	if spelling == "" {
		return left
	}
	p.spend(pos, len(spelling))
	kind, n := scan(spelling)
	if n < len(spelling) {
		p.log.Errorf(pos, "pasting formed '%s', an invalid preprocessing token", spelling)
		p.stopIfFull()
		return left
	}
	tok := makeToken(p.names, kind, spelling)
	tok.Flags, tok.Pos = left.Flags&token.AfterSpace, pos
	return tok
}

func (p *Preprocessor) stringify(tokens []token.Token, pos source.Pos) token.Token {
	spelling := `"` + p.join(tokens, pos, true) + `"`
	if kind, n := scan(spelling); kind != token.String || n < len(spelling) {
		p.log.Errorf(pos, "'#' formed %s, an invalid string literal", spelling)
		p.stopIfFull()
	}
	return token.Token{Kind: token.String, Text: p.names.Intern(spelling), Pos: pos}
}

// join spells tokens with one space wherever they had any. It can escape literals for use in a string.
func (p *Preprocessor) join(tokens []token.Token, pos source.Pos, escapeLiterals bool) string {
	var joined strings.Builder
	for i, tok := range tokens {
		if i > 0 && tok.Flags&token.AfterSpace != 0 {
			joined.WriteByte(' ')
		}
		spelling := p.spelling(tok)
		p.spend(pos, len(spelling))
		if escapeLiterals && (tok.Kind == token.String || tok.Kind == token.Char) {
			spelling = escape(spelling)
		}
		joined.WriteString(spelling)
	}
	return joined.String()
}

func escape(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `"`, `\"`)
}

func (p *Preprocessor) spelling(tok token.Token) string {
	if tok.Kind == pragmaMark {
		return ""
	}
	return p.names.Spelling(tok)
}
