package preprocess

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
)

// lexer reads one inclusion of a file.
type lexer struct {
	text    // cuts holds only those that lie ahead
	at      int
	missing int32

	file  *source.File
	log   *source.Log
	names *token.Table

	midLine    bool // a token precedes on this line
	afterSpace bool
}

// pos returns the position of the next character.
func (l *lexer) pos() source.Pos {
	for len(l.cuts) > 0 && int(l.cuts[0].offset) <= l.at {
		l.missing, l.cuts = l.cuts[0].missing, l.cuts[1:]
	}
	return l.file.Base + source.Pos(l.at) + source.Pos(l.missing)
}

// skipSpace passes white space and comments, and reports whether a token follows on this line.
func (l *lexer) skipSpace() bool {
	for l.at < len(l.chars) {
		switch c := l.chars[l.at]; {
		case c == '\n':
			return false
		case c == ' ', '\t' <= c && c <= '\r', c == 0, c == 0x1a: // DOS editors end a file with 0x1a
			l.at++
		case c == '/':
			if !l.skipComment() {
				return true
			}
		case c < utf8.RuneSelf:
			return true
		default:
			n := wideSpaceLength(l.chars[l.at:])
			if n == 0 {
				return true
			}
			l.at += n
		}
		l.afterSpace = true
	}
	return false
}

// wideSpaceLength measures the invisible characters that come with text pasted from pages, and the byte
// order marks of files that were joined.
func wideSpaceLength(s string) int {
	c, n := utf8.DecodeRuneInString(s)
	if unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) || s[0] == 0xa0 {
		return n
	}
	return 0
}

func (l *lexer) skipComment() bool {
	rest := l.chars[l.at:]
	switch {
	case strings.HasPrefix(rest, "//"):
		comment, _, _ := strings.Cut(rest, "\n")
		l.at += len(comment)
	case strings.HasPrefix(rest, "/*"):
		_, after, closed := strings.Cut(rest[2:], "*/")
		if !closed {
			l.log.Errorf(l.pos(), "unterminated /* comment")
		}
		l.at = len(l.chars) - len(after)
	default:
		return false
	}
	return true
}

// skipBlank passes line ends too, and reports whether a token follows in the file.
func (l *lexer) skipBlank() bool {
	for !l.skipSpace() {
		if l.at == len(l.chars) {
			return false
		}
		l.at++
		l.midLine, l.afterSpace = false, true
	}
	return true
}

// skipLine passes the rest of a line without making tokens of it.
func (l *lexer) skipLine() {
	for l.at < len(l.chars) {
		switch l.chars[l.at] {
		case '\n':
			return
		case '"', '\'':
			_, n := scanQuoted(l.chars[l.at:], 0)
			l.at += n
		case '/':
			if !l.skipComment() {
				l.at++
			}
		default:
			l.at++
		}
	}
}

// skipToDirective passes lines up to the next that starts with '#', and reports whether there is one.
func (l *lexer) skipToDirective() bool {
	for l.skipLine(); l.skipBlank(); l.skipLine() {
		if c := l.chars[l.at]; c == '#' || c == '%' {
			if kind, _ := scan(l.chars[l.at:]); kind == token.Hash {
				return true
			}
		}
	}
	return false
}

// take reads the token at which skipSpace or skipBlank stopped.
func (l *lexer) take() token.Token {
	kind, n := scan(l.chars[l.at:])
	tok := makeToken(l.names, kind, l.chars[l.at:l.at+n])
	tok.Pos = l.pos()
	if l.afterSpace {
		tok.Flags = token.AfterSpace
	}
	l.at += n
	l.midLine, l.afterSpace = true, false
	return tok
}

// nextInLine returns the next token, or EOF at the end of the line.
func (l *lexer) nextInLine() token.Token {
	if !l.skipSpace() {
		return token.Token{Pos: l.pos()}
	}
	return l.take()
}

// appendLine appends the rest of the line's tokens.
func (l *lexer) appendLine(tokens []token.Token) []token.Token {
	for l.skipSpace() {
		tokens = append(tokens, l.take())
	}
	return tokens
}
