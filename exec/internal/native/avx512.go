package native

import "golang.org/x/sys/cpu"

// HasAVX512 reports whether the CPU and the system support the parts F, CD, VL, BW and DQ of AVX-512.
func HasAVX512() bool {
	x := &cpu.X86
	return x.HasAVX512F && x.HasAVX512CD && x.HasAVX512VL && x.HasAVX512BW && x.HasAVX512DQ
}
