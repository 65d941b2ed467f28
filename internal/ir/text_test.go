package ir_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

func parseValid(t *testing.T, text string) *ir.Module {
	t.Helper()
	module, err := ir.Parse(text)
	require.NoError(t, err)
	for _, f := range module.Funcs {
		require.NoError(t, ir.Verify(f))
	}
	return module
}

func TestTextSurvivesARoundTrip(t *testing.T) {
	text, err := os.ReadFile("testdata/tour.ir")
	require.NoError(t, err)
	assert.Equal(t, string(text), parseValid(t, string(text)).String())
}

func TestTheManualsExampleIsValid(t *testing.T) {
	manual, err := os.ReadFile("../../docs/ir.md")
	require.NoError(t, err)
	assert.Len(t, parseValid(t, strings.Split(string(manual), "```")[1]).Kernels(), 1)
}

func TestRepeatedNamesAreNumbered(t *testing.T) {
	module := &ir.Module{Funcs: []*ir.Func{ir.NewFunc("f", ir.Void), ir.NewFunc("f", ir.Void), ir.NewFunc("f", ir.Void)}}
	assert.Equal(t, "func @f()\n\nfunc @f.2()\n\nfunc @f.3()\n", module.String())
}

func TestFaultsAreNamed(t *testing.T) {
	for body, want := range map[string]string{
		"%a = frob i32 %x; return":                           `line 3: expected an operation, found "frob"`,
		"%a = add i33 %x, 1; return":                         "expected a type",
		"%a = add i8 300, 1; return":                         "expected a constant of type i8",
		"%a = add i32 %y, 1; return":                         "line 3: %y is not defined",
		"%x = add i32 1, 1; return":                          "%x is defined twice",
		"jump -> b; b:; %a = phi i32 b: 1; return":           "must name each predecessor once",
		"%a = add i32 %x; return":                            "takes 2 arguments",
		"%a = add i64 %x, 1; return":                         "wrong types",
		"%a = zext i32 %x; return":                           "wrong types",
		"%a = extract i32 i32x4:1 [4]; return":               "wrong types",
		"%a = ptradd ptr.global 0, %x; return":               "wrong types",
		"return %x":                                          "wrong types",
		"%a = add i32 %b, 1; %b = add i32 %x, 1; return":     "does not dominate",
		"jump -> entry":                                      "the entry has predecessors",
		"branch bool:true -> b, b; b:; return":               "two edges",
		"jump -> b; b:; poll; %a = phi i32 entry: 1; return": "a phi after",
		"branch bool:true -> a, b; a:; %a = add i32 %x, 1; jump -> b; b:; %b = add i32 %a, 1; return": "does not dominate",
	} {
		module, err := ir.Parse("func @f(%x i32) {\nentry:\n" + strings.ReplaceAll(body, ";", "\n") + "\n}")
		if err == nil {
			err = ir.Verify(module.Funcs[0])
		}
		assert.ErrorContains(t, err, want, body)
	}
}

func TestTruncatedTextIsAnErrorOrAShorterModule(t *testing.T) {
	text, err := os.ReadFile("testdata/tour.ir")
	require.NoError(t, err)
	for end := range text {
		module, err := ir.Parse(string(text[:end]))
		assert.NotEqual(t, module == nil, err == nil)
	}
}
