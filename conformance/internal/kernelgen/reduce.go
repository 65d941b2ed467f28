package kernelgen

import "slices"

// Reduce shrinks p for as long as it stays interesting, until no single step is left that keeps it so.
// A step drops a statement, puts one of its blocks in its place, replaces an expression with the simplest
// of its class or with a part of the same class, or makes the launch more usual.
func (p *Program) Reduce(interesting func(*Program) bool) {
	check := func() bool { return interesting(p) }
	for shrunk := true; shrunk; {
		shrunk = p.body.reduce(check)
		for _, h := range slices.Backward(p.helpers) {
			if namesIn(p.Source())[h.name] {
				shrunk = h.body.reduce(check) || shrunk
			}
		}
		shrunk = p.reduceLaunch(check) || shrunk
	}
}

func (p *Program) reduceLaunch(interesting func() bool) (shrunk bool) {
	for _, simplify := range []func(){
		func() { p.Threads = 1 },
		func() { p.General = false },
		func() { p.Overlap = 0 },
		func() { p.Offset = [3]uint64{} },
		func() { p.FarBytes, p.FarRoute = 0, "" }, // if far is in use, the reference fails
	} {
		original := p.Launch
		simplify()
		if p.Launch != original && interesting() {
			shrunk = true
		} else {
			p.Launch = original
		}
	}
	return shrunk
}

func (n *node) reduce(interesting func() bool) (shrunk bool) {
	if n.text == n.simplest {
		return false
	}
	original := *n
	candidates := []node{{text: n.simplest, class: n.class, simplest: n.simplest}}
	for _, child := range n.children {
		if child.canReplace(n) {
			candidates = append(candidates, *child)
		}
	}
	for _, candidate := range candidates {
		if *n = candidate; interesting() {
			n.reduce(interesting)
			return true
		}
	}
	*n = original
	for _, child := range n.children {
		shrunk = child.reduce(interesting) || shrunk
	}
	return shrunk
}

func (n *node) canReplace(parent *node) bool {
	if isBlock := n.class == ""; isBlock {
		// Out of its loop, a break could skip a barrier.
		names := namesIn(n.String())
		return parent.class == statement && !names["break"] && !names["continue"]
	}
	return n.class == parent.class
}
