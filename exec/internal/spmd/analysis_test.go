package spmd

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

// shapesOf analyzes a function of (%id consecutive, %n uniform, %p uniform), and returns the shape of
// each value that it stores, in order.
func shapesOf(t *testing.T, body string, guess bool) (shapes []shape) {
	t.Helper()
	module, err := ir.Parse("func @f(%id i32, %n i32, %p ptr.global) {\nentry:\n" + body + "\n}")
	require.NoError(t, err)
	fl := newFlow(module.Funcs[0])
	require.NoError(t, ir.Verify(fl.f))
	p := &program{}
	var candidates []bool
	if guess {
		candidates = p.guessCandidates(fl)
	}
	a := p.analyze(fl, baseWidth, []shape{consecutive, uniform, uniform}, candidates)
	for _, b := range fl.order {
		for _, v := range b.Values {
			if v.Op == ir.OpStore {
				s := a.argShape(v, 1)
				s.exact = 0
				shapes = append(shapes, s)
			}
		}
	}
	return shapes
}

func strided(stride int64) shape { return shape{kind: kindAffine, stride: stride} }

func TestShapesOfArithmetic(t *testing.T) {
	for code, want := range map[string]shape{
		"%x = add i32 %id, %n":                                             strided(1),
		"%x = sub i32 %n, %id":                                             strided(-1),
		"%y = shl i32 %id, 2\n%x = or i32 %y, 3":                           strided(4),
		"%y = shl i32 %id, 2\n%x = or i32 %y, 4":                           varying,
		"%y = add i32 %id, %n\n%x = sub i32 %y, %id":                       strided(0),
		"%x = mul i32 %id, %n":                                             varying,
		"%y = mul.nsw i32 %id, 3\n%x = sext i64 %y":                        strided(3),
		"%y = add i32 %id, %n\n%x = zext i64 %y":                           varying,
		"%x = ptradd ptr.global %p, %id [12]":                              strided(12),
		"%y = shl i32 %id, 30\n%x = ptradd.inbounds ptr.global %p, %y [4]": varying,
		"%y = add i32 %id, %n\n%x = ptradd ptr.global %p, %y [4]":          varying,
		"%y = add i32 %id, %n\n%x = ptradd.inbounds ptr.global %p, %y [4]": strided(4),
		"%x = load i32 %p":                                                 strided(0),
		"%x = atomic i32 %p, 1 [add]":                                      varying,
	} {
		assert.Equal(t, []shape{want}, shapesOf(t, code+"\nstore %p, %x\nreturn", false), code)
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
	assert.Equal(t, []shape{strided(0)}, shapesOf(t, diamond("%n"), false))
	assert.Equal(t, []shape{varying}, shapesOf(t, diamond("%id"), false))
	assert.Equal(t, []shape{strided(0)}, shapesOf(t, diamond("%id"), true), "a range guard is guessed to be uniform")
}

func TestCounterVariesOnlyAfterDivergentLoop(t *testing.T) {
	assert.Equal(t, []shape{strided(0), varying}, shapesOf(t, `jump -> loop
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
	assert.Equal(t, []shape{strided(1), varying}, shapesOf(t, `
		%before = smin i32 %id, %n
		%a = ptradd ptr.global %p, %before [4]
		store %a, %before
		%after = smax i32 %id, %n
		%b = ptradd ptr.global %p, %after [4]
		store %b, %after
		return`, true))
}
