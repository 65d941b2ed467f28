package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
)

// tokens reads the words of the text form. A line end is a token.
type tokens struct {
	scanner scanner.Scanner
	token   string // empty at the end of the text
}

// syntaxError unwinds the parser as far as Parse.
type syntaxError struct{ error }

func fail(line int, format string, args ...any) {
	panic(syntaxError{fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))})
}

func (t *tokens) init(text string) {
	t.scanner.Init(strings.NewReader(text + "\n"))
	t.scanner.Mode = scanner.ScanIdents | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	t.scanner.Whitespace = 1<<' ' | 1<<'\t' | 1<<'\r'
	t.scanner.IsIdentRune = func(r rune, _ int) bool { return isNameRune(r) || strings.ContainsRune("%@+->", r) }
	t.scanner.Error = func(s *scanner.Scanner, message string) { fail(s.Pos().Line, "%s", message) }
	t.next()
}

func (t *tokens) line() int { return t.scanner.Line }

// next returns the current token and moves on.
func (t *tokens) next() string {
	token := t.token
	t.scanner.Scan()
	t.token = t.scanner.TokenText()
	return token
}

func (t *tokens) unexpected(wanted string) { fail(t.line(), "expected %s, found %q", wanted, t.token) }

func (t *tokens) accept(token string) bool {
	if t.token != token {
		return false
	}
	t.next()
	return true
}

func (t *tokens) expect(token string) {
	if !t.accept(token) {
		t.unexpected(strconv.Quote(token))
	}
}

func (t *tokens) skipBlankLines() {
	for t.accept("\n") {
	}
}

func (t *tokens) word() string {
	if t.token == "" || t.token == "\n" {
		t.unexpected("a word")
	}
	return t.next()
}

// oneOf returns the index of the next word among names.
func (t *tokens) oneOf(names []string, wanted string) int {
	i := slices.Index(names, t.token)
	if i < 0 || t.token == "" {
		t.unexpected(wanted)
	}
	t.next()
	return i
}

func (t *tokens) number() int64 {
	n, err := strconv.ParseInt(t.token, 0, 64)
	if err != nil {
		t.unexpected("a number")
	}
	t.next()
	return n
}

func (t *tokens) quoted() string {
	text, err := strconv.Unquote(t.token)
	if err != nil {
		t.unexpected("a string")
	}
	t.next()
	return text
}

// symbol = "@" name | "@" string
func (t *tokens) symbol() string {
	if t.accept("@") {
		return t.quoted()
	}
	if !strings.HasPrefix(t.token, "@") {
		t.unexpected("@name")
	}
	return t.next()[1:]
}

// typ = kind [ "x" lanes ] | "ptr." space
func (t *tokens) typ() Type {
	typ, ok := typeNamed(t.token)
	if !ok {
		t.unexpected("a type")
	}
	t.next()
	return typ
}

func spaceNamed(name string) (Space, bool) {
	for space := range SpaceGeneric + 1 {
		if space.String() == name {
			return space, true
		}
	}
	return 0, false
}

func typeNamed(name string) (Type, bool) {
	if name, ok := strings.CutPrefix(name, "ptr."); ok {
		space, ok := spaceNamed(name)
		return Ptr(space), ok
	}
	name, count, isVector := strings.Cut(name, "x")
	if !isVector {
		count = "1"
	}
	lanes, err := strconv.ParseUint(count, 10, 16)
	for kind := KindBool; kind < KindPtr; kind++ {
		if kind.String() == name {
			return Type{Kind: kind, Lanes: uint16(lanes)}, err == nil && lanes > 0
		}
	}
	return Void, false
}

// literalBits reads a constant. Hexadecimal gives the bits, even of a floating-point number.
func literalBits(t Type, text string) (uint64, error) {
	switch {
	case t.IsBool():
		truth, err := strconv.ParseBool(text)
		if truth {
			return 1, nil
		}
		return 0, err
	case t.IsFloat() && !strings.HasPrefix(text, "0x"):
		x, err := strconv.ParseFloat(text, t.Bits())
		return t.FloatBits(x), err
	case strings.HasPrefix(text, "-"):
		n, err := strconv.ParseInt(text, 0, t.Bits())
		return uint64(n), err
	}
	return strconv.ParseUint(text, 0, t.Bits())
}
