package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// succeed returns the standard output of a run that must work.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	status, stdout, stderr := weft(t, args...)
	require.Zero(t, status, stderr)
	return stdout
}

const pictureKernels = `
	#define AT (int2)(get_global_id(0), get_global_id(1))
	uint4 fetch(read_only image2d_t image) { return read_imageui(image, AT); }
	kernel void draw(write_only image2d_t dst) { write_imagef(dst, AT, (float4)(convert_float2(AT) * 0.2f, 7, 1)); }
	kernel void bytes(read_only image2d_t src, global uint4 *out, int width) { out[AT.y * width + AT.x] = fetch(src); }
	kernel void sample(read_only image2d_t src, sampler_t s, global float4 *out) { *out = read_imagef(src, s, (float2)(1, 9)); }
	kernel void row(read_only image1d_buffer_t src, global int *out) { *out = read_imagei(src, 2).x; }
	kernel void count(global int *out) { out[AT.y * get_global_size(0) + AT.x] = 10 * AT.y + AT.x; }
	kernel void same(global float3 *data) {}`

func TestRunTakesAndSavesFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("k.cl", []byte(pictureKernels), 0o644))
	run := func(kernel string, args ...string) string {
		return succeed(t, append([]string{"run", "k.cl", "-k", kernel}, args...)...)
	}
	assert.Empty(t, run("draw", "dst=zeros:2x2", "-o", "a b.png", "-o", "dst=a.npy"))
	assert.Equal(t, "out =\n  (0 0 255 255) (51 0 255 255)\n  (0 51 255 255) (51 51 255 255)\n", run("bytes", "src=a b.png", "out=zeros:src", "width=width:src"))
	assert.Equal(t, "out = (0.1 0.2 7 1)\n", run("sample", "src=a.npy", "s=linear,clamp_to_edge", "out=zeros:1"))

	run("same", "data=a b.png", "-o", "rgb.npy")
	assert.Equal(t, "out = (0.1 0.2 1 1)\n", run("sample", "src=rgb.npy", "s=linear,clamp_to_edge", "out=zeros:1"))
	assert.Equal(t, "out = 8\n", run("row", "src=iota:3", "out=0"))

	run("count", "out=zeros:6", "-g", "3,2", "-o", "count.txt")
	text, err := os.ReadFile("count.txt")
	require.NoError(t, err)
	assert.Equal(t, "0 1 2\n10 11 12\n", string(text))
}

func TestFailedRunLeavesItsOutputsAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("k.cl", []byte(`kernel void k(global int *a, global int *b, long at) {
		a[at] = 1000; b[0] = get_global_id(0) + get_global_id(1); }`), 0o644))
	require.NoError(t, os.WriteFile("b.npy", []byte("precious"), 0o644))
	for want, args := range map[string][]string{
		"k.cl:2:":                       {"a=zeros:2x2", "at=0x100000000000"},
		"[data-race]":                   {"a=zeros:2x2", "at=0", "--check"},
		"(0, 0) has the value 1000":     {"a=zeros:2x2", "at=0", "-o", "a=a.png"},
		"needs a width and a height":    {"a=zeros:4", "at=0", "-g", "1,1", "-o", "a=a.png"},
		"must end in .npy, .png":        {"a=zeros:2x2", "at=0", "-o", "a=k.cl"},
		"cannot write in missing":       {"a=zeros:2x2", "at=0", "-o", "a=missing/a.npy"},
		"names b.npy twice":             {"a=zeros:2x2", "at=0", "-o", "a=./b.npy"},
		"takes PARAMETER=FILE":          {"a=zeros:2x2", "at=0", "-o", "a.npy"},
		`no buffer or image "at"`:       {"a=zeros:2x2", "at=0", "-o", "at=a.npy"},
		"give its range with --global":  {"a=zeros:4", "at=0"},
		"b.npy: this is not a .npy":     {"a=b.npy", "at=0"},
		"k.cl is not a .npy, .png":      {"a=k.cl", "at=0"},
		"at is not a buffer or an imag": {"a=zeros:at", "at=0"},
	} {
		status, _, stderr := weft(t, append([]string{"run", "k.cl", "b=0", "-o", "b=b.npy"}, args...)...)
		assert.NotZero(t, status, args)
		assert.Contains(t, stderr, want)
	}
	kept, err := os.ReadFile("b.npy")
	require.NoError(t, err)
	assert.Equal(t, "precious", string(kept))
	files, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"b.npy", "k.cl"}, files)
}

func TestRepeatStartsFromTheSameArguments(t *testing.T) {
	_, stdout, stderr := weft(t, "run", examples+"saxpy.cl", "a=len:x", "x=ones:2", "y=iota:x", "--repeat", "3")
	assert.Equal(t, "y = 2 3\n", stdout)
	assert.Regexp(t, `^build +[\d.]+ ms\nfirst launch +[\d.]+ ms for 2 work-items.*\nlater ones +[\d.]+ ms at the median`, stderr)
}

func TestRunTakesSPIRV(t *testing.T) {
	const module = "../../runtime/cl/testdata/scale.spv"
	assert.Equal(t, "data = 2 4\n", succeed(t, "run", module, "data=1,2"))
	assert.Equal(t, "data = -1 -2\n", succeed(t, "run", module, "data=1,2", "--constant", "0=4294967295"))
	assert.Equal(t, "data = 7\n", succeed(t, "run", module, "data=1", "--constant", "1=false", "--constant", "2=7"))
	assert.Contains(t, succeed(t, "build", module, "--emit", "opt", "--constant", "0=1234"), "1234")
	for constant, want := range map[string]string{"9=1": "no specialization constant 9", "0=1.5": "1.5 is not a value of type int", "x": "ID=VALUE"} {
		_, _, stderr := weft(t, "build", module, "--constant", constant)
		assert.Contains(t, stderr, want)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestRunFailsIfPrintfCannotWrite(t *testing.T) {
	for _, body := range []string{`printf("once");`, `for (;;) printf("%9999d", 1);`} {
		var stderr strings.Builder
		assert.Equal(t, 1, execute(t.Context(), []string{"run", save(t, "k.cl", "kernel void k() {"+body+"}"), "-g", "1"}, fullDisk{}, &stderr))
		assert.Equal(t, "weft: writing the text of printf: no space left\n", stderr.String())
	}
}

type interrupter struct {
	strings.Builder
	interrupt func()
}

func (w *interrupter) Write(text []byte) (int, error) {
	w.interrupt()
	return w.Builder.Write(text)
}

// The line that fills the buffer is unfinished, so it is still there when the run is interrupted.
func TestInterruptedRunPrintsTheRest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stdout := &interrupter{interrupt: cancel}
	path := save(t, "k.cl", `kernel void k() { printf("%4194000d\n", 1); printf("%999s", "end"); for (;;); }`)
	assert.Equal(t, 1, execute(ctx, []string{"run", path, "-g", "1"}, stdout, io.Discard))
	assert.Equal(t, 4195000, stdout.Len())
}

func TestRunTakesPipesAndQueues(t *testing.T) {
	path := save(t, "k.cl", `
		kernel void odd(read_only pipe int2 in, write_only pipe int out) {
			int2 packet;
			while (read_pipe(in, &packet) == 0)
				if (packet.x % 2) write_pipe(out, (int[]){packet.y});
		}
		kernel void parent(queue_t queue, global int *out) {
			enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(3), ^{ out[get_global_id(0)] = 7; });
		}
		kernel void refused(queue_t queue, global int *out) { *out = enqueue_kernel(queue, 0, ndrange_1D(9999, 9999), ^{}); }
		kernel void sizes(global int *out) { out[get_global_id(0)] = get_local_size(0); }`)
	run := func(args ...string) string {
		return succeed(t, append([]string{"run", path, "--options", "-cl-std=CL3.0", "-k"}, args...)...)
	}
	assert.Equal(t, "out = 10 30\n", run("odd", "in=1,10,2,20,3,30", "out=8", "-g", "1", "--repeat", "2"))
	assert.Equal(t, "out =\n", run("odd", "in=2,20", "out=8", "-g", "1", "--check"))
	assert.Equal(t, "out = 7 7 7\n", run("parent", "out=zeros:3", "-g", "1"))
	assert.Equal(t, "out = -101\n", run("refused", "out=0"))
	assert.Equal(t, "out = -160\n", run("refused", "out=0", "--options", "-cl-std=CL3.0 -g"))
	assert.Equal(t, "out = 2 2 1\n", run("sizes", "out=zeros:3", "-l", "2"))
}

func TestSeedDecidesRandomArguments(t *testing.T) {
	run := func(seed string) string {
		return succeed(t, "run", examples+"saxpy.cl", "a=-1", "x=random:4", "y=random:4", "--seed", seed)
	}
	assert.Equal(t, run("1"), run("1"))
	assert.NotEqual(t, run("1"), run("2"))
	assert.NotEqual(t, "y = 0 0 0 0\n", run("1"))
}

// screen interrupts a run once it shows some text.
type screen struct {
	strings.Builder
	awaited   string
	interrupt func()
}

func (s *screen) Write(text []byte) (int, error) { return s.WriteString(string(text)) }

func (s *screen) WriteString(text string) (int, error) {
	if strings.Contains(text, s.awaited) {
		s.interrupt()
	}
	return s.Builder.WriteString(text)
}

func pretendTerminal(t *testing.T) {
	original := isTerminal
	t.Cleanup(func() { isTerminal = original })
	isTerminal = func(io.Writer) bool { return true }
}

func TestOnlyATerminalIsSparedALargeResult(t *testing.T) {
	args := []string{"run", examples + "saxpy.cl", "a=1", "x=ones:5000", "y=ones:x"}
	all := "y =" + strings.Repeat(" 2", 5000) + "\n"
	assert.Equal(t, all, succeed(t, args...))
	pretendTerminal(t)
	assert.Equal(t, "y has 5000 elements: save them with -o y=FILE, or print them with -o y=-\n", succeed(t, args...))
	assert.Equal(t, all, succeed(t, append(args, "-o", "y=-")...))
}

func TestProgressBarCountsWorkGroups(t *testing.T) {
	pretendTerminal(t)
	t.Setenv("WEFT_THREADS", "1")
	stalls := save(t, "k.cl", "kernel void k(global volatile int *go) { while (get_group_id(0) == 51 && !*go) {} }")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stderr := &screen{awaited: "running  50%", interrupt: interrupt}
	assert.Equal(t, 1, execute(ctx, []string{"run", stalls, "go=0", "-g", "6400", "-l", "64"}, io.Discard, stderr))
	assert.Regexp(t, `\r +\rweft: .*kernel k was stopped`, stderr.String())
}

func TestCompletionKnowsKernelsAndParameters(t *testing.T) {
	assert.Contains(t, succeed(t, "__complete", "run", examples+"saxpy.cl", "x=1", ""), "a=\tfloat\ny=\tfloat*\n:")
	assert.Contains(t, succeed(t, "__complete", "build", examples+"raycast.cl", "-k", ""), "rings\nrender\n")
	assert.Contains(t, succeed(t, "completion", "bash"), "__start_weft")
}

func TestVersion(t *testing.T) {
	assert.Regexp(t, `^weft version \d+\.\d+\.\d+ \(.*go1\..*\)\n$`, succeed(t, "version"))
	assert.Equal(t, succeed(t, "version"), succeed(t, "--version"))
}
