package rewrite

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/exec/internal/spmd/widen"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// The two parts of a distributed loop. The vector part is made as a function of one lane, which package widen then
// emits for all, just as it does for work-items. What differs between lanes enters and leaves it through cells: private
// memory with an element for each lane, and a row for each component. Promotion turns most of them into vectors.

// vectorPart is the function of one lane, as it is being made.
type vectorPart struct {
	loop *vectorLoop
	b    *ir.Builder
	lane *ir.Value // its first parameter
	// first is the number of the iteration in lane 0, and args are what the vector loop passes.
	first *ir.Value
	args  []*ir.Value
	// inputs holds what stands for the values that the part does not compute, and handed the latest of those that it hands on.
	inputs map[*ir.Value]*ir.Value
	handed map[*ir.Value]*ir.Var
	holds  *ir.Var // that the guesses are right in this lane
}

// emitInLanes emits the function that build makes, and returns its result in all lanes.
func (v *vectorLoop) emitInLanes(first *ir.Value, build func(*vectorPart) *ir.Value) *ir.Value {
	f := ir.NewFunc("iteration", ir.Void, ir.I32)
	p := &vectorPart{
		loop: v, b: ir.NewBuilder(f.NewBlock()), lane: f.Params[0], first: first, args: []*ir.Value{v.b.Const(ir.I32, 0)},
		inputs: map[*ir.Value]*ir.Value{}, handed: map[*ir.Value]*ir.Var{},
	}
	result := build(p)
	f.Result = result.Type
	p.b.Return(result)
	p.b.Finish()
	v.prepareForLanes(f)
	shapes := slices.Repeat([]shape.Shape{shape.Uniform}, len(f.Params))
	shapes[0] = shape.Consecutive
	body := widen.Body{Shapes: v.k.Program.Analyze(f, shape.Lanes{Width: plan.IterationLanes, Params: shapes})}
	return v.code.Lanes(v.b, body, p.args, nil)
}

// prepareForLanes splits the explicit vectors of f, and lets it call copies that are prepared likewise.
func (w *widening) prepareForLanes(f *ir.Func) {
	for v := range f.Values {
		if v.Op != ir.OpCall {
			continue
		}
		if callee := v.Callee(); w.callees[callee] == nil {
			w.callees[callee] = callee.Clone()
			w.prepareForLanes(w.callees[callee])
		}
		v.Sym = w.callees[v.Callee()]
	}
	opt.Scalarize(f, w.k.Instruments)
	w.k.Normalize(f, false)
}

// build returns whether the guesses hold.
func (p *vectorPart) build() *ir.Value {
	v, b := p.loop, p.b
	p.holds = b.Declare(b.Const(ir.Bool, 1))
	for _, x := range v.Handed {
		p.handed[x] = ir.NewVar(x.Type)
	}
	s := &slicer{loop: v.IterationLoop, part: v.Vector, b: b, input: p.input, copied: p.noteCopy}
	s.emit()
	for _, x := range v.Handed {
		storeLane(b, p.pass(v.handed[x]), p.lane, b.Read(p.handed[x]))
	}
	for _, sum := range v.sums {
		for _, kept := range sum.subtotals {
			storeLane(b, p.pass(kept.cell), p.lane, b.Read(kept.value))
		}
	}
	for _, phi := range v.Header.Phis() {
		switch cell := v.cells[phi]; {
		case slices.ContainsFunc(v.Scans, func(s plan.Scan) bool { return s.Phi == phi }):
		case cell != nil:
			storeLane(b, p.pass(cell), p.lane, s.operand(v.Next(phi)))
		case v.Guessed && slices.Contains(v.Carried, phi):
			p.require(haveSameBits(b, p.input(phi), s.operand(v.Next(phi))))
		}
	}
	return b.Read(p.holds)
}

func (p *vectorPart) noteCopy(original, duplicate *ir.Value) {
	if handed := p.handed[original]; handed != nil {
		p.b.Assign(handed, duplicate)
	}
	for _, sum := range p.loop.sums {
		if _, isUpdate := sum.Updates[original]; isUpdate {
			sum.check(p, original, duplicate)
		}
	}
}

func (p *vectorPart) require(condition *ir.Value) {
	p.b.Assign(p.holds, p.b.Binary(ir.OpAnd, p.b.Read(p.holds), condition))
}

// pass returns what stands in the part for a value of the vector loop.
func (p *vectorPart) pass(x *ir.Value) *ir.Value {
	if x.Op.Is(ir.Floating) && x.Op != ir.OpParam {
		return p.b.Import(x)
	}
	p.args = append(p.args, x)
	return p.b.AddParam(x.Type)
}

func (p *vectorPart) input(x *ir.Value) *ir.Value {
	if p.inputs[x] == nil {
		p.inputs[x] = p.makeInput(x)
	}
	return p.inputs[x]
}

func (p *vectorPart) makeInput(x *ir.Value) *ir.Value {
	v, entry := p.loop, ir.NewBuilder(p.b.Entry())
	switch carried := slices.Index(v.Carried, x); {
	case !v.Defines(x):
		return p.pass(x)
	case v.cells[x] != nil:
		return loadLane(entry, x.Type, p.pass(v.cells[x]), p.lane)
	case carried >= 0:
		return p.pass(v.b.Read(v.carried[carried]))
	}
	stride := v.stepOf(x)
	first, lane := advance(v.b, v.at(v.b.Const(ir.I64, 0), x), p.first, stride), p.lane
	if v.Reversed {
		lane = entry.EmitFlags(ir.OpSub, ir.NoSignedWrap, entry.Const(ir.I32, 0), lane)
	}
	return advance(entry, p.pass(first), lane, p.pass(stride))
}

// emitSerialPart emits a loop over the lanes.
func (v *vectorLoop) emitSerialPart(first *ir.Value) {
	b := v.b
	v.eachSerialLane(func(lane *ir.Value) {
		iteration, carried := b.Binary(ir.OpAdd, first, b.Emit(ir.OpZExt, ir.I64, lane)), map[*ir.Value]*ir.Value{}
		for i, phi := range v.Carried {
			carried[phi] = b.Read(v.carried[i])
		}
		s := &slicer{loop: v.IterationLoop, part: v.Serial, b: b, input: func(x *ir.Value) *ir.Value {
			switch {
			case carried[x] != nil:
				return carried[x]
			case v.Gate != nil && x == v.Gate.Condition:
				return b.Const(ir.Bool, v.Gate.Truth)
			case v.handed[x] != nil:
				return loadLane(b, x.Type, v.handed[x], lane)
			case v.cells[x] != nil: // a scan
				return loadLane(b, x.Type, v.cells[x], lane)
			}
			return v.at(iteration, x)
		}}
		s.emit()
		for i, phi := range v.Carried {
			b.Assign(v.carried[i], s.operand(v.Next(phi)))
		}
	})
}

// eachSerialLane leaves out the lanes that a gate stops.
func (v *vectorLoop) eachSerialLane(body func(lane *ir.Value)) {
	b := v.b
	if v.Gate == nil {
		b.CountTo(b.ConstInt(ir.I32, plan.IterationLanes), body)
		return
	}
	passed := b.BinaryInt(ir.OpEq, b.Load(lanesOf(ir.I32), v.handed[v.Gate.Condition]), int64(v.Gate.Truth))
	done := b.AddBlock()
	b.LeaveUnless(b.Emit(ir.OpAny, ir.Bool, passed), done)
	widen.SearchLanes(b, passed, body, done)
	b.Block = done
}

func haveSameBits(b *ir.Builder, x, y *ir.Value) *ir.Value {
	same := make([]*ir.Value, x.Type.Len())
	for i := range same {
		p, q := b.Extract(x, i, 1), b.Extract(y, i, 1)
		if t := asInt(p.Type); t.IsBool() {
			same[i] = b.Not(b.Binary(ir.OpXor, p, q))
		} else {
			same[i] = b.Binary(ir.OpEq, b.Bitcast(t, p), b.Bitcast(t, q))
		}
	}
	return allOf(b, same...)
}

func lanesOf(t ir.Type) ir.Type { return widen.WideType(t, plan.IterationLanes) }

// elementOf returns the type in which a cell keeps one component.
func elementOf(t ir.Type) ir.Type {
	if t.IsBool() {
		return ir.I32
	}
	return t.Elem()
}

func newCell(b *ir.Builder, t ir.Type) *ir.Value {
	row := int64(elementOf(t).Size() * plan.IterationLanes)
	return b.Alloca(&ir.Variable{Name: "lanes", Size: row * int64(t.Len()), Align: min(row, 64)})
}

func laneAddress(b *ir.Builder, t ir.Type, cell, lane *ir.Value, component int) *ir.Value {
	size := int64(elementOf(t).Size())
	return b.PtrAdd(b.Offset(cell, int64(component)*size*plan.IterationLanes), lane, size)
}

func loadLane(b *ir.Builder, t ir.Type, cell, lane *ir.Value) *ir.Value {
	components := make([]*ir.Value, t.Len())
	for i := range components {
		components[i] = b.Load(elementOf(t), laneAddress(b, t, cell, lane, i))
		if t.IsBool() {
			components[i] = b.BinaryInt(ir.OpNe, components[i], 0)
		}
	}
	return b.Concat(components...)
}

func storeLane(b *ir.Builder, cell, lane, x *ir.Value) {
	for i := range x.Type.Len() {
		b.Store(laneAddress(b, x.Type, cell, lane, i), b.Convert(ir.OpZExt, elementOf(x.Type), b.Extract(x, i, 1)))
	}
}
