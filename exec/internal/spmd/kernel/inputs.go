package kernel

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// Input numbers the parameters that follow the kernel's arguments, and take the place of its queries and local variables.
// Its regions have the same ones.
type Input int

// The inputs. Those up to NumGroups come once for each dimension.
const (
	Position Input = 3 * iota // I32: the work-item's place in the walk
	Origin                    // the global ID at position 0
	GroupID
	GlobalOffset
	GlobalSize
	LocalSize
	EnqueuedSize
	NumGroups

	WorkDim       = NumGroups + 3
	LocalMemory   = WorkDim + 1 // the start of the arena
	PrivateMemory = WorkDim + 2 // the arena's private part
	EnqueueLog    = WorkDim + 3
	NumInputs     = WorkDim + 4
)

// Dim returns the input for one dimension.
func (in Input) Dim(dim int) Input { return in + Input(dim) }

// Type returns that of the parameter.
func (in Input) Type() ir.Type {
	switch {
	case in < Origin:
		return ir.I32
	case in == EnqueueLog:
		return ir.Ptr(ir.SpaceGlobal)
	case in == LocalMemory:
		return ir.Ptr(ir.SpaceLocal)
	case in == PrivateMemory:
		return ir.Ptr(ir.SpacePrivate)
	}
	return ir.I64
}

// Index returns the place of an input among the parameters.
func (k *Kernel) Index(in Input) int { return k.NumArgs + int(in) }

// Input returns a parameter of the kernel or of one of its regions.
func (k *Kernel) Input(f *ir.Func, in Input) *ir.Value { return f.Params[k.Index(in)] }

// Positions returns the parameters that say which work-item runs, one for each level of the walk.
func (k *Kernel) Positions(f *ir.Func) []*ir.Value { return f.Params[k.Index(Position):][:3] }

// LanesAlong describes lanes in which the position at one level of the walk is consecutive, for the kernel or a region.
func (k *Kernel) LanesAlong(f *ir.Func, level, width int) shape.Lanes {
	params := slices.Repeat([]shape.Shape{shape.Uniform}, len(f.Params))
	params[k.Index(Position.Dim(level))] = shape.Consecutive
	return shape.Lanes{Width: width, Params: params}
}

// AnalyzeGroup finds what is the same for all work-items of a group, as if they were its lanes.
func (k *Kernel) AnalyzeGroup() *shape.Analysis {
	params := slices.Repeat([]shape.Shape{shape.Uniform}, len(k.Func.Params))
	for dim := range 3 {
		params[k.Index(Position.Dim(dim))] = shape.Varying
	}
	return k.Program.Analyze(k.Func, shape.Lanes{Width: 1, Params: params, InTurn: true})
}

// EmitPosition returns the work-item's distance from the origin, at one level of the walk.
func (k *Kernel) EmitPosition(b *ir.Builder, level int) *ir.Value {
	if k.Walk != WalkFlat {
		return k.Input(b.Func, Position.Dim(level))
	}
	if k.LocalSize[level] == 1 {
		return b.ConstInt(ir.I32, 0)
	}
	p := k.Input(b.Func, Position)
	for inner := range level {
		if k.LocalSize[inner] != 1 {
			p = b.Binary(ir.OpUDiv, p, k.emitLocalSize(b, inner))
		}
	}
	if slices.ContainsFunc(k.LocalSize[level+1:], func(size int) bool { return size != 1 }) {
		p = b.Binary(ir.OpURem, p, k.emitLocalSize(b, level))
	}
	return p
}

// emitLocalSize returns one dimension of the group as an I32.
func (k *Kernel) emitLocalSize(b *ir.Builder, dim int) *ir.Value {
	if k.KnowsLocalSize() {
		return b.ConstInt(ir.I32, int64(k.LocalSize[dim]))
	}
	return b.Emit(ir.OpTrunc, ir.I32, k.Input(b.Func, LocalSize.Dim(dim)))
}

// Exact marks arithmetic on positions as not wrapping, and returns it.
func Exact(v *ir.Value) *ir.Value {
	v.Flags = shape.NoWrap
	return v
}
