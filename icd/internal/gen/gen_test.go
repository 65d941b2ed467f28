package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommittedFilesAreCurrent(t *testing.T) {
	const include = "/usr/include"
	if _, err := os.Stat(include + "/CL/cl_icd.h"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs the Debian package opencl-c-headers")
	}
	files, err := generate(include)
	require.NoError(t, err)
	delete(files, "front/entry_points.gen.c") // it has the parameters' names, which vary between releases of the headers
	for path, want := range files {
		got, err := os.ReadFile(filepath.Join("../..", path))
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), "run go generate ./icd")
	}
}
