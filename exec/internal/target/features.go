package target

import (
	"strings"
	"sync"
)

// Features is a set of things that only some processors of an instruction set have. They change how fast code runs,
// and never what it computes.
type Features uint32

// The features.
const (
	// DotProducts add up products of bytes or of 16-bit integers in each lane: VNNI on x86-64, DotProd on Arm.
	DotProducts  Features = 1 << iota
	Multiply52            // IFMA: either half of a product of 52-bit integers, with an addend
	PopCounts             // VPOPCNTDQ
	FunnelShifts          // VBMI2
	// Gathers is set if the instruction is as quick as separate loads. On Intel's cores from Skylake to Tiger Lake, the
	// fix for a leak has made it two to four times slower.
	Gathers
	// WideCore is AMD's Zen 5, which starts four operations on whole registers in a cycle, and takes two cycles over each.
	WideCore
	// BitFields is set if one cycle extracts any bits of an integer, as on AMD's cores. Intel's take up to six.
	BitFields

	// AllFeatures has every feature, though no processor need have them all.
	AllFeatures Features = 1<<iota - 1
)

var featureNames = [...]string{"dot", "ifma", "popcount", "funnel", "gathers", "wide", "bitfields"}

// Has reports whether the target has all of some features.
func (t *Target) Has(features Features) bool { return t.Features&features == features }

// ID names the target with its features, as in "avx512+dot+ifma". Code for one ID runs wherever the target has that ID.
func (t *Target) ID() string {
	names := []string{t.Name}
	for i, name := range featureNames {
		if t.Has(1 << i) {
			names = append(names, name)
		}
	}
	return strings.Join(names, "+")
}

type variantKey struct {
	plain    *Target
	features Features
}

var variants sync.Map // from variantKey to *Target

// With returns one of All with those of some features that its instruction set can use. Equal targets are the same pointer.
func (t *Target) With(features Features) *Target {
	variant := *t
	variant.Features = features & t.optional
	if variant.Features == 0 {
		return t
	}
	if variant.Has(WideCore) {
		variant.Core.Issue, variant.Core.VectorIssue, variant.Core.WideVectorIssue = 6, 4, 4
		variant.Latencies.Vector = 2
	}
	known, _ := variants.LoadOrStore(variantKey{t, variant.Features}, &variant)
	return known.(*Target)
}
