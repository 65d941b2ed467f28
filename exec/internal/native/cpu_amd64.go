//go:build linux || windows

package native

import (
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/target"
)

// defaultMode is the MXCSR that rounds to nearest, keeps denormals and masks all exceptions.
const defaultMode = 0x1F80

// probeFeatures says of each feature whether the CPU has it and the system saves its registers.
func probeFeatures() map[x86.Features]bool {
	const f16c, lzcnt = 1 << 29, 1 << 5 // which x/sys/cpu does not report
	x := &cpu.X86
	return map[x86.Features]bool{
		x86.HasAVX: x.HasAVX, x86.HasAVX2: x.HasAVX2, x86.HasFMA: x.HasFMA, x86.HasF16C: featureBits(1)&f16c != 0,
		x86.HasBMI1: x.HasBMI1, x86.HasBMI2: x.HasBMI2, x86.HasPOPCNT: x.HasPOPCNT, x86.HasLZCNT: featureBits(0x80000001)&lzcnt != 0,
		x86.HasAVX512F: x.HasAVX512F, x86.HasAVX512VL: x.HasAVX512VL, x86.HasAVX512CD: x.HasAVX512CD,
		x86.HasAVX512BW: x.HasAVX512BW, x86.HasAVX512DQ: x.HasAVX512DQ,
	}
}

// lacking returns what the table of instructions needs for a level, and the CPU lacks.
func lacking(withAVX512 bool) (missing x86.Features) {
	has := probeFeatures()
	for feature := range x86.Needs(withAVX512).All() {
		if !has[feature] {
			missing |= feature
		}
	}
	return missing
}

func missingFeature() string { return lacking(false).String() }

var hasAVX512 = sync.OnceValue(func() bool { return lacking(true) == 0 })

// HasAVX512 reports whether the CPU can run the target AVX512.
func HasAVX512() bool { return hasAVX512() }

// Features returns what the CPU has beyond an instruction set.
func Features(set *target.Target) (features target.Features) {
	const zen4, zen5 = 0x19, 0x1a
	x, family := &cpu.X86, amdFamily()
	for feature, present := range map[target.Features]bool{
		target.DotProducts:  set == target.AVX512 && x.HasAVX512VNNI || set == target.AVX2 && x.HasAVXVNNI,
		target.Multiply52:   x.HasAVX512IFMA,
		target.PopCounts:    x.HasAVX512VPOPCNTDQ,
		target.FunnelShifts: x.HasAVX512VBMI2,
		target.Gathers:      family >= zen4 || x.HasAVXVNNI, // Intel's cores got that when they lost the leak
		target.WideCore:     family >= zen5,
		target.BitFields:    family > 0,
	} {
		if present {
			features |= feature
		}
	}
	return features
}

// amdFamily returns 0 for the processors of other makers.
func amdFamily() uint32 {
	const amd = 0x444d4163 // the end of "AuthenticAMD"
	if featureBits(0) != amd {
		return 0
	}
	signature, _ := cpuid(1)
	return signature>>8&0xf + signature>>20&0xff
}

func featureBits(leaf uint32) uint32 {
	_, ecx := cpuid(leaf)
	return ecx
}

func cpuid(leaf uint32) (eax, ecx uint32)

// publish has nothing to do, since this processor keeps its instruction caches coherent.
func publish([]byte) {}
