package rewrite

import (
	"fmt"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// BundleGroups turns the kernel into one whose group is a bundle of the real ones. Dimension 0 of that counts the
// groups, and so makes the lanes, and dimension 1 counts the work-items of each. Their local memory is interleaved, so
// that equal indexes give one vector access. With 16 groups of 4:
//
//	get_local_id(0)                 local_id(1)
//	get_group_id(0)        =>       group_id(0) + local_id(0)
//	tile[i]                         tile[16*i + local_id(0)]
func BundleGroups(k *kernel.Kernel, bundle *plan.Bundle) {
	k.Remark(k.Func.Pos, fmt.Sprintf("%d work-groups run together, each in a lane", bundle.Groups))
	k.Member, k.LocalSize = k.LocalSize, [3]int{bundle.Groups, k.GroupSize(), 1}
	k.Arena.Groups = int64(bundle.Groups)
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) {
		if id := (member{b, v.Type, k.Member}).answer(v); id != nil {
			v.ReplaceWith(id)
		}
	})
	interleaveLocalMemory(k, bundle)
}

// member emits the IDs of a real work-item, in one type.
type member struct {
	*ir.Builder
	t    ir.Type
	size [3]int
}

// answer returns nil for a value that means the same in a bundle.
func (m member) answer(v *ir.Value) *ir.Value {
	dim := int(v.Aux)
	switch v.Op {
	case ir.OpLocalID:
		return m.localID(dim)
	case ir.OpGroupID:
		return m.groupID(dim)
	case ir.OpGlobalID:
		start := kernel.Exact(m.BinaryInt(ir.OpMul, m.groupID(dim), int64(m.size[dim])))
		return m.add(m.add(start, m.query(ir.OpGlobalOffset, dim)), m.localID(dim))
	}
	return nil
}

func (m member) query(op ir.Op, dim int) *ir.Value { return m.EmitAux(op, m.t, uint64(dim)) }

func (m member) add(x, y *ir.Value) *ir.Value { return kernel.Exact(m.Binary(ir.OpAdd, x, y)) }

func (m member) groupID(dim int) *ir.Value {
	if dim > 0 {
		return m.query(ir.OpGroupID, dim)
	}
	return m.add(m.query(ir.OpGroupID, 0), m.query(ir.OpLocalID, 0))
}

func (m member) localID(dim int) *ir.Value {
	id, outer := m.query(ir.OpLocalID, 1), 1
	for d, size := range m.size {
		if d > dim {
			outer *= size
		} else if d < dim && size > 1 {
			id = m.BinaryInt(ir.OpUDiv, id, int64(size))
		}
	}
	if outer > 1 {
		id = m.BinaryInt(ir.OpURem, id, int64(m.size[dim]))
	}
	return id
}

func interleaveLocalMemory(k *kernel.Kernel, bundle *plan.Bundle) {
	groups := int64(bundle.Groups)
	l := &privateLayout{k: k, classes: bundle.Classes, interleavings: map[*analysis.Class]interleaving{}}
	for class, size := range bundle.ElemSizes {
		l.interleavings[class] = interleaving{size, groups}
	}
	for _, f := range k.Func.CallTree() {
		hoistAllocas(f)
		l.expandBlockOperations(f)
		f.Rewrite(l.splitVectorAccess)
		for v := range f.Values {
			if v.Op == ir.OpPtrAdd && bundle.ElemSizes[bundle.Classes.Of(v)] > 0 {
				v.Aux *= uint64(groups)
			}
		}
		k.Changed(f)
	}
	startAtOwnElements(k, bundle)
}

// startAtOwnElements moves each local variable and argument to the first element that belongs to the work-item's group.
func startAtOwnElements(k *kernel.Kernel, bundle *plan.Bundle) {
	f := k.Func
	var users []*ir.Value
	for v := range f.Values {
		users = append(users, v)
	}
	f.Prepend(func(b *ir.Builder) {
		lane, starts := b.EmitAux(ir.OpLocalID, ir.I32, 0), map[*ir.Value]*ir.Value{}
		for _, v := range users {
			for i, object := range v.Args {
				if object.Type != ir.Ptr(ir.SpaceLocal) || object.Op != ir.OpGlobal && object.Op != ir.OpParam {
					continue
				}
				if starts[object] == nil {
					starts[object] = kernel.Element(b, enlarged(f, object, bundle.Groups), lane, bundle.ElemSizes[bundle.Classes.Of(object)])
				}
				v.Args[i] = starts[object]
			}
		}
	})
}

// enlarged returns the address of a variable with room for all groups. The arena makes that room for an argument.
func enlarged(f *ir.Func, object *ir.Value, groups int) *ir.Value {
	if object.Op == ir.OpParam {
		return object
	}
	variable := *object.Global()
	variable.Size = ir.AlignUp(variable.Size, 8) * int64(groups) // in whole elements of any size
	return f.Address(&variable)
}
