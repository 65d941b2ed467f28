package preprocess

import (
	"strconv"
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
)

// input is a file that is being read.
type input struct {
	lexer
	header   *header
	first    source.Pos // of the first token
	groups   []group
	searched int // how many places of the search path #include_next passes over
}

func (p *Preprocessor) push(in *input) {
	in.skipBlank()
	in.first = in.pos()
	p.inputs, p.input = append(p.inputs, in), in
}

// nextFromFile obeys directives until it comes to a token.
func (p *Preprocessor) nextFromFile() token.Token {
	for {
		in := p.input
		if !in.skipBlank() {
			p.closeGroups()
			if len(p.inputs) == 1 {
				return token.Token{Pos: in.pos()}
			}
			p.inputs = p.inputs[:len(p.inputs)-1]
			p.input = p.inputs[len(p.inputs)-1]
			continue
		}
		midLine := in.midLine
		tok := in.take()
		if tok.Kind != token.Hash || midLine {
			return tok
		}
		mark := p.directive(tok)
		p.stopIfFull()
		if in.midLine {
			in.skipLine()
		}
		if mark.Kind == pragmaMark {
			return mark
		}
	}
}

// directive obeys the line that starts with hash. It returns a pragmaMark if the parser must know.
func (p *Preprocessor) directive(hash token.Token) token.Token {
	l := &p.input.lexer
	name := l.nextInLine()
	switch word := p.names.Text(name.Text); word {
	case "define":
		p.define(l)
	case "undef":
		p.undefine(l)
		p.expectLineEnd(word)
	case "include":
		p.include(name.Pos, 0)
	case "include_next":
		p.include(name.Pos, p.input.searched)
	case "if", "ifdef", "ifndef":
		p.openGroup(hash, word)
	case "elif", "elifdef", "elifndef", "else", "endif":
		if p.continueGroup(name.Pos, word) {
			p.skipGroup()
		}
	case "line":
		p.renumber(l.appendLine(nil), name.Pos)
	case "error":
		p.log.Errorf(name.Pos, "%s", p.restOfLine(word))
	case "warning":
		p.log.Warnf(name.Pos, "%s", p.restOfLine(word))
	case "pragma":
		return p.pragma(l.appendLine(nil), name.Pos)
	case "ident":
	default:
		if name.Kind == token.Number { // the line markers of source that is already preprocessed
			p.renumber(l.appendLine([]token.Token{name}), name.Pos)
		} else if name.Kind != token.EOF {
			p.log.Errorf(name.Pos, "invalid preprocessing directive '#%s'", p.spelling(name))
		}
	}
	return token.Token{}
}

func (p *Preprocessor) expectLineEnd(directive string) {
	if p.input.skipSpace() {
		p.log.Warnf(p.input.pos(), "extra tokens at the end of #%s", directive)
	}
}

// restOfLine returns the text of an #error or #warning.
func (p *Preprocessor) restOfLine(directive string) string {
	pos := p.input.pos()
	if message := strings.TrimSpace(p.join(p.input.appendLine(nil), pos, false)); message != "" {
		return message
	}
	return "#" + directive
}

// line = digits [ string ]
func (p *Preprocessor) renumber(line []token.Token, pos source.Pos) {
	line = append(p.appendExpanded(nil, line, pos), token.Token{Pos: pos})
	number, err := strconv.ParseUint(p.spelling(line[0]), 10, 31)
	if err != nil {
		p.log.Errorf(line[0].Pos, "#line needs a decimal number below 2147483648")
		return
	}
	file := p.input.file
	offset := int(p.input.pos() - file.Base)
	name := file.Place(offset).Name
	if line[1].Kind == token.String {
		name, err = token.Unquote(p.spelling(line[1]))
	}
	if err != nil || line[1].Kind != token.String && line[1].Kind != token.EOF {
		p.log.Errorf(line[1].Pos, "invalid file name in #line")
		return
	}
	file.Rename(offset, name, int(number))
}
