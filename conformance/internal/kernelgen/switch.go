package kernelgen

import (
	"fmt"
	"strings"
)

func switchRules() []rule {
	return []rule{
		{class: statement, needs: switches | mayNest, weight: 1.5, compose: (*generator).largeSwitch},
		{class: statement, needs: switches, weight: 2, forms: []string{
			"switch (<u> & 3) { case 0: {} case 1: {} break; case 3: {} break; default: {} }",
			"switch (<g> & 3) { case 0: {=} case 2: {=} break; default: {=} }",
			"switch (<l>) { case 1: <set> case 0x123456789ABC: <set> break; case 1ul << 32: <set> }",
			"switch (<i>) { default: <set> case -3: <set> break; case 0 ... 7: if (<b>) break; <set> case 64: <set> }",
			"for (K = 0; K < 3; K++) switch (<u> % 3) { case 0: continue; case 1: {loop} default: <set> }",
		}},
		// Duff's device, which enters a loop in the middle.
		{class: statement, needs: switches | gotos, weight: 0.5, forms: []string{
			"K = <u> & 3; switch (<u> % 3) { case 0: do { <set> case 1: <set> case 2: <set> } while (K-- > 0); } K = 0;",
		}},
	}
}

// largeSwitch has up to 40 cases, dense or sparse and in any order. Some fall through, and one may be the default.
func (g *generator) largeSwitch(s scope) string {
	cases, first, step := 4+g.IntN(pick(g, 6, 37)), pick(g, 0, 0, -5, 1000, 1<<31-400), pick(g, 1, 1, 2, 9)
	var out strings.Builder
	fmt.Fprintf(&out, "switch ((int)(%s %% %d) * %d + %d) {\n", pick(g, "<u>", "<u>", "<g>"), cases+2, step, first)
	defaultAt, bodies := g.IntN(cases+cases/2), []string{"u0 = %d;", "u0 = %d;", "u1 += %d;", "u2 = u2 * %d + u1;"}[:1+g.IntN(4)]
	for place, value := range g.Perm(cases) {
		label, body := fmt.Sprint("case ", first+value*step), fmt.Sprintf(pick(g, bodies...), g.IntN(1000))
		if place == defaultAt {
			label = "default"
		}
		if g.IntN(cases) < 2 {
			body = pick(g, "<set>", "{}")
		}
		fmt.Fprintf(&out, "%s%s: %s%s\n", s.indent(), label, body, pick(g, " break;", " break;", " break;", ""))
	}
	return out.String() + s.indent() + "}"
}
