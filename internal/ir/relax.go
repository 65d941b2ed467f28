package ir

import "math"

// Relax does to a new value what fast math allows: a division by a constant becomes a multiplication.
// Only front ends call it. A pass that did would give other bits than the interpreter, and than other variants.
func (b *Builder) Relax(v *Value) {
	if v.Op != OpFDiv {
		return
	}
	if reciprocal, ok := v.Args[1].Reciprocal(); ok {
		v.Reset(OpFMul, v.Args[0], b.ConstFloat(v.Type, reciprocal))
	}
}

// Reciprocal returns 1/v, if v is a floating-point constant and both are normal numbers in single precision.
func (v *Value) Reciprocal() (reciprocal float64, ok bool) {
	if !v.IsConst() {
		return 0, false
	}
	reciprocal = 1 / v.Type.Float(v.Aux)
	return reciprocal, math.Abs(reciprocal) >= 0x1p-126 && math.Abs(reciprocal) <= 0x1p126
}
