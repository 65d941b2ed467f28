package mir

import "slices"

// Layout is the order in which the blocks of an allocated function are emitted.
type Layout struct {
	Order []*Block
	// By block index: where a jump to the block should go, and whether the block starts an inner loop.
	Target  []*Block
	Aligned []bool
}

// Lay orders the blocks: cold ones last, those that only jump left out, and each loop turned so that
// an iteration takes one branch.
//
//	top: test, or leave; body; jump top    =>    jump test; top: body; test, and go to top
func (f *Func) Lay() *Layout {
	l := &Layout{Target: slices.Clone(f.Blocks), Aligned: make([]bool, len(f.Blocks))}
	for _, b := range slices.Backward(f.Blocks[1:]) {
		if len(b.Code) == 1 && len(b.Succs) == 1 && l.resolve(b.Succs[0]) != b {
			l.Target[b.Index] = l.resolve(b.Succs[0])
		}
	}
	for _, b := range f.Blocks {
		l.Target[b.Index] = l.resolve(b)
	}
	l.addHot(f.Blocks, nil)
	for _, b := range f.Blocks {
		if b.Cold && l.Target[b.Index] == b {
			l.Order = append(l.Order, b)
		}
	}
	return l
}

func (l *Layout) resolve(b *Block) *Block {
	for l.Target[b.Index] != b {
		b = l.Target[b.Index]
	}
	return b
}

func (l *Layout) addHot(blocks []*Block, loop *Loop) {
	start := len(l.Order)
	for len(blocks) > 0 {
		b, n := blocks[0], 1
		if b.Loop != loop {
			n += int(b.Loop.Last.Index - b.Index)
			l.addHot(blocks[:n], b.Loop)
		} else if !b.Cold && l.Target[b.Index] == b {
			l.Order = append(l.Order, b)
		}
		blocks = blocks[n:]
	}
	if body := l.Order[start:]; loop != nil && len(body) > 0 {
		l.rotate(loop, body)
		l.Aligned[body[0].Index] = l.Aligned[body[0].Index] || loop.Innermost
	}
}

// rotate turns a loop that ends by jumping to its top until it ends with a test that leaves it.
func (l *Layout) rotate(loop *Loop, body []*Block) {
	last := body[len(body)-1]
	if len(last.Succs) != 1 || l.Target[last.Succs[0].Index] != body[0] {
		return
	}
	for i := len(body) - 2; i >= 0; i-- {
		if b := body[i]; b.Loop == loop && slices.ContainsFunc(b.Succs, func(s *Block) bool { return b.Leaves(s) && !s.Cold }) {
			slices.Reverse(body[:i+1])
			slices.Reverse(body[i+1:])
			slices.Reverse(body)
			return
		}
	}
}
