package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/bigmath"
)

func TestCommittedFileIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../cl/math_generated.cl")
	require.NoError(t, err)
	assert.Equal(t, generate(), string(committed), "run go generate")
}

// On [-1, 1], the best cubic for x^4 differs from it by a Chebyshev polynomial over 8.
func TestFitFindsTheMinimaxPolynomial(t *testing.T) {
	samples := make([]sample, gridSize)
	for i := range samples {
		x := chebyshev(i, gridSize).Scale(1).Plus(-1)
		samples[i] = sample{x, x.Square().Square(), bigmath.Of(1)}
	}
	coefficients := fit(samples, nil, 4, 53)
	assert.InDeltaSlice(t, []float64{-0.125, 0, 1, 0}, coefficients, 1e-4)
	assert.InDelta(t, 0.125, worstError(coefficients, samples), 1e-4)
}
