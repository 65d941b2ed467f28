package clc

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBinaryNeedsNoFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "with space")
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.h"), []byte("kernel void NAME(void) {}"), 0o600))
	code := []byte("#include <a.h>\n#include \"b.h\"\n#if __has_include(<late.h>)\n#error\n#endif\n")
	object, err := Compile(code, `-DNAME=a -I "`+dir+`"`, map[string][]byte{"./b.h": []byte("kernel void b(void) {}")})
	require.NoError(t, err)
	clear(code)
	require.NoError(t, os.Rename(filepath.Join(dir, "a.h"), filepath.Join(dir, "late.h")))

	library, err := Link("-create-library", object)
	require.NoError(t, err)
	executable, err := Link("", library, compile(t, emptyKernel))
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "b", "k"}, kernelNames(executable))
	for _, p := range []*Program{object, library, executable} {
		loaded, err := Load(p.Binary())
		require.NoError(t, err)
		assert.Equal(t, p.Kind(), loaded.Kind())
		assert.Equal(t, p.Module().String(), loaded.Module().String())
		assert.Equal(t, p.Binary(), loaded.Binary())
	}
}

func fixture(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/format1.bin")
	require.NoError(t, err)
	return data
}

// The fixture links two units, one with a header from disk and one with an embedded header.
func TestFormat1StaysLoadable(t *testing.T) {
	p, err := Load(fixture(t))
	require.NoError(t, err)
	assert.Equal(t, Executable, p.Kind())
	assert.Equal(t, []string{"scale"}, kernelNames(p))
}

// The first release ignored the attribute that the fixture's second kernel has.
func TestBinaryLoadsThoughOneKernelCannotRun(t *testing.T) {
	data, err := os.ReadFile("testdata/format1-subgroups.bin")
	require.NoError(t, err)
	p, err := Load(data)
	require.NoError(t, err)
	require.Equal(t, []string{"plain", "odd"}, kernelNames(p))
	kernels := p.Module().Kernels()
	require.NoError(t, kernels[0].Kernel.CheckSubGroups())
	require.ErrorContains(t, kernels[1].Kernel.CheckSubGroups(), "sub-groups of 12")
}

// The fixture holds a module whose kernel is specialized to multiply by 10.
func TestSPIRVInFormat1StaysLoadable(t *testing.T) {
	data, err := os.ReadFile("testdata/format1-spirv.bin")
	require.NoError(t, err)
	p, err := Load(data)
	require.NoError(t, err)
	assert.Equal(t, []string{"scale"}, kernelNames(p))
	assert.Regexp(t, `mul i32 %\S+, 10\n`, p.Module().String())
}

func TestDamagedBinaries(t *testing.T) {
	good := fixture(t)
	body := good[:len(good)-checksumSize]
	for i := range body {
		flipped := bytes.Clone(good)
		flipped[i] ^= 1
		for _, bad := range [][]byte{flipped, good[:i], seal(bytes.Clone(body[:i]))} {
			_, err := Load(bad)
			require.ErrorIs(t, err, ErrBinary, i)
		}
	}
	_, err := Load(seal(appendNumber([]byte(binaryMagic), binaryFormat+1)))
	assert.ErrorContains(t, err, "needs a later release")
}

// FuzzLoad mends the checksum, so that the fuzzer reaches what lies behind it.
func FuzzLoad(f *testing.F) {
	for _, data := range [][]byte{fixture(f), compile(f, emptyKernel).Binary()} {
		f.Add(data[:len(data)-checksumSize])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		p, err := Load(seal(bytes.Clone(body)))
		if err != nil {
			require.ErrorIs(t, err, ErrBinary)
			require.NotContains(t, err.Error(), "internal compiler error")
			return
		}
		_, err = Load(p.Binary())
		require.NoError(t, err)
	})
}
