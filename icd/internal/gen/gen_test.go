package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/testenv"
)

func TestCommittedFilesAreCurrent(t *testing.T) {
	const include = "/usr/include"
	testenv.NeedPackage(t, "opencl-c-headers", include+"/CL/cl_icd.h")
	files, err := generate(include)
	require.NoError(t, err)
	delete(files, "front/entry_points.gen.c") // it has the parameters' names, which vary between releases of the headers
	for path, want := range files {
		got, err := os.ReadFile(filepath.Join("../..", path))
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), "run go generate ./icd")
	}
}
