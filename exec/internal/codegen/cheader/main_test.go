package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommittedHeaderIsCurrent(t *testing.T) {
	got, err := os.ReadFile("../../../../icd/front/isa.gen.h")
	require.NoError(t, err)
	assert.Equal(t, string(header()), string(got), "run go generate ./icd")
}
