package opt

import "github.com/weftcl/weft/internal/ir"

// This file treats values as the little-endian bytes that they would be in memory.

// partType returns a type for size bytes at an offset in t: its own lanes if they line up, else an integer or bytes.
func partType(t ir.Type, offset, size int) ir.Type {
	switch lane := t.ElemSize(); {
	case offset%lane == 0 && size%lane == 0:
		return t.Vector(size / lane)
	case size <= 8 && isPowerOfTwo(uint64(size)):
		return ir.Int(8 * size)
	}
	return ir.I8.Vector(size)
}

// reinterpret gives x another type of the same size.
func (s *folder) reinterpret(t ir.Type, x *ir.Value) *ir.Value {
	switch {
	case t == x.Type:
		return x
	case t.IsPtr() == x.Type.IsPtr():
		return s.Bitcast(t, x)
	case t.IsPtr():
		return s.Emit(ir.OpIntToPtr, t, s.Bitcast(ir.I64, x))
	}
	return s.Bitcast(t, s.Emit(ir.OpPtrToInt, ir.I64, x))
}

// isInLane reports whether a part of type t at an offset is an integer's worth of one lane of whole.
func isInLane(whole ir.Type, offset int, t ir.Type) bool {
	return offset%whole.ElemSize()+t.Size() <= whole.ElemSize() && isPowerOfTwo(uint64(t.Size()))
}

// extractBytes returns the part of x, of type t, at an offset.
func (s *folder) extractBytes(x *ir.Value, offset int, t ir.Type) *ir.Value {
	size, lane := t.Size(), x.Type.ElemSize()
	switch {
	case size == x.Type.Size():
		return s.reinterpret(t, x)
	case offset%lane == 0 && size%lane == 0:
		return s.reinterpret(t, s.Extract(x, offset/lane, size/lane))
	case isInLane(x.Type, offset, t):
		word := s.reinterpret(ir.Int(8*lane), s.Extract(x, offset/lane, 1))
		return s.reinterpret(t, s.Emit(ir.OpTrunc, ir.Int(8*size), s.BinaryInt(ir.OpLShr, word, int64(offset%lane*8))))
	}
	return s.extractBytes(s.reinterpret(ir.I8.Vector(x.Type.Size()), x), offset, t)
}

// insertBytes returns x with part, which is smaller, in place of the bytes at an offset.
func (s *folder) insertBytes(x *ir.Value, offset int, part *ir.Value) *ir.Value {
	t, size := x.Type, part.Type.Size()
	lane := t.ElemSize()
	switch first, lanes := offset/lane, size/lane; {
	case offset%lane == 0 && size == lane:
		return s.EmitAux(ir.OpInsert, t, uint64(first), x, s.reinterpret(t.Elem(), part))
	case offset%lane == 0 && size%lane == 0:
		var parts []*ir.Value
		if first > 0 {
			parts = append(parts, s.Extract(x, 0, first))
		}
		parts = append(parts, s.reinterpret(t.Vector(lanes), part))
		if rest := t.Len() - first - lanes; rest > 0 {
			parts = append(parts, s.Extract(x, first+lanes, rest))
		}
		return s.Concat(parts...)
	case isInLane(t, offset, part.Type):
		word, shift := s.reinterpret(ir.Int(8*lane), s.Extract(x, first, 1)), int64(offset%lane*8)
		field := s.BinaryInt(ir.OpShl, s.Emit(ir.OpZExt, word.Type, s.reinterpret(ir.Int(8*size), part)), shift)
		word = s.Binary(ir.OpOr, s.BinaryInt(ir.OpAnd, word, int64(^(lowBits(8*size)<<shift))), field)
		if !t.IsVector() {
			return s.reinterpret(t, word)
		}
		return s.insertBytes(x, first*lane, word)
	}
	return s.reinterpret(t, s.insertBytes(s.reinterpret(ir.I8.Vector(t.Size()), x), offset, part))
}

// joinBytes returns the value of type t that is made of the parts, end to end.
func (s *folder) joinBytes(t ir.Type, parts []*ir.Value) *ir.Value {
	sizes := t.ElemSize()
	for _, part := range parts {
		sizes |= part.Type.Size()
	}
	lane := partType(t, 0, sizes&-sizes)
	for i, part := range parts {
		parts[i] = s.reinterpret(lane.Vector(part.Type.Size()/lane.Size()), part)
	}
	return s.reinterpret(t, s.Concat(parts...))
}
