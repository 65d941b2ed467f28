package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const examples = "../../examples/"

func weft(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	status = execute(t.Context(), args, &out, &errs)
	return status, out.String(), errs.String()
}

func save(t *testing.T, name, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(source), 0o644))
	return path
}

func TestRunPrintsWritableBuffers(t *testing.T) {
	mixed := save(t, "mixed.cl", `
		typedef struct { char tag; double weight[2]; } Item;
		kernel void k(global Item *items, global half *h, global int3 *v, uchar2 step) {
			items->tag -= step.y; items->weight[1] *= 2; h[0] += 1; v->z = -step.x;
		}`)
	for want, args := range map[string][]string{
		"y = 12 24 36 48\n":                            {examples + "saxpy.cl", "a=2", "x=1,2,3,4", "y=10,20,30,40"},
		"sums = 2016 6112\n":                           {examples + "reduce.cl", "in=iota:128", "sums=zeros:2", "partial=64", "-l", "64"},
		"Hello from work-item 0 of 1\n":                {examples + "hello.cl"},
		"items = (-3 0.5 3)\nh = 1.25\nv = (0 1 -7)\n": {mixed, "items=5,0.5,1.5", "h=0.25", "v=iota:1", "step=7,8"},
	} {
		status, stdout, stderr := weft(t, append([]string{"run"}, args...)...)
		assert.Zero(t, status, stderr)
		assert.Equal(t, want, stdout)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	saxpy := examples + "saxpy.cl"
	two := save(t, "two.cl", "kernel void a(int n) {}\nkernel void b(global int *p) { p[1L << 44] = 1; }")
	_, notFound := os.Open("missing.cl")
	for want, args := range map[string][]string{
		"no value is given for y\n  saxpy(float a, global const float* x, global float* y)": {"run", saxpy, "a=1", "x=1"},
		`a: "two" is not a value of type float`:                                             {"run", saxpy, "a=two", "x=1", "y=1"},
		`there is no parameter "b"`:                                                         {"run", saxpy, "b=1"},
		"a is given twice":                                                                  {"run", saxpy, "a=1", "a=2"},
		"it takes one float, and 2 are given":                                               {"run", saxpy, "a=1,2", "x=1", "y=1"},
		"at most 1 GiB":                                                                     {"run", saxpy, "x=zeros:99999999999", "a=1", "y=1"},
		`"twos" is no generator`:                                                            {"run", saxpy, "x=twos:4", "a=1", "y=1"},
		"--global takes one to three sizes":                                                 {"run", saxpy, "-g", "1,0"},
		"not a multiple of local size 3":                                                    {"run", saxpy, "a=1", "x=iota:4", "y=iota:4", "-l", "3"},
		"choose a kernel with --kernel:\n  a(int n)\n  b(":                                  {"run", two},
		`4000000000 is not a value of type int`:                                             {"run", two, "-k", "a", "n=4000000000"},
		"two.cl:2:":                                                                         {"run", two, "-k", "b", "p=0"},
		`there is no kernel "c"`:                                                            {"build", two, "-k", "c"},
		"--emit takes ir, opt, plan, vector or":                                             {"build", saxpy, "--emit", "llvm"},
		notFound.Error():                                                                    {"build", "missing.cl"},
		"bad.cl:1:19: error: ":                                                              {"build", save(t, "bad.cl", "kernel void k() { nothing = 1; }")},
		"git clone https://github.com/weftcl/weft && cd weft":                               {"exec", "--", "clinfo"},
	} {
		status, _, stderr := weft(t, args...)
		assert.Equal(t, 1, status, args)
		assert.Contains(t, stderr, want)
	}
}

func TestPathsAndMacrosStayText(t *testing.T) {
	name := `my "kernels" -w\x/k.cl`
	if runtime.GOOS == "windows" {
		name = strings.ReplaceAll(name, `"`, "'") // no name there may hold a double quote
	}
	path := save(t, name, `#include "size.h"`+"\nkernel void k(global int *n) { *n = SIZE + sizeof TEXT; }")
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(path), "size.h"), []byte("#define SIZE 100"), 0o644))
	_, stdout, stderr := weft(t, "run", path, "-D", `TEXT="a -w\n"`, "n=0")
	assert.Equal(t, "n = 106\n", stdout, stderr)
}

func TestInfoFollowsTheEnvironment(t *testing.T) {
	t.Setenv("WEFT_THREADS", "3")
	_, stdout, _ := weft(t, "info")
	assert.Contains(t, stdout, "Platform        Weft\n")
	assert.Contains(t, stdout, "Threads         3\n")

	t.Setenv("WEFT_ENGINE", "fast")
	status, _, stderr := weft(t, "info")
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "WEFT_ENGINE")
}
