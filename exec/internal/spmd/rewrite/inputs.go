// Package rewrite holds the passes that change the code of one work-item before it is cut into regions. Some prepare
// every kernel, and the others carry out a plan's strategy. Each tells the kernel which functions it has changed.
package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/ir"
)

// BindInputs gives the kernel its inputs, and computes its queries and the addresses of its local variables from them:
//
//	%id = globalid [0]      =>      %id = add %position, %origin
func BindInputs(k *kernel.Kernel, walk kernel.Walk) {
	f := k.Func
	for in := range kernel.NumInputs {
		f.AddParam(in.Type())
	}
	bindLocalVariables(k)
	answerSpaceTests(k)
	k.Walk = walk
	k.AnyShape = k.AnyShape && walk == kernel.WalkAcross && !ir.Any(f.Values, tellsOfGroups)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) {
		if v.Op.Is(ir.Query) && !v.Op.Is(ir.Lockstep) {
			v.ReplaceWith(answer(k, b, v))
		}
	})
	k.Changed(f)
}

func tellsOfGroups(v *ir.Value) bool {
	isGlobal := v.Op == ir.OpGlobalID || v.Op == ir.OpGlobalSize || v.Op == ir.OpGlobalOffset
	return v.Op.Is(ir.Query) && !isGlobal
}

func bindLocalVariables(k *kernel.Kernel) {
	var locals []*ir.Value
	seen := map[*ir.Value]bool{}
	for v := range k.Func.Values {
		for _, arg := range v.Args {
			if arg.Op == ir.OpGlobal && arg.Type.Space == ir.SpaceLocal && !seen[arg] {
				locals, seen[arg] = append(locals, arg), true
			}
		}
	}
	k.Func.Prepend(func(b *ir.Builder) {
		for _, v := range locals {
			size := v.Global().Size
			offset := ir.AlignUp(k.Arena.VariableBytes, max(v.Global().Align, min(size&-size, k.Target.Caches.Line)))
			k.Arena.VariableBytes = offset + size
			start := b.PtrAdd(k.Input(k.Func, kernel.LocalMemory), b.ConstInt(ir.I64, offset), 1)
			k.Locals = append(k.Locals, kernel.Object{Start: start, Size: size})
			v.ReplaceWith(start)
		}
	})
}

var queryInputs = map[ir.Op]kernel.Input{
	ir.OpGroupID: kernel.GroupID, ir.OpGlobalOffset: kernel.GlobalOffset, ir.OpGlobalSize: kernel.GlobalSize,
	ir.OpLocalSize: kernel.LocalSize, ir.OpNumGroups: kernel.NumGroups, ir.OpWorkDim: kernel.WorkDim,
	ir.OpEnqueuedSize: kernel.EnqueuedSize, ir.OpEnqueueLog: kernel.EnqueueLog,
}

func answer(k *kernel.Kernel, b *ir.Builder, query *ir.Value) *ir.Value {
	dim := int(query.Aux)
	resize := func(x *ir.Value) *ir.Value { return b.Resize(ir.OpSExt, query.Type, x) }
	input := func(in kernel.Input) *ir.Value { return resize(k.Input(k.Func, in.Dim(dim))) }
	across := k.Walk == kernel.WalkAcross && dim == 0
	switch {
	case query.Op == ir.OpGlobalID:
		return kernel.Exact(b.Binary(ir.OpAdd, resize(k.EmitPosition(b, dim)), input(kernel.Origin)))
	case query.Op == ir.OpLocalID && across:
		return resize(b.BinaryInt(ir.OpURem, k.EmitPosition(b, 0), int64(k.LocalSize[0])))
	case query.Op == ir.OpLocalID:
		return resize(k.EmitPosition(b, dim))
	case query.Op == ir.OpGroupID && across:
		passed := b.BinaryInt(ir.OpUDiv, k.EmitPosition(b, 0), int64(k.LocalSize[0]))
		return kernel.Exact(b.Binary(ir.OpAdd, resize(passed), input(kernel.GroupID)))
	}
	return input(queryInputs[query.Op])
}

// Transpose makes dimension 1 the one along which lanes run, by swapping the first two positions.
func Transpose(k *kernel.Kernel) {
	positions := k.Func.Params[k.Index(kernel.Position):]
	positions[0], positions[1] = positions[1], positions[0]
	positions[0].Aux, positions[1].Aux = positions[1].Aux, positions[0].Aux
	k.Traversal = k.WithinGroups()
	k.Transposed = true
	k.Remark(k.Func.Pos, "lanes run along dimension 1")
}
