package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/check"
	"github.com/weftcl/weft/clc/internal/lower"
	"github.com/weftcl/weft/clc/internal/preprocess"
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/internal/ir"
)

// library collects the OpenCL C that the rules ask for. Each distinct piece becomes a function of one line,
// and all are compiled together at the end. So the compiler chooses the overloads, and checks the operands.
// No text of the module ever enters that source.
type library struct {
	adapters []*adapter
	byText   map[string]*adapter
}

type adapter struct {
	result, rest string // the definition, before and after its name
	calls        []*ir.Value
	at           int // the first instruction that needs it
	line         *ir.Pos
}

// sign says how to read integers, which have no sign of their own in SPIR-V.
type sign byte

const (
	signed   sign = 's'
	unsigned sign = 'u'
)

// argument is a value with its type in OpenCL C.
type argument struct {
	*ir.Value
	spelling string
}

func (x value) as(s sign) argument { return argument{x.Value, x.t.spelling(s)} }

// spelling names t for the library, to which aggregates are mere bytes.
func (t *dataType) spelling(s sign) string {
	switch {
	case t.is(lanes):
		return t.number(s).String()
	case t.is(kindPointer) && t.elem.is(numbers|kindHandle):
		return t.ir.Space.String() + " " + t.elem.spelling(s) + "*"
	case t.is(kindPointer | kindPipe):
		return t.ir.Space.String() + " void*"
	}
	return t.String()
}

// arguments reads the remaining operands. signs has the sign of each; the last stands for all that follow.
func (f *function) arguments(signs string) []argument {
	var args []argument
	for f.more() {
		args = append(args, f.operand(storable&^aggregates).as(sign(signs[min(len(args), len(signs)-1)])))
	}
	return args
}

// parameterNames are what a piece of OpenCL C calls its operands.
const parameterNames = "abcdefghijkl"

// callOf returns a call of the named function with the first n operands.
func callOf(name string, n int) string {
	return name + "(" + strings.Join(strings.Split(parameterNames[:min(n, len(parameterNames))], ""), ", ") + ")"
}

// inC is the rule for an instruction whose result is a piece of OpenCL C over all its operands.
func inC(signs, code string) expression {
	return func(f *function, t *dataType) *ir.Value { return f.callLibrary(t, code, f.arguments(signs)...) }
}

// doneInC is inC for an instruction with no result.
func doneInC(signs, code string) statement {
	return func(f *function) { f.callLibrary(&nothing, code, f.arguments(signs)...) }
}

var nothing = dataType{kind: kindVoid, name: "void"}

// callLibrary evaluates OpenCL C: statements, if any, and then an expression that is converted to t.
// $T and $U in it stand for the signed and the unsigned form of t.
func (f *function) callLibrary(t *dataType, code string, args ...argument) *ir.Value {
	f.expect(t, storable&^aggregates|kindVoid)
	if len(args) > len(parameterNames) {
		f.failf("it has too many operands")
	}
	params, values := make([]string, len(args)), make([]*ir.Value, len(args))
	for i, arg := range args {
		params[i], values[i] = arg.spelling+" "+parameterNames[i:i+1], arg.Value
	}
	result := t.spelling(signed)
	code = strings.ReplaceAll(strings.ReplaceAll(code, "$T", result), "$U", t.spelling(unsigned))
	switch last := strings.LastIndexByte(code, ';') + 1; {
	case t.isVector():
		code = code[:last] + "return __builtin_convertvector(" + code[last:] + ", " + result + ")"
	case !t.is(kindVoid):
		code = code[:last] + "return " + code[last:]
	}
	rest := "(" + strings.Join(params, ", ") + ") { " + code + "; }"
	a := f.library.byText[result+rest]
	if a == nil {
		a = &adapter{result: result, rest: rest, at: f.at, line: f.line}
		f.library.byText[result+rest], f.library.adapters = a, append(f.library.adapters, a)
	}
	call := f.Emit(ir.OpCall, t.ir, values...)
	a.calls = append(a.calls, call)
	return call
}

// linkLibrary compiles the adapters, and gives the calls their targets.
func (r *reader) linkLibrary() {
	adapters := r.library.adapters
	if adapters == nil {
		return
	}
	var text strings.Builder
	for i, a := range adapters {
		fmt.Fprintf(&text, "%s __spirv_builtin_%d%s\n", a.result, i, a.rest)
	}
	log := source.NewLog()
	module := compileLibrary(log, text.String())
	if log.Failed() {
		fault := log.Diagnostics[0]
		_, offset := log.Set.Locate(fault.Pos)
		a := adapters[min(strings.Count(text.String()[:min(offset, text.Len())], "\n"), len(adapters)-1)]
		r.seek(a.at)
		r.line = a.line
		r.failf("its operands or its result have the wrong types: %s", fault.Message)
	}
	for i, a := range adapters {
		for _, call := range a.calls {
			call.Sym = module.Funcs[i]
		}
	}
	r.out.Funcs, r.out.Globals = slices.Concat(r.out.Funcs, module.Funcs), slices.Concat(r.out.Globals, module.Globals)
}

// compileLibrary returns a module that starts with the functions of the text, which count as built-ins.
func compileLibrary(log *source.Log, text string) *ir.Module {
	const version = 300
	names := token.NewTable()
	syntax.Reserve(names, version)
	preprocessor := preprocess.New(log, names, preprocess.Config{Version: version})
	unit := check.Check(log, names, preprocessor.Snippet(text), check.Options{
		Version: version, Separate: true, PrivateBuiltins: true, Snippet: preprocessor.Snippet,
	})
	if log.Failed() {
		return nil
	}
	for _, fn := range unit.Funcs {
		fn.Library, fn.Exported = true, false
	}
	return lower.Lower(log, unit, lower.Options{})
}
