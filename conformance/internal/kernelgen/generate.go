package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

const (
	maxDepth = 4 // of blocks
	maxLoops = 3 // in a nest, with those of callees, or a program could take minutes
)

type generator struct {
	*rand.Rand
	program *Program
	grammar *grammar
	// disabled productions are left out of this whole program, so that the others meet more often.
	disabled []bool
	labels   int

	// These belong to the function being made.
	budget      int // statements left
	deepestNest int
}

// scope says what may stand at a place in a function.
type scope struct {
	features
	depth, loops int
	helper       *helper // nil in the kernel
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) disableProductions() {
	g.grammar = theGrammar()
	g.disabled = make([]bool, g.grammar.productions)
	for i := range g.disabled {
		g.disabled[i] = g.chance(35)
	}
}

// choose returns one of the productions that suit the scope, by weight, or nil if none does.
func (g *generator) choose(productions []*production, s scope) (chosen *production) {
	total := 0.0
	for _, p := range productions {
		if s.has(p.needs) && (p.compose != nil || !g.disabled[p.index]) {
			if total += p.weight; g.Float64()*total < p.weight {
				chosen = p
			}
		}
	}
	if chosen != nil {
		g.program.productions = append(g.program.productions, chosen)
	}
	return chosen
}

// simplest returns the first leaf of a class that suits the scope, or "" if the class has no use there.
func (g *generator) simplest(class string, s scope) string {
	for _, p := range g.grammar.classes[class].leaves {
		if s.has(p.needs) {
			return p.form
		}
	}
	return ""
}

func (g *generator) block(s scope) *node {
	b := &node{}
	for n := 1 + g.IntN(4); g.budget > 0 && (n > 0 || s.depth == 0); n-- {
		g.budget--
		b.add(g.statement(s))
	}
	return b
}

func (n *node) add(child *node) {
	n.text += "$"
	n.children = append(n.children, child)
}

func (g *generator) statement(s scope) *node {
	for {
		p := g.choose(g.grammar.classes[statement].compounds, s)
		if p == nil {
			return g.expandStatement("<set>", s)
		}
		form := p.form
		if p.compose != nil {
			form = p.compose(g, s)
		}
		if p.sealed {
			s.features &^= mayBreak | mayReturn
		}
		if form != "" {
			return g.expandStatement(form, s)
		}
	}
}

var counterOrLabel = regexp.MustCompile(`\b(K|J|LABEL)\b`)

func (g *generator) expandStatement(form string, s scope) *node {
	g.labels++
	names := map[string]string{"K": fmt.Sprint("k", s.loops), "J": fmt.Sprint("j", s.loops), "LABEL": fmt.Sprint("label", g.labels)}
	form = counterOrLabel.ReplaceAllStringFunc(form, func(name string) string { return names[name] })
	if strings.Contains(form, "for (") || strings.Contains(form, "while (") {
		g.deepestNest = max(g.deepestNest, s.loops+1)
	}
	n := g.expand(s.indent()+form+"\n", s, func() int { return 1 + g.IntN(3) })
	n.class = statement
	return n
}

func (g *generator) expression(class string, s scope, depth int) *node {
	c := g.grammar.classes[class]
	var p *production
	if depth > 0 && !g.chance(25) {
		p = g.choose(c.compounds, s)
	}
	if p == nil {
		p = g.choose(c.leaves, s)
	}
	simplest := g.simplest(class, s)
	form := simplest
	if p != nil {
		form = p.form
	}
	n := g.expand(form, s, func() int { return depth - 1 })
	n.class, n.simplest = class, simplest
	return n
}

// expand fills the placeholders of a form, each expression up to the depth that it is given.
func (g *generator) expand(form string, s scope, depth func() int) *node {
	n, done := &node{}, 0
	for _, at := range placeholder.FindAllStringIndex(form, -1) {
		hole := form[at[0]:at[1]]
		n.text, done = n.text+form[done:at[0]], at[1]
		switch class := strings.Trim(hole, "<>"); {
		case class == "set":
			n.add(g.assignment(s))
		case hole[0] == '<':
			n.add(g.expression(class, s, depth()))
		default:
			n.text += "{\n"
			n.add(g.block(s.inside(hole)))
			n.text += s.indent() + "}"
		}
	}
	n.text += form[done:]
	return n
}

// assignment makes a statement that holds no other, and costs nothing from the budget.
func (g *generator) assignment(s scope) *node {
	form := "u0 += <u>;"
	if p := g.choose(g.grammar.classes["set"].compounds, s); p != nil {
		form = p.form
	}
	n := g.expand(form, s, func() int { return 1 + g.IntN(3) })
	n.class, n.simplest = "set", ";"
	return n
}

func (s scope) indent() string { return strings.Repeat("  ", s.depth+1) }

// inside returns the scope of the block that a placeholder stands for.
func (s scope) inside(hole string) scope {
	s.depth++
	s.features &^= together.when(hole[1] != '=')
	if strings.HasSuffix(hole, "loop}") {
		s.loops++
		s.features = s.features&^(outsideLoops|mayBreak) | mayBreak.when(!s.has(together))
	}
	s.features &^= mayNest.when(s.depth == maxDepth || s.loops == maxLoops)
	return s
}
