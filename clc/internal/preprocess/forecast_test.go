package preprocess

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tower defines m0 as leaf, and each further macro by step, in which @ stands for the one before.
func tower(params, leaf, step string, height int) string {
	code := fmt.Sprintf("#define m0%s %s\n", params, leaf)
	for i := range height {
		code += fmt.Sprintf("#define m%d%s %s\n", i+1, params, strings.ReplaceAll(step, "@", fmt.Sprint("m", i)))
	}
	return code
}

func TestMacrosThatKeepDoublingAreRefusedEarly(t *testing.T) {
	const tooLong, tooMany = "macro expansion exceeds the limit", "tokens after preprocessing"
	for name, c := range map[string]struct{ code, want string }{
		"to nothing":      {tower("", "", "@ @", 50) + "m50", tooLong},
		"in parentheses":  {tower("", "1", "(@ + @)", 50) + "m50", tooLong},
		"with arguments":  {tower("(x)", "a[x]++;", "@(2 * x) @(2 * x + 1)", 50) + "m50(0)", tooLong},
		"as arguments":    {"#define add(a, b) a + b\n" + tower("", "1", "add(@, @)", 50) + "m50", tooLong},
		"by composition":  {tower("(x)", "x + x", "@(@(x))", 50) + "m50(1)", tooLong},
		"by nested calls": {"#define f(x) (x + x)\n" + strings.Repeat("f(", 50) + "1" + strings.Repeat(")", 50), tooLong},
		"in a condition":  {tower("", "1", "@ + @", 50) + "#if m50\n#endif", tooLong},
		"past the result": {tower("", strings.Repeat("x ", 100), "@ @", 18) + "m18", tooMany},
	} {
		r := run(c.code, Config{})
		assert.Contains(t, r.log.String(), c.want, name)
		assert.Less(t, r.work, MaxExpansion/16, name)
	}
}

func TestHugeMacrosThatAreDroppedAreNoError(t *testing.T) {
	prelude := tower("", "x", "@ @", 50) + `
		#define DROP(x)
		#define ALIAS DROP
		#define QUOTE(x) #x
		#define FIRST(a, ...) a
		#define APPLY(f) f(m50)
		#define MAYBE(...) __VA_OPT__(m50)
		#define ALL DROP(m50) ALIAS(m50) QUOTE(m50) FIRST(y, m50) APPLY(DROP) MAYBE() m50##z ALL m17
		`
	r := run(prelude+"ALL", Config{})
	assert.Empty(t, r.log.String())
	assert.Greater(t, r.work, 2*forecastInterval)
}

func TestAForecastIsNeverTooHigh(t *testing.T) {
	words := strings.Fields("x y x y 1 + , (x) (x,y) (a) () x##y a b c f g h f(x,y) f(a,g(y)) g(b) g(g(x)) h(x) h(c,y) (f(x,1))")
	checked := 0
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		code := ""
		for _, head := range []string{"a", "b", "c", "f(x,y)", "g(x)", "h(x,...)"} {
			code += "#define " + head
			for range r.IntN(5) {
				code += " " + words[r.IntN(len(words))]
			}
			code += "\n"
		}
		if result := run(code+"a", Config{}); result.log.String() == "" {
			y := result.newForecast().yieldOf(result.lookup(result.names.Intern("a")))
			require.LessOrEqual(t, y.work, int64(result.work), code)
			require.Less(t, y.tokens, int64(len(result.Tokens)), code)
			checked++
		}
	}
	assert.Greater(t, checked, 1000)
}
