package ir

import (
	"slices"
	"sync/atomic"
)

// Block is a run of values: phis, then ordinary operations, then one terminator.
// Two blocks are joined by at most one edge in each direction.
type Block struct {
	ID     int32 // dense within the function
	Func   *Func
	Values []*Value
	Preds  []*Block // in the order of every phi's arguments
	Succs  []*Block
	// Unroll is the source's wish for the loop that this block heads: 0 for none, 1 to keep it rolled,
	// a factor, or UnrollFully.
	Unroll int32
	// Cold marks a block that is expected to run rarely.
	Cold bool

	lastFound atomic.Int32 // by PredIndex, which several goroutines may call on a finished function
}

// UnrollFully is the Unroll of a loop under a bare "#pragma unroll".
const UnrollFully = -1

// Terminator returns the last value, or nil while the block is still open.
func (b *Block) Terminator() *Value {
	if n := len(b.Values); n > 0 && b.Values[n-1].Op.Is(Terminator) {
		return b.Values[n-1]
	}
	return nil
}

// Phis returns the phis at the start of a swept block.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == OpPhi {
		n++
	}
	return b.Values[:n:n]
}

// NewPhi adds a phi after the existing ones.
func (b *Block) NewPhi(t Type, args ...*Value) *Value {
	phi := b.Func.NewValue(OpPhi, t, args...)
	phi.Block = b
	b.Values = slices.Insert(b.Values, len(b.Phis()), phi)
	return phi
}

// Append puts v at the end of the block, but before its terminator if it has one.
func (b *Block) Append(v *Value) {
	v.Block = b
	if end := b.Terminator(); end != nil {
		b.Values = append(b.Values[:len(b.Values)-1], v, end)
		return
	}
	b.Values = append(b.Values, v)
}

// AddEdge makes to the next successor. The caller extends the phis of to.
func (b *Block) AddEdge(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
}

// PredIndex returns the position of pred among the predecessors, and so in each phi, or -1.
func (b *Block) PredIndex(pred *Block) int {
	const fewPreds = 16
	if len(b.Preds) <= fewPreds {
		return slices.Index(b.Preds, pred)
	}
	// Passes meet the cases of a switch one after another, so the search spreads from its last answer.
	last := min(int(b.lastFound.Load()), len(b.Preds)-1)
	for distance := range len(b.Preds) {
		for _, i := range [...]int{last - distance, last + 1 + distance} {
			if 0 <= i && i < len(b.Preds) && b.Preds[i] == pred {
				b.lastFound.Store(int32(i))
				return i
			}
		}
	}
	return -1
}

// ReplacePred lets the edge from old, with its phi arguments, come from another block. The caller mends the successors.
func (b *Block) ReplacePred(old, with *Block) { b.Preds[b.PredIndex(old)] = with }

// RemovePred drops pred and its phi arguments. The caller mends the successors of pred.
func (b *Block) RemovePred(pred *Block) {
	i := b.PredIndex(pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, v := range b.Values {
		if v.Op == OpPhi {
			v.Args = slices.Delete(v.Args, i, i+1)
		}
	}
}

// SplitEdge puts a new block, which only jumps, on the edge to a successor.
func (b *Block) SplitEdge(to *Block) *Block {
	middle := b.Func.NewBlock()
	middle.Append(b.Func.NewValue(OpJump, Void))
	middle.Preds, middle.Succs = []*Block{b}, []*Block{to}
	b.Succs[slices.Index(b.Succs, to)] = middle
	to.ReplacePred(b, middle)
	return middle
}

// SplitAt moves Values[i:] and the successors to a new block, and leaves b open.
func (b *Block) SplitAt(i int) *Block {
	rest := b.Func.NewBlock()
	rest.Cold = b.Cold
	rest.Values, b.Values = b.Values[i:], b.Values[:i:i]
	for _, v := range rest.Values {
		v.Block = rest
	}
	rest.Succs, b.Succs = b.Succs, nil
	for _, succ := range rest.Succs {
		succ.ReplacePred(b, rest)
	}
	return rest
}
