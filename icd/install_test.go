//go:build linux

package icd

import (
	"debug/elf"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/testenv"
)

func runMake(t *testing.T, arguments ...string) {
	t.Helper()
	require.NoError(t, build(append([]string{"make", "-C", "..", "BUILD=" + driverFile(t, "")}, arguments...)...))
}

// filesIn returns the sizes of all files under a folder, by their paths from it.
func filesIn(t *testing.T, folder string) map[string]int64 {
	sizes := map[string]int64{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			sizes[path] = info.Size()
		}
		return err
	}))
	return sizes
}

func TestInstallAndUninstall(t *testing.T) {
	tutorial, home := compile(t, "testdata/first_programs.c"), filepath.Join(t.TempDir(), "my programs")
	vendors := filepath.Join(home, "vendors")
	runMake(t, "install", "PREFIX="+home, "VENDORS="+vendors)
	assert.Contains(t, application(t, tutorial).with("OCL_ICD_VENDORS="+vendors).output(), ": right\n")
	assert.Contains(t, filesIn(t, home), "share/bash-completion/completions/weft")
	runMake(t, "uninstall", "PREFIX="+home, "VENDORS="+vendors)
	assert.Empty(t, filesIn(t, home))
}

func TestPackagesWorkFromAnyFolder(t *testing.T) {
	testenv.NeedPackage(t, "dpkg", "dpkg-deb")
	tutorial, tarball, deb := compile(t, "testdata/first_programs.c"), t.TempDir(), t.TempDir()
	runMake(t, "dist")
	packages, _ := filepath.Glob(driverFile(t, "dist/weft*"))
	require.Len(t, packages, 2)
	require.NoError(t, build("tar", "-xf", packages[0], "--strip-components=1", "-C", tarball))
	require.NoError(t, build("dpkg-deb", "-x", packages[1], deb))

	registered, err := os.ReadFile(filepath.Join(deb, "etc/OpenCL/vendors/weft.icd"))
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(deb, strings.TrimSpace(string(registered))))
	for _, prefix := range []string{tarball, filepath.Join(deb, "usr")} {
		weft := application(t, filepath.Join(prefix, "bin/weft"), "exec", "--", tutorial).with("OCL_ICD_VENDORS=" + t.TempDir())
		assert.Contains(t, weft.output(), ": right\n")
		var bytes int64
		for _, size := range filesIn(t, prefix) {
			bytes += size
		}
		assert.Less(t, bytes, int64(25_000_000))
	}
}

func TestStandsInForTheLoader(t *testing.T) {
	noLoader := []string{"OCL_ICD_VENDORS=" + t.TempDir(), "LD_LIBRARY_PATH=" + driverFile(t, "lib"), "LD_BIND_NOW=1"}
	assert.Contains(t, application(t, compile(t, "testdata/first_programs.c")).with(noLoader...).output(), ": right\n")
	assert.Empty(t, scenario(t, "default_platform").with(noLoader...).output())
}

// exports returns the version of each entry point in a library.
func exports(t *testing.T, path string) map[string]string {
	library, err := elf.Open(path)
	require.NoError(t, err)
	defer func() { _ = library.Close() }()
	symbols, err := library.DynamicSymbols()
	require.NoError(t, err)
	versions := map[string]string{}
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF && elf.ST_TYPE(s.Info) == elf.STT_FUNC {
			versions[s.Name] = s.Version
		}
	}
	return versions
}

func TestTheStandInHasTheLoadersSymbolVersions(t *testing.T) {
	needLoader(t)
	loaders, _ := filepath.Glob("/usr/lib/*-linux-gnu/libOpenCL.so")
	require.NotEmpty(t, loaders)
	ours := exports(t, driverFile(t, "lib/libOpenCL.so.1"))
	for name, version := range exports(t, loaders[0]) {
		assert.Equal(t, version, ours[name], name)
	}
}
