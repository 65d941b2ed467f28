// Package compare tests WEFT_DEBUG=compare as a user meets it: through the environment, the Go API and standard error.
package compare

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/runtime/cl"
)

// A read just past the end of a buffer finds the host's memory on the JIT, and zero on the interpreter.
// So JIT is 1 or 0, which gives the tests a real difference wherever they want one.
const prelude = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define PROBE global const int* probe
#define JIT probe[1]
`

func probe() []int32 { return []int32{0, 1}[:1] }

// session is a program on a device that compares.
type session struct {
	*testing.T
	context *cl.Context
	queue   *cl.Queue
	program *cl.Program
	printed strings.Builder
	stderr  string
	read    int
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, source string) *session {
	t.Setenv("WEFT_DEBUG", "compare")
	return openOn(t, cl.JIT, source)
}

func openOn(t *testing.T, engine cl.Engine, source string) *session {
	if reason := exec.New(exec.Config{}).EngineReason(); reason != "" {
		t.Skip("no JIT: ", reason)
	}
	s := &session{T: t, stderr: filepath.Join(t.TempDir(), "stderr")}
	original, file := os.Stderr, must(os.Create(s.stderr))
	os.Stderr = file
	device := must(cl.Open(&cl.DeviceOptions{Engine: engine, Threads: 2, Output: &s.printed}))
	s.context = must(cl.NewContext(device))
	t.Cleanup(func() {
		require.NoError(t, s.context.Close())
		require.NoError(t, device.Close())
		os.Stderr = original
		require.NoError(t, file.Close())
	})
	s.queue = must(s.context.NewQueue(nil))
	s.program = must(s.context.Build(prelude+source, "-cl-std=CL3.0"))
	return s
}

func (s *session) launch(kernel string, r cl.Range, args ...any) cl.Command {
	return cl.Launch(must(s.program.Kernel(kernel)), r, args...)
}

// run returns what a launch adds to standard error.
func (s *session) run(kernel string, r cl.Range, args ...any) string {
	s.Helper()
	require.NoError(s, s.queue.Run(s.Context(), s.launch(kernel, r, args...)))
	return s.said()
}

// said returns what was written to standard error since it was last called.
func (s *session) said() string {
	text := must(os.ReadFile(s.stderr))[s.read:]
	s.read += len(text)
	return string(text)
}
