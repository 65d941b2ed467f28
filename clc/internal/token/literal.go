package token

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Integer is an integer constant, before it gets a type.
type Integer struct {
	Value    uint64
	Decimal  bool
	Unsigned bool // the suffix has a u
	Longs    int  // how many times it has l
}

// IsFloat reports whether the text of a Number is meant as a floating-point constant.
func IsFloat(text string) bool {
	if len(text) > 1 && text[0] == '0' && text[1]|' ' == 'x' {
		return strings.ContainsAny(text, ".pP")
	}
	rest := strings.TrimLeft(text, "0123456789")
	return rest != "" && (rest[0] == '.' || rest[0]|' ' == 'e')
}

// ParseInteger reads a decimal, octal, hexadecimal or binary constant.
func ParseInteger(text string) (Integer, error) {
	base, start := 10, 0
	switch {
	case len(text) > 2 && text[0] == '0' && text[1]|' ' == 'x' && digitValue(text[2]) < 16:
		base, start = 16, 2
	case len(text) > 2 && text[0] == '0' && text[1]|' ' == 'b' && digitValue(text[2]) < 2:
		base, start = 2, 2
	case text[0] == '0':
		base = 8
	}
	end := start
	for end < len(text) && digitValue(text[end]) < max(base, 10) {
		end++
	}
	n := Integer{Decimal: base == 10}
	suffix := text[end:]
	if last := len(suffix) - 1; last >= 0 && suffix[0]|' ' == 'u' {
		n.Unsigned, suffix = true, suffix[1:]
	} else if last >= 0 && suffix[last]|' ' == 'u' {
		n.Unsigned, suffix = true, suffix[:last]
	}
	switch suffix {
	case "", "l", "L", "ll", "LL":
		n.Longs = len(suffix)
	default:
		return n, fmt.Errorf("invalid suffix '%s' on integer constant", text[end:])
	}
	var err error
	switch n.Value, err = strconv.ParseUint(text[start:end], base, 64); {
	case errors.Is(err, strconv.ErrRange):
		return n, errors.New("integer constant is too large for any integer type")
	case err != nil:
		return n, fmt.Errorf("invalid digit in the base-%d constant '%s'", base, text)
	}
	return n, nil
}

func digitValue(c byte) int {
	switch lower := c | ' '; {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= lower && lower <= 'f':
		return int(lower-'a') + 10
	}
	return 16
}

// ParseChar returns the value of a Char, whose type is int. Several characters pack as in clang and GCC.
func ParseChar(text string) (int32, error) {
	data, err := Unquote(text)
	switch {
	case err != nil:
		return 0, err
	case data == "":
		return 0, errors.New("empty character constant")
	case text[0] == 'L':
		c, _ := utf8.DecodeRuneInString(data)
		return c, nil
	case len(data) == 1:
		return int32(int8(data[0])), nil
	}
	var value int32
	for i := range len(data) {
		value = value<<8 | int32(data[i])
	}
	return value, nil
}

// Unquote returns the bytes of a String or Char, with no closing NUL.
func Unquote(text string) (string, error) {
	text = strings.TrimPrefix(text, "L")
	text = text[1 : len(text)-1]
	var data []byte
	for {
		plain, escape, found := strings.Cut(text, `\`)
		if !found && data == nil {
			return plain, nil
		}
		if data = append(data, plain...); !found {
			return string(data), nil
		}
		var err error
		if data, text, err = appendEscape(data, escape); err != nil {
			return "", err
		}
	}
}

// appendEscape decodes the escape whose backslash precedes text, and returns what follows it.
func appendEscape(data []byte, text string) ([]byte, string, error) {
	if text == "" {
		return nil, "", errors.New("a backslash ends the literal")
	}
	switch c := text[0]; {
	case c == 'u' || c == 'U':
		code, _, rest, err := strconv.UnquoteChar(`\`+text[:min(len(text), 9)], 0)
		if err != nil {
			return nil, "", errors.New("invalid universal character name")
		}
		return utf8.AppendRune(data, code), text[min(len(text), 9)-len(rest):], nil
	case c == 'x':
		return appendCode(data, text[1:], 16, len(text))
	case digitValue(c) < 8:
		return appendCode(data, text, 8, 3)
	}
	if i := strings.IndexByte("abefnrtv", text[0]); i >= 0 {
		return append(data, "\a\b\x1b\f\n\r\t\v"[i]), text[1:], nil
	}
	return append(data, text[0]), text[1:], nil
}

func appendCode(data []byte, text string, base, maxDigits int) ([]byte, string, error) {
	end := 0
	for end < min(len(text), maxDigits) && digitValue(text[end]) < base {
		end++
	}
	if end == 0 {
		return nil, "", errors.New(`\x is followed by no hexadecimal digit`)
	}
	code, err := strconv.ParseUint(text[:end], base, 8)
	if err != nil {
		return nil, "", errors.New("escape sequence is out of range for a char")
	}
	return append(data, byte(code)), text[end:], nil
}
