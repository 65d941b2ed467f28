package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/ir"
)

// slicer copies a part of one iteration of a loop. A branch that is not in the part becomes a jump to where its ways meet.
type slicer struct {
	loop *plan.IterationLoop
	part map[*ir.Value]bool
	b    *ir.Builder
	// input gives what stands for a value that is not in the part, where it is used.
	input func(*ir.Value) *ir.Value
	// copied, unless nil, hears of each copy.
	copied func(original, duplicate *ir.Value)

	copies map[*ir.Value]*ir.Value
	blocks map[*ir.Block]*ir.Block
	phis   map[*ir.Value]*ir.Var
}

// emit leaves the builder at the end of the iteration.
func (s *slicer) emit() {
	s.copies, s.phis = map[*ir.Value]*ir.Value{}, map[*ir.Value]*ir.Var{}
	s.blocks = map[*ir.Block]*ir.Block{s.loop.Header: s.b.Block}
	for _, block := range s.loop.Blocks {
		if s.blocks[block] == nil {
			continue
		}
		s.b.Block = s.blocks[block]
		for _, v := range block.Values[:len(block.Values)-1] {
			if s.part[v] {
				s.copyValue(v)
			}
		}
		s.copyTerminator(block)
	}
	s.b.Block = s.blocks[s.loop.Latch()]
}

func (s *slicer) operand(v *ir.Value) *ir.Value {
	if s.part[v] {
		return s.copies[v]
	}
	return s.input(v)
}

func (s *slicer) copyValue(v *ir.Value) {
	s.b.Pos = v.Pos
	if v.Op == ir.OpPhi {
		s.copies[v] = s.b.Read(s.phis[v])
	} else {
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = s.operand(arg)
		}
		s.copies[v] = s.b.EmitLike(v, v.Type, args...)
	}
	if s.copied != nil {
		s.copied(v, s.copies[v])
	}
}

func (s *slicer) copyTerminator(block *ir.Block) {
	switch end := block.Terminator(); {
	case s.part[end]:
		s.b.Branch(s.operand(end.Args[0]), s.edge(block, block.Succs[0]), s.edge(block, block.Succs[1]))
	case block != s.loop.Latch():
		s.b.Jump(s.edge(block, s.loop.Flow.Join(block)))
	}
}

// edge sets the phis of a block for one way in, and returns its copy.
func (s *slicer) edge(from, to *ir.Block) *ir.Block {
	for _, phi := range to.Phis() {
		if !s.part[phi] {
			continue
		}
		if s.phis[phi] == nil {
			s.phis[phi] = ir.NewVar(phi.Type)
		}
		s.b.Assign(s.phis[phi], s.operand(phi.Args[to.PredIndex(from)]))
	}
	if s.blocks[to] == nil {
		s.blocks[to] = s.b.NewBlock()
		s.blocks[to].Cold = to.Cold
	}
	return s.blocks[to]
}
