package main

import (
	"errors"
	"log"
	"runtime"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// A slot is an entry of the dispatch table.
type slot struct {
	name       string
	result     cc.Type
	parameters []*cc.Parameter
}

// inFront lists the entry points that front/platform.c answers.
var inFront = []string{
	"clGetPlatformIDs", "clGetPlatformInfo", "clGetDeviceIDs", "clUnloadCompiler",
	"clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform",
}

func (s slot) inCore() bool { return !slices.Contains(inFront, s.name) }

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

// The types that are as wide as a pointer become one that no other resembles, so that they show through any typedef.
const declarations = `
#include <stddef.h>
#include <stdint.h>
#define size_t __int128
#define intptr_t __int128
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <CL/cl_icd.h>
`

func isPointerSized(t cc.Type) bool { return t.Kind() == cc.Int128 }

// Khronos declares these only beside Microsoft's headers. They are all refused, but on Win32 even a function that
// refuses must take its arguments off the stack.
const windowsDeclarations = `
typedef cl_int find(cl_platform_id platform, cl_uint source, void *object, cl_uint set, cl_uint room, void *devices, void *count);
typedef cl_mem buffer(cl_context context, cl_mem_flags flags, void *resource, cl_int *errcode_ret);
typedef cl_mem texture(cl_context context, cl_mem_flags flags, void *resource, cl_uint part, cl_int *errcode_ret);
typedef cl_int hand_over(cl_command_queue queue, cl_uint count, void *objects, cl_uint waits, void *wait_list, void *event);
find clGetDeviceIDsFromD3D10KHR, clGetDeviceIDsFromD3D11KHR;
buffer clCreateFromD3D10BufferKHR, clCreateFromD3D11BufferKHR;
texture clCreateFromD3D10Texture2DKHR, clCreateFromD3D10Texture3DKHR, clCreateFromD3D11Texture2DKHR, clCreateFromD3D11Texture3DKHR;
hand_over clEnqueueAcquireD3D10ObjectsKHR, clEnqueueReleaseD3D10ObjectsKHR, clEnqueueAcquireD3D11ObjectsKHR,
  clEnqueueReleaseD3D11ObjectsKHR, clEnqueueAcquireDX9MediaSurfacesKHR, clEnqueueReleaseDX9MediaSurfacesKHR;
cl_mem clCreateFromDX9MediaSurfaceKHR(cl_context context, cl_mem_flags flags, cl_uint adapter, void *surface, cl_uint plane,
  cl_int *errcode_ret);
cl_int clGetDeviceIDsFromDX9MediaAdapterKHR(cl_platform_id platform, cl_uint adapter_count, void *types, void *adapters,
  cl_uint set, cl_uint room, void *devices, void *count);
`

func (s slot) isForDirect3D() bool {
	return strings.Contains(s.name, "D3D") || strings.Contains(s.name, "DX9")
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
		{Name: "<main>", Value: declarations + windowsDeclarations},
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
		log.Fatalf("the headers do not declare %s", name)
	}
	return slot{name, f.Result(), slices.DeleteFunc(f.Parameters(), func(p *cc.Parameter) bool { return p.Type().Kind() == cc.Void })}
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
	case isPointerSized(t):
		return "uintptr"
	case t.Size() == 1:
		return "byte"
	case t.Size() == 8:
		return "uint64"
	case cc.IsSignedInteger(t):
		return "int32"
	}
	return "uint32"
}
