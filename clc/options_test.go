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
		err := CheckBuildOptions(text)
		assert.ErrorIs(t, err, ErrOptions, text)
		assert.ErrorContains(t, err, want, text)
	}
	_, err := Link("-enable-link-options")
	assert.ErrorIs(t, err, ErrOptions)
}
