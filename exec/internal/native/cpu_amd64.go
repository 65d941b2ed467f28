//go:build linux || windows

package native

import "golang.org/x/sys/cpu"

// defaultMode is the MXCSR that rounds to nearest, keeps denormals and masks all exceptions.
const defaultMode = 0x1F80

func missingFeature() string {
	const f16c = 1 << 29
	switch {
	case !cpu.X86.HasAVX2:
		return "AVX2"
	case !cpu.X86.HasFMA:
		return "FMA"
	case !cpu.X86.HasBMI1 || !cpu.X86.HasBMI2:
		return "BMI2"
	case featureBits()&f16c == 0:
		return "F16C"
	}
	return ""
}

// featureBits returns ECX of CPUID leaf 1, since x/sys/cpu does not report F16C.
func featureBits() uint32

// publish has nothing to do, since this processor keeps its instruction caches coherent.
func publish([]byte) {}
