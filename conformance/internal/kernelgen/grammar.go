package kernelgen

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// rule gives some forms of a class. A form is source text with these placeholders:
//
//	<c>              anything of the class c
//	{}, {=}          a block that work-items may enter apart, and one that they enter together
//	{loop}, {=loop}  the same, as the body of a loop
//	K, J             the counter of that loop: one that stays small, and one that may wrap
//	LABEL            a fresh label
//
// Besides what its rule needs, a form needs what the names in it do; see needsOfName.
type rule struct {
	class string
	needs features
	// weight is how often the rule is chosen against others of its class, however many forms it has.
	weight float64
	forms  []string
	// compose, if not nil, makes up the form. It returns "" if there is none for the scope.
	compose func(*generator, scope) string
	// sealed keeps the form's blocks from returning or breaking out, so that its end is always reached.
	sealed bool
}

// statement is the class that blocks are made of.
const statement = "statement"

// production is one form of a rule.
type production struct {
	*rule
	index  int // among all productions
	form   string
	needs  features
	weight float64
}

// class holds the productions that have no placeholder, simplest first, and those that have.
type class struct{ leaves, compounds []*production }

type grammar struct {
	classes     map[string]*class
	productions int
}

var placeholder = regexp.MustCompile(`<[a-z]+>|\{=?(loop)?\}`)

func newGrammar(rules []rule) *grammar {
	g := &grammar{classes: map[string]*class{}}
	for i := range rules {
		r := &rules[i]
		if g.classes[r.class] == nil {
			g.classes[r.class] = &class{}
		}
		c, forms := g.classes[r.class], r.forms
		if r.compose != nil {
			forms = []string{""}
		}
		for _, form := range forms {
			p := &production{rule: r, index: g.productions, form: form, needs: r.needs | needsOfForm(form), weight: r.weight / float64(len(forms))}
			g.productions++
			if r.class != statement && r.compose == nil && !placeholder.MatchString(form) {
				c.leaves = append(c.leaves, p)
			} else {
				c.compounds = append(c.compounds, p)
			}
		}
	}
	return g
}

var theGrammar = sync.OnceValue(func() *grammar {
	return newGrammar(slices.Concat(
		integerRules, statementRules, typeRules, pointerRules, wrapRules, countedRules, longLoopRules, callRules(), switchRules(),
		groupRules, subGroupRules, atomicRules, raceRules, lockRules(), farRules, privateRules, packedRules,
		dealtRules, swapRules, permuteRules, gatedRules, matrixRules,
	))
})

func needsOfForm(form string) (needs features) {
	for name := range namesIn(placeholder.ReplaceAllString(form, " ")) {
		needs |= needsOfName(name)
	}
	for _, hole := range placeholder.FindAllString(form, -1) {
		needs |= mayNest.when(hole[0] == '{') | together.when(hole[1] == '=')
	}
	return needs
}

// needsOfName returns what a scope must have for a name to be used in it.
func needsOfName(name string) (needs features) {
	switch {
	case name == "SYNC":
		return together
	case name == "K", name == "J":
		return mayNest
	case name == "ITEMS", name == "POWER":
		return inKernel | knownGroups
	case strings.HasPrefix(name, "get_global_"):
		return mayQuery
	case strings.HasPrefix(name, "get_"), strings.Contains(name, "_group_"):
		return mayQuery | knownGroups
	}
	for _, d := range slices.Concat(parameters, localVariables, variables) {
		if d.name == name {
			needs |= d.needs
		}
	}
	return needs
}

// namesIn returns the identifiers of some source text, along with its numbers.
func namesIn(text string) map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		names[name] = true
	}
	return names
}
