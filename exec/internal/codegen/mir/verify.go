package mir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify reports the first fault in the function's SSA form or, if it has registers, in their allocation.
func (f *Func) Verify() error {
	c := verifier{Func: f, places: make([]int32, len(f.Insts))}
	for _, check := range []func(*Block) error{c.register, c.edges, c.instructions} {
		for _, b := range f.Blocks {
			if err := check(b); err != nil {
				return fmt.Errorf("%s: %v: %w", f.Source.Name, b, err)
			}
		}
	}
	if f.isAllocated() {
		return f.checkAllocation()
	}
	return nil
}

func (f *Func) isAllocated() bool { return f.Blocks[0].Code != nil }

type verifier struct {
	*Func
	places []int32 // by value: its rank in its block, from 1, or 0 if it is in none
}

func (c *verifier) register(b *Block) error {
	values := make([]Value, 0, len(b.Phis)+len(b.Insts))
	for _, phi := range b.Phis {
		values = append(values, phi.Value)
	}
	for i, v := range append(values, b.Insts...) {
		switch in := &c.Insts[v]; {
		case c.places[v] != 0 || in.Block != b.Index:
			return fmt.Errorf("%v is listed twice or in a block that is not its own", v)
		case (in.Op == Phi) != (i < len(b.Phis)):
			return fmt.Errorf("%v is on the wrong side of the phis' end", v)
		}
		c.places[v] = int32(i) + 1
	}
	if len(b.Insts) == 0 || !c.Insts[b.Insts[len(b.Insts)-1]].Is(Effects) {
		return errors.New("no terminator")
	}
	return nil
}

func (c *verifier) edges(b *Block) error {
	for _, succ := range b.Succs {
		if len(b.Succs) > 1 && (len(succ.Preds) > 1 || len(succ.Phis) > 0) {
			return fmt.Errorf("the edge to %v has no place for moves", succ)
		}
	}
	for _, phi := range b.Phis {
		if len(phi.Args) != len(b.Preds) {
			return fmt.Errorf("%v has %d arguments for %d edges", phi.Value, len(phi.Args), len(b.Preds))
		}
		for i, arg := range phi.Args {
			if arg <= None || !c.isAvailable(arg, b.Preds[i], int32(len(c.Insts))) {
				return fmt.Errorf("%v takes %v, which is not available in %v", phi.Value, arg, b.Preds[i])
			}
			if c.Insts[arg].Class != c.Insts[phi.Value].Class {
				return fmt.Errorf("%v takes %v, which is of another class", phi.Value, arg)
			}
		}
	}
	return nil
}

// isAvailable reports whether v has a result before a place in a block.
func (c *verifier) isAvailable(v Value, b *Block, place int32) bool {
	switch in := &c.Insts[v]; {
	case in.Is(Constant):
		return true
	case in.Class == NoResult || c.places[v] == 0:
		return false
	case in.Block == b.Index:
		return c.places[v] < place
	default:
		return c.Dominates(c.Blocks[in.Block], b)
	}
}

func (c *verifier) instructions(b *Block) error {
	previous := None
	for _, v := range b.Insts {
		if err := c.instruction(b, v, previous); err != nil {
			return fmt.Errorf("%s: %w", c.instText(v), err)
		}
		previous = v
	}
	return nil
}

func (c *verifier) instruction(b *Block, v, previous Value) error {
	in := &c.Insts[v]
	for _, arg := range in.Args {
		if arg > None && !c.isAvailable(arg, b, c.places[v]) {
			return fmt.Errorf("%v is not available", arg)
		}
	}
	base := in.Args[BaseArg]
	switch {
	case in.Is(ReadsFlags) && !c.Insts[previous].Is(SetsFlags):
		return errors.New("the instruction before it sets no flags")
	case slices.Contains(in.Args[:], Memory) && in.Area == NoArea:
		return errors.New("its memory operand has no address")
	case (in.Area == Pointer) != (c.Insts[base].Class == General):
		return errors.New("its base does not suit its area")
	case in.Area == Data && in.Args[IndexArg] != None:
		return errors.New("constants take no index")
	}
	return nil
}
