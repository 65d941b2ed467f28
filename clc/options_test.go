package clc

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc/internal/preprocess"
)

func TestSplitOptions(t *testing.T) {
	for text, want := range map[string][]string{
		" \t\r\n":                      nil,
		"-w\n\t-g ":                    {"-w", "-g"},
		`-I "a b" -I"c d"/e -I f\ g`:   {"-I", "a b", "-Ic d/e", "-I", "f g"},
		`-I 'a "b"' -I'c d' -I o'neil`: {"-I", `a "b"`, "-Ic d", "-I", "o'neil"},
		`-I C:\new\dir ""`:             {"-I", `C:\new\dir`, ""},
		`-DS=\"s\" -DC='a' -D F(x)=#x`: {`-DS="s"`, "-DC='a'", "-D", "F(x)=#x"},
	} {
		got, err := splitOptions(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}

func TestQuotedValuesStayWhole(t *testing.T) {
	for _, value := range []string{"a b", `say "x"`, `C:\new dir\`, `\\"`, "it's", "a\tb", `a\ b`} {
		words, err := splitOptions("-w" + QuotedOptions("-I", value, value) + "-g")
		require.NoError(t, err)
		assert.Equal(t, []string{"-w", "-I", value, "-I", value, "-g"}, words)
	}
}

func TestParseOptions(t *testing.T) {
	got, err := parseOptions(`-DA -D "B=1 + 2" -UA -Ia -I b -s k.cl -cl-std=CL3.0 -cl-fast-relaxed-math -Werror -Wall -O3 -cl-nv-verbose`, compiling)
	require.NoError(t, err)
	assert.Equal(t, &options{
		Config: preprocess.Config{
			Version: 300, FastRelaxedMath: true, IncludeDirs: []string{"a", "b"},
			Defines: []preprocess.Define{{Text: "A"}, {Text: "B=1 + 2"}, {Text: "A", Remove: true}},
		},
		sourceName: "k.cl", warningsAreErrors: true, unsafeMath: true, finiteMath: true,
	}, got)
}

func TestBadOptions(t *testing.T) {
	for text, want := range map[string]string{
		"-cl-fast-math": `unknown option "-cl-fast-math"`, "k.cl": "unknown option", "-D": "-D needs a value", `-I ""`: "-I needs a value",
		"-cl-std=1.2": "names no version", `-I "a`: "never closed", "-create-library": "linker alone",
	} {
		_, err := Build(nil, text)
		assert.ErrorIs(t, err, ErrOptions, text)
		assert.ErrorContains(t, err, want, text)
	}
	_, err := Link("-enable-link-options")
	assert.ErrorIs(t, err, ErrOptions)
}
