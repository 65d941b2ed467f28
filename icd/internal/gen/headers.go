package main

import (
	"errors"
	"runtime"
	"slices"

	"modernc.org/cc/v4"
)

// A slot is an entry of the dispatch table.
type slot struct {
	name       string
	declared   bool // false for the entry points that exist only on Windows
	result     cc.Type
	parameters []*cc.Parameter
}

// inFront lists the entry points that front/platform.c answers.
var inFront = []string{
	"clGetPlatformIDs", "clGetPlatformInfo", "clGetDeviceIDs", "clUnloadCompiler",
	"clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform",
}

func (s slot) inCore() bool { return s.declared && !slices.Contains(inFront, s.name) }

// arguments returns the parameters that go to the core. The front stores the error code itself.
func (s slot) arguments() []*cc.Parameter {
	if s.storesCode() {
		return s.parameters[:len(s.parameters)-1]
	}
	return s.parameters
}

func (s slot) storesCode() bool {
	return len(s.parameters) > 0 && s.parameters[len(s.parameters)-1].Name() == "errcode_ret"
}

func readDispatchTable(include string) ([]slot, error) {
	config, err := cc.NewConfig(runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	config.SysIncludePaths = slices.Insert(config.SysIncludePaths, 0, include)
	ast, err := cc.Translate(config, []cc.Source{
		// Without these the headers include the C compiler's vector intrinsics.
		{Name: "<predefined>", Value: config.Predefined + "\n#undef __MMX__\n#undef __SSE__\n#undef __SSE2__\n"},
		{Name: "<builtin>", Value: cc.Builtin},
		{Name: "<main>", Value: "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl_icd.h>\n"},
	})
	if err != nil {
		return nil, err
	}
	table, ok := typeOf(ast, "cl_icd_dispatch").(*cc.StructType)
	if !ok {
		return nil, errors.New("the headers do not define cl_icd_dispatch")
	}
	var slots []slot
	for i := range table.NumFields() {
		field := table.FieldByIndex(i)
		if union, ok := field.Type().(*cc.UnionType); ok { // newer headers overlay two slots with a tag
			field = union.FieldByIndex(0)
		}
		if field.Name() != suggestedLocalSize {
			slots = append(slots, newSlot(field.Name(), typeOf(ast, field.Name())))
		}
	}
	return append(slots, newSlot(suggestedLocalSize, typeOf(ast, suggestedLocalSize+"KHR"))), nil
}

// suggestedLocalSize is the last slot, which OpenCL 3.1 added. Older headers have it only as an extension.
const suggestedLocalSize = "clGetKernelSuggestedLocalWorkSize"

func newSlot(name string, t cc.Type) slot {
	f, ok := t.(*cc.FunctionType)
	if !ok {
		return slot{name: name}
	}
	return slot{name, true, f.Result(), slices.DeleteFunc(f.Parameters(), func(p *cc.Parameter) bool { return p.Type().Kind() == cc.Void })}
}

// typeOf returns the type of a function or typedef, or nil.
func typeOf(ast *cc.AST, name string) cc.Type {
	for _, node := range ast.Scope.Nodes[name] {
		if declarator, ok := node.(*cc.Declarator); ok {
			return declarator.Type()
		}
	}
	return nil
}

// pointee returns what a type points to, or nil.
func pointee(t cc.Type) cc.Type {
	if p, ok := t.Decay().(*cc.PointerType); ok {
		return p.Elem()
	}
	return nil
}

// structTag returns "" for a type that is not a struct.
func structTag(t cc.Type) string {
	s, ok := t.(*cc.StructType)
	if !ok {
		return ""
	}
	tag := s.Tag()
	return tag.SrcStr()
}

// integerType spells an integer type as Go does. No 64-bit integer of the API has a sign that matters.
func integerType(t cc.Type) string {
	switch {
	case t.Size() == 1:
		return "byte"
	case t.Size() == 8:
		return "uint64"
	case cc.IsSignedInteger(t):
		return "int32"
	}
	return "uint32"
}
