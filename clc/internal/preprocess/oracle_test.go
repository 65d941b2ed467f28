package preprocess

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"modernc.org/cc/v4"
	"pgregory.net/rapid"
)

// macroProgram draws definitions and a line that uses them. A macro refers only to earlier ones, and every
// call is complete: C leaves the rest partly open, and preprocessors differ there.
type macroProgram struct {
	*rapid.T
	arities []int // -1 for an object-like macro
}

func (g *macroProgram) sequence(leaves []string, depth int) string {
	items := make([]string, rapid.IntRange(1, 3).Draw(g.T, "length"))
	for i := range items {
		m := rapid.IntRange(-len(g.arities)-1, len(g.arities)-1).Draw(g.T, "macro")
		if m < 0 || depth == 0 {
			items[i] = rapid.SampledFrom(leaves).Draw(g.T, "leaf")
			continue
		}
		if items[i] = fmt.Sprint("M", m); g.arities[m] >= 0 {
			arguments := make([]string, g.arities[m])
			for j := range arguments {
				arguments[j] = "w " + g.sequence(leaves, depth-1) + " w"
			}
			items[i] += "(" + strings.Join(arguments, ", ") + ")"
		}
	}
	return strings.Join(items, " ")
}

func (g *macroProgram) draw() string {
	var code strings.Builder
	plain := []string{"x", "12", "+", "(y, z)"}
	for m := range 4 {
		arity := rapid.IntRange(-1, 2).Draw(g.T, "arity")
		head := []string{"", "()", "(a)", "(a, b)"}[arity+1]
		leaves := append([]string{"a", "b", "a ## b", "x ## a", "b ## 1"}, plain...)
		fmt.Fprintf(&code, "#define M%d%s %s\n", m, head, g.sequence(leaves, 1))
		g.arities = append(g.arities, arity)
	}
	return code.String() + g.sequence(plain, 2) + "\n"
}

// drawCondition leaves out && and ||, for which cc gives an operand in place of 1.
func drawCondition(t *rapid.T, depth int) string {
	if depth == 0 {
		return rapid.SampledFrom([]string{"0", "1", "2", "7", "-3", "name", "!5", "~1", "defined name"}).Draw(t, "operand")
	}
	operator := rapid.SampledFrom(strings.Fields("+ - * & | ^ < > <= >= == !=")).Draw(t, "operator")
	format := rapid.SampledFrom([]string{"%s %s %s", "(%s %s %s)"}).Draw(t, "format")
	return fmt.Sprintf(format, drawCondition(t, depth-1), operator, drawCondition(t, rapid.IntRange(0, depth-1).Draw(t, "depth")))
}

func requireAgreement(t *rapid.T, code string) {
	abi, err := cc.NewABI("linux", "amd64")
	require.NoError(t, err)
	var output strings.Builder
	require.NoError(t, cc.Preprocess(&cc.Config{ABI: abi}, []cc.Source{{Name: "t.c", Value: code}}, &output), code)
	got, want := run(code, Config{}), run(output.String(), Config{})
	require.Empty(t, got.log.String(), code)
	require.Equal(t, want.spell(want.Tokens), got.spell(got.Tokens), code)
}

func TestMacrosAgreeWithAnotherPreprocessor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { requireAgreement(t, (&macroProgram{T: t}).draw()) })
}

func TestConditionsAgreeWithAnotherPreprocessor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		requireAgreement(t, "#if "+drawCondition(t, 3)+"\nyes\n#else\nno\n#endif\n")
	})
}
