package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify checks the edges, types and dominance of a swept function, and reports the first fault.
// Unreachable blocks are allowed, and their uses need not be dominated.
func Verify(f *Func) error {
	if len(f.Blocks) == 0 {
		return nil
	}
	c := verifier{f: f, blocks: make([]*Block, f.numBlocks), values: make([]*Value, f.numValues), index: make([]int, f.numValues)}
	for _, check := range []func(*Block) error{c.register, c.edges, c.operations} {
		for _, b := range f.Blocks {
			if err := check(b); err != nil {
				return fmt.Errorf("%s: %s: %w", f.Name, b, err)
			}
		}
	}
	return nil
}

// Verify is the function of that name, for the instruments of passes.
func (f *Func) Verify() error { return Verify(f) }

type verifier struct {
	f      *Func
	blocks []*Block // by ID
	values []*Value // by ID
	index  []int    // of each value in its block
	dom    *DomTree
}

func (c *verifier) register(b *Block) error {
	if b.Func != c.f || int(b.ID) >= len(c.blocks) || c.blocks[b.ID] != nil {
		return errors.New("the block is listed twice or belongs to another function")
	}
	c.blocks[b.ID] = b
	if b.Terminator() == nil {
		return errors.New("no terminator")
	}
	for i, v := range b.Values {
		var fault string
		switch {
		case v.Block != b || int(v.ID) >= len(c.values) || c.values[v.ID] != nil:
			fault = "listed twice or in a block that is not its own"
		case v.Op == OpInvalid || v.Op == OpCopy:
			fault = "not swept"
		case v.Op.Is(Floating):
			fault = "belongs in no block"
		case v.Op.Is(Terminator) && i < len(b.Values)-1:
			fault = "a terminator inside the block"
		case v.Op == OpPhi && i > 0 && b.Values[i-1].Op != OpPhi:
			fault = "a phi after another operation"
		case v.Op == OpAlloca && b != c.f.Entry():
			fault = "outside the entry block"
		default:
			c.values[v.ID], c.index[v.ID] = v, i
			continue
		}
		return fmt.Errorf("%s: %s", v, fault)
	}
	return nil
}

func (c *verifier) edges(b *Block) error {
	want := 0
	switch b.Terminator().Op {
	case OpJump:
		want = 1
	case OpBranch:
		want = 2
	}
	if len(b.Succs) != want {
		return fmt.Errorf("%s has %d successors", b.Terminator().Op, len(b.Succs))
	}
	if b == c.f.Entry() && len(b.Preds) > 0 {
		return errors.New("the entry has predecessors")
	}
	for _, succ := range b.Succs {
		if !c.listed(succ) || !slices.Contains(succ.Preds, b) {
			return fmt.Errorf("successor %s is unlisted or lacks the edge back", succ)
		}
	}
	for i, pred := range b.Preds {
		if !c.listed(pred) || !slices.Contains(pred.Succs, b) {
			return fmt.Errorf("predecessor %s is unlisted or lacks the edge back", pred)
		}
		if b.PredIndex(pred) != i {
			return fmt.Errorf("two edges from %s", pred)
		}
	}
	return nil
}

func (c *verifier) listed(b *Block) bool { return int(b.ID) < len(c.blocks) && c.blocks[b.ID] == b }

func (c *verifier) operations(b *Block) error {
	if c.dom == nil {
		c.dom = Dominators(c.f)
	}
	for _, v := range b.Values {
		if err := c.operation(v); err != nil {
			return fmt.Errorf("%s: %w", v, err)
		}
	}
	return nil
}

func (c *verifier) operation(v *Value) error {
	arity := v.Op.Arity()
	if v.Op == OpPhi {
		arity = len(v.Block.Preds)
	}
	if arity != Variadic && len(v.Args) != arity {
		return fmt.Errorf("takes %d arguments", arity)
	}
	for i, arg := range v.Args {
		switch {
		case arg == nil || !c.defined(arg):
			return fmt.Errorf("argument %d is not a value of this function", i)
		case arg.Type == Void:
			return fmt.Errorf("argument %d has no result", i)
		case !c.available(v, i):
			return fmt.Errorf("argument %d does not dominate its use", i)
		}
	}
	if !v.Type.isValid() {
		return errors.New("malformed type")
	}
	strayInBounds, strayStable := v.Flags&InBounds != 0 && v.Op != OpPtrAdd, v.Flags&Stable != 0 && !v.Op.Is(Reads)
	if strayInBounds || strayStable || v.Flags&NonTemporal != 0 && v.Op != OpStore {
		return errors.New("a flag of another operation")
	}
	if !wellTyped(v) {
		types := make([]Type, len(v.Args))
		for i, arg := range v.Args {
			types[i] = arg.Type
		}
		return fmt.Errorf("wrong types, Aux or Sym; the arguments are %v", types)
	}
	return nil
}

func (c *verifier) defined(v *Value) bool {
	switch {
	case v.Op == OpParam:
		return v.Aux < uint64(len(c.f.Params)) && c.f.Params[v.Aux] == v
	case v.Op.Is(Floating):
		global, _ := v.Sym.(*Global)
		return c.f.floating.find(floatingKey{op: v.Op, t: v.Type, bits: v.Aux, global: global}) == v
	}
	return int(v.ID) < len(c.values) && c.values[v.ID] == v
}

// available reports whether argument i of v is computed on every path to its use.
func (c *verifier) available(v *Value, i int) bool {
	arg, at := v.Args[i], v.Block
	if v.Op == OpPhi {
		at = at.Preds[i]
	}
	switch {
	case arg.Op.Is(Floating) || !c.dom.Reachable(at):
		return true
	case arg.Block == at:
		return v.Op == OpPhi || c.index[arg.ID] < c.index[v.ID]
	}
	return c.dom.Dominates(arg.Block, at)
}
