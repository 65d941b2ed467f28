package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// The order in which work-items and the iterations of their loops are visited decides how well memory is
// used. Work-items do not depend on each other between barriers, so any order is right.

// transposeGain is how much cheaper lanes along dimension 1 must be, as they cannot span groups.
const transposeGain = 1.5

// tryTransposing runs the lanes along dimension 1 if memory is contiguous that way. It returns the
// estimate for the order that it chose.
func (p *program) tryTransposing(k *kernel, current estimate) estimate {
	column := k.LocalSize[1]
	if k.AnyShape {
		column = baseWidth
	}
	if k.walk == walkFlat || column < baseWidth/2 {
		return current
	}
	k.swapPositions()
	swapped := p.estimate(k)
	swapped.inLanes *= float64(baseWidth) / float64(min(column, baseWidth))
	if swapped.inLanes*transposeGain > min(current.inLanes, current.alone) {
		k.swapPositions()
		return current
	}
	k.walk = walkRows
	p.remarks = append(p.remarks, Remark{k.Pos, "lanes run along dimension 1"})
	return swapped
}

func (k *kernel) swapPositions() {
	positions := k.Params[k.numArgs+int(inputPosition):]
	positions[0], positions[1] = positions[1], positions[0]
	positions[0].Aux, positions[1].Aux = positions[1].Aux, positions[0].Aux
	k.axes[0], k.axes[1] = k.axes[1], k.axes[0]
}

// rowsShareLines reports whether a region gathers or scatters in global memory at places that the next
// row uses too, as a transposition does. The cache may not hold the lines of a whole row until then.
func (p *program) rowsShareLines(k *kernel, r *region) bool {
	if r.bound != nil || k.walk == walkFlat || k.LocalSize[k.axes[1]] < 2 || k.rowLength() <= r.width {
		return false
	}
	var down *analysis
	return containsValue(r.Func, func(v *ir.Value) bool {
		if v.Op == ir.OpCall || !r.wide.isIrregular(v) || v.Args[0].Type.Space != ir.SpaceGlobal {
			return false
		}
		if down == nil {
			params := k.paramShapes(r.Func, uniform)
			params[k.numArgs+int(inputPosition)+1] = consecutive
			down = p.analyze(r.flow, baseWidth, params, r.wide.mayGuess)
		}
		address := down.argShape(v, 0)
		return !address.isVarying() && max(address.stride, -address.stride) < cacheLine
	})
}

// stripLength is the number of iterations that one work-item runs before the next has its turn.
const stripLength = 16

// tryStripMining cuts a loop that walks down the columns of a matrix into strips, with a barrier between
// them, so that the group uses each row while it is in the cache (Kim et al. 2015). That is needed only
// where the work-items that run together, width of them, cover at most little bytes of a row.
func (p *program) tryStripMining(k *kernel, a *analysis, width, little int) {
	if k.hasBarriers || k.rowLength() < 2*width || len(a.loops.Loops) != 1 {
		return
	}
	loop := a.loops.Loops[0]
	walksColumn := func(v *ir.Value) bool {
		return v.Op == ir.OpLoad && a.loops.Contains(loop, v.Block) && v.Args[0].Type.Space == ir.SpaceGlobal &&
			a.argShape(v, 0).stride == int64(v.Type.Size()) && width*v.Type.Size() <= little &&
			a.farStep(v.Args[0], loop) != nil
	}
	if !containsValue(k.Func, walksColumn) || p.analyzeGroup(k, a.flow).divergent[loop.Index] {
		return
	}
	stripMine(loop)
	k.hasBarriers = true
	if k.walk == walkAcross {
		k.walk = walkRows
	}
	p.remark(loop.Header.Terminator(), "the group runs this loop in strips")
}

// stripMine wraps a loop in another, which starts with a barrier and is resumed every stripLength turns.
func stripMine(loop *ir.Loop) {
	header, latch := loop.Header, loop.Latches[0]
	back := header.PredIndex(latch)
	strip := header.Preds[1-back].SplitEdge(header)
	for _, phi := range header.Phis() {
		phi.Args[1-back] = strip.NewPhi(phi.Type, phi.Args[1-back], phi.Args[back])
	}
	b := ir.NewBuilder(strip)
	b.Emit(ir.OpBarrier, ir.Void)
	left := header.NewPhi(ir.I32, slices.Repeat([]*ir.Value{b.ConstInt(ir.I32, stripLength)}, 2)...)
	b.Block = latch
	left.Args[back] = b.BinaryInt(ir.OpAdd, left, -1)
	more := b.BinaryInt(ir.OpNe, left.Args[back], 0)
	latch.Terminator().Reset(ir.OpBranch, more)
	latch.AddEdge(strip)
}
