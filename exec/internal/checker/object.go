package checker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

// object is an argument or a variable.
type object struct {
	*interp.Object
	// ours marks the memory of printf, pipes and the like, which only built-ins touch.
	ours   bool
	layout *ir.Layout // of an element, if known

	space space
	// Its shadow is in table, from address on. Objects that share memory so share their shadow too.
	table   pageTable
	address uint64
	pages   []*page // those of table that it has used, from its first on
}

func (g *group) object(id interp.ObjectID) *object {
	if int(id) < len(g.objects) && g.objects[id] != nil {
		return g.objects[id]
	}
	o := &object{Object: g.machine.Object(id), space: global, table: g.pages}
	o.ours = o.Internal || o.Param != nil && o.Param.Pipe || strings.HasPrefix(o.Name, "__weft_")
	if o.Param != nil {
		o.layout = o.Param.Layout
	}
	o.address = abi.Address(o.Bytes)
	if o.Space == ir.SpaceLocal {
		o.space, o.table = local, pageTable{}
	}
	*at(&g.objects, int(id)) = o
	return o
}

func (o *object) name() string { return cmp.Or(o.Name, "an unnamed object") }

func (o *object) size() int64 {
	if o.Bytes != nil {
		return int64(len(o.Bytes))
	}
	return o.Size
}

// elemSize is 0 unless the object is known to be an array.
func (o *object) elemSize() int64 {
	if o.layout != nil {
		return o.layout.Size
	}
	return o.ElemSize
}

// split returns the element at an offset, which may be negative, and the offset in that.
func (o *object) split(offset int64) (index, rest int64) {
	size := o.elemSize()
	if size == 0 {
		return 0, offset
	}
	rest = (offset%size + size) % size
	return (offset - rest) / size, rest
}

// part names what lies at an offset as nearly as the source would: n, tile[3], bodies[2].mass.
func (o *object) part(offset, size int64) string {
	if o.Image != nil {
		return o.texel(offset, size)
	}
	name, whole := o.name(), o.size()
	index, rest := o.split(offset)
	if o.elemSize() != 0 {
		name, whole = fmt.Sprintf("%s[%d]", name, index), o.elemSize()
	}
	for layout := o.layout; layout != nil && size < whole; {
		step, inner, start := layout.InnerAt(rest)
		if inner == nil || rest+size > start+inner.Size {
			break
		}
		name, layout, whole, rest = name+step, inner, inner.Size, rest-start
	}
	switch {
	case rest != 0:
		return fmt.Sprintf("%s at byte %d of %s", inspect.Counted(size, "byte"), rest, name)
	case size > whole:
		return fmt.Sprintf("%s from %s on", inspect.Counted(size, "byte"), name)
	}
	return name
}

// scalarAt returns the start and size of the scalar that holds an offset. The size is 0 in padding, and in
// a union beyond its first byte, where a short member leaves the rest unused.
func scalarAt(layout *ir.Layout, offset int64) (start, size int64) {
	if layout.Scalar != "" && layout.Len == 1 {
		return 0, layout.Size
	}
	if layout.IsUnion() && offset == 0 {
		return 0, 1
	}
	if step, inner, base := layout.InnerAt(offset); inner != nil && !namesPadding(step) {
		start, size = scalarAt(inner, offset-base)
		return base + start, size
	}
	return 0, 0
}

// namesPadding reports whether a member is called what programmers call those that only fill a gap.
func namesPadding(member string) bool {
	name := strings.ToLower(strings.Trim(member, "._0123456789"))
	return slices.Contains([]string{"pad", "padding", "dummy", "filler", "reserved", "unused"}, name)
}

// extent says how large the object is and where: "16 elements of 4 bytes in global memory".
func (o *object) extent() string {
	size := inspect.Counted(o.size(), "byte")
	if elem := o.elemSize(); elem > 1 && o.size()%elem == 0 {
		size = inspect.Counted(o.size()/elem, "element") + " of " + inspect.Counted(elem, "byte")
	}
	return fmt.Sprintf("%s in %v memory", size, o.Space)
}

func (o *object) describe(offset int64) *inspect.Object {
	index, _ := o.split(offset)
	d := &inspect.Object{Name: o.Name, Space: o.Space.String(), Size: o.size(), Offset: offset, Index: index, Length: 1}
	if o.elemSize() != 0 {
		d.Length = o.size() / o.elemSize()
	}
	return d
}

// declaration points at a variable, and is nil for an argument.
func (o *object) declaration() *inspect.Related {
	if o.Pos == nil {
		return nil
	}
	return &inspect.Related{Message: o.name() + " is declared here", Place: inspect.PlaceOf(o.Pos)}
}
