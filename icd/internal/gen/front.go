package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"modernc.org/cc/v4"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/opencl"
)

// cSource returns the front's wrappers and its dispatch table.
func cSource(slots []slot) []byte {
	b := bytes.NewBufferString(notice + "#include \"front.h\"\n\n")
	b.WriteString("static int32_t only_on_windows(void) { return CL_INVALID_OPERATION; }\n")
	for i, s := range slots {
		if s.inCore() {
			writeWrapper(b, i, s)
		}
	}
	b.WriteString("\nvoid *const dispatch_table[] = {\n")
	for _, s := range slots {
		if s.declared {
			fmt.Fprintf(b, "  %s,\n", s.name)
		} else {
			fmt.Fprintf(b, "  only_on_windows,  // %s\n", s.name)
		}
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

func writeWrapper(b *bytes.Buffer, index int, s slot) {
	var parameters, words []string
	for _, p := range s.parameters {
		parameters = append(parameters, cType(p.Type())+p.Name())
	}
	for _, p := range s.arguments() {
		words = append(words, "(word)"+p.Name())
	}
	call := fmt.Sprintf("__func__, %d, (word[]){%s}, %d", index, cmp.Or(strings.Join(words, ", "), "0"), len(words))
	fmt.Fprintf(b, "\n%s%s(%s) {\n", cType(s.result), s.name, cmp.Or(strings.Join(parameters, ", "), "void"))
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

// constantsSource returns the constants that the front uses.
func constantsSource() []byte {
	b := bytes.NewBufferString(notice + "#define CL_SUCCESS 0\n")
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
		{"ACCELERATOR", khr.DEVICE_TYPE_ACCELERATOR}, {"CUSTOM", khr.DEVICE_TYPE_CUSTOM}, {"ALL", khr.DEVICE_TYPE_ALL},
	} {
		fmt.Fprintf(b, "#define CL_DEVICE_TYPE_%s %#x\n", t.name, t.bits)
	}
	return b.Bytes()
}

// answersSource returns a row for each query that a platform answers, with its little-endian bytes.
func answersSource() []byte {
	const queryNames = 0x100 // Khronos gives a platform's queries one block of numbers
	b := bytes.NewBufferString(notice)
	platform := opencl.NewPlatform(opencl.Config{})
	defer platform.Close()
	for name := uint32(khr.PLATFORM_PROFILE); name < khr.PLATFORM_PROFILE+queryNames; name++ {
		value, err := platform.Info(name)
		if err != nil {
			continue
		}
		size, _ := opencl.Answer(value, nil, 0)
		encoded := make([]byte, size)
		_, _ = opencl.Answer(value, unsafe.Pointer(unsafe.SliceData(encoded)), size)
		fmt.Fprintf(b, "{%#x, %d, \"%s\"},\n", name, size, cString(encoded))
	}
	return b.Bytes()
}

func cString(encoded []byte) string {
	var b strings.Builder
	for _, c := range encoded {
		if c < ' ' || c > '~' || strings.ContainsRune(`"\?`, rune(c)) {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
