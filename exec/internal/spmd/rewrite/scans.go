package rewrite

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/ir"
)

// Running totals of integers. Each lane first runs its iteration from the identity, which gives what it adds. A scan of
// those in four steps (Hillis and Steele 1986) then gives every lane its start, and the vector part takes that for the phi:
//
//	for (k = 0; k < n; k++)                  at[0..16] = kept + scan(a[k..k+16] > 0);
//		if (a[k] > 0) b[kept++] = a[k];  =>  where (a[k..k+16] > 0) b[at[0..16]] = a[k..k+16];

// emitScan fills the cell of a scan for one run, and moves its total on.
func (v *vectorLoop) emitScan(s plan.Scan, total *ir.Var, first *ir.Value) {
	b, t := v.b, s.Phi.Type
	terms := v.emitInLanes(first, func(p *vectorPart) *ir.Value {
		p.inputs[s.Phi] = identity(p.b, s.Op, t)
		part := &slicer{loop: v.IterationLoop, part: s.Part, b: p.b, input: p.input}
		part.emit()
		return part.operand(v.Next(s.Phi))
	})
	through := scan(b, s.Op, terms)
	var before *ir.Value
	if s.Op == ir.OpAdd {
		before = b.Binary(ir.OpSub, through, terms)
	} else {
		before = shiftUp(b, s.Op, through, 1)
	}
	b.Store(v.cells[s.Phi], b.Binary(s.Op, b.Read(total), before))
	b.Assign(total, b.Binary(s.Op, b.Read(total), lastInAll(b, through)))
}

func identity(b *ir.Builder, op ir.Op, t ir.Type) *ir.Value {
	bits, _ := ir.Identity(op, t.Elem())
	return b.Const(t, bits)
}

// scan combines each lane of x with those below it.
func scan(b *ir.Builder, op ir.Op, x *ir.Value) *ir.Value {
	for distance := 1; distance < x.Type.Len(); distance *= 2 {
		x = b.Binary(op, x, shiftUp(b, op, x, distance))
	}
	return x
}

// shiftUp moves the lanes of x up, and fills the lowest with the identity of op.
func shiftUp(b *ir.Builder, op ir.Op, x *ir.Value, distance int) *ir.Value {
	pattern := make(ir.Pattern, x.Type.Len())
	for lane := range pattern {
		pattern[lane] = uint16(len(pattern) + lane - distance)
	}
	return b.Shuffle(b.Concat(identity(b, op, x.Type), x), pattern)
}

func lastInAll(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Shuffle(x, slices.Repeat(ir.Pattern{uint16(x.Type.Len() - 1)}, x.Type.Len()))
}

// fold combines all lanes of x.
func fold(b *ir.Builder, op ir.Op, x *ir.Value) *ir.Value {
	for n := x.Type.Len() / 2; n > 0; n /= 2 {
		x = b.Binary(op, b.Extract(x, 0, n), b.Extract(x, n, n))
	}
	return x
}
