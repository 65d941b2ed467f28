package preprocess

import (
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
)

// group is an #if that awaits its #endif.
type group struct {
	pos     source.Pos
	taken   bool // one of its branches was chosen
	hasElse bool
	// guard is the macro of an #ifndef that opens the file and has no other branch.
	guard token.Symbol
}

func (p *Preprocessor) openGroup(hash token.Token, directive string) {
	g := group{pos: hash.Pos}
	holds, name := p.test(directive)
	if directive == "ifndef" && hash.Pos == p.input.first {
		g.guard = name
	}
	g.taken = holds
	p.input.groups = append(p.input.groups, g)
	if !holds {
		p.skipGroup()
	}
}

// test reads the condition of any form of #if or #elif. It also returns the name that the def forms ask about.
func (p *Preprocessor) test(directive string) (holds bool, name token.Symbol) {
	if !strings.HasSuffix(directive, "def") {
		return p.evaluateLine(), token.None
	}
	tok, ok := p.macroName(&p.input.lexer)
	if !ok {
		return false, token.None
	}
	p.expectLineEnd(directive)
	return (p.lookup(tok.Text) == nil) == strings.HasSuffix(directive, "ndef"), tok.Text
}

// continueGroup obeys a form of #elif, #else or #endif, and reports whether the lines after it are skipped.
func (p *Preprocessor) continueGroup(pos source.Pos, directive string) (skip bool) {
	in := p.input
	if len(in.groups) == 0 {
		p.log.Errorf(pos, "#%s without #if", directive)
		return false
	}
	g := &in.groups[len(in.groups)-1]
	if directive == "endif" {
		p.expectLineEnd(directive)
		in.skipLine()
		if g.guard != token.None && !in.skipBlank() {
			in.header.guard = g.guard
		}
		in.groups = in.groups[:len(in.groups)-1]
		return false
	}
	if g.guard = token.None; g.hasElse {
		p.log.Errorf(pos, "#%s after #else", directive)
	}
	holds := !g.taken
	if directive == "else" {
		g.hasElse = true
		p.expectLineEnd(directive)
	} else if holds {
		holds, _ = p.test(directive)
	}
	g.taken = g.taken || holds
	return !holds
}

// skipGroup passes lines until a branch of the innermost group is chosen, or the group ends.
func (p *Preprocessor) skipGroup() {
	in := p.input
	for depth := 0; in.skipToDirective(); {
		in.take()
		name := in.nextInLine()
		switch word := p.names.Text(name.Text); word {
		case "if", "ifdef", "ifndef":
			depth++
		case "elif", "elifdef", "elifndef", "else", "endif":
			if depth == 0 && !p.continueGroup(name.Pos, word) {
				return
			}
			if word == "endif" {
				depth--
			}
		}
	}
}

func (p *Preprocessor) closeGroups() {
	for _, g := range p.input.groups {
		p.log.Errorf(g.pos, "unterminated conditional directive")
	}
	p.input.groups = nil
}
