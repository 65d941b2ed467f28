package token

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseInteger(t *testing.T) {
	for text, want := range map[string]Integer{
		"0": {}, "12": {Value: 12, Decimal: true}, "017u": {Value: 15, Unsigned: true}, "0b101": {Value: 5},
		"0XfeLU": {Value: 254, Unsigned: true, Longs: 1}, "0xffffffffffffffffull": {Value: 1<<64 - 1, Unsigned: true, Longs: 2},
	} {
		got, err := ParseInteger(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
		assert.False(t, IsFloat(text), text)
	}
	for text, want := range map[string]string{
		"1f": "suffix 'f'", "0x": "suffix 'x'", "1uu": "suffix", "1lL": "suffix", "08": "invalid digit", "18446744073709551616": "too large",
	} {
		_, err := ParseInteger(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestIsFloat(t *testing.T) {
	for _, text := range []string{"1.", ".5f", "1E3", "09.0", "0x1p3", "0x.8p0h"} {
		assert.True(t, IsFloat(text), text)
	}
}

func TestUnquote(t *testing.T) {
	for text, want := range map[string]string{
		`""`: "", `"a\tb\\\"\?"`: "a\tb\\\"?", `"\0\1018\x0041g"`: "\x00A8Ag", `"\u00e9f\U0001F600"`: "éf😀",
	} {
		got, err := Unquote(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{`"\x"`, `"\x100"`, `"\400"`, `"\u12"`} {
		_, err := Unquote(text)
		assert.Error(t, err, text)
	}
}

func TestUncompounded(t *testing.T) {
	for kind := PlusAssign; kind <= ShrAssign; kind++ {
		assert.Equal(t, kind.String(), kind.Uncompounded().String()+"=")
	}
	assert.Equal(t, EOF, Assign.Uncompounded())
}
