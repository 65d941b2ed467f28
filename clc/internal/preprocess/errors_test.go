package preprocess

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var faults = []struct{ code, want string }{
	{"a /* b", "1:3: error: unterminated /* comment"},
	{"a \\\n  'b", "2:3: error: missing terminating ' character"},
	{"a “b", "1:3: error: unexpected character U+201C '“'"},
	{"a \xe9", "1:3: error: unexpected byte 0xE9"},
	{"\xff\xfek\x00", "t.cl is encoded as UTF-16"},
	{"\x00k\x00e\x00r\x00n", "t.cl is encoded as UTF-16"},
	{"#defne A", "1:2: error: invalid preprocessing directive '#defne'"},
	{"#define", "1:8: error: macro name missing"},
	{"#ifdef 1\n#endif", "1:8: error: macro name must be an identifier"},
	{"#define defined", "'defined' cannot be used as a macro name"},
	{"#define f(a, a)", "1:14: error: duplicate macro parameter name 'a'"},
	{"#define f(a,)", "1:13: error: expected a name"},
	{"#define f(..., a)", "1:14: error: missing ')'"},
	{"#define f(a) #b", "1:14: error: '#' is not followed by a macro parameter"},
	{"#define f(...) __VA_OPT__", "1:16: error: __VA_OPT__ needs a pair of parentheses"},
	{"#define f(...) __VA_OPT__(__VA_OPT__())", "with no other __VA_OPT__"},
	{"#define f(...) __VA_OPT__(a ##) b", "either end of __VA_OPT__"},
	{"#define f a ##", "1:13: error: '##' cannot appear at either end"},
	{"#define A 1\n#define A 2", "2:9: warning: 'A' macro redefined"},
	{"#define f(a) a\nf(1, 2)", "2:1: error: wrong number of arguments to macro 'f': expected 1, have 2"},
	{"#define f(a, b, ...) a\nf(1)", "expected at least 2, have 1"},
	{"#define f(a) a\nf(1", "2:1: error: unterminated call of macro 'f'"},
	{"#define f(a) a##+\nf(x)", "2:1: error: pasting formed 'x+'"},
	{"#define f(a) #a\nf(\\)", "an invalid string literal"},
	{"#if 1", "1:1: error: unterminated conditional directive"},
	{"#if 0", "1:1: error: unterminated conditional directive"},
	{"#else", "1:2: error: #else without #if"},
	{"#if 0\n#else\n#elif 1\n#endif", "3:2: error: #elif after #else"},
	{"#if 1\n#endif A", "2:8: warning: extra tokens at the end of #endif"},
	{"#if\n#endif", "1:4: error: expected a value"},
	{"#if 1 2\n#endif", "1:7: error: expected an operator"},
	{"#if (1\n#endif", "1:7: error: expected ')'"},
	{"#if 1 / 0\n#endif", "1:7: error: division by zero"},
	{"#if 1.0\n#endif", "1:5: error: floating-point constant"},
	{"#if 09\n#endif", "1:5: error: invalid digit"},
	{"#if f(1)\n#endif", "1:5: error: function-like macro 'f' is not defined"},
	{"#if defined(A\n#endif", "missing ')' after 'defined'"},
	{"#if defined\n#endif", "'defined' needs the name of a macro"},
	{"#error can't  do %d", "1:2: error: can't  do %d"},
	{"#warning old", "1:2: warning: old"},
	{"#line x", "1:7: error: #line needs a decimal number"},
	{"#line 1 x", "1:9: error: invalid file name"},
	{"#line 124 \"other.cl\"\n#error here", "other.cl:124:2: error: here"},
	{"#include x", `1:10: error: expected "FILENAME" or <FILENAME>`},
	{"#include <no.h>", "1:10: error: 'no.h' file not found"},
	{"_Pragma(1)", "1:1: error: _Pragma takes a parenthesized string literal"},
	{"#pragma OPENCL EXTENSION cl_amd_fp64 : enable", "warning: unsupported OpenCL extension 'cl_amd_fp64'"},
	{"#pragma OPENCL EXTENSION all : enable", "warning: 'all' can only be disabled"},
	{"#pragma OPENCL EXTENSION", "warning: expected 'NAME : enable'"},
	{"#pragma OPENCL FP_CONTRACT on", "warning: expected ON, OFF or DEFAULT"},
}

func TestFaults(t *testing.T) {
	for _, c := range faults {
		log := run(c.code, Config{}).log
		assert.Contains(t, log.String(), c.want)
		assert.Len(t, log.Diagnostics, 1, c.code)
	}
}

func TestNotesForIncludesAndMacros(t *testing.T) {
	config := Config{Headers: map[string][]byte{"a.h": []byte("#define INNER 1 @\n#define OUTER (INNER)\n\tx = OUTER;\n")}}
	assert.Equal(t, `In file included from t.cl:2:
a.h:3:6: error: unexpected character U+0040 '@'
	x = OUTER;
	    ^
a.h:2:16: note: expanded from macro 'OUTER'
#define OUTER (INNER)
               ^
a.h:1:17: note: expanded from macro 'INNER'
#define INNER 1 @
                ^
`, run("\n#include \"a.h\"", config).log.String())
}

func TestLimits(t *testing.T) {
	nested := func(open string, depth int) string {
		return strings.Repeat(open, depth) + "1" + strings.Repeat(")", depth)
	}
	headers := map[string][]byte{"self": []byte("#include <self>"), "h30": nil, "big": []byte("//" + strings.Repeat("x", 1<<20))}
	for i := range 30 {
		headers[fmt.Sprint("h", i)] = fmt.Appendf(nil, "#include <h%d>\n#include <h%[1]d>", i+1)
	}
	for _, c := range []struct{ code, want string }{
		{"#include <self>", "#include is nested deeper than the limit of 200"},
		{"#include <h0>", "includes more than the limit"},
		{strings.Repeat("#include <big>\n", 300), "exceed the limit of 256 MiB"},
		{"#define m0 " + strings.Repeat("x ", 1<<12) + "\n" + strings.Repeat("m0 ", 1<<12+1), "tokens after preprocessing"},
		{"#define P(x) x##x\n#define D(x) P(x)\n" + nested("D(", 60), "macro expansion exceeds the limit"},
		{"#define f(x) x\n" + nested("f(", 2000), "macro calls are nested deeper"},
		{"#if " + nested("(", 2000), "the expression is nested deeper"},
		{strings.Repeat("@", 1000), "too many errors"},
	} {
		r := run(c.code, Config{Headers: headers})
		assert.Contains(t, r.log.String(), c.want)
		assert.Less(t, len(r.log.String()), 1<<14)
		assert.Len(t, r.Tokens, 1)
	}
}
