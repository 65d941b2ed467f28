// Package printf implements OpenCL C's printf in two halves. In the kernel a call only appends its
// arguments to the launch's buffer, as a record; when the launch has ended, the host formats the records.
//
// The buffer starts with the 64-bit count of the bytes claimed so far. A record is the index of its call,
// then the arguments with the format first, each padded to a word. A record that starts beyond the
// capacity is dropped: it lands in spare room at the end, which spares the kernel a branch.
package printf

import (
	"slices"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
)

const (
	word = 8
	// A record is larger than its text when that is short, hence the factor.
	capacity = 4 * feature.PrintfBufferSize
)

// Table describes the printf calls of one kernel.
type Table struct {
	calls   []call
	largest int64
}

type call struct {
	types []ir.Type
	size  int64 // of a record
}

// BufferSize returns the bytes that a launch needs at Header.PrintBuffer.
func (t *Table) BufferSize() int64 { return word + capacity + t.largest }

// Reset empties a buffer.
func Reset(buffer []byte) { clear(buffer[:word]) }

// Expand returns kernel without OpPrintf. It copies the functions that it must change, and only reads
// the others. If the kernel never prints, it comes back as it is, with a nil table.
func Expand(kernel *ir.Func) (*ir.Func, *Table) {
	table, clones := &Table{}, map[*ir.Func]*ir.Func{}
	prints := func(v *ir.Value) bool {
		return v.Op == ir.OpPrintf || v.Op == ir.OpCall && clones[v.Callee()] != nil
	}
	for _, f := range kernel.CallTree() {
		if !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, prints) }) {
			continue
		}
		clone := f.Clone()
		for _, block := range clone.Blocks {
			values, b := block.Values, ir.NewBuilder(block)
			block.Values = nil
			for _, v := range values {
				if v.Op == ir.OpPrintf {
					table.expand(b, v)
				} else if prints(v) {
					v.Sym = clones[v.Callee()]
				}
				block.Append(v)
			}
		}
		clones[f] = clone
	}
	if len(clones) == 0 {
		return kernel, nil
	}
	return clones[kernel], table
}

// expand writes the record of v, and turns v into the call's result.
func (t *Table) expand(b *ir.Builder, v *ir.Value) {
	b.Pos = v.Pos
	c := call{size: word}
	for _, arg := range v.Args {
		c.types = append(c.types, arg.Type)
		c.size += padded(arg.Type)
	}
	buffer, limit := b.Emit(ir.OpPrintBuffer, ir.Ptr(ir.SpaceGlobal)), b.ConstInt(ir.I64, capacity)
	start := b.EmitAux(ir.OpAtomic, ir.I64, uint64(ir.AtomicAdd), buffer, b.ConstInt(ir.I64, c.size))
	record := b.PtrAdd(b.Offset(buffer, word), b.Binary(ir.OpUMin, start, limit), 1)
	b.Store(record, b.ConstInt(ir.I64, int64(len(t.calls))))
	offset := int64(word)
	for _, arg := range v.Args {
		b.Store(b.Offset(record, offset), arg)
		offset += padded(arg.Type)
	}
	v.Reset(ir.OpSExt, b.Binary(ir.OpULe, limit, start))
	t.calls, t.largest = append(t.calls, c), max(t.largest, c.size)
}

func padded(t ir.Type) int64 { return ir.AlignUp(int64(t.Size()), word) }
