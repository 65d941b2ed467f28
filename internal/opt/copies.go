package opt

import (
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Copy forwarding. A private variable whose one write is a copy of constant data, or of a kernel's aggregate argument, is
// read at its source instead:
//
//	%a = alloca size 64
//	memcopy %a, @table [64]       =>     %x = load (@table + %i)
//	%x = load (%a + %i)

func forwardCopies(f *function) bool {
	if !f.HasAllocas() {
		return false
	}
	vars, changed := f.variables(), false
	s := f.startFolding(nil)
	s.rewriteBlock(f.Entry(), func(v *ir.Value) *ir.Value {
		if v.Op != ir.OpAlloca {
			return nil
		}
		variable := vars.placeOf(v).variable
		fill := variable.lastWrite
		if variable.uses.Has(beyondAccesses) || variable.writes != 1 {
			return nil
		}
		if fill.Op != ir.OpMemCopy || fill.Args[0] != v || fill.AccessSize() != v.Variable().Size {
			return nil
		}
		source, offset := analysis.SplitOffset(fill.Args[1])
		arg := f.kernelArg(source)
		isReadOnly := source.Type.Space == ir.SpaceConstant || arg != nil && arg.Kind == ir.ArgAggregate
		if source.Block != nil || !isReadOnly {
			return nil
		}
		fill.Remove()
		changed = true
		return s.Bitcast(v.Type, s.Offset(source, offset))
	})
	f.sweep()
	return changed
}
