package clc

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

const emptyKernel = "kernel void k(void) {}\n"

func compile(t testing.TB, code string) *Program {
	t.Helper()
	p, err := Compile([]byte(code), "", nil)
	require.NoError(t, err)
	return p
}

func kernelNames(p *Program) []string {
	var names []string
	for _, kernel := range p.Module().Kernels() {
		names = append(names, kernel.Name)
	}
	return names
}

func TestBuildLog(t *testing.T) {
	code := []byte("#warning old\n" + emptyKernel)
	p, err := Build(code, `-s "my k.cl"`)
	require.NoError(t, err)
	assert.Equal(t, Executable, p.Kind())
	assert.Equal(t, "my k.cl:1:2: warning: old\n#warning old\n ^\n", p.Log())

	p, err = Build(code, "-w")
	require.NoError(t, err)
	assert.Empty(t, p.Log())

	_, err = Build(code, "-Werror")
	assert.ErrorContains(t, err, "<source>:1:2: error: old [-Werror]")
	assert.NotErrorIs(t, err, ErrOptions)
}

func TestVersions(t *testing.T) {
	for options, uniform := range map[string]bool{"": true, "-cl-std=CL2.0": false, "-cl-std=CL3.0": false, "-cl-std=CL3.1": false, "-cl-std=CL3.0 -cl-uniform-work-group-size": true} {
		p, err := Build([]byte(emptyKernel), options)
		require.NoError(t, err)
		assert.Equal(t, uniform, p.UniformWorkGroups(), options)
	}
}

func TestOnlyRegularFilesAreIncluded(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "a.h"), 0o700))
	_, err := Build([]byte("#include <a.h>"), `-I "`+dir+`"`)
	assert.ErrorContains(t, err, "'a.h' file not found")
}

func TestPanicBecomesBuildError(t *testing.T) {
	_, err := guarded(func() (*Program, error) { panic("oops") })
	var failure *Error
	require.ErrorAs(t, err, &failure)
	assert.Contains(t, failure.Error(), "internal compiler error, which is a bug in Weft: oops")
}

func TestLinkThroughLibrary(t *testing.T) {
	user := compile(t, "int f(int); static int own(void) { return 1; } kernel void k(global int *p) { *p = f(own()); }")
	helper := compile(t, "extern constant int n; static int own(void) { return n; } int f(int x) { return x + own(); }")
	library, err := Link("-create-library -enable-link-options", helper)
	require.NoError(t, err)
	assert.Equal(t, Library, library.Kind())

	before := user.Module().String() + library.Module().String()
	p, err := Link("-cl-fast-relaxed-math", user, library, compile(t, "constant int n = 7;"))
	require.NoError(t, err)
	assert.Equal(t, []string{"k"}, kernelNames(p))
	for _, f := range p.Module().Kernels()[0].CallTree() {
		assert.NoError(t, ir.Verify(f))
	}
	assert.Equal(t, before, user.Module().String()+library.Module().String())

	_, err = Link("", user, library)
	assert.ErrorContains(t, err, "'n' is used but never defined")
	_, err = Link("", p)
	assert.ErrorContains(t, err, "neither an object nor a library")
}

func TestBuildNeedsDefinitions(t *testing.T) {
	_, err := Build([]byte("void f(void);\nkernel void k(void) { f(); }"), "")
	assert.ErrorContains(t, err, "error: 'f' is used but never defined\nkernel void k(void) { f(); }")
}

func TestRunawayInliningFailsTheBuild(t *testing.T) {
	source := "int f0(int x) { return x + get_local_id(0); }\n"
	for i := range 40 {
		source += fmt.Sprintf("int f%d(int x) { return f%d(f%[2]d(x)); }\n", i+1, i)
	}
	_, err := Build([]byte(source+"kernel void k(global int *p) { *p = f40(*p); }"), "")
	assert.ErrorContains(t, err, ":42:13: error: kernel 'k' grows past 2097152 operations")
}
