// Package split decides how IR vectors are divided among vector registers.
//
// Every lane takes four or eight bytes, so that one mask fits all the values of a work-item. Narrower
// integers lie in the low bits of their lane, with anything above them. A mask's lanes are all ones or
// all zeros, and as wide as the values compared until it meets a narrow one. The lanes of a register that
// lie beyond the end of a vector hold anything.
package split

import "github.com/weftcl/weft/internal/ir"

// The sizes of a lane in a register.
const (
	Narrow = 4
	Wide   = 8
)

// Shape is the layout of a vector. A scalar counts as one lane.
type Shape struct {
	Lanes, LaneBytes int
	PerPart          int // the lanes that fit a register
}

// Parts returns the number of registers.
func (s Shape) Parts() int { return (s.Lanes + s.PerPart - 1) / s.PerPart }

// First returns the first lane of a part.
func (s Shape) First(part int) int { return part * s.PerPart }

// Len returns the number of lanes in a part.
func (s Shape) Len(part int) int { return min(s.Lanes-s.First(part), s.PerPart) }

// Bytes returns how much of its register a part fills.
func (s Shape) Bytes(part int) int { return s.Len(part) * s.LaneBytes }

// Plan holds the layout of each value of a function.
type Plan struct {
	registerBytes int
	masks         []maskWidth
}

// maskWidth is a lattice: a value has the highest width among its mask arguments.
type maskWidth uint8

const (
	either maskWidth = iota // all lanes are equal
	wide
	narrow
)

// NewPlan lays out the values of f, whose blocks are in reverse postorder.
func NewPlan(f *ir.Func, registerBytes int) *Plan {
	p := &Plan{registerBytes: registerBytes, masks: make([]maskWidth, f.NumValues())}
	for _, param := range f.Params {
		p.masks[param.ID] = narrow
	}
	var masks []*ir.Value
	anyWide := false
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Type.IsBool() && v.Type.IsVector() {
				masks = append(masks, v)
				anyWide = anyWide || v.Op.IsCompare() && v.Args[0].Type.Bits() == 64
			}
		}
	}
	for changed := anyWide; changed; {
		changed = false
		for _, v := range masks {
			width := p.infer(v)
			changed = changed || width != p.masks[v.ID]
			p.masks[v.ID] = width
		}
	}
	return p
}

func (p *Plan) infer(v *ir.Value) (width maskWidth) {
	switch {
	case v.Op.IsCompare() && v.Args[0].Type.Bits() == 64:
		return wide
	case v.Op == ir.OpSplat:
		return either
	case v.Op.IsCompare() || v.Op != ir.OpPhi && !v.Op.Is(ir.Lanewise):
		return narrow
	}
	for _, arg := range v.Args {
		if arg.Type.IsVector() {
			width = max(width, p.masks[arg.ID])
		}
	}
	return width
}

// Shape returns the layout of v.
func (p *Plan) Shape(v *ir.Value) Shape {
	if p.masks[v.ID] == wide {
		return p.Layout(v.Type.Len(), Wide)
	}
	return p.ShapeOf(v.Type)
}

// ShapeOf returns the layout of a type in calls, and of any value that is not a mask.
func (p *Plan) ShapeOf(t ir.Type) Shape { return p.Layout(t.Len(), max(t.ElemSize(), Narrow)) }

// Layout returns the shape with the given lanes.
func (p *Plan) Layout(lanes, laneBytes int) Shape {
	return Shape{Lanes: lanes, LaneBytes: laneBytes, PerPart: p.registerBytes / laneBytes}
}
