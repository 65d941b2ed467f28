package plan

import (
	"slices"
	"sync"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Layout is how the lanes' copies of a private variable lie, if its accesses allow that.
type Layout uint8

// The layouts.
const (
	ByElement Layout = iota // interleaved, element by element
	ByWord                  // interleaved, word by word, with each access made of whole words
	Apart                   // one after another
)

// WordBytes is the size of a lane, and so of the words of ByWord.
const WordBytes = 4

// usage sums up the accesses to one variable.
type usage struct {
	accesses  []*ir.Value // loads and stores
	elemSizes int         // a bit for each
}

// Layouts chooses for the variables of a function whose work-items are lanes.
func Layouts(k *kernel.Kernel, f *ir.Func) map[*ir.Value]Layout {
	if !f.HasAllocas() {
		return nil
	}
	known, variables := k.Analyses(f), map[*ir.Value]*usage{}
	for v := range f.Values {
		if !isLoadOrStore(v) {
			continue
		}
		if root := known.Root(v.Args[0]); root.Op == ir.OpAlloca {
			if variables[root] == nil {
				variables[root] = &usage{}
			}
			t := variables[root]
			t.accesses, t.elemSizes = append(t.accesses, v), t.elemSizes|v.DataType().ElemSize()
		}
	}
	shapes := sync.OnceValue(func() *shape.Analysis { return shapesBeforeLayout(k, f) })
	layouts := map[*ir.Value]Layout{}
	for alloca, t := range variables {
		layouts[alloca] = t.bestLayout(k, alloca.Variable().Size <= maxRows(k.Target)*WordBytes, shapes)
	}
	return layouts
}

func shapesBeforeLayout(k *kernel.Kernel, f *ir.Func) *shape.Analysis {
	lanes := shape.Lanes{Width: BaseWidth, Params: slices.Repeat([]shape.Shape{shape.Varying}, len(f.Params))}
	if f == k.Func {
		lanes = k.LanesAlong(f, 0, BaseWidth)
	}
	lanes.BeforeLayout = true
	return k.Program.Analyze(f, lanes)
}

func (t *usage) bestLayout(k *kernel.Kernel, isSmall bool, shapes func() *shape.Analysis) Layout {
	isMixed := t.elemSizes&(t.elemSizes-1) != 0
	varies := func(v *ir.Value) bool { return shapes().Arg(v, 0).IsVarying() }
	switch {
	case !isSmall && k.Rules.Has(rule.WholeRecords) && slices.ContainsFunc(t.accesses, indexesRecords) && t.movesRecords(k, shapes()):
		return Apart
	case !k.Rules.Has(rule.PackWords):
	case isMixed, t.elemSizes < WordBytes && isSmall && slices.ContainsFunc(t.accesses, varies):
		return ByWord
	}
	return ByElement
}

func indexesRecords(access *ir.Value) bool {
	steps := analysis.OffsetOf(access.Args[0]).Steps
	return len(steps) > 0 && !slices.ContainsFunc(steps, func(step *ir.Value) bool { return step.Aux < RecordBytes })
}

// movesRecords reports whether most of the traffic is whole records at a varying index, as on a stack of structs.
func (t *usage) movesRecords(k *kernel.Kernel, shapes *shape.Analysis) bool {
	type visit struct {
		block  *ir.Block
		record *ir.Value
		op     ir.Op
	}
	visitOf := func(v *ir.Value) visit {
		record, _ := analysis.SplitOffset(v.Args[0])
		return visit{v.Block, record, v.Op}
	}
	bytes := map[visit]int64{}
	for _, v := range t.accesses {
		bytes[visitOf(v)] += v.AccessSize()
	}
	m, gain := model{shapes: shapes, target: k.Target, rules: &k.Rules}, 0.0
	for _, v := range t.accesses {
		switch weight, _ := m.weight(v.Block); {
		case !shapes.Arg(v, 0).IsVarying():
			gain -= weight * float64(v.AccessSize())
		case bytes[visitOf(v)] >= RecordBytes:
			gain += weight * float64(v.AccessSize())
		}
	}
	return gain > 0
}
