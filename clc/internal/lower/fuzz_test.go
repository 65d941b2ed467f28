package lower_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/clc/internal/check"
	"github.com/weftcl/weft/clc/internal/lower"
	"github.com/weftcl/weft/clc/internal/preprocess"
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/internal/ir"
)

// translate runs the front end with no guard against panics. What it accepts must be well formed.
func translate(t *testing.T, text string) {
	log, names := source.NewLog(), token.NewTable()
	syntax.Reserve(names, 300)
	preprocessor := preprocess.New(log, names, preprocess.Config{Version: 300})
	stream := preprocessor.Run("fuzz.cl", []byte(prelude+text))
	unit := check.Check(log, names, stream, check.Options{Version: 300, Separate: true, Snippet: preprocessor.Snippet})
	if log.Failed() {
		require.Contains(t, log.String(), "error: ")
		return
	}
	module := lower.Lower(log, unit, lower.Options{})
	for _, f := range module.Funcs {
		if !log.Failed() && len(f.Blocks) > 0 {
			require.NoError(t, ir.Verify(f), text)
		}
	}
}

// prelude stands in for check.h, and is quicker to compile.
const prelude = `#define TEST kernel void test(global int *checks, int zero)
#define CHECK(...) *checks += !(__VA_ARGS__)
#define SAME(x, ...) ((x) == (__VA_ARGS__))
#define HAS_TYPE(T, ...) (T)(__VA_ARGS__)
#define RUN(...) ({ __VA_ARGS__; })
#define BOTH(want, x, op, y) ((x) op (y))
#define CAST(want, T, x) (T)(x)
`

// samples returns the programs that run, and the paragraphs of those that test diagnostics.
func samples(t testing.TB) (texts []string) {
	const programs = "../../../conformance/language/testdata/*.cl"
	noise := regexp.MustCompile(`/\*.*?\*/|#include.*`)
	for pattern, separator := range map[string]string{programs: "\x00", "../check/testdata/*.cl": "\n\n"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			file, err := os.ReadFile(path)
			require.NoError(t, err)
			texts = append(texts, strings.Split(noise.ReplaceAllString(string(file), ""), separator)...)
		}
	}
	slices.Sort(texts)
	return texts
}

func FuzzFrontEnd(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ReplaceAll(text, "\\\n", ""), "include") {
			t.Skip("the result would depend on this machine's files")
		}
		translate(t, text)
	})
}

// TestMutatedPrograms changes whole tokens, and so gets further than a fuzzer of bytes does in a short time.
func TestMutatedPrograms(t *testing.T) {
	texts, word := samples(t), regexp.MustCompile(`[\w.]*\w\s*|[-+<>=!&|]+\s*|\S\s*`)
	programs := make([][]string, len(texts))
	for i, text := range texts {
		programs[i] = word.FindAllString(text, -1)
	}
	for seed := range uint64(*mutations) {
		random := rand.New(rand.NewPCG(seed, 0))
		tokens := slices.Clone(programs[random.IntN(len(programs))])
		for range 1 + random.IntN(3) {
			at, from := random.IntN(len(tokens)), random.IntN(len(tokens))
			added := slices.Clone(tokens[from:min(from+random.IntN(3), len(tokens))])
			tokens = append(slices.Replace(tokens, at, at+random.IntN(2), added...), " ")
		}
		text := strings.Join(tokens, "")
		require.NotPanics(t, func() { translate(t, text) }, text)
	}
}

var mutations = flag.Int("mutations", 1000, "how many programs TestMutatedPrograms tries")

// TestBuiltinsTakeAnyArguments calls clang's built-ins with arguments of every kind, right and wrong.
func TestBuiltinsTakeAnyArguments(t *testing.T) {
	const head = `typedef int five __attribute__((ext_vector_type(5))); typedef struct { int a; } box; typedef union { float f; box b; } cell;
		void f(bool b, char c, uint u, long l, half h, double d, int4 v, float3 w, five x, box s, global int *p, void *q,
			constant uint *k, struct open *o, image2d_t image, sampler_t sampler) { int a[2]; `
	operands := strings.Fields(`b c u l h d v w x s p q k o image sampler a &u &l &b &s *q *o v.x x.hi 0 1 4u -1L 1.5f true "" (int4)1 (void)0 int box five bool void`)
	forms := strings.Fields(`add_overflow(#,#,#) umul_overflow(#,#,#) subc(#,#,#,#) clzg(#) ctzg(#,#) clrsb(#) bswap64(#) rotateright8(#,#)
		abs(#) align_up(#,#) is_aligned(#,#) fminf(#,#) fabsf16(#) nan(#) isnan(#) signbit(#) isfpclass(#,#) fpclassify(#,1,2,3,#,#)
		isunordered(#,#) elementwise_abs(#) elementwise_max(#,#) elementwise_sqrt(#) elementwise_popcount(#) reduce_add(#) reduce_min(#)
		shufflevector(#,#) shufflevector(#,#,#) convertvector(#,#) astype(#,#) vectorelements(#) bit_cast(#,#) addressof(#)
		nontemporal_load(#) nontemporal_store(#,#) object_size(#,#) strlen(#) prefetch(#,#) assume_aligned(#,#) expect(#,#)`)
	for i, form := range forms {
		forms[i] = "__builtin_" + form
	}
	forms = append(forms, `__asm__("" : "=r"(#) : "0"(#))`, `__asm__("" : "+m"(#) : "r"(#))`, "__auto_type y = #, *z = #", "(cell)#", "# ?: #", "# ? # : #")
	_, err := clc.Compile([]byte(head+"}"), "-cl-std=CL3.0", nil)
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 3 * *mutations {
		text := head + forms[i%len(forms)] + "; }"
		for strings.Contains(text, "#") {
			text = strings.Replace(text, "#", operands[random.IntN(len(operands))], 1)
		}
		require.NotPanics(t, func() { translate(t, text) }, text)
	}
}
