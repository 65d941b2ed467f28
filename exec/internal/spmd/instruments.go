package spmd

import (
	"errors"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/ir"
)

// run runs a pass, and shows the instruments its result: the functions after a rewrite, the plan after planning.
func (c *compilation) run(p step) {
	switch instruments := c.k.Instruments; {
	case p.when != nil && !p.when(c):
	case instruments == nil && p.plan != nil:
		p.plan(c)
	case instruments == nil:
		p.rewrite(c)
	case p.plan != nil:
		before := c.fingerprint()
		p.plan(c)
		instruments.After(p.name, planned{c.plan, c.fingerprint() != before})
	default:
		p.rewrite(c)
		for _, f := range c.functions() {
			instruments.After(p.name, f)
		}
	}
}

// functions returns the code as it now stands.
func (c *compilation) functions() (all []*ir.Func) {
	roots := []*ir.Func{c.k.Func}
	switch {
	case c.group != nil:
		roots[0] = c.group
	case c.regions != nil:
		roots = nil
		for _, r := range c.regions {
			roots = append(roots, r.Func)
		}
	}
	seen := map[*ir.Func]bool{}
	for _, root := range roots {
		for _, f := range root.CallTree() {
			if !seen[f] {
				all, seen[f] = append(all, f), true
			}
		}
	}
	return all
}

// fingerprint sums up the blocks, operations and arguments of that code.
func (c *compilation) fingerprint() (sum uint64) {
	add := func(n int32) { sum = sum*31 + uint64(n) }
	for _, f := range c.functions() {
		for v := range f.Values {
			add(v.Block.ID)
			add(int32(v.Op))
			for _, arg := range v.Args {
				add(arg.ID)
			}
		}
	}
	return sum
}

// planned is the result of a planning pass.
type planned struct {
	*plan.Plan
	changedCode bool
}

func (p planned) Verify() error {
	if p.changedCode {
		return errors.New("planning has changed the code")
	}
	return nil
}
