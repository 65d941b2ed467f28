package x86

import (
	"iter"
	"math/bits"
	"strings"
)

// Features is a set of extensions of the instruction set.
type Features uint32

// The extensions that the table names. Those of AVX-512 follow those of AVX2, and the optional ones come last.
const (
	HasAVX Features = 1 << iota
	HasAVX2
	HasFMA
	HasF16C
	HasBMI1
	HasBMI2
	HasPOPCNT
	HasLZCNT
	HasAVX512F
	HasAVX512VL
	HasAVX512CD
	HasAVX512BW
	HasAVX512DQ
	HasAVX512VNNI
	HasAVX512IFMA
	HasAVX512VPOPCNTDQ
	HasAVX512VBMI2
	HasAVXVNNI

	base      Features = 0 // every amd64 processor has the instruction
	notAVX512          = HasAVX512F - 1
	required           = HasAVX512VNNI - 1
)

var featureNames = [...]string{
	"AVX", "AVX2", "FMA", "F16C", "BMI1", "BMI2", "POPCNT", "LZCNT", "AVX512F", "AVX512VL", "AVX512CD", "AVX512BW", "AVX512DQ",
	"AVX512_VNNI", "AVX512IFMA", "AVX512_VPOPCNTDQ", "AVX512_VBMI2", "AVX_VNNI",
}

// Needs returns what a processor must have to run every instruction of the table that is not optional, or every form
// of them that is not part of AVX-512.
func Needs(withAVX512 bool) (all Features) {
	for i := range table {
		all |= table[i].features() & required
	}
	if !withAVX512 {
		all &= notAVX512
	}
	return all
}

func (r *row) features() Features {
	if r.encoding&evex != 0 { // at any size below 64 bytes
		return r.needs | HasAVX512VL
	}
	return r.needs
}

// All yields each feature of the set.
func (f Features) All() iter.Seq[Features] {
	return func(yield func(Features) bool) {
		for rest := f; rest != 0 && yield(rest&-rest); rest &= rest - 1 {
		}
	}
}

func (f Features) String() string {
	var names []string
	for feature := range f.All() {
		names = append(names, featureNames[bits.TrailingZeros32(uint32(feature))])
	}
	return strings.Join(names, ", ")
}
