package shape

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

// shapesOf analyzes a function of (%id consecutive, %n uniform, %p uniform), and returns the shape of
// each value that it stores, in order.
func shapesOf(t *testing.T, body string, guess bool) (shapes []Shape) {
	t.Helper()
	module, err := ir.Parse("func @f(%id i32, %n i32, %p ptr.global) {\nentry:\n" + body + "\n}")
	require.NoError(t, err)
	f, p := module.Funcs[0], NewProgram()
	ir.Loops(ir.Dominators(f)).Canonicalize()
	require.NoError(t, ir.Verify(f))
	var candidates []bool
	if guess {
		candidates = Guessable(p.Analyses.Of(f))
	}
	a := p.Analyze(f, Lanes{Width: 8, Params: []Shape{Consecutive, Uniform, Uniform}, Guessable: candidates})
	for _, b := range a.Order.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpStore {
				s := a.Arg(v, 1)
				s.Exact = 0
				shapes = append(shapes, s)
			}
		}
	}
	return shapes
}

func strided(stride int64) Shape { return Shape{kind: kindAffine, Stride: stride} }

func TestShapesOfArithmetic(t *testing.T) {
	for code, want := range map[string]Shape{
		"%x = add i32 %id, %n":                                             strided(1),
		"%x = sub i32 %n, %id":                                             strided(-1),
		"%y = shl i32 %id, 2\n%x = or i32 %y, 3":                           strided(4),
		"%y = shl i32 %id, 2\n%x = or i32 %y, 4":                           Varying,
		"%y = add i32 %id, %n\n%x = sub i32 %y, %id":                       strided(0),
		"%x = mul i32 %id, %n":                                             Varying,
		"%y = mul.nsw i32 %id, 3\n%x = sext i64 %y":                        strided(3),
		"%y = add i32 %id, %n\n%x = zext i64 %y":                           Varying,
		"%x = ptradd ptr.global %p, %id [12]":                              strided(12),
		"%y = shl i32 %id, 30\n%x = ptradd.inbounds ptr.global %p, %y [4]": Varying,
		"%y = add i32 %id, %n\n%x = ptradd ptr.global %p, %y [4]":          Varying,
		"%y = add i32 %id, %n\n%x = ptradd.inbounds ptr.global %p, %y [4]": strided(4),
		"%x = load i32 %p":                                                 strided(0),
		"%x = atomic i32 %p, 1 [add]":                                      Varying,
	} {
		assert.Equal(t, []Shape{want}, shapesOf(t, code+"\nstore %p, %x\nreturn", false), code)
	}
}

func TestJoinVariesOnlyAfterDivergentBranch(t *testing.T) {
	diamond := func(tested string) string {
		return "%c = slt bool " + tested + `, i32:5
			branch %c -> yes, join
		yes:
			jump -> join
		join:
			%x = phi i32 entry: 1, yes: 2
			store %p, %x
			return`
	}
	assert.Equal(t, []Shape{strided(0)}, shapesOf(t, diamond("%n"), false))
	assert.Equal(t, []Shape{Varying}, shapesOf(t, diamond("%id"), false))
	assert.Equal(t, []Shape{strided(0)}, shapesOf(t, diamond("%id"), true), "a range guard is guessed to be uniform")
}

func TestCounterVariesOnlyAfterDivergentLoop(t *testing.T) {
	assert.Equal(t, []Shape{strided(0), Varying}, shapesOf(t, `jump -> loop
	loop:
		%i = phi i32 entry: 0, loop: %next
		store %p, %i
		%next = add i32 %i, 1
		%more = slt bool %next, %id
		branch %more -> loop, done
	done:
		store %p, %i
		return`, true))
}

func TestGuessesStopAtTheFirstSideEffect(t *testing.T) {
	assert.Equal(t, []Shape{strided(1), Varying}, shapesOf(t, `
		%before = smin i32 %id, %n
		%a = ptradd ptr.global %p, %before [4]
		store %a, %before
		%after = smax i32 %id, %n
		%b = ptradd ptr.global %p, %after [4]
		store %b, %after
		return`, true))
}
