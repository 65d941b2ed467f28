package backend

import (
	"iter"

	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

// Walk leads an emitter through an allocated function. From the stack pointer up, its frame holds the
// outgoing arguments, the spill slots, the variables, and what the emitter needs in order to return.
type Walk struct {
	IsEntry    bool
	FrameBytes int32                   // a multiple of the image's FrameAlign
	Areas      [mir.Incoming + 1]int32 // where each starts in the frame
	// Block is being emitted, and Next, unless nil, will follow it.
	Block, Next *mir.Block

	image    *Image
	index    int
	source   *mir.Func
	layout   *mir.Layout
	firstTag int32
}

// NewWalk lays out the function with the given index, and keeps linkBytes at the top of its frame.
func (im *Image) NewWalk(index int, f *mir.Func, linkBytes int64) *Walk {
	w := &Walk{IsEntry: im.isEntry(index), image: im, index: index, source: f, layout: f.Lay(), firstTag: int32(len(im.positions))}
	im.positions = append(im.positions, f.Positions...)
	locals := ir.AlignUp(f.OutgoingBytes+f.SpillBytes, im.FrameAlign)
	w.FrameBytes = int32(ir.AlignUp(locals+f.LocalBytes+linkBytes, im.FrameAlign))
	w.Areas[mir.Spills], w.Areas[mir.Locals], w.Areas[mir.Incoming] = int32(f.OutgoingBytes), int32(locals), w.FrameBytes
	w.needStack(0)
	return w
}

func (w *Walk) needStack(below int64) {
	bytes := &w.image.stackBytes[w.index]
	*bytes = max(*bytes, w.image.FrameAlign+int64(w.FrameBytes)+below)
}

// ExpectedLines returns about how many instructions the function will take.
func (w *Walk) ExpectedLines() int {
	size := 0
	for _, b := range w.source.Blocks {
		size += len(b.Code)
	}
	return size + size/8 + 16
}

// Blocks yields the blocks in order, each with whether it starts an inner loop.
func (w *Walk) Blocks() iter.Seq2[*mir.Block, bool] {
	return func(yield func(*mir.Block, bool) bool) {
		for i, b := range w.layout.Order {
			w.Block, w.Next = b, nil
			if i+1 < len(w.layout.Order) {
				w.Next = w.layout.Order[i+1]
			}
			if !yield(b, w.layout.Aligned[b.Index]) {
				return
			}
		}
	}
}

// InHotLoop reports whether the block is in a loop and not cold.
func (w *Walk) InHotLoop() bool { return w.Block.Loop != nil && !w.Block.Cold }

// Visit takes note of an instruction of the block, and returns the tag for its lines.
func (w *Walk) Visit(p *mir.Placed) (tag int32) {
	switch {
	case p.Op == w.image.Target.Call:
		w.needStack(w.image.stackBytes[p.Imm])
	case p.Op == mir.Spill && w.InHotLoop() && w.Block.Loop.Innermost:
		w.image.spills = append(w.image.spills, w.source.Positions[w.source.PosOf(p)])
	}
	return w.firstTag + w.source.PosOf(p)
}

// Successor returns where control goes from the block along an edge.
func (w *Walk) Successor(edge int) *mir.Block { return w.layout.Target[w.Block.Succs[edge].Index] }

// Branch says where the block's conditional jump goes, where control goes otherwise, and whether the jump
// is taken if the condition is false.
func (w *Walk) Branch() (taken, other *mir.Block, negated bool) {
	ifTrue, ifFalse := w.Successor(0), w.Successor(1)
	if ifTrue == w.Next || ifFalse != w.Next && ifFalse.Frequency > ifTrue.Frequency {
		return ifFalse, ifTrue, true
	}
	return ifTrue, ifFalse, false
}
