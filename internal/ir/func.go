package ir

import (
	"math"
	"slices"

	"github.com/weftcl/weft/internal/process"
)

// Inlining is the source's wish about inlining a function.
type Inlining uint8

// The wishes.
const (
	InlineAuto Inlining = iota
	InlineAlways
	InlineNever
)

// Func is a function. Aggregates travel in memory: an aggregate parameter is a generic pointer to bytes
// that the callee copies and never writes, and an aggregate result goes through a first, private pointer.
// Calls never form a cycle.
type Func struct {
	Name   string
	Params []*Value
	Result Type
	Blocks []*Block // the first is the entry, which has no predecessors; empty for a declaration
	Kernel *Kernel  // nil unless the host may launch it
	Inline Inlining
	// Exported functions are matched by name when modules are linked. Of several that are LinkOnce, any will do.
	Exported, LinkOnce bool
	Pos                *Pos

	numValues, numBlocks int32
	spare                []Value
	floating             floatingTable
}

// NewFunc returns a function with no blocks.
func NewFunc(name string, result Type, params ...Type) *Func {
	f := &Func{Name: name, Result: result}
	for _, t := range params {
		f.AddParam(t)
	}
	return f
}

// AddParam appends a parameter.
func (f *Func) AddParam(t Type) *Value {
	param := f.NewValue(OpParam, t)
	param.Aux = uint64(len(f.Params))
	f.Params = append(f.Params, param)
	return param
}

// Entry returns the first block.
func (f *Func) Entry() *Block { return f.Blocks[0] }

// Values yields every value that is in a block.
func (f *Func) Values(yield func(*Value) bool) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if !yield(v) {
				return
			}
		}
	}
}

// HasAllocas reports whether the function has private variables in memory.
func (f *Func) HasAllocas() bool {
	return len(f.Blocks) > 0 && slices.ContainsFunc(f.Entry().Values, func(v *Value) bool { return v.Op == OpAlloca })
}

// NumValues bounds the IDs of the values, for tables indexed by them.
func (f *Func) NumValues() int { return int(f.numValues) }

// NumBlocks bounds the IDs of the blocks.
func (f *Func) NumBlocks() int { return int(f.numBlocks) }

// NewBlock appends an empty block.
func (f *Func) NewBlock() *Block {
	b := &Block{ID: f.numBlocks, Func: f}
	f.numBlocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a value that is in no block yet.
func (f *Func) NewValue(op Op, t Type, args ...*Value) *Value {
	if len(f.spare) == 0 {
		process.CheckHeap()
		f.spare = make([]Value, min(max(f.numValues/2, 8), 256))
	}
	v := &f.spare[0]
	f.spare = f.spare[1:]
	v.ID, v.Op, v.Type = f.numValues, op, t
	f.numValues++
	v.SetArgs(args...)
	return v
}

// intern makes equal floating values identical, so passes compare them as pointers.
func (f *Func) intern(key floatingKey) *Value {
	if v := f.floating.find(key); v != nil {
		return v
	}
	v := f.NewValue(key.op, key.t)
	v.Aux = key.bits
	if key.global != nil {
		v.Sym = key.global
	}
	f.floating.add(key, v)
	return v
}

// Const returns the constant with the given bits in every lane.
func (f *Func) Const(t Type, bits uint64) *Value {
	return f.intern(floatingKey{op: OpConst, t: t, bits: t.Wrap(bits)})
}

// ConstInt returns an integer, Bool or pointer constant.
func (f *Func) ConstInt(t Type, n int64) *Value { return f.Const(t, uint64(n)) }

// ConstFloat returns x rounded to t.
func (f *Func) ConstFloat(t Type, x float64) *Value { return f.Const(t, floatBits(t, x)) }

func floatBits(t Type, x float64) uint64 {
	if t.Kind == KindF32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Undef returns the unspecified value of t.
func (f *Func) Undef(t Type) *Value { return f.intern(floatingKey{op: OpUndef, t: t}) }

// Address returns the address of g.
func (f *Func) Address(g *Global) *Value {
	return f.intern(floatingKey{op: OpGlobal, t: Ptr(g.Space), global: g})
}

// Import returns the equal in f of another function's constant, undefined value or global address.
func (f *Func) Import(v *Value) *Value {
	global, _ := v.Sym.(*Global)
	return f.intern(floatingKey{op: v.Op, t: v.Type, bits: v.Aux, global: global})
}

// Sweep completes ReplaceWith and Remove: it forwards every argument and drops those values.
func (f *Func) Sweep() {
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool {
			v.ResolveArgs()
			return v.Op == OpCopy || v.Op == OpInvalid
		})
	}
}

// CallTree returns f and every function that it reaches, callees before their callers.
func (f *Func) CallTree() []*Func {
	var order []*Func
	seen := map[*Func]bool{}
	var visit func(*Func)
	visit = func(f *Func) {
		seen[f] = true
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op == OpCall && !seen[v.Callee()] {
					visit(v.Callee())
				}
			}
		}
		order = append(order, f)
	}
	visit(f)
	return order
}
