// Package printf implements OpenCL C's printf in two halves. The kernel writes a call's arguments to a record
// in private memory, and waits while the host formats it:
//
//	%status = printf i32 @format, %x    becomes    store %record, i64:7
//	                                               store %record+8, @format
//	                                               store %record+16, %x
//	                                               %status = printrecord i32 %record
//
// A record is the index of its call, then the arguments with the format first, each padded to a word.
// The host gathers the text of all work-items in a Stream, and writes it out as that fills.
package printf

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

const word = 8

// Table describes the printf calls of one kernel.
type Table struct{ calls []call }

type call struct {
	types []ir.Type
	size  int64 // of a record
}

// Expand returns kernel without OpPrintf. It copies the functions that it must change, and only reads
// the others. If the kernel never prints, it comes back as it is, with a nil table.
func Expand(kernel *ir.Func) (*ir.Func, *Table) {
	table, clones := &Table{}, map[*ir.Func]*ir.Func{}
	prints := func(v *ir.Value) bool {
		return isPrintf(v) || v.Op == ir.OpCall && clones[v.Callee()] != nil
	}
	for _, f := range kernel.CallTree() {
		if !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, prints) }) {
			continue
		}
		clone := f.Clone()
		for v := range clone.Values {
			if v.Op == ir.OpCall && prints(v) {
				v.Sym = clones[v.Callee()]
			}
		}
		table.expandCalls(clone)
		clones[f] = clone
	}
	if len(clones) == 0 {
		return kernel, nil
	}
	return clones[kernel], table
}

func isPrintf(v *ir.Value) bool { return v.Op == ir.OpPrintf }

// expandCalls gives the calls of a function one record between them.
func (t *Table) expandCalls(f *ir.Func) {
	record := f.NewValue(ir.OpAlloca, ir.Ptr(ir.SpacePrivate))
	record.Sym = &ir.Variable{Name: "the record of printf", Align: word}
	dom := ir.Dominators(f)
	for _, block := range f.Blocks {
		if !slices.ContainsFunc(block.Values, isPrintf) {
			continue
		}
		values, b := block.Values, ir.NewBuilder(block)
		block.Values = nil
		for _, v := range values {
			if isPrintf(v) {
				t.expand(b, v, record)
			}
			block.Append(v)
		}
		// A call keeps no register. The loop around `if (failed) printf(...)` should not pay for that.
		leadsOn := slices.ContainsFunc(block.Succs, func(succ *ir.Block) bool { return dom.Dominates(block, succ) })
		block.Cold = block.Cold || block != f.Entry() && !leadsOn
	}
	if entry := f.Entry(); record.Variable().Size > 0 {
		record.Block, entry.Values = entry, slices.Insert(entry.Values, 0, record)
	}
}

// expand writes the record of v, and turns v into the operation that prints it.
func (t *Table) expand(b *ir.Builder, v, record *ir.Value) {
	b.Pos = v.Pos
	b.Store(record, b.ConstInt(ir.I64, int64(len(t.calls))))
	c := call{size: word}
	for _, arg := range v.Args {
		b.Store(b.Offset(record, c.size), arg)
		c.types = append(c.types, arg.Type)
		c.size += padded(arg.Type)
	}
	v.Reset(ir.OpPrintRecord, record)
	t.calls, record.Variable().Size = append(t.calls, c), max(record.Variable().Size, c.size)
}

func padded(t ir.Type) int64 { return ir.AlignUp(int64(t.Size()), word) }
