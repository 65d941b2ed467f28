package preprocess

import (
	"io/fs"
	"math"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
)

// result is a finished run.
type result struct {
	*Preprocessor
	token.Stream
}

func run(code string, config Config) result {
	p := New(source.NewLog(), token.NewTable(), config)
	return result{p, p.Run("t.cl", []byte(code))}
}

// spell separates all tokens but the closing EOF by one space.
func (r result) spell(tokens []token.Token) string {
	words := make([]string, len(tokens)-1)
	for i := range words {
		words[i] = r.names.Spelling(tokens[i])
	}
	return strings.Join(words, " ")
}

// expand returns the tokens of code, which must need no diagnostic.
func expand(t *testing.T, code string, config Config) string {
	t.Helper()
	r := run(code, config)
	assert.Empty(t, r.log.String(), code)
	return r.spell(r.Tokens)
}

func disk(files map[string]string) func(string) ([]byte, error) {
	tree := fstest.MapFS{}
	for name, code := range files {
		tree[name] = &fstest.MapFile{Data: []byte(code)}
	}
	return func(path string) ([]byte, error) { return fs.ReadFile(tree, path) }
}

var expansions = []struct{ name, code, want string }{
	{"longest match", "a+++++b<<=c>>=d...e..f->g", "a ++ ++ + b <<= c >>= d ... e . . f -> g"},
	{"optional comma", "#define E\n#define F(a, ...) f(a __VA_OPT__(,) __VA_ARGS__)\nF(1) F(1,) F(1, E) F(1, 2, 3)", "f ( 1 ) f ( 1 ) f ( 1 ) f ( 1 , 2 , 3 )"},
	{"optional pasting", "#define G 7\n#define F(a, b, ...) x ## __VA_OPT__(a (b) b) ## y\nF(G, 2, 3) F(G, , 3) F(G, 2)", "x7 ( 2 ) 2y x7 ( ) y xy"},
	{"optional string", "#define F(a, ...) #__VA_OPT__( a  a##a ) z\nF(1, 2) F(1) F(, 2)", `"1 11" z "" z "" z`},
	{"numbers", "1.e+3f 0x1p-2 0xe+1 .5.x 1-2", "1.e+3f 0x1p-2 0xe+1 .5.x 1 - 2"},
	{"literals", `"a\"/*" '\'' L'x' "\\"x`, `"a\"/*" '\'' L'x' "\\" x`},
	{"comments", "a/**/b/*/ */c//d\ne", "a b c e"},
	{"continued lines", "a\\\nb +\\\n= \"c\\\nd\" /\\\n* x *\\\n/ // y\\\nz", `ab += "cd"`},
	{"trigraphs", "??=define A ??( ??/\n??)\nA ???- \"??!\"", `[ ] ? ~ "|"`},
	{"digraphs", "%:define S(x, y) %:x y%:%:y\nS(<: %>, a)", `"<: %>" aa`},
	{"extended names", "#define caf\\u00e9 1\ncafé $a", "1 $a"},
	{"hash in mid-line", "#define E\nE # define A 1\nA", "# define A 1 A"},
	{"comment within a directive", "/**/ # /*\n*/ define A 1 /*\n*/ 2\n#\nA", "1 2"},
	{"self reference", "#define a a b\n#define b a\na b", "a a a b"},
	{"marked names stay", "#define id(x) x\n#define a id(a) 1\nid(id(a))", "a 1"},
	{"marked within open arguments", "#define id(x) x\n#define a id(a\na)", "a"},
	{"name without call", "#define f(x) x\nf + f\n\n(1) f", "f + 1 f"},
	{"call completed by the file", "#define f(x) x g\n#define g(x) x f\nf(1)(2)(3)", "1 2 3 g"},
	{"space before parameters", "#define f (x) x\nf(1)", "( x ) x ( 1 )"},
	{"nested commas", "#define f(a, b) b a\nf((1, 2), [3)", "[ 3 ( 1 , 2 )"},
	{"no parameters", "#define f() 1\n#define g(x) [x]\nf() g()", "1 [ ]"},
	{"unused argument", "#define f(x) 1\n#define g(a, b)\nf(g(1))", "1"},
	{"stringify", "#define S(x) #x\nS(  a  +b\n\"c\\n\" '\"' ) S() S(\\n)", `"a +b \"c\\n\" '\"'" "" "\n"`},
	{"stringify a path", "#define S(x) #x\n#define X(x) S(x)\n#define D /usr/a-1.2\nX(D/b.h)", `"/usr/a-1.2/b.h"`},
	{"space of an empty macro", "#define S(x) #x\n#define X(x) S(x)\n#define E\n#define f(a) [ a]\nX(a E+b f())", `"a +b [ ]"`},
	{"paste", "#define P(a, b) a ## b\n#define xy 7\nP(x, y) P(1, e) P(<, <=) P(a b, c d)", "7 1e <<= a bc d"},
	{"paste empty operands", "#define P(a, b, c) x a##b##c\nP(,,) P(1,,) P(,2,) P(,,3) P(1,,3)", "x x 1 x 2 x 3 x 13"},
	{"paste does not expand", "#define P(a) a##_ a\n#define x 1\nP(x)", "x_ 1"},
	{"paste hashes", "#define H # ## #\n#define id(x) x\nid(a H b)", "a ## b"},
	{"variadic", "#define V(a, ...) a #__VA_ARGS__ __VA_ARGS__\nV(1, 2, 3) V(4)", `1 "2, 3" 2 , 3 4 ""`},
	{"named variadic", "#define V(rest...) [rest]\nV() V(1, 2)", "[ ] [ 1 , 2 ]"},
	{"comma elision", "#define V(f, ...) p(f, ##__VA_ARGS__)\n#define N 2\nV(1) V(1, N, 3)", "p ( 1 ) p ( 1 , 2 , 3 )"},
	{"directives in arguments", "#define f(x) x\nf(1\n#undef f\n#if 0\n2\n#else\n3\n#endif\n) f(4)", "1 3 f ( 4 )"},
	{"equal redefinition", "#define A(x) x  +/**/1\n#define A(x)   x + 1\nA(2)", "2 + 1"},
	{"branches", "#if 0\na\n#elif 1\nb\n#elif 1/0\nc\n#else\nd\n#endif", "b"},
	{"def branches", "#define A\n#ifndef A\na\n#elifdef B\nb\n#elifndef B\nc\n#endif", "c"},
	{"nested skipping", "#if 0\n#if (\n#else\na\n#endif\n#bad\n\"/*\"\n/*\n#else\n*/\n#else\nb\n#endif", "b"},
	{"line and file", "__LINE__ \\\n__LINE__ __FILE__\n#define L __LINE__\n#line 40 \"a\\\\b\"\n\nL __FILE__", `1 2 "t.cl" 41 "a\\b"`},
	{"line marker", "# 7 \"x.h\" 1 3\n__LINE__\n#line 010\n__LINE__ __FILE__", `7 10 "x.h"`},
	{"counter", "#define twice(x) x x\n__COUNTER__ twice(__COUNTER__) __COUNTER__", "0 1 1 2"},
	{"push and pop", "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"},
	{"unknown pragmas", "#pragma what's this\n_Pragma(\"omp for\") a", "a"},
	{"own constants", "#define M_PI 3\n#undef NULL\nM_PI NULL", "3 NULL"},
	{"constants", "CLK_GLOBAL_MEM_FENCE CLK_RGBA M_PI_2_F M_E_H M_X CLK_X", "2 4277 1.5707963267948966f 2.718281828459045h M_X CLK_X"},
}

func TestExpansion(t *testing.T) {
	for _, c := range expansions {
		t.Run(c.name, func(t *testing.T) { assert.Equal(t, c.want, expand(t, c.code, Config{})) })
	}
}

func TestConditions(t *testing.T) {
	config := Config{
		Headers: map[string][]byte{"a/b.h": nil},
		Has: func(q Query, name string) bool {
			return q == HasBuiltin && name == "__builtin_expect" || q == HasAttribute && name == "overloadable"
		},
	}
	for _, condition := range []string{
		"1 + 2 * 3 == 7", "7 - 2 - 1 == 4", "-7 / 2 == -3 && -7 % 2 == -1", "(6 & 3 | 8 ^ 1) == 11",
		"-1 < 0", "-1 > 0u", "2 >= 2 && 2 <= 2 && 2 != 3", "(1 ? -1 : 0u) > 0", "(0u < 1) - 2 < 0", "-8 >> 1u == -4",
		"1 << 40 == 0x10000000000", "0xffffffffffffffff > 0", "~0 == -1 && +1", "010 == 8 && 0b11 == 3 && 1ULL",
		"LONG_MIN / -1 == LONG_MIN", `'a' == 97 && '\377' < 0 && '\n' == 10 && 'ab' == 0x6162`,
		"1 || 1 / 0", "!(0 && 1 % 0)", "0 ? 1 / 0 : 1", "(0, 1)", "0 ? 0 : 1 ? 1 : 0",
		"!unknown", "true && !false", "defined A && defined(A) && !defined B", "HAS_A", "defined __has_include",
		`__has_include("a/b.h") && __has_include(<a/b.h>) && !__has_include("b.h")`,
		"__has_builtin(__builtin_expect) && !__has_builtin(other)",
		"__has_attribute(__overloadable__) && __has_extension(attribute_overloadable) && !__has_feature(modules)",
		"__OPENCL_C_VERSION__ == CL_VERSION_1_2 && cl_khr_fp64 && __IMAGE_SUPPORT__",
		"!defined cl_khr_icd && !defined __opencl_c_fp64 && !defined __FAST_RELAXED_MATH__",
	} {
		const frame = "#define A\n#define HAS_A defined(A)\n#if C\nyes\n#endif\n#if !(C)\nno\n#endif"
		assert.Equal(t, "yes", expand(t, strings.ReplaceAll(frame, "C", condition), config), condition)
	}
}

func TestOptions(t *testing.T) {
	config := Config{Version: 300, FastRelaxedMath: true, Defines: []Define{
		{Text: "A"}, {Text: "B="}, {Text: "F(x)=x==#x"}, {Text: "C=2"}, {Text: "C", Remove: true}, {Text: "D=3\n#error"},
	}}
	assert.Equal(t, `1 a == "a" C 3 300 1 1`,
		expand(t, "A B F(a) C D __OPENCL_C_VERSION__ __opencl_c_fp64 __FAST_RELAXED_MATH__", config))
}

func TestEveryConstantExpands(t *testing.T) {
	for _, c := range constants {
		assert.Equal(t, strings.ReplaceAll(c.value, " ", ""), strings.ReplaceAll(expand(t, c.name, Config{}), " ", ""))
	}
	for _, c := range mathConstants {
		single, err := strconv.ParseFloat(strings.TrimSuffix(expand(t, "M_"+c.name+"_F", Config{}), "f"), 32)
		require.NoError(t, err)
		assert.Equal(t, math.Float32bits(float32(c.value)), math.Float32bits(float32(single)), c.name)
	}
}

func TestSourceAsPeopleSaveIt(t *testing.T) {
	const clean = "#define A 1 + \\\n 2\n// note\nint x = A;\nint y = __LINE__;\n"
	for name, code := range map[string]string{
		"byte order mark":          "\ufeff" + clean,
		"mark of a joined file":    strings.Replace(clean, "int y", "\ufeffint y", 1),
		"CRLF":                     strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                       strings.ReplaceAll(clean, "\n", "\r"),
		"CRLF converted twice":     strings.ReplaceAll(clean, "\n", "\r\r\n"),
		"Latin-1 comment":          strings.Replace(clean, "note", "caf\xe9", 1),
		"GBK comment ending in 5C": strings.Replace(clean, "note", "\xd6\xd0\xd5\x5c", 1),
		"non-breaking spaces":      strings.ReplaceAll(clean, " ", "\u00a0"),
		"those in Latin-1":         strings.ReplaceAll(clean, " ", "\xa0"),
		"zero-width space":         strings.ReplaceAll(clean, ";", "\u200b;"),
		"space after a backslash":  strings.Replace(clean, "\\", "\\ \t", 1),
		"prose":                    clean + "#if 0\nIt's \"odd @ \xff\n# isn't it\n#endif",
		"no final newline":         strings.TrimSpace(clean),
		"trailing NUL":             clean + "\x00",
		"DOS end mark":             clean + "\x1a",
	} {
		assert.Equal(t, "int x = 1 + 2 ; int y = 5 ;", expand(t, code, Config{}), name)
	}
}

func TestIncludeSearch(t *testing.T) {
	config := Config{
		IncludeDirs: []string{"first", "second"},
		Headers: map[string][]byte{
			"both.h": []byte("embedded"), "in/a.h": []byte(`#include "b.h"`), "in/b.h": []byte("sibling __INCLUDE_LEVEL__"),
		},
		ReadFile: disk(map[string]string{
			"first/both.h": "disk", "first/x.h": "first", "second/x.h": "second", "cwd.h": "cwd",
			"second/y.h":   "#include \"x.h\"\n#include <x.h>\n__FILE__",
			"first/once.h": "#pragma once\nonce", "second/once.h": "#pragma once\nonce",
			"first/guard.h": "// c\n#ifndef G\n#define G\nguard\n#endif // G\n",
			"first/tail.h":  "#ifndef T\n#define T\n#endif\ntail",
			"first/next.h":  "#include_next \"next.h\"\n1", "second/next.h": "2 __has_include_next(<next.h>) __has_include_next(<cwd.h>)",
			"first/head.h": "head\n#ifndef H\n#define H\n#endif",
			"first/else.h": "#ifndef E\n#define E\n#else\nagain\n#endif",
		}),
	}
	for code, want := range map[string]string{
		"@<next.h>":                     "2 0 1 1",
		"@<both.h>":                     "embedded",
		`@"./in/a.h"`:                   "sibling 2",
		"@<cwd.h> // c\nafter":          "cwd after",
		`@"y.h"`:                        `second first "second/y.h"`,
		"#define N(x) <x.h>\n@N(x)":     "first",
		"@<once.h>\n@\"second/once.h\"": "once",
		"@<guard.h>\n@<guard.h>\n#undef G\n@<guard.h>": "guard guard",
		"@<tail.h>\n@<tail.h>":                         "tail tail",
		"@<head.h>\n@<head.h>":                         "head head",
		"@<else.h>\n@<else.h>\n@<else.h>":              "again again",
	} {
		assert.Equal(t, want, expand(t, strings.ReplaceAll(code, "@", "#include "), config), code)
	}
	assert.Equal(t, 2, run(strings.Repeat("#include <guard.h>\n", 5), config).entered, "a guarded file is entered once")
}

func TestPragmas(t *testing.T) {
	r := run(`#define N 4
#define id(x) x
#define PRAGMA(x) _Pragma(#x)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF
a
#pragma unroll N + 1
b id(c PRAGMA(unroll) d
#pragma nounroll
e)
#pragma clang loop unroll_count((N)) vectorize(enable)
`, Config{})
	require.Empty(t, r.log.String())
	require.Equal(t, "a b c d e", r.spell(r.Tokens))
	type seen struct {
		kind   token.PragmaKind
		before int
		on     bool
		detail string
	}
	var got []seen
	for i, tok := range r.Tokens {
		assert.Equal(t, len(r.PragmasBefore(i)) > 0, tok.Flags&token.AfterPragma != 0)
		for _, pragma := range r.PragmasBefore(i) {
			detail := pragma.Extension
			if pragma.Count != nil {
				detail = r.spell(pragma.Count)
			}
			got = append(got, seen{pragma.Kind, i, pragma.On, detail})
		}
	}
	assert.Equal(t, []seen{
		{token.PragmaExtension, 0, true, "cl_khr_fp16"}, {token.PragmaContract, 0, false, ""},
		{token.PragmaUnroll, 1, true, "4 + 1"}, {token.PragmaUnroll, 3, true, ""},
		{token.PragmaUnroll, 4, false, ""}, {token.PragmaUnroll, 5, true, "( ( 4 ) )"},
	}, got)
}

func TestPack(t *testing.T) {
	var packs []int
	for _, pragma := range run(strings.ReplaceAll("@(2)@(push, 1)@(push)@(8)@(pop)@(3)@(pop)@()", "@", "\n#pragma pack"), Config{}).Pragmas {
		packs = append(packs, pragma.Pack)
	}
	assert.Equal(t, []int{2, 1, 1, 8, 1, 2, 0}, packs)
}

func TestSnippetIgnoresTheUsersMacros(t *testing.T) {
	r := run("#define x 1\n#undef CHAR_BIT\n", Config{})
	r.names.Reserve("return", token.FirstKeyword)
	snippet := r.Snippet("return x + CHAR_BIT + __opencl_c_fp64")
	assert.Equal(t, "return x + 8 + 1", r.spell(snippet.Tokens))
	assert.Equal(t, token.FirstKeyword, snippet.Tokens[0].Kind)
	assert.Nil(t, r.log.Set.IR(snippet.Tokens[3].Pos))
}

func FuzzRun(f *testing.F) {
	for _, c := range expansions {
		f.Add(c.code)
	}
	for _, c := range faults {
		f.Add(c.code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		r := run(code, Config{Headers: map[string][]byte{"self": []byte(code)}})
		for i, tok := range r.Tokens {
			require.Equal(t, i == len(r.Tokens)-1, tok.Kind == token.EOF)
			require.NotContains(t, []token.Kind{token.Stray, pragmaMark}, tok.Kind)
			if pos := r.log.Set.IR(tok.Pos); pos != nil {
				require.LessOrEqual(t, int(pos.Offset), len(pos.File.Text))
			}
			if i > 1000 {
				break
			}
		}
		require.NotContains(t, r.log.String(), "\x00")
	})
}

func BenchmarkRun(b *testing.B) {
	code := "#define ROTL(x, n) (((x) << (n)) | ((x) >> (32 - (n))))\n#define STEP(a, b, k) { a += ROTL(b ^ k, 7); }\n" +
		strings.Repeat("STEP(state[0], state[1], 0x5a827999u); // one round\nint i = get_global_id(0) * width + 1;\n", 1000)
	b.SetBytes(int64(len(code)))
	for b.Loop() {
		run(code, Config{})
	}
}

func BenchmarkSnippet(b *testing.B) {
	for b.Loop() {
		p := run("", Config{})
		for range 100 {
			p.Snippet("float4 degrees(float4 x) { return x * (180.0f / M_PI_F); }")
		}
	}
}
