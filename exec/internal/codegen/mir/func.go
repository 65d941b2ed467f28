package mir

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Func is a function in machine IR. It has the control flow of the IR function that it comes from.
type Func struct {
	Source *analysis.Func
	Target *Target
	// Blocks has each block after its dominators, and the blocks of a loop together.
	Blocks    []*Block
	Insts     []Inst
	Positions []*ir.Pos
	// The bytes that each area of the frame takes.
	LocalBytes, SpillBytes, OutgoingBytes int64

	bySource []*Block
	uses     []int32 // by value, as Prune counted them
}

// Block is a run of instructions, of which the last leaves it. A block with several successors
// is the only predecessor of each, and they have no phis.
type Block struct {
	Index        int32
	Source       *ir.Block
	Preds, Succs []*Block
	Phis         []PhiNode
	Insts        []Value
	Code         []Placed // the register allocator's result
	Loop         *Loop    // the innermost
	Cold         bool
	Frequency    float32 // an estimate, relative to the entry
}

// PhiNode is a Phi instruction with its arguments, one for each predecessor.
type PhiNode struct {
	Value Value
	Args  []Value
}

// Loop is a natural loop: the blocks from Header to Last.
type Loop struct {
	Header, Last *Block
	Before       *Block // the header's immediate dominator
	Parent       *Loop
	Innermost    bool
}

// Contains reports whether the block with that index is in the loop.
func (l *Loop) Contains(block int32) bool { return l.Header.Index <= block && block <= l.Last.Index }

// IsHeader reports whether b heads a loop.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.Header == b }

// Leaves reports whether going from b to succ leaves a loop.
func (b *Block) Leaves(succ *Block) bool { return b.Loop != nil && !b.Loop.Contains(succ.Index) }

// PredIndex returns the position of pred among the predecessors, and so in each phi.
func (b *Block) PredIndex(pred *Block) int { return b.Source.PredIndex(pred.Source) }

// Guesses at how often blocks run.
const (
	loopTrips     = 8
	coldFrequency = 1.0 / 4096
	maxFrequency  = 1e18
)

// NewFunc returns a function with an empty block for each block of source, whose edges it splits
// where moves may be needed.
func NewFunc(target *Target, source *ir.Func) *Func {
	splitEdges(source)
	f := &Func{
		Source: new(analysis.Program).Of(source), Target: target,
		Insts: make([]Inst, 1, guessSize(source)), Positions: []*ir.Pos{nil},
		Blocks: make([]*Block, 0, len(source.Blocks)), bySource: make([]*Block, source.NumBlocks()),
	}
	f.addBlocks(make([]Block, len(source.Blocks)), f.Source.Dominators().Order, f.Source.Loops(), nil, nil)
	edges := make([]*Block, 0, 4*len(f.Blocks))
	translate := func(blocks []*ir.Block) []*Block {
		for _, b := range blocks {
			edges = append(edges, f.BlockOf(b))
		}
		return slices.Clip(edges[len(edges)-len(blocks):])
	}
	for _, b := range f.Blocks {
		b.Preds, b.Succs = translate(b.Source.Preds), translate(b.Source.Succs)
		b.estimateFrequency()
	}
	return f
}

// guessSize returns about how many instructions f will take.
func guessSize(f *ir.Func) int {
	size := 32
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			size += 1 + v.Type.Size()/32
		}
	}
	return size + size/2
}

func splitEdges(f *ir.Func) {
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			if len(b.Succs) > 1 && (len(succ.Preds) > 1 || succ.Values[0].Op == ir.OpPhi) {
				b.SplitEdge(succ).Cold = succ.Cold
			}
		}
	}
}

// addBlocks appends the blocks of one loop, or of the function, keeping each inner loop together.
func (f *Func) addBlocks(storage []Block, order []*ir.Block, nest *ir.LoopNest, source *ir.Loop, loop *Loop) {
	for _, b := range order {
		switch inner := nest.Of(b); {
		case inner == source:
			block := &storage[len(f.Blocks)]
			*block = Block{Index: int32(len(f.Blocks)), Source: b, Loop: loop}
			f.Blocks, f.bySource[b.ID] = append(f.Blocks, block), block
		case inner.Header == b && inner.Parent == source:
			child := &Loop{Parent: loop, Before: f.BlockOf(f.Source.Dominators().Parent(b)), Innermost: true}
			f.addBlocks(storage, inner.Blocks, nest, inner, child)
			child.Header, child.Last = f.BlockOf(b), f.Blocks[len(f.Blocks)-1]
			if loop != nil && !b.Cold {
				loop.Innermost = false
			}
		}
	}
}

func (b *Block) estimateFrequency() {
	reachedHot := slices.ContainsFunc(b.Preds, func(pred *Block) bool { return pred.Index < b.Index && !pred.Cold })
	b.Cold = b.Index > 0 && (b.Source.Cold || !reachedHot)
	b.Frequency = 1
	if b.Cold {
		b.Frequency = coldFrequency
	}
	for loop := b.Loop; loop != nil && b.Frequency < maxFrequency; loop = loop.Parent {
		b.Frequency *= loopTrips
	}
}

// BlockOf returns the block that stands for an IR block.
func (f *Func) BlockOf(source *ir.Block) *Block { return f.bySource[source.ID] }

// Dominates reports whether every path to b passes a.
func (f *Func) Dominates(a, b *Block) bool {
	return a == b || f.Source.Dominators().Dominates(a.Source, b.Source)
}

// Info describes the opcode of an instruction other than a Phi.
func (f *Func) Info(in *Inst) *OpInfo { return &f.Target.Ops[in.Op] }

// PosOf returns the index in Positions of what p computes or spills. A constant is from nowhere in particular.
func (f *Func) PosOf(p *Placed) int32 {
	if in := &f.Insts[p.Value]; !in.Is(Constant) {
		return in.Pos
	}
	return 0
}
