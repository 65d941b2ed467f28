package kernelgen

// Reduce shrinks p for as long as it stays interesting, until no single step is left that keeps it so.
// A step drops a statement, or replaces an expression with a constant or with a part of the same class.
func (p *Program) Reduce(interesting func(*Program) bool) {
	check := func() bool { return interesting(p) }
	for shrunk := true; shrunk; {
		shrunk = p.body.reduce(check)
		for _, h := range p.helpers {
			shrunk = h.body.reduce(check) || shrunk
		}
	}
}

func (n *node) reduce(interesting func() bool) (shrunk bool) {
	if n.text == n.simplest {
		return false
	}
	original := *n
	candidates := []node{{text: n.simplest, simplest: n.simplest}}
	for _, child := range n.children {
		if n.simplest != "" && child.simplest == n.simplest {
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
