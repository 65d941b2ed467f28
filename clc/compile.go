package clc

import (
	"github.com/weftcl/weft/clc/internal/check"
	"github.com/weftcl/weft/clc/internal/link"
	"github.com/weftcl/weft/clc/internal/lower"
	"github.com/weftcl/weft/clc/internal/preprocess"
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// unit is one compiled source.
type unit struct {
	*input
	module            *ir.Module
	uniformWorkGroups bool
	debug, argInfo    bool
}

// compile makes an Object, or an Executable of this source alone.
func (in *input) compile(kind Kind) (*Program, error) {
	s := compiling
	if in.isSPIRV {
		s = translating
	}
	o, err := parseOptions(in.options, s)
	if err != nil {
		return nil, err
	}
	log := source.NewLog()
	// A warning that a later release adds must not stop an old binary from loading.
	log.NoWarnings, log.WarningsAreErrors = o.noWarnings || in.fromBinary, o.warningsAreErrors
	module := in.translate(log, o, kind)
	if module != nil && !in.fromBinary { // a binary always loads, and only a launch of such a kernel fails
		checkSubGroups(log, module)
	}
	if !log.Failed() && kind == Executable {
		module = complete(log, module)
	}
	if log.Failed() {
		return nil, &Error{log: log.String()}
	}
	u := &unit{input: in, module: module, uniformWorkGroups: o.uniformWorkGroups || o.Version < 200 && !in.isSPIRV, debug: o.debug, argInfo: o.argInfo}
	return &Program{kind: kind, module: module, log: log.String(), units: []*unit{u}}, nil
}

// translate runs the front end. It returns nil after an error.
func (in *input) translate(log *source.Log, o *options, kind Kind) *ir.Module {
	if in.isSPIRV {
		return in.translateSPIRV(log, o, kind)
	}
	names := token.NewTable()
	syntax.Reserve(names, o.Version)
	o.Headers, o.ReadFile, o.Has = in.headers, in.readFile, has
	preprocessor := preprocess.New(log, names, o.Config)
	stream := preprocessor.Run(o.sourceName, in.source)
	if log.Failed() {
		return nil
	}
	checked := check.Check(log, names, stream, check.Options{
		Version:                 o.Version,
		SinglePrecisionConstant: o.singlePrecisionConstant,
		Separate:                kind == Object,
		Snippet:                 preprocessor.Snippet,
	})
	if log.Failed() {
		return nil
	}
	module := lower.Lower(log, checked, lower.Options{FastMath: o.unsafeMath && o.finiteMath})
	if log.Failed() {
		return nil
	}
	return module
}

func checkSubGroups(log *source.Log, module *ir.Module) {
	for _, kernel := range module.Kernels() {
		if err := kernel.Kernel.CheckSubGroups(); err != nil {
			log.Errorf(log.Set.FromIR(kernel.Pos), "kernel '%s' cannot run: %v", kernel.Name, err)
		}
	}
}

func has(query preprocess.Query, name string) bool {
	if query == preprocess.HasBuiltin {
		return check.HasBuiltin(name)
	}
	return check.HasAttribute(name)
}

func linkUnits(kind Kind, units []*unit) (*Program, error) {
	modules := make([]*ir.Module, len(units))
	for i, u := range units {
		modules[i] = u.module
	}
	log := source.NewLog()
	module := link.Merge(log, modules)
	if !log.Failed() && kind == Executable {
		module = complete(log, module)
	}
	if log.Failed() {
		return nil, &Error{log: log.String()}
	}
	return &Program{kind: kind, module: module, units: units}, nil
}

// complete makes a module fit to run, or says why it is not.
func complete(log *source.Log, module *ir.Module) *ir.Module {
	if module = link.Complete(log, module); log.Failed() {
		return nil
	}
	for _, kernel := range opt.Oversized(module) {
		log.Errorf(log.Set.FromIR(kernel.Pos), "kernel '%s' grows past %d operations, as every function that uses "+
			"a barrier, a work-item function or local memory must be inlined", kernel.Name, opt.MaxInlined)
	}
	return module
}
