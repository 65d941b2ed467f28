package target

import (
	"math/bits"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTargetsKeepTheFeaturesThatTheyCanUse(t *testing.T) {
	assert.Equal(t, "avx512+dot+ifma", AVX512.With(DotProducts|Multiply52).ID())
	assert.Equal(t, "neon+dot", NEON.With(AllFeatures).ID())
	assert.Same(t, AVX2, AVX2.With(Multiply52))
	assert.Same(t, AVX2.With(DotProducts), AVX2.With(DotProducts|Multiply52))
	assert.Len(t, featureNames, bits.OnesCount32(uint32(AllFeatures)))
}
