package opt

import "github.com/weftcl/weft/internal/ir"

// Scalarization. Every explicit vector gets a scalar for each lane, so that the vectorizer can give all its lanes to
// work-items. Moves between lanes then cost nothing. A vector stays whole only where it meets memory, a call or a return:
//
//	%v = load f32x2 %p              %v = load f32x2 %p
//	%w = fadd f32x2 %v, %v    =>    %x = extract %v [0]; %y = extract %v [1]
//	store %p, %w                    store %p, (concat (fadd %x, %x), (fadd %y, %y))

type scalarizer struct {
	*folder
	lanes [][]*ir.Value // by value ID
	phis  []*ir.Value
}

func scalarize(f *function) bool {
	if !usesVectors(f) {
		return false
	}
	s := scalarizer{folder: f.startFolding(nil), lanes: make([][]*ir.Value, f.NumValues())}
	for _, b := range f.Blocks {
		values := b.Values
		s.Block, b.Values = b, nil
		if b == f.Entry() {
			for _, param := range f.Params {
				s.takeApart(param)
			}
		}
		for _, v := range values {
			v.ResolveArgs()
			s.Pos = v.Pos
			s.split(v)
		}
	}
	for _, phi := range s.phis {
		for i, lane := range s.lanes[phi.ID] {
			for _, arg := range phi.Args {
				lane.Args = append(lane.Args, s.lane(arg, i))
			}
		}
	}
	f.Sweep()
	return true
}

func usesVectors(f *function) bool {
	for v := range f.Values {
		if v.HasVectors() {
			return true
		}
	}
	return false
}

// lane returns lane i of v. A scalar stands for all lanes.
func (s *scalarizer) lane(v *ir.Value, i int) *ir.Value {
	switch {
	case !v.Type.IsVector():
		return v
	case isLiteral(v):
		return s.Extract(v, i, 1)
	}
	return s.lanes[v.ID][i]
}

func (s *scalarizer) allLanes(v *ir.Value) []*ir.Value {
	return makeLanes(v.Type, func(i int) *ir.Value { return s.lane(v, i) })
}

func makeLanes(t ir.Type, lane func(int) *ir.Value) []*ir.Value {
	lanes := make([]*ir.Value, t.Len())
	for i := range lanes {
		lanes[i] = lane(i)
	}
	return lanes
}

// takeApart extracts the lanes of a vector that stays whole.
func (s *scalarizer) takeApart(v *ir.Value) {
	if v.Type.IsVector() {
		s.lanes[v.ID] = makeLanes(v.Type, func(i int) *ir.Value { return s.Extract(v, i, 1) })
	}
}

func (s *scalarizer) split(v *ir.Value) {
	switch {
	case !v.HasVectors():
		s.Block.Values = append(s.Block.Values, v)
	case v.Op == ir.OpPhi:
		s.phis = append(s.phis, v)
		s.lanes[v.ID] = makeLanes(v.Type, func(int) *ir.Value { return s.Emit(ir.OpPhi, v.Type.Elem()) })
	case !v.Op.Is(ir.Pure):
		for i, arg := range v.Args {
			if arg.Type.IsVector() {
				v.Args[i] = s.Concat(s.allLanes(arg)...)
			}
		}
		s.Block.Values = append(s.Block.Values, v)
		s.takeApart(v)
	case v.Type.IsVector():
		s.lanes[v.ID] = s.compute(v)
	default:
		v.ReplaceWith(s.compute(v)[0])
	}
}

// compute returns the lanes of a pure operation.
func (s *scalarizer) compute(v *ir.Value) []*ir.Value {
	x := v.Args[0]
	if v.Op == ir.OpConcat {
		var lanes []*ir.Value
		for _, part := range v.Args {
			lanes = append(lanes, s.allLanes(part)...)
		}
		return lanes
	}
	return makeLanes(v.Type, func(i int) *ir.Value {
		switch v.Op {
		case ir.OpSplat:
			return x
		case ir.OpExtract:
			return s.lane(x, int(v.Aux)+i)
		case ir.OpInsert:
			return pick(i == int(v.Aux), v.Args[1], s.lane(x, i))
		case ir.OpShuffle:
			return s.lane(x, int(v.Pattern()[i]))
		case ir.OpAny, ir.OpAll:
			return s.reduce(pick(v.Op == ir.OpAny, ir.OpOr, ir.OpAnd), s.allLanes(x))
		case ir.OpMaskBits:
			return s.pack(ir.I64, s.allLanes(x))
		case ir.OpBitcast:
			return s.recast(v.Type.Elem(), x, i)
		}
		var args [3]*ir.Value
		for j, arg := range v.Args {
			args[j] = s.lane(arg, i)
		}
		return s.EmitLike(v, v.Type.Elem(), args[:len(v.Args)]...)
	})
}

func (s *scalarizer) reduce(op ir.Op, lanes []*ir.Value) *ir.Value {
	result := lanes[0]
	for _, lane := range lanes[1:] {
		result = s.Binary(op, result, lane)
	}
	return result
}

// pack sets integers or truth values side by side in an integer of type t, the first lowest.
func (s *scalarizer) pack(t ir.Type, fields []*ir.Value) *ir.Value {
	for i, field := range fields {
		fields[i] = s.BinaryInt(ir.OpShl, s.Emit(ir.OpZExt, t, field), int64(i*field.Type.Bits()))
	}
	return s.reduce(ir.OpOr, fields)
}

// recast returns lane i, of type t, of a Bitcast of x.
func (s *scalarizer) recast(t ir.Type, x *ir.Value, i int) *ir.Value {
	size, from := t.Size(), x.Type.ElemSize()
	if size <= from {
		return s.extractBytes(s.lane(x, i*size/from), i*size%from, t)
	}
	fields := makeLanes(t.Vector(size/from), func(j int) *ir.Value { return s.Bitcast(ir.Int(8*from), s.lane(x, i*size/from+j)) })
	return s.Bitcast(t, s.pack(ir.Int(8*size), fields))
}
