package native

import (
	"sync"

	"golang.org/x/sys/cpu"
)

// Unsupported returns why generated code cannot run here, or "" if it can.
func Unsupported() string { return unsupported() }

var unsupported = sync.OnceValue(func() string {
	const f16c = 1 << 29
	switch {
	case !cpu.X86.HasAVX2:
		return "this CPU lacks AVX2"
	case !cpu.X86.HasFMA:
		return "this CPU lacks FMA"
	case !cpu.X86.HasBMI1 || !cpu.X86.HasBMI2:
		return "this CPU lacks BMI2"
	case featureBits()&f16c == 0:
		return "this CPU lacks F16C"
	}
	return ""
})

// featureBits returns ECX of CPUID leaf 1, since x/sys/cpu does not report F16C.
func featureBits() uint32
