package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/process"
)

func TestBuildPrintsEachStage(t *testing.T) {
	for want, flag := range map[string]string{
		"alloca": "--emit=ir", "fma f32 ": "--emit=opt", `(?m)^region lanes width=`: "--emit=plan", "fma f32x": "--emit=vector", `\b(vfmadd\w+|fmla) `: "--emit=asm", "SIMD lanes": "--remarks",
	} {
		_, stdout, stderr := weft(t, "build", examples+"saxpy.cl", "--local", "64", flag)
		assert.Regexp(t, want, stdout, stderr)
	}
}

func TestRemarksTellWhatIsSpilled(t *testing.T) {
	file := filepath.Join(t.TempDir(), "crowded.cl")
	require.NoError(t, os.WriteFile(file, []byte(`#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9)
#define START(i) double16 v##i = a[i];
#define STEP(i) v##i = v##i * v9 + v0;
#define END(i) a[i] = v##i;
kernel void k(global double16 *a, int n) {
	a += 10 * get_global_id(0);
	EACH(START)
	double16 u0 = v0, u1 = v1, u2 = v2, u3 = v3, u4 = v4, u5 = v5, u6 = v6, u7 = v7, u8 = v8, u9 = v9;
	#define LAG(i) u##i = u##i * u##i + v##i;
	for (int i = 0; i < n; i++) { EACH(STEP) EACH(LAG) }
	#define JOIN(i) v##i += u##i;
	EACH(JOIN) EACH(END)
}`), 0o600))
	_, stdout, stderr := weft(t, "build", file, "--remarks")
	assert.Regexp(t, `crowded.cl:10:\d+: value is spilled in an inner loop`, stdout, stderr)
}

// withDebug runs a command under WEFT_DEBUG, and returns what the instruments said.
func withDebug(t *testing.T, words string, args ...string) string {
	t.Helper()
	if reason := exec.New(exec.Config{}).EngineReason(); reason != "" {
		t.Skip("no JIT: ", reason)
	}
	t.Setenv("WEFT_DEBUG", words)
	var said strings.Builder
	defer func(usual io.Writer) { process.Stderr = usual }(process.Stderr)
	process.Stderr = &said
	succeed(t, args...)
	return said.String()
}

func TestBuildCompilesWhatRunDoes(t *testing.T) {
	columns := save(t, "columns.cl", "kernel void k(global float *m) { m[get_global_id(0) * 64 + get_global_id(1)] += 1; }")
	picture := save(t, "picture.cl", `kernel void k(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
		int2 at = (int2)(get_global_id(0), get_global_id(1));
		write_imageui(out, at, read_imageui(in, s, at + 1));
	}`)
	saxpy := []string{"a=2", "x=iota:128", "y=iota:128"}
	for _, c := range []struct{ flags, values []string }{
		{[]string{examples + "saxpy.cl"}, saxpy},
		{[]string{examples + "saxpy.cl", "-l", "32"}, saxpy},
		{[]string{examples + "saxpy.cl", "-l", "32", "-g", "100", "--options", "-cl-std=CL3.0"}, saxpy},
		{[]string{columns}, []string{"m=zeros:64x64"}},
		{[]string{picture}, []string{"in=ones:16x16", "s=nearest,clamp_to_edge", "out=zeros:16x16"}},
	} {
		built := withDebug(t, "dump=regalloc,verify", slices.Concat([]string{"build"}, c.flags)...)
		assert.Contains(t, built, "// after regalloc\n", c.flags)
		assert.Equal(t, withDebug(t, "dump=regalloc,verify", slices.Concat([]string{"run"}, c.flags, c.values)...), built, c.flags)
	}
}

func TestBuildFollowsTheInstructionSet(t *testing.T) {
	if exec.New(exec.Config{}).VectorBytes() != 64 {
		t.Skip("needs AVX-512")
	}
	for isa, isWide := range map[string]bool{"avx512": true, "avx2": false} {
		t.Setenv("WEFT_ISA", isa)
		assert.Equal(t, isWide, strings.Contains(succeed(t, "build", examples+"saxpy.cl", "--emit=asm"), "zmm"), isa)
	}
}

func TestBuildSaysWhenLaunchesAreInterpreted(t *testing.T) {
	t.Setenv("WEFT_ENGINE", "interp")
	_, stdout, stderr := weft(t, "build", examples+"saxpy.cl", "--emit=vector")
	assert.Contains(t, stdout, "fma f32x")
	assert.Contains(t, stderr, "launches here use the interpreter")
}

func TestDebugWordsSteerThePasses(t *testing.T) {
	args := []string{"run", examples + "saxpy.cl", "a=2", "x=1,2", "y=3,4"}
	assert.Contains(t, withDebug(t, "dump=hoist", args...), "// after hoist\n")
	assert.Empty(t, withDebug(t, "dump=hoist,skip=hoist", args...))
	assert.Regexp(t, `^weft: bisect 1: \w+ on \S+ runs\nweft: bisect 2: \w+ on \S+ is skipped\n`, withDebug(t, "bisect=1", args...))
	for words, want := range map[string]string{"dump=hoists": `WEFT_DEBUG: there is no pass "hoists"`, "skip=select": `the pass "select" must run`} {
		t.Setenv("WEFT_DEBUG", words)
		for _, command := range [][]string{args, {"build", examples + "saxpy.cl"}} {
			status, _, stderr := weft(t, command...)
			assert.Equal(t, 1, status)
			assert.Contains(t, stderr, want)
			assert.Contains(t, stderr, " hoist, ")
		}
	}
}
