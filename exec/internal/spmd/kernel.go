package spmd

import (
	"github.com/weftcl/weft/internal/ir"
)

// kernel is a kernel whose queries and local variables have become extra parameters, the inputs.
// Its regions take the same ones.
type kernel struct {
	*ir.Func
	Options
	walk        walk
	axes        [3]int // the dimensions, from the one along which lanes run to the outermost
	numArgs     int
	hasBarriers bool
	lockstep    bool // it uses sub-groups; see lockstep.go
	localBytes  int64
	itemBytes   int64 // what each work-item keeps in the arena
}

// walk is the order in which work-items fill the lanes.
type walk uint8

const (
	walkRows   walk = iota // along dimension 0 of one group
	walkAcross             // along dimension 0 through neighbouring groups
	walkFlat               // through all of one group, whose rows are short or split sub-groups
)

// input numbers the extra parameters. Those up to inputNumGroups come once for each dimension.
type input int

const (
	inputPosition input = 3 * iota // I32: the work-item's place in the walk
	inputOrigin                    // the global ID at position 0
	inputGroupID
	inputGlobalOffset
	inputGlobalSize
	inputLocalSize
	inputEnqueuedSize
	inputNumGroups

	inputWorkDim    = inputNumGroups + 3
	inputLocal      = inputWorkDim + 1 // the arena's local memory
	inputPrivate    = inputWorkDim + 2 // the arena's private part
	inputEnqueueLog = inputWorkDim + 3
	numInputs       = inputWorkDim + 4
)

func (in input) valueType() ir.Type {
	switch {
	case in < inputOrigin:
		return ir.I32
	case in == inputEnqueueLog:
		return ir.Ptr(ir.SpaceGlobal)
	case in == inputLocal:
		return ir.Ptr(ir.SpaceLocal)
	case in == inputPrivate:
		return ir.Ptr(ir.SpacePrivate)
	}
	return ir.I64
}

var queryInputs = map[ir.Op]input{
	ir.OpGroupID: inputGroupID, ir.OpGlobalOffset: inputGlobalOffset, ir.OpGlobalSize: inputGlobalSize,
	ir.OpLocalSize: inputLocalSize, ir.OpNumGroups: inputNumGroups, ir.OpWorkDim: inputWorkDim,
	ir.OpEnqueuedSize: inputEnqueuedSize, ir.OpEnqueueLog: inputEnqueueLog,
}

func bindInputs(f *ir.Func, options Options) *kernel {
	k := &kernel{Func: f, Options: options, axes: [3]int{0, 1, 2}, numArgs: len(f.Params), hasBarriers: containsValue(f, isBarrier)}
	for in := range numInputs {
		f.AddParam(in.valueType())
	}
	k.lockstep = containsValue(f, isLockstep)
	k.bindLocalVariables()
	k.answerSpaceTests()
	k.walk = k.chooseWalk()
	k.AnyShape = k.AnyShape && k.walk == walkAcross && !containsValue(f, tellsOfGroups)
	rewrite(f, func(b *ir.Builder, v *ir.Value) {
		if v.Op.Is(ir.Query) && !isLockstep(v) {
			v.ReplaceWith(k.answer(b, v))
		}
	})
	return k
}

func tellsOfGroups(v *ir.Value) bool {
	return v.Op.Is(ir.Query) && v.Op != ir.OpGlobalID && v.Op != ir.OpGlobalSize && v.Op != ir.OpGlobalOffset
}

func isBarrier(v *ir.Value) bool { return v.Op == ir.OpBarrier }

// prepend emits code at the very start of f.
func prepend(f *ir.Func, emit func(*ir.Builder)) {
	entry := f.Entry()
	rest := entry.Values
	entry.Values = nil
	emit(ir.NewBuilder(entry))
	entry.Values = append(entry.Values, rest...)
}

func (k *kernel) bindLocalVariables() {
	var locals []*ir.Value
	seen := map[*ir.Value]bool{}
	for v := range k.Values {
		for _, arg := range v.Args {
			if arg.Op == ir.OpGlobal && arg.Type.Space == ir.SpaceLocal && !seen[arg] {
				locals, seen[arg] = append(locals, arg), true
			}
		}
	}
	prepend(k.Func, func(b *ir.Builder) {
		for _, v := range locals {
			offset := ir.AlignUp(k.localBytes, max(v.Global().Align, min(v.Global().Size&-v.Global().Size, cacheLine)))
			k.localBytes = offset + v.Global().Size
			v.ReplaceWith(b.Offset(k.input(b, inputLocal), offset))
		}
	})
}

func (k *kernel) chooseWalk() walk {
	if k.lockstep && !k.rowsAreWholeSubGroups() {
		return k.walkInOrder()
	}
	independent := !k.hasBarriers && k.localBytes == 0
	for _, arg := range k.Kernel.Args {
		independent = independent && arg.Kind != ir.ArgLocal
	}
	rowLength, rows := k.LocalSize[0], k.LocalSize[1]*k.LocalSize[2]
	short := rowLength > 0 && rowLength < baseWidth
	knowsGroups := containsValue(k.Func, func(v *ir.Value) bool {
		return (v.Op == ir.OpLocalID || v.Op == ir.OpGroupID || v.Op == ir.OpLocalSize && !k.knowsLocalSize()) && v.Aux == 0
	})
	switch {
	case short && rows > 1 && (!independent || rowLength == 1 && rows >= baseWidth):
		return walkFlat
	case independent && (short || !knowsGroups):
		return walkAcross
	}
	return walkRows
}

// input returns an extra parameter of the function being built: the kernel or one of its regions.
func (k *kernel) input(b *ir.Builder, in input) *ir.Value { return b.Params[k.numArgs+int(in)] }

// paramShapes returns the shapes of f's parameters if the position along the walk has the given one.
func (k *kernel) paramShapes(f *ir.Func, position shape) []shape {
	shapes := make([]shape, len(f.Params))
	for i := range shapes {
		shapes[i] = uniform
	}
	shapes[k.numArgs+int(inputPosition)] = position
	return shapes
}

func (k *kernel) answer(b *ir.Builder, query *ir.Value) *ir.Value {
	t, dim := query.Type, int(query.Aux)
	resize := func(x *ir.Value) *ir.Value { return b.Resize(ir.OpSExt, t, x) }
	across := k.walk == walkAcross && dim == 0
	switch {
	case query.Op == ir.OpGlobalID:
		return exactly(b.Binary(ir.OpAdd, resize(k.position(b, dim)), resize(k.input(b, inputOrigin+input(dim)))))
	case query.Op == ir.OpLocalID && across:
		return resize(b.BinaryInt(ir.OpURem, k.position(b, 0), int64(k.LocalSize[0])))
	case query.Op == ir.OpLocalID:
		return resize(k.position(b, dim))
	case query.Op == ir.OpGroupID && across:
		passed := b.BinaryInt(ir.OpUDiv, k.position(b, 0), int64(k.LocalSize[0]))
		return exactly(b.Binary(ir.OpAdd, resize(passed), resize(k.input(b, inputGroupID))))
	}
	return resize(k.input(b, queryInputs[query.Op]+input(dim)))
}

func exactly(v *ir.Value) *ir.Value {
	v.Flags = noWrap
	return v
}

// element returns the address of an element that is known to lie in a small array.
func element(b *ir.Builder, array, index *ir.Value, size int64) *ir.Value {
	v := b.PtrAdd(array, index, size)
	v.Flags = ir.InBounds
	return v
}

// position returns the work-item's distance from the origin in one dimension.
func (k *kernel) position(b *ir.Builder, dim int) *ir.Value {
	if k.walk != walkFlat {
		return k.input(b, inputPosition+input(dim))
	}
	if k.LocalSize[dim] == 1 {
		return b.ConstInt(ir.I32, 0)
	}
	p := k.input(b, inputPosition)
	for before := range dim {
		if k.LocalSize[before] != 1 {
			p = b.Binary(ir.OpUDiv, p, k.localSize(b, before))
		}
	}
	if product(k.LocalSize[dim+1:]) != 1 {
		p = b.Binary(ir.OpURem, p, k.localSize(b, dim))
	}
	return p
}

func product(sizes []int) int64 {
	n := int64(1)
	for _, size := range sizes {
		n *= int64(size)
	}
	return n
}

func (k *kernel) knowsLocalSize() bool { return k.LocalSize[0] > 0 }

// localSize returns one dimension of the group as an I32.
func (k *kernel) localSize(b *ir.Builder, dim int) *ir.Value {
	if k.knowsLocalSize() {
		return b.ConstInt(ir.I32, int64(k.LocalSize[dim]))
	}
	return b.Emit(ir.OpTrunc, ir.I32, k.input(b, inputLocalSize+input(dim)))
}

// item returns the work-item's number in the walk through its group.
func (k *kernel) item(b *ir.Builder) *ir.Value {
	x := k.input(b, inputPosition)
	if k.walk == walkFlat || k.LocalSize[k.axes[1]]*k.LocalSize[2] == 1 {
		return x
	}
	row := b.Binary(ir.OpAdd, b.Binary(ir.OpMul, k.position(b, 2), k.localSize(b, k.axes[1])), k.position(b, 1))
	return exactly(b.Binary(ir.OpAdd, x, b.Binary(ir.OpMul, row, k.localSize(b, k.axes[0]))))
}

// paddedItems is the length of each array in the arena's private part. It is an odd number of cache
// lines of 32-bit values, so that the arrays do not compete for cache sets.
func paddedItems(localSize [3]int) int64 {
	return ir.AlignUp(product(localSize[:]), itemPadding) | itemPadding
}

const (
	cacheLine   = 64
	itemPadding = cacheLine / 4
)

// reserve sets aside bytes for each work-item in the arena, and returns a handle for itemArray.
func (k *kernel) reserve(size, align int64) int64 {
	slot := ir.AlignUp(k.itemBytes, align)
	k.itemBytes = slot + size
	return slot
}

// itemArray returns the address of this work-item's element in a reserved array.
func (k *kernel) itemArray(b *ir.Builder, slot, stride int64) *ir.Value {
	array := k.input(b, inputPrivate)
	switch {
	case k.knowsLocalSize():
		// With the constant last, all arrays of one stride share an address register.
		return b.Offset(element(b, array, k.item(b), stride), slot*paddedItems(k.LocalSize))
	case slot > 0:
		items := b.Binary(ir.OpMul, b.Binary(ir.OpMul, k.localSize(b, 0), k.localSize(b, 1)), k.localSize(b, 2))
		aligned := b.BinaryInt(ir.OpAnd, b.BinaryInt(ir.OpAdd, items, itemPadding-1), -itemPadding)
		array = element(b, array, b.BinaryInt(ir.OpOr, aligned, itemPadding), slot)
	}
	return element(b, array, k.item(b), stride)
}
