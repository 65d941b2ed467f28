package preprocess

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weftcl/weft/clc/internal/token"
)

// scan returns the kind and length of the token that starts s, which is not empty.
func scan(s string) (token.Kind, int) {
	switch c := s[0]; {
	case isDigit(c), c == '.' && len(s) > 1 && isDigit(s[1]):
		return token.Number, numberLength(s)
	case c == '"', c == '\'':
		return scanQuoted(s, 0)
	case c == 'L' && len(s) > 1 && (s[1] == '"' || s[1] == '\''):
		return scanQuoted(s, 1)
	case isLetter(c), c >= utf8.RuneSelf, c == '\\':
		if n := nameLength(s); n > 0 {
			return token.Ident, n
		}
		_, n := utf8.DecodeRuneInString(s)
		return token.Stray, n
	}
	return scanPunctuator(s)
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isLetter(c byte) bool { return (c|' ')-'a' < 26 || c == '_' || c == '$' }

func nameLength(s string) int {
	n := 0
	for n < len(s) {
		if c := s[n]; isLetter(c) || isDigit(c) {
			n++
			continue
		} else if c < utf8.RuneSelf && c != '\\' {
			break
		}
		c, size := decodeExtended(s[n:])
		if !unicode.In(c, unicode.Letter, unicode.Mark, unicode.Digit) {
			break
		}
		n += size
	}
	return n
}

// decodeExtended reads a character in UTF-8, or a universal character name.
func decodeExtended(s string) (c rune, size int) {
	if strings.HasPrefix(s, `\u`) || strings.HasPrefix(s, `\U`) {
		if c, _, rest, err := strconv.UnquoteChar(s, 0); err == nil && c >= utf8.RuneSelf {
			return c, len(s) - len(rest)
		}
	}
	return utf8.DecodeRuneInString(s)
}

func numberLength(s string) int {
	n := 1
	for ; n < len(s); n++ {
		c, previous := s[n], s[n-1]|' '
		exponentSign := (c == '+' || c == '-') && (previous == 'e' || previous == 'p')
		if !isDigit(c) && !isLetter(c) && c != '.' && !exponentSign {
			break
		}
	}
	return n
}

// scanQuoted reads the literal that opens at s[open]. One that its line does not close is stray
// text up to the line's end, which is harmless in prose that is skipped.
func scanQuoted(s string, open int) (token.Kind, int) {
	n := open + 1
	for escaped := false; n < len(s) && s[n] != '\n'; n++ {
		switch {
		case escaped:
			escaped = false
		case s[n] != s[open]:
			escaped = s[n] == '\\'
		case s[n] == '"':
			return token.String, n + 1
		default:
			return token.Char, n + 1
		}
	}
	return token.Stray, n
}

// operators gives for each first character the punctuator that it is alone, before '=', and doubled.
var operators = [utf8.RuneSelf]struct{ alone, assign, doubled token.Kind }{
	'(': {alone: token.LParen}, ')': {alone: token.RParen},
	'[': {alone: token.LBracket}, ']': {alone: token.RBracket},
	'{': {alone: token.LBrace}, '}': {alone: token.RBrace},
	'.': {alone: token.Dot}, ',': {alone: token.Comma},
	':': {alone: token.Colon}, ';': {alone: token.Semicolon},
	'?': {alone: token.Question}, '~': {alone: token.Tilde},
	'#': {alone: token.Hash, doubled: token.HashHash},
	'!': {alone: token.Not, assign: token.NotEqual},
	'=': {alone: token.Assign, assign: token.Equal},
	'*': {alone: token.Star, assign: token.StarAssign},
	'/': {alone: token.Slash, assign: token.SlashAssign},
	'%': {alone: token.Percent, assign: token.PercentAssign},
	'^': {alone: token.Caret, assign: token.CaretAssign},
	'+': {token.Plus, token.PlusAssign, token.Inc},
	'-': {token.Minus, token.MinusAssign, token.Dec},
	'&': {token.Amp, token.AmpAssign, token.AndAnd},
	'|': {token.Pipe, token.PipeAssign, token.OrOr},
	'<': {token.Less, token.LessEqual, token.Shl},
	'>': {token.Greater, token.GreaterEqual, token.Shr},
}

func scanPunctuator(s string) (token.Kind, int) {
	operator := operators[s[0]]
	if operator.alone == token.EOF {
		return token.Stray, 1
	}
	if len(s) == 1 || s[1] <= ' ' || isDigit(s[1]) || isLetter(s[1]) {
		return operator.alone, 1
	}
	switch pair := s[:2]; {
	case strings.HasPrefix(s, "<<="):
		return token.ShlAssign, 3
	case strings.HasPrefix(s, ">>="):
		return token.ShrAssign, 3
	case strings.HasPrefix(s, "..."):
		return token.Ellipsis, 3
	case s[1] == '=' && operator.assign != token.EOF:
		return operator.assign, 2
	case s[1] == s[0] && operator.doubled != token.EOF:
		return operator.doubled, 2
	case pair == "->":
		return token.Arrow, 2
	case pair == "<:":
		return token.LBracket, 2
	case pair == ":>":
		return token.RBracket, 2
	case pair == "<%":
		return token.LBrace, 2
	case pair == "%>":
		return token.RBrace, 2
	case strings.HasPrefix(s, "%:%:"):
		return token.HashHash, 4
	case pair == "%:":
		return token.Hash, 2
	}
	return operator.alone, 1
}

// makeToken interns the spelling, unless the kind implies it.
func makeToken(names *token.Table, kind token.Kind, spelling string) token.Token {
	switch {
	case kind > token.Stray && (len(spelling) == 1 || spelling == kind.String()):
		return token.Token{Kind: kind}
	case kind == token.Ident && strings.IndexByte(spelling, '\\') >= 0:
		spelling, _ = token.Unquote(`"` + spelling + `"`) // scan has checked the universal character names
	}
	return token.Token{Kind: kind, Text: names.Intern(spelling)}
}
