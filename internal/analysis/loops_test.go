package analysis_test

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

func (a annotated) loop() *ir.Loop { return a.Loops().Of(a.value.Block) }

func (a annotated) operandName(v *ir.Value) string {
	if v.IsConst() {
		return fmt.Sprint(v.Int())
	}
	return a.nameOf(v)
}

func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func wordIf(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}

func TestRecurrences(t *testing.T) {
	checkAnnotations(t, "testdata/recurrences.ir", &analysis.Program{}, func(a annotated) string {
		r := a.RecurrenceOf(a.value)
		if r == nil {
			return "none"
		}
		text := a.operandName(r.Start) + " " + r.Op.String()
		for _, u := range r.Updates {
			text += " " + a.operandName(u.Operand()) + wordIf(r.Op == ir.OpAdd && u.Scale() != 1, fmt.Sprint("*", u.Scale()))
		}
		step, isConstant := r.ConstantStep()
		return words(text, wordIf(isConstant, fmt.Sprint("step ", step)), wordIf(r.NoWrap() != 0, "nowrap"),
			wordIf(r.IsGeometric(), "geometric"), wordIf(a.ReductionOf(a.value) != nil, "reduction"))
	})
}

func TestReductions(t *testing.T) {
	checkAnnotations(t, "testdata/reductions.ir", &analysis.Program{}, func(a annotated) string {
		if r := cmp.Or(a.ReductionOf(a.value), a.SumOf(a.value)); r != nil {
			return fmt.Sprint(r.Op, " ", len(r.Updates))
		}
		return "none"
	})
}

func TestSteps(t *testing.T) {
	checkAnnotations(t, "testdata/steps.ir", &analysis.Program{}, func(a annotated) string {
		step, precision := a.StepOf(a.value, a.loop())
		text := [...]string{"none", "approximate", "modular", "exact"}[precision]
		for _, term := range step {
			text += fmt.Sprintf(" %+d", term.Factor)
			for _, x := range term.Invariants {
				text += "*" + a.nameOf(x)
			}
		}
		return text
	})
}

func TestInvariance(t *testing.T) {
	checkAnnotations(t, "testdata/invariance.ir", &analysis.Program{}, func(a annotated) string {
		var answers []string
		for loop := a.loop(); loop != nil; loop = loop.Parent {
			switch {
			case a.IsInvariant(a.value, loop):
				answers = append(answers, "invariant")
			case a.Advances(a.value, loop):
				answers = append(answers, "advances")
			default:
				answers = append(answers, "varies")
			}
		}
		loops, decided := a.LoopsDeciding(a.value)
		return words(words(answers...), wordIf(decided, fmt.Sprint("decided by ", len(loops))))
	})
}

func TestCountedExits(t *testing.T) {
	checkAnnotations(t, "testdata/exits.ir", &analysis.Program{}, func(a annotated) string {
		text := "uncounted"
		for _, e := range a.CountedExits(a.loop()) {
			if e.Block == a.value.Block {
				text = words(wordIf(e.Extension != ir.OpInvalid, e.Extension.String()), wordIf(e.AfterStep, "next"),
					a.nameOf(e.Counter.Phi)+wordIf(e.Offset != 0, fmt.Sprintf("%+d", e.Offset)),
					wordIf(e.Signed, "s")+[...]string{"!=", "<", ">"}[e.Relation]+wordIf(e.OrEqual, "="),
					a.operandName(e.Limit), wordIf(e.Reloaded, "reloaded"))
			}
		}
		if count, ok := a.TripCount(a.loop(), math.MaxInt); ok && count.Test == a.value.Block {
			text += fmt.Sprint(", trips ", count.Trips, wordIf(count.Guarded, " guarded"))
		}
		return text
	})
}

// Loops of bytes wrap soon, so every kind of test can be held against a plain run of the loop.
func TestTripCountsOfByteLoops(t *testing.T) {
	edges := []int8{math.MinInt8, -127, -5, -1, 0, 1, 6, 100, 126, math.MaxInt8}
	for _, op := range []ir.Op{ir.OpNe, ir.OpSLt, ir.OpSLe, ir.OpULt, ir.OpULe} {
		for _, start := range edges {
			for _, limit := range edges {
				for _, step := range []int8{-3, -1, 1, 2, 7} {
					checkByteLoop(t, op, start, limit, step, false)
					checkByteLoop(t, op, start, limit, step, true)
				}
			}
		}
	}
}

func checkByteLoop(t *testing.T, op ir.Op, start, limit, step int8, limitFirst bool) {
	t.Helper()
	operands := fmt.Sprintf("%%i, i8:%d", limit)
	if limitFirst {
		operands = fmt.Sprintf("i8:%d, %%i", limit)
	}
	text := fmt.Sprintf(`func @f() {
entry:
  jump -> head
head:
  %%i = phi i8 entry: %d, head: %%next
  %%next = add i8 %%i, %d
  %%more = %s bool %s
  branch %%more -> head, done
done:
  return
}`, start, step, op, operands)
	module, err := ir.Parse(text)
	require.NoError(t, err)
	stays := func(i int8) bool {
		x, y := uint64(uint8(i)), uint64(uint8(limit))
		if limitFirst {
			x, y = y, x
		}
		return ir.Eval(op, ir.Bool, ir.I8, x, y, 0) != 0
	}
	trips := 0
	for i := start; stays(i) && trips < 256; i += step {
		trips++
	}
	f := new(analysis.Program).Of(module.Funcs[0])
	count, ends := f.TripCount(f.Loops().Loops[0], 255)
	require.Equal(t, trips < 256, ends, text)
	require.Equal(t, trips%256, count.Trips, text)
}
