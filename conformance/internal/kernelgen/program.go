// Package kernelgen makes random OpenCL C kernels and launches, runs them in several modes, and shrinks
// those that show a fault.
//
// A program takes a few topics, such as calls, signed wrap or locks, and is grown from the rules of a
// grammar that these allow. Leaving the other topics out makes the chosen ones meet more often.
//
// Its results are the same under any schedule, and must match the reference's. What depends on the schedule
// stays out of them, and goes into a ledger whose two sides must agree; see race.go.
//
// Variables are declared and set at the start of each function, and every expression is valid wherever
// its class is. So any statement can go, and any expression can become the simplest of its class.
package kernelgen

import (
	"math/rand/v2"
	"strings"
)

// Program is a kernel and its launch.
type Program struct {
	Seed uint64
	Launch

	features features
	helpers  []*helper
	body     *node
	// productions lists those that were chosen, so that a test can count them.
	productions []*production
}

// Generate returns the program for a seed.
func Generate(seed uint64) *Program {
	p := &Program{Seed: seed}
	g := &generator{Rand: newRandom(seed), program: p}
	if seed%matrixPeriod == matrixPeriod-1 {
		g.makeMatrixProgram()
		return p
	}
	g.chooseLaunch()
	g.chooseTopics()
	g.disableProductions()
	if p.features.has(calls) {
		for range 1 + g.IntN(3) {
			p.helpers = append(p.helpers, g.helper())
		}
	}
	g.budget, g.deepestNest = 3+g.IntN(18), 0
	p.body = g.block(scope{features: p.features | p.kernelAbilities()})
	return p
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x57656674)) }

// node is source text in which each $ stands for the next child.
type node struct {
	text     string
	children []*node
	class    string
	// simplest is the text that may replace the node: nothing for a statement or a block.
	simplest string
}

func (n *node) String() string {
	var out strings.Builder
	n.write(&out)
	return out.String()
}

func (n *node) write(out *strings.Builder) {
	text := n.text
	for _, child := range n.children {
		before, after, _ := strings.Cut(text, "$")
		out.WriteString(before)
		child.write(out)
		text = after
	}
	out.WriteString(text)
}
