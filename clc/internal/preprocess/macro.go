package preprocess

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
)

type macro struct {
	source.Macro
	pos        source.Pos
	params     []token.Symbol
	parts      []part
	isFunction bool
	isVariadic bool
	predefined bool
	disabled   bool
	// compute, if set, yields the whole replacement.
	compute func(p *Preprocessor, name token.Token) token.Token
}

// part is a token of a macro's body, with the # and ## operators folded into their operands.
type part struct {
	kind  token.Kind
	flags token.Flags
	use   use
	glued bool // ## precedes
	text  token.Symbol
	param int32 // for __VA_OPT__, how many parts it holds
}

// use says what a part is replaced by.
type use uint8

const (
	useToken               use = iota // itself
	useExpanded                       // an argument with its macros expanded
	useUnexpanded                     // an argument as it was written, next to ##
	useStringified                    // an argument as a string, after #
	useOptional                       // __VA_OPT__: the parts that it holds, which follow it, if there are variable arguments
	useOptionalStringified            // the same as a string, after #
)

// scope holds macros by name. Predefined ones enter it when their name is first met, so they cost
// nothing until then.
type scope struct {
	macros []*macro
	known  []bool
}

func (s *scope) set(name token.Symbol, m *macro) {
	if more := int(name) + 1 - len(s.macros); more > 0 {
		s.macros = append(s.macros, make([]*macro, more+64)...)
		s.known = append(s.known, make([]bool, more+64)...)
	}
	s.macros[name], s.known[name] = m, true
}

// lookup returns the macro of a name, or nil.
func (p *Preprocessor) lookup(name token.Symbol) *macro {
	s := p.scope
	if int(name) >= len(s.known) || !s.known[name] {
		s.set(name, p.predefine(name))
	}
	return s.macros[name]
}

func (p *Preprocessor) applyOption(option Define) {
	name, body, hasBody := strings.Cut(option.Text, "=")
	if !hasBody {
		body = "1"
	}
	l := p.stringLexer("<command line>", name+" "+body)
	if option.Remove {
		p.undefine(&l)
	} else {
		p.define(&l)
	}
}

// macroName reads the name that a directive is about.
func (p *Preprocessor) macroName(l *lexer) (token.Token, bool) {
	name := l.nextInLine()
	switch {
	case name.Kind == token.EOF:
		p.log.Errorf(name.Pos, "macro name missing")
	case name.Kind != token.Ident:
		p.log.Errorf(name.Pos, "macro name must be an identifier")
	case name.Text == p.defined:
		p.log.Errorf(name.Pos, "'defined' cannot be used as a macro name")
	default:
		return name, true
	}
	return name, false
}

func (p *Preprocessor) undefine(l *lexer) {
	if name, ok := p.macroName(l); ok {
		p.scope.set(name.Text, nil)
	}
}

func (p *Preprocessor) define(l *lexer) {
	name, ok := p.macroName(l)
	if !ok {
		return
	}
	m := p.readMacro(l, name)
	if m == nil {
		return
	}
	// Portable kernels supply their own M_PI or NULL, and that deserves no warning.
	if old := p.lookup(name.Text); old != nil && !old.predefined && !old.sameAs(m) {
		p.log.Warnf(name.Pos, "'%s' macro redefined", m.Name).Note(old.pos, "previous definition is here")
	}
	p.scope.set(name.Text, m)
}

func (m *macro) sameAs(other *macro) bool {
	return m.isFunction == other.isFunction && m.isVariadic == other.isVariadic &&
		slices.Equal(m.params, other.params) && slices.Equal(m.parts, other.parts)
}

// readMacro reads what follows the name in a definition. It returns nil after an error.
func (p *Preprocessor) readMacro(l *lexer, name token.Token) *macro {
	m := &macro{Macro: source.Macro{Name: p.names.Text(name.Text)}, pos: name.Pos}
	if m.isFunction = strings.HasPrefix(l.chars[l.at:], "("); m.isFunction && !p.readParams(l, m) {
		return nil
	}
	body := l.appendLine(p.borrow())
	defer p.release(body)
	if !p.setBody(m, body) {
		return nil
	}
	return m
}

// params = "(" [ { name "," } ( name | name "..." | "..." ) ] ")"
func (p *Preprocessor) readParams(l *lexer, m *macro) bool {
	l.take()
	for {
		param := l.nextInLine()
		switch {
		case param.Kind == token.RParen && m.params == nil:
			return true
		case param.Kind == token.Ellipsis:
			param.Text, m.isVariadic = p.variadic, true
		case param.Kind != token.Ident:
			p.log.Errorf(param.Pos, "expected a name in the macro's parameter list")
			return false
		}
		if slices.Contains(m.params, param.Text) {
			p.log.Errorf(param.Pos, "duplicate macro parameter name '%s'", p.names.Text(param.Text))
			return false
		}
		if m.params = append(m.params, param.Text); len(m.params) > MaxMacroParams {
			p.fatalf(param.Pos, "the macro has more than the limit of %d parameters", MaxMacroParams)
		}
		after := l.nextInLine()
		if after.Kind == token.Ellipsis && !m.isVariadic {
			after, m.isVariadic = l.nextInLine(), true
		}
		if after.Kind == token.RParen {
			return true
		}
		if after.Kind != token.Comma || m.isVariadic {
			p.log.Errorf(after.Pos, "missing ')' in the macro's parameter list")
			return false
		}
	}
}

func (p *Preprocessor) setBody(m *macro, body []token.Token) bool {
	m.parts, m.Body = make([]part, 0, len(body)), make([]source.Pos, 0, len(body))
	return p.addParts(m, body, "a macro's body")
}

// addParts appends the parts of a whole body, or of what __VA_OPT__ holds.
func (p *Preprocessor) addParts(m *macro, body []token.Token, what string) bool {
	first, glued := len(m.parts), false
	for i := 0; i < len(body); i++ {
		tok := body[i]
		next := part{kind: tok.Kind, flags: tok.Flags, text: tok.Text, glued: glued, param: m.paramIndex(tok)}
		switch {
		case tok.Kind == token.HashHash:
			if i == 0 || i == len(body)-1 {
				p.log.Errorf(tok.Pos, "'##' cannot appear at either end of %s", what)
				return false
			}
			glued = true
			continue
		case p.startsOptional(m, body[i:]):
			next.use = useOptional
		case tok.Kind == token.Hash && p.startsOptional(m, body[i+1:]):
			next.use, i = useOptionalStringified, i+1
		case tok.Kind == token.Hash && m.isFunction:
			i++
			if i == len(body) || m.paramIndex(body[i]) < 0 {
				p.log.Errorf(tok.Pos, "'#' is not followed by a macro parameter")
				return false
			}
			next.use, next.param = useStringified, m.paramIndex(body[i])
		case next.param < 0:
		case glued || i+1 < len(body) && body[i+1].Kind == token.HashHash:
			next.use = useUnexpanded
		default:
			next.use = useExpanded
		}
		m.parts, m.Body, glued = append(m.parts, next), append(m.Body, tok.Pos), false
		if next.use >= useOptional {
			length, ok := p.addOptional(m, body[i:])
			if i += length - 1; !ok {
				return false
			}
		}
	}
	if len(m.parts) > first {
		m.parts[first].flags = 0
	}
	return true
}

func (p *Preprocessor) startsOptional(m *macro, tokens []token.Token) bool {
	return m.isVariadic && len(tokens) > 0 && tokens[0].Text == p.optional
}

// addOptional appends the parts that belong to the last one, and returns how many of the tokens it took.
//
// optional = "__VA_OPT__" "(" { token } ")"
func (p *Preprocessor) addOptional(m *macro, tokens []token.Token) (length int, ok bool) {
	end, depth := 2, 1
	for ; end < len(tokens) && depth > 0 && tokens[end].Text != p.optional; end++ {
		switch tokens[end].Kind {
		case token.LParen:
			depth++
		case token.RParen:
			depth--
		}
	}
	if depth > 0 || tokens[1].Kind != token.LParen {
		p.log.Errorf(tokens[0].Pos, "__VA_OPT__ needs a pair of parentheses, with no other __VA_OPT__ between them")
		return 0, false
	}
	first := len(m.parts)
	ok = p.addParts(m, tokens[2:end-1], "__VA_OPT__")
	if m.parts[first-1].param = int32(len(m.parts) - first); len(m.parts) > first {
		m.parts[first].glued = true // to __VA_OPT__ itself, which is like an empty argument
	}
	return end, ok
}

func (m *macro) paramIndex(tok token.Token) int32 {
	if tok.Kind != token.Ident {
		return -1
	}
	return int32(slices.Index(m.params, tok.Text))
}
