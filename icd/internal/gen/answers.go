package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// computed names the queries that front/device.c answers from the facts, besides the native vector widths.
var computed = map[uint32]string{
	khr.DEVICE_TYPE: "TYPE", khr.DEVICE_NAME: "NAME", khr.DEVICE_PLATFORM: "PLATFORM", khr.DEVICE_PARENT_DEVICE: "PARENT_DEVICE",
	khr.DEVICE_MAX_COMPUTE_UNITS: "MAX_COMPUTE_UNITS", khr.DEVICE_PARTITION_MAX_SUB_DEVICES: "PARTITION_MAX_SUB_DEVICES",
	khr.DEVICE_MAX_CLOCK_FREQUENCY: "MAX_CLOCK_FREQUENCY", khr.DEVICE_GLOBAL_MEM_CACHE_SIZE: "GLOBAL_MEM_CACHE_SIZE",
	khr.DEVICE_GLOBAL_MEM_SIZE: "GLOBAL_MEM_SIZE", khr.DEVICE_MAX_MEM_ALLOC_SIZE: "MAX_MEM_ALLOC_SIZE",
	khr.DEVICE_SVM_CAPABILITIES: "SVM_CAPABILITIES",
}

// nameLists has the queries whose answers are the addresses of strings.
var nameLists = map[uint32][]feature.SPIRVItem{
	khr.DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS: feature.SPIRVInstructionSets,
	khr.DEVICE_SPIRV_EXTENSIONS:                feature.SPIRVExtensions,
}

// deviceSource returns what the front needs to compute those answers.
func deviceSource() []byte {
	b := bytes.NewBufferString(notice)
	fmt.Fprintf(b, "#define PLATFORM_NAME %q\n#define LEAST_MAX_ALLOCATION %d\n", feature.PlatformName, opencl.LeastMaxAllocation)
	fmt.Fprintf(b, "#define NARROW_HOST_MEMORY %d\n#define SVM_CAPABILITIES %#x\n\n", opencl.NarrowHostMemory, opencl.SVMCapabilities)
	for _, name := range slices.Sorted(maps.Keys(computed)) {
		fmt.Fprintf(b, "#define CL_DEVICE_%s %#x\n", computed[name], name)
	}
	b.WriteString("\n// lane_bytes returns 0 for a query that is not of a native vector width.\n")
	b.WriteString("static inline uint32_t lane_bytes(uint32_t name) {\n  switch (name) {\n")
	for _, name := range slices.Sorted(maps.Keys(opencl.LaneBytes)) {
		fmt.Fprintf(b, "    case %#x: return %d;\n", name, opencl.LaneBytes[name])
	}
	b.WriteString("  }\n  return 0;\n}\n")
	return b.Bytes()
}

// answersSource returns a row for each other query, with the little-endian bytes of its answer, unless their
// number depends on the host.
func answersSource() []byte {
	b := bytes.NewBufferString(notice + "#include \"front.h\"\n")
	platform := opencl.NewPlatform(opencl.Config{})
	defer platform.Close()
	writeAnswers(b, "platform_answers", platform)
	writeAnswers(b, "device_answers", platform.Device())
	return b.Bytes()
}

func writeAnswers(b *bytes.Buffer, table string, subject opencl.Object) {
	const queryNames = 1 << 16 // Khronos gives out no larger numbers
	fmt.Fprintf(b, "\nconst struct answer %s[] = {\n", table)
	for name := range uint32(queryNames) {
		value, err := subject.Info(name)
		if err != nil || computed[name] != "" || opencl.LaneBytes[name] != 0 {
			continue
		}
		if items, ok := nameLists[name]; ok {
			writeNameList(b, name, items)
			continue
		}
		switch v := value.(type) {
		case uintptr:
			writeSizes(b, name, v)
		case [3]uintptr:
			writeSizes(b, name, v[:]...)
		case []uintptr:
			writeSizes(b, name, v...)
		default:
			size, _ := opencl.Answer(value, nil, 0)
			encoded := make([]byte, size)
			_, _ = opencl.Answer(value, unsafe.Pointer(unsafe.SliceData(encoded)), size)
			fmt.Fprintf(b, "  {%#x, %d, \"%s\"},\n", name, size, cString(encoded))
		}
	}
	b.WriteString("  {0, 0, NULL},\n};\n")
}

func writeSizes(b *bytes.Buffer, name uint32, sizes ...uintptr) {
	var numbers []string
	for _, size := range sizes {
		numbers = append(numbers, fmt.Sprint(size))
	}
	fmt.Fprintf(b, "  {%#x, %d * sizeof(size_t), (const size_t[]){%s}},\n", name, len(sizes), strings.Join(numbers, ", "))
}

func writeNameList(b *bytes.Buffer, name uint32, items []feature.SPIRVItem) {
	var names []string
	for _, item := range items {
		if item.Offered() {
			names = append(names, strconv.Quote(item.Name))
		}
	}
	fmt.Fprintf(b, "  {%#x, %d * sizeof(char *), (const char *const[]){%s}},\n", name, len(names), strings.Join(names, ", "))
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
