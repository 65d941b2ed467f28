package codegen

import (
	"github.com/weftcl/weft/exec/internal/codegen/dot"
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/induction"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/regalloc"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

// function is a function on its way through the passes.
type function struct {
	image   image
	target  *target.Target
	source  *ir.Func
	machine *mir.Func // nil until instructions are selected
	err     error     // why it cannot be compiled
}

var passes = [...]struct {
	name     string
	optional bool
	run      func(*function)
}{
	{name: "induction", optional: true, run: func(f *function) { induction.Reduce(f.source) }},
	{name: "expand", run: func(f *function) { expand.Func(f.source, f.image.Native) }},
	{name: "dotproducts", optional: true, run: func(f *function) { dot.Form(f.source, f.target) }},
	{name: "splitbranches", optional: true, run: func(f *function) { expand.SplitBranches(f.source) }},
	{name: "select", run: func(f *function) { f.machine, f.err = f.image.Select(f.source) }},
	{name: "prune", run: func(f *function) { f.machine.Prune() }},
	{name: "criticalpath", optional: true, run: func(f *function) { f.machine.Reassociate() }},
	{name: "foldloads", optional: true, run: func(f *function) { f.machine.FoldLoads() }},
	{name: "schedule", optional: true, run: func(f *function) { f.machine.Schedule() }},
	{name: "regalloc", run: func(f *function) { regalloc.Allocate(f.machine) }},
}

// Passes lists the passes in the order in which they run.
func Passes() []pass.Info {
	infos := make([]pass.Info, len(passes))
	for i, p := range passes {
		infos[i] = pass.Info{Name: p.name, Optional: p.optional}
	}
	return infos
}

func (f *function) runPasses(instruments *pass.Instruments) error {
	for _, p := range passes {
		if p.optional && !instruments.Allows(p.name, f.source.Name) {
			continue
		}
		p.run(f)
		if f.err != nil {
			return f.err
		}
		instruments.After(p.name, f.unit())
	}
	return nil
}

// unit returns the form that the function is in.
func (f *function) unit() pass.Unit {
	if f.machine != nil {
		return f.machine
	}
	return f.source
}
