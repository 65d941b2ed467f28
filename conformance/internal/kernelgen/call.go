package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// A helper stays a call if it is noinline, if it is large and has many callers, or if it is called from a cold
// block and from elsewhere. Besides what it takes over from the kernel, it has two numbers and may have:
//
//	lent   a pointer to eight words that it may read and write
//	seen   a pointer to eight words that it may read
//	sum    a pointer to four words that all work-items add to
//	given  a struct
type helper struct {
	name, qualifier string
	// needs is what its caller must have.
	needs  features
	params []parameter
	result result
	body   *node
	nest   int // the deepest of its loops, with those of its callees
	large  bool
}

// parameter is a helper's. Its argument is any of some forms.
type parameter struct {
	text      string
	arguments []string
	needs     features // of the program
	gives     features // to the helper
}

// result is a helper's type, how it ends, and the statements that use a call, which %s stands for.
type result struct {
	typ, ending string
	uses        []string
}

var (
	lentParameters = []parameter{
		{"private uint *lent", []string{"<private>"}, 0, hasLent | lentIsPrivate},
		{"private uint *lent", []string{"<private>"}, 0, hasLent | lentIsPrivate},
		{"local uint *lent", []string{"<local>"}, localMemory, hasLent | lentIsLocal},
		{"local uint *lent", []string{"<local>"}, localMemory, hasLent | lentIsLocal},
		{"global uint *lent", []string{"<global>"}, 0, hasLent | lentIsGlobal},
		{"uint *lent", []string{"<generic>", "<private>"}, genericPointers, hasLent},
		{"uint *lent", []string{"<generic>"}, genericPointers, hasLent},
	}
	otherParameters = []parameter{
		{"private const uint *seen", []string{"<private>"}, 0, hasSeen},
		{"global const uint *seen", []string{"<input>", "<input>", "<global>"}, 0, hasSeen},
		{"local const uint *seen", []string{"<common>", "<local>"}, localMemory, hasSeen},
		{"constant uint *seen", []string{"<constant>"}, 0, hasSeen},
		{"const uint *seen", []string{"<generic>", "<input>", "<common>"}, genericPointers, hasSeen},
		{"global uint *sum", []string{"<total>"}, atomics, hasSum},
		{"local uint *sum", []string{"<tally>"}, localMemory, hasSum},
	}
	results = []result{
		{"uint", "return digest + u0 + 3 * u1;", []string{"u1 += %s;", "u0 = %s;", "if (%s & 1) u2++;", "%s;"}},
		{"uint", "return digest + u0 + 3 * u1;", []string{"u1 += %s;", "%s;"}},
		{"ulong", "return upsample(digest, u0) + u1;", []string{"l0 ^= %s;", "%s;"}},
		{"uchar", "return digest + u0 + u1;", []string{"c0 += %s;", "%s;"}},
		{"float", "return digest ^ u0 ^ u1;", []string{"f1 += %s;", "%s;"}},
		{"uint4", "return (uint4)(digest, u0, u1, 4);", []string{"v0 += %s;", "u0 += %s.y;", "%s;"}},
		{"Triple", "return (Triple){u0, digest, u1};", []string{"triples[<u> & 1] = %s;", "u0 += %s.y;", "{ Triple got = %s; u1 ^= got.x + got.z; }", "%s;"}},
		{"Row", "return (Row){u0, {digest, u1, [7] = u0}};", []string{"rows[<u> & 1] = %s;", "{ Row got = %s; u2 += got.cells[<u> & 7]; }"}},
		{"Word", "return (Word){digest + u0 + u1};", []string{"word = %s;", "u3 += %s.u;"}},
	}
)

func callRules() []rule {
	return []rule{
		{class: statement, needs: calls, weight: 5, compose: (*generator).call},
		{class: statement, needs: calls | inKernel | outsideLoops, weight: 0.7, compose: (*generator).manyCalls},
		{class: statement, needs: hasLargeHelper | inKernel | outsideLoops, weight: 8, compose: (*generator).callsToLargeHelper},
		{class: statement, needs: mayReturn, weight: 1, compose: func(_ *generator, s scope) string { return s.helper.earlyReturn() }},
		{class: "set", needs: hasLent, weight: 8, forms: []string{
			"lent[<u> & 7] += <u>;", "lent[<g> & 7] = <u>;", "*lent ^= <u>;", "u0 += lent[<u> & 7];", "lent[3] = lent[1] + <u>;",
			"for (int j = 0, end = <u> & 7; j < end; j++) lent[j + 1] += lent[j];",
		}},
		{class: "u", needs: hasSeen, weight: 3, forms: []string{"seen[0]", "seen[5]", "seen[<u> & 7]", "seen[<g> & 7]"}},
		{class: "set", needs: hasSum, weight: 4, forms: []string{"atomic_add(sum + (<u> & 3), <u>);", "atomic_add(sum, <g>);"}},
		{class: "total", weight: 1, forms: []string{"totals", "(totals + (<u> & 3))", "(totals + (<g> & 3))"}},
		{class: "tally", weight: 1, forms: []string{"tally"}},
	}
}

// helper makes a function that can call those before it.
func (g *generator) helper() *helper {
	p := g.program
	h := &helper{name: fmt.Sprint("helper", len(p.helpers)), large: len(p.helpers) == 0 && g.chance(4)}
	p.features |= hasLargeHelper.when(h.large)
	if !h.large && g.chance(65) {
		h.qualifier = "__attribute__((noinline)) "
	}
	for _, ability := range []features{hasInput, hasInput, hasOutput, hasLedger | outsideLoops, hasFar} {
		h.needs |= ability.when(p.kernelAbilities().has(ability) && g.chance(20))
	}
	if !h.large && g.chance(12) {
		h.needs |= mayQuery | p.kernelAbilities()&together.when(g.chance(50))
	}
	s := scope{features: p.features | h.needs | mayNest | mayReturn.when(!h.needs.has(together)), helper: h}
	s.features |= g.chooseSignature(h, s)
	g.budget, g.deepestNest = 1+g.IntN(5), 0
	h.body = g.block(s)
	if h.large {
		g.enlarge(h, s)
	}
	h.nest = g.deepestNest
	return h
}

// enlarge adds rounds of arithmetic, as in a cipher, until many copies of the helper exceed the inliner's budget.
func (g *generator) enlarge(h *helper, s scope) {
	for range 100 {
		round := fmt.Sprintf("u%d += (u%d ^ u%d >> %d) * %du + a;", g.IntN(4), g.IntN(4), g.IntN(4), 1+g.IntN(31), g.Uint32())
		h.body.add(g.expandStatement(round, s))
	}
}

func (g *generator) chooseSignature(h *helper, s scope) (gives features) {
	for _, d := range parameters {
		if s.has(d.needs) {
			h.params = append(h.params, parameter{text: d.text, arguments: []string{d.name}})
		}
	}
	number := []string{"<u>", "<g>"}
	h.params = append(h.params, parameter{text: "int gid", arguments: []string{"gid"}}, parameter{text: "int lid", arguments: []string{"lid"}},
		parameter{text: "uint a", arguments: number}, parameter{text: "uint b", arguments: number})
	h.result = pick(g, results...)
	if lent := g.parameter(lentParameters, s); g.chance(80) {
		h.params, gives = append(h.params, lent), lent.gives
		h.result = pick(g, h.result, h.result,
			result{"void", "lent[6] += digest + u0 + 3 * u1; return;", []string{"%s;"}},
			result{strings.TrimSuffix(lent.text, "lent"), "return lent + ((digest + u0 + u1) & 7);", []string{"*%s += 5;", "u0 += *%s;", "%s;"}})
	}
	if other := g.parameter(otherParameters, s); g.chance(35) {
		h.params, gives = append(h.params, other), gives|other.gives
	}
	if g.chance(25) {
		h.params = append(h.params, parameter{text: "Triple given", arguments: []string{"<triple>"}})
		h.result.ending = "(&given.x)[u0 % 3] += u1; digest += given.x + 3 * given.y + 5 * given.z; " + h.result.ending
	}
	return gives
}

func (g *generator) parameter(choices []parameter, s scope) parameter {
	return pick(g, slices.DeleteFunc(slices.Clone(choices), func(p parameter) bool { return !s.has(p.needs) })...)
}

var placeInHelper = []declaration{{name: "x", text: "int x = gid;"}, {name: "y", text: "int y = 0;"}, {name: "group", text: "uint group = 0;"}}

func (h *helper) source() string {
	var params []string
	for _, p := range h.params {
		params = append(params, p.text)
	}
	body := withVariables(h.body.String(), h.result.ending, nil)
	return fmt.Sprintf("%s%s %s(%s) {\n%s%s}", h.qualifier, h.result.typ, h.name, strings.Join(params, ", "), lines(usedBy(body, placeInHelper), "  "), body)
}

func (h *helper) earlyReturn() string {
	if h == nil {
		return ""
	}
	return "if (<b>) { uint digest = <u>; " + h.result.ending + " }"
}

func (g *generator) call(s scope) string {
	if len(g.program.helpers) == 0 {
		return ""
	}
	h := pick(g, g.program.helpers...)
	use := g.callOf(h, s)
	if use == "" || h.needs.has(together) {
		return use
	}
	return pick(g, "", "", "", "if (<b>) ", "if (__builtin_expect(<b> != 0, 0)) ") + use
}

// manyCalls calls one helper with more shapes of arguments than it gets variants for.
func (g *generator) manyCalls(s scope) string {
	return g.repeatCall(pick(g, g.program.helpers...), 5+g.IntN(3), s)
}

// callsToLargeHelper are too many for it to be inlined.
func (g *generator) callsToLargeHelper(s scope) string {
	return g.repeatCall(g.program.helpers[0], 26, s)
}

func (g *generator) repeatCall(h *helper, count int, s scope) string {
	var uses []string
	for range count {
		uses = append(uses, g.callOf(h, s))
	}
	g.budget -= count / 2
	return strings.TrimSpace(strings.Join(uses, "\n"+s.indent()))
}

// callOf returns a statement that calls h, or "" if the scope cannot.
func (g *generator) callOf(h *helper, s scope) string {
	if !s.has(h.needs) || s.loops+h.nest > maxLoops {
		return ""
	}
	var arguments []string
	for _, p := range h.params {
		usable := slices.DeleteFunc(slices.Clone(p.arguments), func(form string) bool {
			return form[0] == '<' && g.simplest(strings.Trim(form, "<>"), s) == ""
		})
		if len(usable) == 0 {
			return ""
		}
		arguments = append(arguments, pick(g, usable...))
	}
	g.deepestNest = max(g.deepestNest, s.loops+h.nest)
	return fmt.Sprintf(pick(g, h.result.uses...), h.name+"("+strings.Join(arguments, ", ")+")")
}
