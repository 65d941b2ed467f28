package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/weftcl/weft/internal/khr"
)

// cSource returns the front's wrappers and its dispatch table.
func cSource(slots []slot) []byte {
	b := bytes.NewBufferString(notice + "#include \"front.h\"\n")
	for i, s := range slots {
		if s.inCore() {
			writeWrapper(b, i, s)
		}
	}
	b.WriteString("\nvoid *const dispatch_table[] = {\n")
	for _, s := range slots {
		fmt.Fprintf(b, "  %s,\n", s.name)
	}
	b.WriteString("};\n\nconst struct named_function extension_functions[] = {\n")
	for _, name := range promoted {
		fmt.Fprintf(b, "  {\"%sKHR\", %[1]s},\n", name)
	}
	b.WriteString("  {NULL, NULL},\n};\n")
	return b.Bytes()
}

// promoted lists the entry points that an extension also offers, with the suffix KHR.
var promoted = []string{"clCreateProgramWithIL", suggestedLocalSize}

// shortcuts lists the calls that a function of the front answers if their first argument is this handle. It gets the
// call's name and the other arguments. Any other handle goes to the core.
var shortcuts = map[string]struct{ handle, function string }{
	"clGetDeviceInfo":          {"device_handle", "describe_device"},
	"clGetHostTimer":           {"device_handle", "read_timer"},
	"clGetDeviceAndHostTimer":  {"device_handle", "read_both_timers"},
	"clRetainDevice":           {"device_handle", "do_nothing"},
	"clRetainDeviceEXT":        {"device_handle", "do_nothing"},
	"clReleaseDevice":          {"device_handle", "do_nothing"},
	"clReleaseDeviceEXT":       {"device_handle", "do_nothing"},
	"clUnloadPlatformCompiler": {"platform_handle", "do_nothing"},
}

func writeShortcut(b *bytes.Buffer, s slot) {
	shortcut, ok := shortcuts[s.name]
	if !ok {
		return
	}
	arguments := "__func__"
	for _, p := range s.parameters[1:] {
		arguments += ", " + p.Name()
	}
	fmt.Fprintf(b, "  if (%s == &%s) return %s(%s);\n", s.parameters[0].Name(), shortcut.handle, shortcut.function, arguments)
}

func writeWrapper(b *bytes.Buffer, index int, s slot) {
	var parameters, words []string
	for _, p := range s.parameters {
		parameters = append(parameters, cType(p.Type())+p.Name())
	}
	for _, p := range s.arguments() {
		if pointee(p.Type()) != nil { // which C would extend by its sign
			words = append(words, "(uintptr_t)"+p.Name())
		} else {
			words = append(words, p.Name())
		}
	}
	call := fmt.Sprintf("__func__, %d, (word[]){%s}, %d", index, cmp.Or(strings.Join(words, ", "), "0"), len(words))
	fmt.Fprintf(b, "\n%sCL_CALL %s(%s) {\n", cType(s.result), s.name, cmp.Or(strings.Join(parameters, ", "), "void"))
	writeShortcut(b, s)
	switch {
	case s.storesCode():
		fmt.Fprintf(b, "  return call_for_pointer(%s, errcode_ret);\n}\n", call)
	case pointee(s.result) != nil:
		fmt.Fprintf(b, "  return call_for_pointer(%s, NULL);\n}\n", call)
	case s.result.Kind() == cc.Void:
		fmt.Fprintf(b, "  call_for_code(%s);\n}\n", call)
	default:
		fmt.Fprintf(b, "  return call_for_code(%s);\n}\n", call)
	}
}

// cType returns a type that is passed as t is, and that needs no OpenCL header.
func cType(t cc.Type) string {
	switch {
	case pointee(t) != nil:
		return "void *"
	case t.Kind() == cc.Void:
		return "void "
	}
	return integerType(t) + "_t "
}

// watched lists the calls at which the relay looks at the host's signals.
var watched = []string{"clEnqueueNDRangeKernel", "clEnqueueTask", "clEnqueueNativeKernel", "clSetEventCallback"}

// constantsSource returns the constants that the driver's C uses.
func constantsSource(slots []slot) []byte {
	b := bytes.NewBufferString(notice)
	for i, s := range slots {
		if slices.Contains(watched, s.name) {
			fmt.Fprintf(b, "#define SLOT_%s %d\n", s.name, i)
		}
	}
	b.WriteString("#define CL_SUCCESS 0\n")
	for _, code := range []int32{
		khr.DEVICE_NOT_FOUND, khr.OUT_OF_RESOURCES, khr.OUT_OF_HOST_MEMORY, khr.INVALID_VALUE,
		khr.INVALID_DEVICE_TYPE, khr.INVALID_PLATFORM, khr.INVALID_OPERATION,
	} {
		fmt.Fprintf(b, "#define %s (%d)\n", khr.ErrorName(code), code)
	}
	for _, t := range []struct {
		name string
		bits uint64
	}{
		{"DEFAULT", khr.DEVICE_TYPE_DEFAULT}, {"CPU", khr.DEVICE_TYPE_CPU}, {"GPU", khr.DEVICE_TYPE_GPU},
		{"ACCELERATOR", khr.DEVICE_TYPE_ACCELERATOR}, {"CUSTOM", khr.DEVICE_TYPE_CUSTOM},
	} {
		fmt.Fprintf(b, "#define CL_DEVICE_TYPE_%s %#x\n", t.name, t.bits)
	}
	return b.Bytes()
}
