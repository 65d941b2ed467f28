package check

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// encoder turns an initializer into bytes and addresses.
type encoder struct {
	*checker
	data      []byte
	addresses map[int64]address // by offset
}

// encode gives g the value of init. If a part of that is not constant, it returns the part and leaves g alone.
func (c *checker) encode(g *ir.Global, init *typed.Init) typed.Expr {
	out := encoder{checker: c, addresses: map[int64]address{}}
	if culprit := out.parts(0, init); culprit != nil {
		return culprit
	}
	g.Data = out.data
	for _, offset := range slices.Sorted(maps.Keys(out.addresses)) {
		at := out.addresses[offset]
		g.Relocs = append(g.Relocs, ir.Reloc{Offset: offset, Addend: at.offset, Target: at.base})
	}
	return nil
}

func (out *encoder) parts(base int64, init *typed.Init) typed.Expr {
	for _, part := range init.Parts {
		start, end := base+part.Offset, base+part.Offset+part.Size
		for offset := start; offset < min(end, int64(len(out.data))); offset++ {
			out.data[offset] = 0
			delete(out.addresses, offset)
		}
		if part.Value == nil {
			continue
		}
		if growth := end - int64(len(out.data)); growth > 0 {
			if out.constantBytes += growth; out.constantBytes > MaxObjectSize {
				out.fail(part.Value, "the program has more than %d bytes of constant data", MaxObjectSize)
				return nil
			}
			out.data = append(out.data, make([]byte, growth)...)
		}
		if !out.put(start, end, part.Value) {
			return part.Value
		}
	}
	return nil
}

func (out *encoder) put(start, end int64, e typed.Expr) bool {
	t := e.Type()
	switch k, folded := e.(*typed.Const); {
	case folded && !t.IsVector():
		putLanes(out.data[start:end], t, k.Bits)
		return true
	case t.IsAggregate():
		return out.copy(start, end, e)
	case t.IsPointer() || t.Size() == 8 && t.IsInteger():
		if at, ok := addressIn(e); ok && at.base != nil {
			out.addresses[start] = at
			return true
		}
	}
	value := lanesOf(e)
	putLanes(out.data[start:end], t, value...)
	return value != nil
}

func (out *encoder) copy(start, end int64, e typed.Expr) bool {
	if load, ok := e.(*typed.Load); ok {
		e = load.X
	}
	if literal, ok := e.(*typed.Literal); ok {
		return out.parts(start, literal.Init) == nil
	}
	from, ok := locate(e)
	if !ok || !from.read(out.data[start:end]) {
		return false
	}
	for _, r := range from.base.Relocs {
		if offset := r.Offset - from.offset + start; offset >= start && offset < end {
			out.addresses[offset] = address{r.Target, r.Addend}
		}
	}
	return true
}

func putLanes(to []byte, t *types.Type, lanes ...uint64) {
	size := int(t.LaneSize())
	for i, bits := range lanes {
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], bits)
		copy(to[i*size:], word[:size])
	}
}

func getLanes(from []byte, t *types.Type) []uint64 {
	size, lanes := int(t.LaneSize()), make([]uint64, max(t.Lanes, 1))
	for i := range lanes {
		var word [8]byte
		copy(word[:size], from[i*size:])
		lanes[i] = binary.LittleEndian.Uint64(word[:])
	}
	return lanes
}
