package shape

import "github.com/weftcl/weft/internal/ir"

// SpareBytes follow the copies of a private variable on the stack. Lanes that are off may access them, and so need no mask.
const SpareBytes = 512

// Copies says where the lanes keep a private variable on the stack.
type Copies struct {
	// Stride is the distance between the copies of neighbouring lanes.
	Stride int64
	// Row is the distance between the elements of one copy, if the copies are interleaved, and otherwise 0.
	Row int64
	// Bytes is the size of all copies.
	Bytes int64
}

// CopiesAt returns the variable into which a pointer leads, and its copies. It returns nil for any other memory.
func (a *Analysis) CopiesAt(pointer *ir.Value) (alloca *ir.Value, copies Copies) {
	if !pointer.MayBePrivate() {
		return nil, Copies{}
	}
	if root := a.Func.Root(pointer); root.Op == ir.OpAlloca && a.copiesOf(root).Stride > 0 {
		return root, a.copiesOf(root)
	}
	return nil, Copies{}
}

func (a *Analysis) copiesOf(alloca *ir.Value) Copies {
	if a.BeforeLayout { // its offsets are not scaled yet, so a row is one word
		return Copies{Stride: 4, Row: 4, Bytes: max(alloca.Variable().Size, 1)}
	}
	return a.Program.Private[alloca.Variable()]
}

// OwnsSlots reports whether each lane of a load or store has a slot of its own in one row of an interleaved variable.
func (a *Analysis) OwnsSlots(access *ir.Value) bool {
	pointer, address := access.Args[0], a.Arg(access, 0)
	isDense := !address.IsVarying() && address.Stride == int64(access.DataType().Size())
	if !isDense || !pointer.MayBePrivate() || access.DataType().IsVector() {
		return false
	}
	_, copies := a.CopiesAt(pointer)
	return copies.Stride == address.Stride || a.Program.InterleavedParams[a.Func.Root(pointer)]
}
